#include <inttypes.h>
#include <stdio.h>

#include "source/kafka/canal/canal_sequencer.h"
#include "support/assertions.h"
#include "support/fake_fetcher.h"
#include "support/seeded.h"
#include "support/temporary_folder.h"

#define KEYED "[\"k\"]"
#define KEYLESS "null"

typedef struct {
    Fetcher *fetcher;
    Places from;
    Places ahead;
    Places reported;
    SequencerOptions options;
    Sequencer *sequencer;
    Buffer seen;  /* a word for each change, and for each bad message */
    Buffer marks; /* of those since the last report, each with its NUL */
    int64_t sent_ms;
    char *folder;
} Rig;

static int64_t test_clock_ms;

static int64_t read_clock(void)
{
    return test_clock_ms;
}

static void note_mark(Rig *rig, const char *mark)
{
    char *reported = places_format(&rig->reported);

    assert_false(places_cover(reported, mark));
    free(reported);
    buffer_append(&rig->marks, mark, strlen(mark) + 1);
}

static bool on_event(void *context, const Event *event, const Event *former, const char *mark,
                     Error *err)
{
    Rig *rig = context;
    const Datum *row = event->after != NULL ? event->after : event->before;

    (void)err;
    assert_null(former);
    note_mark(rig, mark);
    buffer_printf(&rig->seen, "%" PRIu64 "%c", event->commit_ts,
                  event->kind == EVENT_DDL ? '!'
                  : event->after == NULL   ? '-'
                  : event->before          ? '~'
                                           : '+');
    buffer_append_slice(&rig->seen, row != NULL ? row[1].text : event->steps[0].table);
    if (row != NULL)
        buffer_append_slice(&rig->seen, row[2].text);
    buffer_append_byte(&rig->seen, ' ');
    return true;
}

static bool on_reject(void *context, const Message *message, const char *reason, const char *mark,
                      Error *err)
{
    Rig *rig = context;

    (void)err;
    note_mark(rig, mark);
    buffer_printf(&rig->seen, "%s:%s%d/%" PRId64 " ", strstr(reason, "resync") ? "late" : "bad",
                  message->topic, message->partition, message->offset);
    return true;
}

static int set_up(void **state)
{
    static const TopicOptions topics = {.format = MESSAGES_CANAL_JSON};
    Rig *rig = NEW(Rig);
    Error err;

    rig->fetcher = NEW(Fetcher);
    rig->folder = temporary_folder_create();
    rig->options = (SequencerOptions){
        .options = &topics,
        .fetcher = rig->fetcher,
        .outlet = {.deliver = on_event, .reject = on_reject, .context = rig},
        .from = &rig->from,
        .ahead = &rig->ahead,
        .memory_bytes = MIB,
        .cache_folder = rig->folder,
    };
    ASSERT_SUCCEEDS(canal_decoder_create(&topics, NULL, &rig->options.decoder, &err));
    *state = rig;
    return 0;
}

static void stop(Rig *rig)
{
    if (rig->sequencer != NULL)
        canal_sequencer.free(rig->sequencer);
    rig->sequencer = NULL;
    rig->marks.size = 0;
    places_free(&rig->from);
}

static int tear_down(void **state)
{
    Rig *rig = *state;

    stop(rig);
    rig->options.decoder->free(rig->options.decoder);
    fetcher_close(rig->fetcher);
    places_free(&rig->ahead);
    places_free(&rig->reported);
    buffer_free(&rig->seen);
    buffer_free(&rig->marks);
    temporary_folder_remove(rig->folder);
    free(rig);
    return 0;
}

/* From the last report, by way of its text. */
static void restart(Rig *rig)
{
    char *position = places_format(&rig->reported);

    stop(rig);
    assert_true(places_parse(position, &rig->from));
    free(position);
    fake_starts(rig->fetcher, &rig->from);
    rig->sequencer = canal_sequencer_create(&rig->options, read_clock);
}

static void take_report(Rig *rig)
{
    canal_sequencer.report(rig->sequencer, &rig->reported);
    char *reported = places_format(&rig->reported);

    for (size_t at = 0; at < rig->marks.size; at += strlen((char *)rig->marks.data + at) + 1)
        assert_true(places_cover(reported, (char *)rig->marks.data + at));
    rig->marks.size = 0;
    free(reported);
}

