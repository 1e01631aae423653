"""While a change log cannot be written, the source keeps its changes, and the others go on."""

import contextlib

import pytest

from testbed.change_logs import ChangeLog, assert_logs_replay, log_tables
from testbed.failing import FAILING, HEALTHY, Scene, exchange
from testbed.variants import variant

CAUSE = "Not a directory"


@contextlib.contextmanager
def blocked(mirror, table, part="data"):
    """Puts a file in the place of that folder of the table."""
    aside = mirror.folder / "aside"
    aside.touch()
    exchange(table.folder / part, aside)
    yield
    exchange(table.folder / part, aside)


def begin(mirror, mode):
    scene = Scene(mirror)
    mirror.configure({"table-options": {f"public.{FAILING}": {"mode": mode}}})
    mirror.once()
    return scene, log_tables(mirror)["public", FAILING]


def assert_has_all(mirror, steps):
    log = ChangeLog(mirror, FAILING)
    assert log.cuts() == []
    assert [step for op, step, note in log.listed("step", "note") if note == "one"] == steps
    assert_logs_replay(mirror, FAILING)


@pytest.mark.sanitize
@pytest.mark.threads
@pytest.mark.parametrize(
    ("mode", "failing", "part"),
    [
        ("both", "log", "data"),
        variant("both", "log", "metadata"),
        variant("both", "mirror", "data"),
        variant("append", "log", "data"),
    ],
)
def test_it_catches_up_with_no_copy_and_no_cache(mirror, mode, failing, part):
    scene, log = begin(mirror, mode)
    process = mirror.start_streaming() if mode == "both" else mirror.start()
    process.wait_for_log("streaming from")
    position = mirror.database.wal_position()

    with blocked(mirror, log if failing == "log" else mirror.lake.table(FAILING), part):
        scene.change()
        process.wait_for_log(f"{FAILING} is behind.*{CAUSE}")
        scene.change()
        mirror.wait_until_equal(process, *HEALTHY)
        assert mirror.database.confirmed_position() <= position
        assert scene.parks() == []
        mirror.delete_cache()

    process.wait_for_log("can be written again")
    scene.change()
    position = mirror.database.wal_position()
    process.wait_until(lambda: mirror.database.confirmed_position() >= position, "the slot to move")
    assert process.stop().said("^copying") == []
    assert_has_all(mirror, [1, 2, 3])
    mirror.assert_equal(*HEALTHY, *[FAILING] * (mode == "both"))


@pytest.mark.variant
@pytest.mark.parametrize("mode", ["both", "append"])
@pytest.mark.parametrize(
    ("ddl", "state"),
    [("alter table {} add x int default 7", "streaming"), ("drop table {}", "retired")],
)
def test_ddl_does_not_give_up_what_is_held(mirror, mode, ddl, state):
    scene, log = begin(mirror, mode)

    with blocked(mirror, log):
        process = mirror.start()
        scene.change()
        process.wait_for_log(f"{FAILING} is behind")
        mirror.execute(ddl.format(FAILING))
        process.stop()
        mirror.start("--once").expect_failure(1, f"{FAILING}.*{CAUSE}")
        mirror.assert_equal(*HEALTHY)
    mirror.once()

    log = ChangeLog(mirror, FAILING)
    assert ("I", 1, "one") in log.listed("step", "note")
    assert log.table.state == state


@pytest.mark.variant
def test_a_dropped_table_lets_the_slot_go_once_its_log_is_written(mirror):
    scene, log = begin(mirror, "both")

    with blocked(mirror, log):
        scene.change()
        mirror.execute(f"drop table {FAILING}")
        position = mirror.database.wal_position()
        process = mirror.start()
        process.wait_for_log(f"{FAILING} is behind")
    process.wait_until(lambda: mirror.database.confirmed_position() >= position, "the slot to move")
    process.stop()

    assert ("I", 1, "one") in ChangeLog(mirror, FAILING).listed("step", "note")


def overflow(scene):
    scene.change()
    scene.mirror.execute("insert into orders select -id, 0, 'x' from generate_series(9, 20000) id")


def test_at_the_limit_walberg_stops_and_loses_nothing(mirror):
    scene, log = begin(mirror, "append")

    with blocked(mirror, log):
        process = mirror.start("--max-held-log", "1MiB")
        scene.change()
        process.wait_for_log(f"{FAILING} is behind")
        overflow(scene)
        process.expect_failure(
            3, f"--max-held-log.*change log of public.{FAILING}.*{CAUSE}", "resync"
        )
        mirror.start("--once").expect_failure(1, f"{FAILING}.*{CAUSE}")
        mirror.assert_equal(*HEALTHY)
    mirror.once("--max-held-log", "1MiB")

    assert_has_all(mirror, [1, 2])


@pytest.mark.variant
def test_resync_gives_up_what_is_held(mirror):
    scene, log = begin(mirror, "both")
    process = mirror.start_streaming()

    with blocked(mirror, log):
        scene.change()
        process.wait_for_log(f"{FAILING} is behind")
        mirror.resync("--table", f"public.{FAILING}").expect_failure(1, CAUSE)
        scene.expect_others_to_go_on(process)
    process.wait_for_log(f"^copied public.{FAILING}")
    process.stop()

    assert len(ChangeLog(mirror, FAILING).cuts()) == 1
    assert_logs_replay(mirror, FAILING)


@pytest.mark.variant
def test_resync_mends_a_mirror_that_cannot_take_what_the_log_waits_for(mirror):
    scene, _ = begin(mirror, "both")

    with scene.unreadable():
        mirror.resync("--table", f"public.{FAILING}").expect_success()

    mirror.assert_equal()
    assert_logs_replay(mirror, FAILING)


@pytest.mark.variant
def test_excluding_a_dropped_table_gives_up_what_is_held(mirror):
    scene, log = begin(mirror, "append")

    with blocked(mirror, log):
        scene.change()
        mirror.execute(f"drop table {FAILING}")
        position = mirror.database.wal_position()
        mirror.start("--once").expect_failure(1, CAUSE)
        assert mirror.database.confirmed_position() < position
        mirror.once("--exclude-tables", f"public.{FAILING}")

    assert mirror.database.confirmed_position() >= position
