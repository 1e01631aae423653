/* Drives a ledger on the warehouse argv[1], with the REST catalog at argv[2] if there is one. Each
 * line of input is a JSON request, and is answered by a line: the table's state, or {"error",
 * "kind", "hint"}.
 *
 *   {"do": "create", "space", "name", "schema": Iceberg's JSON, "merges": as commits go on}
 *   {"do": "open", "space", "name"}      also checks the history, and claims
 *   {"do": "refresh"}
 *   {"do": "list"}                       adds "files": [[content, location, rows, sequence number]]
 *                                        and their "partitions", as lists of bytes
 *   {"do": "commit", "position", "files": [FILE], "removed": [[location, a vector's target]],
 *    "removes_all", "keeps_rows", "merges", "schema", "arrangement"}
 *   {"do": "aside", "expired": [id]}     and a change as above
 *
 * An arrangement has "deletes", "partitioning" and "order", the last two as Iceberg's fields.
 *
 * FILE has "location", "rows" and "bytes", perhaps a "sequence_number", and perhaps a "spec" and
 * its "values". Then it has "targets": [least, greatest], or "vectors": [{"target", "rows",
 * "offset", "bytes", "spec", "values"}], or "columns": [{"nulls", "nans", "least", "greatest"}],
 * with the bounds as lists of bytes. With "is_keys" it holds equality deletes by the first column.
 */
#include <stdio.h>

#include "base/text.h"
#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/metadata/schema_json.h"
#include "lake/iceberg/metadata/terms_json.h"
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

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static Slice bytes_of(const json_t *list, Arena *arena)
{
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, json_array_size(list));

    for (size_t i = 0; i < json_array_size(list); i++)
        bytes[i] = (uint8_t)json_integer_value(json_array_get(list, i));
    return slice_make(bytes, json_array_size(list));
}

static Terms terms_at(const json_t *object, const char *key, Arena *arena)
{
    const json_t *fields = json_object_get(object, key);
    Terms terms = {0};

    CHECK(fields == NULL || terms_json_parse(fields, arena, &terms));
    return terms;
}

/* A value is null, a number, or a list of bytes. */
static Slice parse_partition(const json_t *json, Arena *arena)
{
    Terms spec = terms_at(json, "spec", arena);
    Buffer bytes = {0};

    partition_start(&bytes, spec, 0);
    for (size_t i = 0; i < spec.count; i++) {
        const json_t *value = json_array_get(json_object_get(json, "values"), i);

        partition_add(&bytes, (Scalar){json_is_null(value), json_integer_value(value),
                                       json_real_value(value), bytes_of(value, arena)});
    }
    Slice partition = arena_slice(arena, buffer_slice(&bytes));

    buffer_free(&bytes);
    return partition;
}

static const NewVector *parse_vectors(const json_t *list, Arena *arena)
{
    NewVector *vectors = ARENA_ARRAY(arena, NewVector, json_array_size(list));

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);

        vectors[i] = (NewVector){text_at(json, "target"),
                                 parse_partition(json, arena),
                                 number_at(json, "rows"),
                                 {number_at(json, "offset"), number_at(json, "bytes")}};
    }
    return vectors;
}

static NewFile parse_file(const json_t *json, Schema schema, Arena *arena)
{
    const json_t *vectors = json_object_get(json, "vectors");
    Content of_rows = is_set(json, "is_keys") ? CONTENT_EQUALITY_DELETES : CONTENT_DATA;
    const json_t *targets = json_object_get(json, "targets");
    const json_t *list = json_object_get(json, "columns");
    ParquetColumnSummary *columns = ARENA_ARRAY(arena, ParquetColumnSummary, json_array_size(list));

    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *column = json_array_get(list, i);

        columns[i] = (ParquetColumnSummary){
            .null_count = number_at(column, "nulls"),
            .nan_count = number_at(column, "nans"),
            .has_bounds = json_object_get(column, "least") != NULL,
            .least = bytes_of(json_object_get(column, "least"), arena),
            .greatest = bytes_of(json_object_get(column, "greatest"), arena),
        };
    }
    return (NewFile){
        .content = targets != NULL ? CONTENT_POSITION_DELETES : of_rows,
        .location = text_at(json, "location"),
        .summary = {number_at(json, "rows"), number_at(json, "bytes"), columns, NULL, 0},
        .first_target = json_string_value(json_array_get(targets, 0)),
        .last_target = json_string_value(json_array_get(targets, 1)),
        .schema = {schema.fields, json_array_size(list)},
        .partition = parse_partition(json, arena),
        .sequence_number = (int64_t)number_at(json, "sequence_number"),
        .vectors = parse_vectors(vectors, arena),
        .vector_count = json_array_size(vectors),
    };
}

