"""--publication: a DBA's publication, for a user who owns nothing and can create nothing."""

import pytest

from testbed.variants import variant
from testbed.workloads import churn, create_accounts

NAME = 'The DBA\'s "püb", 100%s \\'
PUBLICATION = '"' + NAME.replace('"', '""') + '"'
CATALOG_ROWS = """select xmin::text, obj_description(oid) from pg_publication
                  union all select xmin::text, null from pg_publication_rel order by 1"""
EVENTS = """
    create table events (id int primary key, note text) partition by range (id);
    create table events_1 partition of events for values from (0) to (100);
    insert into events values (1, 'one')
"""
NEW_PARTITION = """
    create table events_2 partition of events for values from (100) to (200);
    insert into events values (101, 'new')
"""


def publish(mirror, definition):
    database = mirror.database
    reader = database.create_role("replication in role pg_read_all_data")
    mirror.execute(
        f"revoke all on database {database.name} from public",
        f"grant connect on database {database.name} to {reader}",
        "revoke create on schema public from public",
        f"create publication {PUBLICATION} {definition}",
    )
    mirror.options |= {"--source": database.url(reader), "--publication": NAME}


def alter(change):
    return f"alter publication {PUBLICATION} {change}"


def copied(process):
    return {record.message.split()[1] for record in process.said("^copying public")}


def wait_for_state(mirror, process, table, state):
    process.wait_until(lambda: mirror.lake.table(table).state == state, f"{table} to be {state}")
    return mirror.lake.table(table).properties


@pytest.mark.sanitize
@pytest.mark.parametrize("postgres_version", [variant(14), 15, variant(18)])
def test_listed_tables_are_mirrored_and_the_publication_is_left_alone(mirror):
    mirror.execute(create_accounts(), create_accounts("later"), EVENTS, "create table log (n int)")
    publish(mirror, "for table accounts, events, log")
    before = mirror.database.rows(CATALOG_ROWS)
    mirror.once()
    assert {name for _, name in mirror.lake.mirrors()} == {"accounts", "events", "log"}

    process = mirror.start()
    mirror.execute(churn("accounts", 1), NEW_PARTITION, "insert into log values (1)")
    mirror.execute("alter table accounts add n int", "vacuum full events", churn("accounts", 2))
    mirror.wait_until_equal(process, "accounts", "events", "log")
    assert not copied(process)
    assert mirror.database.rows(CATALOG_ROWS) == before

    mirror.execute(alter("add table later"), churn("later", 1))
    mirror.wait_until_equal(process)
    mirror.execute(alter("drop table log"))
    wait_for_state(mirror, process, "log", "retired")
    process.stop()
    assert copied(process) == {"public.later"}


SPELLS = {
    "listed": (
        "for table accounts, other",
        alter("drop table accounts"),
        alter("add table accounts"),
    ),
    "moved": (
        "for tables in schema public",
        "alter table accounts set schema aside",
        "alter table aside.accounts set schema public",
    ),
    "unlogged": (
        "for all tables",
        "alter table accounts set unlogged",
        "alter table accounts set logged",
    ),
    "filtered": (
        "for table accounts, other",
        alter("set table accounts where (id < 0), other"),
        alter("set table accounts, other"),
    ),
    "schema": (
        "for table other, tables in schema public",
        alter("drop tables in schema public"),
        alter("add tables in schema public"),
    ),
    "options": (
        "for table accounts",
        alter("set (publish = 'insert')"),
        alter("set (publish = 'insert, update, delete, truncate')"),
    ),
}
QUICK_SPELLS = ("moved", "unlogged")


@pytest.mark.parametrize("state", ["stopped", variant("running")])
@pytest.mark.parametrize("spell", [s if s in QUICK_SPELLS else variant(s) for s in SPELLS])
def test_a_spell_outside_the_publication_leads_to_a_copy(mirror, spell, state):
    definition, leave, come_back = SPELLS[spell]
    mirror.execute(create_accounts(), create_accounts("other"), "create schema aside")
    publish(mirror, definition)
    mirror.once()
    process = mirror.start() if state == "running" else None
    if process:
        process.wait_for_log("streaming from")

    unseen = "set local search_path = public, aside; delete from accounts where id = 7"
    mirror.execute(leave, unseen, come_back, "vacuum full other")

    process = process or mirror.once()
    mirror.wait_until_equal(process, "accounts")
    assert copied(process) == {"public.accounts"}


