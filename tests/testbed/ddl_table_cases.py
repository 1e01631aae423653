"""Changes to keys, to whole tables and to partitions."""

from testbed import any_rows
from testbed.ddl_cases import (
    COLUMNS,
    KEYED,
    KEYLESS,
    MULTISET,
    NEW,
    PARENT,
    PARTITIONED,
    Case,
    Copy,
    copied,
    plain,
    table,
    unproven,
)

DROP_KEY = "alter table t drop constraint t_pkey"
FULL = "alter table t replica identity full"
INDEXED = f"{KEYED}; create unique index by_code on t (code)"
BY_INDEX = "alter table t replica identity using index by_code"
USUAL_IDENTITY = "alter table t replica identity default"
UNPUBLISH = "alter publication walberg_changes drop table"
PUBLISH = "alter publication walberg_changes add table"
TWIN = "create table twin (like t including all)"
TOP = "for values from (200) to (300)"
FILL_TOP = any_rows.insert("top", range(251, 256))
DETACH = "alter table t detach partition high"
REATTACH = "alter table t attach partition high for values from (100) to (200)"
REORDERED = """create table top (code int not null, gone int, amount numeric(8,2), body text,
                                 label varchar(10), n int, id int not null);
               alter table top drop gone"""

KEYS = {
    "full identity and back": plain(FULL, USUAL_IDENTITY),
    "the key as identity index": plain("alter table t replica identity using index t_pkey"),
    "the key rebuilt": plain(
        "create unique index fresh on t (id)",
        f"{DROP_KEY}, add primary key using index fresh",
    ),
    "another key": copied(f"{DROP_KEY}, add primary key (code)"),
    "a longer key": copied(f"{DROP_KEY}, add primary key (code, id)"),
    "an identity index": copied(BY_INDEX, setup=INDEXED),
    "an identity index and back": copied(
        BY_INDEX, USUAL_IDENTITY, setup=INDEXED, at_once=Copy.MAYBE
    ),
    "the identity index dropped": copied("drop index by_code", setup=f"{INDEXED}; {BY_INDEX}"),
    "the key dropped": copied(DROP_KEY),
    "a column of the key dropped": copied(
        "alter table t drop code", setup=table("primary key (id, code)", key="")
    ),
    "the key dropped and added": copied(
        DROP_KEY, "alter table t add primary key (id)", at_once=Copy.MAYBE
    ),
    "duplicates while the key is away": copied(
        f"{FULL}; {DROP_KEY}",
        "insert into t (id, code) values (7, 0)",
        "delete from t where id = 7 and code = 0",
        f"alter table t add primary key (id); {USUAL_IDENTITY}",
    ),
    "a deferrable key": copied(f"{DROP_KEY}, add primary key (id) deferrable"),
    "identity nothing": copied("alter table t replica identity nothing"),
    "a first key": copied("alter table t add primary key (id)", setup=KEYLESS),
    "a first identity": copied(FULL, setup=KEYLESS),
    "a key for a multiset": copied("alter table t add primary key (id)", setup=MULTISET),
    "a key lost under full identity": copied(DROP_KEY, setup=f"{KEYED}; {FULL}"),
    "a keyless table gains a column": plain("alter table t add extra int", setup=KEYLESS),
}

TABLES = {
    "create": copied(KEYED, setup=""),
    "create as": copied("create table t as select generate_series(1, 5) id", setup=""),
    "set logged": copied(
        "alter table t set logged", setup=KEYED.replace("create table", "create unlogged table")
    ),
    "drop the table": plain("drop table t"),
    "create and drop": unproven(KEYED, "drop table t", setup=""),
    "drop and create": copied("drop table t", KEYED),
    "drop and create another": copied(
        "drop table t; create table t (code bigint, id int primary key, n text, extra int)",
        ids={"n": NEW},
    ),
    "rename the table": copied("alter table t rename to u", subject="{schema}.u"),
    "rename the table and a column": copied(
        "alter table t drop n; alter table t rename label to title; alter table t rename to u",
        subject="{schema}.u",
        ids={"title": "label"},
    ),
    "rename the table and back": unproven("alter table t rename to u", "alter table u rename to t"),
    "rename the table and reuse the name": copied("alter table t rename to u", KEYED),
    "move to another schema": copied(
        "create schema {schema}_2; alter table t set schema {schema}_2", subject="{schema}_2.t"
    ),
    "rename the schema": copied(
        "alter schema {schema} rename to {schema}_2", subject="{schema}_2.t"
    ),
    "swap two tables": copied(
        "alter table t rename to x; alter table twin rename to t; alter table x rename to twin",
        setup=f"{KEYED}; {TWIN}",
    ),
    "rebuild and swap": copied(
        f"{TWIN}; alter table twin alter n type bigint; insert into twin select * from t",
        "alter table t rename to old; alter table twin rename to t",
        "drop table old",
    ),
    "unpublish": copied(f"{UNPUBLISH} t"),
    "a row filter": copied(f"{UNPUBLISH} t; {PUBLISH} t where (id < 5)", versions=range(15, 100)),
    "a column list": copied(f"{UNPUBLISH} t; {PUBLISH} t (id, n)", versions=range(15, 100)),
    "unpublish and publish": copied(f"{UNPUBLISH} t; delete from t where id = 7; {PUBLISH} t"),
}


