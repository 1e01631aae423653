/* Whatever may be committed has each value under its own column, and plain changes need no copy.
 * A failure prints its script, which can be added to the cases here. */
#include "source/postgres/sightings.h"
#include "support/assertions.h"
#include "support/seeded.h"
#include "unit/source/mock_table.h"
#include "unit/source/track_play.h"

enum {
    PLAY_COUNT = 400,
    STEPS_MAX = 24,
};

typedef struct {
    uint64_t random;
    MockTable table;
    Buffer script;
    const char *const *types; /* few, so that columns are easily mistaken for each other */
} Author;

#define PICK(author, words) (words)[seeded_draw(&(author)->random, COUNT_OF(words))]

static const char *const names[] = {"a", "b", "c", "d"};
static const char *const type_sets[][3] = {
    {"int", "int", "int"},
    {"int", "oid", "bigint"},
    {"int", "text", "text"},
    {"varchar5", "varchar9", "text"},
    {"text", "domain", "citext"},
    {"numeric5", "numeric9", "numeric"},
    {"timestamp", "timestamptz", "int"},
};

static uint32_t draw(Author *author, size_t bound)
{
    return seeded_draw(&author->random, bound);
}

/* Returns false, and writes nothing, unless Postgres would take it all. */
static bool write_ddl(Author *author, const char *script)
{
    MockTable table = author->table;
    const char *rest = script;

    for (Statement statement; statement_next(&rest, &statement);)
        if (!mock_table_alter(&table, &statement))
            return false;
    author->table = table;
    buffer_printf(&author->script, "%s; ", script);
    return true;
}

static bool write_change(Author *author, const char *verb)
{
    const char *name = PICK(author, names);
    const char *other = PICK(author, names);
    const char *type = author->types[draw(author, COUNT_OF(type_sets[0]))];
    bool is_typed =
        strstr(verb, "add") || text_equal(verb, "retype") || text_equal(verb, "convert");
    char *script;

    if (text_equal(verb, "swap"))
        script = text_format("rename %s x; rename %s %s; rename x %s", name, other, name, other);
    else if (text_equal(verb, "attach") || text_equal(verb, "attach-alike"))
        script = text_format("attach %u", text_equal(verb, "attach") ? draw(author, 50) : 0);
    else
        script = text_format("%s %s %s", verb, name,
                             is_typed                     ? type
                             : text_equal(verb, "rename") ? other
                                                          : "");
    bool ok = write_ddl(author, script);

    free(script);
    return ok;
}

/* Rows, and what walberg does. With `is_lagging` it leaves the log to pile up. */
static void write_traffic(Author *author, bool is_lagging)
{
    static const char *const eager[] = {"read", "read", "read 1", "look", "commit", "snapshot"};
    static const char *const lagging[] = {"end", "read 1", "read 2", "look", "commit", "restart"};

    if (draw(author, 2) == 0)
        buffer_printf(&author->script, "insert %u; ", draw(author, MOCK_LEAVES_MAX));
    else
        buffer_printf(&author->script, "%s; ",
                      is_lagging || draw(author, 3) == 0 ? PICK(author, lagging)
                                                         : PICK(author, eager));
}

static void write_some_traffic(Author *author)
{
    bool is_lagging = draw(author, 2) == 0;

    for (uint32_t left = draw(author, STEPS_MAX / 2); left > 0; left--)
        write_traffic(author, is_lagging);
}

static Author begin(unsigned play, const char *attach)
{
    Author author = {.random = (seeded_start() << 32) + play, .table = mock_table_make()};

    author.types = PICK(&author, type_sets);
    for (uint32_t left = 1 + draw(&author, 4); left > 0; left--)
        (void)write_change(&author, draw(&author, 8) == 0 ? "add-generated" : "add");
    if (draw(&author, 4) == 0)
        (void)write_change(&author, "drop");
    for (uint32_t left = draw(&author, 2) * draw(&author, 3); left > 0; left--)
        (void)write_change(&author, attach);
    buffer_append_text(&author.script, "insert; start; ");
    return author;
}

