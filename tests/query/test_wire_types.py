"""Every type comes back as Postgres sends it, and is read as Postgres reads it, in both formats."""

import dataclasses
import random
import struct

import pytest

from testbed import type_inputs, type_samples
from testbed.query_server import ask
from testbed.type_samples import Sample, WideTable

ZONES = ("America/St_Johns", "Australia/Lord_Howe", "Africa/Monrovia", "-3.5")

MORE = (
    Sample("float8_forms", "float8", ("1e15", "123456789012345", "1e-4", "1.5e-5", "1e100")),
    Sample("float4_forms", "float4", ("1e6", "123456", "1234567", "1e-4", "9.5e-5")),
    Sample("millis", "timestamptz(3)", ("2026-03-08 05:30:00.123+00", "2500-07-01 00:00+00")),
    Sample("span", "interval", ("-178956970 years -8 mons", "-1 mon +2 days -00:00:00.5", "1 day")),
    Sample("tsrange", "tsrange", ("[2020-01-01 10:00,infinity]", "(,0001-01-01 BC)")),
    Sample("instants", "tstzmultirange", ("{[2020-01-01,2020-07-01),[2021-01-01,)}",)),
    Sample("amounts", "nummultirange", ("{(,-1.50],[0,0],(1e10,NaN)}",)),
    Sample("days", "datemultirange", ("{[-infinity,2020-01-01]}",)),
    Sample("phrase", "tsquery", ("a:*AB <2> (b <-> c) | !!'it''s' & !(d | e)",)),
    Sample("xid", "xid", ("4294967295",)),
    Sample("oidvector", "oidvector", ("1 4294967295", "")),
    Sample("ltree", "ltree", ("top.a_b.c", "")),
)


def without_losses(sample):
    """The lake holds an infinite date or timestamp as a finite one."""
    values = tuple(value for value in sample.values if value not in ("infinity", "-infinity"))
    return dataclasses.replace(sample, values=values)


SAMPLES = [without_losses(sample) for sample in (*type_samples.ALL, *MORE)]
# The lake has their text, as printed in UTC and ISO 8601, and nothing of their fields.
COMPOSITES = ("pair", "event")
# A domain is seen as its base type, and Postgres does that only outside arrays.
DOMAINS = {"weight": "numeric(8,3)", "counter": "bigint"}
# A source's column of these is seen as text.
VECTORS = ("int2vector", "oidvector")
WIDE = WideTable(SAMPLES)
SCHEMA = ";".join(
    (type_samples.DEFINITIONS, "create extension ltree", WIDE.create("wide"), WIDE.insert("wide"))
)


def columns(samples):
    for sample in samples:
        if sample.column in VECTORS:
            yield f"a_{sample.column}::text"
            continue
        yield f"a_{sample.column}"
        if sample.column in DOMAINS:
            yield f"many_{sample.column}::{DOMAINS[sample.column]}[]"
        elif sample.has_array:
            yield f"many_{sample.column}"


def select(names):
    return f"select {', '.join(names)} from wide order by id"


def all_but(*names):
    return [sample for sample in SAMPLES if sample.column not in names]


def set_in_both(twins, setting):
    for connection in twins.postgres, twins.walberg:
        connection.execute(f"set {setting}")


def assert_no_problems(found):
    problems = [problem for problem in found if problem]
    assert not problems, "\n\n".join(problems)


def assert_same_columns(twins, samples, **options):
    """One query if all is well, and else one for each column, to tell which differ."""
    names = list(columns(samples))
    if problem := twins.difference(select(names), fails=False, **options):
        twins.assert_same(*(select([name]) for name in names), **options)
        pytest.fail(problem)


def test_columns_in_text(twins):
    assert_same_columns(twins, all_but("event"))


def test_columns_in_binary(twins):
    """Postgres sends an array of a source's own type with a number that the lake does not have."""
    own = ("mood", "hstore", "citext", "ltree")
    assert_same_columns(twins, all_but(*COMPOSITES, *own), binary=True)
    twins.assert_same(select(f"a_{name}" for name in own), binary=True)

    def without_element_type(connection):
        rows = ask(connection, select(f"many_{name}" for name in own), binary=True).rows
        return [[value and value[:8] + value[12:] for value in row] for row in rows]

    assert without_element_type(twins.walberg) == without_element_type(twins.postgres) != []


def test_a_composite_has_no_binary_form(twins):
    answer = ask(twins.walberg, select(["a_pair"]), binary=True)
    assert answer.state == "0A000"
    assert "binary format of type pair" in answer.message


