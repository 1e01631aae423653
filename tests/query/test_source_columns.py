"""Tables show the types, modifiers and keys that they have in the source."""

from testbed.query_server import ask

SCHEMA = """
create extension citext;
create schema shop;
create type shop.mood as enum ('sad', 'it''s "ok"', 'happy');
create type pair as (a int, b text);
create domain price as numeric(10, 2);
create domain prices as price[];
create table t(a varchar(7) not null, b int2, mood shop.mood, moods shop.mood[], pair pair,
               name citext, stamp timestamp(3), id uuid, total numeric, clock time, n int8,
               primary key (b, a));
insert into t values ('a', 1, 'sad', '{happy,sad}', (1, 'x y'), 'Ann', '2026-01-02 03:04:05.678',
                      md5('')::uuid, 1.5, '01:02:03.5', 7);
create table domains(id int primary key, price price, prices prices, relation regclass);
insert into domains values (1, 1.5, '{2.5}', 'pg_class');
"""
CHANGES = """
alter type shop.mood add value 'glum' before 'sad';
alter table t alter n set not null;
"""
CONFIG = {"table-options": {"public.t": {"types": {"id": "uuid", "clock": "time", "n": "string"}}}}
COLUMNS = """select attname, format_type(atttypid, atttypmod), attnotnull from pg_attribute
             where attrelid = '{}'::regclass and attnum > 0 order by attnum"""


def test_columns_are_the_sources(twins):
    twins.assert_same(
        COLUMNS.format("t"),
        "select indkey from pg_index where indrelid = 't'::regclass",
        "select enumlabel from pg_enum order by enumsortorder",
        "select * from t",
        "select n + 1 from t where id = md5('')::uuid and clock > '01:00'",
    )


def test_a_domain_is_its_base_type_and_a_name_of_an_object_is_text(twins):
    columns = [row[:2] for row in twins.walberg.execute(COLUMNS.format("domains"))]
    assert columns[1:] == [
        ("price", "numeric(10,2)"),
        ("prices", "numeric(10,2)[]"),
        ("relation", "text"),
    ]
    assert ask(twins.walberg, "table domains").rows == [(b"1", b"1.50", b"{2.50}", b"pg_class")]
