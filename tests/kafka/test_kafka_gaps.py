"""Messages that a topic has lost are never skipped in silence, and resync needs them all."""

import pytest

from testbed.change_logs import ChangeLog
from testbed.changefeed import Changefeed
from testbed.envelopes import PostgresSource

COLUMNS = {"id": "int64", "note": "string"}


@pytest.fixture
def t(stream):
    """It has the rows 1 and 2 in the lake."""
    table = PostgresSource().table("t", COLUMNS)
    stream.send(rows(table, 1, 2))
    stream.once()
    return table


def rows(table, *ids):
    return [message for n in ids for message in table.insert({"id": n, "note": str(n)})]


def ids_of(stream, table="public.t"):
    return [row[0] for row in stream.rows(table)]


def test_offsets_lost_to_retention_are_a_gap(stream, t):
    stream.send(rows(t, 3, 4))
    stream.delete_records("public.t", before=3)
    stream.start("--once").expect_failure(3, "offsets 2 to 2 .* gap", "--on-gap skip")
    assert ids_of(stream) == [1, 2]

    stream.once("--on-gap", "skip")
    assert ids_of(stream) == [1, 2, 4]
    (record,) = stream.quarantine()
    assert "offsets 2 to 2" in record["reason"]

    stream.resync("--table", "public.t").expect_failure(3, "no longer holds its whole history")
    assert ids_of(stream) == [1, 2, 4]


@pytest.mark.variant
def test_retention_of_what_was_read_is_no_gap(stream, t):
    stream.produce("public.t", "of no table")
    stream.once()
    stream.delete_records("public.t", before=3)
    stream.send(rows(t, 3))
    stream.once()
    assert ids_of(stream) == [1, 2, 3]


@pytest.mark.variant
@pytest.mark.parametrize("ids", [[7], [7, 8, 9]], ids=["shorter", "longer"])
@pytest.mark.parametrize("cure", ["copy", "skip", "resync"])
def test_a_topic_that_was_made_anew_is_a_gap(stream, t, ids, cure):
    stream.delete_topic("public.t")
    stream.send(rows(t, *ids))
    stream.start("--once").expect_failure(3, "made anew", "resync --all")
    if cure == "resync":
        stream.resync("--all").expect_success()
    else:
        stream.once("--on-gap", cure)
    stream.send(rows(t, 10))
    stream.once()
    assert ids_of(stream) == [*([1, 2] if cure == "skip" else []), *ids, 10]


@pytest.mark.sanitize
@pytest.mark.threads
def test_resync_rebuilds_a_table_beside_the_stream(stream):
    source = PostgresSource()
    t, other = source.table("t", COLUMNS), source.table("other", COLUMNS, key=())

    def routed(messages):
        return [message._replace(topic="all") for message in messages]

    stream.options["--mode"] = "both"
    stream.send(routed(rows(t, 1, 2) + rows(other, 1) + t.delete({"id": 1})))
    stream.produce("all", "bad")
    sync = stream.start()
    stream.wait_for_rows(sync, "public.t", [(2, "2")])
    before = stream.lake.table("public.t").snapshot_ids

    stream.resync("--table", "public.t").expect_success()
    sync.wait_for_log("rebuilt public.t")
    stream.send(routed(rows(t, 3) + rows(other, 2)))
    stream.wait_for_rows(sync, "public.t", [(2, "2"), (3, "3")])
    stream.wait_for_rows(sync, "public.other", [(1, "1"), (2, "2")])
    sync.stop()
    assert set(before) < set(stream.lake.table("public.t").snapshot_ids)
    history = [("I", 1), ("I", 2), ("D", 1)]
    expected = [*history, ("T", None), *history, ("I", 3)]
    assert ChangeLog(stream, "public.t").listed("id") == expected
    assert len(stream.quarantine()) == 1


@pytest.mark.variant
def test_resync_mends_rows_that_another_engine_has_deleted(stream, t):
    for file in (stream.lake.table("public.t").folder / "data").rglob("*.parquet"):
        file.unlink()
    stream.resync("--all").expect_success()
    assert ids_of(stream) == [1, 2]


