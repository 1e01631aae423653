#include "codec/parquet/outline.h"

#include "codec/parquet/footer_reader.h"

enum {
    FOOTER_FIELD_SCHEMA = 2
};

static bool parse_outline(Slice footer, Arena *arena, Outline *out, Error *err)
{
    Reader input = reader_over(footer);
    ThriftReader fields = thrift_fields(&input);

    while (thrift_next(&fields)) {
        if (fields.id == FOOTER_FIELD_SCHEMA)
            return file_schema_outline(&fields, arena, out, err);
        thrift_skip(&fields);
    }
    return error_set(err, ERROR_FATAL, "the Parquet file has no schema");
}

bool parquet_outline_read(const ParquetSource *source, Arena *arena, Outline *out, Error *err)
{
    Buffer tail = {0};
    Slice footer;
    bool ok = footer_fetch(source, &tail, &footer, err) && parse_outline(footer, arena, out, err);

    buffer_free(&tail);
    return ok;
}

static const Outline *find_child(const Outline *parent, int32_t id)
{
    for (size_t i = 0; i < parent->child_count; i++)
        if (parent->children[i].has_id && parent->children[i].id == id)
            return &parent->children[i];
    return NULL;
}

const Outline *outline_find(const Outline *parent, int32_t id)
{
    const Outline *found = find_child(parent, id);

    return found == NULL && parent->child_count == 1 ? find_child(parent->children, id) : found;
}
