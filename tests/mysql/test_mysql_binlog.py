"""Whatever a server may write to its binlog is applied, or stops the pipeline before it moves."""

import contextlib
import signal
import time
import uuid

import pymysql
import pytest

from testbed.change_logs import ChangeLog
from testbed.mysql import BY_OFFSET, both_flavors, only_mariadb, rotate_log
from testbed.variants import variant
from testbed.waiting import wait_until

TABLE = """create table t (id int primary key, note longtext, doc json);
           insert into t values (0, 'zero', '{"a": 1, "b": "a text that stays as it is"}')"""
CURE = "resync --all.*--on-gap copy"
MIB = 1 << 20

each_counting = pytest.mark.parametrize(
    ("flavor", "settings"),
    [("mysql", {}), ("mariadb", {}), variant("mysql", BY_OFFSET)],
    ids=["gtids", "mariadb", "offsets"],
)


def begin(mirror, *statements):
    mirror.execute(TABLE, *statements)
    mirror.once()
    return mirror


def insert(number, note="'x'"):
    return f"insert into t (id, note) values ({number}, {note})"


def in_session(mirror, *statements):
    """One that ends afterwards, and its settings with it."""
    with contextlib.closing(mirror.database.connect()) as session:
        session.execute("; ".join(statements))


def catch_up_without_copy(mirror):
    assert mirror.catch_up().said("^copying ") == []


def position(mirror):
    return mirror.lake.table("t").properties["walberg.position"]


def expect_gap(mirror, cause, cure=""):
    """The lake was current before the event, and so has no reason to change."""
    before = position(mirror), mirror.rows("t")
    mirror.execute(insert(99))
    for _ in range(2):
        mirror.start("--once").expect_failure(3, cause, f"{cure}.*{CURE}")
        assert (position(mirror), mirror.rows("t")) == before
    assert mirror.catch_up("--on-gap", "copy").said("^copying ")
    mirror.execute(insert(100))
    catch_up_without_copy(mirror)


def newest_file(server):
    return server.execute("show binary logs")[-1][0]


def events(server, file):
    """As (type, start, end)."""
    listed = server.execute(f"show binlog events in '{file}'")
    return [(kind, start, end) for _, start, kind, _, end, _ in listed]


def event_types(server, file):
    return {kind for kind, _, _ in events(server, file)}


@contextlib.contextmanager
def compressing(mirror):
    is_mariadb = mirror.server.is_mariadb
    setting = "global log_bin_compress" if is_mariadb else "binlog_transaction_compression"
    mirror.execute(f"set {setting} = on")
    try:
        yield
    finally:
        mirror.execute(f"set {setting} = off")


def prepare(mirror, name, *statements):
    """Returns the session, which may commit it."""
    session = mirror.database.connect()
    session.execute(
        f"xa start '{name}'; {'; '.join(statements)}; xa end '{name}'; xa prepare '{name}'"
    )
    return session


@each_counting
@pytest.mark.sanitize
def test_every_form_of_a_transaction_is_applied(new_mirror, shared_mysql, flavor, settings):
    mirror = new_mirror(server=shared_mysql(flavor, settings))
    server = mirror.server
    hidden = "unique (note)" if server.is_mariadb else "index ((small + 1))"
    begin(
        mirror,
        f"""create table shapes (born year, small tinyint, spot geometry, big bigint unsigned,
                note text charset latin1, code char(3) charset gbk, twice int as (small * 2),
                {hidden})""",
        "create table parts (id int primary key, n int) partition by hash (id) partitions 3",
    )
    quote = "binlog_annotate_row_events" if server.is_mariadb else "binlog_rows_query_log_events"
    mirror.execute(
        f"set {quote} = on",
        """insert into shapes (born, small, spot, big, note, code)
           values (2001, -1, point(1, 2), 18446744073709551615, 'é', '中')""",
        "update shapes set small = -2",
        "insert into parts values (1, 1), (2, 2); update parts set id = id + 4",
        f"begin; {insert(1)}; savepoint s; {insert(2)}; rollback to s; {insert(3)}; commit",
        "create trigger echo after insert on t for each row insert into parts values (-new.id, 0)",
        f"xa start 'one'; {insert(5)}; xa end 'one'; xa commit 'one' one phase",
    )
    dropped = prepare(mirror, "dropped", "insert into parts values (8, 8)")
    file = rotate_log(server)
    dropped.execute("xa rollback 'dropped'")
    with compressing(mirror):
        mirror.execute(
            insert(6, "repeat('six', 1000)"),
            "begin; update t set note = repeat('seven', 1000); delete from t where id = 1; commit",
            f"alter table t add extra int comment '{'long ' * 100}'",
            "update t set extra = id",
        )
        large = insert(7, "repeat('x', 1000)")
        mirror.execute(f"xa start 'z'; {large}; xa end 'z'; xa prepare 'z'; xa commit 'z'")
    compressed = (
        {"Query_compressed", "Write_rows_compressed_v1", "Update_rows_compressed_v1"}
        if server.is_mariadb
        else {"Transaction_payload"}
    )
    assert event_types(server, file) >= {"XA_prepare", *compressed}
    catch_up_without_copy(mirror)


