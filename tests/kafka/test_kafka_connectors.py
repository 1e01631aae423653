"""Debezium's own connectors on Postgres and MySQL, while both they and walberg are killed.

The seed fixes the statements and the faults, though not how the processes interleave.
"""

import contextlib
import itertools
import json
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

import pytest

from testbed.change_logs import ChangeLog
from testbed.comparison import describe_difference
from testbed.connector_workloads import BANK, KEYLESS, LAST_ACCOUNT, MysqlWorkload, PostgresWorkload
from testbed.model import SEED
from testbed.pgbench import checkpoints_by_number, wait_for_more_checkpoints
from testbed.waiting import wait_until
from tools.kafka.connect import KafkaConnect, mysql_connector, postgres_connector

# A round over the tables and their logs makes some hundreds.
MOST_STORE_CALLS = 900
LONGEST_DELAY_SECONDS = 0.4
LONGEST_CONNECT_DELAY_SECONDS = 2
EVENTS_BEFORE_A_KILL = 10
MOST_EXTRA_KILLS = 5
CHECKPOINTS_READ = 40
DIALECTS = {
    "postgres": (PostgresWorkload, postgres_connector),
    "mysql": (MysqlWorkload, mysql_connector),
}


@dataclass(frozen=True)
class Case:
    database: str
    partitions: int = 3
    schemas: bool = True
    transactions: bool = False


class Run:
    """A database, its connector's settings, and the stream that follows it."""

    def __init__(self, case, stream, database, seed):
        self.case = case
        self.stream = stream
        self.chance = random.Random(seed)
        workload, connector = DIALECTS[case.database]
        self.workload = workload(database, seed, case.schemas)
        self.connector = connector(
            stream.name, database.server.port, database.name, case.partitions, case.schemas
        )
        self.connector["provide.transaction.metadata"] = case.transactions
        # Messages with no key have an order only within one partition.
        stream.create_topics(*(".".join(self.name(table)) for table in KEYLESS))
        # Beside the tables' topics: MySQL's for schemas, and the heartbeats'.
        self.connector["heartbeat.interval.ms"] = 1000
        stream.options["--topics"] = rf"^(__debezium-heartbeat\.)?{stream.name}(\..*)?$"
        stream.options["--mode"] = "both"
        stream.source_options["session.timeout.ms"] = 1000

    def live_and_die(self):
        stream, chance = self.stream, self.chance
        flags = "--commit-interval", chance.choice(["50ms", "250ms"])
        if chance.random() < 0.4:
            fault = {"STORE_FAULT": f"kill:{chance.randint(1, MOST_STORE_CALLS)}"}
            process = stream.start(*flags, environment=fault)
            assert process.wait() == -signal.SIGKILL, process.tail
            return
        process = stream.start(*flags)
        wait_for_more_checkpoints(stream, process, chance.choice([0, 1, 2, 2]))
        time.sleep(chance.uniform(0, LONGEST_DELAY_SECONDS))
        process.kill()
        if chance.random() < 0.25:
            stream.delete_cache()

    def name(self, table):
        return self.workload.schema, table

    def differences(self, readers):
        mirrors = self.stream.lake.mirrors()
        for table in self.workload.tables:
            if self.name(table) not in mirrors:
                yield f"{table} is not in the lake"
                continue
            expected = self.workload.rows(table)
            for reader in readers:
                found = reader.read(mirrors[self.name(table)])
                if difference := describe_difference(expected, found):
                    yield f"{self.case}, {table} as {reader.name} reads it: {difference}"

    def catch_up(self, process):
        """If it never does, check() says what is wrong."""
        with contextlib.suppress(TimeoutError):
            process.wait_until(lambda: not any(self.differences([self.stream.reader])), "the lake")
        process.stop()

    def check(self, readers):
        differences = "\n".join(self.differences(readers))
        assert not differences, differences
        assert self.stream.quarantine() == []
        self.assert_logs_replay()
        if self.case.transactions:
            self.assert_whole_transactions()

    def assert_logs_replay(self):
        """A change that is logged twice, or not at all, makes a replay go wrong."""
        for table in set(self.workload.tables) - {"evolving"}:
            replayed = ChangeLog(self.stream, self.name(table)).replayed()
            difference = describe_difference(self.workload.rows(table), replayed)
            assert difference is None, f"{self.case}, the log of {table}: {difference}"

    def assert_whole_transactions(self):
        stream = self.stream
        tables = {name: stream.lake.table(self.name(name)) for name in BANK}

        def balance(row):
            scan = stream.reader.scan(tables[row["table_name"]], row["snapshot_id"])
            return stream.reader.query(f"select coalesce(sum(balance), 0) from {scan}")[0][0]

        checkpoints = list(checkpoints_by_number(stream).values())
        debts = set()
        for rows in self.chance.sample(checkpoints, min(len(checkpoints), CHECKPOINTS_READ)):
            sums = [balance(r) for r in rows if r["table_name"] in BANK and r["snapshot_id"]]
            assert sum(sums) == 0, f"{self.case}: half a transfer in {rows}"
            debts.add(min(sums, default=0))
        assert stream.said("may hold only a part") == []
        assert len(debts) >= 3, "too few checkpoints for this to test much"

    @property
    def _debtors_topic(self):
        return self.stream.topic(".".join(self.name(BANK[0])))

    def count_sent(self):
        return sum(self.stream.client.end_offsets(self._debtors_topic).values())

    def wait_for_events(self):
        wanted = self.count_sent() + EVENTS_BEFORE_A_KILL
        wait_until(lambda: self.count_sent() >= wanted, "the connector to send events")

    def _sent_debtors(self):
        values = [json.loads(m.value()) for m in self.stream.client.read(self._debtors_topic)]
        return [tuple(value.get("payload", value)["after"].values()) for value in values]

    def has_resent(self):
        """A debtor's balance only falls, so the same row twice is the same event."""
        rows = self._sent_debtors()
        return len(set(rows)) < len(rows)

    def has_sent_all(self):
        return (LAST_ACCOUNT, 0) in self._sent_debtors()


