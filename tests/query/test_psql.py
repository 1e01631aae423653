"""psql prints the same for the lake as for its source."""

import os
import pty
import subprocess

import pytest

from testbed import shop
from testbed.terminal import read_until

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG

SAME = r"""
    \dt
    \dt sales.*
    \d
    \d orders
    \d+ kinds
    \d sales.lines
    \d sales.it*
    \d sales.lines_pkey
    \d revenue
    \d absent
    \dv
    \di
    \df
    \dT
    \dT sales.*
    \copy (select * from orders order by id limit 3) to stdout csv header
    \copy sales.lines to stdout
    select * from kinds \gdesc
"""

# What a lake has none of.
SAME_AND_EMPTY = r"""
    \dm
    \ds
    \dE
    \da
    \dD
    \dP
    \dy
    \dRp
    \des
    \dew
    \det
    \ddp
    \dX
    \do
    \dc
"""


@pytest.fixture(scope="module", autouse=True)
def no_publications(twins):
    """psql would show the mirror's own with each table of the source."""
    for name in twins.mirror.database.publications():
        twins.mirror.execute(f'drop publication "{name}"')


def psql_command(version, url):
    return [f"{os.environ[f'WALBERG_PG_{version}']}/psql", "-X", url]


def environment():
    return {"PATH": os.environ["PATH"], "PGTZ": "UTC", "LC_ALL": "C.UTF-8", "TERM": "dumb"}


def psql(version, url, script, *flags):
    return subprocess.run(
        [*psql_command(version, url), *flags],
        input=script,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment(),
        text=True,
        check=True,
    ).stdout


def assert_prints_the_same(twins, version, script):
    expected, found = (psql(version, url, script, "--echo-all") for url in twins.urls)

    assert "ERROR" not in expected
    assert found.splitlines() == expected.splitlines()


@pytest.mark.parametrize("version", [pytest.param(14, marks=pytest.mark.soak), 15, 18])
def test_describing(twins, version):
    assert_prints_the_same(twins, version, SAME)


@pytest.mark.soak
@pytest.mark.parametrize("version", [14, 15, 18])
def test_listing_what_there_is_none_of(twins, version):
    assert_prints_the_same(twins, version, SAME_AND_EMPTY)


@pytest.mark.parametrize("version", [14, pytest.param(15, marks=pytest.mark.soak), 18])
def test_what_differs_from_the_source(server, version):
    def lines(command):
        return psql(version, server.url("ann"), command, "-At").splitlines()

    assert {"public|ann", "sales|ann"} <= set(lines(r"\dn"))
    assert [line.split("|")[:3] for line in lines(r"\l+")] == [[server.database, "ann", "UTF8"]]
    assert [line.split("|")[:2] for line in lines(r"\du")] == [["ann", ""]]
    assert lines(r"\dt+ orders") == ["public|orders|table|ann|permanent|heap||"]
    assert lines(r"\dT+ sales.*")[0].endswith("|gold")
    assert lines(r"\df format_type") == ["pg_catalog|format_type|text|oid, integer|func"]
    assert lines(r"\dp orders") == ["public|orders|table|||"]
    assert lines(r"\dx") == []
    assert lines(r"\sv sales.best")[1] == shop.VIEWS["sales.best"]
    assert shop.VIEWS["sales.best"] in psql(version, server.url(), r"\d+ sales.best")


@pytest.mark.parametrize("version", [14, 15, 18])
def test_tab_completion(server, version):
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    command = [*psql_command(version, server.url()), "--set=HISTFILE=/dev/null"]
    with subprocess.Popen(command, env=environment(), **streams) as process:
        try:
            read_until(terminal, "=[>#] ")
            for typed, completed in [
                ("select * from kin", "kinds "),
                ("select * from sales.lin", "sales.lines "),
                ("select * from orders where cus", "customer "),
                (r"\dv rev", "revenue "),
                (r"\dn sal", "sales "),
            ]:
                os.write(terminal, f"\x15{typed}\t".encode())  # Ctrl-U clears the line.
                read_until(terminal, completed)
        finally:
            process.kill()
            os.close(terminal)
            os.close(other_end)
