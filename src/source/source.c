#include "source/source.h"

#include "base/text.h"
#include "source/driver.h"
#include "source/kafka/kafka.h"
#include "source/mysql/mysql.h"
#include "source/postgres/postgres.h"

static const SourceDriver *const drivers[] = {&postgres_driver, &my_driver, &kafka_driver};

static const SourceDriver *find_driver(const char *address, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (drivers[i]->accepts(address))
            return drivers[i];
    error_set(err, ERROR_USAGE, "--source names a kind of source that walberg cannot read");
    error_hint(err, "write it as postgres://user:password@host:5432/database, "
                    "mysql://user:password@host:3306/database, or kafka://host:9092");
    return NULL;
}

bool source_find_audit(const char *address, const AuditDriver **out, Error *err)
{
    const SourceDriver *driver = find_driver(address, err);

    *out = driver != NULL ? driver->audit : NULL;
    if (driver == NULL || *out != NULL)
        return driver != NULL;
    error_set(err, ERROR_USAGE, "--source has only changes, and no rows to compare the lake with");
    return error_hint(err,
                      "compare the lake with the database itself, in an engine that reads both");
}

SourceTraits source_traits(const char *address)
{
    const SourceDriver *driver = find_driver(address, &(Error){0});

    if (driver == NULL)
        return (SourceTraits){0};
    return (SourceTraits){.has_only_log = driver->recall != NULL,
                          .is_shared = driver->sharing != NULL,
                          .logs_all_tables = driver->logs_all_tables};
}

bool source_join(const SourceOptions *options, SourceMembership **out, Error *err)
{
    const SourceDriver *driver = find_driver(options->address, err);

    *out = NULL;
    if (driver == NULL || driver->sharing == NULL)
        return driver != NULL;
    if (!driver->sharing->join(options, out, err))
        return false;
    (*out)->driver = driver->sharing;
    return true;
}

void source_quit(SourceMembership *membership)
{
    if (membership != NULL)
        membership->driver->quit(membership);
}

bool source_has_peers(const Source *source)
{
    return source->driver->sharing != NULL && source->driver->sharing->has_peers(source);
}

bool source_is_redealt(const Source *source)
{
    return source->driver->sharing != NULL && source->driver->sharing->is_redealt(source);
}

char *source_part(const Source *source, const SourceTable *table, const char *position)
{
    const SharingDriver *sharing = source->driver->sharing;

    return sharing != NULL ? sharing->part(source, table, position) : text_copy(position);
}

char *source_hold_back(const Source *source, const SourceTable *table, const char *position,
                       const char *earlier)
{
    const SharingDriver *sharing = source->driver->sharing;

    return sharing != NULL ? sharing->hold_back(source, table, position, earlier)
                           : text_copy(earlier);
}

const char *source_origin(const Source *source)
{
    const SharingDriver *sharing = source->driver->sharing;

    return sharing != NULL ? sharing->origin(source) : source_position(source);
}

bool source_open(const SourceOptions *options, Source **out, Error *err)
{
    const SourceDriver *driver = find_driver(options->address, err);

    if (driver == NULL || !driver->open(options, out, err))
        return false;
    (*out)->driver = driver;
    return true;
}

void source_close(Source *source)
{
    if (source != NULL)
        source->driver->close(source);
}

bool source_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                     StandbyJudge *keeps_waiting, void *context, Error *err)
{
    const SourceDriver *driver = find_driver(options->address, err);

    return driver != NULL && driver->stand_by(options, footprint, keeps_waiting, context, err);
}

bool source_leave(const SourceOptions *options, const SourceFootprint *footprint, Error *err)
{
    const SourceDriver *driver = find_driver(options->address, err);

    return driver != NULL && (driver->leave == NULL || driver->leave(options, footprint, err));
}

const char *source_slot(const Source *source)
{
    return source->slot;
}

const char *source_identity(const Source *source)
{
    return source->identity;
}

size_t source_table_count(const Source *source)
{
    return source->driver->table_count(source);
}

const SourceTable *source_table(const Source *source, size_t table)
{
    CHECK(table < source_table_count(source));
    return source->driver->table(source, table);
}

bool source_continues(const Source *source, const char *identity, const char *position)
{
    return source->driver->continues(source, identity, position);
}

bool source_is_position(const Source *source, const char *text)
{
    return source->driver->is_position(text);
}

bool source_covers(const Source *source, const char *a, const char *b)
{
    return source->driver->covers(a, b);
}

char *source_merge(const Source *source, const char *a, const char *b)
{
    return source->driver->merge(a, b);
}

