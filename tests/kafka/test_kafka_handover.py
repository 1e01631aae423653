"""Copies of a real Postgres go on from messages that the tests write."""

import base64
import signal
import time

import pytest

from testbed.change_logs import ChangeLog
from testbed.comparison import describe_difference
from testbed.database import parse_lsn
from testbed.envelopes import UNAVAILABLE, Message, logical, struct, with_schema, without_schema
from testbed.handing_over import Connector, assert_equal, describe_columns
from testbed.oracle import source_rows
from testbed.query_server import run_on_lake

PLAIN = {"id": "int32", "note": "string"}
CURE_COPY_AGAIN = "--copy only --on-gap copy --tables public.orders"
UUID = "0e6b3b0c-94b5-4b6a-8d7c-000000000001"


@pytest.fixture
def database(new_database):
    return new_database("postgres")


@pytest.fixture
def connector(stream, database):
    return Connector(stream, database)


@pytest.fixture
def orders(database, connector):
    """It has the row 1, which no message has."""
    database.execute(
        "create table orders (id int primary key, note text); insert into orders values (1, 'old')"
    )
    return connector.table("orders", PLAIN)


def add_order(connector, table, number):
    row = {"id": number, "note": "new"}
    connector.commit(f"insert into {table.name} values ({number}, 'new')", (table.insert, row))


def assert_log_replays(stream, database, table):
    difference = describe_difference(
        source_rows(database, table), ChangeLog(stream, table).replayed()
    )
    assert difference is None, difference


def copy_among_open_transactions(stream, database, connector, table):
    """A slot waits for the transactions that are open, three times over. The next is left open."""
    waits = "select 1 from pg_locks where not granted and transactionid::text = %s::text"
    sql, event = (
        f"insert into {table.name} values (7, 'open')",
        (table.insert, {"id": 7, "note": "open"}),
    )
    commit = connector.begin(sql, event)
    process = stream.from_database(database.url(), "--copy", "only")

    def is_awaited_or_over():
        return process.status is not None or database.rows(waits, [commit.transaction])

    while process.wait_until(is_awaited_or_over, "the slot") and process.status is None:
        commit, former = connector.begin(sql, event), commit
        former()
    position = process.expect_success().stdout.strip()
    assert commit.lsn < parse_lsn(position)
    commit()
    return position


@pytest.mark.sanitize
def test_a_copy_goes_on_from_its_topics(stream, database, connector, duckdb, pyiceberg):
    database.execute(
        f"""create table things (id uuid, at time(3), flag bit(1), body text, sum numeric(9,2),
                                 primary key (at, id));
            alter table things alter body set storage external;
            insert into things values ('{UUID}', '01:02:03.5', '0', repeat('x', 5000), 1);
            create table bag (id int, note text);
            alter table bag replica identity full;
            create table idle (id int primary key, note text);
            insert into idle values (1, 'still')"""
    )
    columns = {
        "id": logical("string", "io.debezium.data.Uuid"),
        "at": logical("int32", "io.debezium.time.Time"),
        "flag": "boolean",
        "body": "string",
        "sum": "string",
    }
    things = connector.table("things", columns, key=["at", "id"])
    bag = connector.table("bag", PLAIN | {"gone": "int32"}, key=[])
    thing, twin = {"id": UUID, "at": 3_723_500}, {"id": 1, "note": "twin"}
    stream.options["--mode"] = "both"

    connector.snapshot(things, thing | {"flag": False, "body": "stale", "sum": "0.00"})
    connector.commit("truncate bag", (bag.truncate,))
    connector.commit("insert into bag values (1, 'twin')", (bag.insert, twin))
    bag.columns = PLAIN
    position = copy_among_open_transactions(stream, database, connector, bag)
    copied = describe_columns(stream)
    changed = thing | {"flag": True, "body": UNAVAILABLE, "sum": "2.50"}
    connector.commit("update things set flag = '1', sum = 2.5", (things.update, changed))
    connector.commit("insert into bag values (1, 'twin')", (bag.insert, twin))
    stream.once("--start-position", position)

    assert_equal(stream, database, [duckdb, pyiceberg])
    assert describe_columns(stream) == copied
    assert stream.lake.table("idle").state == "copied"
    assert stream.quarantine() == stream.history() == []
    assert [entry[0] for entry in ChangeLog(stream, "things").listed()] == ["R", "U"]
    assert_log_replays(stream, database, "bag")
    query = "select note, pg_typeof(t.id)::text, t.sum from idle, things t"
    answer = run_on_lake(stream, "query", "--csv", "-c", query).expect_success()
    assert answer.stdout.splitlines()[1] == "still,uuid,2.50"

    idle = connector.table("idle", PLAIN)
    stream.create_topics(idle.topic)
    connector.commit("delete from idle", (idle.delete, {"id": 1}))
    connector.commit("update things set flag = '0'", (things.update, changed | {"flag": False}))
    stream.once()
    assert_equal(stream, database, [duckdb])


