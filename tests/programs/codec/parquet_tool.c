/* Writes or reads a Parquet file for tests/formats/test_parquet.py.
 *
 *   parquet_tool write FILE   takes {"fields": [...], "columns": [...], "memory": N} on stdin
 *   parquet_tool read FILE    takes {"fields": [...]} and perhaps "take": [row, ...], and prints
 *                             {"columns": [...], "bytes_read": N}
 *   parquet_tool unpack FILE  takes {"fields": [], "to": PATH}
 *
 * A value is null, a list of its elements or members, or the bytes that a Column holds, in hex.
 * What lies deeper than a field's elements gets its id from schema_assign_ids. */
#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

#include "base/file.h"
#include "codec/parquet/reader.h"
#include "codec/parquet/unpack.h"
#include "codec/parquet/writer.h"

enum {
    BATCH_ROWS = 777
};

typedef struct {
    const char *path;
    int descriptor;
    size_t bytes_read;
} OpenFile;

static bool write_bytes(void *context, Slice bytes, Error *err)
{
    OpenFile *file = context;

    return file_write(file->descriptor, file->path, bytes, err);
}

static bool read_bytes(void *context, uint64_t offset, void *out, size_t size, Error *err)
{
    OpenFile *file = context;

    file->bytes_read += size;
    return file_read_at(file->descriptor, file->path, offset, out, size, err);
}

static Schema parse_schema(json_t *fields, Arena *arena)
{
    Schema schema = {ARENA_ARRAY(arena, Field, json_array_size(fields)), json_array_size(fields)};

    for (size_t i = 0; i < schema.count; i++) {
        Field *field = &schema.fields[i];
        const char *type;
        int required;
        Error err;

        CHECK(json_unpack(json_array_get(fields, i), "{s:s, s:s, s:b, s:i, s:i}", "name",
                          &field->name, "type", &type, "required", &required, "id", &field->id,
                          "element_id", &field->element_id) == 0);
        CHECK(type_parse_nested(type, arena, &field->type, &err));
        field->required = required;
    }
    (void)schema_assign_ids(&schema, 0);
    return schema;
}

static void append_values(json_t *values, Column *column);

static void append_value(json_t *value, Column *column)
{
    Buffer bytes = {0};

    if (json_is_null(value)) {
        column_append_absent(column, VALUE_NULL);
        return;
    }
    if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            append_value(json_array_get(value, i), &column->members[i]);
        column_end_struct(column);
        return;
    }
    if (json_is_array(value)) {
        append_values(value, column->elements);
        column_end_value(column);
        return;
    }
    for (const char *hex = json_string_value(value); *hex != '\0'; hex += 2)
        buffer_append_byte(&bytes, (uint8_t)strtoul((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    CHECK(column->width == 0 || column->width == bytes.size);
    if (column->width > 0)
        column_append_fixed(column, bytes.data, bytes.size);
    else
        column_append_bytes(column, buffer_slice(&bytes));
    buffer_free(&bytes);
}

static void append_values(json_t *values, Column *column)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        append_value(json_array_get(values, i), column);
}

static json_t *describe_bytes(Slice bytes)
{
    static const char DIGITS[] = "0123456789abcdef";
    Buffer hex = {0};

    for (size_t i = 0; i < bytes.size; i++)
        buffer_append(&hex, (char[]){DIGITS[bytes.data[i] / 16], DIGITS[bytes.data[i] % 16]}, 2);
    json_t *text = json_string(buffer_text(&hex));

    buffer_free(&hex);
    return text;
}

static json_t *describe_rows(const Column *column, size_t start, size_t end);

static json_t *describe_value(const Column *column, size_t row)
{
    if (column_state(column, row) != VALUE_PRESENT)
        return json_null();
    if (column->elements != NULL)
        return describe_rows(column->elements, column_start(column, row), column_end(column, row));
    if (column->members == NULL)
        return describe_bytes(column_bytes(column, row));
    json_t *members = json_array();

    for (size_t i = 0; i < column->member_count; i++)
        json_array_append_new(members, describe_value(&column->members[i], row));
    return members;
}

static json_t *describe_rows(const Column *column, size_t start, size_t end)
{
    json_t *values = json_array();

    for (size_t row = start; row < end; row++)
        json_array_append_new(values, describe_value(column, row));
    return values;
}

static bool write_file(OpenFile *file, json_t *request, const Schema *schema, Batch *rows,
                       Error *err)
{
    ParquetOptions options = {.memory_bytes =
                                  (size_t)json_integer_value(json_object_get(request, "memory"))};
    ParquetWriter *writer =
        parquet_writer_create(schema, &options, (ParquetSink){write_bytes, file});
    Arena arena = {0};
    ParquetSummary summary;

    for (size_t i = 0; i < schema->count; i++)
        append_values(json_array_get(json_object_get(request, "columns"), i), &rows->columns[i]);
    rows->count = rows->columns[0].count;
    bool ok = parquet_writer_append(writer, rows, NULL, rows->count, err) &&
              parquet_writer_finish(writer, &arena, &summary, err);

    parquet_writer_free(writer);
    arena_free(&arena);
    return ok;
}

static bool scan(ParquetReader *reader, Batch *rows, Error *err)
{
    size_t before;

    do {
        before = rows->count;
        if (!parquet_reader_next(reader, BATCH_ROWS, rows, err))
            return false;
    } while (rows->count > before);
    return true;
}

static bool take(ParquetReader *reader, json_t *wanted, Batch *rows, Error *err)
{
    size_t count = json_array_size(wanted);
    uint64_t *numbers = NEW_ARRAY(uint64_t, count);

    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint64_t)json_integer_value(json_array_get(wanted, i));
    bool ok = parquet_reader_take(reader, numbers, count, rows, err);

    free(numbers);
    return ok;
}

