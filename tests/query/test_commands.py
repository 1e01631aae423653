"""walberg query, sync --query-addr and user add, as a user starts them."""

import os
import pty
import signal
import subprocess
import termios

import psycopg
import pytest

from testbed.query_server import QueryServer, connect, run_on_lake, serve, sync_and_serve
from testbed.terminal import read_until

pytestmark = pytest.mark.sanitize

SCHEMA = "create table t(id int primary key, note text); insert into t values (1, 'a,b')"


def test_one_statement_with_the_configuration_of_sync(twins, tmp_path):
    config = tmp_path / "all.yaml"
    config.write_text("source: ${file:/absent}\ncommit-interval: 1s\nquery-addr: 127.0.0.1:0\n")
    sql = "-- a comment first\nselect *, $${1}$$ as kept from t"

    process = run_on_lake(
        twins.mirror, "query", "--config", config, "-c", sql, "--csv",
        environment={"WALBERG_JOBS": "not looked at"},
    )  # fmt: skip

    assert process.expect_success().stdout == 'id,note,kept\n1,"a,b",{1}\n'
    assert not process.said("serving")


def test_a_statement_that_fails(twins):
    process = run_on_lake(twins.mirror, "query", "-c", "select * from absent")

    assert process.wait() == 1
    assert process.said('relation "absent" does not exist', "error")


@pytest.mark.parametrize(
    "flags", ["query -c select", "query --query-addr 127.0.0.1:0", "snapshots --table a.b"]
)
def test_a_warehouse_that_does_not_exist(mirror, flags):
    absent = mirror.folder / "absent"

    process = run_on_lake(mirror, *flags.split(), "--warehouse", absent)

    process.expect_failure(1, "warehouse .* does not exist", "--warehouse")
    assert not absent.exists()


def test_reading_changes_nothing_in_the_lake(twins):
    def files():
        lake = twins.mirror.folder / "lake"
        return {path: path.stat().st_mtime_ns for path in (lake, *lake.rglob("*"))}

    before = files()
    run_on_lake(twins.mirror, "query", "-c", "select * from t, pg_class").expect_success()

    assert files() == before


@pytest.mark.threads
def test_sync_serves_from_its_start_and_so_does_its_standby(mirror):
    mirror.execute(SCHEMA)
    first = sync_and_serve(mirror)
    standby = QueryServer(mirror.start("--query-addr", "127.0.0.1:0"))
    standby.process.wait_for_log("standby")

    mirror.execute("insert into t values (2)")

    for server in standby, first:
        with server.connect() as connection:
            server.process.wait_until(
                lambda c=connection: c.execute("select 1 from t where id = 2").fetchall(), "the row"
            )
            server.process.stop()


def test_sync_leaves_the_source_alone_if_it_cannot_listen(server, mirror):
    mirror.execute(SCHEMA)

    process = mirror.start("--query-addr", f"127.0.0.1:{server.port}")

    process.expect_failure(1, "--query-addr .* in use", "free")
    mirror.assert_source_untouched()


@pytest.fixture
def users(tmp_path):
    return tmp_path / "users"


@pytest.fixture
def user_add(build_dir, users):
    return [build_dir / "walberg", "user", "add", "ann", "--query-users", users]


def test_a_user_from_a_pipe_can_connect(twins, user_add, users):
    for line in b"old\n", "né w \r\nignored\n".encode():
        said = subprocess.run(user_add, input=line, capture_output=True, check=True)
    server = serve(twins.mirror, "--query-users", users)

    connect(server.url("ann"), password="né w ").close()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        connect(server.url("ann"), password="old")
    assert b"changed the password of ann" in said.stderr
    server.process.stop()


@pytest.mark.parametrize(
    ("line", "cause"),
    [(b"", b"is empty"), (b"a\0b\n", b"NUL"), (b"x" * 1025, b"too long")],
    ids=range(3),
)
def test_a_password_that_cannot_be_used(user_add, users, line, cause):
    result = subprocess.run(user_add, input=line, capture_output=True, check=False)

    assert (result.returncode, cause in result.stderr, users.exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("again", "status"), [("hunter2", 0), ("other", 1), (None, -signal.SIGINT)]
)
def test_a_terminal_shows_no_password_and_gets_its_echo_back(user_add, users, again, status):
    terminal, other_end = pty.openpty()
    with subprocess.Popen(user_add, stdin=other_end, stderr=other_end) as process:
        read_until(terminal, "Password: ")
        os.write(terminal, b"hunter2\n")
        shown = read_until(terminal, "Again: ")
        if again is None:
            process.send_signal(signal.SIGINT)
        else:
            os.write(terminal, f"{again}\n".encode())

    assert (process.returncode, users.exists()) == (status, status == 0)
    assert "hunter2" not in shown
    assert termios.tcgetattr(other_end)[3] & termios.ECHO
    os.close(terminal)
    os.close(other_end)
