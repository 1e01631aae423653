#include "base/text.h"
#include "following.h"
#include "support/seeded.h"

/* An insert into a table whose key is `id`. */
#define ROW(expected, row_age, row_shape, row)                                   \
    SEND(expected, .kind = EVENT_INSERT, .age = (row_age), .shape = (row_shape), \
         .key_names = "['id']", .after = (row))

static void rows_of_a_keyed_table(void **state)
{
    const char *shape = "id long, a string, n int";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("", .kind = EVENT_TRUNCATE);
    COLUMNS("");
    SEND("READ 1|x|2", .kind = EVENT_READ, .shape = shape, .key = "{'id':1}",
         .after = "{'id':1,'a':'x','n':2}");
    const SourceTable *first = follower_version(f.follower);

    ROW("PUT 2|NULL|3", AGE_NEWEST, shape, "{'n':3,'a':null,'id':2}");
    ROW("PUT 2|NULL|NULL; !{'id':'2'}n=many", AGE_NEWEST, shape, "{'id':2,'n':'many'}");
    SEND("UPDATE 1|UNCHANGED|5", .kind = EVENT_UPDATE, .shape = shape, .key = "{'id':1}",
         .after = "{'id':1,'a':" PLACEHOLDER ",'n':5}");
    SEND("UPDATE 1|y|5", .kind = EVENT_UPDATE, .shape = shape, .key = "{'id':1}",
         .before = "{'id':1,'a':'x','n':5}", .after = "{'id':1,'a':'y','n':5}");
    SEND("DELETE 1|NULL|NULL; MOVED 9|y|5", .kind = EVENT_UPDATE, .shape = shape,
         .key_names = "['id']", .before = "{'id':1}", .has_sparse_before = true,
         .after = "{'id':9,'a':'y','n':5}");
    SEND("DELETE 9|NULL|NULL; MOVED 8|UNCHANGED|5", .kind = EVENT_INSERT, .shape = shape,
         .key = "{'id':8}", .after = "{'id':8,'a':" PLACEHOLDER ",'n':5}",
         .former = &(Sent){.kind = EVENT_DELETE, .shape = shape, .key = "{'id':9}"});
    SEND("DELETE 8|NULL|NULL", .kind = EVENT_DELETE, .shape = shape, .key = "{'id':8}",
         .before = "{'id':0,'a':'y','n':5}");
    SEND("DELETE 2|NULL|NULL", .kind = EVENT_TOMBSTONE, .key_shape = "id long", .key = "{'id':2}");
    SEND("DELETE 2|NULL|NULL", .kind = EVENT_TOMBSTONE, .key = "{'id':2}");
    SEND("TRUNCATE NULL|NULL|NULL", .kind = EVENT_TRUNCATE);
    assert_ptr_equal(follower_version(f.follower), first);
    following_free(&f);
}

static void bad_keys_harm_nothing(void **state)
{
    const char *shape = "id long, a string";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("bad: it has no value for the key column 'id'", AGE_NEWEST, shape, "{'id':null}");
    COLUMNS("");
    ROW("PUT 1|x", AGE_NEWEST, shape, "{'id':1,'a':'x'}");
    ROW("bad: it has no value for the key column 'id'", AGE_NEWEST, shape,
        "{'id':" PLACEHOLDER "}");
    ROW("bad: its value for the key column 'id' is not exactly a long", AGE_NEWEST,
        "id long, b int", "{'id':1.5}");
    REFUSED("not exactly", .kind = EVENT_UPDATE, .shape = shape, .key_names = "['id']",
            .before = "{'id':1}", .after = "{'id':'x'}");
    ROW("bad: its schema has the column 'a' twice", AGE_NEWEST, "id long, a int, a int",
        "{'id':1}");
    COLUMNS("id* long, a string");
    following_free(&f);
}

