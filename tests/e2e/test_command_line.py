"""What the command line does before it reaches a database."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from testbed.waiting import wait_until

pytestmark = pytest.mark.sanitize

OPTIONS_PAGE = Path(__file__).parents[2] / "docs" / "options.md"
TIMEOUT_SECONDS = 60


@pytest.fixture
def environment():
    return {
        name: value for name, value in os.environ.items() if not name.startswith(("WALBERG_", "PG"))
    }


@pytest.fixture
def walberg(build_dir, tmp_path, environment):
    def run(*arguments, variables=None, stdout=subprocess.PIPE):
        return subprocess.run(
            [build_dir / "walberg", *arguments],
            cwd=tmp_path,
            env=environment | (variables or {}),
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )

    return run


def refusal(result):
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def test_version(walberg):
    result = walberg("--version")

    assert result.returncode == 0
    assert re.fullmatch(r"walberg \d+\.\d+\.\d+\n", result.stdout)


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ("--help", ""),
        ("help", ""),
        ("help sync", "sync"),
        ("sync --mistake --help", "sync"),
        ("help resync", "resync"),
        ("query --help", "query"),
        ("help maintain", "maintain"),
        ("help snapshots", "snapshots"),
        ("schema log --help", "schema log"),
        ("help user add", "user add"),
    ],
)
def test_help_lists_the_documented_options(walberg, arguments, command):
    rows = re.findall(r"(?m)^\| `(--[a-z-]+).*?` \| (.*?) ?\|", OPTIONS_PAGE.read_text())
    documented = [option for option, commands in rows if command in ["", *commands.split(", ")]]

    result = walberg(*arguments.split(), variables={"WALBERG_CONFIG": "absent.yaml"})

    assert (result.returncode, result.stderr) == (0, "")
    assert "--config" in documented
    assert re.findall(r"(?m)^  (--[a-z-]+)", result.stdout) == documented
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_the_reference_in_the_docs_is_current(build_dir):
    program = build_dir / "tests" / "option_reference"

    table = subprocess.run([program], capture_output=True, text=True, check=True).stdout

    assert f"-->\n{table}\n" in OPTIONS_PAGE.read_text(), f"paste in what {program} prints"


def test_the_example_in_the_docs_is_valid(walberg, tmp_path):
    example = re.search(r"(?s)```yaml\n(.*?)```", OPTIONS_PAGE.read_text())[1]
    (tmp_path / "password").write_text("secret\n")
    (tmp_path / "c.yaml").write_text(example.replace("/run/secrets/pg", "password"))

    # The store is opened only once every option has passed.
    result = walberg("sync", "--config", "c.yaml", "--warehouse", "unknown://lake")

    assert "unknown://" in refusal(result)


@pytest.mark.parametrize(
    ("arguments", "cause", "cure"),
    [
        ("", "no command", "walberg sync"),
        ("snyc", "snyc", "did you mean sync?"),
        ("help snyc", "snyc", "did you mean sync?"),
        ("version", "version", "did you mean --version?"),
        ("status", "status", "--help"),
        ("sync", "--source is required", "WALBERG_SOURCE"),
        ("user", "user", "user add"),
        ("user add", "needs a NAME", "walberg user add NAME"),
        ("user add ann", "--query-users is required", "WALBERG_QUERY_USERS"),
        ("user add ann bob", "argument 4", "follows its option"),
        ("query --warehouse lake", "needs --query-addr or -c", "127.0.0.1"),
        ("query --warehouse lake --once", "--once is not an option of query", "help query"),
        ("query --warehouse lake --query-addr :0 --csv", "no -c", "leave --csv out"),
        ("query --warehouse lake -c 1 --query-tls-key k", "--query-tls-cert", "other one"),
        ("snapshots --warehouse lake", "--table is required", "public.orders"),
        ("snapshots --warehouse lake --table orders", "schema.name", "public.orders"),
        ("snapshots --warehouse lake --table a.b,c.d", "only one", "once for each"),
        ("resync --warehouse lake --all", "--source is required", "WALBERG_SOURCE"),
        ("resync --warehouse lake --source dbname=a", "either --table or --all", "public.orders"),
        ("resync --warehouse lake --source dbname=a --all --table a.b", "either", "one of them"),
        ("resync --warehouse lake --source dbname=a --table a.b,", "schema.name", "one dot"),
        ("resync --all --once", "--once is not an option of resync", "help resync"),
        ("--jobs 0 sync", "--jobs", "from 1"),
        ("sync --config .", "Is a directory", "YAML file"),
        ("sync --config /dev/zero", "larger than", "YAML file"),
    ],
)
def test_a_mistake_is_one_record_with_a_hint(walberg, tmp_path, arguments, cause, cure):
    record, hint = refusal(walberg(*arguments.split())).splitlines()

    assert cause in record
    assert cure in hint
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("arguments", ["snyc", "sync --mistake", "sync"])
def test_a_mistake_is_logged_in_the_format_asked_for(walberg, tmp_path, arguments):
    (tmp_path / "c.yaml").write_text("log-format: json\n")

    result = walberg(*arguments.split(), variables={"WALBERG_CONFIG": "c.yaml"})

    record = json.loads(refusal(result))
    assert record["level"] == "error"
    assert record["hint"]


def test_a_source_in_place_of_the_command_is_not_shown(walberg):
    assert "hunter2" not in refusal(walberg("postgres://app:hunter2@db/shop", "lake"))


def test_output_that_cannot_be_written_is_a_failure(walberg):
    with open("/dev/full", "w") as full:
        result = walberg("--version", stdout=full)

    assert result.returncode == 1
    assert "standard output" in result.stderr


def test_ps_does_not_show_the_password(build_dir, environment):
    # It waits for its options on standard input, and so never connects.
    command = ["sync", "--source", "postgres://app:hunter2@db/shop", "--config", "/dev/stdin"]
    with subprocess.Popen(
        [build_dir / "walberg", *command], env=environment, stdin=subprocess.PIPE
    ) as process:
        shown = Path(f"/proc/{process.pid}/cmdline")

        wait_until(lambda: b"postgres://app:*******@db/shop" in shown.read_bytes(), "it is hidden")

    assert process.returncode == 2
