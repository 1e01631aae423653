/* What the sequencers let through, case by case. A change is told as its op and its row's `v`. */
#include "base/log.h"
#include "unit/source/order_rig.h"

#define A "db.public.a"
#define B "db.public.b"

typedef struct {
    Rig rig;
    Buffer told;
    Buffer ages;
    const char *mark; /* the last */
    size_t misses;
} Scene;

typedef struct {
    const char *topic; /* A */
    int32_t partition;
    char op; /* u; or 0 for a tombstone if `v` is 0 */
    int id;  /* 1; or -1 for no key */
    int v;
    const char *at;   /* members of `source` */
    const char *flat; /* instead: members of a flattened row */
    int transaction;
    int order;
    int old_id; /* the other key of a change of key */
    int new_id;
} Change;

static Scene scene;

#define TEXT(...) arena_printf(&scene.rig.arena, __VA_ARGS__)
#define SEND(...) send((Change){__VA_ARGS__})

static bool deliver(void *context, const Event *event, const Event *former, const char *mark,
                    Error *err)
{
    const Datum *v = datum_member(event->after != NULL ? event->after : event->before, "v");

    (void)context;
    (void)err;
    buffer_printf(&scene.told, " %s%c", former != NULL ? "moved:" : "", "crudxt"[event->kind]);
    if (v != NULL)
        buffer_printf(&scene.told, "%" PRId64, v->integer);
    buffer_append_byte(&scene.ages, (uint8_t) "?NO"[event->age]);
    scene.mark = TEXT("%s", mark);
    return true;
}

static bool reject(void *context, const Message *message, const char *reason, const char *mark,
                   Error *err)
{
    (void)context;
    (void)err;
    assert_true(reason[0] != '\0');
    buffer_printf(&scene.told, " bad@%" PRId64, message->offset);
    scene.mark = TEXT("%s", mark);
    return true;
}

static void miss_topic(void *context)
{
    (void)context;
    scene.misses++;
}

static int set_up(void **state)
{
    (void)state;
    scene = (Scene){0};
    rig_init(&scene.rig, (Outlet){deliver, reject, miss_topic, NULL});
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    rig_free(&scene.rig);
    buffer_free(&scene.told);
    buffer_free(&scene.ages);
    return 0;
}

static void make_topic(const char *topic, int32_t width)
{
    for (int32_t p = 0; p < width; p++)
        fake_partition(scene.rig.fetcher, topic, p);
    if (text_equal(topic, TRANSACTIONS))
        scene.rig.options.transactions = TRANSACTIONS;
}

/* A transaction's time and id follow from the commit before it. */
static const char *wal(int commit, int lsn)
{
    return TEXT("\"connector\":\"postgresql\",\"ts_ms\":%d,\"txId\":%d,"
                "\"sequence\":\"[\\\"%d\\\",\\\"%d\\\"]\"",
                commit, commit, commit, lsn);
}

static const char *binlog(const char *file, int pos, int row, int server, const char *gtid)
{
    return TEXT("\"connector\":\"mysql\",\"ts_ms\":1000,\"file\":\"%s\",\"pos\":%d,\"row\":%d,"
                "\"server_id\":%d,\"gtid\":%s",
                file, pos, row, server, gtid != NULL ? TEXT("\"%s\"", gtid) : "null");
}

static const char *redo(int commit_scn, int scn, int thread)
{
    return TEXT("\"connector\":\"oracle\",\"commit_scn\":\"%d\",\"scn\":\"%d\",\"rs_id\":\"%x\","
                "\"redo_thread\":%d",
                commit_scn, scn, scn, thread);
}

static const char *value_of(const Change *change, const char *topic, int id)
{
    const char *row =
        TEXT("{\"id\":%d,\"v\":%d%s}", id, change->v, change->flat ? change->flat : "");
    const char *block = TEXT("{\"id\":\"%d:%" PRId64 "\",\"total_order\":%d}", change->transaction,
                             now_ms, change->order);

    if (change->op == 0 && change->v == 0)
        return NULL;
    if (change->flat != NULL)
        return row;
    return TEXT(
        "{\"before\":%s,\"after\":%s,\"source\":{\"schema\":\"public\",\"table\":\"%s\",%s},"
        "\"transaction\":%s,\"op\":\"%c\"}",
        change->op == 'd' ? row : "null", change->op == 'd' || change->op == 't' ? "null" : row,
        strrchr(topic, '.') + 1, change->at ? change->at : "\"lsn\":1",
        change->transaction > 0 ? block : "null", change->op != 0 ? change->op : 'u');
}

