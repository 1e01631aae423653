"""Compaction beside the stream."""

import pytest

from testbed.lake import local_path
from testbed.variants import variant

ROWS = 20_000
FILES_MAX = 40
KINDS = ["position", "vector", "equality"]


@pytest.fixture
def filled(mirror):
    mirror.options["--commit-interval"] = "5ms"
    mirror.execute(
        "create table t (id int primary key, n int, note text)",
        f"insert into t select i, 0, md5(i::text) from generate_series(1, {ROWS}) i",
    )
    return mirror


def summary(table):
    current = table.metadata["current-snapshot-id"]
    return next(s["summary"] for s in table.snapshots if s["snapshot-id"] == current)


def count_files(table):
    return sum(int(summary(table).get(f"total-{kind}-files", 0)) for kind in ("data", "delete"))


def data_files(mirror, name="t"):
    table = mirror.lake.open_in_pyiceberg(mirror.lake.table(name))
    return {
        entry.data_file.file_path: entry.data_file.record_count
        for manifest in table.current_snapshot().manifests(table.io)
        for entry in manifest.fetch_manifest_entry(table.io)
        if entry.data_file.content == 0
    }


def largest_file(mirror):
    files = data_files(mirror)
    return max(files, key=files.get)


def commit(mirror, process, statements):
    """One round."""
    before = len(process.said("^committed"))
    mirror.execute(statements)
    process.wait_for_log("^committed", before + 1)


def scatter(step):
    return (
        f"update t set n = {step} where id % 997 = {step};"
        f"delete from t where id = {step * 7};"
        f"insert into t values ({ROWS + step}, 0, 'new')"
    )


@pytest.mark.sanitize
@pytest.mark.threads
@pytest.mark.parametrize("kind", ["position", *map(variant, [*KINDS[1:], "copy-on-write"])])
def test_files_level_off(filled, kind):
    process = filled.start_streaming("--deletes", kind)
    for step in range(1, 61):
        commit(filled, process, scatter(step))
    filled.wait_until_equal(process)
    assert count_files(filled.lake.table("t")) <= FILES_MAX
    assert count_files(filled.lake.system_table("checkpoints")) <= FILES_MAX
    assert process.stop().records("warn") == []
    assert len(process.said("^streaming from")) == 1
    filled.catch_up("--deletes", kind)


@pytest.mark.soak
@pytest.mark.parametrize("backend", ["hadoop", "rest", "glue"])
@pytest.mark.parametrize("kind", KINDS)
def test_files_level_off_in_the_cloud(filled, kind):
    test_files_level_off(filled, kind)


def test_maintenance_can_be_left_to_others(filled):
    process = filled.start_streaming("--maintenance", "off")
    for step in range(1, 13):
        commit(filled, process, scatter(step))
    process.stop()
    table = filled.lake.table("t")
    assert {s["summary"]["operation"] for s in table.snapshots} <= {"append", "overwrite"}
    assert count_files(table) > 24

    # A run from cron sees to what it finds, even with no change to commit.
    filled.catch_up()
    table = filled.lake.table("t")
    assert count_files(table) < 8
    last = max(filled.checkpoints(), key=lambda row: row["checkpoint"])
    assert last["snapshot_id"] == table.metadata["current-snapshot-id"]


def begin_rewrite(mirror, *flags):
    """Returns with walberg's rewrite of the table's large file stuck at reading it."""
    mirror.once(*flags)
    mirror.execute("delete from t where id % 3 = 0")
    mirror.once(*flags)
    large = largest_file(mirror)
    stall = mirror.stall(local_path(large).name)
    stall.begin()
    process = mirror.start(*flags, environment=stall.environment)
    stall.wait_until_reached(process)
    process.wait_for_log("streaming from")
    return process, stall, large


@pytest.mark.sanitize
@pytest.mark.parametrize("kind", ["position", "vector", variant("equality")])
def test_rows_change_while_their_file_is_rewritten(filled, kind, duckdb, pyiceberg):
    process, stall, large = begin_rewrite(filled, "--deletes", kind)
    for step in range(1, 21):
        commit(filled, process, scatter(step))
    filled.wait_until_equal(process)
    stall.end()
    process.wait_until(lambda: large not in data_files(filled), "the rewrite")
    readers = [duckdb] if kind == "equality" else [duckdb, pyiceberg]
    filled.assert_equal(readers=readers)

    commit(filled, process, "update t set n = -1 where id % 5 = 0")
    filled.wait_until_equal(process)
    assert process.stop().records("warn") == []


@pytest.mark.parametrize(
    "change",
    [
        "truncate t; insert into t values (1, 1, 'only')",
        variant("alter table t drop column note, add column more int; update t set more = id"),
        variant("alter table t alter id type bigint"),
    ],
)
def test_a_table_changes_under_its_rewrite(filled, change):
    process, stall, large = begin_rewrite(filled)
    filled.execute(change)
    process.wait_for_log("^(committed|copied)")
    filled.wait_until_equal(process)
    stall.end()
    process.wait_until(lambda: large not in data_files(filled), "the rewrite")
    commit(filled, process, "update t set n = -1 where id % 5 = 1")
    filled.wait_until_equal(process)
    process.stop()
    filled.catch_up()


def test_a_rewrite_that_was_killed_is_done_again(filled):
    process, stall, large = begin_rewrite(filled)
    commit(filled, process, scatter(1))
    process.kill()
    stall.end()
    filled.catch_up()
    assert large not in data_files(filled)


