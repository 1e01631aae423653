"""Each transform on each type that it fits, with the values that are easiest to get wrong."""

import pytest

from testbed import type_samples
from testbed.filters import assert_filters_match, equal_to_each_value
from testbed.type_samples import WideTable

SAMPLES = {sample.column: sample for sample in type_samples.ORDERED}
WHOLE = ("int2", "int4", "int8", "decimal_9", "decimal_18", "decimal_38", "text", "bytea")
TIMES = ("date", "timestamp", "timestamptz")
# A term, the function of Iceberg's Spark catalog that gives the same, and the samples that fit.
TRANSFORMS = {
    "identity": ("{}", None, ("bool", "float4", *WHOLE, *TIMES)),
    "year": ("year({})", "years({})", TIMES),
    "month": ("month({})", "months({})", TIMES),
    "day": ("day({})", "days({})", TIMES),
    "hour": ("hour({})", "hours({})", TIMES[1:]),
    "bucket": ("bucket({},1000)", "bucket(1000, {})", (*WHOLE, *TIMES)),
    "truncate": ("truncate({},3)", "truncate(3, {})", WHOLE),
}
CASES = [(name, column) for name, (_, _, columns) in TRANSFORMS.items() for column in columns]


DAYS_OF_YEARS_1_TO_9999 = range(-719162, 2932897)
DAY_US = 86400 * 10**6


def is_beyond(reader, transform, column, value):
    """Whether the reader is known to go wrong when it transforms a filter's value itself."""
    if transform == "truncate" and column.startswith("decimal"):
        return reader.name == "DuckDB" and not 0 <= value < 10**8
    if transform == "truncate":
        return value in (-(2**31), -(2**63))
    if transform in ("identity", "bucket"):
        return False
    if reader.name == "DuckDB":
        return transform in ("month", "day") and column != "date" and value < 0
    return (value if column == "date" else value // DAY_US) not in DAYS_OF_YEARS_1_TO_9999


def assert_filters_find_rows(mirror, reader, transform, sample, choose_filters):
    def choose(column):
        tests = choose_filters(column)
        if column.name == "id":
            return tests[:1]
        doubtful = {v for v in column.distinct if is_beyond(reader, transform, sample, v)}
        return [
            t for t in tests if t.value not in doubtful and not (doubtful and t.operator == "<")
        ]

    assert_filters_match(mirror, [reader], choose)


def load(mirror, transform, column):
    """Rows that were copied, streamed, deleted, and moved to the partition of NULL."""
    wide = WideTable([SAMPLES[column]], arrays=False)
    mirror.options["--partition"] = "public.t=" + TRANSFORMS[transform][0].format(f"a_{column}")
    mirror.execute(type_samples.DEFINITIONS, wide.create("t"), wide.insert("t"))
    mirror.once()
    mirror.execute(
        wide.insert("t", first_id=100),
        "delete from t where id % 2 = 0 and id < 100",
        f"update t set a_{column} = null where id % 2 = 1 and id < 100",
    )
    mirror.once()


@pytest.mark.variant
@pytest.mark.parametrize(("transform", "column"), CASES)
def test_filters_find_every_value(mirror, duckdb, pyiceberg, transform, column):
    load(mirror, transform, column)

    mirror.assert_equal(readers=[duckdb, pyiceberg])
    for reader in (duckdb, pyiceberg):
        assert_filters_find_rows(mirror, reader, transform, column, equal_to_each_value)
    mirror.verify().expect_success()


@pytest.mark.variant
@pytest.mark.parametrize(("transform", "column"), CASES)
def test_spark_puts_each_value_in_the_same_partition(mirror, spark_reader, transform, column):
    load(mirror, transform, column)
    table = mirror.lake.table("t")
    function = TRANSFORMS[transform][1]
    theirs = f"a_{column}"
    if function:
        theirs = f"`{spark_reader.catalog(table)}`.system.{function.format(theirs)}"
    ours = f"_partition.`{table.metadata['partition-specs'][-1]['fields'][0]['name']}`"

    rows = spark_reader.spark.sql(
        f"select id, {ours} <=> {theirs} as agrees from {spark_reader.identifier(table)}"
    ).collect()

    assert [row.id for row in rows if not row.agrees] == []
    mirror.assert_equal(readers=[spark_reader])
    assert_filters_find_rows(mirror, spark_reader, transform, column, equal_to_each_value)


def test_all_transforms_at_once_on_columns_with_odd_names(mirror, all_readers):
    mirror.execute(
        """create table t (id int primary key, "Order Date" timestamptz, "1st" date, "é/ü" text,
                           "a-b" numeric(9,2), id_bucket int, "x""y" timestamp)""",
        """insert into t
           select id, timestamptz '1969-12-31 22:00Z' + id * interval '40 min',
                  date '1969-12-01' + id * 9, nullif(repeat('é/', id % 3), ''), id - 4.5, id,
                  timestamp '1968-06-01' + id * interval '100 days'
           from generate_series(1, 9) id""",
    )
    mirror.options["--partition"] = (
        'public.t=hours("Order Date"),months(1st),é/ü,bucket(a-b,2),bucket(4,id),years("x""y")'
    )
    mirror.once()
    mirror.execute("""update t set "é/ü" = '../ %' where id < 4; delete from t where id = 7""")

    mirror.once()

    assert len(mirror.lake.table("t").partitioning) == 6
    mirror.assert_equal(readers=all_readers)
