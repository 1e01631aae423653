"""Random transactions for Postgres and MySQL, and what the lake must hold after them."""

import contextlib
import dataclasses
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pymysql
from pymysql.constants import ER

from testbed import mysql_oracle, mysql_types, oracle, type_samples

WRITERS = 2
KEYS = 60
ACCOUNTS = 20
LAST_ACCOUNT = 999
LONGEST_PAUSE_SECONDS = 0.1
STEPS_BETWEEN_MIGRATIONS = 15
STEPS_BETWEEN_LOOKS = 10
MOST_UNSENT_DEBITS = 150
BULK_ROWS = 150
TOAST_BYTES = 3000

TOUCH_EVERY_ROW = "update evolving set balance = balance + 1"

# Each transfer leaves the sum of the balances in these at 0.
BANK = ("debtors", "creditors")
COLUMNS = "id int not null, tag varchar(40) not null, n int, body text"
TABLES = {
    "keyed": f"{COLUMNS}, primary key (id)",
    "long_keyed": f"{COLUMNS}, primary key (tag, id)",
    "toasted": f"{COLUMNS}, primary key (id)",
    "multiset": COLUMNS,
    "emptied": f"{COLUMNS}, primary key (id)",
    "emptied_multiset": COLUMNS,
}
KEYLESS = ("multiset", "emptied_multiset")
# Only these, since a truncate would hide what went wrong before it.
TRUNCATED = ("emptied", "emptied_multiset")


