"""Compares what a filter finds in other engines with the source's rows."""

import math
import operator

from testbed.oracle import source_rows
from testbed.readers import Filter

COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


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


def assert_filters_match(mirror, readers, choose_filters, source_table="t"):
    table = mirror.lake.table(source_table)
    source = source_rows(mirror.database, source_table)
    wrong = []
    for name, kind in table.types.items():
        column = Column(name, kind, source)
        tests = choose_filters(column)
        for reader in readers:
            for test, found in zip(tests, reader.matching_ids(table, tests), strict=True):
                if column.decided(test, found) != (expected := column.expected_ids(test)):
                    wrong.append(f"{reader.name}: {test} gave {found}, not {expected}")
    assert not wrong, "\n".join(wrong)
