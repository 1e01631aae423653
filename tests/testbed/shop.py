"""A small database for the tests of clients, with nothing in it that a mirror leaves out."""

ODD_TABLE = '''sales."it's ""odd"", \\ {né}"'''

VIEWS = {
    "public.revenue": "select status, sum(total) as total, count(*) from public.orders group by 1",
    "sales.best": "select status from public.revenue where total > 100",
}

SCHEMA = f"""
    create schema sales;
    create type mood as enum ('sad', 'so so', 'it''s "fine"');
    create type sales.tier as enum ('gold', 'base');

    create table orders(
        id bigint primary key, customer int not null, status varchar(10), total numeric(12,2),
        ratio float8, paid bool, placed timestamptz, day date, uid uuid, tags text[], extra jsonb,
        photo bytea, feeling mood);
    insert into orders
    select id, id % 7, (array['new', 'paid', 'né'])[id % 3 + 1], id * 1.25, id / 8.0, id % 2 = 0,
           timestamptz '2026-01-01 00:00Z' + id * interval '90.5 s', date '2026-01-01' + id,
           md5(id::text)::uuid, array['a', 'b c', id::text], jsonb_build_object('n', id),
           int4send(id), (enum_range(null::mood))[id % 3 + 1]
    from generate_series(1, 250) as id;
    insert into orders(id, customer) values (251, 0);

    create table kinds(
        small int2, single float4, exact numeric, whole numeric(5), code char(3), free varchar,
        words text, moment timestamp(3), clock time(0), zoned timetz, span interval,
        hours interval day to second(2), years interval year, flags bit(4), some_flags varbit(8),
        address inet, document json, numbers int[], prices numeric(6,2)[], feelings mood[],
        tier sales.tier, period daterange);
    insert into kinds(small, single, exact, code, words, moment, clock, span, address, numbers)
    values (1, 0.1, 1.500, 'ab', 'x', '2026-02-03 04:05:06.789', '12:00', '1 day 02:00', '::1',
            '{{1,NULL}}');

    create table sales.lines("order" bigint, note text, "Line" int2, primary key ("Line", "order"));
    insert into sales.lines values (1, 'first', 1), (1, null, 2);
    create table sales.orders(id int primary key);
    create table {ODD_TABLE}("NULL" int primary key, "a,b" text);
""" + "".join(f"create view {name} as {sql};" for name, sql in VIEWS.items())

CONFIG = {"views": VIEWS}
