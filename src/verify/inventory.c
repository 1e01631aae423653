#include "verify/inventory.h"

#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/log_layout.h"
#include "lake/source_columns.h"
#include "pipeline/checkpoint_stamp.h"

typedef struct {
    Inventory *inventory;
    const InventoryOptions *options;
    Mutex mutex; /* over the inventory */
} Loader;

static int64_t era_of(const TableVersion *version, const char *pipeline)
{
    const char *note = version_note(version, pipeline, NOTE_ERA);
    int64_t era;

    return note != NULL && text_to_int64(note, &era) ? era : 0;
}

static bool add_holding(Inventory *inventory, TableName name, const TableVersion *version,
                        Error *err)
{
    Holding holding = {
        .name = name,
        .lake_name = arena_printf(&inventory->names.arena, "%s.%s", name.space, name.name),
        .version = version,
        .is_log = version_note(version, NULL, NOTE_LOG) != NULL,
        .stamp = version_stamp(version, NULL, NULL),
        .description = {version_note(version, NULL, NOTE_DESCRIPTION),
                        version_note(version, NULL, NOTE_SOURCE_COLUMNS)},
        .cause = version_note(version, NULL, NOTE_CAUSE),
        .cure = version_note(version, NULL, NOTE_CURE),
    };

    if (!mirror_state_parse(version_note(version, NULL, NOTE_STATE), &holding.state) ||
        holding.description.table == NULL ||
        (holding.stamp.position == NULL && holding.state != MIRROR_COPYING &&
         holding.state != MIRROR_RETIRED))
        return error_set(err, ERROR_DECISION,
                         "its walberg.* properties were altered, or are from a newer walberg");
    cached_hold(version);
    LIST_PUSH(&inventory->holdings, holding);
    return true;
}

static void note_unreadable(Inventory *inventory, TableName name, Error *err)
{
    error_wrap(err, "the lake's table %s.%s cannot be read", name.space, name.name);
    log_error(LOG_WARN, err);
    inventory->unreadable = arena_text(&inventory->names.arena, err->message);
}

/* A catalog may hold other people's tables, which we may not or cannot read. */
static bool load_table(void *context, size_t item, Error *err)
{
    Loader *loader = context;
    Inventory *inventory = loader->inventory;
    TableName name = inventory->names.names.items[item];
    const TableVersion *version;
    bool ok = lake_reader_load(loader->options->reader, name, &version, err);

    mutex_lock(&loader->mutex);
    if (ok && text_equal(version_stamp(version, NULL, NULL).owner, loader->options->pipeline))
        ok = add_holding(inventory, name, version, err);
    if (!ok && (err->kind == ERROR_DECISION || err->kind == ERROR_FATAL)) {
        note_unreadable(inventory, name, err);
        ok = true;
    }
    mutex_unlock(&loader->mutex);
    cached_release(version);
    return ok || err->kind == ERROR_NOT_FOUND;
}

static bool read_checkpoints(Inventory *inventory, const InventoryOptions *options, Error *err)
{
    TableName name = {options->system_namespace, CHECKPOINTS_TABLE};
    const TableVersion *version;
    bool ok = lake_reader_load(options->reader, name, &version, err);

    if (ok) {
        Arena *arena = &inventory->names.arena;
        const char *position = version_stamp(version, NULL, options->pipeline).position;
        const char *evidence = version_note(version, options->pipeline, NOTE_EVIDENCE);

        inventory->checkpoint = (AuditCheckpoint){arena_optional_text(arena, position),
                                                  arena_optional_text(arena, evidence)};
        inventory->era = era_of(version, options->pipeline);
        ok = roll_parse_behind(&inventory->behind,
                               version_note(version, options->pipeline, NOTE_BEHIND), err);
        roll_sort(&inventory->behind);
        cached_release(version);
    }
    return ok || err->kind == ERROR_NOT_FOUND ||
           error_wrap(err, "reading %s.%s", name.space, name.name);
}

