#include "cmd/agreement.h"

#include "base/text.h"
#include "cmd/catalog_keys.h"

static bool check_catalog_uri(const CatalogOptions *catalog, Error *err)
{
    if (catalog->kind == CATALOG_REST && catalog->uri == NULL) {
        error_set(err, ERROR_USAGE, "--catalog rest needs --catalog-uri");
        return error_hint(err, "give the server's URL, as in --catalog-uri https://host/catalog");
    }
    if (catalog->kind == CATALOG_HADOOP && catalog->uri != NULL) {
        error_set(err, ERROR_USAGE, "--catalog-uri is given, but the hadoop catalog has no server");
        return error_hint(err, "add --catalog rest or --catalog glue, or leave --catalog-uri out");
    }
    return true;
}

/* Other clients call the REST server's own name for a lake "warehouse" too. Taken for a folder, it
 * would put the tables on this machine's disk. */
static bool check_warehouse(const Settings *settings, Error *err)
{
    const char *warehouse = settings->warehouse;

    if (settings->pipeline.catalog.kind != CATALOG_REST || warehouse == NULL ||
        warehouse[0] == '/' || text_starts_with(warehouse, "file:") ||
        strstr(warehouse, "://") != NULL)
        return true;
    error_set(err, ERROR_USAGE,
              "with --catalog rest, --warehouse must be an s3:// URI or a folder's full path");
    return error_hint(err, "give a name or ARN that the server knows as --catalog-option "
                           "warehouse=NAME, and leave --warehouse out");
}

static bool check_takeover(const PipelineConfig *config, Error *err)
{
    if (text_equal(config->takeover_from, config->name)) {
        error_set(err, ERROR_USAGE, "--takeover-from names this pipeline itself");
        return error_hint(err, "name the tables' present owner, and give this one another --name");
    }
    if (config->takeover_from != NULL && config->copy == COPY_NEVER) {
        error_set(err, ERROR_USAGE,
                  "--takeover-from copies the tables anew, which --copy never forbids");
        return error_hint(err, "leave out --copy never");
    }
    return true;
}

static bool check_on_gap(const PipelineConfig *config, Error *err)
{
    if (config->on_gap != ON_GAP_COPY || config->copy != COPY_NEVER)
        return true;
    error_set(err, ERROR_USAGE, "--on-gap copy copies tables anew, which --copy never forbids");
    return error_hint(err, "leave out one of the two");
}

static bool check_tls(const QueryConfig *config, Error *err)
{
    if ((config->tls_certificate_path == NULL) == (config->tls_key_path == NULL))
        return true;
    error_set(err, ERROR_USAGE, "TLS needs both --query-tls-cert and --query-tls-key");
    return error_hint(err, "give the other one too; both may name one file");
}

static bool check_query(const Settings *settings, Error *err)
{
    if (settings->sql == NULL && settings->query.address == NULL) {
        error_set(err, ERROR_USAGE, "query needs --query-addr or -c");
        return error_hint(err, "serve with --query-addr 127.0.0.1:5433, or run -c 'select ...'");
    }
    if (settings->sql == NULL && settings->csv) {
        error_set(err, ERROR_USAGE, "--csv is given, but there is no -c to print the rows of");
        return error_hint(err, "add -c 'select ...', or leave --csv out");
    }
    return true;
}

static bool check_one_table(QualifiedNames tables, Error *err)
{
    if (tables.count == 1)
        return true;
    error_set(err, ERROR_USAGE, "snapshots takes only one --table");
    return error_hint(err, "run it once for each");
}

static bool check_table_or_all(const Settings *settings, Error *err)
{
    if (settings->all != (settings->tables.count > 0))
        return true;
    error_set(err, ERROR_USAGE, "resync needs either --table or --all");
    return error_hint(err, "give one of them, as in --table public.orders");
}

static bool check_emit(const Settings *settings, Error *err)
{
    if (settings->emit != EMIT_SPARK_SQL || !settings->json)
        return true;
    error_set(err, ERROR_USAGE, "--json is given, but --emit spark-sql prints no report");
    return error_hint(err, "leave out one of the two");
}

bool agreement_check(unsigned command, const Settings *settings, Error *err)
{
    const PipelineConfig *config = &settings->pipeline;

    return check_catalog_uri(&config->catalog, err) && check_warehouse(settings, err) &&
           catalog_keys_check(&config->catalog, err) &&
           (command != FOR_SYNC || (check_takeover(config, err) && check_on_gap(config, err))) &&
           (command != FOR_RESYNC || check_table_or_all(settings, err)) &&
           (command != FOR_MAINTAIN || check_emit(settings, err)) &&
           (command != FOR_SNAPSHOTS || check_one_table(settings->tables, err)) &&
           check_tls(&settings->query, err) && (command != FOR_QUERY || check_query(settings, err));
}
