/* The script is meant to be saved and run again, so its times are relative. No comment in it holds
 * a name, a quote or a semicolon, since clients split scripts in crude ways. */
#include "maintain/spark_sql.h"

#include <inttypes.h>

#include "base/text.h"
#include "store/file_location.h"

typedef struct {
    const Workshop *workshop;
    SparkOptions options;
    Buffer *out;
} Script;

static const char preface[] =
    "-- Maintenance of Iceberg tables that walberg writes. It may run while sync does.\n"
    "-- A rewrite commits what it can: files that lose rows meanwhile stay as they are.\n"
    "-- Expiry comes first, so that it spares the snapshots of the last checkpoint. It knows\n"
    "-- neither older checkpoints nor --removal-delay, and nothing here applies "
    "--retain-changes.\n";

static const char unsafe_preface[] =
    "-- But STOP sync first for this lake: with the Hadoop catalog on S3, a commit by Spark can\n"
    "-- overwrite one by walberg.\n";

static const char rival_preface[] =
    "-- It has no rewrite_manifests: sync merges them itself, which would make that fail. With\n"
    "-- --maintenance off, sync leaves them and the files to Spark. Print this again then.\n";

static void append_identifier(Buffer *out, Slice name)
{
    buffer_append_byte(out, '`');
    for (size_t i = 0; i < name.size; i++) {
        if (name.data[i] == '`')
            buffer_append_byte(out, '`');
        buffer_append_byte(out, name.data[i]);
    }
    buffer_append_byte(out, '`');
}

static void append_string(Buffer *out, Slice text)
{
    buffer_append_byte(out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];

        if (byte < ' ' || byte == 0x7F || strchr("'\"\\;", byte) != NULL)
            buffer_printf(out, "\\u%04X", byte);
        else
            buffer_append_byte(out, byte);
    }
    buffer_append_byte(out, '\'');
}

static void append_levels(Buffer *out, const char *levels, const char *separators)
{
    do {
        size_t size = strcspn(levels, separators);

        buffer_append_byte(out, '.');
        append_identifier(out, (Slice){(const uint8_t *)levels, size});
        levels += size;
    } while (*levels++ != '\0');
}

static const char *last_two_folders(const char *location)
{
    const char *start = location + strlen(location);

    for (unsigned slashes = 0; start > location; start--)
        if (start[-1] == '/' && ++slashes == 2)
            break;
    return start;
}

/* Spark's Hadoop catalog knows a table by its folders, in which some characters are escaped. */
static void append_name(const Script *script, TableName name, const Table *table, Buffer *out)
{
    CatalogKind kind = script->workshop->config->catalog.kind;
    Buffer full = {0};

    append_identifier(&full, slice_of_text(script->options.catalog));
    if (kind == CATALOG_HADOOP) {
        append_levels(&full, last_two_folders(table_location(table)), "/");
    } else {
        append_levels(&full, name.space, kind == CATALOG_REST ? "." : "");
        append_levels(&full, name.name, "");
    }
    append_string(out, buffer_slice(&full));
    buffer_free(&full);
}

static void begin_call(const Script *script, const char *procedure, Buffer *name)
{
    Buffer *out = script->out;

    buffer_append_text(out, "CALL ");
    append_identifier(out, slice_of_text(script->options.catalog));
    buffer_printf(out, ".system.%s(\n  table => %s", procedure, buffer_text(name));
}

/* Spark 4.0 fails on an argument that subtracts an interval. */
static void append_age(Buffer *out, int64_t age_ms)
{
    buffer_printf(
        out,
        ",\n  older_than => timestamp_seconds(unix_seconds(current_timestamp()) - %" PRId64 ")",
        (age_ms + 999) / 1000);
}

static void append_removals(const Script *script, const Table *table, Buffer *name)
{
    const PipelineConfig *config = script->workshop->config;
    Buffer *out = script->out;

    /* A table commits before the checkpoint does, so that may still name the one before. */
    begin_call(script, "expire_snapshots", name);
    append_age(out, config->retain_snapshots_ms);
    buffer_append_text(out, ",\n  retain_last => 2);\n");

    begin_call(script, "remove_orphan_files", name);
    append_age(out, MAX_OF(config->orphan_age_ms, SAFE_ORPHAN_AGE_MS));
    /* Otherwise it lists through Hadoop, which knows nothing of the catalog's keys. */
    if (file_location_path(table_location(table)) == NULL)
        buffer_append_text(out, ",\n  prefix_listing => true");
    buffer_append_text(out, ");\n");
}

/* It fails if a round drops one of its manifests. So it goes before the rewrites, which leave empty
 * ones, and is left out where rounds replace files. */
static void append_merge(const Script *script, const Arrangement *arrangement, Buffer *name)
{
    if (script->options.has_rival || arrangement->deletes == DELETES_VECTOR ||
        arrangement->deletes == DELETES_COPY_ON_WRITE)
        return;
    begin_call(script, "rewrite_manifests", name);
    buffer_append_text(script->out, ");\n");
}

static void append_rewrites(const Script *script, const Arrangement *arrangement, Buffer *name)
{
    Buffer *out = script->out;

    /* With no sort_order it takes the table's. */
    begin_call(script, "rewrite_data_files", name);
    buffer_printf(out,
                  ",\n  strategy => '%s',\n"
                  "  options => map(\n"
                  "    'target-file-size-bytes', '%" PRIu64 "',\n"
                  "    'min-input-files', '2',\n"
                  "    'delete-file-threshold', '1',\n"
                  "    'use-starting-sequence-number', 'true',\n"
                  "    'partial-progress.enabled', 'true'));\n",
                  arrangement->order.count > 0 ? "sort" : "binpack",
                  script->workshop->config->target_file_bytes);
    if (arrangement->deletes != DELETES_POSITION && arrangement->deletes != DELETES_EQUALITY)
        return;
    begin_call(script, "rewrite_position_delete_files", name);
    buffer_append_text(out, ",\n  options => map('rewrite-all', 'true', "
                            "'partial-progress.enabled', 'true'));\n");
}

static bool append_table(const Script *script, const Charge *charge, Error *err)
{
    Table *table;
    Buffer name = {0};

    if (!lake_open_table(script->workshop->lake, charge->name, TABLE_GUEST, &table, err))
        return false;
    append_name(script, charge->name, table, &name);
    buffer_append_byte(script->out, '\n');
    /* No escape hides it, since a procedure parses the name once more. */
    if (strstr(buffer_text(&name), "${") != NULL)
        buffer_append_text(script->out, "SET spark.sql.variable.substitute = false;\n");
    append_removals(script, table, &name);
    append_merge(script, table_arrangement(table), &name);
    append_rewrites(script, table_arrangement(table), &name);
    buffer_free(&name);
    table_close(table);
    return true;
}

bool spark_sql_append(const Workshop *workshop, Charges *charges, SparkOptions options, Buffer *out,
                      Error *err)
{
    Script script = {.workshop = workshop, .options = options, .out = out};
    bool ok = true;

    buffer_append_text(out, preface);
    if (workshop->config->catalog.kind == CATALOG_HADOOP && workshop->is_remote)
        buffer_append_text(out, unsafe_preface);
    if (options.has_rival)
        buffer_append_text(out, rival_preface);
    for (size_t i = 0; ok && i < charges->list.count; i++) {
        Charge *charge = &charges->list.items[i];

        if (flag_is_raised(workshop->stop))
            ok = error_set(err, ERROR_CANCELLED, "told to stop");
        else if (charge->is_read && !append_table(&script, charge, err))
            charges_blame(charges, charge, err);
    }
    return ok;
}
