"""Changes to columns and to their types."""

from testbed.ddl_cases import (
    ANY,
    KEYED,
    MOOD,
    MULTISET,
    NEW,
    PAIR,
    Copy,
    copied,
    plain,
    table,
    unproven,
)

ADD = "alter table t add extra int"
DROP = "alter table t drop extra"
SWAP_NAMES = """alter table t rename n to x; alter table t rename code to n;
                alter table t rename x to code"""
RENAME_LABEL = "alter type mood rename value 'glad' to 'happy'"
SWAP_LABELS = f"""{RENAME_LABEL}; alter type mood rename value 'sad' to 'glad';
                  alter type mood rename value 'happy' to 'sad'"""
WITH_MOOD = f"{MOOD}; {table('feeling mood')}"
WITH_PAIR = f"{PAIR}; {table('two pair')}"
GENERATED = "twice int generated always as (id * 2) stored"
BEFORE_18, FROM_18 = range(14, 18), range(18, 100)


def converted(old, new, ids=(), **more):
    change = f"alter table t alter v type {new}"
    return copied(change, setup=table(f"v {old}"), ids=dict(ids), **more)


PLAIN = {
    "add": plain(ADD),
    "add several": plain(ADD, "alter table t add tags text[], add seen timestamptz"),
    "add with a null default": plain(f"{ADD} default null"),
    "add and then set a default": plain(ADD, "alter table t alter extra set default 7"),
    "add an enum": plain("alter table t add feeling mood", setup=f"{MOOD}; {KEYED}"),
    "add a new enum": plain(f"{MOOD}; alter table t add feeling mood"),
    "add a composite": plain("alter table t add two pair", setup=f"{PAIR}; {KEYED}"),
    "add and rename": plain(ADD, "alter table t rename extra to more"),
    "add and drop again": plain(ADD, DROP, at_once=Copy.MAYBE),
    "drop": plain("alter table t drop label"),
    "drop the last": plain("alter table t drop code"),
    "drop a large column": plain("alter table t drop body"),
    "drop a type with its column": plain("drop type mood cascade", setup=WITH_MOOD),
    "drop and add the name": plain("alter table t drop n, add n int", ids={"n": NEW}),
    "drop and then add the name": plain(
        "alter table t drop n", "alter table t add n int", ids={"n": NEW}
    ),
    "drop the last and add it": unproven(
        "alter table t drop code, add code int", ids={"code": NEW}
    ),
    "drop the last and add its like": unproven("alter table t drop code, add extra int"),
    "drop the last and add another type": plain(
        "alter table t drop code, add code date", ids={"code": NEW}
    ),
    "rename": plain("alter table t rename label to title", ids={"title": "label"}),
    "rename the key": plain("alter table t rename id to number", ids={"number": "id"}),
    "rename a large column": plain("alter table t rename body to essay", ids={"essay": "body"}),
    "rename and reuse the name": plain(
        "alter table t rename code to old",
        "alter table t add code int",
        ids={"old": "code", "code": NEW},
    ),
    "swap names": plain(SWAP_NAMES, ids={"n": "code", "code": "n"}),
    "swap names and back": plain(SWAP_NAMES, SWAP_NAMES),
    "add backfill drop rename": plain(
        "alter table t add wide bigint",
        "update t set wide = n * 100",
        "alter table t drop n",
        "alter table t rename wide to n",
        ids={"n": NEW},
    ),
    "longer varchar": plain("alter table t alter label type varchar(20)"),
    "varchar to text": plain("alter table t alter label type text"),
    "wider numeric": plain("alter table t alter amount type numeric(30,2)"),
    "wider numeric key": plain(
        "alter table t alter id type numeric(20)",
        setup="create table t (id numeric(5) primary key, n int)",
    ),
    "another collation": plain('alter table t alter label type varchar(10) collate "POSIX"'),
    "not null": plain("alter table t alter n set not null", "alter table t alter n drop not null"),
    "nullable": plain("alter table t alter code drop not null", "update t set code = null"),
    "new label": plain(
        "alter type mood add value 'calm' before 'glad'",
        "update t set feeling = 'calm' where id = 2",
        setup=WITH_MOOD,
        fits_a_transaction=False,
    ),
    "rename a type": plain("alter type mood rename to humour", setup=WITH_MOOD),
    "vacuum full": plain("vacuum full t", fits_a_transaction=False),
    "vacuum full with an old default": plain(
        "vacuum full t",
        setup=f"{KEYED}; insert into t (id, code) values (50, 0); {ADD} default 7",
        fits_a_transaction=False,
        at_once=Copy.MAYBE,
    ),
    "rename and vacuum full": plain(
        "alter table t rename n to m",
        "vacuum full t",
        ids={"m": "n"},
        fits_a_transaction=False,
        at_once=Copy.MAYBE,
    ),
    "cluster": plain("cluster t using t_pkey"),
    "truncate": plain("truncate t"),
    "freeze": plain("vacuum (freeze, analyze) t", "reindex table t", fits_a_transaction=False),
    "indexes and constraints": plain("create index on t (n)", "alter table t add check (id > 0)"),
    "settings": plain(
        "alter table t alter n set default 5, alter n set statistics 500",
        "alter table t alter label set storage plain, set (fillfactor = 50)",
        "comment on column t.n is 'a number'; grant select (n) on t to public",
    ),
    "a typed table gains an attribute": plain(
        "alter type shape add attribute extra int cascade",
        setup="create type shape as (id int, n int); create table t of shape (primary key (id))",
    ),
    "multiset add": plain(ADD, setup=MULTISET),
    "multiset drop": plain("alter table t drop n", setup=MULTISET),
    "multiset rename": plain("alter table t rename n to m", setup=MULTISET, ids={"m": "n"}),
    "multiset widen": plain("alter table t alter amount type numeric(30,2)", setup=MULTISET),
    "multiset whose rows become equal": plain(
        "insert into t (id, code) values (50, 1), (50, 2), (50, 3)",
        "alter table t drop code",
        "delete from t where ctid = (select min(ctid) from t where id = 50)",
        setup=MULTISET,
    ),
}

