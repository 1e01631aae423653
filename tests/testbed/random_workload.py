"""Concurrent random transactions, with a record of every state that they take each table through.

Triggers add each row's hash to a ledger, or take it off, inside the transaction, so rollbacks undo
the entries too. Writers commit one at a time and note the log's position just before. A table's
state at any position is then a running total, which owes nothing to logical decoding.
"""

import bisect
import contextlib
import hashlib
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg

from testbed.workloads import RANDOM_TEXT_FUNCTION

WRITERS = 3
KEYS = 200
LONGEST_PAUSE_SECONDS = 0.06
HASH_DIGITS = 12

# Every table has the columns (id, tag, n, body), so that one set of statements serves them all.
COLUMNS = "id int not null, tag text, n int, body text"
TABLES = {
    "keyed": f"create table keyed ({COLUMNS}, primary key (id))",
    "long_keyed": f"create table long_keyed ({COLUMNS}, primary key (tag, id))",
    "toasted": f"""create table toasted ({COLUMNS}, primary key (id));
                   alter table toasted alter body set storage external""",
    "multiset": f"""create table multiset ({COLUMNS});
                    alter table multiset replica identity full""",
    "partitioned": f"""create table partitioned ({COLUMNS}, primary key (id))
            partition by hash (id);
        create table part_0 partition of partitioned for values with (modulus 2, remainder 0);
        create table part_1 partition of partitioned for values with (modulus 2, remainder 1)""",
    "insert_only": f"create table insert_only ({COLUMNS})",
}

LEDGER = f"""
    create schema audit;
    create table audit.ledger (transaction xid8, table_name text, amount numeric);
    create index on audit.ledger (table_name);
    create table audit.commits (transaction xid8, position pg_lsn);
    create function audit.hash(id int, tag text, n int, body text) returns bigint language sql
    return ('x' || left(md5(format('%s|%L|%L|%L', id, tag, n, body)), {HASH_DIGITS}))
           ::bit({HASH_DIGITS * 4})::bigint;
    create function audit.record() returns trigger language plpgsql as $$
    declare
        change numeric := 0;
    begin
        if tg_op in ('INSERT', 'UPDATE') then
            change := audit.hash(new.id, new.tag, new.n, new.body);
        end if;
        if tg_op in ('DELETE', 'UPDATE') then
            change := change - audit.hash(old.id, old.tag, old.n, old.body);
        end if;
        if tg_op = 'TRUNCATE' then
            change := (select -coalesce(sum(amount), 0) from audit.ledger
                       where table_name = tg_argv[0]);
        end if;
        insert into audit.ledger values (pg_current_xact_id(), tg_argv[0], change);
        return null;
    end $$
"""
TRIGGERS = """
    create trigger rows after insert or update or delete on {0}
        for each row execute function audit.record('{0}');
    create trigger truncates after truncate on {0} execute function audit.record('{0}')
"""


def total_hash(rows):
    """The sum of audit.hash over rows that were read from the lake."""

    def row_hash(row):
        quoted = ("NULL" if value is None else f"'{value}'" for value in row[1:])
        text = "|".join([str(row[0]), *quoted])
        return int(hashlib.md5(text.encode()).hexdigest()[:HASH_DIGITS], 16)

    return sum(map(row_hash, rows))


def _statement(chance, table, truncate_weight):
    first = chance.randrange(KEYS)
    last = first + chance.choice([0, 0, 2, 15])
    some_rows = f"id between {first} and {last}"
    tag = f"'{'long-' * 6}{chance.randrange(2)}'"
    body = "random_text(4000)" if table == "toasted" else chance.choice(["null", "''", "'x'"])
    insert = (
        f"insert into {table} select id, {tag}, {chance.choice(['null', 0])}, {body} "
        f"from generate_series({first}, {last}) id on conflict do nothing"
    )
    weights = {insert: 30, f"truncate {table}": truncate_weight}
    if table != "insert_only":
        weights |= {
            f"update {table} set n = coalesce(n, 0) + 1 where {some_rows}": 25,
            f"update {table} set body = {body} where {some_rows}": 8,
            f"update {table} set tag = {tag} where id = {first}": 5,
            f"update {table} set id = {chance.randrange(KEYS)} where id = {first}": 12,
            f"update {table} set n = {chance.randrange(3)}": 1,
            f"delete from {table} where {some_rows}": 10,
            f"delete from {table} where id = {first} and ctid = "
            f"(select min(ctid) from {table} where id = {first})": 10,
        }
    return chance.choices(list(weights), weights.values())[0]


class RandomWorkload:
    def __init__(self, database, seed, truncate_weight=1):
        self._truncate_weight = truncate_weight
        self._database = database
        self._seed = seed
        self._committing = threading.Lock()
        self._finished = threading.Event()
        database.execute(f"{RANDOM_TEXT_FUNCTION}; {LEDGER}")
        for table, definition in TABLES.items():
            database.execute(f"{definition}; {TRIGGERS.format(table)}")

    @contextlib.contextmanager
    def running(self):
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(self._write, number) for number in range(WRITERS)]
            try:
                yield
            finally:
                self._finished.set()
            for writer in writers:
                writer.result()

    def _write(self, number):
        chance = random.Random(f"{self._seed}/{number}")
        with self._database.connect() as connection:
            connection.execute("set deadlock_timeout = '20ms'")
            while not self._finished.wait(chance.uniform(0, LONGEST_PAUSE_SECONDS)):
                try:
                    self._transaction(connection, chance)
                except (psycopg.errors.DeadlockDetected, psycopg.errors.SerializationFailure):
                    connection.execute("rollback")

    def _transaction(self, connection, chance):
        connection.execute("begin")
        for _ in range(chance.randint(1, 6)):
            connection.execute("savepoint step")
            try:
                table = chance.choice(list(TABLES))
                connection.execute(_statement(chance, table, self._truncate_weight))
                keep = chance.random() < 0.9
            except psycopg.errors.UniqueViolation:
                keep = False
            connection.execute("release step" if keep else "rollback to step")
        if chance.random() < 0.05:
            connection.execute("rollback")
            return
        with self._committing:
            connection.execute(
                "insert into audit.commits select pg_current_xact_id(), pg_current_wal_insert_lsn()"
            )
            connection.execute("commit")

    def history(self, table):
        """Return a function from a position to the total hashes that the table may have there."""
        commits = self._database.rows(
            """select position - '0/0', coalesce(amount, 0) from audit.commits left join (
                   select transaction, sum(amount) as amount from audit.ledger
                   where table_name = %s group by transaction) changes using (transaction)
               order by position""",
            [table],
        )
        positions = [position for position, _ in commits]
        totals = [0, *itertools.accumulate(int(amount) for _, amount in commits)]

        def totals_at(position):
            # Of the commits that were begun before the position, the last may have ended after it.
            begun = bisect.bisect_left(positions, position)
            return totals[max(begun - 1, 0) : begun + 1]

        return totals_at
