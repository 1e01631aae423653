#include "query/engine/worker/chunk.h"

typedef struct {
    const char *name;
    DatumKind kind;
    uint8_t width;
    bool is_unsigned;
} Shape;

/* By DuckDB's number for the type. */
static const Shape shapes[] = {
    [DUCKDB_TYPE_BOOLEAN] = {"BOOLEAN", DATUM_BOOL, 1, false},
    [DUCKDB_TYPE_TINYINT] = {"TINYINT", DATUM_INTEGER, 1, false},
    [DUCKDB_TYPE_SMALLINT] = {"SMALLINT", DATUM_INTEGER, 2, false},
    [DUCKDB_TYPE_INTEGER] = {"INTEGER", DATUM_INTEGER, 4, false},
    [DUCKDB_TYPE_BIGINT] = {"BIGINT", DATUM_INTEGER, 8, false},
    [DUCKDB_TYPE_UTINYINT] = {"UTINYINT", DATUM_INTEGER, 1, true},
    [DUCKDB_TYPE_USMALLINT] = {"USMALLINT", DATUM_INTEGER, 2, true},
    [DUCKDB_TYPE_UINTEGER] = {"UINTEGER", DATUM_INTEGER, 4, true},
    [DUCKDB_TYPE_UBIGINT] = {"UBIGINT", DATUM_DECIMAL, 8, true},
    [DUCKDB_TYPE_HUGEINT] = {"HUGEINT", DATUM_DECIMAL, 16, false},
    [DUCKDB_TYPE_DECIMAL] = {"DECIMAL", DATUM_DECIMAL, 0, false},
    [DUCKDB_TYPE_FLOAT] = {"FLOAT", DATUM_FLOAT, 4, false},
    [DUCKDB_TYPE_DOUBLE] = {"DOUBLE", DATUM_DOUBLE, 8, false},
    [DUCKDB_TYPE_DATE] = {"DATE", DATUM_DATE, 4, false},
    [DUCKDB_TYPE_TIME] = {"TIME", DATUM_TIME, 8, false},
    [DUCKDB_TYPE_TIMESTAMP] = {"TIMESTAMP", DATUM_TIMESTAMP, 8, false},
    [DUCKDB_TYPE_TIMESTAMP_TZ] = {"TIMESTAMPTZ", DATUM_TIMESTAMPTZ, 8, false},
    [DUCKDB_TYPE_INTERVAL] = {"INTERVAL", DATUM_INTERVAL, 16, false},
    [DUCKDB_TYPE_VARCHAR] = {"VARCHAR", DATUM_TEXT, 16, false},
    [DUCKDB_TYPE_BLOB] = {"BLOB", DATUM_BYTES, 16, false},
    [DUCKDB_TYPE_LIST] = {"LIST", DATUM_LIST, 16, false},
    [DUCKDB_TYPE_STRUCT] = {"STRUCT", DATUM_RECORD, 0, false},
    [DUCKDB_TYPE_SQLNULL] = {"NULL", DATUM_INTEGER, 4, false},
    [DUCKDB_TYPE_ANY] = {"ANY", DATUM_INTEGER, 0, false},
};

_Static_assert(sizeof(duckdb_string_t) == 16 && sizeof(duckdb_list_entry) == sizeof(ListCell) &&
                   sizeof(duckdb_interval) == sizeof(Interval),
               "query/engine/vector.h knows how DuckDB lays out its values");

duckdb_logical_type chunk_type_named(Slice name)
{
    if (name.size > 2 && slice_is(slice_make(name.data + name.size - 2, 2), "[]")) {
        duckdb_logical_type element = chunk_type_named(slice_make(name.data, name.size - 2));
        duckdb_logical_type list = duck.create_list_type(element);

        duck.destroy_logical_type(&element);
        return list;
    }
    for (size_t id = 0; id < COUNT_OF(shapes); id++)
        if (shapes[id].name != NULL && slice_is(name, shapes[id].name))
            return duck.create_logical_type((duckdb_type)id);
    UNREACHABLE();
}

