"""Spark runs the SQL that maintain prints, and maintain takes over what Spark has written."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from testbed.cloud_lakes import backends
from testbed.maintaining import (
    DATA,
    EQUALITY_DELETES,
    assert_compact,
    live_files,
    maintain,
    neglect,
    read_file,
    report_of,
    start_maintain,
)
from testbed.spark import add_catalog
from testbed.variants import variant
from testbed.workloads import churn, create_accounts
from tools.cloud import faults

ALTERED = "another engine has changed the rows"
PROCEDURE = re.compile(r"\.system\.(\w+)\(")
BY_RANGE = "public.accounts=truncate(id,1000)"
MOST_ROUNDS_IN_A_RACE = 3
SECONDS_BETWEEN_ROUNDS = 0.3


def printed_statements(mirror, catalog, *flags):
    """The script, split in the crudest way."""
    process = start_maintain(mirror, "--emit", "spark-sql", "--spark-catalog", catalog, *flags)
    *statements, rest = process.expect_success().stdout.split(";")
    assert rest == "\n"
    return statements


def run_script(mirror, spark, *flags, write_a_round=None):
    """Gives the rows that each procedure returned. The rounds beside each are counted, or on a busy
    machine they would make a slow Spark slower still.
    """
    catalog = add_catalog(spark, mirror.lake.spark_properties())
    results = {}
    with ThreadPoolExecutor(1) as pool:
        for statement in printed_statements(mirror, catalog, *flags):
            running = pool.submit(lambda text=statement: spark.sql(text).collect())
            for _ in range(MOST_ROUNDS_IN_A_RACE if write_a_round else 0):
                write_a_round()
                if wait([running], SECONDS_BETWEEN_ROUNDS).done:
                    break
            rows = running.result()
            if match := PROCEDURE.search(statement):
                results.setdefault(match[1], []).extend(rows)
    return results


def rewritten_count(results):
    return sum(row.rewritten_data_files_count for row in results["rewrite_data_files"])


def round_writer(mirror, process, change):
    steps = itertools.count(1)

    def write_a_round():
        position = mirror.database.wal_position()
        mirror.execute(change(next(steps)))
        process.wait_until(lambda: mirror.lake.table("accounts").position > position, "a round")

    return write_a_round


@backends("folder", soak=["rest", "glue"])
@pytest.mark.parametrize(
    ("deletes", "partition", "maintenance"),
    [
        ("position", BY_RANGE, "auto"),
        variant("position", BY_RANGE, "off"),
        variant("vector", BY_RANGE, "auto"),
        variant("vector", BY_RANGE, "off"),
        variant("equality", BY_RANGE, "auto"),
        variant("equality", None, "off"),
    ],
)
def test_the_script_runs_while_sync_goes_on(
    mirror, spark, spark_reader, deletes, partition, maintenance
):
    """The writes leave alone the partition from 2000, which Spark can therefore rewrite."""
    mirror.options |= {"--deletes": deletes} | ({"--partition": partition} if partition else {})
    mirror.execute(create_accounts(rows=2999))
    mirror.once()
    process = mirror.start_streaming("--maintenance", maintenance)
    write_a_round = round_writer(
        mirror,
        process,
        lambda step: (
            churn("accounts", step) if step > 1 else "delete from accounts where id = 2500"
        ),
    )
    write_a_round()

    results = run_script(mirror, spark, "--table", "public.accounts", write_a_round=write_a_round)

    assert rewritten_count(results) > 0
    assert ("rewrite_manifests" in results) == (maintenance == "off" and deletes != "vector")
    mirror.execute("update accounts set note = 'after' where id % 10 = 0")
    mirror.wait_until_equal(process)
    process.stop()
    assert not process.said(ALTERED) and not process.said("^copying")
    mirror.assert_equal(readers=[spark_reader])


@pytest.mark.soak
@pytest.mark.parametrize("deletes", ["position", "vector", "equality", "copy-on-write"])
def test_the_script_does_no_harm_where_every_file_loses_rows(mirror, spark, spark_reader, deletes):
    """It takes all tables. sync may get to any of them first, but for the retired one."""
    mirror.options |= {"--deletes": deletes, "--mode": "both"}
    mirror.execute(create_accounts(), create_accounts("retired"))
    neglect(mirror, "retired", rounds=1)
    mirror.execute("drop table retired")
    mirror.once()
    process = mirror.start_streaming("--maintenance", "auto")
    write_a_round = round_writer(mirror, process, lambda step: churn("accounts", step))
    write_a_round()

    results = run_script(mirror, spark, "--retain-snapshots", "1m", write_a_round=write_a_round)

    assert rewritten_count(results) > 0
    mirror.execute(churn("accounts", 1000))
    mirror.wait_until_equal(process)
    process.stop()
    assert not process.said(ALTERED)
    mirror.assert_equal(readers=[spark_reader])


@backends(soak=["folder", "hadoop", "rest", "glue"])
def test_with_sync_stopped_the_script_does_what_maintain_does(mirror, spark, backend):
    mirror.options["--sort"] = "public.accounts=note desc"
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    last_checkpoint = mirror.lake.table("accounts").snapshot_ids[-1]

    results = run_script(mirror, spark, "--retain-snapshots", "0s")

    table = mirror.lake.table("accounts")
    assert sum(row.deleted_manifest_lists_count for row in results["expire_snapshots"]) > 0
    assert last_checkpoint in table.snapshot_ids
    assert_compact(mirror, "accounts")
    (file,) = live_files(table)
    notes = read_file(table, file)["note"].to_pylist()
    assert notes == sorted(notes, reverse=True)
    assert ("STOP sync" in printed_statements(mirror, "lake")[0]) == (backend == "hadoop")
    mirror.execute(churn("accounts", 9))
    assert not mirror.catch_up().said("copying")


@backends(soak=["folder", "rest"])
def test_names_stay_names(mirror, spark, spark_reader, backend):
    """If Spark put its variable in, it would take the second table for the first."""
    names = ["ab", "a${x}b", "it's; --", '`é` "*']
    names += ["a/*b.c\\n\n"] if backend == "folder" else []
    mirror.options["--namespace"] = "prod.{schema}"
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    mirror.execute(*(create_accounts(name, rows=60) for name in quoted))
    mirror.once()
    mirror.execute(*(churn(name, 1) for name in quoted))
    mirror.once("--maintenance", "off")

    try:
        run_script(mirror, spark)
    finally:
        spark.conf.unset("spark.sql.variable.substitute")

    assert [len(live_files(table)) for table in mirror.lake.mirrors().values()] == [1] * len(names)
    mirror.assert_equal(readers=[spark_reader])


@backends(soak=["rest"])
@pytest.mark.parametrize("rival", ["sync", "maintain"])
def test_spark_revives_no_row_whose_equality_delete_walberg_has_replaced(
    mirror, spark, new_fault_proxy, rival
):
    """Spark counts on equality deletes to reach its new files, and does not look for them."""
    mirror.options["--deletes"] = "equality"
    mirror.execute(create_accounts(rows=50_000))
    neglect(mirror, "accounts", rounds=1)
    process = mirror.start_streaming("--maintenance", "auto" if rival == "sync" else "off")
    proxy = new_fault_proxy(*mirror.lake.services["catalog"])
    catalog = add_catalog(spark, mirror.lake.spark_properties() | {"uri": proxy.url})
    hold = faults.Hold()
    proxy.add(hold, lambda request: mirror.lake.is_commit(request, "accounts"), times=1)
    statements = printed_statements(mirror, catalog, "--table", "public.accounts")
    (statement,) = (each for each in statements if "rewrite_data_files" in each)
    ids = itertools.count(1000)

    def delete_a_row():
        """Gives the table's equality deletes once it has the round."""
        position = mirror.database.wal_position()
        mirror.execute(f"delete from accounts where id = {next(ids)}")
        process.wait_until(lambda: mirror.lake.table("accounts").position > position, "a round")
        return {f["file_path"] for f in live_files(mirror.lake.table("accounts"), EQUALITY_DELETES)}

    with ThreadPoolExecutor(1) as pool:
        rewriting = pool.submit(spark.sql, statement)
        try:
            process.wait_until(lambda: hold.held or rewriting.done(), "Spark's commit")
            first = delete_a_row()
            if rival == "maintain":
                maintain(mirror)
            process.wait_until(lambda: not first & delete_a_row(), "the deletes to be replaced")
        finally:
            hold.release()

    rewriting.result()
    assert hold.replies
    process.stop()
    mirror.assert_equal()


