"""The serving views of the configuration file."""

import pytest

from testbed.query_server import ask, run_on_lake

pytestmark = pytest.mark.sanitize

SOUND = {
    "serving.totals": "select kind, sum(amount) as total from public.sales group by 1;",
    "serving.large": "-- of another view\nselect kind from serving.totals where total > 3",
    'serving."Dotted.Name"': "select $${1,2}$$::int[] as list, '${env:HOME}' as kept",
    "serving.widths": """select table_name, count(*) from information_schema.columns
                         where table_name in ('widths', 'totals') group by 1""",
}
BROKEN = {
    "serving.early": "select * from public.later",
    "serving.chicken": "select * from serving.egg",
    "serving.egg": "select * from serving.chicken",
    "public.sales_copy": "select 1 as one",
}

SCHEMA = """
    create table sales(id int primary key, kind text, amount numeric(8,2));
    insert into sales values (1, 'a', 1.5), (2, 'a', 2), (3, 'b', 3);
    create table sales_copy(id int primary key);
    create schema serving;
""" + "".join(f"create view {name} as {sql};" for name, sql in SOUND.items())

CONFIG = {"views": SOUND | BROKEN}


def test_views_answer_as_those_of_postgres(twins):
    twins.assert_same(
        *(f"select * from {name} order by 1" for name in SOUND),
        "select * from serving.totals a join serving.totals b using (kind) order by 1",
        """select table_name, column_name, data_type from information_schema.columns
           where table_schema = 'serving' order by 1, ordinal_position""",
    )


def test_a_broken_view_is_listed_and_fails_only_when_it_is_read(twins):
    listed = twins.walberg.execute(
        """select relname, relkind, relnatts from pg_class
           where relname in ('early', 'egg', 'sales_copy') order by 1"""
    ).fetchall()
    early, egg, copy = (
        ask(twins.walberg, f"select * from {name}")
        for name in ("serving.early", "serving.egg", "sales_copy")
    )

    assert listed == [("early", "v", 0), ("egg", "v", 0), ("sales_copy", "r", 1)]
    assert (early.state, "later" in early.message) == ("42P01", True)
    assert egg.state in ("42P17", "54001")
    assert (copy.state, "both a table and a serving view" in copy.message) == ("42P07", True)


@pytest.mark.parametrize(
    ("views", "cause", "cure"),
    [
        ({"a.b": "selec 1"}, r"walberg.yaml:1: the view a\.b: syntax error", "one SELECT"),
        ({"a.b": "select 1; select 2"}, "not one SELECT", "only the query"),
        ({"a.b": "select 1 into t"}, "not one SELECT", "only the query"),
        ({"a.b": "delete from t"}, "not one SELECT", "only the query"),
        ({"a.b": "select " + "1+" * 200_000 + "1"}, "too many parts|too deeply", "one SELECT"),
        ({"b": "select 1"}, "schema.name", "one dot"),
        ({"pg_catalog.b": "select 1"}, "reserved", "another"),
        ({"a.b": "select 1", 'a."b"': "select 2"}, "earlier view", "rename"),
        ({"a.b": ["select 1"]}, "expected a SELECT", "quotes"),
        ({f"a.v{n}": "select 1" for n in range(1001)}, "more than 1000", "several"),
    ],
    ids=range(10),
)
def test_a_view_that_can_never_work_is_refused_at_the_start(mirror, views, cause, cure):
    mirror.configure({"views": views})

    run_on_lake(mirror, "query", "-c", "select 1").expect_failure(2, cause, cure)
