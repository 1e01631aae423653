"""A Spark that is set up for the tests' small tables."""

import os
from pathlib import Path

from tools import spark_session
from tools.cloud.environment import ACCESS_KEY, REGION, SECRET_KEY
from tools.spark_session import add_catalog, hadoop_catalog

__all__ = ["add_catalog", "hadoop_catalog", "spark_identifier", "start_spark"]

JVM_FLAGS = (
    # Short queries never repay the optimising compiler. Without it the code cache would default to
    # a size that Spark overflows, so that the same methods are compiled again and again.
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=256m",
    # Each step of growth costs a full collection.
    "-XX:+UseSerialGC",
    "-Xms2g",
    "-XX:MetaspaceSize=512m",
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
    jars = Path(os.environ["WALBERG_SPARK_JARS"])
    settings = QUICK_PLANS | {"spark.sql.caseSensitive": "true"}
    return spark_session.start(jars, scratch, 2, JVM_FLAGS, settings)


def spark_identifier(*parts):
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)