static void take_step(Rig *rig, size_t budget, bool stop_at_commit)
{
    Error err;

    ASSERT_SUCCEEDS(canal_sequencer.step(rig->sequencer, &budget, stop_at_commit, &err));
}

/* Lets all arrive, and that much time pass. */
static const char *run(Rig *rig, int64_t duration_ms)
{
    Error err;

    if (rig->sequencer == NULL)
        restart(rig);
    rig->seen.size = 0;
    ASSERT_SUCCEEDS(fetcher_poll(rig->fetcher, 0, NULL, &err));
    take_step(rig, SIZE_MAX, false);
    for (; duration_ms > 0; duration_ms -= 100) {
        test_clock_ms += 100;
        take_step(rig, SIZE_MAX, false);
    }
    take_report(rig);
    return buffer_text(&rig->seen);
}

static void assert_position(const Rig *rig, const char *expected)
{
    char *position = places_format(&rig->reported);

    assert_string_equal(position, expected);
    free(position);
}

static bool is_at_ends(const Rig *rig)
{
    Places ends = {0};

    fake_ends(rig->fetcher, &ends);
    bool has_reached = canal_sequencer.has_reached(rig->sequencer, &ends);

    places_free(&ends);
    return has_reached;
}

/* A lane is a topic's letter and a partition's digit. */
static void send_text(Rig *rig, const char *lane, const char *value)
{
    (void)fake_produce(rig->fetcher, (char[]){lane[0], '\0'}, lane[1] - '0', 0, NULL, value);
}

static void send_message(Rig *rig, const char *lane, const char *members, const char *tso_name,
                         uint64_t tso)
{
    char *value = text_format("{\"database\":\"d\",\"table\":\"%c\",\"ts\":%" PRId64
                              ",%s,\"_tidb\":{%s:%" PRIu64 "}}",
                              lane[0], rig->sent_ms, members, tso_name, tso);

    send_text(rig, lane, value);
    free(value);
}

static void send_watermark(Rig *rig, const char *lane, uint64_t tso)
{
    send_message(rig, lane, "\"isDdl\":false,\"type\":\"TIDB_WATERMARK\"", "\"watermarkTs\"", tso);
}

static void send_ddl(Rig *rig, const char *lane, uint64_t tso, const char *sql)
{
    char *members = text_format("\"isDdl\":true,\"sql\":\"%s\"", sql);

    send_message(rig, lane, members, "\"commitTs\"", tso);
    free(members);
}

typedef struct {
    const char *type;
    unsigned key;
    const char *value;
    const char *old;
    bool is_keyless;
    const char *row_id;
} Change;

static void send_change(Rig *rig, const char *lane, uint64_t tso, Change change)
{
    char *members =
        text_format("\"isDdl\":false,\"type\":\"%s\",\"pkNames\":%s,\"old\":[{%s}],\"mysqlType\":"
                    "{\"k\":\"int\",\"v\":\"text\"},\"data\":[{\"k\":\"%u\",\"v\":\"%s\"}]",
                    change.type, change.is_keyless ? KEYLESS : KEYED,
                    change.old != NULL ? change.old : "", change.key, change.value);
    char *name = text_format("\"rowkey\":\"%s\",\"commitTs\"", change.row_id ? change.row_id : "");

    send_message(rig, lane, members, name, tso);
    free(members);
    free(name);
}

static void send_insert(Rig *rig, const char *lane, uint64_t tso, unsigned key)
{
    send_change(rig, lane, tso, (Change){"INSERT", key, .value = ""});
}

static void send_keyless(Rig *rig, uint64_t tso, unsigned key, const char *row_id)
{
    send_change(rig, "a0", tso, (Change){"INSERT", key, "", .is_keyless = true, .row_id = row_id});
}

static void test_changes_wait_for_the_lowest_watermark(void **state)
{
    Rig *rig = *state;

    send_insert(rig, "a0", 20, 2);
    send_insert(rig, "a0", 10, 1);
    send_insert(rig, "a0", 20, 2);
    send_insert(rig, "a0", 30, 3);
    send_watermark(rig, "a0", 40);
    send_insert(rig, "a1", 15, 4);
    assert_string_equal(run(rig, 60000), "");
    assert_true(is_at_ends(rig));
    send_watermark(rig, "a1", 30);
    assert_string_equal(run(rig, 0), "10+1 15+4 20+2 ");
    assert_position(rig, "a@29:0=2/w,1=1/w");

    /* DDL may follow a watermark of its own timestamp. */
    restart(rig);
    send_insert(rig, "a1", 15, 4);
    send_ddl(rig, "a1", 30, "TRUNCATE y");
    send_ddl(rig, "a1", 30, "TRUNCATE x");
    send_ddl(rig, "a1", 30, "TRUNCATE y");
    send_watermark(rig, "a1", 40);
    assert_string_equal(run(rig, 0), "30+3 30!y 30!x ");
    assert_position(rig, "a@39:0=4/w,1=6/w");
}

