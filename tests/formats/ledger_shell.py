"""Commits files that PyArrow wrote through walberg's ledger, and reads the table with others."""

import json
import math
import struct
import subprocess
import urllib.request
import uuid
import zlib
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable
from pyroaring import BitMap

from testbed.spark import add_catalog, hadoop_catalog, spark_identifier
from tools import duckdb_reader

DELETE_SCHEMA = pa.schema(
    [
        pa.field("file_path", pa.string(), False, {"PARQUET:field_id": "2147483546"}),
        pa.field("pos", pa.int64(), False, {"PARQUET:field_id": "2147483545"}),
    ]
)
SUMMARY_BOUND_MAX = 128


class LedgerError(Exception):
    """Its text starts with the error's kind."""


def column_bytes(array, value):
    """A value as row/type.h says that a column holds it."""
    kind = array.type
    if isinstance(value, str | bytes):
        return (value.encode() if isinstance(value, str) else value)[:SUMMARY_BOUND_MAX]
    if isinstance(value, bool):
        return bytes([value])
    if isinstance(value, float):
        return struct.pack("<f" if kind == pa.float32() else "<d", value)
    width = kind.bit_width // 8
    if pa.types.is_decimal(kind):
        width = 4 if kind.precision <= 9 else 8 if kind.precision <= 18 else 16
    return pa.array([value], kind).buffers()[1].to_pybytes()[:width]


def summarise(array):
    values = array.drop_null().to_pylist()
    numbers = [value for value in values if not (isinstance(value, float) and math.isnan(value))]
    summary = {"nulls": array.null_count, "nans": len(values) - len(numbers)}
    if numbers and not isinstance(numbers[0], list):
        summary["least"] = list(column_bytes(array, min(numbers)))
        summary["greatest"] = list(column_bytes(array, max(numbers)))
    return summary


def path_of(location):
    return Path(location.removeprefix("file:").removeprefix("//"))


def read_avro(location):
    with path_of(location).open("rb") as file:
        reader = fastavro.reader(file)
        return reader.metadata, list(reader)


def partition_of(file):
    return {key: file[key] for key in ("spec", "values") if key in file}


def vector_blob(positions):
    body = b"\xd1\xd3\x39\x64" + struct.pack("<QI", 1, 0) + BitMap(positions).serialize()
    return struct.pack(">I", len(body)) + body + struct.pack(">I", zlib.crc32(body))