static Message *send(Change change)
{
    Fetcher *fetcher = scene.rig.fetcher;
    const char *topic = change.topic != NULL ? change.topic : A;
    int id = change.id != 0 ? change.id : 1;
    Message *message = fake_produce(fetcher, topic, change.partition, ++now_ms,
                                    id < 0 || change.op == 't' ? NULL : TEXT("{\"id\":%d}", id),
                                    value_of(&change, topic, id));

    if (change.old_id > 0)
        fake_add_header(fetcher, message, "__debezium.oldkey", TEXT("{\"id\":%d}", change.old_id));
    if (change.new_id > 0)
        fake_add_header(fetcher, message, "__debezium.newkey", TEXT("{\"id\":%d}", change.new_id));
    return message;
}

static void send_boundary(int transaction, const char *status, const char *shares)
{
    fake_produce(scene.rig.fetcher, TRANSACTIONS, 0, ++now_ms, "{\"id\":\"\"}",
                 TEXT("{\"status\":\"%s\",\"id\":\"%d:1\",\"ts_ms\":%d,\"event_count\":null,"
                      "\"data_collections\":%s}",
                      status, transaction, transaction, shares));
}

static void send_begin(int transaction)
{
    send_boundary(transaction, "BEGIN", "null");
}

static void send_end(int transaction, int count_a, int count_b)
{
    send_boundary(transaction, "END",
                  TEXT("[{\"data_collection\":\"public.a\",\"event_count\":%d},"
                       "{\"data_collection\":\"public.b\",\"event_count\":%d}]",
                       count_a, count_b));
}

static void send_in(int transaction, int order, const char *topic, int v)
{
    SEND(.topic = topic, .v = v, .at = wal(transaction, order), .transaction = transaction,
         .order = order);
}

/* What has gone through since the last time. */
static const char *run(void)
{
    if (scene.rig.sequencer == NULL)
        rig_start(&scene.rig, "-", "-");
    rig_poll(&scene.rig);
    rig_step(&scene.rig, 1000000, false);
    const char *told = TEXT("%s", buffer_text(&scene.told) + (scene.told.size > 0));

    scene.told.size = 0;
    return told;
}

#define EXPECT(told) assert_string_equal(run(), told)

static void restart(void)
{
    rig_start(&scene.rig, rig_report(&scene.rig), "-");
}

static void records_go_as_they_come_up_to_a_limit(void **state)
{
    Places until = {0};

    (void)state;
    scene.rig.kind = &records_sequencer;
    SEND(.v = 2, .at = wal(20, 20));
    SEND(.v = 1, .at = wal(10, 10));
    fake_produce(scene.rig.fetcher, A, 0, 5, NULL, "{");
    fake_remove(SEND(.v = 3));
    SEND(.v = 4);
    assert_true(places_parse(A ":0=3", &until));
    scene.rig.options.until = &until;
    EXPECT("u2 u1 bad@2");
    assert_string_equal(scene.mark, A ":0=2");
    assert_string_equal(rig_report(&scene.rig), A ":0=3");
    assert_true(rig_has_reached_ends(&scene.rig));
    places_free(&until);
}

static void what_is_sent_again_is_dropped_after_a_restart_too(void **state)
{
    (void)state;
    for (int time = 0; time < 3; time++) {
        SEND(.op = 'c', .v = 1, .at = wal(10, 50));
        SEND(.op = 'd', .v = 1, .at = wal(60, 20));
        SEND(.v = 0);
        SEND(.op = 'c', .v = 2, .at = wal(60, 70));
        EXPECT(time == 0 ? "c1 d1 c2" : "");
        if (time == 1)
            restart();
    }
    SEND(.v = 0);
    SEND(.v = 3, .at = wal(80, 30));
    EXPECT("u3");
}

static void rows_of_one_copy_are_kept_and_not_doubled(void **state)
{
    const int rows[] = {1, 1, 2, 3};

    (void)state;
    for (size_t count = 3; count <= 4; count++) {
        SEND(.op = 'c', .id = -1, .v = 9, .at = wal(10, 10));
        for (size_t i = 0; i < count; i++)
            SEND(.op = 'c', .id = -1, .v = rows[i], .at = wal(20, 20));
        EXPECT(count == 3 ? "c9 c1 c1 c2" : "c3");
        restart();
    }
}

