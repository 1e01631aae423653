"""Under random kills, a change log has each change once, and replays to its source."""

import itertools
import random

import pytest

from testbed.change_logs import ChangeLog, Replay, assert_logs_replay, log_tables
from testbed.comparison import describe_difference
from testbed.database import parse_lsn
from testbed.migrating import MigratingApplication
from testbed.model import FLAGS, SEED, Plan
from testbed.random_workload import TABLES, RandomWorkload, total_hash
from testbed.variants import variant
from testbed.waiting import wait_until

XIDS = 2**32


def assert_passes_through_each_state(log, totals_at):
    """After each transaction the replay has the rows that the source had then."""
    replay = Replay(log)
    hashes = {}
    for position, entries in itertools.groupby(log.entries, lambda entry: entry["_position"]):
        for entry in entries:
            replay.apply(entry)
        hashes = {row: hashes.get(row) or total_hash([row]) for row in +replay.rows}
        total = sum(hashes[row] * replay.rows[row] for row in hashes)
        assert total in totals_at(parse_lsn(position)), f"{log.table.name} at {position}"


def run_model(mirror, mode, seed, kills):
    mirror.options["--mode"] = mode
    chance = random.Random(seed)
    workload = RandomWorkload(mirror.database, seed)
    mirror.once(*FLAGS)
    seen = {name: [] for name in TABLES}
    with workload.running():
        for _ in range(kills):
            Plan(mirror).live(chance)
            name = chance.choice(list(TABLES))
            entries = ChangeLog(mirror, name).entries
            assert entries[: len(seen[name])] == seen[name], f"the log of {name} was altered"
            seen[name] = entries

    mirror.once(*FLAGS)

    assert_logs_replay(mirror, *TABLES)
    if mode == "both":
        mirror.assert_equal(*TABLES)
    for name in TABLES:
        log = ChangeLog(mirror, name)
        assert log.entries[: len(seen[name])] == seen[name]
        assert [entry["_seq"] for entry in log.entries] == list(range(1, len(log.entries) + 1))
        assert mode == "append" or not any(entry["_unchanged"] for entry in log.entries)
        transactions = mirror.database.values(
            "select distinct transaction::text::bigint from audit.ledger where table_name = %s",
            [name],
        )
        runs = [txid for txid, _ in itertools.groupby(entry["_txid"] for entry in log.entries)]
        assert sorted(runs) == sorted(txid % XIDS for txid in transactions)
        assert_passes_through_each_state(log, workload.history(name))
    assert any(seen.values()), "walberg made too little progress for this to test much"


@pytest.mark.sanitize
@pytest.mark.threads(soak=True)
@pytest.mark.parametrize(("mode", "kills"), [("both", 6), variant("append", 12)])
def test_a_short_run(mirror, mode, kills):
    run_model(mirror, mode, SEED, kills)


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_150_kills(mirror):
    run_model(mirror, "both", SEED + 1, kills=150)


def assert_logs_give_their_mirrors(mirror):
    """Those that are at one position, which a kill between their commits may prevent."""
    mirrors = mirror.lake.mirrors()
    for name, log in log_tables(mirror).items():
        table = mirrors.get(name)
        if table and table.state == log.state == "streaming" and table.position == log.position:
            replayed = ChangeLog(mirror, name).replayed()
            difference = describe_difference(mirror.reader.read(table), replayed)
            assert difference is None, f"the log of {name}: {difference}"


@pytest.mark.soak
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("mode", "run"), [("both", 1), ("both", 2), ("append", 3)])
def test_with_schema_changes(mirror, mode, run):
    mirror.options["--mode"] = mode
    chance = random.Random(SEED + run)
    application = MigratingApplication(mirror.database, SEED + run)
    mirror.once()
    with application.running() as work:
        while (made := application.changes.total()) < 60 and not work.done():
            goal = made + chance.choice([1, 2, 4])
            application.allow(goal)
            Plan(mirror).live(chance)
            wait_until(lambda g=goal: application.changes.total() >= g or work.done(), "changes")
            assert_logs_give_their_mirrors(mirror)
            if chance.random() < 0.3:
                with application.paused():
                    mirror.once(*FLAGS)
                    assert_logs_replay(mirror)

    mirror.once(*FLAGS)

    assert_logs_replay(mirror)
    assert_logs_give_their_mirrors(mirror)


@pytest.mark.soak
@pytest.mark.parametrize("backend", ["hadoop", "rest", "glue"])
def test_in_the_cloud(mirror):
    run_model(mirror, "both", SEED + 2, kills=8)
