"""Trino as a reader of the lakes on S3. It runs in ./dev soak only."""

import base64
import struct
from decimal import Decimal

from testbed.cloud_lakes import HadoopLake
from testbed.comparison import Rows, plain_float
from testbed.waiting import wait_until
from tools.cloud.catalogs import s3_properties
from tools.cloud.environment import ACCESS_KEY, REGION, SECRET_KEY
from tools.duckdb_reader import literal
from tools.postgres_server import HOST

_MICROS = (
    "date_diff('second', timestamp '1970-01-01', date_trunc('second', {0})) * 1000000"
    " + cast(substr(cast({0} as varchar), -6) as bigint)"
)


def _float_decoder(code):
    return lambda text: plain_float(*struct.unpack(code, base64.b64decode(text)))


# For an Iceberg type: SQL whose result survives JSON exactly, and how to make that plain.
_EXACT = {
    "binary": ("{0}", base64.b64decode),
    "date": ("date_diff('day', date '1970-01-01', {0})", int),
    "decimal": ("{0}", Decimal),
    "double": ("to_ieee754_64({0})", _float_decoder(">d")),
    "float": ("to_ieee754_32({0})", _float_decoder(">f")),
    "timestamp": (_MICROS, int),
    "timestamptz": (_MICROS.format("cast({0} as timestamp(6))"), int),
}


def _select(kind, column):
    if kind.startswith("list<"):
        return f"transform({column}, element -> {_select(kind[5:-1], 'element')})"
    return _EXACT.get(kind.partition("(")[0], ("{0}",))[0].format(column)


def _plain(kind, value):
    if value is not None and kind.startswith("list<"):
        return tuple(_plain(kind[5:-1], element) for element in value)
    exact = _EXACT.get(kind.partition("(")[0])
    return exact[1](value) if exact and value is not None else value


def _name(*parts):
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


class TrinoReader:
    """Trino has no Hadoop catalog. Such a table is registered in a REST catalog of `registry`."""

    name = "Trino"

    def __init__(self, server, registry):
        # Only ./dev soak installs the client.
        from trino import dbapi

        self._connection = dbapi.connect(
            HOST, server.port, "walberg", timezone="UTC", legacy_primitive_types=True
        )
        self._registry = registry
        self._catalogs = set()
        active = "select 1 from system.runtime.nodes where state = 'active'"
        wait_until(lambda: self._query_once_there_is_a_node(active), "Trino's node")

    def _query_once_there_is_a_node(self, statement):
        from trino.exceptions import TrinoQueryError

        try:
            return self.query(statement)
        except TrinoQueryError as error:
            if error.error_name not in ("NO_NODES_AVAILABLE", "SERVER_STARTING_UP"):
                raise
            return None

    def query(self, statement):
        return self._connection.cursor().execute(statement).fetchall()

    def _catalog_properties(self, lake):
        if isinstance(lake, HadoopLake):
            registry = self._registry.new_catalog(lake.warehouse, s3_properties(lake.minio.url))
            return {
                "iceberg.catalog.type": "rest",
                "iceberg.rest-catalog.uri": registry.url,
                "iceberg.register-table-procedure.enabled": "true",
            }
        if lake.kind == "rest":
            return {"iceberg.catalog.type": "rest", "iceberg.rest-catalog.uri": lake.catalog.url}
        return {
            "iceberg.catalog.type": "glue",
            "hive.metastore.glue.aws-access-key": ACCESS_KEY,
            "hive.metastore.glue.aws-secret-key": SECRET_KEY,
            "hive.metastore.glue.endpoint-url": lake.catalog.url,
            "hive.metastore.glue.region": REGION,
        }

    def _catalog(self, lake):
        if lake.bucket not in self._catalogs:
            properties = self._catalog_properties(lake) | {
                "fs.native-s3.enabled": "true",
                "s3.aws-access-key": ACCESS_KEY,
                "s3.aws-secret-key": SECRET_KEY,
                "s3.endpoint": lake.minio.url,
                "s3.path-style-access": "true",
                "s3.region": REGION,
            }
            listed = ", ".join(f"{_name(key)} = {literal(v)}" for key, v in properties.items())
            self.query(f"create catalog {_name(lake.bucket)} using iceberg with ({listed})")
            self._catalogs.add(lake.bucket)
        return lake.bucket

    def identifier(self, table):
        catalog, schema, name = self._catalog(table.lake), ".".join(table.namespace), table.name
        if isinstance(table.lake, HadoopLake):
            # A registered table stays at the version that it was registered with.
            name = f"{name}_v{table.version}"
            self.query(f"create schema if not exists {_name(catalog, schema)}")
            if [name] not in self.query(f"show tables from {_name(catalog, schema)}"):
                arguments = ", ".join(map(literal, [schema, name, table.location]))
                file = literal(table.metadata_file.rpartition("/")[2])
                self.query(f"call {_name(catalog)}.system.register_table({arguments}, {file})")
        return _name(catalog, schema, name)

    def read(self, table, snapshot_id=None):
        types = table.types_at(snapshot_id) if snapshot_id else table.types
        version = f"for version as of {snapshot_id}" if snapshot_id else ""
        columns = ", ".join(_select(kind, _name(name)) for name, kind in types.items())
        rows = self.query(f"select {columns} from {self.identifier(table)} {version}")
        return Rows(list(types), [tuple(map(_plain, types.values(), row)) for row in rows])
