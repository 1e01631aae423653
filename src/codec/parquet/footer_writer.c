/* The numbers given to thrift_put_* are the field ids of parquet.thrift. */
#include "codec/parquet/footer_writer.h"

#include "codec/parquet/format.h"
#include "codec/thrift.h"

#define CREATED_BY "walberg version " WALBERG_VERSION
#define ROOT_NAME "table"
#define LIST_NAME "list"

enum {
    FORMAT_VERSION = 1,
    ORDER_BY_TYPE = 1,
};

static uint64_t page_size(const EncodedPage *page)
{
    return (uint64_t)page->header_size + page->body_size;
}

static void encode_offset_index(const EncodedChunk *chunk, uint64_t offset, Buffer *out)
{
    ThriftWriter index = thrift_begin(out);
    uint64_t first_row = 0;

    thrift_put_list(&index, 1, THRIFT_STRUCT, chunk->pages.count);
    for (size_t i = 0; i < chunk->pages.count; i++) {
        const EncodedPage *page = &chunk->pages.items[i];
        ThriftWriter location = thrift_begin(out);

        thrift_put_i64(&location, 1, (int64_t)offset);
        thrift_put_i32(&location, 2, (int32_t)page_size(page));
        thrift_put_i64(&location, 3, (int64_t)first_row);
        thrift_end(&location);
        offset += page_size(page);
        first_row += page->row_count;
    }
    thrift_end(&index);
}

static void put_encodings(ThriftWriter *metadata, const EncodedChunk *chunk)
{
    bool has_dictionary = chunk->dictionary_coded_count > 0;

    thrift_put_list(metadata, 2, THRIFT_I32, has_dictionary ? 3 : 2);
    buffer_append_zigzag(metadata->out, ENCODING_PLAIN);
    buffer_append_zigzag(metadata->out, ENCODING_RLE);
    if (has_dictionary)
        buffer_append_zigzag(metadata->out, ENCODING_RLE_DICTIONARY);
}

static void put_path(ThriftWriter *metadata, const LeafPath *path)
{
    const char *names[1 + 2 * TYPE_DEPTH_MAX] = {path->field->name};
    size_t count = 1;
    Type type = path->field->type;

    for (size_t depth = 0; !type_is_primitive(type); depth++) {
        if (type.is_list) {
            names[count++] = LIST_NAME;
            names[count++] = ELEMENT_NAME;
            type = type_element(type);
        } else {
            const Field *member = &type.members->fields[path->members[depth]];

            names[count++] = member->name;
            type = member->type;
        }
    }
    thrift_put_list(metadata, 3, THRIFT_BINARY, count);
    for (size_t i = 0; i < count; i++)
        thrift_append_binary(metadata->out, slice_of_text(names[i]));
}

static void put_statistics(ThriftWriter *metadata, Type type, const Statistics *statistics)
{
    ThriftWriter fields = thrift_put_struct(metadata, 12);
    Bound least;
    Bound greatest;

    thrift_put_i64(&fields, 3, (int64_t)statistics->null_count);
    /* Iceberg's Java reader compares uuids as signed numbers, and would skip row groups that hold
     * what a query looks for (apache/iceberg#14216). It does not read the column index. */
    if (type.kind != TYPE_UUID && statistics_stored_bounds(statistics, type, &least, &greatest)) {
        least = bound_plain(type, &least);
        greatest = bound_plain(type, &greatest);
        thrift_put_binary(&fields, 5, bound_slice(&greatest));
        thrift_put_binary(&fields, 6, bound_slice(&least));
        thrift_put_bool(&fields, 7, statistics->greatest.size <= STATISTICS_STORED_MAX);
        thrift_put_bool(&fields, 8, statistics->least.size <= STATISTICS_STORED_MAX);
    }
    thrift_end(&fields);
}

static void append_page_count(Buffer *out, PageType type, PageEncoding encoding, size_t count)
{
    ThriftWriter fields = thrift_begin(out);

    thrift_put_i32(&fields, 1, (int32_t)type);
    thrift_put_i32(&fields, 2, (int32_t)encoding);
    thrift_put_i32(&fields, 3, (int32_t)count);
    thrift_end(&fields);
}

