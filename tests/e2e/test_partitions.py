"""A partitioned table is one lake table, equal to the parent."""

import pytest

from testbed.following import copies, wait_for_state
from testbed.servers import other_versions_in_soak
from testbed.workloads import RANDOM_TEXT_FUNCTION

pytestmark = pytest.mark.sanitize

# One leaf has its columns in another order and a dropped one, and one is partitioned in turn.
EVENTS = """
    create table events (id int, region int, v text, primary key (id, region))
        partition by list (region);
    create table events_1 partition of events for values in (1);
    create table events_2 (v text, gone int, region int not null, id int not null);
    alter table events_2 drop gone;
    alter table events attach partition events_2 for values in (2);
    create table events_rest partition of events default partition by hash (id);
    create table events_even partition of events_rest for values with (modulus 2, remainder 0);
    create table events_odd partition of events_rest for values with (modulus 2, remainder 1);
    insert into events select id, id % 4, 'copied' from generate_series(1, 40) id
"""
KEYS_ON_LEAVES = """
    create table events (id int not null, region int, v text) partition by list (region);
    create table events_1 partition of events (primary key (id)) for values in (1);
    create table events_2 partition of events (primary key (id)) for values in (2)
"""


@other_versions_in_soak
def test_changes_in_every_leaf_reach_the_one_table(mirror):
    mirror.execute(EVENTS)
    mirror.catch_up()

    mirror.execute(
        "insert into events select id, id % 4, 'streamed' from generate_series(41, 60) id",
        "insert into events_2 values ('direct', 2, 100)",
        "update events set v = 'updated' where id % 3 = 0",
        "delete from events where id % 5 = 0 and id < 100",
    )

    mirror.catch_up()
    assert list(mirror.lake.mirrors()) == [("public", "events")]


@other_versions_in_soak
def test_rows_move_between_partitions_with_their_large_values(mirror):
    mirror.execute(EVENTS, RANDOM_TEXT_FUNCTION, "update events set v = random_text(9000)")
    mirror.once()

    mirror.execute("update events set region = (region + 1) % 4", "update events set id = -id")

    mirror.catch_up()


@other_versions_in_soak
def test_truncating_the_root_empties_the_table(mirror):
    mirror.execute(EVENTS)
    mirror.once()

    mirror.execute("truncate events; insert into events values (1, 2, 'after')")

    mirror.catch_up()
    assert mirror.rows("events") == [(1, 2, "after")]


@pytest.mark.parametrize("part", ["events_1", "events_rest"])
def test_truncating_part_of_the_table_is_answered_with_a_copy(mirror, part):
    mirror.execute(EVENTS)
    mirror.once()

    mirror.execute(f"truncate {part}")

    assert copies(mirror.catch_up()) == {"public.events": ["whole"]}


def test_leaves_with_keys_of_their_own_are_mirrored_apart(mirror):
    mirror.execute(
        KEYS_ON_LEAVES, "insert into events values (1, 1, 'a'), (1, 2, 'b'), (2, 2, 'c')"
    )
    mirror.once()

    mirror.execute("delete from events where region = 1", "update events set v = 'd' where id = 2")
    mirror.once()

    assert set(mirror.lake.mirrors()) == {("public", "events_1"), ("public", "events_2")}
    mirror.assert_equal("events_1", "events_2")


def test_a_new_leaf_with_a_key_of_its_own_is_a_new_table(mirror):
    mirror.execute(KEYS_ON_LEAVES)
    process = mirror.start()
    wait_for_state(mirror, process, "events_1", "streaming")

    mirror.execute(
        "create table events_3 partition of events (primary key (id)) for values in (3)",
        "insert into events values (1, 1, 'a'), (1, 3, 'b')",
    )

    mirror.wait_until_equal(process, "events_1", "events_3")


def test_leaves_are_mirrored_as_one_once_their_parent_has_a_key(mirror):
    mirror.execute(KEYS_ON_LEAVES, "insert into events values (1, 1, 'a'), (1, 2, 'b')")
    mirror.once()

    mirror.execute(
        """alter table events_1 drop constraint events_1_pkey;
           alter table events_2 drop constraint events_2_pkey;
           alter table events add primary key (id, region)"""
    )

    mirror.catch_up()
    assert mirror.lake.table("events_1").state == mirror.lake.table("events_2").state == "retired"
    mirror.execute("update events set v = 'c'")
    assert copies(mirror.catch_up()) == {}


def test_the_key_option_vouches_for_the_leaves_keys(mirror):
    mirror.configure({"table-options": {"public.events": {"key": ["id"]}}})
    mirror.execute(
        KEYS_ON_LEAVES, "insert into events values (1, 1, 'a'), (2, 2, 'b'), (3, 2, 'c')"
    )
    mirror.catch_up()

    mirror.execute("update events set region = 2 where id = 1", "delete from events where id = 2")

    mirror.catch_up()
    assert list(mirror.lake.mirrors()) == [("public", "events")]


def test_a_leaf_with_full_identity_beside_leaves_with_the_key(mirror):
    mirror.execute(EVENTS, "alter table events_2 replica identity full")
    mirror.once()

    mirror.execute("update events set v = 'updated'", "delete from events where id < 10")

    mirror.catch_up()


def test_a_partitioned_table_without_any_key(mirror):
    mirror.execute(
        "create table t (id int, v text) partition by range (id)",
        "create table t_low partition of t for values from (0) to (10)",
        "create table t_high partition of t default",
        "insert into t values (1, 'a'), (1, 'a'), (11, 'b')",
    )
    mirror.once()

    mirror.execute("insert into t values (1, 'a'), (12, 'c')")

    mirror.catch_up()
    assert mirror.database.execute("update t set v = 'allowed'").rowcount == 5


def test_a_partitioned_table_without_partitions(mirror):
    mirror.execute("create table t (id int primary key) partition by range (id)")

    mirror.catch_up()

    assert mirror.rows("t") == []