static void a_stray_object_is_no_flattened_row(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    REFUSED("bad: it is no change event", .after = "{'a':'x'}", .may_be_stray = true);
    REFUSED("bad: it is no change", .key = "{'':7}", .after = "{'a':'x'}", .may_be_stray = true);
    COLUMNS("");
    SEND("PUT 1|x", .key = "{'id':1}", .after = "{'id':1,'a':'x'}");
    REFUSED("bad: it is neither", .after = "{'a':'x'}", .may_be_stray = true);
    REFUSED("bad: the key", .after = "{'id':2,'b':'x'}", .may_be_stray = true);
    REFUSED("bad: the key", .key = "{'':7}", .after = "{'b':'x'}", .may_be_stray = true);
    REFUSED("bad: the key", .key = "{'other':7}", .after = "{'id':2}");
    REFUSED("halt: the key", .after = "{'id':2,'a':'x'}", .connector = "mysql");
    REFUSED("halt: the key", .key = "{'a':'x'}", .after = "{'id':2,'a':'x'}");
    COLUMNS("id* long, a string");
    ROW("PUT 1|x", AGE_NEWEST, "id long, a string", "{'id':1,'a':'x'}");
    follower_begin_replay(f.follower);
    REFUSED("bad: the key", .after = "{'id':1}", .may_be_stray = true);
    SEND("PUT 2|x", .after = "{'id':2,'a':'x'}", .connector = "mysql");
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, "id", NULL);
    REFUSED("bad: `key` names", .after = "{'a':'x'}", .may_be_stray = true);
    SEND("PUT 1", .after = "{'id':1}", .may_be_stray = true);
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("PUT x", .after = "{'a':'x','b':null}");
    SEND("PUT NULL|1", .after = "{'a':null,'b':1}", .may_be_stray = true);
    REFUSED("bad: it is neither", .after = "{'no':'key'}", .may_be_stray = true);
    REFUSED("bad: it is neither", .after = "{}", .may_be_stray = true);
    following_free(&f);
}

static void a_key_is_not_nested(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    REFUSED("bad: the key column 'id' holds", .key = "{'id':[1]}", .after = "{'id':[1]}");
    COLUMNS("");
    SEND("PUT a|{'n':1}", .key = "{'id':'a'}", .after = "{'id':'a','o':{'n':1}}");
    REFUSED("bad: the key column 'id' holds", .key = "{'id':{}}", .after = "{'id':{}}");
    assert_false(following_restart(&f, "o", NULL));
    assert_int_equal(f.err.kind, ERROR_USAGE);
    following_free(&f);

    following_start(&f, MESSAGES_JSON, "id", NULL);
    REFUSED("bad: the key column 'id' holds", .after = "{'id':{'a':1,'b':2}}");
    assert_true(following_restart(&f, "id", "id string"));
    SEND("PUT {'a':1,'b':2}", .after = "{'id':{'a':1,'b':2}}");
    following_free(&f);
}

static void one_shard_cannot_truncate_all(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("PUT 1|east", .key = "{'id':1,'" SHARD_FIELD "':'east'}", .after = "{'id':1}");
    REFUSED("bad: it truncates one of", .kind = EVENT_TRUNCATE);
    following_free(&f);
}

static void old_values_are_never_made_up(void **state)
{
    const char *shape = "id long, a string, n int, s string default";
    Sent removal = {
        .kind = EVENT_DELETE, .shape = shape, .key = "{'id':1}", .connector = "postgresql"};
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    f.wants_old_values = true;
    removal.before = "{'id':1,'a':'','n':0,'s':'new'}";
    assert_string_equal(following_send(&f, removal), "DELETE 1|NULL|NULL|NULL");
    removal.connector = "mysql";
    assert_string_equal(following_send(&f, removal), "DELETE 1||0|new");
    removal.connector = "postgresql";
    removal.before = "{'id':1,'a':" PLACEHOLDER ",'n':7,'s':'new'}";
    assert_string_equal(following_send(&f, removal), "DELETE 1|NULL|7|new");

    /* With no schema a default looks real, but an update tells how the table is logged. */
    SEND("UPDATE 1|a|NULL|NULL", .kind = EVENT_UPDATE, .key = "{'id':1}",
         .after = "{'id':1,'a':'a'}", .connector = "postgresql");
    SEND("DELETE 1|NULL|NULL|NULL", .kind = EVENT_DELETE, .key = "{'id':1}",
         .connector = "postgresql", .before = "{'id':1,'a':'','n':0,'s':'new'}");
    following_free(&f);
}

