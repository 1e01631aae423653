"""TiCDC's messages, written from its documented format, through a real broker."""

import random
import re
import time
from decimal import Decimal

import pytest

from testbed.changefeed import Changefeed

LARGEST = 2**64 - 1
NEW_YEAR_US = 1_767_225_600_000_000
PET = {"id": "int(11)", "name": "varchar(20)"}

# The type, what TiCDC sends, the type in the lake, and what a reader finds.
TYPES = [
    ("tinyint(3) unsigned", 255, "int", 255),
    ("smallint(5) unsigned", 65535, "int", 65535),
    ("mediumint(8) unsigned", 2**24 - 1, "int", 2**24 - 1),
    ("int(10) unsigned", 2**32 - 1, "long", 2**32 - 1),
    ("bigint(20) unsigned", LARGEST, "decimal(20,0)", LARGEST),
    ("bit(64)", 2**62, "string", "01" + "0" * 62),
    ("year(4)", 2155, "int", 2155),
    ("decimal(10,2)", "-12.50", "decimal(10,2)", Decimal("-12.50")),
    ("decimal(65,1)", "9" * 64 + ".0", "string", "9" * 64 + ".0"),
    ("double", "0.1", "double", (0.1).hex()),
    ("varchar(9)", "a\0é😀", "string", "a\0é😀"),
    ("varbinary(9)", "ÿ\0\x01", "binary", b"\xff\0\x01"),
    ("json", '{"a": 1}', "string", '{"a": 1}'),
    ("enum('cat','it''s')", 2, "string", "it's"),
    ("set('a','b','c')", 5, "string", "a,c"),
    ("time(1)", "-838:59:59.0", "string", "-838:59:59.0"),
    ("date", "0000-00-00", "date", None),
    ("datetime(6)", "2026-01-01 00:00:00.000001", "timestamp", NEW_YEAR_US + 1),
    ("timestamp", "2026-01-01 08:00:00", "timestamptz", NEW_YEAR_US),
]


def types_of(stream, table):
    return [kind.replace(" ", "") for kind in stream.lake.table(table).types.values()]


def commit_timestamps(position):
    return [int(found) for found in re.findall(r"@(\d+)", position)]


@pytest.mark.sanitize
def test_types_order_and_ddl_over_a_restart(stream):
    feed = Changefeed(stream, partitions=2)
    stream.options["--source-time-zone"] = "Asia/Shanghai"
    kinds = feed.table("kinds", {"id": "int"} | {f"c{i}": t[0] for i, t in enumerate(TYPES)})
    feed.commit(kinds.insert(1, *(t[1] for t in TYPES)))

    # B, then A and B again; a commitTs that falls; keys that swap; a delete of only the key.
    pets = feed.table("pets", PET)
    first, second = feed.next_tso(), feed.next_tso()
    newer = pets.update((1, "old"), (1, "new"))
    feed.commit(newer, tso=second)
    oldest = [pets.insert(1, "old"), pets.insert(2, "b"), pets.insert(3, "c"), pets.insert(4, "d")]
    feed.commit(*oldest, tso=first)
    feed.commit(newer, tso=second)
    feed.commit(pets.update((2, "b"), (3, "b")), pets.update((3, "c"), (2, "c")), pets.delete(4))

    visits = feed.table("visits", {"pet": "int"}, key=())
    feed.commit(visits.insert(1), visits.insert(1), visits.insert(1))
    feed.commit(visits.delete(1))

    # Without content-compatible, only DDL tells precision and labels.
    feed.content_compatible = False
    columns = {"id": "int", "price": "decimal(6,2)", "size": "enum('S','M')"}
    told, untold = feed.table("told", columns), feed.table("untold", columns)
    told.create()
    feed.commit(untold.insert(1, "1.50", 2))
    feed.watermark()

    feed.commit(pets.insert(5, "above the watermark"))
    stream.produce("feed", b"junk", partition=pets.insert(5, "").partition)
    feed.watermark(partitions=[0])
    assert stream.once().said("content-compatible=true", "warn")
    assert types_of(stream, "zoo.kinds") == ["int", *(t[2] for t in TYPES)]
    assert stream.rows("zoo.kinds") == [(1, *(t[3] for t in TYPES))]
    assert stream.rows("zoo.pets") == [(1, "new"), (2, "c"), (3, "b")]
    assert stream.rows("zoo.visits") == [(1,), (1,)]
    assert stream.rows("zoo.untold") == [(1, "1.50", 2)]

    feed.commit(*oldest, tso=first)
    feed.commit(told.insert(1, "1.50", 2))
    told.alter("MODIFY size ENUM('XS','S','M'), ADD n INT NOT NULL", columns | {"n": "int"})
    feed.commit(told.insert(2, "2.50", 1, 7))
    pets.alter("RENAME COLUMN name TO called", {"id": "int", "called": "varchar"})
    pets.alter("ADD kind VARCHAR(5) DEFAULT 'dog'", pets.columns | {"kind": "varchar"})
    pets.alter("ADD INDEX (kind)")
    feed.commit(pets.insert(6, "f", "cat"))
    visits.ddl("TRUNCATE TABLE visits")
    feed.commit(visits.insert(2))
    feed.send(pets.insert(7), feed.next_tso(), onlyHandleKey=True)
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.told") == [(1, Decimal("1.50"), "M", 0), (2, Decimal("2.50"), "XS", 7)]
    assert list(stream.lake.table("zoo.pets").types) == ["id", "called", "kind"]
    assert stream.rows("zoo.pets") == [
        *((1, "new", "dog"), (2, "c", "dog"), (3, "b", "dog")),
        *((5, "above the watermark", "dog"), (6, "f", "cat")),
    ]
    assert stream.rows("zoo.visits") == [(2,)]
    kept = [record["original_text"] for record in stream.quarantine()]
    assert len(kept) == 3
    assert {"0000-00-00", "junk"} < set(kept)
    assert any("onlyHandleKey" in text for text in kept)


