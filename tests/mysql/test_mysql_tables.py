"""Which tables of a MySQL server are mirrored, with which columns and which key."""

import contextlib
import json

import pytest

from testbed.following import copies
from testbed.mysql import both_flavors, mysql_in_soak, only_mariadb, quote
from testbed.query_server import serve
from testbed.verdicts import verify

# Each has the columns a and b, and the places that these have in its key.
KEYS = {
    "plain": ("a varchar(9) not null, b int not null, primary key (b, a), unique (a)", [2, 1]),
    "prefixed": ("a text not null, b int not null, primary key (a(3)), unique (b)", [1, 0]),
    "first_unique": ("a char(9) not null, b int not null, unique z (b, a), unique (a)", [2, 1]),
    "after_nullable": ("a char(9), b int not null, unique (a), unique (b)", [0, 1]),
    "after_prefix": ("a char(9) not null, b int not null, unique (a(3)), unique (b)", [0, 1]),
    "only_prefix": ("a char(9) not null, b int, unique (a(3))", [0, 0]),
    "only_nullable": ("a char(9), b int, unique (b)", [0, 0]),
    "invisible": ("a char(9), b int not null default 0 invisible, primary key (b)", [0, 1]),
    "real": ("a char(9), b double primary key", [0, 1]),
    "labelled": ("a enum('one', 'two', 'new', '😀', 'a\\\\b', '?') primary key, b int", [1, 0]),
}
OWN_KEYS = {
    "mysql": {
        "of_expression": ("a char(9), b int not null, unique ((b + 1))", [0, 0]),
    },
    "mariadb": {
        "hashed": ("a text not null, b int not null, unique (a), unique (b) using hash", [0, 0]),
    },
}


def names_in_lake(mirror):
    return {name for _, name in mirror.lake.mirrors()}


def noted(mirror, name, key):
    notes = json.loads(mirror.lake.table(name).properties["walberg.source-columns"])
    return [column.get(key, 0) for column in notes["columns"]]


def ancestors(mirror, name):
    description = json.loads(mirror.lake.table(name).properties["walberg.source-table"])
    return {
        each["name"]: (each.get("deletes", False), each.get("updates", []))
        for each in description.get("ancestors", [])
    }


@contextlib.contextmanager
def other_database(mirror, name):
    mirror.execute(f"create database {quote(name)}")
    try:
        yield name
    finally:
        mirror.execute(f"set foreign_key_checks = 0; drop database {quote(name)}")


@both_flavors
@pytest.mark.sanitize
def test_the_key_is_the_one_that_the_binlog_has(mirror, flavor):
    keys = KEYS | OWN_KEYS[flavor]
    for name, (columns, _) in keys.items():
        mirror.execute(
            f"create table `{name}` ({columns})",
            f"insert into `{name}` (a, b) values ('one', 1), ('two', 2)",
        )
    mirror.once()
    for name in keys:
        mirror.execute(f"update `{name}` set a = 'new', b = 3 where b = 1")
    mirror.execute("insert into labelled values ('😀', 4), ('a\\\\b', 5), ('?', 6)")

    assert not copies(mirror.once())
    mirror.assert_equal(readers=[mirror.reader])
    assert {name: noted(mirror, name, "key") for name in keys} == {
        name: places for name, (_, places) in keys.items()
    }
    assert mirror.lake.table("first_unique").key == {"a", "b"}
    assert mirror.lake.table("only_nullable").key == set()


@pytest.mark.variant
def test_a_generated_key_is_mirrored_though_the_server_hides_it(new_mirror):
    mirror = new_mirror(
        {
            "sql-generate-invisible-primary-key": "on",
            "show-gipk-in-create-table-and-information-schema": "off",
        }
    )
    mirror.execute("create table t (a int); insert into t values (7), (7)")
    mirror.once()
    mirror.execute("delete from t limit 1")

    assert not copies(mirror.once())
    assert mirror.lake.table("t").key == {"my_row_id"}
    assert mirror.rows("t") == [(2, 7)]


@mysql_in_soak
def test_names_are_taken_by_their_bytes_and_only_tables_are_mirrored(mirror, flavor, pyiceberg):
    home = mirror.database.name
    names = ["orders", "Orders", "órders", "o'r\\d`e\"r %s.x", "_lone_new"]
    for number, name in enumerate(names):
        mirror.execute(
            f"create table {quote(name)} (id int primary key, {quote(f'é `{number}')} int)",
            f"insert into {quote(name)} values (1, {number})",
        )
    mirror.execute(
        "create view seen as select * from orders",
        "create table _orders_gho (id int); create table __orders_old (id int)",
        "create sequence counter" if flavor == "mariadb" else "do 0",
    )
    with other_database(mirror, home.upper()) as twin:
        mirror.execute(
            f"create table {twin}.orders (other int); grant select on {twin}.* to {mirror.user}"
        )
        assert len(mirror.once().said("left out, as a working table")) == 2
        for name in names:
            mirror.execute(f"insert into {quote(name)} (id) values (2)")
        mirror.execute(f"insert into {twin}.orders values (3)")

        assert not copies(mirror.once())

    assert set(mirror.lake.mirrors()) == {(home, name) for name in names}
    for number, name in enumerate(names):
        rows = pyiceberg.read(mirror.lake.table((home, name))).rows
        assert sorted(rows) == [(1, number), (2, None)]


