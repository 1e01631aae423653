"""A lake and a cache folder, with the walberg processes that run on them from one source."""

import json
import shutil

from testbed.lake import FolderLake
from testbed.process import Process
from tools.cloud.fault_proxy import FaultProxy

LOGS_SHOWN = 3
SYNC_FLAGS = ("--commit-interval", "--deletes", "--partition", "--sort")
SOURCE_FLAGS = ("--source", "--topics", "--message-format", "--schema-registry")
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


class Pipeline:
    """A subclass has drop_source(), which is called once no walberg runs."""

    def __init__(self, source_options, folder, build_dir, reader, lake=None):
        self.folder = folder
        self.lake = lake or FolderLake(folder / "lake")
        self.cache = folder / "cache"
        self.reader = reader
        # Flags for every start, which a test may change. A start's own flags replace these.
        self.options = {
            **source_options,
            **self.lake.options(),
            "--cache-dir": self.cache,
            "--commit-interval": "100ms",
        }
        self._build_dir = build_dir
        self._processes = []
        self._proxies = {}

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

    def maintain(self, *flags, environment=None):
        return self._start_without(SYNC_FLAGS + SOURCE_FLAGS, "maintain", flags, environment)

    def resync(self, *flags, environment=None):
        return self.start(*flags, environment=environment, command="resync")

    def once(self, *flags, environment=None):
        return self.start("--once", *flags, environment=environment).expect_success()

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

    def close(self, logs_shown=LOGS_SHOWN):
        processes, self._processes = self._processes, []
        for process in processes:
            process.close()
        # pytest shows this only if the test has failed.
        for process in processes[max(len(processes) - logs_shown, 0) :]:
            print(f"--- walberg, exit status {process.status}\n{process.tail}")
        self.drop_source()
        while self._proxies:
            self._proxies.popitem()[1].close()
        for process in processes:
            process.assert_no_crash()
