/* A table has a lane for each effort. Commits call for a light look, which also finds whether there
 * is heavy work. That lane looks again when its turn comes, which may be much later. */
#include "lake/iceberg/upkeep/tender.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/thread.h"
#include "lake/iceberg/upkeep/claims.h"

#define WORK_BYTES_MIN (2 * MIB)

enum {
    LIGHT_THREADS_MAX = 4, /* they mostly wait for the store */
    LIGHT_SHARE = 4,       /* of the memory */
    LOOK_COMMITS = 4,
    LOOK_FILES = 8,
    PATIENT_TRIES = 3, /* of a heavy compaction, before the rounds must wait for it */
    RETRY_FIRST_MS = 200,
    RETRY_MOST_MS = 10 * 60 * 1000,
};

typedef enum {
    LANE_IDLE,
    LANE_QUEUED,
    LANE_RUNNING,
    LANE_DONE,
    LANE_TAKEN,
} LaneState;

typedef struct {
    Tender *tender;
    Effort effort;
    LaneState state;
    Flag *cancel;    /* while it runs */
    Chooser chooser; /* zeroed for the policy */
    Compaction *compaction;
    bool has_more;
    unsigned setbacks;
    int64_t retry_ms; /* 0 unless its last compaction came to nothing */
    Claims claims;    /* under `choosing` */
} Lane;

struct Tender {
    const Crew *crew;
    const TableRows *rows;

    Mutex choosing; /* taken first, and held while the policy runs */
    Mutex mutex;
    Condition has_stopped;
    Lane lanes[TENDED_EFFORTS];
    unsigned holders; /* the table, and the lanes that are in a pool */
    bool is_closed;
    uint64_t ended_count; /* under `choosing` */
    bool is_idle;

    /* These are the commit side's. */
    bool has_looked;
    LedgerCounts looked;
    int64_t seen_number;
    int64_t changed_ms;
};

Crew crew_create(size_t memory_bytes)
{
    size_t light_bytes = memory_bytes / LIGHT_SHARE;
    size_t threads = MIN_OF(MAX_OF(light_bytes / WORK_BYTES_MIN, 1), LIGHT_THREADS_MAX);

    return (Crew){
        .pools = {pool_create("light-upkeep", (unsigned)threads), pool_create("heavy-upkeep", 1)},
        .work_bytes = {MAX_OF(light_bytes / threads, WORK_BYTES_MIN),
                       MAX_OF(memory_bytes - light_bytes, WORK_BYTES_MIN)},
    };
}

void crew_free(Crew *crew)
{
    for (size_t i = 0; i < TENDED_EFFORTS; i++)
        pool_free(crew->pools[i]);
}

Tender *tender_create(const Crew *crew, const TableRows *rows)
{
    Tender *tender = NEW(Tender);

    *tender =
        (Tender){.crew = crew, .rows = rows, .holders = 1, .changed_ms = clock_monotonic_ms()};
    for (size_t i = 0; i < TENDED_EFFORTS; i++)
        tender->lanes[i] = (Lane){.tender = tender, .effort = (Effort)i};
    mutex_init(&tender->choosing);
    mutex_init(&tender->mutex);
    condition_init(&tender->has_stopped);
    return tender;
}

/* Unlocks it. */
static void let_go(Tender *tender)
{
    bool is_last = --tender->holders == 0;

    mutex_unlock(&tender->mutex);
    if (!is_last)
        return;
    for (size_t i = 0; i < TENDED_EFFORTS; i++)
        claims_free(&tender->lanes[i].claims);
    condition_destroy(&tender->has_stopped);
    mutex_destroy(&tender->mutex);
    mutex_destroy(&tender->choosing);
    free(tender);
}

static void run_lane(void *argument);

/* The caller holds the mutex. Returns whether the lane was free. */
static bool start(Lane *lane)
{
    Tender *tender = lane->tender;

    if (lane->state != LANE_IDLE || tender->is_closed || clock_monotonic_ms() < lane->retry_ms)
        return false;
    lane->state = LANE_QUEUED;
    lane->retry_ms = 0;
    tender->holders++;
    pool_submit(tender->crew->pools[lane->effort], run_lane, lane);
    return true;
}

static bool is_unclaimed(const void *context, const char *location)
{
    const Tender *tender = context;

    return !claims_have(&tender->lanes[EFFORT_LIGHT].claims, location) &&
           !claims_have(&tender->lanes[EFFORT_HEAVY].claims, location);
}

static uint64_t count_ended(Tender *tender)
{
    mutex_lock(&tender->choosing);
    uint64_t count = tender->ended_count;
    mutex_unlock(&tender->choosing);
    return count;
}

