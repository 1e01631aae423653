"""What a user installs does the main job: the .deb, the tarball, and a build from a git URL."""

import os
import subprocess
from pathlib import Path

import pytest

from tools import duckdb_reader
from tools.postgres_server import PostgresServer

pytestmark = pytest.mark.package

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD_TIMEOUT_SECONDS = 900


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make_package(build_dir, generator, folder, pattern):
    run("cpack", "--config", build_dir / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [package] = folder.glob(pattern)
    return package


def assert_does_the_main_job(walberg, home):
    """Copies a table, streams changes to it and queries it, with nothing of ./dev's environment."""
    home.mkdir()
    surroundings = {"cwd": home, "env": {"HOME": str(home), "PATH": os.defpath}}

    def sync_and_read():
        command = [walberg, "sync", "--source", server.url(), "--warehouse", "./lake", "--once"]
        run(*command, **surroundings)
        scan = duckdb_reader.scan(home / "lake" / "public" / "fruit")
        with duckdb_reader.connect() as duckdb:
            return duckdb.execute(f"select id, name from {scan} order by id").fetchall()

    with PostgresServer(os.environ["WALBERG_PG_15"]) as server:
        server.psql("""
            create table fruit(id int primary key, name text);
            insert into fruit values (1, 'apple'), (2, 'pear'), (3, 'plum');""")
        assert sync_and_read() == [(1, "apple"), (2, "pear"), (3, "plum")]
        server.psql("""
            insert into fruit values (4, 'fig');
            update fruit set name = 'quince' where id = 2;
            delete from fruit where id = 1;""")
        assert sync_and_read() == [(2, "quince"), (3, "plum"), (4, "fig")]
    query = ["query", "--warehouse", "./lake", "--csv", "-c", "select sum(id) from fruit"]
    assert run(walberg, *query, **surroundings) == "sum\n9\n"


def assert_is_a_release(prefix):
    assert (prefix / "share/doc/walberg/LICENSE").read_text() == (CHECKOUT / "LICENSE").read_text()
    assert "DuckDB" in (prefix / "share/doc/walberg/LICENSE.duckdb").read_text()
    assert "not stripped" not in run("file", "--brief", prefix / "bin/walberg")
    assert str(CHECKOUT) not in run("readelf", "--dynamic", prefix / "bin/walberg")


def test_the_deb(build_dir, tmp_path):
    package = make_package(build_dir, "DEB", tmp_path / "packages", "walberg_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    for library in ("libc6 (>=", "libmariadb3 (>=", "librdkafka1 (>=", "libsimdjson"):
        assert library in depends
    assert "-dev" not in depends
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root/usr"
    assert_is_a_release(prefix)
    assert_does_the_main_job(prefix / "bin/walberg", tmp_path / "home")


def test_the_tarball(build_dir, tmp_path):
    package = make_package(build_dir, "TGZ", tmp_path / "packages", "walberg-*.tar.gz")
    run("tar", "--extract", "--file", package, "--directory", tmp_path)
    prefix = tmp_path / package.name.removesuffix(".tar.gz")
    assert_is_a_release(prefix)
    assert_does_the_main_job(prefix / "bin/walberg", tmp_path / "home")


def clone_into(folder):
    """A clone holds the last commit only, so its tests also find a file that was never added."""
    clone = folder / "walberg clone"
    run("git", "clone", "--quiet", CHECKOUT.as_uri(), clone)
    return clone


def test_a_clone_from_a_git_url_begins_to_build(tmp_path):
    clone = clone_into(tmp_path)
    run("cmake", "--preset", "release", "-DCMAKE_BUILD_TYPE=None", cwd=clone)
    run("cmake", "--build", "--preset", "release", "--target", "walberg_base", cwd=clone)


@pytest.mark.soak
@pytest.mark.timeout(BUILD_TIMEOUT_SECONDS)
@pytest.mark.parametrize("is_optimised", [False, True])
def test_a_build_from_a_git_url(tmp_path, is_optimised):
    clone = clone_into(tmp_path)
    if not is_optimised:
        # ./dev keeps the configuration that it finds.
        run("cmake", "--preset", "release", "-DCMAKE_BUILD_TYPE=None", cwd=clone)
    run("./dev", "build", cwd=clone)
    assert_does_the_main_job(clone / "build/release/walberg", tmp_path / "home")
