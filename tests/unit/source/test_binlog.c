#include "source/mysql/binlog/decoder.h"
#include "source/mysql/binlog/dump.h"
#include "source/mysql/binlog/maps.h"
#include "source/mysql/binlog/prepared.h"
#include "support/assertions.h"
#include "support/binlog_script.h"
#include "support/heap.h"
#include "support/temporary_folder.h"

#define U SCRIPT_UUID

/* A test writes the script, and plays it into a trace such as "( +1 +2 )U:1 ". */
typedef struct {
    char *folder;
    Buffer script;
    ScriptPlayer player;
    BinlogDecoder *decoder;
    Buffer trace;
    BinlogItem last; /* with rows or a statement */
    ChangeCommit commit;
    size_t most_heap_bytes;
    Error err;
} Rig;

static int set_up(void **state)
{
    Rig *rig = NEW(Rig);

    rig->folder = temporary_folder_create();
    *state = rig;
    return 0;
}

static int tear_down(void **state)
{
    Rig *rig = *state;

    binlog_decoder_free(rig->decoder);
    buffer_free(&rig->script);
    buffer_free(&rig->player.event);
    buffer_free(&rig->trace);
    temporary_folder_remove(rig->folder);
    free(rig);
    return 0;
}

/* Returns the script, in which a first file has begun. */
static Buffer *start(Rig *rig, MyPositionKind counting, const char *from)
{
    BinlogDecoderOptions options = {
        .is_mariadb = counting == MY_POSITION_DOMAINS,
        .counting = counting,
        .event_bytes_max = MIB,
        .held_bytes_max = 200,
        .cache_folder = rig->folder,
    };
    MyPosition position = {0};

    assert_true(my_position_parse(&position, from));
    binlog_decoder_free(rig->decoder);
    rig->decoder = binlog_decoder_create(&options, &position);
    my_position_free(&position);
    rig->player.lacks_checksums = false;
    script_file(&rig->script, "b.1", true);
    return &rig->script;
}

/* Each image is traced by the first byte of its first value. */
static void trace_rows(Buffer *trace, const BinlogRows *rows)
{
    Slice cells[16];

    if (rows->obstacle != NULL) {
        buffer_append_text(trace, "obstacle ");
        return;
    }
    for (Reader images = reader_over(rows->images); images.left > 0;) {
        binlog_take_image(rows->map, &images, cells);
        assert_false(images.failed);
        buffer_printf(trace, "%c%d ", "+~-"[rows->kind], cells[0].size > 0 ? cells[0].data[0] : 0);
    }
}

static void trace_item(Rig *rig, const BinlogItem *item)
{
    const BinlogStatement *statement = &item->statement;

    if (item->kind == BINLOG_BEGIN) {
        buffer_append_text(&rig->trace, "( ");
        rig->commit = binlog_decoder_transaction(rig->decoder)->commit;
    } else if (item->kind == BINLOG_ROWS) {
        trace_rows(&rig->trace, &item->rows);
        rig->last = *item;
    } else if (item->kind == BINLOG_STATEMENT) {
        buffer_printf(&rig->trace, "%s:%.*s ", statement->space, (int)statement->sql.size,
                      (const char *)statement->sql.data);
        rig->last = *item;
    } else if (item->kind == BINLOG_END) {
        buffer_append_byte(&rig->trace, ')');
        my_position_format(binlog_decoder_position(rig->decoder), &rig->trace);
        buffer_append_byte(&rig->trace, ' ');
    } else if (item->kind != BINLOG_PASSED) {
        buffer_append_text(&rig->trace, item->kind == BINLOG_UNDONE ? "undone " : "unseen ");
    }
}

static bool take_event(Rig *rig)
{
    BinlogItem item;
    bool ok = binlog_decoder_take(rig->decoder, buffer_slice(&rig->player.event), &item, &rig->err);

    for (; ok; ok = binlog_decoder_go_on(rig->decoder, &item, &rig->err)) {
        trace_item(rig, &item);
        if (!binlog_decoder_has_more(rig->decoder))
            break;
        rig->most_heap_bytes = MAX_OF(rig->most_heap_bytes, heap_bytes());
    }
    return ok;
}

static bool play(Rig *rig)
{
    bool ok = true;

    rig->trace.size = 0;
    rig->player.steps = reader_over(buffer_slice(&rig->script));
    while (ok && script_play(&rig->player))
        ok = take_event(rig);
    rig->script.size = 0;
    return ok;
}