/* Returns false if the listing may have files that the other lane has just replaced. */
static bool choose(Lane *lane, Policy policy, uint64_t ended_count)
{
    Tender *tender = lane->tender;
    Compaction *compaction = lane->compaction;
    Choice heavy = {0};

    mutex_lock(&tender->choosing);
    bool is_fresh = tender->ended_count == ended_count;

    if (is_fresh) {
        compaction->choice = policy_choose(&policy, &compaction->set);
        claims_add(&lane->claims, &compaction->choice.inputs, &compaction->choice.retired);
    }
    policy.effort = EFFORT_HEAVY;
    if (is_fresh && lane->effort == EFFORT_LIGHT)
        heavy = policy_choose(&policy, &compaction->set);
    mutex_lock(&tender->mutex);
    lane->has_more = compaction->choice.has_more;
    if (!choice_is_empty(&heavy))
        (void)start(&tender->lanes[EFFORT_HEAVY]);
    mutex_unlock(&tender->mutex);
    mutex_unlock(&tender->choosing);
    choice_free(&heavy);
    return is_fresh;
}

/* The light lane may end many times while a large table is listed. It takes other files, though.
 */
static bool compact(Lane *lane, Policy policy, Error *err)
{
    Compaction *compaction = lane->compaction;

    for (bool is_last_try = false;; is_last_try = true) {
        uint64_t ended_count = count_ended(lane->tender);

        if (!compaction_look(compaction, &policy, err))
            return false;
        if (choose(lane, policy, is_last_try ? count_ended(lane->tender) : ended_count))
            return choice_is_empty(&compaction->choice) || compaction_run(compaction, err);
        file_set_free(&compaction->set, &compaction->context);
    }
}

/* If the other lane has some of its files too, the later result is dropped. */
static bool compact_as_ordered(Lane *lane, Error *err)
{
    Compaction *compaction = lane->compaction;

    if (!lane->chooser.choose(lane->chooser.context, compaction, err))
        return false;
    mutex_lock(&lane->tender->choosing);
    claims_add(&lane->claims, &compaction->choice.inputs, &compaction->choice.retired);
    mutex_unlock(&lane->tender->choosing);
    return choice_is_empty(&compaction->choice) || compaction_run(compaction, err);
}

static void free_compaction(Lane *lane, bool may_be_committed)
{
    compaction_free(lane->compaction, may_be_committed);
    free(lane->compaction);
}

/* Leaves the mutex locked. */
static void make_idle(Lane *lane, bool is_set_back)
{
    Tender *tender = lane->tender;

    mutex_lock(&tender->choosing);
    tender->ended_count += lane->claims.sorted.count > 0;
    claims_free(&lane->claims);
    mutex_unlock(&tender->choosing);

    mutex_lock(&tender->mutex);
    lane->compaction = NULL;
    lane->chooser = (Chooser){0};
    lane->state = LANE_IDLE;
    lane->setbacks = is_set_back ? lane->setbacks + 1 : 0;
    if (is_set_back)
        lane->retry_ms =
            clock_monotonic_ms() + random_backoff_ms(lane->setbacks, RETRY_FIRST_MS, RETRY_MOST_MS);
}

static void report_failure(const Lane *lane, Error *err)
{
    bool is_passing =
        err->kind == ERROR_CANCELLED || (err->kind == ERROR_RETRY && !err->is_lasting);

    error_wrap(err, "compacting %s, which will be tried again",
               ledger_location(lane->compaction->context.ledger));
    log_error(is_passing ? LOG_DEBUG : LOG_WARN, err);
}

/* The mutex is held on the way in and out. */
static void work(Lane *lane, Flag *cancel)
{
    Tender *tender = lane->tender;
    const TableContext *context = table_rows_context(tender->rows);
    Policy policy = {.effort = lane->effort,
                     .target_bytes = context->options->target_file_bytes,
                     .is_idle = tender->is_idle,
                     .may_take = is_unclaimed,
                     .context = tender};
    Compaction *compaction = NEW(Compaction);
    Error err;

    *compaction = (Compaction){.context = *context, .rows = tender->rows};
    compaction->may_hold_up = lane->effort == EFFORT_LIGHT || lane->setbacks >= PATIENT_TRIES;
    compaction->context.work_bytes = tender->crew->work_bytes[lane->effort];
    compaction->context.cancel = cancel;
    lane->compaction = compaction;
    lane->cancel = cancel;
    lane->state = LANE_RUNNING;
    mutex_unlock(&tender->mutex);

    bool ok =
        lane->chooser.choose != NULL ? compact_as_ordered(lane, &err) : compact(lane, policy, &err);

    compaction->context.cancel = context->cancel;
    if (!ok)
        report_failure(lane, &err);
    if (ok && !choice_is_empty(&compaction->choice)) {
        mutex_lock(&tender->mutex);
        lane->state = LANE_DONE;
    } else {
        free_compaction(lane, false);
        make_idle(lane, !ok);
    }
    lane->cancel = NULL;
    condition_broadcast(&tender->has_stopped);
}

