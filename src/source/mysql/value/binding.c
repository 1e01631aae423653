/* Chooses how each column is read, and checks that the log's columns are the table's. */
#include "source/mysql/value/binding.h"

#include "base/text.h"
#include "source/reject.h"

bool my_type_override(const MyColumn *column, Type wanted, Type *out, Error *err)
{
    unsigned kinds = my_cell_kinds(&column->type);
    char name[TYPE_TEXT_SIZE];

    if (wanted.is_list || (kinds >> wanted.kind & 1) == 0) {
        error_set(err, ERROR_USAGE, "the column's values cannot be held as %s",
                  type_format(wanted, name));
        return reject_hint_types(kinds, err);
    }
    *out = wanted;
    return true;
}

static MyBinding *create(const MyTable *table)
{
    MyBinding *binding = NEW(MyBinding);

    CHECK(table->base.schema.count == table->definition.count);
    (void)source_table_hold(&table->base);
    binding->table = table;
    binding->cells = ARENA_ARRAY(&binding->arena, MyCell, table->definition.count);
    return binding;
}

void my_binding_free(MyBinding *binding)
{
    if (binding == NULL)
        return;
    source_table_release(&binding->table->base);
    arena_free(&binding->arena);
    free(binding);
}

static bool finish(MyBinding *binding, bool ok, MyBinding **out)
{
    *out = ok ? binding : NULL;
    if (!ok)
        my_binding_free(binding);
    return ok;
}

/* NULL gives NULL. */
static bool find_charset(const MyServer *server, MyConnection *connection, const char *name,
                         const MyCharset **out, Error *err)
{
    *out = NULL;
    return name == NULL || my_charset_named(server->charsets, connection, name, out, err);
}

const char *my_copy_expressions(const MyServer *server, const MyTable *table, Arena *arena)
{
    Buffer list = {0};

    for (size_t i = 0; i < table->definition.count; i++)
        buffer_printf(&list, "%s%s", i > 0 ? ", " : "",
                      my_copy_expression(server->flavor, &table->definition.columns[i],
                                         &table->base.schema.fields[i], arena));
    const char *kept = arena_slice_text(arena, buffer_slice(&list));

    buffer_free(&list);
    return kept;
}

bool my_bind_copy(const MyServer *server, MyConnection *connection, const MyTable *table,
                  MyBinding **out, Error *err)
{
    MyBinding *binding = create(table);

    for (size_t i = 0; i < table->definition.count; i++) {
        const MyColumn *column = &table->definition.columns[i];
        const Field *field = &table->base.schema.fields[i];
        const MyCharset *charset;

        if (!find_charset(server, connection, my_copy_charset(server->flavor, column, field),
                          &charset, err))
            return finish(binding, false, out);
        binding->cells[i] = my_copy_cell(&column->type, charset, field);
    }
    return finish(binding, true, out);
}

/* As much of a type as the log tells, and as bears on how its values read. */
static MysqlType essence_of_defined(const MysqlType *type)
{
    MysqlType essence = {.kind = type->kind};

    switch (type->kind) {
    case MYSQL_INTEGER:
        return *type;
    case MYSQL_INET4:
        return (MysqlType){.kind = MYSQL_BINARY, .length = 4};
    case MYSQL_INET6:
    case MYSQL_UUID:
        return (MysqlType){.kind = MYSQL_BINARY, .length = 16};
    case MYSQL_BIT:
    case MYSQL_DECIMAL:
    case MYSQL_BINARY:
    case MYSQL_TIME:
    case MYSQL_DATETIME:
    case MYSQL_TIMESTAMP:
        essence.length = type->length;
        essence.scale = type->scale;
        return essence;
    default:
        return essence;
    }
}

static MysqlType essence_of_logged(const BinlogColumn *logged, bool is_binary)
{
    switch (logged->type) {
    case BINLOG_TYPE_TINY:
    case BINLOG_TYPE_SHORT:
    case BINLOG_TYPE_INT24:
    case BINLOG_TYPE_LONG:
    case BINLOG_TYPE_LONGLONG:
        return (MysqlType){
            .kind = MYSQL_INTEGER, .bits = 8U * logged->size, .is_unsigned = logged->is_unsigned};
    case BINLOG_TYPE_YEAR:
        return (MysqlType){.kind = MYSQL_YEAR};
    case BINLOG_TYPE_BIT:
        return (MysqlType){.kind = MYSQL_BIT, .length = logged->length};
    case BINLOG_TYPE_DECIMAL:
        return (MysqlType){.kind = MYSQL_DECIMAL, .length = logged->length, .scale = logged->scale};
    case BINLOG_TYPE_FLOAT:
        return (MysqlType){.kind = MYSQL_FLOAT};
    case BINLOG_TYPE_DOUBLE:
        return (MysqlType){.kind = MYSQL_DOUBLE};
    case BINLOG_TYPE_STRING:
        return is_binary ? (MysqlType){.kind = MYSQL_BINARY, .length = logged->length}
                         : (MysqlType){.kind = MYSQL_CHAR};
    case BINLOG_TYPE_VARCHAR:
    case BINLOG_TYPE_BLOB:
    case BINLOG_TYPE_COMPRESSED_VARCHAR:
    case BINLOG_TYPE_COMPRESSED_BLOB:
        return (MysqlType){.kind = is_binary ? MYSQL_BLOB : MYSQL_TEXT};
    case BINLOG_TYPE_JSON:
        return (MysqlType){.kind = MYSQL_JSON};
    case BINLOG_TYPE_ENUM:
        return (MysqlType){.kind = MYSQL_ENUM};
    case BINLOG_TYPE_SET:
        return (MysqlType){.kind = MYSQL_SET};
    case BINLOG_TYPE_DATE:
        return (MysqlType){.kind = MYSQL_DATE};
    case BINLOG_TYPE_TIME:
    case BINLOG_TYPE_OLD_TIME:
        return (MysqlType){.kind = MYSQL_TIME, .length = logged->scale};
    case BINLOG_TYPE_DATETIME:
    case BINLOG_TYPE_OLD_DATETIME:
        return (MysqlType){.kind = MYSQL_DATETIME, .length = logged->scale};
    case BINLOG_TYPE_TIMESTAMP:
    case BINLOG_TYPE_OLD_TIMESTAMP:
        return (MysqlType){.kind = MYSQL_TIMESTAMP, .length = logged->scale};
    case BINLOG_TYPE_GEOMETRY:
        return (MysqlType){.kind = MYSQL_GEOMETRY};
    case BINLOG_TYPE_VECTOR:
        break;
    }
    return (MysqlType){.kind = MYSQL_OTHER};
}