/* With these a reader knows when the dictionary holds every value, and can filter by it. */
static void put_page_counts(ThriftWriter *metadata, const EncodedChunk *chunk)
{
    size_t coded = chunk->dictionary_coded_count;
    size_t plain = chunk->pages.count - coded;

    thrift_put_list(metadata, 13, THRIFT_STRUCT, (coded > 0 ? 2U : 0U) + (plain > 0 ? 1U : 0U));
    if (coded > 0) {
        append_page_count(metadata->out, PAGE_DICTIONARY, ENCODING_PLAIN, 1);
        append_page_count(metadata->out, PAGE_DATA, ENCODING_RLE_DICTIONARY, coded);
    }
    if (plain > 0)
        append_page_count(metadata->out, PAGE_DATA, ENCODING_PLAIN, plain);
}

static void encode_metadata(const LeafPath *path, const EncodedChunk *chunk, uint64_t offset,
                            Buffer *out)
{
    ThriftWriter metadata = thrift_begin(out);

    thrift_put_i32(&metadata, 1, (int32_t)parquet_physical_type(path->type));
    put_encodings(&metadata, chunk);
    put_path(&metadata, path);
    thrift_put_i32(&metadata, 4, CODEC_ZSTD);
    thrift_put_i64(&metadata, 5, (int64_t)chunk->level_count);
    thrift_put_i64(&metadata, 6, (int64_t)chunk->uncompressed_bytes);
    thrift_put_i64(&metadata, 7, (int64_t)chunk->stored_bytes);
    thrift_put_i64(&metadata, 9, (int64_t)(offset + page_size(&chunk->dictionary_page)));
    if (chunk->dictionary_coded_count > 0)
        thrift_put_i64(&metadata, 11, (int64_t)offset);
    put_statistics(&metadata, path->type, &chunk->statistics);
    put_page_counts(&metadata, chunk);
    thrift_end(&metadata);
}

void footer_writer_add_group(FooterWriter *footer, uint64_t offset, uint64_t row_count)
{
    LIST_PUSH(&footer->groups, (GroupRecord){.offset = offset, .row_count = row_count});
}

void footer_writer_add_chunk(FooterWriter *footer, const LeafPath *path, const EncodedChunk *chunk)
{
    GroupRecord *group = &footer->groups.items[footer->groups.count - 1];
    uint64_t offset = group->offset + group->stored_bytes;
    size_t metadata_start = footer->metadata.size;
    ChunkRecord record = {.column_index_offset = footer->column_indexes.size,
                          .offset_index_offset = footer->offset_indexes.size};

    encode_metadata(path, chunk, offset, &footer->metadata);
    column_index_encode(&chunk->index, &footer->column_indexes);
    encode_offset_index(chunk, offset + page_size(&chunk->dictionary_page),
                        &footer->offset_indexes);
    record.metadata_size = (uint32_t)(footer->metadata.size - metadata_start);
    record.column_index_size = (uint32_t)(footer->column_indexes.size - record.column_index_offset);
    record.offset_index_size = (uint32_t)(footer->offset_indexes.size - record.offset_index_offset);
    LIST_PUSH(&footer->chunks, record);
    group->stored_bytes += chunk->stored_bytes;
    group->uncompressed_bytes += chunk->uncompressed_bytes;
}

void footer_writer_place_indexes(FooterWriter *footer, uint64_t offset)
{
    for (; footer->placed_count < footer->chunks.count; footer->placed_count++) {
        ChunkRecord *record = &footer->chunks.items[footer->placed_count];

        record->column_index_offset += offset;
        record->offset_index_offset += offset + footer->column_indexes.size;
    }
    buffer_free(&footer->column_indexes);
    buffer_free(&footer->offset_indexes);
}

static void put_logical_type(ThriftWriter *element, LogicalType logical, Type type)
{
    ThriftWriter choice = thrift_put_struct(element, 10);
    ThriftWriter detail = thrift_put_struct(&choice, (int)logical);

    if (logical == LOGICAL_DECIMAL) {
        thrift_put_i32(&detail, 1, type.scale);
        thrift_put_i32(&detail, 2, type.precision);
    } else if (logical == LOGICAL_TIME || logical == LOGICAL_TIMESTAMP) {
        thrift_put_bool(&detail, 1, type.kind == TYPE_TIMESTAMPTZ);
        ThriftWriter unit = thrift_put_struct(&detail, 2);

        thrift_put_empty_struct(&unit, UNIT_MICROS);
        thrift_end(&unit);
    }
    thrift_end(&detail);
    thrift_end(&choice);
}

