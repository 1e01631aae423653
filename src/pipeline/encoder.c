#include "pipeline/encoder.h"

#include <sys/queue.h>

#include "base/text.h"
#include "lake/upkeep.h"
#include "pipeline/writer.h"

#define WARMER_BYTES_MIN (256 * KIB)

enum {
    WARMERS_MAX = 128
};

/* What a table must have read from the store before it can take some changes. */
typedef enum {
    WARM_FOR_NOTHING,
    WARM_FOR_INSERTS,
    WARM_FOR_ALL,
} Warmth;

typedef struct Lane Lane;
typedef struct Job Job;

struct Job {
    bool (*run)(Lane *lane, Job *job, Error *err);
    Round *round;
    size_t weight;
    Warmth warmth;
    ChangeBatch changes;
    const Layout *layout;
    const Layout *log_layout;
    char *position;
    bool is_complete;
    Copy *copy;
    RoundTable *sealed;
    RoundUpkeep *upkeep;
    ParkTicket *ticket;
    RejectBuffer rejects;
    Quarantined quarantined;
    STAILQ_ENTRY(Job) link;
};

struct Lane {
    Encoder *encoder;
    Writer writer; /* with no mirror in the quarantine's lane */
    STAILQ_HEAD(, Job) jobs;
    bool is_running; /* it is queued or running in one of the pools */
    Warmth warmth;
    Error *park_failure; /* what was parked since the last encoder_forget is incomplete */
};

struct Encoder {
    Session *session;
    Pool *pool;
    Pool *warmers; /* many threads, which mostly wait; NULL where the store is quick */
    size_t warmer_bytes;
    Mutex mutex; /* over the lanes' queues and failures, and the count of those that are running */
    Condition is_idle;
    size_t running_count;
    Lane *quarantine;
    LIST(Lane *) lanes; /* by table, as far as one has had a job */
    atomic_size_t queued_bytes;
};

static bool run_apply(Lane *lane, Job *job, Error *err)
{
    return writer_apply(&lane->writer, &job->changes, &job->rejects, err);
}

static void set_park_failure(Lane *lane, const Error *err)
{
    mutex_lock(&lane->encoder->mutex);
    error_replace(&lane->park_failure, err);
    mutex_unlock(&lane->encoder->mutex);
}

/* A full disk ends no session, since the table can be copied instead. */
static bool run_park(Lane *lane, Job *job, Error *err)
{
    const Session *session = lane->encoder->session;
    Park *park = &lane->writer.mirror->park;
    const char *folder = park->token != 0 ? session->park_folder : session->config->cache_folder;

    if (lane->park_failure == NULL && !park_append(park, folder, &job->changes, err)) {
        park_close(park);
        set_park_failure(lane, err);
    }
    return true;
}

static bool run_ticket(Lane *lane, Job *job, Error *err)
{
    (void)err;
    *job->ticket = park_ticket(&lane->writer.mirror->park);
    return true;
}

static bool run_forget(Lane *lane, Job *job, Error *err)
{
    (void)job;
    (void)err;
    park_close(&lane->writer.mirror->park);
    set_park_failure(lane, NULL);
    return true;
}

static bool run_evolve(Lane *lane, Job *job, Error *err)
{
    lane->writer.is_complete = job->is_complete;
    return writer_evolve(&lane->writer, job->layout, job->log_layout, job->position, &job->rejects,
                         err);
}

static bool run_swap(Lane *lane, Job *job, Error *err)
{
    if (lane->park_failure != NULL) {
        *err = *lane->park_failure;
        return false;
    }
    lane->writer.is_complete = job->is_complete;
    quarantined_move(&job->copy->quarantined, &job->quarantined);
    return writer_swap(&lane->writer, job->copy, &job->rejects, err);
}

static bool run_seal(Lane *lane, Job *job, Error *err)
{
    (void)lane;
    return mirror_seal(job->sealed->mirror, &job->sealed->update, &job->sealed->delta, err);
}

static bool run_seal_upkeep(Lane *lane, Job *job, Error *err)
{
    (void)lane;
    return table_seal_upkeep(job->upkeep->mirror->table, &job->upkeep->delta, err);
}

/* Once the session has failed, a failure is most likely an echo of that. */
static void report_failure(const Lane *lane, Error *err)
{
    Fault *fault = &lane->encoder->session->fault;
    Mirror *mirror = lane->writer.mirror;

    if (fault_is_raised(fault))
        return;
    error_wrap(err, "writing %s", mirror ? mirror->label : "the quarantine");
    if (mirror != NULL)
        fault_blame(fault, &mirror->blame, err);
    else
        fault_report(fault, err);
}

