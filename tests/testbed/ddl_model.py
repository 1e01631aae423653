"""Under random DDL, writes and kills, each table is a true state of its source, and ends equal.

The seed fixes the draws, though not how the processes interleave. A later copy would hide an
earlier mistake, so every table is looked at after each kill.
"""

import random
import signal
import time

from testbed.comparison import describe_difference
from testbed.model import MOST_STORE_CALLS
from testbed.waiting import wait_until

CHANGES_PER_LIFE = (1, 2, 4, 8)
LONGEST_DELAY_SECONDS = 0.5


def assert_is_a_true_state(application, table, rows):
    """A table that is current has the state of its position, and any other an earlier one."""
    label = ".".join(table.source_name)
    position = application.position_of(table)
    states = application.states[label]
    begun = [state for state in states if state.not_before <= position]
    if table.state == "streaming":
        surely_begun = sum(state.not_after <= position for state in states)
        begun = begun[max(surely_begun - 1, 0) :]
    allowed = [held for state in begun for held in (*state.unsettled, state.rows) if held]
    differences = [describe_difference(held, rows) for held in allowed]
    assert None in differences, f"{label}, {table.state} at {position:X}: {differences[-2:]}"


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
                if self._application.may_be_untrue(".".join(name), position):
                    continue
                assert_is_a_true_state(self._application, table, rows)
            self._seen[name] = table.version, self._application.position_of(table)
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


def run_with_kills(mirror, application, seed, changes, assert_catches_up, readers):
    """Now and then, and at the end, it calls assert_catches_up(mirror, readers) with no load."""
    chance = random.Random(seed)
    observer = Observer(mirror, application)
    with application.running() as work:
        while application.changes.total() < changes and not work.done():
            goal = min(application.changes.total() + chance.choice(CHANGES_PER_LIFE), changes)
            live_until_killed(mirror, chance, application, work, goal)
            observer.look()
            if chance.random() < 0.25:
                with application.paused():
                    assert_catches_up(mirror, readers[:1])

    assert_catches_up(mirror, readers)
    assert observer.count >= changes // 4, "walberg made too little progress for this to test much"