@pytest.mark.soak
@pytest.mark.parametrize("backend", ["folder", "rest"])
def test_it_is_copied_again_rather_than_rebuilt(stream, database, connector, orders, duckdb):
    database.execute("create table idle (id int primary key)")
    stream.copy(database.url())
    add_order(connector, orders, 2)
    stream.once()

    refusal = 3, "cannot be rebuilt.* copy of the database"
    stream.resync("--table", "public.orders").expect_failure(*refusal, CURE_COPY_AGAIN)
    stream.resync("--table", "public.idle").expect_failure(*refusal, "--tables public.idle")
    stream.start("--once", "--mode", "both").expect_failure(*refusal, CURE_COPY_AGAIN)
    stream.start("--once", "--namespace", "other").expect_failure(*refusal, CURE_COPY_AGAIN)
    stream.from_database(database.url(), "--copy", "only").expect_failure(
        3, "another source", "--on-gap copy"
    )
    assert_equal(stream, database, [duckdb])

    stream.options["--mode"] = "both"
    database.execute("insert into orders values (3, 'never sent')")
    add_order(connector, orders, 4)
    stream.copy(database.url(), "--on-gap", "copy", "--tables", "public.orders")
    add_order(connector, orders, 5)
    stream.once()
    assert_equal(stream, database, [duckdb])
    assert sorted(ChangeLog(stream, "orders").listed("id")) == [("I", 5)] + [
        ("R", number) for number in (1, 2, 3, 4)
    ]


@pytest.mark.soak
def test_the_database_takes_its_tables_back(stream, database, connector, orders, duckdb):
    stream.copy(database.url())
    add_order(connector, orders, 2)
    stream.once()
    database.execute("insert into orders values (3, 'never sent')")

    stream.from_database(database.url(), "--once").expect_failure(
        3, "another source", "on-gap copy"
    )
    stream.from_database(database.url(), "--once", "--on-gap", "copy").expect_success()
    assert_equal(stream, database, [duckdb])
    assert stream.lake.table("orders").state == "streaming"

    stream.start("--once").expect_failure(3, "another source", "on-gap copy")
    stream.start("--once", "--on-gap", "copy").expect_failure(3, "cannot be rebuilt", "--copy only")
    assert_equal(stream, database, [duckdb])


@pytest.mark.soak
def test_options_that_would_lose_the_copy_are_refused(stream, database, connector, orders, duckdb):
    position = stream.copy(database.url())
    add_order(connector, orders, 2)

    def refuse(flags, *failure):
        stream.start("--once", *flags.split()).expect_failure(*failure)
        assert stream.lake.table("orders").state == "copied"

    refuse(f"--start-position {position} --name other", 2, "no table .* was copied", "--name")
    refuse("--start-position 0/1", 2, "no table .* was copied", f"public.orders is at {position}")
    refuse("--start-position latest", 3, "offset 1 in partition 0.* gap", "--start-position")
    refuse("--message-format canal-json", 2, "only from .* Debezium", "--message-format debezium")
    refuse("--namespace other", 3, "copied to another table than other.orders", "--mode")
    refuse("--mode append", 3, "copied to another table", "--mode")
    refuse("--mode both", 3, "its change log is new", CURE_COPY_AGAIN)
    stream.once()
    assert_equal(stream, database, [duckdb])