static void put_annotations(ThriftWriter *element, Type type, int32_t id)
{
    static const struct {
        LogicalType logical;
        ConvertedType converted;
    } MEANINGS[TYPE_BINARY + 1] = {
        [TYPE_DECIMAL] = {LOGICAL_DECIMAL, CONVERTED_DECIMAL},
        [TYPE_DATE] = {LOGICAL_DATE, CONVERTED_DATE},
        [TYPE_TIME] = {LOGICAL_TIME, CONVERTED_TIME_MICROS},
        [TYPE_TIMESTAMP] = {LOGICAL_TIMESTAMP, CONVERTED_TIMESTAMP_MICROS},
        [TYPE_TIMESTAMPTZ] = {LOGICAL_TIMESTAMP, CONVERTED_TIMESTAMP_MICROS},
        [TYPE_UUID] = {.logical = LOGICAL_UUID},
        [TYPE_STRING] = {LOGICAL_STRING, CONVERTED_UTF8},
    };
    LogicalType logical = MEANINGS[type.kind].logical;

    if (logical != LOGICAL_NONE && logical != LOGICAL_UUID)
        thrift_put_i32(element, 6, (int32_t)MEANINGS[type.kind].converted);
    if (logical == LOGICAL_DECIMAL) {
        thrift_put_i32(element, 7, type.scale);
        thrift_put_i32(element, 8, type.precision);
    }
    thrift_put_i32(element, 9, id);
    if (logical != LOGICAL_NONE)
        put_logical_type(element, logical, type);
}

static void append_leaf(Buffer *out, const char *name, Type type, Repetition repetition, int32_t id)
{
    PhysicalType physical = parquet_physical_type(type);
    ThriftWriter element = thrift_begin(out);

    thrift_put_i32(&element, 1, (int32_t)physical);
    if (physical == PHYSICAL_FIXED)
        thrift_put_i32(&element, 2, (int32_t)parquet_fixed_length(type));
    thrift_put_i32(&element, 3, (int32_t)repetition);
    thrift_put_binary(&element, 4, slice_of_text(name));
    put_annotations(&element, type, id);
    thrift_end(&element);
}

static ThriftWriter begin_group(Buffer *out, const char *name, Repetition repetition,
                                size_t child_count)
{
    ThriftWriter element = thrift_begin(out);

    thrift_put_i32(&element, 3, (int32_t)repetition);
    thrift_put_binary(&element, 4, slice_of_text(name));
    thrift_put_i32(&element, 5, (int32_t)child_count);
    return element;
}

static void append_field(Buffer *out, const Field *field, Repetition repetition);

static void append_list(Buffer *out, const Field *field, Repetition repetition)
{
    ThriftWriter outer = begin_group(out, field->name, repetition, 1);
    Field element = field_element(field);

    thrift_put_i32(&outer, 6, CONVERTED_LIST);
    thrift_put_i32(&outer, 9, field->id);
    put_logical_type(&outer, LOGICAL_LIST, field->type);
    thrift_end(&outer);
    ThriftWriter middle = begin_group(out, LIST_NAME, REPETITION_REPEATED, 1);

    thrift_end(&middle);
    append_field(out, &element, REPETITION_OPTIONAL);
}

static void append_struct(Buffer *out, const Field *field, Repetition repetition)
{
    const Schema *members = field->type.members;
    ThriftWriter group = begin_group(out, field->name, repetition, members->count);

    thrift_put_i32(&group, 9, field->id);
    thrift_end(&group);
    for (size_t i = 0; i < members->count; i++)
        append_field(out, &members->fields[i], REPETITION_OPTIONAL);
}

static void append_field(Buffer *out, const Field *field, Repetition repetition)
{
    if (field->type.is_list)
        append_list(out, field, repetition);
    else if (field->type.kind == TYPE_STRUCT)
        append_struct(out, field, repetition);
    else
        append_leaf(out, field->name, field->type, repetition, field->id);
}

