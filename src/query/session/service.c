#include "base/clock.h"
#include "base/text.h"
#include "query/session/state.h"

/* Once, so that a mistake shows at the start, and so that 'today' stays what it was. */
static bool read_as_of(Service *service, Error *err)
{
    Property setting = {"walberg.as_of", service->config->as_of};
    SessionOptions options = {.user = "walberg", .database = "walberg"};
    Session *session;
    SqlError failure;

    if (setting.value == NULL)
        return true;
    if (!check_utf8(slice_of_text(setting.value), &failure) ||
        !session_start(service, &options, (Properties){&setting, 1}, &session, &failure)) {
        *err = failure.error;
        if (text_starts_with(failure.state, "22")) {
            err->kind = ERROR_USAGE;
            error_hint(err, "give a time, such as '2026-07-01 12:00+02'");
        }
        return error_wrap(err, "--as-of");
    }
    const SettingValue *value = settings_get(session->settings, setting.key);

    service->as_of.text = arena_text(&service->arena, value->text);
    service->as_of.number = value->number;
    session_end(session);
    return true;
}

bool service_open(const QueryConfig *config, const ShelfOptions *lake, Service **out, Error *err)
{
    Service *service = NEW(Service);

    service->config = config;
    service->start_us = clock_wall_us();
    service->as_of.text = "";
    service->engine_options = (EngineOptions){
        .memory_bytes = config->memory_bytes,
        .scratch_folder = arena_printf(&service->arena, "%s/queries", lake->cache_folder),
    };
    atomic_init(&service->spare_queries, MAX_OF(config->connections_max, RUNNING_QUERIES_MAX));
    if (!serving_views_check(config->views, err) ||
        !engine_open(&service->engine_options, &service->engine, err) ||
        !shelf_open(lake, &service->shelf, err) || !read_as_of(service, err)) {
        service_close(service);
        return false;
    }
    *out = service;
    return true;
}

void service_close(Service *service)
{
    if (service == NULL)
        return;
    engine_close(service->engine);
    shelf_close(service->shelf);
    arena_free(&service->arena);
    free(service);
}
