"""What a crash between the commits of a round leaves, and tables that a start does not find."""

import contextlib
import shutil
import time

import pytest

from testbed.change_logs import ChangeLog
from testbed.changefeed import Changefeed
from testbed.envelopes import PostgresSource

pytestmark = pytest.mark.variant

COLUMNS = {"id": "int64", "note": "string"}


def rows(table, *ids):
    return [message for n in ids for message in table.insert({"id": n, "note": str(n)})]


def ids_of(stream, table="public.t"):
    return [row[0] for row in stream.rows(table)]


@contextlib.contextmanager
def losing_commits(stream, *mirrors):
    """Leaves the lake as a crash would, before the commits to those and to the checkpoints."""
    tables = [stream.lake.system_table("checkpoints"), *map(stream.lake.table, mirrors)]
    kept = {table.folder: stream.folder / f"kept-{n}" for n, table in enumerate(tables)}
    for folder, copy in kept.items():
        shutil.copytree(folder, copy)
    yield
    for folder, copy in kept.items():
        shutil.rmtree(folder)
        copy.rename(folder)
    stream.delete_cache()


@contextlib.contextmanager
def unreadable(stream, table):
    files = {
        file: file.read_bytes()
        for file in (stream.lake.table(table).folder / "metadata").glob("*.metadata.json")
    }
    for file in files:
        file.write_text("{")
    yield
    for file, contents in files.items():
        file.write_bytes(contents)


@contextlib.contextmanager
def unwritable(stream, table):
    data = stream.lake.table(table).folder / "data"
    away = data.rename(data.with_name("away"))
    data.touch()
    yield
    data.unlink()
    away.rename(data)


