"""Times walberg against a baseline, checks every result, and fails if a target is missed. Runs of
the two alternate, and their medians are compared.
"""

import argparse
import os
import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bench import kafka, mysql, rounds, workloads
from bench.compact import compact
from bench.measure import Measurement, measure
from bench.reports import reports
from bench.result import Result, say
from bench.rig import new_rig
from bench.steady import steady
from bench.workloads import FULL_SIZE, QUICK_SIZE, Workload
from tools import program
from tools.cloud import environment
from tools.program import RunError

MEMORY_ALLOWANCE_MIB = 64
WORKLOADS = workloads.WORKLOADS | mysql.WORKLOADS | kafka.WORKLOADS
MEASURES = rounds.MEASURES | {"reports": reports, "steady": steady, "compact": compact}
NAMES = [*WORKLOADS, *MEASURES]


@contextmanager
def prepared(name: str, options: argparse.Namespace) -> Iterator[Workload]:
    with new_rig(options) as rig:
        workload = WORKLOADS[name](rig, QUICK_SIZE if options.quick else FULL_SIZE)
        workload.prepare()
        say(f"\n{workload.title} ({workload.source_name()}, {len(os.sched_getaffinity(0))} cores)")
        yield workload


def reset(workload: Workload) -> None:
    for command in workload.reset_commands():
        measure(command)


def run_once(workload: Workload, *, baseline_first: bool) -> tuple[Measurement, float | None]:
    """Returns walberg's measurement, and the baseline's seconds if there is a baseline."""
    reset(workload)
    baseline = workload.baseline_command()
    if baseline is None:
        return measure(workload.timed_command()), None
    if baseline_first:
        theirs = measure(baseline)
        ours = measure(workload.timed_command())
    else:
        ours = measure(workload.timed_command())
        theirs = measure(baseline)
    return ours, theirs.seconds


def run_workload(name: str, workload: Workload, options: argparse.Namespace) -> Iterator[Result]:
    expected = workload.source_totals()
    runs: list[Measurement] = []
    baselines: list[float] = []
    for number in range(1, (options.runs if workload.baseline_name else 1) + 1):
        ours, baseline = run_once(workload, baseline_first=number % 2 == 1)
        workload.check_lake(expected)
        runs.append(ours)
        line = f"  run {number}: walberg {ours.seconds:.2f} s"
        line += f" ({ours.cpu_seconds:.2f} s of CPU, {ours.peak_mib:.0f} MiB), lake checked"
        if baseline is not None:
            baselines.append(baseline)
            line += f"; {workload.baseline_name} {baseline:.2f} s"
        say(line)
    if baselines:
        seconds, baseline = median(run.seconds for run in runs), median(baselines)
        say(f"  median: walberg {seconds:.2f} s; {workload.baseline_name} {baseline:.2f} s")
        # A quick run is mostly the time that it takes to start.
        limit = None if options.quick else workload.target_ratio
        yield Result(
            f"{name}: against {workload.baseline_name}", seconds / baseline, limit, "times"
        )
        yield from workload.compare_further(name, seconds, options.runs, quick=options.quick)
    yield Result(
        f"{name}: peak memory, with --memory {workload.memory_mib}MiB",
        max(run.peak_mib for run in runs),
        workload.memory_mib + MEMORY_ALLOWANCE_MIB,
        "MiB",
    )


def keep(workload: Workload) -> None:
    """Leaves the workload ready to be run by hand, until a signal ends this program."""
    script = workload.folder / "reset.sh"
    lines = ["set -e", *(f"{shlex.join(each)} >/dev/null" for each in workload.reset_commands())]
    script.write_text("\n".join(lines) + "\n")
    reset(workload)
    keys = [f"{name}={value}" for name, value in environment.KEYS.items()]
    say(f"  walberg:   {shlex.join([*keys, *workload.timed_command()])}")
    if baseline := workload.baseline_command():
        say(f"  baseline:  {shlex.join(baseline)} >/dev/null")
    say(f"  to repeat: sh {shlex.quote(str(script))}")
    say(f"Ready. Ctrl-C, or `kill {os.getpid()}`, removes it all.")
    signal.pause()


def parse_options() -> argparse.Namespace:
    parser = program.argument_parser("bench", __doc__)
    jars = ("rest-jars", "spark-jars", "spark-kafka-jars", "kafka-jars", "debezium")
    for name in ("minio", "mysql", "mysql-clients", *jars):
        parser.add_argument(f"--{name}", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=NAMES, help="run this workload alone")
    parser.add_argument("--runs", type=int, default=5, help="runs to take the median of (5)")
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows; no time targets")
    parser.add_argument(
        "--keep", choices=WORKLOADS, help="prepare this workload, and wait while you profile it"
    )
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def run(name: str, options: argparse.Namespace) -> Iterator[Result]:
    if name in WORKLOADS:
        with prepared(name, options) as workload:
            yield from run_workload(name, workload, options)
    else:
        with new_rig(options) as rig:
            yield from MEASURES[name](rig, options.runs, quick=options.quick)


def main() -> None:
    options = parse_options()
    environment.isolate()
    os.environ.update(environment.KEYS)
    if options.keep:
        with prepared(options.keep, options) as workload:
            keep(workload)
        return
    names = [options.only] if options.only else NAMES
    results = [result for name in names for result in run(name, options)]
    say("\n" + "\n".join(str(result) for result in results))
    if any(result.missed for result in results):
        raise RunError("A target was missed.")


if __name__ == "__main__":
    program.run(main)
