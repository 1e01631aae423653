"""InnoDB carries deletes and updates along foreign keys, and logs only the parent's."""

import pytest

from testbed.following import copies
from testbed.mysql import both_flavors, mysql_in_soak

FAMILY = """
    create table parents (id int primary key, note text);
    create table children (id int primary key, parent int,
        foreign key (parent) references parents (id) on delete cascade on update cascade);
    create table toys (id int primary key, child int,
        foreign key (child) references children (id) on delete set null);
    create table guests (id int primary key, parent int,
        foreign key (parent) references parents (id));
    insert into parents values (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
    insert into children values (10, 1), (20, 2), (30, 3);
    insert into toys values (100, 10), (200, 20);
    insert into guests values (1, 4)
"""


def copied(process):
    return sorted(label.split(".")[1] for label in copies(process))


@both_flavors
def test_a_cascade_is_found_at_set_up_and_reconciled(mirror):
    mirror.execute(FAMILY)
    warned = " ".join(record.message for record in mirror.catch_up().records("warn"))
    assert ".children" in warned and ".toys" in warned and ".guests" not in warned

    mirror.execute("update parents set note = 'new'; insert into children values (40, 4)")
    assert copied(mirror.catch_up()) == []

    mirror.execute("update parents set id = 5 where id = 3")
    assert copied(mirror.catch_up()) == ["children"]

    mirror.execute("delete from parents where id = 1")
    assert copied(mirror.catch_up()) == ["children", "toys"]
    assert mirror.rows("toys") == [(100, None), (200, 20)]


@pytest.mark.variant
@both_flavors
def test_the_tables_in_between_need_not_be_mirrored(mirror):
    mirror.execute(FAMILY)
    mirror.options["--tables"] = f"{mirror.database.name}.toys"
    mirror.once()
    mirror.execute("delete from parents where id = 2")
    mirror.once()
    assert mirror.rows("toys") == [(100, 10), (200, None)]

    mirror.execute("rename table parents to elders; delete from elders where id = 1")
    mirror.once()
    assert mirror.rows("toys") == [(100, None), (200, None)]


@mysql_in_soak
def test_a_key_is_not_doubled_before_the_copy_and_the_doubt_outlasts_a_kill(mirror):
    mirror.execute(
        """create table nodes (id int primary key, up int,
               foreign key (up) references nodes (id) on delete cascade)""",
        "insert into nodes values (1, null), (2, 1), (3, 2)",
    )
    # It rests for six intervals after a copy.
    process = mirror.start_streaming("--commit-interval", "1s")
    mirror.execute("delete from nodes where id = 1; insert into nodes values (2, null)")
    process.wait_until(lambda: (2, None) in mirror.rows("nodes"), "the new row")
    process.kill()
    assert mirror.rows("nodes") in ([(2, None), (3, 2)], [(2, None)])
    mirror.catch_up()


@pytest.mark.variant
@both_flavors
def test_a_cascade_that_is_declared_later_is_noticed(mirror):
    mirror.execute(
        "create table a (id int primary key); insert into a values (1), (2)",
        "create table b (id int primary key, a int); insert into b values (1, 1), (2, 2)",
        """create table c (id int primary key, b int,
               foreign key (b) references b (id) on delete cascade);
           insert into c values (1, 1), (2, 2)""",
    )
    process = mirror.start_streaming()
    mirror.execute("alter table b add foreign key (a) references a (id) on delete cascade")
    for id_ in (1, 2):
        mirror.execute(f"delete from a where id = {id_}")
        mirror.wait_until_equal(process)
    assert mirror.rows("c") == []
