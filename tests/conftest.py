"""Fixtures for every pytest suite. `./dev env` prints the variables that they read."""

import contextlib
import functools
import os
from pathlib import Path

import pytest

from tools import duckdb_reader
from tools.cloud import environment
from tools.cloud.catalogs import GlueServer, RestServer, s3_properties
from tools.cloud.fault_proxy import FaultProxy
from tools.cloud.minio import Minio

environment.isolate()
pytest.register_assert_rewrite("testbed")

from testbed.certificates import make_certificates  # noqa: E402
from testbed.cloud_lakes import GlueLake, HadoopLake, RestLake  # noqa: E402
from testbed.readers import DuckDBReader, PyIcebergReader, SparkReader  # noqa: E402
from testbed.servers import start_server  # noqa: E402
from testbed.spark import start_spark  # noqa: E402 (asserts are rewritten on import)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Send all tests that use Spark to one worker, so that a run starts one JVM."""
    for item in items:
        if "spark" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.fixture(scope="session")
def build_dir():
    """The folder that holds `walberg`, with the test programs under tests/."""
    return Path(os.environ["WALBERG_BUILD"]).resolve()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return make_certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A SparkSession. testbed.spark.hadoop_catalog() gives it a catalog on a warehouse."""
    session = start_spark(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()


@pytest.fixture(scope="session")
def shared_server():
    """A function from a version to its server, which starts on first use."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda v: stack.enter_context(contextlib.closing(start_server(v))))


@pytest.fixture
def backend():
    """A test chooses "hadoop", "rest" or "glue", each on MinIO, by parametrizing this name."""
    return "folder"


@pytest.fixture(scope="session")
def duckdb():
    return DuckDBReader()


@pytest.fixture(scope="session")
def pyiceberg():
    return PyIcebergReader()


@pytest.fixture
def spark_reader(spark):
    return SparkReader(spark)


@pytest.fixture
def all_readers(duckdb, pyiceberg, spark_reader):
    return duckdb, pyiceberg, spark_reader


@pytest.fixture(scope="session")
def minio():
    with contextlib.closing(Minio(os.environ["WALBERG_MINIO"])) as server:
        yield server


@pytest.fixture(scope="session")
def rest_server():
    with contextlib.closing(RestServer(os.environ["WALBERG_REST_JARS"])) as server:
        yield server


@pytest.fixture(scope="session")
def glue_server():
    with contextlib.closing(GlueServer()) as server:
        yield server


@pytest.fixture
def bucket(minio):
    """The name of an empty bucket."""
    return minio.new_bucket()


@pytest.fixture
def rest_catalog(rest_server, minio, bucket):
    """An empty catalog, whose tables go to the bucket unless they are given a location."""
    catalog = rest_server.new_catalog(f"s3://{bucket}/lake", s3_properties(minio.url))
    with contextlib.closing(catalog):
        yield catalog


@pytest.fixture
def glue_catalog(glue_server):
    with contextlib.closing(glue_server.new_catalog()) as catalog:
        yield catalog


@pytest.fixture
def new_cloud_lake(request, duckdb):
    """Makes lakes on MinIO with the catalog that is named. Only the servers needed are started."""
    with contextlib.ExitStack() as stack:

        def make(catalog):
            minio = request.getfixturevalue("minio")
            duckdb_reader.use_minio(duckdb.connection, minio.url)
            if catalog == "hadoop":
                return HadoopLake(minio)
            kind = {"rest": RestLake, "glue": GlueLake}[catalog]
            lake = kind(minio, request.getfixturevalue(f"{catalog}_server"))
            return stack.enter_context(contextlib.closing(lake))

        yield make


@pytest.fixture
def new_fault_proxy():
    """A function from a service's name, its port and perhaps a seed to a FaultProxy."""
    with contextlib.ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(
            contextlib.closing(FaultProxy(*given, **named))
        )