uint64_t source_distance(const Source *source, const char *from, const char *to)
{
    return source->driver->distance(from, to);
}

const char *source_nowhere(const Source *source)
{
    return source->driver->nowhere;
}

char *source_abridge(const Source *source, const char *position)
{
    return source->driver->abridge(position);
}

bool source_recall(Source *source, SourceDescription description)
{
    return source->driver->recall(source, description);
}

bool source_add_former(Source *source, SourceDescription description, bool *is_added, Error *err)
{
    return source->driver->add_former(source, description, is_added, err);
}

bool source_resume(Source *source, const Resumption *from, Error *err)
{
    return source->driver->resume(source, from, err);
}

bool source_check_table(const Source *source, size_t table, bool needs_copy, Error *err)
{
    CHECK(table < source_table_count(source));
    return source->driver->check_table(source, table, needs_copy, err);
}

bool source_check_position(Source *source, const SourceTable *table, const char *position,
                           Error *err)
{
    return source->driver->check_position(source, table, position, err);
}

bool source_start(Source *source, SourceFootprint *footprint, char **now, Error *err)
{
    return source->driver->start(source, footprint, now, err);
}

bool source_has_caught_up(const Source *source)
{
    return source->driver->has_caught_up(source);
}

bool source_read(Source *source, const ChangeSink *sink, const ReadLimits *limits, bool *received,
                 Error *err)
{
    *received = false;
    return source->driver->read(source, sink, limits, received, err);
}

const char *source_position(const Source *source)
{
    return source->driver->position(source);
}

bool source_in_transaction(const Source *source)
{
    return source->driver->in_transaction(source);
}

const char *source_evidence(Source *source)
{
    return source->driver->evidence(source);
}

bool source_check(Source *source, const ChangeSink *sink, bool will_commit, Error *err)
{
    return source->driver->check(source, sink, will_commit, err);
}

bool source_wants_check(const Source *source)
{
    return source->driver->wants_check(source);
}

void source_copy_anew(Source *source, size_t table, const char *cause)
{
    CHECK(table < source_table_count(source));
    source->driver->copy_anew(source, table, cause);
}

void source_note_copied(Source *source, size_t table, const ChangeSink *sink)
{
    CHECK(table < source_table_count(source));
    source->driver->note_copied(source, table, sink);
}

void source_acknowledge(Source *source, const char *position)
{
    if (source->driver->acknowledge != NULL)
        source->driver->acknowledge(source, position);
}

bool source_snapshot_open(Source *source, const SourceTable *const *tables, size_t count,
                          size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err)
{
    if (!source->driver->snapshot_open(source, tables, count, workers_max, cancel, out, err))
        return false;
    (*out)->driver = source->driver;
    return true;
}

const SnapshotPlan *source_snapshot_plan(const SourceSnapshot *snapshot)
{
    return &snapshot->plan;
}

const char *source_snapshot_view(const SourceSnapshot *snapshot)
{
    return snapshot->view;
}

bool source_snapshot_read(SourceSnapshot *snapshot, size_t worker, size_t chunk,
                          const CopySink *sink, Error *err)
{
    CHECK(worker < snapshot->plan.worker_count && chunk < snapshot->plan.chunk_count);
    return snapshot->driver->snapshot_read(snapshot, worker, chunk, sink, err);
}

bool source_snapshot_horizon(SourceSnapshot *snapshot, char **out, Error *err)
{
    *out = NULL;
    return snapshot->driver->snapshot_horizon == NULL ||
           snapshot->driver->snapshot_horizon(snapshot, out, err);
}

bool source_snapshot_watch(SourceSnapshot *snapshot, Error *err)
{
    return snapshot->driver->snapshot_watch(snapshot, err);
}

void source_snapshot_close(SourceSnapshot *snapshot)
{
    snapshot->driver->snapshot_close(snapshot);
}

bool source_line_open(const SourceOptions *options, SourceLine **out, Error *err)
{
    const SourceDriver *driver = find_driver(options->address, err);

    if (driver == NULL || !driver->line->open(options, out, err))
        return false;
    (*out)->driver = driver->line;
    return true;
}

void source_line_close(SourceLine *line)
{
    if (line != NULL)
        line->driver->close(line);
}

bool source_line_now(SourceLine *line, char **position, Error *err)
{
    return line->driver->now(line, position, err);
}

bool source_line_send(SourceLine *line, TextList messages, bool *is_attended, Error *err)
{
    return line->driver->send(line, messages, is_attended, err);
}

void source_take_messages(Source *source, MessageHandler *handle, void *context)
{
    source->driver->take_messages(source, handle, context);
}
