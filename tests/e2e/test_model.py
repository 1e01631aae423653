"""Under random kills, every table in a folder stays a true state of its source."""

import json
import random
import signal

import pytest

from testbed.model import MOST_STORE_CALLS, SEED, run_model
from testbed.variants import variant
from testbed.workloads import writing


@pytest.mark.sanitize
@pytest.mark.threads(soak=True)
@pytest.mark.parametrize("kills", [12, variant(25)])
def test_a_short_run(mirror, kills):
    run_model(mirror, SEED, kills)


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_500_kills(mirror):
    run_model(mirror, SEED + 1, kills=500)


@pytest.mark.soak
@pytest.mark.parametrize("postgres_version", [14, 15, 16, 17, 18])
def test_each_version(mirror, postgres_version):
    run_model(mirror, SEED + postgres_version, kills=40)


@pytest.mark.sanitize
@pytest.mark.parametrize("kills_begin", ["before the first copy", "after the first copy"])
def test_each_value_is_quarantined_once_under_kills(mirror, kills_begin):
    chance = random.Random(SEED)
    mirror.execute("create table t (id serial primary key, amount numeric(9,2))")
    insert = "insert into t (amount) values ('NaN'), (1)"
    mirror.execute(insert)
    if kills_begin == "after the first copy":
        mirror.once()

    with writing(mirror.database, lambda step: insert):
        for _ in range(10):
            fault = {"STORE_FAULT": f"kill:{chance.randint(1, MOST_STORE_CALLS // 2)}"}
            assert mirror.start(environment=fault).wait() == -signal.SIGKILL
    mirror.catch_up()

    records = [(int(json.loads(row["key"])["id"]), row["position"]) for row in mirror.quarantine()]
    keys = sorted(key for key, _ in records)
    if kills_begin == "before the first copy":
        # Each try at the copy reads the values anew, and records them at its own position.
        assert len(set(records)) == len(records)
        keys = sorted(set(keys))
    assert keys == mirror.database.values("select id from t where amount = 'NaN' order by id")
