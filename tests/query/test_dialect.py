"""Statements give Postgres's names, types, values and errors, where DuckDB alone would not."""

import pytest

pytestmark = pytest.mark.sanitize

SCHEMA = """
create type mood as enum ('sad', 'ok', 'glad');
create table t(id int primary key, s smallint, b bigint, d numeric(12,2), n numeric, f float8,
               r real, v varchar(10), c char(5), x text, m mood, day date, at timestamptz,
               ts timestamp, i interval, u uuid, j jsonb, a int[], w text[], ok bool);
insert into t values
 (1, 7, 9000000000, 10.50, 1.0, 1.5, 0.1, 'ab', 'ab', 'a%b', 'glad', '2026-01-31',
  '2026-03-29 00:30+00', '2026-01-31 10:00:00.56', '1 mon 2 days', md5('1')::uuid, '{"k": 1}',
  '{1,2,3}', '{p,q}', true),
 (2, -7, -3, -0.25, 1.00, -2.5, 3, 'ab ', 'ab ', 'A_b', 'sad', '1999-12-31',
  '1999-12-31 23:59:59.5+00', '1999-12-31 23:59:59.5', '-36 hours', md5('2')::uuid, '[1.0]',
  '{}', '{NULL,"x y"}', false),
 (3, 0, 0, 0, 1e30, 0, -1e10, '', 'é', 'a\\b', 'ok', '2026-01-01', '2026-07-01 12:00+00',
  '2026-07-01', '0', md5('3')::uuid, 'null', '{NULL,2}', '{}', true),
 (4, 2, 5, 99.99, -12.345678901234567890123, 2.5, 2.5, 'B', 'B', 'é', 'ok', '2026-01-01',
  '2026-07-01 12:00+00', '2026-07-01', '30 days', md5('4')::uuid, '[1]', '{3}', '{p}', false);
insert into t(id) values (5);
create table k(id int primary key, t_id int, label text, amount numeric(9,3));
insert into k values (1, 1, 'one', 1.125), (2, 1, 'two', 2), (3, 2, null, -3), (4, null, 'x', 0);
create table "Mixed"("Id" int primary key, id int, "a ""b"" c" text, "select" int);
insert into "Mixed" values (1, 2, 'it''s', 4);
create table mixed(id int primary key);
create schema other;
create table other.t(id int primary key);
insert into other.t values (42);
"""

CONFIG = {
    "views": {
        "serving.totals": "select t_id, sum(amount) as total from k group by 1",
        "serving.top": "select * from serving.totals where total > 0",
        "serving.answer": "select 42 as n",
    }
}


def over_rows(*expressions):
    return [f"select id, {expression} from t order by id" for expression in expressions]


def test_numbers(twins):
    twins.assert_same(
        "select 7 / 2, -7 / 2, 7 % -2, -7 % 2, 7.0 / 2, 1 / 3.0, 1e3, .5, 5., -0.0, - (- 3)",
        "select 2147483647, 2147483648, -2147483648, 9223372036854775808, -/* 5 */ ( 1 ), -0",
        "select 1e-30 + 1e60, 12345678901234567890123456789012345678901 * 1.5, 'NaN'::numeric",
        "select 2.5::int, 3.5::int, (-2.5)::int, 2.5::float8::int, 3.5::float8::int, '12'::int2",
        "select 0.9999999999999999::float8, 9007199254740993.1::float8, 16777217.5::float4",
        "select (-1)::oid, true::int, '1.50'::jsonb::numeric, '$1,000'::money::numeric",
        "select 1.005::numeric(5,2), 1250::numeric(3,-2), 0.1::float8::numeric, 1.5::numeric(40,3)",
        "select round(2.5), round(2.5::float8), round(3.5::float8), round(-2.5::float8), round(5)",
        "select 999999999999999999::numeric(18,0) + 999999999999999999::numeric(18,0)",
        "select 999999999999999999::numeric(18,0) * 999999999999999999::numeric(18,0)",
        "select 99999999999999999999999999999999999999 * 99999999999999999999999999999999999999",
        *over_rows(
            "s / 2, s % 4, b / 7, s + s, s + id, id * b, -s, +s, @ s, id / nullif(s, 0)",
            "d + 1, d * d, d - 0.125, d / 3, d % 4, -d, abs(d), d * b, d * 1.0000001 * d * d",
            "n + 1, n * d, n / 7, -n, abs(n), n - b, n::float8, n::text, d::int, d::text",
            "f / 2, f + d, r + r, r * 2, r + d, r + f, r / 3::real, f::numeric, r::numeric",
            "round(d), round(d, 1), round(d, 4), round(d, -1), trunc(d, 1), round(n, 3), trunc(n)",
            "round(d, id), round(f), trunc(f), n::numeric(40,2), d::numeric(5,1), s::numeric(4,1)",
            "n = 1, n > d, n < 2, d = 10.5, d > 1e-40, b > 1.5, r = 0.1, r = '0.1', r in (0.1, 3)",
        ),
    )


