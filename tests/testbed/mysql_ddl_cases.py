"""Schema changes for tests/mysql/test_mysql_ddl.py. `{t}` is the name of a case's table."""

from dataclasses import dataclass, field

from testbed.ddl_cases import NEW

COLUMNS = "n int, label varchar(10), amount decimal(8,2), mood enum('sad', 'glad')"
KEYED = f"create table {{t}} (id int primary key, {COLUMNS})"
KEYLESS = f"create table {{t}} (id int not null, {COLUMNS})"
UNIQUE = f"create table {{t}} (id int not null, {COLUMNS}, unique u (id))"
RANGES = f"""{KEYED} partition by range (id)
    (partition low values less than (5), partition high values less than (100))"""
LISTS = f"""{KEYED} partition by list (id)
    (partition low values in (1, 2, 3, 4), partition high values in (5, 6, 7, 8, 20, 21, 22))"""
SECOND = KEYED.replace("{t}", "{t}_2")


@dataclass(frozen=True)
class Case:
    statements: str
    cause: str | None  # a part of the cause of its copy; None if it must have no copy
    setup: str = KEYED
    # From a column to the one whose field id it has, or to NEW. Any other column has the id that
    # its name had, or a new one if the name is new.
    ids: dict = field(default_factory=dict)
    only: str | None = None  # flavor


def _statements(text):
    return text if "{t}" in text else f"alter table {{t}} {text}"


def plain(text, *more, **named):
    return Case(_statements(text), None, *more, **named)


def copied(text, cause, *more, **named):
    return Case(_statements(text), cause, *more, **named)


def having(columns, options=""):
    return f"create table {{t}} (id int primary key, {columns}) {options}"


def lax(clauses):
    return f"set sql_mode = ''; alter table {{t}} {clauses}"


COLUMN_CASES = {
    "add": plain("add c bool, add d text(100) first, add e timestamp(3) null after n"),
    "add default": copied("add c int default 7", "added with a default"),
    "add random": copied("add c char(36) default (uuid())", "with a default", only="mariadb"),
    "add not null": copied("add c date not null default '2020-01-01'", "added with a default"),
    "add generated": copied("add c bigint as (id + 1) virtual", "generated values"),
    "add implicit timestamp": copied(
        "set sql_mode = '', explicit_defaults_for_timestamp = 0; alter table {t} add c timestamp",
        "NULL or NOT NULL",
    ),
    "drop": plain("drop n, drop column mood"),
    "drop and add": plain("alter table {t} drop n; alter table {t} add n int", ids={"n": NEW}),
    "drop and add at once": plain("add n int after id, drop n", ids={"n": NEW}),
    "rename": plain(
        "rename column N to m, change label Label char varying(10)",
        ids={"m": "n", "Label": "label"},
    ),
    "rename key": plain("change id k int", ids={"k": "id"}),
    "swap": plain(
        "change n label int, change label n varchar(10)", ids={"n": "label", "label": "n"}
    ),
    "reorder": plain("modify id int after amount, modify mood enum('sad', 'glad') first"),
    "widen": plain(
        "modify n bigint, modify label text, modify amount decimal(12,2),"
        " modify mood enum('sad', 'glad', 'mad')"
    ),
    "widen counter": plain(
        """insert into {t} values (-1, 0); update {t} set id = 0 where id = -1;
           alter table {t} modify id bigint not null auto_increment""",
        "create table {t} (id int auto_increment primary key, n int)",
    ),
    "widen float": plain("modify f double", having("f float")),
    "allow null": plain("modify n int null", having("n int not null")),
    "forbid null": plain("update {t} set n = 1; alter table {t} modify n int not null"),
    "zero null": copied(lax("modify n int not null"), "replaced its NULLs"),
    "cut": copied(lax("modify label varchar(2)"), "became varchar(2)"),
    "unsign": copied(lax("modify n int unsigned"), "became int unsigned"),
    "retype": copied("modify n text", "became text", ids={"n": NEW}),
    "rescale": copied("modify amount decimal(9,3)", "decimal(9,3)", ids={"amount": NEW}),
    "relabel": copied(lax("modify mood enum('glad', 'mad')"), "became enum"),
    "reset charset": copied(
        lax("modify c varchar(20)"),
        "in latin1",
        having("c char(9) charset utf8mb4", "charset latin1"),
    ),
    "convert": plain(
        "convert to character set utf8mb4", having("a text, b char(9), c blob", "charset latin1")
    ),
    "convert lossily": copied(lax("convert to character set latin1"), "in latin1"),
    "default charset": plain("alter table {t} charset latin1; alter table {t} add c tinytext"),
    "count": copied("add c serial", "generated values"),
    "widen under generated": copied(
        "modify f double", "may depend", having("f float, g varchar(30) as (concat(f)) stored")
    ),
    "trimmings": plain(
        """alter table {t} add index i (n), add unique (id, n), alter n set default 5;
           alter table {t} comment 'drop n' engine innodb row_format = dynamic, drop index i;
           alter table {t} modify label varchar(10) invisible comment 'first';
           create unique index j on {t} (id); drop index j on {t}; optimize table {t};
           alter table {t} force; create table if not exists {t} (a int)"""
    ),
    "modes": plain(
        """set sql_mode = 'ansi,no_backslash_escapes';
           alter table "{t}" add "a\\" real, add e enum('\\', 'b') /*!99999 , drop n */"""
    ),
    "conditions": plain(
        """set statement lock_wait_timeout = 9 for alter online table if exists {t} wait 5
           add if not exists n text, drop if exists z /*M!100100 , add j json */""",
        only="mariadb",
    ),
    "oracle": copied("set sql_mode = oracle; alter table {t} add c date", "SQL", only="mariadb"),
}

