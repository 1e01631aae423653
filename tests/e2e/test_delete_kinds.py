"""What each kind of delete writes, reads and costs."""

import pytest

from testbed.arranging import KINDS, can_read
from testbed.readers import Filter
from testbed.variants import variant
from testbed.workloads import create_accounts, create_documents, insert_documents

POSITION_DELETES, EQUALITY_DELETES = 1, 2


def files(pyiceberg, table):
    """The live files' entries."""
    opened = pyiceberg.open(table)
    manifests = opened.current_snapshot().manifests(opened.io)
    return [e.data_file for m in manifests for e in m.fetch_manifest_entry(opened.io)]


def delete_files(pyiceberg, table):
    return {(f.content, f.file_format.name) for f in files(pyiceberg, table) if f.content}


def assert_equal(mirror, name, readers):
    table = mirror.lake.table(name)
    mirror.assert_equal(name, readers=[reader for reader in readers if can_read(reader, table)])


@pytest.mark.parametrize(
    ("kind", "version", "written"),
    [
        variant("position", 2, {(POSITION_DELETES, "PARQUET")}),
        ("vector", 3, {(POSITION_DELETES, "PUFFIN")}),
        ("equality", 2, {(EQUALITY_DELETES, "PARQUET")}),
        variant("copy-on-write", 2, set()),
    ],
)
def test_each_kind_writes_its_own_files(mirror, all_readers, pyiceberg, kind, version, written):
    mirror.execute(create_accounts())
    flags = ("--deletes", kind, "--partition", "*=truncate(id,40)", "--maintenance", "off")
    mirror.once(*flags)
    mirror.execute(
        "update accounts set id = id + 1000 where id < 5; delete from accounts where id % 9 = 0"
    )

    mirror.once(*flags)

    table = mirror.lake.table("accounts")
    assert table.metadata["format-version"] == version
    assert delete_files(pyiceberg, table) == written
    assert_equal(mirror, "accounts", all_readers)


@pytest.mark.variant
@pytest.mark.parametrize("kind", KINDS)
def test_large_values_that_are_not_sent_again_survive_moves_and_compaction(
    mirror, all_readers, kind
):
    spec = "bucket(id,2)" if kind == "equality" else "n,truncate(body,1)"
    mirror.options |= {"--deletes": kind, "--partition": f"*={spec}"}
    mirror.execute(create_documents(), insert_documents(1, 12))
    mirror.once()

    for step in range(4):
        mirror.execute(
            f"update documents set n = n + 1 where id % 4 <> {step}",
            "update documents set id = id + 101 where id = (select min(id) from documents)",
        )
        mirror.once()
        assert_equal(mirror, "documents", all_readers)
        if step % 2 == 0:
            mirror.maintain().expect_success()
            assert mirror.lake.table("documents").compactions or kind == "copy-on-write"
        if step == 2:
            mirror.delete_cache()


def test_equality_deletes_read_no_data_file(mirror, tmp_path):
    mirror.execute(create_accounts())
    flags = ("--deletes", "equality", "--maintenance", "off")
    mirror.once(*flags)
    earlier = [file.name for file in mirror.lake.table("accounts").folder.rglob("*.parquet")]
    mirror.execute(
        "update accounts set balance = 1 where id < 9; delete from accounts where id = 9"
    )
    mirror.delete_cache()

    mirror.once(*flags, environment={"STORE_TRACE": str(tmp_path / "trace")})

    trace = (tmp_path / "trace").read_text()
    assert earlier
    assert "/accounts/data/" in trace
    assert [name for name in earlier if name in trace] == []
    mirror.assert_equal()


@pytest.mark.variant
def test_tables_whose_rows_no_key_can_name_get_position_deletes(mirror, pyiceberg):
    mirror.execute(
        """create table keyless as select generate_series(1, 9) id;
           alter table keyless replica identity full;
           create table floating as select generate_series(1, 9)::float8 id;
           alter table floating add primary key (id)"""
    )
    flags = ("--deletes", "equality", "--maintenance", "off")
    first = mirror.once(*flags)
    mirror.execute("delete from keyless where id = 2; delete from floating where id = 2")

    mirror.catch_up(*flags)

    for name in ("keyless", "floating"):
        assert first.said(f"public.{name} gets position deletes")
        assert delete_files(pyiceberg, mirror.lake.table(name)) == {(POSITION_DELETES, "PARQUET")}


