#include "row/postgres_oids.h"
#include "source/postgres/comparison.h"
#include "support/assertions.h"
#include "unit/source/mock_table.h"

#define TOASTED "add a int; add b text"
#define UNTOASTED "add a int; add b int"

/* For what the mock table has no statement for. */
typedef void Edit(PgTable *before, PgTable *after);

typedef struct {
    const char *setup;
    const char *change;
    const char *expected; /* the cause of a copy, or the difference */
    Edit *edit;
} Case;

static void assert_cases(const Case *cases, size_t count)
{
    static const char *const differences[2][2] = {{"same", "grown"}, {"altered", "altered, grown"}};

    for (size_t i = 0; i < count; i++) {
        MockTable table = mock_table_make();
        Difference difference;
        Error cause;

        mock_table_run(&table, cases[i].setup);
        PgTable *before = mock_table_plan(&table);

        mock_table_run(&table, cases[i].change);
        PgTable *after = mock_table_plan(&table);

        if (cases[i].edit != NULL)
            cases[i].edit(before, after);
        const char *found = comparison_allows(before, after, &difference, &cause)
                                ? differences[difference.is_altered][difference.has_grown]
                                : cause.message;

        if (strcmp(found, cases[i].expected) != 0)
            STOP_TEST("case %zu, \"%s\": %s", i, cases[i].change, found);
        pg_table_release(before);
        pg_table_release(after);
    }
}

static void plain_changes_are_allowed(void **state)
{
    const Case cases[] = {
        {TOASTED, "", "same", NULL},
        {TOASTED, "add c int", "altered", NULL},
        {TOASTED, "add c int; default c", "altered", NULL},
        {TOASTED, "add-filled c int; drop c", "altered", NULL},
        {TOASTED, "drop a", "altered", NULL},
        {TOASTED, "rename id key", "altered", NULL},
        {TOASTED, "rename a c; rename c a", "altered", NULL},
        {TOASTED, "retype b domain", "altered", NULL},
        {"add a varchar5", "retype a text", "altered", NULL},
        {"add a numeric5", "retype a numeric9", "altered", NULL},
        {"add-generated a int", "drop a", "altered", NULL},
        {"add-filled a int", "add b int", "altered", NULL},
        {TOASTED, "attach 7", "grown", NULL},
        {TOASTED, "attach 0; drop a", "altered, grown", NULL},
    };

    (void)state;
    assert_cases(cases, COUNT_OF(cases));
}

static void new_storage_must_be_proven_harmless(void **state)
{
    static const char altered[] = "it was rewritten and its column \"a\" was altered";
    static const char dropped[] = "the column \"a\" was dropped, and the table rewritten";
    const Case cases[] = {
        {UNTOASTED, "vacuum", "same", NULL},
        {TOASTED, "default a; vacuum", "altered", NULL},
        {TOASTED, "drop a; vacuum", "altered", NULL},
        {UNTOASTED "; default a", "rename a c; vacuum", "altered", NULL},
        {UNTOASTED, "default a; vacuum", altered, NULL},
        {TOASTED, "convert a int", altered, NULL},
        {TOASTED "; default a", "convert a int", altered, NULL},
        {TOASTED, "retype a bigint; retype a int; vacuum", altered, NULL},
        {TOASTED, "convert a int; drop a", dropped, NULL},
        {UNTOASTED, "drop a; vacuum", dropped, NULL},
        {TOASTED, "add-filled c int; vacuum", "the column \"c\" was added, and the table rewritten",
         NULL},
    };

    (void)state;
    assert_cases(cases, COUNT_OF(cases));
}

static void what_changes_old_rows_needs_a_copy(void **state)
{
    const Case cases[] = {
        {TOASTED, "add-filled c int", "the column \"c\" was added with a default", NULL},
        {TOASTED, "retype a oid", "its column \"a\" went from type int to oid", NULL},
        {TOASTED, "retype b citext", "its column \"b\" went from type text to citext", NULL},
        {"add a numeric5", "retype a numeric",
         "its column \"a\" was held as decimal(5,2), and is now held as string", NULL},
        {"add-generated a int", "ungenerate a", "its column \"a\" is no longer generated", NULL},
        {"attach 0", "detach", "a partition was detached or dropped", NULL},
        {"attach 0", "detach; attach 0", "a partition was detached or dropped", NULL},
    };

    (void)state;
    assert_cases(cases, COUNT_OF(cases));
}

#define EDIT(name, ...)                               \
    static void name(PgTable *before, PgTable *after) \
    {                                                 \
        (void)before;                                 \
        (void)after;                                  \
        __VA_ARGS__;                                  \
    }

#define FIELD(table, index) (table)->base.schema.fields[index]