def test_numerics_keep_their_scales(twins):
    twins.assert_same(
        *over_rows(
            "coalesce(d, 0), coalesce(n, d), case when ok then d else 1 end, greatest(d, 1)",
            "coalesce(d, 0) + 1, coalesce(d, 0) * 1.0, coalesce(d, 0)::text, least(n, 0.5, d)",
            "nullif(coalesce(d, -1), 4.5), nullif(coalesce(d, 0), 0), nullif(greatest(d, 1), n)",
            "nullif(d, 0), nullif(s, 0), nullif(s, 0.0), nullif(v, 'ab'), array[d, 1]",
        ),
        "select coalesce(sum(d), 0) from t where false",
        "with q as (select coalesce(d, 0) z from t) select * from (select z from q) r order by 1",
        "select (select coalesce(sum(amount), 0) from k where t_id = t.id) from t order by id",
        "values (1), (2.50), (null)",
        "select * from (select 1 union all select 2.5 union all select 1e40) q order by 1",
    )


def test_aggregates(twins):
    twins.assert_same(
        "select count(*), count(s), sum(s), sum(id), sum(b), sum(d), sum(n), sum(f), sum(i) from t",
        "select avg(s), avg(b), avg(d), avg(n), avg(f), avg(i) from t",
        "select min(d), max(n), min(n), min(v), max(c), min(m), max(m), max(at), max(a) from t",
        "select count(*), sum(d), avg(d), sum(n), max(n), max(m), sum(i) from t where false",
        "select count(distinct n), count(distinct c), count(distinct day), sum(distinct s) from t",
        "select avg(d) filter (where ok), count(*) filter (where d > 0), max(n) filter (where ok)"
        " from t",
        "select count(k.*), count(k), count(*) from t left join k on k.t_id = t.id",
        "select 1 from t having count(*) > 1",
        "select 1 from t having true",
        "select sum(10 / s) filter (where s <> 0), avg(1 / d) filter (where d <> 0) from t",
        "select pg_typeof(sum(d)) from t",
        "select id, (select count(*) from k where t_id = t.id having count(*) < 2)"
        " from t order by 1",
        "select id, (select 1 from k where t_id = t.id having true) from t order by 1",
        "select id, (select count(*) from k where t_id = t.id group by ()) from t order by 1",
        "select array_agg(distinct n order by n), array_agg(distinct m order by m) from t"
        " where id > 2",
    )


def test_grouping(twins):
    twins.assert_same(
        "select day, count(*) from t group by day order by 1",
        "select s / 2 as half, count(*) from t group by half order by half desc",
        "select s / 2 + 1, count(*) from t group by s / 2 order by 1",
        "select n, count(*) from t where id <> 2 group by 1 order by n",
        "select count(*) from t group by n order by n",
        "select m, count(*) from t group by m having m > 'sad' order by m",
        "select x, d, count(k.id) from t left join k on t_id = t.id group by t.id order by t.id",
        "select * from k group by 1 order by 1",
        "select ok, day, count(*), grouping(ok, day) from t group by rollup(ok, day)"
        " order by 4, 1, 2",
        "select ok, m, sum(d) from t group by cube(ok, m) order by 1, 2, 3",
        "select n, count(*) from t where id > 2 group by grouping sets ((n), ()) order by 1, 2",
        "select ok, (select count(*) from k where (k.id > 2) = t.ok) from t group by ok order by 1",
        "select (select label from k where k.id = t.s), count(*) from t group by 1 order by 1",
        "select (select label from k where k.id = t.s), count(*) from t"
        " group by (select label from k where k.id = t.s) order by 1",
        "select case when n > 1 then x end from t group by n, case when n > 1 then x end"
        " order by 1",
        "select 'a', 1, null, count(*) from t group by 1, 2, 3",
        "select case when d > 0 then 1 else 0.5 end > 0.7, count(*) from t group by 1 order by 1",
        "select unnest(a), count(*) from t group by 1 order by 1",
        "select unnest(a) % 2, unnest(w), sum(d) from t where id < 4 group by unnest(a) % 2, 2"
        " order by 1, 2",
        "select unnest(array[1, 1]), count(*) group by 1",
    )


