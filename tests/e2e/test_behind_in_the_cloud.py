"""S3 or the catalog refuses, fails or ignores the requests for one table, and serves the others."""

import itertools

import pytest

from testbed import rest_fronts
from testbed.failing import FAILING, HEALTHY, Scene
from testbed.variants import variant
from testbed.waiting import assert_holds_for
from tools.cloud import faults

BACKENDS = {"hadoop": "hadoop", "transactions": "rest", "rest per table": "rest", "glue": "glue"}
FAULTS = {
    "403": lambda: faults.error(403),
    "500": lambda: faults.error(500),
    "lost reply": faults.lose_reply,
    "hang": faults.Hold,
}
# Twice as long as walberg waits before it asks whether a call fails alone.
OUTAGE_SECONDS = 20


@pytest.fixture
def backend(way):
    return BACKENDS[way]


@pytest.fixture
def scene(mirror, way):
    mirror.proxy("s3")
    if way == "rest per table":
        rest_fronts.hide_transactions(mirror.commit_proxy())
    mirror.commit_proxy()
    return Scene(mirror)


def aim(mirror, target):
    """The proxy, and the requests to fail."""

    def is_load(request):
        if request.operation == "GetTable":
            return request.json()["Name"] == FAILING
        return not request.is_write and f"/{FAILING}/" in f"{request.path}/"

    return {
        "files": (mirror.proxy("s3"), lambda r: f"/{FAILING}/" in r.path),
        "uploads": (mirror.proxy("s3"), lambda r: r.is_write and f"/{FAILING}/data/" in r.path),
        "commits": (mirror.commit_proxy(), lambda r: mirror.lake.is_commit(r, FAILING)),
        "loads": (mirror.commit_proxy(), is_load),
    }[target]


def slow(*values):
    return pytest.param(*values, marks=[pytest.mark.soak, pytest.mark.timeout(400)])


@pytest.mark.parametrize(
    ("way", "target", "fault"),
    [
        ("transactions", "commits", "403"),
        variant("hadoop", "files", "403"),
        variant("rest per table", "commits", "403"),
        variant("glue", "commits", "403"),
        *(slow(way, "commits", "500") for way in BACKENDS),
        slow("hadoop", "files", "500"),
        slow("hadoop", "files", "hang"),
        slow("glue", "uploads", "500"),
        slow("transactions", "commits", "lost reply"),
        slow("transactions", "commits", "hang"),
    ],
)
def test_a_table_fails_midway(mirror, scene, target, fault):
    mirror.once()
    process = mirror.start_streaming()
    proxy, when = aim(mirror, target)
    failure = FAULTS[fault]()
    rule = proxy.add(failure, when)

    scene.expect_others_to_go_on(process)
    sessions = len(process.said("^streaming from"))
    hits = rule.hits
    process.wait_until(lambda: rule.hits > hits, "a retry")
    scene.expect_others_to_go_on(process)

    proxy.remove(rule)
    if fault == "hang":
        failure.release()
    scene.expect_healing(process, by_copy=False)
    assert len(process.said("^streaming from")) == sessions


@pytest.mark.parametrize(
    ("way", "target", "fault"),
    [
        variant("glue", "loads", "403"),
        variant("transactions", "loads", "403"),
        slow("hadoop", "files", "500"),
        slow("transactions", "loads", "500"),
        slow("transactions", "commits", "500"),
        slow("hadoop", "files", "hang"),
    ],
)
def test_a_table_fails_from_the_start_of_a_run_with_once(mirror, scene, target, fault):
    mirror.once()
    proxy, when = aim(mirror, target)
    rule = proxy.add(FAULTS[fault](), when)
    scene.change()

    process = mirror.start("--once")
    process.wait(timeout=200)
    process.expect_failure(1, FAILING)

    mirror.assert_equal(*HEALTHY)
    proxy.remove(rule)
    scene.assert_healed(mirror.once(), by_copy=False)


@pytest.mark.parametrize(("way", "target"), [variant("hadoop", "files"), variant("glue", "files")])
def test_a_table_comes_back_while_some_of_its_requests_still_fail(mirror, scene, target):
    mirror.once()
    process = mirror.start_streaming()
    proxy, when = aim(mirror, target)
    refusal = proxy.add(faults.error(403), when)
    scene.expect_others_to_go_on(process)

    turns = itertools.cycle([False, True])
    throttle = proxy.add(faults.error(503), lambda request: when(request) and next(turns))
    proxy.remove(refusal)
    process.wait_for_log(f"{FAILING} has caught up")
    proxy.remove(throttle)
    scene.expect_healing(process, by_copy=False)


@pytest.mark.soak
@pytest.mark.parametrize("way", ["transactions"])
def test_a_quiet_table_that_cannot_be_inspected_stops_no_other(mirror, scene):
    mirror.once()
    process = mirror.start_streaming()
    proxy, when = aim(mirror, "loads")
    rule = proxy.add(faults.error(500), when)
    process.wait_until(lambda: rule.hits, "an inspection")

    scene.expect_others_to_go_on(process)

    proxy.remove(rule)
    scene.expect_healing(process, by_copy=False)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("way", "service", "when"),
    [
        ("hadoop", "s3", None),
        ("transactions", "s3", lambda request: request.is_write),
        ("transactions", "catalog", lambda request: request.is_write),
        ("glue", "catalog", lambda request: request.operation == "UpdateTable"),
    ],
)
def test_a_fault_that_all_tables_share_is_an_outage(mirror, scene, service, when):
    process = mirror.start_streaming()
    rule = mirror.proxy(service).add(faults.error(500), when)
    scene.change()

    assert_holds_for(OUTAGE_SECONDS, lambda: not process.said("gave up"), "it waits")
    mirror.proxy(service).remove(rule)

    mirror.wait_until_equal(process)
    process.stop()
    assert process.said("has been failing")
    assert len(process.said("^streaming from")) == 1
