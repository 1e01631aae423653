#include "pipeline/resync.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/answers.h"
#include "pipeline/layout.h"
#include "pipeline/naming.h"
#include "pipeline/pipeline.h"
#include "pipeline/request.h"
#include "source/line.h"

enum {
    LOOK_INTERVAL_MS = 250,
    ASK_INTERVAL_MS = 1000,
    /* A process that only reconnects is back by then, and a standby has taken over. */
    STAND_IN_AFTER_MS = 3000,
    OUTAGE_MS_MAX = 60000,
    /* An answer comes with a commit, for which a large transaction must first have arrived. */
    UNANSWERED_MS_MAX = 120000,
};

typedef struct {
    const char *label; /* as it was given */
    TableName table;   /* as in a request */
} Target;

typedef LIST(const char *) Descriptions;

typedef struct {
    const Resync *resync;
    Arena arena;
    LIST(Target) targets; /* those that are left */
    char *position;
    const char *asker;
    Error *failure; /* the last of a target's */

    PipelineConfig config; /* these four are as the lake last showed them */
    char *key;
    char *slot;
    char *lake_position;

    SourceLine *line;
    int64_t reached_ms;  /* when the line last worked; 0 if it never has */
    int64_t attended_ms; /* when another process last had the stream; 0 if none has */
    int64_t answered_ms; /* when the lake last said that a request is under way */
    int64_t ask_ms;
} Wait;

/* `*out` is NULL if there is no such table. */
static bool load(const Wait *wait, TableName name, const TableVersion **out, Error *err)
{
    if (lake_reader_load(wait->resync->reader, name, out, err))
        return true;
    *out = NULL;
    return err->kind == ERROR_NOT_FOUND ||
           error_wrap(err, "cannot read %s.%s", name.space, name.name);
}

static void settle(Wait *wait, const Target *target, AnswerKind answer, const Error *failure)
{
    if (answer == ANSWER_DONE) {
        log_info("the lake has a new copy of %s", target->label);
        return;
    }
    if (wait->failure != NULL)
        log_error(LOG_WARN, wait->failure);
    wait->failure = memcpy(ARENA_NEW(&wait->arena, Error), failure, sizeof *failure);
}

static const char *message_for(const Wait *wait, const Target *target, Arena *arena)
{
    return request_format(&(Request){wait->position, target->table, wait->asker}, wait->key, arena);
}

static TextList list_messages(const Wait *wait, Arena *arena)
{
    const char **messages = ARENA_ARRAY(arena, const char *, wait->targets.count);

    for (size_t i = 0; i < wait->targets.count; i++)
        messages[i] = message_for(wait, &wait->targets.items[i], arena);
    return (TextList){messages, wait->targets.count};
}

static void take_answers(Wait *wait, const char *note)
{
    Arena arena = {0};
    size_t kept = 0;

    for (size_t i = 0; i < wait->targets.count; i++) {
        Target target = wait->targets.items[i];
        Error failure;
        AnswerKind answer =
            answers_find(note, request_id(message_for(wait, &target, &arena)), &failure);

        if (answer != ANSWER_NONE)
            wait->answered_ms = clock_monotonic_ms();
        if (answer == ANSWER_NONE || answer == ANSWER_UNDER_WAY)
            wait->targets.items[kept++] = target;
        else
            settle(wait, &target, answer, &failure);
    }
    wait->targets.count = kept;
    arena_free(&arena);
}

static void hang_up(Wait *wait)
{
    source_line_close(wait->line);
    wait->line = NULL;
}

/* sync may be started with other options at any time, and even with another slot. */
static bool take_options(Wait *wait, const char *options, Error *err)
{
    const Resync *resync = wait->resync;

    if (options == NULL) {
        error_set(err, ERROR_USAGE, "the lake has no record of a stream of the pipeline \"%s\"",
                  resync->config->name);
        return error_hint(err, "check --name, --warehouse and --system-namespace; if they are "
                               "right, start walberg sync, with --on-gap copy if there is a gap");
    }
    if (text_equal(options, wait->config.options))
        return true;
    hang_up(wait);
    return resync->recall(resync->context, options, &wait->config, err);
}

static void take_slot(Wait *wait, const char *slot)
{
    if (text_equal(slot, wait->slot))
        return;
    hang_up(wait);
    text_replace(&wait->slot, slot);
}

