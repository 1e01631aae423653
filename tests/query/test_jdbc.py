"""The JDBC driver says the same of the lake as of its source."""

import collections
import os
import subprocess
from pathlib import Path

import pytest

from testbed import shop

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG

TOUR = Path(__file__).parent / "clients" / "JdbcTour.java"
JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=Europe/Berlin"]


@pytest.fixture(scope="module")
def tours(twins):
    """For Postgres and for walberg, the lines of each topic."""
    urls = [f"jdbc:postgresql://{url.split('@')[1]}?user=postgres" for url in twins.urls]
    output = subprocess.check_output(
        ["java", *JVM_FLAGS, "-cp", f"{os.environ['WALBERG_CLIENTS']}/*", TOUR, *urls],
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        text=True,
    )
    lines = {url: collections.defaultdict(list) for url in urls}
    for line in output.splitlines():
        url, topic, text = line.split("\t", 2)
        lines[url][topic].append(text)
    assert not [line for line in output.splitlines() if "[FAILED" in line]
    return lines.values()


@pytest.mark.parametrize(
    "topic",
    [
        *("server", "getSQLKeywords", "getTables", "getColumns", "getPrimaryKeys", "getIndexInfo"),
        *("getBestRowIdentifier", "none", "ResultSetMetaData", "prepared"),
    ],
)
def test_the_same_as_from_the_source(tours, topic):
    expected, found = (tour[topic] for tour in tours)

    assert expected
    assert found == expected


@pytest.mark.parametrize(
    ("topic", "wanted"),
    [("getSchemas", "[sales,"), ("getCatalogs", "[shop_"), ("getTypeInfo", "[mood,")],
)
def test_a_part_of_what_the_source_has(tours, topic, wanted):
    expected, found = ({line for line in tour[topic] if "_walberg" not in line} for tour in tours)

    assert found - expected == set()
    assert any(line.startswith(wanted) for line in found)


def test_transactions_are_said_to_be_repeatable_reads(tours):
    _, found = tours

    assert found["isolation"] == ["[4, 4]"]
