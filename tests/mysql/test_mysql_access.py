"""Logging in, and what a server must be like for its binlog to be followed."""

import contextlib
import os
import re
import socket
import threading

import pytest

from testbed.mysql import (
    PASSWORD,
    both_flavors,
    mysql_in_soak,
    only_mariadb,
    tls_settings,
    wait_for_replica,
)
from testbed.mysql_restart import restart
from tools.postgres_server import HOST

TABLE = "create table t (id int primary key, note text); insert into t values (1, 'a')"
PROTOCOL_41_AND_PLUGINS = 0x0008_8201


def once_with(mirror, parameters, host=HOST):
    url = mirror.url().replace(HOST, host)
    return mirror.start("--once", "--source", f"{url}?{parameters}")


def run_cure(mirror, refused):
    """Runs just the statements that the hint prints."""
    (error,) = refused.records("error")
    statements = re.findall(r"(?:SET|GRANT) .*?;", error.hint)
    assert statements, error
    mirror.execute(*statements)


@mysql_in_soak
@pytest.mark.sanitize
def test_each_tls_mode_is_enforced(new_mirror, certificates):
    mirror = new_mirror(settings=tls_settings(certificates))
    ours, theirs, client = (certificates / name for name in ("ours", "theirs", "client"))
    mirror.execute(TABLE, f"alter user {mirror.user} require x509")
    key = f"ssl-cert={client}&ssl-key={client}.key"

    once_with(mirror, "ssl-mode=disabled").expect_failure(1, "access denied", "requires TLS")
    once_with(mirror, f"ssl-ca={ours}").expect_failure(1, "access denied")
    once_with(mirror, f"ssl-ca={theirs}&{key}").expect_failure(1, "certificate", "ssl-ca")
    once_with(mirror, f"ssl-mode=verify_identity&{key}").expect_failure(1, "certificate")
    verified = f"ssl-mode=verify_identity&ssl-ca={ours}&{key}"
    once_with(mirror, verified, host="localhost").expect_failure(1, "certificate", "name the host")
    assert once_with(mirror, f"ssl-ca={ours}.missing").wait() == 2
    assert not mirror.lake.mirrors()

    once_with(mirror, f"ssl-ca={ours}&{key}", host="localhost").expect_success()
    mirror.execute("insert into t values (2, 'b')")
    once_with(mirror, verified).expect_success()
    assert mirror.rows("t") == [(1, "a"), (2, "b")]


