"""A filter in another engine returns the source's rows, so no file or page bound hides one."""

import pytest

from testbed import type_samples
from testbed.filters import (
    Column,
    assert_filters_match,
    equal_to_each_value,
    equal_to_the_extremes,
    every_comparison,
)
from testbed.oracle import source_rows
from testbed.readers import Filter
from testbed.servers import every_version
from testbed.type_samples import WideTable
from testbed.variants import variant

ROWS_PER_FILE = (1, 1, 2, 3, 3, 4)


def load_in_several_files(mirror, samples):
    """One copied file holds every value. Each streamed file holds a few, for tight bounds."""
    wide = WideTable(samples, arrays=False)
    mirror.execute(type_samples.DEFINITIONS, wide.create("t"), wide.insert("t"))
    mirror.once()
    first = 0
    for count in ROWS_PER_FILE:
        mirror.execute(wide.insert("t", range(first, first + count), first_id=100))
        mirror.once()
        first += count
    assert first >= wide.row_count


@pytest.mark.parametrize("name", ["duckdb", variant("pyiceberg")])
def test_filters_on_types_with_an_order_of_their_own(request, mirror, name):
    load_in_several_files(mirror, type_samples.ORDERED)

    assert_filters_match(mirror, [request.getfixturevalue(name)], equal_to_each_value)


@pytest.mark.variant
def test_sparks_filters_on_types_with_an_order_of_their_own(mirror, spark_reader):
    load_in_several_files(mirror, type_samples.ORDERED)

    assert_filters_match(mirror, [spark_reader], equal_to_the_extremes)


@pytest.mark.variant
def test_filters_on_types_held_as_text(mirror, all_readers):
    load_in_several_files(mirror, type_samples.PRINTED)

    assert_filters_match(mirror, all_readers, equal_to_the_extremes)


@pytest.mark.soak
@every_version
def test_every_comparison_with_every_value(mirror, postgres_version, all_readers):
    samples = type_samples.ORDERED + type_samples.PRINTED
    load_in_several_files(mirror, type_samples.available(samples, postgres_version))

    assert_filters_match(mirror, all_readers, every_comparison)


def test_bounds_let_a_reader_skip_files(mirror, pyiceberg):
    load_in_several_files(mirror, type_samples.ORDERED)
    table = mirror.lake.table("t")
    source = source_rows(mirror.database, "t")

    for name, kind in table.types.items():
        least = Column(name, kind, source).distinct[0]
        # The copied file and one streamed file hold the value. A NaN keeps two more from being
        # skipped, and so can a bound that was cut short.
        assert pyiceberg.planned_files(table, Filter(name, "=", least)) <= 4, name


@pytest.mark.variant
def test_filters_inside_a_file_of_many_pages(mirror, all_readers):
    mirror.execute(
        """create table t as
           select id, (id - 60000) / 100.0::float8 as ratio,
                  ((id - 60000) / 100.0)::numeric(20,2) as amount,
                  repeat('x', 80) || lpad(id::text, 6, '0') as label,
                  case when id not between 30000 and 90000
                       then timestamp '1969-12-31' + id * interval '1 s' end as moment
           from generate_series(1, 120000) id""",
        "alter table t add primary key (id)",
    )
    mirror.once()
    mirror.execute("delete from t where id % 1000 = 1")
    mirror.once()

    def near_the_ends_and_the_middle(column):
        values = column.distinct
        return [
            Filter(column.name, "<=", values[1500]),
            Filter(column.name, "=", values[len(values) // 2 - 7]),
            Filter(column.name, ">", values[-1500]),
        ]

    assert_filters_match(mirror, all_readers, near_the_ends_and_the_middle)
