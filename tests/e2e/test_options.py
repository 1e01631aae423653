"""Each option of `walberg sync`, from outside."""

import datetime
import json
from decimal import Decimal

import pytest

from testbed.oracle import MICROS_PER_DAY
from testbed.waiting import assert_holds_for
from testbed.workloads import churn, create_accounts

SHOP = """
    create schema "Sales";
    create table "Sales"."Orders" (id int primary key, "Total" int);
    create table "Sales".order_lines (id int primary key);
    create table users (id int primary key);
    create table user_sessions (id int primary key);
    insert into "Sales"."Orders" values (1, 5)
"""


def folders(mirror):
    tables = mirror.lake.mirrors().values()
    return {str(table.folder.relative_to(mirror.lake.folder)) for table in tables}


def assert_usage_error(mirror, *flags, cause, cure=""):
    mirror.start("--once", *flags).expect_failure(2, cause, cure)
    mirror.assert_source_untouched()
    assert mirror.lake.mirrors() == {}


def test_the_two_options_of_the_readme_are_enough(mirror):
    mirror.execute(create_accounts())

    mirror.run(
        "sync", "--source", mirror.database.url(), "--warehouse", "./lake", "--once"
    ).expect_success()

    mirror.assert_equal()
    assert mirror.database.slots() == [f"walberg_{mirror.database.name}"]
    assert (mirror.folder / "xdg" / "walberg").is_dir()


def test_a_source_of_keywords_and_a_warehouse_url(mirror):
    mirror.execute(create_accounts())
    database = mirror.database
    source = f"host=127.0.0.1 port={database.server.port} user=postgres dbname={database.name}"

    mirror.catch_up("--source", source, "--warehouse", f"file://{mirror.lake.folder}")


def test_name_names_the_owner_the_slot_and_the_publications(mirror):
    mirror.execute(create_accounts())

    mirror.catch_up("--name", "nightly")

    assert mirror.lake.table("accounts").properties["walberg.owner"] == "nightly"
    assert mirror.database.slots() == [f"nightly_{mirror.database.name}"]
    assert {name.split("_")[0] for name in mirror.database.publications()} == {"nightly"}


def test_slot(mirror):
    mirror.execute(create_accounts())

    mirror.catch_up("--slot", "chosen")

    assert mirror.database.slots() == ["chosen"]


@pytest.mark.parametrize("postgres_version", [18])
def test_the_slot_is_a_failover_slot_where_the_server_has_them(mirror):
    mirror.execute(create_accounts())

    mirror.once()

    assert mirror.database.slot_field("failover") is True


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--tables public.users,Sales.Orders", "public/users Sales/Orders"),
        ("--tables public.user*", "public/users public/user_sessions"),
        ("--tables *.*rder*", "Sales/Orders Sales/order_lines"),
        ("--exclude-tables Sales.*,public.users", "public/user_sessions"),
        ("--tables public.* --exclude-tables *.*_sessions", "public/users"),
        ("--tables public.users --namespace raw_{schema}", "raw_public/users"),
        ("--tables public.users --namespace all --table-name {schema}_{table}", "all/public_users"),
        ("--tables Sales.Orders --name-case lower", "sales/orders"),
    ],
)
def test_which_tables_are_mirrored_and_what_they_are_called(mirror, flags, expected):
    mirror.execute(SHOP)

    mirror.once(*flags.split())

    assert folders(mirror) == set(expected.split())
    published = mirror.database.rows("select schemaname, tablename from pg_publication_tables")
    assert set(published) == set(mirror.lake.mirrors())


def test_system_namespace(mirror):
    mirror.execute("create table t (v numeric(9,2))", "insert into t values ('NaN')")

    mirror.catch_up("--system-namespace", "bookkeeping")

    assert {path.name for path in mirror.lake.folder.iterdir()} == {"public", "bookkeeping"}
    for name in ("checkpoints", "quarantine"):
        assert mirror.reader.read(mirror.lake.system_table(name, "bookkeeping")).rows


