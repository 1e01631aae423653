#include "query/engine/protocol.h"

#include <inttypes.h>

#include "base/reader.h"

static void pack_text(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

static void pack_type(Buffer *out, const SqlType *type)
{
    pack_text(out, type->base->name);
    buffer_append_varint(out, type->base->oid);
    buffer_append_varint(out, type->base->array_oid);
    buffer_append_byte(out, (uint8_t)type->base->category);
    buffer_append_byte(out, (uint8_t)type->base->form);
    buffer_append_byte(out, type->is_array);
    buffer_append_varint(out, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        pack_type(out, &type->fields[i].type);
}

static SqlType unpack_type(Reader *reader, Arena *arena)
{
    BaseType *base = ARENA_NEW(arena, BaseType);
    SqlType type = {.base = base, .modifier = -1};

    base->name = base->sql_name = reader_text(reader);
    base->oid = (uint32_t)reader_varint(reader);
    base->array_oid = (uint32_t)reader_varint(reader);
    base->category = (char)reader_u8(reader);
    base->form = reader_u8(reader);
    type.is_array = reader_u8(reader);
    type.field_count = reader_varint(reader);
    SqlField *fields = ARENA_ARRAY(arena, SqlField, type.field_count);

    for (size_t i = 0; i < type.field_count; i++)
        fields[i] = (SqlField){"", unpack_type(reader, arena)};
    type.fields = fields;
    return type;
}

static void pack_deletes(Buffer *out, const DeleteSet *set)
{
    buffer_append_varint(out, set->count);
    for (size_t i = 0; i < set->count; i++) {
        buffer_append_varint(out, set->files[i].size);
        buffer_append_slice(out, set->files[i]);
    }
}

static DeleteSet unpack_deletes(Reader *reader, Arena *arena)
{
    size_t count = reader_varint(reader);
    Slice *files = ARENA_ARRAY(arena, Slice, count);

    for (size_t i = 0; i < count; i++)
        files[i] = reader_slice(reader, reader_varint(reader));
    return (DeleteSet){files, count};
}

void query_pack(const EngineQuery *query, Buffer *out)
{
    pack_text(out, query->sql);
    pack_text(out, query->style.time_zone != NULL ? query->style.time_zone : "UTC");
    buffer_append_byte(out, query->style.iso_intervals);
    buffer_append_zigzag(out, query->style.extra_float_digits);
    buffer_append_zigzag(out, query->style.now_us);
    buffer_append_varint(out, query->output_count);
    for (size_t i = 0; i < query->output_count; i++) {
        pack_type(out, &query->outputs[i].type);
        buffer_append_byte(out, query->outputs[i].binary);
    }
    buffer_append_varint(out, query->delete_count);
    for (size_t i = 0; i < query->delete_count; i++)
        pack_deletes(out, &query->deletes[i]);
}

void query_unpack(Slice bytes, Arena *arena, EngineQuery *out)
{
    Reader reader = reader_over(bytes);

    out->sql = reader_text(&reader);
    out->style.time_zone = reader_text(&reader);
    out->style.iso_intervals = reader_u8(&reader);
    out->style.extra_float_digits = (int)reader_zigzag(&reader);
    out->style.now_us = reader_zigzag(&reader);
    out->output_count = reader_varint(&reader);
    Output *outputs = ARENA_ARRAY(arena, Output, out->output_count);

    for (size_t i = 0; i < out->output_count; i++) {
        outputs[i].type = unpack_type(&reader, arena);
        outputs[i].binary = reader_u8(&reader);
    }
    out->delete_count = reader_varint(&reader);
    DeleteSet *deletes = ARENA_ARRAY(arena, DeleteSet, out->delete_count);

    for (size_t i = 0; i < out->delete_count; i++)
        deletes[i] = unpack_deletes(&reader, arena);
    out->outputs = outputs;
    out->deletes = deletes;
    CHECK(!reader.failed && reader.left == 0);
}

bool engine_fail_for_memory(uint64_t memory_bytes, SqlError *err)
{
    sql_error_format(err, SQLSTATE_OUT_OF_MEMORY,
                     "out of memory: the query needs more than --query-memory, %" PRIu64 " MiB",
                     memory_bytes / MIB);
    return sql_hint(err, "ask for less at once, or raise --query-memory");
}

bool engine_fail_for_library(SqlError *err, const char *cause)
{
    sql_error_format(err, SQLSTATE_INTERNAL, "queries need DuckDB: %s", cause);
    return sql_hint(err, "install walberg's .deb or tarball, which hold libduckdb.so, or run "
                         "./dev build; all else works without it");
}