static void a_repeat_that_went_unnoticed_costs_no_row(void **state)
{
    const int rows[] = {0, 1, 2, 3, 2, 3, 0, 1, 2, 3, 4, 5};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        SEND(.op = 'c', .id = -1, .v = rows[i], .at = wal(rows[i] > 0 ? 20 : 10, 20));
    EXPECT("c0 c1 c2 c3 c2 c3 c4 c5");
}

static void keyless_changes_may_come_again_by_another_partition(void **state)
{
    (void)state;
    make_topic(A, 2);
    for (int order = 1; order <= 3; order += 2)
        SEND(.op = 'c', .id = -1, .v = 7, .at = wal(10, order), .transaction = 10, .order = order);
    EXPECT("c7 c7");
    for (int order = 1; order <= 3; order++)
        SEND(.partition = order % 2, .op = 'c', .id = -1, .v = 7, .at = wal(10, order),
             .transaction = 10, .order = order);
    EXPECT("c7");
    assert_string_equal(scene.mark, A ":0=2");
}

static void once_one_change_is_applied_twice_so_are_those_after_it(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        int v = (const int[]){1, 2, 3, 4, 2, 3}[i];

        SEND(.id = -1, .v = v, .at = redo(10, v, 1), .transaction = 10, .order = v);
        EXPECT(TEXT("u%d", v));
        if (i == 1)
            restart();
    }
}

static const char *wal_of(int transaction, const char *commit, int lsn)
{
    return TEXT("\"ts_ms\":%d,\"txId\":%d,\"sequence\":\"[%s,\\\"%d\\\"]\"", transaction,
                transaction, commit, lsn);
}

static void a_connector_may_not_know_the_commit_before(void **state)
{
    (void)state;
    SEND(.v = 1, .at = wal_of(1, "null", 10));
    SEND(.v = 2, .at = wal_of(2, "20", 30));
    SEND(.v = 1, .at = wal_of(1, "null", 10));
    EXPECT("u1 u2");
    SEND(.v = 3, .at = wal_of(2, "15", 40));
    SEND(.v = 4, .at = wal_of(3, "null", 5));
    EXPECT("u3 u4");
}

static void a_restored_database_is_heard(void **state)
{
    (void)state;
    SEND(.v = 1, .at = wal(900, 900));
    SEND(.v = 2, .at = wal_of(901, "10", 10));
    SEND(.v = 3, .at = wal_of(902, "20", 20));
    SEND(.op = 'r', .v = 4, .at = "\"snapshot\":\"incremental\"");
    SEND(.v = 2, .at = wal_of(901, "10", 10));
    SEND(.op = 'r', .v = 5, .at = "\"snapshot\":\"true\"");
    SEND(.v = 6, .at = wal(5, 5));
    SEND(.v = 7, .at = TEXT("\"name\":\"other\",%s", wal(4, 4)));
    EXPECT("u1 u2 u3 r4 r5 u6 u7");
}

static const char *wal_at(int time_ms, int transaction, int commit, int lsn)
{
    return TEXT("\"ts_ms\":%d,\"txId\":%d,\"sequence\":\"[\\\"%d\\\",\\\"%d\\\"]\"", time_ms,
                transaction, commit, lsn);
}

static void a_later_clock_alone_brings_no_old_version_back(void **state)
{
    (void)state;
    SEND(.op = 'd', .v = 1, .at = wal_at(1000, 8, 10, 10));
    SEND(.op = 'c', .v = 2, .at = wal_at(1000, 7, 20, 20));
    EXPECT("d1 c2");
    restart();
    SEND(.op = 'd', .v = 1, .at = wal_at(1001, 8, 10, 10));
    SEND(.v = 0);
    SEND(.op = 'd', .v = 1, .at = wal_at(61000, 8, 10, 10));
    SEND(.op = 'c', .v = 2, .at = wal_at(61000, 7, 20, 20));
    EXPECT("bad@2 bad@4");
    restart();
    SEND(.v = 3, .at = wal_at(61001, 5, 5, 5));
    SEND(.v = 4, .at = wal_at(61000, 6, 6, 6));
    EXPECT("u3 u4");
}