static bool match_type(const MyColumn *column, const BinlogColumn *logged, bool is_binary,
                       Arena *arena, Error *err)
{
    MysqlType ours = essence_of_defined(&column->type);
    MysqlType theirs = essence_of_logged(logged, is_binary);

    if (theirs.kind != MYSQL_OTHER && mysql_type_equal(&ours, &theirs))
        return true;
    theirs.has_length = theirs.length > 0;
    return error_set(err, ERROR_CONFLICT, "the log has the column %s as %s, and not as %s",
                     column->name, mysql_type_text(&theirs, arena),
                     mysql_type_text(&column->type, arena));
}

/* Labels that are no text count only by their number: each catalog prints them its own way. */
static bool match_labels(const MyColumn *column, const BinlogColumn *logged,
                         const MyCharset *charset, Error *err)
{
    TextList labels = column->type.labels;
    bool is_same = labels.count == 0 || labels.count == logged->label_count;
    Buffer text = {0};

    for (size_t i = 0; is_same && charset != my_charset_binary() && i < labels.count; i++) {
        text.size = 0;
        is_same = !my_charset_append(charset, logged->labels[i], &text) ||
                  my_labels_agree(buffer_text(&text), labels.items[i]);
    }
    buffer_free(&text);
    return is_same || error_set(err, ERROR_CONFLICT, "the log has other labels for the column %s",
                                column->name);
}

static const Slice *copy_labels(const BinlogColumn *logged, Arena *arena)
{
    Slice *labels = ARENA_ARRAY(arena, Slice, logged->label_count);

    for (size_t i = 0; i < logged->label_count; i++)
        labels[i] = arena_slice(arena, logged->labels[i]);
    return labels;
}

static bool bind_logged(const MyServer *server, MyConnection *connection, MyBinding *binding,
                        size_t at, BinlogColumn logged, Error *err)
{
    const MyColumn *column = &binding->table->definition.columns[at];
    const MyCharset *theirs = my_charset_binary();
    const MyCharset *ours;

    if (!find_charset(server, connection, column->charset, &ours, err) ||
        (logged.collation != 0 &&
         !my_charset_of_collation(server->charsets, connection, logged.collation, &theirs, err)) ||
        !match_type(column, &logged, theirs == my_charset_binary(), &binding->arena, err))
        return false;
    if (ours != NULL && ours != theirs)
        return error_set(err, ERROR_CONFLICT, "the log has the column %s in %s, and not in %s",
                         column->name, my_charset_name(theirs), my_charset_name(ours));
    if ((logged.key_place > 0) != (column->key_place > 0))
        return error_set(err, ERROR_CONFLICT, "the log has the column %s %s its key", column->name,
                         logged.key_place > 0 ? "in" : "outside");
    if (!match_labels(column, &logged, theirs, err))
        return false;
    logged.labels = copy_labels(&logged, &binding->arena);
    binding->cells[at] = my_log_cell(server->flavor, &column->type, ours, &logged,
                                     &binding->table->base.schema.fields[at]);
    return true;
}

static bool match_names(const MyDefinition *definition, const TableMap *map, Error *err)
{
    for (size_t i = 0; i < map->count; i++) {
        const char *name = map->columns[i].name;

        if (i < definition->count ? text_equal(name, definition->columns[i].name)
                                  : map->columns[i].may_be_hidden)
            continue;
        const MyColumn *found = my_definition_find(definition, name);

        if (found == NULL)
            return error_set(err, ERROR_CONFLICT, "the log has a column %s that it lacks", name);
        if ((size_t)(found - definition->columns) != i)
            return error_set(err, ERROR_CONFLICT, "the log has the column %s in another place",
                             name);
    }
    return map->count >= definition->count ||
           error_set(err, ERROR_CONFLICT, "the log lacks its column %s",
                     definition->columns[map->count].name);
}

bool my_bind_log(const MyServer *server, MyConnection *connection, const MyTable *table,
                 const TableMap *map, MyBinding **out, Error *err)
{
    MyBinding *binding = create(table);
    bool ok = match_names(&table->definition, map, err);

    for (size_t i = 0; ok && i < table->definition.count; i++)
        ok = bind_logged(server, connection, binding, i, map->columns[i], err);
    return finish(binding, ok, out);
}
