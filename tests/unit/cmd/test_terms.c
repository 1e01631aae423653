#include "scene.h"

#include "base/text.h"

static void assert_terms(NamedTerms terms, const char *expected)
{
    Buffer text = {0};

    for (size_t i = 0; i < terms.count; i++) {
        const NamedTerm *term = &terms.items[i];

        buffer_printf(&text, "%s%s", i == 0 ? "" : " ", transform_name(term->transform.kind));
        if (term->transform.width != 0)
            buffer_printf(&text, "%d", term->transform.width);
        buffer_printf(&text, "<%s>%s%s", term->column, term->descends ? "-" : "",
                      term->puts_nulls_last ? "!" : "");
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void the_spellings_of_other_engines(void **state)
{
    const char *const cases[][2] = {
        {"days(created_at),bucket(id,16)", "day<created_at> bucket16<id>"},
        {" Bucket ( 16 , id ) , TRUNCATE(4,Name) ", "bucket16<id> truncate4<Name>"},
        {"bucket[16](id), truncate[4](s)", "bucket16<id> truncate4<s>"},
        {"year(a),years(b),month(c),months(d)", "year<a> year<b> month<c> month<d>"},
        {"day(a),date(b),hour(c),hours(d),date_hour(e)", "day<a> day<b> hour<c> hour<d> hour<e>"},
        {"(region, identity(kind))", "identity<region> identity<kind>"},
        {"day,bucket,desc,été", "identity<day> identity<bucket> identity<desc> identity<été>"},
        {"\"a,\"\"b\"\"=;\", day(`c``(`)", "identity<a,\"b\"=;> day<c`(>"},
        {"bucket(\"7\",2147483647)", "bucket2147483647<7>"},
        {"days(x),\u00A0bucket(id\u00A0, \u00A0 4)", "day<x> bucket4<id>"},
        {"\"none\"", "identity<none>"},
        {" None ", ""},
    };

    (void)state;
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        char *flag = text_format("--partition=a.b=%s", cases[at][0]);

        assert_terms(PIPELINE(.flags = {flag}).selection.partitionings.items[0], cases[at][1]);
        free(flag);
    }
}

static void null_is_least_unless_the_term_says_otherwise(void **state)
{
    const char *flag = "--sort=a.b=a,b ASC,c desc,d nulls last,days(e)Desc  Nulls First";

    (void)state;
    assert_terms(PIPELINE(.flags = {flag}).selection.orders.items[0],
                 "identity<a> identity<b> identity<c>-! identity<d>! day<e>-");
}

static void a_slip_gets_its_cause_and_cure(void **state)
{
    const char *const cases[][2] = {
        {"--partition=days(at)", "TABLE=TERMS | name the table first"},
        {"--partition=orders=a", "schema.table"},
        {"--partition=a.b=c,d.e=f", "once for each"},
        {"--partition=a.b=", "it ends where a column or a transform should come"},
        {"--partition=a.b=c,,d", "expected a column or a transform"},
        {"--partition=a.b=created at", "a comma between two terms"},
        {"--partition=a.b='c'", "double quotes"},
        {"--partition=a.b=dys(c)", "unknown transform | did you mean day"},
        {"--sort=a.b=zorder(c,d)", "there are identity, year"},
        {"--partition=a.b=days(c", "not closed"},
        {"--partition=a.b=days(c,2)", "expected )"},
        {"--partition=a.b=days()", "expected a column"},
        {"--partition=a.b=\"c", "a quote is not closed"},
        {"--partition=a.b=\"\"", "a name between the quotes"},
        {"--partition=a.b=bucket(c)", "a whole number from 1"},
        {"--partition=a.b=bucket(4)", "takes a column and"},
        {"--partition=a.b=bucket(c,0)", "a whole number from 1"},
        {"--partition=a.b=bucket(-4,c)", "a whole number from 1"},
        {"--partition=a.b=truncate(c,1.5)", "a whole number from 1"},
        {"--partition=a.b=bucket(c,2147483648)", "a whole number from 1"},
        {"--partition=a.b=bucket(4,7)", "two numbers"},
        {"--partition=a.b=c desc", "belong in --sort"},
        {"--sort=a.b=c nulls", "first or last"},
        {"--sort=a.b=c asc desc", "a comma"},
        {"--sort=a.b=a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q", "more than 16 terms"},
    };

    (void)state;
    for (size_t at = 0; at < COUNT_OF(cases); at++)
        REFUSED(cases[at][1], .flags = {cases[at][0]});
}

static void the_ways_to_give_several_tables(void **state)
{
    const Scene scenes[] = {
        {.flags = {"--partition=*=c", "--partition=a.\"b=\"=d,bucket(e,4)"}},
        {.variables = {"WALBERG_PARTITION=*=c; a.\"b=\" = d,bucket(e,4);"}},
        {.yaml = "partition: |\n\n  *=c\n\n  a.\"b=\"=d,bucket(e,4)\n"},
        {.yaml = "partition:\n- '*=c'\n- a.\"b=\"=d,bucket(e,4)\n"},
        {.yaml = "partition:\n  '*': c\n  a.b=: [d, bucket(e, 4)]\n"},
        {.yaml = "table-options:\n  '*': {partition: c}\n  a.b=:\n    partition:\n"
                 "    - d\n    - bucket(e, 4)\n"},
    };
    Arena arena = {0};

    (void)state;
    for (size_t at = 0; at < COUNT_OF(scenes); at++) {
        const Selection *selection = &scene_load(scenes[at])->pipeline.selection;

        assert_terms(selection_options(selection, "a.b=", &arena).partitioning,
                     "identity<d> bucket4<e>");
        assert_terms(selection_options(selection, "a.z", &arena).partitioning, "identity<c>");
    }
    arena_free(&arena);
}

static void what_names_a_table_beats_what_is_for_all(void **state)
{
    Selection selection =
        PIPELINE(.flags = {"--mode=both", "--deletes=vector", "--sort=a.b=flag"},
                 .yaml = "table-options:\n"
                         "  a.*: {mode: Upsert, deletes: position, sort: file, partition: c}\n"
                         "  a.b: {partition: [], changes-partition: hours(d)}\n")
            .selection;
    Arena arena = {0};
    TableOptions named = selection_options(&selection, "a.b", &arena);
    TableOptions other = selection_options(&selection, "z.z", &arena);

    (void)state;
    assert_int_equal(named.mode, MODE_UPSERT);
    assert_int_equal(named.deletes, DELETES_POSITION);
    assert_terms(named.order, "identity<flag>");
    assert_terms(named.partitioning, "");
    assert_terms(named.log_partitioning, "hour<d>");
    assert_int_equal(other.mode, MODE_BOTH);
    assert_int_equal(other.deletes, DELETES_VECTOR);
    assert_null(other.order.pattern);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spellings_of_other_engines),
        cmocka_unit_test(null_is_least_unless_the_term_says_otherwise),
        cmocka_unit_test(a_slip_gets_its_cause_and_cure),
        cmocka_unit_test(the_ways_to_give_several_tables),
        cmocka_unit_test(what_names_a_table_beats_what_is_for_all),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