static void transactions_may_name_the_same_commit(void **state)
{
    (void)state;
    SEND(.v = 1, .at = wal_at(1000, 7, 10, 20));
    SEND(.v = 2, .at = wal_at(1001, 8, 10, 30));
    EXPECT("u1 u2");
    restart();
    SEND(.v = 1, .at = wal_at(1000, 7, 10, 20));
    SEND(.v = 3, .at = wal_at(1002, 6, 10, 15));
    EXPECT("u3");
}

static void a_later_clock_alone_saves_no_row_from_a_truncate(void **state)
{
    (void)state;
    make_topic(A, 3);
    SEND(.v = 1, .at = wal_at(1005, 1, 10, 10));
    EXPECT("u1");
    SEND(.partition = 1, .op = 't', .at = wal_at(1000, 3, 30, 30));
    EXPECT("");
    now_ms += 500;
    EXPECT("t");
    SEND(.partition = 2, .v = 2, .at = wal_at(1005, 2, 20, 20));
    SEND(.partition = 0, .op = 't', .at = wal_at(1009, 3, 30, 30));
    EXPECT("bad@0");
}

static void the_truncate_of_a_shard_buries_no_merged_row(void **state)
{
    (void)state;
    make_topic(A, 3);
    SEND(.v = 3, .at = wal(30, 30))->key = slice_of_text("{\"" SHARD_FIELD "\":\"b\"}");
    EXPECT("u3");
    SEND(.partition = 1, .op = 't', .at = wal(20, 20));
    EXPECT("");
    now_ms += 500;
    EXPECT("t");
    SEND(.partition = 2, .v = 1, .at = wal(10, 10))->key =
        slice_of_text("{\"" SHARD_FIELD "\":\"c\"}");
    EXPECT("u1");
}

static void binlog_positions_hold_on_one_server(void **state)
{
    (void)state;
    SEND(.v = 1, .at = binlog("log.999999", 900, 0, 1, NULL));
    SEND(.v = 2, .at = binlog("log.1000000", 100, 1, 1, NULL));
    SEND(.v = 3, .at = binlog("log.1000000", 100, 0, 1, NULL));
    SEND(.v = 1, .at = binlog("log.999999", 900, 0, 1, NULL));
    SEND(.v = 4, .at = binlog("log.000002", 500, 0, 2, NULL));
    SEND(.v = 5, .at = binlog("new.000001", 500, 0, 2, NULL));
    SEND(.v = 6, .at = "\"file\":\"new.000001\",\"pos\":4000000000,\"server_id\":2");
    SEND(.v = 7, .at = "\"file\":\"new.000001\",\"pos\":70,\"server_id\":2");
    EXPECT("u1 u2 u3 u4 u5 u6 u7");
}

static void gtids_hold_across_a_failover(void **state)
{
    (void)state;
    SEND(.v = 1, .at = binlog("log.000009", 100, 0, 1, "aa-bb:4"));
    SEND(.v = 2, .at = binlog("log.000009", 200, 0, 1, "aa-bb:5"));
    SEND(.v = 1, .at = binlog("new.000020", 100, 0, 1, "aa-bb:4"));
    SEND(.v = 1, .at = binlog("log.000002", 100, 0, 1, "aa-bb:4"));
    EXPECT("u1 u2");
    SEND(.v = 3, .at = binlog("log.000009", 150, 0, 1, "aa-bb:5"));
    SEND(.v = 4, .at = binlog("log.000002", 300, 0, 1, "aa-bb:7"));
    SEND(.v = 5, .at = binlog("log.000002", 400, 0, 1, "aa-bb:6"));
    SEND(.v = 6, .at = binlog("log.000001", 100, 0, 2, "cc-dd:1"));
    EXPECT("u3 u4 u5 u6");
}

static void oracle_goes_by_commits_within_a_redo_thread(void **state)
{
    (void)state;
    SEND(.v = 1, .at = redo(100, 90, 1));
    for (int time = 0; time < 2; time++) {
        SEND(.v = 2, .at = redo(110, 50, 1));
        SEND(.v = 3, .at = redo(110, 40, 1));
    }
    SEND(.v = 1, .at = redo(100, 90, 1));
    SEND(.v = 4, .at = redo(105, 95, 2));
    EXPECT("u1 u2 u3 u4");
}

