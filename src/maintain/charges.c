#include "maintain/charges.h"

#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "lake/checkpoint_layout.h"
#include "lake/log_layout.h"
#include "pipeline/naming.h"

typedef struct {
    const ChargeSearch *search;
    Charges *charges;
    TableNames listed;
    Mutex mutex;             /* over the charges and the two below */
    const char *other_owner; /* of any table that is not ours */
    const char *streamed;    /* any of ours that checkpoints may name */
} Finder;

Charge *charges_lookup(const Charges *charges, TableName name)
{
    for (size_t i = 0; i < charges->list.count; i++)
        if (naming_compare(charges->list.items[i].name, name) == 0)
            return &charges->list.items[i];
    return NULL;
}

void charges_blame(Charges *charges, Charge *charge, Error *err)
{
    if (charge->failure == NULL)
        charge->failure = arena_text(&charges->arena, err->message);
    error_wrap(err, "maintaining %s", charge->label);
    log_error(LOG_WARN, err);
}

void charges_free(Charges *charges)
{
    free(charges->list.items);
    arena_free(&charges->arena);
    *charges = (Charges){0};
}

static Charge *add(Charges *charges, TableName name)
{
    Arena *arena = &charges->arena;
    Charge charge = {.name = {arena_text(arena, name.space), arena_text(arena, name.name)},
                     .label = arena_printf(arena, "%s.%s", name.space, name.name)};

    LIST_PUSH(&charges->list, charge);
    return &charges->list.items[charges->list.count - 1];
}

static const char *owner_of(const PipelineConfig *config, TableName name,
                            const TableVersion *version)
{
    bool is_shared = text_equal(name.space, config->system_namespace);

    return version_stamp(version, NULL, is_shared ? config->name : NULL).owner;
}

static void consider(Finder *finder, TableName name, const TableVersion *version)
{
    const char *owner = owner_of(finder->search->config, name, version);
    const char *state = version_note(version, NULL, NOTE_STATE);

    if (text_equal(owner, finder->search->config->name)) {
        Charge *charge = add(finder->charges, name);

        charge->is_read = true;
        charge->is_log = version_note(version, NULL, NOTE_LOG) != NULL;
        if (state != NULL && !text_equal(state, STATE_COPYING) && !text_equal(state, STATE_COPIED))
            finder->streamed = charge->label;
    } else if (owner != NULL && finder->other_owner == NULL) {
        finder->other_owner = arena_text(&finder->charges->arena, owner);
    }
}

/* A catalog server may hold other people's tables, which we may not or cannot read. */
static void note_unreadable(Finder *finder, TableName name, Error *err)
{
    bool is_served = finder->search->config->catalog.kind != CATALOG_HADOOP;

    if (!is_served || (err->kind != ERROR_DECISION && err->kind != ERROR_FATAL)) {
        charges_blame(finder->charges, add(finder->charges, name), err);
        return;
    }
    error_wrap(err, "passing over %s.%s, which cannot be read", name.space, name.name);
    log_error(LOG_WARN, err);
}

static bool look_at_listed(void *context, size_t item, Error *err)
{
    Finder *finder = context;
    TableName name = finder->listed.names.items[item];
    const TableVersion *version = NULL;
    bool is_read = lake_reader_load(finder->search->reader, name, &version, err);

    if (!is_read && (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_CANCELLED))
        return err->kind == ERROR_NOT_FOUND;
    mutex_lock(&finder->mutex);
    if (is_read)
        consider(finder, name, version);
    else
        note_unreadable(finder, name, err);
    mutex_unlock(&finder->mutex);
    cached_release(version);
    return true;
}

static bool find_all(Finder *finder, Error *err)
{
    const ChargeSearch *search = finder->search;

    if (!lake_reader_list(search->reader, &finder->listed, err) ||
        !store_for_each(search->store, finder->listed.names.count, look_at_listed, finder, err))
        return error_wrap(err, "looking for the pipeline's tables");
    if (finder->charges->list.count > 0)
        return true;
    error_set(err, ERROR_USAGE, "the lake has no table of the pipeline \"%s\"",
              search->config->name);
    if (finder->other_owner != NULL)
        return error_hint(err, "check --name; it has tables of \"%s\"", finder->other_owner);
    return error_hint(err, "check --warehouse and --catalog, or make the lake with walberg sync");
}

typedef struct {
    bool exists;
    bool is_taken;     /* it is among the charges */
    const char *owner; /* of one that is not; may be NULL */
} Sighting;

