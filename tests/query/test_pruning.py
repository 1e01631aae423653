"""Files are skipped by their bounds, and never one that has a wanted row."""

import re

import pytest

from testbed.query_server import Twins, serve

# It reads as a partition, and as a pattern that matches the decoy.
FOLDER, DECOY = "f1=1[x]*'", "f1=1xyz'"
SCHEMA = """create table t(id int primary key, n int2, big int8, flag bool, amount numeric(30, 4),
                           single float4, twice float8, day date, stamp timestamp, at timestamptz,
                           word text, bytes bytea, uid uuid, rare int)"""
# File k has the rows k * 10 to k * 10 + 9.
FILL = """insert into t
          select id, id, (id - 25) * 1e15, id >= 30, (id - 25) * 1e20 + 0.5, id + 0.1,
                 case id when 5 then 'NaN' when 15 then '-0' else id::float8 end,
                 date '1969-12-10' + id,
                 timestamp '1969-12-31 23:59:40' + id * interval '1.000001 s',
                 timestamptz '2026-01-01 00:00+00' + id * interval '1 hour',
                 case when id < 20 then repeat('é', 20) else '' end || lpad(id::text, 2, '0'),
                 int4send(id * 7), md5(id::text)::uuid, nullif(id / 10, 2) * 0
          from generate_series({0}0, {0}9) id"""
FILES = 4
# With the number of files that it takes.
CONDITIONS = {
    "id = 19": 1,
    "id >= 19 and id <= 20": 2,
    "id in (3, 35, 100)": 2,
    "id > 100": 0,
    "id = 1 or id = 39": FILES,
    "n <= 9": 1,
    "big <= -16e15::int8": 1,
    "flag = true": 1,
    "amount >= 1400000000000000000000.5": 1,
    "amount <= -1600000000000000000000.0": 1,
    "single = 19.1::float4": 1,
    "twice >= 35": 2,
    "twice = 0": 2,
    "day <= '1969-12-19'": 1,
    "stamp >= '1970-01-01 00:00:10.00003'": 1,
    "at >= timestamptz '2026-01-02 12:00+00' - interval '6 hours'": 1,
    "word = repeat('é', 20) || '19'": 2,
    "word = '29'": 1,
    "rare = 0": FILES - 1,
}
# Whatever is skipped for these, the answer must be right.
EDGES = [
    "id < 9.5", "id > 9.5", "n < 100000", "big > 1e30", "amount < 0.50001", "single = 19.1",
    "single <= 10.1", "twice = 'NaN'", "twice < 'NaN'", "twice > 'Infinity'", "day < 'infinity'",
    "at > '-infinity'", "day >= timestamp '1969-12-19 12:00'", "id in (1, null)", "id = null",
    "rare is null", "not id = 3", "id not in (1, 2)", "word like '2%'", "false and id = 1 / 0",
    r"bytes = '\x00000111'", "uid = md5('12')::uuid", "uid > md5('12')::uuid",
]  # fmt: skip


@pytest.fixture(scope="module")
def twins(open_mirror):
    with open_mirror() as mirror:
        mirror.configure({"namespace": FOLDER})
        mirror.execute(SCHEMA)
        mirror.once()
        for number in range(FILES):
            mirror.execute(FILL.format(number))
            mirror.once()
        twins = Twins(mirror, serve(mirror))
        twins.walberg.execute(f'set search_path = "{FOLDER}"')
        yield twins
        twins.close()


def files_read(twins, condition):
    plan = "\n".join(
        line for (line,) in twins.walberg.execute(f"explain select id from t where {condition}")
    )
    return int(re.search(rf"files=(\d+)/{FILES}", plan)[1])


def test_bounds_skip_files(twins):
    assert {condition: files_read(twins, condition) for condition in CONDITIONS} == CONDITIONS


def test_no_wanted_row_is_skipped(twins):
    conditions = [*CONDITIONS, *EDGES]
    twins.assert_same(*(f"select id from t where {each} order by id" for each in conditions))
    twins.assert_same(
        "select count(*) from t a left join t b on a.id = b.id and b.id = 1 where a.id < 15",
        "select count(*) from t a left join t b on a.id = b.id and a.id = 1",
    )
    twins.assert_same("select id from t where id = $1", parameters=[25])


def test_a_path_is_no_pattern(twins):
    folder = twins.mirror.lake.folder
    for file in (folder / FOLDER).rglob("*.parquet"):
        decoy = folder / DECOY / "t" / "data" / file.name
        decoy.parent.mkdir(parents=True, exist_ok=True)
        decoy.write_bytes(b"not Parquet")
    twins.assert_same("select sum(n) from t")
