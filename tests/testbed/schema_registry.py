"""A stand-in for Confluent's and Apicurio's schema registries. fastavro encodes the messages."""

import base64
import io
import json
import re
import uuid

import fastavro

from testbed.mock_server import MockServer
from tools.cloud.messages import Reply

AVRO_TYPES = {"int8": "int", "int16": "int", "int32": "int", "int64": "long"}
CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal"
CONNECT_TIMES = {
    "org.apache.kafka.connect.data.Date": "date",
    "org.apache.kafka.connect.data.Time": "time-millis",
    "org.apache.kafka.connect.data.Timestamp": "timestamp-millis",
}
CONFLUENT_ROUTE = r"(?:/apis/ccompat/v7)?/schemas/(?:ids/(\d+)|guids/([-0-9a-f]{36}))"
APICURIO_ROUTE = r"/apis/registry/(?:v2/ids/globalIds|v3/ids/contentIds)/(\d+)"


def avro_schema(schema, defined=None):
    """A schema of Kafka Connect, as Confluent's converter writes it in Avro."""
    defined = set() if defined is None else defined
    kind, name = schema["type"], schema.get("name")
    avro = {"type": AVRO_TYPES.get(kind, kind)}
    if kind == "struct":
        if name in defined:
            return name
        defined.add(name)
        namespace, _, short = name.rpartition(".")
        fields = [_avro_field(field, defined) for field in schema["fields"]]
        avro = {"type": "record", "name": short, "namespace": namespace, "fields": fields}
    elif kind == "array":
        avro["items"] = _avro_field(schema["items"] | {"field": ""}, defined)["type"]
    elif kind == "map":
        avro["values"] = _avro_field(schema["values"] | {"field": ""}, defined)["type"]
    elif kind in ("int8", "int16"):
        avro["connect.type"] = kind
    if name == CONNECT_DECIMAL:
        given = schema["parameters"]
        precision = int(given.get("connect.decimal.precision", 64))
        avro |= {"logicalType": "decimal", "scale": int(given["scale"]), "precision": precision}
    elif name in CONNECT_TIMES:
        avro["logicalType"] = CONNECT_TIMES[name]
    avro |= {f"connect.{key}": schema[key] for key in ("name", "parameters") if key in schema}
    return avro if len(avro) > 1 else avro["type"]


def _avro_field(field, defined):
    kind = avro_schema(field, defined)
    if field.get("optional"):
        return {"name": field["field"], "type": ["null", kind], "default": None}
    return {"name": field["field"], "type": kind}


def avro_value(schema, value):
    """A payload of Connect's JSON converter, as fastavro takes it."""
    if value is None:
        return None
    match schema["type"]:
        case "struct":
            return {f["field"]: avro_value(f, value.get(f["field"])) for f in schema["fields"]}
        case "array":
            return [avro_value(schema["items"], item) for item in value]
        case "map":
            return {key: avro_value(schema["values"], item) for key, item in value.items()}
        case "bytes":
            return base64.b64decode(value)
        case "float" | "double":
            return float(value)
    return value


class SchemaRegistry:
    """With `credentials`, which are "user:password", it asks for basic authentication."""

    def __init__(self, credentials=None):
        self.credentials = credentials
        # While it is not None, this answers every request.
        self.fault = None
        self._schemas = []
        self._server = MockServer(self._answer)
        self.url = self._server.url
        self.requests = self._server.requests

    def register(self, schema):
        """The id of an Avro schema. Its GUID is the same number."""
        if schema not in self._schemas:
            self._schemas.append(schema)
        return self._schemas.index(schema) + 1

    def encode(self, schema, datum, id_bytes=4):
        """Framed with its schema's id: in 4 bytes, or in the 8 of Apicurio 2."""
        return b"\0" + self.register(schema).to_bytes(id_bytes, "big") + _body(schema, datum)

    def encode_with_header(self, schema, datum, role="value", maker="confluent"):
        """The bare message and its headers. `role` is "key" or "value"."""
        number = self.register(schema)
        if maker == "confluent":
            return _body(schema, datum), {f"__{role}_schema_id": b"\1" + number.to_bytes(16, "big")}
        return _body(schema, datum), {f"apicurio.{role}.globalId": number.to_bytes(8, "big")}

    def converter(self, schema, payload):
        """For testbed.envelopes."""
        return self.encode(avro_schema(schema), avro_value(schema, payload))

    def _answer(self, request):
        if self.fault:
            return self.fault
        if self.credentials:
            wanted = "Basic " + base64.b64encode(self.credentials.encode()).decode()
            if request.headers.get("authorization") != wanted:
                return _reply(401, {"error_code": 401, "message": "Unauthorized"})
        confluent = re.fullmatch(CONFLUENT_ROUTE, request.path)
        route = confluent or re.fullmatch(APICURIO_ROUTE, request.path)
        if not route:
            return _reply(404, {"error_code": 404, "message": "HTTP 404 Not Found"})
        number = int(route[1]) if route[1] else uuid.UUID(route[2]).int
        if not 1 <= number <= len(self._schemas):
            return _reply(404, {"error_code": 40403, "message": f"Schema {number} not found"})
        schema = self._schemas[number - 1]
        return _reply(200, {"schema": json.dumps(schema)} if confluent else schema)

    def close(self):
        self._server.close()


def _body(schema, datum):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, datum)
    return out.getvalue()


def _reply(status, body):
    return Reply(status, {"content-type": "application/json"}, json.dumps(body).encode())