/* All but its children. */
static bool view_top(duckdb_vector vector, Vector *out, SqlError *err)
{
    duckdb_logical_type type = duck.vector_get_column_type(vector);
    duckdb_type id = duck.get_type_id(type);
    Shape shape = id < COUNT_OF(shapes) ? shapes[id] : (Shape){0};

    *out = (Vector){.kind = shape.kind,
                    .width = shape.width,
                    .is_unsigned = shape.is_unsigned,
                    .data = duck.vector_get_data(vector),
                    .validity = duck.vector_get_validity(vector),
                    .child_count = id == DUCKDB_TYPE_LIST};
    if (id == DUCKDB_TYPE_STRUCT)
        out->child_count = duck.struct_type_child_count(type);
    if (id == DUCKDB_TYPE_DECIMAL) {
        out->width = shapes[duck.decimal_internal_type(type)].width;
        out->scale = duck.decimal_scale(type);
    }
    duck.destroy_logical_type(&type);
    return shape.name != NULL || sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                                          "values of DuckDB's type %d are not supported", id);
}

static bool view(duckdb_vector vector, Arena *arena, Vector *out, SqlError *err)
{
    bool ok = view_top(vector, out, err);

    if (out->child_count > 0)
        out->children = ARENA_ARRAY(arena, Vector, out->child_count);
    for (size_t i = 0; ok && i < out->child_count; i++)
        ok = view(out->kind == DATUM_LIST ? duck.list_vector_get_child(vector)
                                          : duck.struct_vector_get_child(vector, i),
                  arena, &out->children[i], err);
    return ok;
}

bool chunk_view(duckdb_data_chunk chunk, size_t count, Arena *arena, Vector **out, SqlError *err)
{
    bool ok = true;

    *out = ARENA_ARRAY(arena, Vector, count);
    for (size_t i = 0; ok && i < count; i++)
        ok = view(duck.data_chunk_get_vector(chunk, i), arena, &(*out)[i], err);
    return ok;
}

void target_open(duckdb_vector vector, Arena *arena, Target *out)
{
    SqlError impossible;

    *out = (Target){.vector = vector};
    CHECK(view_top(vector, &out->view, &impossible));
    if (out->view.kind == DATUM_LIST) {
        out->elements = ARENA_NEW(arena, Target);
        target_open(duck.list_vector_get_child(vector), arena, out->elements);
    }
}

void target_set_null(Target *target, size_t row)
{
    if (target->view.validity == NULL) {
        duck.vector_ensure_validity_writable(target->vector);
        target->view.validity = duck.vector_get_validity(target->vector);
    }
    target->view.validity[row / 64] &= ~(UINT64_C(1) << row % 64);
}

static ListCell add_items(Target *list, const Datum *value)
{
    Target *elements = list->elements;
    ListCell cell = {duck.list_vector_get_size(list->vector), value->count};

    if (duck.list_vector_reserve(list->vector, cell.first + cell.count) != DuckDBSuccess)
        (void)memory_require(NULL);
    CHECK(duck.list_vector_set_size(list->vector, cell.first + cell.count) == DuckDBSuccess);
    elements->view.data = duck.vector_get_data(elements->vector); /* both may have moved */
    elements->view.validity = duck.vector_get_validity(elements->vector);
    for (size_t i = 0; i < cell.count; i++)
        target_set(elements, cell.first + i, &value->items[i]);
    return cell;
}

void target_set(Target *target, size_t row, const Datum *value)
{
    const Vector *view = &target->view;

    if (value->is_null) {
        target_set_null(target, row);
    } else if (view->kind == DATUM_TEXT || view->kind == DATUM_BYTES) {
        if (value->bytes.size >= UINT32_MAX)
            (void)memory_require(NULL);
        duck.unsafe_vector_assign_string_element_len(
            target->vector, row, value->bytes.size > 0 ? (const char *)value->bytes.data : "",
            value->bytes.size);
    } else if (view->kind == DATUM_LIST) {
        ((ListCell *)view->data)[row] = add_items(target, value);
    } else if (view->kind == DATUM_FLOAT) {
        ((float *)view->data)[row] = (float)value->real;
    } else if (view->width == sizeof(int64_t)) { /* every member starts with its lowest byte */
        memcpy((int64_t *)view->data + row, &value->decimal, sizeof(int64_t));
    } else {
        memcpy((uint8_t *)view->data + row * view->width, &value->decimal, view->width);
    }
}
