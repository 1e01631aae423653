"""Kafka Connect with Debezium's connectors, in one process that a test may kill."""

import json
import os
import urllib.error
import urllib.request
from pathlib import Path

from testbed.waiting import TIMEOUT_SECONDS, wait_until
from tools.kafka.java import QUICK_JVM, JavaServer, write_properties
from tools.postgres_server import HOST, free_port

JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter"
POSTGRES_CONNECTOR = "io.debezium.connector.postgresql.PostgresConnector"
MYSQL_CONNECTOR = "io.debezium.connector.mysql.MySqlConnector"
PLUGINS = {POSTGRES_CONNECTOR: "postgres", MYSQL_CONNECTOR: "mysql"}
# The last byte of a whole file of offsets, which is a serialised Java object.
END_OF_OBJECT = b"x"


def _common(prefix, partitions, schemas):
    settings = {
        "name": prefix,
        "topic.prefix": prefix,
        "topic.creation.default.partitions": partitions,
        "topic.creation.default.replication.factor": 1,
        "database.hostname": HOST,
        "poll.interval.ms": 20,
        "skipped.operations": "none",
    }
    for part in ("key", "value"):
        settings[f"{part}.converter"] = JSON_CONVERTER
        settings[f"{part}.converter.schemas.enable"] = schemas
        settings[f"{part}.converter.replace.null.with.default"] = False
    return settings


def postgres_connector(prefix, database, partitions=1, schemas=True):
    return _common(prefix, partitions, schemas) | {
        "connector.class": POSTGRES_CONNECTOR,
        "database.port": database.server.port,
        "database.user": "postgres",
        "database.password": "trusted",
        "database.dbname": database.name,
        "plugin.name": "pgoutput",
        "slot.name": prefix,
        "slot.retry.delay.ms": 500,
        "publication.name": prefix,
    }


def mysql_connector(prefix, database, broker, partitions=1, schemas=True):
    return _common(prefix, partitions, schemas) | {
        "connector.class": MYSQL_CONNECTOR,
        "database.port": database.server.port,
        "database.user": "root",
        "database.password": "",
        "database.server.id": database.server.new_replica_id(),
        "database.include.list": database.name,
        "schema.history.internal.kafka.bootstrap.servers": broker.address,
        "schema.history.internal.kafka.topic": f"history.{prefix}",
    }


class KafkaConnect(JavaServer):
    """Runs once it is created. After a kill, it repeats what it sent since it stored offsets."""

    def __init__(self, broker, connectors, offset_interval_ms=2000):
        super().__init__("connect", os.environ["WALBERG_KAFKA_JARS"], QUICK_JVM)
        self._url = f"http://{HOST}:{free_port()}"
        self._names = [connector["name"] for connector in connectors]
        self._offsets_file = self.folder / "offsets"
        plugins = self.folder / "plugins"
        plugins.mkdir()
        for name in {PLUGINS[connector["connector.class"]] for connector in connectors}:
            (plugins / name).symlink_to(Path(os.environ["WALBERG_DEBEZIUM"], name))
        worker = {
            "bootstrap.servers": broker.address,
            "listeners": self._url,
            "key.converter": JSON_CONVERTER,
            "value.converter": JSON_CONVERTER,
            "offset.flush.interval.ms": offset_interval_ms,
            "offset.storage.file.filename": self._offsets_file,
            "plugin.discovery": "service_load",
            "plugin.path": plugins,
        }
        self._files = [self.folder / f"{name}.properties" for name in ("worker", *self._names)]
        for file, properties in zip(self._files, [worker, *connectors], strict=True):
            write_properties(file, properties)
        self.start()

    def start(self):
        main = "org.apache.kafka.connect.cli.ConnectStandalone"
        self._launch([main, *self._files], self.is_running)

    def kill(self):
        """Connect rewrites its offsets in place. A kill in that moment is not what is tested."""
        earlier = (
            wait_until(self._whole_offsets, "offsets") if self._offsets_file.exists() else None
        )
        super().kill()
        if earlier and not self._whole_offsets():
            self._offsets_file.write_bytes(earlier)

    def _whole_offsets(self):
        stored = self._offsets_file.read_bytes()
        return stored if stored.endswith(END_OF_OBJECT) else None

    def _get(self, path):
        with urllib.request.urlopen(
            f"{self._url}/connectors{path}", timeout=TIMEOUT_SECONDS
        ) as got:
            return json.load(got)

    def is_running(self):
        """Whether every connector's task runs. One that has failed fails the test."""
        try:
            statuses = [entry["status"] for entry in self._get("?expand=status").values()]
        except (urllib.error.URLError, ConnectionError):
            return False
        tasks = [task for status in statuses for task in status["tasks"]]
        for part in [status["connector"] for status in statuses] + tasks:
            assert part["state"] != "FAILED", part["trace"]
        return [task["state"] for task in tasks] == ["RUNNING"] * len(self._names)

    def stored_offset(self, name):
        """Where the connector would start again, or {}."""
        offsets = self._get(f"/{name}/offsets")["offsets"]
        return offsets[0]["offset"] if offsets else {}

    def wait_for_snapshots(self):
        """A snapshot that is cut short is taken again, and misses the deletes between the two."""

        def is_done(name):
            offset = self.stored_offset(name)
            return offset and (offset.get("snapshot_completed") or not offset.get("snapshot"))

        wait_until(lambda: self.is_running() and all(map(is_done, self._names)), "the snapshots")