DEFAULTS = {
    "constant default": copied(f"{ADD} default 7"),
    "stable default": copied("alter table t add seen timestamptz not null default now()"),
    "random default": copied("alter table t add extra float8 default random()"),
    "default of a domain": copied(
        "alter table t add extra seven", setup=f"create domain seven int default 7; {KEYED}"
    ),
    "default of a checked domain": copied(
        "alter table t add extra seven",
        setup=f"create domain seven int default 7 check (value <> 0); {KEYED}",
    ),
    "serial": copied("alter table t add extra serial"),
    "identity": copied("alter table t add extra int generated by default as identity"),
    "default dropped": copied(f"{ADD} default 7; alter table t alter extra drop default"),
    "default dropped and vacuumed away": copied(
        f"{ADD} default 7; alter table t alter extra drop default",
        "vacuum full t",
        fits_a_transaction=False,
    ),
    "default clustered away": copied(
        f"{ADD} default 7; alter table t alter extra drop default; cluster t using t_pkey"
    ),
    "default under an old name": copied(
        "alter table t drop code, add code int default 7", ids={"code": NEW}
    ),
    "default that comes and goes": copied(f"{ADD} default 7", DROP, at_once=Copy.MAYBE),
    "default for a multiset": copied(f"{ADD} default 7", setup=MULTISET),
    "default for a child": copied(
        "alter table parent add extra int default 7",
        setup=f"{KEYED}; create table parent (id int primary key); alter table t inherit parent",
    ),
    "add an unpublished generated column": unproven(
        f"alter table t add {GENERATED}", versions=BEFORE_18
    ),
    "add a generated column": copied(f"alter table t add {GENERATED}", versions=FROM_18),
    "drop an unpublished expression": copied(
        "alter table t alter twice drop expression",
        setup=table(f"{GENERATED}, last int"),
        versions=BEFORE_18,
    ),
    "drop an expression": plain(
        "alter table t alter twice drop expression", setup=table(GENERATED), versions=FROM_18
    ),
    "set an expression": copied(
        "alter table t alter twice set expression as (id * 3)",
        setup=table(GENERATED),
        versions=FROM_18,
    ),
    "add a virtual column": plain(
        "alter table t add twice int generated always as (id * 2) virtual", versions=FROM_18
    ),
}

