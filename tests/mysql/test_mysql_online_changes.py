"""gh-ost and pt-online-schema-change fill a second table, and swap it in, while writes go on."""

import contextlib
import os
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pymysql
import pytest
from pymysql.constants import ER

from testbed.following import field_ids, unsettled
from testbed.mysql import MysqlSession, both_flavors
from testbed.variants import variant
from testbed.waiting import TIMEOUT_SECONDS, wait_until
from tools.postgres_server import HOST

ROWS = 300
CHANGE = "add c int not null default 7, modify n bigint"


class Application:
    def __init__(self, database):
        self.writes = 0
        self._session = database.connect()
        self._ends = threading.Event()

    def _work(self):
        chance = random.Random(1)
        while not self._ends.wait(0.002):
            key = chance.randrange(ROWS)
            statements = [
                f"update t set n = n + 1 where id = {key}",
                f"delete from t where id = {key}",
                f"insert ignore into t (id, n) values ({key}, {self.writes})",
            ]
            try:
                self._session.execute(chance.choice(statements))
            except pymysql.OperationalError as error:
                if error.args[0] != ER.LOCK_DEADLOCK:
                    raise
            self.writes += 1

    def write_some(self):
        goal = self.writes + 10
        wait_until(lambda: self.writes >= goal, "the application to write")

    @contextlib.contextmanager
    def running(self):
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(self._work)
            try:
                yield
            finally:
                self._ends.set()
                work.result()


def copy_in_chunks(database, application, target):
    for low in range(0, ROWS, 100):
        database.execute(
            f"""insert ignore into {target} (id, n)
                select id, n from t where id between {low} and {low + 99} lock in share mode"""
        )
        application.write_some()


def like_gh_ost(database, application):
    """At its cut-over a rename waits for a lock, and for the table in its way to be dropped."""
    database.execute(
        f"""create /* gh-ost */ table `_t_ghc` (id bigint unsigned auto_increment primary key,
                hint varchar(64) charset ascii not null unique, value varchar(4096) not null);
            create /* gh-ost */ table `_t_gho` like `t`; alter /* gh-ost */ table `_t_gho` {CHANGE};
            insert /* gh-ost */ into `_t_ghc` values (2, 'state', 'GhostTableMigrated')"""
    )
    copy_in_chunks(database, application, "_t_gho")
    database.execute(
        """create /* gh-ost */ table `_t_del` (id int auto_increment primary key)
               engine=InnoDB comment='ghost-cut-over-sentry';
           lock /* gh-ost */ tables `t` write, `_t_del` write"""
    )
    # In place of the changes that it takes from the binlog.
    rows = ", ".join(map(str, database.execute("select id, n from t")))
    other = MysqlSession(database.server, database.name)
    other.execute(f"set lock_wait_timeout = {TIMEOUT_SECONDS}")
    other.execute(f"delete from _t_gho; insert into _t_gho (id, n) values {rows}")
    with ThreadPoolExecutor(1) as pool:
        rename = "rename /* gh-ost */ table `t` to `_t_del`, `_t_gho` to `t`"
        swap = pool.submit(other.execute, rename)
        wait_until(lambda: rename in str(database.execute("show full processlist")), "the rename")
        database.execute("drop /* gh-ost */ table if exists `_t_del`; unlock /* gh-ost */ tables")
        swap.result()
    database.execute("drop /* gh-ost */ table if exists `_t_ghc`")
    database.execute("drop /* gh-ost */ table if exists `_t_del`")


def like_pt_osc(database, application):
    replace = "REPLACE INTO `_t_new` (`id`, `n`) VALUES (NEW.`id`, NEW.`n`)"
    delete = "DELETE IGNORE FROM `_t_new` WHERE `_t_new`.`id` <=> OLD.`id`"
    database.execute(
        f"""CREATE TABLE `_t_new` (`id` int NOT NULL, `n` int, PRIMARY KEY (`id`)) ENGINE=InnoDB;
            ALTER TABLE `_t_new` {CHANGE};
            CREATE TRIGGER `pt_osc_t_del` AFTER DELETE ON `t` FOR EACH ROW {delete};
            CREATE TRIGGER `pt_osc_t_upd` AFTER UPDATE ON `t` FOR EACH ROW
                BEGIN {delete} AND !(OLD.`id` <=> NEW.`id`); {replace}; END;
            CREATE TRIGGER `pt_osc_t_ins` AFTER INSERT ON `t` FOR EACH ROW {replace}"""
    )
    copy_in_chunks(database, application, "_t_new")
    database.execute(
        """ANALYZE TABLE `_t_new` /* pt-online-schema-change */;
           RENAME TABLE `t` TO `_t_old`, `_t_new` TO `t`; DROP TABLE IF EXISTS `_t_old`;
           DROP TRIGGER IF EXISTS `pt_osc_t_del`; DROP TRIGGER IF EXISTS `pt_osc_t_upd`;
           DROP TRIGGER IF EXISTS `pt_osc_t_ins`"""
    )


def real_pt_osc(database, _application):
    address = f"h={HOST},P={database.server.port},u=root,D={database.name},t=t"
    flags = ["--execute", "--no-version-check", "--recursion-method=none", "--chunk-size=20"]
    command = [os.environ["WALBERG_PT_OSC"], *flags, "--sleep=0.02", "--alter", CHANGE, address]
    subprocess.run(command, check=True, timeout=TIMEOUT_SECONDS)


def change_online(mirror, tool, walberg):
    rows = ", ".join(f"({key}, 0)" for key in range(ROWS))
    mirror.execute(f"create table t (id int primary key, n int); insert into t values {rows}")
    process = mirror.start_streaming() if walberg == "running" else mirror.once()
    first = mirror.lake.table("t")
    application = Application(mirror.database)

    with application.running(), contextlib.closing(mirror.database.connect()) as session:
        tool(session, application)
        application.write_some()
    if walberg == "running":
        mirror.wait_until_equal(process)
        process.stop()
    mirror.catch_up()

    assert [name for _, name in mirror.lake.mirrors()] == ["t"]
    assert field_ids(mirror.lake.table("t")) == field_ids(first) | {"c": 3}
    assert unsettled(mirror) == {}
    assert [record["kind"] for record in mirror.history()].count("table-copied") == 1


@pytest.mark.parametrize(
    ("flavor", "tool", "walberg"),
    [
        pytest.param("mysql", like_gh_ost, "running", marks=pytest.mark.threads),
        variant("mysql", like_gh_ost, "stopped"),
        variant("mariadb", like_gh_ost, "running"),
        variant("mysql", like_pt_osc, "running"),
        variant("mariadb", like_pt_osc, "running"),
        variant("mariadb", like_pt_osc, "stopped"),
    ],
)
def test_a_table_is_copied_once_after_the_swap(mirror, tool, walberg):
    change_online(mirror, tool, walberg)


@pytest.mark.soak
@both_flavors
def test_the_real_pt_online_schema_change(mirror):
    change_online(mirror, real_pt_osc, "running")
