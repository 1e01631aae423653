"""MySQL's types with values at their edges."""

SAMPLES = {
    "tinyint": ("-128", "127"),
    "tinyint unsigned": ("255", "0"),
    "smallint": ("-32768", "32767"),
    "smallint unsigned": ("65535",),
    "mediumint": ("-8388608", "8388607"),
    "mediumint unsigned": ("16777215",),
    "int": ("-2147483648", "2147483647"),
    "int unsigned": ("4294967295",),
    "bigint": ("-9223372036854775808", "9223372036854775807"),
    "bigint unsigned": ("18446744073709551615", "9223372036854775808", "0"),
    "float": ("0.1", "-1e30", "0"),
    "double": ("1e23", "-2.2250738585072014e-308", "0.30000000000000004"),
    "decimal(12,2)": ("-9999999999.99", "12.5", "0"),
    "decimal(38,10)": ("9" * 28 + "." + "9" * 10, "-0.0000000001"),
    "decimal(65,30)": ("9" * 35 + "." + "9" * 30, "-1.5", "0"),
    "char(5)": ("'ab'", "''"),
    "varchar(20)": (r"'é€😀\0\"\\'", "''"),
    "varchar(9) charset latin1": ("'é'",),
    "varchar(9) charset gbk": ("'中文'",),
    "varchar(9) charset utf16": ("'😀'",),
    "longtext": ("repeat('long', 9000)",),
    "binary(4)": ("x'00ff'", "''"),
    "varbinary(9)": ("x'00ff80'", "''"),
    "blob": ("x'5c4e0a'",),
    "date": ("'1000-01-01'", "'1969-12-31'", "'9999-12-31'"),
    "time": ("'838:59:59'", "'-838:59:59'", "'01:02:03'"),
    "datetime": ("'1000-01-01 00:00:00'", "'2026-01-02 03:04:05'"),
    "datetime(3)": ("'1969-12-31 23:59:59.999'",),
    "datetime(6)": ("'9999-12-31 23:59:59.999999'",),
    "timestamp(6) null": ("'1970-01-01 00:00:01'", "'2038-01-19 03:14:07.999999'"),
    "year": ("1901", "2155"),
    "enum('a','b,c','d''e')": ("'b,c'", "'d''e'"),
    "set('x','y','z')": ("'x,z'", "''"),
    # A snapshot and the binlog put spaces into other JSON in different ways.
    "json": ("'[]'", "'\"é\"'", "'null'"),
}


class WideTable:
    """A column for each sample. Row n holds each sample's nth value, and the last is all NULL."""

    def create(self, name):
        columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(SAMPLES))
        return f"create table {name} (id int primary key, {columns})"

    def insert(self, name, first_id):
        rows = [
            [str(first_id + row), *(v[row] if row < len(v) else "null" for v in SAMPLES.values())]
            for row in range(max(map(len, SAMPLES.values())) + 1)
        ]
        return f"insert into {name} values ({'), ('.join(map(', '.join, rows))})"