class Workload:
    """A subclass has its database's dialect, its `samples` of types, and rows()."""

    def __init__(self, database, seed, schemas):
        """Without `schemas`, messages tell only numbers from text, and no column's default."""
        self.database = database
        self.tables = [*BANK, *TABLES, "evolving", *(["types"] if schemas else [])]
        self._seed = seed
        self._schemas = schemas
        self._finished = threading.Event()
        self._debits = []
        self._migrations = self._migrate()
        self._sample_ids = itertools.count(0, 100)
        for name in (*BANK, "evolving"):
            database.execute(f"create table {name} (id int primary key, balance bigint)")
            rows = ", ".join(f"({number}, 0)" for number in range(ACCOUNTS))
            database.execute(f"insert into {name} values {rows}")
        for name, columns in TABLES.items():
            database.execute(f"create table {name} ({columns})")
        database.execute(self.SET_UP)
        for name in TABLES:
            database.execute(self._insert(random.Random(seed), name, range(KEYS // 2)))
        if schemas:
            database.execute(self.samples.create("types"))
            database.execute(self.SET_UP_TYPES)
            database.execute(self.samples.insert("types", first_id=next(self._sample_ids)))

    @contextlib.contextmanager
    def running(self, count_sent):
        """`count_sent` says how many debits the connector has sent, so that it is not outrun.

        At the end a migration is completed, and the last change adds the debtor LAST_ACCOUNT.
        """
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [pool.submit(self._write, number, count_sent) for number in range(WRITERS)]
            try:
                yield
            finally:
                self._finished.set()
            for writer in writers:
                writer.result()
        self.database.execute(f"insert into {BANK[0]} values ({LAST_ACCOUNT}, 0)")

    def _write(self, number, count_sent):
        chance = random.Random(f"{self._seed}/{number}")
        with contextlib.closing(self.database.connect()) as session:
            session.execute(self.SESSION)
            for step in itertools.count(1):
                if self._finished.wait(chance.uniform(0, LONGEST_PAUSE_SECONDS)):
                    break
                while step % STEPS_BETWEEN_LOOKS == 0 and self._is_far_ahead(count_sent()):
                    if self._finished.wait(LONGEST_PAUSE_SECONDS):
                        break
                self._transaction(session, chance)
                if number == 0 and step % STEPS_BETWEEN_MIGRATIONS == 0:
                    self._interlude(session, chance)
            while number == 0 and not self._interlude(session, chance):
                continue

    def _is_far_ahead(self, sent):
        return len(self._debits) - sent > MOST_UNSENT_DEBITS

    def _transaction(self, session, chance):
        amount = chance.randint(1, 1000)
        debit, credit = (
            f"update {name} set balance = balance {sign} {amount} "
            f"where id = {chance.randrange(ACCOUNTS)}"
            for name, sign in zip(BANK, "-+", strict=True)
        )
        others = [self._statement(chance) for _ in range(chance.randint(0, 4))]
        ending = "commit" if chance.random() < 0.95 else "rollback"
        if self._try(session, "begin", debit, *others, credit, ending) and ending == "commit":
            self._debits.append(amount)

    def _try(self, session, *statements):
        try:
            for statement in statements:
                session.execute(statement)
        except Exception as error:
            if not self.is_conflict(error):
                raise
            session.execute("rollback")
            return False
        return True

    def _body(self, chance, table):
        if table == "toasted":
            return f"'{chance.randbytes(TOAST_BYTES // 2).hex()}'"
        return chance.choice(["null", "''", "'é€😀'"])

    def _insert(self, chance, table, ids):
        rows = [
            f"({id}, 'tag-{chance.randrange(2)}', 0, {self._body(chance, table)})" for id in ids
        ]
        return self.INSERT.format(table, ", ".join(rows))

    def _statement(self, chance):
        table = chance.choice(list(TABLES))
        first = chance.randrange(KEYS)
        last = first + chance.choice([0, 0, 2, 8])
        some_rows = f"id between {first} and {last}"
        weights = {
            self._insert(chance, table, range(first, last + 1)): 30,
            f"update {table} set n = n + 1 where {some_rows}": 25,
            f"update {table} set body = {self._body(chance, table)} where {some_rows}": 8,
            f"update {table} set tag = 'tag-{chance.randrange(3)}' where id = {first}": 5,
            f"update {table} set id = {chance.randrange(2 * KEYS)} where id = {first}": 12,
            f"delete from {table} where {some_rows} or id = {KEYS + first}": 15,
            f"update evolving set balance = balance + 1 where id = {first % ACCOUNTS}": 10,
        }
        return chance.choices(list(weights), weights.values())[0]

    def _interlude(self, session, chance):
        """What MySQL cannot do in a transaction, and rare work. True at the end of a migration."""
        table = chance.choice(TRUNCATED)
        self._try(session, f"truncate {table}", self._insert(chance, table, range(KEYS // 2)))
        bulk = self._insert(chance, "keyed", range(1000, 1000 + BULK_ROWS))
        self._try(
            session, "begin", bulk, "delete from keyed where id > 1000 and id % 7 > 0", "commit"
        )
        statements, is_last = next(self._migrations)
        for statement in statements:
            while not self._try(session, statement):
                continue
        return is_last

    def _migrate(self):
        """A change of schema shows in the stream with the table's next row."""
        alter = "alter table evolving"
        for number in itertools.count():
            added, other = f"added_{number}", f"other_{number}"
            fill = f"update evolving set balance = balance + 1, {added} = {{}} where id % 3 = {{}}"
            steps = [
                [f"{alter} add {added} int", fill.format("id", 0)],
                [self.WIDEN.format(added), fill.format("id + 5000000000", 1)],
            ]
            if self._schemas:
                first_id = next(self._sample_ids)
                steps += [
                    # No event tells that the older rows have the default too.
                    [f"{alter} add {other} int not null default 7", TOUCH_EVERY_ROW],
                    [self.samples.insert("types", first_id=first_id)],
                    [f"update types set id = id + 50 where id >= {first_id} and id % 2 = 0"],
                    [f"delete from types where id < {first_id} and id >= 100"],
                    [
                        f"{alter} drop {added}",
                        "update evolving set balance = -1 - balance where id = 0",
                    ],
                ]
            for step in steps:
                yield step, step is steps[-1]


# Debezium alters the other types, or leaves them out. So it does with arrays of the second kind.
WITH_ARRAYS = """
    bool int2 int4 int8 oid float4 float8 decimal_9 decimal_18 decimal_19 decimal_38 fraction date
    timestamp timestamptz bytea text uuid time varchar padded json jsonb inet cidr macaddr macaddr8
    int4range numrange daterange citext
"""
WITHOUT_ARRAYS = "weight counter xml mood bit"
POSTGRES_SAMPLES = [
    dataclasses.replace(sample, has_array=sample.column in WITH_ARRAYS.split())
    for sample in type_samples.ALL
    if sample.column in f"{WITH_ARRAYS} {WITHOUT_ARRAYS}".split()
]


class PostgresWorkload(Workload):
    SESSION = "set deadlock_timeout = '20ms'"
    SET_UP = f"""
        {type_samples.DEFINITIONS};
        alter table toasted alter body set storage external;
        alter table multiset replica identity full;
        alter table emptied_multiset replica identity full
    """
    # Or Debezium sends NULL for most kinds of array that are stored out of line and unchanged.
    SET_UP_TYPES = "alter table types replica identity full"
    INSERT = "insert into {} values {} on conflict do nothing"
    WIDEN = "alter table evolving alter {} type bigint"
    schema = "public"
    samples = type_samples.WideTable(POSTGRES_SAMPLES)

    @staticmethod
    def is_conflict(error):
        return isinstance(error, psycopg.errors.DeadlockDetected | psycopg.errors.UniqueViolation)

    def rows(self, table):
        return oracle.source_rows(self.database, table)


class MysqlWorkload(Workload):
    SESSION = "set transaction_isolation = 'READ-COMMITTED'"
    SET_UP = SET_UP_TYPES = "do 0"
    INSERT = "insert ignore into {} values {}"
    WIDEN = "alter table evolving modify {} bigint"
    samples = mysql_types.WideTable()

    @property
    def schema(self):
        return self.database.name

    @staticmethod
    def is_conflict(error):
        conflicts = ER.DUP_ENTRY, ER.LOCK_DEADLOCK
        return isinstance(error, pymysql.MySQLError) and error.args[0] in conflicts

    def rows(self, table):
        return mysql_oracle.source_rows(self.database, table)
