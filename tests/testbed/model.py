"""The crash test: random transactions, random kills and a cache deleted at random.

The seed fixes the statements and the faults, though not how the processes interleave. Set
WALBERG_TEST_SEED to try another.
"""

import itertools
import os
import random
import signal
import time

from testbed.random_workload import TABLES, RandomWorkload, total_hash

SEED = int(os.environ.get("WALBERG_TEST_SEED", "1"))
FLAGS = ("--exclude-tables", "audit.*", "--memory", "32MiB")
MOST_STORE_CALLS = 250
ROUND_STORE_CALLS = 60
LONGEST_DELAY_SECONDS = 0.3
MOST_EXTRA_LIVES = 30


def wait_for_checkpoints(mirror, process, count):
    def version():
        table = mirror.lake.system_table("checkpoints")
        return table.version if table else 0

    process.wait_for_log("streaming from")
    first = version()
    process.wait_until(lambda: version() >= first + count, "checkpoints")


def run_until_killed(mirror, chance, flags, rounds=1):
    """The delays choose a random moment. Nothing depends on what happens within them."""
    moment = chance.choices(["starting", "a store call", "streaming"], [1, 2, 3])[0]
    if moment == "a store call":
        most_calls = MOST_STORE_CALLS + (rounds - 1) * ROUND_STORE_CALLS
        fault = {"STORE_FAULT": f"kill:{chance.randint(1, most_calls)}"}
        process = mirror.start(*flags, environment=fault)
        assert process.wait() == -signal.SIGKILL, process.tail
        return
    process = mirror.start(*flags)
    if moment == "streaming":
        wait_for_checkpoints(mirror, process, rounds)
    if chance.random() < 0.2:
        mirror.delete_cache()
    time.sleep(chance.uniform(0, LONGEST_DELAY_SECONDS))
    process.kill()


def observe(mirror, name, reader):
    """A table's position and the total hash of its rows, or None before its copy is in."""
    table = mirror.lake.mirrors().get(("public", name))
    if table is None or table.state == "copying":
        return None
    return table.position, total_hash(reader.read(table).rows)


class Plan:
    """How walberg is run. This one has the default options, and one reader."""

    truncate_weight = 1

    def __init__(self, mirror):
        self.mirror = mirror

    def live(self, chance):
        interval = chance.choice(["20ms", "100ms", "250ms"])
        run_until_killed(self.mirror, chance, (*FLAGS, "--commit-interval", interval))

    def readers(self, name):
        return [self.mirror.reader]

    def has_seen_enough(self):
        return True

    def finish(self):
        self.mirror.once(*FLAGS)
        self.mirror.assert_equal(*TABLES)


def run_model(mirror, seed, kills, plan=None):
    plan = plan or Plan(mirror)
    chance = random.Random(seed)
    workload = RandomWorkload(mirror.database, seed, plan.truncate_weight)
    observations = {name: [] for name in TABLES}
    with workload.running():
        for life in itertools.count():
            if life >= kills and plan.has_seen_enough():
                break
            assert life < kills + MOST_EXTRA_LIVES, "what the run is meant to test did not happen"
            plan.live(chance)
            name = chance.choice(list(TABLES))
            for reader in plan.readers(name):
                if observed := observe(mirror, name, reader):
                    observations[name].append(observed)
            if chance.random() < 0.25:
                mirror.delete_cache()

    plan.finish()

    for name, observed in observations.items():
        totals_at = workload.history(name)
        for position, total in [*observed, observe(mirror, name, mirror.reader)]:
            assert total in totals_at(position), f"{name} differed from the source at {position:X}"
        assert observed == sorted(observed, key=lambda pair: pair[0]), f"{name} went back"
    states = {state for observed in observations.values() for state in observed}
    assert len(states) >= kills // 4, "walberg made too little progress for this to test much"