@pytest.mark.variant
def test_copy_on_write_rewrites_only_the_files_that_it_touches(mirror, pyiceberg):
    mirror.execute(create_accounts())
    flags = ("--deletes", "copy-on-write", "--maintenance", "off")
    mirror.once(*flags)
    untouched = set(pyiceberg.live_files(mirror.lake.table("accounts")))
    mirror.execute("insert into accounts select generate_series(101, 200)")
    mirror.once(*flags)
    before = set(pyiceberg.live_files(mirror.lake.table("accounts")))
    mirror.execute("update accounts set balance = 1 where id = 150")

    mirror.catch_up(*flags)

    assert before & set(pyiceberg.live_files(mirror.lake.table("accounts"))) == untouched


@pytest.mark.variant
@pytest.mark.parametrize("first", KINDS)
def test_a_table_moves_from_one_kind_to_every_other(mirror, all_readers, first):
    mirror.execute(create_accounts())
    mirror.once("--deletes", first)
    others = [kind for kind in KINDS if kind != first]

    for step, kind in enumerate(k for other in others for k in (first, other)):
        mirror.execute(
            f"update accounts set balance = {step} where id % 7 = {step}",
            f"delete from accounts where id % 31 = {step}",
        )
        assert not mirror.once("--deletes", kind, "--maintenance", "off").said("^copying")
        assert_equal(mirror, "accounts", all_readers)
    mirror.verify().expect_success()


@pytest.mark.variant
def test_a_table_does_not_go_back_from_format_3(mirror, pyiceberg):
    mirror.execute(create_accounts())
    mirror.once("--deletes", "vector")
    mirror.execute("delete from accounts where id = 1")

    assert mirror.catch_up("--maintenance", "off").said("cannot go back from format 3", "warn")

    assert delete_files(pyiceberg, mirror.lake.table("accounts")) == {(POSITION_DELETES, "PUFFIN")}
    assert not mirror.once().said("arranged anew")


@pytest.mark.variant
def test_compaction_keeps_each_rows_lineage(mirror, spark_reader):
    def lineage():
        name = spark_reader.identifier(mirror.lake.table("accounts"))
        query = f"select id, _row_id, _last_updated_sequence_number from {name}"
        return {row[0]: row[1:] for row in spark_reader.spark.sql(query).collect()}

    mirror.execute(create_accounts())
    flags = ("--deletes", "vector", "--sort", "*=note", "--maintenance", "off")
    mirror.once(*flags)
    for step in range(1, 3):
        mirror.execute(
            f"insert into accounts values (-{step}); delete from accounts where id % 9 = {step}"
        )
        mirror.once(*flags)
        before = lineage()

        mirror.maintain().expect_success()

        assert len(mirror.lake.table("accounts").compactions) >= step
        assert lineage() == before
        assert len({row_id for row_id, _ in before.values()} - {None}) == len(before)
    mirror.execute("update accounts set balance = 1 where id = 9")
    mirror.once(*flags)
    assert lineage()[9][0] > max(row_id for row_id, _ in before.values())


@pytest.mark.variant
def test_compaction_sorts_so_that_readers_skip_files(mirror, pyiceberg):
    mirror.execute(create_accounts(rows=20_000))
    mirror.once("--sort", "*=note desc", "--target-file-size", "64KiB", "--maintenance", "off")
    note = Filter("note", "=", mirror.database.value("select note from accounts where id = 7"))

    mirror.maintain().expect_success()

    table = mirror.lake.table("accounts")
    assert len(pyiceberg.live_files(table)) > 4
    assert pyiceberg.planned_files(table, note) == 1
    mirror.assert_equal()