def test_order_and_distinct(twins):
    twins.assert_same(
        *(
            f"select id from t order by {column} {direction}, id"
            for column in ("n", "m", "c", "u", "i", "a", "ok", "j", "(ok, n)")
            for direction in ("", "desc", "desc nulls last", "using >")
        ),
        "select id as s from t order by s desc",
        "select id as s from t order by t.s",
        "select id, -id as k from t order by k limit 2 offset 1",
        "select id from t order by 1 limit all offset null",
        "select id from t order by 1 limit '2'",
        "select id from t order by 1 offset 3 rows fetch first row only",
        "select id from t order by 1 limit (select count(*) from k) - 2",
        "select id from t order by 'x' || id desc, 1 + 1",
        "select distinct day from t order by day desc",
        "select count(*) from (select distinct n, true from t) q",
        "select distinct m from t order by m",
        "select distinct (select max(id) from k where t_id = t.id) from t"
        " order by (select max(id) from k where t_id = t.id)",
        "select distinct on (day) day, id from t order by day, id desc",
        "select distinct on (n) id from t order by n, id desc",
    )


def test_a_sorted_subquery_is_read_in_its_order(twins):
    # DuckDB keeps the order by chance while the rows are few.
    many = "select g % 7 as k, -g as n from generate_series(1, 150000) g"
    twins.assert_same(
        "select md5(string_agg(n::text, ',')), md5(json_agg(n)::text), jsonb_object_agg(k, n)"
        f" from (select * from ({many} order by n) q where k > 0) r",
        f"with q as ({many} order by k, n) select md5(array_agg(n)::text) from q"
        " group by k order by k",
        f"select distinct on (k) * from ({many} order by k, n) q",
        f"select (select md5(array_agg(n)::text) from ({many} where g % 2 = t.id % 2"
        " order by n) q) from t where id < 3 order by id",
        "select * from (select count(*) from (select * from t order by id) q) r",
        "select array_agg(m) from (select distinct m from t order by m desc) q",
        "select json_agg(q) from (select ok from t group by ok order by sum(n) limit 2) q",
        "select array_agg(id) from (select id from t union select 9 order by 1 desc) q",
        "select array_agg(label) from (select from t order by id) a, (table k limit 0) b",
    )


def test_text(twins):
    twins.assert_same(
        *over_rows(
            "c, c = 'ab', c = 'ab      ', c = v, c = x, c in ('ab', 'é'), c < 'b', c::text",
            "c in ('ab '::text, 'z'), c in (x, 'ab ')",
            "c like 'ab', c like 'ab%', v like 'ab', c::varchar, c::char(1), v::char(4)",
            r"x like 'a\%b', x like 'a_b', x ilike 'a\_B', x not like 'a%', x like 'a\\b'",
            r"x like 'a!%b' escape '!', x like 'a\b' escape '', x like 'a\b' escape '!', x like x",
            "v::varchar(1), x::name, x collate \"C\", ok::text, m::text, m = 'ok', m in ('ok')",
            "u = md5('1')::uuid, u = 'C4CA4238A0B923820DCC509A6F75849B', a::text, j::text",
            "b::text, at::text, i::text, m::text::mood",
        ),
        r"select 'it''s', E'a\tb\\', $$'$$, U&'\00e9', '', ' ', b'101', x'1f', 'a'::char",
        "select 'a' = 'a', 'a' < 'b', null = null, null, 'x'::\"char\", text(1), 'a\nb'",
    )