def test_table_property(mirror):
    mirror.execute(create_accounts())

    mirror.once("--table-property", "team=data, mostly", "--table-property", "formula=a=b")

    properties = mirror.lake.table("accounts").properties
    assert (properties["team"], properties["formula"]) == ("data, mostly", "a=b")


def test_commit_interval_is_how_long_a_change_may_wait(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    before = mirror.rows("accounts")
    patient = mirror.start_streaming("--commit-interval", "1h")
    mirror.execute(churn("accounts", 1))

    assert_holds_for(2, lambda: mirror.rows("accounts") == before, "nothing is committed")

    patient.kill()
    mirror.wait_until_equal(mirror.start("--commit-interval", "1s"))


@pytest.mark.threads
@pytest.mark.parametrize("jobs", ["1", "8"])
def test_jobs(mirror, jobs):
    mirror.execute(*(create_accounts(f"t{number}", 5000) for number in range(4)))
    mirror.once("--jobs", jobs, "--copy-jobs", jobs)

    mirror.execute(*(f"update t{number} set balance = id" for number in range(4)))

    mirror.catch_up("--jobs", jobs)


def test_copy_jobs_is_how_many_connections_copy(mirror, proxy):
    mirror.execute(*(create_accounts(f"t{number}") for number in range(6)))
    proxy.hold(r"copy\b.*to stdout")
    process = mirror.start("--once", "--copy-jobs", "3")

    process.wait_until(lambda: proxy.held_count >= 3, "three copies at once")

    assert_holds_for(1, lambda: proxy.held_count == 3, "only three copy")
    proxy.release()
    process.expect_success()
    mirror.assert_equal()


def test_a_flag_beats_a_variable_and_a_variable_beats_the_file(mirror):
    mirror.execute(create_accounts())
    mirror.configure({"namespace": "file", "table-name": "file", "slot": "file"})
    environment = {"WALBERG_TABLE_NAME": "variable", "WALBERG_SLOT": "variable"}

    mirror.once("--slot", "flag", environment=environment | {"WALBERG_SERVICE_PORT": "80"})

    assert folders(mirror) == {"file/variable"}
    assert mirror.database.slots() == ["flag"]


@pytest.mark.sanitize
def test_target(mirror):
    mirror.execute(create_accounts(), create_accounts("other"))
    mirror.configure({"table-options": {"public.accounts": {"target": "finance.ledger"}}})
    mirror.once()

    mirror.execute(churn("accounts", 1))

    mirror.catch_up()
    assert folders(mirror) == {"finance/ledger", "public/other"}


@pytest.mark.parametrize("constraint", ["not null", "null"])
def test_key(mirror, constraint):
    mirror.execute(
        f"create table t (a int not null, v text, b int {constraint})",
        "alter table t replica identity full",
        "insert into t values (1, 'x', 1), (1, 'y', 2)",
    )
    mirror.configure({"table-options": {"public.*": {"key": ["a", "b"]}}})
    mirror.once()

    mirror.execute("update t set v = 'z' where b = 1", "update t set a = 2 where b = 2")

    mirror.catch_up()
    # Iceberg allows no optional identifier fields.
    assert mirror.lake.table("t").key == ({"a", "b"} if constraint == "not null" else set())


UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

# The column's type, a value, the override, and the value in the lake.
OVERRIDES = [
    ("numeric", "-12.5", "decimal(18,4)", Decimal("-12.5")),
    ("numeric", "0.25", "double", (0.25).hex()),
    ("numeric(5,0)", "-42", "int", -42),
    ("int", "7", "long", 7),
    ("bigint", "7", "string", "7"),
    ("date", "infinity", "string", "infinity"),
    ("text", "é", "binary", "é".encode()),
    ("timestamp", "1970-01-02 00:00:00", "timestamptz", MICROS_PER_DAY),
    ("time", "01:02:03.5", "time", datetime.time(1, 2, 3, 500_000)),
    ("uuid", UUID, "uuid", UUID),
    ("int[]", "{{1},{2}}", "string", "{{1},{2}}"),
    ("numeric[]", "{1.5,NULL}", "list<decimal(3,1)>", (Decimal("1.5"), None)),
]


@pytest.mark.sanitize
def test_types(mirror):
    columns = {f"c{number}": override for number, override in enumerate(OVERRIDES)}
    types = {name: lake_type for name, (_, _, lake_type, _) in columns.items()}
    mirror.configure({"table-options": {"public.t": {"types": types}}})
    declarations = [
        f"{name} {kind} default '{text}'" for name, (kind, text, _, _) in columns.items()
    ]
    mirror.execute(f"create table t (id int primary key, {', '.join(declarations)})")

    for number in (1, 2):
        mirror.execute(f"insert into t values ({number})")
        mirror.once()

    values = [value for _, _, _, value in OVERRIDES]
    assert mirror.lake.table("t").types == {"id": "int"} | types
    assert mirror.rows("t") == [(1, *values), (2, *values)]
    assert mirror.quarantine() == []


def test_changing_a_types_override_later_copies_the_table(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    mirror.configure({"table-options": {"public.accounts": {"types": {"balance": "string"}}}})

    mirror.once()

    assert mirror.lake.table("accounts").types["balance"] == "string"
    assert {row[1] for row in mirror.rows("accounts")} == {"0"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--tables public.absent", "tables|absent"),
        ("--exclude-tables *.*", "no table"),
        ("--table-name same", "same"),
        ("--namespace {shema}", "shema"),
        ("--copy sometimes", "sometimes"),
        ("--memory plenty", "plenty"),
        ("--commit-interval soon", "soon"),
        ("--jobs 0", "jobs"),
        ("--slot Not-A-Slot", "slot"),
        ("--table-property no-value", "no-value|table-property"),
        ("--table-property walberg.owner=me", r"walberg\."),
    ],
)
def test_a_wrong_value_is_a_usage_error(mirror, flags, cause):
    mirror.execute(SHOP)

    assert_usage_error(mirror, *flags.split(), cause=cause)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"key": ["absent"]}, "absent"),
        ({"key": ["note"]}, "note"),
        ({"types": {"absent": "int"}}, "absent"),
        ({"types": {"note": "varchar"}}, "varchar"),
        ({"types": {"balance": "decimal(39,0)"}}, "decimal"),
        ({"types": {"note": "date"}}, "note"),
        ({"tagret": "a.b"}, "tagret"),
    ],
    ids=json.dumps,
)
def test_a_wrong_table_option_is_a_usage_error(mirror, settings, cause):
    mirror.execute(create_accounts())
    mirror.configure({"table-options": {"public.accounts": settings}})

    assert_usage_error(mirror, cause=cause)


