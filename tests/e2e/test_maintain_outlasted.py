"""A compaction by maintain that lasts longer than the table's unbroken history."""

import pytest

from testbed.maintaining import report_of, start_maintain
from testbed.workloads import create_accounts, writing


@pytest.mark.soak
def test_it_commits_after_its_snapshot_was_thinned_away(mirror):
    mirror.execute(create_accounts(rows=200_000))
    process = mirror.start_streaming("--commit-interval", "50ms")
    mirror.execute("delete from accounts where id = 7")
    process.wait_for_log("^committed")
    stall = mirror.stall("/accounts/data/")
    stall.begin()
    slow = start_maintain(mirror, "--json", environment=stall.environment)
    stall.wait_until_reached(slow)

    with writing(mirror.database, lambda step: f"insert into accounts values ({300_000 + step})"):
        process.wait_until(lambda: process.log.count('"committed ') >= 300, "commits", timeout=120)
        stall.end()
        assert report_of(slow.expect_success())["public.accounts"]["deleted_rows"] == 1

    mirror.wait_until_equal(process)
    process.stop()
