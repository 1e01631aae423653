"""Tables with structs and lists of lists: other engines, maintenance and queries."""

import json

import pytest
from pyiceberg.expressions import EqualTo, GreaterThan, IsNull

from testbed.cloud_lakes import CATALOGS, backends
from testbed.comparison import Rows, describe_difference
from testbed.evolution import assert_history
from testbed.maintaining import live_files, maintain
from testbed.query_server import serve
from testbed.table_shell import UNCHANGED, Column, TableError, key, list_of, struct_of

DEPTH_MAX = 16
ODD = 'it\'s "x"'
# No catalog would number them so.
NARROW = (
    key(1, "id", "long"),
    Column(
        20,
        "who",
        struct_of(
            Column(3, "age", "int"),
            Column(4, "home", struct_of(Column(5, ODD, "string"))),
        ),
    ),
    Column(6, "parts", list_of(7, struct_of(Column(8, "tags", list_of(9, "float"))))),
    Column(10, "grid", list_of(12, list_of(11, "int"))),
)
WIDE = (
    key(1, "id", "long"),
    Column(
        20,
        "who",
        struct_of(
            Column(3, "age", "long"),
            Column(4, "home", struct_of(Column(5, ODD, "string"), Column(21, "n", "int"))),
            Column(22, "pets", list_of(23, struct_of(Column(24, "name", "string")))),
        ),
    ),
    Column(
        6,
        "parts",
        list_of(7, struct_of(Column(25, "new", "string"), Column(8, "tags", list_of(9, "double")))),
    ),
    Column(10, "grid", list_of(12, list_of(11, "long"))),
)


def evolve(shell):
    shell.create(*NARROW)
    shell.write(
        (1, None, None, None),
        (2, {"age": None}, [], []),
        (3, {"age": 30, "home": {ODD: None}}, [None], [None]),
        (4, {"age": -4, "home": {ODD: ""}}, [{"tags": None}, {"tags": []}], [[], None, [None]]),
        (5, {"home": {ODD: "é"}}, [{"tags": [None, 1.5]}, None], [[1, 2], [3]]),
        (6, {"age": 6}, None, [[6]]),
    )
    shell.commit()

    # One commit has files of both schemas, and fills in values from files of the first.
    shell.write((7, {"age": 70}, [{"tags": [7.0]}], [[7]]))
    shell.evolve(*WIDE)
    who = {"age": 2**40, "home": {"n": 1}, "pets": [{"name": "Rex"}, None, {"name": None}]}
    shell.write((8, who, [{"new": "n", "tags": [0.1]}], [[2**40]]), (5, UNCHANGED, UNCHANGED, []))
    shell.delete(6)
    shell.commit()
    shell.ask("open")
    shell.write((9, {"pets": []}, [{"new": None}], None))
    shell.commit()


def as_pyiceberg_shows(rows):
    """It drops the validity of a list of structs, whoever wrote it, so that NULL becomes []."""

    def shown(number, who, parts, grid):
        who = who and tuple((name, value or () if name == "pets" else value) for name, value in who)
        return number, who, parts or (), grid

    return Rows(rows.columns, [shown(*row) for row in rows.rows])


def assert_current(shell, duckdb, pyiceberg):
    assert describe_difference(shell.rows, duckdb.read(shell.table)) is None
    found = as_pyiceberg_shows(pyiceberg.read(shell.table))
    assert describe_difference(as_pyiceberg_shows(shell.rows), found) is None


def session_on(mirror, shell):
    """A table that its pipeline still keeps is read at a checkpoint, and there is none."""
    shell.ask("commit", state="retired", seals=False)
    return serve(mirror).connect()


def assert_queries(session):
    rows = session.execute("select id, who, parts, grid from t order by id").fetchall()
    nobody = {"age": None, "home": None, "pets": None}
    nothing = {"new": None, "tags": None}
    pets = [{"name": "Rex"}, None, {"name": None}]
    assert rows == [
        (1, None, None, None),
        (2, nobody, [], []),
        (3, nobody | {"age": 30, "home": {ODD: None, "n": None}}, [None], [None]),
        (
            4,
            nobody | {"age": -4, "home": {ODD: "", "n": None}},
            [nothing, nothing | {"tags": []}],
            [[], None, [None]],
        ),
        (5, nobody | {"home": {ODD: "é", "n": None}}, [nothing | {"tags": [None, 1.5]}, None], []),
        (7, nobody | {"age": 70}, [nothing | {"tags": [7]}], [[7]]),
        (
            8,
            {"age": 2**40, "home": {ODD: None, "n": 1}, "pets": pets},
            [{"new": "n", "tags": [0.1]}],
            [[2**40]],
        ),
        (9, nobody | {"pets": []}, [nothing], None),
    ]
    found = session.execute("select id from t where who->'pets'->0->>'name' = 'Rex'")
    assert found.fetchall() == [(8,)]


def assert_filters(table, duckdb, pyiceberg):
    opened = pyiceberg.open(table)
    for test, sql, ids in [
        (EqualTo("who.age", -4), "who.age = -4", [4]),
        (GreaterThan("who.age", 50), "who.age > 50", [7, 8]),
        (IsNull("who.age"), "who.age is null", [1, 2, 5, 9]),
    ]:
        assert sorted(opened.scan(test).to_arrow()["id"].to_pylist()) == ids
        found = duckdb.query(f"select id from {duckdb.scan(table)} where {sql} order by id")
        assert [number for (number,) in found] == ids
    return len(list(opened.scan(GreaterThan("who.age", 100)).plan_files()))


