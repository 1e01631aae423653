/* Drives a ledger on the warehouse argv[1]. Each line of input is a JSON request, and is answered
 * by a line: the table's state, or {"error", "kind", "hint"}.
 *
 *   {"do": "create", "space", "name", "schema": Iceberg's JSON}
 *   {"do": "open", "space", "name"}      also checks the history, and claims
 *   {"do": "list"}                       adds "files": [[content, location, rows, sequence number]]
 *   {"do": "commit", "position", "removes_all", "files": [FILE]}
 *
 * FILE has "location", "rows" and "bytes", and either "targets": [least, greatest] or "columns":
 * [{"nulls", "nans", "least", "greatest"}], with the bounds as lists of bytes. */
#include <stdio.h>

#include "base/text.h"
#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "support/single_commit.h"

typedef struct {
    LedgerOptions options;
    Ledger *ledger;
    Arena arena; /* for one request */
} Shell;

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static uint64_t number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static Slice bytes_at(const json_t *object, const char *key, Arena *arena)
{
    const json_t *list = json_object_get(object, key);
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, json_array_size(list));

    for (size_t i = 0; i < json_array_size(list); i++)
        bytes[i] = (uint8_t)json_integer_value(json_array_get(list, i));
    return slice_make(bytes, json_array_size(list));
}

static NewFile parse_file(const json_t *json, Arena *arena)
{
    const json_t *targets = json_object_get(json, "targets");
    const json_t *list = json_object_get(json, "columns");
    ParquetColumnSummary *columns = ARENA_ARRAY(arena, ParquetColumnSummary, json_array_size(list));

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *column = json_array_get(list, i);

        columns[i] = (ParquetColumnSummary){
            .null_count = number_at(column, "nulls"),
            .nan_count = number_at(column, "nans"),
            .has_bounds = json_object_get(column, "least") != NULL,
            .least = bytes_at(column, "least", arena),
            .greatest = bytes_at(column, "greatest", arena),
        };
    }
    return (NewFile){
        .content = targets != NULL ? CONTENT_POSITION_DELETES : CONTENT_DATA,
        .location = text_at(json, "location"),
        .summary = {number_at(json, "rows"), number_at(json, "bytes"), columns, NULL, 0},
        .first_target = json_string_value(json_array_get(targets, 0)),
        .last_target = json_string_value(json_array_get(targets, 1)),
    };
}

static bool commit(Shell *shell, const json_t *request, Error *err)
{
    const json_t *list = json_object_get(request, "files");
    NewFile *files = ARENA_ARRAY(&shell->arena, NewFile, json_array_size(list));
    FileChange change = {.removes_all = json_is_true(json_object_get(request, "removes_all")),
                         .files = files,
                         .count = json_array_size(list)};

    for (size_t i = 0; i < change.count; i++) {
        files[i] = parse_file(json_array_get(list, i), &shell->arena);
        files[i].schema = *ledger_schema(shell->ledger);
    }
    return commit_to_ledger(shell->ledger, change.count > 0 || change.removes_all ? &change : NULL,
                            &(StampUpdate){.position = text_at(request, "position")}, err);
}

static bool list_files(Shell *shell, json_t *reply, Error *err)
{
    FileListing listing;

    if (!ledger_list_files(shell->ledger, &shell->arena, &listing, err))
        return false;
    json_t *list = json_build("[]");
    const LiveFile *files = listing.files;

    for (size_t i = 0; i < listing.count; i++)
        json_build_append(list, json_build("[i, s, I, I]", files[i].content, files[i].location,
                                           (json_int_t)files[i].row_count,
                                           (json_int_t)files[i].sequence_number));
    json_build_set(reply, "files", list);
    return true;
}

static bool serve(Shell *shell, const json_t *request, json_t *reply, Error *err)
{
    const char *verb = text_at(request, "do");
    TableName name = {text_at(request, "space"), text_at(request, "name")};
    Schema schema;

    if (text_equal(verb, "commit"))
        return commit(shell, request, err);
    if (text_equal(verb, "list"))
        return list_files(shell, reply, err);
    ledger_close(shell->ledger);
    shell->ledger = NULL;
    if (text_equal(verb, "create"))
        return schema_json_parse(json_object_get(request, "schema"), &shell->arena, &schema, err) &&
               ledger_create(&shell->options, name, TABLE_OWNED, &schema, (Properties){0},
                             &shell->ledger, err);
    CHECK(text_equal(verb, "open"));
    return ledger_open(&shell->options, name, TABLE_OWNED, &shell->ledger, err) &&
           ledger_check_history(shell->ledger, err) && ledger_claim(shell->ledger, err);
}

static void answer(Shell *shell, const json_t *request)
{
    json_t *reply = json_build("{}");
    Buffer line = {0};
    Error err;

    if (serve(shell, request, reply, &err)) {
        const char *position = ledger_stamp(shell->ledger).position;

        json_build_set(reply, "location", json_build_text(ledger_location(shell->ledger)));
        json_build_set(reply, "snapshot", json_integer(ledger_snapshot_id(shell->ledger)));
        json_build_set(reply, "position", position ? json_build_text(position) : json_null());
    } else {
        const char *kind = err.kind == ERROR_RETRY      ? "retry"
                           : err.kind == ERROR_DECISION ? "decision"
                           : err.kind == ERROR_GAP      ? "gap"
                                                        : "other";

        json_build_set(reply, "error", json_build_text(err.message));
        json_build_set(reply, "kind", json_build_text(kind));
        json_build_set(reply, "hint", json_build_text(err.hint));
    }
    json_build_dump(reply, &line);
    CHECK(puts(buffer_text(&line)) >= 0 && fflush(stdout) == 0);
    buffer_free(&line);
    json_decref(reply);
    arena_reset(&shell->arena);
}

int main(int argc, char **argv)
{
    Shell shell = {.options.pipeline = "main"};
    char *line = NULL;
    size_t capacity = 0;
    Error err;

    CHECK(argc == 2 &&
          store_open(&(StoreOptions){.warehouse = argv[1]}, &shell.options.store, &err) &&
          catalog_open(&(CatalogOptions){0}, shell.options.store, NULL, &shell.options.catalog,
                       &err));
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *request = json_loads(line, 0, NULL);

        answer(&shell, request);
        json_decref(request);
    }
    free(line);
    arena_free(&shell.arena);
    ledger_close(shell.ledger);
    catalog_close(shell.options.catalog);
    store_close(shell.options.store);
    return 0;
}