static void rows_of_a_keyless_table(void **state)
{
    const char *shape = "a string, n int";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    SEND("PUT NULL|1; !a=__debezium_unavailable_value", .shape = shape,
         .after = "{'a':" PLACEHOLDER ",'n':1}");
    SEND("DELETE big|1; PUT big|2", .kind = EVENT_UPDATE, .shape = shape,
         .before = "{'a':'big','n':1}", .after = "{'a':" PLACEHOLDER ",'n':2}");
    SEND("DELETE big|2; PUT big|3", .kind = EVENT_UPDATE, .shape = shape, .before = "{'n':2}",
         .has_sparse_before = true, .after = "{'a':'big','n':3}");
    SEND("DELETE NULL|NULL", .kind = EVENT_DELETE, .shape = shape, .before = "{'a':null,'n':'x'}");
    REFUSED("bad: it does not say which row", .kind = EVENT_UPDATE, .shape = shape,
            .after = "{'n':1}");
    ASSERT_HOLDS(f.err.hint, "REPLICA IDENTITY FULL");
    REFUSED("lacks the old row", .kind = EVENT_DELETE, .shape = shape, .before = "{'n':1}");
    REFUSED("lacks a large", .kind = EVENT_DELETE, .shape = shape,
            .before = "{'a':" PLACEHOLDER ",'n':1}");
    following_free(&f);

    following_start(&f, MESSAGES_CANAL_JSON, NULL, NULL);
    SEND("PUT x|1", .shape = shape, .after = "{'a':'x','n':1}");
    REFUSED("lacks the old row", .kind = EVENT_DELETE, .shape = "n int", .before = "{'n':1}");
    following_free(&f);
}

static void the_key_may_be_only_in_the_message_key(void **state)
{
    Sent sent = {.age = AGE_NEWEST,
                 .shape = "id long, a string",
                 .key_shape = "id long, shard string",
                 .key = "{'id':1,'shard':'east'}",
                 .after = "{'id':1,'a':'x'}"};
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    assert_string_equal(following_send(&f, sent), "PUT 1|x|east");
    sent.shape = "id long, a string, b string";
    assert_string_equal(following_send(&f, sent), "PUT 1|x|NULL|east");
    COLUMNS("id* long, a string, b string, shard* string");
    SEND("DELETE 1|NULL|NULL|west", .kind = EVENT_TOMBSTONE, .key = "{'shard':'west','id':1}");
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    REFUSED("halt: the messages of shop.t have a key", .key = "{'':7}", .after = "{'id':7}");
    following_free(&f);
    following_start(&f, MESSAGES_DEBEZIUM, "id", NULL);
    SEND("", .kind = EVENT_TOMBSTONE, .key = "{'':7}");
    SEND("PUT 7|x", .key = "{'':7}", .after = "{'id':7,'a':'x'}");
    SEND("DELETE 7|NULL", .kind = EVENT_TOMBSTONE, .key_shape = " string", .key = "{'':'7'}");
    SEND("DELETE 7|NULL", .kind = EVENT_TOMBSTONE, .key = "{'':'7'}");
    following_free(&f);
}

