"""Postgres leaves a large value out of an update that does not change it. The lake keeps it."""

import pytest

from testbed.servers import other_versions_in_soak
from testbed.workloads import RANDOM_TEXT_FUNCTION, create_documents, insert_documents

pytestmark = pytest.mark.sanitize


@pytest.fixture
def documents(mirror):
    """Rows 1 to 3 were copied, and rows 4 to 6 were streamed."""
    mirror.execute(create_documents(), insert_documents(1, 3))
    mirror.once()
    mirror.execute(insert_documents(4, 6))
    mirror.once()


@other_versions_in_soak
@pytest.mark.usefixtures("documents")
def test_an_update_in_the_round_of_the_insert(mirror):
    mirror.execute(
        insert_documents(7, 7) + "; update documents set n = 1 where id = 7",
        insert_documents(8, 8),
        "update documents set n = 2 where id >= 7",
    )

    mirror.catch_up("--commit-interval", "1h")


@pytest.mark.threads
@pytest.mark.usefixtures("documents")
def test_updates_in_later_rounds(mirror):
    process = mirror.start_streaming()

    for _ in range(3):
        mirror.execute("update documents set n = n + 1")
        mirror.wait_until_equal(process)

    process.stop()


@pytest.mark.parametrize("cache", ["kept", "deleted"])
@pytest.mark.usefixtures("documents")
def test_an_update_after_a_restart(mirror, cache):
    if cache == "deleted":
        mirror.delete_cache()

    mirror.execute("update documents set n = 1 where id in (2, 4, 6)")

    mirror.catch_up()


@pytest.mark.usefixtures("documents")
def test_each_large_column_keeps_its_own_latest_value(mirror):
    mirror.execute(
        "update documents set body = random_text(50000) where id in (1, 4)",
        "update documents set image = null where id in (2, 4)",
        "update documents set parts = parts || 'more'::text where id in (1, 5)",
        "update documents set n = 9",
    )

    mirror.catch_up("--commit-interval", "1h")


@pytest.mark.usefixtures("documents")
def test_the_value_follows_a_changing_key(mirror):
    mirror.execute(
        "update documents set id = 11 where id = 1",
        "update documents set id = 1 where id = 4",
        "update documents set id = 4 where id = 11",
        "delete from documents where id = 2",
        "update documents set id = 2 where id = 5",
        insert_documents(5, 5),
        "update documents set n = 1",
    )

    mirror.catch_up("--commit-interval", "1h")


@pytest.mark.usefixtures("documents")
def test_a_value_from_before_a_truncate_does_not_return(mirror):
    mirror.execute("truncate documents", insert_documents(1, 2), "update documents set n = 1")

    mirror.catch_up("--commit-interval", "1h")


@other_versions_in_soak
def test_a_key_that_is_itself_stored_out_of_line(mirror):
    mirror.execute(
        "create table t (id text primary key, n int, body text)",
        "alter table t alter id set storage external, alter body set storage external",
        RANDOM_TEXT_FUNCTION,
        "insert into t select random_text(2500), n, random_text(9000) from generate_series(1, 4) n",
    )
    mirror.once()

    mirror.execute(
        "update t set n = 10 where n = 1",
        "update t set id = id || 'x' where n = 2",
        "delete from t where n = 3",
        "update t set n = n + 1",
    )

    mirror.catch_up()


@pytest.mark.parametrize("key", ["primary key", ""])
def test_large_values_under_full_identity(mirror, key):
    mirror.execute(
        create_documents(key),
        "alter table documents replica identity full",
        insert_documents(1, 3),
    )
    mirror.once()

    mirror.execute("update documents set n = 1", "delete from documents where id = 2")

    mirror.catch_up()


def test_a_compressed_value_of_many_megabytes(mirror):
    mirror.execute(
        "create table t (id int primary key, n int, body text)",
        "insert into t values (1, 0, repeat('copied ', 3000000))",
    )
    mirror.once()
    mirror.execute("insert into t values (2, 0, repeat('streamed ', 3000000))")
    mirror.once()

    mirror.execute("update t set n = 1")

    mirror.catch_up()


def test_updates_in_a_transaction_larger_than_memory(mirror):
    mirror.execute(create_documents(), insert_documents(1, 200))
    mirror.once()

    mirror.execute(
        insert_documents(201, 600) + ";update documents set n = 1; update documents set id = -id"
    )

    mirror.catch_up("--memory", "32MiB")
