"""A throwaway Kafka broker on a free loopback port."""

from __future__ import annotations

import base64
import socket
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.kafka.java import QUICK_JVM, JavaServer, write_properties
from tools.postgres_server import HOST, free_port

SETTINGS: Mapping[str, object] = {
    "node.id": 1,
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    # After a kill, the broker may not register again until its last session has ended.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 5000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "log.cleaner.dedupe.buffer.size": 4 << 20,
    "log.index.size.max.bytes": 1 << 20,
    # A message may carry any timestamp, and stays until a test deletes it.
    "log.message.timestamp.after.max.ms": 2**63 - 1,
    "log.retention.ms": -1,
    "message.max.bytes": 64 << 20,
    "num.io.threads": 2,
    "num.network.threads": 1,
}


class KafkaBroker(JavaServer):
    """Serves once it is created. `ports` has one for PLAINTEXT and for each of `protocols`."""

    def __init__(
        self,
        jars: str | Path,
        settings: Mapping[str, object] | None = None,
        protocols: Sequence[str] = (),
        jvm_flags: Sequence[str] = QUICK_JVM,
    ) -> None:
        super().__init__("kafka", jars, jvm_flags)
        self.ports = {protocol: free_port() for protocol in ("PLAINTEXT", *protocols)}
        self.address = f"{HOST}:{self.ports['PLAINTEXT']}"
        controller = f"{HOST}:{free_port()}"
        listeners = ",".join(f"{name}://{HOST}:{port}" for name, port in self.ports.items())
        protocol_map = [f"{name}:{name}" for name in self.ports]
        own = {
            "log.dirs": self.folder / "log",
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join([*protocol_map, "CONTROLLER:PLAINTEXT"]),
        }
        write_properties(self.folder / "server.properties", {**SETTINGS, **own, **(settings or {})})
        # All that a single node needs of Kafka's format tool, without the seconds of its JVM.
        (self.folder / "log").mkdir()
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        identity = {"version": 1, "node.id": 1, "cluster.id": cluster}
        write_properties(self.folder / "log/meta.properties", identity)
        self.start()

    def start(self) -> None:
        self._launch(["kafka.Kafka", self.folder / "server.properties"], self._listens)

    def _listens(self) -> bool:
        # The broker opens its ports last of all.
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.ports["PLAINTEXT"])) == 0