def kill_at_random(runs, connect, chance, connect_kills, least_lives):
    connect_is_back = Event()

    def keep_killing(run):
        lives = 0
        while lives < least_lives or not connect_is_back.is_set():
            run.live_and_die()
            lives += 1

    with ThreadPoolExecutor(len(runs)) as pool:
        killers = [pool.submit(keep_killing, run) for run in runs]
        try:
            for kills in itertools.count():
                for run in runs:
                    run.wait_for_events()
                if kills >= connect_kills and all(run.has_resent() for run in runs):
                    break
                assert kills < connect_kills + MOST_EXTRA_KILLS, "no event was sent twice"
                time.sleep(chance.uniform(0, LONGEST_CONNECT_DELAY_SECONDS))
                connect.restart()
        finally:
            connect_is_back.set()
        for killer in killers:
            killer.result()


@pytest.fixture
def run_connectors(new_stream, new_database, broker):
    stack = contextlib.ExitStack()

    def run_all(cases, readers, connect_kills, least_lives):
        runs = [
            Run(case, new_stream(), new_database(case.database), f"{SEED}/{case}") for case in cases
        ]
        connect = KafkaConnect(broker, os.environ["WALBERG_DEBEZIUM"], [r.connector for r in runs])
        stack.callback(connect.close)
        connect.wait_for_snapshots()

        with contextlib.ExitStack() as load:
            for run in runs:
                load.enter_context(run.workload.running(run.count_sent))
            kill_at_random(runs, connect, random.Random(SEED), connect_kills, least_lives)

        processes = [run.stream.start() for run in runs]
        for run, process in zip(runs, processes, strict=True):
            wait_until(run.has_sent_all, "the connector to catch up")
            run.catch_up(process)
        assert connect.is_running()
        connect.kill()
        for run in runs:
            run.check(readers)

    with stack:
        yield run_all


def test_a_short_run(run_connectors, duckdb, pyiceberg):
    cases = [Case("postgres", transactions=True), Case("mysql")]
    run_connectors(cases, [duckdb, pyiceberg], connect_kills=1, least_lives=5)


@pytest.mark.soak
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"transactions": True},
        {"schemas": False},
        {"schemas": False, "transactions": True, "partitions": 1},
    ],
    ids=str,
)
def test_a_long_run(run_connectors, all_readers, layout):
    cases = [Case("postgres", **layout), Case("mysql", **layout)]
    run_connectors(cases, all_readers, connect_kills=8, least_lives=40)