static Outcome play_rightly(const char *script)
{
    Outcome outcome = track_play(script);

    if (outcome.fault != NULL)
        STOP_TEST("%s: %s", outcome.fault, script);
    return outcome;
}

static void play_with_no_copy(const char *script)
{
    if (play_rightly(script).copies > 0)
        STOP_TEST("it was copied: %s", script);
}

/* Each play has its own few kinds of change, or nearly all would end in a copy. */
static void any_changes_leave_the_lake_right(void **state)
{
    static const char *const usual[] = {"add", "drop", "rename", "swap", "retype"};
    static const char *const rare[] = {"add-filled", "add-generated", "ungenerate",
                                       "convert",    "default",       "vacuum",
                                       "attach",     "detach",        "move"};
    unsigned uncopied = 0;
    unsigned between = 0;

    (void)state;
    for (unsigned play = 0; play < 5 * PLAY_COUNT; play++) {
        Author author = begin(play, "attach");
        const char *verbs[] = {"add", "drop", PICK(&author, usual), PICK(&author, usual),
                               PICK(&author, rare)};
        bool is_lagging = draw(&author, 2) == 0;

        for (uint32_t left = 4 + draw(&author, STEPS_MAX); left > 0; left--)
            if (draw(&author, 2) == 0 || !write_change(&author, PICK(&author, verbs)))
                write_traffic(&author, is_lagging);
        for (uint32_t left = draw(&author, 5); left > 0; left--)
            buffer_append_text(&author.script, "read 2; commit; ");
        Outcome outcome = play_rightly(buffer_text(&author.script));

        uncopied += outcome.copies == 0;
        between += outcome.commits_between > 0;
        buffer_free(&author.script);
    }
    assert_true(uncopied > PLAY_COUNT);
    assert_true(between > PLAY_COUNT);
}

static bool write_widening(Author *author)
{
    static const char *const wider[][2] = {
        {"varchar5", "varchar9"}, {"varchar9", "text"}, {"numeric5", "numeric9"}};
    uint32_t number = 1 + draw(author, author->table.highest);
    const MockColumn *column = &author->table.columns[number];
    char *script = NULL;

    for (size_t i = 0; i < COUNT_OF(wider) && !column->is_dropped; i++)
        if (text_equal(column->type->name, wider[i][0]))
            script = text_format("retype %s %s", column->name, wider[i][1]);
    bool ok = script != NULL && write_ddl(author, script);

    free(script);
    return ok;
}

static void plain_changes_one_at_a_time_need_no_copy(void **state)
{
    static const char *const verbs[] = {"add", "drop", "rename", "default", "vacuum", "attach"};

    (void)state;
    for (unsigned play = 0; play < PLAY_COUNT; play++) {
        Author author = begin(play, "attach");

        for (unsigned change = 0; change < 3; change++) {
            write_some_traffic(&author);
            while (!(draw(&author, 3) == 0 ? write_widening(&author)
                                           : write_change(&author, PICK(&author, verbs))))
                continue;
            write_some_traffic(&author);
            buffer_append_text(&author.script, "settle; ");
        }
        play_with_no_copy(buffer_text(&author.script));
        buffer_free(&author.script);
    }
}

/* A column's place then tells its number. */
static void nor_do_any_number_of_them_unless_one_drops(void **state)
{
    static const char *const verbs[] = {"add", "rename", "swap", "default", "attach-alike"};

    (void)state;
    for (unsigned play = 0; play < PLAY_COUNT; play++) {
        Author author = begin(play, "attach-alike");

        for (unsigned step = 0; step < STEPS_MAX; step++)
            if (draw(&author, 2) == 0 ||
                !(draw(&author, 4) == 0 ? write_widening(&author)
                                        : write_change(&author, PICK(&author, verbs))))
                write_traffic(&author, play % 2 == 0);
        play_with_no_copy(buffer_text(&author.script));
        buffer_free(&author.script);
    }
}

