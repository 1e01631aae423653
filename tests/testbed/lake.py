"""The tables of a lake, described through their metadata. cloud_lakes.py has the lakes on S3."""

import json
import os
import re
import tempfile
from pathlib import Path

from pyiceberg.table import StaticTable

from testbed.database import parse_lsn, split_name

# The Hadoop catalog's names, and those of the other catalogs.
_METADATA_NAME = re.compile(r"(?:^|/)(?:v(\d+)|(\d+)-[^/]*)\.metadata\.json$")


def version_of(location):
    """The version in a metadata file's name, or None for another kind of file."""
    match = _METADATA_NAME.search(str(location))
    return int(match[1] or match[2]) if match else None


def newest_metadata(locations):
    versions = {version_of(location): location for location in locations}
    versions.pop(None, None)
    return versions[max(versions)] if versions else None


def local_path(location):
    return Path(re.sub("^file:(//)?", "", location))


def _type_name(kind):
    if isinstance(kind, dict) and kind["type"] == "struct":
        members = (f"{member['name']}: {_type_name(member['type'])}" for member in kind["fields"])
        return f"struct<{', '.join(members)}>"
    if isinstance(kind, dict):
        return f"list<{_type_name(kind['element'])}>"
    return kind.replace(" ", "")


class LakeTable:
    """One version of a table. It does not follow later commits."""

    def __init__(self, lake, namespace, name, metadata_file, metadata):
        self.lake = lake
        self.namespace = namespace
        self.name = name
        self.metadata_file = metadata_file
        self.version = version_of(metadata_file)
        self.metadata = metadata
        self.location = metadata["location"]
        self.properties = self.metadata.get("properties", {})
        self.snapshots = self.metadata.get("snapshots", [])

    @property
    def source_name(self):
        """(schema, name), or None for a table that mirrors nothing."""
        if "walberg.source-table" not in self.properties:
            return None
        source = json.loads(self.properties["walberg.source-table"])
        return source["schema"], source["name"]

    @property
    def is_log(self):
        return "walberg.change-log" in self.properties

    @property
    def state(self):
        return self.properties.get("walberg.state")

    @property
    def position(self):
        return parse_lsn(self.properties["walberg.position"])

    def position_of(self, pipeline):
        """For a system table, which keeps a position for each pipeline."""
        return parse_lsn(self.properties[f"walberg.{pipeline}.position"])

    @property
    def schema(self):
        current = self.metadata["current-schema-id"]
        return next(s for s in self.metadata["schemas"] if s["schema-id"] == current)

    @property
    def types(self):
        return {field["name"]: _type_name(field["type"]) for field in self.schema["fields"]}

    def types_at(self, snapshot_id):
        wanted = next(s["schema-id"] for s in self.snapshots if s["snapshot-id"] == snapshot_id)
        schema = next(s for s in self.metadata["schemas"] if s["schema-id"] == wanted)
        return {field["name"]: _type_name(field["type"]) for field in schema["fields"]}

    @property
    def key(self):
        identifiers = self.schema.get("identifier-field-ids", [])
        return {field["name"] for field in self.schema["fields"] if field["id"] in identifiers}

    def _terms(self, fields):
        names = {field["id"]: field["name"] for field in self.schema["fields"]}
        return [f"{field['transform']}({names[field['source-id']]})" for field in fields]

    @property
    def partitioning(self):
        """Such as ["day(at)", "bucket[4](id)"]."""
        current = self.metadata["default-spec-id"]
        spec = next(s for s in self.metadata["partition-specs"] if s["spec-id"] == current)
        return self._terms(spec["fields"])

    @property
    def order(self):
        """Such as ["identity(id) asc nulls-first"]."""
        current = self.metadata["default-sort-order-id"]
        fields = next(o for o in self.metadata["sort-orders"] if o["order-id"] == current)["fields"]
        return [
            f"{term} {field['direction']} {field['null-order']}"
            for term, field in zip(self._terms(fields), fields, strict=True)
        ]

    @property
    def compactions(self):
        """The ids of the snapshots that only rewrote files."""
        return {s["snapshot-id"] for s in self.snapshots if s["summary"]["operation"] == "replace"}

    @property
    def snapshot_ids(self):
        """Oldest first."""
        ordered = sorted(self.snapshots, key=lambda snapshot: snapshot["sequence-number"])
        return [snapshot["snapshot-id"] for snapshot in ordered]

    @property
    def folder(self):
        """Of a table in a FolderLake."""
        return self.metadata_file.parent.parent

    @property
    def hinted_version(self):
        """Of a table in a Hadoop catalog."""
        return int(self.lake.read(f"{os.path.dirname(self.metadata_file)}/version-hint.text"))


class Lake:
    """A catalog and its store, as the tests see them. A namespace is a tuple of its levels.

    A subclass has names(), which gives the (namespace, name) of what may be tables; locate(), which
    gives a table's current metadata file or None; read(); files(); remove(), which makes the
    catalog forget a table; options(), which are walberg's flags for it; and spark_properties().
    """

    has_version_hints = False
    # Of a source table that a test names without one.
    usual_schema = "public"

    def environment(self):
        """Variables that walberg needs for the lake."""
        return {}

    def load(self, namespace, name):
        """The newest version of a table, or None if there is no such table."""
        missing = None
        while (file := self.locate(namespace, name)) is not None:
            try:
                return LakeTable(self, namespace, name, file, json.loads(self.read(file)))
            except FileNotFoundError:
                # A writer may have removed it after committing newer ones.
                if file == missing:
                    raise
                missing = file
        return None

    def all_tables(self):
        tables = (self.load(namespace, name) for namespace, name in self.names())
        return [table for table in tables if table]

    def mirrors(self):
        """The tables that mirror a source table, by its (schema, name)."""
        tables = [table for table in self.all_tables() if table.source_name and not table.is_log]
        by_name = {table.source_name: table for table in tables}
        assert len(by_name) == len(tables), "a source table is mirrored twice"
        return by_name

    def full_name(self, source_table):
        return split_name(source_table, self.usual_schema)

    def table(self, source_table):
        return self.mirrors()[self.full_name(source_table)]

    def system_table(self, name, namespace="_walberg"):
        return self.load((namespace,), name)

    def open_in_pyiceberg(self, table):
        return StaticTable.from_metadata(str(table.metadata_file))


class FolderLake(Lake):
    has_version_hints = True

    def __init__(self, folder):
        self.folder = folder

    def options(self):
        return {"--warehouse": self.folder}

    def names(self):
        return [((path.parts[-3],), path.parts[-2]) for path in self.folder.glob("*/*/metadata")]

    def locate(self, namespace, name):
        folder = self.folder.joinpath(*namespace, name)
        return newest_metadata(folder.glob("metadata/v*.metadata.json"))

    def read(self, location):
        return local_path(str(location)).read_bytes()

    def files(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def remove(self, table):
        table.folder.rename(tempfile.mkdtemp(prefix="moved-", dir=self.folder.parent))

    def spark_properties(self):
        return {"type": "hadoop", "warehouse": str(self.folder)}