@pytest.mark.soak
@pytest.mark.parametrize("deleted", [1, 2, 3])
def test_a_topic_must_reach_back_to_the_copy(stream, database, connector, orders, deleted, duckdb):
    add_order(connector, orders, 2)
    add_order(connector, orders, 3)
    stream.copy(database.url())
    add_order(connector, orders, 4)
    stream.delete_records(orders.topic, deleted)

    if deleted > 1:
        stream.start("--once").expect_failure(3, "may be newer than the copy", "--on-gap skip")
        assert stream.once("--on-gap", "skip").said("going on", "warn")
    stream.once()
    assert [row[0] for row in stream.rows("orders")] == [1, 2, 3, 4][: 3 if deleted == 3 else 4]


@pytest.mark.soak
def test_a_connector_that_began_after_the_copy(stream, database, connector, orders, duckdb):
    stream.copy(database.url())
    database.execute("delete from orders; insert into orders values (2, 'unseen')")
    connector.snapshot(orders, {"id": 2, "note": "unseen"})

    stream.start("--once").expect_failure(3, "snapshot from after its copy", CURE_COPY_AGAIN)
    stream.copy(database.url(), "--on-gap", "copy", "--tables", "public.orders")
    add_order(connector, orders, 3)
    stream.once()
    assert_equal(stream, database, [duckdb])


@pytest.mark.soak
def test_a_table_that_was_left_out_needs_a_new_copy(stream, database, connector, orders, duckdb):
    database.execute("create table other (like orders including all)")
    other = connector.table("other", PLAIN)
    add_order(connector, other, 1)
    process = stream.start("--exclude-tables", "public.orders")
    stream.wait_for_rows(process, "other", [(1, "new")])

    stream.copy(database.url(), "--tables", "public.orders")
    add_order(connector, orders, 2)
    process.wait_until(lambda: stream.group_offsets(orders.topic), "the position to pass it")
    process.stop()
    add_order(connector, orders, 3)
    stream.start("--once").expect_failure(3, "it was left out", CURE_COPY_AGAIN)

    stream.copy(database.url(), "--tables", "public.orders")
    add_order(connector, orders, 4)
    stream.once()
    assert_equal(stream, database, [duckdb])


@pytest.mark.soak
def test_a_copy_that_was_not_finished(stream, database, connector, orders):
    stall = stream.stall("orders/data")
    stall.begin()
    process = stream.from_database(database.url(), "--copy", "only", environment=stall.environment)
    stall.wait_until_reached(process)
    process.kill()
    add_order(connector, orders, 2)

    stream.start("--once").expect_failure(
        3, "copy of public.orders was not finished", "--copy only"
    )


@pytest.mark.soak
def test_a_second_copy_that_is_killed_at_each_step(new_stream, database):
    """The pipeline then goes on from one copy, or refuses."""
    database.execute("create table bag (id int, note text)")
    for calls in range(1, 1000, 2):
        stream = new_stream()
        stream.options["--mode"] = "both"
        connector = Connector(stream, database)
        stream.copy(database.url())
        add_order(connector, connector.table("bag", PLAIN, key=[]), calls)
        fault = {"STORE_FAULT": f"kill:{calls}"}
        status = stream.from_database(database.url(), "--copy", "only", environment=fault).wait()

        process = stream.start("--once")
        if process.wait() == 0:
            assert_equal(stream, database, [stream.reader])
            assert_log_replays(stream, database, "bag")
        else:
            process.expect_failure(3, "not finished|only its change log", "--copy only")
        if status != -signal.SIGKILL:
            break
    assert (status, process.status) == (0, 0)