static const char *trace_of(Rig *rig)
{
    if (!play(rig))
        STOP_TEST("%s", rig->err.message);
    return buffer_text(&rig->trace);
}

static void expect_position(const Rig *rig, const char *expected)
{
    char *text = my_position_text(binlog_decoder_position(rig->decoder));

    assert_string_equal(text, expected);
    free(text);
}

static void expect_gap(Rig *rig, const char *cause, const char *cure, const char *position)
{
    assert_false(play(rig));
    ASSERT_HOLDS(rig->err.message, cause);
    ASSERT_HOLDS(rig->err.hint, cure);
    ASSERT_HOLDS(rig->err.hint, CURE_LOG_GAP);
    assert_int_equal(rig->err.kind, ERROR_GAP);
    expect_position(rig, position);
}

static void mysql_has_transactions_of_each_shape(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_GTIDS, U ":1:3");

    script_transaction(script, 2, 7);
    script_gtid(script, 5);
    script_query(script, "BEGIN");
    script_hex(script, BINLOG_EVENT_VIEW_CHANGE, "00");
    script_query(script, "COMMIT");
    script_gtid(script, 4);
    script_query(script, "BEGIN");
    script_query(script, "create table k");
    script_hex(script, BINLOG_EVENT_ROWS_QUERY, "0178");
    script_insert(script, 8);
    script_table_event(script, BINLOG_EVENT_INSERT, "020001ff");
    script_commit(script);
    script_gtid(script, 6);
    script_hex(script, BINLOG_EVENT_RAND, "00");
    script_query(script, "commit_log()");
    assert_string_equal(trace_of(rig), "( +7 )" U ":1-3 ( )" U ":1-3:5 ( d:create table k +8 )" U
                                       ":1-5 ( d:commit_log() )" U ":1-6 ");
    assert_int_equal(rig->last.statement.sql_mode, 4);
    assert_int_equal(rig->last.statement.collation, 8);
    assert_int_equal(rig->commit.id, 6);
    assert_int_equal(rig->commit.time_us, SCRIPT_TIME * INT64_C(1000000) + 42);

    script_hex(script, BINLOG_EVENT_TAGGED_GTID, MYSQL_TAGGED_GTID);
    script_query(script, "drop table k");
    assert_string_equal(trace_of(rig), "( d:drop table k )" U ":1-6:blue_1:300 ");
    assert_int_equal(rig->commit.time_us, SCRIPT_TIME * INT64_C(1000000) + 123456);
}

static void mariadb_has_an_alter_only_at_its_commit(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_DOMAINS, "none");

    script_domain(script, 0, 1, "29020000000000");
    script_query(script, "alter a");
    script_domain(script, 2, 1, "0e0500000000000000"); /* in a group */
    script_deflated_insert(script, 9);
    script_commit(script);
    script_domain(script, 0, 2, "29040100000000000000");
    script_deflated_query(script, "alter a");
    script_domain(script, 0, 3, "2b0600000000000000080100000000000000");
    script_query(script, "alter b");
    assert_string_equal(trace_of(rig), "( )0-7-1 ( +9 )0-7-1,2-7-1 ( d:alter a )0-7-2,2-7-1 "
                                       "( )0-7-3,2-7-1 ");
    assert_int_equal(rig->commit.time_us, SCRIPT_TIME * INT64_C(1000000));
    script_domain(script, 0, 3, "0c");
    expect_gap(rig, "0-7-3 comes after a later one", "gtid_strict_mode", "0-7-3,2-7-1");
}

static void offsets_go_past_four_gibibytes_and_through_files(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_OFFSET, "b.1:4");

    script_hole(script, UINT32_MAX - 186); /* so that the GTID ends at 2^32 */
    script_hex(script, BINLOG_EVENT_IGNORABLE, "");
    script_gtid(script, 0);
    script_query(script, "a");
    assert_string_equal(trace_of(rig), "( d:a )b.1:4294967361 ");
    assert_int_not_equal(rig->commit.id, 0);
    script_hex(script, BINLOG_EVENT_HEARTBEAT, "622e31");
    script_hex(script, BINLOG_EVENT_STOP, "");
    assert_string_equal(trace_of(rig), "");
    expect_position(rig, "b.1:4294967384");

    script_file(script, "b.2", false);
    script_transaction(script, 0, 1);
    script_rotate(script, "b.3");
    script_file(script, "b.3", true);
    script_hex(script, BINLOG_EVENT_PREVIOUS_GTIDS, "0000000000000000");
    assert_string_equal(trace_of(rig), "( +1 )b.2:335 ");
    expect_position(rig, "b.3:116");
    assert_string_equal(binlog_decoder_place(rig->decoder).file, "b.3");
    assert_int_equal(binlog_decoder_place(rig->decoder).created, SCRIPT_TIME);
    script_file(script, "b.1", true);
    expect_gap(rig, "was reset", "", "b.3:116");
}

