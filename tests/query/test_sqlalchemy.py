"""SQLAlchemy reflects the lake as it does the source, and pandas reads the same frames."""

import pandas
import pytest
import sqlalchemy

from testbed import shop
from testbed.query_server import SESSION_OPTIONS

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG


@pytest.fixture(scope="module")
def engines(twins):
    made = [
        sqlalchemy.create_engine(
            url.replace("postgres:", "postgresql+psycopg:", 1),
            connect_args={"options": SESSION_OPTIONS},
        )
        for url in twins.urls
    ]
    yield made
    for engine in made:
        engine.dispose()


def reflect(engine, schema):
    metadata = sqlalchemy.MetaData()
    metadata.reflect(engine, schema=schema, views=True)
    return {
        name: str(sqlalchemy.schema.CreateTable(table).compile(engine))
        for name, table in metadata.tables.items()
    }


@pytest.mark.parametrize("schema", [None, "sales"])
def test_reflection(engines, schema):
    expected, found = (reflect(engine, schema) for engine in engines)

    assert len(expected) > 2
    assert found == expected


def test_the_inspector(engines):
    def inspect(engine):
        inspector = sqlalchemy.inspect(engine)
        return {
            "default schema": inspector.default_schema_name,
            "schemas": set(inspector.get_schema_names()) - {"_walberg"},
            "tables": sorted(inspector.get_table_names("sales")),
            "views": inspector.get_view_names(),
            "others": inspector.get_materialized_view_names() + inspector.get_sequence_names(),
            "has": [inspector.has_table(name) for name in ("orders", "revenue", "lines")],
            "key": inspector.get_pk_constraint("lines", "sales"),
            "enums": inspector.get_enums("*"),
        }

    expected, found = map(inspect, engines)

    assert found == expected
    assert (
        sqlalchemy.inspect(engines[1]).get_view_definition("best", "sales")
        == shop.VIEWS["sales.best"]
    )


def test_pandas(engines):
    def read(engine):
        query = sqlalchemy.text("select * from revenue where total > :least order by status")
        return [
            pandas.read_sql_table("orders", engine, index_col="id").sort_index(),
            pandas.read_sql_query(query, engine, params={"least": 10}),
        ]

    for expected, found in zip(*map(read, engines), strict=True):
        assert len(expected) > 0
        pandas.testing.assert_frame_equal(found, expected, check_exact=True)
