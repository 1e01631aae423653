"""Every type arrives as the server's own SELECT has it, through the copy and through the binlog."""

import json
import math
import random
import struct
from decimal import Decimal

import pytest

from testbed.mysql import both_flavors, mysql_in_soak, only_mariadb
from testbed.mysql_types import SAMPLES
from testbed.query_server import serve
from testbed.verdicts import verify

LENIENT = "set sql_mode = 'ALLOW_INVALID_DATES'"
SHIFT = 10_000_000
FRACTIONS = ("000001", "999999", "100000", "000100", "010000")
MANY_LABELS = ",".join(f"'l{number}'" for number in range(300))
ALL_MEMBERS = ",".join(f"'m{number}'" for number in range(64))
EDGES = SAMPLES | {
    "int(6) zerofill": ("0", "42"),
    "decimal(1,0)": ("-9", "0"),
    "decimal(9,9)": ("-0.000000001", "0.999999999"),
    "decimal(18,9)": ("-999999999.999999999", "1"),
    "decimal(19,0)": ("9" * 19, "-" + "9" * 19),
    "decimal(6,2) zerofill": ("0.5", "9999.99"),
    "decimal(65,0)": ("-" + "9" * 65, "0", "1000000000"),
    "decimal(50,3) zerofill": ("0", "0.001", "10.5"),
    "float": ("1.2345678", "3.4028234e38", "1e-45", "-1e-50", "16777217"),
    "float(7,2)": ("1.1", "-99999.99"),
    "float zerofill": ("1.2345678",),
    "double": ("1e23", "1.7976931348623157e308", "5e-324", "-0e0", "0.30000000000000004"),
    "double(20,3)": ("1.1", "12345678901234567.891"),
    "double zerofill": ("1e300", "0.5"),
    "bit": ("0", "1"),
    "bit(10)": ("5", "1023"),
    "bit(64)": ("18446744073709551615", "0", "48"),
    "year": ("0", "1901", "2155"),
    "date": ("'0000-01-01'", "'0001-01-01'", "'1582-10-10'", "'2024-02-29'", "'9999-12-31'"),
    **{
        f"time({digits})": (*(f"'-00:00:00.{f}'" for f in FRACTIONS), "'-838:59:58.987654'", "0")
        for digits in range(7)
    },
    **{
        f"{kind}({digits}) null": tuple(f"'1970-01-01 00:00:01.{f}'" for f in FRACTIONS)
        for kind in ("datetime", "timestamp")
        for digits in range(6)
    },
    "char(0)": ("''",),
    "char(255)": ("' a  '", r"'a\0'", r"'a\t'", "repeat('😀', 255)"),
    "char(3) charset utf16": ("'a '", "_utf16 x'2000'", "'😀'"),
    "char(3) charset utf32": ("'a '", "'😀'"),
    "char(3) charset utf16le": ("'a '", "_utf16 x'2000'"),
    "char(3) charset ucs2": ("'€ '",),
    "char(3) charset gbk": ("'中 '",),
    "varchar(300) charset latin1": ("x'80818d9fff'", "'a '", "repeat('é', 300)"),
    "tinytext charset utf8mb3": ("'€'",),
    "text charset swe7": ("x'5b5c5d'",),
    "binary(0)": ("''",),
    "binary(255)": ("'a '", "x'000100'"),
    "tinyblob": ("x'00'",),
    "mediumblob": ("repeat(x'ff00', 40000)",),
    "enum('a', '', '😀', 'b\\\\c')": ("'none of them'", "2", "3", "4"),
    "enum('é', '€') charset latin1": ("1", "2"),
    f"enum({MANY_LABELS})": ("300", "256"),
    "set('', 'a', 'é') charset utf16": ("7", "1", "4"),
    "set('a', '', 'b')": ("7", "3"),
    f"set({ALL_MEMBERS})": ("18446744073709551615", "'m63'"),
    "point": ("point(1, -2)",),
    "geometry": ("st_geomfromtext('linestring(0 0, 1 1)', 4326)",),
}
MYSQL_EDGES = {
    "json": (
        "json_object('d', 1.50, 'on', date '2020-01-02', 'b', x'cafe', 'at', time '-1:02:03.5')",
        "json_array(timestamp '2020-01-02 03:04:05.6', cast(repeat('x', 200) as binary), b'1')",
        r"""'{"bb": 1, "a": "\\u0000\\u001f\\u007f\\b\\"\\\\/😀", "": [], "B": {}}'""",
        "'[-32768, 65535, 2147483648, -9223372036854775808, 18446744073709551615, 1e0, -0.0]'",
        "json_object('big', repeat('x', 70000), 'in', json_array(70000, -70000, true, null))",
        "concat(repeat('[', 100), repeat(']', 100))",
    ),
    "json not null": ("null",),
}
MARIADB_EDGES = {
    "json": ("""'{"b":1,   "a":1.50}'""",),
    "timestamp(1)": ("'1970-01-01 00:00:00.5'",),
    "inet4": ("'0.0.0.0'", "'255.1.0.0'"),
    "inet6": (
        "'::'",
        "'1:0:2:3:4:5:6:0'",
        "'::1.2.3.4'",
        "'::ffff:0:0'",
        "'1:0:0:2::3'",
        "'::100'",
    ),
    "uuid": (
        "'00000000-0000-0000-0000-000000000000'",
        "'123e4567-e89b-12d3-a456-426655440000'",
        "'018f3c1a-7b2d-7c3e-9f40-0123456789ab'",
    ),
    "varchar(300) compressed": ("repeat('é', 300)", "'short'", "''"),
    "text compressed charset latin1": ("repeat('é', 300)",),
    "longblob compressed": ("repeat(x'00ff', 70000)", "x'00'"),
}