static void run_job(Lane *lane, Job *job)
{
    Encoder *encoder = lane->encoder;
    Fault *fault = &encoder->session->fault;
    Error err;

    if (!fault_is_raised(fault) && !((job->run == NULL || job->run(lane, job, &err)) &&
                                     reject_buffer_finish(&job->rejects, &job->quarantined, &err)))
        report_failure(lane, &err);
    changes_free(&job->changes);
    layout_release(job->layout);
    layout_release(job->log_layout);
    free(job->position);
    copy_free(job->copy);
    reject_buffer_free(&job->rejects);
    if (atomic_fetch_sub(&encoder->queued_bytes, job->weight) >=
        encoder->session->budget.queued_bytes / 2)
        flag_raise(&fault->wake);
    round_end_job(job->round, &job->quarantined);
    free(job);
}

static void run_lane(void *argument);

/* Comes before the job at the head of the lane, which nobody else takes meanwhile. */
static void warm_lane(void *argument)
{
    Lane *lane = argument;
    Encoder *encoder = lane->encoder;
    Error err;

    if (!fault_is_raised(&encoder->session->fault) &&
        !table_warm(lane->writer.mirror->table, lane->warmth == WARM_FOR_ALL, encoder->warmer_bytes,
                    &err))
        report_failure(lane, &err);
    pool_submit(encoder->pool, run_lane, lane);
}

/* Returns whether it has handed the lane to the warmers. The caller holds the mutex. */
static bool send_to_warm(Lane *lane)
{
    Warmth needed = STAILQ_FIRST(&lane->jobs)->warmth;

    if (needed <= lane->warmth)
        return false;
    lane->warmth = needed;
    pool_submit(lane->encoder->warmers, warm_lane, lane);
    return true;
}

static void run_lane(void *argument)
{
    Lane *lane = argument;
    Encoder *encoder = lane->encoder;

    mutex_lock(&encoder->mutex);
    while (!STAILQ_EMPTY(&lane->jobs) && !send_to_warm(lane)) {
        Job *job = STAILQ_FIRST(&lane->jobs);

        STAILQ_REMOVE_HEAD(&lane->jobs, link);
        mutex_unlock(&encoder->mutex);
        run_job(lane, job);
        mutex_lock(&encoder->mutex);
    }
    lane->is_running = !STAILQ_EMPTY(&lane->jobs);
    if (!lane->is_running && --encoder->running_count == 0)
        condition_signal(&encoder->is_idle);
    mutex_unlock(&encoder->mutex);
}

/* The caller holds the mutex. */
static void start_lane(Lane *lane)
{
    lane->is_running = true;
    lane->encoder->running_count++;
    if (!send_to_warm(lane))
        pool_submit(lane->encoder->pool, run_lane, lane);
}

static Lane *create_lane(Encoder *encoder, Mirror *mirror)
{
    Lane *lane = NEW(Lane);

    lane->encoder = encoder;
    lane->writer = (Writer){.session = encoder->session, .mirror = mirror};
    STAILQ_INIT(&lane->jobs);
    return lane;
}

static void free_lane(Lane *lane)
{
    writer_close(&lane->writer);
    free(lane->park_failure);
    free(lane);
}

static Lane *lane_of(Encoder *encoder, size_t table)
{
    Mirror **mirrors = encoder->session->mirrors.items;

    while (encoder->lanes.count <= table)
        LIST_PUSH(&encoder->lanes, create_lane(encoder, mirrors[encoder->lanes.count]));
    return encoder->lanes.items[table];
}

static void submit(Lane *lane, Job contents)
{
    Encoder *encoder = lane->encoder;
    Job *job = NEW(Job);

    *job = contents;
    job->rejects.quarantine = &encoder->session->quarantine;
    round_begin_job(job->round);
    atomic_fetch_add(&encoder->queued_bytes, job->weight);
    mutex_lock(&encoder->mutex);
    STAILQ_INSERT_TAIL(&lane->jobs, job, link);
    if (!lane->is_running)
        start_lane(lane);
    mutex_unlock(&encoder->mutex);
}

static void submit_changes(Encoder *encoder, size_t table, Job job, ChangeBatch *changes)
{
    job.weight = budget_weight(changes);
    job.changes = *changes;
    *changes = (ChangeBatch){0};
    submit(lane_of(encoder, table), job);
}

static Warmth warmth_for(const ChangeBatch *changes)
{
    Warmth warmth = WARM_FOR_INSERTS;

    for (size_t row = 0; row < changes->rows.count; row++) {
        /* Nothing that is stored outlives a truncate. */
        if (changes_kind(changes, row) == CHANGE_TRUNCATE)
            return WARM_FOR_NOTHING;
        if (changes_kind(changes, row) != CHANGE_INSERT)
            warmth = WARM_FOR_ALL;
    }
    return warmth;
}

