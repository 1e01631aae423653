"""A pipeline from Kafka, with topics of its own on a shared broker."""

import itertools

from testbed.database import split_name, unique_name
from testbed.pipeline import SOURCE_FLAGS, Pipeline

# So that the group soon gives up on a member that was killed, and new topics are soon seen.
QUICK_CLIENT = {
    "session.timeout.ms": 3000,
    "heartbeat.interval.ms": 200,
    "topic.metadata.refresh.interval.ms": 300,
    "reconnect.backoff.max.ms": 200,
}


class Stream(Pipeline):
    """Its methods take a topic's name without the prefix, which is the pipeline's name and a dot.

    Whatever has been produced has reached the broker before a walberg starts or is waited for.
    """

    def __init__(self, broker, client, folder, build_dir, reader, lake=None):
        self.name = unique_name("stream")
        self.broker = broker
        self.client = client
        # What every start passes as --source-option, which a test may change.
        self.source_options = dict(QUICK_CLIENT)
        self._created = set()
        source = {
            "--source": f"kafka://{broker.address}",
            "--name": self.name,
            "--topics": rf"^{self.name}\..*",
        }
        super().__init__(source, folder, build_dir, reader, lake)

    def topic(self, name):
        return f"{self.name}.{name}"

    def create_topics(self, *names, partitions=1, config=None):
        self.client.create_topics([self.topic(name) for name in names], partitions, config)
        self._created.update(names)

    def delete_topic(self, name):
        self.client.delete_topics({self.topic(name)})
        self._created.discard(name)

    def add_partitions(self, name, total):
        self.client.add_partitions(self.topic(name), total)

    def delete_records(self, name, before, partition=0):
        self.client.delete_records(self.topic(name), before, partition)

    def produce(self, name, value, key=None, **details):
        """See KafkaClient.produce(). A topic that is new to this stream gets one partition."""
        if name not in self._created:
            self.create_topics(name)
        self.client.produce(self.topic(name), value, key, **details)

    def send(self, *messages, **details):
        """Produce the Messages of testbed.envelopes, or lists of them, and flush."""
        for given in messages:
            for message in given if isinstance(given, list) else [given]:
                topic, key, value, headers = message
                self.produce(topic, value, key, headers=headers, **details)
        self.flush()

    def flush(self):
        self.client.flush()

    def end_offsets(self, name):
        return self.client.end_offsets(self.topic(name))

    def group_offsets(self, name):
        """By partition, what walberg has committed to its consumer group."""
        offsets = self.client.group_offsets(self.options["--name"])
        return {number: at for (topic, number), at in offsets.items() if topic == self.topic(name)}

    def start(self, *flags, environment=None, command="sync"):
        self.flush()
        pairs = [
            ("--source-option", f"{key}={value}") for key, value in self.source_options.items()
        ]
        settings = itertools.chain.from_iterable(pairs)
        return super().start(*settings, *flags, environment=environment, command=command)

    def from_database(self, url, *flags, environment=None):
        """Start the same pipeline on a database."""
        return self._start_without(SOURCE_FLAGS, "sync", ("--source", url, *flags), environment)

    def copy(self, url, *flags):
        """Returns the position that --copy only has printed."""
        return self.from_database(url, "--copy", "only", *flags).expect_success().stdout.strip()

    def said(self, pattern):
        """The records that match, of every start."""
        return [record for process in self._processes for record in process.said(pattern)]

    def records(self, table, reader=None):
        """The rows as dicts, ordered by their first column."""
        found = (reader or self.reader).read(self.lake.table(table))
        return sorted(found.records(), key=lambda record: record[found.columns[0]])

    def wait_for_rows(self, process, table, expected):
        """Wait until rows(table) is `expected`."""

        def found():
            return self.rows(table) if split_name(table) in self.lake.mirrors() else None

        self.flush()
        try:
            process.wait_until(lambda: found() == expected, f"the rows of {table}")
        except TimeoutError:
            assert found() == expected
            raise

    def drop_source(self):
        own = {name for name in self.client.topics() if self.name in name.split(".")}
        self.client.delete_topics(own)
