"""The copy that answers a change: what readers see meanwhile, and what else can call for one."""

import pytest

from testbed.comparison import describe_difference
from testbed.database import parse_lsn
from testbed.following import copies, field_ids, pass_a_round, settle, wait_for_state
from testbed.oracle import source_rows
from testbed.pgbench import checkpoints_by_number
from testbed.servers import other_versions_in_soak
from testbed.variants import variant
from testbed.workloads import churn, create_accounts

CONVERT = "alter table accounts alter balance type text using balance + 100"
IMPORTING_THE_SNAPSHOT = "set transaction snapshot"
READING = r"copy\b.*accounts"


def in_last_checkpoint(mirror):
    *_, rows = checkpoints_by_number(mirror).values()
    return {row["table_name"] for row in rows}


def start_with_a_held_copy(mirror, proxy, moment):
    mirror.execute(create_accounts(), create_accounts("other"))
    process = mirror.start()
    settle(mirror, process)
    before = mirror.lake.table("accounts")
    proxy.hold(moment)
    mirror.execute(CONVERT)
    process.wait_until(proxy.is_holding, "the copy to begin")
    return process, before


@pytest.mark.sanitize
@pytest.mark.threads
def test_readers_see_the_old_table_until_one_commit_swaps_the_new_in(mirror, proxy):
    process, before = start_with_a_held_copy(mirror, proxy, READING)
    old_rows = mirror.reader.read(before)

    mirror.execute("delete from accounts where id = 1", churn("other", 1))
    pass_a_round(mirror, process)

    waiting = wait_for_state(mirror, process, "accounts", "behind")
    assert "balance" in waiting.properties["walberg.cause"]
    assert "walberg.cure" not in waiting.properties
    assert waiting.properties["walberg.copied-at"] == before.properties["walberg.copied-at"]
    assert describe_difference(old_rows, mirror.reader.read(waiting)) is None
    assert in_last_checkpoint(mirror) == {"other", "beat"}
    mirror.assert_equal("other")

    proxy.release()
    settle(mirror, process)

    process.stop()
    mirror.assert_equal()
    after = mirror.lake.table("accounts")
    assert "walberg.cause" not in after.properties
    assert parse_lsn(after.properties["walberg.copied-at"]) > before.position
    assert in_last_checkpoint(mirror) == {"accounts", "other", "beat"}
    counts = {len(mirror.reader.read(after, snapshot).rows) for snapshot in after.snapshot_ids[1:]}
    assert counts <= {100, 99}


DURING_A_COPY = {
    "plain": "alter table accounts add extra int; alter table accounts rename note to remark;"
    "update accounts set extra = 1 where id = 3",
    "rewrite": "alter table accounts alter note type text using upper(note)",
    "default": "alter table accounts add extra int default 7",
    "drop a column": "alter table accounts drop note",
    "rename": "alter table accounts rename to renamed",
    "replace": f"drop table accounts; {create_accounts(rows=5)}",
    "drop": "drop table accounts",
}


@pytest.mark.parametrize(
    "change", [name if name in ("plain", "rewrite") else variant(name) for name in DURING_A_COPY]
)
@other_versions_in_soak
def test_a_change_between_the_snapshot_and_the_read(mirror, proxy, change):
    process, _ = start_with_a_held_copy(mirror, proxy, IMPORTING_THE_SNAPSHOT)

    mirror.execute(DURING_A_COPY[change])
    proxy.release()

    settle(mirror, process)
    process.stop()
    mirror.assert_equal()
    table = mirror.lake.table("accounts")
    assert all(mirror.reader.read(table, snapshot).rows for snapshot in table.snapshot_ids[1:])


@pytest.mark.parametrize("ending", ["kill", variant("stop")])
def test_a_copy_that_is_cut_short_is_made_at_the_next_start(mirror, proxy, ending):
    process, before = start_with_a_held_copy(mirror, proxy, READING)
    mirror.execute(churn("other", 1))
    pass_a_round(mirror, process)

    getattr(process, ending)()
    proxy.release()

    assert mirror.reader.read(mirror.lake.table("accounts")) == mirror.reader.read(before)
    assert copies(mirror.catch_up()) == {"public.accounts": ["whole"]}


@pytest.mark.parametrize("is_first_start", [True, False])
def test_a_table_whose_first_copy_was_cut_short_is_retired_with_its_source(
    mirror, proxy, is_first_start
):
    mirror.execute(create_accounts("other"))
    if not is_first_start:
        mirror.once()
    mirror.execute(create_accounts())
    proxy.hold(READING)
    process = mirror.start()
    process.wait_until(proxy.is_holding, "the copy to begin")
    process.kill()
    proxy.release()
    mirror.database.terminate_other_sessions()

    mirror.execute("drop table accounts")
    mirror.catch_up()

    assert mirror.lake.table("accounts").state == "retired"
    assert "walberg.walberg.joining" not in mirror.lake.system_table("checkpoints").properties


@other_versions_in_soak
def test_a_change_that_no_write_follows_is_found_by_the_timer(mirror):
    mirror.execute(create_accounts())
    process = mirror.start_streaming()

    mirror.execute("alter table accounts alter balance type bigint using balance + 100")

    mirror.wait_until_equal(process)
    process.stop()