@pytest.mark.variant
@each_counting
def test_files_may_differ_in_checksums_and_end_in_a_stop(new_mirror, settings):
    mirror = begin(new_mirror(settings=settings))
    server = mirror.server
    mirror.execute(insert(1), "set global binlog_checksum = none", insert(2))
    catch_up_without_copy(mirror)
    mirror.execute(insert(3), "flush binary logs", insert(4))
    prepare(mirror, "kept", insert(5)).close()
    file = newest_file(server)
    server.stop()
    server.start()
    mirror.database.move_to(server)
    mirror.execute("xa commit 'kept'", insert(6))
    assert "Stop" in event_types(server, file)
    catch_up_without_copy(mirror)


@pytest.mark.parametrize(
    ("flavor", "setting", "cause"),
    [
        variant("mysql", "binlog_row_value_options = partial_json", "binlog_row_value_options"),
        ("mariadb", "binlog_row_image = minimal", "binlog_row_image"),
        variant("mysql", "binlog_row_image = minimal", "binlog_row_image"),
        variant("mysql", "binlog_row_image = noblob", "binlog_row_image"),
        variant("mysql", "binlog_format = statement", "binlog_format"),
        variant("mariadb", "binlog_format = statement", "binlog_format"),
        variant("mariadb", "binlog_format = mixed", "binlog_format"),
    ],
)
def test_one_session_that_logs_too_little_stops_the_pipeline(mirror, setting, cause):
    begin(mirror)
    in_session(mirror, f"set {setting}", "update t set doc = json_set(doc, '$.a', 2)")
    expect_gap(mirror, "binlog|statement", cause)


@pytest.mark.variant
@both_flavors
def test_rows_that_cannot_be_read_do_no_harm_in_other_tables(private_mirror):
    mirror = begin(private_mirror, "create database other; create table other.t like t")
    mirror.execute(
        "set global binlog_row_metadata = minimal; insert into other.t select * from t",
        "set global binlog_row_metadata = full",
    )
    in_session(
        mirror,
        "begin; set binlog_row_image = minimal; update other.t set note = 'less'",
        f"set binlog_row_image = full; {insert(1)}; commit",
    )
    catch_up_without_copy(mirror)

    mirror.execute(
        f"set global binlog_row_metadata = minimal; {insert(2)}",
        "set global binlog_row_metadata = full",
    )
    expect_gap(mirror, "without the names of their columns", "binlog_row_metadata = FULL")


@pytest.mark.variant
@both_flavors
def test_load_data_is_applied_only_as_rows(new_mirror, tmp_path):
    mirror = begin(new_mirror(settings={"secure-file-priv": str(tmp_path)}))
    load = f"load data infile '{tmp_path}/rows' into table t (id, note)"
    (tmp_path / "rows").write_text("1\tone\n2\ttwo\n")
    mirror.execute(load)
    catch_up_without_copy(mirror)

    (tmp_path / "rows").write_text("3\tthree\n")
    in_session(mirror, "set binlog_format = statement", load)
    expect_gap(mirror, "LOAD DATA", "binlog_format")


@pytest.mark.variant
@both_flavors
def test_an_incident_is_a_gap(new_mirror):
    small = {"max-binlog-stmt-cache-size": 4096, "binlog-stmt-cache-size": 4096}
    mirror = begin(
        new_mirror(settings=small),
        "create database other; create table other.plain (note longtext) engine = myisam",
    )
    file = newest_file(mirror.server)
    with pytest.raises(pymysql.MySQLError, match="max_binlog_stmt_cache_size"):
        mirror.execute("insert into other.plain values (repeat('a', 50000)), (repeat('b', 50000))")
    assert "Incident" in event_types(mirror.server, file)
    expect_gap(mirror, "changes are missing")


