"""Draws schema changes. Names come from small pools, so that they are reused and swapped.

A draw is a list of statements, which Postgres may well refuse: the name is taken, or the rows do
not allow it. Every table keeps its column `id`.
"""

from testbed import any_rows

IDS = 40
PARTITION_WIDTH = 10
SCHEMAS = ("public", "attic")
TABLE_NAMES = ("a", "b", "c", "d", "e")
COLUMN_NAMES = ("p", "q", "r", "s", "t", "u", "v", "w")
LABELS = ("sad", "glad", "calm", "wild", "mild")
PLAIN_TYPES = ("int", "int", "bigint", "varchar(10)", "text", "numeric(8,2)", "date", "int[]")
OTHER_TYPES = ("smallint", "real", "float8", "timestamp", "timestamptz", "oid", "numeric", "bool")
OWN_TYPES = ("mood", "mood", "mood[]", "pair", "seven")

# These get only plain changes, since a copy would mend whatever walberg got wrong in one of those.
PLAIN_TABLES = ("public.keyed", "public.multiset", "public.parted")
# This one never loses a column either, so nothing about it is in doubt, and it needs no copy.
GROWING_TABLE = "public.growing"

COLUMNS = "p int, q int, r varchar(10), s text, t numeric(8,2)"
START = f"""
    create schema attic;
    create type mood as enum ('sad', 'glad');
    create type pair as (p int, q mood);
    create domain seven int default 7;
    create table keyed (id int primary key, {COLUMNS});
    create table growing (id int primary key, {COLUMNS});
    alter table keyed alter s set storage external;
    alter table growing alter s set storage external;
    create table multiset (id int not null, {COLUMNS});
    alter table multiset replica identity full;
    create table parted (id int primary key, {COLUMNS}) partition by hash (id);
    create table parted_0 partition of parted for values with (modulus 2, remainder 0);
    create table parted_1 (t numeric(8,2), s text, r varchar(10), q int, p int, id int not null);
    alter table parted attach partition parted_1 for values with (modulus 2, remainder 1);
    create table a (id int primary key, {COLUMNS}, u mood, v pair);
    create table b (id int primary key, {COLUMNS}, u mood) partition by range (id);
    create table b_0 partition of b for values from (0) to (10);
    create table b_1 partition of b for values from (10) to (20)
"""


def _swap(rename, first, second):
    return [rename(first, "swapped"), rename(second, first), rename("swapped", second)]