def extended(*steps, setup=PARTITIONED, **more):
    return Case(list(steps), Copy.PARTITIONS, setup, **more)


PARTITIONS = {
    "new partition": extended(f"create table top partition of t {TOP}"),
    "first partition": extended("create table rest partition of t default", setup=PARENT),
    "attach a filled table": extended(
        f"create table top (like t); {FILL_TOP}; alter table t attach partition top {TOP}"
    ),
    "attach a mirrored table": extended(
        f"delete from top where id < 200; alter table t attach partition top {TOP}",
        setup=f"{PARTITIONED}; create table top (like t including all); {FILL_TOP}",
    ),
    "attach in another column order": extended(
        f"{REORDERED}; {FILL_TOP}; alter table t attach partition top {TOP}"
    ),
    "attach a partitioned table": extended(
        f"""create table top (like t) partition by hash (id);
            create table even partition of top for values with (modulus 2, remainder 0);
            create table odd partition of top for values with (modulus 2, remainder 1);
            {FILL_TOP}; alter table t attach partition top {TOP}"""
    ),
    "new sub partition": extended(
        "create table rest partition of top default",
        setup=f"{PARTITIONED}; create table top partition of t {TOP} partition by list (id)",
    ),
    "a row moves to a new partition": extended(
        f"create table top partition of t {TOP}; update t set id = 207 where id = 7"
    ),
    "a row moves through a new partition": extended(
        f"""create table top partition of t {TOP}; update t set id = 207 where id = 7;
            update t set id = 99 where id = 207"""
    ),
    "the default partition is split": extended(
        """create table high (like t);
           with moved as (delete from rest where id between 100 and 199 returning *)
           insert into high select * from moved;"""
        + REATTACH,
        setup=f"{PARENT}; create table rest partition of t default",
    ),
    "a partition comes and goes": Case(
        [
            f"create table top partition of t {TOP}; update t set id = 207 where id = 7",
            "drop table top",
        ],
        Copy.WHOLE_AND_PERHAPS_PARTITIONS,
        PARTITIONED,
        at_once=Copy.MAYBE,
    ),
    "detach": copied(DETACH, setup=PARTITIONED),
    "detach concurrently": copied(
        f"{DETACH} concurrently", setup=PARTITIONED, fits_a_transaction=False
    ),
    "attach and detach": Case(
        [
            f"create table top (like t); {FILL_TOP}; alter table t attach partition top {TOP}",
            DETACH,
        ],
        Copy.WHOLE_AND_PERHAPS_PARTITIONS,
        PARTITIONED,
    ),
    "detach convert and attach": Case(
        [f"{DETACH}; alter table high alter n type int using n * 100; {REATTACH}"],
        Copy.WHOLE,
        PARTITIONED,
    ),
    "a partition is replaced": copied(
        f"drop table high; create table high (like t); {REATTACH}", setup=PARTITIONED
    ),
    "a partition changes parents": copied(
        f"{DETACH}; alter table other attach partition high default",
        setup=f"{PARTITIONED}; create table other (like t including all) partition by range (id)",
    ),
    "drop a partition": copied("drop table high", setup=PARTITIONED),
    "truncate a partition": copied("truncate high", setup=PARTITIONED),
    "truncate the parent": plain("truncate t", setup=PARTITIONED),
    "unpublish a partition": Case([f"{UNPUBLISH} high"], Copy.SOME, PARTITIONED),
    "rename a partition": plain("alter table high rename to upper", setup=PARTITIONED),
    "full identity for a partition": plain(
        "alter table high replica identity full", setup=PARTITIONED
    ),
    "vacuum full of partitions": plain(
        "vacuum full t", setup=PARTITIONED, fits_a_transaction=False
    ),
    "plain changes to partitions": plain(
        "alter table t add extra int",
        "alter table t drop n; alter table t rename label to title",
        "alter table t alter amount type numeric(20,2)",
        setup=f"{PARTITIONED}; {REORDERED}; alter table t attach partition top {TOP}",
        ids={"title": "label"},
    ),
    "default for partitions": copied("alter table t add extra int default 7", setup=PARTITIONED),
    "random default for partitions": copied(
        "alter table t add extra float8 default random()", setup=PARTITIONED
    ),
    "using for partitions": copied(
        "alter table t alter n type int using n * 100", setup=PARTITIONED
    ),
    "an expression for one partition": copied(
        "alter table low alter twice set expression as (id * 3)",
        setup=f"{PARTITIONED}; alter table t add twice int generated always as (id * 2) stored",
        versions=range(18, 100),
    ),
    "a partition without the full identity of the others": copied(
        "create table rest partition of t default",
        setup="""create table t (id int, n int) partition by range (id);
                 create table low partition of t for values from (0) to (100);
                 alter table low replica identity full""",
    ),
    "a table becomes a partition": copied(
        f"""alter table t rename to old;
            create table t (id int primary key, {COLUMNS}) partition by range (id);
            alter table t attach partition old default"""
    ),
}

CASES = KEYS | TABLES | PARTITIONS
