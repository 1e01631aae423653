"""A mirror of three tables, one of which is made to fail."""

import contextlib
import ctypes
import itertools

from testbed.workloads import churn, create_accounts

# It has no key, so a change that is applied twice shows.
FAILING = "history"
HEALTHY = ("accounts", "orders")
TABLES = f"""
    {create_accounts("accounts")}; {create_accounts("orders")};
    create table history (step int, note text);
    alter table history replica identity full;
    insert into history values (0, 'copied')
"""


def change_all(step):
    return f"""
        {churn("accounts", step)}; {churn("orders", step)};
        insert into history values ({step}, 'one'), ({step}, 'other');
        delete from history where step = {step // 2} and note = 'other'
    """


def exchange(first, second):
    """In one step, so that walberg cannot make the folder anew in between."""
    at_fdcwd, rename_exchange = -100, 2
    call = ctypes.CDLL(None).renameat2
    assert call(at_fdcwd, bytes(first), at_fdcwd, bytes(second), rename_exchange) == 0


def block(mirror, table, part="data"):
    """Puts a file in the place of that folder of the table. Returns what undoes that."""
    folder = mirror.lake.table(table).folder / part
    aside = mirror.folder / f"aside-{table}"
    aside.touch()
    exchange(folder, aside)
    return lambda: exchange(folder, aside)


class Scene:
    def __init__(self, mirror):
        self.mirror = mirror
        self._steps = itertools.count(1)
        mirror.execute(TABLES)

    def next_change(self, _=None):
        return change_all(next(self._steps))

    def change(self):
        self.mirror.execute(self.next_change())

    def behind(self):
        """The checkpoints table's note, which is empty if no table is behind."""
        return self.mirror.lake.system_table("checkpoints").properties.get(
            "walberg.walberg.behind", ""
        )

    def parks(self):
        return sorted(self.mirror.cache.rglob("*.park*"))

    def expect_others_to_go_on(self, process):
        """Changes all tables. The source must hear that it may forget that."""
        database = self.mirror.database
        self.change()
        position = database.wal_position()
        process.wait_until(lambda: FAILING in self.behind(), "the table to fall behind")
        process.wait_until(lambda: database.confirmed_position() >= position, "the slot to move")
        self.mirror.assert_equal(*HEALTHY)

    def expect_healing(self, process, *, by_copy):
        process.wait_until(lambda: FAILING not in self.behind(), "the table to heal")
        self.change()
        self.mirror.wait_until_equal(process)
        process.wait_until(lambda: not self.parks(), "the parks to go")
        process.stop()
        self.assert_healed(process, by_copy=by_copy)

    def assert_healed(self, process, *, by_copy):
        self.mirror.assert_equal()
        table = self.mirror.lake.table(FAILING)
        assert table.state == "streaming"
        assert "walberg.cause" not in table.properties
        assert FAILING not in self.behind()
        assert self.parks() == []
        assert [r.message for r in process.said("^copying ")] == [
            f"copying public.{FAILING}"
        ] * by_copy

    def block(self, part="data", table=FAILING):
        return block(self.mirror, table, part)

    @contextlib.contextmanager
    def blocked(self, part="data", table=FAILING):
        unblock = self.block(part, table)
        yield
        unblock()

    @contextlib.contextmanager
    def unreadable(self):
        """While no walberg runs. The table then takes any write, but no delete can find its row."""
        folder = self.mirror.lake.table(FAILING).folder
        files = {file: file.read_bytes() for file in folder.glob("data/*.parquet")}
        for file in files:
            file.write_bytes(b"")
        self.mirror.delete_cache()
        self.mirror.execute(f"delete from {FAILING} where note = 'copied'")
        yield
        for file, content in files.items():
            file.write_bytes(content)