def create_wide(mirror, table, samples):
    """It has no key. Row n holds each sample's nth value, and the last row has none."""
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(samples))
    rows = [
        ", ".join([str(row), *(v[row] if row < len(v) else "null" for v in samples.values())])
        for row in range(max(map(len, samples.values())) + 1)
    ]
    mirror.execute(
        LENIENT,
        f"create table {table} (id int, {columns})",
        f"insert into {table} values ({'), ('.join(rows)})",
    )


def each_path(mirror):
    """Yields after the copy, and again after the binlog has replaced each row. Without a key, the
    old row goes only if the binlog gives just the values that the copy gave."""
    mirror.once()
    yield "copy"
    for _, table in mirror.database.tables():
        mirror.execute(f"update {table} set id = id + {SHIFT}")
    assert not mirror.once().said("^copying ")
    yield "binlog"


def values(mirror, table):
    return [row[1] for row in mirror.rows(table)]


def rejects(mirror, path):
    """For tables whose key is id: the table, id, column and original of what that path reported."""
    found = [
        (r["table_name"].split(".")[1], int(json.loads(r["key"])["id"]), r["column_name"], r)
        for r in mirror.quarantine()
    ]
    return sorted(
        (table, number % SHIFT, column, row["original"])
        for table, number, column, row in found
        if (number >= SHIFT) == (path == "binlog")
    )


def create_list(mirror, table, declaration, *literals):
    rows = ", ".join(f"({number}, {literal})" for number, literal in enumerate(literals, 1))
    mirror.execute(
        LENIENT,
        f"create table {table} (id int primary key, v {declaration})",
        f"insert into {table} values {rows}",
    )


def override(mirror, **types):
    options = {f"{mirror.database.name}.{t}": {"types": given} for t, given in types.items()}
    mirror.configure({"table-options": options})


@pytest.mark.sanitize
@both_flavors
def test_the_edges_of_every_type(mirror, flavor):
    create_wide(mirror, "t", EDGES | (MYSQL_EDGES if flavor == "mysql" else MARIADB_EDGES))

    for _ in each_path(mirror):
        mirror.assert_equal()

    mirror.assert_types("t")
    assert mirror.quarantine() == []


@pytest.mark.variant
@both_flavors
def test_verify_agrees_on_the_edges(mirror, flavor):
    create_wide(mirror, "t", EDGES | (MYSQL_EDGES if flavor == "mysql" else MARIADB_EDGES))

    for _ in each_path(mirror):
        mirror.verify().expect_success()