class Draw:
    """One draw, for one table as it is now. Each public method is a kind of change."""

    def __init__(self, database, chance, table):
        self.pick = chance.choice
        self.chance = chance
        self.table = table
        self.schema, self.name = table.split(".")
        self.alter = f"alter table {table}"
        self.types = dict(
            database.rows(
                """select attname::text, format_type(atttypid, atttypmod) from pg_attribute
                   where attrelid = %s::regclass and attnum > 0 and not attisdropped
                     and attname <> 'id' order by attnum""",
                [table],
            )
        )
        self.column = self.pick(list(self.types) or COLUMN_NAMES)
        self.free_name = self.pick([n for n in COLUMN_NAMES if n not in self.types] or ["p"])
        self.is_partitioned = database.value(
            "select relkind = 'p' from pg_class where oid = %s::regclass", [table]
        )
        leaves = (
            "select relid::text from pg_partition_tree(%s) where isleaf and level > 0 order by 1"
        )
        self.leaf = self.pick(database.values(leaves, [table]) or ["absent"])

    def _any_type(self):
        return self.pick(PLAIN_TYPES + OTHER_TYPES + OWN_TYPES)

    def _bounds(self):
        first = self.chance.randrange(0, IDS, PARTITION_WIDTH)
        return range(first, first + PARTITION_WIDTH)

    def add(self):
        return [f"{self.alter} add {self.free_name} {self.pick(PLAIN_TYPES)}"]

    def grow(self):
        return [f"{self.alter} add g{len(self.types)} {self.pick(PLAIN_TYPES)}"]

    def drop(self):
        return [f"{self.alter} drop {self.column}"]

    def replace(self):
        kind = self.types.get(self.column, "int")
        return [*self.drop(), f"{self.alter} add {self.column} {kind}"]

    def rename(self):
        return [f"{self.alter} rename {self.column} to {self.free_name}"]

    def swap(self):
        other = self.pick(list(self.types) or COLUMN_NAMES)
        return _swap(lambda a, b: f"{self.alter} rename {a} to {b}", self.column, other)

    def widen(self):
        wider = {"character varying(10)": "text", "numeric(8,2)": "numeric(20,2)"}
        narrow = [(name, wider[kind]) for name, kind in self.types.items() if kind in wider]
        return [f"{self.alter} alter {name} type {kind}" for name, kind in narrow[:1]]

    def nullability(self):
        return [f"{self.alter} alter {self.column} {self.pick(['set', 'drop'])} not null"]

    def add_any_type(self):
        return [f"{self.alter} add {self.free_name} {self._any_type()}"]

    def add_with_default(self):
        kind = self.pick(["int default 7", "text default 'x'", "float8 default random()", "serial"])
        forget = [f"{self.alter} alter {self.free_name} drop default"]
        return [f"{self.alter} add {self.free_name} {kind}", *self.pick([forget, []])]

    def add_large(self):
        return [
            f"{self.alter} add {self.free_name} text",
            f"{self.alter} alter {self.free_name} set storage external",
        ]

    def cast(self):
        return [f"{self.alter} alter {self.column} type {self._any_type()}"]

    def convert(self):
        kind = self.pick([self.types.get(self.column, "int"), self._any_type()])
        value = f"any_rows.value('{kind}'::regtype)::{kind}"
        return [f"{self.alter} alter {self.column} type {kind} using {value}"]

    def retype_id(self):
        return [f"{self.alter} alter id type {self.pick(['int', 'bigint'])}"]

    def rewrite(self):
        return [self.pick([f"vacuum full {self.table}", f"truncate {self.table}"])]

    def create(self):
        name = f"{self.pick(SCHEMAS)}.{self.pick(TABLE_NAMES)}"
        key, rest = self.pick(
            [("primary key", ""), ("not null", ""), ("primary key", "partition by range (id)")]
        )
        names = self.chance.sample(COLUMN_NAMES, 3)
        columns = ", ".join(f"{column} {self._any_type()}" for column in names)
        return [f"create table {name} (id int {key}, {columns}) {rest}"]

    def drop_table(self):
        return [f"drop table {self.table}"]

    def rename_table(self):
        return [f"{self.alter} rename to {self.pick(TABLE_NAMES)}"]

    def move_table(self):
        return [f"{self.alter} set schema {self.pick([s for s in SCHEMAS if s != self.schema])}"]

    def swap_tables(self):
        def rename(old, new):
            return f"alter table {self.schema}.{old} rename to {new}"

        return _swap(rename, self.name, self.pick(TABLE_NAMES))

    def rebuild(self):
        twin = f"{self.schema}.twin"
        return [
            f"create table {twin} (like {self.table} including indexes including storage)",
            f"insert into {twin} select * from {self.table} where id % 7 > 0",
            f"drop table {self.table}",
            f"alter table {twin} rename to {self.name}",
        ]

    def unpublish(self):
        table = self.leaf if self.is_partitioned else self.table
        return [f"alter publication walberg_changes drop table {table}"]

    def key(self):
        """A partitioned table keeps its key, or its partitions would be mirrored apart."""
        drop = f"""do $$ begin execute (
            select coalesce(min('{self.alter} drop constraint ' || quote_ident(conname)), '')
            from pg_constraint where conrelid = '{self.table}'::regclass and contype = 'p');
            end $$"""
        keys = ["id", "id", f"{self.column}, id"] + ([] if self.is_partitioned else [None])
        columns = self.pick(keys)
        return [drop, f"{self.alter} add primary key ({columns})"] if columns else [drop]

    def identity(self):
        table = self.leaf if self.is_partitioned else self.table
        kinds = ["default", "full"] + ([] if self.is_partitioned else ["nothing"])
        return [f"alter table {table} replica identity {self.pick(kinds)}"]

    def new_partition(self):
        ids = self._bounds()
        name = f"{self.table}_{self.chance.randrange(8)}"
        bounds = f"for values from ({ids.start}) to ({ids.stop})"
        if self.chance.random() < 0.5:
            return [f"create table {name} partition of {self.table} {bounds}"]
        columns = [f"{column} {kind} not null" for column, kind in self.types.items()]
        self.chance.shuffle(columns)
        return [
            f"create table {name} ({', '.join([*columns, 'id int not null'])})",
            any_rows.insert(name, ids[::2]),
            f"{self.alter} attach partition {name} {bounds}",
        ]

    def lose_partition(self):
        detach = f"{self.alter} detach partition {self.leaf}"
        return [self.pick([detach, f"drop table {self.leaf}", f"truncate {self.leaf}"])]

    def label(self):
        def rename(old, new):
            return f"alter type mood rename value '{old}' to '{new}'"

        first, second = self.chance.sample(LABELS, 2)
        add = [f"alter type mood add value '{first}'"]
        return self.pick([add, [rename(first, second)], _swap(rename, first, second)])

    def attribute(self):
        name = self.pick(["r", "s"])
        return [
            f"alter type pair {self.pick([f'add attribute {name} int', f'drop attribute {name}'])}"
        ]


GROWING = {Draw.grow: 2, Draw.rename: 2, Draw.swap: 2, Draw.widen: 1, Draw.nullability: 1}
PLAIN = {**GROWING, Draw.grow: 0, Draw.add: 4, Draw.drop: 2, Draw.replace: 1}
ANY = PLAIN | {
    **dict.fromkeys([Draw.add_with_default, Draw.convert, Draw.key, Draw.label], 3),
    **dict.fromkeys([Draw.cast, Draw.create, Draw.rewrite, Draw.swap_tables, Draw.identity], 2),
    **dict.fromkeys([Draw.add_any_type, Draw.add_large, Draw.retype_id, Draw.attribute], 1),
    **dict.fromkeys([Draw.drop_table, Draw.rename_table, Draw.move_table, Draw.rebuild], 1),
    Draw.unpublish: 1,
}
PARTITIONED = ANY | {Draw.new_partition: 25, Draw.lose_partition: 8}
# The kinds that may leave the values of a table's rows as they are, and so need no copy.
KEEPING_ROWS = {
    kind.__name__
    for kind in [*PLAIN, Draw.add_any_type, Draw.add_large, Draw.cast, Draw.drop_table]
}
FAR_REACHING = {"swap_tables", "label", "attribute"}


def draw_change(database, chance, tables):
    """Return a table, the name of a kind of change, and its statements."""
    steady = [GROWING_TABLE, *PLAIN_TABLES]
    others = [table for table in tables if table not in steady]
    table = chance.choice(others if others and chance.random() < 0.7 else steady)
    draw = Draw(database, chance, table)
    if len(others) < 2:
        kinds = {Draw.create: 1}
    elif table in steady:
        kinds = GROWING if table == GROWING_TABLE else PLAIN
    else:
        kinds = PARTITIONED if draw.is_partitioned else ANY
    (kind,) = chance.choices(list(kinds), kinds.values())
    return table, kind.__name__, kind(draw)
