"""The first copy and the backlog from MySQL, each against MySQL's own client for that job."""

import random
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from bench import orders
from bench.measure import Command, measure
from bench.rig import Rig
from bench.workloads import Size, Workload
from tools.duckdb_reader import latest_metadata
from tools.mysql_server import MysqlServer, Settings, run_statements
from tools.postgres_server import HOST

DATABASE = "shop"
SERVER_SETTINGS: Settings = {"innodb-buffer-pool-size": "1G", "innodb-redo-log-capacity": "1G"}
# For walberg and the baselines alike. Postgres has no TLS here either.
SSL_MODE = "disabled"
FILL_ROWS = 100_000

# MySQL has no type for a UUID.
SCHEMA = """
create table orders(id bigint primary key, customer_id int, status varchar(16),
                    amount decimal(12,2), note varchar(255), created_at timestamp(6) null,
                    uid binary(16), paid bool)
"""
INSERT = """
insert into orders
with recursive series(id) as (select {} union all select id + 1 from series where id < {})
select id,
       crc32(id) & 1048575,
       elt(1 + id % 4, 'new', 'paid', 'shipped', 'returned'),
       (crc32(id + 1) & 16777215) / 100,
       concat(md5(id), md5(-id)),
       timestamp '2026-01-01 00:00:00' + interval id * 1500000 microsecond,
       unhex(md5(concat('uid', id))),
       id % 3 = 0
from series
"""
ROW_HASH = orders.ROW_HASH.format("floor(unix_timestamp(created_at) * 1000000), hex(uid), paid")
TOTALS = f"count(*), sum(amount), sum(cast(conv({ROW_HASH}, 16, 10) as unsigned))"


def backlog(rows: int, transactions: int) -> Iterator[str]:
    """The same mixed transactions in every run of the benchmark."""
    chance = random.Random(0)
    keys = list(range(1, rows + 1))

    def take_key() -> int:
        place = chance.randrange(len(keys))
        keys[place], keys[-1] = keys[-1], keys[place]
        return keys.pop()

    for first in range(rows + 1, rows + 1 + transactions * orders.INSERTS, orders.INSERTS):
        updated = tuple(chance.sample(keys, orders.UPDATES))
        deleted = tuple(take_key() for _ in range(orders.DELETES))
        keys.extend(range(first, first + orders.INSERTS))
        yield f"""begin;
            {INSERT.format(first, first + orders.INSERTS - 1)};
            update orders set status = 'paid', amount = amount + 1, paid = 1 where id in {updated};
            delete from orders where id in {deleted};
            commit"""


class MysqlWorkload(Workload):
    def __init__(self, rig: Rig, size: Size) -> None:
        super().__init__(rig, size)
        self.mysql = rig.stack.enter_context(closing(MysqlServer(rig.mysql, SERVER_SETTINGS)))
        self.mysql.execute(f"create database {DATABASE}")
        self.connection = rig.stack.enter_context(closing(self.mysql.connect(DATABASE)))

    def execute(self, statements: str) -> list[Any]:
        return run_statements(self.connection, statements)

    def create(self, rows: int) -> None:
        """Leaves the rows in the buffer pool, and on the disk."""
        self.execute(f"{SCHEMA}; set cte_max_recursion_depth = {FILL_ROWS}")
        for first in range(1, rows + 1, FILL_ROWS):
            self.execute(INSERT.format(first, min(first + FILL_ROWS - 1, rows)))
        self.execute("analyze table orders")
        self.settle()

    def settle(self) -> None:
        """So that no writing of the server's falls into a timed run."""
        self.execute("flush tables orders for export; unlock tables")
        measure(["sync"])

    def client_command(self, program: str, *arguments: str) -> Command:
        return [
            *(str(self.rig.mysql_clients / program), "--no-defaults", f"--ssl-mode={SSL_MODE}"),
            *(f"--host={HOST}", f"--port={self.mysql.port}", "--user=root", *arguments),
        ]

    def source_name(self) -> str:
        return f"MySQL {self.execute('select version()')[0][0]}"

    def source_url(self) -> str:
        return f"mysql://root@{HOST}:{self.mysql.port}/{DATABASE}?ssl-mode={SSL_MODE}"

    def source_totals(self) -> str:
        return "|".join(map(str, self.execute(f"select {TOTALS} from orders")[0]))

    def timed_command(self) -> Command:
        return self.once_command("--warehouse", str(self.warehouse))

    def check_lake(self, expected: str) -> None:
        metadata = latest_metadata(self.warehouse / DATABASE / "orders")
        orders.check_lake(metadata, expected, uid="hex(uid)")


class FirstCopy(MysqlWorkload):
    baseline_name = "mysql --quick"
    target_ratio = 1.5

    def prepare(self) -> None:
        self.title = self.size.copy_title
        self.create(self.size.copy_rows)

    def reset_commands(self) -> list[Command]:
        return [["rm", "-rf", str(self.state)]]

    def baseline_command(self) -> Command:
        query = f"--execute=select * from {DATABASE}.orders"
        return self.client_command("mysql", "--quick", "--batch", "--raw", query)


class Backlog(MysqlWorkload):
    baseline_name = "mysqlbinlog -v"
    target_ratio = 1.0

    def prepare(self) -> None:
        self.title = self.size.backlog_title
        self.create(self.size.backlog_rows)
        self.log_file = self.execute("flush binary logs; show binary log status")[0][0]
        measure(self.timed_command())
        self.save_state()
        for transaction in backlog(self.size.backlog_rows, self.size.backlog_transactions):
            self.execute(transaction)
        self.settle()

    def reset_commands(self) -> list[Command]:
        return self.restore_state_commands()

    def baseline_command(self) -> Command:
        flags = ("--verbose", "--read-from-remote-server", "--to-last-log")
        return self.client_command("mysqlbinlog", *flags, self.log_file)


WORKLOADS: dict[str, type[Workload]] = {"mysql-copy": FirstCopy, "mysql-backlog": Backlog}
