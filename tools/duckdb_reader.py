"""Reads Iceberg tables with DuckDB, which downloads nothing."""

import re
from importlib import resources
from pathlib import Path

import duckdb

from tools.cloud.environment import ACCESS_KEY, REGION, SECRET_KEY

# The Iceberg extension reads manifests through the Avro one, which must be loaded first.
EXTENSIONS = ("avro", "iceberg")
METADATA_NAME = re.compile(r"v(\d+)\.metadata\.json")


def literal(text: str | Path) -> str:
    """`text` as a SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def load_extension(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    package = Path(str(resources.files(f"duckdb_extension_{name}")))
    path = package / "extensions" / f"v{duckdb.__version__}" / f"{name}.duckdb_extension"
    connection.execute(f"load {literal(path)}")


def connect() -> duckdb.DuckDBPyConnection:
    """An in-memory database, in UTC, with the Iceberg extension from its Python package."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    for name in EXTENSIONS:
        load_extension(connection, name)
    # With its file cache on, DuckDB can apply one data file's deletes to another.
    connection.execute("set enable_external_file_cache = false")
    connection.execute("set enable_progress_bar = false")
    connection.execute("set TimeZone = 'UTC'")
    return connection


def use_minio(connection: duckdb.DuckDBPyConnection, url: str) -> None:
    """Makes s3:// locations lead to that server."""
    load_extension(connection, "httpfs")
    connection.execute(f"""
        create or replace temporary secret minio (
            type s3, key_id {literal(ACCESS_KEY)}, secret {literal(SECRET_KEY)},
            region {literal(REGION)}, endpoint {literal(url.removeprefix("http://"))},
            url_style 'path', use_ssl false)
    """)


def latest_metadata(table_folder: Path) -> Path:
    """The newest metadata file of a table. version-hint.text can lag behind it after a crash."""
    versions = {
        int(match[1]): path
        for path in (table_folder / "metadata").glob("v*.metadata.json")
        if (match := METADATA_NAME.fullmatch(path.name))
    }
    if not versions:
        raise FileNotFoundError(f"{table_folder} holds no Iceberg table")
    return versions[max(versions)]


def scan_metadata(location: str | Path) -> str:
    """The rows of the table that has this metadata file, as SQL to put after FROM."""
    return f"iceberg_scan({literal(location)})"


def scan(table_folder: Path) -> str:
    """The same for a table's current rows."""
    return scan_metadata(latest_metadata(table_folder))
