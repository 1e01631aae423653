"""Passwords, TLS, and where the server may listen."""

import ssl
import struct
import subprocess
from types import SimpleNamespace

import psycopg
import pytest

from testbed import raw_client as raw
from testbed.query_server import run_on_lake, serve
from testbed.raw_client import RawClient, message

# SASLprep maps the first to "IX ", and refuses the second, which is then taken byte for byte.
PASSWORDS = {"ann": "plain", "bob": "\u2168\u00ad\u00a0", "cy": "\u2168\u0007"}


def make_certificate(folder, *more):
    certificate, key = folder / "cert.pem", folder / "key.pem"
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*request, *names, *files, *more], check=True, capture_output=True)
    return certificate, key


def add_user(build_dir, file, name, password):
    command = [build_dir / "walberg", "user", "add", name, "--query-users", file]
    subprocess.run(command, input=password.encode(), check=True, capture_output=True)


@pytest.fixture(scope="module")
def guarded(twins, build_dir):
    folder = twins.mirror.folder
    certificate, key = make_certificate(folder, "-nodes", "-sha384")
    users = folder / "users"
    for name, password in PASSWORDS.items():
        add_user(build_dir, users, name, password)
    flags = "--query-users", users, "--query-tls-cert", certificate, "--query-tls-key", key
    server = serve(twins.mirror, *flags, "--log-level", "debug")
    yield SimpleNamespace(server=server, users=users, certificate=certificate, key=key)
    server.process.stop()
    assert "$4096:" not in server.process.log


def logs_in(guarded, user, password, **options):
    try:
        with guarded.server.connect(user=user, password=password, **options) as connection:
            return connection.execute("show session_authorization").fetchone() == (user,)
    except psycopg.OperationalError as error:
        assert f'password authentication failed for user "{user}"' in str(error)
        return False


@pytest.mark.threads
def test_passwords(guarded):
    for user, password in PASSWORDS.items():
        assert logs_in(guarded, user, password, sslmode="disable")
        assert not logs_in(guarded, user, "wrong")
    assert logs_in(guarded, "bob", "IX ")
    assert not logs_in(guarded, "cy", "IX\u0007")
    assert not logs_in(guarded, "nobody", "plain")
    assert guarded.server.process.said('failed for user "nobody" from 127.0.0.1', "warn")


@pytest.mark.threads
@pytest.mark.sanitize
def test_tls(guarded):
    checked = {"sslmode": "verify-full", "sslrootcert": guarded.certificate}
    assert logs_in(guarded, "ann", "plain", channel_binding="disable", **checked)
    bound = {"user": "ann", "password": "plain", "channel_binding": "require", **checked}
    with guarded.server.connect(**bound) as connection:
        large = "x" * 3_000_000
        assert connection.execute("select %s::text", [large]).fetchone() == (large,)


def first_message(mechanism, first):
    return message("p", raw.text(mechanism), struct.pack("!I", len(first)), first)


def begin_exchange(guarded, user, secure=False):
    client = RawClient(guarded.server.port)
    if secure:
        client.send(raw.TLS_REQUEST)
        assert client.take(1) == b"S"
        context = ssl.create_default_context(cafile=guarded.certificate)
        client.socket = context.wrap_socket(client.socket, server_hostname="127.0.0.1")
    client.send(raw.startup(user=user))
    offer = b"SCRAM-SHA-256-PLUS\0" * secure + b"SCRAM-SHA-256\0\0"
    assert client.receive() == ("R", b"\0\0\0\x0a" + offer)
    return client


def test_a_missing_user_looks_like_any_other(guarded):
    def challenge(user):
        with begin_exchange(guarded, user) as client:
            client.send(first_message("SCRAM-SHA-256", b"n,,n=,r=abc"))
            return client.receive()[1].split(b",", 1)[1]

    assert challenge("nobody") == challenge("nobody") != challenge("no one")
    assert len(challenge("nobody")) == len(challenge("ann"))


