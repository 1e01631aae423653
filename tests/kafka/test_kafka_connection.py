"""TLS, SASL and compressed batches, and a broker that dies."""

import ctypes
import os
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import confluent_kafka
import pytest

from testbed.envelopes import PostgresSource
from testbed.kafka_client import encode
from testbed.kafka_security import PASSWORD, add_scram_user, client_settings
from testbed.stream import QUICK_CLIENT
from testbed.variants import variant
from testbed.waiting import TIMEOUT_SECONDS
from tools.postgres_server import HOST

CODECS = ("none", "gzip", "snappy", "lz4", "zstd")
# Offset, length of the rest, epoch, version, checksum and attributes.
BATCH_HEADER = struct.Struct(">8xi9xh")
FIRST_WITH_RIGHT_SCRAM = 0x02060100
WRONG_PASSWORD = "n0t-the-passw0rd"
PRODUCER_PAUSE_SECONDS = 0.003


@pytest.fixture(scope="module", autouse=True)
def scram_user(kafka):
    add_scram_user(kafka)


@pytest.fixture
def connect(stream, certificates):
    """A function that has the stream's later starts use another listener."""

    def use(protocol, mechanism=None, changes=None):
        stream.options["--source"] = f"kafka://{HOST}:{stream.broker.ports[protocol]}"
        settings = client_settings(certificates, protocol, mechanism) | (changes or {})
        given = {key: value for key, value in settings.items() if value is not None}
        stream.source_options = QUICK_CLIENT | given

    return use


def notes():
    return PostgresSource().table("notes", {"id": "int32", "note": "string"})


def stored_codecs(stream, topic):
    """The numbers that the batches in the broker's file have for their codecs."""
    (file,) = stream.broker.folder.glob(f"log/{stream.topic(topic)}-0/*.log")
    data, codecs = file.read_bytes(), set()
    while data:
        length, attributes = BATCH_HEADER.unpack_from(data)
        codecs.add(attributes & 7)
        data = data[12 + length :]
    return codecs


def assert_keeps_secrets(stream, process):
    stored = b"".join(path.read_bytes() for path in stream.lake.files())
    for secret in (PASSWORD, WRONG_PASSWORD):
        assert secret not in process.log + process.stdout
        assert secret.encode() not in stored


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [("SSL", None), ("SASL_SSL", "PLAIN"), variant("SASL_PLAINTEXT", "PLAIN")],
)
def test_each_way_to_log_in(stream, connect, protocol, mechanism):
    stream.send(notes().insert({"id": 1, "note": "a"}))
    connect(protocol, mechanism)

    process = stream.once("--log-level", "debug")

    assert stream.rows("notes") == [(1, "a")]
    assert stream.group_offsets("public.notes") == {0: 1}
    assert_keeps_secrets(stream, process)


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-512", variant("SCRAM-SHA-256")])
def test_scram(stream, connect, mechanism, tmp_path):
    """Kafka 4 refuses the SCRAM of librdkafka before 2.6.1. Our Python client has a later one."""
    (library,) = Path(confluent_kafka.__path__[0] + ".libs").glob("librdkafka*")
    (tmp_path / "librdkafka.so.1").symlink_to(library)
    folders = [tmp_path, library.parent, *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    stream.send(notes().insert({"id": 1, "note": "a"}))
    connect("SASL_SSL", mechanism)

    process = stream.once(environment={"LD_LIBRARY_PATH": ":".join(map(str, folders))})

    assert stream.rows("notes") == [(1, "a")]
    assert_keeps_secrets(stream, process)
    with_the_systems = stream.start("--once")
    if ctypes.CDLL("librdkafka.so.1").rd_kafka_version() < FIRST_WITH_RIGHT_SCRAM:
        with_the_systems.expect_failure(1, "credentials", "librdkafka 2.6.1")
    else:
        with_the_systems.expect_success()


@pytest.mark.parametrize(
    ("protocol", "mechanism", "changes", "cause"),
    [
        ("SASL_SSL", "PLAIN", {"sasl.password": WRONG_PASSWORD}, "username or password"),
        variant("SASL_SSL", "SCRAM-SHA-256", {"sasl.password": WRONG_PASSWORD}, "credentials"),
        ("SASL_SSL", "PLAIN", {"ssl.ca.location": None}, "certificate"),
        variant(
            "SSL", None, {"ssl.certificate.location": None, "ssl.key.location": None}, "certif"
        ),
        variant("SSL", None, {"ssl.key.location": "missing.key"}, "ssl.key.location"),
        variant("SSL", None, {"security.protocol": "PLAINTEXT"}, "disconnected|connect"),
        variant("SASL_PLAINTEXT", None, {"security.protocol": "PLAINTEXT"}, "disconnected|connect"),
    ],
)
def test_a_refused_login_is_explained(stream, connect, protocol, mechanism, changes, cause):
    stream.send(notes().insert({"id": 1}))
    connect(protocol, mechanism, changes)

    process = stream.start("--once", "--log-level", "debug")

    assert process.wait() in (1, 2), process.tail
    process.expect_failure(process.status, cause, "--source-option|their files")
    assert stream.lake.mirrors() == {}
    assert_keeps_secrets(stream, process)


def test_each_kind_of_compression_in_one_partition(stream):
    table = notes()
    expected = []
    for codec in CODECS:
        rows = [(len(expected) + number, f"{codec} {number} " * 20) for number in range(200)]
        stream.send(
            *(table.insert({"id": id, "note": note}) for id, note in rows), compression=codec
        )
        expected += rows

    stream.once()

    assert stream.rows("notes") == expected
    assert stored_codecs(stream, "public.notes") == set(range(len(CODECS)))


@pytest.mark.parametrize("restarts", [1, variant(4)])
def test_the_broker_is_killed_under_load(stream, restarts):
    """Plain records have no key, so one that is lost or read twice shows."""
    stream.options["--message-format"] = "json"
    stream.create_topics("numbers", partitions=3)
    finished = Event()

    def produce():
        producer, count = stream.client.producer(), 0
        while not finished.is_set():
            producer.produce(stream.topic("numbers"), encode({"n": count}), partition=count % 3)
            count += 1
            time.sleep(PRODUCER_PAUSE_SECONDS)
        assert producer.flush(TIMEOUT_SECONDS) == 0
        return count

    def numbers():
        return [n for table in stream.lake.mirrors() for (n,) in stream.rows(table)]

    def wait_for_progress():
        written = sum(stream.end_offsets("numbers").values())
        process.wait_until(lambda: len(numbers()) > written, "more rows")

    process = stream.start()
    with ThreadPoolExecutor(1) as pool:
        producing = pool.submit(produce)
        try:
            wait_for_progress()
            for _ in range(restarts):
                stream.broker.restart()
                stream.client.wait_for_leaders([stream.topic("numbers")], 3)
                wait_for_progress()
        finally:
            finished.set()
        count = producing.result()

    ends = stream.end_offsets("numbers")
    process.wait_until(lambda: stream.group_offsets("numbers") == ends, "the group's offsets")
    process.stop()
    assert numbers() == list(range(count))