def test_the_selection_is_edited_between_runs(mirror):
    mirror.execute(*map(create_accounts, ["kept", "leaving", "joining"]))
    mirror.once("--tables", "public.kept,public.leaving")
    last_rows = mirror.rows("leaving")
    mirror.execute(*(churn(name, 1) for name in ("kept", "leaving", "joining")))

    process = mirror.once("--tables", "public.kept,public.joining")

    assert copies(process) == {"public.joining": ["whole"]}
    mirror.assert_equal("kept", "joining")
    assert mirror.rows("leaving") == last_rows
    assert mirror.lake.table("leaving").state == "retired"
    assert in_last_checkpoint(mirror) == {"kept", "joining"}
    assert "leaving" not in mirror.database.values("select tablename from pg_publication_tables")

    mirror.execute(churn("leaving", 2))
    assert copies(mirror.catch_up()) == {"public.leaving": ["whole"]}
    assert mirror.lake.table("leaving").state == "streaming"


def test_only_new_tables_that_are_selected_are_picked_up(mirror):
    mirror.execute(create_accounts("app_first"))
    process = mirror.start_streaming("--tables", "public.app_*")

    mirror.execute(create_accounts("scratch"), create_accounts("app_second"))
    wait_for_state(mirror, process, "app_second", "streaming")
    mirror.execute("alter table app_first rename to archived")
    wait_for_state(mirror, process, "app_first", "retired")

    process.stop()
    assert {name for _, name in mirror.lake.mirrors()} == {"app_first", "app_second"}
    assert mirror.database.values("select tablename from pg_publication_tables") == ["app_second"]


@pytest.mark.parametrize(
    ("change", "gets_them"),
    [("", True), ("alter table app_orders alter balance type int using balance + 1;", False)],
)
def test_a_table_that_is_renamed_out_gets_its_last_changes_if_they_fit(mirror, change, gets_them):
    mirror.execute(create_accounts("app_orders"), create_accounts("app_other"))
    mirror.once("--tables", "public.app_*")
    before = source_rows(mirror.database, "app_orders")

    mirror.execute(change + churn("app_orders", 1), "alter table app_orders rename to archived")
    mirror.once("--tables", "public.app_*")

    table = mirror.lake.table("app_orders")
    expected = source_rows(mirror.database, "archived") if gets_them else before
    assert table.state == "retired"
    assert describe_difference(expected, mirror.reader.read(table)) is None


def test_a_renamed_table_is_retired_only_once_its_field_ids_are_passed_on(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    ids = field_ids(mirror.lake.table("accounts"))
    stall = mirror.stall("ledger")
    stall.begin()
    process = mirror.start_streaming(environment=stall.environment)
    mirror.execute("alter table accounts drop balance; alter table accounts rename to ledger")
    stall.wait_until_reached(process)
    process.kill()

    mirror.catch_up()

    assert field_ids(mirror.lake.table("ledger")) == {"id": ids["id"], "note": ids["note"]}
    assert mirror.lake.table("accounts").state == "retired"


def test_settings_follow_their_columns_through_renames(mirror):
    mirror.execute(
        "create table t (a int not null, total numeric, other numeric)",
        "alter table t replica identity full",
        "insert into t values (1, 1.5, 2.5)",
    )
    settings = {"key": ["a"], "types": {"total": "decimal(9,2)"}}
    mirror.configure({"table-options": {"public.t": settings}})
    process = mirror.start_streaming()
    ids = field_ids(mirror.lake.table("t"))

    mirror.execute("alter table t rename a to b; update t set total = 3.5")
    settle(mirror, process)
    process.stop()
    mirror.execute(
        "alter table t rename total to sum; alter table t rename other to total",
        "insert into t values (2, 4.5, 5.5)",
    )

    for _ in range(2):
        assert copies(mirror.once()) == {}
    table = mirror.lake.table("t")
    assert table.types == {"b": "int", "sum": "decimal(9,2)", "total": "string"}
    assert list(field_ids(table).values()) == list(ids.values())
    assert table.key == {"b"}
    assert mirror.rows("t") == [(1, 3.5, "2.5"), (2, 4.5, "5.5")]


def test_an_edited_key_is_answered_with_a_copy(mirror):
    mirror.execute(create_accounts(), "alter table accounts replica identity full")
    mirror.execute("alter table accounts alter note set not null")
    mirror.once()
    mirror.configure({"table-options": {"public.accounts": {"key": ["note"]}}})

    assert copies(mirror.catch_up()) == {"public.accounts": ["whole"]}

    assert mirror.lake.table("accounts").key == {"note"}
    mirror.execute("update accounts set id = -id where id < 10")
    assert copies(mirror.catch_up()) == {}


def test_spark_reads_the_snapshots_from_before_and_after(mirror, all_readers):
    mirror.execute(create_accounts(rows=10), "alter table accounts add n int, add f real")
    history = []
    for step, change in enumerate(
        [
            "update accounts set n = id, f = id / 4.0",
            "alter table accounts rename note to remark; alter table accounts add note date",
            "alter table accounts drop balance; alter table accounts add balance bigint",
            "alter table accounts alter id type bigint, alter f type float8",
            "alter table accounts alter n type text",
        ]
    ):
        mirror.execute(f"{change}; update accounts set id = -id, balance = 1 where id = {step + 1}")
        mirror.once()
        snapshot = mirror.lake.table("accounts").metadata["current-snapshot-id"]
        history.append((snapshot, source_rows(mirror.database, "accounts")))

    mirror.assert_equal(readers=all_readers)
    table = mirror.lake.table("accounts")
    for reader in all_readers:
        for snapshot, rows in history:
            assert describe_difference(rows, reader.read(table, snapshot)) is None, reader.name