/* Takes the table if it is ours, or cannot be read. It fails only when it is told to stop. */
static bool look_at_named(Finder *finder, TableName name, Sighting *out, Error *err)
{
    Charges *charges = finder->charges;
    const TableVersion *version;

    *out = (Sighting){0};
    if (name.name == NULL)
        return true;
    if (charges_lookup(charges, name) != NULL) {
        *out = (Sighting){.exists = true, .is_taken = true};
    } else if (lake_reader_load(finder->search->reader, name, &version, err)) {
        const char *owner = owner_of(finder->search->config, name, version);

        consider(finder, name, version);
        *out = (Sighting){.exists = true,
                          .is_taken = text_equal(owner, finder->search->config->name),
                          .owner = arena_optional_text(&charges->arena, owner)};
        cached_release(version);
    } else if (err->kind == ERROR_CANCELLED) {
        return false;
    } else if (err->kind != ERROR_NOT_FOUND) {
        charges_blame(charges, add(charges, name), err);
        *out = (Sighting){.exists = true, .is_taken = true};
    }
    return true;
}

static bool refuse_wanted(const PipelineConfig *config, const char *label, const Sighting *seen,
                          Error *err)
{
    if (!seen->exists) {
        error_set(err, ERROR_USAGE, "the lake has no table %s", label);
        return error_hint(err, "give --table its name in the source or the lake, in which letter "
                               "case counts");
    }
    if (seen->owner != NULL) {
        error_set(err, ERROR_USAGE, "the table %s belongs to the pipeline \"%s\"", label,
                  seen->owner);
        return error_hint(err, "give --name %s, so that it keeps what that pipeline needs",
                          seen->owner);
    }
    error_set(err, ERROR_USAGE, "the pipeline \"%s\" has not written the table %s", config->name,
              label);
    return error_hint(err, "check --name and --system-namespace; walberg leaves the tables of "
                           "other writers to them");
}

/* A name in the source comes first, as for resync, and stands for its mirror and its log. */
static bool find_wanted(Finder *finder, TableName given, Error *err)
{
    const PipelineConfig *config = finder->search->config;
    Arena *arena = &finder->charges->arena;
    const char *label = arena_printf(arena, "%s.%s", given.space, given.name);
    SourceTable source = {.space = given.space, .name = given.name, .label = label};
    LakeNames names;
    Sighting table;
    Sighting log;

    if (!naming_apply_all(config, &source, arena, &names, err))
        names = (LakeNames){0}; /* they would be among walberg's own tables, so there are none */
    return look_at_named(finder, names.log, &log, err) &&
           look_at_named(finder, names.mirror, &table, err) &&
           (table.is_taken || look_at_named(finder, given, &table, err)) &&
           (table.is_taken || log.is_taken || refuse_wanted(config, label, &table, err));
}

static bool find_each_wanted(Finder *finder, Error *err)
{
    bool ok = naming_check_system(err);

    for (size_t i = 0; ok && i < finder->search->wanted_count; i++)
        ok = find_wanted(finder, finder->search->wanted[i], err);
    return ok;
}

/* Without its checkpoints we would know neither what sync keeps, nor what queries need. */
static bool check_remembered(const Finder *finder, Error *err)
{
    const PipelineConfig *config = finder->search->config;

    if (finder->streamed == NULL || finder->search->has_checkpoints)
        return true;
    error_set(err, ERROR_USAGE,
              "%s is a table of the pipeline \"%s\", of which %s.%s has no record",
              finder->streamed, config->name, config->system_namespace, CHECKPOINTS_TABLE);
    return error_hint(err, "give the --system-namespace that sync has; if it is right, start "
                           "walberg sync once");
}

static int by_name(const void *a, const void *b)
{
    return naming_compare(((const Charge *)a)->name, ((const Charge *)b)->name);
}

bool charges_find(const ChargeSearch *search, Charges *out, Error *err)
{
    Finder finder = {.search = search, .charges = out, .mutex = MUTEX_INITIALIZER};

    *out = (Charges){.has_checkpoints = search->has_checkpoints};
    bool ok = (search->wanted_count > 0 ? find_each_wanted : find_all)(&finder, err) &&
              check_remembered(&finder, err);

    if (ok)
        qsort(out->list.items, out->list.count, sizeof(Charge), by_name);
    table_names_free(&finder.listed);
    return ok;
}
