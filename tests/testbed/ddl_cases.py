"""The form of a schema change for tests/e2e/test_schema_changes.py, and the tables they start from.

Each case has a schema of its own, which is on the search path and which `{schema}` names.
"""

import enum
from dataclasses import dataclass, field


class Copy(enum.Enum):
    """The sets of copies that may answer a change."""

    NONE = ((),)
    WHOLE = (("whole",),)
    PARTITIONS = (("partitions",),)
    # The rows are right without one, but the log and the catalog may not prove it.
    MAYBE = ((), ("whole",))
    WHOLE_AND_PERHAPS_PARTITIONS = (("whole",), ("partitions", "whole"))
    SOME = (("whole",), ("partitions",), ("partitions", "whole"))


NEW = "a field id that the table never had"
ANY = "the same field id or a new one"

COLUMNS = "n int, label varchar(10), body text, amount numeric(8,2), code int not null"
LARGE_BODY = "alter table t alter body set storage external"


def table(more="", key="primary key"):
    """`body` is stored out of line, so each case also carries unchanged TOAST values."""
    return f"create table t (id int {key}, {COLUMNS}{more and ', '}{more}); {LARGE_BODY}"


KEYED = table()
KEYLESS = table(key="not null")
MULTISET = f"{KEYLESS}; alter table t replica identity full"
PARENT = f"create table t (id int primary key, {COLUMNS}) partition by range (id); {LARGE_BODY}"
PARTITIONED = f"""{PARENT};
    create table low partition of t for values from (0) to (100);
    create table high partition of t for values from (100) to (200)"""
MOOD = "create type mood as enum ('sad', 'glad')"
PAIR = "create type pair as (a int, b text)"


@dataclass(frozen=True)
class Case:
    steps: list
    copy: Copy
    setup: str = KEYED
    # If it differs: the copies when walberg finds all the steps done.
    at_once: Copy | None = None
    # From a column to the one whose field id it has, or to NEW or ANY. Any other column has the id
    # that its name had, or a new one if the name is new.
    ids: dict = field(default_factory=dict)
    # The table that `copy` and `ids` are about. It has the field ids of `t`.
    subject: str = "{schema}.t"
    fits_a_transaction: bool = True
    versions: range = range(14, 100)


def plain(*steps, **more):
    return Case(list(steps), Copy.NONE, **more)


def copied(*steps, **more):
    return Case(list(steps), Copy.WHOLE, **more)


def unproven(*steps, **more):
    return Case(list(steps), Copy.MAYBE, **more)