static void test_a_restart_finds_a_watermark_that_was_not_applied(void **state)
{
    Rig *rig = *state;

    send_watermark(rig, "a0", 20);
    send_insert(rig, "a1", 10, 1);
    assert_string_equal(run(rig, 0), "");
    restart(rig);
    send_watermark(rig, "a1", 20);
    assert_string_equal(run(rig, 0), "10+1 ");
}

static void test_deletes_come_first_and_keys_can_swap(void **state)
{
    Rig *rig = *state;

    send_insert(rig, "a0", 10, 10);
    send_change(rig, "a0", 10, (Change){"UPDATE", 2, "x", .old = "\"k\":\"1\""});
    send_change(rig, "a0", 10, (Change){"UPDATE", 1, "z", .old = "\"k\":\"2\",\"v\":\"y\""});
    send_change(rig, "a0", 10, (Change){"UPDATE", 3, "z", .old = "\"k\":\"3\",\"v\":\"y\""});
    send_change(rig, "a0", 10, (Change){"DELETE", 10, .value = "w"});
    send_watermark(rig, "a0", 11);
    assert_string_equal(run(rig, 0), "10-1x 10-2y 10-10w 10~3z 10+1z 10+2x 10+10 ");
}

static void test_equal_rows_with_no_key(void **state)
{
    Rig *rig = *state;

    /* Cut short, and then sent in full after a pause. */
    send_keyless(rig, 10, 1, NULL);
    send_keyless(rig, 10, 1, NULL);
    rig->sent_ms += 5000;
    for (int i = 0; i < 3; i++)
        send_keyless(rig, 10, 1, NULL);
    /* B, A, B. */
    send_keyless(rig, 30, 3, NULL);
    send_keyless(rig, 20, 2, NULL);
    send_keyless(rig, 30, 3, NULL);
    send_watermark(rig, "a0", 31);
    assert_string_equal(run(rig, 0), "10+1 10+1 10+1 20+2 30+3 ");

    send_keyless(rig, 40, 4, "AQ==");
    send_keyless(rig, 40, 4, "AQ==");
    rig->sent_ms += 5000;
    send_keyless(rig, 40, 4, "Ag==");
    send_watermark(rig, "a0", 41);
    assert_string_equal(run(rig, 0), "40+4 40+4 ");
}

static void test_a_bad_message_waits_for_the_offset_to_pass_it(void **state)
{
    Rig *rig = *state;

    send_text(rig, "a0", "junk");
    send_insert(rig, "a0", 30, 1);
    send_text(rig, "a0", NULL);
    send_watermark(rig, "a0", 20);
    assert_string_equal(run(rig, 0), "bad:a0/0 ");
    restart(rig);
    send_watermark(rig, "a0", 40);
    send_text(rig, "a0", "{\"isDdl\":true}");
    assert_string_equal(run(rig, 0), "30+1 bad:a0/2 bad:a0/5 ");
}

static void test_a_changefeed_with_no_extension_is_a_stop(void **state)
{
    Rig *rig = *state;
    size_t budget = 10;
    Error err;

    send_text(rig, "a0", "{\"isDdl\":true}");
    restart(rig);
    ASSERT_SUCCEEDS(fetcher_poll(rig->fetcher, 0, NULL, &err));
    ASSERT_FAILS(canal_sequencer.step(rig->sequencer, &budget, false, &err), ERROR_DECISION,
                 "topic a: the message lacks the TiDB extension");
}

static void test_a_start_position_skips_what_a_copy_holds(void **state)
{
    Rig *rig = *state;

    assert_true(places_parse("a@20:", &rig->reported));
    send_insert(rig, "a0", 20, 1);
    send_insert(rig, "a0", 21, 2);
    send_watermark(rig, "a0", 30);
    send_insert(rig, "a1", 5, 3);
    assert_string_equal(run(rig, 0), "");
    restart(rig);
    send_insert(rig, "a1", 6, 4);
    send_watermark(rig, "a1", 10);
    send_watermark(rig, "a1", 30);
    assert_string_equal(run(rig, 0), "21+2 ");
}

