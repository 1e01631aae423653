"""The first copy: consistent under load, resumable, and never in the application's way."""

import pytest

from testbed.cloud_lakes import every_backend
from testbed.database import parse_lsn
from testbed.servers import every_version
from testbed.workloads import churn, create_accounts, writing

IMPORTING_THE_SNAPSHOT = "set transaction snapshot"


def churn_of(*tables):
    return lambda step: ";".join(churn(table, step) for table in tables)


def copied_tables(process):
    return {record.message.split()[1] for record in process.said(r"^copying \S+")}


@pytest.mark.threads
@pytest.mark.sanitize
@every_version
def test_a_parallel_copy_under_writes_joins_the_stream_exactly(mirror):
    mirror.execute(create_accounts("large", 100_000), create_accounts("small"))
    mirror.execute("create table history (step int)")

    def transaction(step):
        return f"{churn_of('large', 'small')(step)}; insert into history values ({step})"

    with writing(mirror.database, transaction):
        process = mirror.start_streaming("--copy-jobs", "3")

    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.sanitize
def test_writes_between_the_snapshot_and_the_read_arrive_once(mirror, proxy):
    mirror.execute(create_accounts(), "create table history (step int)")
    proxy.hold(IMPORTING_THE_SNAPSHOT)
    process = mirror.start()
    process.wait_until(proxy.is_holding, "the copy to begin")

    mirror.execute(churn("accounts", 1), "insert into history values (1)")
    proxy.release()

    mirror.wait_until_equal(process)
    process.stop()
    mirror.catch_up()


@pytest.mark.sanitize
@every_backend
def test_a_kill_during_the_copy_redoes_only_unfinished_tables(mirror, proxy):
    mirror.execute(create_accounts("finished", 2000), create_accounts("unfinished", 1000))
    proxy.hold(r"copy\b.*unfinished")

    with writing(mirror.database, churn_of("finished", "unfinished")):
        first = mirror.start()
        first.wait_until(proxy.is_holding, "the copy to begin")
        first.wait_for_log(r"copied public\.finished")
        first.kill()
        proxy.release()
        second = mirror.start_streaming()

    mirror.wait_until_equal(second)
    second.stop()
    assert copied_tables(second) == {"public.unfinished"}


@pytest.mark.threads(soak=True)
def test_a_table_has_no_rows_until_its_whole_copy_is_in(mirror):
    mirror.execute(create_accounts(rows=400_000))

    mirror.once("--memory", "32MiB")

    table = mirror.lake.table("accounts")
    counts = [
        mirror.reader.query(f"select count(*) from {mirror.reader.scan(table, snapshot)}")[0][0]
        for snapshot in table.snapshot_ids
    ]
    assert set(counts) <= {0, 400_000}
    assert counts[-1] == 400_000
    assert table.state == "streaming"


@pytest.mark.sanitize
@pytest.mark.threads
def test_sigterm_during_the_copy_exits_0_and_the_next_start_finishes(mirror, proxy):
    mirror.execute(create_accounts())
    proxy.hold(r"copy\b.*accounts")
    process = mirror.start()
    process.wait_until(proxy.is_holding, "the copy to begin")

    process.stop()

    proxy.release()
    mirror.catch_up()


@pytest.mark.sanitize
def test_a_connection_lost_during_the_copy_doubles_nothing(mirror, proxy):
    mirror.execute(create_accounts("first", 5000), create_accounts("second", 5000))
    proxy.hold(r"copy\b.*second")
    process = mirror.start()
    process.wait_until(proxy.is_holding, "the copy to begin")

    proxy.cut()
    proxy.release()

    mirror.execute(churn_of("first", "second")(1))
    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.parametrize(
    "rewrite",
    ["truncate accounts; insert into accounts values (1, 2, 'refilled')", "vacuum full accounts"],
)
def test_a_rewrite_between_the_snapshot_and_the_read_starts_the_copy_over(mirror, proxy, rewrite):
    mirror.execute(create_accounts())
    proxy.hold(IMPORTING_THE_SNAPSHOT)
    process = mirror.start("--once")
    process.wait_until(proxy.is_holding, "the copy to begin")

    mirror.execute("set lock_timeout = '30s'", rewrite)
    proxy.release()

    process.expect_success()
    mirror.assert_equal()
    assert not process.said(r"copied public\.accounts: 0 rows")


