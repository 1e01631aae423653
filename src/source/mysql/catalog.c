/* Names are listed first, which opens no table, and only the selected are asked about. */
#include "source/mysql/catalog.h"

#include "base/log.h"
#include "base/text.h"
#include "source/mysql/catalog/reading.h"

enum {
    BATCH_MAX = 500 /* of the names in one query */
};

static bool list_names(MyCatalog *catalog, MyReading *reading, Buffer *spaces, Error *err)
{
    MyRows rows;

    if (!my_query(reading->connection, &reading->scratch, 2, &rows, err,
                  "select table_schema, table_name from information_schema.tables "
                  "where table_schema in (%s)",
                  buffer_text(spaces)))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        MyName name = my_reading_name(reading, &rows.cells[2 * i]);

        if (my_choice_may_have(reading->server, name.space))
            LIST_PUSH(&catalog->names, my_name_copy(name, &catalog->arena));
    }
    return true;
}

/* Where a server compares in any case, Shop and shop would each list the tables of both. */
static void sort_names(MyCatalog *catalog)
{
    MyName *names = catalog->names.items;
    size_t kept = 0;

    if (catalog->names.count > 0)
        qsort(names, catalog->names.count, sizeof *names, my_choice_by_name);
    for (size_t i = 0; i < catalog->names.count; i++)
        if (kept == 0 || my_name_compare(names[kept - 1], names[i]) != 0)
            names[kept++] = names[i];
    catalog->names.count = kept;
}

static bool read_names(MyCatalog *catalog, MyReading *reading, Error *err)
{
    Buffer spaces = {0};
    size_t listed = 0;
    MyRows rows = {0};
    bool ok = my_query(reading->connection, &reading->scratch, 2, &rows, err,
                       "select schema_name, '' from information_schema.schemata");

    for (size_t i = 0; ok && i < rows.count; i++) {
        const char *space = my_reading_name(reading, &rows.cells[2 * i]).space;

        if (my_choice_may_have(reading->server, space))
            buffer_printf(&spaces, "%s%s", listed++ > 0 ? ", " : "",
                          my_quote_text(&reading->scratch, space));
        if (listed == BATCH_MAX || (listed > 0 && i + 1 == rows.count)) {
            ok = list_names(catalog, reading, &spaces, err);
            spaces.size = listed = 0;
        }
    }
    buffer_free(&spaces);
    sort_names(catalog);
    return ok;
}

static bool wants(MyCatalog *catalog, const MyServer *server, MyName table)
{
    if (!my_catalog_selects(server, table))
        return false;
    if (!my_choice_is_working_table(table, catalog->names.items, catalog->names.count) ||
        my_choice_names(server, table))
        return true;
    LIST_PUSH(&catalog->working, table);
    return false;
}

/* One that is asked for by name stays, to be refused. */
static bool is_table(const MyServer *server, const MyFinding *finding)
{
    return !finding->is_gone &&
           (!finding->is_rowless || my_choice_names(server, finding->definition.table));
}

static bool read_batch(MyCatalog *catalog, MyReading *reading, MyLineage **lineage,
                       MyFinding *findings, size_t count, Error *err)
{
    const MyServer *server = reading->server;
    bool has_log = server->options->wants_stream && server->flavor != MY_FLAVOR_TIDB;

    arena_reset(&reading->scratch);
    if (!my_details_read(reading, findings, count, err) ||
        (has_log && !my_ancestors_read(reading, lineage, findings, count, err)))
        return false;
    for (size_t i = 0; i < count; i++)
        if (is_table(server, &findings[i]))
            LIST_PUSH(&catalog->tables, findings[i].definition);
    return true;
}

static bool read_tables(MyCatalog *catalog, MyReading *reading, Error *err)
{
    MyFinding *findings = NEW_ARRAY(MyFinding, BATCH_MAX);
    MyLineage *lineage = NULL;
    size_t count = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < catalog->names.count; i++) {
        if (wants(catalog, reading->server, catalog->names.items[i]))
            findings[count++] = (MyFinding){.definition.table = catalog->names.items[i]};
        if (count == BATCH_MAX || (count > 0 && i + 1 == catalog->names.count)) {
            ok = read_batch(catalog, reading, &lineage, findings, count, err);
            count = 0;
        }
    }
    my_lineage_free(lineage);
    free(findings);
    return ok;
}