static void test_a_new_partition(void **state)
{
    Rig *rig = *state;

    send_watermark(rig, "a0", 10);
    assert_string_equal(run(rig, 0), "");
    (void)fake_partition(rig->fetcher, "a", 1);
    restart(rig);
    send_insert(rig, "a0", 15, 1);
    send_watermark(rig, "a0", 20);
    assert_string_equal(run(rig, 9000), "");
    assert_false(is_at_ends(rig));
    assert_string_equal(run(rig, 2000), "15+1 ");
    assert_position(rig, "a@19:0=2/w,1=-1/b0");

    restart(rig);
    send_insert(rig, "a0", 25, 2);
    send_watermark(rig, "a0", 30);
    assert_string_equal(run(rig, 0), "25+2 ");

    /* Once it is in use, it counts. What came too late for the tables is not dropped. */
    assert_true(places_parse("a@34:0=4/w", &rig->ahead));
    restart(rig);
    send_insert(rig, "a1", 27, 3);
    send_insert(rig, "a1", 32, 4);
    send_insert(rig, "a1", 36, 5);
    send_watermark(rig, "a0", 40);
    assert_string_equal(run(rig, 60000), "late:a1/0 ");
    send_watermark(rig, "a1", 40);
    assert_string_equal(run(rig, 0), "32+4 late:a1/1 36+5 ");
}

static void test_topics_are_cut_together_unless_one_is_silent(void **state)
{
    Rig *rig = *state;

    send_insert(rig, "a0", 12, 1);
    send_watermark(rig, "a0", 20);
    send_insert(rig, "b0", 11, 2);
    assert_string_equal(run(rig, 14000), "");
    assert_false(is_at_ends(rig));
    send_watermark(rig, "b0", 20);
    assert_string_equal(run(rig, 20000), "11+2 12+1 ");

    send_insert(rig, "a0", 22, 3);
    send_watermark(rig, "a0", 30);
    assert_string_equal(run(rig, 2500), "");
    assert_string_equal(run(rig, 1000), "22+3 ");
    assert_true(is_at_ends(rig));
    send_insert(rig, "a0", 32, 4);
    send_watermark(rig, "a0", 40);
    assert_string_equal(run(rig, 0), "32+4 ");

    /* It counts again once it has caught up. */
    send_insert(rig, "b0", 25, 5);
    send_watermark(rig, "b0", 40);
    assert_string_equal(run(rig, 0), "25+5 ");
    send_insert(rig, "a0", 42, 6);
    send_watermark(rig, "a0", 50);
    assert_string_equal(run(rig, 1000), "");
}

static void test_a_changefeed_that_lags_does_not_set_the_pace(void **state)
{
    Rig *rig = *state;
    const char *seen = "";

    for (uint64_t second = 1; second <= 6; second++) {
        send_insert(rig, "a0", 1000 + second, 1);
        send_watermark(rig, "a0", 1001 + second);
        send_watermark(rig, "b0", 1 + second);
        seen = run(rig, 1000);
    }
    assert_string_equal(seen, "1006+1 ");
}

static void test_a_backlog_comes_to_each_watermark(void **state)
{
    Rig *rig = *state;
    Error err;

    for (uint64_t tso = 10; tso < 1000; tso += 10) {
        for (const char *lane = "a0a1b0"; *lane != '\0'; lane += 2) {
            send_insert(rig, lane, tso, (unsigned)lane[1]);
            send_watermark(rig, lane, tso + 5);
        }
    }
    restart(rig);
    ASSERT_SUCCEEDS(fetcher_poll(rig->fetcher, 0, NULL, &err));
    for (uint64_t tso = 10; tso < 1000; tso += 10) {
        while (!canal_sequencer.in_transaction(rig->sequencer))
            take_step(rig, 1, false);
        take_step(rig, SIZE_MAX, true);
        take_report(rig);
        assert_int_equal(rig->reported.items[0].commit_ts, tso + 4);
        assert_int_equal(rig->reported.items[1].commit_ts, tso + 4);
    }
}