class LedgerShell:
    """One table at a time. Its first column is the key, `id`. `rest` is a catalog's URL."""

    def __init__(self, build_dir, warehouse, rest=None):
        self.warehouse = warehouse
        self.rest = rest
        self.process = subprocess.Popen(
            [build_dir / "tests" / "ledger_shell", warehouse, *([rest] if rest else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def ask(self, verb, **request):
        print(json.dumps({"do": verb, **request}), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise LedgerError(f"{reply['kind']}: {reply['error']}")
        return reply

    def create(self, space="n", name="t", merges=False, **types):
        fields = [
            {"id": number, "name": column, "required": column == "id", "type": kind}
            for number, (column, kind) in enumerate({"id": "long", **types}.items(), start=1)
        ]
        schema = {"type": "struct", "fields": fields, "identifier-field-ids": [1]}
        reply = self.ask("create", space=space, name=name, schema=schema, merges=merges)
        self.location = reply["location"]
        self.folder = path_of(self.location)
        self.use_schema(self.metadata()["schemas"][0])

    def use_schema(self, stored):
        """For the files that are written from now on."""
        self.schema = schema_to_pyarrow(Schema.model_validate(stored))

    def open(self, name="t"):
        return self.ask("open", space="n", name=name)

    def commit(self, *files, position="1", verb="commit", removed=(), **change):
        """`removed` has files, and vectors out of those that vectors() gives."""
        names = [(file["location"], file.get("target")) for file in removed]
        return self.ask(verb, files=files, position=position, removed=names, **change)

    def live_files(self):
        return sorted(map(tuple, self.ask("list")["files"]))

    def write(self, table):
        path = self.folder / "data" / f"{uuid.uuid4()}.parquet"
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            # With no statistics in the file, only the manifest can make a reader skip it.
            pq.write_table(
                table,
                file,
                write_statistics=False,
                store_decimal_as_integer=True,
                use_dictionary=False,
                column_encoding="PLAIN",
            )
        return {"location": f"file://{path}", "rows": len(table), "bytes": path.stat().st_size}

    def data(self, ids, **columns):
        rows = [
            {"id": key, **{name: values[row] for name, values in columns.items()}}
            for row, key in enumerate(ids)
        ]
        table = pa.Table.from_pylist(rows, self.schema)
        return self.write(table) | {"columns": [summarise(array) for array in table.columns]}

    def deletes(self, *targets):
        """Each target is a data file and a position in it."""
        pairs = sorted((file["location"], position) for file, position in targets)
        table = pa.table(list(zip(*pairs, strict=True)), DELETE_SCHEMA)
        return (
            self.write(table)
            | {"targets": [pairs[0][0], pairs[-1][0]]}
            | partition_of(targets[0][0])
        )

    def keys(self, ids):
        """Equality deletes."""
        table = pa.table([ids], pa.schema([self.schema.field("id")]))
        return self.write(table) | {"columns": [summarise(table["id"])], "is_keys": True}

    def vectors(self, *targets):
        """A Puffin file. Each target is a data file and its deleted positions."""
        path = self.folder / "data" / f"{uuid.uuid4()}.puffin"
        file = {"location": f"file://{path}"}
        content, blobs, vectors = b"PFA1", [], []
        for target, positions in targets:
            blob = vector_blob(positions)
            said = {"referenced-data-file": target["location"], "cardinality": str(len(positions))}
            blobs.append(
                {"type": "deletion-vector-v1", "fields": [2147483645], "properties": said}
                | {"snapshot-id": -1, "sequence-number": -1}
                | {"offset": len(content), "length": len(blob)}
            )
            place = {"offset": len(content), "bytes": len(blob), "rows": len(positions)}
            vectors.append(file | place | partition_of(target) | {"target": target["location"]})
            content += blob
        footer = json.dumps({"blobs": blobs}).encode()
        size = path.write_bytes(
            content + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1"
        )
        return file | {"bytes": size, "vectors": vectors}

    def metadata_file(self):
        if not self.rest:
            return duckdb_reader.latest_metadata(self.folder)
        with urllib.request.urlopen(f"{self.rest}/v1/namespaces/n/tables/t") as reply:
            return path_of(json.load(reply)["metadata-location"])

    def manifests(self):
        metadata = self.metadata()
        lists = {each["snapshot-id"]: each["manifest-list"] for each in metadata["snapshots"]}
        return read_avro(lists[metadata["current-snapshot-id"]])[1]

    def call(self, spark, procedure, arguments=""):
        catalog = self.spark_catalog(spark)
        spark.sql(f"call {catalog}.system.{procedure}(table => 'n.t' {arguments})").collect()

    def metadata(self):
        return json.loads(self.metadata_file().read_text())

    def pyiceberg(self):
        return StaticTable.from_metadata(str(self.metadata_file()))

    def pyiceberg_ids(self, *row_filter):
        return sorted(self.pyiceberg().scan(*row_filter).to_arrow()["id"].to_pylist())

    def duckdb_ids(self, connection, where="true"):
        """Without a server by the folder, so through version-hint.text."""
        table = self.metadata_file() if self.rest else self.folder
        query = f"select id from iceberg_scan({duckdb_reader.literal(table)}) where {where}"
        return sorted(row[0] for row in connection.execute(query).fetchall())

    def spark_catalog(self, spark):
        if not self.rest:
            return hadoop_catalog(spark, self.warehouse)
        files = "org.apache.iceberg.hadoop.HadoopFileIO"
        return add_catalog(spark, {"type": "rest", "uri": self.rest, "io-impl": files})

    def spark_name(self, spark):
        catalog = self.spark_catalog(spark)
        return spark_identifier(catalog, self.folder.parent.name, self.folder.name)

    def spark_ids(self, spark, where="true"):
        return sorted(row.id for row in spark.table(self.spark_name(spark)).where(where).collect())