@pytest.mark.variant
def test_spark_reads_them_too(mirror, spark_reader):
    create_wide(mirror, "t", EDGES | MYSQL_EDGES)

    for _ in each_path(mirror):
        mirror.assert_equal(readers=[spark_reader])


@mysql_in_soak
def test_what_no_column_holds_is_null_or_replaced_and_its_original_is_kept(mirror):
    days = ["0000-00-00", "2020-00-05", "2020-05-00", "2023-02-31"]
    moments = ["0000-00-00 00:00:00.00", "2020-00-05 01:02:03.40"]
    create_list(mirror, "d", "date not null", *map(repr, days))
    create_list(mirror, "dt", "datetime(2)", *map(repr, moments))
    create_list(mirror, "ts", "timestamp(2) null", "0")
    create_list(mirror, "x", "varchar(9) charset cp1250", "x'41819a'")

    for path in each_path(mirror):
        assert [values(mirror, t) for t in ("d", "dt", "ts")] == [[None] * 4, [None] * 2, [None]]
        assert values(mirror, "x") == ["A\ufffdš"]
        assert rejects(mirror, path) == [
            *(("d", number, "v", day.encode()) for number, day in enumerate(days, 1)),
            *(("dt", number, "v", moment.encode()) for number, moment in enumerate(moments, 1)),
            ("ts", 1, "v", moments[0].encode()),
            ("x", 1, "v", b"A\x81\x9a"),
        ]


@pytest.mark.variant
@both_flavors
def test_generated_invisible_and_hidden_columns(mirror, flavor):
    mirror.execute(
        """create table t (id int, n int invisible default 7, s int as (id + 1) stored,
               v varchar(30) as (concat('é', id)), b blob as (repeat(id, 5000)), note text,
               f float as (id / 3), w bit(9) as (id % 500), key (v))""",
        "insert into t (id, note) values (1, 'a'), (2, null)",
    )
    if flavor == "mysql":
        mirror.execute(
            "alter table t add key ((id * 2)), add key (b(4))",
            "set sql_generate_invisible_primary_key = on",
            "create table unkeyed (id int)",
        )
    else:
        mirror.execute(
            "alter table t add unique (note)",
            "create table unkeyed (id int not null, unique (id) using hash)",
        )
    mirror.execute("alter table t add last int default 3", "insert into unkeyed values (1), (2)")

    for _ in each_path(mirror):
        mirror.assert_equal()

    mirror.execute(
        "update t set n = 8",
        "update t, unkeyed set t.last = 4 where t.id = unkeyed.id",
        "insert into t (id) select id - 9 from unkeyed",
        "delete t from t force index (v), unkeyed where v = concat('é', unkeyed.id) and note = 'a'",
    )
    assert not mirror.catch_up().said("^copying ")


@pytest.mark.variant
@only_mariadb
def test_mariadbs_old_formats(private_mirror):
    mirror = private_mirror
    mirror.execute("set global mysql56_temporal_format = off, column_compression_zlib_wrap = on")
    mirror.execute("set column_compression_zlib_wrap = on")
    samples = {kind: SAMPLES[kind] for kind in ("time", "datetime")}
    samples["timestamp null"] = ("'2038-01-19 03:14:07'", "0")
    samples["text compressed"] = ("repeat('wrapped', 99)",)
    create_wide(mirror, "t", samples)
    create_list(mirror, "y", "year(2)", "1950", "2050", "0")
    assert "mariadb-5.3" in mirror.database.execute("show create table t")[0][1]

    for _ in each_path(mirror):
        mirror.assert_equal("t")
        assert values(mirror, "y") == [1950, 2050, 2000]


