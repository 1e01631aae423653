/* The table of checkpoints is loaded first, and once. Every other table is loaded when it is first
 * asked for, so it is no older than the checkpoints and has the snapshots that they name. */
#include "query/tables/moment.h"

#include <search.h>

#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "query/tables/standing.h"
#include "query/tables/table_relation.h"

/* What has been asked for under one name. */
typedef struct {
    TableName name;
    bool is_loaded;
    const TableVersion *version; /* NULL if there is no such table */
    const MomentTable *table;
} Slot;

typedef struct {
    const char *pipeline;
    const Checkpoint *checkpoint;
} Pinned;

struct Moment {
    Shelf *shelf;
    int64_t as_of_us;
    const Interrupt *interrupt;
    Arena arena;
    void *slots; /* by name */
    LIST(Pinned) pinned;
    bool is_listed;
    LIST(const Relation *) listed;
};

/* Tables that are loaded side by side. */
typedef struct {
    Moment *moment;
    LIST(Slot *) slots;
} Loading;

static int compare_slots(const void *a, const void *b)
{
    TableName first = ((const Slot *)a)->name;
    TableName second = ((const Slot *)b)->name;
    int order = strcmp(first.space, second.space);

    return order != 0 ? order : strcmp(first.name, second.name);
}

static void release_slot(void *slot)
{
    cached_release(((Slot *)slot)->version);
}

Moment *moment_take(Shelf *shelf, int64_t as_of_us, const Interrupt *interrupt)
{
    Moment *moment = NEW(Moment);

    *moment = (Moment){.shelf = shelf, .as_of_us = as_of_us, .interrupt = interrupt};
    return moment;
}

void moment_release(Moment *moment)
{
    if (moment == NULL)
        return;
    for (size_t i = 0; i < moment->pinned.count; i++)
        cached_release(moment->pinned.items[i].checkpoint);
    tdestroy(moment->slots, release_slot);
    free(moment->pinned.items);
    free(moment->listed.items);
    arena_free(&moment->arena);
    free(moment);
}

Shelf *moment_shelf(const Moment *moment)
{
    return moment->shelf;
}

static Slot *slot_for(Moment *moment, TableName name)
{
    Slot **found = tfind(&(Slot){.name = name}, &moment->slots, compare_slots);

    if (found != NULL)
        return *found;
    Slot *slot = ARENA_NEW(&moment->arena, Slot);

    slot->name =
        (TableName){arena_text(&moment->arena, name.space), arena_text(&moment->arena, name.name)};
    memory_require(tsearch(slot, &moment->slots, compare_slots));
    return slot;
}

static Slot *checkpoints_slot(Moment *moment)
{
    return slot_for(moment,
                    (TableName){moment->shelf->options.system_namespace, CHECKPOINTS_TABLE});
}

static bool load(const Moment *moment, Slot *slot, Error *err)
{
    if (!slot->is_loaded)
        slot->is_loaded =
            lake_reader_load(moment->shelf->reader, slot->name, &slot->version, err) ||
            err->kind == ERROR_NOT_FOUND;
    return slot->is_loaded;
}

/* Whether it is a fault of one table, and no outage of them all. */
static bool is_lasting(const Error *err)
{
    return (err->kind == ERROR_FATAL || err->kind == ERROR_DECISION ||
            err->kind == ERROR_NOT_FOUND) &&
           !errand_is_over();
}

/* Tables that need no checkpoint can be read even if those cannot. */
static bool begin(Moment *moment, SqlError *err)
{
    Slot *slot = checkpoints_slot(moment);

    return load(moment, slot, &err->error) || is_lasting(&err->error) ||
           shelf_blame(slot->name, err);
}

static bool pin_checkpoint(Moment *moment, const char *pipeline, const Checkpoint **out, Error *err)
{
    Slot *slot = checkpoints_slot(moment);

    for (size_t i = 0; i < moment->pinned.count; i++) {
        *out = moment->pinned.items[i].checkpoint;
        if (text_equal(moment->pinned.items[i].pipeline, pipeline))
            return true;
    }
    if (!load(moment, slot, err) ||
        !checkpoint_find(moment->shelf, slot->version, pipeline, moment->as_of_us, out, err))
        return false;
    LIST_PUSH(&moment->pinned, (Pinned){pipeline, *out});
    return true;
}

