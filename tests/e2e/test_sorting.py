"""What compaction writes, read by pyarrow: rows in the order of Postgres, with their ids."""

import pytest

from testbed.maintaining import DATA, current_snapshot, live_files, maintain, read_file
from testbed.variants import variant

TABLE = """
    create table t (id int primary key, word text collate "C", amount numeric(30, 2), ratio float8,
                    day date, uid uuid, bytes bytea, paid bool, tags text[])
"""
ROWS = """
    insert into t select id,
        (array['', 'a', 'ab', 'B', 'é', '😀', 'ｚ', null])[1 + abs(hashint4(id)) % 8],
        nullif(hashint4(id + 1) % 5, 3) * 1e22,
        (array['NaN', 'Infinity', '-Infinity', -1.5, 0, 2, null]::float8[])[1 + id % 7],
        date '1970-01-01' + nullif(hashint4(id + 2) % 4, 2),
        md5((id % 50)::text)::uuid,
        substring('\\x00ff0000'::bytea for abs(hashint4(id + 3)) % 5),
        hashint4(id + 4) > 0,
        array[md5(id::text), null]
    from generate_series({}, {}) id
"""


def only_file(mirror):
    table = mirror.lake.table("t")
    (file,) = live_files(table, DATA)
    return read_file(table, file)


@pytest.mark.parametrize(
    "order",
    [
        "word desc nulls first, ratio nulls last, amount desc nulls last, id",
        variant(
            "paid nulls first, day desc nulls last, bytes nulls first, uid nulls last, id desc"
        ),
    ],
)
def test_a_sort_on_disk_agrees_with_postgres(mirror, order):
    mirror.options |= {"--maintenance": "off", "--sort": f"public.t={order}"}
    mirror.execute(TABLE, ROWS.format(1, 30_000))
    mirror.once()

    maintain(mirror, "--memory", "16MiB")

    expected = mirror.database.rows(f"select id from t order by {order}")
    assert only_file(mirror)["id"].to_pylist() == [row[0] for row in expected]


def test_rows_keep_their_ids_and_sequence_numbers(mirror):
    def stored_lineage():
        columns = only_file(mirror).to_pydict()
        lineage = zip(columns["_row_id"], columns["_last_updated_sequence_number"], strict=True)
        return dict(zip(columns["id"], lineage, strict=True))

    def added_lineage():
        """What the newest snapshot's rows inherit."""
        table = mirror.lake.table("t")
        snapshot = current_snapshot(table)
        files = (read_file(table, file) for file in live_files(table, DATA))
        (added,) = (file for file in files if "_row_id" not in file.column_names)
        return {
            key: (snapshot["first-row-id"] + place, snapshot["sequence-number"])
            for place, key in enumerate(added["id"].to_pylist())
        }

    mirror.options |= {"--maintenance": "off", "--deletes": "vector", "--sort": "public.t=word"}
    mirror.execute(TABLE, ROWS.format(1, 300))
    mirror.once()
    expected = added_lineage()
    maintain(mirror)
    assert stored_lineage() == expected

    mirror.execute(ROWS.format(301, 400) + "; delete from t where id <= 50")
    mirror.once()
    expected = {key: value for key, value in expected.items() if key > 50} | added_lineage()
    maintain(mirror)

    assert stored_lineage() == expected
    fields = only_file(mirror).schema
    ids = [fields.field(at).metadata[b"PARQUET:field_id"] for at in (-2, -1)]
    assert ids == [b"2147483540", b"2147483539"]