def test_a_start_position_skips_what_a_copy_holds(stream):
    feed = Changefeed(stream)
    pets = feed.table("pets", PET)
    feed.commit(pets.insert(1, "before"))
    copied = feed.commit(pets.insert(2, "at"))
    feed.commit(pets.insert(3, "after"))
    feed.watermark()
    stream.once("--start-position", str(copied))
    assert stream.rows("zoo.pets") == [(3, "after")]


@pytest.mark.variant
def test_a_changefeed_that_is_set_up_wrongly(stream):
    feed = Changefeed(stream, topics=["first"])
    pets = feed.table("pets", PET)
    feed.commit(pets.insert(1, "a"))
    assert stream.once().said("no watermark.*enable-tidb-extension", "warn")
    stream.produce("first", pets.insert(2, "b").body | {"isDdl": False})
    stream.start("--once").expect_failure(3, "lacks the TiDB extension", "enable-tidb-extension")


@pytest.mark.variant
def test_ddl_that_cannot_be_followed_stops_only_its_table(stream):
    feed = Changefeed(stream)
    pets, toys = feed.table("pets", PET), feed.table("toys", PET)
    feed.commit(pets.insert(1, "a"))
    feed.watermark()
    stream.once()
    pets.alter("TRUNCATE PARTITION p0")
    feed.commit(pets.insert(2, "b"), toys.insert(1, "a"))
    feed.watermark()
    walberg = stream.start()
    stream.wait_for_rows(walberg, "zoo.toys", [(1, "a")])
    walberg.wait_for_log("TRUNCATE PARTITION p0.*removes rows")
    assert stream.rows("zoo.pets") == [(1, "a")]


@pytest.mark.variant
def test_tables_that_end_in_topics_of_their_own(stream):
    feed = Changefeed(stream, topics=["default", "pets", "toys"])
    pets, toys = feed.table("pets", PET, topic="pets"), feed.table("toys", PET, topic="toys")
    feed.watermark()
    feed.commit(pets.insert(1, "last"), toys.insert(1, "a"))
    pets.ddl("DROP TABLE pets")
    feed.commit(toys.insert(2, "b"))
    feed.watermark(topics=["default", "toys"])
    stream.once()
    assert stream.rows("zoo.pets") == [(1, "last")]
    assert stream.rows("zoo.toys") == [(1, "a"), (2, "b")]

    pets.columns = {"id": "bigint"}
    pets.create()
    feed.commit(pets.insert(2))
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.pets") == [(2,)]


