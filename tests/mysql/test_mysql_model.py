"""The model test of testbed.ddl_model on MySQL, by GTID and by offset, and on MariaDB.

Beside its application, tellers commit at the same time as each other. Each checkpoint must show
their accounts and their entries at one moment.
"""

import contextlib
import functools
import random

import pytest

from testbed.arranging import EAGER_UPKEEP, KINDS
from testbed.ddl_model import Observer, run_with_kills
from testbed.following import unsettled
from testbed.model import SEED
from testbed.mysql import BY_OFFSET
from testbed.mysql_migrating import MysqlApplication
from testbed.mysql_random_ddl import GROWING_TABLE
from testbed.pgbench import checkpoints_by_number
from testbed.variants import variant
from testbed.workloads import writing

TELLERS = 2
ACCOUNTS = 20
TRANSFERS_PER_ALTER = 150
CHECKPOINTS_READ = 12
LONG_RUNS = range(1, 7)
LONG_RUN_CHANGES = 100
ONE_LIFE_CHANGES = 250

# A short log rotates in the middle of everything.
SMALL_FILES = {"max-binlog-size": "256K"}
SERVERS = {
    "mysql": ("mysql", {}),
    "mysql by offset": ("mysql", BY_OFFSET | SMALL_FILES),
    "mysql 8.0": ("mysql-8.0", {}),
    "mariadb": ("mariadb", {}),
    "mariadb compressed": ("mariadb", SMALL_FILES | {"log-bin-compress": "on"}),
}
BANK = f"""
    create table account (id int primary key, balance bigint not null);
    insert into account values {", ".join(f"({number}, 0)" for number in range(ACCOUNTS))};
    create table entry (account int, amount int)
"""


def transfer(step):
    """Now and then it has the entries copied anew, which must neither miss nor repeat one."""
    if step % TRANSFERS_PER_ALTER == 0:
        return f"alter table entry modify amount {random.choice(['int', 'mediumint', 'smallint'])}"
    payer, payee = sorted(random.sample(range(ACCOUNTS), 2))
    amount = random.randint(1, 999)
    return f"""
        begin;
        update account set balance = balance - {amount} where id = {payer};
        update account set balance = balance + {amount} where id = {payee};
        insert into entry values ({payer}, -{amount}), ({payee}, {amount});
        commit
    """


def assert_checkpoints_balance(mirror):
    account, entry = mirror.lake.table("account"), mirror.lake.table("entry")
    pairs = [
        (snapshots.get("account"), snapshots.get("entry"))
        for rows in checkpoints_by_number(mirror).values()
        for snapshots in [{row["table_name"]: row["snapshot_id"] for row in rows}]
    ]
    kept = [(a, e) for a, e in pairs if a in account.snapshot_ids and e in entry.snapshot_ids]
    assert kept
    for of_account, of_entry in kept[:: -1 - len(kept) // CHECKPOINTS_READ]:
        unbalanced = mirror.reader.query(
            f"""select id, sum(balance) from (
                    select id, balance from {mirror.reader.scan(account, of_account)} union all
                    select account, -amount from {mirror.reader.scan(entry, of_entry)})
                group by id having sum(balance) <> 0"""
        )
        assert unbalanced == []


def assert_catches_up(mirror, readers, moving=()):
    """The tables that the tools for online changes make for themselves are not mirrored."""
    names = [name for _, name in mirror.database.tables()]
    left_out = [name for name in names if name.startswith("_") or name in moving]
    tables = [name for name in names if name not in left_out]
    mirror.once()
    assert unsettled(mirror, but=left_out) == {}
    mirror.assert_equal(*tables, readers=readers)
    for table in tables:
        mirror.assert_types(table)


def run_in_one_life(mirror, application, seed, changes, check, readers):
    """It sees far more of each table's states than kills leave, and cuts walberg's connections."""
    chance = random.Random(seed)
    observer = Observer(mirror, application)
    process = mirror.start()
    with application.running() as work:
        while (made := application.changes.total()) < changes and not work.done():
            application.allow(made + 2)
            process.assert_running()
            observer.look()
            if chance.random() < 0.02:
                mirror.database.kill_sessions(mirror.user)
    process.stop()

    check(mirror, readers)
    assert observer.count >= changes


def run_model(mirror, readers, seed, changes, two_phase=False, run=run_with_kills):
    mirror.execute(BANK)
    application = MysqlApplication(mirror.database, seed, two_phase)
    check = functools.partial(assert_catches_up, moving=["account", "entry"])

    with contextlib.ExitStack() as tellers:
        for _ in range(TELLERS):
            tellers.enter_context(writing(mirror.database, transfer, pause=0.02))
        mirror.once()
        copied_at = mirror.lake.table(GROWING_TABLE).properties["walberg.copied-at"]
        run(mirror, application, seed, changes, check, readers)

    assert_catches_up(mirror, readers)
    assert_checkpoints_balance(mirror)
    # The rows of a transaction that was prepared before a restart may be out of reach.
    if not two_phase:
        assert mirror.lake.table(GROWING_TABLE).properties["walberg.copied-at"] == copied_at


@pytest.fixture
def mirror(new_mirror, shared_mysql, server):
    return new_mirror(server=shared_mysql(*SERVERS[server]))


@pytest.mark.parametrize(
    "server",
    [
        pytest.param("mysql", marks=pytest.mark.sanitize),
        pytest.param("mariadb", marks=pytest.mark.threads),
        variant("mysql by offset"),
    ],
)
def test_a_short_run(mirror):
    run_model(mirror, mirror.usual_readers, SEED, changes=20)


@pytest.mark.soak
@pytest.mark.parametrize("run", LONG_RUNS)
@pytest.mark.parametrize("server", SERVERS)
def test_3000_schema_changes(mirror, run):
    seed = SEED + 1000 * run
    run_model(mirror, mirror.usual_readers, seed, LONG_RUN_CHANGES, two_phase=run % 3 == 0)


@pytest.mark.soak
@pytest.mark.parametrize("server", SERVERS)
def test_schema_changes_in_one_life(mirror):
    run_model(mirror, mirror.usual_readers, SEED, ONE_LIFE_CHANGES, run=run_in_one_life)


@pytest.mark.soak
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("server", ["mysql"])
def test_schema_changes_to_arranged_tables(mirror, kind):
    mirror.options |= dict(zip(EAGER_UPKEEP[::2], EAGER_UPKEEP[1::2], strict=True))
    mirror.options |= {"--deletes": kind, "--partition": "*.keyed=bucket(id,2)"}
    readers = [mirror.reader] if kind == "equality" else mirror.usual_readers

    run_model(mirror, readers, SEED + KINDS.index(kind), LONG_RUN_CHANGES)