static void another_key_needs_a_decision(void **state)
{
    const char *shape = "id long, code string, n int";
    const char *row = "{'id':1,'code':'c','n':0}";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|c|0", AGE_NEWEST, shape, row);
    SEND("halt: the key of shop.t was [id] and is now [id, code]", .shape = shape,
         .key = "{'id':1,'code':'c'}", .after = row);
    SEND("halt: the key of shop.t was [id] and is now []", .shape = shape, .after = row);
    REFUSED("bad: the key", .kind = EVENT_TOMBSTONE, .key = "{'code':'c'}");
    REFUSED("was long and is now date", .age = AGE_NEWEST, .shape = "id date",
            .key_names = "['id']", .after = "{'id':'2026-01-01'}");

    assert_false(following_restart(&f, "kode", NULL));
    assert_int_equal(f.err.kind, ERROR_USAGE);
    assert_true(following_restart(&f, "id", NULL));
    assert_null(f.cause);
    SEND("PUT 1|c|0", .shape = shape, .key = "{'code':'c'}", .after = row);
    assert_true(following_restart(&f, "code", NULL));
    assert_string_equal(f.cause, "its key is another");
    COLUMNS("id* long, code string, n int");
    follower_begin_replay(f.follower);
    COLUMNS("id long, code* string, n int");
    SEND("DELETE NULL|c|NULL", .kind = EVENT_DELETE, .shape = shape, .key = "{'id':1}",
         .before = row, .connector = "postgresql");
    REFUSED("lacks an old value of the table's key", .kind = EVENT_DELETE, .shape = shape,
            .key = "{'id':1}", .before = "{'id':1,'code':'','n':0}", .connector = "postgresql");
    following_free(&f);
}

static void only_the_newest_event_drops(void **state)
{
    const char *wide = "id long, a string, n int";
    const char *row = "{'id':1,'a':'x','n':2}";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|x|2", AGE_NEWEST, wide, row);
    uint32_t origin = following_origin(&f, "a");

    ROW("PUT 1|NULL|2", AGE_OLDER, "id long, n int", row);
    ROW("PUT 1|NULL|2", AGE_UNKNOWN, "id long, n int", row);
    ROW("PUT 1|2", AGE_NEWEST, "id long, n int", row);
    assert_true(following_restart(&f, NULL, NULL));
    ROW("PUT 1|2", AGE_OLDER, wide, row);
    ROW("PUT 1|2|x", AGE_UNKNOWN, "id long, n int, a string", row);
    ROW("PUT 1|x|2", AGE_NEWEST, wide, row);
    assert_int_not_equal(following_origin(&f, "a"), origin);
    ROW("PUT 1|x|true", AGE_NEWEST, "id long, a string, b boolean", "{'id':1,'a':'x','b':true}");
    following_free(&f);
}

static void renames_keep_their_values(void **state)
{
    const char *first = "id long, a string, n int";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, "a binary");
    ROW("PUT 1|\\x78|2", AGE_NEWEST, first, "{'id':1,'a':'x','n':2}");
    uint32_t origin = following_origin(&f, "a");

    ROW("PUT 1|\\x78|2", AGE_NEWEST, "id long, b string, n int", "{'id':1,'b':'x','n':2}");
    ROW("PUT 1|\\x78|2|y", AGE_NEWEST, "id long, b string, n int, a string",
        "{'id':1,'b':'x','n':2,'a':'y'}");
    assert_true(following_restart(&f, NULL, "a binary"));
    assert_null(f.cause);
    assert_int_equal(following_origin(&f, "b"), origin);
    ROW("PUT 1|\\x78|2|NULL", AGE_OLDER, first, "{'id':1,'a':'x','n':2}");
    SEND("PUT 1|NULL|2|NULL", .age = AGE_NEWEST, .shape = "k long, b string, n int, a string",
         .key = "{'k':1}", .after = "{'k':1,'n':2}");
    COLUMNS("k* long, b binary, n int, a string");
    SEND("DELETE 1|NULL|NULL|NULL", .kind = EVENT_TOMBSTONE, .key_shape = "id long",
         .key = "{'id':1}");
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|x|2", AGE_NEWEST, "id long, b string, n int", "{'id':1,'b':'x','n':2}");
    ROW("PUT 1|y|2", AGE_OLDER, first, "{'id':1,'a':'y','n':2}");
    COLUMNS("id* long, b string, n int");
    following_free(&f);
}

