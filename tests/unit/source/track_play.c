#include "unit/source/track_play.h"

#include "base/text.h"
#include "source/postgres/description.h"
#include "source/postgres/track.h"
#include "unit/source/mock_table.h"

enum {
    ENTRIES_MAX = 256,
    FIRST_XID = 100,
    SETTLING_STEPS_MAX = 10,
};

typedef enum {
    ENTRY_ROW,
    ENTRY_ATTACHED_ROW, /* which the log does not show */
    ENTRY_END,          /* of a transaction, or a mark */
} EntryKind;

/* A position is a count of these. */
typedef struct {
    EntryKind kind;
    const MockTable *table; /* as it was then */
    size_t leaf;
} Entry;

/* A value, by where it is from. Zeroed is NULL. */
typedef struct {
    uint32_t number;
    uint32_t filling;
    const MockType *type;
} Value;

/* By the number of the column that they were put under. NULL if the lake lacks the row. */
typedef const Value *Row;

typedef struct {
    Row rows[ENTRIES_MAX]; /* by entry */
    Lsn position;
    SourceDescription description; /* zeroed if it cannot go on from there */
} Lake;

typedef struct {
    const PgTable *version;
    const MockTable *described; /* the server describes a leaf again after any DDL */
    Sighting sighting;
} Route;

typedef struct {
    Arena arena;
    Outcome outcome;

    const MockTable *present;
    Entry log[ENTRIES_MAX];
    Lsn end;
    bool is_in_transaction;
    Lsn began; /* the transaction that is open, or comes next */

    Track *track;
    const MockTable *looked_at;
    Route routes[MOCK_LEAVES_MAX];
    uint64_t request;
    Lsn snapshot; /* for that request; 0 if there is none yet */
    Lake pending;
    Lake committed;
} Play;

static void append(Play *play, EntryKind kind, size_t leaf)
{
    CHECK(play->end < ENTRIES_MAX);
    play->log[play->end++] = (Entry){kind, play->present, leaf};
    play->is_in_transaction = kind != ENTRY_END;
    if (kind == ENTRY_END)
        play->began = play->end;
}

static Lsn put_mark(Play *play)
{
    append(play, ENTRY_END, 0);
    return play->end;
}

static void alter(Play *play, const Statement *statement)
{
    MockTable *table = ARENA_NEW(&play->arena, MockTable);

    *table = *play->present;
    table->xid = (uint32_t)play->began + FIRST_XID;
    CHECK(mock_table_alter(table, statement));
    play->present = table;
    play->is_in_transaction = true;
    if (text_equal(statement->verb, "attach"))
        append(play, ENTRY_ATTACHED_ROW, table->leaf_count - 1);
}

static bool has_row(const MockTable *table, const Entry *entry)
{
    return entry->kind != ENTRY_END && entry->leaf < table->leaf_count &&
           table->leaves[entry->leaf].leaf.oid == entry->table->leaves[entry->leaf].leaf.oid;
}

/* What a SELECT gives for the entry's row, once the table has become `table`. */
static Value select_value(const MockTable *table, const Entry *entry, uint32_t number)
{
    const MockColumn *column = &table->columns[number];

    if (column->filling == 0 && !mock_table_shows(entry->table, number))
        return (Value){0};
    return (Value){number, column->filling, column->type};
}

static void note_fault(Play *play, bool is_fault, const char *fault)
{
    if (is_fault && play->outcome.fault == NULL)
        play->outcome.fault = fault;
}

static void check_row(Play *play, const MockTable *table, const Entry *entry, Row row)
{
    const PgTable *known = play->track->known;

    note_fault(play, has_row(table, entry) != (row != NULL), "a row is lost, or stays");
    for (uint32_t number = 1; row != NULL && number <= table->highest; number++) {
        size_t column = pg_table_find(known, number);
        Value value = row[number];
        Value wanted = select_value(table, entry, number);

        if (column == pg_table_width(known)) {
            note_fault(play,
                       entry->kind == ENTRY_ROW && mock_table_shows(entry->table, number) &&
                           mock_table_shows(table, number),
                       "a column is missing");
            continue;
        }
        note_fault(play, value.number != wanted.number, "a value is not in its column");
        note_fault(play, value.filling != wanted.filling, "a value is out of date");
        note_fault(play, value.type != NULL && !mock_type_fits(value.type, known, column),
                   "a value is held as the wrong type");
    }
}

