"""Drives tests/programs/lake/table_shell.c, and keeps the rows that its table should have."""

import json
import os
import subprocess
from dataclasses import dataclass
from decimal import Decimal

from testbed.comparison import Rows, plain_float
from tools.cloud.environment import REGION

UNCHANGED = {}
ELEMENT_IDS_FROM = 100


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Column:
    """`kind` is Iceberg's JSON for the type. A name with [] after it is a list."""

    id: int
    name: str
    kind: str | dict
    is_key: bool = False
    is_required: bool = False

    def json(self):
        kind = self.kind
        if isinstance(kind, str) and kind.endswith("[]"):
            kind = list_of(ELEMENT_IDS_FROM + self.id, kind[:-2])
        return {"id": self.id, "name": self.name, "required": self.is_required, "type": kind}


def key(*given):
    return Column(*given, is_key=True, is_required=True)


def list_of(element_id, kind):
    return {"type": "list", "element": kind, "element-id": element_id, "element-required": False}


def struct_of(*members):
    return {"type": "struct", "fields": [member.json() for member in members]}


def _plain(kind, value):
    if value is None:
        return None
    if isinstance(kind, dict) and kind["type"] == "list":
        return tuple(_plain(kind["element"], element) for element in value)
    if isinstance(kind, dict):
        return tuple((m["name"], _plain(m["type"], value.get(m["name"]))) for m in kind["fields"])
    if kind.startswith("decimal"):
        return Decimal(value).scaleb(-int(kind[:-1].partition(",")[2]))
    return plain_float(float(value)) if kind in ("float", "double") else value


class TableShell:
    """One table with a key, whose first column is all of that. A decimal is given unscaled."""

    def __init__(self, build_dir, lake, cache, uri=None, pipeline="main"):
        options = lake.options()
        uri = uri or options.get("--catalog-uri")
        command = [build_dir / "tests/table_shell", options.get("--catalog", "hadoop")]
        command += [options["--warehouse"], cache, pipeline, *([uri] if uri else [])]
        variables = os.environ | lake.environment() | {"AWS_REGION": REGION}
        if "--s3-endpoint" in options:
            variables["AWS_ENDPOINT_URL_S3"] = options["--s3-endpoint"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables
        )
        self.lake = lake
        self._columns = ()
        self._rows = {}
        self.history = {}  # the Rows of each snapshot

    @property
    def table(self):
        return self.lake.load(("public",), "t")

    def ask(self, verb, **request):
        line = json.dumps(request | {"do": verb, "name": "t"})
        print(line, file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            raise TableError(("retry: " if reply["is_retry"] else "") + reply["error"])
        return reply

    def _shape(self, verb, columns):
        self._columns = columns
        names = json.dumps([column.name for column in columns if column.is_key])
        return self.ask(verb, schema={"fields": [column.json() for column in columns]}, key=names)

    def create(self, *columns):
        return self._shape("create", columns)

    def evolve(self, *columns):
        self._shape("evolve", columns)

    def clear(self):
        self._rows = {}
        self.ask("clear")

    def write(self, *rows):
        """Inserts each row, or updates the one with its key."""
        changes = []
        for row in rows:
            changes.append(["update" if row[0] in self._rows else "insert", *row])
            given = zip(self._columns, row, strict=True)
            self._rows.setdefault(row[0], {}).update(
                {column.id: value for column, value in given if value is not UNCHANGED}
            )
        self.ask("apply", changes=changes)

    def delete(self, *keys):
        for gone in keys:
            del self._rows[gone]
        rest = [None] * (len(self._columns) - 1)
        self.ask("apply", changes=[["delete", gone, *rest] for gone in keys])

    @property
    def rows(self):
        columns = self._columns
        rows = [
            tuple(_plain(c.json()["type"], row.get(c.id)) for c in columns)
            for row in self._rows.values()
        ]
        return Rows([column.name for column in columns], rows)

    def commit(self):
        self.history[self.ask("commit")["snapshot"]] = self.rows

    def close(self):
        try:
            self._process.communicate(timeout=60)
        finally:
            self._process.kill()
        assert self._process.returncode == 0
