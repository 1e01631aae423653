"""Whatever walberg takes for plain keeps every value, and gives just what the catalog then has."""

import contextlib
import json
import random

import pymysql
import pytest

from testbed.following import copies
from testbed.model import SEED
from testbed.mysql import both_flavors
from testbed.mysql_any_rows import Writer

# Each family goes roughly from narrow to wide.
FAMILIES = [
    "bool|tinyint(3)|int1 unsigned|smallint(4) zerofill|middleint|int(11)|integer unsigned|int8"
    "|bigint(20) signed|bigint unsigned",
    "dec(4)|numeric|fixed(12,0) unsigned|decimal(20)|decimal(38,0)|decimal(39)|decimal(65)",
    "decimal(4,2)|dec(9,2)|numeric(9,4)|decimal(19,2)|decimal(40,2)|decimal(50,2)",
    "float(7,2)|float4|float(10)|float unsigned|real|double(9,3)|float(30)|double precision|float8",
    "char|nchar(3)|character(5)|char(5) binary|char(9) ascii|char(9) unicode|varchar(9)"
    "|national char varying(12)|nvarchar(20)|char(30) charset utf8|varchar(63) collate utf8mb4_bin"
    "|varchar(64) character set 'latin1'|text(63)|tinytext|varchar(255)|text(64)|varchar(300)"
    "|text charset gbk|text(21846) charset utf8mb3|text|text(20000)|long|long varchar"
    "|longtext|json",
    "binary|char(3) byte|binary(4)|varbinary(4)|varchar(9) charset binary|blob(255)|tinyblob"
    "|varbinary(300)|blob(256)|text collate binary|long varbinary|longblob",
    "enum('a')|enum('a ', 'B')|enum('a', 'B') charset latin1|enum('a', \"B\", 'it''s', 'x\\\\y')"
    "|enum('a', 'B', 'b') collate utf8mb4_bin|enum('a', 'B', 'b', 'é')|enum('a', 'B', '1', '')",
    "set('a')|set('a', 'é')|set('a', 'é', 'c')|set('a', 'é', 'c', 'd', 'e', 'f', 'g', 'h', 'i')",
    "date|datetime|datetime(0)|datetime(3)|datetime(6)",
    "timestamp|timestamp(2)|timestamp(6)",
    "time|time(3)",
    "year|year(4)",
    "bit|bit(1)|bit(9)",
    "point|geometry",
]
OPTIONS = [""] * 8 + ["null", "default null", "not null", "comment 'first, drop'", "invisible"]
CHARSETS = ["utf8mb4", "utf8mb4", "utf8", "latin1", "latin1", "binary"]
MODES = ["default", "default", "''", "real_as_float", "'strict_all_tables,pad_char_to_full_length'"]
NAMES = "abcdefgh"
TABLES = 25
ROUNDS = 4


class Author:
    """Writes statements for one table. The server refuses many."""

    def __init__(self, chance, name, is_mariadb):
        self.chance = chance
        self.name = name
        self.conditions = is_mariadb
        self.types = {}

    def definition(self, former=None):
        family, place = self.types.get(former) or (self.chance.choice(FAMILIES).split("|"), None)
        if place is None:
            place = self.chance.randrange(len(family))
        else:
            place = min(max(place + self.chance.choice([-1, 0, 0, 1, 1, 2, 5]), 0), len(family) - 1)
        return (family, place), f"{family[place]} {self.chance.choice(OPTIONS)}"

    def creation(self):
        key = self.chance.choice(["primary key"] * 4 + ["not null unique", ""])
        columns = [f"id int {key}"]
        for name in NAMES[:5]:
            self.types[name], text = self.definition()
            columns.append(f"{name} {text}")
        charset = self.chance.choice(CHARSETS)
        return f"create table {self.name} ({', '.join(columns)}) charset {charset}"

    def clause(self, types):
        choice = self.chance.choice
        old, new = choice([*self.types, choice(NAMES)]), choice(NAMES)
        place = choice(["", "", "first", f"after {choice([*self.types, new])}"])
        exists, absent = choice([("", ""), ("if exists", "if not exists")][: 1 + self.conditions])
        kind = choice(["add"] * 3 + ["modify"] * 5 + ["change"] * 2 + ["rename", "drop", "table"])
        if kind == "table":
            charset = choice(CHARSETS)
            return choice([f"charset {charset}", f"convert to charset {charset}", "algorithm copy"])
        if kind == "drop":
            types.pop(old, None)
            return f"drop {exists} {old}"
        if kind == "rename":
            types[new] = types.pop(old, None)
            return f"rename column {old.upper()} to {new}"
        if kind == "add":
            types[new], text = self.definition()
            return f"add {absent} {new} {text} {place}"
        types.pop(old, None)
        if kind == "change":
            types[new], text = self.definition(old)
            return f"change {exists} {old} {new} {text} {place}"
        types[old], text = self.definition(old)
        return f"modify {exists} {old} {text} {place}"

    def creation_now(self, session):
        return session.execute(f"show create table {self.name}")[0][1]

    def alter(self, session):
        while True:
            types = dict(self.types)
            clauses = ", ".join(self.clause(types) for _ in range(self.chance.choice([1, 1, 2, 3])))
            # The server may leave such labels in the old bytes, which are then no text at all.
            if "convert" in clauses and "é" in self.creation_now(session) + clauses:
                continue
            mode = self.chance.choice(MODES)
            statement = f"set sql_mode = {mode}; alter table {self.name} {clauses}"
            with contextlib.suppress(pymysql.DatabaseError):
                session.execute(statement)
                self.types = types
                return statement


def descriptions(mirror):
    tables = mirror.lake.mirrors().items()
    return {name: json.loads(t.properties["walberg.source-table"]) for (_, name), t in tables}


@pytest.mark.soak
@both_flavors
@pytest.mark.parametrize("seed", range(SEED + 1, SEED + 9))
def test_random_alterations(mirror, seed):
    chance = random.Random(seed)
    session, writer = mirror.database.connect(), Writer(mirror.database)
    authors = [Author(chance, f"t{n}", mirror.server.is_mariadb) for n in range(TABLES)]
    for author in authors:
        session.execute(f"set sql_mode = ''; {author.creation()}")
        writer.insert(author.name, range(1, 9))
    mirror.once()
    plain = 0

    for number in range(ROUNDS):
        for author in authors:
            print(author.creation_now(session), author.alter(session))
            if chance.random() < 0.5:
                writer.write(author.name, 20 + 3 * number)
        plain += TABLES - len(copies(mirror.once()))
        mirror.assert_equal(readers=[mirror.reader])
        followed = descriptions(mirror)
        mirror.resync("--all").expect_success()
        mirror.once()
        assert followed == descriptions(mirror)

    causes = {r["detail"] for r in mirror.history() if r["kind"] == "table-copied"}
    assert [cause for cause in causes if "binlog" in cause] == []
    assert plain > TABLES * ROUNDS // 3