static void compaction_may_leave_only_the_second_copy_or_the_tombstone(void **state)
{
    (void)state;
    fake_remove(SEND(.id = 1, .v = 1, .at = wal(10, 10)));
    SEND(.id = 2, .v = 2, .at = wal(20, 20));
    EXPECT("u2");
    restart();
    SEND(.id = 1, .v = 1, .at = wal(10, 10));
    fake_remove(SEND(.op = 'd', .id = 2, .v = 2, .at = wal(30, 30)));
    EXPECT("u1");
    restart();
    SEND(.id = 2);
    EXPECT("x");
}

static const char *added(int commit)
{
    return TEXT(",\"__source_ts_ms\":%d,\"__sequence\":\"[\\\"%d\\\",\\\"1\\\"]\"", commit, commit);
}

static void tombstones_delete_flattened_rows(void **state)
{
    (void)state;
    SEND(.v = 1, .flat = "");
    EXPECT("u1");
    restart();
    SEND(.v = 0);
    SEND(.v = 2, .flat = added(20));
    SEND(.v = 0);
    SEND(.v = 3, .flat = added(30));
    EXPECT("x u2 x u3");
    SEND(.v = 2, .flat = added(20));
    SEND(.v = 0);
    SEND(.v = 3, .flat = added(30));
    EXPECT("");
    SEND(.v = 0);
    SEND(.v = 3, .flat = added(30));
    SEND(.v = 4, .flat = ",\"__deleted\":\"false\"");
    SEND(.v = 0);
    EXPECT("x u3 u4");
}

static void partitions_are_merged_by_the_log(void **state)
{
    (void)state;
    make_topic(A, 3);
    SEND(.v = 3, .at = wal(30, 5));
    SEND(.partition = 1, .v = 1, .at = wal(10, 9));
    rig_start(&scene.rig, "-", "-");
    rig_poll(&scene.rig);
    fake_partition(scene.rig.fetcher, A, 1)->arrived = 0;
    rig_step(&scene.rig, 100, false);
    assert_false(rig_has_reached_ends(&scene.rig));
    EXPECT("u1 u3");
    restart();
    SEND(.partition = 2, .v = 2, .at = wal(20, 7));
    SEND(.partition = 2, .v = 4, .flat = "");
    EXPECT("u2 u4");
    assert_string_equal(buffer_text(&scene.ages), "NNO?");
}

static void a_late_truncate_takes_only_what_came_before_it(void **state)
{
    (void)state;
    make_topic(A, 3);
    for (int i = 1; i <= 3000; i++)
        SEND(.v = 1, .at = wal(10, i));
    SEND(.v = 4, .at = wal(40, 1));
    (void)run();
    SEND(.partition = 1, .op = 't', .at = wal(30, 1));
    EXPECT("");
    now_ms += 500;
    EXPECT("t u4");
    assert_string_equal(scene.mark, A ":0=3000,1=0,2=-1");
    restart();
    SEND(.partition = 2, .v = 2, .at = wal(20, 1));
    SEND(.partition = 2, .op = 't', .at = wal(30, 1));
    SEND(.v = 4, .at = wal(40, 1));
    now_ms += 500;
    EXPECT("");
    assert_true(rig_has_reached_ends(&scene.rig));
}

static void a_change_of_key_is_one_event(void **state)
{
    (void)state;
    SEND(.op = 'd', .v = 1, .at = wal(10, 10), .new_id = 2);
    SEND(.new_id = 2);
    EXPECT("");
    assert_true(rig_has_reached_ends(&scene.rig));
    assert_string_equal(rig_report(&scene.rig), A ":0=-1");
    restart();
    SEND(.op = 'c', .id = 2, .v = 2, .at = wal(10, 10), .old_id = 1);
    SEND(.op = 'd', .id = 2, .v = 2, .at = wal(20, 20), .new_id = 3);
    SEND(.v = 5, .at = wal(30, 30));
    SEND(.op = 'd', .v = 5, .at = wal(40, 40), .new_id = 4);
    EXPECT("moved:c2 d2 u5");
    now_ms += 60000;
    EXPECT("d5");
}

static void flattened_halves_are_joined_by_their_keys(void **state)
{
    (void)state;
    make_topic(A, 3);
    SEND(.partition = 2, .id = 12, .v = 2, .flat = "", .old_id = 2);
    SEND(.partition = 0, .id = 1, .new_id = 11);
    EXPECT("");
    SEND(.partition = 1, .id = 2, .new_id = 12);
    EXPECT("moved:u2");
    SEND(.partition = 0, .id = 1, .new_id = 11);
    SEND(.partition = 0, .id = 11, .v = 1, .flat = "", .old_id = 1);
    EXPECT("moved:u1");
}

