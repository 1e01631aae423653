"""Draws schema changes for MySQL and MariaDB. Names come from small pools, so that they are reused.

A draw is a list of steps, each a statement or a list of them. The server may well refuse the first
step, and the draw then ends. Writes go on between the steps. Every table keeps its column `id`.
"""

from testbed.mysql_random_rows import IDS

TABLE_NAMES = ("a", "b", "c", "d", "e")
COLUMN_NAMES = ("p", "q", "r", "s", "t", "u", "v", "w")
PARTITION_WIDTH = 10
TYPES = (
    *("tinyint", "smallint unsigned", "mediumint", "int", "int", "int unsigned", "bigint"),
    *("bigint unsigned", "float", "double", "decimal(8,2)", "decimal(50,20)", "bit(9)", "year"),
    *("date", "time(3)", "datetime", "datetime(6)", "timestamp(2) null", "char(4)", "varchar(10)"),
    *("varchar(300)", "varchar(10) charset latin1", "char(3) charset utf16", "text", "mediumtext"),
    *("binary(3)", "varbinary(9)", "blob", "json", "point", "enum('sad','glad')", "set('x','y')"),
)
WIDER = {
    "varchar(10)": "varchar(40)",
    "varchar(40)": "varchar(500)",
    "decimal(8,2)": "decimal(20,2)",
    "int": "bigint",
    "int(11)": "bigint",
    "enum('sad','glad')": "enum('sad','glad','calm')",
}

# These get only plain changes, since a copy would mend whatever walberg got wrong in one of those.
PLAIN_TABLES = ("keyed", "paired", "named", "multiset")
# This one must never be copied again.
GROWING_TABLE = "growing"
PARENT, CHILD = "parent", "child"

COLUMNS = "p int, q enum('sad','glad'), r varchar(10), s mediumtext, t decimal(8,2)"
EVERY_TYPE = ", ".join(f"c{number} {kind}" for number, kind in enumerate(TYPES))
BY_RANGE = """partition by range (id) (
    partition p10 values less than (10), partition p20 values less than (20),
    partition p30 values less than (30))"""
START = f"""
    create table growing (id int primary key, {COLUMNS}, {EVERY_TYPE});
    create table keyed (id int primary key, {COLUMNS}) partition by hash (id) partitions 2;
    create table paired (id bigint unsigned, {COLUMNS}, tag varchar(9), primary key (tag, id));
    create table named (name varchar(9) charset latin1 primary key, id int not null, {COLUMNS},
                        one_of varchar(3) unique);
    create table multiset (id int not null, {COLUMNS}, u float, v json, w datetime);
    create table parent (id int primary key, p int);
    create table child (id int primary key, p int, foreign key (id) references parent (id)
                                                   on delete cascade on update cascade);
    create table a (id int primary key, {COLUMNS}, u bit(9), v timestamp(2) null);
    create table b (id int primary key, {COLUMNS}, u time(3)) {BY_RANGE}
"""


def shadow_of(table):
    """The table that pt-online-schema-change's triggers keep up with it."""
    return f"_{table}_new"


