"""Spark streams from a change log while sync writes and compacts it."""

import pytest

from testbed.change_logs import ChangeLog, log_tables
from testbed.workloads import churn, create_accounts, writing


@pytest.mark.variant
def test_a_spark_stream_sees_each_row_once(mirror, spark, spark_reader):
    def log():
        return log_tables(mirror)["public", "t"]

    mirror.options["--mode"] = "both"
    mirror.execute(create_accounts("t"))
    process = mirror.start_streaming()
    stream = (
        spark.readStream.format("iceberg")
        .load(spark_reader.identifier(log()))
        .writeStream.format("memory")
        .queryName("streamed")
        .option("checkpointLocation", str(mirror.folder / "stream"))
        .start()
    )
    try:
        with writing(mirror.database, lambda step: churn("t", step)):
            process.wait_until(lambda: log().compactions and stream.lastProgress, "a compaction")
            mirror.execute("truncate t")
            mirror.resync("--table", "public.t").expect_success()
            earlier = log().compactions
            process.wait_until(lambda: log().compactions - earlier, "another compaction")
        process.stop()
        mirror.catch_up()
        stream.processAllAvailable()
        assert sum(progress["numInputRows"] > 0 for progress in stream.recentProgress) > 1
    finally:
        stream.stop()

    streamed = spark.sql("select _op, _seq, id, balance from streamed order by _seq").collect()
    written = ChangeLog(mirror, "t")
    assert list(map(tuple, streamed)) == written.listed("_seq", "id", "balance")
    assert {op for (op,) in written.listed()} == set("RIUDT")
    assert ChangeLog(mirror, "t", spark_reader).entries == written.entries
