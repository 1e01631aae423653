"""A change that cannot be followed leaves its table as it was, marked with cause and cure."""

import re
from dataclasses import dataclass, field

import pytest

from testbed.following import copies, pass_a_round, settle, wait_for_state
from testbed.variants import variant
from testbed.workloads import churn, create_accounts

PARTITIONED = """
    create table t (id int primary key, n int) partition by range (id);
    create table low partition of t for values from (0) to (10)
"""


@dataclass(frozen=True)
class Trouble:
    change: str
    cause: str
    cure: str
    table: str = "create table t (id int primary key, n int)"
    settings: dict = field(default_factory=dict)


TROUBLES = {
    "no privilege": Trouble(
        "revoke select on t from {role}; alter table t alter n type int using n + 1",
        "privilege|permission|may not",
        "grant select on t to {role}",
    ),
    "hidden rows": Trouble(
        """alter table t enable row level security, force row level security;
           alter table t add extra int default 7""",
        "row-level security",
        "alter table t disable row level security",
    ),
    "replaced by a table of another owner": Trouble(
        """reset role; drop table t; create table t (id int primary key); insert into t values (5);
           grant select on t to {role}""",
        "own",
        "alter table t owner to {role}",
    ),
    "no columns": Trouble(
        "alter table t drop id, drop n", "column", "alter table t add id serial primary key"
    ),
    "an unlogged partition": Trouble(
        """create unlogged table high partition of t for values from (10) to (20);
           insert into t values (11, 11)""",
        "unlogged",
        "alter table high set logged",
        table=PARTITIONED,
    ),
    "a column that only a partition generates": Trouble(
        """create table high (id int not null, n int generated always as (id * 2) stored);
           alter table t attach partition high default; insert into high values (11)""",
        "generates",
        """alter table t detach partition high; alter table high alter n drop expression;
           alter table t attach partition high default""",
        table=PARTITIONED,
    ),
    "an override that no longer fits": Trouble(
        "alter table t alter n type date using null",
        "types|decimal",
        "alter table t alter n type int using 3",
        settings={"types": {"n": "decimal(12,0)"}},
    ),
    "the column of the key option is dropped": Trouble(
        "alter table t drop n",
        "key",
        "alter table t add n serial",
        table="create table t (id int, n int not null); alter table t replica identity full",
        settings={"key": ["n"]},
    ),
}


def set_up(mirror, trouble):
    """walberg and the application are one role, and that is no superuser."""
    role = mirror.database.create_role("replication")
    mirror.options["--source"] = mirror.database.url(role)
    if trouble.settings:
        mirror.configure({"table-options": {"public.t": trouble.settings}})
    as_role(
        mirror,
        role,
        f"""reset role; grant create on database {mirror.database.name} to {role};
            grant create on schema public to {role}; set local role {role};
            {trouble.table}; insert into t values (1, 1), (2, 2); {create_accounts()};
            create table beat (at timestamptz)""",
    )
    return role


def as_role(mirror, role, statements):
    mirror.execute(f"set local role {role}; {statements.replace('{role}', role)}")


def assert_is_marked(mirror, before, cause):
    table = mirror.lake.table("t")
    assert table.state == "behind"
    assert re.search(cause, table.properties["walberg.cause"], re.IGNORECASE)
    assert table.properties["walberg.cure"]
    assert mirror.reader.read(table) == mirror.reader.read(before)


def wait_for_a_cure(mirror, process):
    process.wait_until(lambda: "walberg.cure" in mirror.lake.table("t").properties, "the cure")


@pytest.mark.parametrize("name", TROUBLES)
def test_once_finishes_the_other_tables_and_then_fails(mirror, name):
    trouble = TROUBLES[name]
    role = set_up(mirror, trouble)
    mirror.once()
    before = mirror.lake.table("t")

    as_role(mirror, role, trouble.change)
    for step in (1, 2):
        mirror.execute(churn("accounts", step))
        process = mirror.start("--once")

        assert process.wait() in (1, 2, 3), process.tail
        assert process.said(r"public\.t\b", "error")
        assert_is_marked(mirror, before, trouble.cause)
        mirror.assert_equal("accounts")

    mirror.execute(trouble.cure.replace("{role}", role))
    assert copies(mirror.catch_up()).keys() == {"public.t"}
    assert mirror.lake.table("t").state == "streaming"


@pytest.mark.parametrize("name", [n if n == "no privilege" else variant(n) for n in TROUBLES])
def test_a_running_walberg_goes_on_and_mends_the_table_after_the_cure(mirror, name):
    trouble = TROUBLES[name]
    role = set_up(mirror, trouble)
    process = mirror.start_streaming()
    before = mirror.lake.table("t")

    as_role(mirror, role, trouble.change)
    wait_for_a_cure(mirror, process)
    mirror.execute(churn("accounts", 1))
    pass_a_round(mirror, process)

    assert_is_marked(mirror, before, trouble.cause)
    mirror.assert_equal("accounts")

    mirror.execute(trouble.cure.replace("{role}", role))
    settle(mirror, process)
    mirror.assert_equal()
    assert not {"walberg.cause", "walberg.cure"} & mirror.lake.table("t").properties.keys()
    assert len(process.said("^streaming from")) == 1


@pytest.mark.sanitize
def test_a_new_table_that_cannot_be_mirrored_harms_no_other(mirror):
    mirror.execute(create_accounts())
    process = mirror.start_streaming("--name-case", "lower")

    mirror.execute(create_accounts('"Accounts"', rows=3), "create table bare ()")
    process.wait_for_log(r"Accounts")
    process.wait_for_log(r"public\.bare")
    mirror.execute(churn("accounts", 1), 'update "Accounts" set balance = 5')
    pass_a_round(mirror, process)
    mirror.assert_equal("accounts")

    mirror.execute('alter table "Accounts" rename to ledger', "alter table bare add id int")
    settle(mirror, process)
    mirror.assert_equal()


def test_copy_never_follows_plain_changes_and_leaves_the_others_behind(mirror):
    mirror.execute(create_accounts(), create_accounts("t"))
    process = mirror.start_streaming("--copy", "never")
    mirror.execute("update t set balance = 1 where id = 1")
    pass_a_round(mirror, process)
    before = mirror.lake.table("t")

    mirror.execute(
        "alter table t add extra int default 7",
        "alter table accounts drop note; update accounts set balance = 2 where id = 2",
    )
    wait_for_state(mirror, process, "t", "behind")
    wait_for_a_cure(mirror, process)
    pass_a_round(mirror, process)

    assert_is_marked(mirror, before, "extra")
    assert "--copy" in mirror.lake.table("t").properties["walberg.cure"]
    assert mirror.rows("accounts") == [(2, 2)]
    process.kill()
    assert copies(process) == {}
    mirror.start("--once", "--copy", "never").expect_failure(3, r"public\.t\b", "--copy")
    mirror.catch_up()
