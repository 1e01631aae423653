"""A copy, and then the topics of Debezium's own connectors, while the database is written to."""

import contextlib
import os
import random
import time

import pytest

from testbed.change_logs import ChangeLog
from testbed.comparison import describe_difference
from testbed.connector_workloads import BANK, KEYLESS, LAST_ACCOUNT, MysqlWorkload, PostgresWorkload
from testbed.handing_over import assert_equal, describe_columns
from testbed.model import SEED
from testbed.pgbench import wait_for_more_checkpoints
from testbed.waiting import wait_until
from tools.kafka.connect import KafkaConnect, mysql_connector, postgres_connector

PARTITIONS = 3
DEBITS_A_STAGE = 25
LIVES = 3
# What the connectors send in another form than the database prints. The first two are the key.
POSTGRES_SPELLINGS = {
    "uuid": "'0e6b3b0c-94b5-4b6a-8d7c-000000000001'",
    "time(3)": "'01:02:03.5'",
    "bit(1)": "'1'",
    "interval": "'1 year 2 days 3.5 seconds'",
    "point": "'(0.1,2)'",
    "tsvector": "'a b'",
}
MYSQL_SPELLINGS = {
    "bigint unsigned": "18446744073709551615",
    "time(3)": "'-01:02:03.5'",
    "time(6)": "'01:02:03'",
    "bit(1)": "1",
    "bit(9)": "5",
    "boolean": "true",
    "geometry": "st_geomfromtext('linestring(0 0, 1 2)')",
    "point": "st_geomfromtext('point(1 2)', 3857)",
    "json": """'{"a": [1, "b, c: d"], "e": {"f": null}}'""",
    "date": "'0000-00-00'",
}


class Run:
    def __init__(self, kind, stream, database, snapshots):
        is_postgres = kind == "postgres"
        self.stream = stream
        self.database = database
        self.url = database.url() if is_postgres else database.url("root")
        self.workload = (PostgresWorkload if is_postgres else MysqlWorkload)(database, SEED, True)
        make = postgres_connector if is_postgres else mysql_connector
        self.connector = make(stream.name, database.server.port, database.name, PARTITIONS)
        self.connector["snapshot.mode"] = "initial" if snapshots else "no_data"
        self.connector["heartbeat.interval.ms"] = 200
        if is_postgres:
            self.connector["interval.handling.mode"] = "string"
            self.connector["include.unknown.datatypes"] = True
        elif not snapshots:
            del self.connector["bigint.unsigned.handling.mode"]
        self.spellings = POSTGRES_SPELLINGS if is_postgres else MYSQL_SPELLINGS
        stream.lake.usual_schema = self.workload.schema
        stream.create_topics(*(f"{self.workload.schema}.{table}" for table in KEYLESS))
        self.debtors = f"{self.workload.schema}.{BANK[0]}"
        stream.create_topics(self.debtors, partitions=PARTITIONS)
        stream.options["--mode"] = "both"
        stream.source_options["session.timeout.ms"] = 1000
        database.execute("create table idle (id int primary key); insert into idle values (1)")

    def add_spellings(self):
        """Once the connector runs, as it knows a BOOLEAN only from the binlog."""
        columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(self.spellings))
        if self.spellings is MYSQL_SPELLINGS:
            self.database.execute("set sql_mode = ''")
        self.database.execute(f"create table spelled ({columns}, n int, primary key (c0, c1))")
        self.database.execute(
            f"insert into spelled values ({', '.join(self.spellings.values())}, 0)"
        )

    def count_sent(self):
        return sum(self.stream.end_offsets(self.debtors).values())

    def wait_for_events(self):
        wanted = self.count_sent() + DEBITS_A_STAGE
        wait_until(lambda: self.count_sent() >= wanted, "the connector to send events")

    def hand_over(self, chance):
        self.wait_for_events()
        position = self.stream.copy(self.url)
        self.copied = describe_columns(self.stream)
        self.database.execute("update spelled set n = 1; update types set id = 99 where id = 0")
        self.wait_for_events()
        for _ in range(LIVES):
            process = self.stream.start("--start-position", position)
            wait_for_more_checkpoints(self.stream, process, chance.choice([0, 1, 2]))
            time.sleep(chance.uniform(0, 0.3))
            process.kill()

    def check(self, readers):
        process = self.stream.start()
        process.wait_until(lambda: self.stream.rows(BANK[0])[-1][0] == LAST_ACCOUNT, "the last row")
        process.stop()
        self.stream.once()
        assert_equal(self.stream, self.database, readers)
        for name, columns in describe_columns(self.stream).items():
            assert name[1] == "evolving" or columns == self.copied[name]
        assert {row["column_name"] for row in self.stream.quarantine()} <= {"c9"}
        for table in set(self.workload.tables) - {"evolving"}:
            log = ChangeLog(self.stream, table)
            difference = describe_difference(self.workload.rows(table), log.replayed())
            assert difference is None, f"the log of {table}: {difference}"


@pytest.mark.soak
def test_a_copy_under_load_ends_equal(new_stream, new_database, broker, duckdb, pyiceberg):
    cases = [("postgres", False), ("postgres", True), ("mysql", True), ("mysql-by-offset", False)]
    runs = [Run(kind, new_stream(), new_database(kind), snapshots) for kind, snapshots in cases]
    connectors = [run.connector for run in runs]

    with contextlib.closing(
        KafkaConnect(broker, os.environ["WALBERG_DEBEZIUM"], connectors)
    ) as connect:
        connect.wait_for_snapshots()
        for run in runs:
            run.add_spellings()
            with run.workload.running(run.count_sent):
                run.hand_over(random.Random(SEED))
            run.check([duckdb, pyiceberg])
