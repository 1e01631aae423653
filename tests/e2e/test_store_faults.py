"""Each store call fails in turn, and the next run still ends equal to the source.

A call can fail, succeed but be reported as failed, or be the last thing that the process does.
"""

import itertools
import signal

import pytest

from testbed.variants import variant

MODES = ("fail", "lost", "kill")
READS = ("get", "list", "read")
READ_STRIDE = 10
NO_CALL = 1_000_000

# One table shows a lost delete, the other a doubled insert. Each write quarantines a value.
TABLES = """
    create table keyed (id int primary key, n int);
    create table history (id int, amount numeric(9,2));
    insert into keyed values (1, 0), (2, 0), (3, 0);
    insert into history values (1, 'NaN')
"""
ROUND = """
    update keyed set n = 1 where id = 1; delete from keyed where id = 2;
    insert into keyed values (4, 0); insert into history values (2, 'NaN')
"""


def run_with_fault(mirror, mode, call):
    """Return the process, and whether it made that many calls, and so met the fault."""
    trace = mirror.folder / "trace"
    environment = {"STORE_FAULT": f"{mode}:{call}", "STORE_TRACE": str(trace)}
    process = mirror.start("--once", environment=environment)
    status = process.wait()
    calls = trace.read_text().splitlines()
    print(mode, *calls[call - 1 : call], "gave the status", status)
    if status == 0:
        mirror.assert_equal()
    elif mode == "kill":
        assert status == -signal.SIGKILL
    else:
        assert (status, len(process.records("error"))) == (1, 1)
    return process, status != 0 or len(calls) >= call


def readable_rows(mirror):
    return {name: mirror.rows(name) for name in mirror.lake.mirrors()}


def survives(mirror, phase, mode, call):
    mirror.execute(TABLES)
    before = {}
    if phase == "stream":
        mirror.once()
        before = readable_rows(mirror)
        mirror.execute(ROUND)

    faulty, met_the_fault = run_with_fault(mirror, mode, call)
    interrupted = readable_rows(mirror)
    recovery = mirror.catch_up()

    for name, rows in interrupted.items():
        assert rows in (before.get(name, []), mirror.rows(name)), f"{name} held half a round"
    # The quarantine commits first, so a copy that is redone records its values again, at its own
    # position. The stream never does.
    positions = [record["position"] for record in mirror.quarantine()]
    was_redone = sum(len(run.said("^copying public.history$")) for run in (faulty, recovery)) > 1
    assert len(set(positions)) == len(positions)
    assert len(positions) - len(mirror.rows("history")) in ((0, 1) if was_redone else (0,))
    mirror.database.wait_for_idle_slots()
    assert len(mirror.database.slots()) == 1
    return met_the_fault


def fail_in_turn(new_mirror, phase, mode, calls):
    for count, call in enumerate(calls):
        mirror = new_mirror()
        met_the_fault = survives(mirror, phase, mode, call)
        mirror.close(logs_shown=0)
        if not met_the_fault:
            assert count > 1
            return


@pytest.mark.parametrize(
    ("phase", "mode"),
    [
        ("copy", "fail"),
        variant("copy", "lost"),
        ("copy", "kill"),
        variant("stream", "fail"),
        ("stream", "lost"),
        variant("stream", "kill"),
    ],
)
def test_each_write_and_some_reads_fail_in_one_of_the_ways(new_mirror, phase, mode):
    mirror = new_mirror()
    assert not survives(mirror, phase, mode, NO_CALL)
    kinds = [line.split()[1] for line in (mirror.folder / "trace").read_text().splitlines()]
    calls = [n for n, kind in enumerate(kinds, 1) if kind not in READS or n % READ_STRIDE == 0]

    fail_in_turn(new_mirror, phase, mode, calls[MODES.index(mode) :: len(MODES)])


@pytest.mark.soak
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("phase", ["copy", "stream"])
def test_each_call_fails_in_every_way(new_mirror, phase, mode):
    fail_in_turn(new_mirror, phase, mode, itertools.count(1))