@pytest.mark.variant
@pytest.mark.parametrize(("deletes", "partition"), [("position", BY_RANGE), ("vector", None)])
def test_maintain_applies_what_spark_has_written(mirror, spark_reader, deletes, partition):
    """The source gets the same changes, so that the two can still be compared."""
    mirror.options |= {"--deletes": deletes} | ({"--partition": partition} if partition else {})
    mirror.execute(create_accounts(rows=2500))
    neglect(mirror, "accounts")
    table = mirror.lake.table("accounts")
    name, catalog = spark_reader.identifier(table), spark_reader.catalog(table)
    modes = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'"
    changes = ["delete from {} where id % 7 = 0", "update {} set note = 'x' where id % 5 = 0"]
    for statement in [
        f"alter table {name} set tblproperties ({modes})",
        f"call {catalog}.system.rewrite_data_files(table => '{name}', where => 'id < 500',"
        " options => map('rewrite-all', 'true'))",
        *(change.format(name) for change in changes),
    ]:
        spark_reader.spark.sql(statement)
    mirror.execute(*(change.format("accounts") for change in changes))

    process = start_maintain(mirror, "--json").expect_success()

    assert report_of(process)["public.accounts"]["rewritten_delete_files"] > 0
    assert process.said(ALTERED, "warn")
    assert_compact(mirror, "accounts")
    assert len(live_files(mirror.lake.table("accounts"), DATA)) == (4 if partition else 1)
    mirror.assert_equal(readers=[mirror.reader, spark_reader])
    assert mirror.once().said(ALTERED)
