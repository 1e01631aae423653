"""Other engines read a table whose schema evolves, at each of its snapshots, on each catalog."""

import json
import operator
from decimal import Decimal

import pytest
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import StringType

from testbed.cloud_lakes import CATALOGS, backends
from testbed.comparison import plain_float
from testbed.evolution import assert_history, evolve_in_every_way
from testbed.readers import Filter
from testbed.table_shell import UNCHANGED, Column, TableError, key
from tools.cloud import faults

COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
FILTERS = [
    Filter("n", "=", -30),
    Filter("n", "<", 15),
    Filter("n", ">", 2**31),
    Filter("n", "<", 2**33),
    Filter("x", "=", plain_float(1.5)),
    Filter("x", ">", plain_float(2.0)),
    Filter("price", "=", Decimal("-3.00")),
    Filter("price", ">", Decimal("1.50")),
    Filter("a", "=", "b1"),
    Filter("b", "=", "a1"),
    Filter("c", "=", 7),
    Filter("c", "is null"),
]
ID = key(1, "id", "int")
A = Column(2, "a", "string")
B = Column(3, "b", "string")


def passes(test, value):
    if test.operator == "is null" or value is None:
        return test.operator == "is null" and value is None
    number = float.fromhex if test.column == "x" else lambda same: same
    return COMPARISONS[test.operator](number(value), number(test.value))


def assert_filters(shell, readers):
    records = shell.rows.records()
    expected = [sorted(r["id"] for r in records if passes(t, r[t.column])) for t in FILTERS]
    assert all(expected)
    for reader in readers:
        found = reader.matching_ids(shell.table, FILTERS)
        assert dict(zip(FILTERS, found, strict=True)) == dict(zip(FILTERS, expected, strict=True))


def check_every_way(shell, readers):
    evolve_in_every_way(shell, lambda: assert_filters(shell, readers))
    assert_history(shell, readers)


@backends("folder", "rest", soak=["hadoop", "glue"])
def test_duckdb_and_pyiceberg_read_every_snapshot(table_shell, duckdb, pyiceberg):
    check_every_way(table_shell(), [duckdb, pyiceberg])


@backends(soak=["folder", *CATALOGS])
def test_spark_reads_every_snapshot(table_shell, spark_reader):
    check_every_way(table_shell(), [spark_reader])


@backends(soak=["folder", "rest", "glue"])
def test_spark_compacts_an_evolved_table(table_shell, spark_reader, duckdb):
    shell = table_shell()
    shell.create(ID, A, B)
    shell.write((1, "a", "b"), (2, "a", "b"))
    shell.commit()
    spark, name = spark_reader.spark, spark_reader.identifier(shell.table)
    spark.sql(f"alter table {name} write ordered by b")
    shell.evolve(key(1, "k", "long"), Column(2, "b", "string"), Column(4, "n", "int"))
    shell.write((2, UNCHANGED, 2), (2**40, "c", 3))
    shell.commit()

    spark.sql(
        f"call {spark_reader.catalog(shell.table)}.system.rewrite_data_files("
        "table => 'public.t', options => map('rewrite-all', 'true'))"
    )
    shell.ask("open")
    shell.write((1, UNCHANGED, 1))
    shell.commit()

    assert_history(shell, [spark_reader, duckdb])


@backends("rest", "glue", soak=["folder"])
def test_a_new_table_keeps_the_ids_that_it_is_given(table_shell, duckdb, pyiceberg):
    shell = table_shell()

    reply = shell.create(key(7, "id", "long"), Column(2, "tags", "int[]"), Column(1, "a", "string"))
    assert reply == {"snapshot": 0, "ids": [7, 2, 1]}
    shell.write((1, [1, None], "a"))
    shell.commit()

    assert shell.ask("open")["ids"] == [7, 2, 1]
    assert shell.table.metadata["last-column-id"] == 102
    assert_history(shell, [duckdb, pyiceberg])


@backends("rest", soak=["folder", "glue"])
def test_the_table_records_an_id_that_only_a_file_has(table_shell):
    shell = table_shell()
    shell.create(ID, A)

    shell.evolve(ID, A, B)
    shell.write((1, "a", "b"))
    shell.evolve(ID, A)
    shell.commit()

    assert shell.table.metadata["last-column-id"] == B.id
    assert shell.table.schema["schema-id"] == shell.table.snapshots[0]["schema-id"] == 0