UUID = "123e4567-e89b-12d3-a456-426655440000"
OVERRIDES = [
    ("tinyint(1)", "boolean", ("0", "1", "2"), [False, True, True], {3: b"2"}),
    ("bit", "boolean", ("0", "1"), [False, True], {}),
    ("bit(12)", "int", ("2049",), [2049], {}),
    ("bigint unsigned", "long", (2**63 - 1, 2**63), [2**63 - 1, None], {2: b"%d" % 2**63}),
    ("int(5) zerofill", "string", ("7",), ["7"], {}),
    ("float", "string", ("0.1", "1e20"), ["0.1", "1e20"], {}),
    ("float", "decimal(5,2)", ("0.1", "0.125"), [Decimal("0.1"), Decimal("0.13")], {2: b"0.125"}),
    (
        "decimal(65,2)",
        "decimal(9,2)",
        ("1.5", "1e9"),
        [Decimal("1.5"), None],
        {2: b"1000000000.00"},
    ),
    ("date", "string", ("0", "20200005"), ["0000-00-00", "2020-00-05"], {}),
    ("timestamp(2) null", "string", ("20200102030405",), ["2020-01-02 03:04:05.00"], {}),
    ("datetime", "timestamptz", ("19700101000001",), [1_000_000], {}),
    ("datetime", "date", ("19700102", "19700102000001"), [1, 1], {2: b"1970-01-02 00:00:01"}),
    ("enum('a', 'b')", "int", ("'b'", "'c'"), [2, 0], {}),
    (f"set({ALL_MEMBERS})", "decimal(20,0)", ("'m63'",), [2**63], {}),
    ("enum('a', x'00') charset latin1", "string", ("2",), ["\0"], {}),
    ("varchar(9) charset utf16", "long", ("'12'", "'x'"), [12, None], {2: b"\0x"}),
    ("varchar(9) charset latin1", "binary", ("'é'",), [b"\xe9"], {}),
    ("varbinary(9)", "string", ("'é'", "x'ff'"), ["é", "\ufffd"], {2: b"\xff"}),
]


@pytest.mark.variant
@both_flavors
def test_overrides(mirror):
    for number, (declaration, _, literals, _, _) in enumerate(OVERRIDES):
        create_list(mirror, f"t{number:02}", declaration, *literals)
    create_list(mirror, "u", "binary(16)", f"x'{UUID.replace('-', '')}'")
    types = {f"t{number:02}": {"v": case[1]} for number, case in enumerate(OVERRIDES)}
    override(mirror, u={"v": "uuid"}, **types)

    for path in each_path(mirror):
        assert [values(mirror, table) for table in types] == [case[3] for case in OVERRIDES]
        assert list(map(str, values(mirror, "u"))) == [UUID]
        assert rejects(mirror, path) == [
            (table, row, "v", original)
            for table, case in zip(types, OVERRIDES, strict=True)
            for row, original in case[4].items()
        ]
    mirror.verify().expect_success()


@pytest.mark.variant
@both_flavors
@pytest.mark.parametrize("path", ["copy", "binlog"])
@pytest.mark.parametrize(
    ("declaration", "good", "bad", "cure"),
    [
        ("date", "20200101", "0", "string"),
        ("varchar(9) charset cp1250", "'a'", "x'81'", "binary"),
        ("varchar(9) collate cp932_bin", "x'81e0'", "x'8790'", "binary"),
        ("enum('a', '')", "2", "'neither'", "int"),
    ],
)
def test_keys_that_could_merge_stop_it_and_the_hint_cures_that(
    mirror, path, declaration, good, bad, cure
):
    mirror.execute(LENIENT, f"create table t (id {declaration} primary key)")
    mirror.execute(f"insert into t values ({good})")
    if path == "binlog":
        mirror.catch_up()
    mirror.execute(f"insert into t values ({bad})")

    mirror.start("--once").expect_failure(3, "could merge two rows", f"id: {cure}")

    override(mirror, t={"id": cure})
    if path == "binlog":
        mirror.move_out_of_warehouse("t")
    mirror.once()
    assert len(set(mirror.rows("t"))) == 2


def random_double(chance):
    """Of any bits, with few digits, or beside a power of two, where neighbours are uneven."""
    while True:
        power = math.ldexp(1, chance.randint(-1074, 1023))
        number = chance.choice(
            [
                struct.unpack("d", chance.randbytes(8))[0],
                float(f"{chance.randint(-999, 999)}e{chance.randint(-25, 25)}"),
                chance.random() * 10 ** chance.randint(-17, 18),
                chance.choice([power, math.nextafter(power, 0), math.nextafter(power, math.inf)]),
            ]
        )
        if math.isfinite(number):
            return number


