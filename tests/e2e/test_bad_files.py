"""A full disk, and corrupt files in the lake or the cache, lose nothing."""

import re

import pytest

from testbed.lake import local_path
from testbed.workloads import churn, create_accounts

pytestmark = pytest.mark.sanitize

DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: bytes(byte ^ 0x55 for byte in data),
}


def first_data_write(mirror):
    """Sync, and return the number of the first store call that wrote a data file."""
    trace = mirror.folder / "trace"
    mirror.once(environment={"STORE_TRACE": str(trace)})
    calls = [line for line in trace.read_text().splitlines() if "/accounts/data/" in line]
    return int(calls[0].split()[0])


def test_a_full_disk_at_the_first_start(mirror, new_mirror):
    rehearsal = new_mirror()
    for each in (mirror, rehearsal):
        each.execute(create_accounts())
    fault = {"STORE_FAULT": f"full:{first_data_write(rehearsal)}"}

    mirror.start("--once", environment=fault).expect_failure(1, "space|full", "free|space")

    mirror.assert_source_untouched()
    mirror.catch_up()


def test_a_full_disk_while_streaming(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    mirror.execute(churn("accounts", 1))
    written = mirror.database.wal_position()

    process = mirror.start(environment={"STORE_FAULT": "full:1"})

    process.expect_failure(1, "space|full", "free|space")
    assert mirror.database.confirmed_position() < written
    mirror.catch_up()


@pytest.mark.parametrize("option", ["--warehouse", "--cache-dir"])
def test_a_folder_that_cannot_be_made(mirror, option):
    mirror.execute(create_accounts())
    (mirror.folder / "a-file").touch()

    process = mirror.start("--once", option, mirror.folder / "a-file" / "below")

    process.expect_failure(1, "a-file")
    mirror.assert_source_untouched()


def file_of_kind(kind, table, pyiceberg):
    opened = pyiceberg.open(table)
    snapshot = opened.current_snapshot()
    largest = max(opened.scan().plan_files(), key=lambda task: task.file.record_count)
    return {
        "metadata": table.metadata_file,
        "manifest list": local_path(snapshot.manifest_list),
        "manifest": local_path(snapshot.manifests(opened.io)[0].manifest_path),
        "data file": local_path(largest.file.file_path),
        "delete file": local_path(next(iter(largest.delete_files)).file_path),
    }[kind]


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "kind", ["metadata", "manifest list", "manifest", "data file", "delete file"]
)
def test_a_corrupt_file_in_the_lake_is_named_and_restoring_it_cures(
    mirror, pyiceberg, kind, damage
):
    mirror.execute(create_accounts())
    mirror.once()
    mirror.execute(churn("accounts", 1))
    mirror.once()
    file = file_of_kind(kind, mirror.lake.table("accounts"), pyiceberg)
    intact = file.read_bytes()
    file.write_bytes(DAMAGE[damage](intact))
    mirror.delete_cache()
    mirror.execute("update accounts set balance = balance + 1")
    written = mirror.database.wal_position()

    mirror.start("--once").expect_failure(1, re.escape(file.name))

    # The update is kept in the cache, so the slot need not keep it.
    assert mirror.database.confirmed_position() >= written
    file.write_bytes(intact)
    assert not mirror.catch_up().said("^copying ")


def test_a_missing_data_file_is_named(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    (file,) = mirror.lake.table("accounts").folder.glob("data/*.parquet")
    file.rename(mirror.folder / "kept")
    mirror.delete_cache()
    mirror.execute(churn("accounts", 1))

    mirror.start("--once").expect_failure(1, re.escape(file.name))

    (mirror.folder / "kept").rename(file)
    mirror.catch_up()


@pytest.mark.parametrize("hint", [None, "", "1", "nonsense"])
def test_a_wrong_version_hint_is_repaired(mirror, hint):
    mirror.execute(create_accounts())
    mirror.once()
    file = mirror.lake.table("accounts").folder / "metadata" / "version-hint.text"
    if hint is None:
        file.unlink()
    else:
        file.write_text(hint)

    assert not mirror.catch_up().said("^copying")


def test_a_lost_metadata_file_is_named(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    file = mirror.lake.table("accounts").metadata_file
    file.rename(mirror.folder / "kept")
    mirror.execute(churn("accounts", 1))

    mirror.start("--once").expect_failure(1, re.escape(file.name))

    (mirror.folder / "kept").rename(file)
    mirror.catch_up()


def flip_one_bit(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("damage", [*DAMAGE, "one bit flipped"])
def test_a_corrupt_file_in_the_cache_is_one_warning_and_is_rebuilt(mirror, damage):
    mirror.execute(create_accounts(rows=5000))
    mirror.once()
    mirror.execute(churn("accounts", 1))
    mirror.once()
    cached = [path for path in mirror.cache.rglob("*") if path.is_file()]
    file = max(cached, key=lambda path: path.stat().st_size)
    file.write_bytes(DAMAGE.get(damage, flip_one_bit)(file.read_bytes()))

    mirror.execute("update accounts set balance = balance + 1 where id % 2 = 0")
    (warning,) = mirror.catch_up().records("warn")

    assert file.name in warning.message
    mirror.execute("update accounts set balance = balance + 1")
    assert mirror.catch_up().records("warn") == []


def test_an_out_of_date_cache_does_no_harm(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    mirror.execute("update accounts set id = id + 1000 where id % 2 = 0")
    mirror.once("--cache-dir", mirror.folder / "another-cache")

    mirror.execute("update accounts set balance = 1")

    mirror.catch_up()