@pytest.mark.variant
@pytest.mark.parametrize("mode", ["upsert", "both"])
def test_a_new_table_starts_empty_although_its_drop_was_not_read(stream, mode):
    feed = Changefeed(stream, topics=["default", "pets"])
    stream.options |= {"--topics": stream.topic("pets"), "--mode": mode}
    pets = feed.table("pets", PET, topic="pets")
    pets.create()
    feed.commit(pets.insert(1, "old"))
    feed.watermark()
    stream.once()

    feed.ddl("DROP DATABASE zoo")
    pets = feed.table("pets", {"tag": "varchar(9)", "n": "int"}, key=["tag"], topic="pets")
    pets.create()
    feed.commit(pets.insert("a", 1), pets.insert("b", 2))
    feed.commit(pets.delete("a", 1))
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.pets") == [("b", 2)]

    # Now the DROP is read, and it is not this table's.
    stream.options["--topics"] += "," + stream.topic("default")
    feed.watermark()
    stream.once()
    feed.commit(pets.insert("c", 3))
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.pets") == [("b", 2), ("c", 3)]


@pytest.mark.variant
def test_an_exchange_in_another_topic_stops_a_table_that_is_past_it(stream):
    feed = Changefeed(stream, topics=["toys", "pets"])
    stream.options["--topics"] = stream.topic("pets")
    pets, toys = feed.table("pets", PET, topic="pets"), feed.table("toys", PET, topic="toys")
    feed.commit(pets.insert(1, "a"))
    toys.alter("EXCHANGE PARTITION p0 WITH TABLE pets")
    feed.watermark()
    stream.once()

    stream.options["--topics"] += "," + stream.topic("toys")
    for _ in range(2):
        walberg = stream.start("--once")
        walberg.expect_failure(3, "zoo.pets cannot go past.*EXCHANGE", "--on-gap skip")
    feed.commit(pets.insert(2, "b"))
    feed.watermark()
    stream.once("--on-gap", "skip")
    stream.once()
    assert stream.rows("zoo.pets") == [(1, "a"), (2, "b")]


@pytest.mark.variant
@pytest.mark.parametrize("reads_drop", [True, False])
def test_a_table_made_like_another_begins_with_its_first_row(stream, reads_drop):
    feed = Changefeed(stream)
    pets = feed.table("pets", PET)
    feed.commit(pets.insert(1, "old"))
    feed.watermark()
    stream.once()
    stream.delete_records("feed", before=1)

    if reads_drop:
        pets.ddl("DROP TABLE pets")
    pets.ddl("CREATE TABLE pets LIKE toys")
    feed.watermark()
    stream.once()
    feed.commit(pets.insert(2, "new"))
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.pets") == [(2, "new")]


@pytest.mark.variant
@pytest.mark.parametrize("creates", [False, True])
def test_a_second_topic_for_a_table_is_refused(stream, creates):
    feed = Changefeed(stream, topics=["first", "second"])
    pets = feed.table("pets", PET)
    feed.commit(pets.insert(1, "a"))
    feed.watermark()
    stream.once()

    pets.topic = "second"
    if creates:
        pets.create()
    else:
        feed.commit(pets.insert(2, "b"))
    feed.watermark()
    stream.start("--once").expect_failure(3, "both the topics", "its own --name")
    assert stream.rows("zoo.pets") == [(1, "a")]


@pytest.mark.variant
def test_resync_ends_where_the_stream_stands(stream):
    feed = Changefeed(stream, partitions=2, content_compatible=False)
    pets = feed.table("pets", {"id": "int", "size": "enum('S','M')"})
    pets.create()
    feed.commit(pets.insert(1, 2))
    pets.alter("MODIFY size ENUM('XS','S','M'), ADD n INT DEFAULT 5", pets.columns | {"n": "int"})
    feed.commit(pets.insert(2, 2, 6))
    feed.watermark()
    feed.commit(pets.insert(3, 1, 7))
    walberg = stream.start()
    expected = [(1, "M", 5), (2, "S", 6)]
    stream.wait_for_rows(walberg, "zoo.pets", expected)
    snapshots = stream.lake.table("zoo.pets").snapshot_ids
    stream.resync("--table", "zoo.pets").expect_success()
    walberg.wait_until(lambda: stream.lake.table("zoo.pets").snapshot_ids != snapshots, "the swap")
    assert stream.rows("zoo.pets") == expected
    feed.watermark()
    stream.wait_for_rows(walberg, "zoo.pets", [*expected, (3, "XS", 7)])


