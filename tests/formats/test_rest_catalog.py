"""The REST driver against Iceberg's own server, behind a proxy that plays the hosted ones.

Every secret here starts with "hush", and no test may leave one in the log or in an error.
"""

import contextlib
import json
import time
import uuid

import pytest
from botocore.credentials import Credentials
from catalog_shell import CatalogShell, fails, schema_of
from pyiceberg.catalog.rest import RestCatalog

from testbed import rest_fronts
from testbed.rest_fronts import (
    CREDENTIAL,
    TokenServer,
    Vendor,
    answer,
    configure,
    edit_replies,
    ends_with,
    is_config,
    is_on_table,
    is_table_commit,
    is_transaction,
    json_reply,
)
from testbed.waiting import wait_until
from tools.cloud import faults
from tools.cloud.catalogs import s3_properties
from tools.cloud.environment import ACCESS_KEY, KEYS, SECRET_KEY
from tools.cloud.messages import Reply

pytestmark = [pytest.mark.contract, pytest.mark.sanitize]

SIGNING = {"rest.sigv4-enabled": "true", "rest.signing-region": "eu-west-1"}
OWN_KEYS = {
    "rest.access-key-id": "mine",
    "rest.secret-access-key": "hush-key",
    "rest.session-token": "hush-session",
}
LOGIN_PAGE = faults.intercept(lambda _: Reply(200, {}, b"<html>Sign in</html>"))


class Rest(CatalogShell):
    """The server places the tables. `other` is PyIceberg, which does not go through the proxy."""

    def __init__(self, build_dir, folder, proxy, variables, other):
        super().__init__(build_dir, folder, "rest", proxy, variables)
        self.other = other

    def open(self, options=None, **request):
        return super().open(options, **{"warehouse": None} | request)

    def routes(self):
        """Of the requests since the last call."""
        requests, self.proxy.requests = self.proxy.requests, []
        return [f"{request.method} {request.target}" for request in requests]

    def snapshots(self):
        return [snapshot.snapshot_id for snapshot in self.other.load_table("db.t").snapshots()]


@pytest.fixture
def variables():
    return {}


@pytest.fixture
def proxy(rest_catalog, new_fault_proxy):
    return new_fault_proxy("rest", rest_catalog.port)


@pytest.fixture
def rest(build_dir, tmp_path, minio, rest_catalog, proxy, variables):
    other = RestCatalog("other", uri=rest_catalog.url, **s3_properties(minio.url))
    with contextlib.closing(Rest(build_dir, tmp_path, proxy, variables, other)) as shell:
        yield shell
    assert "hush" not in shell.log


@pytest.fixture
def table(rest):
    """The metadata of db.t, which is the base of the next commit."""
    rest.open()
    created = rest.create()
    rest.routes()
    return created["metadata"]


def use_every_route(rest, space="db", name="t"):
    with fails("not found"):
        rest.ask("load", space, name)
    rest.create(space=space, name=name)
    rest.ask("commit", space, name, snapshot=1)
    assert rest.ask("load", space, name)["metadata"]["current-snapshot-id"] == 1


def test_these_are_the_routes(rest, proxy, bucket):
    configure(proxy, {"overrides": {}})  # The server would choose another namespace-separator.
    rest.open()
    use_every_route(rest, "a.b")
    rest.ask("transaction", "a.b", snapshot=2)
    other = rest.create(space="a.c")

    assert rest.routes() == [
        "GET /v1/config",
        "GET /v1/namespaces/a%1Fb/tables/t",
        "GET /v1/namespaces/a%1Fb",
        "GET /v1/namespaces/a",
        "POST /v1/namespaces",
        "POST /v1/namespaces",
        "POST /v1/namespaces/a%1Fb/tables",
        "POST /v1/namespaces/a%1Fb/tables/t",
        "GET /v1/namespaces/a%1Fb/tables/t",
        "POST /v1/transactions/commit",
        "GET /v1/namespaces/a%1Fc",
        "GET /v1/namespaces/a",
        "POST /v1/namespaces",
        "POST /v1/namespaces/a%1Fc/tables",
    ]
    assert sorted(rest.other.list_namespaces("a")) == [("a", "b"), ("a", "c")]
    assert other["metadata"]["location"] == f"s3://{bucket}/lake/a/c/t"


