"""Cutting tables by keys of every kind: no row is lost or doubled, and no statement is large."""

import collections
import re

import pytest

from testbed.mysql import mysql_in_soak
from testbed.variants import variant

ROWS = 9000
PIECE_ROWS = 4096
EVERY_STATEMENT_LOGGED = {"slow-query-log": "on", "long-query-time": 0, "log-output": "table"}
TRICKY = "elt(1 + n % 8, '', 'a', 'A', 'ä', 'ß', '\\'', '\\\\', '\\t')"

# The columns and key, and what row n has in them.
CUT = {
    "dense": ("k int primary key", "n - 5000"),
    "lowest": ("k bigint primary key", "-9223372036854775807 - 1 + n"),
    "highest": ("k bigint unsigned primary key", "18446744073709551615 - n"),
    "skewed": ("k bigint primary key", "if(n = 0, -9223372036854775807, n + (n > 8990) * 1e15)"),
    "close": ("k decimal(38,20) primary key", "1000000000 + n * 0.00000000000000000001"),
    "bits": ("k bit(64) primary key", "18446744073709551615 - n * 3"),
    "pair": ("a int, b varchar(9), primary key (b, a)", "n div 2, elt(1 + n % 2, 'x', 'Y')"),
    "texts": ("k varchar(20) primary key", f"concat({TRICKY}, n, repeat(' ', n % 2))"),
    "padded": ("k char(20) primary key", "concat(n div 2, if(n % 2, '\\t', ''))"),
    "german": ("k varchar(20) collate latin1_german2_ci primary key", f"concat({TRICKY}, n)"),
    "wide": ("k varchar(20) charset utf16 primary key", "concat(elt(1 + n % 2, '😀', 'ｚ'), n)"),
    "bytes": ("k varbinary(20) primary key", "concat(unhex(md5(n div 2)), repeat(x'00', n % 2))"),
    "fixed": ("k binary(16) primary key", "unhex(md5(n))"),
    "moments": (
        "k timestamp(6) primary key",
        "timestamp '2026-01-01 00:00:00' + interval n microsecond",
    ),
    "spans": ("k time(3) primary key", "sec_to_time((n - 5000) * 100.001)"),
    "labels": ("a enum('z', 'a', 'm'), b int, primary key (a, b)", "least(1 + n div 1000, 3), n"),
    "falling": ("a int, b int, primary key (a desc, b desc)", "n % 7, n"),
    "implicit": ("a int, k varchar(9) not null, unique (a), unique (k)", "n, n"),
    "hidden": (
        "k int not null, unique z (k), unique a (k) /*!80000 invisible*/ /*M! ignored*/",
        "n",
    ),
    "hashed": ("k varchar(9) primary key) partition by key (k) partitions 3 /* ( */", "n"),
}
# Their statements are as large as the rows that the usable columns do not tell apart.
CUT_IN_PART = {
    "mixed": ("a int, b int, primary key (a, b desc)", "n div 5000, n"),
    "tagged": ("a year, b enum('z', 'a'), c int, primary key (a, b, c)", "2000 + n % 3, 1, n"),
    "no_label": ("a enum('z', 'a'), b int, primary key (a, b)", "(n > 5000) * 2, n"),
    "floats": ("k float primary key", "n / 7"),
    "prefix": ("k text, primary key (k(8))", "concat(n, ' and more')"),
    "keyless": ("k int", "n % 10"),
}
MARIADB_CUT = {
    "uuids": ("k uuid primary key", "insert(insert(md5(n), 13, 1, '1'), 17, 1, '8')"),
    "addresses": ("k inet6 primary key", "unhex(md5(n))"),
}
MARIADB_UNCUT = {
    "short_years": ("a year(2), b int, primary key (a, b)", "1950 + n % 150, n"),
    # The first bound would end in a tab, and hide the row that is the same without one.
    "unpadded": (
        "k char(9) collate utf8mb4_nopad_bin primary key",
        "if(n = 4095, '4096\\t', lpad(n, 4, '0'))",
    ),
}


def make_tables(mirror, tables):
    mirror.database.execute(
        f"""create table series (n int primary key);
            insert into series values ({"), (".join(map(str, range(ROWS)))});
            set sql_mode = ''"""
    )
    for name, (columns, values) in tables.items():
        ending = "" if " partition " in columns else ")"
        mirror.execute(
            f"create table {name} ({columns}{ending}",
            f"insert into {name} select {values} from series",
        )
    mirror.execute("drop table series")


def rows_examined(mirror):
    """By table, for each statement of walberg's that went by a key."""
    found = collections.defaultdict(list)
    for user, rows, text in mirror.database.execute(
        "select user_host, rows_examined, cast(sql_text as binary) from mysql.slow_log"
    ):
        match = re.search(rb"`(\w+)` force index", text)
        if match and user.startswith(mirror.user):
            found[match[1].decode()].append(rows)
    return found


@pytest.mark.sanitize
@mysql_in_soak
def test_keys_of_every_kind_are_cut_into_small_statements(new_mirror, duckdb):
    mirror = new_mirror(settings=EVERY_STATEMENT_LOGGED)
    cut = CUT | (MARIADB_CUT if mirror.server.is_mariadb else {})
    make_tables(mirror, cut | CUT_IN_PART | (MARIADB_UNCUT if mirror.server.is_mariadb else {}))

    mirror.once("--copy-jobs", "3")

    examined = rows_examined(mirror)
    assert {name: examined[name] for name in cut if len(examined[name]) < 3} == {}
    assert {name: examined[name] for name in cut if max(examined[name]) > PIECE_ROWS + 9} == {}
    assert len(examined["mixed"]) >= 3
    mirror.assert_equal(readers=[duckdb])


@pytest.mark.parametrize("flavor", [variant("mysql"), variant("mariadb")])
def test_a_table_far_larger_than_its_statistics_is_still_read_in_pieces(new_mirror):
    mirror = new_mirror(settings=EVERY_STATEMENT_LOGGED)
    mirror.execute(
        "create table t (a int, b int, v int, primary key (a, b)) stats_auto_recalc = 0",
        f"insert into t values ({'), ('.join(f'1, {n}, 0' for n in range(ROWS))})",
        "update mysql.innodb_table_stats set n_rows = 1 where table_name = 't'",
        "flush table t",
    )

    mirror.catch_up()

    assert max(rows_examined(mirror)["t"]) <= PIECE_ROWS


@pytest.mark.parametrize("flavor", [variant("mysql"), variant("mariadb")])
def test_dates_that_are_none_can_be_bounds(mirror):
    mirror.configure({"table-options": {f"{mirror.database.name}.t": {"types": {"a": "string"}}}})
    days = ("0000-00-00", "2026-00-00", "2026-02-31", "2026-03-01")
    rows = [(days[n * len(days) // (2 * ROWS)], n) for n in range(2 * ROWS)]
    mirror.execute(
        "set sql_mode = 'allow_invalid_dates'",
        "create table t (a date, b int, primary key (a, b))",
        f"insert into t values {', '.join(map(str, rows))}",
    )

    mirror.once()

    assert sorted(map(tuple, mirror.rows("t"))) == rows