@pytest.mark.variant
def test_a_narrower_type_rebuilds_the_table_or_is_refused(stream, t):
    stream.configure({"table-options": {"public.t": {"types": {"note": "int"}}}})
    stream.once()
    assert stream.rows("public.t") == [(1, 1), (2, 2)]

    stream.delete_records("public.t", before=1)
    stream.configure({"table-options": {"public.t": {"types": {"note": "date"}}}})
    stream.start("--once").expect_failure(3, "no longer holds its whole history")
    stream.configure({"table-options": {"public.t": {"types": {"note": "int"}}}})
    stream.send(rows(t, 3))
    stream.once()
    assert stream.rows("public.t") == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.variant
def test_verify_says_that_it_has_nothing_to_compare_with(stream, t):
    source = ("--source", stream.options["--source"], "--name", stream.name)
    verify = stream.run("verify", *source, "--warehouse", stream.options["--warehouse"])
    verify.expect_failure(2, "only changes|Kafka")


@pytest.mark.variant
@pytest.mark.parametrize("flags", [("--namespace", "other"), ("--mode", "append")])
def test_a_table_is_not_given_up_for_one_that_would_lack_rows(stream, t, flags):
    stream.delete_records("public.t", before=1)
    stream.start("--once", *flags).expect_failure(3, "no longer holds its whole history")
    stream.send(rows(t, 3))
    stream.once()
    assert ids_of(stream) == [1, 2, 3]


@pytest.mark.variant
def test_a_table_that_is_taken_over_keeps_its_rows_until_it_has_caught_up(stream, t):
    ids = range(3, 6000)
    stream.send(rows(t, *ids))
    before = set(stream.lake.table("public.t").snapshot_ids)
    stream.once("--name", f"{stream.name}_new", "--takeover-from", stream.name)
    assert ids_of(stream) == [1, 2, *ids]
    snapshots = stream.lake.table("public.t").snapshots
    counts = {s["summary"]["total-records"] for s in snapshots if s["snapshot-id"] not in before}
    assert counts - {"2"} == {"5999"}


@pytest.mark.variant
def test_resync_brings_back_no_rows_of_a_database_that_was_dropped(stream):
    feed = Changefeed(stream, topics=("feed", "own"))
    t = feed.table("t", {"id": "int"}, topic="own")
    feed.commit(t.insert(1))
    feed.ddl("DROP DATABASE zoo")
    t.create()
    feed.commit(t.insert(2))
    feed.watermark()
    stream.once()
    stream.resync("--all").expect_success()
    assert stream.rows("zoo.t") == [(2,)]


@pytest.mark.variant
@pytest.mark.parametrize("sql", ["CREATE TABLE t (id int)", "TRUNCATE TABLE t"])
def test_skipping_a_gap_repeats_nothing_that_ticdc_had_sent(stream, sql):
    feed = Changefeed(stream)
    t = feed.table("t", {"id": "int"})
    first_tso = feed.tso
    t.ddl(sql)
    feed.commit(t.insert(1))
    feed.commit(t.insert(2))
    last_tso = feed.watermark()
    stream.once()

    stream.delete_topic("feed")
    stream.create_topics("feed")
    feed.tso = first_tso
    t.ddl(sql)
    feed.tso = last_tso
    feed.commit(t.insert(3))
    feed.watermark()
    stream.once("--on-gap", "skip")
    assert stream.rows("zoo.t") == [(1,), (2,), (3,)]


@pytest.mark.variant
def test_resync_says_that_there_are_no_tables(stream):
    stream.create_topics("public.t")
    stream.once()
    walberg = stream.resync("--all")
    walberg.expect_success()
    walberg.wait_for_log("nothing to copy")


@pytest.mark.variant
def test_another_cluster_is_a_gap(stream, t):
    cluster = stream.client.admin.list_topics().cluster_id
    for file in stream.lake.folder.rglob("*.metadata.json"):
        file.write_text(file.read_text().replace(cluster, "another"))
    stream.send(t.delete({"id": 1}), rows(t, 3))
    stream.start("--once").expect_failure(3, "another source", "--on-gap copy")
    assert ids_of(stream) == [1, 2]
    stream.once("--on-gap", "copy")
    stream.send(rows(t, 4))
    stream.once()
    assert ids_of(stream) == [2, 3, 4]


@pytest.mark.variant
def test_a_new_namespace_gets_the_whole_topic(stream, t):
    stream.send(rows(t, 3))
    stream.once("--namespace", "other")
    moved = stream.lake.load(("other",), "t")
    assert sorted(row[0] for row in stream.reader.read(moved).rows) == [1, 2, 3]
    assert stream.lake.load(("public",), "t").state == "retired"
