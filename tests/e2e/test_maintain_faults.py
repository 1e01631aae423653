"""Each store call of maintain fails in turn. No row is lost, and the next run clears up."""

import shutil
import signal

import pytest

from testbed.maintaining import (
    KEEP_NOTHING,
    assert_compact,
    maintain,
    neglect,
    start_maintain,
    unnamed_files,
)
from testbed.workloads import churn, create_accounts

MODES = ("fail", "lost", "full", "kill")
READS = ("get", "list", "read")
QUICK_STRIDE = 5


class Rehearsal:
    """Puts the same neglected lake in the same place for each run."""

    def __init__(self, mirror, deletes):
        self.mirror = mirror
        mirror.options["--deletes"] = deletes
        mirror.execute(create_accounts())
        neglect(mirror, "accounts", rounds=2)
        self._saved = shutil.copytree(mirror.lake.folder, mirror.folder / "saved")
        trace = mirror.folder / "trace"
        self._start({"STORE_TRACE": str(trace)}).expect_success()
        self.calls = [line.split(maxsplit=2) for line in trace.read_text().splitlines()]

    def _start(self, environment):
        shutil.rmtree(self.mirror.lake.folder)
        shutil.copytree(self._saved, self.mirror.lake.folder)
        return start_maintain(self.mirror, *KEEP_NOTHING, environment=environment)

    def survive(self, mode, call):
        mirror = self.mirror
        process = self._start({"STORE_FAULT": f"{mode}:{call[0]}"})
        status = process.wait()
        print(mode, *call, "gave the status", status)
        if mode == "kill":
            assert status == -signal.SIGKILL
        else:
            assert (status, len(process.records("error"))) in [(0, 0), (1, 1)], process.tail
        mirror.assert_equal()
        for table in mirror.lake.all_tables():
            for snapshot_id in table.snapshot_ids:
                mirror.reader.read(table, snapshot_id)

        maintain(mirror, *KEEP_NOTHING)

        assert_compact(mirror, "accounts")
        assert unnamed_files(mirror.lake) == set()

    def go_on(self):
        self.mirror.execute(churn("accounts", 9))
        assert not self.mirror.catch_up().said("copying")


def test_some_writes_fail_in_one_of_the_ways(mirror):
    rehearsal = Rehearsal(mirror, "position")
    writes = [call for call in rehearsal.calls if call[1] not in READS and "/accounts" in call[2]]
    assert len(writes) > (len(MODES) - 1) * QUICK_STRIDE

    for number, call in enumerate(writes[::QUICK_STRIDE]):
        rehearsal.survive(MODES[number % len(MODES)], call)

    rehearsal.go_on()


@pytest.mark.soak
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("deletes", "mode"),
    [*(("position", mode) for mode in MODES), ("vector", "kill"), ("equality", "kill")],
)
def test_each_call_fails(mirror, deletes, mode):
    rehearsal = Rehearsal(mirror, deletes)

    for call in rehearsal.calls:
        rehearsal.survive(mode, call)

    rehearsal.go_on()
