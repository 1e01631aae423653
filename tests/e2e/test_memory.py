"""Work of any size fits in --memory plus a fixed allowance."""

import pytest

from testbed.budget import TABLE, fill, run_within_budget
from testbed.cloud_lakes import backends
from testbed.variants import variant

HUGE = pytest.param(20_000_000, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])


def assert_same_totals(mirror):
    totals = "select count(*), sum(id), sum(id * n), sum(length(note)), min(note), max(note) from "
    scan = mirror.reader.scan(mirror.lake.table("t"))
    assert mirror.reader.query(totals + scan) == mirror.database.rows(totals + "t")


def values_by_snapshot(mirror, aggregate):
    table = mirror.lake.table("t")
    scans = [mirror.reader.scan(table, snapshot) for snapshot in table.snapshot_ids]
    return {mirror.reader.query(f"select {aggregate} from {scan}")[0][0] for scan in scans}


@pytest.mark.parametrize("rows", [200_000, variant(1_000_000), HUGE])
@backends("folder", soak=["rest"])
def test_one_huge_transaction_appears_all_at_once(mirror, rows):
    mirror.execute(TABLE)
    mirror.once()
    # Fewer rows are wider, so that they still exceed the budget and the allowance.
    mirror.execute(fill(rows, hashes=max(3, 4_000_000 // rows)))

    run_within_budget(mirror)

    assert_same_totals(mirror)
    assert values_by_snapshot(mirror, "count(*)") <= {0, rows}


@pytest.mark.variant
@pytest.mark.parametrize("rows", [1_000_000, HUGE])
def test_a_huge_copy_and_then_a_huge_update(mirror, rows):
    mirror.execute(TABLE, fill(rows))
    run_within_budget(mirror)
    mirror.execute("update t set n = 1 where id % 2 = 0; delete from t where id % 10 = 1")
    mirror.delete_cache()

    run_within_budget(mirror)

    assert_same_totals(mirror)
    assert values_by_snapshot(mirror, "coalesce(sum(n), 0)") <= {0, rows // 2}


def test_large_unchanged_values_are_filled_within_the_budget(mirror):
    mirror.execute(
        TABLE,
        "alter table t alter note set storage external",
        "insert into t select id, 0, repeat(md5(id::text), 1500) from generate_series(1, 4000) id",
    )
    run_within_budget(mirror)
    mirror.execute("update t set n = 1")

    run_within_budget(mirror)

    assert_same_totals(mirror)


def test_many_tables_share_the_budget(mirror):
    names = [f"t{number}" for number in range(100)]
    mirror.execute(";".join(TABLE.replace(" t ", f" {name} ") for name in names))
    run_within_budget(mirror)
    mirror.execute(";".join(fill(3000).replace(" t ", f" {name} ") for name in names))

    run_within_budget(mirror)

    scans = [mirror.reader.scan(table) for table in mirror.lake.mirrors().values()]
    counts = [mirror.reader.query(f"select count(*) from {scan}") for scan in scans]
    assert counts == [[(3000,)]] * len(names)


@pytest.mark.variant
@pytest.mark.parametrize("kind", ["position", "vector", "copy-on-write"])
def test_thousands_of_partitions(mirror, kind):
    flags = ("--partition", "*=n", "--deletes", kind)
    mirror.execute(TABLE, fill(400_000, hashes=8).replace("id, 0,", "id, id % 3000,"))
    run_within_budget(mirror, *flags)
    mirror.execute("update t set n = n + 1 where id % 7 < 3; delete from t where id % 401 = 1")

    run_within_budget(mirror, *flags)

    assert_same_totals(mirror)
