"""One broker lasts for a worker's session. Each test gets topics and a lake of its own."""

import contextlib
import functools
import itertools
import os

import pytest

from testbed.database import Database
from testbed.kafka_client import KafkaClient
from testbed.kafka_security import PROTOCOLS, broker_settings
from testbed.mysql import BY_OFFSET, MysqlDatabase, start_server
from testbed.schema_registry import SchemaRegistry
from testbed.servers import USUAL_VERSION
from testbed.stream import Stream
from tools.kafka.broker import KafkaBroker


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Send the tests that use the broker to one worker, so that it starts once."""
    for item in items:
        if "broker" in item.fixturenames and "spark" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("kafka"))


@pytest.fixture(scope="session")
def broker(certificates):
    """A test may kill it, but must start it again."""
    jars = os.environ["WALBERG_KAFKA_JARS"]
    with contextlib.closing(KafkaBroker(jars, broker_settings(certificates), PROTOCOLS)) as server:
        yield server


@pytest.fixture(scope="session")
def kafka(broker):
    return KafkaClient(broker.address)


@pytest.fixture
def new_stream(broker, kafka, backend, new_cloud_lake, tmp_path, build_dir, duckdb):
    numbers = itertools.count(1)
    with contextlib.ExitStack() as stack:

        def make():
            folder = tmp_path / f"stream-{next(numbers)}"
            folder.mkdir()
            lake = None if backend == "folder" else new_cloud_lake(backend)
            stream = Stream(broker, kafka, folder, build_dir, duckdb, lake)
            return stack.enter_context(contextlib.closing(stream))

        yield make


@pytest.fixture
def stream(new_stream):
    return new_stream()


@pytest.fixture
def registry(stream):
    """A schema registry, which the stream's walberg is told of."""
    with contextlib.closing(SchemaRegistry()) as server:
        stream.options["--schema-registry"] = server.url
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    """A function from "mysql", "mysql-by-offset" or "mariadb" to a server that starts then."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def start(kind):
            flavor, _, by_offset = kind.partition("-")
            server = start_server(flavor, BY_OFFSET if by_offset else None)
            return stack.enter_context(contextlib.closing(server))

        yield start


@pytest.fixture
def new_database(shared_server, mysql_server):
    """Makes one of "postgres", or on one of those servers."""
    with contextlib.ExitStack() as stack:

        def make(kind):
            if kind == "postgres":
                database = Database(shared_server(USUAL_VERSION))
            else:
                database = MysqlDatabase(mysql_server(kind))
            stack.callback(database.drop)
            return database

        yield make
