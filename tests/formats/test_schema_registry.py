"""Avro messages that fastavro has written, and stand-ins for the registries of their schemas."""

import base64
import io
import json
import subprocess

import fastavro
import pytest

from testbed.mock_server import MockServer, in_turn
from tools.cloud.messages import Reply

pytestmark = pytest.mark.sanitize

GUID = "00112233-4455-6677-8899-aabbccddeeff"
GUID_BYTES = bytes.fromhex(GUID.replace("-", ""))
LONG_7 = (7).to_bytes(8, "big")
SEVEN = b"\0\0\0\0\7"
NO_SCHEMA = Reply(404, body=b'{"error_code": 40403, "message": "Schema not found"}')
NO_CONTENT = Reply(404, body=b'{"status": 404, "name": "ContentNotFoundException"}')
NO_PATH = Reply(404, body=b'{"error_code": 404, "name": "NotFoundException"}')


def record(name, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


ROW = record("a.Row", k="long")
PAIR = record("a.Pair", left="Row", right=["null", "a.Row"])
TOP = record("b.Top", row="a.Row", pair="a.Pair")


def body(schema, datum):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, datum)
    return out.getvalue()


def text(data):
    return base64.b64encode(data).decode()


def bare(value):
    return Reply(200, body=json.dumps(value).encode())


def confluent(schema, *references, **rest):
    listed = [{"name": name, "subject": name, "version": 1} for name in references]
    return bare({"schema": json.dumps(schema), "references": listed} | rest)


