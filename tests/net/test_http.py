"""Single exchanges, and calls that are retried, with a mock server."""

import socket
import ssl
import threading
import time
from email.utils import formatdate

import pytest
from net_shell import fails

from testbed.mock_server import in_turn
from tools.cloud.messages import Reply
from tools.postgres_server import HOST

pytestmark = pytest.mark.sanitize

OK = Reply(200, {"etag": "  e "}, b"done")
HANG_UP = b""


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        yield f"http://{HOST}:{reserved.getsockname()[1]}/hunter2"


@pytest.fixture
def tls_server(new_server, certificates):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "server", certificates / "server.key")
    return new_server(in_turn(OK), context)


def test_requests_go_as_given_on_one_connection(shell, new_server):
    server = new_server(in_turn(OK))
    target = "//a/../b%2f/.?x=%20&y"
    cases = [("GET", ""), ("HEAD", ""), ("PUT", ""), ("POST", "é" * 600_000), ("DELETE", "")]

    for method, body in cases:
        reply = shell.send(method=method, url=server.url + target, body=body, headers={"Empty": ""})

        sent = server.requests[-1]
        assert (sent.method, sent.target, sent.body) == (method, target, body.encode())
        assert set(sent.headers) - {"content-length"} == {"host", "user-agent", "empty"}
        assert ("content-length" in sent.headers) == method.startswith("P")
        assert (reply["etag"], reply["body"]) == ("e", "" if method == "HEAD" else "done")
    assert server.connections == 1


@pytest.mark.parametrize(("method", "body"), [("PUT", "x"), ("POST", ""), ("DELETE", "")])
def test_a_write_is_sent_once_though_a_reused_connection_dies(shell, new_server, method, body):
    server = new_server(in_turn(OK, HANG_UP, OK))
    shell.send(method="GET", url=server.url)

    with fails("unknown", "without a reply"):
        shell.send(method=method, url=f"{server.url}/hunter2", body=body)
    shell.send(method="GET", url=server.url)

    assert [request.method for request in server.requests] == ["GET", method, "GET"]


def test_a_read_is_sent_again_when_a_reused_connection_dies(shell, new_server):
    server = new_server(in_turn(OK, HANG_UP, OK))

    assert [shell.send(method="GET", url=server.url)["body"] for _ in "ab"] == ["done", "done"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", "broke off"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n", "broke off"),
        (b"HTTP/1.1 200 OK\r\nETag: e\r\n", "broke off"),
        (b"HTTP/1.1 200 OK\r\nContent-Le", "broke off"),
        (b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n", "broke off"),
        (b"HTTP/1.1 100 Continue\r\n\r\n", ""),
        (b"SSH-2.0-hunter2\r\n", "not HTTP"),
    ],
)
def test_a_broken_reply_is_no_reply(shell, new_server, answer, cause):
    with fails("unknown", cause):
        shell.send(method="PUT", url=new_server(in_turn(answer)).url)


def test_a_redirect_is_not_followed(shell, new_server):
    server = new_server(in_turn(Reply(307, {"location": "/elsewhere"}), OK))

    assert shell.send(method="GET", url=server.url)["status"] == 307


def test_a_long_success_is_refused_and_a_long_refusal_cut(shell, new_server):
    url = new_server(in_turn(OK, OK, Reply(400, body=b"x" * 300_000))).url

    assert shell.send(method="GET", url=url, reply_bytes_max=4)["body"] == "done"
    with fails("fatal", "larger than the 3 bytes"):
        shell.send(method="GET", url=url, reply_bytes_max=3)
    assert len(shell.send(method="GET", url=url, reply_bytes_max=3)["body"]) == 256 * 1024


@pytest.mark.parametrize("headers", [{"A": "hunter2\r\nB: c"}, {"A: hunter2": "c"}, {"": "c"}])
def test_text_cannot_become_a_header(shell, new_server, headers):
    server = new_server(in_turn(OK))
    with fails("fatal", "HTTP forbids"):
        shell.send(method="GET", url=server.url, headers=headers)
    assert server.connections == 0


@pytest.mark.threads
def test_a_silent_server_is_left(shell, new_server, stack):
    released = threading.Event()
    stack.callback(released.set)
    server = new_server(lambda _: released.wait() and OK)

    with fails("unknown", "was silent"):
        shell.send(method="PUT", url=server.url, silence_ms=1000)


def test_a_proxy_is_used_and_its_password_not_shown(new_shell, new_server, closed_url):
    proxy = new_server(in_turn(OK))
    new_shell(http_proxy=proxy.url).send(method="GET", url=closed_url)
    assert proxy.requests[0].target == closed_url

    shell = new_shell(http_proxy=closed_url.replace("//", "//ann:hunter2@"))
    with fails("retry", "cannot connect", "http_proxy"):
        shell.send(method="PUT", url=proxy.url)