@both_flavors
@pytest.mark.variant
def test_tables_replaces_the_database_of_the_address(mirror):
    home = mirror.database.name
    mirror.execute(
        "create table t (id int primary key); create table _t_new (id int primary key)",
        "create table user (id int); create view v as select 1",
        f"grant select on *.* to {mirror.user}",
    )
    with other_database(mirror, f"{home}.more") as more:
        mirror.execute(f"create table `{more}`.a (id int); create table `{more}`.b (id int)")
        wanted = f"{more}.*,{home}._t_new,*.user,{home}.v*"
        process = mirror.once("--tables", wanted, "--exclude-tables", f"*.b,{home}.absent")

    assert set(mirror.lake.mirrors()) == {(more, "a"), (home, "_t_new"), (home, "user")}
    assert process.said("--exclude-tables has .*absent, which matches no table", "warn")


@both_flavors
@pytest.mark.variant
def test_a_selection_that_finds_no_table_is_refused(mirror):
    home = mirror.database.name
    mirror.start("--once").expect_failure(2, f"no table to mirror in the database {home}", "GRANT")
    mirror.execute(
        "create table t (id int); create view v as select 1",
        f"grant select on *.* to {mirror.user}",
    )
    for pattern, cause, cure in [
        (f"{home}.T", "matches no table", "letter case"),
        ("*.time_zone", "matches no table", "database.table"),
        (f"{home}.v", "is a view", "--tables"),
        ("mysql.general_log", "engine is CSV", "--exclude-tables"),
    ]:
        mirror.start("--once", "--tables", pattern).expect_failure(2, cause, cure)
    assert not mirror.lake.mirrors()


@only_mariadb
@pytest.mark.variant
def test_a_server_that_folds_names(new_mirror):
    mirror = new_mirror({"lower-case-table-names": "1"})
    home = mirror.database.name
    mirror.options["--source"] = mirror.url().replace(home, home.upper())
    mirror.execute(
        "create table Été (id int primary key); insert into ÉTÉ values (1), (2)",
        "create table Child (id int, foreign key (id) references ÉTÉ (ID) on delete cascade)",
    )
    mirror.once()
    mirror.execute("truncate CHILD; insert into éTé values (3)")

    assert not copies(mirror.catch_up())
    assert names_in_lake(mirror) == {"été", "child"}
    assert ancestors(mirror, "child") == {"été": (True, [])}


@only_mariadb
def test_a_table_that_cannot_be_mirrored_is_refused_with_its_cure(mirror):
    cases = [
        ("create table t (id int) engine = myisam", "engine is MyISAM", "ENGINE=InnoDB"),
        ("create table t (id int) with system versioning", "system-versioned", "--exclude-tables"),
        (
            """set global mysql56_temporal_format = off; create table t (at time(3));
               set global mysql56_temporal_format = on""",
            '"at" has the time format of MariaDB 5.3',
            "ALTER TABLE .* FORCE",
        ),
    ]
    for statements, cause, cure in cases:
        mirror.execute("drop table if exists t", statements)
        mirror.start("--once").expect_failure(2, f"cannot mirror .*t: .*{cause}", cure)
    assert not mirror.lake.mirrors()


@mysql_in_soak
@pytest.mark.parametrize("through_role", [False, pytest.param(True, marks=pytest.mark.variant)])
def test_a_grant_of_some_columns_gives_no_short_table(mirror, flavor, through_role):
    home, user = mirror.database.name, mirror.user
    holder = f"role_{user}" if through_role else user
    mirror.execute(
        "create table t (id int primary key, secret int invisible); insert into t values (1)",
        f"revoke select on {home}.* from {user}",
    )
    if through_role:
        mirror.execute(
            f"create role {holder}; grant {holder} to {user}",
            f"set default role {holder} {'for' if flavor == 'mariadb' else 'to'} {user}",
        )
    mirror.execute(f"grant select (id) on t to {holder}")
    mirror.start("--once").expect_failure(2, "cannot mirror", f"GRANT SELECT ON `{home}`.`t`")
    # With this SHOW CREATE TABLE is allowed, and the column is still hidden.
    mirror.execute(f"grant delete on t to {holder}")
    mirror.start("--once").expect_failure(2, "only 1 of its 2 columns", "GRANT SELECT ON")

    mirror.execute(f"grant select on t to {holder}")
    mirror.catch_up()
    mirror.execute(f"drop role if exists role_{user}")