/* Does what the pipeline does on news. */
static void take_news(Play *play)
{
    Track *track = play->track;

    if (track->request != play->request || !track_takes_rows(track) || track->status == TABLE_GROWS)
        play->snapshot = 0;
    if (track->request != play->request && track->status == TABLE_WANTS_COPY) {
        memset(play->pending.rows, 0, sizeof play->pending.rows);
        play->outcome.copies++;
    }
    play->request = track->request;

    /* The values of a column that leaves the schema are gone for good. */
    for (size_t i = 0; track->has_news && i < play->end; i++) {
        Row row = play->pending.rows[i];
        Value *kept = row ? ARENA_ARRAY(&play->arena, Value, MOCK_NUMBERS_MAX) : NULL;

        for (size_t column = 0; kept != NULL && column < pg_table_width(track->known); column++)
            kept[pg_table_number(track->known, column)] =
                row[pg_table_number(track->known, column)];
        play->pending.rows[i] = kept;
    }
    track->has_news = false;
}

static bool is_between_transactions(const Play *play)
{
    return play->pending.position == 0 || play->log[play->pending.position - 1].kind != ENTRY_ROW;
}

static PgTable *plan(const Play *play)
{
    PgTable *table = mock_table_plan(play->present);

    pg_table_finish(table);
    return table;
}

static void look(Play *play, Lsn position, bool will_commit)
{
    Track *track = play->track;

    if (play->present->has_moved) {
        track_lose(track, "it was renamed", true);
    } else if (play->looked_at != play->present) {
        PgTable *latest = plan(play);

        track_update(track, latest);
        pg_table_release(latest);
    }
    play->looked_at = play->present;
    if (track->wants_mark)
        track->mark = put_mark(play);
    track->wants_mark = false;
    track_advance(track,
                  &(Moment){position, will_commit, .has_stream = true, .activity = &(Activity){0}});
    take_news(play);
}

static bool is_wanted(const Play *play, const Entry *entry)
{
    const Track *track = play->track;
    const PgLeaf *leaf = pg_table_leaf(track->known, entry->table->leaves[entry->leaf].leaf.oid);

    return leaf != NULL && track_takes_rows(track) && play->pending.position >= track->from &&
           (!leaf->is_missing || track->status == TABLE_WANTS_PARTS);
}

/* Returns false if the row is not wanted. */
static bool map_route(Play *play, Route *route, const Entry *entry)
{
    Track *track = play->track;

    for (bool has_looked = false; is_wanted(play, entry); has_looked = true) {
        if (route->version == track->known && route->described == entry->table)
            return true;
        Sighting sighting =
            mock_table_describe(entry->table, entry->leaf, play->looked_at, &play->arena);

        memset(sighting.numbers, 0, sighting.count * sizeof *sighting.numbers);
        bool is_placed = track_recognize(track, &sighting);

        if (!is_placed && !has_looked) {
            look(play, 0, false);
        } else if (is_placed || (track_takes_rows(track) && track_place(track, &sighting))) {
            pg_table_replace(&route->version, track->known);
            route->described = entry->table;
            route->sighting = sighting;
        }
        take_news(play);
    }
    return false;
}

static void decode(Play *play, const Entry *entry)
{
    Route *route = &play->routes[entry->leaf];

    if (!map_route(play, route, entry))
        return;
    Sighting truth = mock_table_describe(entry->table, entry->leaf, entry->table, &play->arena);
    Value *row = ARENA_ARRAY(&play->arena, Value, MOCK_NUMBERS_MAX);

    for (size_t i = 0; i < truth.count; i++) {
        size_t column = pg_table_find(route->version, route->sighting.numbers[i]);
        Value value = select_value(entry->table, entry, truth.numbers[i]);

        if (column < pg_table_width(route->version) &&
            mock_type_fits(value.type, route->version, column))
            row[route->sighting.numbers[i]] = value;
    }
    play->pending.rows[play->pending.position] = row;
}

static void read_log(Play *play, Lsn until)
{
    Lsn *position = &play->pending.position;

    /* What the log does not show is no place to stop at. */
    while (*position < MIN_OF(until, play->end) ||
           (*position > 0 && play->log[*position - 1].kind == ENTRY_ATTACHED_ROW)) {
        if (play->log[*position].kind == ENTRY_ROW)
            decode(play, &play->log[*position]);
        (*position)++;
    }
}

static void take_copy(Play *play)
{
    const MockTable *table = play->log[play->snapshot - 1].table;
    const PgTable *known = play->track->known;

    for (size_t i = 0; i < play->snapshot; i++) {
        const Entry *entry = &play->log[i];
        const PgLeaf *leaf = pg_table_leaf(known, entry->table->leaves[entry->leaf].leaf.oid);

        if (!has_row(table, entry) || leaf == NULL ||
            (play->track->status == TABLE_WANTS_PARTS && !leaf->is_missing))
            continue;
        Value *row = ARENA_ARRAY(&play->arena, Value, MOCK_NUMBERS_MAX);

        for (size_t column = 0; column < pg_table_width(known); column++)
            row[pg_table_number(known, column)] =
                select_value(table, entry, pg_table_number(known, column));
        play->pending.rows[i] = row;
    }
    play->snapshot = 0;
    track_note_copied(play->track);
    take_news(play);
}

