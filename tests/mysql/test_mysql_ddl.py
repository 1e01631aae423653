"""Each kind of DDL is followed, with the right field ids and with no more copying than it needs.

All cases share one database and one walberg. WALBERG_TEST_CASES, a regular expression, picks some.
"""

import contextlib
import itertools
import json
import os
import re
from collections import defaultdict

import pymysql
import pytest

from testbed.ddl_cases import NEW
from testbed.following import field_ids, unsettled
from testbed.mysql import both_flavors, mariadb_in_soak, mysql_in_soak, only_mariadb, quote
from testbed.mysql_any_rows import Writer
from testbed.mysql_ddl_cases import CASES, KEYED
from testbed.variants import variant

HARMLESS = """
    create user {u} identified by 'Hush-1'; alter user {u} account lock; create role {u}_r;
    grant select on {d}.* to {u}; grant {u}_r to {u}; revoke select on {d}.* from {u};
    rename user {u} to {u}_2; drop user {u}_2; drop role {u}_r;
    create view v as select id from t; create or replace view v as select n from t;
    alter view v as select 1; rename table v to w; drop view w;
    create procedure p() begin delete from t; drop table t; end; alter procedure p comment 'a';
    drop procedure p; create function f() returns int deterministic return 1; drop function f;
    create trigger g before insert on t for each row set new.n = 1; drop trigger g;
    create event e on schedule every 1 year disable do truncate t; alter event e comment 'a';
    drop event e; flush privileges; flush tables; flush status; analyze table t; optimize table t;
    create database {d}_2; alter database {d}_2 charset latin1; drop database {d}_2;
    create server {u} foreign data wrapper mysql options (host '127.0.0.1'); drop server {u};
    alter table t disable keys; alter table t enable keys; alter table t order by id;
    alter table t auto_increment = 9, stats_persistent = default, algorithm = copy;
    alter table t add constraint c check (id > 0); alter table t drop constraint c
"""
WORLD = (
    'GEOGCS["a",DATUM["a",SPHEROID["a",6378137,298]],PRIMEM["a",0],UNIT["a",0.017],'
    'AXIS["a",NORTH],AXIS["b",EAST]]'
)
HARMLESS_OF = {
    "mysql": """
        create user {u}; set password for {u} = 'Hush-2'; set default role none to {u};
        drop user {u}; analyze table t update histogram on n;
        create tablespace {u}; alter table t tablespace {u}; alter tablespace {u} rename to {u}_2;
        alter table t tablespace innodb_file_per_table; drop tablespace {u}_2;
        create spatial reference system 59999 name '{u}' definition '{world}';
        drop spatial reference system 59999; create index i on t ((id + 1));
        alter table t alter index i invisible, alter n set invisible
    """,
    "mariadb": """
        create user {u}; set password for {u} = password('Hush-2'); set default role none for {u};
        drop user {u}; analyze table t persistent for all;
        create sequence s; select nextval(s); alter sequence s restart 5; drop sequence s;
        create aggregate function a(x int) returns int deterministic begin
            declare continue handler for not found return 1; loop fetch group next row; end loop;
        end;
        create or replace index i on t (n); alter table t alter index i ignored;
        alter table t page_compressed = 1;
        set sql_mode = oracle; create package k as procedure p; end; drop package k
    """,
}


def in_a_session(mirror, statements):
    with contextlib.closing(mirror.database.connect()) as session:
        session.execute(statements)


def causes_of_copies(mirror):
    options = itertools.chain(*mirror.lake.options().items())
    causes = defaultdict(list)
    for record in json.loads(
        mirror.run("schema", "log", "--json", *options).expect_success().stdout
    ):
        if record["kind"] == "table-copied":
            causes[record["table_name"]].append(record["detail"])
    return causes


def ids_of_all(mirror):
    return {name: field_ids(table) for (_, name), table in mirror.lake.mirrors().items()}


