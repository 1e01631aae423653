#include "lake/iceberg/reading/manifests.h"

#include <xxhash.h>

#include "lake/iceberg/ledger/live_files.h"

enum {
    ID_PARTITION = 102,
    ID_PARTITIONS = 507,
    ID_HAS_NULL = 509,
    ID_PARTITION_LOWER = 510,
    ID_PARTITION_UPPER = 511,
    ID_HAS_NAN = 518,
};

typedef enum {
    FACT_VALUES,
    FACT_NULLS,
    FACT_NANS,
    FACT_LOWER,
    FACT_UPPER,
    FACT_COUNT,
} FactKind;

/* Each is a map from a column's id. The id of its value follows that of its key. */
static const struct {
    int64_t id;
    int64_t key_id;
} fact_maps[FACT_COUNT] = {
    [FACT_VALUES] = {109, 119}, [FACT_NULLS] = {110, 121}, [FACT_NANS] = {137, 138},
    [FACT_LOWER] = {125, 126},  [FACT_UPPER] = {128, 129},
};

typedef struct {
    int64_t id;
    FactKind kind;
    const AvroValue *value;
} Fact;

typedef struct {
    SnapshotManifests *out;
    ManifestList list;
} ListParser;

typedef struct {
    ManifestFiles *out;
    const PartitionSpec *spec;
    const char *fault; /* NULL while the entries make sense */
    LIST(Fact) facts;  /* these two are of one entry */
    Buffer partition;
} FilesParser;

uint64_t location_hash(Slice location)
{
    return XXH3_64bits(location.data, location.size);
}

static Slice bound_of(const AvroValue *value, Arena *arena)
{
    return avro_is(value, AVRO_BYTES) ? arena_slice(arena, value->bytes) : (Slice){0};
}

static int64_t count_of(const AvroValue *value)
{
    return avro_is(value, AVRO_LONG) && value->number >= 0 ? value->number : -1;
}

static int64_t count_of_flag(const AvroValue *has_some)
{
    return avro_is(has_some, AVRO_BOOLEAN) && has_some->number == 0 ? 0 : -1;
}

static void take_partitions(const AvroValue *summaries, Arena *arena, ListedManifest *out)
{
    if (!avro_is(summaries, AVRO_ARRAY))
        return;
    ColumnFacts *facts = ARENA_ARRAY(arena, ColumnFacts, summaries->count);

    for (size_t i = 0; i < summaries->count; i++) {
        const AvroValue *summary = &summaries->items[i];

        facts[i] = (ColumnFacts){
            .value_count = -1,
            .null_count = count_of_flag(avro_field(summary, ID_HAS_NULL)),
            .nan_count = count_of_flag(avro_field(summary, ID_HAS_NAN)),
            .lower = bound_of(avro_field(summary, ID_PARTITION_LOWER), arena),
            .upper = bound_of(avro_field(summary, ID_PARTITION_UPPER), arena),
        };
    }
    out->partitions = facts;
    out->partition_count = summaries->count;
}

static bool take_manifest(void *context, const AvroValue *record, Error *err)
{
    ListParser *parser = context;
    Arena *arena = &parser->out->cached.arena;

    if (!manifest_list_add_record(&parser->list, record, err))
        return false;
    ListedManifest listed = {parser->list.manifests.items[parser->list.manifests.count - 1], NULL,
                             0};

    if (!manifest_has_live_files(&listed.manifest))
        return true;
    listed.manifest.location = arena_text(arena, listed.manifest.location);
    take_partitions(avro_field(record, ID_PARTITIONS), arena, &listed);
    LIST_PUSH(&parser->out->manifests, listed);
    return true;
}

static int oldest_first(const void *a, const void *b)
{
    const Manifest *first = &((const ListedManifest *)a)->manifest;
    const Manifest *second = &((const ListedManifest *)b)->manifest;

    if (first->sequence_number != second->sequence_number)
        return first->sequence_number < second->sequence_number ? -1 : 1;
    return strcmp(first->location, second->location);
}

static void clear_manifests(Cached *cached)
{
    free(((SnapshotManifests *)cached)->manifests.items);
}

bool snapshot_manifests_parse(Slice bytes, const Snapshot *snapshot, const SnapshotManifests **out,
                              Error *err)
{
    SnapshotManifests *self = CACHED_NEW(SnapshotManifests);
    ListParser parser = {.out = self};
    bool ok = avro_read(bytes, take_manifest, &parser, err) &&
              live_files_check_list(snapshot, &parser.list, err);

    if (self->manifests.count > 0)
        qsort(self->manifests.items, self->manifests.count, sizeof(ListedManifest), oldest_first);
    self->cached.clear = clear_manifests;
    self->cached.outside_bytes = self->manifests.capacity * sizeof(ListedManifest);
    manifest_list_free(&parser.list);
    *out = self;
    return ok;
}