def test_overrides_beat_our_options_and_those_beat_defaults(rest, proxy):
    defaults = {"prefix": "wrong", "header.A": "default", "header.B": "default"}
    overrides = {"prefix": "/x/arn%3Ay/", "header.c": "override", "namespace-separator": "%7C"}
    rest_fronts.mount(proxy, "/api", "x/arn%3Ay")
    configure(proxy, {"defaults": defaults, "overrides": overrides})
    ours = {"warehouse": "a b&c/é", "prefix": "ours", "header.B": "ours", "header.C": "ours"}

    rest.open(ours, uri=f"{proxy.url}/api/")
    use_every_route(rest)
    with fails("not found"):
        rest.ask("load", "a.b")

    assert proxy.requests[0].query == {"warehouse": "a b&c/é"}
    assert [proxy.requests[-1].headers[name] for name in "abc"] == ["default", "ours", "override"]
    assert "GET /api/v1/x/arn%3Ay/namespaces/a%7Cb/tables/t" in rest.routes()


@pytest.mark.soak
def test_the_server_may_send_us_to_another_address(rest, proxy, rest_catalog):
    configure(proxy, {"overrides": {"uri": rest_catalog.url}})
    rest.open()
    use_every_route(rest)
    assert rest.routes() == ["GET /v1/config"]


def test_a_wrong_address_or_warehouse_names_the_cure(rest, proxy):
    elsewhere = {"location": f"{proxy.url}/login?code=hush"}
    warehouse = "option warehouse=NAME"
    cases = [
        (faults.error(404), "404.*--catalog-uri"),
        (LOGIN_PAGE, "not the JSON of an Iceberg catalog.*--catalog-uri"),
        (answer({"status": "up"}), "not the JSON of an Iceberg catalog.*--catalog-uri"),
        (answer({}, 302, elsewhere), "redirects to http://.*/login, .*--catalog-uri"),
        (faults.error(404, "NotFoundException", "Unable to find x"), f"find x.*{warehouse}"),
        (answer({"message": "No such warehouse"}, 400), f"No such warehouse.*{warehouse}"),
        (faults.error(401), "401.*credential=.*token=.*sigv4"),
        (faults.error(403), "403.*credential=.*token=.*sigv4"),
    ]
    for fault, expected in cases:
        rule = proxy.add(fault)
        with fails(f"fatal: cannot read the configuration.*{expected}"):
            rest.open({"warehouse": "x"})
        proxy.remove(rule)
    with fails("fatal.*No route.*ends before /v1"):
        rest.open({"warehouse": "x"}, uri=f"{proxy.url}/v1")
    with proxy.outage(), fails("retry.*check --catalog-uri"):
        rest.open(patience_ms=200)


def test_a_refused_write_names_the_cure_and_changes_nothing(rest, proxy):
    rest.open({"token": "hush-token"})
    no_location = faults.error(400, "InvalidInputException", "Location cannot be null")
    cases = [
        (ends_with("/namespaces"), faults.error(403), "namespace db.*create it yourself"),
        (ends_with("/namespaces"), faults.error(400), "namespace db.*--system-namespace"),
        (ends_with("/tables"), faults.error(403), "create the table db.t.*grant"),
        (ends_with("/tables"), no_location, "cannot be null.*set --warehouse"),
    ]
    for when, fault, expected in cases:
        proxy.add(fault, when, times=1)
        with fails(f"fatal.*{expected}"):
            rest.create()
    rest.create()
    for status, expected in {401: "token is wrong", 403: "grant", 413: "walberg maintain"}.items():
        for verb in ("commit", "transaction"):
            proxy.add(faults.error(status, message="Not with hush-token"), times=1)
            with fails(f"fatal: cannot commit to db.t.*{status}.*{expected}"):
                rest.ask(verb, snapshot=1)
    assert rest.snapshots() == []


def test_a_namespace_is_used_without_the_right_to_look_at_it(rest, proxy):
    rest.other.create_namespace("db")
    proxy.add(faults.error(403), lambda request: request.path.endswith(("/db", "/namespaces")))
    rest.open()
    use_every_route(rest)


@pytest.mark.soak
def test_a_namespace_that_was_dropped_is_made_again(rest, table):
    rest.other.drop_table("db.t")
    rest.other.drop_namespace("db")
    use_every_route(rest)


