"""A local Spark with Iceberg's own Java library."""

import hashlib
import os
import sys

from tools.cloud.environment import ACCESS_KEY, REGION, SECRET_KEY

JVM_FLAGS = (
    # Short queries never repay the optimising compiler. Without it the code cache would default to
    # a size that Spark overflows, so that the same methods are compiled again and again.
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=256m",
    # Each step of growth costs a full collection.
    "-XX:+UseSerialGC",
    "-Xms2g",
    "-XX:MetaspaceSize=512m",
    # For accented paths.
    "-Dfile.encoding=UTF-8",
    # Iceberg's client for Glue has no properties for keys.
    f"-Daws.accessKeyId={ACCESS_KEY}",
    f"-Daws.secretAccessKey={SECRET_KEY}",
    f"-Daws.region={REGION}",
)
# Planning and compiling a query take longer than running it on a test's rows.
QUICK_PLANS = {
    "spark.sql.adaptive.enabled": "false",
    # Each session that a procedure clones would have a class loader, and compile everything anew.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.ui.explainMode": "simple",
}


def start_spark(scratch):
    # Imported here so that a run without Spark tests does not pay for the import.
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = QUICK_PLANS | {
        "spark.driver.extraClassPath": os.environ["WALBERG_SPARK_JARS"] + "/*",
        "spark.driver.extraJavaOptions": " ".join([*JVM_FLAGS, f"-Dderby.system.home={scratch}"]),
        "spark.driver.memory": "2g",
        "spark.local.dir": str(scratch / "local"),
        "spark.sql.caseSensitive": "true",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    os.environ["LC_ALL"] = "C.UTF-8"
    builder = SparkSession.builder.master("local[2]").appName("walberg-tests")
    for name, value in settings.items():
        builder = builder.config(name, value)
    session = builder.getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    return session


def add_catalog(spark, properties):
    """Return the name of a catalog with these properties, which sees every commit at once."""
    name = "lake_" + hashlib.sha256(repr(properties).encode()).hexdigest()[:12]
    spark.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
    for key, value in (properties | {"cache-enabled": "false"}).items():
        spark.conf.set(f"spark.sql.catalog.{name}.{key}", value)
    return name


def hadoop_catalog(spark, warehouse):
    return add_catalog(spark, {"type": "hadoop", "warehouse": str(warehouse)})


def spark_identifier(*parts):
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)