def test_times(twins):
    statements = [
        "select timestamptz '2026-07-01 12:00Z', date '2026-01-31' + interval '1' month",
        "select interval '90' day, interval '1' year, interval '-1.5' hour, interval '2' second",
        "select interval '1 year 2 mons 3 days' month, '1:02:03.456'::interval(1)",
        "select now() = current_timestamp, current_date = now()::date, localtime is null",
        "select count(distinct x), max(x), bool_and(x > '-1 day +24:30') from (values"
        " (interval '1 day -23 hours'), ('1 hour'), ('-1 mon 32 days'), ('3 days')) v(x)",
        "select '23:59:59.7'::time(0), '1960-01-01 00:00:00.5'::timestamp(0)",
        *over_rows(
            "at, at::date, at::timestamp, at::time, ts::timestamptz, day::timestamptz, ts::date",
            "ts::timestamp(0), at::timestamptz(0), ts::time(1), day < at, ts = at, day = ts",
            "at > '2026-07-01 13:00', day between '2026-01-01' and '2026-01-30', i = '1 month'",
        ),
    ]
    with twins.new_sessions() as session:
        for zone in "UTC", "Europe/Berlin":
            session.assert_same(f"set timezone = '{zone}'", *statements)


def test_conditions(twins):
    twins.assert_same(
        *over_rows(
            "s in (7, null), s not in (7, null), s in (1.0, 2), s between 0 and 2.5, ok is unknown",
            "s between symmetric 2 and 0, s not between 0 and 2, ok is true, ok is not false",
            "s is distinct from 7, n is not distinct from 1, not ok, ok and null, ok or null",
            "2 = any(a), 2 <> all(a), 1 < any(a), 1 < all(a), s = any(a), 'p' = any(w)",
            "s = any('{7,2}'), s = any(array[7, null]), s <> all('{}'), s = any(null::int[])",
            "x like any(array['a%', 'é']), n = any('{1,2}'), v = any('{B}'), m = any('{ok}')",
            "(s, b) = (7, 9e9), (s, b) <> (0, null), (s, id) > (0, 3), (s, id) <= (0, 3)",
            "(s, id) in ((7, 1), (0, null)), (s, b) is null, (id, s) is not null, t is null",
            "case s when 7 then 'a' when 0 then 'b' end, case when s <> 0 then 10 / s else 0 end",
            "greatest(s, b, null), least(m, 'ok'), coalesce(v, x, 'none'), coalesce(day, ts)",
        )
    )


def test_long_lists(twins):
    pairs = ", ".join(f"({number}, {number % 8})" for number in range(3000))
    numbers = ", ".join(map(str, range(3, 20_000)))
    twins.assert_same(
        f"select id from t where (id, s) in ({pairs})",
        "with q as (select g, g % 7 k from generate_series(1, 100000) g) select count(*) from q"
        " where (k, g) in (select k, max(g) from q group by k)"
        " and (k, g) not in (select k, g from q where g % 2 = 0)",
        f"select id from t where id in ({numbers}) order by id",
        f"select id from t where id <> all('{{{numbers}}}') order by id",
    )


def test_a_random_number_is_drawn_once_for_each_call(twins):
    twins.assert_same(
        *(
            f"select count(*) from generate_series(1, 500) where {condition}"
            for condition in (
                "nullif(floor(random() * 2), 0) = 0",
                "case floor(random() * 2) when 0 then 1 when 1 then 1 end is null",
                "random() = random()",
            )
        ),
        "select avg(round(random())) between 0.3 and 0.7 from generate_series(1, 500)",
    )


