"""Under random DDL, writes and kills, each table is a true state of its source, and ends equal.

The seed fixes the draws, though not how the processes interleave. A later copy would hide an
earlier mistake, so every table is looked at after each kill.
"""

import json
import random
import signal
import time

import pytest

from testbed.arranging import EAGER_UPKEEP, KINDS
from testbed.comparison import describe_difference
from testbed.database import quote_name
from testbed.following import field_ids, unsettled
from testbed.migrating import MigratingApplication
from testbed.model import MOST_STORE_CALLS, SEED
from testbed.random_ddl import GROWING_TABLE
from testbed.waiting import wait_until

CHANGES_PER_LIFE = (1, 2, 4, 8)
LONGEST_DELAY_SECONDS = 0.5
LONG_RUNS = range(1, 21)
LONG_RUN_CHANGES = 100


def assert_is_a_true_state(application, table, rows):
    """A table that is current has the state of its position, and any other an earlier one."""
    label = ".".join(table.source_name)
    states = application.states[label]
    begun = [state for state in states if state.not_before <= table.position]
    if table.state == "streaming":
        surely_begun = sum(state.not_after <= table.position for state in states)
        begun = begun[max(surely_begun - 1, 0) :]
    allowed = [held for state in begun for held in (*state.unsettled, state.rows) if held]
    differences = [describe_difference(held, rows) for held in allowed]
    assert None in differences, f"{label}, {table.state} at {table.position:X}: {differences[-2:]}"


class Observer:
    def __init__(self, mirror, application):
        self._mirror = mirror
        self._application = application
        self._seen = {}
        self.count = 0

    def look(self):
        for name, table in self._mirror.lake.mirrors().items():
            version, position = self._seen.get(name, (None, 0))
            if version == table.version or "walberg.copied-at" not in table.properties:
                continue
            rows = self._mirror.reader.read(table)
            with self._application.paused():
                if self._application.was_altered_and_dropped(".".join(name), position):
                    continue
                assert_is_a_true_state(self._application, table, rows)
            self._seen[name] = table.version, table.position
            self.count += 1


def live_until_killed(mirror, chance, application, work, changes):
    """The changes are made while walberg is stopped, starts or streams."""

    def change():
        application.allow(changes)
        wait_until(lambda: application.changes.total() >= changes or work.done(), "the changes")

    moment = chance.choices(["stopped", "starting", "streaming"], [1, 1, 3])[0]
    if moment == "stopped":
        change()
    if chance.random() < 0.3:
        fault = {"STORE_FAULT": f"kill:{chance.randint(1, 2 * MOST_STORE_CALLS)}"}
        process = mirror.start(environment=fault)
        change()
        assert process.wait() == -signal.SIGKILL, process.tail
    else:
        process = mirror.start("--commit-interval", chance.choice(["50ms", "100ms", "400ms"]))
        if moment == "streaming":
            process.wait_for_log("streaming from")
        change()
        time.sleep(chance.uniform(0, LONGEST_DELAY_SECONDS))
        process.kill()
    assert process.records("error") == []
    if chance.random() < 0.2:
        mirror.delete_cache()


def assert_catches_up(mirror, readers):
    mirror.once()
    assert unsettled(mirror) == {}
    mirror.assert_equal(readers=readers)
    for table in mirror.database.tables():
        mirror.assert_types(table)
        # Postgres refuses this for a table that has lost its key, until walberg has moved it.
        mirror.execute(f"delete from {quote_name(table)} where false")


def assert_never_copied_again(first, last):
    assert last.properties["walberg.copied-at"] == first.properties["walberg.copied-at"]
    numbers = [
        {c["number"]: field_ids(table)[c["name"]] for c in source["columns"]}
        for table in (first, last)
        for source in [json.loads(table.properties["walberg.source-table"])]
    ]
    assert numbers[0].items() <= numbers[1].items()


def run_model(mirror, readers, seed, changes):
    chance = random.Random(seed)
    application = MigratingApplication(mirror.database, seed)
    observer = Observer(mirror, application)
    mirror.once()
    growing = mirror.lake.table(GROWING_TABLE)
    with application.running() as work:
        while application.changes.total() < changes and not work.done():
            goal = min(application.changes.total() + chance.choice(CHANGES_PER_LIFE), changes)
            live_until_killed(mirror, chance, application, work, goal)
            observer.look()
            if chance.random() < 0.25:
                with application.paused():
                    assert_catches_up(mirror, readers[:1])

    assert_catches_up(mirror, readers)
    assert_never_copied_again(growing, mirror.lake.table(GROWING_TABLE))
    assert observer.count >= changes // 4, "walberg made too little progress for this to test much"


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_short_run_with_ddl(mirror, duckdb, pyiceberg):
    run_model(mirror, [duckdb, pyiceberg], SEED, changes=25)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("run", "postgres_version"), [(run, (15, 14, 15, 18)[run % 4]) for run in LONG_RUNS]
)
def test_2000_schema_changes(mirror, duckdb, pyiceberg, run):
    run_model(mirror, [duckdb, pyiceberg], SEED + 1000 * run, LONG_RUN_CHANGES)


@pytest.mark.soak
@pytest.mark.parametrize("kind", KINDS)
def test_schema_changes_to_arranged_tables(mirror, duckdb, pyiceberg, kind):
    """The growing table, which must need no copy, keeps the columns that it is partitioned by."""
    spec = f"*=bucket(id,2); {GROWING_TABLE}=truncate(id,20)"
    if kind != "equality":
        spec += f"; *.keyed=bucket(p,2),r; *.multiset=r; {GROWING_TABLE}=bucket(t,2),truncate(s,1)"
    mirror.options |= dict(zip(EAGER_UPKEEP[::2], EAGER_UPKEEP[1::2], strict=True))
    mirror.options |= {"--deletes": kind, "--partition": spec, "--sort": "*=id desc"}
    readers = [duckdb] if kind == "equality" else [duckdb, pyiceberg]

    run_model(mirror, readers, SEED + KINDS.index(kind), LONG_RUN_CHANGES)
