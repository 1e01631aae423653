"""A broker as its producers and its administrator see it."""

import json

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic, OffsetSpec

from testbed.waiting import TIMEOUT_SECONDS, wait_until

LARGEST_MESSAGE = 64 << 20


def encode(data):
    """None and bytes stay as they are, text is UTF-8, and anything else becomes JSON."""
    if data is None or isinstance(data, bytes):
        return data
    text = data if isinstance(data, str) else json.dumps(data, separators=(",", ":"))
    return text.encode()


def _results(futures):
    return [future.result(TIMEOUT_SECONDS) for future in futures.values()]


class KafkaClient:
    def __init__(self, address):
        self._settings = {
            "bootstrap.servers": address,
            # Or it reports each try at a broker that a test has killed.
            "log_level": 2,
            "reconnect.backoff.max.ms": 200,
            "retry.backoff.ms": 20,
            "topic.metadata.refresh.fast.interval.ms": 20,
        }
        self.admin = AdminClient(self._settings)
        self._producers = {}
        self._failures = []

    def topics(self):
        """The number of partitions of each."""
        listed = self.admin.list_topics(timeout=TIMEOUT_SECONDS).topics
        return {name: len(topic.partitions) for name, topic in listed.items()}

    def create_topics(self, names, partitions=1, config=None):
        new = [NewTopic(name, partitions, config=config or {}) for name in names]
        _results(self.admin.create_topics(new))
        self.wait_for_leaders(names, partitions)

    def add_partitions(self, topic, total):
        _results(self.admin.create_partitions([NewPartitions(topic, total)]))
        self.wait_for_leaders([topic], total)
        self._forget_topics()

    def delete_topics(self, names):
        self._forget_topics()
        if names:
            _results(self.admin.delete_topics(list(names)))
            wait_until(lambda: not self.topics().keys() & names, "topics to be deleted")

    def delete_records(self, topic, before, partition=0):
        """What retention does: the offset `before` is the first that is left."""
        self.flush()
        _results(self.admin.delete_records([TopicPartition(topic, partition, before)]))

    def wait_for_leaders(self, names, count):
        def have_leaders():
            listed = self.topics()
            try:
                return all(listed.get(name) == count and self._ends(name) for name in names)
            except KafkaException:
                return False

        wait_until(have_leaders, "partitions to have leaders")

    def _forget_topics(self):
        """A producer remembers each topic's partitions, and numbers its batches in each."""
        self.flush()
        self._producers.clear()

    def producer(self, **settings):
        """A new one. In the names of settings, _ stands for a dot."""
        usual = {"enable.idempotence": True, "message.max.bytes": LARGEST_MESSAGE}
        # Java's clients send a key to the same partition as this does.
        usual["partitioner"] = "murmur2_random"
        given = {name.replace("_", "."): value for name, value in settings.items()}
        return Producer(self._settings | usual | given)

    def produce(self, topic, value, key=None, headers=None, compression="none", **placement):
        """Queue a message. `placement` is its `partition` and its `timestamp` in milliseconds."""
        if compression not in self._producers:
            self._producers[compression] = self.producer(compression_type=compression)
        # So that messages keep their order.
        for other in self._producers.keys() - {compression}:
            self._producers[other].flush(TIMEOUT_SECONDS)
        producer = self._producers[compression]
        if headers:
            placement["headers"] = [(name, encode(data)) for name, data in dict(headers).items()]
        message = topic, encode(value), encode(key)
        try:
            producer.produce(*message, on_delivery=self._on_delivery, **placement)
        except BufferError:
            self.flush()
            producer.produce(*message, on_delivery=self._on_delivery, **placement)

    def _on_delivery(self, error, _message):
        if error:
            self._failures.append(error)

    def flush(self):
        unsent = sum(producer.flush(TIMEOUT_SECONDS) for producer in self._producers.values())
        failures, self._failures = self._failures, []
        assert (unsent, failures) == (0, [])

    def _ends(self, topic):
        partitions = range(self.topics()[topic])
        wanted = {TopicPartition(topic, number): OffsetSpec.latest() for number in partitions}
        found = self.admin.list_offsets(wanted)
        return {place.partition: found[place].result(TIMEOUT_SECONDS).offset for place in found}

    def end_offsets(self, topic):
        """By partition, the offset that the next message will get."""
        self.flush()
        return self._ends(topic)

    def group_offsets(self, group):
        """By (topic, partition), the offset of the next message to read."""
        asked = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
        (found,) = _results(asked)
        return {(place.topic, place.partition): place.offset for place in found.topic_partitions}

    def group_members(self, group):
        (found,) = _results(self.admin.describe_consumer_groups([group]))
        return found.members

    def read(self, topic):
        """All of a topic's messages, in the order of partition and offset."""
        settings = {"group.id": "test", "enable.auto.commit": False, "enable.partition.eof": True}
        consumer = Consumer(self._settings | settings | {"fetch.wait.max.ms": 10})
        unfinished = set(self.end_offsets(topic))
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unfinished])
        messages = []
        while unfinished:
            message = consumer.poll(TIMEOUT_SECONDS)
            if message.error() is None:
                messages.append(message)
            else:
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unfinished.discard(message.partition())
        consumer.close()
        return sorted(messages, key=lambda message: (message.partition(), message.offset()))