static bool look(Wait *wait, Error *err)
{
    const PipelineConfig *given = wait->resync->config;
    const TableVersion *version;

    if (!load(wait, (TableName){given->system_namespace, CHECKPOINTS_TABLE}, &version, err))
        return false;
    if (version != NULL) {
        text_replace(&wait->key, version->uuid);
        text_replace(&wait->lake_position, version_stamp(version, NULL, given->name).position);
        take_slot(wait, version_note(version, given->name, NOTE_SLOT));
    }
    if (version != NULL && wait->position != NULL)
        take_answers(wait, version_note(version, given->name, NOTE_ANSWERS));
    bool ok =
        take_options(wait, version ? version_note(version, given->name, NOTE_OPTIONS) : NULL, err);

    cached_release(version);
    return ok;
}

static bool find_mirror(Wait *wait, TableName name, bool *is_found, Error *err)
{
    const TableVersion *version;

    if (!load(wait, name, &version, err))
        return false;
    *is_found = version != NULL && version_stamp(version, NULL, NULL).owner != NULL;
    cached_release(version);
    return true;
}

static bool add_target(Wait *wait, TableName given, Error *err)
{
    Target target = {.label = arena_printf(&wait->arena, "%s.%s", given.space, given.name)};
    SourceTable table = {.space = given.space, .name = given.name, .label = target.label};
    bool is_found;

    if (!naming_check_system(err) ||
        !naming_apply(&wait->config, &table, &wait->arena, &target.table, err) ||
        !find_mirror(wait, target.table, &is_found, err))
        return false;
    if (!is_found) {
        target.table = given;
        if (!find_mirror(wait, given, &is_found, err))
            return false;
    }
    if (is_found) {
        LIST_PUSH(&wait->targets, target);
        return true;
    }
    error_set(err, ERROR_USAGE, "the lake has no mirror of %s", target.label);
    return error_hint(err, "give --table its name in the source or the lake, in which letter case "
                           "counts; a new table is copied by sync itself");
}

/* A change log goes with its mirror, which has the same description. */
static bool is_new_target(const Wait *wait, const TableVersion *version, Descriptions *seen,
                          Arena *arena)
{
    const char *description = version_note(version, NULL, NOTE_DESCRIPTION);

    if (description == NULL ||
        !text_equal(version_stamp(version, NULL, NULL).owner, wait->config.name) ||
        text_equal(version_note(version, NULL, NOTE_STATE), STATE_RETIRED))
        return false;
    for (size_t i = 0; i < seen->count; i++)
        if (text_equal(seen->items[i], description))
            return false;
    LIST_PUSH(seen, arena_text(arena, description));
    return true;
}

/* Where processes share the tables, none could answer for all. */
static bool add_each_table(Wait *wait, Error *err)
{
    Arena *arena = &wait->arena;
    Descriptions seen = {0};
    TableNames all = {0};
    bool ok = lake_reader_list(wait->resync->reader, &all, err);

    for (size_t i = 0; ok && i < all.names.count; i++) {
        TableName name = {arena_text(arena, all.names.items[i].space),
                          arena_text(arena, all.names.items[i].name)};
        const TableVersion *version;

        ok = load(wait, name, &version, err);
        if (version != NULL && is_new_target(wait, version, &seen, arena))
            LIST_PUSH(&wait->targets,
                      (Target){arena_printf(arena, "%s.%s", name.space, name.name), name});
        cached_release(version);
    }
    if (ok && wait->targets.count == 0)
        log_warn("there is nothing to copy, as the pipeline has no tables in the lake");
    table_names_free(&all);
    free(seen.items);
    return ok;
}

static bool find_targets(Wait *wait, Error *err)
{
    const Resync *resync = wait->resync;

    if (resync->table_count == 0 && source_traits(wait->config.source).is_shared)
        return add_each_table(wait, err);
    if (resync->table_count == 0)
        LIST_PUSH(&wait->targets, (Target){.label = "each table"});
    for (size_t i = 0; i < resync->table_count; i++)
        if (!add_target(wait, resync->tables[i], err))
            return false;
    return true;
}

