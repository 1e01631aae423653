#include "pipeline/requests.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/answers.h"
#include "pipeline/request.h"
#include "source/line.h"

enum {
    /* resync repeats a request each second until it has seen the answer. */
    ANSWER_LIFE_MS = 60000,
    /* The first session may end for what the table was doing before the request came. */
    TRIES_MAX = 2,
};

/* A request, and how far it has got. */
typedef struct Errand {
    Arena arena;
    Request request;
    Answer answer;   /* as the last round had it; its failure is the first so far, or NULL */
    bool is_taken;   /* by this session's courses */
    bool is_of_peer; /* they have no such table, and another process may */
    LIST(Course *) waiting;
    size_t copied_count;
    size_t failure_count;
    unsigned tries;   /* the sessions that have taken it */
    int64_t taken_ms; /* when the last did */
    int64_t heard_ms;
} Errand;

static bool is_for_all(const Errand *errand)
{
    return errand->request.table.name == NULL;
}

static bool is_answered(const Errand *errand)
{
    return errand->answer.kind == ANSWER_DONE || errand->answer.kind == ANSWER_FAILED;
}

static void errand_free(Errand *errand)
{
    free(errand->waiting.items);
    arena_free(&errand->arena);
    free(errand);
}

void requests_free(Requests *requests)
{
    for (size_t i = 0; i < requests->list.count; i++)
        errand_free(requests->list.items[i]);
    free(requests->list.items);
}

/* Any user of the source can send a message, and must not be able to fill the log. */
static void hear(void *context, const char *message)
{
    const Session *session = context;
    Requests *requests = session->requests;
    int64_t now_ms = clock_monotonic_ms();
    uint64_t id = request_id(message);

    for (size_t i = 0; i < requests->list.count; i++) {
        if (requests->list.items[i]->answer.id == id) {
            requests->list.items[i]->heard_ms = now_ms;
            return;
        }
    }
    Errand *errand = NEW(Errand);

    *errand = (Errand){.answer.id = id, .heard_ms = now_ms};
    if (request_parse(message, table_uuid(session->checkpoints.table), &errand->arena,
                      &errand->request) &&
        source_is_position(session->source, errand->request.position)) {
        LIST_PUSH(&requests->list, errand);
        return;
    }
    log_debug("passed over a message that is no request for this lake");
    errand_free(errand);
}

void requests_hear(const Session *session)
{
    if (session_has_stream(session))
        source_take_messages(session->source, hear, (void *)session);
}

/* With other options, or another source, it would retire tables that nobody has named. */
static bool check_standing_in(const Session *session, Error *err)
{
    const Table *table = session->checkpoints.table;

    if (table == NULL || !text_equal(table_note(table, NOTE_OPTIONS), session->config->options))
        return error_set(err, ERROR_CONFLICT, "sync has been started with other options");
    if (!session->checkpoints.is_of_other_source || session->config->on_gap == ON_GAP_COPY)
        return true;
    error_set(err, ERROR_GAP,
              "the lake was mirrored from another source, or from this one before a restore or a "
              "failover that lost commits, which leaves a gap");
    return error_hint(err, "check --source; if it is right, " CURE_LOG_GAP);
}

/* A peer may have seen to them long ago. If not, resync is still repeating them. */
static void drop_those_of_peers(Requests *requests)
{
    size_t kept = 0;

    for (size_t i = 0; i < requests->list.count; i++) {
        if (requests->list.items[i]->is_of_peer)
            errand_free(requests->list.items[i]);
        else
            requests->list.items[kept++] = requests->list.items[i];
    }
    requests->list.count = kept;
}

bool requests_begin(const Session *session, Error *err)
{
    const Table *table = session->checkpoints.table;
    const char *note = table != NULL ? table_note(table, NOTE_ANSWERS) : NULL;
    TextList messages = session->config->requests;

    if (messages.count > 0 && !check_standing_in(session, err))
        return false;
    drop_those_of_peers(session->requests);
    for (size_t i = 0; i < messages.count; i++)
        hear((void *)session, messages.items[i]);
    /* The last session's rounds may not have been committed. */
    for (size_t i = 0; i < session->requests->list.count; i++) {
        Errand *errand = session->requests->list.items[i];

        if (is_answered(errand) &&
            answers_find(note, errand->answer.id, err) == errand->answer.kind)
            continue;
        errand->answer = (Answer){.id = errand->answer.id};
        errand->is_taken = false;
        errand->waiting.count = 0;
        errand->copied_count = 0;
        errand->failure_count = 0;
    }
    return true;
}