static void check(Play *play, bool will_commit)
{
    bool is_between = is_between_transactions(play);

    look(play, is_between ? play->pending.position : 0, will_commit && is_between);
    if (is_between && play->snapshot != 0 && play->pending.position >= play->snapshot)
        take_copy(play);
}

/* A table that has lost its name has no catalog to vouch for its last rows. */
static void commit(Play *play)
{
    const Track *track = play->track;
    Lsn position = play->pending.position;

    check(play, true);
    if (!is_between_transactions(play) || track->status == TABLE_GROWS ||
        track->status == TABLE_WANTS_PARTS)
        return;
    SourceDescription description = track->known->base.description;

    play->committed = play->pending;
    play->committed.description = (SourceDescription){0};
    if (track->status != TABLE_FOLLOWS)
        return;
    play->committed.description = (SourceDescription){
        arena_text(&play->arena, description.table), arena_text(&play->arena, description.columns)};
    play->outcome.commits_between += track->mark != 0;
    for (size_t i = 0; track->latest != NULL && i < position; i++)
        check_row(play, play->log[position - 1].table, &play->log[i], play->pending.rows[i]);
}

static void end_session(Play *play)
{
    for (size_t i = 0; i < MOCK_LEAVES_MAX; i++)
        pg_table_replace(&play->routes[i].version, NULL);
    if (play->track != NULL)
        track_free(play->track);
}

static void restart(Play *play)
{
    PgTable *latest = plan(play);
    PgTable *stored = NULL;
    Error err;

    end_session(play);
    play->track = track_create(latest);
    play->pending = play->committed;
    play->looked_at = NULL;
    play->request = 0;
    play->snapshot = 0;
    if (play->committed.description.table != NULL) {
        CHECK(description_parse(play->committed.description, &stored, &err) && stored != NULL);
        track_resume(play->track, stored);
    }
    pg_table_release(latest);
    pg_table_release(stored);
    check(play, false);
}

static void open_snapshot(Play *play)
{
    TableStatus status = play->track->status;

    if (play->snapshot == 0 && (status == TABLE_WANTS_COPY || status == TABLE_WANTS_PARTS))
        play->snapshot = put_mark(play);
}

static bool is_current(const Play *play)
{
    const Track *track = play->track;

    return play->committed.position == play->end && track->mark == 0 && !track->wants_mark &&
           (track->status == TABLE_FOLLOWS || play->present->has_moved);
}

static void settle(Play *play)
{
    unsigned steps = 0;

    do {
        open_snapshot(play);
        read_log(play, play->end);
        commit(play);
    } while (!is_current(play) && ++steps < SETTLING_STEPS_MAX);
    PgTable *latest = plan(play);
    SourceDescription stored = play->committed.description;

    note_fault(play, !is_current(play), "it does not settle");
    note_fault(play,
               !play->present->has_moved &&
                   !(text_equal(stored.table, latest->base.description.table) &&
                     text_equal(stored.columns, latest->base.description.columns)),
               "it settles as another version than the latest");
    pg_table_release(latest);
}

/* Returns false for a statement that is the source's. */
static bool act(Play *play, const Statement *statement)
{
    const char *verb = statement->verb;

    if (strstr(" start end read look commit snapshot restart settle ",
               arena_printf(&play->arena, " %s ", verb)) == NULL)
        return false;
    if (play->is_in_transaction)
        append(play, ENTRY_END, 0);
    if (text_equal(verb, "start") || text_equal(verb, "restart"))
        restart(play);
    if (text_equal(verb, "start") || text_equal(verb, "settle"))
        settle(play);
    if (text_equal(verb, "start"))
        play->outcome.copies = 0;
    if (text_equal(verb, "read"))
        read_log(play, statement->first[0] == '\0'
                           ? play->end
                           : play->pending.position + strtoull(statement->first, NULL, 10));
    if (text_equal(verb, "look"))
        check(play, false);
    if (text_equal(verb, "commit"))
        commit(play);
    if (text_equal(verb, "snapshot"))
        open_snapshot(play);
    return true;
}

Outcome track_play(const char *script)
{
    MockTable first = mock_table_make();
    Play play = {.present = &first};

    for (Statement statement; statement_next(&script, &statement);) {
        if (text_equal(statement.verb, "insert"))
            append(&play, ENTRY_ROW,
                   strtoull(statement.first, NULL, 10) % play.present->leaf_count);
        else if (!act(&play, &statement))
            alter(&play, &statement);
    }
    (void)act(&play, &(Statement){.verb = "settle"});
    end_session(&play);
    arena_free(&play.arena);
    return play.outcome;
}