static void what_could_be_misread_is_copied(void **state)
{
    static const char *const scripts[] = {
        /* Either column could have been the one. */
        "add a int; start; insert; drop a; add a int",
        "add a int; start; rename a b; insert; drop b; add b int",
        "add a int; add b int; start; drop a; rename b a; insert; drop a; read 1; commit",
        /* The one that is gone had the type of the new one for a while, with no rewrite. */
        "add a timestamp; start; retype a timestamptz; insert; drop a; add b timestamptz",
        "add a int; start; retype a oid; insert; drop a; add b oid",
        "add a text; start; retype a citext; insert; drop a; add b citext",
        /* It was converted before it went. */
        "add a int; insert; start; convert a int; end; drop a; read 1; commit",
        /* It was generated, and so not in the log, when we last looked. */
        "add-generated a int; start; ungenerate a; insert; drop a; add b int",
        "add-generated a int; start; insert; ungenerate a; insert; drop a; add b int",
        "add-generated a int; start; ungenerate a; insert; drop a; look; add b int",
        ("start; add-generated a int; look; add b int; insert; end; ungenerate a; drop b; insert;"
         "drop a; add c int; read 2; commit; restart"),
        /* Its rows were committed while it had no catalog to go by. */
        "add a int; start; drop a; add a int; insert; move; read; commit; move",
        "add a int; start; drop a; add a int; insert; move; read; commit; move; restart",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        if (play_rightly(scripts[i]).copies == 0)
            STOP_TEST("it was not copied: %s", scripts[i]);
}

static void what_the_log_tells_apart_is_not(void **state)
{
    static const char *const scripts[] = {
        "add a int; start; insert; drop a; add a text; insert",
        "add a int; add b int; start; insert; drop a; add a int; insert",
        "add a int; start; insert; add b bigint; insert; drop a; rename b a; insert",
        "start; add a int; insert; drop a; insert",
        "add-generated a int; start; insert; drop a; insert",
        "add-generated a int; start; insert; add b int; insert",
        "add a int; start; insert; move; move; insert",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        play_with_no_copy(scripts[i]);
}

/* Each subset of them is a blind alley for the search. */
static void many_columns_can_be_dropped_at_once(void **state)
{
    Buffer script = {0};

    (void)state;
    for (unsigned i = 0; i < 50; i++)
        buffer_printf(&script, "add c%u int; ", i);
    buffer_append_text(&script, "start; insert; ");
    for (unsigned i = 0; i < 50; i++)
        buffer_printf(&script, "drop c%u; ", i);
    buffer_append_text(&script, "insert");
    play_with_no_copy(buffer_text(&script));
    buffer_free(&script);
}

/* Or a load across all of them would have the table copied over and over. */
static void each_of_many_shuffled_leaves_can_be_sighted(void **state)
{
    enum {
        LEAF_COUNT = 3000
    };
    MockTable table = mock_table_make();
    Sightings sightings = {0};
    Arena arena = {0};
    Sighting sighting = mock_table_describe(&table, 0, &table, &arena);
    size_t count = 0;

    (void)state;
    for (; sightings_add(&sightings, &sighting, LEAF_COUNT); count++)
        sighting.leaf = (sighting.leaf + 1) % LEAF_COUNT;
    assert_in_range(count, 3 * LEAF_COUNT, 10 * LEAF_COUNT);
    sightings_clear(&sightings);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_changes_leave_the_lake_right),
        cmocka_unit_test(plain_changes_one_at_a_time_need_no_copy),
        cmocka_unit_test(nor_do_any_number_of_them_unless_one_drops),
        cmocka_unit_test(what_could_be_misread_is_copied),
        cmocka_unit_test(what_the_log_tells_apart_is_not),
        cmocka_unit_test(many_columns_can_be_dropped_at_once),
        cmocka_unit_test(each_of_many_shuffled_leaves_can_be_sighted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