@pytest.mark.variant
def test_gtids_with_holes_and_tags_are_resumed_from(private_mirror):
    mirror = private_mirror
    mirror.options["--mode"] = "both"
    begin(mirror)
    other = uuid.uuid4()

    def commit_as(gtid, statement):
        in_session(mirror, f"set gtid_next = '{gtid}'", f"begin; {statement}; commit")

    commit_as(f"{other}:5", insert(1))
    commit_as(f"{other}:Blue:{2**62}", insert(2))
    commit_as("automatic:green", insert(3))
    commit_as(f"{other}:9", "do 0")
    in_session(mirror, "set original_commit_timestamp = 1234567890123456", insert(4))
    catch_up_without_copy(mirror)
    assert position(mirror) == mirror.database.value("select @@gtid_executed").replace("\n", "")

    commit_as(f"{other}:3", insert(5))
    commit_as(f"{other}:blue:1", insert(6))
    catch_up_without_copy(mirror)
    entries = ChangeLog(mirror, "t").entries[1:]
    assert [entry["id"] for entry in entries] == [1, 2, 3, 4, 5, 6]
    assert [entries[at]["_txid"] for at in (0, 1, 2, 4, 5)] == [5, 2**62, 1, 3, 1]
    assert entries[1]["_position"] == f"{other}:blue:{2**62}"
    assert entries[3]["_commit_time"] == 1234567890123456


@only_mariadb
def test_domains_go_side_by_side_but_none_may_fall(private_mirror):
    mirror = begin(private_mirror)
    in_session(mirror, "set gtid_domain_id = 7, gtid_seq_no = 50", insert(1))
    mirror.execute(insert(2))
    catch_up_without_copy(mirror)
    assert position(mirror) == mirror.database.value("select @@gtid_binlog_pos")

    in_session(mirror, "set gtid_domain_id = 7, server_id = 2, gtid_seq_no = 40", insert(3))
    in_session(mirror, "set gtid_domain_id = 7, gtid_seq_no = 60", insert(4))
    expect_gap(mirror, "7-2-40 comes after a later one", "gtid_strict_mode")


@pytest.mark.variant
@only_mariadb
def test_an_alter_in_two_phases_counts_once_and_only_if_it_succeeds(mirror):
    begin(mirror, insert(1))
    mirror.execute("set binlog_alter_two_phase = on", "alter table t add a int", insert(2))
    with pytest.raises(pymysql.IntegrityError):
        mirror.execute("alter table t add b int, add unique (note(1))")
    mirror.execute("update t set a = id")
    catch_up_without_copy(mirror)


@pytest.mark.variant
@both_flavors
def test_create_table_as_select_gives_its_rows(mirror):
    begin(mirror, insert(1))
    process = mirror.start_streaming()
    mirror.execute("create table made (primary key (id)) as select id, note from t", insert(2))
    mirror.wait_until_equal(process)
    assert len(mirror.rows("made")) == 2


@pytest.mark.variant
@pytest.mark.parametrize(("flavor", "settings"), [("mariadb", {}), ("mysql", BY_OFFSET)])
@pytest.mark.parametrize("ending", ["rollback", "rollback to s; commit"])
def test_rows_that_were_logged_and_rolled_back_do_not_stay(new_mirror, settings, ending):
    mirror = begin(
        new_mirror(settings=settings),
        "create database other; create table other.plain (n int) engine = myisam",
    )
    mirror.execute(
        f"""begin; {insert(1)}; savepoint s; {insert(2)}; insert into other.plain values (1);
            create temporary table scratch (n int); {ending}""",
        insert(3),
    )
    mirror.catch_up()
    assert 2 not in [row[0] for row in mirror.rows("t")]


@pytest.mark.variant
@each_counting
def test_xa_counts_at_its_commit_even_after_a_restart(new_mirror, settings):
    mirror = begin(new_mirror(settings=settings))
    server = mirror.server
    process = mirror.start_streaming()
    large = prepare(mirror, "large", *(insert(n, f"repeat('x', {MIB})") for n in range(10, 20)))
    purged = prepare(mirror, "purged", insert(2))
    mirror.execute(insert(1))
    mirror.wait_until_equal(process)
    assert len(mirror.rows("t")) == 2
    large.execute("xa commit 'large'; delete from t where id > 10")
    mirror.wait_until_equal(process)
    assert process.stop().said("^copying ") == []

    kept = rotate_log(server)
    early = prepare(mirror, "early", insert(3))
    rotate_log(server)
    prepare(mirror, "again", insert(4)).execute("xa rollback 'again'")
    again = prepare(mirror, "again", insert(5))
    other = prepare(mirror, "other", insert(6))
    mirror.execute(insert(7))
    catch_up_without_copy(mirror)
    fresh = prepare(mirror, "fresh", insert(8))
    again.execute("xa commit 'again'")
    rotate_log(server)
    for session, name in ((early, "early"), (fresh, "fresh"), (other, "other")):
        session.execute(f"xa commit '{name}'")
    catch_up_without_copy(mirror)
    assert [row[0] for row in mirror.rows("t")] == [0, 1, 3, 5, 6, 7, 8, 10]

    purge = f"purge binary logs to '{kept}'; show binary logs"
    wait_until(lambda: server.execute(purge)[0][0] == kept, "the first file to be purged")
    purged.execute("xa commit 'purged'")
    assert mirror.catch_up().said("XA transaction")