@pytest.mark.threads
def test_many_tables_at_once_share_one_token_and_one_namespace(rest, proxy):
    tokens = TokenServer(proxy)
    rest.open({"credential": CREDENTIAL})
    tokens.valid.clear()
    rest.create(name="first")
    tokens.valid.clear()
    proxy.add(faults.lose_reply(), ends_with("/namespaces"), times=1)
    rest.ask("create-many", schema=schema_of(), count=8)
    rest.routes()

    rest.ask("create-many", "new", schema=schema_of(), count=8)

    assert len(tokens.forms) == 3
    assert rest.routes().count("POST /v1/namespaces") == 2
    assert [len(rest.other.list_tables(space)) for space in ("db", "new")] == [9, 8]


def test_a_bare_404_is_a_missing_table_only_if_the_listings_agree(rest, proxy, table):
    def page(request):
        return json_reply(pages[request.query["pageToken"]])

    def listing(name):
        return {"identifiers": [{"namespace": ["db"], "name": name}]}

    proxy.add(faults.error(404, "no_such_table"), is_on_table)
    rule = proxy.add(faults.intercept(page), ends_with("/db/tables"))
    # The list is optional, and some servers leave out an empty one.
    pages = {
        "": listing("a") | {"next-page-token": "x+/= &"},
        "x+/= &": {"next-page-token": "last"},
        "last": listing("t") | {"next-page-token": None},
    }
    with fails("fatal.*404.*the catalog lists that table"):
        rest.ask("load", patience_ms=5000)
    with fails("not found"):
        rest.ask("load", name="missing")
    pages["last"] = {"next-page-token": "last", "identifiers": []}
    with fails("fatal.*repeats a page.*; ."):
        rest.ask("load")
    proxy.remove(rule)
    for space in ("missing", "db.missing", "missing.missing"):
        with fails("not found"):
            rest.ask("load", space)


def test_a_wrong_prefix_is_not_a_missing_table(rest, proxy):
    rest_fronts.mount(proxy, "", "right")
    rest.open({"prefix": "wrong"})
    with fails("fatal.*404.*options prefix"):
        rest.ask("load")


@pytest.mark.soak
def test_a_gateway_with_no_server_behind_it_is_an_outage(rest, proxy, table):
    proxy.add(faults.error(404), times=4)
    assert rest.ask("load")["metadata"] == table


@pytest.mark.soak
def test_a_lost_metadata_file_is_not_a_missing_table(rest, minio, bucket, table):
    (key,) = minio.keys(bucket)
    minio.client.delete_object(Bucket=bucket, Key=key)
    with fails("fatal.*restore its metadata file"):
        rest.ask("load")


def test_a_bearer_token_is_sent_until_it_is_refused(rest, proxy):
    tokens = TokenServer(proxy)
    tokens.valid.add("hush-token")
    rest.open({"token": "hush-token"})
    use_every_route(rest)
    tokens.valid.clear()

    with fails(r"fatal.*Not valid: Bearer \*\*\*.*set a new one"):
        rest.ask("load")
    with fails("fatal.*line break in the token"):
        rest.open({"token": "hush\r\nX-Other: 1"})
    assert tokens.forms == []


def test_a_credential_gets_a_new_token_when_one_is_refused(rest, proxy):
    tokens = TokenServer(proxy, "/elsewhere")
    extras = {"scope": "PRINCIPAL_ROLE:ALL", "audience": "a b", "resource": "urn:r"}
    rest.open({"credential": CREDENTIAL, "oauth2-server-uri": f"{proxy.url}/elsewhere"} | extras)
    use_every_route(rest)
    client = {"client_id": rest_fronts.CLIENT_ID, "client_secret": rest_fronts.CLIENT_SECRET}
    assert tokens.forms == [{"grant_type": "client_credentials"} | client | extras]

    tokens.valid.clear()
    rest.commit(snapshot=2)
    proxy.add(faults.error(419), is_transaction, times=1)
    rest.ask("transaction", snapshot=3)

    assert len(tokens.forms) == 3
    assert rest.snapshots() == [1, 2, 3]


def test_a_token_is_renewed_before_it_expires_and_through_an_outage(rest, proxy):
    is_for_token = ends_with("/oauth/tokens")
    for fault in (faults.reset(), faults.error(503), LOGIN_PAGE):
        proxy.add(fault, is_for_token, times=1)
    tokens = TokenServer(proxy, expires_in=0.2)
    rest.open({"credential": CREDENTIAL})
    time.sleep(0.2)
    tokens.valid.clear()

    rest.create()

    assert tokens.forms[0]["scope"] == "catalog"
    assert 401 not in [request.status for request in proxy.requests]