static void what_may_be_a_rename_is_kept(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|x", AGE_NEWEST, "id long, a string", "{'id':1,'a':'x'}");
    ROW("PUT 1|x|NULL", AGE_NEWEST, "id long, b string", "{'id':1,'b':'x'}");
    ROW("PUT 1|NULL|y", AGE_OLDER, "id long, a string", "{'id':1,'a':'y'}");
    ROW("PUT 1|NULL|NULL|z", AGE_UNKNOWN, "id long, c string", "{'id':1,'c':'z'}");
    ROW("PUT 1|z|NULL|NULL", AGE_NEWEST, "id long, c string", "{'id':1,'c':'z'}");
    COLUMNS("id* long, c string, b string, a string");
    follower_begin_replay(f.follower);
    ROW("PUT 1|NULL", AGE_NEWEST, "id long, a string, d int", "{'id':1,'a':'y','d':1}");
    follower_end_replay(f.follower);
    COLUMNS("id* long, c string");
    following_free(&f);
}

static void types_widen_or_get_a_column_each(void **state)
{
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|2|1.50|true", AGE_NEWEST, "id int, n int, p decimal(6,2), b boolean",
        "{'id':1,'n':2,'p':1.5,'b':true}");
    uint32_t origins[] = {following_origin(&f, "n"), following_origin(&f, "b")};

    ROW("PUT 1|2|1.5000|2026-01-02|NULL", AGE_NEWEST, "id long, n string, p decimal(6,4), b date",
        "{'id':1,'n':2,'p':1.5,'b':'2026-01-02'}");
    COLUMNS("id* long, n string, p decimal(8,4), b date, b_old boolean");
    assert_int_equal(following_origin(&f, "n"), origins[0]);
    assert_int_equal(following_origin(&f, "b_old"), origins[1]);
    ROW("PUT 1|2|1.5000|NULL|true", AGE_UNKNOWN, "id int, n int, p decimal(6,2), b boolean",
        "{'id':1,'n':2,'p':1.5,'b':true}");
    ROW("PUT 1|3|NULL|NULL|NULL", AGE_NEWEST, "id int, n long, p decimal(6,4), b date",
        "{'id':1,'n':3}");
    COLUMNS("id* long, n string, p decimal(8,4), b date, b_old boolean");

    /* The query server must not take the old strings for numbers. */
    const char *note = follower_version(f.follower)->description.columns;

    assert_null(strstr(note, "\"name\":\"n\""));
    ASSERT_HOLDS(note, "\"name\":\"b\"");
    following_free(&f);

    following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
    ROW("PUT 1|9007199254740993", AGE_NEWEST, "id int, n long", "{'id':1,'n':9007199254740993}");
    ROW("PUT 2|NULL|0.5", AGE_OLDER, "id int, n double", "{'id':2,'n':0.5}");
    COLUMNS("id* int, n long, n_old double");
    following_free(&f);
}

static void pins_are_cast_to(void **state)
{
    const char *shape = "id long, p string";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_DEBEZIUM, NULL, "p decimal(5,1)");
    ROW("PUT 1|1.3; !{'id':'1'}p=1.25", AGE_NEWEST, shape, "{'id':1,'p':'1.25'}");
    assert_true(following_restart(&f, NULL, "p decimal(9,2)"));
    assert_null(f.cause);
    COLUMNS("id* long, p decimal(9,2)");
    assert_true(following_restart(&f, NULL, "p int"));
    assert_non_null(f.cause);
    COLUMNS("id* long, p decimal(9,2)");
    assert_true(following_restart(&f, NULL, NULL));
    assert_null(f.cause);
    COLUMNS("id* long, p string");
    following_free(&f);
}

