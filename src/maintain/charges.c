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

/* A failure is only one to read it. `*out` is NULL if there is no such table. */
static bool load(const Finder *finder, TableName name, const TableVersion **out, Error *err)
{
    *out = NULL;
    return lake_reader_load(finder->search->reader, name, out, err) || err->kind == ERROR_NOT_FOUND;
}

static bool refuse_wanted(const PipelineConfig *config, const char *label, TableName name,
                          const TableVersion *version, Error *err)
{
    if (version == NULL) {
        error_set(err, ERROR_USAGE, "the lake has no table %s", label);
        return error_hint(err, "give --table its name in the source or the lake, in which letter "
                               "case counts");
    }
    const char *owner = owner_of(config, name, version);

    if (owner != NULL) {
        error_set(err, ERROR_USAGE, "the table %s belongs to the pipeline \"%s\"", label, owner);
        return error_hint(err, "give --name %s, so that it keeps what that pipeline needs", owner);
    }
    error_set(err, ERROR_USAGE, "the pipeline \"%s\" has not written the table %s", config->name,
              label);
    return error_hint(err, "check --name and --system-namespace; walberg leaves the tables of "
                           "other writers to them");
}

/* The mirror of the source's table of that name comes first, as for resync. */
static bool find_wanted(Finder *finder, TableName given, Error *err)
{
    const PipelineConfig *config = finder->search->config;
    Charges *charges = finder->charges;
    const char *label = arena_printf(&charges->arena, "%s.%s", given.space, given.name);
    SourceTable source = {.space = given.space, .name = given.name, .label = label};
    TableName name;
    const TableVersion *version = NULL;
    bool is_read =
        !naming_apply(config, &source, &charges->arena, &name, err) || /* no mirror can be there */
        load(finder, name, &version, err);
    bool is_ours = version != NULL && text_equal(owner_of(config, name, version), config->name);

    if (is_read && !is_ours) {
        cached_release(version);
        name = given;
        is_read = load(finder, name, &version, err);
        is_ours = version != NULL && text_equal(owner_of(config, name, version), config->name);
    }
    bool ok = is_read ? is_ours || refuse_wanted(config, label, name, version, err)
                      : err->kind != ERROR_CANCELLED;

    if (ok && charges_lookup(charges, name) == NULL) {
        if (is_read)
            consider(finder, name, version);
        else
            charges_blame(charges, add(charges, name), err);
    }
    cached_release(version);
    return ok;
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
