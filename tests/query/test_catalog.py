"""pg_catalog, information_schema and their functions, against those of the source."""

import contextlib

import pytest

from testbed import shop
from testbed.query_server import Twins, ask, serve

pytestmark = pytest.mark.sanitize

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG

OURS = "('public', 'sales')"
OUR_RELATIONS = f"""pg_class c join pg_namespace n on n.oid = relnamespace and nspname in {OURS}"""


def test_system_relations_have_postgres_columns(twins):
    """Its domains are base types here, and its one pseudo-type is text."""
    columns = """
        select nspname, relname, relkind, attnum, attname,
               case when typtype = 'd' then typbasetype when t.oid = 2277 then 25 else t.oid end
        from pg_class c join pg_namespace n on n.oid = relnamespace
        join pg_attribute on attrelid = c.oid and attnum > 0 join pg_type t on t.oid = atttypid
        where nspname in ('pg_catalog', 'information_schema')"""
    ours = set(twins.walberg.execute(columns))
    names = {row[1] for row in ours}
    tables = "select oid, relname from pg_class where relnamespace = 11 and relkind = 'r'"

    assert {"pg_class", "columns"} <= names
    assert ours == {row for row in twins.postgres.execute(columns) if row[1] in names}
    assert set(twins.walberg.execute(tables)) < set(twins.postgres.execute(tables))


def test_every_system_relation_can_be_read(twins):
    relations = twins.walberg.execute(
        """select relname, c.oid::regclass::text, array_agg(atttypid order by attnum)
           from pg_class c join pg_attribute on attrelid = c.oid where c.oid < 16384
           group by 1, 2"""
    ).fetchall()

    assert len(relations) > 50
    for name, qualified, types in relations:
        answer = ask(twins.walberg, f"select * from {qualified}")
        assert (name, answer.message, answer.oids) == (name, "", types)


def test_relations_and_columns(twins):
    twins.assert_same(
        f"""select nspname, relname, relkind, relnatts, relhasindex, relam, relpersistence,
                   relreplident, relhasrules, pg_table_is_visible(c.oid), c.oid::regclass,
                   pg_get_userbyid(relowner), obj_description(c.oid, 'pg_class')
            from {OUR_RELATIONS} order by 1, 2""",
        f"""select nspname, relname, attnum, attname, format_type(atttypid, atttypmod), atttypmod,
                   atttypid::regtype, attnotnull, attlen, attbyval, attalign, attstorage,
                   attcollation, attisdropped, atthasdef, attidentity, attgenerated
            from {OUR_RELATIONS} join pg_attribute on attrelid = c.oid and attnum > 0
            order by 1, 2, 3""",
        f"select * from pg_tables where schemaname in {OURS} order by 1, 2",
        f"select schemaname, viewname from pg_views where schemaname in {OURS} order by 1, 2",
    )


def test_keys(twins):
    twins.assert_same(
        """select indrelid::regclass::text, indexrelid::regclass, indkey, indkey[0], indoption,
                   indnatts, indisprimary, indisunique, indisvalid, pg_get_indexdef(indexrelid),
                   pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 1, false)
            from pg_index where indrelid > 16384 and indrelid::regclass::text !~ '^(pg_toast|_wal)'
            order by 1""",
        f"""select nspname, conname, contype, conkey, confkey, conrelid::regclass,
                   conindid::regclass, pg_get_constraintdef(c.oid)
            from pg_constraint c join pg_namespace n on n.oid = connamespace
            where nspname in {OURS} order by 1, 2""",
        f"select * from pg_indexes where schemaname in {OURS} order by 1, 2",
        """select a.attname from pg_index i
           join pg_attribute a on a.attrelid = i.indrelid and a.attnum = any(i.indkey)
           where i.indrelid = 'sales.lines'::regclass and i.indisprimary order by 1""",
        """select (information_schema._pg_expandarray(indkey)).* from pg_index
           where indrelid = 'sales.lines'::regclass""",
    )


def test_types(twins):
    oids = ",".join(str(oid) for (oid,) in twins.walberg.execute("select oid from pg_type"))
    facts = """typname, typlen, typbyval, typtype, typcategory, typispreferred, typdelim, typalign,
               typstorage, typcollation, typinput, typoutput, typelem::regtype, typarray::regtype,
               typnamespace::regnamespace, format_type(oid, null), format_type(oid, -1)"""
    twins.assert_same(
        f"select oid, {facts} from pg_type where oid in ({oids}) and oid < 16384 order by 1",
        f"select {facts} from pg_type where typname ~ '^_?(mood|tier)$' order by 1",
        """select typname, typsend, typreceive from pg_type
           where typname in ('int4', 'uuid', '_text', 'mood') order by 1""",
        """select enumtypid::regtype::text, enumsortorder, enumlabel from pg_enum order by 1, 2""",
        "select rngtypid, rngsubtype, rngmultitypid from pg_range order by 1",
        "select format_type(0, 0), format_type(1, -1), format_type(null, 1)",
        "select format_type(1700, 329730), format_type(1186, 458751)",
    )


