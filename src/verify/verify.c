#include "verify/verify.h"

#include "base/errand.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "verify/attempt.h"

#define THREAD_BYTES (4 * MIB) /* what each thread that reads needs, beside large values */

enum {
    /* The pauses double, and together outlast the default commit interval. */
    ATTEMPTS_MAX = 7,
    FIRST_PAUSE_MS = 250,
    CACHE_SHARE = 16,  /* of the memory, for the lake's metadata */
    THREADS_SHARE = 8, /* for those of each side */
};

typedef LIST(const char *) Labels;

static bool is_among(const Labels *labels, const char *label)
{
    for (size_t i = 0; i < labels->count; i++)
        if (text_equal(labels->items[i], label))
            return true;
    return false;
}

/* Moves the outcomes into the report, but for those of the tables that it puts in `open`. */
static void settle(Outcomes *outcomes, bool is_last, Labels *open, Report *report)
{
    open->count = 0;
    for (size_t i = 0; !is_last && i < outcomes->count; i++)
        if (outcomes->items[i].may_change)
            LIST_PUSH(open, outcomes->items[i].report.label);
    for (size_t i = 0; i < outcomes->count; i++) {
        const Outcome *outcome = &outcomes->items[i];

        if (!is_among(open, outcome->report.label))
            LIST_PUSH(&report->tables, outcome->report);
        else if (outcome->may_change)
            log_info("%s will be tried again: %s", outcome->report.label, outcome->report.reason);
    }
    outcomes->count = 0;
}

static bool recall_options(const VerifyConfig *config, LakeReader *reader, Arena *arena,
                           SourceOptions *out, Error *err)
{
    TableName name = {config->system_namespace, CHECKPOINTS_TABLE};
    const TableVersion *version;

    if (!lake_reader_load(reader, name, &version, err) && err->kind != ERROR_NOT_FOUND)
        return error_wrap(err, "reading %s.%s", name.space, name.name);
    const char *options = version ? version_note(version, config->pipeline, NOTE_OPTIONS) : NULL;
    const char *slot = version ? version_note(version, config->pipeline, NOTE_SLOT) : NULL;
    bool ok = config->recall(config->context, options, out, err);

    out->lake_slot = arena_optional_text(arena, slot);
    cached_release(version);
    return ok;
}

static bool make_attempts(const VerifyConfig *config, LakeReader *reader, Report *report,
                          Error *err)
{
    Outcomes outcomes = {0};
    Labels open = {0};
    SourceOptions source;
    bool ok = recall_options(config, reader, &report->arena, &source, err);

    for (unsigned done = 0; ok && (done == 0 || open.count > 0); done++) {
        if (done > 0 && flag_wait(config->stop, (int64_t)FIRST_PAUSE_MS << (done - 1)))
            ok = error_set(err, ERROR_CANCELLED, "cancelled");
        ok = ok && attempt_run(config, &source, reader, (TextList){open.items, open.count},
                               &report->arena, &outcomes, err);
        if (ok)
            settle(&outcomes, done + 1 == ATTEMPTS_MAX, &open, report);
    }
    free(outcomes.items);
    free(open.items);
    return ok;
}

static int by_name(const void *a, const void *b)
{
    const TableReport *left = a;
    const TableReport *right = b;
    int order = strcmp(left->label, right->label);

    return order != 0 ? order : (int)left->verdict - (int)right->verdict;
}

/* Any other verdict tells of the gap itself. */
static void warn_of_gap(const Report *report)
{
    for (size_t i = 0; i < report->tables.count; i++) {
        const TableReport *table = &report->tables.items[i];

        if (table->verdict == VERDICT_EQUAL && table->gap != NULL) {
            log_warn("%s is equal, but there is a gap in the log, which sync cannot go on from: %s",
                     table->label, table->gap);
            return;
        }
    }
}

bool verify_run(const VerifyConfig *config, Report *out, Error *err)
{
    size_t threads_max = MAX_OF(config->memory_bytes / THREADS_SHARE / THREAD_BYTES, 1);
    VerifyConfig bounded = *config;
    Cache *cache = cache_create(config->memory_bytes / CACHE_SHARE);
    LakeReaderOptions options = {config->store, config->catalog, config->patience, cache};
    LakeReader *reader = NULL;
    Errand errand = {.cancel = config->stop}; /* to match equality deletes may take long */

    *out = (Report){0};
    bounded.jobs = MIN_OF(config->jobs, threads_max);
    bounded.copy_jobs = MIN_OF(config->copy_jobs, threads_max);
    const Errand *before = errand_switch(&errand);
    bool ok = lake_reader_open(&options, &reader, err) && make_attempts(&bounded, reader, out, err);

    errand_switch(before);
    lake_reader_close(reader);
    cache_free(cache);
    if (!ok)
        return false;
    if (out->tables.count == 0) {
        error_set(err, ERROR_USAGE, "there is no table to verify");
        return error_hint(err, "check the database in --source, --tables and --exclude-tables");
    }
    qsort(out->tables.items, out->tables.count, sizeof(TableReport), by_name);
    warn_of_gap(out);
    return true;
}