static void a_table_that_has_one_half_gets_only_the_other(void **state)
{
    (void)state;
    SEND(.op = 'd', .v = 1, .at = wal(10, 10), .new_id = 2);
    SEND(.partition = 1, .op = 'c', .id = 2, .v = 2, .at = wal(10, 10), .old_id = 1);
    rig_start(&scene.rig, "-", A ":1=0");
    EXPECT("d1 c2");
}

static void make_topics(void)
{
    make_topic(A, 1);
    make_topic(B, 1);
    make_topic(TRANSACTIONS, 1);
}

static void a_transaction_waits_for_its_end_and_its_changes(void **state)
{
    (void)state;
    make_topics();
    send_begin(10);
    send_in(10, 1, A, 1);
    EXPECT("");
    now_ms += 3600000;
    EXPECT("");
    assert_true(rig_has_reached_ends(&scene.rig));
    restart();
    send_end(10, 1, 2);
    EXPECT("");
    send_in(10, 2, B, 2);
    EXPECT("");
    assert_true(rig_has_reached_ends(&scene.rig));
    SEND(.topic = B);
    send_in(20, 1, A, 4);
    send_end(20, 1, 0);
    EXPECT("u1 u2");
    assert_true(rig_in_transaction(&scene.rig));
    assert_false(rig_has_reached_ends(&scene.rig));
    send_in(10, 3, B, 3);
    rig_poll(&scene.rig);
    rig_step(&scene.rig, 100, true);
    assert_string_equal(buffer_text(&scene.told), " u3");
    restart();
    send_end(10, 1, 2);
    EXPECT("u3 u4");
    assert_true(rig_has_reached_ends(&scene.rig));
}

static void a_doubted_change_fills_no_transaction(void **state)
{
    (void)state;
    make_topics();
    SEND(.at = wal_at(5, 5, 5, 5), .v = 1);
    SEND(.at = wal_at(6, 4, 4, 4), .v = 9);
    send_in(10, 1, B, 2);
    send_end(10, 1, 1);
    EXPECT("u1 bad@1");
    send_in(10, 2, A, 3);
    EXPECT("u2 u3");
}

static void a_transaction_is_no_repeat_for_sharing_a_commit(void **state)
{
    (void)state;
    make_topics();
    SEND(.v = 1, .at = redo(100, 1, 1), .transaction = 10, .order = 1);
    send_end(10, 1, 0);
    EXPECT("u1");
    restart();
    SEND(.v = 2, .at = redo(100, 2, 1), .transaction = 20, .order = 1);
    send_end(20, 1, 1);
    EXPECT("");
    now_ms += 5000;
    EXPECT("");
    SEND(.topic = B, .v = 3, .at = redo(100, 3, 1), .transaction = 20, .order = 2);
    EXPECT("u2 u3");
}

static void what_is_in_no_transaction_does_not_wait(void **state)
{
    (void)state;
    make_topics();
    send_begin(10);
    send_in(10, 1, A, 1);
    SEND(.topic = B, .op = 'r', .v = 2, .at = "\"snapshot\":\"incremental\"");
    EXPECT("r2");
    assert_false(rig_in_transaction(&scene.rig));
}

static void counts_that_cannot_be_met_hold_nothing_for_ever(void **state)
{
    (void)state;
    make_topics();
    send_in(10, 1, A, 1);
    fake_produce(scene.rig.fetcher, B, 0, ++now_ms, NULL, "{");
    send_end(10, 1, 1);
    send_in(20, 2, A, 2);
    send_end(20, 2, 0);
    send_in(30, 1, A, 3);
    send_end(30, 1, 1);
    EXPECT("u1 bad@0 u2");
    assert_false(rig_in_transaction(&scene.rig));
    now_ms += 60000;
    EXPECT("u3");
    assert_false(rig_in_transaction(&scene.rig));
}

static void the_transaction_topic_may_begin_later_or_earlier(void **state)
{
    (void)state;
    make_topics();
    send_in(10, 1, A, 1);
    send_in(10, 2, B, 2);
    for (int transaction = 20; transaction < 20000; transaction++)
        send_end(transaction, 1, 0);
    send_in(30000, 1, A, 3);
    send_end(30000, 1, 1);
    EXPECT("u1 u2");
    send_in(30000, 2, B, 4);
    EXPECT("u3 u4");
    now_ms += 60000;
    EXPECT("");
    ASSERT_HOLDS(rig_report(&scene.rig), TRANSACTIONS ":0=19980#");
}

