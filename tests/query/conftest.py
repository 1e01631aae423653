"""One Postgres lasts for a worker's session. A module's tests share one mirror and its server."""

import contextlib

import pytest

from testbed.mirror import Mirror
from testbed.query_server import Twins, serve
from testbed.servers import USUAL_VERSION, start_server

# For a module with no SCHEMA: a lake needs a table.
SMALLEST_SCHEMA = "create table one(id int primary key); insert into one values (1)"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Send the tests that share a mirror to one worker, so that it is made once."""
    for item in items:
        if "twins" in item.fixturenames and "spark" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.module.__name__))


@pytest.fixture(scope="session")
def postgres():
    # It would spend seconds on compiling its own information_schema.
    with contextlib.closing(start_server(USUAL_VERSION, {"jit": False})) as server:
        yield server


@pytest.fixture(scope="session")
def open_mirror(postgres, tmp_path_factory, build_dir, duckdb):
    """A function from Mirror's options to a context manager, for fixtures of any scope."""

    def make(**options):
        folder = tmp_path_factory.mktemp("mirror")
        return contextlib.closing(Mirror(postgres, folder, build_dir, duckdb, **options))

    return make


@pytest.fixture
def mirror(open_mirror):
    """An empty database and lake for one test."""
    with open_mirror() as mirror:
        yield mirror


@pytest.fixture(scope="module")
def twins(request, open_mirror):
    """A database that is set up by these names in the test's module, mirrored and served.

    SCHEMA   SQL that runs before the first copy
    CHANGES  SQL that runs after it, and reaches the lake through the stream
    CONFIG   the configuration file, as a dict
    FLAGS    more flags for `walberg query`
    """
    given = vars(request.module)
    with open_mirror() as mirror:
        if "CONFIG" in given:
            mirror.configure(given["CONFIG"])
        mirror.execute(given.get("SCHEMA", SMALLEST_SCHEMA))
        mirror.once()
        if "CHANGES" in given:
            mirror.execute(given["CHANGES"])
            mirror.once()
        server = serve(mirror, *given.get("FLAGS", ()))
        with contextlib.closing(Twins(mirror, server)) as twins:
            yield twins
        server.process.stop()


@pytest.fixture(scope="module")
def server(twins):
    return twins.server
