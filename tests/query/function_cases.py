"""Makes calls of each row in the tables of builtins, and compares their answers with Postgres's."""

import itertools
import math
import random
import subprocess
from dataclasses import dataclass

from function_samples import ANY, BY_FUNCTION, BY_TYPE, ELEMENTS, SCALARS

from testbed.query_server import ask

GROUP_ROWS = 6
# These add floats up in another order than Postgres does.
ROUGH = ("avg", "sum", "stddev", "var", "covar", "corr", "regr")


@dataclass(frozen=True)
class Builtin:
    group: str
    name: str
    arguments: str
    kind: str

    def __str__(self):
        return f"{self.name}({self.arguments})"


def list_builtins(build_dir):
    output = subprocess.check_output([build_dir / "tests" / "list_builtins"], text=True)
    return [Builtin(*line.split("\t")) for line in output.splitlines()]


def choose_types(builtin, chance):
    declared = builtin.arguments.split(",") if builtin.arguments else []
    if builtin.arguments.endswith("..."):
        declared[-1:] = [declared[-1].removesuffix("...")] * chance.choice([1, 2, 2, 4])
    element = "int4" if "vector" in builtin.arguments else chance.choice(ELEMENTS)
    choices = {
        "any": ANY,
        "anynonarray": SCALARS,
        "anyelement": [element],
        "anyarray": [f"{element}[]"],
    }
    if builtin.name in ("min", "max"):
        choices["any"] = ["int4", "numeric", "text", "date", "interval", "inet", "int4[]"]
    types = [chance.choice(choices.get(name, [name])) for name in declared]
    if "_object" in builtin.name and "any" in builtin.arguments:
        keys = [name for name in SCALARS if name != "jsonb"]
        return [name for value in types[1::2] or types for name in (chance.choice(keys), value)]
    return types


def choose_values(builtin, types, count, chance):
    """Lists of arguments. Each sample comes once before any comes twice."""
    fitting = (
        pools
        for wanted in (str(builtin), builtin.name)
        for names, pools in BY_FUNCTION.items()
        if wanted in names.split()
    )
    special = next(fitting, {})
    if (0, 1) in special:
        return special[0, 1]
    pools = [special.get(place, BY_TYPE[name]) for place, name in enumerate(types)]
    if math.prod(map(len, pools)) <= count:
        return list(itertools.product(*pools))
    count = max(count, *map(len, pools))
    columns = [
        [value for _ in range(0, count, len(pool)) for value in chance.sample(pool, len(pool))]
        for pool in pools
    ]
    return list(zip(*columns, strict=False))


def with_nulls(case, share, chance):
    return tuple(None if chance.random() < share else value for value in case)


def quote(value):
    return "null" if value is None else "'" + value.replace("'", "''") + "'"


def write_call(builtin, arguments):
    if builtin.kind == "ordered":
        return (
            f"{builtin.name}({', '.join(arguments[:-1])}) within group (order by {arguments[-1]})"
        )
    if builtin.name[0].isalpha():
        inside = ", ".join(arguments) or ("*" if builtin.kind == "aggregate" else "")
        return f'"{builtin.name}"({inside})'
    return f"({' '.join([*arguments[:-1], builtin.name, arguments[-1]])})"


def constants(types, values):
    return [f"({quote(value)}::{name})" for name, value in zip(types, values, strict=True)]


def table(types, cases):
    """A FROM item with the column i, and expressions for the others."""
    rows = ", ".join(f"({', '.join([str(i), *map(quote, case)])})" for i, case in enumerate(cases))
    names = [f"c{place}" for place in range(len(types))]
    columns = [f"({column}::{name})" for column, name in zip(names, types, strict=True)]
    return f"(values {rows}) v({', '.join(['i', *names])})", columns


def is_close(a, b):
    return a == b or (
        None not in (a, b) and math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-9)
    )


