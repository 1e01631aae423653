"""The crash test with compaction forced, over each kind of delete, partitioned or not."""

import signal

from testbed.maintaining import KEEP_NOTHING
from testbed.model import FLAGS, Plan, run_until_killed
from testbed.random_workload import TABLES

KINDS = ("position", "vector", "equality", "copy-on-write")
# The tables are a few kilobytes, and a run takes seconds.
SMALL_FILES = ("--target-file-size", "32KiB")
EAGER_EXPIRY = ("--retain-snapshots", "1s", "--removal-delay", "3s")
EAGER_UPKEEP = (*SMALL_FILES, *EAGER_EXPIRY)
MOST_ROUNDS_A_LIFE = 24

UNPARTITIONED = "*=none"
BY_KEY = ("*=bucket(id,3); public.long_keyed=tag,truncate(id,100)", "*=truncate(id,70)")
# Updates move rows between these, and the last is of a value that Postgres does not send again.
BY_VALUE = ("*=truncate(n,2); public.keyed=body,bucket(tag,2); public.toasted=bucket(body,3)",)
ORDERS = ("*=id", "*=n desc,tag", "*=none", "*=truncate(body,2) nulls last,id desc")


def partitionings(kind):
    return BY_KEY if kind == "equality" else BY_VALUE + BY_KEY


def can_read(reader, table):
    """PyIceberg refuses a table with equality deletes."""
    current = table.metadata.get("current-snapshot-id")
    summary = next((s["summary"] for s in table.snapshots if s["snapshot-id"] == current), {})
    return reader.name != "PyIceberg" or summary.get("total-equality-deletes", "0") == "0"


class Arranging(Plan):
    """Each life draws one of `shapes`, which are pairs of a kind of delete and a partitioning."""

    truncate_weight = 0.05  # Files must have time to pile up.

    def __init__(self, mirror, readers, shapes, maintains=False):
        super().__init__(mirror)
        self._readers = readers
        self._shapes = shapes
        self._maintains = maintains
        self._flags = ()
        self._compactions = set()

    def live(self, chance):
        kind, partitioning = chance.choice(self._shapes)
        order = chance.choice(ORDERS if len(self._shapes) > 1 else ORDERS[:1])
        self._flags = (*FLAGS, *SMALL_FILES, "--deletes", kind)
        self._flags += EAGER_EXPIRY if chance.random() < 0.3 else ()
        self._flags += ("--partition", partitioning, "--sort", order)
        has_guest = self._maintains and self._compactions and chance.random() < 0.5
        guest = self.mirror.maintain() if has_guest else None
        interval = chance.choice(["10ms", "20ms", "50ms"])
        flags = (*self._flags, "--commit-interval", interval)
        run_until_killed(self.mirror, chance, flags, chance.randint(1, MOST_ROUNDS_A_LIFE))
        if guest and chance.random() < 0.3:
            guest.send(signal.SIGKILL)
        if guest and guest.wait() != -signal.SIGKILL:
            guest.expect_success()
        for name, table in self.mirror.lake.mirrors().items():
            self._compactions |= {(name, snapshot_id) for snapshot_id in table.compactions}

    def readers(self, name):
        table = self.mirror.lake.mirrors().get(("public", name))
        return [reader for reader in self._readers if table and can_read(reader, table)]

    def has_seen_enough(self):
        return len({name for name, _ in self._compactions}) >= len(TABLES) // 2

    def _assert_equal(self):
        for name in TABLES:
            self.mirror.assert_equal(name, readers=self.readers(name))

    def finish(self):
        print(f"{len(self._compactions)} compactions were seen")
        self.mirror.once(*self._flags)
        self._assert_equal()
        if self._maintains:
            self.mirror.maintain(*KEEP_NOTHING).expect_success()
            self._assert_equal()
