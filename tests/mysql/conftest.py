"""A server of each flavor lasts for a worker's session. Each test gets a database and a lake.

A server has one binlog for all its databases, which a pipeline reads from its first start. A test
that purges it, or changes a global setting, takes a server of its own or puts things back.
"""

import contextlib
import functools
import itertools

import pytest

from testbed.mysql import replicate, start_server
from testbed.mysql_mirror import MysqlMirror
from testbed.proxy import Proxy

# So that a session which forgets to ask for UTC is found out.
SETTINGS = {"default-time-zone": "-03:30"}


@pytest.fixture
def flavor():
    """A test chooses "mariadb" by parametrizing this name, as the marks of testbed.mysql do."""
    return "mysql"


@pytest.fixture(scope="session")
def shared_mysql():
    """A function from a flavor, and perhaps settings, to a server that starts on first use."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def server_with(flavor, settings):
            server = start_server(flavor, SETTINGS | dict(settings))
            return stack.enter_context(contextlib.closing(server))

        yield lambda flavor, settings=(): server_with(flavor, frozenset(dict(settings).items()))


@pytest.fixture
def new_server(flavor):
    """Makes servers that are the test's own."""
    with contextlib.ExitStack() as stack:

        def make(settings=None, replica_of=None):
            server = start_server(flavor, SETTINGS | (settings or {}))
            stack.callback(server.close)
            if replica_of:
                replicate(server, replica_of)
            return server

        yield make


@pytest.fixture
def new_mirror(
    shared_mysql,
    new_server,
    flavor,
    backend,
    new_cloud_lake,
    tmp_path,
    build_dir,
    duckdb,
    pyiceberg,
):
    """Makes mirrors. One with `settings` has a server to itself, which the test may stop."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as stack:

        def make(settings=None, server=None):
            if server is None:
                server = shared_mysql(flavor) if settings is None else new_server(settings)
            folder = tmp_path / f"mirror-{next(numbers)}"
            folder.mkdir()
            lake = None if backend == "folder" else new_cloud_lake(backend)
            mirror = MysqlMirror(server, folder, build_dir, [duckdb, pyiceberg], lake)
            return stack.enter_context(contextlib.closing(mirror))

        yield make


@pytest.fixture
def mirror(new_mirror):
    return new_mirror()


@pytest.fixture
def private_mirror(new_mirror):
    return new_mirror(settings={})


@pytest.fixture
def proxy(mirror):
    """Puts a relay between the mirror's walberg and its server."""
    with contextlib.closing(Proxy(mirror.server.port)) as relay:
        mirror.options["--source"] = mirror.url(relay.port)
        yield relay