def faults_of(case, causes, before, after):
    if case.cause is None and causes:
        yield f"it was copied: {causes}"
    if case.cause is not None and not (causes and case.cause in causes[0]):
        yield f"it was not copied for {case.cause!r}: {causes}"
    for column, number in after.items():
        former = case.ids.get(column, column if column in before else NEW)
        if number <= max(before.values()) if former is NEW else number != before[former]:
            yield f"{column} has the field id {number}, after {before}"


def fill(mirror, *tables):
    writer = Writer(mirror.database)
    for table in tables:
        mirror.execute(KEYED.format(t=quote(table)))
        writer.insert(table, range(1, 9))
    return writer


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("flavor", "walberg", "rows_after"),
    [
        variant("mariadb", "running", False),
        variant("mariadb", "running", True),
        variant("mariadb", "stopped", False),
        ("mariadb", "stopped", True),
        variant("mysql", "running", False),
        variant("mysql", "running", True),
        variant("mysql", "stopped", False),
        variant("mysql", "stopped", True),
    ],
)
def test_schema_changes(mirror, flavor, walberg, rows_after):
    cases = {
        name.replace(" ", "_") + "_": case
        for name, case in CASES.items()
        if case.only in (None, flavor) and re.search(os.getenv("WALBERG_TEST_CASES", ""), name)
    }
    writer = Writer(mirror.database)
    for table, case in cases.items():
        in_a_session(mirror, case.setup.format(t=table))
    for _, table in mirror.database.tables():
        writer.insert(table, range(1, 8))
    process = mirror.start_streaming() if walberg == "running" else mirror.once()
    before = ids_of_all(mirror)

    for _, table in mirror.database.tables():
        writer.insert(table, [8])
    for table, case in cases.items():
        in_a_session(mirror, case.statements.format(t=table))
        if rows_after:
            writer.write(table, 20)
    if walberg == "running":
        process.wait_until(lambda: ids_of_all(mirror)["unlogged_"].get("c"), "the unlogged change")
        process.wait_until(lambda: not unsettled(mirror), "the copies")
        mirror.wait_until_equal(process)
        process.stop()
    mirror.once()

    mirror.assert_equal(readers=[mirror.reader])
    causes, after = causes_of_copies(mirror), ids_of_all(mirror)
    faults = {t: list(faults_of(case, causes[t], before[t], after[t])) for t, case in cases.items()}
    assert {table: found for table, found in faults.items() if found} == {}
    assert unsettled(mirror) == {}
    for table in cases:
        mirror.assert_types(table)
    mirror.assert_equal(*[t for t, case in cases.items() if case.ids or "widen" in t])


@mariadb_in_soak
def test_harmless_statements_neither_stop_nor_copy(mirror, flavor):
    writer = fill(mirror, "t")
    first = mirror.once()
    names = {"d": mirror.database.name, "u": f"{mirror.user}_x", "world": WORLD}
    in_a_session(mirror, f"{HARMLESS}; {HARMLESS_OF[flavor]}".format(**names))
    writer.write("t", 20)

    second = mirror.catch_up()
    assert first.said("^copying ") and not second.said("^copying ")
    assert second.records("warning") == []


@pytest.mark.variant
@both_flavors
@pytest.mark.parametrize("walberg", ["running", "stopped"])
def test_tables_and_databases_come_and_go(mirror, walberg):
    name = mirror.database.name
    writer = fill(mirror, "moved", "dropped")
    mirror.execute("alter table moved drop n")
    mirror.once()
    mirror.execute("alter table moved add c int, drop label")
    mirror.once()
    process = mirror.start_streaming() if walberg == "running" else None
    ids = field_ids(mirror.lake.table("moved"))
    writer.write("dropped", 20)
    last_ids = mirror.database.values("select id from dropped order by id")
    mirror.execute(
        """alter table moved rename column c to d, rename to arrived; drop table dropped;
           create table made (primary key (id)) select * from arrived"""
    )
    writer.write("arrived", 20)

    if process:
        mirror.wait_until_equal(process)
        process.stop()
    mirror.catch_up()
    ids["d"] = ids.pop("c")
    assert field_ids(mirror.lake.table("arrived")) == ids
    assert [row[0] for row in mirror.rows("dropped")] == last_ids
    assert unsettled(mirror) == {}

    mirror.execute(f"drop database {name}; create database {name}; use {name}")
    fill(mirror, "made")
    mirror.catch_up()
    assert unsettled(mirror) == {}
    assert mirror.lake.table("arrived").properties["walberg.cause"] == "its database was dropped"


