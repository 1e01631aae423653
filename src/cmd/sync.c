/* walberg sync: hands over to the pipeline, with the query server beside it if that is wanted. */
#include <stdio.h>

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/long_run.h"
#include "pipeline/pipeline.h"

bool sync_replicate(const Settings *settings, StoreOpener *open_store, const Flag *stop, Error *err)
{
    Patience patience = {.stop = stop, .limit_ms = pipeline_patience_ms(&settings->pipeline)};
    StoreOptions store_options = lake_store_options(settings, &patience);
    Store *store = NULL;
    char *copied_position = NULL;

    if (!open_store(&store_options, &store, err))
        return pipeline_excuse_stop(&patience, err);
    bool ok = pipeline_run(&settings->pipeline, store, &patience, stop, &copied_position, err);

    if (ok && copied_position != NULL)
        printf("%s\n", copied_position);
    free(copied_position);
    store_close(store);
    return ok;
}

bool sync_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    const Flag *stop;
    LakeAccess lake = {0};
    QueryServer *server = NULL;
    bool ok = long_run_begin(&stop, err);

    /* First, so that a mistake in its options is found before the source is touched. */
    if (ok && settings->query.address != NULL)
        ok = lake_access_open(&lake, settings, open_store, stop, err) &&
             query_server_start(&settings->query, &lake.shelf, &server, err);
    ok = ok && sync_replicate(settings, open_store, stop, err);
    query_server_stop(server);
    lake_access_close(&lake);
    return ok;
}