EDIT(replace, after->oid++)
EDIT(refuse, static const Error refusal = {.message = "no"}; after->refusal = &refusal)
EDIT(leave_unproven, before->is_unproven = true)
EDIT(reattach, after->leaves[0].attachment++)
EDIT(lose_identity, after->publication = PUBLICATION_INSERTS)
EDIT(gain_identity, before->publication = PUBLICATION_INSERTS)
EDIT(publish_again, after->leaves[0].membership++)
EDIT(publish_first, before->leaves[0].membership = 0)
EDIT(alter_publication, after->publication_version++)
EDIT(give_publication, after->publication_version++; after->publication_owner++)

static void so_does_another_table_or_a_gap(void **state)
{
    const Case cases[] = {
        {"", "", "another table has taken its name", replace},
        {"", "", "no", refuse},
        {"", "", "it had another name for a while", leave_unproven},
        {"", "", "a partition was detached or dropped", reattach},
        {"", "", "it has lost its replica identity", lose_identity},
        {"", "", "it has got its replica identity", gain_identity},
        {"", "", "it has been out of the publication, which leaves a gap in its changes",
         publish_again},
        {"", "", "same", publish_first},
        {"", "", "the publication was altered, which may have hidden changes", alter_publication},
        {"", "", "same", give_publication},
    };

    (void)state;
    assert_cases(cases, COUNT_OF(cases));
}

EDIT(key_later, FIELD(after, 1).is_key = true)
EDIT(key_earlier, FIELD(before, 1).is_key = true)
EDIT(override_wider, FIELD(after, 1).type.kind = TYPE_LONG)

static void redefine(PgTable *before, PgTable *after, const char *definition, char category)
{
    before->columns[2].definition = "1 22";
    after->columns[2].definition = definition;
    after->columns[2].note.category = category;
    pg_table_finish(after);
}

EDIT(add_labels, redefine(before, after, "1 3 22 4", 'E'))
EDIT(change_label, redefine(before, after, "1 222", 'E'))
EDIT(swap_labels, redefine(before, after, "22 1", 'E'))
EDIT(add_labels_within, redefine(before, after, "1 22 4", 'C'))

static void keys_overrides_and_definitions_are_compared(void **state)
{
    static const char other_key[] = "its key is another, as to the column \"a\"";
    static const char redefined[] = "the definition of the type of its column \"b\" has changed";
    const Case cases[] = {
        {TOASTED, "", other_key, key_later},
        {TOASTED, "", other_key, key_earlier},
        {"", "add a int", other_key, key_later},
        {TOASTED, "drop a", "its key column \"a\" was dropped", key_earlier},
        {TOASTED, "", "its column \"a\" was held as int, and is now held as long", override_wider},
        {TOASTED, "", "same", add_labels},
        {TOASTED, "", redefined, change_label},
        {TOASTED, "", redefined, swap_labels},
        {TOASTED, "", redefined, add_labels_within},
    };

    (void)state;
    assert_cases(cases, COUNT_OF(cases));
}

static void types_are_stored_alike_where_a_cast_needs_no_rewrite(void **state)
{
    static const struct {
        PgType a;
        PgType b;
        bool is_alike;
    } cases[] = {
        {{.oid = OID_INT4}, {.oid = OID_REGCLASS}, true},
        {{.oid = OID_XML}, {.oid = OID_BPCHAR}, true},
        {{.oid = OID_CIDR}, {.oid = OID_INET}, true},
        {{.oid = OID_BIT}, {.oid = OID_VARBIT}, true},
        {{.oid = OID_TIMESTAMP}, {.oid = OID_TIMESTAMPTZ}, true},
        {{.oid = OID_FIRST_USER}, {.oid = OID_TEXT}, true},
        {{.oid = OID_INT4}, {.oid = OID_INT8}, false},
        {{.oid = OID_JSON}, {.oid = OID_TEXT}, false},
        {{.oid = OID_TEXT}, {.oid = OID_TEXT, .is_array = true}, false},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(comparison_stores_alike(cases[i].a, cases[i].b), cases[i].is_alike);
        assert_int_equal(comparison_stores_alike(cases[i].b, cases[i].a), cases[i].is_alike);
        assert_false(comparison_prints_alike(cases[i].a, cases[i].b));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_changes_are_allowed),
        cmocka_unit_test(new_storage_must_be_proven_harmless),
        cmocka_unit_test(what_changes_old_rows_needs_a_copy),
        cmocka_unit_test(so_does_another_table_or_a_gap),
        cmocka_unit_test(keys_overrides_and_definitions_are_compared),
        cmocka_unit_test(types_are_stored_alike_where_a_cast_needs_no_rewrite),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
