"""Processes of one pipeline share its topics through the consumer group."""

import random
import re
import signal

import pytest

from testbed.change_logs import ChangeLog
from testbed.envelopes import PostgresSource
from testbed.query_server import run_on_lake

TABLE_COUNT = 12


class Load:
    """Changes to twelve tables, with a bad message among them, and what they should leave."""

    def __init__(self, stream):
        self._stream = stream
        self._dice = random.Random(12)
        self._source = PostgresSource()
        columns = {"id": "int64", "n": "int64"}
        self.tables = [self._source.table(f"t{n:02}", columns) for n in range(TABLE_COUNT)]
        self.rows = {table.topic: {} for table in self.tables}
        self.change_counts = dict.fromkeys(self.rows, 0)
        self.bad_count = 0
        stream.create_topics(*self.rows, partitions=2)

    def _change(self, table):
        rows = self.rows[table.topic]
        row = {"id": self._dice.randrange(20), "n": self._source.lsn}
        if row["id"] in rows and self._dice.random() < 0.3:
            del rows[row["id"]]
            return table.delete({"id": row["id"]})
        change = table.update if row["id"] in rows else table.insert
        rows[row["id"]] = row["n"]
        return change(row)

    def step(self):
        changes = [self._change(table) for table in self.tables for _ in range(3)]
        for name in self.change_counts:
            self.change_counts[name] += 3
        self._stream.produce(self._dice.choice(self.tables).topic, f"bad {self.bad_count}")
        self.bad_count += 1
        self._stream.send(*changes, self._source.commit())

    def run_until(self, process, condition, what):
        def step_and_ask():
            self.step()
            return condition()

        process.wait_until(step_and_ask, what)


def share_of(process):
    """The count of its topics, if it has committed changes since it got them."""
    last = re.split(r"this process has (\d+) of the \d+ topics", process.log)
    return int(last[-2]) if len(last) > 1 and "committed" in last[-1] else None


@pytest.mark.threads(soak=True)
@pytest.mark.parametrize(
    "backend",
    [
        "folder",
        *[pytest.param(name, marks=pytest.mark.soak) for name in ("hadoop", "rest", "glue")],
    ],
)
def test_three_share_twelve_topics_through_a_kill_and_a_pause(stream):
    load = Load(stream)
    stream.options["--mode"] = "both"
    stream.source_options["session.timeout.ms"] = 2000
    killed, paused, steady = members = [stream.start() for _ in range(3)]
    load.run_until(steady, lambda: [share_of(m) for m in members] == [4, 4, 4], "three shares")

    killed.kill()
    load.run_until(steady, lambda: share_of(steady) == share_of(paused) == 6, "two shares")

    load.step()
    paused.send(signal.SIGSTOP)
    whole = f"for {TABLE_COUNT} tables"
    load.run_until(steady, lambda: "committed" in steady.log.partition(whole)[2], "all topics")
    count = len(steady.said("this process has 6"))
    paused.send(signal.SIGCONT)
    load.run_until(
        paused,
        lambda: len(steady.said("this process has 6")) > count and share_of(paused) == 6,
        "two shares again",
    )
    for name, rows in load.rows.items():
        stream.wait_for_rows(steady, name, sorted(rows.items()))
    paused.stop()
    steady.stop()

    for name, count in load.change_counts.items():
        entries = [e for e in ChangeLog(stream, name).since_last_cut() if e["_op"] != "T"]
        assert len(entries) == len({entry["_position"] for entry in entries}) == count
    texts = sorted(record["original_text"] for record in stream.quarantine())
    assert texts == sorted(f"bad {n}" for n in range(load.bad_count))
    total = " + ".join(f"(select count(*) from {name})" for name in load.rows)
    answer = run_on_lake(stream, "query", "--csv", "-c", f"select {total} as n").expect_success()
    assert answer.stdout.split() == ["n", str(sum(map(len, load.rows.values())))]
    ids = [record["id"] for record in stream.history()]
    assert len(ids) == len(set(ids))


@pytest.mark.variant
def test_resync_reaches_each_process_that_has_a_table(stream):
    load = Load(stream)
    members = [stream.start() for _ in range(2)]
    load.run_until(members[0], lambda: [share_of(m) for m in members] == [6, 6], "two shares")
    stream.resync("--all").expect_success()
    for member in members:
        member.wait_for_log("rebuilt public", 6)
    load.step()
    for name, rows in load.rows.items():
        stream.wait_for_rows(members[0], name, sorted(rows.items()))


@pytest.mark.soak
@pytest.mark.parametrize("backend", ["folder", "rest", "glue"])
def test_runs_that_begin_at_once_leave_each_change_once(stream):
    load = Load(stream)
    stream.options["--mode"] = "both"
    for _ in range(3):
        for _ in range(20):
            load.step()
        for run in [stream.start("--once") for _ in range(3)]:
            run.expect_success()
        assert {name: stream.rows(name) for name in load.rows} == {
            name: sorted(rows.items()) for name, rows in load.rows.items()
        }
    for name, count in load.change_counts.items():
        entries = ChangeLog(stream, name).since_last_cut()
        assert sum(entry["_op"] != "T" for entry in entries) == count
    assert len(stream.quarantine()) == load.bad_count


@pytest.mark.soak
def test_hundreds_of_topics(stream):
    source = PostgresSource()
    tables = [source.table(f"t{n:03}", {"id": "int64"}) for n in range(300)]
    stream.create_topics(*[table.topic for table in tables])
    for n in (1, 2):
        stream.send(*[table.insert({"id": n}) for table in tables])
        stream.once()
    last = max(row["checkpoint"] for row in stream.checkpoints())
    assert sum(row["checkpoint"] == last for row in stream.checkpoints()) == len(tables)
    table = stream.lake.table("public.t299")
    assert stream.reader.read(table).rows in ([(1,), (2,)], [(2,), (1,)])
    assert not any(stream.topic("public.t000") in text for text in table.properties.values())


@pytest.mark.variant
def test_two_lakes_with_one_name_each_get_all_topics(stream):
    load = Load(stream)
    ours = stream.start()
    other = stream.start("--warehouse", stream.folder / "other")
    other.wait_until(lambda: len(stream.client.group_members(stream.name)) == 2, "two members")
    load.step()
    for name, rows in load.rows.items():
        stream.wait_for_rows(ours, name, sorted(rows.items()))
    assert not other.said("this process has")