@pytest.mark.soak
def test_messages_that_do_not_say_enough(stream, database, connector, orders):
    database.execute(
        """create table bag (id int, note text); create table stray (id int, note text);
           create table bare (id int primary key, at time);
           create table keyed (at time primary key);
           create table bytes (id int primary key, note bytea);
           create table cut (at timestamp primary key);
           create table floating (id numeric(20) primary key);
           create table priced (id numeric primary key); insert into priced values (1.50)"""
    )
    stream.copy(database.url())

    def flattened(topic, number, note):
        key = with_schema(struct("Key", {"id": "int32"}), {"id": number})
        row = note and with_schema(struct("Value", PLAIN), {"id": number, "note": note})
        return Message(f"public.{topic}", None if topic == "bag" else key, row)

    stream.send(flattened("orders", 1, None), flattened("orders", 1, "old"))
    stream.send(flattened("orders", 2, "new"), flattened("bag", 1, "maybe copied"))
    number = struct("io.debezium.data.VariableScaleDecimal", {"scale": "int32", "value": "bytes"})
    priced = connector.table("priced", {"id": number})
    connector.commit(
        "select", (priced.delete, {"id": {"scale": 1, "value": base64.b64encode(b"\x0f").decode()}})
    )
    stream.send(Message("public.stray", None, {"id": 1, "note": "maybe copied"}))
    add_order(connector, connector.table("bytes", PLAIN), 1)
    connector.commit("select", (connector.table("floating", {"id": "double"}).delete, {"id": 1.0}))
    millis = {"at": logical("int64", "org.apache.kafka.connect.data.Timestamp")}
    connector.commit("select", (connector.table("cut", millis, key=["at"]).delete, {"at": 1}))
    at = {"at": logical("int64", "io.debezium.time.MicroTime")}
    keyed = connector.table("keyed", at, key=["at"])
    connector.source.converter = lambda schema, payload: (
        payload if schema["name"].endswith("Key") else with_schema(schema, payload)
    )
    connector.commit("select", (keyed.delete, {"at": 1}))
    connector.source.converter = without_schema
    connector.commit("select", (connector.table("bare", {"id": "int32"} | at).insert, {"id": 1}))
    process = stream.start("--once")

    assert process.wait() == 3
    assert stream.rows("orders") == [(1, "old"), (2, "new")]
    for name, cause in {
        "bag": "has no key",
        "stray": "has no key",
        "bare": "no schema",
        "keyed": "no schema",
        "bytes": "comes as text",
        "floating": "digits past 15",
        "priced": "trailing zeros",
        "cut": "microseconds",
    }.items():
        table = stream.lake.table(name)
        assert table.state == "copied"
        assert cause in table.properties["walberg.cause"]


