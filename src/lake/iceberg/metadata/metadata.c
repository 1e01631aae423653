#include "lake/iceberg/metadata/metadata.h"

#include <strings.h>
#include <zlib.h>

#include "codec/compression.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"

#define GZIP_MAGIC "\x1F\x8B"

static bool malformed(const char *key, Error *err)
{
    return error_set(err, ERROR_FATAL, "its \"%s\" is missing or malformed", key);
}

static bool is_absent(const json_t *json)
{
    return json == NULL || json_is_null(json);
}

static int64_t number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool take_text(const json_t *object, const char *key, const char **out, Error *err)
{
    *out = json_text_at(object, key);
    return *out != NULL || malformed(key, err);
}

/* One that we can still add to. */
static bool take_count(const json_t *object, const char *key, int64_t *out, Error *err)
{
    *out = number_at(object, key);
    return (json_is_integer(json_object_get(object, key)) && *out >= 0 && *out < INT64_MAX) ||
           malformed(key, err);
}

/* The item of `root[list]` whose `key` is `id`. The search starts at the end, with the newest. */
static const json_t *find_item(const json_t *root, const char *list, const char *key, int64_t id)
{
    const json_t *items = json_object_get(root, list);

    for (size_t i = json_array_size(items); i > 0; i--) {
        const json_t *item = json_array_get(items, i - 1);

        if (json_is_integer(json_object_get(item, key)) && number_at(item, key) == id)
            return item;
    }
    return NULL;
}

static Snapshot snapshot_of(const json_t *json)
{
    return (Snapshot){
        .id = number_at(json, "snapshot-id"),
        .parent_id = number_at(json, "parent-snapshot-id"),
        .sequence_number = number_at(json, "sequence-number"),
        .manifest_list = json_text_at(json, "manifest-list"),
        .summary = json_object_get(json, "summary"),
    };
}

/* The parts that may be left out, and that a commit adds to. */
static bool check_containers(const json_t *root, Error *err)
{
    static const struct {
        const char *key;
        json_type type;
    } containers[] = {
        {"properties", JSON_OBJECT},  {"refs", JSON_OBJECT},        {"snapshots", JSON_ARRAY},
        {"snapshot-log", JSON_ARRAY}, {"metadata-log", JSON_ARRAY}, {"sort-orders", JSON_ARRAY},
    };

    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        const json_t *json = json_object_get(root, containers[i].key);

        if (!is_absent(json) && json_typeof(json) != containers[i].type)
            return malformed(containers[i].key, err);
    }
    const json_t *main_ref = json_object_get(json_object_get(root, "refs"), "main");

    return is_absent(main_ref) || json_is_object(main_ref) || malformed("refs", err);
}

static bool take_schema(TableMetadata *metadata, Error *err)
{
    if (!take_count(metadata->root, "current-schema-id", &metadata->schema_id, err) ||
        !take_count(metadata->root, "last-column-id", &metadata->last_column_id, err))
        return false;
    metadata->schema = find_item(metadata->root, "schemas", "schema-id", metadata->schema_id);
    return metadata->schema != NULL || malformed("schemas", err);
}

static bool take_specs(TableMetadata *metadata, Error *err)
{
    const json_t *specs = json_object_get(metadata->root, "partition-specs");

    if (!take_count(metadata->root, "default-spec-id", &metadata->spec_id, err))
        return false;
    if (find_item(metadata->root, "partition-specs", "spec-id", metadata->spec_id) == NULL)
        return malformed("partition-specs", err);
    for (size_t i = 0; i < json_array_size(specs); i++)
        if (!json_is_array(json_object_get(json_array_get(specs, i), "fields")))
            return malformed("partition-specs", err);
    metadata->last_partition_id = number_at(metadata->root, "last-partition-id");
    metadata->order_id = number_at(metadata->root, "default-sort-order-id");
    return true;
}

static bool take_current_snapshot(TableMetadata *metadata, Error *err)
{
    const json_t *id = json_object_get(metadata->root, "current-snapshot-id");

    if (is_absent(id) || json_integer_value(id) == -1)
        return true;
    if (json_integer_value(id) == 0)
        return malformed("current-snapshot-id", err);
    Snapshot current =
        snapshot_of(find_item(metadata->root, "snapshots", "snapshot-id", json_integer_value(id)));

    if (current.manifest_list == NULL || current.sequence_number < 0 ||
        current.sequence_number > metadata->last_sequence_number)
        return error_set(err, ERROR_FATAL, "its current snapshot is missing or malformed");
    metadata->current = current;
    return true;
}