static bool concerns(const Errand *errand, const Mirror *head)
{
    return is_for_all(errand) || mirror_named(head, errand->request.table) != NULL;
}

bool requests_concern(const Requests *requests, const Mirror *head)
{
    for (size_t i = 0; i < requests->list.count; i++)
        if (!is_answered(requests->list.items[i]) && concerns(requests->list.items[i], head))
            return true;
    return false;
}

static void fail(Errand *errand, const Error *err)
{
    if (errand->failure_count++ == 0)
        errand->answer.failure = memcpy(ARENA_NEW(&errand->arena, Error), err, sizeof *err);
}

static void fail_for_setback(Errand *errand, const Course *course)
{
    Error err = *course->setback.error;

    error_wrap(&err, "%s was not copied", course->mirror->label);
    if (err.hint[0] == '\0')
        error_hint(&err, "mend that, and sync tries again by itself");
    fail(errand, &err);
}

/* A copy at that very position may be from long before, if the source is idle. */
static bool has_been_copied(const Courses *courses, const Course *course, const char *position)
{
    const Source *source = courses->session->source;

    return course_follows(course) && course->state == MIRROR_STREAMING &&
           course->copied_at != NULL && source_is_position(source, course->copied_at) &&
           source_covers(source, course->copied_at, position) &&
           !source_covers(source, position, course->copied_at);
}

/* Another try would end another session. */
static bool has_failed_for_good(const Courses *courses, const Errand *errand, const Course *course)
{
    const Trouble *trouble = troubles_find(courses->session->troubles, course->mirror->name);

    return errand->tries >= TRIES_MAX && trouble != NULL && trouble->last_ms >= errand->taken_ms &&
           course->setback.is_final;
}

static void take_up_course(Courses *courses, Errand *errand, Course *course)
{
    const Session *session = courses->session;
    Error err;

    if (has_failed_for_good(courses, errand, course)) {
        fail_for_setback(errand, course);
        return;
    }
    if (session->traits.has_only_log && !course_is_over(course) &&
        !source_check_table(session->source, course->mirror->index, true, &err)) {
        fail(errand, &err);
        return;
    }
    if (!has_been_copied(courses, course, errand->request.position))
        course_request_copy(courses, course, errand->request.position, CAUSE_REQUESTED);
    LIST_PUSH(&errand->waiting, course);
}

/* Of several with that name in the lake, it is the one that holds it, or else that wants it. */
static Course *find_course(const Courses *courses, const Errand *errand)
{
    Course *found = NULL;

    for (size_t i = 0; i < courses->list.count; i++) {
        Course *course = courses->list.items[i];

        if (concerns(errand, course->mirror) && (found == NULL || course_is_over(found) ||
                                                 (course->has_name && !course_is_over(course))))
            found = course;
    }
    return found;
}

static void take_up(Courses *courses, Errand *errand)
{
    TableName table = errand->request.table;
    Error err;

    if (is_for_all(errand)) {
        for (size_t i = 0; i < courses->list.count; i++)
            take_up_course(courses, errand, courses->list.items[i]);
        return;
    }
    Course *course = find_course(courses, errand);

    if (course != NULL) {
        take_up_course(courses, errand, course);
        return;
    }
    const RollEntry *copied = roll_find(&courses->session->awaited, table);

    if (copied != NULL && !source_has_peers(courses->session->source)) {
        error_set(&err, ERROR_DECISION,
                  "%s cannot be rebuilt, because it is a copy of the database", copied->label);
        error_hint(&err, CURE_COPY_AGAIN, copied->label);
        fail(errand, &err);
        return;
    }
    errand->is_of_peer = source_has_peers(courses->session->source);
    if (errand->is_of_peer)
        return;
    error_set(&err, ERROR_USAGE, "%s.%s is not among the tables that the pipeline \"%s\" mirrors",
              table.space, table.name, courses->session->config->name);
    error_hint(&err, "check --name, that the source has the table, and that sync selects it");
    fail(errand, &err);
}

