"""A table that goes through every change of schema, and the check of all its snapshots."""

from testbed.comparison import describe_difference
from testbed.table_shell import UNCHANGED, Column, key


def _plain_changes(shell):
    narrow = (
        key(1, "k", "int"),
        Column(2, "n", "int"),
        Column(3, "x", "float"),
        Column(4, "price", "decimal(9,2)"),
        Column(5, "tags", "int[]"),
        Column(6, "a", "string", is_required=True),
        Column(7, "b", "string"),
        Column(8, "c", "string"),
    )
    wide = (
        key(1, "id", "long"),
        Column(2, "n", "long"),
        Column(3, "x", "double"),
        Column(4, "price", "decimal(30,2)"),
        Column(5, "tags", "long[]"),
        Column(6, "b", "string"),
        Column(7, "a", "string"),
    )

    def row(n):
        signed = -n if n % 2 else n
        return n, 10 * signed, n + 0.5, 100 * signed, [signed, None], f"a{n}", f"b{n}", f"c{n}"

    shell.create(*narrow)
    shell.write(*map(row, range(1, 7)))
    shell.commit()

    # One commit has files of three schemas, and deletes in files of the first.
    shell.write(row(7), row(8))
    shell.evolve(*wide)
    shell.write((2**40, 2**41, 0.1, 2**62, [2**42], None, "b"), (2, *[UNCHANGED] * 5, "new"))
    shell.evolve(*wide, Column(9, "c", "int"))
    shell.write((4, *[UNCHANGED] * 6, 7), (8, 1, *[UNCHANGED] * 6))
    shell.delete(5)
    shell.commit()

    # With no rows, and then back to a schema that the table has had.
    shell.evolve(*wide, Column(9, "d", "int"))
    shell.commit()
    shell.ask("open")
    shell.evolve(*wide, Column(9, "c", "int"))
    shell.delete(6)
    shell.commit()


def _changes_with_a_copy(shell):
    shell.clear()
    shell.evolve(key(7, "a", "string"), Column(10, "n", "string"), Column(1, "id", "long"))
    shell.write(("p", "one", None), ("q", None, 2))
    shell.commit()

    # Iceberg's identifier fields cannot hold this key.
    shell.clear()
    shell.evolve(Column(1, "id", "long", is_key=True), Column(10, "n", "string", is_required=True))
    shell.write((1, "one"), (2, "two"))
    shell.commit()
    shell.evolve(Column(1, "k", "long", is_key=True), Column(10, "id", "string"))
    shell.commit()
    shell.ask("open")
    shell.write((1, None))
    shell.commit()


def evolve_in_every_way(shell, check_before_copy):
    _plain_changes(shell)
    check_before_copy()
    _changes_with_a_copy(shell)


def assert_history(shell, readers):
    table = shell.table
    for reader in readers:
        assert describe_difference(shell.rows, reader.read(table)) is None, reader.name
        for number, (snapshot_id, rows) in enumerate(shell.history.items(), start=1):
            difference = describe_difference(rows, reader.read(table, snapshot_id))
            assert difference is None, f"{reader.name}, snapshot {number}"