def test_modifiers_and_lengths(twins):
    def described(connection):
        names = [name for name in columns(SAMPLES) if "::" not in name]
        result = connection.pgconn.exec_(select(names).encode())
        return {name: (result.fmod(i), result.fsize(i)) for i, name in enumerate(names)}

    assert described(twins.walberg) == described(twins.postgres)


@pytest.mark.parametrize(
    "setting",
    [
        *(f"timezone = '{zone}'" for zone in ZONES),
        "intervalstyle = iso_8601",
        "extra_float_digits = 0",
        "extra_float_digits = -3",
    ],
)
def test_columns_under_a_setting(twins, setting):
    kinds = ("float", "time", "interval", "tstz", "date")
    with twins.new_sessions() as sessions:
        set_in_both(sessions, setting)
        assert_same_columns(sessions, [s for s in SAMPLES if s.declaration.startswith(kinds)])


def test_a_composite_is_as_the_lake_has_it(twins):
    with twins.new_sessions() as sessions:
        set_in_both(sessions, "intervalstyle = iso_8601")
        sessions.assert_same(select(["a_event", "many_event"]))


@pytest.mark.parametrize("binary", [False, True])
def test_records(twins, binary):
    fields = "id, a_text, a_bool, a_numeric, a_decimal_9, a_bytea, a_timestamptz, many_text, a_box"
    twins.assert_same(
        select([f"row({fields})", "row(row(id, a_text), null::int)", "array[row(id, a_text)]"]),
        binary=binary,
    )


@pytest.mark.parametrize("binary", [False, True])
def test_the_catalogs_vectors(twins, binary):
    twins.assert_same(
        "select indkey from pg_index where indrelid = 'wide'::regclass",
        "select '1 2 -3'::int2vector, '4294967295'::oidvector, ''::oidvector",
        binary=binary,
    )


def is_built_in(oid):
    return oid < 16384


@pytest.mark.parametrize("binary", [False, True])
def test_every_value_as_a_parameter(twins, binary):
    """What Postgres sends of each column comes back the same, and so do infinities."""
    infinities = [
        f"'{sign}infinity'::{kind}" for sign in ("", "-") for kind in ("date", "timestamptz")
    ]
    sql = select([*columns(SAMPLES), *(f"a_{name}" for name in VECTORS), *infinities])
    given, printed = ask(twins.postgres, sql, binary=binary), ask(twins.postgres, sql)
    kept = [i for i, oid in enumerate(given.oids) if is_built_in(oid)]
    echo = "select " + ", ".join(f"${number + 1}" for number in range(len(kept)))
    for values, expected in zip(given.rows, printed.rows, strict=True):
        result = twins.walberg.pgconn.exec_params(
            echo.encode(),
            [values[i] for i in kept],
            [given.oids[i] for i in kept],
            [int(binary)] * len(kept),
        )
        assert result.ntuples == 1, result.get_error_message()
        found = {(i, printed.names[i]): result.get_value(0, at) for at, i in enumerate(kept)}
        assert found == {(i, printed.names[i]): expected[i] for i in kept}


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("column", ["a_mood", "many_mood", "a_citext", "a_hstore", "a_ltree"])
def test_a_sources_own_type_as_a_parameter(twins, column, binary):
    [[value]] = ask(twins.postgres, f"select {column} from wide where id = 0", binary=binary).rows
    sql = f"select id from wide where {column} = $1".encode()
    result = twins.walberg.pgconn.exec_params(sql, [value], None, [int(binary)])
    assert result.ntuples == 1, result.get_error_message()
    assert result.get_value(0, 0) == b"0"


@pytest.mark.parametrize(
    ("oid", "value", "state"),
    [
        (23, b"\0\0\1", "22P03"),
        (23, b"\0\0\0\0\1", "22P03"),
        (1083, struct.pack("!q", 86_400_000_001), "22008"),
        (1114, struct.pack("!q", 2**63 - 2), "22008"),
        (1700, struct.pack("!5H", 1, 0, 0, 0, 10000), "22P03"),
        (3802, b"\2{}", "22P03"),
        (1007, struct.pack("!5i", 1, 0, 23, 2**31 - 1, 1), "22P03"),
        (1007, struct.pack("!3i", 0, 0, 25), "42804"),
        (1007, struct.pack("!9i", 2, 0, 23, 1, 1, 1, 1, 4, 7), "0A000"),
        (1033, b"", "0A000"),
    ],
)
def test_a_bad_binary_parameter(twins, oid, value, state):
    result = twins.walberg.pgconn.exec_params(b"select $1", [value], [oid], [1])
    assert result.error_field(ord("C")) == state.encode(), result.get_error_message()