@pytest.mark.variant
@both_flavors
def test_events_larger_than_a_packet(private_mirror):
    mirror = begin(private_mirror)
    server = mirror.server
    mirror.execute(insert(1, f"repeat('x', {MIB})"))
    kind, start, end = events(server, newest_file(server))[-2]
    assert kind.startswith("Write_rows")
    # With the packet's own first byte, this one fills a packet exactly, and an empty one follows.
    exact = (1 << 24) - 2 - (end - start - MIB)
    mirror.execute(
        insert(2, f"repeat('y', {exact})"), "update t set note = concat(note, 'z') where id = 2"
    )
    with compressing(mirror):
        mirror.execute(insert(3, f"repeat('abc', {6 * MIB})"))
    catch_up_without_copy(mirror)


@pytest.mark.variant
@each_counting
def test_a_transaction_that_a_crash_cut_off_does_not_count(new_mirror, settings):
    mirror = begin(new_mirror(settings=settings))
    server = mirror.server
    file = newest_file(server)
    mirror.execute(insert(1))
    kind, commit_start, _ = events(server, file)[-1]
    assert kind == "Xid"
    # The row goes from the table and the commit from the log, as if that had never been written.
    in_session(mirror, "set sql_log_bin = off", "delete from t where id = 1")
    server.kill()
    with (server.data_dir / file).open("r+b") as log:
        log.truncate(commit_start)
    server.start()
    mirror.database.move_to(server)
    mirror.execute(insert(2))
    mirror.catch_up("--on-gap", "copy")
    assert [row[0] for row in mirror.rows("t")] == [0, 2]


@pytest.mark.variant
@each_counting
def test_a_damaged_file_is_a_gap(new_mirror, settings):
    mirror = begin(new_mirror(settings=settings))
    file = mirror.server.data_dir / newest_file(mirror.server)
    mirror.execute(insert(1, "'the right text'"))
    rotate_log(mirror.server)
    with file.open("r+b") as log:
        log.seek(file.read_bytes().rindex(b"right"))
        log.write(b"wrong")
    expect_gap(mirror, "file is damaged.*checksum")


@pytest.mark.variant
@both_flavors
def test_two_pipelines_read_one_server_side_by_side(new_mirror):
    mirrors = [new_mirror(), new_mirror()]
    for mirror in mirrors:
        mirror.execute(TABLE)
    processes = [mirror.start_streaming() for mirror in mirrors]
    for mirror, process in zip(mirrors, processes, strict=True):
        mirror.execute(insert(1))
        mirror.wait_until_equal(process)
    assert [process.stop().records("warn") for process in processes] == [[], []]


@pytest.mark.soak
@both_flavors
def test_a_minute_in_which_we_did_not_read_is_not_silence(mirror):
    begin(mirror)
    process = mirror.start_streaming()
    time.sleep(1.5)
    process.send(signal.SIGSTOP)
    time.sleep(65)
    process.send(signal.SIGCONT)
    mirror.execute(insert(1))
    mirror.wait_until_equal(process)
    assert process.stop().said("sent nothing") == []


@pytest.mark.soak
@only_mariadb
def test_a_silent_binlog_is_asked_for_again(mirror, proxy):
    begin(mirror)
    process = mirror.start_streaming()
    proxy.hold(r"^...\x00\x12....\x00\x00")  # the request for a dump that does not end
    proxy.cut()
    process.wait_until(lambda: process.said("sent nothing of the binlog"), "silence", timeout=80)
    proxy.release()
    mirror.execute(insert(1))
    mirror.wait_until_equal(process)


@pytest.mark.soak
def test_a_file_may_be_larger_than_its_offsets_can_say(new_mirror):
    mirror = new_mirror(settings=BY_OFFSET)
    begin(mirror, "create database other; create table other.void (b longblob) engine = blackhole")
    file = newest_file(mirror.server)
    ballast = f"insert into other.void values (repeat('x', {32 * MIB}));"
    mirror.execute(f"begin; {insert(1)}; {ballast * 129} {insert(2)}; commit", insert(3))
    assert (mirror.server.data_dir / file).stat().st_size > 1 << 32
    catch_up_without_copy(mirror)
    newest, size, *_ = mirror.server.execute("show binary logs")[-1]
    assert position(mirror) == f"{newest}:{size}"
