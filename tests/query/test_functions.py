"""Functions and operators give Postgres's text, type and SQLSTATE."""

import contextlib
import re
import uuid
from pathlib import Path

import pytest
from function_cases import Comparison, list_builtins

from testbed.query_server import ask, connect

SCHEMA = """
create table sales(id int primary key, shop text, code char(4), amount numeric(12,2), rate numeric,
                   weight float8, sold timestamptz, due date, tags text[], extra jsonb);
insert into sales
select i, (array['north', 'south', null])[i % 3 + 1], 'c' || i % 4,
       nullif(i * 37 % 101, 10) * 1.25 - 20, round(i / 7.0, i % 4), i % 9 * 0.5,
       '2026-03-01Z'::timestamptz + i * interval '13 hours 7 min', '2025-12-20'::date + i,
       array['t' || i % 2, 't' || i % 5], jsonb_build_object('n', i * 0.5, 'list', array[i, 1])
from generate_series(1, 40) i
"""

# What calls that are made from samples cannot cover. The tests below do.
WRITTEN_OUT = {"like_escape", "row_to_json", "random", "gen_random_uuid", "pg_sleep"}
NOT_OF_VALUES = {"Catalog", "Session"}

FOR_EACH_ROW = [
    "extract(year from sold), extract(epoch from sold), extract(second from sold) + 1",
    "extract(dow from due), extract(epoch from due), extract(milliseconds from sold - due)",
    "extract(epoch from sold - due) / 3600, extract(julian from "
    "sold), extract(hour from sold::time)",
    "date_trunc('month', due), date_trunc('week', sold)::date, due + 1, due - interval '1 mon'",
    "sold at time zone 'Asia/Tokyo' at time zone 'UTC', sold + '1 day', sold - '2026-01-01'",
    "(due, interval '60 days') overlaps (sold, sold), (due, due + 3) overlaps (due + 2, due + 9)",
    "make_interval(days => id), make_interval(1, id), "
    "make_interval(1, secs := 0.5), make_interval()",
    "to_char(amount, 'FM9,990.00'), to_char(sold, 'YYYY-MM'), "
    "to_char(due, 'Dy'), to_char(id, '000')",
    "floor(amount / 10) * 10, ceil(amount), sign(amount), mod(amount, 7), sqrt(abs(amount))",
    "ceil(id), 2 ^ id, amount ^ 2, power(rate, 0.5), ln(id), log(rate + "
    "1), width_bucket(amount, 0, 99, 4)",
    "shop || id, id || '-', 'x' || amount, code || '|', shop || null, 'a' || (id > 3), due || code",
    "concat(shop, code, amount, id > 3, sold), format('%s: %L', "
    "code, rate), length(code), upper(code)",
    "substring(shop from 2 for 3), substring(shop for 2), substring(shop "
    "from 'o(.)'), position('t' in shop)",
    "trim(both 'nh' from shop), trim(leading from code), overlay(shop placing '*' from 2 for 2)",
    "shop similar to '(n|x)%', shop not similar to 's#_%' escape '#', shop like 'n#%' escape '#'",
    "extra -> 'list' -> 0, extra ->> 'n', (extra ->> 'n')::numeric + 1, extra #>> '{list,1}'",
    "extra @> '{\"list\": [3]}', extra ? 'n', extra - 'n', extra || '{\"n\": null}', extra = '{}'",
    "row_to_json(sales), to_jsonb(sales), row_to_json(row(id, "
    "shop)), json_build_array(amount, tags)",
    "tags || 'x'::text, tags || '{y}', tags @> '{t1}', tags && array[shop], array[amount] || 1.255",
    "array_remove(tags, 't1'), array_position(array[amount, 5], 5), "
    "array_to_string(array[amount, null], ',', '?')",
    "lag(amount, 1, 0) over (order by id) - 1, lead(tags) over (order "
    "by id), ntile(3) over (order by id)",
    "sum(rate) over (), sum(rate) over (order by id), avg(rate) over (partition by shop)",
    "stddev(amount) over (order by id rows 3 preceding), string_agg(shop, code) over (order by id)",
]
FOR_EACH_GROUP = [
    "array_agg(amount order by id desc), array_agg(distinct code), "
    "array_agg(distinct shop order by shop)",
    "array_agg(distinct (id % 13)::text::numeric order by (id % 13)::text::numeric desc)",
    "array_agg(distinct amount order by amount nulls first), json_agg(distinct id % 11 / 3.0 > 1)",
    "string_agg(distinct code, '+' order by code desc), "
    "array_agg(distinct id) filter (where false)",
    "string_agg(code, ', ' order by sold), string_agg(distinct code::text, '')",
    "array_remove(array_agg(nullif(id % 3, 0) order by id), null), sum(rate "
    "order by id), sum(distinct id % 5 * 0.5)",
    "json_agg(sales order by id), jsonb_agg(distinct id % 4), json_agg(tags order by id)",
    "sum(distinct (id % 5)::text::numeric), avg(distinct (id % 7)::text::numeric)",
    "json_object_agg(id, amount order by id), jsonb_object_agg(code, rate order by id)",
    "stddev(amount), var_pop(rate), variance(id), stddev_pop(amount) filter (where id > 30)",
    "percentile_cont(0.5) within group (order by amount), "
    "percentile_disc(0.3) within group (order by rate desc)",
    "percentile_cont(array[0.1, 0.9]) within group (order by sold - due desc)",
    "mode() within group (order by weight), mode() within group "
    "(order by code desc), every(id > 1)",
]
STATEMENTS = [
    "select id, value, e from sales, jsonb_array_elements(extra -> 'list') e order by 1, 2",
    "select id, e.key, e.value from sales, jsonb_each_text(extra) e order by 1, 2",
    "select * from json_array_elements_text('[1, \"a\", null]') with ordinality",
    "select (json_each('{\"a\": 1}')).value, (regexp_matches('a1b2', '(\\d)', 'g'))[1]",
    "select d::date from generate_series('2026-03-01'::date, '2026-03-20', '1 week') d",
    "select generate_series(amount, amount + 2) from sales where id = 1",
    "select unnest(tags) t, count(*) from (select tags from sales) s group by tags order by 1, 2",
    "select '1 mon -1 hour'::interval < '29 days 23:30', '-1 mon 35 days'::interval > '4 days'",
    "select pg_sleep(0.01), pg_sleep(null), random() between 0 and 1",
    "select 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!b' ~ "
    "'^(a+)+b', repeat('ab', 50000) ~ '^(a|b)*$'",
]