static size_t count_elements(Type type)
{
    size_t count = 1;

    if (type.is_list)
        return 2 + count_elements(type_element(type));
    for (size_t i = 0; type.members != NULL && i < type.members->count; i++)
        count += count_elements(type.members->fields[i].type);
    return count;
}

static void put_schema(ThriftWriter *file, const Schema *schema)
{
    ThriftWriter root = thrift_begin(file->out);
    size_t count = 1;

    for (size_t i = 0; i < schema->count; i++)
        count += count_elements(schema->fields[i].type);
    thrift_put_list(file, 2, THRIFT_STRUCT, count);
    thrift_put_binary(&root, 4, slice_of_text(ROOT_NAME));
    thrift_put_i32(&root, 5, (int32_t)schema->count);
    thrift_end(&root);
    for (size_t i = 0; i < schema->count; i++)
        append_field(file->out, &schema->fields[i],
                     schema->fields[i].required ? REPETITION_REQUIRED : REPETITION_OPTIONAL);
}

static void append_chunk(Buffer *out, const ChunkRecord *record, Reader *metadata)
{
    ThriftWriter chunk = thrift_begin(out);

    thrift_put_i64(&chunk, 2, 0);
    thrift_put_struct(&chunk, 3);
    buffer_append_slice(out, reader_slice(metadata, record->metadata_size));
    thrift_put_i64(&chunk, 4, (int64_t)record->offset_index_offset);
    thrift_put_i32(&chunk, 5, (int32_t)record->offset_index_size);
    if (record->column_index_size > 0) {
        thrift_put_i64(&chunk, 6, (int64_t)record->column_index_offset);
        thrift_put_i32(&chunk, 7, (int32_t)record->column_index_size);
    }
    thrift_end(&chunk);
}

static void put_groups(ThriftWriter *file, const FooterWriter *footer, size_t column_count)
{
    Reader metadata = reader_over(buffer_slice(&footer->metadata));

    thrift_put_list(file, 4, THRIFT_STRUCT, footer->groups.count);
    for (size_t i = 0; i < footer->groups.count; i++) {
        const GroupRecord *record = &footer->groups.items[i];
        ThriftWriter group = thrift_begin(file->out);

        thrift_put_list(&group, 1, THRIFT_STRUCT, column_count);
        for (size_t column = 0; column < column_count; column++)
            append_chunk(file->out, &footer->chunks.items[i * column_count + column], &metadata);
        thrift_put_i64(&group, 2, (int64_t)record->uncompressed_bytes);
        thrift_put_i64(&group, 3, (int64_t)record->row_count);
        thrift_put_i64(&group, 5, (int64_t)record->offset);
        thrift_put_i64(&group, 6, (int64_t)record->stored_bytes);
        thrift_end(&group);
    }
}

/* Without these, readers do not trust the bounds. */
static void put_column_orders(ThriftWriter *file, size_t column_count)
{
    thrift_put_list(file, 7, THRIFT_STRUCT, column_count);
    for (size_t i = 0; i < column_count; i++) {
        ThriftWriter order = thrift_begin(file->out);

        thrift_put_empty_struct(&order, ORDER_BY_TYPE);
        thrift_end(&order);
    }
}

void footer_writer_encode(const FooterWriter *footer, const Schema *schema, Buffer *out)
{
    ThriftWriter file = thrift_begin(out);
    uint64_t row_count = 0;

    CHECK(footer->placed_count == footer->chunks.count);
    for (size_t i = 0; i < footer->groups.count; i++)
        row_count += footer->groups.items[i].row_count;
    thrift_put_i32(&file, 1, FORMAT_VERSION);
    put_schema(&file, schema);
    thrift_put_i64(&file, 3, (int64_t)row_count);
    put_groups(&file, footer, schema_leaf_count(schema));
    thrift_put_binary(&file, 6, slice_of_text(CREATED_BY));
    put_column_orders(&file, schema_leaf_count(schema));
    thrift_end(&file);
}

void footer_writer_free(FooterWriter *footer)
{
    free(footer->groups.items);
    free(footer->chunks.items);
    buffer_free(&footer->metadata);
    buffer_free(&footer->column_indexes);
    buffer_free(&footer->offset_indexes);
}