class Shell:
    """`routes` gives each path its Reply, or a function for it. `url` may name {server}."""

    def __init__(self, build_dir, routes, url):
        self.routes = routes
        self.server = MockServer(self._answer)
        address = self.server.url.removeprefix("http://")
        self._process = subprocess.Popen(
            [build_dir / "tests/registry_shell", *([url.format(server=address)] if url else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def _answer(self, request):
        reply = self.routes.get(request.path, NO_PATH)
        return reply(request) if callable(reply) else reply

    def read(self, data, headers=None, part="value"):
        named = {name: text(value) for name, value in (headers or {}).items()}
        print(
            json.dumps({part: text(data), "headers": named}), file=self._process.stdin, flush=True
        )
        return json.loads(self._process.stdout.readline())

    def assert_fails(self, data, kind, words, headers=None):
        reply = self.read(data, headers)
        assert reply.get("kind") == kind, reply
        assert words in f"{reply['error']} {reply['hint']}"
        assert "hunter" not in json.dumps(reply)

    def close(self):
        log = self._process.communicate(timeout=60)[1]
        self.server.close()
        assert self._process.returncode == 0, log
        assert "hunter" not in log


@pytest.fixture
def shell(build_dir):
    made = []

    def make(routes, url="http://{server}"):
        made.append(Shell(build_dir, routes, url))
        return made[-1]

    yield make
    for each in made:
        each.close()


def test_every_type(shell):
    values = {
        "nothing": ("null", None, None),
        "flag": ("boolean", True, True),
        "least": ("long", -(2**63), -(2**63)),
        "narrow": ("float", 1.5, 1.5),
        "wide": ("double", float("-inf"), "-Infinity"),
        "data": ({"type": "bytes", "connect.name": "x\0"}, b"\xff", "/w=="),
        "words": (["string", "null"], "é\0😀", "é\0😀"),
        "colour": ({"type": "enum", "name": "E", "symbols": ["red", "blue"]}, "blue", "blue"),
        "again": (["null", "E"], "red", "red"),
        "pair": ({"type": "fixed", "name": "F", "size": 4}, b"abcd", text(b"abcd")),
        "rows": ({"type": "array", "items": ["null", ROW]}, [{"k": 1}, None], [{"k": 1}, None]),
        "map": ({"type": "map", "values": "a.Row"}, {"": {"k": 2}}, {"": {"k": 2}}),
    }
    schema = record("All", **{name: kind for name, (kind, _, _) in values.items()})
    message = SEVEN + body(schema, {name: sent for name, (_, sent, _) in values.items()})
    reader = shell({"/schemas/ids/7": confluent(schema)})

    assert reader.read(message)["datum"] == {name: read for name, (_, _, read) in values.items()}
    for size in range(len(SEVEN), len(message)):
        reader.assert_fails(message[:size], "bad message", "cut short")
    reader.assert_fails(message + b"\0", "bad message", "past the end")
    assert len(reader.server.requests) == 1


def test_the_widest_table(shell):
    optional = ["null", {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"}]
    row = record("Value", **{f"c{number}": optional for number in range(4096)})
    schema = record("Envelope", before=["null", row], after=["null", "Value"])
    datum = {"before": None, "after": {f"c{number}": number for number in range(4096)}}
    reader = shell({"/schemas/ids/7": confluent(schema)})

    assert reader.read(SEVEN + body(schema, datum))["datum"] == datum


def test_bad_bodies(shell):
    empties = record("Many", **{f"f{number}": "null" for number in range(1000)})
    cases = [
        ("string", b"\2\xff", "not UTF-8"),
        ("boolean", b"\2", "boolean"),
        (["null", "long"], b"\4", "choice"),
        ({"type": "enum", "name": "E", "symbols": ["a"]}, b"\1", "choice"),
        ({"type": "array", "items": "null"}, body("long", 2**62) + b"\0", "defies"),
        ({"type": "array", "items": empties}, body("long", 9000) + bytes(9000), "too many"),
    ]
    reader = shell({f"/schemas/ids/{n}": confluent(case[0]) for n, case in enumerate(cases, 1)})

    for number, (_, data, words) in enumerate(cases, 1):
        reader.assert_fails(number.to_bytes(5, "big") + data, "bad message", words)
    reader.assert_fails(b"\0\0\0", "bad message", "no schema's id")
    reader.assert_fails(b"\0\xff\0\0\0", "bad message", "no schema's id")
    reader.assert_fails(b"", "bad message", "header", {"__value_schema_id": b"\1short"})
    assert reader.read(b"{}", {"__key_schema_id": SEVEN}) == {}


def test_every_framing(shell):
    v2, v3, compatible = "/apis/registry/v2", "/apis/registry/v3", "/apis/ccompat/v7"
    cases = [
        ("/", SEVEN, {}, "/schemas/ids/7"),
        ("", b"", {"__{}_schema_id": SEVEN}, "/schemas/ids/7"),
        ("", b"", {"__{}_schema_id": b"\1" + GUID_BYTES}, f"/schemas/guids/{GUID}"),
        ("", b"\0" + LONG_7, {}, f"{v2}/ids/globalIds/7"),
        (compatible, SEVEN, {}, f"{compatible}/schemas/ids/7"),
        (compatible, b"", {"apicurio.{}.globalId": LONG_7}, f"{v2}/ids/globalIds/7"),
        (v2, SEVEN, {}, f"{v2}/ids/globalIds/7"),
        (v3, SEVEN, {}, f"{v3}/ids/contentIds/7"),
        (v3, b"", {"apicurio.{}.contentId": LONG_7}, f"{v3}/ids/contentIds/7"),
    ]
    for base, prefix, headers, path in cases:
        reply = confluent(ROW) if "/schemas/" in path else bare(ROW)
        reader = shell({path: reply}, "http://{server}" + base)
        for part in ["key", "value"]:
            named = {name.format(part): value for name, value in headers.items()}
            read = reader.read(prefix + b"\0", named, part)
            assert read == {"datum": {"k": 0}, "serial": 1, "texts": 1}, path


def apicurio_references(version, content):
    def named(*artifacts):
        return bare([{"groupId": None, "artifactId": name, "version": "1"} for name in artifacts])

    base = f"/apis/registry/{version}"
    own = f"{base}/ids/{'contentIds' if content else 'globalIds'}/7"
    routes = {own: bare(TOP), f"{own}/references": named("pair", "row")}
    for name, schema, references in [("pair", PAIR, ["row"]), ("row", ROW, [])]:
        path = f"{base}/groups/default/artifacts/{name}/versions/1"
        routes |= {path + content: bare(schema), f"{path}/references": named(*references)}
    return routes, "http://{server}" + base


def test_references(shell):
    routes = {
        "/schemas/ids/7": confluent(TOP, "a pair?", "row"),
        "/subjects/a pair?/versions/1": confluent(PAIR, "row"),
        "/subjects/row/versions/1": confluent(ROW),
    }
    datum = {"row": {"k": 1}, "pair": {"left": {"k": 2}, "right": {"k": 3}}}

    for given in [(routes,), apicurio_references("v2", ""), apicurio_references("v3", "/content")]:
        assert shell(*given).read(SEVEN + b"\2\4\2\6") == {"datum": datum, "serial": 1, "texts": 3}


def test_schemas_that_cannot_be_used_stop_the_reading(shell):
    cases = [
        (confluent("message M {}", schemaType="PROTOBUF"), "AvroConverter"),
        (confluent(record("Node", next=["null", "Node"])), "contains itself"),
        (confluent(ROW | {"fields": ROW["fields"] * 2}), "share one"),
        (confluent(TOP, "missing"), "/subjects/missing"),
        (confluent(TOP, "loop"), "unknown"),
        (confluent(TOP, *map(str, range(200))), "128 schemas"),
    ]
    routes = {f"/schemas/ids/{number}": reply for number, (reply, _) in enumerate(cases, 1)}
    routes |= {f"/subjects/{number}/versions/1": confluent(ROW) for number in range(200)}
    reader = shell(routes | {"/subjects/loop/versions/1": confluent(PAIR, "loop")})

    for number, (_, words) in enumerate(cases, 1):
        reader.assert_fails(number.to_bytes(5, "big"), "decision", words)


def test_an_unknown_id_is_bad_only_in_the_right_registry(shell):
    unknown = b"\0\0\0\0\x08"
    routes = {"/schemas/ids/7": confluent(ROW), "/schemas/ids/8": NO_SCHEMA}
    reader = shell(routes)
    reader.assert_fails(unknown, "decision", "subject t-value")
    assert "datum" in reader.read(SEVEN + b"\0")
    reader.assert_fails(unknown, "bad message", "lacks")
    asked = len(reader.server.requests)
    reader.assert_fails(unknown, "bad message", "lacks")
    assert len(reader.server.requests) == asked
    reader.assert_fails(b"\0" + LONG_7, "bad message", "lacks")
    reader.assert_fails(b"\0\0\0\0\x09", "retry", "404")

    shell(routes | {"/subjects/t-value/versions": bare([1])}).assert_fails(
        unknown, "bad message", "lacks"
    )
    apicurio = {
        "/apis/registry/v3/ids/contentIds/8": NO_CONTENT,
        "/apis/registry/v3/groups/default/artifacts/t-value/versions": bare({}),
    }
    shell(apicurio, "http://{server}/apis/registry/v3").assert_fails(
        unknown, "bad message", "lacks"
    )


def test_a_wrong_or_missing_url_is_never_the_messages_fault(shell):
    for reply in [NO_PATH, Reply(200, body=b"<html>"), Reply(302), bare({})]:
        shell({"/schemas/ids/7": reply}).assert_fails(SEVEN, "usage", "check --schema-registry")
    for url in ["me:hunter@host", "http://me:hunter@", "http://me:hunter@{server}/?a"]:
        shell({}, url).assert_fails(SEVEN, "usage", "--schema-registry: the URL")
    reader = shell({}, None)
    reader.assert_fails(SEVEN, "usage", "there is no --schema-registry")
    reader.assert_fails(b"\0garbage", "bad message", "--schema-registry")


def test_a_password_and_a_short_outage(shell):
    def guarded(request):
        is_known = request.headers.get("authorization") == "Basic " + text(b"me:hunter/2@+%")
        return confluent(ROW) if is_known else Reply(401)

    routes = {"/schemas/ids/7": guarded, "/schemas/ids/8": in_turn(Reply(503), b"", confluent(ROW))}
    reader = shell(routes, "http://me:hunter/2%40+%@{server}")

    assert "datum" in reader.read(SEVEN + b"\0")
    assert "datum" in reader.read(b"\0\0\0\0\x08\0")
    shell(routes, "http://me:hunter@{server}").assert_fails(SEVEN, "usage", "user:password@")


@pytest.mark.soak
def test_a_long_outage_is_for_trying_again(shell):
    reader = shell({"/schemas/ids/7": Reply(500)}, "http://me:hunter@{server}")

    reader.assert_fails(SEVEN + b"\0", "retry", "gave up on the schema registry")
    reader.routes["/schemas/ids/7"] = confluent(ROW)
    assert "datum" in reader.read(SEVEN + b"\0")