def input_problems(twins, kind, texts, **options):
    for text in texts:
        problem = twins.difference(f"select $1::{kind}", [text], **options)
        yield problem and f"{text!r}: {problem}"


@pytest.mark.parametrize("kind", type_inputs.BY_TYPE)
def test_input_is_read_as_postgres_reads_it(twins, kind):
    assert_no_problems(input_problems(twins, kind, type_inputs.BY_TYPE[kind]))


@pytest.mark.soak
@pytest.mark.parametrize("kind", type_inputs.BY_TYPE)
def test_input_is_sent_as_postgres_sends_it(twins, kind):
    assert_no_problems(input_problems(twins, kind, type_inputs.BY_TYPE[kind], binary=True))


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_instants_as_other_types(twins, kind):
    assert_no_problems(input_problems(twins, kind, type_inputs.BY_TYPE["timestamptz"]))


def test_what_postgres_reads_and_the_engine_cannot_hold(twins):
    for sql, state in [
        ("select '{{1},{2}}'::int[]", "0A000"),
        ("select '[0:0]={1}'::int[]", "0A000"),
        ("select '294276-01-01'::timestamp", "22008"),
    ]:
        assert ask(twins.postgres, sql).state is None
        assert ask(twins.walberg, sql).state == state


def test_now_and_today(twins):
    with twins.new_sessions() as sessions, sessions.walberg.transaction():
        sessions.walberg.execute("set timezone = 'Pacific/Kiritimati'")
        sql = """select 'now'::timestamptz = now(), 'today' = current_date,
                        'tomorrow'::date - 'yesterday'::date"""
        assert sessions.walberg.execute(sql).fetchone() == (True, True, 2)


def array_of(values):
    return "{" + ",".join(f'"{value}"' for value in values) + "}"


def assert_same_elements(twins, kind, values):
    twins.assert_same(f"select unnest($1::{kind}[])", parameters=[array_of(values)])


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(1, 9))]
)
def test_floats_have_the_shortest_digits(twins, seed):
    chance = random.Random(seed)
    count = 20_000 if seed else 2000
    for kind, code, powers in (
        ("float4", "f", range(-149, 128)),
        ("float8", "d", range(-1074, 1024)),
    ):
        size = struct.calcsize(code)
        values = [struct.unpack(code, chance.randbytes(size))[0] for _ in range(count)]
        values += [round(chance.uniform(-1e6, 1e6), chance.randrange(9)) for _ in range(count)]
        values += [chance.randrange(1000) * 10.0 ** chance.randrange(30) for _ in range(count)]
        assert_same_elements(twins, kind, [*values, *(2.0**power for power in powers)])


def assert_same_clocks(twins, zone, years):
    """Around every change of the clocks, in both directions. Postgres says when those are."""
    set_in_both(twins, f"timezone = '{zone}'")
    twins.postgres.execute("set jit = off")
    rows = twins.postgres.execute(
        """with days as materialized (
               select day from unnest(%s::int[]) year, generate_series(0, 365) n,
                   lateral (select make_date(year, 1, 1) + n * interval '1 day' as day) one
               where n = 0 or extract(timezone from day::timestamptz)
                              <> extract(timezone from (day + interval '1 day')::timestamptz))
           select (day + half * interval '30 min')::text, (day + half * interval '30 min') || 'Z'
           from days, generate_series(-30, 78) half""",
        [years],
    )
    assert_same_elements(twins, "timestamptz", [text for row in rows for text in row])


def test_changes_of_the_clocks(twins):
    with twins.new_sessions() as sessions:
        for zone in ("America/New_York", "Europe/Dublin", "Pacific/Apia", "AAA3BBB,J60/-1,300/26"):
            assert_same_clocks(sessions, zone, [1883, 2011, 2400])


@pytest.mark.soak
def test_every_zone(twins):
    names = "select name from pg_timezone_names where name !~ '^(posix|localtime)'"
    with twins.new_sessions() as sessions:
        for [zone] in twins.postgres.execute(names).fetchall():
            assert_same_clocks(sessions, zone, [1900, 1945, 2026, 2038, 9000])
