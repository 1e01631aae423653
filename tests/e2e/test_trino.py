"""Trino reads walberg's tables through each catalog, and maintains them."""

import contextlib
import dataclasses
import os
import re

import pytest

from testbed import type_samples
from testbed.cloud_lakes import every_catalog
from testbed.comparison import describe_difference
from testbed.evolution import assert_history, evolve_in_every_way
from testbed.model import SEED, run_model
from testbed.random_workload import TABLES
from testbed.trino_reader import TrinoReader
from testbed.workloads import churn, create_accounts
from tools.cloud.trino_server import TrinoServer

# One worker runs them all, so that there is one server.
pytestmark = [pytest.mark.soak, pytest.mark.xdist_group("trino")]


@pytest.fixture(scope="module")
def trino(rest_server):
    server = TrinoServer(os.environ["WALBERG_TRINO_JAVA"], os.environ["WALBERG_TRINO"])
    with contextlib.closing(server):
        yield TrinoReader(server, rest_server)


@every_catalog
def test_the_crash_test_ends_equal(mirror, trino):
    run_model(mirror, SEED + 3, kills=12)

    mirror.assert_equal(*TABLES, readers=[trino])
    checkpoints = mirror.lake.system_table("checkpoints")
    assert describe_difference(mirror.reader.read(checkpoints), trino.read(checkpoints)) is None


@every_catalog
def test_every_snapshot_of_an_evolved_table_is_read(table_shell, trino):
    shell = table_shell()

    def check_filters():
        """Trino fails on one of a float that became a double. A pipeline copies for that change."""
        name = trino.identifier(shell.table)
        for condition, ids in {
            "n = -30": [3],
            "n > 2147483648": [2**40],
            "price = -3.00": [3],
            "a = 'b1' and b = 'a1'": [1],
            "c = 7": [4],
        }.items():
            assert trino.query(f"select id from {name} where {condition}") == [[i] for i in ids]

    evolve_in_every_way(shell, check_filters)
    assert_history(shell, [trino])


def within_trinos_range(sample):
    """Its timestamptz ends in the year 73326, and a query that meets a later one fails."""
    if sample.declaration != "timestamptz":
        return sample
    values = tuple(value for value in sample.values if not re.match(r"\d{6}-", value))
    return dataclasses.replace(sample, values=values)


@every_catalog
def test_every_type_is_read_exactly(mirror, trino, postgres_version):
    samples = type_samples.available(type_samples.ALL, postgres_version)
    wide = type_samples.WideTable(map(within_trinos_range, samples))
    mirror.execute(type_samples.DEFINITIONS, wide.create("t"), wide.insert("t"))
    mirror.once()
    mirror.execute(wide.insert("t", first_id=100), "delete from t where id = 0")
    mirror.once()

    mirror.assert_equal(readers=[trino])


@pytest.mark.parametrize("backend", ["rest", "glue"])
def test_walberg_carries_on_after_trino_compacts(mirror, trino):
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    before = mirror.lake.table("accounts")

    trino.query(f"alter table {trino.identifier(before)} execute optimize")

    assert mirror.lake.table("accounts").snapshot_ids != before.snapshot_ids
    mirror.execute("update accounts set balance = balance + 1")
    mirror.wait_until_equal(process)
    process.stop()
    assert not process.said("another engine has changed the rows")
    mirror.assert_equal(readers=[trino])
