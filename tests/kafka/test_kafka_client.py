"""What walberg makes of the brokers themselves: topics, partitions, offsets and the group."""

import contextlib
import os

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from testbed.envelopes import PostgresSource
from testbed.kafka_client import KafkaClient, encode
from testbed.stream import Stream
from testbed.waiting import TIMEOUT_SECONDS
from tools.kafka.broker import KafkaBroker
from tools.postgres_server import HOST, free_port

MIB = 1 << 20
TABLE = "public.notes"


def notes(name="notes"):
    return PostgresSource().table(name, {"id": "int64", "note": "string"})


def row(number, note="x"):
    return {"id": number, "note": note}


@pytest.mark.sanitize
@pytest.mark.threads
def test_topics_and_partitions_that_come_later(stream):
    table, topic = notes(), stream.topic(TABLE)
    process = stream.start("--topics", f"{topic},{stream.topic('never')}")
    process.wait_for_log(f"topic {topic} does not exist")
    assert topic not in stream.client.topics()

    stream.send(table.insert(row(1)))
    stream.wait_for_rows(process, TABLE, [(1, "x")])
    stream.add_partitions(TABLE, 2)
    stream.send(table.insert(row(2)), table.insert(row(3)), partition=1)
    stream.wait_for_rows(process, TABLE, [(1, "x"), (2, "x"), (3, "x")])
    process.stop()

    assert stream.group_offsets(TABLE) == {0: 1, 1: 2}
    assert stream.client.group_members(stream.name) == []
    assert stream.topic("never") not in stream.client.topics()
    assert len(process.said("never does not exist")) == 1


def test_only_what_a_producer_has_committed_is_read(stream):
    table = notes()
    stream.create_topics(TABLE)
    producer = stream.client.producer(transactional_id=stream.name)
    producer.init_transactions(TIMEOUT_SECONDS)
    for number, end in enumerate(["abort", "commit", "abort", "commit", "abort", None]):
        producer.begin_transaction()
        (message,) = table.insert(row(number))
        producer.produce(stream.topic(TABLE), encode(message.value), encode(message.key))
        producer.flush(TIMEOUT_SECONDS)
        if end:
            getattr(producer, f"{end}_transaction")(TIMEOUT_SECONDS)

    stream.once()
    assert stream.rows(TABLE) == [(1, "x"), (3, "x")]
    producer.commit_transaction(TIMEOUT_SECONDS)
    stream.wait_for_rows(stream.start(), TABLE, [(1, "x"), (3, "x"), (5, "x")])


def test_a_first_start_does_not_wait_for_a_broker_that_is_not_there(stream):
    process = stream.start("--source", f"kafka://{HOST}:{free_port()}")
    process.expect_failure(1, "cannot connect to Kafka.*refused", "check the brokers")
    assert process.records("warn") == []


@pytest.mark.variant
def test_two_pipelines_of_one_name_each_read_all_their_own_topics(new_stream):
    streams = [new_stream(), new_stream()]
    names = [f"t{number}" for number in range(4)]
    processes = []
    for stream in streams:
        stream.send(*(notes(name).insert(row(1)) for name in names))
        processes.append(stream.start("--name", streams[0].name))
    processes[0].wait_until(
        lambda: len(streams[0].client.group_members(streams[0].name)) == 2, "both to join"
    )

    for stream, process in zip(streams, processes, strict=True):
        stream.send(*(notes(name).insert(row(2)) for name in names))
        for name in names:
            stream.wait_for_rows(process, f"public.{name}", [(1, "x"), (2, "x")])


@pytest.mark.variant
def test_a_static_member_is_back_at_once_after_a_kill(stream):
    stream.source_options |= {"group.instance.id": "one", "session.timeout.ms": 240_000}
    table = notes()
    for count in (1, 2):
        stream.send(table.insert(row(count)))
        process = stream.start()
        stream.wait_for_rows(process, TABLE, [(number + 1, "x") for number in range(count)])
        process.kill()


@pytest.mark.soak
@pytest.mark.unsanitized
def test_hundreds_of_partitions_stay_within_the_budget(stream):
    count, table = 60_000, notes()
    stream.create_topics(TABLE, partitions=300)
    for start in range(0, count, 10_000):
        stream.send(*(table.insert(row(start + at, "x" * 5000)) for at in range(10_000)))

    process, peak = stream.start("--once", "--memory", "64MiB"), 0

    def has_ended():
        nonlocal peak
        if process.status is not None:
            return True
        peak = max(peak, process.anonymous_bytes())
        return False

    process.wait_until(has_ended, "the end", 10 * TIMEOUT_SECONDS)
    process.expect_success()
    assert 0 < peak < 128 * MIB
    assert [found[0] for found in stream.rows(TABLE)] == list(range(count))


GUARDED = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl_plaintext.plain.sasl.jaas.config": (
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_ann="hunter2";'
    ),
}


@pytest.fixture
def guarded(tmp_path, build_dir, duckdb):
    """A stream whose walberg is a user without any rights."""
    jars = os.environ["WALBERG_KAFKA_JARS"]
    with contextlib.closing(KafkaBroker(jars, GUARDED, ["SASL_PLAINTEXT"])) as broker:
        stream = Stream(broker, KafkaClient(broker.address), tmp_path, build_dir, duckdb)
        stream.options["--source"] = f"kafka://{HOST}:{broker.ports['SASL_PLAINTEXT']}"
        stream.source_options |= {
            "security.protocol": "sasl_plaintext",
            "sasl.mechanism": "PLAIN",
            "sasl.username": "ann",
            "sasl.password": "hunter2",
        }
        with contextlib.closing(stream):
            yield stream


def grant(stream, kind, name, operation):
    rule = ResourcePatternType.LITERAL, "User:ann", "*", operation, AclPermissionType.ALLOW
    for future in stream.client.admin.create_acls([AclBinding(kind, name, *rule)]).values():
        future.result(TIMEOUT_SECONDS)


@pytest.mark.soak
def test_each_missing_right_is_named(guarded):
    stream, table = guarded, notes()
    stream.send(table.insert(row(1)))
    grant(stream, ResourceType.TOPIC, stream.topic(TABLE), AclOperation.DESCRIBE)
    stream.start().expect_failure(1, f"group {stream.name}.*authorization", "Read on that group")
    grant(stream, ResourceType.GROUP, stream.name, AclOperation.READ)
    stream.start().expect_failure(1, "notes.*authorization", "Read on the topic")
    grant(stream, ResourceType.TOPIC, stream.topic(TABLE), AclOperation.READ)

    process = stream.start("--log-level", "debug", "--source-option", "debug=conf,security")
    stream.wait_for_rows(process, TABLE, [(1, "x")])
    stream.resync("--table", TABLE).expect_failure(1, r"\.resync.*authorization", "Read on that")
    stream.send(table.insert(row(2)))
    stream.wait_for_rows(process, TABLE, [(1, "x"), (2, "x")])
    assert process.records("warn") == []
    assert "hunter2" not in process.log

    grant(stream, ResourceType.GROUP, f"{stream.name}.resync", AclOperation.READ)
    stream.resync("--table", TABLE).expect_success()