static void a_dump_that_begins_early_gives_nothing_twice(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_OFFSET, "b.1:4294967550");

    script_transaction(script, 0, 1);
    script_hole(script, UINT32_MAX - 370);
    script_transaction(script, 0, 2);
    script_transaction(script, 0, 3);
    assert_string_equal(trace_of(rig), "( +3 )b.1:4294967820 ");
}

static void what_is_rolled_back_or_cut_off_is_undone(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_DOMAINS, "none");

    script_domain(script, 0, 1, "08");
    script_query(script, "SAVEPOINT `s`");
    script_query(script, "ROLLBACK TO `s`");
    script_insert(script, 1);
    script_query(script, "ROLLBACK TO `s`");
    script_commit(script);
    script_domain(script, 0, 2, "08");
    script_query(script, "ROLLBACK");
    script_domain(script, 0, 3, "08");
    script_insert(script, 2);
    script_query(script, "ROLLBACK");
    script_domain(script, 0, 4, "08");
    script_insert(script, 3);
    script_file(script, "b.2", true);
    script_domain(script, 0, 4, "08");
    script_insert(script, 4);
    script_commit(script);
    assert_string_equal(trace_of(rig), "( +1 undone )0-7-1 ( )0-7-2 ( +2 undone )0-7-3 "
                                       "( +3 undone )0-7-3 ( +4 )0-7-4 ");
}

static void add_prepared(Buffer *script, uint64_t number, unsigned xid, uint32_t rows)
{
    script_gtid(script, number);
    script_xa(script, "START", xid);
    for (uint32_t i = 0; i < rows; i++)
        script_insert(script, 10 * xid + i);
    script_prepare(script, xid, false);
}

static void add_outcome(Buffer *script, uint64_t number, const char *verb, unsigned xid)
{
    script_gtid(script, number);
    script_xa(script, verb, xid);
}

static void the_rows_of_xa_come_at_its_commit(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_GTIDS, "none");

    add_prepared(script, 1, 1, 5);
    add_prepared(script, 2, 2, 2);
    add_prepared(script, 3, 3, 1);
    script_gtid(script, 4);
    script_hex(script, BINLOG_EVENT_PAYLOAD, MYSQL_PAYLOAD);
    assert_null(strchr(trace_of(rig), '+'));
    add_outcome(script, 5, "ROLLBACK", 2);
    add_outcome(script, 6, "COMMIT", 3);
    script_gtid(script, 7);
    script_xa(script, "START", 4);
    script_insert(script, 40);
    script_prepare(script, 4, true);
    add_outcome(script, 8, "COMMIT", 1);
    add_outcome(script, 9, "COMMIT", 2);
    script_gtid(script, 10);
    script_query(script, "XA COMMIT X'7a',X'',1");
    assert_string_equal(trace_of(rig), "( )" U ":1-5 ( +30 )" U ":1-6 ( +40 )" U ":1-7 "
                                       "( +10 +11 +12 +13 +14 )" U ":1-8 ( unseen )" U ":1-9 "
                                       "( +50 )" U ":1-10 ");
}

static void of_too_many_prepared_the_oldest_is_given_up(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_GTIDS, "none");

    for (unsigned xid = 1; xid <= BINLOG_PREPARED_MAX + 1; xid++)
        add_prepared(script, xid, xid, 1);
    assert_null(strchr(trace_of(rig), '+'));
    add_outcome(script, 4098, "COMMIT", 1);
    add_outcome(script, 4099, "COMMIT", 2);
    assert_string_equal(trace_of(rig), "( unseen )" U ":1-4098 ( +20 )" U ":1-4099 ");
}

