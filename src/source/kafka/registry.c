#include "source/kafka/registry.h"

#include <search.h>

#include "base/text.h"
#include "source/kafka/succession.h"

static int by_name(const void *a, const void *b)
{
    const Entry *left = a;
    const Entry *right = b;
    int order = slice_compare(left->name, right->name);

    return order != 0 ? order : slice_compare(left->space, right->space);
}

static void clear_entry(void *item)
{
    Entry *entry = item;

    if (entry->follower != NULL)
        follower_free(entry->follower);
    source_table_release(entry->told);
    cutoff_free(entry->cutoff);
    free(entry->obstacle);
    free(entry->halting_topic);
    free(entry->known_until);
}

void registry_free(Registry *registry)
{
    tdestroy(registry->by_name, clear_entry);
    free(registry->tables.items);
    arena_free(&registry->arena);
}

Entry *registry_find(Registry *registry, Slice space, Slice name)
{
    const Entry *last = registry->last;

    if (last == NULL || !slice_equal(last->name, name) || !slice_equal(last->space, space)) {
        Entry **found = tfind(&(Entry){.space = space, .name = name}, &registry->by_name, by_name);

        registry->last = found != NULL ? *found : NULL;
    }
    return registry->last;
}

/* One that only bad messages have named is no table yet. */
static bool is_of_topic(const Entry *entry, const char *topic)
{
    return text_equal(entry->address.topic, topic) &&
           (!entry->starts_empty || follower_version(entry->follower)->schema.count > 0);
}

Entry *registry_find_in_topic(Registry *registry, Slice space, Slice name, const char *topic)
{
    Entry *found = registry_find(registry, space, name);

    if (found != NULL && is_of_topic(found, topic))
        return found->is_selected ? found : NULL;
    found = NULL;
    for (size_t i = 0; i < registry->tables.count; i++) {
        if (!is_of_topic(registry->tables.items[i], topic))
            continue;
        if (found != NULL)
            return NULL;
        found = registry->tables.items[i];
    }
    return found != NULL && found->is_selected ? found : NULL;
}

Entry *registry_add(Registry *registry, Slice space, Slice name, const char *topic)
{
    const Selection *selection = registry->options->selection;
    Arena *arena = &registry->arena;
    Entry *entry = ARENA_NEW(arena, Entry);

    entry->address = (TableAddress){arena_slice_text(arena, space), arena_slice_text(arena, name),
                                    arena_text(arena, topic)};
    entry->space = slice_of_text(entry->address.space);
    entry->name = slice_of_text(entry->address.name);
    entry->label = arena_printf(arena, "%s.%s", entry->address.space, entry->address.name);
    entry->is_selected =
        selection_includes(selection, entry->label) && !selection_excludes(selection, entry->label);
    entry->status = TABLE_HAS_ENDED;
    entry->cause = "it is no longer selected";
    memory_require(tsearch(entry, &registry->by_name, by_name));
    return entry;
}

void registry_enlist(Registry *registry, Entry *entry)
{
    const SourceOptions *options = registry->options;

    entry->index = registry->tables.count;
    entry->follower =
        follower_create(entry->index, entry->address, options->selection, options->topics);
    LIST_PUSH(&registry->tables, entry);
}

bool entry_check_topic(const Entry *entry, const char *topic, Error *err)
{
    if (text_equal(topic, entry->address.topic))
        return true;
    error_set(err, ERROR_DECISION, "both the topics %s and %s have changes for %s",
              entry->address.topic, topic, entry->label);
    return error_hint(err, "give one of them to a pipeline with its own --name and --namespace");
}

static bool check_description(const Entry *entry, SourceDescription description, bool *is_readable,
                              Error *err)
{
    Arena arena = {0};
    TableAddress address;

    *is_readable =
        description.table != NULL && follower_read_address(description, &arena, &address);
    bool ok = !*is_readable || entry_check_topic(entry, address.topic, err);

    arena_free(&arena);
    return ok;
}

static void set_cutoff(Entry *entry)
{
    const CopyRecord *copy = follower_copy(entry->follower);

    cutoff_free(entry->cutoff);
    entry->cutoff = copy != NULL ? cutoff_create(copy, entry->label) : NULL;
}

bool registry_restore(Registry *registry, Entry *entry, const StoredTable *stored,
                      bool is_first_sight, Error *err)
{
    const char *cause = NULL;
    bool is_readable;

    if (!check_description(entry, stored->description, &is_readable, err) ||
        (is_readable && !follower_restore(entry->follower, stored->description, &cause, err)) ||
        (stored->copy != NULL && !succession_begin(entry, stored, is_first_sight, err)))
        return false;
    const CopyRecord *copy = follower_copy(entry->follower);

    if (copy != NULL &&
        !succession_check_format(entry->label, copy, registry->options->topics, err))
        return false;
    set_cutoff(entry);
    if (stored->cause != NULL)
        cause = stored->cause;
    text_replace(&entry->known_until, stored->position);
    entry->has_rows = stored->has_rows;
    entry->has_copied_rows = stored->has_copied_rows || copy != NULL;
    entry->cause = arena_optional_text(&registry->arena, cause);
    entry->starts_empty = stored->is_new && is_first_sight;
    entry->wants_replay = false;
    if (text_equal(stored->end_cause, CAUSE_DROPPED)) {
        entry->status = TABLE_HAS_ENDED;
        entry->cause = CAUSE_DROPPED;
    } else if (cause == NULL || entry->starts_empty) {
        entry->status = TABLE_FOLLOWS;
    } else {
        entry->status = TABLE_IS_HALTED;
        entry->wants_replay = true;
    }
    return true;
}

static bool gains_key(const Entry *entry, const SourceTable *version)
{
    return entry->told != NULL && !schema_has_key(&entry->told->schema) &&
           schema_has_key(&version->schema);
}

/* To the lake, a table with no columns yet is one that does not exist, unless it is to hold its
 * topic back. One that DDL has made gets its key with its first row. */
void entry_tell(Entry *entry, const char *position, const ChangeSink *sink)
{
    const SourceTable *version = follower_version(entry->follower);
    bool exists = version->schema.count > 0 || entry->obstacle != NULL;
    TableNews news = {.status = exists ? entry->status : TABLE_HAS_ENDED,
                      .table = version,
                      .position = position,
                      .cause = exists || !entry->starts_empty ? entry->cause : CAUSE_DROPPED,
                      .obstacle = entry->obstacle};

    if (news.status == TABLE_FOLLOWS || news.status == TABLE_REPLAYS) {
        news.starts_empty = entry->starts_empty || gains_key(entry, version);
        entry->starts_empty = false;
        entry->has_rows |= news.status == TABLE_FOLLOWS;
    }
    source_table_replace(&entry->told, version);
    sink->on_news(sink->context, &news);
}

void entry_start_anew(Entry *entry)
{
    entry->status = TABLE_FOLLOWS;
    entry->cause = "it was made anew";
    entry->starts_empty = true;
    entry->has_copied_rows = false;
    follower_start_anew(entry->follower);
    set_cutoff(entry);
}

void entry_halt(Entry *entry, const Error *obstacle, const char *position, const ChangeSink *sink)
{
    error_replace(&entry->obstacle, obstacle);
    entry->status = TABLE_IS_HALTED;
    entry->wants_replay = false;
    entry_tell(entry, position, sink);
}