def random_json(chance, depth=0):
    def text():
        return "".join(
            chance.choices('ab"\\/\0\b\t\n\x1f\x7f é€😀', k=chance.choice([0, 1, 3, 150]))
        )

    match chance.randrange(6 if depth < 4 else 4):
        case 0:
            return chance.choice([None, True, False, text()])
        case 1:
            edge = chance.choice([-1, 1]) * 2 ** chance.choice([0, 15, 16, 31, 32, 63, 64])
            return edge + chance.randint(-1, 1)
        case 2 | 3:
            return random_double(chance)
        case 4:
            return [random_json(chance, depth + 1) for _ in range(chance.randrange(6))]
    return {text(): random_json(chance, depth + 1) for _ in range(chance.randrange(6))}


@pytest.mark.parametrize("count", [300, pytest.param(40_000, marks=pytest.mark.soak)])
def test_random_json_and_reals(mirror, count):
    chance = random.Random(count)
    mirror.execute(LENIENT, "create table t (id int, j json, d double, f float)")
    for first in range(0, count, 100):
        rows = []
        for number in range(first, first + 100):
            document = [random_json(chance) for _ in range(3)]
            document += ["x" * 66_000] * (number % 100 == 0)
            rows += [number, json.dumps(document), random_double(chance), random_double(chance)]
        mirror.database.execute(f"insert into t values {','.join(['(%s,%s,%s,%s)'] * 100)}", rows)
    # The second leaves gaps in a document, as it is done in place.
    mirror.execute(
        "update t set j = json_array_append(j, '$', cast(d as decimal(65, 30)), '$', id / -7)",
        "update t set j = json_remove(j, '$[0]') where id % 2",
    )

    for _ in each_path(mirror):
        mirror.assert_equal()


@pytest.mark.variant
def test_json_that_the_server_will_not_print_fails_the_copy_with_its_cure(new_mirror):
    mirror = new_mirror(settings={"max-allowed-packet": "1M"})
    create_list(mirror, "t", "json", r"json_array(repeat('\0', 200000))")

    refused = mirror.start("--once").expect_failure(2, "JSON that the server will not send")

    mirror.execute(refused.records("error")[-1].hint.partition("run: ")[2])
    mirror.once()
    assert values(mirror, "t") == ['["' + r"\u0000" * 200000 + '"]']
    assert mirror.quarantine() == []

    mirror.execute("set global max_allowed_packet = 1048576")
    (outcome,) = verify(mirror).values()
    assert outcome["verdict"] == "undecided"
    assert "JSON that the server will not send" in str(outcome)


def codes_of(charset, longest):
    """Candidates one by one, and runs of codes that are surely well formed."""
    codecs = {"ucs2": "utf-16-be", "utf16": "utf-16-be", "utf16le": "utf-16-le"}
    codecs |= {"utf32": "utf-32-be", "utf8mb3": "utf-8", "utf8mb4": "utf-8"}
    if charset in codecs:
        end = 0x110000 if longest == 4 else 0x10000
        points = [chr(p) for p in range(end) if p != ord("?") and not 0xD800 <= p < 0xE000]
        runs = ["".join(points[at : at + 1000]) for at in range(0, len(points), 1000)]
        return [], [run.encode(codecs[charset]) for run in runs]
    codes = [bytes([byte]) for byte in range(256)]
    pairs = [code.to_bytes(2, "big") for code in range(0x8000, 0x10000)]
    codes += pairs * (longest > 1) + [b"\x8f" + pair for pair in pairs if longest == 3]
    halves = [bytes([high, digit]) for high in range(0x81, 0xFF) for digit in b"0123456789"]
    return codes, [first + first.join(halves) for first in halves if longest == 4]


