"""--partition and --sort: what is refused, and how they follow the options and the source."""

import pytest

from testbed.following import copies, settle, wait_for_state
from testbed.variants import variant

ORDERS = """
    create table orders (id int primary key, at timestamptz, region text, total int, tags int[]);
    insert into orders select id, timestamptz '2026-01-01Z' + id * interval '7 h', 'r' || id % 3, id
    from generate_series(1, 12) id
"""
CHANGE = "update orders set total = total + 1 where id % 2 = 0; delete from orders where total = 5"
SLIPS = [
    (("--partition", "public.orders=days(att)"), '"att" is not one of its', 'mean "at"'),
    (("--sort", "public.orders=Region"), "`sort` of public.orders", 'mean "region"'),
    (("--partition", "public.orders=days(total)"), "day does not fit .* int", "a date or"),
    (("--partition", "*=truncate(at,2)"), "truncate does not fit", "a string"),
    (("--sort", "public.orders=tags"), "list<int>", "but a list"),
    (("--partition", "public.order=region"), "matches no mirrored table", "mean public.orders"),
    (("--partition", "*=regoin"), 'no table of \\* has .* "regoin"', 'mean "region"'),
    (("--partition", "public.orders=days(at),hours(at)"), "both day and hour", "finer"),
    (("--partition", "*=region", "--deletes", "equality"), "no part of its key", "another kind"),
    (("--partition", "*=days(_commit_time),att", "--mode", "append"), '"att"', 'mean "at"'),
    (("--partition", "*=days(_commit_time)", "--mode", "both"), "no table", "changes-partition"),
]


def test_a_slip_is_refused_before_anything_is_made(mirror):
    mirror.execute(ORDERS)

    for flags, cause, cure in SLIPS:
        mirror.start(*flags).expect_failure(2, cause, cure)

    mirror.assert_source_untouched()
    assert mirror.lake.files() == []


@pytest.mark.variant
def test_partitions_in_which_a_reader_would_miss_rows_are_refused(mirror):
    mirror.execute("create table t (id uuid primary key, ratio float8, small numeric(2,0))")
    mirror.configure({"table-options": {"public.t": {"types": {"id": "uuid"}}}})

    for term, cause in [
        ("id", "uuid in the lake, and PyIceberg"),
        ("bucket(id,4)", "uuid in the lake, and DuckDB"),
        ("ratio", "is a double"),
        ("truncate(small,70)", "out of its type"),
    ]:
        mirror.start("--partition", f"*={term}").expect_failure(2, cause)

    process = mirror.once("--partition", "*=truncate(small,10)", "--sort", "*=ratio,id")
    assert process.said("DuckDB", "warn")


def test_a_changed_option_evolves_the_table_with_no_copy(mirror, duckdb, pyiceberg):
    mirror.execute(ORDERS)
    mirror.once()
    assert mirror.lake.table("orders").order == ["identity(id) asc nulls-first"]
    files = mirror.lake.files()
    mirror.start("--partition", "public.orders=att").expect_failure(2, "att")
    assert mirror.lake.files() == files
    flags = ("--partition", "public.orders=days(at),bucket(2,id)", "--sort", "*=total desc")

    process = mirror.once(*flags)

    table = mirror.lake.table("orders")
    assert table.partitioning == ["day(at)", "bucket[2](id)"]
    assert table.order == ["identity(total) desc nulls-last"]
    assert process.said(r"arranged anew: .* day\(at\),bucket\(id,2\), sort total desc")
    assert not copies(process)
    assert not mirror.once(*flags).said("arranged anew")
    for later in (flags, ("--partition", "*=region"), ("--sort", "*=none")):
        mirror.execute(CHANGE)
        assert not copies(mirror.once(*later))
        mirror.assert_equal(readers=[duckdb, pyiceberg])
    table = mirror.lake.table("orders")
    assert (table.partitioning, table.order) == ([], [])


def test_a_setting_follows_its_column_through_a_rename(mirror):
    mirror.execute(ORDERS)
    flags = ("--partition", "public.orders=region", "--sort", "public.orders=total")
    mirror.once(*flags)
    mirror.execute(CHANGE, "alter table orders rename region to area")
    mirror.execute("alter table orders add region int; alter table orders rename total to amount")

    for other_flags in (("--tables", "*"), ()):
        assert not copies(mirror.catch_up(*flags, *other_flags))
        table = mirror.lake.table("orders")
        assert table.partitioning == ["identity(area)"]
        assert table.order == ["identity(amount) asc nulls-first"]
    mirror.resync("--table", "public.orders").expect_success()
    assert mirror.lake.table("orders").partitioning == ["identity(area)"]


