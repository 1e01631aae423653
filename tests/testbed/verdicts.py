"""What walberg verify reports."""

import json

from testbed.waiting import TIMEOUT_SECONDS


def report_of(process, timeout=TIMEOUT_SECONDS):
    """The tables of a run with --json, by name. Its status must agree with their verdicts."""
    status = process.wait(timeout)
    assert process.stdout, process.tail
    tables = json.loads(process.stdout)
    is_equal = all(table["verdict"] in ("equal", "retired") for table in tables)
    assert status == (0 if is_equal else 1), process.tail
    return {table["table"].removeprefix("public."): table for table in tables}


def verify(mirror, *flags):
    return report_of(mirror.verify("--json", *flags))


def verdicts(report):
    return {name: table["verdict"] for name, table in report.items()}


def assert_all_equal(mirror, *flags):
    report = verify(mirror, *flags)
    assert [table for table in report.values() if table["verdict"] != "equal"] == []
    return report


def differences(table, key="id"):
    """Each as its kind, the value of that column of its key, and the columns that it names."""
    return [(each["kind"], each["key"][key], *each["columns"]) for each in table["differences"]]