TABLE_CASES = {
    "new key": copied("drop primary key, add primary key (id, c), add c int default 1", "key"),
    "gain key": copied("add primary key (id)", "primary key", KEYLESS),
    "gain unique": copied("create unique index u on {t} (id)", "key may be another", KEYLESS),
    "lose unique": copied("drop index u on {t}", "key may be another", UNIQUE),
    "unique allows null": copied("modify id int", "key may be another", UNIQUE),
    "keyless add": plain("add c int first, drop n, add index (label)", KEYLESS),
    "invisible key": plain(
        "add c int first, drop n",
        f"set sql_generate_invisible_primary_key = on; {KEYLESS}",
        only="mysql",
    ),
    "ignore": copied("alter ignore table {t} add unique (mood)", "IGNORE", only="mariadb"),
    "truncate": plain("truncate {t}; insert into {t} (id) values (1)"),
    "repair": copied("repair table {t}", "repaired"),
    "engine and back": copied(
        "alter table {t} engine blackhole; alter table {t} engine innodb", "", only="mysql"
    ),
    "versioning and back": copied(
        """alter table {t} add system versioning; delete from {t} where id = 7;
           alter table {t} drop system versioning""",
        "",
        only="mariadb",
    ),
    "cascade": copied(
        "alter table {t} add foreign key (id) references {t}_2 (id) on delete cascade",
        "cascades",
        f"{KEYED}; {SECOND}",
    ),
    "partition": plain(
        """alter table {t} add c int partition by hash (id) partitions 3;
           alter table {t} coalesce partition 1; alter table {t} remove partitioning"""
    ),
    "split range": plain(
        """alter table {t} reorganize partition low into
               (partition a values less than (3), partition b values less than (5));
           alter table {t} add partition (partition top values less than maxvalue)""",
        RANGES,
    ),
    "shorten list": copied(
        "reorganize partition low into (partition low values in (1, 2))", "other lists", LISTS
    ),
    "drop partition": copied("drop partition low", "partition of it was dropped", RANGES),
    "truncate partition": copied("truncate partition low", "was truncated", RANGES),
    "exchange": copied(
        """delete from {t}_2 where id > 2;
           alter table {t} exchange partition low with table {t}_2""",
        "exchanged",
        f"{RANGES}; {SECOND}",
    ),
    "split off": copied(
        "alter table {t} convert partition low to table {t}_2",
        "became a table",
        RANGES,
        only="mariadb",
    ),
    "take in": copied(
        """delete from {t}_2; insert into {t}_2 (id) values (101);
           alter table {t} convert table {t}_2 to partition top values less than (200)""",
        "became a partition",
        f"{RANGES}; {SECOND}",
        only="mariadb",
    ),
    "swap tables": copied(
        "delete from {t}_2 where id > 6; rename table {t} to {t}_3, {t}_2 to {t}, {t}_3 to {t}_2",
        "taken its name",
        f"{KEYED}; {SECOND}",
    ),
    "make anew": copied(f"drop table {{t}}; {KEYED}", ""),
    "replace": copied(
        "create or replace table {t} (primary key (id)) select * from {t}_2 where id > 6",
        "",
        f"{KEYED}; {SECOND}",
        only="mariadb",
    ),
    "shadow": plain(
        """create temporary table {t} (n int, m int); alter table {t} drop n; truncate {t};
           drop table {t}"""
    ),
    "shadow as statements": copied(
        """set binlog_format = statement; create temporary table {t} (n int, m int);
           alter table {t} drop n; truncate {t}; drop table {t}""",
        "temporary table",
    ),
    "rename shadow": copied(
        "create temporary table {t} (n int); rename table {t} to {t}_2", "", only="mariadb"
    ),
    "unlogged": copied("set sql_log_bin = 0; alter table {t} add c int default 3", ""),
}

CASES = COLUMN_CASES | TABLE_CASES