def test_subqueries(twins):
    twins.assert_same(
        *over_rows(
            "(select sum(amount) from k where t_id = t.id)",
            "exists(select from k where t_id = t.id)",
            "id in (select t_id from k), id not in (select t_id from k), n in (select 1)",
            "d > all(select amount from k), d < any(select amount from k where t_id = t.id)",
            "(id, 'one') in (select t_id, label from k)",
            "(id, 'x') not in (select t_id, label from k)",
            "(s, ok) in (select s, ok from t), (s, x) not in (select t_id - 9, label from k)",
            "(id, n) in (select t_id, 1 from k where k.id <= t.id), (id, c) in (select 1, 'ab')",
            "x like any(select label || '%' from k), id in ((select 1), (select 3))",
            "array(select label from k where t_id = t.id order by id desc)",
            "(select label from k where t_id = t.id order by amount desc limit 1)",
        ),
        "select id from t where (id, s) in (select t_id, 7 from k) or id = 4 order by 1",
        "select (select max(id) from k), (select 'a'), (select id as named from k limit 0)",
    )


def test_joins(twins):
    twins.assert_same(
        *(
            f"select {columns} from t {kind} join k {condition}"
            for kind in ("", "left", "right", "full")
            for columns, condition in [
                ("t.id, k.*", "on k.t_id = t.id and amount > 0"),
                ("id, t.id, k.id, label", "using (id)"),
            ]
        ),
        "select * from k natural join (select 1 as t_id, 'z' as more) q",
        "select * from (k a join k b using (id)) j(key) where key > 2",
        "select a.id, b.id, c.id from k a left join (k b join k c on c.id = b.t_id) on b.id = a.id",
        "select t.id, q.* from t, lateral (select label from k where t_id = t.id limit 5) q",
        "select t.id, q.n from t left join lateral (select count(*) n from k where t_id = t.id) q"
        " on true",
        "select id, e from t, unnest(a) e",
        "select id, e.* from t left join unnest(w) with ordinality e(word, place) on true",
        "select * from unnest(array[1, 2], array['a'])",
        "select * from rows from (generate_series(1, 2), unnest(array['a'])) with ordinality",
        "select g, g.g from generate_series(5, 1, -2) g",
        "select * from generate_series(1, 3) cross join abs(-1)",
        "select id, unnest(a), unnest(w) from t",
        "select t.id from t join t o on t.n = o.n and t.c = o.v",
        "select from t",
        "table k",
        ordered=False,
    )


def test_set_operations_and_with(twins):
    twins.assert_same(
        "select id from t union select t_id from k order by 1 desc limit 4",
        "select id, 'a' from t union all select 1.5, null union all select b, x from t"
        " order by 1, 2",
        "select t_id from k intersect all select 1 from t order by 1",
        "select t_id from k except all select 1 order by t_id",
        "select count(*) from (select n from t except select 1) q",
        "select n, c, i from t where id > 1 except select 5, 'x', '1 day' order by 1",
        "select c from t except all select 'ab' except all select 'B ' order by 1",
        "select c from t intersect all select c from t intersect all"
        " select x::char(5)::bpchar from (values ('ab'), (null)) v(x) order by 1",
        "select c from t intersect select 'ab   ' order by 1",
        "select c from t except select 'B' order by 1",
        "select count(*) from (select n from t union select 1.000) q",
        "(select id from t order by id desc limit 1) union all (select 0) order by 1",
        "select 1 union select 2 intersect select 2 order by 1",
        " union all ".join(f"select {number}" for number in range(300)) + " order by 1",
        "with a(n) as (select id from k), b as (select n + 1 m from a) select * from a, b"
        " where n = m order by 1",
        "with t as (select id + 1 as id from t) select * from t order by 1",
        "with a as materialized (select 1) select * from (with a as (select 2) table a) x, a",
        "with recursive r(n, f) as (select 1, 1.0 union all select n + 1, f * n * 1000 from r"
        " where n < 20) select * from r order by n",
        "with recursive r as (select 1 as n union select n % 3 + 1 from r), p as (select 1)"
        " select * from r, p order by 1",
        "values (1, 'a'), (2, null) order by column1 desc limit 1",
    )