@pytest.mark.variant
def test_a_setting_may_name_a_column_that_the_stream_has_yet_to_reach(mirror):
    mirror.execute(ORDERS)
    mirror.once()
    mirror.execute(CHANGE, "alter table orders add kind text", "update orders set kind = region")

    process = mirror.catch_up("--partition", "public.orders=kind")

    assert mirror.lake.table("orders").partitioning == ["identity(kind)"]
    assert not copies(process)


@pytest.mark.parametrize(
    ("flag", "change", "cause"),
    [
        ("--partition", "drop at", '"at" is not one of'),
        variant("--partition", "alter at type text", "day does not fit"),
        variant("--sort", "drop at", "`sort` of public.orders"),
    ],
)
def test_a_table_that_no_longer_fits_keeps_its_rows(mirror, flag, change, cause):
    mirror.execute(ORDERS, "create table other (id int primary key)")
    flags = (flag, "public.orders=days(at)")
    process = mirror.start_streaming(*flags)
    rows = mirror.rows("orders")

    mirror.execute(f"alter table orders {change}; {CHANGE}", "insert into other values (1)")

    process.wait_until(
        lambda: cause in mirror.lake.table("orders").properties.get("walberg.cause", ""), "a mark"
    )
    mirror.wait_until_equal(process, "other")
    process.stop()
    mirror.execute("insert into other values (2)")
    mirror.start("--once", *flags).expect_failure(2, cause, "or none")
    mirror.assert_equal("other")
    assert mirror.lake.table("orders").state == "behind"
    assert mirror.rows("orders") == rows
    mirror.catch_up(flag, "public.orders=region")


@pytest.mark.variant
@pytest.mark.parametrize(
    ("later", "change", "partitioning"),
    [
        ("*=bucket(id,2)", "drop region", ["bucket[2](id)"]),
        ("*=region,total", "drop region", ["identity(total)"]),
        ("public.orders=region", "drop region, add region text", ["identity(region)"]),
        ("public.orders=region", "alter region type int using id % 2", ["identity(region)"]),
    ],
)
def test_losing_a_column_that_files_are_partitioned_by_takes_a_copy(
    mirror, all_readers, later, change, partitioning
):
    mirror.execute(ORDERS)
    mirror.once("--partition", "*=region")
    process = mirror.start_streaming("--partition", later)

    mirror.execute(CHANGE, f"alter table orders {change}", CHANGE)
    settle(mirror, process)
    process.stop()

    assert copies(process)["public.orders"] == ["whole"]
    assert mirror.lake.table("orders").partitioning == partitioning
    mirror.assert_equal("orders", readers=all_readers)


@pytest.mark.variant
def test_a_partition_column_may_be_widened(mirror, all_readers):
    mirror.execute(ORDERS, "alter table orders add amount numeric(5,1) default 1.5")
    mirror.options["--partition"] = "*=truncate(total,5),bucket(id,2),amount"
    mirror.once()
    mirror.execute("alter table orders alter amount type numeric(30,1)", CHANGE)

    assert not copies(mirror.once())

    mirror.assert_equal(readers=all_readers)


@pytest.mark.variant
def test_a_later_table_that_does_not_fit_is_set_back_alone(mirror):
    mirror.execute(ORDERS)
    process = mirror.start_streaming("--partition", "*=days(at)")

    mirror.execute("create table odd (id int primary key, at text); insert into odd values (1)")
    mirror.execute("create table plain (id int primary key); insert into plain values (1)", CHANGE)

    process.wait_for_log("public.odd is behind.*day does not fit")
    mirror.wait_until_equal(process, "orders", "plain")
    assert mirror.lake.table("plain").partitioning == []
    mirror.execute("alter table odd alter at type date using null")
    assert wait_for_state(mirror, process, "odd", "streaming").partitioning == ["day(at)"]


@pytest.mark.variant
def test_a_dropped_table_does_not_keep_the_same_options_from_starting(mirror):
    mirror.execute(ORDERS, "create table other (id int primary key)")
    mirror.options["--partition"] = "public.orders=region"
    mirror.once()
    mirror.execute("drop table orders", "insert into other values (1)")

    assert mirror.catch_up().said("public.orders, which matches no mirrored table", "warn")


@pytest.mark.variant
def test_maintain_moves_earlier_rows_to_the_new_partitions(mirror, all_readers, pyiceberg):
    mirror.execute(ORDERS)
    mirror.once("--partition", "*=days(at)")
    mirror.once("--partition", "*=region")

    mirror.maintain().expect_success()

    tasks = pyiceberg.open(mirror.lake.table("orders")).scan().plan_files()
    assert sorted(task.file.partition[0] for task in tasks) == ["r0", "r1", "r2"]
    mirror.assert_equal(readers=all_readers)
