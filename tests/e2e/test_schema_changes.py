"""Each kind of DDL is followed, with the right field ids and with no more copying than it needs.

All cases share one database and one walberg, each in a schema of its own. They take their steps
together. A running walberg gets to see each step; a stopped one finds them all done.
WALBERG_TEST_CASES, a regular expression, picks cases by name.
"""

import contextlib
import os
import re
from collections import defaultdict

import pytest

from testbed import any_rows, ddl_column_cases, ddl_table_cases
from testbed.comparison import describe_difference
from testbed.database import quote_name, split_name
from testbed.ddl_cases import ANY, NEW
from testbed.following import copies, field_ids, settle, was_dropped
from testbed.oracle import source_columns, source_rows
from testbed.variants import variant

CASES = ddl_column_cases.CASES | ddl_table_cases.CASES
FIRST_ROWS = [*range(1, 9), *range(101, 109)]
# The statistics count the updates from before a table lost its key a little late.
DOUBT = "may have had updates"


def write(table, number):
    """Rows 7, 8, 107 and 108 are never written, so that only a copy can change them."""
    return ";".join(
        [
            any_rows.insert(table, [10 + number, 110 + number, 210 + number]),
            any_rows.update(table, [1 + number % 3, 101 + number % 3, 9 + number, 209 + number]),
            any_rows.delete(table, [4 + number % 3, 108 + number]),
        ]
    )


class Trial:
    """One case under way, with every state that its tables have been in."""

    def __init__(self, database, name, case):
        self.database = database
        self.name = name
        self.case = case
        self.schema = name.replace(" ", "_") + "_"
        self.subject = split_name(case.subject.replace("{schema}", self.schema))
        self.states = defaultdict(list)
        self._writes = 0
        database.execute(f"create schema {self.schema}")
        self._execute(case.setup)
        for table in self.tables():
            database.execute(any_rows.insert(quote_name(table), FIRST_ROWS))
        self.record()

    def _execute(self, statements):
        self.database.execute(f"set search_path = {self.schema}")
        self.database.execute(statements.replace("{schema}", self.schema))

    def owns(self, table):
        return table[0] in (self.schema, f"{self.schema}_2")

    def tables(self):
        return self.database.tables(self.schema, f"{self.schema}_2")

    def record(self):
        for table in self.tables():
            self.states[table].append(source_rows(self.database, table))

    def write(self):
        self._writes += 1
        for table in self.tables():
            self.database.execute(write(quote_name(table), self._writes))
            self.states[table].append(source_rows(self.database, table))

    def take(self, steps, manner):
        with contextlib.ExitStack() as stack:
            if manner == "in one transaction" and self.case.fits_a_transaction:
                stack.enter_context(self.database.execute("").connection.transaction())
            if steps and manner != "without rows":
                self.write()
            for step in steps:
                self._execute(step)
                self.record()
                if manner != "without rows":
                    self.write()


def check_rows(trial, mirrors, readers):
    present = trial.tables()
    for name in present:
        assert name in mirrors, f"{name} is not in the lake"
        table = mirrors[name]
        assert (table.state, table.properties.get("walberg.cause")) == ("streaming", None)
        columns = source_columns(trial.database, name)
        assert table.types == {column: kind.iceberg_type for column, kind in columns.items()}
    for name in filter(trial.owns, mirrors):
        assert name in present or mirrors[name].state == "retired"
        # A table that came and went may have been found, but not copied.
        if name in present or "walberg.copied-at" in mirrors[name].properties:
            # The last changes of a table that has moved are in the table that it moved to.
            has_moved = name not in present and not was_dropped(mirrors[name])
            for reader in readers:
                rows = reader.read(mirrors[name])
                states = trial.states[name][0 if has_moved else -1 :]
                differences = [describe_difference(state, rows) for state in states]
                assert None in differences, f"{name} as {reader.name} reads it: {differences[-1]}"


def check_field_ids(trial, before, after):
    old_ids = field_ids(before)
    for column, found in field_ids(after).items():
        origin = trial.case.ids.get(column, column if column in old_ids else NEW)
        is_new = found > before.metadata["last-column-id"]
        if origin == ANY:
            assert is_new or found == old_ids[column], column
        else:
            assert is_new if origin == NEW else found == old_ids[origin], (
                f"{column} is not {origin}"
            )