def test_a_log_that_is_ahead_by_a_column_needs_no_history(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.options["--mode"] = "both"
    stream.send(rows(t, 1))
    stream.once()
    stream.delete_records("public.t", before=1)
    stream.send(rows(t, 2))
    t.columns["more"] = "int32"
    stream.send(t.insert({"id": 3, "note": "3", "more": 30}))
    with losing_commits(stream, "public.t"):
        stream.once()

    stream.send(t.insert({"id": 4, "note": "4", "more": 40}))
    stream.once()
    stream.once()
    assert stream.rows("public.t") == [(1, "1", None), (2, "2", None), (3, "3", 30), (4, "4", 40)]
    log = ChangeLog(stream, "public.t")
    assert log.listed("id", "more") == [("I", 1, None), ("I", 2, None), ("I", 3, 30), ("I", 4, 40)]
    assert list(log.table.types)[-3:] == ["id", "note", "more"]


@pytest.mark.parametrize("reads_drop", [True, False])
def test_a_log_that_is_ahead_by_a_new_table_needs_no_history(stream, reads_drop):
    feed = Changefeed(stream)
    stream.options["--mode"] = "both"
    t = feed.table("t", {"id": "int"})
    feed.commit(t.insert(1))
    feed.watermark()
    stream.once()
    stream.delete_records("feed", before=1)
    if reads_drop:
        t.ddl("DROP TABLE t")
    t.create()
    feed.commit(t.insert(2))
    feed.watermark()
    with losing_commits(stream, "zoo.t"):
        stream.once()

    stream.once()
    assert stream.rows("zoo.t") == ChangeLog(stream, "zoo.t").replayed().rows == [(2,)]


def test_resync_gives_a_log_that_is_ahead_its_whole_history(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.options["--mode"] = "both"
    stream.send(rows(t, 1))
    stream.once()
    stream.send(rows(t, 2))
    with losing_commits(stream, "public.t"):
        stream.once()

    stream.resync("--all").expect_success()
    assert [entry["id"] for entry in ChangeLog(stream, "public.t").since_last_cut()] == [None, 1, 2]


@pytest.mark.parametrize("is_recalled", [True, False])
def test_a_table_that_is_past_the_end_of_its_topic_is_a_gap(stream, is_recalled):
    t = PostgresSource().table("t", COLUMNS)
    stream.create_topics("public.t", partitions=2)
    same = {"partition": 0, "timestamp": int(time.time()) * 1000}
    stream.send(rows(t, 1), **same)
    stream.once()
    stream.send(rows(t, 2, 3), partition=1)
    with losing_commits(stream):
        stream.once()
    if not is_recalled:
        stream.options["--system-namespace"] = "other"
    stream.delete_topic("public.t")
    stream.create_topics("public.t", partitions=2)
    stream.send(rows(t, 7), **same)
    stream.send(rows(t, 8), partition=1)

    stream.start("--once").expect_failure(3, "made anew", "--on-gap copy")
    stream.once("--on-gap", "copy")
    assert ids_of(stream) == [7, 8]


def test_half_a_renewal_empties_no_table_unasked(stream):
    source = PostgresSource()
    t, quiet = source.table("t", COLUMNS), source.table("quiet", COLUMNS)

    def send(messages):
        stream.send([message._replace(topic="all") for message in messages])

    send(rows(t, 1) + rows(quiet, 1))
    stream.once()
    stream.delete_topic("all")
    send(rows(t, 2))
    with losing_commits(stream):
        stream.once("--on-gap", "skip")

    stream.start("--once").expect_failure(3, "made anew", "--on-gap skip")
    stream.once("--on-gap", "skip")
    assert (ids_of(stream), ids_of(stream, "public.quiet")) == ([1, 2], [1])


def test_a_table_that_stops_at_its_first_message_loses_nothing(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(rows(t, 1))
    stream.configure({"table-options": {"public.t": {"key": ["di"]}}})
    stream.start("--once").expect_failure(3, "public.t cannot go past")
    stream.configure({"table-options": {"public.t": {"key": ["id"]}}})
    stream.send(rows(t, 2))
    stream.once()
    assert ids_of(stream) == [1, 2]


@pytest.mark.parametrize("change", ["tombstone", "ddl"])
def test_a_table_that_cannot_be_read_misses_no_change(stream, change):
    if change == "ddl":
        feed = Changefeed(stream)
        name, t = "zoo.t", feed.table("t", {"id": "int"})
        feed.commit(t.insert(1))
        feed.watermark()
        stream.once()
        t.ddl("TRUNCATE TABLE t")
        feed.watermark()
    else:
        name = "public.t"
        stream.produce(name, {"id": 1}, key={"id": 1})
        stream.once()
        stream.produce(name, None, key={"id": 1})
    with unreadable(stream, name):
        stream.start("--once").wait()
    stream.once()
    assert stream.rows(name) == []


def test_a_table_that_cannot_be_rebuilt_yet_stops_no_other(stream):
    source = PostgresSource()
    t, other = source.table("t", COLUMNS), source.table("other", COLUMNS)
    stream.send(rows(t, 1, 2), rows(other, 1))
    stream.once()
    stream.delete_topic("public.t")
    stream.send(rows(t, 7), rows(other, 2))
    with unwritable(stream, "public.t"):
        sync = stream.start("--on-gap", "copy")
        sync.wait_for_log("public.t is behind")
        stream.send(rows(other, 3))
        stream.wait_for_rows(sync, "public.other", [(1, "1"), (2, "2"), (3, "3")])
        assert len(sync.said("streaming from")) < 10
    stream.wait_for_rows(sync, "public.t", [(7, "7")])


def test_a_log_that_is_ahead_by_a_type_keeps_each_value(stream):
    t = PostgresSource().table("t", {"id": "int64", "n": "int32", "gone": "int32"})
    stream.options["--mode"] = "both"
    stream.send(t.insert({"id": 1, "n": 1, "gone": 1}))
    stream.once()
    stream.delete_records("public.t", before=1)
    stream.send(t.insert({"id": 2, "n": 2, "gone": 2}))
    t.columns = {"id": "int64", "n": "string"}
    stream.send(t.insert({"id": 3, "n": "c"}))
    with losing_commits(stream, "public.t"):
        stream.once()
    before = ChangeLog(stream, "public.t").entries

    stream.send(t.insert({"id": 4, "n": "d"}))
    stream.once()
    stream.once()
    assert [row[:2] for row in stream.rows("public.t")] == [(1, "1"), (2, "2"), (3, "c"), (4, "d")]
    *after, last = ChangeLog(stream, "public.t").entries
    assert [{name: entry[name] for name in before[0]} for entry in after] == before
    assert last["n"] == "d"
