"""Change logs as a consumer reads them, written from docs/change-logs.md alone."""

import json
from collections import Counter

from testbed.comparison import Rows, describe_difference
from testbed.following import field_ids

OWN_COLUMNS = ["_op", "_position", "_seq", "_txid", "_commit_time", "_unchanged", "_unchanged_ids"]
NOTE = "walberg.change-log"


def log_tables(mirror):
    """The change logs, by the (schema, name) of their source tables."""
    return {t.source_name: t for t in mirror.lake.all_tables() if t.is_log}


def is_cut(entry):
    return entry["_op"] == "T" and entry["_txid"] is None


class Replay:
    """A table's rows, as the entries so far give them."""

    def __init__(self, log):
        self.rows = Counter()
        self._columns = log.columns
        self._ids = field_ids(log.table)
        self._key = log.key or log.columns
        self._by_key = {}
        self._last_removed = None

    def apply(self, entry):
        key = tuple(entry[name] for name in self._key)
        if entry["_op"] == "T":
            self.rows.clear()
        if entry["_op"] in "UD":
            self._last_removed = self._by_key[key]
            assert self.rows[self._last_removed] > 0, f"no row for {entry}"
            self.rows[self._last_removed] -= 1
        if entry["_op"] in "RIU":
            unchanged = entry["_unchanged_ids"] or ()
            row = tuple(
                self._last_removed[at] if self._ids[name] in unchanged else entry[name]
                for at, name in enumerate(self._columns)
            )
            self._by_key[key] = row
            self.rows[row] += 1


class ChangeLog:
    """One version of a log."""

    def __init__(self, mirror, source_table, reader=None):
        self.table = log_tables(mirror)[mirror.lake.full_name(source_table)]
        described = json.loads(self.table.properties[NOTE])["columns"]
        content = (reader or mirror.reader).read(self.table)
        assert content.columns[: len(OWN_COLUMNS)] == OWN_COLUMNS
        self.source_columns = [name for name, _, _ in described]
        self.columns = content.columns[len(OWN_COLUMNS) :][: len(described)]
        self.key = [name for name, column in zip(self.columns, described, strict=True) if column[1]]
        self.entries = sorted(content.records(), key=lambda entry: entry["_seq"])
        assert len({entry["_seq"] for entry in self.entries}) == len(self.entries)
        operations = {snapshot["summary"]["operation"] for snapshot in self.table.snapshots}
        assert operations <= {"append", "replace"}

    def listed(self, *columns):
        return [(entry["_op"], *(entry[name] for name in columns)) for entry in self.entries]

    def cuts(self):
        return [entry for entry in self.entries if is_cut(entry)]

    def since_last_cut(self):
        start = max((at for at, entry in enumerate(self.entries) if is_cut(entry)), default=0)
        return self.entries[start:]

    def replayed(self):
        replay = Replay(self)
        for entry in self.since_last_cut():
            replay.apply(entry)
        return Rows(self.source_columns, list(replay.rows.elements()))


def assert_logs_replay(mirror, *tables, reader=None):
    """Each log, or that of each table, is current and gives the source's rows."""
    for name in tables or mirror.database.tables():
        log = ChangeLog(mirror, name, reader)
        difference = describe_difference(
            mirror.oracle.source_rows(mirror.database, name), log.replayed()
        )
        assert difference is None, f"the log of {name}: {difference}"
        assert log.table.state == "streaming"
