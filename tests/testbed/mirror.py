"""A database, a lake and a cache folder, with the walberg processes that run on them."""

import json
import re
import shutil

from testbed.comparison import describe_difference
from testbed.database import Database, split_name
from testbed.lake import FolderLake
from testbed.oracle import source_columns, source_rows
from testbed.process import Process
from tools.cloud.fault_proxy import FaultProxy

LOGS_SHOWN = 3
SYNC_FLAGS = ("--commit-interval", "--deletes", "--partition", "--sort")
ENDPOINT_FLAGS = {"s3": "--s3-endpoint", "catalog": "--catalog-uri"}


class Stall:
    """Makes faulty_walberg's store calls block, if their path holds `match`."""

    def __init__(self, file, match):
        self._file = file
        self._reached = file.with_name(file.name + ".reached")
        self.environment = {"STORE_STALL_FILE": str(file)}
        if match:
            self.environment["STORE_STALL_MATCH"] = match

    def begin(self):
        self._reached.unlink(missing_ok=True)
        self._file.touch()

    def wait_until_reached(self, process):
        process.wait_until(self._reached.exists, "a store call to block")

    def end(self):
        self._file.unlink()


class Mirror:
    def __init__(self, server, folder, build_dir, reader, encoding="UTF8", lake=None):
        self.database = Database(server, encoding)
        self.folder = folder
        self.lake = lake or FolderLake(folder / "lake")
        self.cache = folder / "cache"
        self.reader = reader
        # Flags for every start, which a test may change. A start's own flags replace these.
        self.options = {
            "--source": self.database.url(),
            **self.lake.options(),
            "--cache-dir": self.cache,
            "--commit-interval": "100ms",
        }
        self._build_dir = build_dir
        self._processes = []
        self._proxies = {}

    def execute(self, *transactions):
        for statements in transactions:
            self.database.execute(statements)

    def configure(self, settings):
        """Give every later start a configuration file."""
        file = self.folder / "walberg.yaml"
        file.write_text(json.dumps(settings))  # JSON is YAML too.
        self.options["--config"] = file

    def stall(self, match=None):
        return Stall(self.folder / "stall", match)

    def proxy(self, service, seed=0):
        """The FaultProxy through which later starts reach "s3" or the "catalog"."""
        if service not in self._proxies:
            self._proxies[service] = FaultProxy(*self.lake.services[service], seed)
            self.options[ENDPOINT_FLAGS[service]] = self._proxies[service].url
        return self._proxies[service]

    def commit_proxy(self):
        """The proxy that sees the requests of which lake.is_commit() is true."""
        return self.proxy("catalog" if "catalog" in self.lake.services else "s3")

    def delete_cache(self):
        # A running walberg may be adding files meanwhile.
        shutil.rmtree(self.cache, ignore_errors=True)

    def move_out_of_warehouse(self, table):
        """The cure for a stopped table. A catalog server drops it, and keeps its files."""
        self.lake.remove(self.lake.table(table))

    def run(self, *arguments, environment=None):
        """Start walberg with these arguments alone; STORE_* variables select faulty_walberg."""
        faulty = any(name.startswith("STORE_") for name in environment or {})
        program = self._build_dir / ("tests/faulty_walberg" if faulty else "walberg")
        usual = {"XDG_CACHE_HOME": str(self.folder / "xdg")} | self.lake.environment()
        environment = usual | (environment or {})
        output_stem = self.folder / f"run-{len(self._processes) + 1}"
        self._processes.append(Process([program, *arguments], output_stem, environment))
        return self._processes[-1]

    def start(self, *flags, environment=None, command="sync"):
        usual = [
            part for option in self.options.items() if option[0] not in flags for part in option
        ]
        return self.run(command, *usual, *flags, environment=environment)

    def _start_without(self, foreign_flags, command, flags, environment):
        left_out = {*flags, *foreign_flags}
        usual = [part for pair in self.options.items() if pair[0] not in left_out for part in pair]
        return self.run(command, *usual, *flags, environment=environment)

    def verify(self, *flags, environment=None):
        return self._start_without(SYNC_FLAGS, "verify", flags, environment)

    def maintain(self, *flags, environment=None):
        return self._start_without((*SYNC_FLAGS, "--source"), "maintain", flags, environment)

    def start_streaming(self, *flags, environment=None):
        """Start, and wait until the stream is open and every table's first copy is committed."""
        process = self.start(*flags, environment=environment)
        process.wait_for_log("streaming from")
        process.wait_until(self._is_copied, "the first copy")
        # A commit is visible a moment before it is complete.
        for record in process.said("^copying "):
            process.wait_for_log(f"^copied {re.escape(record.message.split()[1])}:")
        return process

    def _is_copied(self):
        mirrors = self.lake.mirrors()
        wanted = self.database.tables()
        return all(name in mirrors and mirrors[name].state != "copying" for name in wanted)

    def resync(self, *flags, environment=None):
        return self.start(*flags, environment=environment, command="resync")

    def once(self, *flags, environment=None):
        return self.start("--once", *flags, environment=environment).expect_success()

    def catch_up(self, *flags):
        """Run with --once, and then require that the lake equals the source."""
        process = self.once(*flags)
        self.assert_equal()
        for table in self.lake.all_tables() if self.lake.has_version_hints else ():
            assert table.hinted_version == table.version, f"stale version hint in {table.location}"
        return process

    def rows(self, table):
        """The lake's rows in plain form, ordered by their first column."""
        return sorted(self.reader.read(self.lake.table(table)).rows, key=lambda row: row[0])

    def quarantine(self):
        table = self.lake.system_table("quarantine")
        return self.reader.read(table).records() if table else []

    def history(self):
        return self.reader.read(self.lake.system_table("schema_changes")).records()

    def checkpoints(self):
        return self.reader.read(self.lake.system_table("checkpoints")).records()

    def _difference(self, tables, readers):
        mirrors = self.lake.mirrors()
        for name in map(split_name, tables or self.database.tables()):
            if name not in mirrors:
                return f"{name} is not in the lake"
            expected = source_rows(self.database, name)
            for reader in readers or [self.reader]:
                if difference := describe_difference(expected, reader.read(mirrors[name])):
                    return f"{name} as {reader.name} reads it: {difference}"
        return None

    def assert_equal(self, *tables, readers=()):
        """Compare the tables, or all of them, with the source."""
        difference = self._difference(tables, readers)
        assert difference is None, difference

    def assert_types(self, table):
        columns = source_columns(self.database, table)
        expected = {name: mapping.iceberg_type for name, mapping in columns.items()}
        assert self.lake.table(table).types == expected

    def wait_until_equal(self, process, *tables):
        try:
            process.wait_until(lambda: not self._difference(tables, ()), "the lake to catch up")
        except TimeoutError:
            self.assert_equal(*tables)
            raise

    def assert_source_untouched(self):
        """No slot and no publication is left in the source."""
        self.database.wait_for_idle_slots()
        assert self.database.slots() == []
        assert self.database.publications() == []

    def close(self, logs_shown=LOGS_SHOWN):
        processes, self._processes = self._processes, []
        for process in processes:
            process.close()
        # pytest shows this only if the test has failed.
        for process in processes[max(len(processes) - logs_shown, 0) :]:
            print(f"--- walberg, exit status {process.status}\n{process.tail}")
        self.database.drop()
        while self._proxies:
            self._proxies.popitem()[1].close()
        for process in processes:
            process.assert_no_crash()
