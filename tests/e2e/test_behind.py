"""One table of a lake in a folder keeps failing. The others go on, and in the end it is equal."""

import contextlib
import random
import shutil
import time

import pytest

from testbed.failing import FAILING, HEALTHY, Scene, exchange
from testbed.variants import variant
from testbed.waiting import assert_holds_for
from testbed.workloads import churn, create_accounts, writing

CAUSE = "Not a directory"


@pytest.fixture
def scene(mirror):
    return Scene(mirror)


def fail_once(scene, *flags):
    """A run with --once finishes the other tables, and then reports the one that fails."""
    scene.change()
    position = scene.mirror.database.wal_position()
    process = scene.mirror.start("--once", *flags).expect_failure(1, f"{FAILING}.*{CAUSE}")
    scene.mirror.assert_equal(*HEALTHY)
    assert scene.mirror.database.confirmed_position() >= position
    assert FAILING in scene.behind()
    return process


@pytest.mark.sanitize
@pytest.mark.threads
def test_the_others_stay_current_and_it_heals_with_no_copy(mirror, scene):
    mirror.once()
    snapshots = mirror.lake.table(FAILING).snapshot_ids
    process = mirror.start_streaming()

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        mirror.execute(f"truncate {FAILING}")
        scene.expect_others_to_go_on(process)
        mirror.database.terminate_other_sessions()
        scene.expect_others_to_go_on(process)

        process.wait_until(lambda: mirror.lake.table(FAILING).state == "behind", "the mark")
        table = mirror.lake.table(FAILING)
        assert CAUSE in table.properties["walberg.cause"]
        assert "move it away" in table.properties["walberg.cure"]
        assert CAUSE in scene.behind() and "move it away" in scene.behind()
        assert table.snapshot_ids == snapshots
        checkpoints = mirror.checkpoints()
        last = max(row["checkpoint"] for row in checkpoints)
        assert {r["table_name"] for r in checkpoints if r["checkpoint"] == last} == set(HEALTHY)
        assert process.said(f"{FAILING}.*{CAUSE}", "warn")
        assert len(scene.parks()) == 1

    scene.expect_healing(process, by_copy=False)


@pytest.mark.parametrize("part", ["data", variant("metadata")])
def test_what_is_parked_outlasts_the_process(mirror, scene, part):
    mirror.once()

    with scene.blocked(part):
        fail_once(scene)
        fail_once(scene)
    scene.change()

    scene.assert_healed(mirror.once(), by_copy=False)


def delete_cache(scene):
    scene.mirror.delete_cache()