@pytest.mark.soak
def test_messages_with_no_schema(stream, database, connector, duckdb):
    database.execute(
        f"""create type mood as enum ('glad');
            create table plain (id bigint primary key, a int2, b bool, c real, d float8, e date,
                                f timestamptz, g bytea, h varchar(9), i uuid, j jsonb, k mood,
                                l int[], m text[]);
            insert into plain values (1, 1, true, 0.1, 0.1, '1970-01-02', '2026-01-02 03:04:05.6Z',
                '\\xff', 'x', '{UUID}', '{{"a":1}}', 'glad', '{{1}}', '{{a}}');
            create table bag (id int, note text); insert into bag values (1, 'new');
            create table priced (id int primary key, sum numeric(9,2), at timestamp);
            insert into priced values (1, 1.5, '2026-01-02')"""
    )
    stream.copy(database.url())
    copied = describe_columns(stream)
    connector.source.converter = without_schema
    values = 1, True, 0.1, 0.1, 1, "2026-01-02T03:04:05.6Z", "/w==", "x", UUID, '{"a": 1}', "glad"
    row = {"id": 2} | dict(zip("abcdefghijklm", (*values, [1], ["a"]), strict=True))
    plain = connector.table("plain", dict.fromkeys(row, "string"))
    connector.commit("update plain set id = 2", (plain.change_key, {"id": 1}, row))
    stream.send(Message("public.bag", None, {"other": 1}))
    add_order(connector, connector.table("bag", PLAIN, key=[]), 1)
    row = {"id": 1, "sum": "APo=", "at": 1_767_312_000_000_000}
    priced = connector.table("priced", dict.fromkeys(row, "string"))
    connector.commit("update priced set sum = 2.5", (priced.update, row))

    stream.start("--once").expect_failure(3, 'no schema.* "sum"', r'sum: "decimal\(9, ?2\)"')
    types = {"sum": "decimal(9,2)", "at": "timestamp"}
    stream.configure({"table-options": {"public.priced": {"types": types}}})
    stream.once()
    assert_equal(stream, database, [duckdb])
    assert describe_columns(stream) == copied
    assert len(stream.quarantine()) == 1


@pytest.mark.soak
def test_decimals_that_come_as_doubles(stream, database, connector, duckdb):
    database.execute(
        """create table priced (id numeric(9,2) primary key, sum numeric(9,2));
           insert into priced values (1.1, 1), (2.2, 2)"""
    )
    stream.copy(database.url())
    priced = connector.table("priced", {"id": "double", "sum": "double"})
    connector.commit(
        "update priced set sum = 0.3 where id = 1.1", (priced.update, {"id": 1.1, "sum": 0.3})
    )
    stream.once()
    assert_equal(stream, database, [duckdb])
    assert stream.quarantine() == []


@pytest.mark.soak
def test_a_restored_database_is_heard(stream, database, connector, orders):
    stream.copy(database.url())
    source = connector.source
    source.lsn = source.last_commit = 1000
    source.first_millisecond = int(time.time() + 3600) * 1000
    stream.send(orders.insert({"id": 2, "note": "new"}))

    assert stream.once().said("made after its copy, but is before it in the log", "warn")
    assert stream.rows("orders") == [(1, "old"), (2, "new")]


@pytest.mark.soak
def test_a_kill_at_each_step(stream, database, connector, duckdb):
    """Each life gets a little further, and the first are cut short before anything is taken on."""
    database.execute("create table bag (id int, note text); alter table bag replica identity full")
    bag = connector.table("bag", PLAIN, key=[])
    stream.options["--mode"] = "both"
    stream.source_options["group.instance.id"] = "one"
    add_order(connector, bag, 1)
    stream.copy(database.url())

    for calls in range(1, 1000, 3):
        add_order(connector, bag, 1)
        status = stream.start("--once", environment={"STORE_FAULT": f"kill:{calls}"}).wait()
        if status != -signal.SIGKILL:
            break
    assert status == 0
    assert_equal(stream, database, [duckdb])
    assert_log_replays(stream, database, "bag")


@pytest.mark.soak
@pytest.mark.threads(soak=True)
def test_processes_share_the_copies(stream, database, connector, duckdb):
    tables = [connector.table(f"t{number}", PLAIN, key=[]) for number in range(4)]
    for table in tables:
        database.execute(f"create table {table.name} (id int, note text)")
        add_order(connector, table, 1)
    stream.copy(database.url())
    processes = [stream.start(), stream.start()]
    for process in processes:
        process.wait_for_log("2 of the 4 topics")

    for table in tables:
        add_order(connector, table, 2)
    for table in tables:
        stream.wait_for_rows(processes[0], table.name, [(1, "new"), (2, "new")])
    for process in processes:
        process.stop()
    stream.once()
    assert_equal(stream, database, [duckdb])
    assert f"walberg.{stream.name}.copies" not in stream.lake.system_table("checkpoints").properties
