/* walberg query: serves the lake, or runs one text of SQL on it. */
#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"

enum {
    WAIT_MS = 3600 * 1000
};

static bool serve(const QueryConfig *config, const ShelfOptions *lake, const Flag *stop, Error *err)
{
    QueryServer *server;

    if (!query_server_start(config, lake, &server, err))
        return false;
    while (!flag_wait(stop, WAIT_MS))
        continue;
    query_server_stop(server);
    return true;
}

bool query_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    const Flag *stop;
    LakeAccess lake = {0};
    PrintStyle style = settings->csv ? PRINT_CSV : PRINT_TABLE;
    bool ok = long_run_begin(&stop, err) &&
              lake_access_open(&lake, settings, open_store, stop, err) &&
              lake_access_check(&lake, err);

    if (ok && settings->sql != NULL)
        ok = query_print(&settings->query, &lake.shelf, settings->sql, style, stop, stdout, err);
    else if (ok)
        ok = serve(&settings->query, &lake.shelf, stop, err);
    lake_access_close(&lake);
    return ok;
}