def test_a_bad_credential_names_the_cure(rest, proxy):
    proxy.add(answer({"error": "invalid_scope"}, 400), times=1)
    proxy.add(faults.error(404), ends_with("/wrong"))
    TokenServer(proxy)
    proxy.add(faults.error(401))

    with fails("fatal.*invalid_scope.*option scope"):
        rest.open({"credential": CREDENTIAL})
    with fails("fatal.*invalid_client.*option credential"):
        rest.open({"credential": "walberg:hush-wrong"})
    with fails("fatal.*/wrong answered 404.*oauth2-server-uri"):
        rest.open({"credential": CREDENTIAL, "oauth2-server-uri": f"{proxy.url}/wrong?key=hush"})
    with fails("fatal.*401.*a new token is refused too"):
        rest.open({"credential": CREDENTIAL})


def test_a_tables_own_token_is_used_for_its_commits_and_renewed(rest, proxy):
    tokens = TokenServer(proxy)
    given = []

    def give_token(body):
        given.append(f"hush-table-{len(given)}")
        tokens.valid.add(given[-1])
        body["config"] = {"token": given[-1]}

    edit_replies(proxy, give_token, lambda r: "/tables" in r.path and not is_table_commit(r))
    rest.open({"credential": CREDENTIAL})
    rest.create()
    rest.commit(snapshot=1)
    tokens.valid.remove(given[0])
    rest.commit(snapshot=2)

    used = [r.headers["authorization"] for r in proxy.requests if is_table_commit(r)]
    assert used == [f"Bearer {given[number]}" for number in (0, 0, 1)]


@pytest.mark.parametrize("variables", [KEYS])
@pytest.mark.parametrize(
    ("service", "warehouse", "prefix", "keys"),
    [
        ("glue", "123456789012", "catalogs/123456789012", {}),
        ("s3tables", "arn:aws:s3tables:eu-west-1:1:bucket/b", "arn%3Aaws%3Abucket%2Fb", OWN_KEYS),
    ],
    ids=["glue", "s3tables"],
)
def test_botocore_agrees_with_the_signatures(rest, proxy, service, warehouse, prefix, keys):
    credentials = Credentials(*(keys.values() or (ACCESS_KEY, SECRET_KEY)))
    rest_fronts.require_signatures(proxy, service, "eu-west-1", credentials)
    rest_fronts.mount(proxy, "/iceberg", prefix)
    proxy.add(answer({"defaults": {"prefix": prefix}, "overrides": {}}), is_config)
    proxy.add(faults.error(404, "no_such_table"), is_on_table, times=1)
    options = SIGNING | keys | {"rest.signing-name": service, "warehouse": warehouse}

    opened = rest.open(options | {"header.X-Note": "a  b"}, uri=f"{proxy.url}/iceberg")
    use_every_route(rest, "a b.é", "c+d%")

    assert not opened["atomic"]
    assert 403 not in [request.status for request in proxy.requests]


def test_a_bad_signature_names_the_cure(rest, proxy):
    rest_fronts.require_signatures(proxy, "glue", "eu-west-1", Credentials(*OWN_KEYS.values()))
    good = SIGNING | OWN_KEYS | {"rest.signing-name": "glue"}
    cases = [
        ({"rest.sigv4-enabled": "false"}, "rest.sigv4-enabled=true"),
        ({"rest.signing-name": "s3tables"}, "correct service.*rest.signing-name"),
        ({"rest.signing-region": "us-east-2"}, "valid region.*rest.signing-region"),
        ({"rest.access-key-id": "other"}, "rest.access-key-id"),
        ({"rest.secret-access-key": "hush-other"}, "rest.access-key-id.*secret"),
    ]
    for change, expected in cases:
        with fails(f"fatal.*{expected}"):
            rest.open(good | change)
    rest.open(good | {"token": "hush-token"})
    assert proxy.requests[-1].headers["original-authorization"] == "Bearer hush-token"