def test_a_compaction_that_fails_stops_nothing(filled):
    filled.once()
    filled.execute("delete from t where id % 3 = 0")
    filled.once()
    path = local_path(largest_file(filled))
    sound = path.read_bytes()
    path.write_bytes(bytes(len(sound)))
    process = filled.start()
    process.wait_for_log(f"compacting .* tried again.*{path.name}")
    commit(filled, process, scatter(1))
    path.write_bytes(sound)
    process.wait_until(lambda: local_path(largest_file(filled)) != path, "the rewrite")
    filled.wait_until_equal(process)


@pytest.mark.variant
def test_two_pipelines_compact_the_tables_that_they_share(filled):
    filled.execute("create table u (id int primary key)")
    first = filled.start("--name", "first", "--tables", "public.t")
    second = filled.start("--name", "second", "--tables", "public.u")
    for process in first, second:
        process.wait_for_log("^copied")
    for step in range(1, 81):
        commit(filled, first, f"{scatter(step)}; insert into u values ({step})")
    filled.wait_until_equal(first)
    for process in first, second:
        assert process.stop().records("warn") == []
    rows = [(row["pipeline"], row["checkpoint"]) for row in filled.checkpoints()]
    assert len(rows) == len(set(rows))
    assert {name for name, _ in rows} == {"first", "second"}
    assert count_files(filled.lake.system_table("checkpoints")) <= FILES_MAX


@pytest.mark.soak
def test_an_idle_table_is_tidied(filled):
    process = filled.start_streaming("--deletes", "equality")
    for step in range(1, 4):
        commit(filled, process, scatter(step))
    assert int(summary(filled.lake.table("t"))["total-equality-deletes"]) > 0
    process.wait_until(
        lambda: summary(filled.lake.table("t"))["total-equality-deletes"] == "0", "tidying", 60
    )
    filled.assert_equal()


@pytest.mark.variant
def test_rounds_that_rewrite_its_files_do_not_starve_a_compaction(filled, duckdb, pyiceberg):
    """Each round rewrites the file of the one before, which has the row that is always updated."""
    process = filled.start_streaming("--deletes", "copy-on-write", "--commit-interval", "50ms")
    for step in range(1, 41):
        commit(
            filled,
            process,
            f"update t set n = {step} where id = 1; insert into t values ({ROWS + step}, 0, 'new')",
        )
    table = filled.lake.table("t")
    assert count_files(table) <= FILES_MAX // 2
    assert {s["summary"]["total-delete-files"] for s in table.snapshots} == {"0"}
    filled.wait_until_equal(process)
    filled.assert_equal(readers=[duckdb, pyiceberg])
    assert process.stop().records("warn") == []


def widen(mirror):
    """Makes the table too large for the threads of small compactions, even at two thirds."""
    mirror.execute(
        "update t set note = (select string_agg(md5(id || '.' || i), '')"
        " from generate_series(1, 30) i)"
    )


@pytest.mark.variant
@pytest.mark.parametrize("kind", ["position", "vector"])
def test_small_compactions_go_on_beside_a_large_one(filled, kind, duckdb, pyiceberg):
    widen(filled)
    process, stall, large = begin_rewrite(filled, "--deletes", kind)
    for step in range(1, 41):
        commit(filled, process, scatter(step))
    process.wait_until(lambda: len(data_files(filled)) < 20, "small compactions")
    assert large in data_files(filled)
    stall.end()
    process.wait_until(lambda: large not in data_files(filled), "the rewrite")
    commit(filled, process, "update t set n = -1 where id % 50 = 1")
    filled.wait_until_equal(process)
    filled.assert_equal(readers=[duckdb, pyiceberg])
    assert process.stop().records("warn") == []


@pytest.mark.soak
@pytest.mark.parametrize("spec", ["*=none", "*=bucket(id,2)"])
@pytest.mark.parametrize("kind", [*KINDS, "copy-on-write"])
def test_large_and_small_compactions_overlap(filled, kind, spec):
    widen(filled)
    flags = ("--deletes", kind, "--partition", spec)
    process = filled.start_streaming(*flags)
    for step in range(1, 401):
        filled.execute(
            f"update t set n = {step} where id % 101 = {step % 101};"
            f"delete from t where id = {step * 7};"
            f"insert into t values ({ROWS + step}, 0, 'new');"
            "select pg_sleep(0.01)"
        )
        if step == 200:
            process.kill()
            process = filled.start_streaming(*flags)
    assert process.stop().records("warn") == []
    filled.catch_up(*flags)


@pytest.mark.variant
@pytest.mark.parametrize(
    ("kind", "total"),
    [("position", "total-equality-deletes"), ("copy-on-write", "total-delete-files")],
)
def test_deletes_of_the_old_kind_go_at_once(filled, kind, total, pyiceberg):
    filled.once("--deletes", "equality")
    filled.execute(scatter(1))
    filled.once("--deletes", "equality")
    assert summary(filled.lake.table("t"))[total] != "0"
    process = filled.start("--deletes", kind, "--commit-interval", "2s")  # It is not idle in time.
    process.wait_until(lambda: summary(filled.lake.table("t"))[total] == "0", "them to go", 30)
    filled.assert_equal(readers=[pyiceberg])


@pytest.mark.variant
def test_a_table_is_dropped_under_its_rewrite(filled):
    filled.execute("create table u (id int primary key)")
    process, stall, large = begin_rewrite(filled)
    filled.execute("drop table t")
    process.wait_until(lambda: filled.lake.table("t").state == "retired", "its retirement")
    stall.end()
    commit(filled, process, "insert into u values (1)")
    filled.wait_until_equal(process)
    process.stop()
    assert large in data_files(filled)
