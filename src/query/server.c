#include "query/server.h"

#include "base/log.h"
#include "query/wire/reception.h"

/* A client may stall within a message for as long as a query may take, within these bounds. */
enum {
    STALL_MS_MIN = 1000,
    STALL_MS_MAX = 5 * 60 * 1000,
    STARTUP_MS_MAX = 60 * 1000,
};

struct QueryServer {
    Listener listener;
    Tls tls;
    Door door;
    Reception *reception;
};

static bool open_door(QueryServer *server, const QueryConfig *config, Error *err)
{
    Door *door = &server->door;
    int64_t timeout_ms = config->timeout_ms > 0 ? config->timeout_ms : STALL_MS_MAX;

    door->stall_ms = MIN_OF(MAX_OF(timeout_ms, STALL_MS_MIN), STALL_MS_MAX);
    door->startup_ms = MIN_OF(door->stall_ms, STARTUP_MS_MAX);
    door->offers_tls = config->tls_certificate_path != NULL;
    if (door->offers_tls != (config->tls_key_path != NULL))
        return error_set(err, ERROR_USAGE, "--query-tls-cert and --query-tls-key go together");
    if (door->offers_tls &&
        !tls_load(config->tls_certificate_path, config->tls_key_path, &server->tls, err))
        return false;
    door->certificate_hash = slice_make(server->tls.hash, server->tls.hash_size);
    return config->users_path == NULL || users_open(config->users_path, &door->users, err);
}

bool query_server_start(const QueryConfig *config, const ShelfOptions *lake, QueryServer **out,
                        Error *err)
{
    QueryServer *server = NEW(QueryServer);

    if (!open_door(server, config, err) ||
        !listener_open(config->address, config->users_path == NULL, &server->listener, err) ||
        !service_open(config, lake, &server->door.service, err) ||
        !reception_start(&server->listener, &server->door, &server->tls,
                         (size_t)config->connections_max, &server->reception, err)) {
        query_server_stop(server);
        return false;
    }
    log_info("serving queries on %s", server->listener.name);
    *out = server;
    return true;
}

void query_server_stop(QueryServer *server)
{
    if (server == NULL)
        return;
    reception_stop(server->reception);
    listener_close(&server->listener);
    service_close(server->door.service);
    users_close(server->door.users);
    tls_free(&server->tls);
    free(server);
}
