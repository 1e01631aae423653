#include "source/postgres/placement.h"

#include "source/postgres/comparison.h"
#include "source/postgres/tuple.h"

/* Past these a sighting counts as one that cannot be placed. */
enum {
    READINGS_MAX = 256,
    STEPS_MAX = 1000000,
};

/* A column that a sighting may have. */
typedef struct {
    uint32_t number;
    const PgColumn *base; /* one of these is NULL if it is new or dropped, and both if it is both */
    const PgColumn *latest;
} Candidate;

/* One way to number a sighting's columns. */
typedef struct {
    const uint32_t *numbers;
    size_t count;
    uint32_t top; /* the highest number that had been given out by then, as far as it shows */
    bool has[PG_COLUMNS_MAX + 1];
} Reading;

typedef LIST(Reading *) Readings;

typedef struct {
    const PgTable *base;
    const PgTable *latest;
    const Sighting *sighting;
    Arena *arena;
    LIST(Candidate) fixed;    /* in the leaf's order */
    LIST(Candidate) floating; /* dropped ones, whose place in the leaf is not known */
    Reading open;
    uint32_t *numbers;
    size_t steps;
    Readings found;
} Search;

static const PgColumn *column_of(const PgTable *table, uint32_t number)
{
    size_t index = pg_table_find(table, number);

    return index < pg_table_width(table) ? &table->columns[index] : NULL;
}

static bool is_exactly(const PgColumn *column, const LoggedColumn *logged)
{
    return column != NULL && column->type_oid == logged->type_oid &&
           column->type_modifier == logged->type_modifier &&
           strcmp(column->note.name, logged->name) == 0;
}

bool placement_match(const PgTable *table, Sighting *sighting)
{
    size_t width = pg_table_width(table);

    if (sighting->count != width)
        return false;
    for (size_t i = 0; i < width; i++) {
        size_t step = 0;

        /* Only a partition can have them in another order. */
        while (step < width &&
               !is_exactly(&table->columns[(i + step) % width], &sighting->columns[i]))
            step++;
        if (step == width || (step > 0 && !table->is_shuffled))
            return false;
        sighting->numbers[i] = pg_table_number(table, (i + step) % width);
    }
    return true;
}

static bool may_be(const Candidate *candidate, const LoggedColumn *logged)
{
    const PgColumn *known = candidate->latest ? candidate->latest : candidate->base;

    if (candidate->base != NULL && candidate->latest != NULL &&
        candidate->base->version == candidate->latest->version)
        return is_exactly(known, logged);
    return known == NULL || !logged->is_resolved ||
           comparison_stores_alike(known->decoder.source, logged->type);
}

static void add_candidate(Search *search, uint32_t number, bool floats)
{
    Candidate candidate = {number, column_of(search->base, number),
                           column_of(search->latest, number)};

    if (number > search->open.top ||
        (candidate.base == NULL && number <= search->base->highest &&
         !pg_table_hides(search->base, number)) ||
        pg_table_hides(search->latest, number))
        return;
    if (floats)
        LIST_PUSH(&search->floating, candidate);
    else
        LIST_PUSH(&search->fixed, candidate);
}

/* Returns how many of them must be there. */
static size_t list_candidates(Search *search)
{
    const PgTable *latest = search->latest;
    const PgLeaf *leaf = pg_table_leaf(latest, search->sighting->leaf);
    bool is_shuffled = search->base->is_shuffled || latest->is_shuffled;
    size_t needed = 0;

    search->fixed.count = 0;
    search->floating.count = 0;
    for (size_t i = 0; is_shuffled && i < pg_table_width(latest); i++)
        add_candidate(search, pg_table_number(latest, leaf && leaf->order ? leaf->order[i] : i),
                      false);
    for (uint32_t number = 1; number <= search->open.top; number++)
        if (!is_shuffled || column_of(latest, number) == NULL)
            add_candidate(search, number, is_shuffled);
    for (size_t i = 0; i < search->fixed.count; i++)
        needed += search->fixed.items[i].latest != NULL;
    return needed;
}

static void keep_reading(Search *search)
{
    size_t count = search->sighting->count;

    /* The same numbers come up under each higher top. */
    if (search->open.top > search->base->highest && !search->open.has[search->open.top])
        return;
    Reading *reading = ARENA_NEW(search->arena, Reading);
    uint32_t *numbers = ARENA_ARRAY(search->arena, uint32_t, count);

    memcpy(numbers, search->numbers, count * sizeof *numbers);
    *reading = search->open;
    reading->numbers = numbers;
    reading->count = count;
    LIST_PUSH(&search->found, reading);
}

static bool is_exhausted(const Search *search)
{
    return search->steps > STEPS_MAX || search->found.count > READINGS_MAX;
}

static void extend(Search *search, size_t column, size_t next, size_t spare);

static void try_candidate(Search *search, const Candidate *candidate, size_t column, size_t next,
                          size_t spare)
{
    bool is_optional = candidate->latest == NULL;

    search->steps++;
    if (search->open.has[candidate->number] || (is_optional && spare == 0) ||
        !may_be(candidate, &search->sighting->columns[column]))
        return;
    search->numbers[column] = candidate->number;
    search->open.has[candidate->number] = true;
    extend(search, column + 1, next, spare - is_optional);
    search->open.has[candidate->number] = false;
}