@pytest.mark.parametrize("renewal", ["/credentials", "?snapshots=refs"])
def test_vended_keys_are_used_and_renewed(rest, proxy, minio, new_fault_proxy, renewal):
    def put():
        rest.ask("put", location=f"{location}/data/file")
        return s3.requests[-1].headers["x-amz-security-token"]

    s3 = new_fault_proxy("s3", minio.port)
    has_route = renewal == "/credentials"
    vendor = Vendor(proxy, minio, s3.url, in_config=not has_route)
    configure(proxy, {"endpoints": [rest_fronts.CREDENTIALS_ROUTE] * has_route})
    rest.open()
    location = rest.create()["metadata"]["location"]
    rest.create(name="t2")
    assert put() == vendor.given[0]["SessionToken"]

    s3.add(faults.error(400, "ExpiredToken"), times=1)
    assert put() == vendor.given[2]["SessionToken"]
    assert rest.routes()[-1] == f"GET /v1/namespaces/db/tables/t{renewal}"

    vendor.lifetime_ms = 1000
    short_lived = len(vendor.given)
    rest.ask("load")
    wait_until(lambda: put() != vendor.given[short_lived]["SessionToken"], "a renewal in time")
    assert not any(secret in rest.log for secret in vendor.secrets())


def test_a_server_that_only_signs_remotely_needs_keys_of_ours(rest, proxy, minio, table):
    signs = {"s3.remote-signing-enabled": "true", "s3.endpoint": minio.url}
    edit_replies(proxy, lambda body: body.update(config=signs), is_on_table)

    with fails("(fatal|usage).*only remote signing.*vend credentials"):
        rest.ask("load")
    rest.open({"s3.access-key-id": ACCESS_KEY, "s3.secret-access-key": SECRET_KEY})
    rest.ask("load")
    rest.ask("put", location=f"{table['location']}/file")


@pytest.mark.soak
def test_an_empty_header_option_asks_for_no_keys(rest, proxy):
    rest.open({"header.X-Iceberg-Access-Delegation": ""})
    use_every_route(rest)
    assert not any("x-iceberg-access-delegation" in r.headers for r in proxy.requests)


@pytest.mark.parametrize(
    ("refusal", "tries"),
    [
        (faults.error(404), 2),
        (faults.error(405), 1),
        (faults.error(501), 1),
        (faults.error(400, None, "No route for request"), 1),
    ],
    ids=["404", "405", "501", "400"],
)
def test_transactions_are_given_up_where_their_route_is_missing(rest, proxy, refusal, tries):
    configure(proxy, {"endpoints": []})
    proxy.add(refusal, is_transaction)
    assert rest.open()["atomic"]
    rest.create()

    for _ in range(tries):
        assert rest.ask("load")["atomic"]
        with fails("conflict"):
            rest.ask("transaction", snapshot=1)

    assert not rest.commit(snapshot=1)["atomic"]
    assert rest.log.count("has no transactions/commit") == 1


def test_a_gateways_404_does_not_end_transactions_that_the_server_lists(rest, proxy, table):
    proxy.add(faults.error(404), times=3)
    assert rest.ask("transaction", snapshot=1)["atomic"]


def test_a_denial_that_comes_as_a_404_names_the_cure(rest, proxy, table):
    for kind, outcome in [("TableActionForbidden", "fatal"), ("NoSuchTableException", "conflict")]:
        proxy.add(faults.error(404, kind), times=4)
        for verb in ("commit", "transaction") * 2:
            with fails(f"{outcome}.*{kind}.*grant"):
                rest.ask(verb, snapshot=1)
    assert rest.ask("load")["atomic"]


def test_a_server_that_cannot_vend_keys_names_the_cure(rest, proxy, table):
    refusal = faults.error(400, "IllegalArgumentException", "Credential vending was requested")
    proxy.add(refusal, lambda request: "x-iceberg-access-delegation" in request.headers)
    with fails("fatal.*header.X-Iceberg-Access-Delegation= "):
        rest.ask("load")
    rest.open({"header.X-Iceberg-Access-Delegation": ""})
    assert rest.ask("load")["metadata"] == table


def test_a_commit_to_a_table_that_is_gone_or_replaced_conflicts(rest, table):
    schema = rest.other.load_table("db.t").schema()
    for change in (rest.other.drop_table, lambda name: rest.other.create_table(name, schema)):
        change("db.t")
        for verb in ("commit", "transaction"):
            with fails("conflict"):
                rest.ask(verb, snapshot=1)
    assert rest.ask("load")["atomic"]
    assert rest.snapshots() == []


