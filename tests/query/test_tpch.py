"""TPC-H's queries give Postgres's answers. DuckDB's extension supplies the data and the queries."""

import contextlib

import duckdb
import pytest

from testbed.query_server import Twins, ask, serve
from tools.duckdb_reader import load_extension

KEYS = {
    "region": "r_regionkey",
    "nation": "n_nationkey",
    "part": "p_partkey",
    "supplier": "s_suppkey",
    "partsupp": "ps_partkey, ps_suppkey",
    "customer": "c_custkey",
    "orders": "o_orderkey",
    "lineitem": "l_orderkey, l_linenumber",
}
# The columns of fixed length, whose padding must not show in any comparison.
PADDED = {
    **dict.fromkeys(("r_name", "n_name", "s_name", "p_mfgr", "l_shipinstruct"), 25),
    **dict.fromkeys(("s_phone", "c_phone", "o_orderpriority", "o_clerk"), 15),
    **dict.fromkeys(("p_brand", "p_container", "c_mktsegment", "l_shipmode"), 10),
    **dict.fromkeys(("o_orderstatus", "l_returnflag", "l_linestatus"), 1),
}
CHANGES = [
    "delete from lineitem where l_orderkey % 29 = 0; delete from orders where o_orderkey % 29 = 0",
    "update lineitem set l_quantity = l_quantity + 7, l_shipdate = l_shipdate + 9"
    " where l_partkey % 11 = 0",
    "update orders set o_totalprice = o_totalprice * 1.1, o_orderpriority = '1-URGENT'"
    " where o_custkey % 7 = 0",
    "update customer set c_acctbal = -c_acctbal where c_custkey % 5 = 0",
    "update partsupp set ps_supplycost = ps_supplycost / 3 where ps_partkey % 4 = 0",
    "delete from partsupp where ps_availqty % 31 = 0",
    "update part set p_size = 15 where p_partkey % 13 = 0",
    "update supplier set s_nationkey = 20 where s_suppkey % 10 = 0",
    "update nation set n_comment = 'changed'",
]
# These would take minutes if each inner subquery were joined with all the outer rows.
NESTED = [
    "select count(*) from lineitem l where exists (select from orders"
    " where o_orderkey = l_orderkey and o_orderkey in (select l_partkey from lineitem))"
]


def load(connection, generator, table, folder):
    columns = [
        f"{name} {f'char({PADDED[name]})' if name in PADDED else kind}"
        for name, kind, *_ in generator.execute(f"describe {table}").fetchall()
    ]
    connection.execute(f"create table {table}({', '.join(columns)}, primary key ({KEYS[table]}))")
    generator.execute(f"copy {table} to '{folder}/rows.csv' (header false)")
    with connection.cursor().copy(f"copy {table} from stdin csv") as copy:
        copy.write((folder / "rows.csv").read_bytes())


@pytest.mark.parametrize("scale", [0.02, pytest.param(1, marks=pytest.mark.soak)])
def test_all_queries_after_updates_and_deletes(mirror, tmp_path, scale):
    generator = duckdb.connect()
    load_extension(generator, "tpch")
    generator.execute(f"call dbgen(sf = {scale})")
    queries = [sql for (sql,) in generator.execute("select query from tpch_queries()").fetchall()]
    with mirror.database.connect() as connection:
        for table in KEYS:
            load(connection, generator, table, tmp_path)
    mirror.execute("create index on lineitem(l_partkey); create index on orders(o_custkey)")
    mirror.once()
    mirror.execute(*CHANGES, "analyze")
    mirror.once()

    assert len(queries) == 22
    with contextlib.closing(Twins(mirror, serve(mirror))) as twins:
        twins.assert_same(*queries)
        twins.assert_same("set statement_timeout = '60s'", *NESTED)
        for sql in queries:
            assert any(row[0] is not None for row in ask(twins.walberg, sql).rows), sql