@pytest.mark.variant
@pytest.mark.parametrize("definition", ["for all tables", "for table events"])
def test_a_partition_without_large_columns_was_unlogged(mirror, definition):
    mirror.execute(EVENTS.replace("text", "char(3)"))
    publish(mirror, definition)
    mirror.once()

    mirror.execute(
        "alter table events_1 set unlogged", "delete from events", "alter table events_1 set logged"
    )

    mirror.catch_up()


@pytest.mark.parametrize("definition", ["for all tables", variant("for tables in schema public")])
def test_new_tables_are_picked_up_and_plain_changes_need_no_copy(mirror, definition):
    mirror.execute(create_accounts(), create_accounts("unwanted"), "create table narrow (id int)")
    publish(mirror, definition)
    mirror.options["--exclude-tables"] = "public.unwanted"
    mirror.once()
    process = mirror.start()

    mirror.execute(create_accounts("later"), churn("unwanted", 1), "truncate accounts")
    mirror.execute("alter table narrow add note text", "insert into narrow values (1, 'one')")
    mirror.execute(churn("accounts", 1), churn("later", 1))

    mirror.wait_until_equal(process, "accounts", "later", "narrow")
    assert copied(process) == {"public.later"}
    assert ("public", "unwanted") not in mirror.lake.mirrors()


REFUSALS = {
    "actions": ("for table accounts with (publish = 'insert, update')", "delete"),
    "filter": ("for table accounts where (id > 5)", "row filter"),
    "columns": ("for table accounts (id, note)", "column list"),
    "root": ("for table events with (publish_via_partition_root)", "publish_via_partition_root"),
    "unlisted": ("for table accounts", "not in the publication"),
    "generated": ("for table doubled", "generated"),
}


@pytest.mark.parametrize(
    ("case", "postgres_version"),
    [("filter", 15), *(variant(case, 18) for case in REFUSALS)],
)
def test_the_hint_cures_a_publication_that_would_make_the_lake_wrong(mirror, case):
    definition, cause = REFUSALS[case]
    mirror.execute(create_accounts(), EVENTS)
    mirror.execute(
        "create table doubled (id int primary key, twice int generated always as (id * 2) stored)"
    )
    publish(mirror, definition)
    if case == "unlisted":
        mirror.options["--tables"] = "public.events"

    refusal = mirror.start("--once").expect_failure(2, cause, "run: ALTER PUBLICATION")

    assert mirror.database.slots() == []
    mirror.execute(refusal.records("error")[0].hint.partition("run: ")[2])
    mirror.once()
    (table,) = mirror.lake.mirrors()
    mirror.assert_equal(table)


def test_a_partition_that_is_not_published_leaves_its_table_behind(mirror):
    mirror.execute(create_accounts(), EVENTS)
    publish(mirror, "for table accounts, events_1")
    mirror.once()
    process = mirror.start()

    mirror.execute(NEW_PARTITION, churn("accounts", 1))

    marks = wait_for_state(mirror, process, "events", "behind")
    assert "events_2" in marks["walberg.cause"]
    mirror.wait_until_equal(process, "accounts")
    mirror.execute(marks["walberg.cure"].partition("run: ")[2])
    mirror.wait_until_equal(process)


@pytest.mark.variant
@pytest.mark.parametrize("postgres_version", [15, 18])
def test_the_publication_is_dropped_and_made_again(mirror):
    mirror.execute(create_accounts())
    publish(mirror, "for table accounts")
    mirror.once()
    mirror.execute(f"drop publication {PUBLICATION}", churn("accounts", 1))

    mirror.start("--once", "--on-gap", "copy").expect_failure(2, "no publication", "CREATE")
    assert mirror.lake.table("accounts").state == "streaming"

    mirror.execute(f"create publication {PUBLICATION} for table accounts")
    mirror.start("--once").expect_failure(3, "made again", "--on-gap copy")
    mirror.catch_up("--on-gap", "copy")
    mirror.execute(churn("accounts", 2))
    assert not copied(mirror.catch_up())