@pytest.mark.soak
def test_a_new_schema_or_a_commit_to_another_branch_conflicts(rest, proxy, table):
    rest.commit(snapshot=1)
    with rest.other.load_table("db.t").update_schema() as update:
        update.rename_column("c1", "other")
    with fails("conflict"):
        rest.commit(snapshot=2)
    rest.ask("load")

    def divert(request):
        body = request.json()
        body["updates"][1]["ref-name"] = "audit"
        request.body = json.dumps(body).encode()

    proxy.add(faults.error(403, after_work=True), times=1)
    proxy.add(faults.intercept(divert), times=1)
    with fails("fatal"):
        rest.commit(snapshot=2)
    with fails("conflict.*sequence number"):
        rest.commit(snapshot=3)


def test_a_commit_keeps_the_retention_of_the_main_branch(rest, table):
    rest.commit(snapshot=1)
    with rest.other.load_table("db.t").manage_snapshots() as refs:
        refs.create_branch(1, "main", max_snapshot_age_ms=10**9, min_snapshots_to_keep=5)
    before = rest.ask("load")["metadata"]["refs"]["main"]

    after = rest.commit(snapshot=2)["metadata"]["refs"]["main"]

    assert after == before | {"snapshot-id": 2, "min-snapshots-to-keep": 5}


def test_a_reply_that_shows_a_rivals_later_work_is_not_built_on(rest, proxy, table):
    def overtake(_, reply):
        rest.other.load_table("db.t").transaction().set_properties(by="them").commit_transaction()
        metadata = rest.other.load_table("db.t").metadata.model_dump_json()
        return json_reply(reply.json() | {"metadata": json.loads(metadata)})

    proxy.add(faults.rewrite_reply(overtake), times=1)
    assert rest.commit(snapshot=1)["metadata"]["properties"]["by"] == "walberg"

    proxy.add(answer({"metadata": table}), times=1)
    with fails("unknown.*does not show the commit"):
        rest.commit(snapshot=2)


@pytest.mark.parametrize("verb", ["commit", "transaction"])
def test_a_write_whose_reply_is_lost_is_unknown_and_made_once(rest, proxy, table, verb):
    losses = [
        faults.lose_reply(),
        faults.cut_reply(),
        faults.error(500, after_work=True),
        faults.error(502, after_work=True),
        faults.error(503, after_work=True),
        faults.error_in_200(after_work=True),
    ]
    for number, fault in enumerate(losses, start=1):
        proxy.add(fault, times=1)
        with fails("unknown"):
            rest.ask(verb, snapshot=number)
        rest.ask("load")
    assert rest.snapshots() == [1, 2, 3, 4, 5, 6]

    proxy.add(faults.lose_reply(), ends_with("/tables"), times=1)
    with fails("unknown"):
        rest.create(name="t2")


@pytest.mark.soak
@pytest.mark.parametrize("verb", ["commit", "transaction"])
def test_passing_faults_are_retried(rest, proxy, table, verb):
    passing = [
        faults.error(429),
        faults.error(503),
        faults.error_in_200(),
        LOGIN_PAGE,
        faults.reset(),
    ]
    for number, fault in enumerate(passing, start=1):
        rules = [proxy.add(fault, times=1)]
        rest.ask(verb, snapshot=number)
        rules.append(proxy.add(fault, times=1))
        rest.ask("load")
        assert [rule.hits for rule in rules] == [1, 1]
    assert rest.snapshots() == [1, 2, 3, 4, 5]

    for status, kind in {429: "retry", 503: "unknown"}.items():
        proxy.clear()
        proxy.add(faults.error(status))
        with fails(kind):
            rest.ask(verb, snapshot=9, patience_ms=100)


@pytest.mark.parametrize("verb", ["commit", "transaction"])
def test_properties_alone_stay_in_doubt_while_an_earlier_try_can_land(rest, proxy, table, verb):
    proxy.add(faults.reset(), times=1)
    with fails("unknown.*may still"):
        rest.ask(verb, properties={"by": "walberg"})
    assert rest.ask("load")["metadata"]["properties"]["by"] == "walberg"


def test_a_resent_commit_keeps_its_idempotency_key(rest, proxy, table):
    rest.commit(snapshot=1)
    configure(proxy, {"idempotency-key-lifetime": "PT30M"})
    rest.open()
    proxy.add(faults.reset(), times=1)
    rest.commit(snapshot=2)
    rest.commit(snapshot=3)

    unoffered, *keys = [r.headers.get("idempotency-key") for r in proxy.requests if r.is_write]
    assert unoffered is None
    assert keys[0] == keys[1] != keys[2]
    assert [uuid.UUID(key).version for key in keys] == [7, 7, 7]
