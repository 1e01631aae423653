"""The crash test on S3 with each catalog, and kills around the REST catalog's atomic commit."""

import itertools
import random
import time
from http import HTTPStatus

import pytest

from testbed.cloud_lakes import every_catalog
from testbed.model import SEED, run_model
from testbed.pgbench import (
    BALANCES,
    balance,
    checkpoints_by_number,
    running_pgbench,
    wait_for_more_checkpoints,
)
from testbed.random_workload import TABLES
from testbed.variants import variant
from tools.cloud import faults

SHORT_RUN_KILLS = 4
LONG_RUNS = (1, 2, 3, 4)
LONG_RUN_KILLS = 50
LONGEST_LIFE_SECONDS = 1.5
CHECKPOINTS_PATH = "/v1/namespaces/_walberg/tables/checkpoints"
MOMENTS = ("a commit is on its way", "a commit's reply is on its way", "an upload", "any")


@pytest.mark.parametrize("backend", [variant("hadoop"), variant("rest"), "glue"])
def test_a_short_run_ends_equal_for_each_engine(mirror, pyiceberg, spark_reader):
    run_model(mirror, SEED, SHORT_RUN_KILLS)

    mirror.assert_equal(*TABLES, readers=[pyiceberg, spark_reader])


@pytest.mark.soak
@pytest.mark.parametrize("run", LONG_RUNS)
@every_catalog
def test_200_kills(mirror, pyiceberg, spark_reader, run):
    run_model(mirror, SEED + 100 * run, LONG_RUN_KILLS)

    mirror.assert_equal(*TABLES, readers=[pyiceberg, spark_reader])


@pytest.mark.variant
@pytest.mark.threads
@pytest.mark.parametrize("backend", ["rest"])
def test_a_short_run_without_spark(mirror):
    run_model(mirror, SEED + 2, SHORT_RUN_KILLS)


def is_round(request):
    return request.path == "/v1/transactions/commit"


def kill_at(moment, mirror, chance):
    """Returns once the servers have finished with what they were sent."""
    catalog, s3 = mirror.proxy("catalog"), mirror.proxy("s3")
    hold = faults.Hold(after_work=moment == "a commit's reply is on its way")
    if moment == "an upload":
        s3.add(hold, lambda request: request.is_write, skip=chance.randrange(40), times=1)
    elif moment != "any":
        catalog.add(hold, is_round, skip=chance.randrange(2), times=1)
    process = mirror.start()
    if moment == "any":
        time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
    else:
        process.wait_until(lambda: hold.held, moment)
    process.kill()
    hold.release()
    catalog.drain()


def assert_at_one_position(mirror):
    """Returns the balance there."""
    tables = mirror.lake.mirrors().values()
    balances = {table.name: balance(mirror, table) for table in tables}
    *_, newest = checkpoints_by_number(mirror).values()

    assert set(balances) == set(BALANCES)
    assert len(set(balances.values())) == 1, balances
    assert len({table.position for table in tables}) == 1
    assert {row["table_name"]: row["snapshot_id"] for row in newest} == {
        table.name: table.metadata["current-snapshot-id"] for table in tables
    }
    return balances["pgbench_accounts"]


def tables_given_snapshots(request):
    return {
        change["identifier"]["name"]
        for change in request.json()["table-changes"]
        if any(update["action"] == "add-snapshot" for update in change["updates"])
    }


def assert_one_request_a_round(mirror):
    catalog = mirror.proxy("catalog")
    process = mirror.start("--commit-interval", "500ms", "--log-level", "debug")
    process.wait_for_log("^committed .* to 4 tables", count=3)
    process.stop()

    # What comes before the first round is the start.
    requests = list(itertools.dropwhile(lambda request: not is_round(request), catalog.requests))
    rounds = [record.message for record in process.said(r"^committed \d+ change")]
    rounds = list(itertools.dropwhile(lambda message: "to 0 tables" in message, rounds))
    assert all(request.is_write for request in requests)
    assert len(requests) <= len(rounds)
    assert sum(map(is_round, requests)) == len(process.said("^committed .* to 4 tables"))


@pytest.mark.parametrize("backend", ["rest"])
@pytest.mark.parametrize(
    ("run", "kills"),
    [
        (0, len(MOMENTS)),
        *(pytest.param(run, LONG_RUN_KILLS, marks=pytest.mark.soak) for run in LONG_RUNS),
    ],
)
def test_a_round_is_one_request_and_a_kill_leaves_one_position(mirror, run, kills):
    chance = random.Random(SEED + 100 * run)
    balances = set()
    mirror.options["--maintenance"] = "off"  # Its commits are no rounds.
    with running_pgbench(mirror.database):
        process = mirror.start_streaming()
        wait_for_more_checkpoints(mirror, process, 1)
        process.stop()
        checkpoints_before = len(checkpoints_by_number(mirror))

        assert_one_request_a_round(mirror)
        for number in range(kills):
            kill_at(MOMENTS[number % len(MOMENTS)], mirror, chance)
            balances.add(assert_at_one_position(mirror))

    writes = [request for request in mirror.proxy("catalog").requests if request.is_write]
    rounds = list(filter(is_round, writes))
    # A start claims the checkpoints, and a round without changes stores its position there.
    assert {write.path for write in writes if not is_round(write)} == {CHECKPOINTS_PATH}
    assert len(rounds) == len(checkpoints_by_number(mirror)) - checkpoints_before
    for request in rounds:
        assert request.server_status == HTTPStatus.NO_CONTENT
        assert tables_given_snapshots(request) == {*BALANCES, "checkpoints"}
    assert len(balances) >= kills // 2, "walberg made too little progress for this to test much"
    mirror.catch_up()
