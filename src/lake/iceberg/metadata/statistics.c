#include "lake/iceberg/metadata/statistics.h"

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/bounds.h"

/* The maps from a column's id to a statistic, in the order of the schema. */
typedef enum {
    MAP_SIZES,
    MAP_VALUES,
    MAP_NULLS,
    MAP_NANS,
    MAP_LOWER,
    MAP_UPPER,
    MAP_COUNT,
} MapKind;

/* The id of a map's values follows that of its keys. */
static const struct {
    int64_t id;
    int64_t key_id;
    AvroKind value_kind;
} map_fields[MAP_COUNT] = {
    [MAP_SIZES] = {108, 117, AVRO_LONG},  [MAP_VALUES] = {109, 119, AVRO_LONG},
    [MAP_NULLS] = {110, 121, AVRO_LONG},  [MAP_NANS] = {137, 138, AVRO_LONG},
    [MAP_LOWER] = {125, 126, AVRO_BYTES}, [MAP_UPPER] = {128, 129, AVRO_BYTES},
};

typedef struct {
    Buffer pairs;
    int64_t count;
} StatisticMap;

static void put_count(StatisticMap *map, int32_t id, uint64_t count)
{
    avro_append_long(&map->pairs, id);
    avro_append_long(&map->pairs, (int64_t)count);
    map->count++;
}

static void put_bound(StatisticMap *map, int32_t id, Slice bound)
{
    avro_append_long(&map->pairs, id);
    avro_append_bytes(&map->pairs, bound);
    map->count++;
}

/* The file holds the primitive as `stored`. */
static void describe_values(StatisticMap *maps, const Field *field, Type stored,
                            const ParquetColumnSummary *column, uint64_t row_count)
{
    Type type = field->type;

    put_count(&maps[MAP_VALUES], field->id, row_count);
    put_count(&maps[MAP_NULLS], field->id, column->null_count);

    /* Told that a file holds only NaN, Java skips it for `x > 5`, which in SQL a NaN satisfies. */
    if (type_kind_is_real(type.kind) && column->nan_count < row_count)
        put_count(&maps[MAP_NANS], field->id, column->nan_count);

    Bounds bounds = bounds_promote(bounds_of_column(stored, column), stored, type);

    if (bounds.lower.is_known) {
        put_bound(&maps[MAP_LOWER], field->id, slice_make(bounds.lower.bytes, bounds.lower.size));
        put_bound(&maps[MAP_UPPER], field->id, slice_make(bounds.upper.bytes, bounds.upper.size));
    }
}

/* A walk along the primitives of a file. */
typedef struct {
    StatisticMap *maps;
    const ParquetColumnSummary *next;
    uint64_t row_count;
} Describing;

static void describe_fields(Describing *walk, const Schema *schema, const Schema *stored,
                            bool is_in_list);

static void describe_field(Describing *walk, const Field *field, const Field *stored,
                           bool is_in_list)
{
    if (stored->type.is_list) {
        Field element = field_element(field);
        Field stored_element = field_element(stored);

        describe_field(walk, &element, &stored_element, true);
    } else if (stored->type.kind == TYPE_STRUCT) {
        describe_fields(walk, field->type.members, stored->type.members, is_in_list);
    } else {
        put_count(&walk->maps[MAP_SIZES], field->id, walk->next->stored_bytes);
        if (!is_in_list)
            describe_values(walk->maps, field, stored->type, walk->next, walk->row_count);
        walk->next++;
    }
}

static void describe_fields(Describing *walk, const Schema *schema, const Schema *stored,
                            bool is_in_list)
{
    for (size_t i = 0; i < stored->count; i++) {
        const Field *earlier = &stored->fields[i];
        bool is_in_place = i < schema->count && schema->fields[i].id == earlier->id;
        const Field *field = is_in_place ? &schema->fields[i] : schema_find_id(schema, earlier->id);

        if (field != NULL)
            describe_field(walk, field, earlier, is_in_list);
        else
            walk->next += type_leaf_count(earlier->type);
    }
}

/* Readers tell which data files the deletes are for by these bounds, so they are never cut. */
static void describe_deletes(StatisticMap *maps, const NewFile *file)
{
    put_bound(&maps[MAP_LOWER], FIELD_ID_DELETE_PATH, slice_of_text(file->first_target));
    put_bound(&maps[MAP_UPPER], FIELD_ID_DELETE_PATH, slice_of_text(file->last_target));
}

/* Releases the maps. */
static void append_maps(Buffer *out, StatisticMap *maps)
{
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        if (avro_append_optional(out, maps[kind].count > 0)) {
            avro_append_long(out, maps[kind].count);
            buffer_append_slice(out, buffer_slice(&maps[kind].pairs));
            avro_append_long(out, 0);
        }
        buffer_free(&maps[kind].pairs);
    }
}

void statistics_of_file(const Schema *schema, const NewFile *file, Buffer *out)
{
    StatisticMap maps[MAP_COUNT] = {0};

    if (file->content == CONTENT_POSITION_DELETES)
        describe_deletes(maps, file);
    else
        describe_fields(&(Describing){maps, file->summary.columns, file->summary.row_count}, schema,
                        &file->schema, false);
    append_maps(out, maps);
}

/* NULL if the pair is malformed. */
static const AvroValue *take_pair(MapKind kind, const AvroValue *pair, int64_t *id)
{
    const AvroValue *key = avro_field(pair, map_fields[kind].key_id);
    const AvroValue *value = avro_field(pair, map_fields[kind].key_id + 1);

    if (!avro_is(key, AVRO_LONG) || key->number != (int32_t)key->number ||
        !avro_is(value, map_fields[kind].value_kind))
        return NULL;
    *id = key->number;
    return value;
}

static bool copy_map(MapKind kind, const AvroValue *map, Buffer *out)
{
    if (!avro_is(map, AVRO_ARRAY) || map->count == 0)
        return false;
    avro_append_optional(out, true);
    avro_append_long(out, (int64_t)map->count);
    for (size_t i = 0; i < map->count; i++) {
        int64_t id;
        const AvroValue *value = take_pair(kind, &map->items[i], &id);

        if (value == NULL)
            return false;
        avro_append_long(out, id);
        if (avro_is(value, AVRO_LONG))
            avro_append_long(out, value->number);
        else
            avro_append_bytes(out, value->bytes);
    }
    avro_append_long(out, 0);
    return true;
}

void statistics_copy(const AvroValue *record, Buffer *out)
{
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        size_t start = out->size;

        if (copy_map(kind, avro_field(record, map_fields[kind].id), out))
            continue;
        out->size = start;
        avro_append_null(out);
    }
}

static Slice path_bound(const AvroValue *record, MapKind kind)
{
    const AvroValue *map = avro_field(record, map_fields[kind].id);

    for (size_t i = 0; avro_is(map, AVRO_ARRAY) && i < map->count; i++) {
        int64_t id;
        const AvroValue *value = take_pair(kind, &map->items[i], &id);

        if (value != NULL && id == FIELD_ID_DELETE_PATH)
            return value->bytes;
    }
    return (Slice){0};
}

Slice statistics_sole_target(const AvroValue *record)
{
    Slice lower = path_bound(record, MAP_LOWER);

    return slice_equal(lower, path_bound(record, MAP_UPPER)) ? lower : (Slice){0};
}