void encoder_apply(Encoder *encoder, Round *round, size_t table, ChangeBatch *changes)
{
    Job job = {.run = run_apply, .round = round};

    if (encoder->warmers != NULL && !lane_of(encoder, table)->writer.mirror->is_log)
        job.warmth = warmth_for(changes);
    submit_changes(encoder, table, job, changes);
}

void encoder_park(Encoder *encoder, Round *round, size_t table, ChangeBatch *changes)
{
    submit_changes(encoder, table, (Job){.run = run_park, .round = round}, changes);
}

void encoder_take_ticket(Encoder *encoder, Round *round, size_t table, ParkTicket *out)
{
    submit(lane_of(encoder, table), (Job){.run = run_ticket, .round = round, .ticket = out});
}

void encoder_forget(Encoder *encoder, Round *round, size_t table)
{
    submit(lane_of(encoder, table), (Job){.run = run_forget, .round = round});
}

bool encoder_check_park(Encoder *encoder, size_t table, Error *err)
{
    const Lane *lane = lane_of(encoder, table);

    mutex_lock(&encoder->mutex);
    bool has_failed = lane->park_failure != NULL && !lane->is_running;

    if (has_failed)
        *err = *lane->park_failure;
    mutex_unlock(&encoder->mutex);
    return !has_failed;
}

void encoder_evolve(Encoder *encoder, Round *round, size_t table, const Layout *layout,
                    const Layout *log_layout, const char *position, bool is_complete)
{
    submit(lane_of(encoder, table), (Job){.run = run_evolve,
                                          .round = round,
                                          .layout = layout_hold(layout),
                                          .log_layout = layout_hold(log_layout),
                                          .position = position != NULL ? text_copy(position) : NULL,
                                          .is_complete = is_complete});
}

void encoder_swap(Encoder *encoder, Round *round, Copy *copy, bool is_complete)
{
    submit(lane_of(encoder, copy->mirror->index),
           (Job){.run = run_swap, .round = round, .copy = copy, .is_complete = is_complete});
}

/* Every job ends by writing out its rejects, and this one does nothing else. */
void encoder_quarantine(Encoder *encoder, Round *round, RejectBuffer *rejects)
{
    Job job = {.round = round, .weight = rejects->bytes, .rejects = *rejects};

    reject_buffer_init(rejects, rejects->quarantine);
    submit(encoder->quarantine, job);
}

void encoder_seal(Encoder *encoder, Round *round, RoundTable *table)
{
    submit(lane_of(encoder, table->mirror->index),
           (Job){.run = run_seal, .round = round, .sealed = table});
}

void encoder_seal_upkeep(Encoder *encoder, Round *round, RoundUpkeep *upkeep)
{
    submit(lane_of(encoder, upkeep->mirror->index),
           (Job){.run = run_seal_upkeep, .round = round, .upkeep = upkeep});
}

/* The receiver may hand over all that it has gathered once more before it asks again. */
bool encoder_is_full(const Encoder *encoder)
{
    const Budget *budget = &encoder->session->budget;

    return atomic_load(&encoder->queued_bytes) >= budget->queued_bytes - budget->gathered_bytes / 2;
}

static void create_warmers(Encoder *encoder)
{
    const Session *session = encoder->session;
    size_t bytes = session->budget.warming_bytes;
    size_t count =
        MIN_OF(MIN_OF(MAX_OF(session->mirrors.count, 1), WARMERS_MAX), bytes / WARMER_BYTES_MIN);

    if (count == 0)
        return;
    encoder->warmers = pool_create("warmer", (unsigned)count);
    encoder->warmer_bytes = bytes / count;
}

Encoder *encoder_create(Session *session)
{
    Encoder *encoder = NEW(Encoder);

    encoder->session = session;
    encoder->pool = pool_create("encoder", session->budget.encoders);
    encoder->quarantine = create_lane(encoder, NULL);
    create_warmers(encoder);
    mutex_init(&encoder->mutex);
    condition_init(&encoder->is_idle);
    return encoder;
}

void encoder_free(Encoder *encoder)
{
    /* Lanes pass between the pools, so neither can be drained first. */
    mutex_lock(&encoder->mutex);
    while (encoder->running_count > 0)
        condition_wait(&encoder->is_idle, &encoder->mutex);
    mutex_unlock(&encoder->mutex);
    pool_free(encoder->warmers);
    pool_free(encoder->pool);
    for (size_t i = 0; i < encoder->lanes.count; i++)
        free_lane(encoder->lanes.items[i]);
    free_lane(encoder->quarantine);
    condition_destroy(&encoder->is_idle);
    mutex_destroy(&encoder->mutex);
    free(encoder->lanes.items);
    free(encoder);
}