class Draw:
    """One draw, for one table as it is now. Each public method is a kind of change."""

    def __init__(self, database, chance, name, columns):
        self.pick = chance.choice
        self.chance = chance
        self.is_mariadb = database.server.is_mariadb
        self.attic = attic_of(database)
        self.name = name
        self.table = self.pick([name, f"`{name}`", f"{database.name}.{name}"])
        self.alter = self.pick(["alter table", "ALTER /* drop */ TABLE"]) + f" {self.table}"
        self.stored = ", ".join(column.name for column in columns if not column.is_generated)
        self.types = {c.name: c.declaration for c in columns if c.name != "id" and not c.is_key}
        self.column = self.pick(list(self.types) or COLUMN_NAMES)
        self.other = self.pick(list(self.types) or COLUMN_NAMES)
        taken = {column.name for column in columns}
        free = [n for n in COLUMN_NAMES if n not in taken]
        self.free_name = self.pick(free or [f"g{chance.randrange(1000)}"])
        self.partitions = database.values(
            """select partition_name from information_schema.partitions
               where table_schema = database() and table_name = %s and partition_name is not null
               order by partition_ordinal_position""",
            [name],
        )

    def _place(self):
        return self.pick(["", "", "first", f"after {self.other}"])

    def _way(self):
        return self.pick(["", "", ", algorithm = copy"])

    def add(self):
        return [
            f"{self.alter} add {self.free_name} {self.pick(TYPES)} {self._place()}{self._way()}"
        ]

    def drop(self):
        return [f"{self.alter} drop {self.column}{self._way()}"]

    def replace(self):
        kind = self.types.get(self.column, "int")
        return [f"{self.alter} drop column {self.column}, add column {self.column} {kind}"]

    def rename(self):
        return [f"{self.alter} rename column {self.column} to {self.free_name}"]

    def swap(self):
        first, second = self.column, self.other
        return [
            f"{self.alter} rename column {first} to {second}, rename column {second} to {first}"
        ]

    def widen(self):
        narrow = [name for name, kind in self.types.items() if kind in WIDER]
        self.chance.shuffle(narrow)
        return [f"{self.alter} modify {name} {WIDER[self.types[name]]}" for name in narrow[:1]]

    def harmless(self):
        return [
            self.pick(
                [
                    f"create index by_id on {self.table} (id)",
                    f"drop index by_id on {self.table}",
                    f"{self.alter} comment 'drop p', force",
                    f"{self.alter} alter {self.column} set default null",
                    f"analyze table {self.table}",
                    f"optimize table {self.table}",
                    "flush binary logs",
                ]
            )
        ]

    def truncate(self):
        return [f"truncate {self.table}"]

    def hide_behind_a_temporary_table(self):
        return [
            f"""create temporary table {self.table} (id int); insert into {self.table} values (1);
                truncate {self.table}; {self.alter} add p int; drop table {self.table}"""
        ]

    def add_with_values(self):
        kind = self.pick(
            [
                "int default 7",
                "varchar(9) not null",
                "date not null",
                "enum('sad','glad') not null",
                "datetime(6) default current_timestamp(6) on update current_timestamp(6)",
                "bigint as (id * 2) stored",
                "varchar(30) as (concat('é', id)) virtual",
                "int default 3 invisible",
            ]
        )
        return [f"{self.alter} add {self.free_name} {kind} {self._place()}"]

    def move(self):
        kind = self.types.get(self.column, "int")
        return [f"{self.alter} change {self.column} {self.free_name} {kind} {self._place()}"]

    def cast(self):
        return [f"{self.alter} modify {self.column} {self.pick(TYPES)}"]

    def forbid_null(self):
        return [f"{self.alter} modify {self.column} {self.types.get(self.column, 'int')} not null"]

    def relabel(self):
        labelled = [name for name, kind in self.types.items() if kind.startswith("enum")]
        labels = self.chance.sample(["sad", "glad", "calm", "SAD2"], 3)
        return [f"{self.alter} modify {name} enum{tuple(labels)}" for name in labelled[:1]]

    def convert(self):
        verb = self.pick(["convert to", "default"])
        return [f"{self.alter} {verb} character set {self.pick(['latin1', 'utf8mb3', 'utf8mb4'])}"]

    def retype_id(self):
        return [f"{self.alter} modify id {self.pick(['int', 'bigint', 'tinyint'])} not null"]

    def key(self):
        """It is never of dates, as a zero date in a key sets the table aside."""
        columns = self.pick(["id", f"{self.column}, id"])
        if self.types.get(self.column, "").startswith(("date", "timestamp")):
            columns = "id"
        return [
            f"{self.alter} "
            + self.pick(
                [
                    "drop primary key",
                    f"add primary key ({columns})",
                    f"drop primary key, add primary key ({columns})",
                    "add unique key one_each (id)",
                    "drop key one_each",
                ]
            )
        ]

    def create(self):
        names = self.chance.sample(COLUMN_NAMES, 3)
        columns = ", ".join(f"{column} {self.pick(TYPES)}" for column in names)
        rest = self.pick(
            [
                f"(id int primary key, {columns})",
                f"(id int not null, {columns})",
                f"(id int primary key, {COLUMNS}) {BY_RANGE}",
                f"like {self.table}",
                f"as select {self.stored} from {self.table} limit {IDS}",
            ]
        )
        verb = self.pick(["table", "table if not exists", *["or replace table"] * self.is_mariadb])
        return [f"create {verb} {self.pick(TABLE_NAMES)} {rest}"]

    def drop_table(self):
        return [self.pick([f"drop table {self.table}", f"drop table if exists e, {self.table}"])]

    def recreate(self):
        create = f"create table {self.table} (id int primary key, {COLUMNS})"
        return [[f"drop table {self.table}", create]]

    def rename_table(self):
        name = self.pick(TABLE_NAMES)
        return [self.pick([f"rename table {self.table} to {name}", f"{self.alter} rename {name}"])]

    def swap_tables(self):
        name = self.pick(TABLE_NAMES)
        return [f"rename table {self.table} to swapped, {name} to {self.table}, swapped to {name}"]

    def change_out_of_sight(self):
        hidden = f"{self.attic}.{self.name}"
        return [
            f"rename table {self.table} to {hidden}",
            [f"delete from {hidden} where id % 3 = 0", f"rename table {hidden} to {self.table}"],
        ]

    def _prepare_twin(self, twin):
        return [
            f"drop table if exists {twin}",
            f"create table {twin} like {self.table}",
            f"alter table {twin} add {self.free_name} int default 5",
        ]

    def _fill(self, twin):
        return f"insert ignore into {twin} ({self.stored}) select {self.stored} from {self.table}"

    def as_gh_ost(self):
        ghost, old = f"_{self.name}_gho", f"_{self.name}_del"
        swap = f"rename /* gh-ost */ table {self.table} to {old}, {ghost} to {self.table}"
        return [
            self._prepare_twin(ghost),
            self._fill(ghost),
            [f"delete from {ghost}", self._fill(ghost), swap],
            f"drop /* gh-ost */ table if exists {old}",
        ]

    def as_pt_online_schema_change(self):
        new, old = shadow_of(self.name), f"_{self.name}_old"
        values = ", ".join(f"new.{column}" for column in self.stored.split(", "))
        put = f"replace into {new} ({self.stored}) values ({values})"
        remove = f"delete ignore from {new} where id <=> old.id"
        actions = {"insert": put, "update": f"begin {remove}; {put}; end", "delete": remove}
        triggers = [
            f"create trigger pt_osc_{event} after {event} on {self.table} for each row {action}"
            for event, action in actions.items()
        ]
        return [
            self._prepare_twin(new),
            [*triggers, self._fill(new)],
            [f"rename table {self.table} to {old}, {new} to {self.table}", f"drop table {old}"],
        ]

    def partition(self):
        return [f"{self.alter} {self.pick([BY_RANGE, 'partition by key (id) partitions 3'])}"]

    def change_partitions(self):
        one = self.pick(self.partitions)
        top = self.chance.randrange(IDS, 0, -PARTITION_WIDTH)
        new = f"(partition p{top} values less than ({top}))"
        return [
            f"{self.alter} "
            + self.pick(
                [
                    f"add partition {new}",
                    f"drop partition {one}",
                    f"truncate partition {one}",
                    f"reorganize partition {self.partitions[-1]} into {new}",
                    "coalesce partition 1",
                    "remove partitioning",
                ]
            )
        ]

    def exchange_partition(self):
        spare = self.pick([name for name in TABLE_NAMES if name != self.name])
        one = self.pick(self.partitions)
        return [
            [
                f"drop table if exists {spare}",
                f"create table {spare} like {self.table}",
                f"alter table {spare} remove partitioning",
                f"{self._fill(spare)} partition ({one}) where id % 3 = 0",
                f"{self.alter} exchange partition {one} with table {spare}",
            ]
        ]