@backends("glue")
def test_glue_lists_the_current_columns(table_shell):
    shell = table_shell()
    shell.create(ID, A, B)

    shell.evolve(key(1, "k", "long"), Column(3, "a", "string"), Column(4, "b", "int[]"))
    shell.commit()

    listed = shell.lake.client.get_table(DatabaseName="public", Name="t")["Table"][
        "StorageDescriptor"
    ]
    assert [
        (column["Name"], column["Type"], column["Parameters"]["iceberg.field.id"])
        for column in listed["Columns"]
    ] == [("k", "bigint", "1"), ("a", "string", "3"), ("b", "array<int>", "4")]


@backends("rest", soak=["glue"])
def test_what_others_have_said_of_columns_follows_them(table_shell, duckdb, pyiceberg):
    shell = table_shell()
    shell.create(ID, A, B)
    shell.write((1, "a", "b"))
    shell.commit()
    mapping = [{"field-id": c.id, "names": [c.name]} for c in (ID, A, B)]
    with shell.lake.open_in_pyiceberg(shell.table).transaction() as change:
        change.update_schema().update_column("a", doc="kept").commit()
        change.update_sort_order().asc("b", IdentityTransform()).commit()
        change.set_properties(
            {
                "schema.name-mapping.default": json.dumps(mapping),
                "write.metadata.metrics.column.a": "full",
                "write.metadata.metrics.column.b": "none",
            }
        )

    shell.evolve(key(1, "k", "int"), Column(2, "b", "string"), Column(4, "tags", "int[]"))
    shell.write((2, "c", [1]))
    shell.commit()

    table = shell.table
    assert table.schema["fields"][1]["doc"] == "kept"
    assert table.metadata["default-sort-order-id"] == 0
    assert {k: v for k, v in table.properties.items() if ".column." in k} == {
        "write.metadata.metrics.column.b": "full"
    }
    assert json.loads(table.properties["schema.name-mapping.default"]) == [
        {"field-id": 1, "names": ["k", "id"]},
        {"field-id": 2, "names": ["b", "a"]},
        {"field-id": 4, "names": ["tags"], "fields": [{"field-id": 104, "names": ["element"]}]},
    ]
    assert_history(shell, [duckdb, pyiceberg])


@backends("rest", soak=["glue"])
def test_changes_that_another_engine_has_undone(table_shell, pyiceberg):
    shell = table_shell()
    shell.create(ID, A)
    theirs = shell.lake.open_in_pyiceberg(shell.table)
    theirs.update_schema().rename_column("a", "z").commit()
    theirs.update_schema().rename_column("z", "a").commit()

    shell.evolve(ID, Column(2, "b", "string"))
    shell.write((1, "b"))
    shell.commit()
    assert_history(shell, [pyiceberg])

    theirs.refresh().update_schema().add_column("z", StringType()).commit()
    theirs.update_schema().delete_column("z").commit()
    shell.evolve(ID, Column(2, "b", "string"), Column(3, "n", "int"))
    with pytest.raises(TableError, match=r"^retry: .*another engine has used field ids"):
        shell.commit()


@backends("rest", soak=["glue"])
def test_a_change_of_schema_whose_reply_is_lost_is_made_once(
    table_shell, backend, new_cloud_lake, new_fault_proxy, pyiceberg
):
    lake = new_cloud_lake(backend)
    proxy = new_fault_proxy(*lake.services["catalog"])
    shell = table_shell(lake, proxy.url)
    shell.create(ID, A)

    for columns in [(ID, A, B), (ID, A)]:
        rule = proxy.add(faults.lose_reply(), lambda request: lake.is_commit(request, "t"), times=1)
        shell.evolve(*columns)
        shell.commit()
        assert rule.hits == 1
    shell.write((1, "a"))
    shell.commit()

    assert len(shell.table.metadata["schemas"]) == 2
    assert shell.table.snapshot_ids == list(shell.history)
    assert_history(shell, [pyiceberg])
