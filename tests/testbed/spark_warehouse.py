"""Tables that Spark writes and walberg's query server reads."""

import contextlib
import re

from testbed.query_server import ask, serve
from testbed.spark import hadoop_catalog

MERGE_ON_READ = ", ".join(f"'write.{verb}.mode'='merge-on-read'" for verb in ("delete", "update"))


class Warehouse:
    """A folder with a mirror of `t` in it, and a session of Spark and of walberg on it."""

    def __init__(self, spark, mirror, session):
        self.spark = spark
        self.mirror = mirror
        self.session = session
        self.catalog = hadoop_catalog(spark, mirror.lake.folder)

    def run(self, *statements):
        """In these, `s.` is Spark's schema."""
        for sql in statements:
            rows = self.spark.sql(re.sub(r"\bs\.", f"{self.catalog}.s.", sql)).collect()
        return [tuple(row) for row in rows]

    def call(self, procedure, table, arguments):
        call = f"call {self.catalog}.system.{procedure}(table => '{table}', {arguments})"
        return self.spark.sql(call).collect()

    def rows(self, sql):
        return self.session.execute(sql).fetchall()

    def assert_same(self, *statements):
        for sql in statements:
            assert self.rows(sql) == self.run(sql), sql

    def assert_refused(self, table, words):
        answer = ask(self.session, f"select * from {table}")
        assert answer.state == "0A000", answer
        assert words in answer.message

    def files_read(self, sql):
        return re.search(r"files=(\d+/\d+)", str(self.rows(f"explain {sql}")))[1]


@contextlib.contextmanager
def open_warehouse(spark, open_mirror):
    with open_mirror() as mirror:
        mirror.execute(
            "create table t as select generate_series(1, 9) id; alter table t add primary key (id)"
        )
        mirror.once()
        with serve(mirror).connect() as session:
            yield Warehouse(spark, mirror, session)