void requests_take_up(Courses *courses)
{
    const Requests *requests = courses->session->requests;

    for (size_t i = 0; i < requests->list.count; i++) {
        Errand *errand = requests->list.items[i];

        if (errand->is_taken)
            continue;
        take_up(courses, errand);
        errand->is_taken = true;
        errand->tries++;
        errand->taken_ms = clock_monotonic_ms();
    }
}

static bool is_copied(const Course *course)
{
    return course_follows(course) && !course->is_requested;
}

static bool is_settled(const Course *course)
{
    return is_copied(course) || course_is_over(course) || course->setback.is_final;
}

static bool has_news(const Errand *errand)
{
    if (errand->answer.kind != ANSWER_UNDER_WAY)
        return errand->answer.kind == ANSWER_NONE && errand->is_taken && !errand->is_of_peer;
    for (size_t i = 0; i < errand->waiting.count; i++)
        if (!is_settled(errand->waiting.items[i]))
            return false;
    return true;
}

bool requests_have_news(const Courses *courses)
{
    const Requests *requests = courses->session->requests;

    for (size_t i = 0; i < requests->list.count; i++)
        if (has_news(requests->list.items[i]))
            return true;
    return false;
}

static void judge(Errand *errand, const Course *course)
{
    Error err;

    if (course_is_over(course) && !is_for_all(errand)) {
        error_set(&err, ERROR_USAGE, "%s is retired, as %s", course->mirror->label, course->cause);
        error_hint(&err, "sync copies it by itself once it selects a table of that name");
        fail(errand, &err);
    } else if (!course_is_over(course) && !is_copied(course)) {
        fail_for_setback(errand, course);
    } else if (!course_is_over(course)) {
        errand->copied_count++;
    }
}

static void fail_for_no_table(Errand *errand)
{
    Error err;

    error_set(&err, ERROR_USAGE, "no table was copied, as the source has none that is selected");
    error_hint(&err, "check the database in --source, and sync's --tables and --exclude-tables");
    fail(errand, &err);
}

static void review(Errand *errand)
{
    size_t kept = 0;

    for (size_t i = 0; i < errand->waiting.count; i++) {
        Course *course = errand->waiting.items[i];

        if (is_settled(course))
            judge(errand, course);
        else
            errand->waiting.items[kept++] = course;
    }
    errand->waiting.count = kept;
    if (kept == 0 && errand->copied_count == 0 && errand->failure_count == 0)
        fail_for_no_table(errand);
    errand->answer.kind = errand->failure_count > 0 ? ANSWER_FAILED : ANSWER_DONE;
    if (kept > 0)
        errand->answer.kind = ANSWER_UNDER_WAY;
    else if (errand->failure_count > 1)
        error_wrap(errand->answer.failure, "%zu tables have failed, and this is the first",
                   errand->failure_count);
}

/* A run that stands in reads its answers only once it has ended. */
const char *requests_answer(Courses *courses, Arena *arena)
{
    Requests *requests = courses->session->requests;
    Answer *answers = ARENA_ARRAY(arena, Answer, requests->list.count);
    int64_t now_ms = clock_monotonic_ms();
    size_t kept = 0;

    for (size_t i = 0; i < requests->list.count; i++) {
        Errand *errand = requests->list.items[i];

        if ((is_answered(errand) || errand->is_of_peer) &&
            now_ms - errand->heard_ms > ANSWER_LIFE_MS && !courses->session->config->once) {
            errand_free(errand);
            continue;
        }
        if (errand->is_taken && !errand->is_of_peer && !is_answered(errand))
            review(errand);
        answers[kept] = errand->answer;
        requests->list.items[kept++] = errand;
    }
    requests->list.count = kept;
    return answers_format(answers, kept, arena);
}