static void a_compressed_transaction_need_not_fit_in_memory(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_GTIDS, "none");
    Buffer inner = {0};
    Buffer body = {0};

    script_query(&inner, "BEGIN");
    for (size_t size = 0; inner.size < 24 * MIB; size = (size + 99991) % (300 * KIB)) {
        memset(buffer_extend(&body, size), 'x', size);
        script_add(&inner, BINLOG_EVENT_ROWS_QUERY, 0, &body);
    }
    script_insert(&inner, 5);
    script_commit(&inner);
    put_payload(&body, buffer_slice(&inner));
    buffer_free(&inner);
    script_gtid(script, 1);
    script_add(script, BINLOG_EVENT_PAYLOAD, 0, &body);
    size_t before = heap_bytes();

    assert_string_equal(trace_of(rig), "( +5 )" U ":1 ");
    assert_in_range(rig->most_heap_bytes, before, before + 4 * MIB);

    memset(buffer_extend(&body, MIB), 'x', MIB);
    script_add(&inner, BINLOG_EVENT_ROWS_QUERY, 0, &body);
    script_gtid(script, 2);
    script_add(script, SCRIPT_PACKED, 0, &inner);
    expect_gap(rig, "expands to more than", "", U ":1");
}

static void what_cannot_be_applied_is_a_gap(void **state)
{
    static const struct {
        uint8_t type;
        const char *body;
        const char *cause;
        const char *cure;
    } CASES[] = {
        {BINLOG_EVENT_INCIDENT, "0100046c6f7374", "changes are missing from it: lost", ""},
        {BINLOG_EVENT_BEGIN_LOAD, "01000000", "LOAD DATA", "binlog_format"},
        {99, "", "type 99, which walberg does not know", ""},
        {BINLOG_EVENT_INSERT, "6c00000000000100020001ff0001000000", "without a description", ""},
        {BINLOG_EVENT_PAYLOAD, "020107030113000000", "compressed in a way", ""},
        {BINLOG_EVENT_PAYLOAD, "0201000301130028b52ffd", "transaction is malformed", ""},
        {BINLOG_EVENT_QUERY, "0000", "a statement is malformed", ""},
        {BINLOG_EVENT_XA_PREPARE, "00", "out of place", ""},
        {BINLOG_EVENT_TAGGED_GTID, MYSQL_TAGGED_GTID, "within another", ""},
    };
    Rig *rig = *state;
    Buffer empty = {0};

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer *script = start(rig, MY_POSITION_GTIDS, U ":1");

        script_add(script, 99, BINLOG_FLAG_IGNORABLE, &empty);
        script_gtid(script, 2);
        script_query(script, "BEGIN");
        script_hex(script, CASES[i].type, CASES[i].body);
        script_commit(script);
        expect_gap(rig, CASES[i].cause, CASES[i].cure, U ":1");
    }
    script_transaction(start(rig, MY_POSITION_GTIDS, U ":1"), 0, 1);
    expect_gap(rig, "has no GTID", "gtid_mode", U ":1");
    script_transaction(start(rig, MY_POSITION_GTIDS, U ":1"), 1, 1);
    expect_gap(rig, "comes a second time", "", U ":1");
    script_insert(start(rig, MY_POSITION_OFFSET, "b.1:85"), 1);
    expect_gap(rig, "out of place", "", "b.1:85");
}

static void an_incident_of_mariadb_counts_with_the_next_transaction(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_DOMAINS, "0-7-1");
    Buffer empty = {0};

    script_hex(script, BINLOG_EVENT_INCIDENT, "0100036f6c64");
    script_add(script, BINLOG_EVENT_GTID_LIST, BINLOG_FLAG_ARTIFICIAL, &empty);
    script_domain(script, 0, 2, "01");
    script_query(script, "a");
    script_hex(script, BINLOG_EVENT_INCIDENT, "0100036e6577");
    script_file(script, "b.2", true);
    script_add(script, BINLOG_EVENT_GTID_LIST, 0, &empty);
    assert_string_equal(trace_of(rig), "( d:a )0-7-2 ");
    script_domain(script, 0, 3, "01");
    expect_gap(rig, "missing from it: new", "", "0-7-2");
}

static void any_wrong_bit_is_noticed(void **state)
{
    Rig *rig = *state;

    for (size_t bit = 0; bit < 8 * 31; bit++) {
        script_gtid(start(rig, MY_POSITION_GTIDS, "none"), 1);
        assert_string_equal(trace_of(rig), "( ");
        script_commit(&rig->script);
        rig->player.steps = reader_over(buffer_slice(&rig->script));
        assert_true(script_play(&rig->player) && rig->player.event.size == 31);
        rig->script.size = 0;
        rig->player.event.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(take_event(rig));
        assert_int_equal(rig->err.kind, ERROR_RETRY);
    }
}