@pytest.fixture(scope="module")
def builtins(build_dir):
    return list_builtins(build_dir)


@pytest.fixture(scope="module")
def open_sessions(twins):
    """walberg's letters are those of a UTF-8 locale, which the mirrored database does not have."""
    name = f"letters_{uuid.uuid4().hex}"
    twins.postgres.execute(f"create database {name} template template0 locale 'C.UTF-8'")

    @contextlib.contextmanager
    def in_zone(zone):
        options = f"-c timezone={zone}"
        with (
            connect(twins.urls[0], dbname=name, options=options) as postgres,
            twins.server.connect(options=options) as walberg,
        ):
            yield postgres, walberg

    return in_zone


@pytest.mark.parametrize(
    ("zone", "count"),
    [
        ("America/New_York", 20),
        pytest.param("UTC", 200, marks=pytest.mark.soak),
        pytest.param("Australia/Lord_Howe", 200, marks=pytest.mark.soak),
    ],
)
def test_every_overload_gives_what_postgres_gives(open_sessions, builtins, zone, count):
    wanted = [b for b in builtins if b.group not in NOT_OF_VALUES and b.name not in WRITTEN_OUT]
    with open_sessions(zone) as sessions:
        comparison = Comparison(*sessions, seed=zone, count=count)
        for builtin in wanted:
            comparison.check(builtin)
    assert not comparison.problems, "\n".join(comparison.problems[:20])
    assert [str(builtin) for builtin in wanted if builtin not in comparison.covered] == []


def test_functions_work_on_tables_and_in_special_syntax(twins):
    with twins.new_sessions() as sessions:
        sessions.assert_same(
            "set timezone = 'America/New_York'",
            *(f"select {calls} from sales order by id" for calls in FOR_EACH_ROW),
            *(f"select {calls} from sales group by shop order by shop" for calls in FOR_EACH_GROUP),
            *STATEMENTS,
        )


def test_wrong_arguments_are_refused_as_by_postgres(twins):
    twins.assert_same_error(
        "select make_interval(eons => 1)",
        "select make_interval(1, years => 1)",
        "select make_interval(days => 1, 2)",
        "select row_to_json(1)",
        "select 1 || 2",
        "select json_build_object('a')",
        "select json_build_object(array[1], 1)",
        "select jsonb_build_object(null, 1)",
        "select to_char('NaN'::float8, '999th')",
        "select to_char(1, '9.9.9')",
        "select percentile_cont(2) within group (order by id) from sales",
        "select repeat('x', 2000000000)",
        "select lpad('x', 2000000000)",
    )


def test_random_values_differ_from_row_to_row(twins):
    sql = "select count(distinct random()), count(distinct gen_random_uuid()) from sales"
    twins.assert_same(sql)


@pytest.mark.parametrize(
    ("call", "state"),
    [
        ("extract(year from d) from (values ('infinity'::date)) v(d)", "0A000"),
        ("to_char(1, 'RN')", "0A000"),
        ("to_date('21', 'CC')", "0A000"),
        ("'a' ~ '(?<=a*)b'", "0A000"),
        ("'a' ~ '[[.a.]]'", "0A000"),
        ("stddev(distinct 1)", "0A000"),
        ("convert_to('a', 'latin1')", "0A000"),
        ("(repeat('[', 600) || repeat(']', 600))::jsonb", "54001"),
        ("repeat('x', 300000000)", "54000"),
    ],
)
def test_what_cannot_be_right_is_refused(twins, call, state):
    assert ask(twins.walberg, f"select {call}").state == state


def test_the_manual_lists_what_there_is(builtins):
    page = (Path(__file__).parents[2] / "docs" / "functions.md").read_text()
    listed = {
        (group, name)
        for group, text in re.findall(r"^### ([^\n]+)\n\n```\n(.*?)```", page, re.M | re.S)
        for name in text.split()
    }
    assert listed == {(b.group, b.name) for b in builtins if not b.name.startswith("_")}
