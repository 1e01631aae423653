/* A database, a connector that is killed, partitions that lag, and our own crashes. */
#include "base/log.h"
#include "support/seeded.h"
#include "unit/source/order_rig.h"

enum {
    TRIALS = 150,
    TABLE_COUNT = 3,
    KEYLESS = 2, /* the last of them, whose rows are counted by their `id` */
    KEY_COUNT = 6,
    TRANSACTION_COUNT = 24,
    WIDTH_MAX = 4,
    UNCHANGED = -1,
};

typedef enum {
    POSTGRES,
    MYSQL,
    ORACLE,
} Database;

typedef struct {
    int64_t version; /* 0 if there is no row */
    int64_t toast;
} Row;

typedef struct {
    Row rows[KEY_COUNT];
} Rows;

typedef struct {
    const char *topic;
    int spread; /* what its partition follows from; -1 for any */
    const char *key;
    const char *value;
    const char *header;
    const char *header_value;
    int transaction; /* 0 unless it is a change */
    int table;
    bool is_truncate;
    LIST(const Message *) copies;
} Record;

typedef struct {
    FakePartition *partition;
    size_t record;
    int64_t sent_ms;
} Flight;

typedef struct {
    Rows open;
    Rows committed;
    const char *position;
} Table;

typedef struct {
    Rig rig;
    uint64_t seed;
    uint64_t draws;

    Database database;
    size_t width;
    bool has_transactions;
    bool has_one_topic;
    bool has_outages; /* longer than any wait */

    Rows truth[TABLE_COUNT];
    LIST(Record) records;
    int transaction;
    int counts[TABLE_COUNT];
    int64_t version;

    size_t next;
    LIST(Flight) flights;
    bool has_parted_halves;

    Table tables[TABLE_COUNT];
    const char *checkpoint;
    const char *reported;
    LIST(const char *) marks; /* since then */
} World;

