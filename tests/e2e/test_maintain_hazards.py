"""What maintain must not take from a running sync, and must not keep from the user."""

from datetime import UTC, datetime, timedelta

import pytest

from testbed.maintaining import KEEP_NOTHING, maintain, neglect
from testbed.query_server import serve
from testbed.reachable import reachable_files, stored_files
from testbed.workloads import churn, create_accounts


def test_a_short_orphan_age_of_syncs_does_not_take_its_commit(mirror):
    mirror.execute(create_accounts())
    stall = mirror.stall("accounts/metadata/v")
    process = mirror.start_streaming("--orphan-age", "0s", environment=stall.environment)
    stall.begin()
    mirror.execute(churn("accounts", 1))
    stall.wait_until_reached(process)
    table = mirror.lake.table("accounts")
    in_flight = stored_files(table) - reachable_files(table)

    maintain(mirror)
    mirror.maintain("--orphan-age", "23h").expect_failure(2, "under 24h")

    assert in_flight and in_flight <= stored_files(table)
    stall.end()
    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.variant
def test_old_changes_leave_the_store_of_a_retired_log(mirror):
    def log():
        return mirror.lake.load(("public",), "accounts_changes")

    mirror.options["--mode"] = "both"
    mirror.execute(create_accounts(), create_accounts("others"))
    neglect(mirror, "accounts")
    mirror.execute("drop table accounts")
    mirror.once()
    assert log().properties["walberg.state"] == "retired"
    assert maintain(mirror)["public.accounts_changes"]["new_data_files"] == 1

    maintain(mirror, "--retain-changes", "1ms", *KEEP_NOTHING)

    assert [file for file in stored_files(log()) if file.endswith(".parquet")] == []
    mirror.execute(create_accounts())
    process = mirror.once()
    assert process.records("warn") == process.said("^the change log .* is cut")
    mirror.assert_equal()


@pytest.mark.variant
def test_time_travel_finds_each_checkpoint_before_and_after_compaction(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts", rounds=12)
    del mirror.options["--maintenance"]
    table = mirror.lake.table("accounts")
    expected = {
        row["created_at"]: sum(
            each["balance"] for each in mirror.reader.read(table, row["snapshot_id"]).records()
        )
        for row in mirror.checkpoints()
    }
    assert len(set(expected.values())) > 5

    with serve(mirror).connect() as session:
        for _ in range(2):
            for time_us, total in expected.items():
                time = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=time_us)
                session.execute(f"set walberg.as_of = '{time}'")
                assert session.execute("select sum(balance) from accounts").fetchone() == (total,)
            maintain(mirror)