def test_windows(twins):
    twins.assert_same(
        *over_rows(
            "sum(d) over (order by id), sum(n) over (), avg(s) over (partition by ok)",
            "rank() over (order by n), rank() over (order by m desc)",
            "count(*) over (), count(*) over (partition by n)",
            "sum(s) over (order by id rows between 1 preceding and 1 following exclude ties)",
            "count(*) over (order by d range between 11 preceding and current row)",
            "count(*) over (order by day range between '30d' preceding and unbounded following)",
            "sum(id) over (order by day groups 1 preceding), max(m) over (order by id)",
            "sum(n) filter (where ok) over (order by id), sum(i) over (order by id)",
        ),
        "select id, sum(id) over w, sum(id) over (p order by id desc) from t"
        " window p as (partition by ok), w as (p order by id rows 1 preceding) order by id",
        "select sum(x) over (order by p rows 1 preceding), sum(x order by p)"
        " from unnest('{NULL,-0.5,-1e-30,7.10,1e-60,1e25,NaN,2,-2}'::numeric[])"
        " with ordinality u(x, p) group by p, x order by p",
        "select max(running), max(total) from (select sum(g / 3.0) over (order by g) running,"
        " sum(g / 7.0) over () total from generate_series(1, 20000) g) q",
        "select ok, sum(sum(d)) over (order by ok), sum(d) / sum(sum(d)) over () from t"
        " group by ok order by 1",
    )


def test_arrays_and_records(twins):
    twins.assert_same(
        *over_rows(
            "a[1], a[0], a[-1], a[9], a[s], a[2:], a[:1], a[0:2], a[-5:-1], w[id], j['k']",
            "j[0], j['0'], j[-1], j[s]",
            "array[s, b], array[v, 'z'], array[id]::text[], a::numeric[], array[m], a = '{3}'",
            "row(id, x, d, w), (row(id, x)).f2, array[row(id, at)], row(id, row(v))::text",
        ),
        "select array[]::int[], '{1.50,NULL}'::numeric[], array['2026-01-01']::date[]",
        "select row_to_json(q) from (select id, d, at, w from t) q order by id",
        "select k::text, (k).label, (k).* from k order by id",
        "select row(k.*)::text, row(0, (k).*)::text, row(k.*) = row(k.*) from k order by id",
        "select k = k, k.* <> k.*, k <= k, k in (k, k), k in (select k from k) from k order by id",
        "select a.id, b.id from k a join k b on a = b order by 1",
        "select k::text from t left join k on t_id = t.id order by t.id, k.id",
    )


def test_names(twins):
    twins.assert_same(
        'select "Id", id, ID, "a ""b"" c", "select", "Mixed".id, public."Mixed"."Id" from "Mixed"',
        "select * from MIXED",
        'select 1 as "A", 2 as a, 3 as a, 4 as "c0", 5 as "; drop"',
        "select other.t.id, public.t.id from other.t, t order by 2",
        "select 1, 'a'::text, 1::int8::text, id::text, (id), id + 1, abs(id), coalesce(id), true,"
        " case when true then 1 end, case when true then 1 else id end, array[1], row(1), a[1],"
        " nullif(1, 2), greatest(1), exists(select), current_date is null, date '2026-01-01',"
        " interval '1 day', 1::double precision, (array[1])[1], pg_typeof(d) from t where id = 1",
    )


def test_parameters_take_the_types_that_postgres_gives_them(twins):
    for sql, values in [
        ("select id from t where s = $1 and x like $2 and at > $3", [7, "a%", "2020-01-01"]),
        ("select $1, $2::int + $2, $3 || 'a'", ["it's", 3, "\\"]),
        ("select id from t where id = any($1) order by 1 limit $2", ["{1,3,4}", 2]),
        ("select id, d * $1, coalesce(d, $2) from t order by 1", ["1.005", None]),
        ("select id from t where m = $1 and u <> $2 order by 1", ["ok", "0" * 32]),
        ("select id from t where id in ($1, $2) or c = $3 order by 1", [4, None, "ab"]),
        ("select id from t where (s, id) > ($1, $2) order by 1", [0, 3]),
    ]:
        twins.assert_same(sql, parameters=values)
        described = []
        for connection in twins.postgres, twins.walberg:
            connection.pgconn.prepare(b"", sql.encode())
            result = connection.pgconn.describe_prepared(b"")
            described.append([min(result.param_type(n), 16384) for n in range(result.nparams)])
        assert described[0] == described[1], sql


