/* Drives one table through the format seam: table_shell KIND WAREHOUSE CACHE PIPELINE [URI]. Each
 * line of input is a JSON request, and is answered by a line: {"snapshot", "ids"}, with the field
 * ids that the table had at its opening, or {"error", "is_retry"}.
 *
 *   {"do": "create", "name", "schema": Iceberg's JSON, "key": names, as JSON text}
 *   {"do": "open", "name"}
 *   {"do": "evolve", "schema", "key"}
 *   {"do": "apply", "changes": [["insert", "update" or "delete", VALUE...]]}
 *   {"do": "clear"}
 *   {"do": "commit", "source-columns", "state"}    with "seals": false, of no delta
 *
 * A decimal is given unscaled, and a struct as an object with a member at least, and an unchanged
 * value as {}. */
#include <stdio.h>

#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/source_columns.h"
#include "support/single_commit.h"

typedef struct {
    Arena arena;
    Lake *lake;
    Table *table;
    Schema schema; /* of the changes */
} Shell;

static void append_value(Column *column, const json_t *json) /* NOLINT(misc-no-recursion) */
{
    Int128 number = json_integer_value(json);
    double wide = json_number_value(json);
    float narrow = (float)wide;

    if (json == NULL || json_is_null(json)) {
        column_append_absent(column, VALUE_NULL);
    } else if (json_is_object(json) && json_object_size(json) == 0) {
        column_append_absent(column, VALUE_UNCHANGED);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            append_value(&column->members[i],
                         json_object_get(json, column->type.members->fields[i].name));
        column_end_struct(column);
    } else if (column->elements != NULL) {
        for (size_t i = 0; i < json_array_size(json); i++)
            append_value(column->elements, json_array_get(json, i));
        column_end_value(column);
    } else if (column->width == 0) {
        buffer_append_text(&column->values, json_string_value(json));
        column_end_value(column);
    } else if (column->type.kind == TYPE_FLOAT) {
        column_append_fixed(column, &narrow, sizeof narrow);
    } else if (column->type.kind == TYPE_DOUBLE) {
        column_append_fixed(column, &wide, sizeof wide);
    } else {
        column_append_fixed(column, &number, column->width);
    }
}

static bool apply(Shell *shell, const json_t *list, Error *err)
{
    ApplyReport report = {0};
    ChangeBatch changes;

    changes_init(&changes, &shell->schema);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *change = json_array_get(list, i);
        const char *verb = json_string_value(json_array_get(change, 0));

        for (size_t column = 0; column < shell->schema.count; column++)
            append_value(&changes.rows.columns[column], json_array_get(change, column + 1));
        batch_end_row(&changes.rows);
        buffer_append_byte(&changes.kinds, text_equal(verb, "insert")   ? CHANGE_INSERT
                                           : text_equal(verb, "update") ? CHANGE_UPDATE
                                                                        : CHANGE_DELETE);
    }
    bool ok = table_apply(shell->table, &changes, &report, err);

    changes_free(&changes);
    return ok && (report.missing_rows == 0 || error_set(err, ERROR_FATAL, "a row is missing"));
}

static bool commit(Shell *shell, const json_t *request, Error *err)
{
    static const char *const names[] = {NOTE_SOURCE_COLUMNS, NOTE_STATE};
    Property notes[COUNT_OF(names)];
    StampUpdate update = {"0/1", "source", {notes, 0}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (json_text_at(request, names[i]) != NULL)
            notes[update.notes.count++] = (Property){names[i], json_text_at(request, names[i])};
    bool seals = !json_is_false(json_object_get(request, "seals"));
    TableDelta *delta = NULL;
    bool ok = (!seals || table_seal(shell->table, &delta, err)) &&
              commit_to_table(shell->lake, shell->table, delta, &update, err);

    table_delta_free(delta);
    return ok;
}

static bool take_schema(Shell *shell, const json_t *request, Error *err)
{
    return schema_json_parse(json_object_get(request, "schema"), &shell->arena, &shell->schema,
                             err) &&
           schema_json_mark_key_columns(json_text_at(request, "key"), &shell->schema, err);
}

static bool serve(Shell *shell, const json_t *request, Error *err)
{
    const char *verb = json_text_at(request, "do");
    TableName name = {"public", json_text_at(request, "name")};

    if (text_equal(verb, "apply"))
        return apply(shell, json_object_get(request, "changes"), err);
    if (text_equal(verb, "evolve"))
        return take_schema(shell, request, err) &&
               table_evolve(shell->table, &shell->schema, &(Arrangement){0}, err);
    if (text_equal(verb, "clear"))
        return table_clear(shell->table, err);
    if (text_equal(verb, "commit"))
        return commit(shell, request, err);
    table_close(shell->table);
    shell->table = NULL;
    if (text_equal(verb, "create"))
        return take_schema(shell, request, err) &&
               lake_create_table(shell->lake, name, TABLE_OWNED, &shell->schema, (Properties){0},
                                 &shell->table, err);
    CHECK(text_equal(verb, "open"));
    if (!lake_open_table(shell->lake, name, TABLE_OWNED, &shell->table, err))
        return false;
    shell->schema = schema_copy(table_schema(shell->table), &shell->arena);
    return true;
}

static json_t *describe(const Table *table)
{
    const Schema *schema = table_schema(table);
    json_t *ids = json_build("[]");

    for (size_t i = 0; i < schema->count; i++)
        json_build_append(ids, json_integer(schema->fields[i].id));
    return json_build("{s:I, s:o}", "snapshot", (json_int_t)table_snapshot_id(table), "ids", ids);
}

static void answer(Shell *shell, const char *text)
{
    json_t *request = json_loads(text, 0, NULL);
    Buffer line = {0};
    Error err;
    json_t *reply = serve(shell, request, &err)
                        ? describe(shell->table)
                        : json_build("{s:o, s:b}", "error", json_build_text(err.message),
                                     "is_retry", err.kind == ERROR_RETRY);

    json_build_dump(reply, &line);
    CHECK(puts(buffer_text(&line)) >= 0 && fflush(stdout) == 0);
    buffer_free(&line);
    json_decref(reply);
    json_decref(request);
}

static void run(const LakeOptions *options)
{
    Shell shell = {0};
    char *line = NULL;
    size_t capacity = 0;
    Flag cancel;
    Error err;

    CHECK(flag_init(&cancel, &err) && lake_open(options, &shell.lake, &err));
    lake_set_cancel(shell.lake, &cancel);
    while (getline(&line, &capacity, stdin) > 0)
        answer(&shell, line);
    free(line);
    table_close(shell.table);
    lake_close(shell.lake);
    flag_destroy(&cancel);
    arena_free(&shell.arena);
}

int main(int argc, char **argv)
{
    CHECK(argc == 5 || argc == 6);
    Patience patience = {.limit_ms = 60000};
    LakeOptions options = {.catalog.uri = argv[5],
                           .patience = &patience,
                           .pipeline = argv[4],
                           .cache_folder = argv[3],
                           .target_file_bytes = 128 * MIB,
                           .work_bytes = 16 * MIB,
                           .background = pool_create("background", 1)};
    Error err;

    if (options.catalog.uri != NULL)
        options.catalog.kind = text_equal(argv[1], "rest") ? CATALOG_REST : CATALOG_GLUE;
    CHECK(store_open(
        &(StoreOptions){argv[2], .is_roaming = options.catalog.uri != NULL, .patience = &patience},
        &options.store, &err));
    run(&options);
    pool_free(options.background);
    store_close(options.store);
    return 0;
}
