"""Draining a topic that Debezium has filled with the reference table and then its backlog."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from confluent_kafka import Consumer, KafkaException, TopicPartition

from bench import orders
from bench.measure import Command, measure
from bench.result import Result, say
from bench.spark_merge import SparkMerge
from bench.workloads import Workload
from tools.duckdb_reader import latest_metadata
from tools.kafka.broker import KafkaBroker
from tools.kafka.connect import KafkaConnect, postgres_connector
from tools.program import RunError

PREFIX = "shop"
TOPIC = f"{PREFIX}.public.orders"
SERVER_JVM = ("-XX:+UseParallelGC", "-Xms1g", "-Xmx1g")
# A delete is followed by a tombstone.
MESSAGE_COUNT = "select n_tup_ins + n_tup_upd + 2 * n_tup_del from pg_stat_user_tables"
FILL_TIMEOUT_SECONDS = 3600
SPARK_RUNS_MAX = 3
# Spark's code is still being compiled in its first runs. Each reads a part of the topic.
WARM_UPS, WARM_UP_SHARE = 2, 5
# Without schemas, text is all that the messages say of these.
BARE_OPTIONS = """
table-options:
  public.orders:
    types: {amount: "decimal(12,2)", created_at: timestamptz}
"""


class Drain(Workload):
    baseline_name = "a consumer"
    target_ratio: float | None = 2.0
    spark_share_max: float | None = 1 / 5
    has_schemas = True

    def prepare(self) -> None:
        broker = KafkaBroker(self.rig.kafka_jars, jvm_flags=SERVER_JVM)
        self.broker = self.rig.stack.enter_context(closing(broker))
        rows = self.size.backlog_rows
        orders.create(self.server, rows)
        connect = KafkaConnect(broker, self.rig.debezium, [self.connector()], SERVER_JVM)
        with closing(connect):
            self._wait_for(connect, rows)
            orders.write_backlog(self.server, rows, self.size.backlog_transactions)
            self.message_count = int(self.server.psql(MESSAGE_COUNT))
            self._wait_for(connect, self.message_count)
        size = sum(file.stat().st_size for file in broker.folder.glob(f"log/{TOPIC}-0/*.log"))
        self.title = (
            f"Topic of {self.message_count:,} messages and {size / 2**30:.2f} GiB,"
            f" {'with' if self.has_schemas else 'without'} schemas"
        )
        # So that neither the broker's compiler nor the kernel's writing falls into a timed run.
        for command in (["sync"], self.baseline_command(), self.baseline_command()):
            measure(command)

    def connector(self) -> dict[str, object]:
        return postgres_connector(PREFIX, self.server.port, "postgres", schemas=self.has_schemas)

    def _wait_for(self, connect: KafkaConnect, count: int) -> None:
        deadline = time.monotonic() + FILL_TIMEOUT_SECONDS
        settings = {"bootstrap.servers": self.broker.address, "group.id": "bench"}
        with closing(Consumer(settings)) as consumer:
            while _end_offset(consumer) < count:
                if not connect.is_running() or time.monotonic() > deadline:
                    raise RunError(f"Debezium has not filled the topic:\n{connect.log}")
                time.sleep(1)

    def reset_commands(self) -> list[Command]:
        return [["rm", "-rf", str(self.state)]]

    def baseline_command(self) -> Command:
        program = self.rig.walberg.parent / "tests" / "discard_topic"
        return [str(program), self.broker.address, TOPIC]

    def timed_command(self) -> Command:
        return [
            *(str(self.rig.walberg), "sync", "--once", "--topics", TOPIC),
            *("--source", f"kafka://{self.broker.address}"),
            *("--warehouse", str(self.warehouse), "--cache-dir", str(self.state / "cache")),
        ]

    def compare_further(
        self, name: str, seconds: float, runs: int, *, quick: bool
    ) -> Iterator[Result]:
        expected = orders.source_totals(self.server)
        job = SparkMerge(self.rig, self.broker.address, TOPIC, has_schemas=self.has_schemas)
        times = []
        with closing(job):
            for _ in range(WARM_UPS):
                job.run(self.message_count // WARM_UP_SHARE)
            for number in range(1, min(runs, SPARK_RUNS_MAX) + 1):
                times.append(job.run(self.message_count))
                orders.check_lake(latest_metadata(job.table_folder), expected)
                say(f"  run {number}: Spark's MERGE {times[-1]:.2f} s, lake checked")
        limit = None if quick else self.spark_share_max
        yield Result(f"{name}: against Spark's MERGE", seconds / median(times), limit, "times")


class BareDrain(Drain):
    """The same work for walberg, from a fifth of the bytes."""

    target_ratio = None
    spark_share_max = None
    has_schemas = False

    def prepare(self) -> None:
        (self.folder / "walberg.yaml").write_text(BARE_OPTIONS)
        super().prepare()

    def connector(self) -> dict[str, object]:
        return super().connector() | {"decimal.handling.mode": "string"}

    def timed_command(self) -> Command:
        return [*super().timed_command(), "--config", str(self.folder / "walberg.yaml")]


def _end_offset(consumer: Consumer) -> int:
    try:
        return int(consumer.get_watermark_offsets(TopicPartition(TOPIC, 0), timeout=10)[1])
    except KafkaException:
        # The connector makes the topic with its first message.
        return 0


WORKLOADS: dict[str, type[Workload]] = {"kafka": Drain, "kafka-bare": BareDrain}