static bool ask(Wait *wait, bool *must_stand_in, Error *err)
{
    SourceOptions options =
        pipeline_source_options(&wait->config, wait->resync->store, wait->resync->stop);
    Arena arena = {0};
    bool is_attended;

    options.lake_slot = wait->slot;
    options.lake_position = wait->lake_position;
    bool ok = (wait->line != NULL || source_line_open(&options, &wait->line, err)) &&
              (wait->position != NULL || source_line_now(wait->line, &wait->position, err)) &&
              source_line_send(wait->line, list_messages(wait, &arena), &is_attended, err);

    arena_free(&arena);
    if (!ok)
        return false;
    wait->reached_ms = clock_monotonic_ms();
    wait->ask_ms = wait->reached_ms + ASK_INTERVAL_MS;
    if (is_attended && wait->attended_ms == 0)
        log_info("asking the process that has the stream, whose log shows the progress");
    if (is_attended)
        wait->attended_ms = wait->reached_ms;
    *must_stand_in =
        wait->attended_ms == 0 || wait->reached_ms - wait->attended_ms >= STAND_IN_AFTER_MS;
    return true;
}

static void give_time(Wait *wait)
{
    int64_t now_ms = clock_monotonic_ms();

    wait->attended_ms = now_ms;
    wait->answered_ms = now_ms;
    wait->ask_ms = now_ms + ASK_INTERVAL_MS;
}

/* The process that has the stream must reconnect too. */
static bool outlast(Wait *wait, const Error *err)
{
    if (flag_is_raised(wait->resync->stop))
        return true;
    if (err->kind != ERROR_RETRY || wait->reached_ms == 0 ||
        clock_monotonic_ms() - wait->reached_ms > OUTAGE_MS_MAX)
        return false;
    log_error(wait->line != NULL ? LOG_WARN : LOG_DEBUG, err);
    hang_up(wait);
    give_time(wait);
    return true;
}

/* The run also fails for the troubles of other tables, which are no failure of ours. */
static bool stand_in(Wait *wait, Error *err)
{
    const Resync *resync = wait->resync;
    PipelineConfig config = wait->config;
    Error failure;

    config.once = true;
    config.requests = list_messages(wait, &wait->arena);
    config.on_gap = resync->table_count == 0 ? ON_GAP_COPY : ON_GAP_FAIL;
    hang_up(wait);
    log_info("running the pipeline here, as no other process has the stream");
    bool ran = resync->run_pipeline(resync->context, &config, &failure);
    bool has_looked = look(wait, err);

    give_time(wait);
    wait->reached_ms = clock_monotonic_ms();
    if (ran || failure.kind == ERROR_CONFLICT)
        return has_looked;
    if (wait->targets.count > 0) {
        *err = failure;
        return false;
    }
    if (wait->failure == NULL)
        log_error(LOG_WARN, &failure);
    return true;
}

static bool check_going_on(const Wait *wait, Error *err)
{
    if (flag_is_raised(wait->resync->stop)) {
        error_set(err, ERROR_CANCELLED, "stopped before %s was copied",
                  wait->targets.items[0].label);
        return error_hint(err, "sync finishes a copy that has begun; run resync again to be sure");
    }
    if (clock_monotonic_ms() - wait->answered_ms <= UNANSWERED_MS_MAX)
        return true;
    error_set(err, ERROR_FATAL, "the process that has the stream has not answered in %d s",
              UNANSWERED_MS_MAX / 1000);
    return error_hint(err, "see its log: it may be in a very large transaction, unable to commit, "
                           "or writing to another lake");
}

static bool take_step(Wait *wait, Error *err)
{
    bool must_stand_in = false;

    if (clock_monotonic_ms() >= wait->ask_ms && !ask(wait, &must_stand_in, err))
        return outlast(wait, err);
    if (must_stand_in)
        return stand_in(wait, err);
    return flag_wait(wait->resync->stop, LOOK_INTERVAL_MS) || look(wait, err);
}

bool resync_run(const Resync *resync, Error *err)
{
    Wait wait = {.resync = resync};

    wait.asker = arena_printf(&wait.arena, "%016" PRIx64, random_u64());
    bool ok = look(&wait, err) && find_targets(&wait, err);

    wait.answered_ms = clock_monotonic_ms();
    while (ok && wait.targets.count > 0)
        ok = check_going_on(&wait, err) && take_step(&wait, err);
    if (wait.failure != NULL && ok)
        *err = *wait.failure;
    else if (wait.failure != NULL)
        log_error(LOG_WARN, wait.failure);
    ok = ok && wait.failure == NULL;
    hang_up(&wait);
    free(wait.targets.items);
    free(wait.position);
    free(wait.key);
    free(wait.slot);
    free(wait.lake_position);
    arena_free(&wait.arena);
    return ok;
}