def test_a_column_rewritten_between_the_snapshot_and_the_read_leaves_no_empty_mirror(mirror, proxy):
    mirror.execute(create_accounts())
    proxy.hold(IMPORTING_THE_SNAPSHOT)
    process = mirror.start("--once")
    process.wait_until(proxy.is_holding, "the copy to begin")

    mirror.execute("alter table accounts alter balance type bigint using balance + 100")
    proxy.release()

    process.expect_success()
    mirror.assert_equal()
    assert not process.said(r"copied public\.accounts: 0 rows")


@pytest.mark.threads(soak=True)
def test_a_copy_that_blocks_ddl_gives_way(mirror):
    mirror.execute(create_accounts(rows=1_000_000))
    stall = mirror.stall("/accounts/data/")
    stall.begin()
    process = mirror.start("--memory", "32MiB", environment=stall.environment)
    stall.wait_until_reached(process)
    assert mirror.database.rows("select 1 from pg_locks where relation = 'accounts'::regclass")

    mirror.execute("set lock_timeout = '20s'", "alter table accounts alter balance set default 1")

    stall.end()
    process.wait_for_log(r"copied public\.accounts: 1000000 rows")
    process.stop()
    scan = mirror.reader.scan(mirror.lake.table("accounts"))
    totals = "select count(*), sum(id) from "
    assert mirror.reader.query(totals + scan) == mirror.database.rows(totals + "accounts")


def test_a_transaction_that_is_open_at_the_first_start_arrives_once(mirror):
    mirror.execute("create table history (step int)")
    with mirror.database.connect() as application:
        application.execute("begin; insert into history values (1)")
        process = mirror.start()
        process.wait_until(mirror.database.slots, "the slot")
        application.execute("insert into history values (2); commit")

    mirror.wait_until_equal(process)
    process.stop()
    mirror.catch_up()


@pytest.mark.sanitize
def test_a_table_created_later_is_copied_at_the_next_start(mirror):
    mirror.execute(create_accounts("old"))
    mirror.once()
    mirror.execute(create_accounts("new"), churn_of("old", "new")(1))

    process = mirror.catch_up()

    assert copied_tables(process) == {"public.new"}
    mirror.execute(churn_of("old", "new")(2))
    mirror.catch_up()


def test_a_table_with_long_stretches_of_dead_rows(mirror):
    mirror.execute(create_accounts(rows=200_000), "delete from accounts where id % 70000 > 3")

    mirror.catch_up()


def test_views_and_unlogged_tables_are_not_mirrored(mirror):
    mirror.execute(
        create_accounts(),
        "create view plain as select 1; create materialized view kept as select 1",
        "create unlogged table scratch (id int primary key); create sequence numbers",
        "create temporary table brief (id int primary key)",
    )

    mirror.catch_up()

    assert list(mirror.lake.mirrors()) == [("public", "accounts")]


@pytest.mark.sanitize
def test_copy_only_prints_its_position_and_leaves_no_slot(mirror):
    mirror.execute(create_accounts())
    written = mirror.database.wal_position()

    process = mirror.start("--copy", "only").expect_success()

    mirror.assert_equal()
    mirror.assert_source_untouched()
    table = mirror.lake.table("accounts")
    assert table.state == "copied"
    assert written <= parse_lsn(process.stdout.strip()) == table.position


@pytest.mark.sanitize
def test_copy_never_holds_only_what_changed_since(mirror):
    mirror.execute(create_accounts())
    mirror.once("--copy", "never")

    mirror.execute(
        "insert into accounts values (500, 0, 'new')",
        "update accounts set balance = 5, note = 'changed' where id = 1",
        "delete from accounts where id = 2",
    )
    mirror.once("--copy", "never")

    assert mirror.rows("accounts") == [(1, 5, "changed"), (500, 0, "new")]
    assert mirror.lake.table("accounts").state == "partial"