@pytest.mark.parametrize("kills", [2, pytest.param(25, marks=pytest.mark.soak)])
def test_kills_and_retries_leave_checkpoints_at_watermarks(stream, kills):
    """Each transaction adds a row to a table with no key, and counts it in another topic."""
    chance = random.Random(kills)
    feed = Changefeed(stream, topics=["totals", "entries"], partitions=3)
    totals = feed.table("totals", {"id": "int", "total": "int"}, topic="totals")
    entries = feed.table("entries", {"number": "int"}, key=(), topic="entries")
    sent = [(feed.next_tso(), [totals.insert(1, 0)])]
    feed.commit(*sent[0][1], tso=sent[0][0])
    count_at = {feed.watermark() - 1: 0}

    def write():
        for _ in range(chance.randrange(1, 30)):
            count = len(sent)
            changes = [entries.insert(count), totals.update((1, count - 1), (1, count))]
            sent.append((feed.commit(*changes), changes))
        if chance.random() < 0.5:
            for tso, changes in sent[-chance.randrange(2, 50) :]:
                feed.commit(*changes, tso=tso)
        count_at[feed.watermark() - 1] = len(sent) - 1
        stream.flush()

    # So the next process need not wait for the group to give up on one that was killed.
    stream.source_options["group.instance.id"] = stream.name
    for _ in range(kills):
        walberg = stream.start()
        write()
        stream.wait_for_rows(walberg, "zoo.totals", [(1, len(sent) - 1)])
        for _ in range(chance.randrange(3, 12)):
            write()
            time.sleep(chance.random() * 0.04)
        walberg.kill()
    stream.once()
    assert stream.rows("zoo.totals") == [(1, len(sent) - 1)]
    assert stream.rows("zoo.entries") == [(number,) for number in range(1, len(sent))]

    members = [row for row in stream.checkpoints() if row["table_name"] in ("entries", "totals")]
    assert len(members) >= 2 * kills
    for member in members:
        (cut,) = set(commit_timestamps(member["position"]))
        table = stream.lake.table(f"zoo.{member['table_name']}")
        rows = stream.reader.read(table, member["snapshot_id"]).rows
        count = len(rows) if member["table_name"] == "entries" else rows[0][1]
        assert count == count_at[cut]


@pytest.mark.variant
def test_tables_with_no_primary_key(stream):
    feed = Changefeed(stream)
    stream.configure({"table-options": {"zoo.named": {"key": ["id"]}}})
    named, plain = feed.table("named", PET, key=()), feed.table("plain", PET, key=())
    for table in named, plain:
        table.create()
        feed.commit(table.insert(1, "a"), table.insert(2, None))
        feed.commit(table.update((1, "a"), (1, "b")))
        feed.commit(table.delete(2))
    feed.watermark()
    stream.once()
    assert stream.rows("zoo.named") == [(1, "b")]
    assert stream.rows("zoo.plain") == [(1, "b"), (2, None)]
    assert [record["table_name"] for record in stream.quarantine()] == ["zoo.plain"]


@pytest.mark.variant
def test_a_change_that_comes_late_in_a_new_partition_is_mended_by_resync(stream):
    feed = Changefeed(stream)
    pets = feed.table("pets", PET)
    early = feed.next_tso()
    feed.commit(pets.insert(1, "a"))
    feed.watermark()
    stream.once()
    stream.add_partitions("feed", 2)
    feed.partitions = 2
    feed.commit(pets.insert(2, "late")._replace(partition=1), tso=early)
    feed.commit(pets.insert(3, "c")._replace(partition=1))
    feed.watermark()
    assert stream.once().said("run walberg resync", "warn")
    assert stream.rows("zoo.pets") == [(1, "a"), (3, "c")]
    assert len(stream.quarantine()) == 1
    stream.resync("--table", "zoo.pets").expect_success()
    stream.once()
    assert stream.rows("zoo.pets") == [(1, "a"), (2, "late"), (3, "c")]


@pytest.mark.soak
def test_a_transaction_of_many_times_the_memory(stream):
    feed = Changefeed(stream, partitions=2)
    pets = feed.table("pets", {"id": "int", "name": "text"})
    count, name = 100_000, "n" * 4000
    tso = feed.next_tso()
    for number in [*range(count // 2), *range(count)]:
        feed.send(pets.insert(number, name), tso)
    feed.watermark()
    walberg = stream.start("--once", "--memory", "64MiB")
    peak = 0
    while walberg.status is None:
        peak = max(peak, walberg.anonymous_bytes())
        time.sleep(0.02)
    walberg.expect_success()
    assert peak < 96 << 20 or walberg.is_instrumented()
    found = stream.reader.scan(stream.lake.table("zoo.pets"))
    totals = stream.reader.query(f"select count(*), count(distinct id) from {found}")
    assert totals == [(count, count)]