@pytest.mark.parametrize(
    ("view", "schema", "order"),
    [
        ("tables", "table_schema", "2, 3"),
        ("columns", "table_schema", "2, 3, 5"),
        ("element_types", "object_schema", "2, 3, 5"),
        ("table_constraints", "constraint_type = 'PRIMARY KEY' and table_schema", "2, 3"),
        ("key_column_usage", "table_schema", "2, 3, 8"),
        ("constraint_column_usage", "table_schema", "2, 3, 4"),
    ],
)
def test_information_schema(twins, view, schema, order):
    names = ask(twins.postgres, f"select * from information_schema.{view} limit 0").names
    columns = ", ".join(
        name for name in names if name not in ("is_updatable", "is_insertable_into")
    )

    twins.assert_same(
        f"select {columns} from information_schema.{view} where {schema} in {OURS} order by {order}"
    )


def as_constants_and_as_values(kind, *names):
    """A constant may be looked up before the query runs, and a column's value cannot."""
    quoted = ["'" + name.replace("'", "''") + "'" for name in names]
    return (
        "select " + ", ".join(f"{name}::{kind}" for name in quoted),
        f"""select name::{kind} from unnest(array[{", ".join(quoted)}]) with ordinality u(name, n)
            order by n""",
    )


def test_names_of_objects(twins):
    twins.assert_same(
        *as_constants_and_as_values(
            "regclass",
            *("orders", "ORDERS", "sales.orders", ' "sales" . lines ', shop.ODD_TABLE, "revenue"),
            *("orders_pkey", "pg_class", "pg_catalog.pg_type", "information_schema.tables"),
        ),
        *as_constants_and_as_values(
            "regtype",
            *("int", "INTEGER[]", "pg_catalog.int8", "_text", "double precision", "varchar(10)"),
            *("numeric(5, 2)[]", "timestamp(3) with time zone", "char", '"char"', "mood", "23"),
            *("sales.tier[]", "trigger"),
        ),
        *as_constants_and_as_values("regnamespace", "public", "Sales", '"pg_catalog"'),
        *as_constants_and_as_values("regproc", "array_in", "pg_catalog.enum_in"),
        "select '1259'::regclass, '7'::regclass, '-'::regclass",
        "select 'postgres'::regrole, 10::regrole, 'pg_class'::regclass::oid, 'int2'::regtype::int",
        "select to_regclass('absent'), to_regclass('lines'), to_regclass(null), to_regtype('tier')",
        "select to_regnamespace('absent'), to_regproc('absent'), to_regrole('absent')",
        "select null::text::regclass, null::oid::regclass::text, null::oid::regtype::text",
    )
    for kind in "regclass", "regtype", "regnamespace", "regproc", "regrole":
        twins.assert_same_error(*as_constants_and_as_values(kind, "absent"))


def test_the_search_path_decides_what_is_visible(twins):
    with twins.new_sessions() as sessions:
        sessions.assert_same(
            "select current_schema, current_schemas(true), current_schemas(false)",
            "set search_path = absent, sales, public, sales",
            "select current_schema, current_schemas(true), current_schemas(null)",
            f"""select nspname, relname, pg_table_is_visible(c.oid), c.oid::regclass
                from {OUR_RELATIONS} order by 1, 2""",
            "select 'orders'::regclass = 'sales.orders'::regclass, 'sales.tier[]'::regtype",
            "set search_path = ''",
            "select current_schema, current_schemas(true), current_schemas(false)",
            "select 'public.orders'::regclass, 'public.mood'::regtype, to_regclass('orders')",
        )


