"""Runs walberg maintain, and reads from the manifests what a table is made of."""

import io
import json

import fastavro
import pyarrow.parquet

from testbed.workloads import churn

ALL_ORPHANS = ("--orphan-age", "0s", "--sole-writer")
KEEP_NOTHING = ("--retain-snapshots", "0s", "--removal-delay", "0s", *ALL_ORPHANS)
DATA, POSITION_DELETES, EQUALITY_DELETES = range(3)
REMOVED = 2

_ONLY_FOR_SYNC = {"--source", "--commit-interval", "--maintenance", "--deletes", "--partition"}
_ONLY_FOR_SYNC |= {"--sort", "--mode", "--namespace"}


def start_maintain(mirror, *flags, environment=None):
    """With those of the mirror's usual flags that it takes."""
    left_out = {*flags, *_ONLY_FOR_SYNC}
    usual = [part for pair in mirror.options.items() if pair[0] not in left_out for part in pair]
    return mirror.run("maintain", *usual, *flags, environment=environment)


def report_of(process):
    return {line["table"]: line for line in json.loads(process.stdout)}


def maintain(mirror, *flags):
    """The report of a run that succeeds without a warning."""
    process = start_maintain(mirror, "--json", *flags).expect_success()
    assert process.records("warn") == []
    return report_of(process)


def neglect(mirror, *tables, rounds=3):
    """Leaves small files and deletes in tables from create_accounts. Later starts do the same."""
    mirror.options["--maintenance"] = "off"
    process = mirror.start_streaming()
    for step in range(1, rounds + 1):
        mirror.execute(";".join(churn(table, step) for table in tables))
        position = mirror.database.wal_position()
        process.wait_until(
            lambda at=position: mirror.database.confirmed_position() >= at, "a round"
        )
    process.stop()


def _records(table, location):
    return list(fastavro.reader(io.BytesIO(table.lake.read(location))))


def current_snapshot(table):
    current = table.metadata.get("current-snapshot-id")
    return next((each for each in table.snapshots if each["snapshot-id"] == current), None)


def manifests(table, snapshot=None):
    snapshot = snapshot or current_snapshot(table)
    return [each["manifest_path"] for each in _records(table, snapshot["manifest-list"])]


def live_files(table, *contents, snapshot=None):
    """The manifests' records of the files of these kinds, or of all."""
    entries = (entry for path in manifests(table, snapshot) for entry in _records(table, path))
    files = (entry["data_file"] for entry in entries if entry["status"] != REMOVED)
    return [file for file in files if not contents or file["content"] in contents]


def read_file(table, file):
    return pyarrow.parquet.read_table(io.BytesIO(table.lake.read(file["file_path"])))


def unnamed_files(lake):
    """Those of the lake's tables that none of their snapshots or metadata files names."""
    named = set()
    for table in lake.all_tables():
        named |= {str(table.metadata_file), f"{table.location}/metadata/version-hint.text"}
        named |= {each["metadata-file"] for each in table.metadata.get("metadata-log", [])}
        for snapshot in table.snapshots:
            named |= {snapshot["manifest-list"], *manifests(table, snapshot)}
            named |= {file["file_path"] for file in live_files(table, snapshot=snapshot)}
    return set(map(str, lake.files())) - {location.removeprefix("file://") for location in named}


def assert_compact(mirror, name):
    table = mirror.lake.table(name)
    assert live_files(table, POSITION_DELETES, EQUALITY_DELETES) == []
    stored = sum(file["record_count"] for file in live_files(table))
    assert stored == mirror.database.value(f"select count(*) from {name}")