static void ddl_says_more_than_rows(void **state)
{
    const char *vague = "id long, p string vague =numeric, e int vague =enum";
    Following f;

    (void)state;
    following_start(&f, MESSAGES_CANAL_JSON, NULL, NULL);
    assert_true(following_alter(&f, DDL_ADD_COLUMN, "id", "id long", NULL));
    assert_true(following_alter(&f, DDL_ADD_COLUMN, "p", "p decimal(6,2) =numeric", NULL));
    assert_true(following_alter(&f, DDL_ADD_COLUMN, "e", "e string =enum :sad :glad", NULL));
    assert_true(following_restart(&f, NULL, NULL));
    COLUMNS("id long, p decimal(6,2), e string");
    ROW("PUT 1|1.50|glad", AGE_NEWEST, vague, "{'id':1,'p':'1.5','e':2}");
    uint32_t origin = following_origin(&f, "p");

    assert_true(following_alter(&f, DDL_CHANGE_COLUMN, "P", "q", NULL));
    assert_true(following_alter(&f, DDL_CHANGE_COLUMN, "e", "e string =enum :glad :sad", NULL));
    assert_true(following_alter(&f, DDL_ADD_COLUMN, "n", "n int", "7"));
    assert_true(following_alter(&f, DDL_CHANGE_COLUMN, "n", "m long", NULL));
    assert_false(following_alter(&f, DDL_DROP_COLUMN, "id", NULL, NULL));
    assert_true(following_restart(&f, NULL, NULL));
    COLUMNS("id* long, q decimal(6,2), e string, m long");
    assert_int_equal(following_origin(&f, "q"), origin);
    assert_int_equal(
        column_int64(source_table_initial(follower_version(f.follower), following_origin(&f, "m")),
                     0),
        7);

    follower_begin_replay(f.follower);
    const SourceTable *frozen = follower_version(f.follower);

    assert_true(following_alter(&f, DDL_ADD_COLUMN, "e", "e string =enum :sad :glad", NULL));
    assert_true(following_alter(&f, DDL_DROP_COLUMN, "m", NULL, NULL));
    ROW("PUT 1|1.50|glad|7", AGE_NEWEST, vague, "{'id':1,'p':'1.5','e':2}");
    assert_ptr_equal(follower_version(f.follower), frozen);
    follower_end_replay(f.follower);

    follower_start_anew(f.follower);
    ROW("PUT 1|1.5|2", AGE_NEWEST, vague, "{'id':1,'p':'1.5','e':2}");
    assert_true(following_alter(&f, DDL_CHANGE_COLUMN, "e", "e string =enum :sad :glad", NULL));
    ROW("PUT 1|1.5|2", AGE_NEWEST, vague, "{'id':1,'p':'1.5','e':2}");
    following_free(&f);
}

enum {
    MODEL_STEPS = 14,
    MODEL_COLUMNS_MAX = MODEL_STEPS + 3,
};

/* A column's values are its serial number, so each tells where it belongs. */
typedef struct {
    struct {
        unsigned serial;
        unsigned name;
        bool is_long;
    } columns[MODEL_COLUMNS_MAX];
    size_t count;
} ModelTable;

static void alter_model(ModelTable *table, unsigned *names, uint64_t *seed)
{
    size_t at = seeded_draw(seed, table->count);
    uint32_t kind = seeded_draw(seed, 4);

    if (kind == 0 && table->count > 1) {
        table->count--;
        memmove(&table->columns[at], &table->columns[at + 1],
                (table->count - at) * sizeof table->columns[0]);
    } else if (kind == 1 && at + 1 < table->count) {
        table->columns[at].name = ++*names;
    } else if (kind == 2) {
        table->columns[at].is_long = true;
    } else {
        table->columns[table->count].serial = table->columns[table->count].name = ++*names;
        table->columns[table->count++].is_long = false;
    }
}

static const char *send_model(Following *f, const ModelTable *table, EventAge age)
{
    const char *shape = "id long";
    const char *row = "{'id':0";

    for (size_t i = 0; i < table->count; i++) {
        shape = arena_printf(&f->arena, "%s, c%u %s", shape, table->columns[i].name,
                             table->columns[i].is_long ? "long" : "int");
        row = arena_printf(&f->arena, "%s,'c%u':%u", row, table->columns[i].name,
                           table->columns[i].serial);
    }
    return following_send(f, (Sent){.age = age,
                                    .shape = shape,
                                    .key_names = "['id']",
                                    .after = arena_printf(&f->arena, "%s}", row)});
}

static const char *expect_model(Following *f, const ModelTable *now, const ModelTable *sent)
{
    const char *row = "PUT 0";

    for (size_t i = 0; i < now->count; i++) {
        const char *value = "NULL";

        for (size_t at = 0; at < sent->count; at++)
            if (sent->columns[at].serial == now->columns[i].serial)
                value = arena_printf(&f->arena, "%u", now->columns[i].serial);
        row = arena_printf(&f->arena, "%s|%s", row, value);
    }
    return row;
}

