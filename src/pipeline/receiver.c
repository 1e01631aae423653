#include "pipeline/receiver.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/committer.h"
#include "pipeline/cut.h"
#include "pipeline/progress.h"
#include "pipeline/requests.h"
#include "pipeline/upkeep.h"

/* A round this large ends early, so that a crash during a long catch-up costs little. */
#define ROUND_BYTES_MAX (1 * GIB)

enum {
    ROUNDS_IN_FLIGHT_MAX = 2,
    WAIT_MS_MAX = 500,
    /* While a published table has no key, Postgres refuses updates to it: we must notice soon. */
    CHECK_INTERVAL_MS = 1000,
    UNSETTLED_WAIT_MS_MAX = 50, /* the source and the clock do not wake us for a table */
    UPKEEP_INTERVAL_MS = 20,
    /* With no changes the position is still stored, so that the source can forget its log. */
    FIRST_IDLE_ROUND_MS = 2000,
    IDLE_ROUND_INTERVAL_MS = 61000, /* leaves room for a rare removal, at two writes a minute */
    /* When asked to stop we read on until the stream is quiet, but not for long; and a little
     * longer only to reach the end of a transaction. */
    STOP_QUIET_MS = 100,
    STOP_READING_MS = 1000,
    STOP_TRANSACTION_MS = 5000,
};

typedef struct {
    Session *session;
    const Flag *stop;
    Encoder *encoder;
    Intake *intake;
    Committer *committer;
    Courses *courses;

    int64_t now_ms;
    int64_t received_ms;  /* when the stream last had something */
    int64_t stopping_ms;  /* when we were asked to stop; 0 before that */
    int64_t round_due_ms; /* 0 while the open round has no changes */
    int64_t idle_due_ms;
    int64_t check_due_ms;
    bool wants_checkpoint;
    UpkeepState upkeep;
    int64_t upkeep_due_ms; /* when to ask for that again */
    char *cut_position;    /* of the last round */

    char *first_position; /* NULL once we have caught up with the start */
    Progress catching_up;
} Receiver;

static const char *stream_position(const Receiver *receiver)
{
    return session_has_stream(receiver->session) ? source_position(receiver->session->source)
                                                 : NULL;
}

static bool is_between_transactions(const Receiver *receiver)
{
    return !session_has_stream(receiver->session) ||
           !source_in_transaction(receiver->session->source);
}

static bool has_caught_up(const Receiver *receiver)
{
    return source_has_caught_up(receiver->session->source);
}

static bool stream_is_done(const Receiver *receiver)
{
    const Session *session = receiver->session;

    return (!session_has_stream(session) || (session->config->once && has_caught_up(receiver) &&
                                             !intake_state(receiver->intake)->is_behind)) &&
           courses_are_at_rest(receiver->courses);
}

static bool round_is_due(const Receiver *receiver)
{
    const IntakeState *state = intake_state(receiver->intake);
    size_t backlog = committer_backlog(receiver->committer);

    if (backlog >= ROUNDS_IN_FLIGHT_MAX)
        return false;
    if (state->has_changes &&
        (receiver->now_ms >= receiver->round_due_ms || state->round_bytes >= ROUND_BYTES_MAX))
        return true;
    if (backlog > 0)
        return false;
    return courses_have_copy(receiver->courses) || receiver->wants_checkpoint ||
           courses_owe_checkpoint(receiver->courses, receiver->now_ms) ||
           requests_have_news(receiver->courses) ||
           (receiver->upkeep.wants_round && (!state->has_changes || stream_is_done(receiver))) ||
           (!state->has_changes && receiver->now_ms >= receiver->idle_due_ms &&
            !text_equal(stream_position(receiver), receiver->cut_position));
}

/* A run that is meant to end sees its compactions through, or runs from cron would never have any.
 */
static bool work_is_done(const Receiver *receiver)
{
    if (receiver->stopping_ms != 0)
        return receiver->now_ms - MAX_OF(receiver->received_ms, receiver->stopping_ms) >=
                   STOP_QUIET_MS ||
               receiver->now_ms - receiver->stopping_ms >= STOP_READING_MS;
    return stream_is_done(receiver) && !receiver->upkeep.is_under_way;
}