@pytest.mark.sanitize
@backends("folder", soak=CATALOGS)
def test_members_evolve_and_are_compacted_and_served(mirror, table_shell, duckdb, pyiceberg):
    mirror.execute("create table other (id int primary key)")
    mirror.catch_up()  # maintain takes only the tables of a pipeline that has run
    shell = table_shell(
        mirror.lake, pipeline=mirror.lake.table("other").properties["walberg.owner"]
    )
    evolve(shell)
    assert_history(shell, [duckdb])
    assert_current(shell, duckdb, pyiceberg)
    assert assert_filters(shell.table, duckdb, pyiceberg) < len(pyiceberg.live_files(shell.table))
    with session_on(mirror, shell) as session:
        assert_queries(session)

    maintain(mirror, "--table", "public.t")

    assert len(live_files(shell.table)) == 1
    assert_filters(shell.table, duckdb, pyiceberg)
    assert_current(shell, duckdb, pyiceberg)


@pytest.mark.variant
def test_the_deepest_and_wide_columns_are_served(mirror, table_shell, duckdb):
    columns, row = [key(1, "id", "long")], [1]
    for every in 1, 2, DEPTH_MAX:
        kind, value, first_id = "int", 7, 100 * every
        for depth in range(1, DEPTH_MAX + 1):
            if depth % every == 0:
                kind, value = list_of(first_id + depth, kind), [value, None]
            else:
                kind, value = struct_of(Column(first_id + depth, "a", kind)), {"a": value}
        columns.append(Column(first_id, f"deep{every}", kind))
        row.append(value)
    members = [Column(10_000 + n, f"m{n}", "int") for n in range(1000)]
    shell = table_shell(mirror.lake)
    shell.create(*columns, Column(2, "wide", struct_of(*members)))
    row.append({member.name: member.id for member in members})
    shell.write(row)
    shell.commit()

    assert_history(shell, [duckdb])
    with session_on(mirror, shell) as session:
        session.execute("set statement_timeout = '20s'")
        assert session.execute("select * from t").fetchall() == [tuple(row)]


@pytest.mark.variant
def test_spark_reads_and_compacts_them(table_shell, spark_reader, duckdb):
    shell = table_shell()
    evolve(shell)
    spark, name = spark_reader.spark, spark_reader.identifier(shell.table)
    found = spark.sql(f"select id from {name} where who.age > 50").collect()
    assert sorted(row.id for row in found) == [7, 8]

    spark.sql(
        f"call {spark_reader.catalog(shell.table)}.system.rewrite_data_files("
        "table => 'public.t', options => map('rewrite-all', 'true'))"
    )
    shell.ask("open")
    shell.write(*((number, UNCHANGED, UNCHANGED, UNCHANGED) for number in (1, 2, 3, 4, 5, 8, 9)))
    shell.commit()

    assert_history(shell, [spark_reader, duckdb])


@backends("rest", soak=["glue"])
def test_a_catalog_keeps_the_ids_comments_and_names_of_members(table_shell, backend, pyiceberg):
    shell = table_shell()
    shell.create(*NARROW)
    assert shell.table.schema["fields"] == [column.json() for column in NARROW]
    mapping = [{"field-id": 20, "names": ["who"], "fields": [{"field-id": 3, "names": ["years"]}]}]
    with shell.lake.open_in_pyiceberg(shell.table).transaction() as change:
        change.update_schema().update_column(("parts", "element", "tags"), doc="kept").commit()
        change.set_properties({"schema.name-mapping.default": json.dumps(mapping)})

    shell.evolve(*WIDE)
    shell.write((1, {"age": 1, "pets": []}, [{"tags": [1.0]}], [[1]]))
    shell.commit()

    assert shell.table.schema["fields"][2]["type"]["element"]["fields"][1]["doc"] == "kept"
    mapped = pyiceberg.open(shell.table).name_mapping().root
    assert mapped[1].fields[0].names == ["age", "years"]
    assert mapped[3].fields[0].fields[0].field_id == 11
    assert_history(shell, [pyiceberg])
    if backend == "glue":
        listed = shell.lake.client.get_table(DatabaseName="public", Name="t")["Table"]
        types = [column["Type"] for column in listed["StorageDescriptor"]["Columns"]]
        assert types[2:] == ["array<struct<new:string,tags:array<double>>>", "array<array<bigint>>"]


def test_structs_that_other_engines_may_make_are_refused(table_shell):
    shell, member = table_shell(), Column(3, "a", "int")
    too_deep = "int"
    for depth in range(DEPTH_MAX + 1):
        too_deep = list_of(10 + depth, too_deep)

    for kind in (
        struct_of(),
        struct_of(Column(3, "a", "int", is_required=True)),
        struct_of(member, Column(4, "a", "int")),
        {"type": "struct", "fields": [member.json() | {"initial-default": 1}]},
        too_deep,
    ):
        with pytest.raises(TableError, match='column "c" has a type that walberg cannot write'):
            shell.create(key(1, "id", "long"), Column(2, "c", kind))