@pytest.mark.variant
def test_a_change_between_our_publications_and_a_given_one_is_a_gap(mirror):
    mirror.execute(create_accounts(), f"create publication {PUBLICATION} for all tables")
    mirror.once()

    for step, flags in enumerate([("--publication", NAME), ()], 1):
        mirror.execute(churn("accounts", step))
        mirror.start("--once", *flags).expect_failure(3, "--publication has changed")
        process = mirror.catch_up("--on-gap", "copy", *flags)
        assert bool(process.said("DROP PUBLICATION", "warn")) == bool(flags)


@pytest.mark.variant
def test_a_row_filter_leaves_just_its_table_behind_and_fewer_actions_stop_all(mirror):
    mirror.execute(create_accounts(), create_accounts("other"))
    publish(mirror, "for table accounts, other")
    process = mirror.start_streaming()
    before = mirror.rows("accounts")

    mirror.execute(alter("set table accounts where (id > 5), other"))
    mirror.execute(churn("accounts", 1), churn("other", 1))

    marks = wait_for_state(mirror, process, "accounts", "behind")
    mirror.wait_until_equal(process, "other")
    assert mirror.rows("accounts") == before
    mirror.execute(marks["walberg.cure"].partition("run: ")[2])
    mirror.wait_until_equal(process)

    mirror.execute(alter("set (publish = 'insert')"), churn("other", 2))
    process.expect_failure(2, "does not publish update, delete, truncate")
    mirror.execute(process.records("error")[0].hint.partition("run: ")[2])
    mirror.catch_up()


@pytest.mark.variant
def test_a_spell_as_a_partition_that_is_published_through_its_root_leads_to_a_copy(mirror):
    mirror.execute(create_accounts(), "create table whole (like accounts) partition by list (id)")
    publish(mirror, "for table accounts, whole with (publish_via_partition_root)")
    mirror.options["--tables"] = "public.accounts"
    mirror.once()

    mirror.execute(
        "alter table whole attach partition accounts default",
        churn("accounts", 1),
        "alter table whole detach partition accounts",
    )

    mirror.once()
    mirror.assert_equal("accounts")


@pytest.mark.variant
def test_a_table_left_out_of_one_run_is_copied_and_a_pattern_skips_the_unpublished(mirror):
    mirror.execute(create_accounts(), create_accounts("other"), create_accounts("private"))
    publish(mirror, "for table accounts, other")
    assert mirror.once("--tables", "public.*").said("private is left out: .* publication", "warn")

    mirror.execute(churn("accounts", 1), churn("other", 1))
    mirror.once("--tables", "public.other")

    assert copied(mirror.once()) == {"public.accounts"}
    mirror.assert_equal("accounts", "other")


@pytest.mark.variant
def test_the_name_is_put_into_the_encoding_of_the_database(new_mirror):
    mirror = new_mirror(encoding="LATIN1")
    mirror.execute(create_accounts())
    publish(mirror, "for all tables")
    mirror.once()
    mirror.execute(churn("accounts", 1))

    assert not copied(mirror.catch_up())
    mirror.start("--once", "--publication", "Ω").expect_failure(2, "encoding", "pg_publication")


@pytest.mark.variant
def test_a_first_start_that_ends_early_drops_its_slot_and_keeps_the_publication(mirror, proxy):
    mirror.execute(create_accounts())
    proxied = mirror.options["--source"].partition("@")[2]
    publish(mirror, "for table accounts")
    mirror.options["--source"] = mirror.options["--source"].partition("@")[0] + "@" + proxied
    proxy.hold(r"copy \(select")
    process = mirror.start()
    process.wait_until(proxy.is_holding, "the copy to begin")

    process.stop()

    proxy.release()
    mirror.database.wait_for_idle_slots()
    assert (mirror.database.slots(), mirror.database.publications()) == ([], [NAME])


@pytest.mark.variant
def test_a_second_process_stands_by_and_takes_over(mirror):
    mirror.execute(create_accounts())
    publish(mirror, "for all tables")
    first = mirror.start_streaming()
    second = mirror.start()
    second.wait_for_log("waiting as a standby")

    first.kill()
    mirror.execute(churn("accounts", 1))

    mirror.wait_until_equal(second)
    assert not copied(second)