GROWING = {Draw.add: 3, Draw.rename: 2, Draw.swap: 2, Draw.widen: 2, Draw.harmless: 2}
GROWING |= {Draw.truncate: 1, Draw.hide_behind_a_temporary_table: 1}
PLAIN = GROWING | {Draw.drop: 3, Draw.replace: 1}
ANY = PLAIN | {
    **dict.fromkeys([Draw.add_with_values, Draw.cast, Draw.key, Draw.create], 4),
    **dict.fromkeys([Draw.swap_tables, Draw.as_gh_ost, Draw.as_pt_online_schema_change], 2),
    **dict.fromkeys([Draw.move, Draw.forbid_null, Draw.relabel, Draw.convert, Draw.partition], 2),
    **dict.fromkeys([Draw.retype_id, Draw.drop_table, Draw.recreate, Draw.rename_table], 1),
    Draw.change_out_of_sight: 1,
}
PARTITIONED = ANY | {Draw.change_partitions: 25, Draw.exchange_partition: 6}


def attic_of(database):
    """A database that is not mirrored."""
    return f"{database.name}_attic"


def draw_change(database, chance, columns):
    """Return the name of a kind of change, and its steps as lists. `columns` has each table's."""
    steady = [GROWING_TABLE, *PLAIN_TABLES]
    others = [name for name in TABLE_NAMES if name in columns]
    name = chance.choice(others if others and chance.random() < 0.65 else steady)
    draw = Draw(database, chance, name, columns[name])
    if len(others) < 2:
        kinds = {Draw.create: 1}
    elif name in steady:
        kinds = GROWING if name == GROWING_TABLE else PLAIN
    else:
        kinds = PARTITIONED if draw.partitions else ANY
    (kind,) = chance.choices(list(kinds), kinds.values())
    return kind.__name__, [[step] if isinstance(step, str) else step for step in kind(draw)]