static void cut_round(Receiver *receiver)
{
    const char *position = stream_position(receiver);
    Round *round = cut_make(receiver->courses, position);

    upkeep_seal(receiver->encoder, round);
    receiver->upkeep.wants_round = false;
    committer_submit(receiver->committer, round);
    if (!text_equal(position, receiver->cut_position))
        receiver->idle_due_ms = receiver->now_ms + IDLE_ROUND_INTERVAL_MS;
    text_replace(&receiver->cut_position, position);
    receiver->wants_checkpoint = false;
    receiver->round_due_ms = 0;
}

static bool check_source(Receiver *receiver, bool will_commit, Error *err)
{
    ChangeSink sink = courses_sink(receiver->courses);
    bool ok = source_check(receiver->session->source, &sink, will_commit, err);

    requests_hear(receiver->session);
    receiver->check_due_ms = clock_monotonic_ms() + CHECK_INTERVAL_MS;
    return ok;
}

static bool check_is_due(const Receiver *receiver)
{
    return receiver->now_ms >= receiver->check_due_ms ||
           source_wants_check(receiver->session->source);
}

static void ask_upkeep(Receiver *receiver)
{
    if (receiver->now_ms < receiver->upkeep_due_ms && !stream_is_done(receiver))
        return;
    bool is_settled = committer_backlog(receiver->committer) == 0;

    receiver->upkeep = upkeep_state(receiver->courses);
    receiver->upkeep.wants_round &= is_settled; /* a round under way may be seeing to it */
    receiver->upkeep_due_ms = receiver->now_ms + UPKEEP_INTERVAL_MS;
}

/* A copy is vouched for by a check that began after it ended, and a round by one just before it is
 * cut. Sets `*is_done` once the last round is. */
static bool between_transactions(Receiver *receiver, bool *is_done, Error *err)
{
    Session *session = receiver->session;
    const char *position = stream_position(receiver);

    requests_take_up(receiver->courses);
    ask_upkeep(receiver);
    bool has_copies = courses_collect(receiver->courses, position);
    bool may_end = work_is_done(receiver);

    receiver->wants_checkpoint |= intake_advance(receiver->intake, position);
    receiver->wants_checkpoint |= atomic_exchange(&session->wants_checkpoint, false);
    bool will_cut = may_end || round_is_due(receiver);

    if ((will_cut || has_copies || check_is_due(receiver)) &&
        !check_source(receiver, will_cut, err))
        return false;
    courses_tend(receiver->courses, position);
    *is_done = may_end && work_is_done(receiver);
    if (*is_done || (will_cut && round_is_due(receiver)))
        cut_round(receiver);
    return true;
}

static int64_t wait_ms(const Receiver *receiver)
{
    int64_t due_in_ms = receiver->round_due_ms - receiver->now_ms;

    if (receiver->stopping_ms != 0)
        return STOP_QUIET_MS / 4;
    if (is_between_transactions(receiver) && (source_wants_check(receiver->session->source) ||
                                              round_is_due(receiver) || work_is_done(receiver)))
        return 0;
    bool is_unsettled = courses_are_waiting(receiver->courses) || receiver->upkeep.is_under_way;
    int64_t most_ms = is_unsettled ? UNSETTLED_WAIT_MS_MAX : WAIT_MS_MAX;

    return due_in_ms > 0 ? MIN_OF(due_in_ms, most_ms) : most_ms;
}

static void show_progress(Receiver *receiver)
{
    const Session *session = receiver->session;
    const char *first = receiver->first_position;

    if (first == NULL || courses_are_copying(receiver->courses))
        return;
    if (has_caught_up(receiver)) {
        progress_end(&receiver->catching_up);
        text_replace(&receiver->first_position, NULL);
        return;
    }
    progress_update(&receiver->catching_up, intake_state(receiver->intake)->change_count,
                    source_distance(session->source, first, stream_position(receiver)),
                    source_distance(session->source, first, session->started_at));
}