/* Numbers the columns from `column` on, with the fixed candidates from `next` on. `spare` of them
 * are to be ones that have since been dropped, so in the end all that must be there are. */
static void extend(Search *search, size_t column, size_t next, size_t spare)
{
    size_t candidates_left = search->floating.count + search->fixed.count - next;

    if (is_exhausted(search) || candidates_left < search->sighting->count - column)
        return;
    if (column == search->sighting->count) {
        if (spare == 0)
            keep_reading(search);
        return;
    }
    for (size_t i = 0; i < search->floating.count; i++)
        try_candidate(search, &search->floating.items[i], column, next, spare);
    for (size_t i = next; i < search->fixed.count; i++) {
        try_candidate(search, &search->fixed.items[i], column, i + 1, spare);
        if (search->fixed.items[i].latest != NULL)
            break;
    }
}

/* None, if there are too many. The caller frees the list's items. */
static Readings find_readings(const PgTable *base, const PgTable *latest, const Sighting *sighting,
                              Arena *arena)
{
    Search search = {.base = base, .latest = latest, .sighting = sighting, .arena = arena};

    search.numbers = ARENA_ARRAY(arena, uint32_t, sighting->count);
    for (uint32_t top = base->highest; top <= latest->highest; top++) {
        search.open.top = top;
        size_t needed = list_candidates(&search);

        if (needed <= sighting->count)
            extend(&search, 0, 0, sighting->count - needed);
    }
    if (is_exhausted(&search))
        search.found.count = 0;
    free(search.fixed.items);
    free(search.floating.items);
    return search.found;
}

/* No column comes back, and none goes that is still there in the end. One that neither version has
 * may have been generated at first, and so be late in the log. */
static bool may_precede(const PgTable *base, const PgTable *latest, const Reading *earlier,
                        const Reading *later)
{
    for (size_t i = 0; i < later->count; i++) {
        uint32_t number = later->numbers[i];

        if (number <= earlier->top && !earlier->has[number] &&
            (column_of(base, number) != NULL || column_of(latest, number) != NULL))
            return false;
    }
    for (size_t i = 0; i < pg_table_width(latest); i++)
        if (pg_table_number(latest, i) <= earlier->top && !later->has[pg_table_number(latest, i)])
            return false;
    return true;
}

static Reading reading_of(const PgTable *base, const Sighting *sighting)
{
    Reading reading = {sighting->numbers, sighting->count, base->highest, {false}};

    for (size_t i = 0; i < sighting->count; i++) {
        reading.has[sighting->numbers[i]] = true;
        reading.top = MAX_OF(reading.top, sighting->numbers[i]);
    }
    return reading;
}

static size_t count_exact(const PgTable *base, const PgTable *latest, const Sighting *sighting,
                          const Reading *reading)
{
    size_t count = 0;

    for (size_t i = 0; i < sighting->count; i++)
        count += is_exactly(column_of(latest, reading->numbers[i]), &sighting->columns[i]) ||
                 is_exactly(column_of(base, reading->numbers[i]), &sighting->columns[i]);
    return count;
}

bool placement_guess(const PgTable *base, const PgTable *latest, const Sighting *previous,
                     Sighting *sighting)
{
    Arena arena = {0};
    Readings readings = find_readings(base, latest, sighting, &arena);
    Reading earlier = previous ? reading_of(base, previous) : (Reading){0};
    size_t best = 0;

    for (size_t i = 0; i < readings.count; i++) {
        const Reading *reading = readings.items[i];
        size_t score = 1 + count_exact(base, latest, sighting, reading);

        if (score <= best || !may_precede(base, latest, &earlier, reading))
            continue;
        best = score;
        memcpy(sighting->numbers, reading->numbers, sighting->count * sizeof *sighting->numbers);
    }
    free(readings.items);
    arena_free(&arena);
    return best > 0;
}

/* Keeps the readings that go with one of their neighbour's. */
static void narrow(const PgTable *base, const PgTable *latest, Readings *readings,
                   const Readings *neighbours, bool neighbour_is_earlier)
{
    size_t kept = 0;

    for (size_t i = 0; i < readings->count; i++) {
        Reading *reading = readings->items[i];
        bool fits = false;

        for (size_t other = 0; !fits && other < neighbours->count; other++)
            fits = neighbour_is_earlier
                       ? may_precede(base, latest, neighbours->items[other], reading)
                       : may_precede(base, latest, reading, neighbours->items[other]);
        if (fits)
            readings->items[kept++] = reading;
    }
    readings->count = kept;
}

bool placement_is_certain(const PgTable *base, const PgTable *latest, const Sighting *sightings,
                          size_t count)
{
    Readings *readings = NEW_ARRAY(Readings, count);
    Arena arena = {0};
    bool is_certain = true;

    for (size_t i = 0; i < count; i++) {
        readings[i] = find_readings(base, latest, &sightings[i], &arena);
        if (i > 0)
            narrow(base, latest, &readings[i], &readings[i - 1], true);
    }
    for (size_t i = count; i > 1; i--)
        narrow(base, latest, &readings[i - 2], &readings[i - 1], false);
    for (size_t i = 0; i < count; i++) {
        is_certain = is_certain && readings[i].count == 1 &&
                     memcmp(readings[i].items[0]->numbers, sightings[i].numbers,
                            sightings[i].count * sizeof *sightings[i].numbers) == 0;
        free(readings[i].items);
    }
    free(readings);
    arena_free(&arena);
    return is_certain;
}
