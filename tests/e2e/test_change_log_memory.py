"""A change log's work fits in --memory too, and its metadata stays small."""

import pytest

from testbed.budget import TABLE, fill, run_within_budget
from testbed.change_logs import log_tables

pytestmark = pytest.mark.variant


def log_totals(mirror):
    scan = mirror.reader.scan(log_tables(mirror)["public", "t"])
    return mirror.reader.query(f"select count(distinct _seq), sum(length(note)) from {scan}")[0]


def test_a_huge_copy_and_a_huge_transaction(mirror):
    mirror.options["--mode"] = "both"
    mirror.execute(TABLE, fill(400_000, hashes=8))
    run_within_budget(mirror)
    mirror.execute("update t set n = 1")

    run_within_budget(mirror)

    assert log_totals(mirror) == (800_000, 800_000 * 8 * 32)


def test_large_values_are_filled_in_again_and_again(mirror):
    mirror.options["--mode"] = "both"
    mirror.execute(TABLE, "alter table t alter note set storage external", fill(50, hashes=1500))
    run_within_budget(mirror)
    mirror.execute(";".join(["update t set n = n + 1"] * 99))

    run_within_budget(mirror)

    assert log_totals(mirror) == (5000, 5000 * 1500 * 32)


def test_former_columns_add_no_schema_to_each_commit(mirror):
    mirror.options["--mode"] = "append"
    mirror.execute(TABLE)
    mirror.once()
    mirror.execute("alter table t drop n")
    counts = []

    for step in range(3):
        mirror.execute(f"insert into t values ({step})")
        mirror.once()
        counts.append(len(log_tables(mirror)["public", "t"].metadata["schemas"]))

    assert counts[2] == counts[1] <= 3
