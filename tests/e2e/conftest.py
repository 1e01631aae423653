"""Servers last for a worker's session. Each test gets a database and a lake of its own."""

import contextlib
import itertools

import pytest

from testbed.lake import FolderLake
from testbed.mirror import Mirror
from testbed.proxy import Proxy
from testbed.servers import USUAL_VERSION, start_server
from testbed.table_shell import TableShell


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        if given.get("postgres_version", USUAL_VERSION) != USUAL_VERSION:
            item.add_marker(pytest.mark.other_version)


@pytest.fixture
def postgres_version():
    """A test chooses other versions by parametrizing this name."""
    return USUAL_VERSION


@pytest.fixture
def new_mirror(
    shared_server, postgres_version, backend, new_cloud_lake, tmp_path, build_dir, duckdb
):
    """Makes mirrors. One with `settings` has a server to itself, which the test may stop."""
    numbers = itertools.count(1)
    with contextlib.ExitStack() as stack:

        def make(encoding="UTF8", settings=None):
            if settings is None:
                server = shared_server(postgres_version)
            else:
                server = start_server(postgres_version, settings)
                stack.callback(server.close)
            folder = tmp_path / f"mirror-{next(numbers)}"
            folder.mkdir()
            lake = None if backend == "folder" else new_cloud_lake(backend)
            mirror = Mirror(server, folder, build_dir, duckdb, encoding, lake)
            stack.callback(mirror.close)
            return mirror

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
    with contextlib.closing(Proxy(mirror.database.server.port)) as relay:
        mirror.options["--source"] = mirror.database.url(port=relay.port)
        yield relay


@pytest.fixture
def table_shell(backend, new_cloud_lake, tmp_path, build_dir):
    """Makes shells, each on a new lake unless it is given one. `uri` stands in for its catalog."""
    with contextlib.ExitStack() as stack:

        def make(lake=None, uri=None, pipeline="main"):
            if lake is None:
                is_local = backend == "folder"
                lake = FolderLake(tmp_path / "lake") if is_local else new_cloud_lake(backend)
            shell = TableShell(build_dir, lake, tmp_path / "cache", uri, pipeline)
            return stack.enter_context(contextlib.closing(shell))

        yield make