/* A mirror has the columns of its snapshot. Another engine can add one with no new snapshot. */
static bool place(Moment *moment, const Slot *slot, MomentTable *table, bool *is_current,
                  SqlError *err)
{
    const char *pipeline = standing_pipeline(slot->version, moment->as_of_us);
    StandingQuestion question = {.shelf = moment->shelf,
                                 .name = slot->name,
                                 .version = slot->version,
                                 .as_of_us = moment->as_of_us};

    *is_current = pipeline == NULL && moment->as_of_us == MOMENT_LATEST;
    if (pipeline != NULL && !pin_checkpoint(moment, pipeline, &question.checkpoint, &err->error))
        return shelf_blame(slot->name, err);
    question.is_outlived =
        pipeline != NULL &&
        checkpoint_is_outlived(question.checkpoint, checkpoints_slot(moment)->version, pipeline);
    return standing_find(&question, &table->snapshot, err);
}

static bool open_table(Moment *moment, Slot *slot, SqlError *err)
{
    if (slot->table != NULL || slot->version == NULL)
        return true;
    MomentTable *table = ARENA_NEW(&moment->arena, MomentTable);
    bool is_current;

    table->version = slot->version;
    if (!place(moment, slot, table, &is_current, err)) {
        if (!is_lasting(&err->error))
            return false;
        table->obstacle = memcpy(ARENA_NEW(&moment->arena, SqlError), err, sizeof *err);
    }
    if (!version_columns(slot->version, is_current ? NULL : table->snapshot, &moment->arena,
                         &table->columns, &err->error) ||
        !table_relation_build(table, slot->name, moment->shelf->oids, &moment->arena, &err->error))
        return shelf_blame(slot->name, err);
    slot->table = table;
    return true;
}

static bool find(Moment *moment, Slot *slot, SqlError *err)
{
    return (load(moment, slot, &err->error) || shelf_blame(slot->name, err)) &&
           open_table(moment, slot, err);
}

bool moment_find(Moment *moment, const char *schema, const char *name, const Relation **out,
                 SqlError *err)
{
    Slot *slot = slot_for(moment, (TableName){schema, name});
    ShelfVisit visit;

    shelf_enter(moment->shelf, moment->interrupt, &visit);
    bool ok = begin(moment, err) && find(moment, slot, err);

    *out = slot->table != NULL ? &slot->table->relation : NULL;
    return shelf_leave(&visit, ok, err);
}

static bool load_listed(void *context, size_t item, Error *err)
{
    const Loading *loading = context;
    Slot *slot = loading->slots.items[item];

    if (errand_check(err) && load(loading->moment, slot, err))
        return true;
    error_wrap(err, "cannot read %s.%s", slot->name.space, slot->name.name);
    log_error(LOG_DEBUG, err);
    return is_lasting(err);
}

static int compare_slot_pointers(const void *a, const void *b)
{
    return compare_slots(*(Slot *const *)a, *(Slot *const *)b);
}

/* In the order of their names, and each once. */
static void choose_slots(Loading *loading, const TableNames *names)
{
    size_t count = names->names.count;
    Slot **slots = NEW_ARRAY(Slot *, count);

    for (size_t i = 0; i < count; i++)
        slots[i] = slot_for(loading->moment, names->names.items[i]);
    qsort(slots, count, sizeof(Slot *), compare_slot_pointers);
    for (size_t i = 0; i < count; i++)
        if ((i == 0 || slots[i] != slots[i - 1]) &&
            text_is_utf8(slice_of_text(slots[i]->name.space)) &&
            text_is_utf8(slice_of_text(slots[i]->name.name)))
            LIST_PUSH(&loading->slots, slots[i]);
    free(slots);
}

static bool open_listed(const Loading *loading, SqlError *err)
{
    Moment *moment = loading->moment;

    moment->listed.count = 0;
    for (size_t i = 0; i < loading->slots.count; i++) {
        Slot *slot = loading->slots.items[i];

        if (!open_table(moment, slot, err) && !is_lasting(&err->error))
            return false;
        if (slot->table != NULL)
            LIST_PUSH(&moment->listed, &slot->table->relation);
    }
    return true;
}

static bool list(Moment *moment, SqlError *err)
{
    Shelf *shelf = moment->shelf;
    Loading loading = {.moment = moment};
    TableNames names = {0};
    bool ok = lake_reader_list(shelf->reader, &names, &err->error);

    choose_slots(&loading, &names);
    ok = ok && store_for_each(shelf->options.store, loading.slots.count, load_listed, &loading,
                              &err->error);
    ok = (ok || sql_classify(err, SQLSTATE_IO_ERROR)) && open_listed(&loading, err);
    table_names_free(&names);
    free(loading.slots.items);
    return ok;
}

bool moment_list(Moment *moment, const Relation *const **out, size_t *count, SqlError *err)
{
    ShelfVisit visit;

    shelf_enter(moment->shelf, moment->interrupt, &visit);
    if (!moment->is_listed)
        moment->is_listed = begin(moment, err) && list(moment, err);
    *out = moment->listed.items;
    *count = moment->listed.count;
    return shelf_leave(&visit, moment->is_listed, err);
}
