#include "source/postgres/routes.h"

#include "source/postgres/oid.h"

static void clear_list(Routes *routes)
{
    for (size_t i = 0; i < routes->list.count; i++) {
        pg_table_release(routes->list.items[i].version);
        free(routes->list.items[i].field_of);
    }
    routes->list.count = 0;
}

void routes_free(Routes *routes)
{
    clear_list(routes);
    free(routes->list.items);
    for (size_t i = 0; i < routes->described.count; i++)
        arena_free(&routes->described.items[i].arena);
    free(routes->described.items);
}

/* A relation that a later reading of the catalog lacks was dropped. */
static void forget_dropped(Routes *routes)
{
    size_t kept = 0;

    for (size_t i = 0; i < routes->described.count; i++) {
        Described *described = &routes->described.items[i];

        if (described->reading == routes->tracker->reading ||
            catalog_relation(&routes->tracker->plan.catalog, described->oid) != NULL ||
            oid_find(described->oid, routes->list.items, routes->list.count, sizeof(Route)) != NULL)
            routes->described.items[kept++] = *described;
        else
            arena_free(&described->arena);
    }
    routes->described.count = kept;
}

static void list_routes(Routes *routes)
{
    const Tracker *tracker = routes->tracker;

    clear_list(routes);
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        Track *track = tracker->tracks.items[i];
        bool is_over = track->latest == NULL && !track_takes_rows(track);

        for (size_t leaf = 0; !is_over && leaf < track->known->leaf_count; leaf++)
            LIST_PUSH(&routes->list,
                      (Route){.oid = track->known->leaves[leaf].oid, .track = track});
    }
    oid_sort(routes->list.items, routes->list.count, sizeof(Route));
    routes->routing = tracker->routing;
    forget_dropped(routes);
}

Route *routes_find(Routes *routes, uint32_t oid, size_t *count)
{
    if (UNLIKELY(routes->routing != routes->tracker->routing))
        list_routes(routes);
    Route *first = oid_find(oid, routes->list.items, routes->list.count, sizeof(Route));

    *count = 0;
    while (first != NULL && first > routes->list.items && first[-1].oid == oid)
        first--;
    while (first != NULL && first + *count < routes->list.items + routes->list.count &&
           first[*count].oid == oid)
        (*count)++;
    return first;
}

static Described *find_described(const Routes *routes, uint32_t oid)
{
    return oid_find(oid, routes->described.items, routes->described.count, sizeof(Described));
}

static Described *add_described(Routes *routes, uint32_t oid)
{
    size_t place = routes->described.count;

    LIST_PUSH(&routes->described, (Described){0});
    for (; place > 0 && routes->described.items[place - 1].oid > oid; place--)
        routes->described.items[place] = routes->described.items[place - 1];
    routes->described.items[place] = (Described){.oid = oid};
    return &routes->described.items[place];
}

void routes_describe(Routes *routes, const PgoutputMessage *message)
{
    uint32_t oid = message->relation.oid;
    size_t route_count;
    Route *route = routes_find(routes, oid, &route_count);
    Described *described = find_described(routes, oid);

    if (described == NULL)
        described = add_described(routes, oid);
    Arena *arena = &described->arena;

    arena_reset(arena);
    described->reading = routes->tracker->reading;
    described->sighting = sighting_from_log(message, routes->tracker->server, arena);
    for (size_t i = 0; i < route_count; i++)
        pg_table_replace(&route[i].version, NULL);
}

Sighting *routes_sighting(Routes *routes, uint32_t oid)
{
    Described *described = find_described(routes, oid);

    for (size_t i = 0; described != NULL && i < described->sighting.count; i++) {
        LoggedColumn *column = &described->sighting.columns[i];

        column->is_resolved = catalog_resolve_type(&routes->tracker->plan.catalog, column->type_oid,
                                                   column->type_modifier, &column->type);
    }
    return described != NULL ? &described->sighting : NULL;
}

void route_map(Route *route, const PgTable *table, const Sighting *sighting)
{
    pg_table_replace(&route->version, table);
    route->field_of = memory_resize(route->field_of, sighting->count, sizeof *route->field_of);
    route->cell_count = sighting->count;
    route->is_missing = pg_table_leaf(table, route->oid)->is_missing;
    route->names_rows = true;
    for (size_t i = 0; i < sighting->count; i++) {
        size_t field = pg_table_find(table, sighting->numbers[i]);
        bool is_carried = field < pg_table_width(table);

        route->field_of[i] = is_carried ? (uint16_t)field : FIELD_NONE;
        if (is_carried && !sighting->columns[i].in_identity &&
            (table->base.schema.fields[field].is_key || !table->has_key))
            route->names_rows = false;
    }
}