def test_an_unknown_flag_or_key_suggests_the_nearest(mirror):
    assert_usage_error(mirror, "--comit-interval", "1s", cause="comit", cure="--commit-interval")

    mirror.configure({"wharehouse": "lake"})
    assert_usage_error(mirror, cause="wharehouse", cure=r"\bwarehouse")


def test_help_lists_each_option(mirror):
    options = """source warehouse config name slot tables exclude-tables namespace table-name
        name-case system-namespace table-property copy once commit-interval memory jobs copy-jobs
        cache-dir log-level log-format"""

    words = mirror.run("sync", "--help").expect_success().stdout.split()

    assert {f"--{option}" for option in options.split()} <= set(words)


@pytest.mark.variant
def test_no_secret_reaches_the_lake_with_the_options_that_it_keeps(mirror):
    mirror.execute(create_accounts())
    secret = {"SECRET": "hunter2"}
    source = ("--source", mirror.database.url("postgres:${env:SECRET}"))
    mirror.once(*source, environment=secret)

    for slip in (
        {"table-options": {"public.accounts": {"password": "${env:SECRET}"}}},
        {"table-options": {"public.accounts": {"types": {"note": "${env:SECRET}"}}}},
        {"table-property": {"s3.secret-access-key": "${env:SECRET}"}},
    ):
        mirror.configure(slip)
        process = mirror.start("--once", *source, environment=secret)
        assert process.wait() == 2
        assert "hunter2" not in process.log

    files = list(mirror.lake.system_table("checkpoints").folder.parent.parent.rglob("*.json"))
    assert files
    assert not any(b"hunter2" in file.read_bytes() for file in files)
