"""The model test of testbed.ddl_model on Postgres."""

import json

import pytest

from testbed.arranging import EAGER_UPKEEP, KINDS
from testbed.database import quote_name
from testbed.ddl_model import run_with_kills
from testbed.following import field_ids, unsettled
from testbed.migrating import MigratingApplication
from testbed.model import SEED
from testbed.random_ddl import GROWING_TABLE

LONG_RUNS = range(1, 21)
LONG_RUN_CHANGES = 100


def assert_catches_up(mirror, readers):
    mirror.once()
    assert unsettled(mirror) == {}
    mirror.assert_equal(readers=readers)
    for table in mirror.database.tables():
        mirror.assert_types(table)
        # Postgres refuses this for a table that has lost its key, until walberg has moved it.
        mirror.execute(f"delete from {quote_name(table)} where false")


def assert_never_copied_again(first, last):
    assert last.properties["walberg.copied-at"] == first.properties["walberg.copied-at"]
    numbers = [
        {c["number"]: field_ids(table)[c["name"]] for c in source["columns"]}
        for table in (first, last)
        for source in [json.loads(table.properties["walberg.source-table"])]
    ]
    assert numbers[0].items() <= numbers[1].items()


def run_model(mirror, readers, seed, changes):
    application = MigratingApplication(mirror.database, seed)
    mirror.once()
    growing = mirror.lake.table(GROWING_TABLE)

    run_with_kills(mirror, application, seed, changes, assert_catches_up, readers)

    assert_never_copied_again(growing, mirror.lake.table(GROWING_TABLE))


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_short_run_with_ddl(mirror, duckdb, pyiceberg):
    run_model(mirror, [duckdb, pyiceberg], SEED, changes=25)


@pytest.mark.soak
@pytest.mark.parametrize(
    ("run", "postgres_version"), [(run, (15, 14, 15, 18)[run % 4]) for run in LONG_RUNS]
)
def test_2000_schema_changes(mirror, duckdb, pyiceberg, run):
    run_model(mirror, [duckdb, pyiceberg], SEED + 1000 * run, LONG_RUN_CHANGES)


@pytest.mark.soak
@pytest.mark.parametrize("kind", KINDS)
def test_schema_changes_to_arranged_tables(mirror, duckdb, pyiceberg, kind):
    """The growing table, which must need no copy, keeps the columns that it is partitioned by."""
    spec = f"*=bucket(id,2); {GROWING_TABLE}=truncate(id,20)"
    if kind != "equality":
        spec += f"; *.keyed=bucket(p,2),r; *.multiset=r; {GROWING_TABLE}=bucket(t,2),truncate(s,1)"
    mirror.options |= dict(zip(EAGER_UPKEEP[::2], EAGER_UPKEEP[1::2], strict=True))
    mirror.options |= {"--deletes": kind, "--partition": spec, "--sort": "*=id desc"}
    readers = [duckdb] if kind == "equality" else [duckdb, pyiceberg]

    run_model(mirror, readers, SEED + KINDS.index(kind), LONG_RUN_CHANGES)
