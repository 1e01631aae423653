#include "query/tables/nested_sql.h"

#include "base/text.h"
#include "query/tables/duck_text.h"
#include "query/tables/table_relation.h"

/* An expression, and what it is in the table and in the file. */
typedef struct {
    const TableColumn *column;
    const Outline *stored;
    const char *sql;
    unsigned depth;
} Value;

static void append_value(Buffer *out, Value value);

static const Outline *find_member(const TableColumn *column, const Outline *stored, size_t index)
{
    return stored != NULL ? outline_find(stored, column->members[index].id) : NULL;
}

static void append_struct_type(Buffer *out, const TableColumn *column, const Outline *stored)
{
    size_t count = 0;

    buffer_append_text(out, "STRUCT(");
    for (size_t i = 0; i < column->member_count; i++) {
        const Outline *member = find_member(column, stored, i);

        if (member == NULL)
            continue;
        buffer_append_text(out, count++ > 0 ? ", " : "");
        duck_append_name(out, member->name);
        buffer_append_byte(out, ' ');
        nested_append_type(out, &column->members[i], member);
    }
    /* All that it has is dropped, but one member must match to tell a struct from NULL. */
    if (count == 0) {
        duck_append_name(out, stored != NULL && stored->child_count > 0 ? stored->children[0].name
                                                                        : "none");
        buffer_append_text(out, " VARCHAR");
    }
    buffer_append_byte(out, ')');
}

void nested_append_type(Buffer *out, const TableColumn *column, const Outline *stored)
{
    switch (column->shape) {
    case SHAPE_PLAIN:
        duck_append_type(out, column->type);
        break;
    case SHAPE_LIST:
        nested_append_type(out, &column->members[0], find_member(column, stored, 0));
        buffer_append_text(out, "[]");
        break;
    case SHAPE_MAP:
        buffer_append_text(out, "MAP(");
        nested_append_type(out, &column->members[0], find_member(column, stored, 0));
        buffer_append_text(out, ", ");
        nested_append_type(out, &column->members[1], find_member(column, stored, 1));
        buffer_append_byte(out, ')');
        break;
    case SHAPE_STRUCT:
        append_struct_type(out, column, stored);
        break;
    }
}

static Value member_of(Value parent, size_t index, const char *sql)
{
    return (Value){&parent.column->members[index], find_member(parent.column, parent.stored, index),
                   sql, parent.depth + 1};
}

static void append_or_null(Buffer *out, Value value)
{
    buffer_append_text(out, "coalesce(");
    append_value(out, value);
    buffer_append_text(out, ", 'null')");
}

static void append_plain(Buffer *out, Value value)
{
    TypeKind kind = value.column->type.kind;

    buffer_printf(out, kind == TYPE_UUID ? "wb_json(CAST(%s AS VARCHAR), %u)" : "wb_json(%s, %u)",
                  value.sql, table_kind_oid(kind));
}

/* Not array_to_string: that macro has its list twice, so each level would double the expression. */
static void begin_joining(Buffer *out, Value value, char opening, const char *function)
{
    buffer_printf(out,
                  "CASE WHEN %s IS NOT NULL THEN concat('%c', list_aggr(list_transform(%s(%s), "
                  "lambda e%u: ",
                  value.sql, opening, function, value.sql, value.depth);
}

static void end_joining(Buffer *out, char closing)
{
    buffer_printf(out, "), 'string_agg', ','), '%c') END", closing);
}

static void append_list(Buffer *out, Value list)
{
    char *item = text_format("e%u", list.depth);

    begin_joining(out, list, '[', "");
    append_or_null(out, member_of(list, 0, item));
    end_joining(out, ']');
    free(item);
}

/* A key whose JSON is no string becomes one. */
static void append_key(Buffer *out, Value key)
{
    Buffer json = {0};

    append_value(&json, key);
    const char *text = buffer_text(&json);

    buffer_printf(out, "CASE WHEN starts_with(%s, '\"') THEN %s ELSE wb_json(%s, %d) END", text,
                  text, text, OID_TEXT);
    buffer_free(&json);
}

static void append_map(Buffer *out, Value map)
{
    char *key = text_format("struct_extract(e%u, 'key')", map.depth);
    char *value = text_format("struct_extract(e%u, 'value')", map.depth);

    begin_joining(out, map, '{', "map_entries");
    append_key(out, member_of(map, 0, key));
    buffer_append_text(out, " || ':' || ");
    append_or_null(out, member_of(map, 1, value));
    end_joining(out, '}');
    free(key);
    free(value);
}

static void append_field(Buffer *out, Value parent, size_t index)
{
    Value member = member_of(parent, index, NULL);
    Buffer text = {0};

    buffer_append_text(&text, index > 0 ? "," : "");
    text_append_json(&text, slice_of_text(member.column->name));
    buffer_append_text(&text, member.stored != NULL ? ":" : ":null");
    duck_append_literal(out, buffer_text(&text));
    buffer_append_text(out, ", ");
    if (member.stored != NULL) {
        text.size = 0;
        buffer_printf(&text, "struct_extract(%s, ", parent.sql);
        duck_append_literal(&text, member.stored->name);
        buffer_append_byte(&text, ')');
        member.sql = buffer_text(&text);
        append_or_null(out, member);
        buffer_append_text(out, ", ");
    }
    buffer_free(&text);
}

static void append_struct(Buffer *out, Value value)
{
    buffer_printf(out, "CASE WHEN %s IS NOT NULL THEN concat('{', ", value.sql);
    for (size_t i = 0; i < value.column->member_count; i++)
        append_field(out, value, i);
    buffer_append_text(out, "'}') END");
}

static void append_value(Buffer *out, Value value)
{
    static void (*const appenders[])(Buffer *, Value) = {
        [SHAPE_PLAIN] = append_plain,
        [SHAPE_LIST] = append_list,
        [SHAPE_MAP] = append_map,
        [SHAPE_STRUCT] = append_struct,
    };

    appenders[value.column->shape](out, value);
}

void nested_append_json(Buffer *out, const TableColumn *column, const Outline *stored,
                        const char *value)
{
    buffer_append_text(out, "wb_in_jsonb(");
    append_value(out, (Value){column, stored, value, 0});
    buffer_append_byte(out, ')');
}