static bool find_removed(Shell *shell, const json_t *list, FileChange *change, Error *err)
{
    FileListing listing = {0};

    if (json_array_size(list) > 0 &&
        !ledger_list_files(shell->ledger, &shell->arena, &listing, err))
        return false;
    change->removed = listing.files;
    for (size_t i = 0; i < listing.count; i++) {
        LiveFile file = listing.files[i];
        json_t *name =
            json_build("[s, s?]", file.location, live_file_is_vector(&file) ? file.target : NULL);

        for (size_t j = 0; j < json_array_size(list); j++)
            if (json_equal(name, json_array_get(list, j)))
                listing.files[change->removed_count++] = file;
        json_decref(name);
    }
    CHECK(change->removed_count == json_array_size(list));
    return true;
}

static const Arrangement *parse_arrangement(const json_t *json, Arena *arena)
{
    if (json == NULL)
        return NULL;
    Arrangement *arrangement = ARENA_NEW(arena, Arrangement);

    CHECK(delete_kind_parse(text_at(json, "deletes"), &arrangement->deletes));
    arrangement->partitioning = terms_at(json, "partitioning", arena);
    arrangement->order = terms_at(json, "order", arena);
    return arrangement;
}

static bool parse_change(Shell *shell, const json_t *request, FileChange *out, Error *err)
{
    Arena *arena = &shell->arena;
    const json_t *list = json_object_get(request, "files");
    const json_t *columns = json_object_get(request, "schema");
    NewFile *files = ARENA_ARRAY(arena, NewFile, json_array_size(list));
    Schema *schema = ARENA_NEW(arena, Schema);

    *schema = ledger_committed_schema(shell->ledger, arena);
    if (columns != NULL && !schema_json_parse(columns, arena, schema, err))
        return false;
    *out = (FileChange){
        .removes_all = is_set(request, "removes_all"),
        .files = files,
        .count = json_array_size(list),
        .schemas = schema,
        .schema_count = columns != NULL,
        .arrangement = parse_arrangement(json_object_get(request, "arrangement"), arena),
        .keeps_rows = is_set(request, "keeps_rows"),
        .merges_manifests = is_set(request, "merges"),
    };
    for (size_t i = 0; i < out->count; i++)
        files[i] = parse_file(json_array_get(list, i), *schema, arena);
    return find_removed(shell, json_object_get(request, "removed"), out, err);
}

static bool commit(Shell *shell, const json_t *request, Error *err)
{
    FileChange change;

    if (!parse_change(shell, request, &change, err))
        return false;
    bool has_change = change.count + change.removed_count + change.schema_count > 0 ||
                      change.removes_all || change.merges_manifests || change.arrangement != NULL;

    if (text_equal(text_at(request, "do"), "commit"))
        return commit_to_ledger(shell->ledger, has_change ? &change : NULL,
                                &(StampUpdate){.position = text_at(request, "position")}, err);
    const json_t *list = json_object_get(request, "expired");
    int64_t *ids = ARENA_ARRAY(&shell->arena, int64_t, json_array_size(list));
    SideCommit side = {.change = has_change ? &change : NULL, .expired = ids};

    for (; side.expired_count < json_array_size(list); side.expired_count++)
        ids[side.expired_count] = json_integer_value(json_array_get(list, side.expired_count));
    return ledger_commit_aside(shell->ledger, &side, err);
}

static json_t *partitions_json(const FileListing *listing)
{
    json_t *partitions = json_build("{}");

    for (size_t i = 0; i < listing->count; i++) {
        const LiveFile *file = &listing->files[i];
        json_t *bytes = json_build("[]");

        for (size_t j = 0; j < file->partition.size; j++)
            json_build_append(bytes, json_integer(file->partition.data[j]));
        json_build_set(partitions, file->location, bytes);
    }
    return partitions;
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
    json_build_set(reply, "partitions", partitions_json(&listing));
    return true;
}

static bool serve(Shell *shell, const json_t *request, json_t *reply, Error *err)
{
    const char *verb = text_at(request, "do");
    TableName name = {text_at(request, "space"), text_at(request, "name")};
    Schema schema;

    if (text_equal(verb, "commit") || text_equal(verb, "aside"))
        return commit(shell, request, err);
    if (text_equal(verb, "refresh"))
        return ledger_refresh(shell->ledger, err);
    if (text_equal(verb, "list"))
        return list_files(shell, reply, err);
    ledger_close(shell->ledger);
    shell->ledger = NULL;
    shell->options.merges_manifests = is_set(request, "merges");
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
                           : err.kind == ERROR_CONFLICT ? "conflict"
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
    CatalogOptions catalog = {0};
    Patience patience = {0};
    char *line = NULL;
    size_t capacity = 0;
    Error err;

    if (argc == 3)
        catalog = (CatalogOptions){.kind = CATALOG_REST, .uri = argv[2]};
    CHECK((argc == 2 || argc == 3) &&
          store_open(&(StoreOptions){.warehouse = argv[1]}, &shell.options.store, &err) &&
          catalog_open(&catalog, shell.options.store, &patience, &shell.options.catalog, &err));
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
