"""Seeded random queries give Postgres's answers, over tables of many files that can be pruned."""

import contextlib
import random

import pytest

from testbed.query_server import Twins, serve

TABLES = ("p", "q")
COLUMNS = {
    "int": ("id", "s", "b"),
    "numeric": ("d", "n"),
    "text": ("x", "c"),
    "time": ("day", "ts", "at"),
}
ROUNDS = 5
ROWS_A_ROUND = 6


def rows_of_round(table, number):
    """Each round's values lie apart from the others', and so do its file's bounds."""
    first = number * ROWS_A_ROUND
    return f"""
        insert into {table}
        select g, nullif(g / 2, 4), nullif(g * 3 - 20, 1), nullif(g * 0.75, 6),
               nullif(trim_scale(g / 4.0), 2), nullif(chr(97 + g / 2), 'e'), chr(97 + g / 3),
               date '2026-01-01' + nullif(g, 7), timestamp '2026-01-01' + g * interval '20 hours',
               timestamptz '2026-01-01' + nullif(g, 11) * interval '25 hours'
        from generate_series({first}, {first + ROWS_A_ROUND - 1}) g;
        delete from {table} where id = {first - 2 - TABLES.index(table)}"""


class Writer:
    """Every relation that it writes has the tables' columns."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = 0

    def pick(self, *makers):
        return self.random.choice(makers)()

    def constant(self, kind):
        number = self.random.randrange(-1, 31)
        stamp = f"'2026-01-{max(number, 1):02} {self.random.choice(('00', '20'))}:00'"
        return self.random.choice(
            {
                "int": [f"({number})"],
                "numeric": [f"({number})", f"({number / 4})", f"({number * 0.75:.3f})"],
                "text": [f"'{chr(98 + number // 2)}'", f"'{chr(98 + number // 2)} '"],
                "time": [f"{name} {stamp}" for name in ("date", "timestamp", "timestamptz")],
            }[kind]
        )

    def column(self, kind, aliases):
        return f"{self.random.choice(aliases)}.{self.random.choice(COLUMNS[kind])}"

    def value(self, kind, aliases, depth):
        def inner(of=kind):
            return self.value(of, aliases, depth - 1)

        if depth == 0 or self.random.random() < 0.5:
            return self.column(kind, aliases)
        makers = [
            lambda: f"coalesce({inner()}, {self.constant(kind)})",
            lambda: f"case when {self.test(aliases, depth - 1)} then {inner()} else {inner()} end",
            lambda: f"greatest({inner()}, {inner()})",
            lambda: f"nullif({inner()}, {self.constant(kind)})",
        ]
        if kind in ("int", "numeric"):
            makers += [
                lambda: f"({inner()} {self.random.choice('+-*')} {inner('int')})",
                lambda: f"({inner()} * {self.constant(kind)})",
                lambda: f"({inner('int')} {self.random.choice('/%')} nullif({inner('int')}, 0))",
            ]
        return self.pick(*makers)

    def test(self, aliases, depth):
        kind = self.random.choice(list(COLUMNS))
        other = self.random.choice(("int", "numeric")) if kind == "int" else kind
        value = self.value(kind, aliases, depth)
        symbol = self.random.choice(("=", "<>", "<", "<=", ">", ">="))
        negation = self.random.choice(("", "", "not"))
        a, b = self.constant(other), self.constant(other)
        makers = [
            lambda: f"{value} {symbol} {a}",
            lambda: f"{a} {symbol} {value}",
            lambda: f"{value} {symbol} {self.value(other, aliases, depth)}",
            lambda: f"{value} {negation} between {a} and {b}",
            lambda: f"{value} {negation} in ({a}, {b}{self.random.choice(('', ', null'))})",
            lambda: f"{value} {symbol} {self.random.choice(('any', 'all'))} (array[{a}, {b}])",
            lambda: f"{value} is {negation} null",
        ]
        if depth > 0:
            makers += [
                lambda: f"{self.test(aliases, depth - 1)} and {self.test(aliases, depth - 1)}",
                lambda: f"{self.test(aliases, depth - 1)} or {self.test(aliases, depth - 1)}",
                lambda: f"not {self.test(aliases, depth - 1)}",
            ]
        return f"({self.pick(*makers)})"

    def alias(self):
        self.aliases += 1
        return f"a{self.aliases}"

    def where(self, aliases):
        inner = self.alias()
        rows = f"from q {inner} where {inner}.s = {self.column('int', aliases)}"
        return self.pick(
            lambda: self.test(aliases, 1),
            lambda: self.test(aliases, 2),
            lambda: f"{self.test(aliases, 0)} and {self.test(aliases, 0)}",
            lambda: f"exists (select {rows} and {self.test([inner, *aliases], 0)})",
            lambda: f"not exists (select {rows} and {self.test([inner, *aliases], 0)})",
        )

    def relation(self, depth):
        table = self.random.choice(TABLES)
        if depth == 0 or self.random.random() < 0.5:
            return table
        source, aliases = self.source(depth - 1)
        others = "d, n, x, c, day, ts, at"
        return self.pick(
            lambda: f"(select {aliases[-1]}.* from {source} where {self.where(aliases)})",
            lambda: f"(select * from {table} order by id desc limit 9)",
            lambda: f"(select distinct on (c) * from {table} order by c, id)",
            lambda: f"(select id, s, count(*) over (order by id) as b, {others} from {table})",
            lambda: f"(select * from p union select * from {self.relation(0)})",
        )

    def source(self, depth):
        aliases = [self.alias()]
        text = f"{self.relation(depth)} {aliases[0]}"
        for _ in range(self.random.randrange(3 if depth else 2)):
            alias = self.alias()
            kind = self.random.choice(("inner", "left", "right", "full"))
            match = f"{self.column('int', [alias])} = {self.column('int', aliases)}"
            aliases.append(alias)
            more = self.random.choice(("true", self.test(aliases, 0)))
            text += f" {kind} join {self.relation(depth)} {alias} on {match} and {more}"
        return text, aliases

    def query(self):
        source, aliases = self.source(1)
        rest = f"from {source} where {self.where(aliases)}"
        values = ", ".join(self.value(kind, aliases, 2) for kind in COLUMNS)
        group = self.column(self.random.choice(list(COLUMNS)), aliases)
        number = self.column(self.random.choice(("int", "numeric")), aliases)
        return self.pick(
            lambda: f"select {values}, {self.test(aliases, 1)} {rest}",
            lambda: f"select {group}, count(*), sum({number}), avg({number}) {rest} group by 1",
        )


@pytest.mark.parametrize("count", [150, pytest.param(10_000, marks=pytest.mark.soak)])
def test_random_queries(mirror, count):
    for table in TABLES:
        mirror.execute(
            f"create table {table}(id int primary key, s smallint, b bigint, d numeric(6,2),"
            " n numeric, x text, c char(3), day date, ts timestamp, at timestamptz)"
        )
    for number in range(ROUNDS):
        mirror.execute(*(rows_of_round(table, number) for table in TABLES))
        mirror.once()
    with contextlib.closing(Twins(mirror, serve(mirror))) as twins:
        twins.assert_same("set timezone = 'Asia/Kolkata'")
        twins.assert_same(*(Writer(seed).query() for seed in range(count)), ordered=False)