def flip_a_bit(scene):
    (park,) = scene.parks()
    content = bytearray(park.read_bytes())
    content[len(content) // 2] ^= 1
    park.write_bytes(content)


def restore_older_cache(scene):
    (park,) = scene.parks()
    older = park.read_bytes()
    fail_once(scene)
    park.write_bytes(older)


def run_on_another_machine(scene):
    fail_once(scene, "--cache-dir", scene.mirror.folder / "other cache")


@pytest.mark.parametrize(
    "harm",
    [delete_cache, *map(variant, (flip_a_bit, restore_older_cache, run_on_another_machine))],
)
def test_a_park_that_is_not_whole_is_made_up_for_by_a_copy(mirror, scene, harm):
    mirror.once()

    with scene.blocked():
        fail_once(scene)
        harm(scene)

    scene.assert_healed(mirror.once(), by_copy=True)


def test_past_the_limit_the_park_is_dropped_and_the_table_copied(mirror, scene):
    mirror.once()
    process = mirror.start_streaming("--max-held-log", "16KiB")

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        assert scene.parks()
        mirror.execute(f"insert into {FAILING} select -n, 'x' from generate_series(1, 5000) n")
        scene.expect_others_to_go_on(process)
        process.wait_until(lambda: not scene.parks(), "the park to go")
        scene.expect_others_to_go_on(process)
        assert scene.parks() == []
        assert process.said("--max-held-log", "warn")

    scene.expect_healing(process, by_copy=True)


@pytest.mark.soak
def test_deleting_the_cache_does_not_touch_a_park_that_is_open(mirror, scene):
    mirror.once()
    process = mirror.start_streaming()

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        mirror.delete_cache()
        scene.expect_others_to_go_on(process)

    scene.expect_healing(process, by_copy=False)


@pytest.mark.soak
def test_under_copy_never_a_lost_park_leaves_the_table_behind(mirror, scene):
    mirror.once()
    rows = mirror.rows(FAILING)
    with scene.blocked():
        fail_once(scene, "--copy", "never")
    mirror.delete_cache()
    scene.change()

    mirror.start("--once", "--copy", "never").expect_failure(3, FAILING, "--copy never")

    mirror.assert_equal(*HEALTHY)
    assert mirror.rows(FAILING) == rows
    scene.assert_healed(mirror.once(), by_copy=True)


@pytest.mark.soak
def test_a_table_that_fails_from_its_making_is_copied_later(mirror, scene):
    process = mirror.start_streaming()
    obstacle = mirror.lake.folder / "public" / "later"
    obstacle.touch()
    mirror.execute(create_accounts("later"))
    process.wait_for_log(f"public.later is behind.*{CAUSE}")

    scene.change()
    mirror.wait_until_equal(process, FAILING, *HEALTHY)
    obstacle.unlink()

    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.soak
def test_a_long_copy_is_not_restarted_by_the_retries(mirror, scene, proxy):
    process = mirror.start_streaming()

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        proxy.hold(r"copy \(select.*large")
        mirror.execute(create_accounts("large"))
        process.wait_until(proxy.is_holding, "the copy")
        sessions = len(process.said("^streaming from"))
        assert_holds_for(3, proxy.is_holding, "the copy waits through some retries")
        scene.expect_others_to_go_on(process)
    process.wait_until(lambda: FAILING not in scene.behind(), "the table to heal")
    proxy.release()

    mirror.wait_until_equal(process)
    process.stop()
    assert len(process.said("^streaming from")) == sessions
    assert len(process.said("^copying public.large")) == 1


def test_a_table_that_passes_its_trials_and_fails_again_lets_a_copy_finish(mirror, scene, proxy):
    scene.change()
    mirror.once()

    with scene.unreadable():
        mirror.execute(create_accounts("large"))
        proxy.hold(r"copy \(select.*large")
        process = mirror.start("--commit-interval", "500ms")
        process.wait_for_log("^streaming from", 3)
        # The next try is due within 1.5 s.
        assert_holds_for(2, lambda: len(process.said("^streaming from")) == 3, "the session lasts")
    proxy.release()

    mirror.wait_until_equal(process)
    assert not process.stop().said(f"^copying public.{FAILING}")


@pytest.mark.soak
def test_the_others_commit_between_the_failures_of_such_a_table(mirror, scene):
    scene.change()
    mirror.once()

    with scene.unreadable(), writing(mirror.database, scene.next_change):
        process = mirror.start("--commit-interval", "2s")
        process.wait_for_log("^streaming from", 6)
        log = "\n".join(record.message for record in process.records())
        for session in log.split("streaming from")[3:6]:
            assert "changes to 2 tables" in session

    scene.expect_healing(process, by_copy=False)


@pytest.mark.soak
def test_many_tables_fail_at_once(mirror, scene):
    names = [f"broken.t{n}" for n in range(20)]
    mirror.execute("create schema broken", *map(create_accounts, names))
    process = mirror.start_streaming()

    with contextlib.ExitStack() as stack:
        for name in names:
            stack.enter_context(scene.blocked(table=name))
        scene.change()
        mirror.execute(";".join(churn(name, 1) for name in names))
        process.wait_until(lambda: len(scene.parks()) == len(names), "all to be parked")
        scene.change()
        mirror.wait_until_equal(process, FAILING, *HEALTHY)

    mirror.wait_until_equal(process)
    assert len(process.stop().said("^copying ")) == len(mirror.database.tables())


@pytest.mark.soak
def test_a_table_whose_new_partition_cannot_be_written_holds_no_more_than_the_limit(mirror, scene):
    mirror.execute(
        "create table events (id int primary key) partition by range (id);"
        "create table early partition of events for values from (0) to (10);"
        "insert into events values (1)"
    )
    process = mirror.start_streaming("--max-held-log", "1MiB")

    with scene.blocked(table="events"):
        mirror.execute(
            "create table late partition of events for values from (10) to (20);"
            "insert into events values (11)"
        )
        process.wait_for_log(f"public.events is behind.*{CAUSE}")
        mirror.execute("insert into orders select n, 0 from generate_series(1000, 30000) n")
        position = mirror.database.wal_position()
        process.wait_for_log("--max-held-log")
        scene.change()
        process.wait_until(lambda: mirror.database.confirmed_position() >= position, "the slot")

    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.soak
def test_a_failing_table_that_is_taken_out_of_the_lake_is_copied(mirror, scene):
    mirror.once()
    process = mirror.start_streaming()
    scene.block()

    scene.expect_others_to_go_on(process)
    mirror.move_out_of_warehouse(FAILING)

    scene.expect_healing(process, by_copy=True)


@pytest.mark.soak
def test_a_park_is_not_applied_to_a_table_that_was_restored_from_an_older_backup(mirror, scene):
    mirror.once()
    folder, backup = mirror.lake.table(FAILING).folder, mirror.folder / "backup"
    shutil.copytree(folder, backup)
    mirror.execute(f"insert into {FAILING} values (-1, 'not in the backup')")
    mirror.once()
    process = mirror.start_streaming()
    scene.block()
    scene.expect_others_to_go_on(process)

    exchange(folder, backup)

    scene.expect_healing(process, by_copy=True)


@pytest.mark.soak
@pytest.mark.parametrize("is_running", [True, False])
@pytest.mark.parametrize(
    "ddl",
    [
        "alter table history add extra int; insert into history values (-1, 'x', 7)",
        "alter table history add extra int default 5",
        "alter table history rename note to remark; alter table history rename remark to note",
        "alter table history alter step type bigint",
        "alter table history drop note; alter table history add note text",
        "drop table history; create table history (step int, note text);"
        "alter table history replica identity full",
    ],
)
def test_ddl_on_the_failing_table(mirror, scene, ddl, is_running):
    process = mirror.start_streaming()

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        if not is_running:
            process.stop()
        mirror.execute(ddl)
        if not is_running:
            process = mirror.start()
        scene.expect_others_to_go_on(process)
        process.kill()

    mirror.catch_up()
    mirror.assert_types(FAILING)
    assert (scene.behind(), scene.parks()) == ("", [])


@pytest.mark.soak
def test_a_failing_table_that_is_dropped_leaves_no_park(mirror, scene):
    process = mirror.start_streaming()

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        mirror.execute(f"drop table {FAILING}")
    process.wait_until(lambda: mirror.lake.table(FAILING).state == "retired", "its retirement")

    process.wait_until(lambda: not scene.parks() and not scene.behind(), "the park to go")
    process.stop()


@pytest.mark.soak
@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", range(3))
def test_kills_at_any_time_lose_nothing_and_cause_no_copy(mirror, scene, seed):
    dice = random.Random(seed)
    mirror.once()
    processes = []

    def run_and_kill():
        for _ in range(dice.randint(1, 3)):
            processes.append(mirror.start("--commit-interval", "20ms"))
            time.sleep(dice.uniform(0.05, 1.0))
            processes[-1].kill()
            mirror.database.wait_for_idle_slots()

    with writing(mirror.database, scene.next_change):
        for _ in range(8):
            with scene.blocked(dice.choice(["data", "metadata"])):
                run_and_kill()
            run_and_kill()

    scene.assert_healed(mirror.once(), by_copy=False)
    assert any(process.said(CAUSE) for process in processes)
    assert not any(process.said("^copying ") for process in processes)


@pytest.mark.variant
@pytest.mark.parametrize("part", ["data", "metadata"])
def test_the_history_has_each_spell_once_and_its_end(mirror, scene, part):
    mirror.once()

    for _ in range(2):
        with scene.blocked(part):
            fail_once(scene)
            fail_once(scene)
        mirror.catch_up()

    records = sorted(mirror.history(), key=lambda record: record["id"])
    spell = [("table-blocked", "waiting"), ("table-caught-up", "applied")]
    assert [(record["kind"], record["status"]) for record in records] == 2 * spell


@pytest.mark.variant
def test_the_limit_of_a_park_holds_within_a_transaction(mirror, scene):
    mirror.once()
    process = mirror.start_streaming("--max-held-log", "1MiB", "--memory", "32MiB")

    with scene.blocked():
        scene.expect_others_to_go_on(process)
        (path,) = scene.parks()
        with path.open("rb") as park:
            mirror.execute(
                f"insert into {FAILING} select -n, repeat('x', 1000)"
                " from generate_series(1, 30000) n"
            )
            process.wait_until(lambda: not path.exists(), "the park to go")
            assert len(park.read()) < 4 << 20

    scene.expect_healing(process, by_copy=True)
