"""Offsets live in the lake: where a pipeline begins, and how it goes on."""

import datetime
import random
import time

import pytest

from testbed.change_logs import ChangeLog
from testbed.envelopes import PostgresSource
from testbed.query_server import run_on_lake

COLUMNS = {"id": "int64", "note": "string"}


def notes(table, *ids, note="a"):
    return [message for n in ids for message in table.insert({"id": n, "note": note})]


def ids_of(stream, table="public.t"):
    return [row[0] for row in stream.rows(table)]


@pytest.mark.sanitize
def test_it_goes_on_from_the_lake_whatever_the_group_says(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.options["--mode"] = "both"
    stream.send(t.read({"id": 1, "note": "a"}), notes(t, 2, 3))
    stream.produce("public.t", b"\xffnot JSON")
    stream.once()
    assert stream.group_offsets("public.t") == {0: 4}
    stream.client.admin.delete_consumer_groups([stream.name])[stream.name].result()

    stream.send(t.update({"id": 2, "note": "b"}), t.delete({"id": 3}))
    stream.delete_cache()
    stream.once()
    assert stream.rows("public.t") == [(1, "a"), (2, "b")]
    assert ChangeLog(stream, "public.t").listed("id") == [
        ("R", 1),
        ("I", 2),
        ("I", 3),
        ("U", 2),
        ("D", 3),
    ]
    (record,) = stream.quarantine()
    assert record["position"] == f"{stream.topic('public.t')}:0=3"
    assert "partition 0, offset 3" in record["reason"]
    assert record["original"] == b"\xffnot JSON"
    answer = run_on_lake(stream, "query", "--csv", "-c", "select max(note) from public.t")
    assert answer.expect_success().stdout.split() == ["max", "b"]


def test_new_topics_and_partitions_are_read_from_their_start(stream):
    source = PostgresSource()
    t, late = source.table("t", COLUMNS), source.table("late", COLUMNS)
    stream.send(notes(t, 1))
    sync = stream.start("--start-position", "latest")
    sync.wait_for_log("streaming from")
    stream.send(notes(t, 2), notes(late, 1))
    stream.add_partitions("public.t", 2)
    stream.send(notes(t, 3), partition=1)
    stream.wait_for_rows(sync, "public.t", [(2, "a"), (3, "a")])
    stream.wait_for_rows(sync, "public.late", [(1, "a")])
    sync.stop()
    assert not sync.records("warn")


@pytest.mark.parametrize("form", ["time", pytest.param("offsets", marks=pytest.mark.variant)])
def test_a_start_position_counts_only_for_the_first_start(stream, form):
    t = PostgresSource().table("t", COLUMNS)
    now_ms = int(time.time()) * 1000
    for n in (1, 2, 3):
        stream.send(notes(t, n), timestamp=now_ms - (4 - n) * 60_000)
    moment = datetime.datetime.fromtimestamp(now_ms / 1000 - 150, datetime.UTC)
    start = moment.isoformat() if form == "time" else f"{stream.topic('public.t')}:0=0"
    stream.once("--start-position", start)
    assert ids_of(stream) == [2, 3]
    stream.send(notes(t, 4))
    stream.once("--start-position", "latest")
    assert ids_of(stream) == [2, 3, 4]


@pytest.mark.parametrize(
    ("start", "cause"),
    [("yesterday", "cannot be read"), ("463267587686400003", "only canal-json")],
)
def test_a_start_position_that_makes_no_sense_is_refused(stream, start, cause):
    stream.start("--once", "--start-position", start).expect_failure(2, cause, "latest")


@pytest.mark.variant
def test_latest_is_kept_although_no_table_has_begun(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(notes(t, 1))
    stream.once("--start-position", "latest")
    stream.send(notes(t, 2))
    stream.once("--start-position", "latest")
    assert ids_of(stream) == [2]


@pytest.mark.variant
def test_bad_records_fail_stops_at_the_message(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(notes(t, 1))
    stream.produce("public.t", "{")
    stream.send(notes(t, 2))
    failing = stream.start("--once", "--bad-records", "fail")
    failing.expect_failure(3, "partition 0, offset 1", "--bad-records")
    stream.once()
    assert ids_of(stream) == [1, 2]
    assert len(stream.quarantine()) == 1


@pytest.mark.variant
def test_a_table_that_was_left_out_is_rebuilt_when_it_is_selected(stream):
    source = PostgresSource()
    t, other = source.table("t", COLUMNS), source.table("other", COLUMNS)
    stream.send(notes(t, 1), notes(other, 1))
    stream.once("--tables", "public.t")
    assert set(stream.lake.mirrors()) == {("public", "t")}

    stream.send(notes(t, 2), notes(other, 2))
    stream.once("--exclude-tables", "public.t")
    assert ids_of(stream, "public.other") == [1, 2]
    assert stream.lake.table("public.t").state == "retired"

    stream.send(notes(t, 3))
    stream.once()
    assert ids_of(stream) == [1, 2, 3]


@pytest.mark.variant
def test_a_table_that_was_taken_out_of_the_lake_is_rebuilt(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(notes(t, 1))
    stream.once()
    stream.move_out_of_warehouse("public.t")
    stream.send(notes(t, 2))
    stream.once()
    assert ids_of(stream) == [1, 2]


@pytest.mark.variant
def test_a_new_change_log_gets_the_whole_topic(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(notes(t, 1), t.update({"id": 1, "note": "b"}))
    stream.once()
    stream.once("--mode", "both")
    assert stream.rows("public.t") == [(1, "b")]
    assert ChangeLog(stream, "public.t").listed("note") == [("I", "a"), ("U", "b")]


@pytest.mark.variant
def test_two_topics_cannot_feed_one_table(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.send(notes(t, 1))
    stream.once()
    stream.send([message._replace(topic="other.t") for message in notes(t, 2)])
    stream.start("--once").expect_failure(3, "have changes for public.t", "--namespace")
    assert ids_of(stream) == [1]


@pytest.mark.variant
def test_a_table_that_cannot_go_on_stops_no_other(stream):
    source = PostgresSource()
    t, other = source.table("t", COLUMNS), source.table("other", COLUMNS)
    stream.send(notes(t, 1), notes(other, 1))
    stream.once()
    t.key = ["note"]
    stream.send(notes(t, 2, note="b"), notes(other, 2))
    stream.start("--once").expect_failure(3, "public.t cannot go past")
    assert (ids_of(stream), ids_of(stream, "public.other")) == ([1], [1, 2])
    assert stream.group_offsets("public.t") == {0: 1}

    stream.configure({"table-options": {"public.t": {"key": ["id"]}}})
    stream.once()
    assert ids_of(stream) == [1, 2]


@pytest.mark.variant
def test_a_table_that_cannot_be_written_catches_up_from_its_topic(stream):
    source = PostgresSource()
    t, other = source.table("t", COLUMNS), source.table("other", COLUMNS)
    stream.send(notes(t, 1), notes(other, 1))
    stream.once()
    data = stream.lake.table("public.t").folder / "data"
    away = data.rename(data.with_name("away"))
    data.touch()
    sync = stream.start()
    stream.send(notes(t, 2))
    sync.wait_for_log("public.t is behind")
    stream.send(t.insert({"id": 3, "note": [1]}), notes(other, 2))
    stream.produce("public.other", "bad")
    stream.wait_for_rows(sync, "public.other", [(1, "a"), (2, "a")])
    sync.wait_until(stream.quarantine, "the bad message")
    data.unlink()
    away.rename(data)
    stream.wait_for_rows(sync, "public.t", [(1, "a"), (2, "a"), (3, "[1]")])
    assert not sync.said("rebuilding")
    assert {record["column_name"] for record in stream.quarantine()} == {None, "note"}


@pytest.mark.parametrize(
    ("backend", "kills"),
    [
        ("folder", 4),
        pytest.param("folder", 60, marks=pytest.mark.soak),
        pytest.param("rest", 15, marks=pytest.mark.soak),
        pytest.param("hadoop", 15, marks=pytest.mark.soak),
    ],
)
def test_kills_double_nothing_and_lose_nothing(stream, kills):
    """Keyless rows, log entries and quarantine records would each show a second delivery."""
    dice = random.Random(kills)
    source = PostgresSource()
    tables = [source.table(f"t{n}", COLUMNS, key=()) for n in range(3)]
    stream.create_topics(*[table.topic for table in tables], partitions=3)
    stream.options |= {"--mode": "both", "--commit-interval": "20ms"}
    stream.source_options["session.timeout.ms"] = 600
    stream.source_options["heartbeat.interval.ms"] = 100
    sent = {table.topic: [] for table in tables}
    bad_count = 0
    for _ in range(kills):
        sync = stream.start()
        sync.wait_for_log("streaming from")
        for _ in range(dice.randrange(2, 12)):
            for table in tables:
                ids = range(len(sent[table.topic]), len(sent[table.topic]) + 5)
                stream.send(notes(table, *ids), source.commit(), partition=dice.randrange(3))
                sent[table.topic] += ids
            stream.produce(dice.choice(tables).topic, f"bad {bad_count}")
            bad_count += 1
        sync.kill()
    stream.once()
    for name, ids in sent.items():
        assert ids_of(stream, name) == ids
        entries = ChangeLog(stream, name).since_last_cut()
        assert sorted(entry["id"] for entry in entries if entry["_op"] != "T") == ids
    texts = sorted(record["original_text"] for record in stream.quarantine())
    assert texts == sorted(f"bad {n}" for n in range(bad_count))


@pytest.mark.variant
def test_a_stray_message_does_not_get_the_tombstones_of_its_topic(stream):
    t = PostgresSource().table("t", COLUMNS)
    stream.create_topics("routed", partitions=2)
    stream.send([message._replace(topic="routed") for message in notes(t, 1, 2)], partition=0)
    stream.once()
    stream.produce("routed", {}, partition=0)
    sync = stream.start()
    sync.wait_until(stream.quarantine, "the stray message")
    stream.send(t.delete({"id": 1})[-1]._replace(topic="routed"), partition=1)
    stream.wait_for_rows(sync, "public.t", [(2, "a")])