def check_history(trial, before, after, reader):
    """No snapshot is lost, and each shows a state of the source: never half a copy, or none."""
    assert after.metadata["table-uuid"] == before.metadata["table-uuid"]
    assert after.snapshot_ids[: len(before.snapshot_ids)] == before.snapshot_ids
    states = trial.states[after.source_name]
    first, *later = after.snapshot_ids[len(before.snapshot_ids) - 1 :]
    assert describe_difference(states[0], reader.read(after, first)) is None
    for snapshot in later[:-1]:
        rows = reader.read(after, snapshot)
        differences = [describe_difference(state, rows) for state in states]
        assert None in differences, f"snapshot {snapshot} is no state of the source: {differences}"


def check_copies(trial, process, made, is_at_once):
    label = re.escape(".".join(trial.subject))
    said = [record.message for record in process.said(rf"\b{label}\b")]
    expected = (is_at_once and trial.case.at_once) or trial.case.copy
    assert tuple(sorted(set(made))) in expected.value, f"expected {expected.name}: {said}"
    doubts = sum(DOUBT in message for message in said)
    finished = sum(message.startswith("copied ") for message in said)
    assert finished <= len(trial.case.steps) + doubts, f"a change was answered twice: {said}"


def check_each(trials, check):
    problems = []
    for trial in trials:
        try:
            check(trial)
        except AssertionError as problem:
            problems.append(f"{trial.name}: {str(problem).partition('assert ')[0].strip()}")
    assert not problems, "\n".join(problems)


def change_while_running(mirror, trials, manner):
    process = mirror.start()
    settle(mirror, process)
    if manner == "in one transaction":
        parts = [slice(None)]
    else:
        parts = [slice(n, n + 1) for n in range(max(len(trial.case.steps) for trial in trials))]
    for part in parts:
        for trial in trials:
            trial.take(trial.case.steps[part], manner)
        settle(mirror, process)
    return process.stop()


def change_while_stopped(mirror, trials, manner):
    for trial in trials:
        trial.take(trial.case.steps, manner)
    return mirror.once()


def chosen_cases(version):
    pattern = os.environ.get("WALBERG_TEST_CASES", "")
    return [(n, c) for n, c in CASES.items() if version in c.versions and re.search(pattern, n)]


def follow_every_case(mirror, version, walberg, manner, readers):
    mirror.execute(any_rows.FUNCTIONS)
    trials = [Trial(mirror.database, name, case) for name, case in chosen_cases(version)]
    mirror.once()
    before = mirror.lake.mirrors()

    change = change_while_running if walberg == "running" else change_while_stopped
    process = change(mirror, trials, manner)
    made = copies(process)

    after = mirror.lake.mirrors()

    def check(trial):
        check_rows(trial, after, readers)
        is_at_once = walberg == "stopped" or manner == "in one transaction"
        check_copies(trial, process, made[".".join(trial.subject)], is_at_once)
        origin = trial.schema, "t"
        if origin in before:
            check_field_ids(trial, before[origin], after[trial.subject])
            check_history(trial, before[origin], after[origin], mirror.reader)

    check_each(trials, check)

    # What walberg has stored is enough to go on, with no further copy.
    for trial in trials:
        trial.write()
    mirror.delete_cache()
    process = mirror.once()
    assert copies(process).keys() == {r.message.split()[0] for r in process.said(DOUBT)}
    last = mirror.lake.mirrors()
    check_each(trials, lambda trial: check_rows(trial, last, [mirror.reader]))


MANNERS = ("between rows", "in one transaction", "without rows")


@pytest.mark.parametrize(
    ("walberg", "manner"),
    [
        ("running", "between rows"),
        variant("running", "in one transaction"),
        variant("running", "without rows"),
        variant("stopped", "between rows"),
        pytest.param("stopped", "in one transaction", marks=pytest.mark.sanitize),
        variant("stopped", "without rows"),
    ],
)
def test_every_change(mirror, postgres_version, duckdb, pyiceberg, walberg, manner):
    follow_every_case(mirror, postgres_version, walberg, manner, [duckdb, pyiceberg])


@pytest.mark.soak
@pytest.mark.parametrize("postgres_version", [14, 18])
@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("walberg", ["running", "stopped"])
def test_every_change_on_other_versions(
    mirror, postgres_version, duckdb, pyiceberg, walberg, manner
):
    follow_every_case(mirror, postgres_version, walberg, manner, [duckdb, pyiceberg])