def test_lookups_work_wherever_an_expression_does(twins):
    lines = "pg_attribute where attrelid = 'sales.lines'::regclass and attnum > 0"
    twins.assert_same(
        f"""select array_agg(atttypid::regtype order by attnum), max(attrelid)::regclass
            from {lines}""",
        f"select format_type(lag(atttypid) over (order by attnum), null) from {lines}",
        f"""select format_type(atttypid, atttypmod), count(*) from {lines}
            group by format_type(atttypid, atttypmod) order by 1""",
        "select unnest(array[23, 25])::regtype, '{int,mood}'::regtype[]",
        """select c.relnatts, n.nspname from pg_class c
           left join pg_namespace n on n.oid = relnamespace and pg_table_is_visible(c.oid)
           where relname = 'orders' order by 1""",
        "select pg_get_indexdef('orders_pkey'::regclass, 9, true), pg_get_indexdef(0, 1, true)",
        "select oidvectortypes(proargtypes) from pg_proc where proname = 'format_type'",
        "select (aclexplode(relacl)).* from pg_class where relname = 'kinds'",
    )
    twins.assert_same_error(
        *(f"select '{name}'::regclass" for name in ("", "sales orders", "sales.")),
        "select has_table_privilege('absent', 'select')",
        "select has_schema_privilege('absent', 'usage')",
        "select has_table_privilege('orders', 'fly')",
    )


@pytest.mark.parametrize("arguments", ["'absent', 'a'", "'views', 'absent'", "null, null"])
def test_the_lookup_itself_takes_only_what_exists(twins, arguments):
    assert ask(twins.walberg, f"select _walberg_look_up({arguments}, 1)").state == "22023"


def test_dotted_names_and_sizes(twins):
    twins.assert_same(
        """select parse_ident('Sales . "A.""b"'), parse_ident('É$1'), parse_ident(null)""",
        """select pg_size_pretty(n), pg_size_pretty(-n), pg_size_pretty(n + 0.5)
           from unnest('{0,10239,10240,10752,10485247,10485248,5000000000000}'::int8[]
                       || 9223372036854775807) as n order by n""",
    )
    twins.assert_same_error(*(f"select parse_ident('{name}')" for name in ("", "a b", "a.", "1")))


def test_everything_may_be_read_and_nothing_else(twins):
    row = twins.walberg.execute(
        """select has_table_privilege('orders', 'SELECT'),
                  has_table_privilege(current_user, 'orders'::regclass, 'insert, select'),
                  has_schema_privilege('sales', 'usage'),
                  has_column_privilege('orders', 'id', 'select'),
                  has_table_privilege('orders', 'update'),
                  has_table_privilege('orders', 'select with grant option'),
                  has_schema_privilege('sales', 'create')"""
    ).fetchone()

    assert row == (True, True, True, True, False, False, False)


def test_the_session_in_the_catalog(twins):
    twins.assert_same(
        """select datname, pg_encoding_to_char(encoding), datcollate, datallowconn
           from pg_database where datname = current_database()""",
        "select rolname, rolcanlogin from pg_roles where rolname = current_user",
        """select name, setting from pg_settings
           where name in ('max_index_keys', 'TimeZone', 'server_encoding') order by 1""",
        "select * from pg_get_keywords() order by 1",
        "select state, usename from pg_stat_activity where pid = pg_backend_pid()",
        """select pg_get_function_arguments(oid), pg_get_function_result(oid), proargtypes, prokind
           from pg_proc where proname = 'format_type'""",
    )


def test_what_a_driver_asks_on_connecting_does_not_list_the_lake(twins):
    stall = twins.mirror.stall("/kinds/")
    server = serve(twins.mirror, environment=stall.environment)
    stall.begin()

    with server.connect() as connection:
        for sql in (
            "select version(), current_setting('server_version_num'), current_database()",
            "select * from pg_settings, pg_database, pg_roles, pg_am, pg_extension",
            "select 'pg_class'::regclass::oid, 'sales.orders'::regclass::oid, 'uuid'::regtype::oid",
        ):
            connection.execute(sql)
        connection.pgconn.send_query(b"select from pg_class")
        stall.wait_until_reached(server.process)
        stall.end()
        assert connection.pgconn.get_result().ntuples > 0
        assert connection.pgconn.get_result() is None
    server.process.stop()


@pytest.mark.soak
def test_two_thousand_tables(mirror):
    columns = ", ".join(f"column_{number} numeric(9,2)" for number in range(19))
    for first in range(0, 2000, 200):
        mirror.execute(
            "".join(
                f"create table table_{number}(id int primary key, {columns});"
                for number in range(first, first + 200)
            )
        )
    mirror.execute("analyze")  # Or Postgres takes minutes over its own catalog.
    mirror.start("--copy", "only").expect_success(timeout=900)

    with contextlib.closing(Twins(mirror, serve(mirror))) as twins:
        twins.assert_same(
            """select table_name, column_name, data_type, numeric_scale,
                      format('%I.%I', table_schema, table_name)::regclass
               from information_schema.columns where table_schema = 'public' order by 1, 2""",
            """select conname, pg_get_constraintdef(oid), pg_get_indexdef(conindid)
               from pg_constraint where connamespace = 2200 order by 1""",
        )