static void test_a_stalled_watermark_goes_to_disk(void **state)
{
    enum {
        COUNT = 6000
    };
    Rig *rig = *state;
    Buffer expected = {0};

    rig->options.memory_bytes = 16 * KIB;
    for (unsigned i = 0; i < COUNT; i++) {
        send_insert(rig, "a0", 10 + i, i);
        send_insert(rig, "a0", 10 + i / 2, i / 2);
        buffer_printf(&expected, "%u+%u ", 10 + i, i);
    }
    send_watermark(rig, "a0", 10 + COUNT);
    assert_string_equal(run(rig, 0), buffer_text(&expected));
    buffer_free(&expected);

    rig->options.cache_folder = "/dev/null/cache";
    restart(rig);
    for (unsigned i = 0; i < 100; i++)
        send_insert(rig, "a0", 2 * COUNT, i);
    size_t budget = SIZE_MAX;
    Error err;

    ASSERT_SUCCEEDS(fetcher_poll(rig->fetcher, 0, NULL, &err));
    ASSERT_FAILS(canal_sequencer.step(rig->sequencer, &budget, false, &err), ERROR_FATAL,
                 "--cache-dir");
}

enum {
    TRANSACTIONS = 60,
    KEYS = 4,
    LANES = 4,
};

static const char *const lanes[LANES] = {"a0", "a1", "b0", "b1"};

/* What a changefeed has to send, and what it has sent. */
typedef struct {
    uint64_t random;
    bool has_row[TRANSACTIONS][KEYS];
    size_t bad_count;
} Play;

static uint64_t tso_of(size_t transaction)
{
    return 10 + 2 * transaction;
}

/* Any of them, in any order, and some of them from before the last watermark. */
static void send_at_random(Rig *rig, Play *play, size_t first, size_t end)
{
    for (size_t i = seeded_draw(&play->random, 12); i > 0; i--) {
        size_t transaction = first + seeded_draw(&play->random, end - first);
        unsigned key = seeded_draw(&play->random, KEYS);
        const char *lane = lanes[key / 2 * 2 + seeded_draw(&play->random, 2)];

        if (play->has_row[transaction][key])
            send_insert(rig, lane, tso_of(transaction), key);
        if (seeded_draw(&play->random, 10) == 0) {
            send_text(rig, lane, "junk");
            play->bad_count++;
        }
    }
}

static void send_all(Rig *rig, Play *play, Buffer *expected)
{
    for (size_t t = 0; t < TRANSACTIONS; t++) {
        for (unsigned key = 0; key < KEYS; key++) {
            play->has_row[t][key] = seeded_draw(&play->random, 2);
            if (play->has_row[t][key])
                buffer_printf(expected, "%" PRIu64 "+%u ", tso_of(t), key);
        }
    }
    for (size_t done = 0, end; done < TRANSACTIONS; done = end) {
        end = done + 1 + seeded_draw(&play->random, 6);
        end = MIN_OF(end, TRANSACTIONS);
        send_at_random(rig, play, done - MIN_OF(done, 3), MIN_OF(end + 8, TRANSACTIONS));
        for (size_t t = end; t-- > done;)
            for (unsigned key = 0; key < KEYS; key++)
                if (play->has_row[t][key])
                    send_insert(rig, lanes[key], tso_of(t), key);
        for (size_t i = 0; i < LANES; i++) {
            if (end == TRANSACTIONS || seeded_draw(&play->random, 4) > 0)
                send_watermark(rig, lanes[i], tso_of(end));
            if (seeded_draw(&play->random, 8) == 0)
                send_watermark(rig, lanes[i], tso_of(done));
        }
    }
}

static void let_some_arrive(Rig *rig, Play *play)
{
    FakePartition *log = rig->fetcher->partitions.items[seeded_draw(&play->random, LANES)];

    log->known = log->messages.count;
    log->arrived += seeded_draw(&play->random, 10);
    log->arrived = MIN_OF(log->arrived, log->known);
}

/* Takes the bad messages out of the words. */
static size_t drop_bad(Buffer *words)
{
    size_t count = 0;

    for (char *bad; (bad = strstr(buffer_text(words), "bad:")) != NULL; count++) {
        size_t size = strcspn(bad, " ") + 1;

        memmove(bad, bad + size, strlen(bad + size));
        words->size -= size;
    }
    return count;
}