CONVERSIONS = {
    "int to bigint": converted("int", "bigint"),
    "int to bigint using": converted("int", "bigint using v * 100"),
    "widened twice": copied(
        "alter table t alter v type int",
        "alter table t alter v type bigint using v * 100",
        setup=table("v smallint"),
    ),
    "the key to bigint": copied("alter table t alter id type bigint"),
    "the key renumbered": copied("alter table t alter id type int using id + 1000"),
    "using with the same type": converted("int", "int using v * 100"),
    "using on a large column": copied("alter table t alter body type text using upper(body)"),
    "using in a multiset": copied("alter table t alter n type int using -n", setup=MULTISET),
    "using and renamed": copied(
        "alter table t alter n type int using -n; alter table t rename n to m", ids={"m": "n"}
    ),
    "there and back": copied(
        "alter table t alter n type bigint using n / 100",
        "alter table t alter n type int using n % 100000",
        ids={"n": ANY},
    ),
    "real to double": converted("real", "float8"),
    "double to real": converted("float8", "real", {"v": NEW}),
    "bigint to int": converted("bigint", "int using v % 1000", {"v": NEW}),
    "int to text": converted("int", "text", {"v": NEW}),
    "text to int": converted("text", "int using v::int", {"v": NEW}),
    "int to an array": converted("int", "int[] using array[v]", {"v": NEW}),
    "wider elements": converted("int[]", "bigint[]"),
    "another scale": converted("numeric(8,2)", "numeric(8,0)", {"v": NEW}),
    "narrower numeric": converted("numeric(20,2)", "numeric(8,2)", {"v": NEW}),
    "wider numeric using": converted("numeric(8,2)", "numeric(12,2) using v * 100"),
    "rounded times": converted("timestamp", "timestamp(0)"),
    "padded text": converted("varchar(10)", "char(12)"),
    "json to jsonb": converted("json", "jsonb"),
    # Postgres rewrites nothing for these, and yet the values read differently.
    "int to oid": converted("int", "oid"),
    "cidr to inet": converted("cidr", "inet"),
    "timestamp to timestamptz": converted("timestamp", "timestamptz", {"v": NEW}),
    "numeric without limits": converted("numeric(8,2)", "numeric", {"v": NEW}),
    "numeric past 38 digits": converted("numeric(8,2)", "numeric(50,2)", {"v": NEW}),
    "to a domain": unproven(
        "alter table t alter n type number", setup=f"create domain number int; {KEYED}"
    ),
}

DEFINITIONS = {
    "label renamed": copied(RENAME_LABEL, setup=WITH_MOOD),
    "labels swapped": copied(SWAP_LABELS, setup=WITH_MOOD),
    "label renamed and back": copied(
        RENAME_LABEL,
        "update t set feeling = 'happy' where id = 7",
        "alter type mood rename value 'happy' to 'glad'",
        setup=WITH_MOOD,
    ),
    "label added used and renamed": copied(
        "alter type mood add value 'calm'",
        "update t set feeling = 'calm' where id = 7",
        "alter type mood rename value 'calm' to 'still'",
        setup=WITH_MOOD,
        fits_a_transaction=False,
    ),
    "label added used and replaced": copied(
        "alter type mood add value 'calm'",
        "update t set feeling = 'calm' where id = 7",
        "alter type mood rename value 'calm' to 'still'; alter type mood add value 'calm'",
        setup=WITH_MOOD,
        fits_a_transaction=False,
    ),
    "label renamed in a new column": copied(
        "alter table t add feeling mood",
        "update t set feeling = 'glad' where id = 7",
        RENAME_LABEL,
        setup=f"{MOOD}; {KEYED}",
    ),
    "labels swapped in a new column": copied(
        "alter table t add feeling mood",
        "update t set feeling = 'glad' where id = 7",
        SWAP_LABELS,
        setup=f"{MOOD}; {KEYED}",
        fits_a_transaction=False,
    ),
    "attribute added in a new column": copied(
        "alter table t add two pair",
        "update t set two = (1, 'a') where id = 7",
        "alter type pair add attribute c int",
        setup=f"{PAIR}; {KEYED}",
    ),
    "label added used and renamed in a composite": copied(
        "alter type mood add value 'calm'",
        "update t set v = (1, 'calm') where id = 7",
        "alter type mood rename value 'calm' to 'still'",
        setup=f"{MOOD}; create type day as (n int, m mood); {table('v day')}",
        fits_a_transaction=False,
    ),
    "label in an array": copied(RENAME_LABEL, setup=f"{MOOD}; {table('v mood[]')}"),
    "label in a domain": copied(
        RENAME_LABEL, setup=f"{MOOD}; create domain humour mood; {table('v humour')}"
    ),
    "label in a composite": copied(
        RENAME_LABEL, setup=f"{MOOD}; create type day as (n int, m mood); {table('v day')}"
    ),
    "label in a range": copied(
        RENAME_LABEL,
        setup=f"{MOOD}; create type swing as range (subtype = mood); {table('v swing')}",
    ),
    "enum to text": copied("alter table t alter feeling type text", setup=WITH_MOOD),
    "attribute added": copied("alter type pair add attribute c int", setup=WITH_PAIR),
    "attribute dropped": copied("alter type pair drop attribute a", setup=WITH_PAIR),
    "attribute replaced": copied(
        "alter type pair drop attribute b, add attribute b text", setup=WITH_PAIR
    ),
    "attribute that comes and goes": copied(
        "alter type pair add attribute c int",
        "update t set two.c = 1 where id = 7",
        "alter type pair drop attribute c",
        setup=WITH_PAIR,
    ),
    "attribute renamed": unproven("alter type pair rename attribute a to z", setup=WITH_PAIR),
    "the table of a row type altered": copied(
        "alter table shape add c int",
        setup=f"create table shape (id int primary key, b int); {table('v shape')}",
    ),
}

CASES = PLAIN | DEFAULTS | CONVERSIONS | DEFINITIONS
