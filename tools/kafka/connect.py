"""Kafka Connect with Debezium's connectors, in one process that may be killed."""

from __future__ import annotations

import json
import time
import urllib.error
import urllib.request
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tools.cloud.child import POLL_SECONDS, ServerError
from tools.kafka.broker import KafkaBroker
from tools.kafka.java import QUICK_JVM, START_TIMEOUT_SECONDS, JavaServer, write_properties
from tools.postgres_server import HOST, SUPERUSER, free_port

Connector = dict[str, Any]

JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter"
POSTGRES_CONNECTOR = "io.debezium.connector.postgresql.PostgresConnector"
MYSQL_CONNECTOR = "io.debezium.connector.mysql.MySqlConnector"
PLUGINS = {POSTGRES_CONNECTOR: "postgres", MYSQL_CONNECTOR: "mysql"}
OFFSET_INTERVAL_MILLISECONDS = 2000
# The last byte of a whole file of offsets, which is a serialised Java object.
END_OF_OBJECT = b"x"


def _connector(prefix: str, port: int, partitions: int, schemas: bool) -> Connector:
    settings = {
        "name": prefix,
        "topic.prefix": prefix,
        "topic.creation.default.partitions": partitions,
        "topic.creation.default.replication.factor": 1,
        "database.hostname": HOST,
        "database.port": port,
        "poll.interval.ms": 20,
        "skipped.operations": "none",
    }
    for part in ("key", "value"):
        settings[f"{part}.converter"] = JSON_CONVERTER
        settings[f"{part}.converter.schemas.enable"] = schemas
        settings[f"{part}.converter.replace.null.with.default"] = False
    return settings


def postgres_connector(
    prefix: str, port: int, database: str, partitions: int = 1, schemas: bool = True
) -> Connector:
    return _connector(prefix, port, partitions, schemas) | {
        "connector.class": POSTGRES_CONNECTOR,
        "database.user": SUPERUSER,
        "database.password": "trusted",
        "database.dbname": database,
        "plugin.name": "pgoutput",
        "publication.name": prefix,
        "slot.name": prefix,
        "slot.retry.delay.ms": 500,
    }


def mysql_connector(
    prefix: str, port: int, database: str, partitions: int = 1, schemas: bool = True
) -> Connector:
    return _connector(prefix, port, partitions, schemas) | {
        "connector.class": MYSQL_CONNECTOR,
        "database.user": "root",
        "database.password": "",
        "database.server.id": zlib.crc32(prefix.encode()),
        "database.include.list": database,
        # By default, a value above 2^63 arrives as a negative one.
        "bigint.unsigned.handling.mode": "precise",
        "schema.history.internal.kafka.topic": f"history.{prefix}",
    }


class KafkaConnect(JavaServer):
    """Runs once it is created. After a kill, it repeats what it sent since it stored offsets."""

    def __init__(
        self,
        broker: KafkaBroker,
        plugins: str | Path,
        connectors: Sequence[Connector],
        jvm_flags: Sequence[str] = QUICK_JVM,
    ) -> None:
        super().__init__("connect", broker.jars, jvm_flags)
        self._url = f"http://{HOST}:{free_port()}"
        self._names = [connector["name"] for connector in connectors]
        self._offsets_file = self.folder / "offsets"
        # Connect loads every plugin that it finds.
        (self.folder / "plugins").mkdir()
        for name in {PLUGINS[connector["connector.class"]] for connector in connectors}:
            (self.folder / "plugins" / name).symlink_to(Path(plugins, name))
        worker = {
            "bootstrap.servers": broker.address,
            "listeners": self._url,
            "key.converter": JSON_CONVERTER,
            "value.converter": JSON_CONVERTER,
            "offset.flush.interval.ms": OFFSET_INTERVAL_MILLISECONDS,
            "offset.storage.file.filename": self._offsets_file,
            "plugin.discovery": "service_load",
            "plugin.path": self.folder / "plugins",
        }
        history = {"schema.history.internal.kafka.bootstrap.servers": broker.address}
        self._files = [self.folder / f"{name}.properties" for name in ("worker", *self._names)]
        for file, properties in zip(self._files, [worker, *connectors], strict=True):
            write_properties(file, history | properties)
        self.start()

    def start(self) -> None:
        main = "org.apache.kafka.connect.cli.ConnectStandalone"
        self._launch([main, *self._files], self.is_running)

    def restart(self) -> None:
        """Connect rewrites its offsets in place, and a kill in that moment would lose them."""
        while not (offsets := self._offsets_file.read_bytes()).endswith(END_OF_OBJECT):
            time.sleep(POLL_SECONDS)
        self.kill()
        if not self._offsets_file.read_bytes().endswith(END_OF_OBJECT):
            self._offsets_file.write_bytes(offsets)
        self.start()

    def _get(self, path: str) -> Any:
        url = f"{self._url}/connectors{path}"
        with urllib.request.urlopen(url, timeout=START_TIMEOUT_SECONDS) as reply:
            return json.load(reply)

    def is_running(self) -> bool:
        """Whether every connector's task runs. One that has failed is an error."""
        try:
            statuses = [entry["status"] for entry in self._get("?expand=status").values()]
        except (urllib.error.URLError, ConnectionError):
            return False
        tasks = [task for status in statuses for task in status["tasks"]]
        for part in [status["connector"] for status in statuses] + tasks:
            if part["state"] == "FAILED":
                raise ServerError(f"a connector failed:\n{part['trace']}")
        return [task["state"] for task in tasks] == ["RUNNING"] * len(self._names)

    def stored_offset(self, name: str) -> dict[str, Any]:
        """Where the connector would start again, or {}."""
        offsets = self._get(f"/{name}/offsets")["offsets"]
        return dict(offsets[0]["offset"]) if offsets else {}

    def wait_for_snapshots(self, timeout_seconds: float = START_TIMEOUT_SECONDS) -> None:
        """A snapshot that is cut short is taken again, and misses the deletes between the two."""

        def is_done(name: str) -> bool:
            offset = self.stored_offset(name)
            return bool(offset and (offset.get("snapshot_completed") or not offset.get("snapshot")))

        assert self._child
        self._child.wait_until_ready(
            lambda: self.is_running() and all(map(is_done, self._names)), timeout_seconds
        )
