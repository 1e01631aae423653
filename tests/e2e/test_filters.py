"""A filter in another engine returns the source's rows, so no file or page bound hides one."""

import math
import operator

import pytest

from testbed import type_samples
from testbed.oracle import source_rows
from testbed.readers import Filter
from testbed.servers import every_version
from testbed.type_samples import WideTable
from testbed.variants import variant

COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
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


class Column:
    """Decides in Python which of the source's rows a filter matches."""

    def __init__(self, name, kind, source):
        self.name = name
        self._is_float = kind in ("float", "double")
        self._values = dict(zip(source.column("id"), source.column(name), strict=True))
        present = set(self._values.values()) - {None}
        self.distinct = sorted((v for v in present if not self._is_nan(v)), key=self._order)

    def _is_nan(self, value):
        return self._is_float and value == "nan"

    def _order(self, value):
        # Python orders text by code point, which is also the order of its UTF-8 bytes.
        return float.fromhex(value) if self._is_float else value

    def tests_without_a_value(self):
        names = ["is null", "is not null"] + (["is nan"] if self._is_float else [])
        return [Filter(self.name, name) for name in names]

    def expected_ids(self, test):
        return self.decided(test, (i for i, v in self._values.items() if self._matches(test, v)))

    def decided(self, test, ids):
        """Leave out the rows on which engines disagree: how NaN compares, and whether -0 is 0."""
        return sorted(i for i in ids if not self._is_open_question(test, self._values[i]))

    def _is_open_question(self, test, value):
        if not self._is_float or value is None or test.value is None:
            return False
        number = self._order(value)
        return math.isnan(number) or (number == self._order(test.value) and value != test.value)

    def _matches(self, test, value):
        match test.operator:
            case "is null":
                return value is None
            case "is not null":
                return value is not None
            case "is nan":
                return self._is_nan(value)
        compare = COMPARISONS[test.operator]
        return value is not None and compare(self._order(value), self._order(test.value))


def equal_to_each_value(column):
    """Equality tests the lower and the upper bound of each file that holds the value."""
    middle = column.distinct[len(column.distinct) // 2]
    return [
        *(Filter(column.name, "=", value) for value in column.distinct),
        Filter(column.name, "<", middle),
        *column.tests_without_a_value()[::2],
    ]


def equal_to_the_extremes(column):
    return [Filter(column.name, "=", value) for value in {column.distinct[0], column.distinct[-1]}]


def every_comparison(column):
    tests = [Filter(column.name, name, value) for name in COMPARISONS for value in column.distinct]
    return tests + column.tests_without_a_value()


def assert_filters_match(mirror, readers, choose_filters):
    table = mirror.lake.table("t")
    source = source_rows(mirror.database, "t")
    wrong = []
    for name, kind in table.types.items():
        column = Column(name, kind, source)
        tests = choose_filters(column)
        for reader in readers:
            for test, found in zip(tests, reader.matching_ids(table, tests), strict=True):
                if column.decided(test, found) != (expected := column.expected_ids(test)):
                    wrong.append(f"{reader.name}: {test} gave {found}, not {expected}")
    assert not wrong, "\n".join(wrong)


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