static void check_replay(Rig *rig, const char *position, Slice expected)
{
    Places until = {0};

    assert_true(places_parse(position, &until));
    rig->options.until = &until;
    places_free(&rig->reported);
    restart(rig);
    rig->seen.size = 0;
    while (!canal_sequencer.has_reached(rig->sequencer, &until))
        take_step(rig, 7, false);
    take_report(rig);
    (void)drop_bad(&rig->seen);
    assert_true(slice_equal(buffer_slice(&rig->seen), expected));
    for (size_t i = 0; i < until.count; i++)
        assert_true(place_covers(&until.items[i], &rig->reported.items[i]) &&
                    place_covers(&rig->reported.items[i], &until.items[i]));
    stop(rig);
    places_free(&until);
}

static void test_no_watermark_follows_the_end_of_a_table(void **state)
{
    Rig *rig = *state;

    send_insert(rig, "b0", 11, 1);
    send_ddl(rig, "b0", 12, "RENAME TABLE b TO e");
    send_watermark(rig, "a0", 20);
    assert_string_equal(run(rig, 2500), "");
    assert_string_equal(run(rig, 1000), "11+1 12!b ");
    assert_position(rig, "a@19:0=0/w;b@12:0=1/b0");

    send_insert(rig, "c0", 21, 2);
    send_ddl(rig, "a0", 22, "DROP DATABASE d");
    send_watermark(rig, "a0", 30);
    restart(rig);
    assert_string_equal(run(rig, 3500), "21+2 22! ");

    send_ddl(rig, "b0", 32, "DROP TABLE b");
    assert_string_equal(run(rig, 14000), "");
    assert_string_equal(run(rig, 5000), "32!b ");
    check_replay(rig, "a@29:0=2/w;b@12:0=1/b0;c@22:0=0/b0", slice_of_text("11+1 12!b 21+2 22! "));
}

/* A crash takes back what was seen since the last report. */
static void play_once(Rig *rig, uint64_t seed)
{
    Play play = {.random = seed};
    Buffer expected = {0};
    Buffer earlier = {0};
    char *position = NULL;
    size_t kept = 0;

    for (size_t i = 0; i < LANES; i++)
        send_watermark(rig, lanes[i], 1);
    send_all(rig, &play, &expected);
    rig->options.memory_bytes = seeded_draw(&play.random, 2) ? MIB : 2 * KIB;
    restart(rig);
    while (!is_at_ends(rig)) {
        let_some_arrive(rig, &play);
        take_step(rig, seeded_draw(&play.random, 40), seeded_draw(&play.random, 4) == 0);
        if (seeded_draw(&play.random, 25) == 0) {
            rig->seen.size = kept;
            restart(rig);
        } else if (!canal_sequencer.in_transaction(rig->sequencer) &&
                   seeded_draw(&play.random, 2)) {
            take_report(rig);
            kept = rig->seen.size;
            assert_int_equal(rig->reported.items[0].commit_ts, rig->reported.items[1].commit_ts);
            if (position == NULL || seeded_draw(&play.random, 20) == 0) {
                free(position);
                position = places_format(&rig->reported);
                earlier.size = 0;
                buffer_append(&earlier, rig->seen.data, kept);
            }
        }
    }
    assert_int_equal(drop_bad(&rig->seen), play.bad_count);
    assert_string_equal(buffer_text(&rig->seen), buffer_text(&expected));
    (void)drop_bad(&earlier);
    check_replay(rig, position, buffer_slice(&earlier));
    free(position);
    buffer_free(&expected);
    buffer_free(&earlier);
}

static void test_each_change_comes_once_and_in_order(void **state)
{
    for (uint64_t seed = seeded_start(), end = seed + 60; seed < end; seed++) {
        play_once(*state, seed);
        (void)tear_down(state);
        (void)set_up(state);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_changes_wait_for_the_lowest_watermark),
        TEST(test_a_restart_finds_a_watermark_that_was_not_applied),
        TEST(test_deletes_come_first_and_keys_can_swap),
        TEST(test_equal_rows_with_no_key),
        TEST(test_a_bad_message_waits_for_the_offset_to_pass_it),
        TEST(test_a_changefeed_with_no_extension_is_a_stop),
        TEST(test_a_start_position_skips_what_a_copy_holds),
        TEST(test_a_new_partition),
        TEST(test_topics_are_cut_together_unless_one_is_silent),
        TEST(test_a_changefeed_that_lags_does_not_set_the_pace),
        TEST(test_a_backlog_comes_to_each_watermark),
        TEST(test_a_stalled_watermark_goes_to_disk),
        TEST(test_no_watermark_follows_the_end_of_a_table),
        TEST(test_each_change_comes_once_and_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
