"""The servers and the folder that one workload has to itself."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.cloud import Cloud
from tools.postgres_server import PostgresServer, Setting

SERVER_SETTINGS: dict[str, Setting] = {
    "fsync": False,
    "shared_buffers": "1GB",
    "autovacuum": False,
    # No checkpoint may start inside a timed run.
    "max_wal_size": "8GB",
    "checkpoint_timeout": "1h",
}


@dataclass(frozen=True)
class Rig:
    postgres: Path
    mysql: Path
    mysql_clients: Path
    cloud: Cloud
    walberg: Path
    spark_jars: Path
    spark_kafka_jars: Path
    kafka_jars: Path
    debezium: Path
    folder: Path
    stack: ExitStack

    @cached_property
    def server(self) -> PostgresServer:
        return self.stack.enter_context(PostgresServer(self.postgres, SERVER_SETTINGS))


@contextmanager
def new_rig(options: argparse.Namespace) -> Iterator[Rig]:
    with tempfile.TemporaryDirectory(prefix="walberg-bench-") as folder, ExitStack() as stack:
        cloud = Cloud(stack, options.minio, options.rest_jars)
        yield Rig(
            options.postgres,
            options.mysql,
            options.mysql_clients,
            cloud,
            options.walberg.resolve(),
            options.spark_jars,
            options.spark_kafka_jars,
            options.kafka_jars,
            options.debezium,
            Path(folder),
            stack,
        )