static void print_rows(const Batch *rows, size_t bytes_read)
{
    json_t *columns = json_array();

    for (size_t i = 0; i < rows->column_count; i++)
        json_array_append_new(columns, describe_rows(&rows->columns[i], 0, rows->count));
    json_t *reply =
        json_pack("{s:o, s:I}", "columns", columns, "bytes_read", (json_int_t)bytes_read);

    CHECK(json_dumpf(reply, stdout, JSON_COMPACT) == 0);
    json_decref(reply);
}

static bool read_file(OpenFile *file, json_t *request, const Schema *schema, Batch *rows,
                      Error *err)
{
    ParquetSource source = {read_bytes, file, (uint64_t)lseek(file->descriptor, 0, SEEK_END)};
    json_t *wanted = json_object_get(request, "take");
    ParquetReader *reader;

    if (!parquet_reader_open(source, schema, &reader, err))
        return false;
    bool ok = json_is_array(wanted) ? take(reader, wanted, rows, err) : scan(reader, rows, err);

    if (ok)
        print_rows(rows, file->bytes_read);
    parquet_reader_free(reader);
    return ok;
}

static bool unpack_file(OpenFile *file, const char *path, Error *err)
{
    OpenFile copy = {.path = path, .descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644)};
    ParquetSource source = {read_bytes, file, (uint64_t)lseek(file->descriptor, 0, SEEK_END)};
    uint64_t foreseen;
    uint64_t written;
    bool ok = parquet_unpack(&source, NULL, GIB, &foreseen, err) &&
              parquet_unpack(&source, &(ParquetSink){write_bytes, &copy}, GIB, &written, err);

    CHECK(!ok || (foreseen == written && written == (uint64_t)lseek(copy.descriptor, 0, SEEK_END)));
    close(copy.descriptor);
    return ok;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    bool is_writing = strcmp(argv[1], "write") == 0;
    int flags = is_writing ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY;
    OpenFile file = {.path = argv[2], .descriptor = open(argv[2], flags, 0644)};
    json_t *request = json_loadf(stdin, 0, NULL);
    Arena arena = {0};
    Batch rows;
    Error err;

    CHECK(request != NULL && file.descriptor >= 0);
    Schema schema = parse_schema(json_object_get(request, "fields"), &arena);

    batch_init(&rows, &schema);
    const char *copy = json_string_value(json_object_get(request, "to"));
    bool ok = is_writing ? write_file(&file, request, &schema, &rows, &err)
              : copy     ? unpack_file(&file, copy, &err)
                         : read_file(&file, request, &schema, &rows, &err);

    if (!ok)
        fprintf(stderr, "%s\n%s\n", err.message, err.hint);
    batch_free(&rows);
    arena_free(&arena);
    json_decref(request);
    close(file.descriptor);
    return ok ? 0 : 1;
}