bool inventory_read(Inventory *inventory, const InventoryOptions *options, Error *err)
{
    Loader loader = {inventory, options, MUTEX_INITIALIZER};

    *inventory = (Inventory){.reader = options->reader};
    if (!read_checkpoints(inventory, options, err))
        return false;
    return (lake_reader_list(options->reader, &inventory->names, err) &&
            store_for_each(options->store, inventory->names.names.count, load_table, &loader,
                           err)) ||
           error_wrap(err, "looking for the pipeline's tables");
}

void inventory_free(Inventory *inventory)
{
    for (size_t i = 0; i < inventory->holdings.count; i++)
        cached_release(inventory->holdings.items[i].version);
    free(inventory->holdings.items);
    roll_free(&inventory->behind);
    table_names_free(&inventory->names);
    *inventory = (Inventory){0};
}

static int by_source(const void *a, const void *b)
{
    const AuditName *left = &((const Holding *)a)->source;
    const AuditName *right = &((const Holding *)b)->source;
    int order = strcmp(left->label, right->label);

    return order != 0 ? order : strcmp(left->space, right->space);
}

/* A table whose own commits fail cannot be marked, so the checkpoints have the last word. */
static void check_state(const Inventory *inventory, const Audit *audit, Holding *holding)
{
    if (holding->state != MIRROR_STREAMING && holding->state != MIRROR_PARTIAL)
        return;
    if (era_of(holding->version, NULL) < inventory->era) {
        holding->state = MIRROR_BEHIND;
        holding->cause = "there was a gap in the log";
    } else if (roll_find(&inventory->behind, holding->name) != NULL &&
               audit_is_later(audit, inventory->checkpoint.position, holding->stamp.position)) {
        holding->state = MIRROR_BEHIND;
    }
}

void inventory_identify(Inventory *inventory, Audit *audit)
{
    Holding *holdings = inventory->holdings.items;
    size_t kept = 0;

    for (size_t i = 0; i < inventory->holdings.count; i++) {
        Holding holding = holdings[i];
        Error err;

        check_state(inventory, audit, &holding);
        if (audit_identify(audit, holding.description, &holding.source, &err)) {
            holdings[kept++] = holding;
        } else {
            note_unreadable(inventory, holding.name, &err);
            cached_release(holding.version);
        }
    }
    inventory->holdings.count = kept;
    if (kept > 0)
        qsort(holdings, kept, sizeof *holdings, by_source);
}

const Holding *inventory_find(const Inventory *inventory, const AuditName *source, size_t *count)
{
    const Holding *holdings = inventory->holdings.items;
    size_t total = inventory->holdings.count;
    Holding key = {.source = *source};
    const Holding *first = total > 0 ? bsearch(&key, holdings, total, sizeof key, by_source) : NULL;

    *count = 0;
    while (first != NULL && first > holdings && by_source(first - 1, &key) == 0)
        first--;
    while (first != NULL && first + *count < holdings + total &&
           by_source(first + *count, &key) == 0)
        (*count)++;
    return first;
}

static bool take_ids(const TableColumn *column, Field *field)
{
    const TableColumn *plain = column->shape == SHAPE_LIST ? &column->members[0] : column;
    Type type = plain->type;

    type.is_list = plain != column;
    *field = (Field){.name = field->name,
                     .type = field->type,
                     .is_key = field->is_key,
                     .id = column->id,
                     .element_id = type.is_list ? plain->id : 0};
    return plain->shape == SHAPE_PLAIN && text_equal(column->name, field->name) &&
           type_equal(type, field->type);
}

bool holding_schema(const Holding *holding, const Schema *described, Arena *arena, Schema *out,
                    Error *err)
{
    TableColumns columns;

    if (!version_columns(holding->version, NULL, arena, &columns, err))
        return false;
    bool is_same = columns.count == described->count;

    *out = schema_copy(described, arena);
    for (size_t i = 0; is_same && i < columns.count; i++)
        is_same = take_ids(&columns.items[i], &out->fields[i]);
    if (is_same)
        return true;
    error_set(err, ERROR_DECISION, "another engine has altered its columns in the lake");
    return error_hint(err, "put them back, or " CURE_MOVE_AWAY, holding->source.label);
}