/* The columns that were dropped come back, after the others. */
static const char *expect_revived(Following *f, const char *row, const ModelTable *now,
                                  const ModelTable *sent)
{
    for (size_t at = 0; at < sent->count; at++) {
        bool is_live = false;

        for (size_t i = 0; i < now->count; i++)
            is_live |= sent->columns[at].serial == now->columns[i].serial;
        if (!is_live)
            row = arena_printf(&f->arena, "%s|%u", row, sent->columns[at].serial);
    }
    return row;
}

static void old_events_fit_the_newest_columns(void **state)
{
    uint64_t seed = seeded_start();

    (void)state;
    for (unsigned round = 0; round < 40; round++) {
        ModelTable history[MODEL_STEPS] = {{{{1, 1, false}, {2, 2, false}}, 2}};
        unsigned names = 2;
        Following f;

        following_start(&f, MESSAGES_DEBEZIUM, NULL, NULL);
        for (size_t step = 0; step < MODEL_STEPS; step++) {
            ModelTable *now = &history[step];

            if (step > 0) {
                *now = history[step - 1];
                alter_model(now, &names, &seed);
            }
            assert_string_equal(send_model(&f, now, AGE_NEWEST), expect_model(&f, now, now));
            if (seeded_draw(&seed, 4) == 0)
                assert_true(following_restart(&f, NULL, NULL));
            for (size_t i = 0; i < 3; i++) {
                const ModelTable *old = &history[seeded_draw(&seed, step + 1)];
                EventAge age = seeded_draw(&seed, 2) ? AGE_OLDER : AGE_UNKNOWN;
                const char *expected = expect_model(&f, now, old);

                if (age == AGE_UNKNOWN)
                    expected = expect_revived(&f, expected, now, old);
                assert_string_equal(send_model(&f, old, age), expected);
                assert_string_equal(send_model(&f, now, AGE_NEWEST), expect_model(&f, now, now));
            }
        }
        following_free(&f);
    }
}

static void strange_descriptions_are_refused(void **state)
{
    SourceDescription newer = {"{\"version\":3,\"topic\":\"a.b\",\"schema\":\"a\",\"name\":\"b\"}",
                               NULL};
    SourceDescription of_postgres = {"{\"version\":2,\"schema\":\"a\",\"name\":\"b\"}", NULL};
    TableAddress address;
    const char *cause;
    Following f;
    Error err;

    (void)state;
    following_start(&f, MESSAGES_JSON, NULL, NULL);
    assert_false(follower_read_address(of_postgres, &f.arena, &address));
    assert_true(follower_read_address(newer, &f.arena, &address));
    assert_string_equal(address.topic, "a.b");
    ASSERT_FAILS(follower_restore(f.follower, newer, &cause, &err), ERROR_DECISION, "newer");
    ASSERT_FAILS(
        follower_restore(f.follower, (SourceDescription){"{\"version\":1}", NULL}, &cause, &err),
        ERROR_DECISION, "damaged");
    following_free(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_a_keyed_table),
        cmocka_unit_test(bad_keys_harm_nothing),
        cmocka_unit_test(a_stray_object_is_no_flattened_row),
        cmocka_unit_test(a_key_is_not_nested),
        cmocka_unit_test(one_shard_cannot_truncate_all),
        cmocka_unit_test(old_values_are_never_made_up),
        cmocka_unit_test(rows_of_a_keyless_table),
        cmocka_unit_test(the_key_may_be_only_in_the_message_key),
        cmocka_unit_test(another_key_needs_a_decision),
        cmocka_unit_test(only_the_newest_event_drops),
        cmocka_unit_test(renames_keep_their_values),
        cmocka_unit_test(what_may_be_a_rename_is_kept),
        cmocka_unit_test(types_widen_or_get_a_column_each),
        cmocka_unit_test(pins_are_cast_to),
        cmocka_unit_test(ddl_says_more_than_rows),
        cmocka_unit_test(old_events_fit_the_newest_columns),
        cmocka_unit_test(strange_descriptions_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
