"""Every type arrives exactly, by the first copy and by the stream."""

import pytest

from testbed import type_samples
from testbed.servers import every_version, other_versions_in_soak
from testbed.type_samples import WideTable


@pytest.fixture
def wide(mirror, postgres_version):
    mirror.execute(type_samples.DEFINITIONS)
    return WideTable(type_samples.available(type_samples.ALL, postgres_version))


def copy_and_stream(mirror, wide):
    mirror.execute(wide.create("copied"), wide.create("streamed"), wide.insert("copied"))
    mirror.once()
    mirror.execute(wide.insert("streamed"))
    mirror.once()


@other_versions_in_soak
def test_every_reader_returns_every_type_exactly(mirror, wide, all_readers):
    copy_and_stream(mirror, wide)

    mirror.assert_types("copied")
    mirror.assert_types("streamed")
    mirror.assert_equal(readers=all_readers)
    assert mirror.quarantine() == []


@pytest.mark.sanitize
@every_version
def test_the_databases_display_settings_change_nothing(mirror, wide):
    for setting in (
        "datestyle = 'SQL, DMY'",
        "intervalstyle = sql_standard",
        "timezone = 'Asia/Kolkata'",
        "extra_float_digits = -5",
        "bytea_output = escape",
        "client_encoding = LATIN1",
        "standard_conforming_strings = off",
        "search_path = ''",
        "default_transaction_isolation = serializable",
    ):
        mirror.execute(f"alter database {mirror.database.name} set {setting}")

    copy_and_stream(mirror, wide)

    mirror.assert_equal()


@pytest.mark.sanitize
def test_rows_of_every_type_can_be_updated_and_deleted(mirror, wide):
    copy_and_stream(mirror, wide)

    for table in ("copied", "streamed"):
        mirror.execute(f"update {table} set id = id + 100", f"delete from {table} where id % 3 = 0")

    mirror.catch_up()


@pytest.mark.sanitize
@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_a_row_without_a_key_is_found_by_its_values_of_every_type(mirror, wide, cache):
    mirror.execute(
        wide.create("t", key=""), "alter table t replica identity full", wide.insert("t")
    )
    mirror.once()
    mirror.execute(wide.insert("t"), wide.insert("t"))
    mirror.once()
    if cache == "deleted":
        mirror.delete_cache()

    # Every copy of an even row goes, so the copied row and the streamed ones must all be found.
    mirror.execute(
        "delete from t where id % 2 = 0",
        "delete from t where ctid in (select min(ctid) from t group by id)",
    )

    mirror.catch_up()


@pytest.mark.sanitize
@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_each_type_works_as_a_key(mirror, cache):
    keys = [
        sample
        for sample in type_samples.ALL
        if sample in type_samples.ORDERED
        or sample.column in ("numeric", "uuid", "time", "interval", "padded", "mood", "int_list")
    ]
    mirror.execute(type_samples.DEFINITIONS)
    for sample in keys:
        # An infinity shares its stored value with a finite time, so it is a subject of its own.
        values = [value for value in sample.values if not value.endswith("infinity")]
        rows = ", ".join(f"({type_samples.cast(sample, v)}, {n})" for n, v in enumerate(values))
        mirror.execute(
            f"create table by_{sample.column} (key {sample.declaration} primary key, n int)",
            f"insert into by_{sample.column} values {rows} on conflict do nothing",
        )
    mirror.once()
    if cache == "deleted":
        mirror.delete_cache()

    for sample in keys:
        mirror.execute(
            f"update by_{sample.column} set n = n + 100",
            f"delete from by_{sample.column} where n = 101",
        )

    mirror.catch_up()


def test_only_key_columns_are_required(mirror):
    mirror.execute("create table t (a int, b text not null, c text, d int, primary key (c, a))")

    mirror.once()

    table = mirror.lake.table("t")
    assert {field["name"] for field in table.schema["fields"] if field["required"]} == {"a", "c"}
    assert table.key == {"a", "c"}
    assert table.metadata["format-version"] == 2


@pytest.mark.sanitize
def test_a_table_with_the_most_columns_that_postgres_allows(mirror):
    columns = ", ".join(f"c{number} int2 default {number}" for number in range(1, 1600))
    mirror.execute(
        f"create table t (id int primary key, {columns})", "insert into t values (1), (2)"
    )
    mirror.once()

    mirror.execute("insert into t values (3)", "update t set c1599 = null where id = 1")

    mirror.catch_up()