@mysql_in_soak
def test_statements_are_in_their_clients_character_set(mirror):
    """In Shift JIS the second byte of 表 is a backslash, and that of チ a backquote."""
    writer = fill(mirror, "表", "é")
    mirror.once()
    in_a_session(
        mirror, "set names sjis; alter table 表 add e enum('表', 'b'), add `チ` int".encode("sjis")
    )
    in_a_session(mirror, "set names latin1; alter table é change n ü int".encode("latin1"))
    in_a_session(mirror, "set names binary; alter table `é` add `ö` int")
    writer.write("表", 20)

    assert not mirror.catch_up().said("^copying ")
    in_a_session(
        mirror, "set names latin1; drop table é; create table é select 1 as ü".encode("latin1")
    )
    mirror.catch_up()


@mysql_in_soak
def test_a_write_as_a_statement_is_a_gap_unless_its_table_is_excluded(mirror):
    name = mirror.database.name
    fill(mirror, "t", "beat")
    mirror.options["--exclude-tables"] = f"{name}.beat"
    mirror.once()
    as_statements = "set binlog_format = statement;"
    in_a_session(mirror, f"{as_statements} update beat set n = 1; delete from mysql.func where 0")
    mirror.once()
    in_a_session(mirror, f"{as_statements} update t set label = 'Hush-3'")
    position = mirror.lake.table("t").properties["walberg.position"]

    process = mirror.start("--once")
    process.expect_failure(3, f"a write to {name}.t as a statement", "binlog_format = ROW")
    assert "Hush" not in process.log
    assert mirror.lake.table("t").properties["walberg.position"] == position
    mirror.once("--on-gap", "copy")
    mirror.assert_equal("t")


@pytest.mark.variant
@both_flavors
def test_a_server_that_folds_names_and_empties_memory_tables(new_mirror, flavor):
    if flavor == "mysql":  # It takes that setting only when its data is first made.
        mirror, table = new_mirror(settings={}), "étage"
    else:
        mirror, table = new_mirror(settings={"lower-case-table-names": "1"}), "Étage"
    writer = fill(mirror, "étage")
    mirror.execute("create table m (a int) engine memory; insert into m values (1)")
    mirror.options["--tables"] = f"{mirror.database.name}.étage"
    mirror.once()
    mirror.execute(f"truncate {table}; alter table {table} add c int")
    writer.write("étage", 20)
    mirror.server.stop()
    mirror.server.start()
    mirror.database.move_to(mirror.server)
    assert mirror.database.values("select a from m") == []

    assert not mirror.once().said("^copying ")
    mirror.assert_equal("étage")


@pytest.mark.variant
@only_mariadb
def test_an_alter_that_is_logged_in_two_phases_counts_once(mirror):
    writer = fill(mirror, "t")
    mirror.once()
    mirror.execute("set binlog_alter_two_phase = on; alter table t change n m bigint")
    with pytest.raises(pymysql.IntegrityError):
        mirror.execute("alter table t drop m, add unique (mood)")
    writer.write("t", 20)

    assert not mirror.catch_up().said("^copying ")


@pytest.mark.variant
@mariadb_in_soak
def test_options_follow_their_columns(mirror):
    writer = fill(mirror, "t")
    types = {"n": "string", "amount": "string"}
    mirror.configure({"table-options": {f"{mirror.database.name}.t": {"types": types}}})
    mirror.once()
    mirror.execute("alter table t rename column n to m, add n int, drop amount")
    writer.write("t", 20)

    for _ in range(2):
        assert not mirror.once().said("^copying ")
    table = mirror.lake.table("t")
    assert (table.types["m"], table.types["n"]) == ("string", "int")
    numbers = mirror.database.values("select concat(m) from t order by id")
    assert [row[1] for row in mirror.rows("t")] == numbers
