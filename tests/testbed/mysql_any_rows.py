"""Writes to a table of MySQL or MariaDB whatever its columns are, with values that fill them."""

from testbed.mysql import quote

INTEGER_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
LONGEST_TEXT = 300
CONSTANTS = {
    "float": "-0.1",
    "double": "0.1e0 / 3",
    "date": "'2024-02-29'",
    "datetime": "'1969-12-31 23:59:58.123456'",
    "timestamp": "'2024-02-29 01:02:03.123456'",
    "time": "'-100:02:03.123456'",
    "year": "2155",
    "json": "'[1, {\"é\": 2.5}]'",
    "point": "point(1, 2)",
    "geometry": "point(1, 2)",
    "inet6": "'::1'",
    "uuid": "'123e4567-e89b-12d3-a456-426655440000'",
}


def _value(column, number):
    name, kind, declared, length, digits, scale, key, is_nullable = column
    if name == "id" or key:
        return str(number)
    if is_nullable and number % 4 == 0:
        return "null"
    if kind in INTEGER_BITS:
        most = 2 ** (INTEGER_BITS[kind] - ("unsigned" not in declared)) - 1
        return str(most - number if number % 2 or "unsigned" in declared else number - most)
    if kind == "decimal":
        return f"0{'9' * (digits - scale)}.{'7' * scale}0"
    if kind in ("enum", "set"):
        return str(declared.count(",") + 1 if number % 2 else 1)
    if kind == "bit":
        return "1"
    if kind == "longtext":  # MariaDB's JSON is one.
        return CONSTANTS["json"]
    if kind in CONSTANTS:
        return CONSTANTS[kind]
    text = (f"{number}é€" * LONGEST_TEXT)[: min(length, LONGEST_TEXT) - 1]
    return f"'{text}{' ' if number % 2 else '😀'}'" if length else "''"


class Writer:
    """Has a session of its own, in which the server cuts each value to fit."""

    def __init__(self, database):
        self._session = database.connect()
        self._session.execute("set sql_mode = ''")

    def _columns(self, table):
        return self._session.execute(
            """select column_name, data_type, column_type, character_maximum_length,
                   numeric_precision, numeric_scale, column_key in ('PRI', 'UNI'),
                   is_nullable = 'YES'
               from information_schema.columns
               where table_schema = database() and table_name = %s
                   and coalesce(generation_expression, '') = '' order by ordinal_position""",
            [table],
        )

    def _insertion(self, table, columns, numbers):
        names = ", ".join(quote(name) for name, *_ in columns)
        rows = ", ".join(f"({', '.join(_value(c, number) for c in columns)})" for number in numbers)
        return f"insert ignore into {quote(table)} ({names}) values {rows}"

    def insert(self, table, numbers):
        self._session.execute(self._insertion(table, self._columns(table), numbers))

    def write(self, table, number):
        """Deletes a row, updates one and inserts two. Only a copy can change the others."""
        columns = self._columns(table)
        changes = ", ".join(f"{quote(c[0])} = {_value(c, number + 2)}" for c in columns)
        self._session.execute(
            f"""begin;
                delete from {quote(table)} limit 1;
                update ignore {quote(table)} set {changes} limit 1;
                {self._insertion(table, columns, [number, number + 1])};
                commit"""
        )