def create_all_codes(mirror, table, charset, longest):
    codes, runs = codes_of(charset, longest)
    rows = ",".join(f"({n}, x'{code.hex()}')" for n, code in enumerate(codes + runs))
    text = f"convert(code using {charset})"
    mirror.execute(
        LENIENT,
        f"create table {table} (id int primary key, v text charset {charset})",
        f"create table codes (id int, code blob); insert into codes values {rows}",
        f"""insert into {table} select id, {text} from codes where cast({text} as binary) = code
            and (char_length({text}) = 1 or id >= {len(codes)})""",
        "drop table codes",
    )
    converted = mirror.database.execute(
        f"select id, cast(v as binary), convert(v using utf8mb4) from {table} order by id"
    )
    assert len(converted) >= len(runs) + min(len(codes), 128)
    has_its_own = longest > 1 and charset.startswith(("u", "gb18030")) and runs
    return [
        (
            number,
            code,
            text if code == b"?" else text.replace("?", "\ufffd"),
            code != b"?" and ("?" in text or ("\ufffd" in text and not has_its_own)),
        )
        for number, code, text in converted
    ]


@pytest.mark.soak
@both_flavors
def test_every_code_of_every_character_set(mirror):
    charsets = mirror.database.execute(
        """select character_set_name, maxlen from information_schema.character_sets
           where character_set_name <> 'binary' order by 1"""
    )
    tables = {f"t_{name}": create_all_codes(mirror, f"t_{name}", name, n) for name, n in charsets}

    for path in each_path(mirror):
        for table, rows in tables.items():
            assert values(mirror, table) == [text for _, _, text, _ in rows], table
        assert rejects(mirror, path) == sorted(
            (table, number, "v", code)
            for table, rows in tables.items()
            for number, code, _, is_lost in rows
            if is_lost
        )


@pytest.mark.variant
@only_mariadb
def test_a_collation_that_serves_several_character_sets(mirror):
    create_list(mirror, "t", "varchar(9) charset utf16 collate uca1400_ai_ci", "'😀'")

    for _ in each_path(mirror):
        mirror.assert_equal()


SHOWN = [
    ("tinyint unsigned", "255", "integer", "255"),
    ("bigint unsigned", "18446744073709551615", "numeric(20,0)", "18446744073709551615"),
    ("decimal(50,2)", "-1.5", "numeric(50,2)", "-1.50"),
    ("float", "0.1", "real", "0.1"),
    ("bit(3)", "2", "bit(3)", "010"),
    ("enum('a', 'b')", "2", "text", "b"),
    ("time(1)", "'-100:00:00'", "text", "-100:00:00.0"),
    ("datetime", "20200102", "timestamp without time zone", "2020-01-02 00:00:00"),
    ("timestamp null", "20200102", "timestamp with time zone", "2020-01-02 00:00:00+00"),
    ("binary(2)", "x'ff'", "bytea", r"\xff00"),
    ("point", "null", "bytea", None),
]
SHOWN_AS_ASKED = [
    ("tinyint(1)", "1", "boolean", "true", "boolean"),
    ("bit", "1", "boolean", "true", "boolean"),
    ("bit(4)", "9", "integer", "9", "int"),
    ("date", "0", "text", "0000-00-00", "string"),
    ("binary(16)", f"x'{UUID.replace('-', '')}'", "uuid", UUID, "uuid"),
    ("char(1) charset latin1", "'é'", "bytea", r"\xe9", "binary"),
]


@pytest.mark.variant
@both_flavors
def test_the_query_server_shows_the_nearest_types_of_postgres(mirror, flavor):
    own = (
        ("json", "'[1]'", "json", "[1]")
        if flavor == "mysql"
        else ("uuid", repr(UUID), "uuid", UUID)
    )
    for table, cases in ("t", [*SHOWN, own]), ("asked", SHOWN_AS_ASKED):
        create_wide(mirror, table, {case[0]: case[1:2] for case in cases})
    override(mirror, asked={f"c{n}": case[4] for n, case in enumerate(SHOWN_AS_ASKED)})
    mirror.once()

    with serve(mirror).connect() as session:
        for table, cases in ("t", [*SHOWN, own]), ("asked", SHOWN_AS_ASKED):
            name = f"{mirror.database.name}.{table}"
            types = session.execute(
                f"""select format_type(atttypid, atttypmod) from pg_attribute
                    where attrelid = '{name}'::regclass and attnum > 1 order by attnum"""
            )
            assert [kind for (kind,) in types] == [case[2] for case in cases]
            texts = ", ".join(f"c{number}::text" for number in range(len(cases)))
            row = session.execute(f"select {texts} from {name} where id = 0").fetchone()
            assert list(row) == [case[3] for case in cases]