#define EXPECT(world, condition)                                         \
    do {                                                                 \
        if (!(condition))                                                \
            fail_msg("seed %" PRIu64 ": %s", (world)->seed, #condition); \
    } while (0)

#define TEXT(world, ...) arena_printf(&(world)->rig.arena, __VA_ARGS__)

static int draw(World *world, size_t bound)
{
    return (int)seeded_draw(&world->draws, bound);
}

static const char *topic_of(World *world, int table)
{
    return world->has_one_topic ? "db.all" : TEXT(world, "db.public.t%d", table);
}

static int count_changes(const World *world)
{
    return world->counts[0] + world->counts[1] + world->counts[2];
}

static const char *transaction_id(World *world)
{
    if (world->database == POSTGRES)
        return TEXT(world, "%d:%zu", 700 + world->transaction, world->records.count);
    return TEXT(world, "3e11fa47-71ca:%d", world->transaction);
}

/* Only Postgres has more than seconds. */
static int time_of(const World *world)
{
    return 1000 + world->transaction / (world->database == POSTGRES ? 1 : 3);
}

/* Transactions overlap, so a change's own position falls; and Oracle's share commits. */
static const char *position_of(World *world, int statement, bool is_truncate)
{
    int n = world->transaction;
    int own = 100000 + 1000 * n - 700 * (n % 4) + 10 * statement;

    switch (world->database) {
    case POSTGRES:
        return TEXT(world,
                    "\"connector\":\"postgresql\",\"txId\":%d,\"sequence\":\"[%s,\\\"%d\\\"]\"",
                    700 + n, n == 1 ? "null" : TEXT(world, "\\\"%d\\\"", 100000 + 1000 * n), own);
    case MYSQL:
        return TEXT(world,
                    "\"connector\":\"mysql\",\"server_id\":1,\"gtid\":\"3e11fa47-71ca:%d\","
                    "\"file\":\"log.%06d\",\"pos\":%d,\"row\":%d",
                    n, 1 + n / 10, 4 + 1000 * (n % 10) + 10 * (statement / 2), statement % 2);
    case ORACLE:
        return TEXT(world,
                    "\"connector\":\"oracle\",\"txId\":\"%x\",\"scn\":\"%d\",\"ssn\":%d,"
                    "\"commit_scn\":\"%d\"",
                    n, own, statement, 200000 + (n % 4 == 2 && !is_truncate ? n - 1 : n));
    }
    UNREACHABLE();
}

static Record *add_record(World *world, const char *topic, int spread, const char *key,
                          const char *value)
{
    LIST_PUSH(&world->records,
              (Record){.topic = topic, .spread = spread, .key = key, .value = value});
    return &world->records.items[world->records.count - 1];
}

static Record *add_change(World *world, int table, int statement, char op, int id, Row row)
{
    bool has_key = table != KEYLESS && op != 't';
    const char *image =
        TEXT(world, "{\"id\":%d,\"v\":%" PRId64 ",\"t\":%" PRId64 "}", id, row.version, row.toast);

    world->counts[table]++;
    const char *block = !world->has_transactions
                            ? "null"
                            : TEXT(world, "{\"id\":\"%s\",\"total_order\":%d}",
                                   transaction_id(world), count_changes(world));
    const char *value =
        TEXT(world,
             "{\"before\":%s,\"after\":%s,\"source\":{\"name\":\"db\",\"schema\":\"public\","
             "\"table\":\"t%d\",\"ts_ms\":%d,%s},\"transaction\":%s,\"op\":\"%c\"}",
             op == 'd' ? image : "null", op == 'c' || op == 'u' ? image : "null", table,
             time_of(world), position_of(world, statement, op == 't'), block, op);
    Record *record = add_record(world, topic_of(world, table), has_key ? id : -1,
                                has_key ? TEXT(world, "{\"id\":%d}", id) : NULL, value);

    record->transaction = world->transaction;
    record->table = table;
    record->is_truncate = op == 't';
    return record;
}

static void add_delete(World *world, int table, int statement, int id, int new_id)
{
    Record *record = add_change(world, table, statement, 'd', id, (Row){0});

    record->header = new_id >= 0 ? "__debezium.newkey" : NULL;
    record->header_value = TEXT(world, "{\"id\":%d}", new_id);
    Record tombstone = *record;

    tombstone.value = NULL;
    tombstone.transaction = 0;
    LIST_PUSH(&world->records, tombstone);
}

static void add_statement(World *world, int statement)
{
    int table = draw(world, TABLE_COUNT);
    int id = draw(world, KEY_COUNT);
    int new_id = draw(world, KEY_COUNT);
    Row *rows = world->truth[table].rows;
    int64_t version = ++world->version;

    if (table == KEYLESS) {
        rows[id].version++;
        add_change(world, table, statement, 'c', id, (Row){0});
    } else if (rows[id].version == 0) {
        rows[id] = (Row){version, version};
        add_change(world, table, statement, 'c', id, rows[id]);
    } else if (rows[new_id].version == 0) {
        rows[new_id] = (Row){version, rows[id].toast};
        rows[id] = (Row){0};
        add_delete(world, table, statement, id, new_id);
        Record *record =
            add_change(world, table, statement, 'c', new_id, (Row){version, UNCHANGED});

        record->header = "__debezium.oldkey";
        record->header_value = TEXT(world, "{\"id\":%d}", id);
    } else if (draw(world, 3) == 0) {
        rows[id] = (Row){0};
        add_delete(world, table, statement, id, -1);
    } else {
        rows[id].version = version;
        add_change(world, table, statement, 'u', id, (Row){version, UNCHANGED});
    }
}

static void add_truncate(World *world, int statement)
{
    int table = draw(world, TABLE_COUNT);

    world->truth[table] = (Rows){0};
    add_change(world, table, statement, 't', 0, (Row){0});
}

static void add_boundary(World *world, const char *status)
{
    const char *id = transaction_id(world);
    const char *shares = "";

    for (int t = 0; t < TABLE_COUNT; t++)
        if (world->counts[t] > 0)
            shares = TEXT(world, "%s%s{\"data_collection\":\"%spublic.t%d\",\"event_count\":%d}",
                          shares, shares[0] ? "," : "", world->database == ORACLE ? "PDB." : "", t,
                          world->counts[t]);
    if (world->has_transactions)
        add_record(world, TRANSACTIONS, (int)world->records.count,
                   TEXT(world, "{\"id\":\"%s\"}", id),
                   TEXT(world,
                        "{\"status\":\"%s\",\"id\":\"%s\",\"event_count\":%d,"
                        "\"data_collections\":[%s],\"ts_ms\":%d}",
                        status, id, count_changes(world), shares, time_of(world)));
}

/* Only in Postgres can a truncate share its transaction. */
static void make_history(World *world)
{
    for (world->transaction = 1; world->transaction <= TRANSACTION_COUNT; world->transaction++) {
        bool is_alone = world->transaction % 4 == 3 && draw(world, 2) == 0;

        memset(world->counts, 0, sizeof world->counts);
        add_boundary(world, "BEGIN");
        for (int i = 0, count = is_alone ? 1 : 1 + draw(world, 6); i < count; i++) {
            if (is_alone || (world->database == POSTGRES && draw(world, 30) == 0))
                add_truncate(world, i);
            else
                add_statement(world, i);
        }
        add_boundary(world, "END");
    }
}

static void send_next(World *world)
{
    const Record *record = &world->records.items[world->next];
    int spread = record->spread >= 0 ? record->spread : draw(world, WIDTH_MAX);
    FakePartition *partition =
        fake_partition(world->rig.fetcher, record->topic, spread % (int)world->width);

    now_ms += draw(world, 2);
    LIST_PUSH(&world->flights, (Flight){partition, world->next++, now_ms});
}

/* Whether the record would come between the halves of a later change of key. The delete must then
 * go alone, and the insert has no row to take unchanged values from. */
static bool parts_halves(const World *world, size_t index)
{
    const Record *records = world->records.items;

    for (size_t i = index + 3; i < world->records.count && records[index].spread < 0; i++)
        if (text_equal(records[i].header, "__debezium.oldkey") && records[i].copies.count == 0 &&
            records[i - 2].copies.count > 0 && text_equal(records[i].topic, records[index].topic))
            return world->width > 1 && (world->has_one_topic || records[index].copies.count == 0);
    return false;
}

/* Lands the first of those that are on their way to one partition. */
static void land(World *world, size_t chosen)
{
    Flight *flights = world->flights.items;
    size_t at = 0;

    while (flights[at].partition != flights[chosen].partition)
        at++;
    Record *record = &world->records.items[flights[at].record];
    Message *message =
        fake_produce(world->rig.fetcher, record->topic, flights[at].partition->partition,
                     flights[at].sent_ms, record->key, record->value);

    world->has_parted_halves = world->has_parted_halves || parts_halves(world, flights[at].record);
    if (record->header != NULL)
        fake_add_header(world->rig.fetcher, message, record->header, record->header_value);
    LIST_PUSH(&record->copies, message);
    memmove(&flights[at], &flights[at + 1], (--world->flights.count - at) * sizeof(Flight));
}

static void kill_connector(World *world)
{
    size_t acknowledged = world->flights.count > 0 ? world->flights.items[0].record : world->next;
    size_t unsaved = (size_t)draw(world, 25);

    world->next = acknowledged - MIN_OF(unsaved, acknowledged);
    world->flights.count = 0;
    now_ms += world->has_outages ? 70000 : 300;
}

static void fetch_some(World *world)
{
    const Fetcher *fetcher = world->rig.fetcher;
    FakePartition *partition = fetcher->partitions.items[draw(world, fetcher->partitions.count)];

    partition->known = partition->messages.count;
    partition->arrived += (size_t)draw(world, partition->known - partition->arrived + 1);
}

static int64_t member(const Datum *row, const char *name)
{
    return datum_member(row, name)->integer;
}

static void apply(Rows *table, bool is_keyless, const Event *event, const Event *former)
{
    if (event->kind == EVENT_TRUNCATE) {
        *table = (Rows){0};
    } else if (is_keyless) {
        table->rows[member(event->after, "id")].version++;
    } else if (event->after == NULL) {
        table->rows[member(event->key, "id")] = (Row){0};
    } else {
        Row *row = &table->rows[member(event->key, "id")];
        Row *old = former != NULL ? &table->rows[member(former->key, "id")] : row;
        int64_t toast = member(event->after, "t");

        if (toast == UNCHANGED)
            toast = old->version > 0 ? old->toast : row->toast;
        *old = (Row){0};
        *row = (Row){member(event->after, "v"), toast};
    }
}

static bool deliver(void *context, const Event *event, const Event *former, const char *mark,
                    Error *err)
{
    World *world = context;
    int index = event->table.data[1] - '0';

    (void)err;
    EXPECT(world, event->kind != EVENT_TOMBSTONE);
    EXPECT(world, !places_cover(world->reported, mark));
    LIST_PUSH(&world->marks, TEXT(world, "%s", mark));
    if (!places_cover(world->tables[index].position, mark))
        apply(&world->tables[index].open, index == KEYLESS, event, former);
    return true;
}

static const char *merge(World *world, const char *position, const char *other)
{
    Places places = {0};

    assert_true(places_parse(position, &places) && places_parse(other, &places));
    const char *text = rig_format(&world->rig, &places);

    places_free(&places);
    return text;
}

static bool is_covered(const Record *record, const Places *places)
{
    for (size_t i = 0; i < record->copies.count; i++) {
        const Message *copy = record->copies.items[i];

        if (place_find_partition(places_find(places, copy->topic), copy->partition)->offset >=
            copy->offset)
            return true;
    }
    return false;
}

/* A change is void once a later truncate has come. */
static void expect_whole_transactions(World *world)
{
    bool has[TRANSACTION_COUNT + 1][2] = {0};
    bool is_void[TABLE_COUNT] = {0};
    Places places = {0};

    assert_true(places_parse(world->reported, &places));
    for (size_t i = world->records.count; i-- > 0;) {
        const Record *record = &world->records.items[i];
        bool is_in = is_covered(record, &places);

        if (is_void[record->table])
            continue;
        has[record->transaction][is_in] = true;
        is_void[record->table] = is_in && record->is_truncate;
    }
    for (size_t n = 1; n <= TRANSACTION_COUNT; n++)
        EXPECT(world, !has[n][false] || !has[n][true]);
    places_free(&places);
}

/* With one partition and a position for each change, no version is ever older than the last. */
static void commit(World *world, int index)
{
    Table *table = &world->tables[index];

    for (int id = 0; id < KEY_COUNT && index != KEYLESS && world->database == POSTGRES; id++) {
        int64_t version = table->open.rows[id].version;

        EXPECT(world,
               world->width > 1 || version == 0 || version >= table->committed.rows[id].version);
    }
    table->committed = table->open;
    table->position = merge(world, table->position, world->reported);
}

static void restart(World *world)
{
    const char *ahead = "-";

    for (int t = 0; t < TABLE_COUNT; t++) {
        world->tables[t].open = world->tables[t].committed;
        ahead = merge(world, ahead, world->tables[t].position);
    }
    world->marks.count = 0;
    world->reported = world->checkpoint;
    rig_start(&world->rig, world->checkpoint, ahead);
}

static void end_round(World *world, bool may_crash)
{
    rig_step(&world->rig, 50, true);
    if (rig_in_transaction(&world->rig))
        return;
    world->reported = rig_report(&world->rig);
    for (size_t i = 0; i < world->marks.count; i++)
        EXPECT(world, places_cover(world->reported, world->marks.items[i]));
    world->marks.count = 0;
    if (world->has_transactions && !world->has_outages)
        expect_whole_transactions(world);
    bool crashes = may_crash && draw(world, 5) == 0;

    for (int t = 0; t < TABLE_COUNT; t++)
        if (!crashes || draw(world, 2) == 0)
            commit(world, t);
    if (crashes)
        restart(world);
    else if (draw(world, 2) == 0)
        world->checkpoint = world->reported;
}

static void do_something(World *world)
{
    int dice = draw(world, 400);

    if (dice < 90 && world->next < world->records.count)
        send_next(world);
    else if (dice < 175 && world->flights.count > 0)
        land(world, (size_t)draw(world, world->flights.count));
    else if (dice >= 175 && dice < 300)
        fetch_some(world);
    else if (dice >= 300 && dice < 310)
        rig_poll(&world->rig);
    else if (dice >= 310 && dice < 380)
        rig_step(&world->rig, 1 + (size_t)draw(world, 8), false);
    else if (dice >= 380 && dice < 392)
        end_round(world, true);
    else if (dice >= 392 && dice < 397)
        now_ms += 300;
    else if (dice == 397)
        restart(world);
    else if (dice > 397)
        kill_connector(world);
}

static void expect_truth(World *world)
{
    for (int t = 0; t < TABLE_COUNT; t++) {
        for (int id = 0; id < KEY_COUNT; id++) {
            Row row = world->tables[t].committed.rows[id];
            Row truth = world->truth[t].rows[id];

            if (t == KEYLESS) {
                EXPECT(world, row.version >= truth.version);
                continue;
            }
            EXPECT(world, row.version == truth.version);
            EXPECT(world, row.toast == truth.toast || world->has_outages ||
                              world->has_parted_halves || world->database != POSTGRES);
        }
    }
}

static void miss_topic(void *context)
{
    fail_msg("seed %" PRIu64 ": a topic is missed", ((World *)context)->seed);
}

static void open_world(World *world, uint64_t seed)
{
    *world = (World){.seed = seed, .draws = seed * 7919, .checkpoint = "-"};
    rig_init(&world->rig, (Outlet){.deliver = deliver, .miss_topic = miss_topic, .context = world});
    world->database = (Database)draw(world, 3);
    world->width = 1 + (size_t)draw(world, WIDTH_MAX);
    world->has_transactions = draw(world, 2) == 0;
    world->has_one_topic = !world->has_transactions && draw(world, 2) == 0;
    world->has_outages = draw(world, 4) == 0;
    world->rig.options.transactions = world->has_transactions ? TRANSACTIONS : NULL;
    for (int t = 0; t < TABLE_COUNT; t++) {
        world->tables[t].position = "-";
        for (int32_t p = 0; p < (int32_t)world->width; p++) {
            fake_partition(world->rig.fetcher, topic_of(world, t), p);
            if (world->has_transactions)
                fake_partition(world->rig.fetcher, TRANSACTIONS, p);
        }
    }
}

static void close_world(World *world)
{
    for (size_t i = 0; i < world->records.count; i++)
        free(world->records.items[i].copies.items);
    free(world->records.items);
    free(world->flights.items);
    free(world->marks.items);
    rig_free(&world->rig);
}

static void the_tables_end_equal_to_the_database(void **state)
{
    (void)state;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        World world;

        open_world(&world, seeded_start() * TRIALS + trial);
        make_history(&world);
        restart(&world);
        while (world.next < world.records.count || world.flights.count > 0)
            do_something(&world);
        rig_poll(&world.rig);
        for (int second = 0; second < 200 || !rig_has_reached_ends(&world.rig); second++) {
            EXPECT(&world, second < 1000);
            rig_step(&world.rig, 100, false);
            now_ms += 900;
        }
        end_round(&world, false);
        expect_truth(&world);
        close_world(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_end_equal_to_the_database),
    };

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