def test_errors(twins):
    twins.assert_same_error(
        *("select 1 / 0", "select 1 % 0", "select 1.0 / 0", "select 1::float8 / 0"),
        *("select id / s from t", "select d / d from t", "select 2147483647 + id from t"),
        *("select s * 10000::int2 from t", "select b::int from t", "select d::numeric(3,2) from t"),
        *("select 'x'::int", "select '99999'::int2", "select x::int from t", "select 'x'::uuid"),
        *("select 'x'::mood", "select x::mood from t", "select '2026-02-30'::date"),
        *("select nothing", "select t.nothing from t", "select q.id from t", "select * from no"),
        *("select id from t, k", "select * from t, t", "select *", 'select "ID" from t'),
        *("select * from t, (select t.id) q", "select * from t, k join k b on t.id = 1"),
        *("select x = 1 from t", "select x + 1 from t", "select no(1)", "select 1::nothing"),
        *(
            "select day::int from t",
            "select 1 where 1",
            "select case when ok then 1 else x end from t",
        ),
        *("select id, count(*) from t", "select x from t group by s", "select 1 from t group by 2"),
        *("select 1 from t where count(*) > 1", "select sum(count(*)) from t", "select rank()"),
        *("select 1 from t where rank() over () = 1", "select abs(distinct 1)", "select $1"),
        *("select (select id from k)", "select (select 1, 2)", "select 1 in (select 1, 2)"),
        *("select 1 union select 1, 2", "select 1 union select true", "values (1), (1, 2)"),
        *("select distinct s from t order by id", "select 1 limit -1", "select array[]"),
        *("select (select count(*) from k where k.id = t.s) from t group by ok", "selec 1"),
        "select distinct on (ok) ok from t order by id",
        "select sum(1) over (rows null preceding)",
        *("select distinct '{}'::json", "select 1 from t join k using (no)", "select id[1] from t"),
    )


def test_an_error_points_at_its_place(twins):
    for sql in "select 'é', nothing from t", "select 'é' from from", "select 1, x + 1 from t":
        places = [
            connection.pgconn.exec_(sql.encode()).error_field(ord("P"))
            for connection in (twins.postgres, twins.walberg)
        ]
        assert places[0] == places[1] is not None, sql


def test_serving_views_are_queries_like_any_other(twins):
    twins.postgres.execute("create schema serving")
    for name, definition in CONFIG["views"].items():
        twins.postgres.execute(f"create view {name} as {definition}")
    twins.assert_same(
        "select * from serving.totals order by 1",
        "select x, top.* from t join serving.top on t_id = id",
        "with k as (select 1) select * from serving.totals where t_id = 2",
        "select * from serving.answer a, serving.answer b",
    )
    with twins.new_sessions() as session:
        session.assert_same("set search_path = other, serving", "select * from t, top")


@pytest.mark.parametrize(
    ("state", "statements"),
    [
        (
            "25006",
            [
                "with gone as (delete from k returning *) select * from gone",
                "select * into copied from k",
                "select * from (select * from k for update) q",
            ],
        ),
        (
            "42883",
            [
                "select * from read_csv('/etc/passwd')",
                "select * from read_parquet('*')",
                "select * from glob('/*')",
                "select * from query('select 1')",
                "select * from duckdb_settings()",
                "select pg_read_file('/etc/passwd')",
                "select getenv('HOME')",
                "select wb_live(0, 0, 0)",
            ],
        ),
        ("42P01", ['select * from "/etc/passwd"', 'select * from "a.csv"', "select * from t, s0"]),
        (
            "0A000",
            [
                "select * from t tablesample system (1)",
                "select array[array[1]]",
                "select (select max(t.id)) from t",
                "select id from t order by s fetch first 1 row with ties",
                "select '[1,2)'::int4range order by 1",
            ],
        ),
        (
            "54001",
            [
                "select " + "+".join("1" * 400_000),
                "select " + "(select " * 70 + "1" + ")" * 70,
                "select " + "round(" * 40 + "1::float8" + ")" * 40,
            ],
        ),
    ],
    ids=["writes", "functions", "files", "unsupported", "too complex"],
)
def test_what_has_no_translation_is_refused(twins, state, statements):
    for sql in statements:
        result = twins.walberg.pgconn.exec_(sql.encode())
        assert result.error_field(ord("C")) == state.encode(), (sql[:80], result.error_message)
