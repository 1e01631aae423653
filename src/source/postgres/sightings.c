#include "source/postgres/sightings.h"

#include "source/postgres/comparison.h"
#include "source/postgres/tuple.h"

enum {
    SIGHTINGS_MAX = 1000,
    SIGHTINGS_PER_LEAF = 8, /* on top of that */
};

Sighting sighting_from_log(const PgoutputMessage *message, Server *server, Arena *arena)
{
    size_t count = message->relation.column_count;
    Sighting sighting = {message->relation.oid, ARENA_ARRAY(arena, LoggedColumn, count),
                         ARENA_ARRAY(arena, uint32_t, count), count};

    for (size_t i = 0; i < count; i++) {
        const PgoutputColumn *column = &message->relation.columns[i];

        sighting.columns[i] = (LoggedColumn){
            .name = server_to_utf8(server, arena, column->name),
            .type_oid = column->type_oid,
            .type_modifier = column->type_modifier,
            .in_identity = column->in_identity,
        };
    }
    return sighting;
}

const Sighting *sightings_last(const Sightings *sightings)
{
    return sightings->list.count > 0 ? &sightings->list.items[sightings->list.count - 1] : NULL;
}

static bool is_repeat(const Sighting *last, const Sighting *sighting)
{
    if (last == NULL || last->count != sighting->count)
        return false;
    for (size_t i = 0; i < last->count; i++) {
        const LoggedColumn *before = &last->columns[i];
        const LoggedColumn *column = &sighting->columns[i];

        if (last->numbers[i] != sighting->numbers[i] || before->type_oid != column->type_oid ||
            before->type_modifier != column->type_modifier ||
            strcmp(before->name, column->name) != 0)
            return false;
    }
    return true;
}

bool sightings_add(Sightings *sightings, const Sighting *sighting, size_t distinct_leaves)
{
    const Sighting *last = sightings_last(sightings);
    Arena *arena = &sightings->arena;

    if (is_repeat(last, sighting) && (distinct_leaves == 0 || last->leaf == sighting->leaf))
        return true;
    Sighting copy = {sighting->leaf, ARENA_ARRAY(arena, LoggedColumn, sighting->count),
                     ARENA_ARRAY(arena, uint32_t, sighting->count), sighting->count};

    for (size_t i = 0; i < copy.count; i++) {
        copy.columns[i] = sighting->columns[i];
        copy.columns[i].name = arena_text(arena, sighting->columns[i].name);
        copy.numbers[i] = sighting->numbers[i];
    }
    LIST_PUSH(&sightings->list, copy);
    return sightings->list.count <= SIGHTINGS_MAX + SIGHTINGS_PER_LEAF * distinct_leaves;
}

void sightings_clear(Sightings *sightings)
{
    free(sightings->list.items);
    arena_free(&sightings->arena);
    *sightings = (Sightings){0};
}

static bool has_type(const PgColumn *column, const LoggedColumn *logged)
{
    return column->type_oid == logged->type_oid && column->type_modifier == logged->type_modifier;
}

/* A column that is new or has another type takes after the latest, whose type holds all values of
 * the earlier ones. Its catalog row is then not known. */
static bool add_column(PgTable *version, uint32_t number, const LoggedColumn *logged,
                       const PgTable *known, const PgTable *latest)
{
    size_t known_at = pg_table_find(known, number);
    size_t latest_at = pg_table_find(latest, number);
    bool is_known = known_at < pg_table_width(known);
    bool stays = latest_at < pg_table_width(latest);
    bool is_as_known = is_known && has_type(&known->columns[known_at], logged);

    if (!is_as_known && !stays)
        return true;
    const PgTable *model = is_as_known ? known : latest;
    size_t model_at = is_as_known ? known_at : latest_at;
    PgColumn column = model->columns[model_at];
    Field field = model->base.schema.fields[model_at];

    if (!has_type(&column, logged) &&
        !(logged->is_resolved && comparison_prints_alike(column.decoder.source, logged->type)))
        return false;
    if (!is_as_known) {
        column.type_oid = logged->type_oid;
        column.type_modifier = logged->type_modifier;
        column.version = 0;
        column.default_oid = 0;
    }
    column.note.not_null = is_known && known->columns[known_at].note.not_null && stays &&
                           latest->columns[latest_at].note.not_null;
    field.name = arena_text(&version->base.arena, logged->name);
    version->columns[version->base.schema.count] = column;
    version->base.schema.fields[version->base.schema.count++] = field;
    return true;
}

PgTable *sighting_version(const Sighting *sighting, const PgTable *known, const PgTable *latest)
{
    const LoggedColumn *by_number[PG_COLUMNS_MAX + 1] = {0};
    PgTable *version = pg_table_derive(known, latest);
    bool ok = true;

    for (size_t i = 0; i < sighting->count; i++) {
        by_number[sighting->numbers[i]] = &sighting->columns[i];
        version->highest = MAX_OF(version->highest, sighting->numbers[i]);
    }
    version->base.schema = (Schema){ARENA_ARRAY(&version->base.arena, Field, sighting->count), 0};
    version->columns = ARENA_ARRAY(&version->base.arena, PgColumn, sighting->count);
    for (uint32_t number = 1; ok && number <= version->highest; number++)
        ok = by_number[number] == NULL ||
             add_column(version, number, by_number[number], known, latest);
    for (uint32_t number = known->highest + 1; number < version->highest; number++)
        if (by_number[number] == NULL)
            pg_table_hide(version, number);
    if (!ok || pg_table_width(version) == 0) {
        pg_table_release(version);
        return NULL;
    }
    pg_table_finish(version);
    return version;
}

PgTable *version_with_labels(const PgTable *known, const PgTable *latest)
{
    PgTable *version = pg_table_derive(known, latest);

    for (size_t i = 0; i < pg_table_width(version); i++) {
        size_t index = pg_table_find(latest, pg_table_number(version, i));

        if (index == pg_table_width(latest))
            continue;
        version->columns[i].definition = latest->columns[index].definition;
        version->columns[i].note.labels = latest->columns[index].note.labels;
        version->columns[i].label_versions = latest->columns[index].label_versions;
    }
    pg_table_finish(version);
    return version;
}