def test_no_way_round_the_exchange(guarded):
    plain = first_message("SCRAM-SHA-256", b"n,,n=,r=abc")
    proof = b",p=" + b"A" * 43 + b"="
    for secure, sent, state in (
        (False, raw.query("select 1"), "08P01"),
        (False, plain + raw.query("select 1"), "08P01"),
        (False, message("p", b"plain\0"), "08P01"),
        (False, b"p\x7f\xff\xff\xff", "08P01"),
        (False, first_message("SCRAM-SHA-256-PLUS", b"p=tls-server-end-point,,n=,r=a"), "08P01"),
        (False, plain + message("p", b"c=biws,r=abc" + proof), "08P01"),
        (True, plain + message("p", b"c=eSws,r=abc" + proof), "28000"),
        (True, first_message("SCRAM-SHA-256", b"y,,n=,r=abc"), "28000"),
        (True, first_message("SCRAM-SHA-256-PLUS", b"n,,n=,r=abc"), "08P01"),
    ):
        with begin_exchange(guarded, "ann", secure) as client:
            assert client.ask(sent)[-1] == ("E", "FATAL", state), sent


def test_bytes_before_the_handshake_are_refused(guarded):
    with RawClient(guarded.server.port) as client:
        sent = raw.TLS_REQUEST + raw.startup(user="ann")
        assert client.ask(sent) == [("E", "FATAL", "08P01")]
    with RawClient(guarded.server.port) as client:
        client.send(raw.TLS_REQUEST)
        assert client.take(1) == b"S"
        client.send(raw.startup(user="ann"))
        assert b"SCRAM" not in client.take(1000)


def test_the_file_is_read_again(guarded, twins, build_dir):
    database = twins.mirror.database
    role = database.create_role("password 'from postgres'")
    secret = database.value("select rolpassword from pg_authid where rolname = %s", [role])
    original = guarded.users.read_bytes()
    try:
        guarded.users.write_bytes(f"\ufeff# staff\r\n\r\n dee : {secret} # pasted\r\n".encode())
        assert logs_in(guarded, "dee", "from postgres")
        assert not logs_in(guarded, "ann", "plain")
        add_user(build_dir, guarded.users, "dee", "changed")
        assert logs_in(guarded, "dee", "changed")

        guarded.users.write_text(f"dee:{secret}\nann:hunter2\n")
        with pytest.raises(psycopg.OperationalError, match="cannot read its file of users"):
            guarded.server.connect(user="dee", password="from postgres")
        assert guarded.server.process.said("users: line 2: ", "warn")
        assert "hunter2" not in guarded.server.process.log
    finally:
        guarded.users.write_bytes(original)
    assert logs_in(guarded, "ann", "plain")


def test_mistakes_in_the_options(guarded, twins, tmp_path):
    def start(*flags, address="127.0.0.1:0"):
        return run_on_lake(twins.mirror, "query", "--query-addr", address, *flags)

    def with_key(key):
        return start("--query-tls-cert", guarded.certificate, "--query-tls-key", key)

    # On a port that is taken, so that not even a failure of this test listens beyond loopback.
    start(address=f"0.0.0.0:{guarded.server.port}").expect_failure(2, "loopback", "user")
    start(address=f"127.0.0.1:{guarded.server.port}").expect_failure(1, "in use", "port")
    start("--query-users", tmp_path / "none").expect_failure(2, "--query-users", "user add")
    with_key(make_certificate(tmp_path, "-nodes")[1]).expect_failure(2, "tls-key", "own key")
    locked = make_certificate(tmp_path, "-passout", "pass:secret")[1]
    with_key(locked).expect_failure(2, "tls-key", "no passphrase")


def test_ipv6(twins):
    process = run_on_lake(twins.mirror, "query", "--query-addr", "[::1]:0")
    process.wait_for_log(r"serving queries on \[::1\]:")
    port = int(process.said("serving queries")[0].message.rpartition(":")[2])
    with RawClient(port, "::1").log_in() as client:
        assert client.value("show timezone") == "UTC"
    process.stop()