bool my_catalog_read(MyCatalog *catalog, const MyServer *server, MyConnection *connection,
                     Error *err)
{
    MyReading reading = {server, connection, .arena = &catalog->arena};

    my_catalog_free(catalog);
    bool ok = my_reading_begin(&reading, err) && read_names(catalog, &reading, err) &&
              read_tables(catalog, &reading, err);

    my_reading_end(&reading);
    return ok || error_wrap(err, "reading the catalog");
}

bool my_catalog_read_table(const MyServer *server, MyConnection *connection, MyName table,
                           Arena *arena, MyDefinition *out, Error *err)
{
    MyReading reading = {server, connection, .arena = arena};
    MyFinding finding = {.definition.table = my_name_copy(table, arena)};
    bool ok = my_reading_begin(&reading, err) && my_details_read(&reading, &finding, 1, err);

    my_reading_end(&reading);
    if (!ok)
        return error_wrap(err, "reading the catalog");
    *out = finding.definition;
    return is_table(server, &finding) ||
           error_set(err, ERROR_NOT_FOUND, "there is no table %s.%s", table.space, table.name);
}

void my_catalog_free(MyCatalog *catalog)
{
    free(catalog->tables.items);
    free(catalog->names.items);
    free(catalog->working.items);
    arena_free(&catalog->arena);
    *catalog = (MyCatalog){0};
}

const MyDefinition *my_catalog_find(const MyCatalog *catalog, MyName table)
{
    if (catalog->tables.count == 0)
        return NULL;
    return bsearch(&table, catalog->tables.items, catalog->tables.count, sizeof(MyDefinition),
                   my_choice_by_name);
}

static bool matches(const char *pattern, MyName table)
{
    char *label = text_format("%s.%s", table.space, table.name);
    bool is_matched = text_matches(pattern, label);

    free(label);
    return is_matched;
}

static bool matches_any(const MyCatalog *catalog, const char *pattern)
{
    for (size_t i = 0; i < catalog->names.count; i++)
        if (matches(pattern, catalog->names.items[i]))
            return true;
    return false;
}

static bool matches_mirrored(const MyCatalog *catalog, const char *pattern)
{
    for (size_t i = 0; i < catalog->tables.count; i++)
        if (matches(pattern, catalog->tables.items[i].table))
            return true;
    return false;
}

bool my_catalog_check_patterns(const MyCatalog *catalog, const MyServer *server, Error *err)
{
    TextList include = server->options->selection->include;
    const char *database = include.count == 0 ? server->address.database : NULL;
    Arena arena = {0};

    for (size_t i = 0; i < include.count; i++) {
        if (matches_any(catalog, include.items[i]))
            continue;
        error_set(err, ERROR_USAGE, "--tables has %s, which matches no table that %s may see",
                  include.items[i], server->account);
        return error_hint(err, "write database.table, in the letter case that the server stores; "
                               "or GRANT SELECT on it");
    }
    if (catalog->tables.count > 0)
        return true;
    error_set(err, ERROR_USAGE, "there is no table to mirror%s%s",
              database ? " in the database " : "", database ? database : "");
    error_hint(err,
               "check the database in --source, --tables and --exclude-tables; or run: GRANT "
               "SELECT ON %s.* TO %s",
               database ? my_quote_name(&arena, database) : "*", server->account);
    arena_free(&arena);
    return false;
}

void my_catalog_give_notices(const MyCatalog *catalog, const MyServer *server)
{
    const Selection *selection = server->options->selection;

    for (size_t i = 0; i < catalog->working.count; i++)
        log_info("%s.%s is left out, as a working table of gh-ost or pt-online-schema-change; to "
                 "mirror it, name it in --tables",
                 catalog->working.items[i].space, catalog->working.items[i].name);
    for (size_t i = 0; i < selection->exclude.count; i++)
        if (!matches_any(catalog, selection->exclude.items[i]))
            log_warn("--exclude-tables has %s, which matches no table of the selected databases",
                     selection->exclude.items[i]);
    for (size_t i = 0; i < selection->option_count; i++)
        if (!matches_mirrored(catalog, selection->options[i].pattern))
            log_warn("table-options has %s, which matches no mirrored table",
                     selection->options[i].pattern);
}