static void describe(const TableMap *map, Buffer *out)
{
    for (size_t i = 0; i < map->count; i++) {
        const BinlogColumn *column = &map->columns[i];

        buffer_printf(out, "%s:%d/%d+%d/%u.%d/%u%s%s%s", column->name, column->type, column->size,
                      column->prefix_size, column->length, column->scale, column->collation,
                      column->is_unsigned ? "u" : "", column->is_nullable ? "" : "!",
                      column->may_be_hidden ? "?" : "");
        for (size_t k = 0; k < column->label_count; k++)
            buffer_printf(out, "'%.*s", (int)column->labels[k].size, column->labels[k].data);
        buffer_printf(out, column->key_place > 0 ? "#%u " : " ", column->key_place);
    }
}

static void expect_wide_row(Rig *rig, const char *columns)
{
    Slice cells[16];

    ASSERT_HOLDS(trace_of(rig), "( +0 ");
    Reader images = reader_over(rig->last.rows.images);

    binlog_take_image(rig->last.rows.map, &images, cells);
    assert_null(cells[0].data);
    assert_true(cells[5].data != NULL && cells[5].size == 0 && slice_is(cells[6], "v"));
    rig->trace.size = 0;
    describe(rig->last.rows.map, &rig->trace);
    assert_string_equal(buffer_text(&rig->trace), columns);
}

static void each_flavor_counts_its_own_columns_in_a_map(void **state)
{
    Rig *rig = *state;
    Buffer *script = start(rig, MY_POSITION_GTIDS, "none");

    script_gtid(script, 1);
    script_table_event(script, BINLOG_EVENT_TABLE_MAP, MYSQL_WIDE_MAP);
    script_table_event(script, BINLOG_EVENT_INSERT, MYSQL_WIDE_ROW);
    expect_wide_row(rig, "y:13/1+0/0.0/0u a:3/4+0/0.0/0u g:255/0+4/4294967295.0/0 b:16/2+0/10.0/0 "
                         "i:8/8+0/0.0/0!#1 c:254/0+2/400.0/255 v:15/0+1/5.0/8!#2 "
                         "e:247/1+0/0.0/28'x'y s:248/1+0/0.0/255'p j:245/0+4/4294967295.0/0 "
                         "n:246/6+0/12.3/0u d:18/7+0/0.3/0 x:252/0+2/65535.0/255 ");

    script_domain(start(rig, MY_POSITION_DOMAINS, "none"), 0, 1, "0c");
    script_table_event(script, BINLOG_EVENT_TABLE_MAP, MARIADB_WIDE_MAP);
    script_table_event(script, BINLOG_EVENT_INSERT_V1, MARIADB_WIDE_ROW);
    expect_wide_row(rig, "y:13/1+0/0.0/0u a:3/4+0/0.0/0u g:255/0+4/4294967295.0/63 b:16/2+0/10.0/0 "
                         "i:8/8+0/0.0/0!#1 c:254/0+2/400.0/45 v:15/0+1/5.0/8!#2 "
                         "e:247/1+0/0.0/28'x'y s:248/1+0/0.0/45'p j:252/0+4/4294967295.0/46 "
                         "n:246/6+0/12.3/0u d:18/7+0/0.3/0 x:252/0+2/65535.0/45 "
                         "DB_ROW_HASH_1:8/8+0/0.0/0u? ");
}

static void rows_that_cannot_be_read_stop_no_others(void **state)
{
    static const struct {
        const char *map;
        uint8_t type;
        const char *rows;
        const char *cause;
    } CASES[] = {
        {"016400016b0001030000010100", BINLOG_EVENT_INSERT_V1, "01010001000000", "metadata"},
        {"016400016b0001630000", BINLOG_EVENT_INSERT_V1, "01010001000000", "type of column"},
        {"016400016b000103000004020161", BINLOG_EVENT_INSERT_V1, "01010001000000", "malformed"},
        {MYSQL_WIDE_MAP, BINLOG_EVENT_DELETE, "02000dff0f00", "binlog_row_image"},
        {NARROW_MAP, BINLOG_EVENT_UPDATE, "020001fffe0001000000", "binlog_row_image"},
        {NARROW_MAP, BINLOG_EVENT_INSERT, "020001fe", "binlog_row_image"},
        {NARROW_MAP, BINLOG_EVENT_PARTIAL_UPDATE, "020001ffff00", "binlog_row_value_options"},
    };
    Rig *rig = *state;

    script_gtid(start(rig, MY_POSITION_GTIDS, "none"), 1);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        script_insert(&rig->script, 1);
        script_table_event(&rig->script, BINLOG_EVENT_TABLE_MAP, CASES[i].map);
        script_table_event(&rig->script, CASES[i].type, CASES[i].rows);
        ASSERT_HOLDS(trace_of(rig), "+1 obstacle ");
        ASSERT_HOLDS(rig->last.rows.obstacle->message, CASES[i].cause);
        assert_string_equal(rig->last.rows.map->table.space, "d");
    }
    script_table_event(&rig->script, BINLOG_EVENT_TABLE_MAP, NARROW_MAP);
    script_table_event(&rig->script, BINLOG_EVENT_UPDATE, "050001030001ffff00010000000002000000");
    assert_string_equal(trace_of(rig), "~1 ~2 ");
}

