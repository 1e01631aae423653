"""The job that walberg replaces: Spark reads a Debezium topic, and merges it into Iceberg.

It has every advantage that a real one could: a warm session, all cores, one batch for the whole
topic, and a parser that is told the few fields which it needs.
"""

import os
import time
from pathlib import Path

from bench.rig import Rig
from tools import spark_session

COLUMNS = """id bigint not null, customer_id int, status string, amount decimal(12,2), note string,
    created_at timestamp, uid string, paid boolean"""
ROW = """struct<id: bigint, customer_id: int, status: string, amount: {amount}, note: string,
    created_at: string, uid: string, paid: boolean>"""
EVENT = "struct<op: string, before: struct<id: bigint>, after: {row}>"
# Two's complement, of the digits without their point.
FROM_BYTES = """(cast(conv(hex(amount), 16, 10) as decimal(20))
    - if(hex(amount) >= '8', shiftleft(1L, 8 * length(amount)), 0)) / 100"""

MERGE = """
with events as (
    select offset, from_json(cast(value as string), '{message}'){payload} as event
    from messages where value is not null),
latest as (
    select coalesce(event.after.id, event.before.id) as key,
           max_by(struct(event.op, event.after), offset) as event
    from events group by 1),
changes as (
    select key as id, op, customer_id, status, cast({amount} as decimal(12,2)) as amount, note,
           cast(created_at as timestamp) as created_at, uid, paid
    from (select key, event.op, event.after.* from latest))
merge into {table} mirror using changes on mirror.id = changes.id
when matched and changes.op = 'd' then delete
when matched then update set *
when not matched and changes.op <> 'd' then insert *
"""


class SparkMerge:
    def __init__(self, rig: Rig, address: str, topic: str, *, has_schemas: bool) -> None:
        cores = len(os.sched_getaffinity(0))
        jars = f"{rig.spark_jars}/*:{rig.spark_kafka_jars}/*"
        settings = {
            "spark.driver.extraClassPath": jars,
            "spark.driver.memory": "4g",
            "spark.sql.shuffle.partitions": str(cores),
        }
        self._spark = spark_session.start(rig.spark_jars, rig.folder / "spark", cores, (), settings)
        self._warehouse = rig.folder / "spark-lake"
        self._table = f"{spark_session.hadoop_catalog(self._spark, self._warehouse)}.public.orders"
        self._topic = topic
        self._options = {
            "kafka.bootstrap.servers": address,
            "kafka.max.poll.records": "10000",
            "subscribe": topic,
            "minPartitions": str(cores),
        }
        event = EVENT.format(row=ROW.format(amount="binary" if has_schemas else "string"))
        self._merge = MERGE.format(
            message=f"struct<payload: {event}>" if has_schemas else event,
            payload=".payload" if has_schemas else "",
            amount=FROM_BYTES if has_schemas else "amount",
            table=self._table,
        )

    @property
    def table_folder(self) -> Path:
        return self._warehouse / "public" / "orders"

    def run(self, end_offset: int) -> float:
        """Returns the seconds that it takes to fill a new table."""
        self._spark.sql(f"drop table if exists {self._table} purge")
        self._spark.sql(f"""create table {self._table} ({COLUMNS}) using iceberg
                            tblproperties ('write.merge.mode' = 'merge-on-read')""")
        started = time.perf_counter()
        reader = self._spark.read.format("kafka").options(**self._options)
        reader = reader.option("endingOffsets", f'{{"{self._topic}": {{"0": {end_offset}}}}}')
        reader.load().createOrReplaceTempView("messages")
        self._spark.sql(self._merge)
        return time.perf_counter() - started

    def close(self) -> None:
        self._spark.stop()