@contextlib.contextmanager
def server_without_tls(plugin, reply, clients=1):
    """Greets each client, answers its login with `reply`, and keeps all that it hears."""
    capabilities = PROTOCOL_41_AND_PLUGINS.to_bytes(4, "little")
    greeting = b"\x0a8.4.2\0" + bytes(4) + b"s" * 8 + b"\0" + capabilities[:2] + b"\x2d\2\0"
    greeting += capabilities[2:] + b"\x15" + bytes(10) + b"s" * 12 + b"\0" + plugin + b"\0"
    heard = []

    def serve():
        for _ in range(clients):
            with listener.accept()[0] as client, contextlib.suppress(ConnectionError):
                for number, packet in ((0, greeting), (2, reply)):
                    client.sendall(len(packet).to_bytes(3, "little") + bytes([number]) + packet)
                    heard.append(client.recv(4096))

    with socket.create_server((HOST, 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield listener.getsockname()[1], heard
        thread.join()


@only_mariadb
@pytest.mark.parametrize(
    ("mode", "reply", "cause"),
    [
        ("required", b"\1\4", "offers no TLS"),
        ("preferred", b"\1\4", "cannot connect"),  # It asks for the password in full.
        ("preferred", b"\xfemysql_clear_password\0", "not allowed"),
    ],
    ids=["required", "full-login", "clear-plugin"],
)
def test_a_server_without_tls_never_hears_the_password(mirror, mode, reply, cause):
    with server_without_tls(b"caching_sha2_password", reply) as (port, heard):
        url = f"{mirror.url(port)}?ssl-mode={mode}"
        mirror.start("--once", "--source", url).expect_failure(1, cause)
    assert PASSWORD.encode() not in b"".join(heard)
    assert (mirror.user.encode() in b"".join(heard)) == (mode == "preferred")


@only_mariadb
@pytest.mark.parametrize("mode", ["required", "verify_ca", "verify_identity"])
def test_nor_does_the_next_address_of_its_name(mirror, certificates, build_dir, mode):
    twice = {
        "LD_PRELOAD": str(build_dir / "tests" / "libtwo_addresses.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
    authority = f"&ssl-ca={certificates / 'ours'}" if mode != "required" else ""
    with server_without_tls(b"caching_sha2_password", b"\1\4", clients=2) as (port, heard):
        url = f"{mirror.url(port)}?ssl-mode={mode}{authority}"
        process = mirror.start("--once", "--source", url, environment=twice)
        process.expect_failure(1, "offers no TLS")
    assert b"".join(heard) == b""


@pytest.mark.variant
@pytest.mark.parametrize(
    "plugin", ["caching_sha2_password", "sha256_password", "mysql_native_password"]
)
def test_each_kind_of_password_works_with_and_without_tls(new_mirror, plugin):
    mirror = new_mirror(settings={"mysql-native-password": "on"})
    mirror.execute(TABLE)

    def log_in(parameters):
        # This also empties the server's cache, so that it asks for the password in full.
        mirror.execute(f"alter user {mirror.user} identified with {plugin} by '{PASSWORD}'")
        once_with(mirror, parameters).expect_success()

    log_in("ssl-mode=disabled")
    log_in("ssl-mode=required")
    restart(mirror, {"tls-version": ""})
    log_in("ssl-mode=preferred")
    once_with(mirror, "ssl-mode=required").expect_failure(1, "offers no TLS")
    mirror.assert_equal()


@pytest.mark.variant
@both_flavors
def test_a_socket_and_a_password_from_the_environment(mirror):
    mirror.execute(TABLE)
    path = mirror.server.settings["socket"]
    url = f"mariadb://{mirror.user}@/{mirror.database.name}?socket={path}"
    mirror.start("--source", url).expect_failure(1, "access denied", "password")
    mirror.once("--source", url, environment={"MYSQL_PWD": PASSWORD})
    mirror.assert_equal()

    mirror.execute(f"alter user {mirror.user} account lock")
    mirror.start().expect_failure(1, "locked", "ACCOUNT UNLOCK")


@pytest.mark.variant
@only_mariadb
def test_a_silent_host_is_passed_over_and_does_not_hold_up_a_stop(mirror):
    mirror.execute(TABLE)
    with socket.create_server((HOST, 0)) as silent:
        url = mirror.url(silent.getsockname()[1], mirror.server.port)
        waiting = mirror.start("--source", f"{url}?connect-timeout=3600")
        with silent.accept()[0]:
            waiting.stop()
        assert mirror.once("--source", f"{url}?connect-timeout=1").said("timed out")
    mirror.assert_equal()


@mysql_in_soak
def test_all_that_is_wrong_is_refused_at_once_and_mended_by_the_hint(new_mirror, flavor):
    wrong = {"binlog-format": "mixed", "binlog-row-image": "minimal"}
    wrong |= {"binlog-row-metadata": "minimal"}
    if flavor == "mysql":
        wrong["binlog-row-value-options"] = "partial_json"
    mirror = new_mirror(settings=wrong | {"binlog-expire-logs-seconds": 600})
    mirror.execute(TABLE, f"revoke replication slave, replication client on *.* from {mirror.user}")

    refused = mirror.start().expect_failure(2, "lacks REPLICATION SLAVE, (REPLICATION C|BINLOG M)")
    for name, value in wrong.items():
        assert refused.said(f"{name.replace('-', '_')} is {value.upper()}")
    assert not mirror.lake.mirrors()

    run_cure(mirror, refused)
    assert mirror.catch_up().said("keeps its binlog for only 600 s", "warn")
    for file in (mirror.folder / "lake").rglob("*.json"):
        assert PASSWORD.encode() not in file.read_bytes()


@pytest.mark.variant
@both_flavors
@pytest.mark.parametrize("gtids", ["on", "off"])
@pytest.mark.parametrize("privilege", ["replication slave", "replication client"])
def test_a_missing_grant_is_named_and_may_come_by_a_role(new_mirror, flavor, privilege, gtids):
    mirror = new_mirror(settings={"gtid-mode" if flavor == "mysql" else "gtid-strict-mode": gtids})
    mirror.execute(TABLE, f"revoke {privilege} on *.* from {mirror.user}")
    name = privilege.replace("replication client", "(replication client|binlog monitor)")
    mirror.start().expect_failure(2, f"lacks {name}$", f"GRANT {name} ON")

    mirror.execute(
        f"""create role follower;
            grant {privilege} on *.* to follower;
            grant follower to {mirror.user};
            set default role follower {"to" if flavor == "mysql" else "for"} {mirror.user}"""
    )
    mirror.catch_up()


@pytest.mark.variant
@both_flavors
def test_a_server_without_a_binlog_can_only_be_copied(new_mirror, flavor):
    off = {"log-bin": None, "log-slave-updates": None, "skip-log-bin": True}
    mirror = new_mirror(settings=off)
    mirror.execute(TABLE)
    mirror.start().expect_failure(2, "log_bin is OFF", "log_bin.*option file, and restart")
    mirror.start("--copy", "only").expect_success()
    mirror.assert_equal()

    mirror.execute("insert into t values (2, 'unlogged')")
    restart(mirror, {"log-bin": "binlog", "skip-log-bin": None})
    assert mirror.catch_up().said("^copying ")


@pytest.mark.variant
@both_flavors
def test_a_replica_must_log_what_it_applies(new_mirror, new_server):
    unlogged = {"log-slave-updates": "off"}
    mirror = new_mirror(settings=unlogged)
    mirror.execute(TABLE)
    mirror.catch_up()

    replica = new_server(unlogged, replica_of=mirror.server)
    wait_for_replica(replica, mirror.server)
    refused = mirror.start("--source", mirror.url(replica.port))
    refused.expect_failure(2, "is a replica, and log_.*_updates is OFF", "_updates=ON.*restart")


@pytest.mark.variant
@both_flavors
def test_filters_that_hide_selected_tables_are_refused(private_mirror):
    mirror, name = private_mirror, private_mirror.database.name
    mirror.execute(TABLE)

    def filter_by(logged, ignored):
        restart(mirror, {"binlog-do-db": logged, "binlog-ignore-db": ignored})

    filter_by("other", None)
    mirror.start().expect_failure(2, f"binlog_do_db=other keeps tables of {name}", "option file")
    filter_by(None, name)
    mirror.start().expect_failure(2, f"binlog_ignore_db={name} keeps", "option file")
    filter_by(None, "other")
    mirror.start("--tables", "*.t").expect_failure(2, "binlog_ignore_db=other keeps")
    mirror.once("--tables", "*.t", "--exclude-tables", "other.*")
    filter_by(name, None)
    assert mirror.catch_up().said("does not log a TRUNCATE", "warn")
