"""A local Spark with Iceberg's own Java library."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def start(
    jars: Path, scratch: Path, cores: int, jvm_flags: Sequence[str], settings: dict[str, str]
) -> SparkSession:
    # Imported here so that a run without Spark does not pay for the import.
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    # With file.encoding, for accented paths.
    os.environ["LC_ALL"] = "C.UTF-8"
    flags = [*jvm_flags, "-Dfile.encoding=UTF-8", f"-Dderby.system.home={scratch}"]
    usual = {
        "spark.driver.extraClassPath": f"{jars}/*",
        "spark.driver.extraJavaOptions": " ".join(flags),
        "spark.driver.memory": "2g",
        "spark.local.dir": str(scratch / "local"),
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    builder = SparkSession.builder.master(f"local[{cores}]").appName("walberg")
    for name, value in (usual | settings).items():
        builder = builder.config(name, value)
    session = builder.getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    return session


def add_catalog(spark: SparkSession, properties: dict[str, str]) -> str:
    """Return the name of a catalog with these properties, which sees every commit at once."""
    name = "lake_" + hashlib.sha256(repr(properties).encode()).hexdigest()[:12]
    spark.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
    for key, value in (properties | {"cache-enabled": "false"}).items():
        spark.conf.set(f"spark.sql.catalog.{name}.{key}", value)
    return name


def hadoop_catalog(spark: SparkSession, warehouse: Path) -> str:
    return add_catalog(spark, {"type": "hadoop", "warehouse": str(warehouse)})
