"""node-postgres gets from the lake what it gets from the source."""

import json
import os
import subprocess
from pathlib import Path

from testbed import shop

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG

TOUR = Path(__file__).parent / "clients" / "node_tour.js"


def tour(url):
    modules = f"{os.environ['WALBERG_CLIENTS']}/node_modules"
    environment = os.environ | {"NODE_PATH": modules, "TZ": "Europe/Berlin"}
    return json.loads(subprocess.check_output(["node", TOUR, url], env=environment))


def test_the_same_as_from_the_source(twins):
    expected, found = map(tour, twins.urls)

    assert expected["orders"]["rowCount"] == 251
    for topic in expected:
        assert found[topic] == expected[topic], topic
