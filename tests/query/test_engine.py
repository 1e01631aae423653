"""The workers that run queries: their limits, their end, and what they may not do.

Most tests give DuckDB's own SQL to tests/programs/query/engine_shell.c, since no client can.
"""

import contextlib
import ctypes
import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from testbed.query_server import ask, serve
from testbed.waiting import wait_until

MEMORY_MIB = 64
ENDLESS = "select sum(hash(i)) from range(1e15::bigint) t(i)"
# One call, in which DuckDB does not look for an interrupt.
DEAF = "select levenshtein(repeat('a', 1000000), repeat('b', 1000000))"
SPILLING = "select md5(i::varchar) m from range(2000000) t(i) order by m"


def workers_of(process_id):
    tasks = Path(f"/proc/{process_id}/task").iterdir()
    found = []
    for task in tasks:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, (task / "children").read_text().split())
    return found


def status_of(process_id):
    """The fields after its name. None if it has ended."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        fields = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
        return None if fields[0] == "Z" else fields
    return None


def wait_until_busy(worker):
    def ticks():
        return int(status_of(worker)[11])

    before = ticks()
    wait_until(lambda: ticks() > before + 2, "the worker to run the query")


class Shell:
    def __init__(self, program, scratch, idle_ms=0):
        self.scratch = scratch
        self.process = subprocess.Popen(
            [program, str(MEMORY_MIB), scratch, str(idle_ms)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"AWS_SECRET_ACCESS_KEY": "made-up"},
        )
        assert self.rows("select 1") == [["1"]]

    def send(self, sql, **details):
        print(json.dumps({"sql": sql, **details}), file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, sql, **details):
        self.send(sql, **details)
        return self.receive()

    def rows(self, sql, **details):
        answer = self.ask(sql, **details)
        assert not answer["state"], answer
        return answer["rows"]

    def workers(self):
        return workers_of(self.process.pid)

    def warm_worker(self):
        assert self.rows("select 1") == [["1"]]
        [worker] = self.workers()
        return worker

    def spilled(self):
        return [name for _, _, names in os.walk(self.scratch) for name in names]

    def close(self):
        self.process.communicate()


@pytest.fixture
def open_shell(build_dir, tmp_path):
    def make(**options):
        shell = Shell(build_dir / "tests/engine_shell", tmp_path / "scratch", **options)
        return stack.enter_context(contextlib.closing(shell))

    with contextlib.ExitStack() as stack:
        yield make


@pytest.fixture(scope="module")
def shell(build_dir, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    with contextlib.closing(Shell(build_dir / "tests/engine_shell", scratch)) as shell:
        yield shell
    assert shell.process.returncode == 0
    assert list(scratch.iterdir()) == []


def test_a_worker_has_nothing_of_ours(shell):
    folder = Path(f"/proc/{shell.warm_worker()}")
    assert b"made-up" not in (folder / "environ").read_bytes()
    assert not any("pipe:" in os.readlink(link) for link in (folder / "fd").iterdir())
    assert (folder / "oom_score_adj").read_text() == "1000\n"
    assert os.getpriority(os.PRIO_PROCESS, int(folder.name)) == min(os.nice(0) + 10, 19)


def test_a_worker_outlives_errors_and_signals(shell):
    worker = shell.warm_worker()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        os.kill(worker, number)
    assert shell.ask("select wb_fail('22012', 'no')")["message"] == "no"
    assert shell.warm_worker() == worker


def test_a_worker_outlives_a_query_that_is_given_up(shell):
    """It is replaced if it is slow to answer, as it may be on a busy machine. So try again."""

    def is_kept():
        worker = shell.warm_worker()
        assert shell.rows("select * from range(1e15::bigint)", take=2) == [["0"], ["1"]]
        assert shell.ask(ENDLESS, timeout_ms=20)["state"] == "57014"
        return shell.warm_worker() == worker

    wait_until(is_kept, "a worker to be kept")


def test_a_deadline_ends_a_query_that_does_not_listen(shell):
    worker = shell.warm_worker()
    answer = shell.ask(DEAF, timeout_ms=300)
    assert answer["message"] == "canceling statement due to statement timeout"
    assert shell.warm_worker() != worker


@pytest.mark.parametrize(
    "sql",
    [
        "select len(list(i)) from range(1e9::bigint) t(i)",
        "select length(repeat('x', 2000000000))",
        "select len(range(1000000000))",
    ],
)
def test_a_query_past_its_memory(shell, sql):
    answer = shell.ask(sql)
    assert answer["state"] == "53200"
    assert f"--query-memory, {MEMORY_MIB} MiB" in answer["message"]
    assert shell.rows("select 1") == [["1"]]


def test_a_result_larger_than_memory_streams(shell):
    answer = shell.ask("select repeat('x', 1000) from range(400000)", quiet=True)
    assert (answer["state"], answer["count"]) == ("", 400000)


def test_an_error_after_many_rows(shell):
    sql = "select wb_in_int4(if(i < 500000, '1', 'x')) from range(600000) t(i)"
    answer = shell.ask(sql, quiet=True)
    assert answer["state"] == "22P02"
    assert 0 < answer["count"] <= 500000


@pytest.mark.parametrize(
    ("number", "state"), [(signal.SIGKILL, "53200"), (signal.SIGUSR2, "XX000")]
)
def test_a_workers_death_ends_its_query_alone(shell, number, state):
    worker = shell.warm_worker()
    shell.send(ENDLESS)
    wait_until_busy(worker)
    os.kill(worker, number)
    assert shell.receive()["state"] == state
    assert shell.warm_worker() != worker


def test_an_idle_workers_death_goes_unnoticed(shell):
    worker = shell.warm_worker()
    os.kill(worker, signal.SIGKILL)
    wait_until(
        lambda: len(os.listdir(f"/proc/{worker}/task")) == 1 and not status_of(worker), "its end"
    )
    assert shell.warm_worker() != worker


def test_an_idle_worker_ends(open_shell):
    shell = open_shell(idle_ms=50)
    wait_until(lambda: not shell.workers(), "the worker's end")
    assert shell.rows("select 2") == [["2"]]


def test_queries_spill_after_the_cache_has_been_deleted(open_shell):
    shell = open_shell()
    shutil.rmtree(shell.scratch)
    start_spilling(shell)
    shell.process.kill()


def start_spilling(shell):
    worker = shell.warm_worker()
    shell.send(SPILLING.replace("2000000", "50000000"), quiet=True)
    wait_until(shell.spilled, "temporary files")
    return worker


def test_a_sort_larger_than_memory(shell):
    assert shell.rows(SPILLING, take=1) == [["00000f7264c27ba6fea0c837ed6aa0aa"]]
    assert not shell.spilled()


def test_a_killed_worker_leaves_no_files(shell):
    os.kill(start_spilling(shell), signal.SIGKILL)
    assert shell.receive()["state"] == "53200"
    assert not shell.spilled()


def test_a_worker_ends_with_its_engine_and_leaves_no_files(open_shell):
    shell = open_shell()
    worker = start_spilling(shell)
    shell.process.kill()
    wait_until(lambda: not status_of(worker), "the worker's end")
    assert not shell.spilled()


def test_the_next_engine_removes_what_a_killed_one_left(open_shell, tmp_path):
    living = open_shell()
    [its_own] = living.scratch.iterdir()
    (living.scratch / "query-spill-killed/1").mkdir(parents=True)
    (living.scratch / "query-spill-killed/1/block").touch()
    (living.scratch / "other").mkdir()
    open_shell().close()
    assert set(living.scratch.iterdir()) == {its_own, living.scratch / "other"}


def test_only_one_select_runs(shell, tmp_path):
    target = tmp_path / "written"
    for sql in (
        f"copy (select 1) to '{target}'",
        f"select 1; copy (select 1) to '{target}'",
        f"attach '{target}'",
        "create table t(i int)",
        "set memory_limit = '1TB'",
    ):
        assert shell.ask(sql)["state"], sql
    assert not target.exists()
    settings = "enable_external_access autoload_known_extensions autoinstall_known_extensions"
    for name in settings.split():
        assert shell.rows(f"select current_setting('{name}')") == [["f"]]
    assert shell.rows("select current_setting('lock_configuration')") == [["t"]]


@pytest.mark.unsanitized  # with a sanitizer, a worker must be able to write its reports
def test_a_select_cannot_write_a_file(open_shell, tmp_path):
    landlock_create_ruleset, version_only = 444, 1
    version = ctypes.CDLL(None).syscall(landlock_create_ruleset, None, 0, version_only)
    assert version >= 1, "the tests need a kernel with Landlock"
    shell = open_shell()
    shell.rows(f"from enable_logging(storage = 'file', storage_path = '{tmp_path}/logs')")
    assert "Permission denied" in shell.ask("select write_log('words')")["message"]
    assert not (tmp_path / "logs").exists()


def test_postgres_rules_hold(shell):
    sql = "select 7 / 2, (select list(x order by x desc) from unnest([1, null]) t(x))"
    assert shell.rows(sql, columns=2) == [["3", "{NULL,1}"]]


@pytest.mark.parametrize(
    ("sql", "state", "message"),
    [
        ("select 2147483647 + i::int from range(2) t(i)", "22003", "integer out of range"),
        ("select (i + 40000)::smallint from range(1) t(i)", "22003", "smallint out of range"),
        ("select 1e30::double::bigint", "22003", "bigint out of range"),
        ("select 123.4::decimal(3,1)", "22003", "numeric field overflow"),
        ("select 'x'::int", "22P02", "Could not convert string 'x'"),
        ("select date '5881580-07-10' + 5", "22008", "out of range"),
        ("select timestamp '294246-01-01' + interval '9 years'", "22008", ""),
        ("select (select * from range(2))", "21000", "more than one row"),
        ("select regexp_matches('a', '(')", "2201B", "missing )"),
        ("select regexp_matches('a', '*')", "2201B", "repetition"),
        ("select 'ab' like 'a\\' escape '\\'", "22025", "must not end with escape"),
        ("select i, count(*) from range(2) t(i)", "42803", "GROUP BY"),
        ("select 1 limit -1", "2201W", "negative"),
        ("from read_parquet('/absent/file.parquet')", "58030", "/absent/file.parquet"),
        ("select map{1: 2}", "0A000", "not supported"),
        ("select " + "-(" * 2000 + "x" + ")" * 2000, "54001", "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_duckdbs_errors(shell, sql, state, message):
    answer = shell.ask(sql)
    assert answer["state"] == state, answer
    assert message in answer["message"]
    assert "LINE" not in answer["message"]


def test_deleted_rows(shell, tmp_path, duckdb):
    paths = [str(tmp_path / f"{number}.parquet") for number in range(3)]
    for path in paths:
        duckdb.connection.execute(f"copy (from range(70000)) to '{path}' (row_group_size 20000)")
    deletes = [[[0, 7, 8, 65536, 69999], [], [*range(100, 9000), 2**32 - 1]], [[], [5], []]]
    scan = f"read_parquet({paths}, file_row_number = true)"
    for number, files in enumerate(deletes):
        test = f"wb_live({number}, file_index, file_row_number) = 0"
        expected = [[f"({i},{row})"] for i, rows in enumerate(files) for row in rows if row < 70000]
        # The second has rows of several files in one batch.
        for source in scan, f"(select file_index, * from {scan} order by range, 1 limit 210000)":
            sql = f"select row(file_index, range) as r from {source} where {test} order by r"
            assert shell.rows(sql, deletes=deletes) == expected
    assert shell.ask(f"from {scan} where wb_live(0, file_index, 0) > 0")["state"] == "XX000"


def test_a_function_sees_only_the_values_that_reach_it(shell, tmp_path, duckdb):
    """The column has a dictionary, and its 'x' is in rows that are skipped or deleted."""
    path = tmp_path / "words.parquet"
    rows = "select i, if(i = 5, 'x', '1') as word from range(9000) t(i)"
    duckdb.connection.execute(f"copy ({rows}) to '{path}'")
    live = f"(select word from '{path}' where wb_live(0, file_index, file_row_number) > 0)"
    for sql in (
        f"select sum(wb_in_int4(word)) from '{path}' where i % 10000 <> 5",
        f"select sum(case when word <> 'x' then wb_in_int4(word) end) from '{path}'",
        f"select count(*) from {live} where wb_in_int4(word) > 0",
    ):
        assert shell.rows(sql, deletes=[[[5]]]) == [["8999"]], sql


@pytest.fixture
def lonely_walberg(build_dir, tmp_path):
    """A copy of the program with no library beside it."""
    libraries = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    assert "libduckdb.so" not in libraries, "the tests need a machine with no DuckDB on its path"
    (tmp_path / "bin").mkdir()
    return Path(shutil.copy(build_dir / "walberg", tmp_path / "bin"))


def test_without_duckdb(mirror, lonely_walberg, build_dir):
    def run(command, *flags):
        options = [f"{name}={mirror.options[name]}" for name in ("--warehouse", "--cache-dir")]
        arguments = [lonely_walberg, command, *options, *flags]
        return subprocess.run(arguments, capture_output=True, text=True, check=False)

    mirror.execute("create table t(id int primary key); insert into t values (7)")
    assert run("sync", "--once", "--source", mirror.options["--source"]).returncode == 0
    query = ("query", "--csv", "-c", "table t")
    assert "install walberg's .deb or tarball" in run(*query).stderr

    library = lonely_walberg.parent.parent / "lib/walberg/libduckdb.so"
    library.parent.mkdir(parents=True)
    library.symlink_to(build_dir / "tests/libold_duckdb.so")
    assert "is v0.9.2, and not v1.5.x" in run(*query).stderr

    library.unlink()
    library.symlink_to(build_dir / "libduckdb.so")
    assert run(*query).stdout == "id\n7\n"


def test_limits_reach_a_client_and_spare_the_others(twins):
    server = serve(twins.mirror, "--query-memory", f"{MEMORY_MIB}MiB")
    endless = "select count(*) from generate_series(1, 99999) a, generate_series(1, 99999) b "
    with server.connect() as slow, server.connect() as greedy, ThreadPoolExecutor() as threads:
        [worker] = workers_of(server.process.pid)
        waiting = threads.submit(ask, slow, endless + "where md5((a + b)::text) = ''")
        try:
            wait_until_busy(worker)
            huge = ask(greedy, "select array_agg(i) from generate_series(1, 999999999) i")
            assert huge.state == "53200", huge
            assert ask(greedy, "select id from one").rows == [(b"1",)]
            assert not waiting.done()
        finally:
            slow.cancel_safe()
        assert waiting.result().state == "57014"
    workers = workers_of(server.process.pid)
    server.process.stop()
    assert not any(map(status_of, workers))