static bool read_stream(Receiver *receiver, Error *err)
{
    Session *session = receiver->session;
    ChangeSink sink = courses_sink(receiver->courses);
    bool is_ending =
        session->config->once && !courses_are_copying(receiver->courses) && has_caught_up(receiver);
    ReadLimits limits = {
        .timeout_ms = wait_ms(receiver),
        .wake = &session->fault.wake,
        .stop_at_commit = is_ending || receiver->stopping_ms != 0 || round_is_due(receiver) ||
                          courses_have_ready(receiver->courses),
    };
    bool received;
    bool ok = source_read(session->source, &sink, &limits, &received, err);

    if (!ok && err->kind != ERROR_RETRY)
        return false; /* a row may be half decoded */
    intake_settle(receiver->intake);
    if (!is_between_transactions(receiver))
        courses_limit_parks(receiver->courses);
    if (received)
        receiver->received_ms = clock_monotonic_ms();
    show_progress(receiver);
    return ok;
}

static bool waits_for_upkeep(const Receiver *receiver)
{
    return receiver->upkeep.is_under_way && receiver->stopping_ms == 0 &&
           is_between_transactions(receiver) && stream_is_done(receiver);
}

static bool receive(Receiver *receiver, Error *err)
{
    Session *session = receiver->session;
    Fault *fault = &session->fault;
    bool is_done = false;

    for (;;) {
        if (flag_is_raised(&fault->wake))
            flag_lower(&fault->wake);
        if (!fault_check(fault, err))
            return false;
        receiver->now_ms = clock_monotonic_ms();
        if (receiver->stopping_ms == 0 && flag_is_raised(receiver->stop)) {
            receiver->stopping_ms = receiver->now_ms;
            log_info("stopping");
        }
        if (receiver->round_due_ms == 0 && intake_state(receiver->intake)->has_changes)
            receiver->round_due_ms = receiver->now_ms + session->config->commit_interval_ms;

        if (is_between_transactions(receiver)) {
            if (!between_transactions(receiver, &is_done, err) || is_done)
                return is_done;
        } else if (receiver->stopping_ms != 0 &&
                   receiver->now_ms - receiver->stopping_ms >= STOP_TRANSACTION_MS) {
            log_info(
                "a large transaction is still arriving: the open round is left to the next start");
            return true;
        } else if (check_is_due(receiver) && !check_source(receiver, false, err)) {
            return false;
        }

        if (!session_has_stream(session) || encoder_is_full(receiver->encoder) ||
            waits_for_upkeep(receiver))
            (void)flag_wait(&fault->wake, wait_ms(receiver));
        else if (!read_stream(receiver, err))
            return false;
    }
}

/* A stream that breaks more often than the commit interval must not keep us from all progress. */
static void wind_up(Receiver *receiver, const Error *err)
{
    Fault *fault = &receiver->session->fault;
    Error later;

    if (fault_is_raised(fault))
        return;
    if (err->kind != ERROR_RETRY)
        fault_report(fault, err);
    else if (is_between_transactions(receiver) && intake_state(receiver->intake)->has_changes &&
             check_source(receiver, true, &later))
        cut_round(receiver);
}

bool receiver_run(Session *session, const Flag *stop, Error *err)
{
    Receiver receiver = {
        .session = session,
        .stop = stop,
        .idle_due_ms = clock_monotonic_ms() + FIRST_IDLE_ROUND_MS,
        .catching_up = progress_start("catching up", "changes"),
    };
    Copier *copier;

    if (!copier_start(session, &copier, err))
        return false;
    receiver.encoder = encoder_create(session);
    receiver.intake = intake_create(session, receiver.encoder);
    receiver.courses = courses_create(session, receiver.intake, receiver.encoder, copier);
    receiver.committer = committer_start(session);
    text_replace(&receiver.first_position, stream_position(&receiver));
    text_replace(&receiver.cut_position, stream_position(&receiver));

    bool ok = check_source(&receiver, false, err) && receive(&receiver, err);

    if (!ok)
        wind_up(&receiver, err);
    progress_end(&receiver.catching_up);
    copier_free(copier);
    committer_finish(receiver.committer);
    encoder_free(receiver.encoder);
    ok = fault_check(&session->fault, err) && ok &&
         (receiver.stopping_ms != 0 || courses_check_untroubled(receiver.courses, err));
    courses_free(receiver.courses);
    intake_free(receiver.intake);
    free(receiver.first_position);
    free(receiver.cut_position);
    return ok;
}
