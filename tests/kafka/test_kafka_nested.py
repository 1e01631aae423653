"""Records whose nested values keep changing shape, from a topic to compacted files and a query."""

import random

import pytest

from testbed.maintaining import live_files
from testbed.query_server import QueryServer

ROUNDS = 3
RECORDS_A_ROUND = 300


def record(rng, number, round_number):
    """Each round has a new member at two depths, and from the second on prices have fractions."""

    def maybe(value):
        return None if number > 0 and rng.random() < 0.2 else value

    def some(make):
        return maybe([maybe(make()) for _ in range(rng.randrange(number == 0, 4))])

    def late():
        return {f"m{n}": maybe(str(number)) for n in range(round_number + 1)}

    def item():
        return {"price": maybe(number + (0.5 if round_number else 0)), "more": maybe(late())}

    return {
        "id": number,
        "shop": number % 3,
        "cart": maybe({"items": some(item), **late()}),
        "grid": some(lambda: some(lambda: number)),
    }


def without_nulls(value):
    """A member that a record lacked is NULL in the lake."""
    if isinstance(value, dict):
        return {name: without_nulls(each) for name, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


@pytest.mark.variant
@pytest.mark.parametrize("mode", ["upsert", "append"])
def test_growing_structs_survive_rounds_recasts_and_compaction(stream, duckdb, mode):
    stream.options["--message-format"] = "json"
    flags = ("--mode", mode, "--maintenance", "off", "--sort", "*=id")
    rng, sent = random.Random(1), []
    for round_number in range(ROUNDS):
        for _ in range(RECORDS_A_ROUND):
            sent.append(record(rng, len(sent), round_number))
            stream.produce("shop.carts", sent[-1])
        stream.once(*flags)
    expected = [without_nulls([each["cart"], each["grid"]]) for each in sent]

    def table():
        (found,) = (each for each in stream.lake.all_tables() if each.namespace != ("_walberg",))
        return found

    def assert_rows(run, source):
        """A log is not rewritten: its earlier rows keep the column under a former name."""
        carts = [name for name in table().types if name.startswith("cart")]
        rows = run(f"select {', '.join(carts)}, grid from {source} order by id")
        assert len(carts) == (2 if mode == "append" else 1)
        merged = [[next((c for c in row[:-1] if c is not None), None), row[-1]] for row in rows]
        assert without_nulls(merged) == expected

    assert_rows(duckdb.query, duckdb.scan(table()))
    assert len(live_files(table())) > 1
    last_type = table().types["cart"]
    assert any((each["new_value"] or "").endswith(last_type) for each in stream.history())

    lake_flags = [part for pair in stream.lake.options().items() for part in pair]
    stream.run("maintain", "--name", stream.name, *lake_flags).expect_success()

    assert len(live_files(table())) == 1
    assert_rows(duckdb.query, duckdb.scan(table()))
    with QueryServer(stream.start(*flags, "--query-addr", "127.0.0.1:0")).connect() as session:
        assert_rows(session.execute, f'"{table().namespace[0]}"."{table().name}"')