/* Both kinds of element begin with their id. */
static int by_id(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

static void gather_facts(FilesParser *parser, const AvroValue *record)
{
    parser->facts.count = 0;
    for (FactKind kind = 0; kind < FACT_COUNT; kind++) {
        const AvroValue *map = avro_field(record, fact_maps[kind].id);

        for (size_t i = 0; avro_is(map, AVRO_ARRAY) && i < map->count; i++) {
            int64_t id = count_of(avro_field(&map->items[i], fact_maps[kind].key_id));

            LIST_PUSH(&parser->facts,
                      (Fact){id, kind, avro_field(&map->items[i], fact_maps[kind].key_id + 1)});
        }
    }
    if (parser->facts.count > 0)
        qsort(parser->facts.items, parser->facts.count, sizeof(Fact), by_id);
}

static void take_fact(const Fact *fact, Arena *arena, ColumnFacts *column)
{
    int64_t *counts[] = {[FACT_VALUES] = &column->value_count,
                         [FACT_NULLS] = &column->null_count,
                         [FACT_NANS] = &column->nan_count};

    if (fact->kind < FACT_LOWER)
        *counts[fact->kind] = count_of(fact->value);
    else
        *(fact->kind == FACT_LOWER ? &column->lower : &column->upper) =
            bound_of(fact->value, arena);
}

static void take_columns(FilesParser *parser, const AvroValue *record, FileEntry *entry)
{
    Arena *arena = &parser->out->cached.arena;
    size_t count = 0;

    gather_facts(parser, record);
    const Fact *facts = parser->facts.items;

    for (size_t i = 0; i < parser->facts.count; i++)
        count += i == 0 || facts[i].id != facts[i - 1].id;
    ColumnFacts *columns = ARENA_ARRAY(arena, ColumnFacts, count);

    for (size_t i = 0; i < parser->facts.count; i++) {
        if (i == 0 || facts[i].id != facts[i - 1].id)
            columns[entry->column_count++] = (ColumnFacts){facts[i].id, -1, -1, -1, {0}, {0}};
        take_fact(&facts[i], arena, &columns[entry->column_count - 1]);
    }
    entry->columns = columns;
}

static bool take_keys(const ManifestEntry *stored, Arena *arena, Schema *out)
{
    *out =
        (Schema){ARENA_ARRAY(arena, Field, stored->equality_id_count), stored->equality_id_count};
    for (size_t i = 0; i < out->count; i++) {
        if (stored->equality_ids[i] < 0 || stored->equality_ids[i] > INT32_MAX)
            return false;
        out->fields[i].id = (int32_t)stored->equality_ids[i];
    }
    return out->count > 0;
}

static void take_entry(void *context, const ManifestEntry *stored)
{
    FilesParser *parser = context;
    Arena *arena = &parser->out->cached.arena;
    LiveFile file = stored->file;

    parser->partition.size = 0;
    if (!spec_decode_partition(parser->spec, avro_field(stored->record, ID_PARTITION),
                               &parser->partition))
        parser->fault = "a file's partition does not fit its spec";
    file.partition = buffer_slice(&parser->partition);
    FileEntry entry = {
        .file = live_file_copy(&file, arena),
        .format = arena_text(arena, stored->format),
        .location_hash = location_hash(slice_of_text(file.location)),
        .partition_hash = location_hash(file.partition),
    };

    if (file.content == CONTENT_EQUALITY_DELETES && !take_keys(stored, arena, &entry.file.keys))
        parser->fault = "equality deletes do not say which fields they compare";
    take_columns(parser, stored->record, &entry);
    if (parser->fault == NULL)
        LIST_PUSH(&parser->out->entries, entry);
}

static void clear_files(Cached *cached)
{
    free(((ManifestFiles *)cached)->entries.items);
}

bool manifest_files_parse(Slice bytes, const Manifest *manifest, const PartitionSpec *spec,
                          const ManifestFiles **out, Error *err)
{
    ManifestFiles *self = CACHED_NEW(ManifestFiles);
    FilesParser parser = {.out = self, .spec = spec};
    bool ok = manifest_decode(bytes, manifest, take_entry, &parser, err) &&
              (parser.fault == NULL || error_set(err, ERROR_FATAL, "%s", parser.fault));

    self->cached.clear = clear_files;
    self->cached.outside_bytes = self->entries.capacity * sizeof(FileEntry);
    free(parser.facts.items);
    buffer_free(&parser.partition);
    *out = self;
    return ok;
}

const ColumnFacts *file_entry_facts(const FileEntry *entry, int64_t id)
{
    if (entry->column_count == 0)
        return NULL;
    return bsearch(&id, entry->columns, entry->column_count, sizeof(ColumnFacts), by_id);
}
