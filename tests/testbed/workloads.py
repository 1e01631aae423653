"""Tables and writers that several tests share."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor
from threading import Event

WRITER_PAUSE_SECONDS = 0.005

# Being volatile, it gives each row a value of its own. Hex digits defeat Postgres's compression.
RANDOM_TEXT_FUNCTION = """
    create or replace function random_text(length int) returns text volatile language sql
    as $$ select string_agg(md5(random()::text), '') from generate_series(1, length / 32) $$
"""


def create_documents(key="primary key"):
    """A table whose three large columns are each stored out of line."""
    return f"""
        {RANDOM_TEXT_FUNCTION};
        create table documents (id int {key}, body text, n int, image bytea, parts text[]);
        alter table documents alter body set storage external, alter image set storage external,
                              alter parts set storage external
    """


def insert_documents(first, last):
    return f"""
        insert into documents
        select id, random_text(50000), 0, decode(random_text(10000), 'hex'),
               array[random_text(3000), null, random_text(3000)]
        from generate_series({first}, {last}) id
    """


def create_accounts(name="accounts", rows=100):
    return f"""
        create table {name} (id int primary key, balance bigint, note text);
        insert into {name} select id, 0, md5(id::text) from generate_series(1, {rows}) id
    """


def churn(name, step):
    """An insert, an update and a delete on a table from create_accounts, for any step from 1."""
    return f"""
        insert into {name} values (-{step}, 0, 'new');
        update {name} set balance = balance + 1 where id in ({step % 50 + 1}, -{step // 2});
        delete from {name} where id in ({50 + step}, -{step // 3})
    """


@contextlib.contextmanager
def writing(database, transaction, pause=WRITER_PAUSE_SECONDS):
    """Run transaction(1), transaction(2) and so on in the background. Any error fails the test."""
    finished = Event()

    def write():
        with contextlib.closing(database.connect()) as connection:
            for step in itertools.count(1):
                connection.execute(transaction(step))
                if finished.wait(pause):
                    return

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            yield
        finally:
            finished.set()
        writer.result()