static const TableMap *take_map(BinlogMaps *maps, uint64_t id, size_t table)
{
    Buffer body = table_event_body(id, "01640005");
    Error err;

    buffer_printf(&body, "%05zu", table);
    put_hex(&body, &NARROW_MAP[10]);
    ASSERT_SUCCEEDS(binlog_maps_take(maps, buffer_slice(&body), &err));
    buffer_free(&body);
    return binlog_maps_find(maps, id);
}

static void maps_are_known_by_their_bytes_and_kept_within_bounds(void **state)
{
    (void)state;
    BinlogMaps *maps = binlog_maps_create(false);
    uint64_t first = take_map(maps, 1, 0)->serial;

    assert_int_equal(take_map(maps, 2, 0)->serial, first);
    assert_int_not_equal(take_map(maps, 1, 1)->serial, first);
    for (size_t table = 2; table < BINLOG_MAPS_KEPT_MAX + 100; table += 3) {
        binlog_maps_end_statement(maps);
        const TableMap *map = take_map(maps, 1, table);

        assert_true(take_map(maps, 2, table + 1)->slot != take_map(maps, 3, table + 2)->slot);
        assert_in_range(map->slot, 0, BINLOG_MAPS_KEPT_MAX);
        assert_int_equal(strtol(map->table.name, NULL, 10), table);
    }
    assert_true(take_map(maps, 1, 0)->serial > BINLOG_MAPS_KEPT_MAX);
    binlog_maps_free(maps);
}

static void a_refusal_is_judged_by_its_words(void **state)
{
    (void)state;
    static const struct {
        const char *words;
        ErrorKind kind;
        const char *verdict;
    } CASES[] = {
        {"A replica with the same server_uuid/server_id as this replica has connected", ERROR_RETRY,
         "another reader"},
        {"Failed on my_net_write()", ERROR_RETRY, "could not send"},
        {"Cannot replicate because the source purged required binary logs.", ERROR_GAP,
         "has purged"},
        {"Replica has more GTIDs than the source has", ERROR_GAP, "does not lead on"},
        {"bogus data in log event; the first event 'memory.000001' at 4", ERROR_GAP, "cannot read"},
    };

    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error err;

        error_format(&err, ERROR_FATAL, "%s", CASES[i].words);
        binlog_dump_explain(&err);
        assert_int_equal(err.kind, CASES[i].kind);
        ASSERT_HOLDS(err.message, CASES[i].verdict);
        assert_string_equal(err.hint, err.kind == ERROR_GAP ? CURE_LOG_GAP : "");
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(mysql_has_transactions_of_each_shape),
        TEST(mariadb_has_an_alter_only_at_its_commit),
        TEST(offsets_go_past_four_gibibytes_and_through_files),
        TEST(a_dump_that_begins_early_gives_nothing_twice),
        TEST(what_is_rolled_back_or_cut_off_is_undone),
        TEST(the_rows_of_xa_come_at_its_commit),
        TEST(of_too_many_prepared_the_oldest_is_given_up),
        TEST(a_compressed_transaction_need_not_fit_in_memory),
        TEST(what_cannot_be_applied_is_a_gap),
        TEST(an_incident_of_mariadb_counts_with_the_next_transaction),
        TEST(any_wrong_bit_is_noticed),
        TEST(each_flavor_counts_its_own_columns_in_a_map),
        TEST(rows_that_cannot_be_read_stop_no_others),
        cmocka_unit_test(maps_are_known_by_their_bytes_and_kept_within_bounds),
        cmocka_unit_test(a_refusal_is_judged_by_its_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
