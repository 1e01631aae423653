"""Queries on S3 with each catalog: what they fetch, what they keep, and what an outage does."""

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed.cloud_lakes import backends
from testbed.query_server import Twins, ask, serve

FILES = 6
ROWS = 2000
# Two files and a half must be more than the least --cache-size.
NOTE = "(select string_agg(md5(id || '.' || n), '') from generate_series(1, 16) n)"
SCHEMA = """create schema shop;
            create table shop.orders(id int primary key, note text);
            create table empty(id int primary key)"""
TABLES = """select table_schema || '.' || table_name from information_schema.tables
            where table_schema not in ('pg_catalog', 'information_schema') order by 1"""
ALL = "select count(*), sum(id), max(note) from shop.orders"


def one_file(number):
    return f"{ALL} where id between {number * ROWS} and {number * ROWS + 10}"


def is_data(request):
    return request.method == "GET" and "/orders/data/" in request.path


def cached_sizes(mirror):
    sizes = []
    for file in (mirror.cache / "objects").glob("*"):
        with contextlib.suppress(FileNotFoundError):
            sizes += [] if file.suffix == ".lease" else [file.stat().st_size]
    return sizes


@pytest.fixture
def mirror(open_mirror, new_cloud_lake, backend):
    """Its orders are in FILES files of ROWS rows each, and have had a delete."""
    with open_mirror(lake=new_cloud_lake(backend)) as mirror:
        mirror.execute(SCHEMA)
        mirror.once()
        for first in range(0, FILES * ROWS, ROWS):
            mirror.execute(
                f"""insert into shop.orders
                    select id, {NOTE} from generate_series({first}, {first + ROWS - 1}) id"""
            )
            mirror.once()
        mirror.execute("delete from shop.orders where id % 7 = 0")
        mirror.once()
        yield mirror


@backends("hadoop", soak=["rest", "glue"])
def test_a_query_fetches_only_what_it_needs_and_only_once(mirror):
    proxy = mirror.proxy("s3")
    server = serve(mirror, "--cache-size", "4MiB")  # room for all files, and for no copies of them
    with contextlib.closing(Twins(mirror, server)) as twins:
        twins.assert_same(one_file(2))
        paths = [request.path for request in proxy.requests]
        assert len([request for request in proxy.requests if is_data(request)]) == 2  # and deletes
        assert len([path for path in paths if "/checkpoints/data/" in path]) == 1
        assert len([path for path in paths if re.search("/checkpoints/.*avro", path)]) == 2
        (line,) = [
            row for (row,) in twins.walberg.execute(f"explain {one_file(2)}") if "Scan" in row
        ]
        assert f"files=1/{FILES}" in line

        twins.assert_same("select count(*) from shop.orders", "table empty")
        assert len(cached_sizes(mirror)) == 1
        twins.assert_same(ALL)
        fetched = len(proxy.requests)
        twins.assert_same(ALL)
        assert not [
            each for each in proxy.requests[fetched:] if re.search("avro|parquet", each.path)
        ]

        mirror.delete_cache()
        twins.assert_same(ALL)
        assert len(cached_sizes(mirror)) == FILES
        names = [name for (name,) in twins.walberg.execute(TABLES)]
        assert names == [
            "_walberg.checkpoints",
            "_walberg.quarantine",
            "_walberg.schema_changes",
            "public.empty",
            "shop.orders",
        ]
        twins.assert_same_error('table shop."No/such"', "table nowhere.orders")
        assert {request.method for request in proxy.requests} <= {"GET", "HEAD"}

        twins.walberg.execute("set statement_timeout = '500ms'")
        mirror.delete_cache()
        with proxy.outage("hang"):
            assert ask(twins.walberg, ALL).state == "57014"
        twins.walberg.execute("reset statement_timeout")
        twins.assert_same(ALL)

        mirror.execute("update shop.orders set note = 'z' where id = 1")
        mirror.once()
        twins.assert_same(ALL)


@backends("hadoop")
@pytest.mark.parametrize("rounds", [1, pytest.param(30, marks=pytest.mark.soak)])
def test_servers_share_a_cache_that_stays_within_its_size(mirror, rounds):
    files = mirror.lake.files("lake/shop/orders/data/")
    limit = max(len(mirror.lake.read(file)) for file in files) * 5 // 2
    servers = [serve(mirror, "--cache-size", f"{limit}B") for _ in range(2)]
    expected = [mirror.database.rows(one_file(number)) for number in range(FILES)]

    def read_each_file(client):
        with servers[client % 2].connect() as session:
            for step in range(rounds * FILES):
                number = (client * 2 + step) % FILES
                assert session.execute(one_file(number)).fetchall() == expected[number]

    with ThreadPoolExecutor() as clients:
        list(clients.map(read_each_file, range(3)))
    assert 0 < sum(cached_sizes(mirror)) <= limit

    with servers[0].connect() as session:
        refusal = ask(session, ALL)
        assert refusal.state == "53100"
        assert "--cache-size" in refusal.message

    # The file that was used longest ago goes, and not the one that was fetched first.
    proxy = mirror.proxy("s3")
    with serve(mirror, "--cache-size", f"{limit}B").connect() as session:
        for number in 0, 1, 0, 2:
            session.execute(one_file(number))
        fetched = len(proxy.requests)
        session.execute(one_file(0))
        assert not any(map(is_data, proxy.requests[fetched:]))
        session.execute(one_file(1))
        assert any(map(is_data, proxy.requests[fetched:]))