static void ends_that_never_come_are_awaited_once(void **state)
{
    (void)state;
    make_topics();
    send_in(10, 1, A, 1);
    EXPECT("");
    now_ms += 60000;
    send_in(20, 1, A, 2);
    EXPECT("u1 u2");
}

static void only_topics_that_are_subscribed_to_are_missed(void **state)
{
    (void)state;
    make_topic(A, 1);
    make_topic(TRANSACTIONS, 1);
    send_in(10, 1, A, 1);
    send_end(10, 1, 5);
    EXPECT("u1");
    assert_int_equal(scene.misses, 0);
    scene.rig.topics.topics = "^db\\..*";
    restart();
    send_in(20, 1, A, 2);
    send_end(20, 1, 5);
    EXPECT("");
    assert_true(scene.misses > 0);
    assert_true(rig_has_reached_ends(&scene.rig));
    now_ms += 59000;
    EXPECT("");
    now_ms += 1000;
    EXPECT("u2");
}

static void a_transaction_topic_that_is_just_being_made_is_awaited(void **state)
{
    (void)state;
    scene.rig.topics.topics = "^db\\..*";
    send_in(10, 1, A, 1);
    EXPECT("");
    assert_true(scene.misses > 0);
    now_ms += 3000;
    send_in(20, 1, A, 2);
    EXPECT("u1 u2");
}

static void a_part_of_an_old_transaction_holds_up_no_others(void **state)
{
    (void)state;
    make_topics();
    make_topic(A, 2);
    make_topic(B, 2);
    for (int32_t partition = 0; partition < 2; partition++) {
        SEND(.partition = partition, .id = -1, .v = 1, .at = wal(10, 1), .transaction = 10,
             .order = 1);
        send_in(10, 2, B, 2);
        send_end(10, 1, 1);
        EXPECT(partition == 0 ? "u1 u2" : "");
        restart();
    }
    send_in(20, 1, B, 3);
    send_end(20, 0, 1);
    EXPECT("u1");
    now_ms += 500;
    EXPECT("u3");
    assert_false(rig_in_transaction(&scene.rig));
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(records_go_as_they_come_up_to_a_limit),
        CASE(what_is_sent_again_is_dropped_after_a_restart_too),
        CASE(rows_of_one_copy_are_kept_and_not_doubled),
        CASE(a_repeat_that_went_unnoticed_costs_no_row),
        CASE(keyless_changes_may_come_again_by_another_partition),
        CASE(once_one_change_is_applied_twice_so_are_those_after_it),
        CASE(a_connector_may_not_know_the_commit_before),
        CASE(a_restored_database_is_heard),
        CASE(a_later_clock_alone_brings_no_old_version_back),
        CASE(transactions_may_name_the_same_commit),
        CASE(a_later_clock_alone_saves_no_row_from_a_truncate),
        CASE(the_truncate_of_a_shard_buries_no_merged_row),
        CASE(binlog_positions_hold_on_one_server),
        CASE(gtids_hold_across_a_failover),
        CASE(oracle_goes_by_commits_within_a_redo_thread),
        CASE(compaction_may_leave_only_the_second_copy_or_the_tombstone),
        CASE(tombstones_delete_flattened_rows),
        CASE(partitions_are_merged_by_the_log),
        CASE(a_late_truncate_takes_only_what_came_before_it),
        CASE(a_change_of_key_is_one_event),
        CASE(flattened_halves_are_joined_by_their_keys),
        CASE(a_table_that_has_one_half_gets_only_the_other),
        CASE(a_transaction_waits_for_its_end_and_its_changes),
        CASE(a_doubted_change_fills_no_transaction),
        CASE(a_transaction_is_no_repeat_for_sharing_a_commit),
        CASE(what_is_in_no_transaction_does_not_wait),
        CASE(counts_that_cannot_be_met_hold_nothing_for_ever),
        CASE(the_transaction_topic_may_begin_later_or_earlier),
        CASE(ends_that_never_come_are_awaited_once),
        CASE(only_topics_that_are_subscribed_to_are_missed),
        CASE(a_transaction_topic_that_is_just_being_made_is_awaited),
        CASE(a_part_of_an_old_transaction_holds_up_no_others),
    };

    log_configure(LOG_ERROR, LOG_FORMAT_TEXT);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