static void run_lane(void *argument)
{
    Lane *lane = argument;
    Tender *tender = lane->tender;
    Flag cancel;
    Error err;
    bool has_flag = flag_init(&cancel, &err);

    mutex_lock(&tender->mutex);
    if (has_flag && !tender->is_closed) {
        work(lane, &cancel);
    } else {
        lane->state = LANE_IDLE;
        lane->retry_ms = clock_monotonic_ms() + RETRY_FIRST_MS;
    }
    let_go(tender);
    if (has_flag)
        flag_destroy(&cancel);
    else
        log_error(LOG_WARN, &err);
}

void tender_close(Tender *tender)
{
    mutex_lock(&tender->mutex);
    tender->is_closed = true;
    for (size_t i = 0; i < TENDED_EFFORTS; i++)
        if (tender->lanes[i].cancel != NULL)
            flag_raise(tender->lanes[i].cancel);
    for (size_t i = 0; i < TENDED_EFFORTS; i++) {
        Lane *lane = &tender->lanes[i];

        while (lane->state == LANE_RUNNING)
            condition_wait(&tender->has_stopped, &tender->mutex);
        CHECK(lane->state != LANE_TAKEN);
        if (lane->state == LANE_DONE)
            free_compaction(lane, false);
    }
    let_go(tender);
}

static uint64_t count_files(LedgerCounts counts)
{
    return counts.data_files + counts.delete_files;
}

bool tender_order(Tender *tender, Chooser chooser)
{
    Lane *lane = &tender->lanes[EFFORT_HEAVY];

    mutex_lock(&tender->mutex);
    bool is_taken = start(lane);

    if (is_taken)
        lane->chooser = chooser;
    mutex_unlock(&tender->mutex);
    return is_taken;
}

void tender_note_arranged(Tender *tender)
{
    tender->has_looked = false;
}

void tender_tend(Tender *tender)
{
    const TableContext *context = table_rows_context(tender->rows);
    LedgerCounts counts = ledger_counts(context->ledger);
    int64_t now_ms = clock_monotonic_ms();

    if (counts.sequence_number != tender->seen_number)
        tender->changed_ms = now_ms;
    tender->seen_number = counts.sequence_number;
    bool is_idle = now_ms - tender->changed_ms >= context->options->idle_ms;

    mutex_lock(&tender->mutex);
    tender->has_looked &= !is_idle || tender->is_idle;
    tender->is_idle = is_idle;
    for (size_t i = 0; i < TENDED_EFFORTS; i++)
        if (tender->lanes[i].retry_ms != 0)
            (void)start(&tender->lanes[i]);

    bool is_due = !tender->has_looked ||
                  counts.sequence_number >= tender->looked.sequence_number + LOOK_COMMITS ||
                  count_files(counts) >= count_files(tender->looked) + LOOK_FILES;

    if (is_due && (!policy_is_worth_a_look(counts.data_files, counts.delete_files, is_idle) ||
                   start(&tender->lanes[EFFORT_LIGHT]))) {
        tender->has_looked = true;
        tender->looked = counts;
    }
    mutex_unlock(&tender->mutex);
}

bool tender_is_under_way(Tender *tender)
{
    mutex_lock(&tender->mutex);
    bool is_under_way = tender->lanes[EFFORT_LIGHT].state != LANE_IDLE ||
                        tender->lanes[EFFORT_HEAVY].state != LANE_IDLE;
    mutex_unlock(&tender->mutex);
    return is_under_way;
}

/* The heavy one comes first, since the light one may have another by each round. */
static Lane *find_done(Tender *tender)
{
    for (size_t i = TENDED_EFFORTS; i-- > 0;)
        if (tender->lanes[i].state == LANE_DONE)
            return &tender->lanes[i];
    return NULL;
}

bool tender_has_result(Tender *tender)
{
    mutex_lock(&tender->mutex);
    bool has_result = find_done(tender) != NULL;
    mutex_unlock(&tender->mutex);
    return has_result;
}

Compaction *tender_take(Tender *tender)
{
    mutex_lock(&tender->mutex);
    Lane *lane = find_done(tender);
    Compaction *result = lane != NULL ? lane->compaction : NULL;

    if (lane != NULL)
        lane->state = LANE_TAKEN;
    mutex_unlock(&tender->mutex);
    return result;
}

void tender_end(Tender *tender, Compaction *result, Outcome outcome)
{
    mutex_lock(&tender->mutex);
    Lane *lane = &tender->lanes[tender->lanes[EFFORT_HEAVY].compaction == result];
    mutex_unlock(&tender->mutex);

    free_compaction(lane, outcome != OUTCOME_DROPPED);
    make_idle(lane, outcome != OUTCOME_COMMITTED);
    if (lane->has_more)
        (void)start(lane);
    mutex_unlock(&tender->mutex);
}
