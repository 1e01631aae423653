"""Histories in which the log's words fit the wrong column. tests/unit/source/test_track.c finds
them in a mock of Postgres, and this shows that they are real."""

# Each ends with a new column that must stay NULL in row 2.
HISTORIES = {
    "relabelled": ("a int", "alter a type oid", "7", "oid"),
    "zoned": ("a timestamp", "alter a type timestamptz", "'2020-01-01'", "timestamptz"),
    "generated": ("a int generated always as (id) stored", "alter a drop expression", "7", "int"),
}


def test_a_new_column_does_not_get_the_values_of_one_that_came_to_look_like_it(mirror):
    for name, (column, *_) in HISTORIES.items():
        mirror.execute(f"create table {name}(id int primary key, {column})")
    mirror.catch_up()

    mirror.execute("set timezone = 'UTC'")  # so that the change of type needs no rewrite
    for name, (_, change, value, kind) in HISTORIES.items():
        mirror.execute(
            f"insert into {name}(id) values (1)",
            f"alter table {name} {change}",
            f"insert into {name} values (2, {value})",
            f"alter table {name} drop a, add b {kind}",
        )
    mirror.catch_up()
