#include "verify/comparison.h"

enum {
    SOURCE_ROW_BYTES = 128 /* a guess, for a table that the lake has little of */
};

static bool plan_files(Comparison *comparison, LakeReader *reader, Error *err)
{
    const TableVersion *version = comparison->holding->version;

    if (lake_reader_plan(reader, version, version->current, (ColumnTests){0}, &comparison->files,
                         err))
        return true;
    if (err->kind == ERROR_NOT_FOUND) /* another engine may have expired the snapshot just now */
        err->kind = ERROR_RETRY;
    return false;
}

bool comparison_prepare(Comparison *comparison, Audit *audit, const Inventory *inventory,
                        Arena *arena, Error *err)
{
    const Holding *holding = comparison->holding;
    AuditSubject subject = {
        .description = holding->description,
        .origin = holding->stamp.source,
        .position = holding->state != MIRROR_COPIED ? holding->stamp.position : NULL,
        .context = comparison,
    };

    comparison->pending.shape = &comparison->shape;
    if (!audit_add(audit, &subject, &comparison->source, err)) {
        comparison_fail(comparison, err);
        return err->kind == ERROR_CONFLICT || err->kind == ERROR_USAGE ||
               error_wrap(err, "looking at %s", holding->source.label);
    }
    if (holding_schema(holding, comparison->source->schema, arena, &comparison->schema, err) &&
        plan_files(comparison, inventory->reader, err))
        comparison->shape = row_shape_make(&comparison->schema, arena);
    else
        comparison_fail(comparison, err);
    return true;
}

void comparison_free(Comparison *comparison)
{
    suspects_free(comparison->suspects);
    tally_free(&comparison->tally);
    pending_free(&comparison->pending);
    scan_plan_free(&comparison->files);
}

void comparison_fail(Comparison *comparison, const Error *err)
{
    if (!atomic_exchange(&comparison->has_failed, true))
        comparison->failure = *err;
}

static void give_up_changes(void *context, const Error *why)
{
    Comparison *comparison = context;

    comparison_fail(comparison, why);
    *comparison->pending_room += comparison->pending.bytes;
    pending_free(&comparison->pending);
}

static bool check_room(const Pending *pending, size_t room, Error *err)
{
    if (pending->bytes <= room)
        return true;
    error_set(err, ERROR_CONFLICT, "the changes that are not yet in the lake do not fit in memory");
    return error_hint(err, "let walberg sync catch up first, or raise --memory");
}

static bool take_changes(void *context, const ChangeBatch *changes)
{
    Comparison *comparison = context;
    Pending *pending = &comparison->pending;
    size_t room = *comparison->pending_room + pending->bytes;
    Error err;

    if (comparison->has_failed)
        return false;
    if (!pending_add(pending, changes, &err) || !check_room(pending, room, &err)) {
        comparison_fail(comparison, &err);
        pending_free(pending);
    }
    *comparison->pending_room = room - pending->bytes;
    return !comparison->has_failed;
}

const ChangeVisitor comparison_change_visitor = {take_changes, give_up_changes};

void comparison_see(void *context, const Sighting *sighting)
{
    Comparison *comparison = context;

    if (comparison->suspects != NULL)
        suspects_add(comparison->suspects, sighting);
    else
        tally_add(&comparison->tally, sighting);
}

uint64_t comparison_row_estimate(const Comparison *comparison)
{
    uint64_t rows = comparison->pending.touched.count;

    for (size_t i = 0; i < comparison->files.files.count; i++)
        rows += comparison->files.files.items[i].live_rows;
    return MAX_OF(rows, comparison->source->bytes / SOURCE_ROW_BYTES);
}
