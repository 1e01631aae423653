"""Files that queries keep reading get decompressed copies in the cache, and no answer changes."""

import contextlib
import shutil

import pytest

from testbed.query_server import Twins, serve
from testbed.waiting import wait_until

TABLE = """create table {0}(id int primary key, word text, amount numeric(9,2), tags int[]);
           insert into {0} select g, md5(g::text), g / 7.0, array[g]
           from generate_series(1, 20000) g"""
REPORT = "select count(*), max(word), sum(amount), sum(tags[1]) from t where id % 3 > 0"


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_copy_takes_the_deletes_of_its_file_and_can_be_lost(mirror, tmp_path):
    mirror.execute(TABLE.format("t"))
    mirror.once()
    cache = tmp_path / "cache"
    server = serve(mirror, "--cache-dir", cache, "--log-level", "debug")
    [original] = (mirror.folder / "lake" / "public" / "t" / "data").glob("*.parquet")
    with contextlib.closing(Twins(mirror, server)) as twins:
        twins.assert_same(REPORT, REPORT)
        wait_until(lambda: server.process.said("^unpacked "), "the copy")
        mirror.execute("delete from t where id % 5 = 0; update t set amount = 0 where id < 9")
        mirror.once()

        hidden = original.rename(tmp_path / "hidden")
        twins.assert_same(REPORT)

        hidden.rename(original)
        shutil.rmtree(cache)
        twins.assert_same(REPORT, REPORT)


def test_a_scan_that_is_large_for_the_cache_gets_no_copy(mirror, tmp_path):
    mirror.execute(TABLE.format("t"), TABLE.format("u"))
    mirror.once()
    [original] = (mirror.folder / "lake" / "public" / "t" / "data").glob("*.parquet")
    size = f"{12 * original.stat().st_size // 1024}KiB"
    server = serve(mirror, "--cache-dir", tmp_path, "--cache-size", size, "--log-level", "debug")
    with contextlib.closing(Twins(mirror, server)) as twins:
        both = "select max(a.word), max(b.word) from t a join t b using (id)"
        twins.assert_same(both, both, both, *2 * ["select max(word) from u"])
        # Copies are made in turn, so one of t would have come first.
        [made] = wait_until(lambda: server.process.said("^unpacked "), "the copy")
        assert "/public/u/" in made.message