@both_flavors
def test_ancestors_are_found_through_tables_that_are_not_mirrored(mirror):
    with other_database(mirror, f"{mirror.database.name}_far") as far:
        mirror.execute(
            f"""create table {far}.root (id int primary key);
                create table {far}.owner (id int primary key);
                create table {far}.brand (id int primary key);
                create table {far}.middle (
                    id int primary key, root int, brand int unique, owner int,
                    foreign key (root) references {far}.root (id)
                        on delete cascade on update cascade,
                    foreign key (brand) references {far}.brand (id)
                        on delete set null on update cascade,
                    foreign key (owner) references {far}.owner (id) on delete set null);
                create table by_delete (id int comment 'references x on update cascade, \\\\',
                    foreign key (id) references {far}.middle (id) on delete cascade);
                create table by_update (
                    id int, foreign key (id) references {far}.middle (brand) on update set null);
                create table held (id int, foreign key (id) references {far}.middle (id));
                create table tree (id int primary key, up int,
                    foreign key (up) references tree (id) on delete set null on update cascade)"""
        )
        mirror.start("--once").expect_failure(
            2, f"cascade to it through {far}.middle", f"GRANT SELECT ON `{far}`.`middle`"
        )
        mirror.execute(f"grant select on {far}.* to {mirror.user}")
        process = mirror.once()

    assert ancestors(mirror, "by_delete") == {"middle": (True, []), "root": (True, [])}
    assert ancestors(mirror, "by_update") == {"middle": (False, ["brand"]), "brand": (True, ["id"])}
    assert ancestors(mirror, "held") == {}
    assert ancestors(mirror, "tree") == {"tree": (True, ["id"])}
    assert len(process.said("has a foreign key with CASCADE or SET NULL", "warn")) == 3


@mysql_in_soak
def test_options_follow_their_columns_through_renames_and_drops(mirror):
    mirror.execute(
        "create table t (code char(4) not null, n bigint, gone int)",
        "insert into t values ('a', 1, 1), ('b', 2, 2)",
    )
    options = {"key": ["code"], "types": {"n": "int", "gone": "string"}}
    mirror.configure({"table-options": {f"{mirror.database.name}.t": options}})
    mirror.once()
    mirror.execute(
        "alter table t rename column code to sku, rename column n to m, drop gone, add n bigint",
        "update t set m = 5, n = 6 where sku = 'a'",
    )
    assert not copies(mirror.once())
    mirror.execute("alter table t add z int not null default 7")
    assert copies(mirror.once())

    table = mirror.lake.table("t")
    assert (table.key, table.types) == (
        {"sku"},
        {"sku": "string", "m": "int", "n": "long", "z": "int"},
    )
    assert mirror.rows("t") == [("a", 5, 6, 7), ("b", 2, None, 7)]


@both_flavors
@pytest.mark.variant
def test_options_that_do_not_fit_are_refused(mirror):
    mirror.execute("create table t (id int primary key, shape point)")
    for options, cause, cure in [
        ({"key": ["ID"]}, '`key` names "ID"', "letter case"),
        ({"types": {"absent": "int"}}, '`types` names "absent"', "table-options"),
        ({"types": {"shape": "date"}}, '"shape" is of type geometry', "binary"),
    ]:
        mirror.configure({"table-options": {f"{mirror.database.name}.t": options}})
        mirror.start("--once").expect_failure(2, cause, cure)


@mysql_in_soak
def test_the_query_server_shows_a_table_in_the_types_of_postgres(mirror):
    home = mirror.database.name
    mirror.execute(
        """create table t (a varchar(9) not null, id bigint unsigned, price decimal(8,2),
               mood enum('sad', 'glad'), flags bit(3), at datetime(3), body blob,
               primary key (id, a));
           insert into t values ('é', 18446744073709551615, 1.5, 'glad', 5, '2026-01-02', x'00')"""
    )
    mirror.once()
    with serve(mirror).connect() as session:
        columns = session.execute(
            f"""select format_type(atttypid, atttypmod), attnotnull from pg_attribute
                where attrelid = '{home}.t'::regclass and attnum > 0 order by attnum"""
        ).fetchall()
        key = session.execute(
            f"""select pg_get_constraintdef(oid) from pg_constraint
                where conrelid = '{home}.t'::regclass"""
        ).fetchall()
        rows = session.execute(f"select t::text from (select * from {home}.t) t").fetchall()

    assert columns == [
        ("text", True),
        ("numeric(20,0)", True),
        ("numeric(8,2)", False),
        ("text", False),
        ("bit(3)", False),
        ("timestamp without time zone", False),
        ("bytea", False),
    ]
    assert key == [("PRIMARY KEY (id, a)",)]
    assert rows == [('(é,18446744073709551615,1.50,glad,101,"2026-01-02 00:00:00","\\\\x00")',)]


@both_flavors
@pytest.mark.soak
def test_a_few_of_many_tables_cost_little_and_all_are_found(new_mirror):
    mirror = new_mirror(settings={})
    home = mirror.database.name
    for number in range(1200):
        mirror.execute(f"create table t{number} (id int primary key, a int, b text)")
    mirror.execute("create table zz (id int) engine = myisam", "flush tables")

    def opened():
        return int(mirror.database.execute("show global status like 'Opened_tables'")[0][1])

    before = opened()
    mirror.once("--tables", f"{home}.t7,{home}.t119*")
    assert len(mirror.lake.mirrors()) == 12
    assert opened() - before < 300

    assert len(verify(mirror, "--tables", f"{home}.*")) == 1201