@pytest.mark.parametrize("variable", ["AWS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_authority(new_shell, tls_server, certificates, variable):
    shell = new_shell(**{variable: certificates / "ours"})

    assert [shell.send(method="PUT", url=tls_server.url)["body"] for _ in "ab"] == ["done", "done"]
    assert tls_server.connections == 1


def test_a_certificate_that_is_not_trusted(new_shell, tls_server, certificates):
    def call(authority, url=tls_server.url):
        bundle = authority and certificates / authority
        new_shell(AWS_CA_BUNDLE=bundle, SSL_CERT_FILE=None).serve(method="PUT", url=url)

    with fails("fatal", "is not trusted", "AWS_CA_BUNDLE or SSL_CERT_FILE"):
        call(None)
    with fails("fatal", "is not trusted", "the file that AWS_CA_BUNDLE names"):
        call("theirs")
    with fails("fatal", "is not trusted", "host name"):
        call("ours", tls_server.url.replace(HOST, "localhost"))
    with fails("fatal", "cannot read the authorities", "AWS_CA_BUNDLE must"):
        call("absent")
    assert tls_server.requests == []


def test_the_wrong_scheme(shell, new_server, tls_server):
    with fails("fatal", "does not speak TLS", "http://"):
        shell.send(method="GET", url=new_server(in_turn(OK)).url.replace("http", "https"))
    with fails("unknown", "https://"):
        shell.send(method="GET", url=tls_server.url.replace("https", "http"))
    refusal = Reply(400, body=b"Client sent an HTTP request to an HTTPS server.")
    with fails("fatal", "speaks only TLS", "https://"):
        shell.send(method="GET", url=new_server(in_turn(refusal)).url)


@pytest.mark.parametrize(
    ("method", "fault", "is_in_doubt"),
    [
        ("PUT", Reply(429), False),
        ("PUT", Reply(500), True),
        ("PUT", HANG_UP, True),
        ("GET", Reply(500), False),
    ],
)
def test_each_try_is_one_request(shell, new_server, method, fault, is_in_doubt):
    server = new_server(in_turn(Reply(429), fault, Reply(429), OK))

    reply = shell.serve(method=method, url=f"{server.url}/hunter2")

    assert (reply["tries"], len(server.requests), reply["is_in_doubt"]) == (4, 4, is_in_doubt)


def test_the_judge_ends_a_call(shell, new_server):
    with fails("conflict", "status 409"):
        shell.serve(method="PUT", url=new_server(in_turn(Reply(500), Reply(409), OK)).url)


def test_a_success_too_large_to_read_leaves_a_write_in_doubt(shell, new_server):
    with fails("unknown", "larger than"):
        shell.serve(method="PUT", url=new_server(in_turn(OK)).url, reply_bytes_max=1)


def test_retry_after_and_the_news_of_an_outage(shell, new_server):
    date = int(time.time()) + 3
    waits = [formatdate(date, usegmt=True), "1", "-5", "soon"]
    server = new_server(in_turn(*(Reply(429, {"retry-after": wait}) for wait in waits), OK))
    wall_less_monotonic = time.time() - time.monotonic()

    shell.serve(method="PUT", url=server.url)

    # No load on the machine can make a wait shorter.
    times = [request.time for request in server.requests]
    assert times[1] + wall_less_monotonic > date - 0.1
    assert times[2] - times[1] > 0.99
    assert shell.log.count("the service has been failing") == 1
    assert shell.log.count("the service answers again") == 1


@pytest.mark.parametrize(("status", "kind"), [(429, "retry"), (503, "unknown")])
def test_patience_runs_out_until_it_is_renewed(shell, new_server, status, kind):
    server = new_server(in_turn(OK, Reply(status, {"retry-after": "9999999999999999"}), OK))
    shell.serve(method="GET", url=server.url)
    shell.patience(limit_ms=1000)

    with fails(kind, f"gave up on the service: status {status}", "check the service"):
        shell.serve(method="PUT", url=server.url)
    with fails("retry"):
        shell.serve(method="PUT", url=server.url)
    assert len(server.requests) == 2

    shell.patience(limit_ms=0)
    assert shell.serve(method="PUT", url=server.url)["tries"] == 1


@pytest.mark.threads
def test_a_call_that_fails_alone_gives_up_and_ends_its_errand(shell, new_server):
    server = new_server(lambda request: OK if request.path == "/probe" else Reply(500))

    with fails("lasting", "gave up on the service: status 500"):
        shell.serve_probed(
            method="PUT", url=server.url, probe_url=f"{server.url}/probe", suspicion_ms=1
        )

    paths = [request.path for request in server.requests]
    assert paths[paths.index("/probe") :].count("/") == 1


@pytest.mark.threads
def test_a_call_outlasts_an_outage_that_the_probe_meets_too(shell, new_server):
    server = new_server(in_turn(*[Reply(500)] * 10, OK))

    shell.serve_probed(method="PUT", url=server.url, probe_url=f"{server.url}/p", suspicion_ms=1)

    assert "/p" in [request.path for request in server.requests[:10]]


def test_a_write_that_never_left_is_not_in_doubt(shell, closed_url):
    shell.patience(limit_ms=3000)

    with fails("retry", "gave up", "cannot connect", "check the service"):
        shell.serve(method="PUT", url=closed_url)


@pytest.mark.threads
def test_many_calls_at_once_keep_their_connections(shell, new_server):
    count = 64
    all_arrived = threading.Barrier(count)
    server = new_server(lambda _: (all_arrived.wait(), OK)[1])

    for _ in range(3):
        shell.serve_many(method="PUT", url=server.url, count=count)

    assert (len(server.requests), server.connections) == (3 * count, count)
