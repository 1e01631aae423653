"""Random cascades, swaps and drops, while walberg is killed."""

import random
import time

import pytest

from testbed.change_logs import assert_logs_replay
from testbed.model import SEED
from testbed.workloads import writing

TURNS = 4
KILLS_PER_TURN = 3
TABLES = """
    create table parents (id int primary key);
    create table children (id int primary key, parent int, n int,
        foreign key (parent) references parents (id) on delete cascade on update cascade);
    create table keyless (child int, n int,
        foreign key (child) references children (id) on delete set null);
    create table a (id int primary key, n int);
    create table b (id int primary key, n int)
"""
WEIGHTS = {
    "rename table a to z, b to a, z to b": 1,
    "drop table a; create table a (id int primary key, n int)": 1,
    "truncate b": 1,
    "alter table keyless comment 'plain'": 1,
    "insert ignore into parents values ({parent})": 18,
    "delete from parents where id = {parent}": 9,
    "update ignore parents set id = {few} where id = {parent}": 9,
    "insert ignore into children values ({row}, {parent}, {step})": 18,
    "update children set n = {step} where id = {row}": 9,
    "insert ignore into keyless values ({row}, {few})": 9,
    "update keyless set n = {few} limit 3": 9,
    "replace into a values ({row}, {step})": 9,
    "replace into b values ({row}, {step})": 9,
}


@pytest.mark.soak
@pytest.mark.parametrize(
    ("flavor", "backend", "mode"),
    [("mysql", "rest", "upsert"), ("mysql", "folder", "both"), ("mariadb", "folder", "both")],
)
def test_the_lake_ends_equal(mirror, mode):
    chance, lives = random.Random(SEED), random.Random(SEED)

    def change(step):
        (sql,) = chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        parent, row, few = map(chance.randrange, (12, 30, 3))
        return sql.format(step=step, parent=parent, row=row, few=few)

    mirror.options["--mode"] = mode
    mirror.execute(TABLES)
    mirror.once()
    for _ in range(TURNS):
        with writing(mirror.database, change, pause=0.003):
            for _ in range(KILLS_PER_TURN):
                process = mirror.start()
                time.sleep(lives.uniform(0.3, 2))
                process.assert_running()
                process.kill()
                assert not process.said("were not in the lake")
            mirror.once()
        mirror.catch_up()
        if mode == "both":
            assert_logs_replay(mirror)