class Comparison:
    """Collects the differences, and the builtins that have given a value on both sides."""

    def __init__(self, postgres, walberg, seed, count):
        self.postgres = postgres
        self.walberg = walberg
        self.seed = seed
        self.count = count
        self.problems = []
        self.covered = set()

    def agrees(self, builtin, sql, expected=None, reports=True):
        expected = expected or ask(self.postgres, sql)
        found = ask(self.walberg, sql)
        values = [[value for row in answer.rows for value in row] for answer in (expected, found)]
        is_rough = builtin.name.startswith(ROUGH) and "float" in builtin.arguments
        if (expected.state, expected.oids, len(values[0])) == (
            found.state,
            found.oids,
            len(values[1]),
        ) and all(map(is_close if is_rough else lambda a, b: a == b, *values)):
            if any(row[-1] is not None for row in expected.rows):
                self.covered.add(builtin)
            return True
        if reports:
            shown = [
                f"{answer.state} {answer.message[:99]!r}"
                if answer.state
                else f"{answer.oids} {answer.rows}"
                for answer in (expected, found)
            ]
            self.problems.append(
                f"{builtin}: {sql}\n  Postgres: {shown[0]}\n  walberg:  {shown[1]}"
            )
        return False

    def check_scalar(self, builtin, types, cases, chance):
        """What Postgres answers goes in one query. Each error needs one of its own."""
        calls, answers = {}, {}

        def ask_postgres(chosen):
            for case in chosen:
                calls[case] = write_call(builtin, constants(types, case))
                answers[case] = ask(self.postgres, f"select {calls[case]}")
            return [case for case in chosen if answers[case].state is None]

        valid = ask_postgres(cases)
        ask_postgres(
            [
                with_nulls(case, 0.5, chance)
                for case in valid[:: len(valid) // (self.count // 4) + 1] * 2
            ]
        )
        cases = list(calls)
        good = [case for case in cases if answers[case].state is None]
        bad = [case for case in cases if answers[case].state is not None]
        for case in {
            (answers[case].state, i % (self.count // 20)): case for i, case in enumerate(bad)
        }.values():
            self.agrees(builtin, f"select {calls[case]}", answers[case])
        if not good:
            return

        def over_columns(chosen):
            source, columns = table(types, chosen)
            return f"select {write_call(builtin, columns)} from {source}"

        before = len(self.problems)
        if not self.agrees(builtin, over_columns(good), reports=False):
            for case in good:
                self.agrees(builtin, over_columns([case]))
            if len(self.problems) == before:
                self.agrees(builtin, over_columns(good))
        else:
            self.agrees(
                builtin,
                "select "
                + ", ".join(
                    calls[case] for case in good[::-1][:: len(good) // (self.count // 4) + 1]
                ),
            )

    def check_aggregate(self, builtin, types, cases):
        for start in range(0, min(len(cases), self.count // 2), GROUP_ROWS):
            group = cases[start : start + GROUP_ROWS]
            source, columns = table(types, group)
            if builtin.kind == "ordered":
                columns[:-1] = constants(types[:-1], group[0][:-1])
            if builtin.name == "ntile":
                columns = constants(types, group[0])
            call = write_call(builtin, columns)
            if builtin.kind == "window":
                self.agrees(
                    builtin, f"select {call} over (order by i / 2, i) from {source} order by i"
                )
                continue
            filtered = f"{call} filter (where i > 9), {call} filter (where i > 2), {call}"
            if (
                self.agrees(builtin, f"select {filtered} from {source}")
                and builtin.kind == "aggregate"
                and start == 0
            ):
                frames = f"{call} over (), {call} over (order by i rows 2 preceding)"
                self.agrees(builtin, f"select {frames} from {source} order by i")

    def check(self, builtin):
        chance = random.Random(f"{self.seed} {builtin}")
        variants = (
            max(self.count // 60, 3)
            if "any" in builtin.arguments or "..." in builtin.arguments
            else 1
        )
        for _ in range(variants):
            types = choose_types(builtin, chance)
            cases = choose_values(builtin, types, self.count, chance)
            if builtin.kind in ("scalar", "set"):
                self.check_scalar(builtin, types, cases, chance)
            else:
                self.check_aggregate(
                    builtin,
                    types,
                    [with_nulls(case, 0.15, chance) for case in chance.sample(cases, len(cases))],
                )