static bool take_fields(TableMetadata *metadata, Error *err)
{
    const json_t *root = metadata->root;

    if (!take_count(root, "format-version", &metadata->format_version, err) ||
        !take_text(root, "location", &metadata->location, err))
        return false;
    if (!metadata_is_writable(metadata))
        return true;
    if (metadata->format_version == ICEBERG_FORMAT_VECTORS) {
        const json_t *next = json_object_get(root, "next-row-id");

        metadata->next_row_id = json_is_integer(next) ? json_integer_value(next) : -1;
    }
    return take_text(root, "table-uuid", &metadata->uuid, err) &&
           take_count(root, "last-sequence-number", &metadata->last_sequence_number, err) &&
           take_count(root, "last-updated-ms", &metadata->last_updated_ms, err) &&
           check_containers(root, err) && take_schema(metadata, err) && take_specs(metadata, err) &&
           take_current_snapshot(metadata, err);
}

bool metadata_from_json(json_t *root, TableMetadata **out, Error *err)
{
    TableMetadata *metadata = NEW(TableMetadata);

    metadata->root = root;
    if (!take_fields(metadata, err)) {
        metadata_free(metadata);
        return false;
    }
    *out = metadata;
    return true;
}

static bool parse_plain(Slice text, TableMetadata **out, Error *err)
{
    if (text.size == 0)
        return error_set(err, ERROR_FATAL, "it is empty");
    json_error_t fault;
    json_t *root = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &fault);

    if (root == NULL)
        return error_set(err, ERROR_FATAL, "it is not valid JSON: %s", fault.text);
    return metadata_from_json(root, out, err);
}

bool metadata_parse(Slice bytes, TableMetadata **out, Error *err)
{
    if (!slice_is(slice_make(bytes.data, MIN_OF(bytes.size, strlen(GZIP_MAGIC))), GZIP_MAGIC))
        return parse_plain(bytes, out, err);

    Decompressor decompressor = {0};
    Buffer text = {0};
    bool ok = decompress_bounded(&decompressor, COMPRESSION_GZIP, bytes, METADATA_BYTES_MAX, &text,
                                 err) &&
              parse_plain(buffer_slice(&text), out, err);

    buffer_free(&text);
    decompressor_free(&decompressor);
    return ok;
}

bool metadata_wants_gzip(const TableMetadata *metadata)
{
    const char *codec = metadata_property(metadata, "write.metadata.compression-codec");

    return codec != NULL && strcasecmp(codec, "gzip") == 0;
}

static void append_gzip(Slice text, Buffer *out)
{
    static const uint8_t header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xFF};
    const uint32_t trailer[] = {(uint32_t)crc32_z(0, text.data, text.size), (uint32_t)text.size};

    buffer_append(out, header, sizeof header);
    compress_deflate(text, out);
    buffer_append(out, trailer, sizeof trailer);
}

bool metadata_check_size(const TableMetadata *metadata, size_t size, Error *err)
{
    if (size <= METADATA_BYTES_MAX)
        return true;
    error_set(err, ERROR_FATAL,
              "a metadata file of the table in %s would pass the limit of %zu MiB",
              metadata->location, (size_t)(METADATA_BYTES_MAX / MIB));
    return error_hint(err, CURE_SHRINK);
}

size_t metadata_serialize(const TableMetadata *metadata, Buffer *out)
{
    size_t size_before = out->size;

    if (!metadata_wants_gzip(metadata)) {
        json_build_dump(metadata->root, out);
        return out->size - size_before;
    }
    Buffer text = {0};

    json_build_dump(metadata->root, &text);
    append_gzip(buffer_slice(&text), out);
    size_t size = text.size;

    buffer_free(&text);
    return size;
}

void metadata_free(TableMetadata *metadata)
{
    if (metadata == NULL)
        return;
    json_decref(metadata->root);
    free(metadata->file);
    free(metadata);
}

const json_t *metadata_sort_order(const TableMetadata *metadata, int64_t id)
{
    return find_item(metadata->root, "sort-orders", "order-id", id);
}

const char *metadata_property(const TableMetadata *metadata, const char *key)
{
    return json_text_at(json_object_get(metadata->root, "properties"), key);
}

size_t metadata_snapshot_count(const TableMetadata *metadata)
{
    return json_array_size(json_object_get(metadata->root, "snapshots"));
}

Snapshot metadata_snapshot(const TableMetadata *metadata, size_t index)
{
    return snapshot_of(json_array_get(json_object_get(metadata->root, "snapshots"), index));
}

bool metadata_has_snapshot(const TableMetadata *metadata, int64_t id)
{
    return find_item(metadata->root, "snapshots", "snapshot-id", id) != NULL;
}

size_t metadata_log_count(const TableMetadata *metadata)
{
    return json_array_size(json_object_get(metadata->root, "metadata-log"));
}

const char *metadata_log_file(const TableMetadata *metadata, size_t index)
{
    return json_text_at(json_array_get(json_object_get(metadata->root, "metadata-log"), index),
                        "metadata-file");
}
