"""A lake on MinIO ends equal through S3's faults, and a wrong set-up is explained."""

import json
import re
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from testbed import rest_fronts
from testbed.cloud_lakes import backends
from testbed.model import SEED
from testbed.workloads import RANDOM_TEXT_FUNCTION, churn, create_accounts, writing
from tools.cloud import faults
from tools.cloud.clients import aws_client
from tools.cloud.messages import Reply

MANUAL = Path(__file__).parents[2] / "docs/cloud.md"
# It has no key, so a row that is applied twice shows.
HISTORY = f"{RANDOM_TEXT_FUNCTION}; create table history (step int, note text)"
# Compressed, these fill more than one part of an upload.
MANY_ROWS = "insert into history select 0, random_text(64000) from generate_series(1, 300)"
SMALL_PARTS = ("--memory", "64MiB")
STORM = [
    faults.delay(0.2),
    faults.reset(),
    faults.cut_reply(),
    faults.lose_reply(),
    faults.deliver_late(0.5),
    faults.error(500),
    faults.error(503),
    faults.error(502, after_work=True),
]

on_hadoop = backends("hadoop")


def transaction(step):
    return f"{churn('accounts', step)}; insert into history values ({step})"


def is_completion(request):
    return request.method == "POST" and "uploadId" in request.query


def run_storm(mirror, hits):
    mirror.execute(HISTORY, MANY_ROWS, create_accounts())
    s3 = mirror.proxy("s3", SEED)
    rules = [s3.add(fault, chance=0.03) for fault in STORM]
    completions = [
        s3.add(faults.error_in_200(after_work=after_work), is_completion, times=1)
        for after_work in (False, True)
    ]
    rules += [
        s3.add(faults.error_in_200(after_work=after_work), lambda r: r.is_write, chance=0.03)
        for after_work in (False, True)
    ]

    with writing(mirror.database, transaction):
        for wanted in (hits // 2, hits):
            process = mirror.start_streaming(*SMALL_PARTS)
            process.wait_until(
                lambda wanted=wanted: all(rule.hits >= wanted for rule in rules), "faults", 1800
            )
            process.kill()
            mirror.delete_cache()
        process = mirror.start_streaming(*SMALL_PARTS)

    mirror.wait_until_equal(process)
    process.stop()
    assert all(rule.hits for rule in completions)


@pytest.mark.sanitize
@pytest.mark.threads(soak=True)
@on_hadoop
def test_a_storm_of_faults_loses_and_doubles_nothing(mirror):
    run_storm(mirror, hits=2)


@backends(soak=["hadoop", "rest", "glue"])
def test_a_long_storm(mirror, all_readers):
    run_storm(mirror, hits=60)

    mirror.assert_equal(readers=all_readers)


@on_hadoop
def test_a_commit_whose_reply_goes_astray_is_applied_once(mirror):
    def is_commit(request):
        return mirror.lake.is_commit(request, "history")

    mirror.execute(HISTORY)
    s3 = mirror.proxy("s3")
    process = mirror.start_streaming()
    snapshots = len(mirror.lake.table("history").snapshots)
    s3.requests.clear()
    mishaps = [
        faults.error(503, after_work=True),
        faults.error(409, after_work=True),
        faults.error_in_200(after_work=True),
        faults.lose_reply(),
        faults.cut_reply(),
    ]

    for step, mishap in enumerate(mishaps):
        rule = s3.add(mishap, is_commit, times=1)
        mirror.execute(f"insert into history values ({step})")
        mirror.wait_until_equal(process)
        assert rule.hits == 1

    process.stop()
    mirror.assert_equal()
    assert len(mirror.lake.table("history").snapshots) == snapshots + len(mishaps)
    assert not [each for each in s3.requests if each.method == "DELETE" or "delete" in each.query]


@backends("hadoop", soak=["rest", "glue"])
def test_a_commit_that_a_gateway_sent_twice_keeps_its_files_if_no_load_can_tell(mirror, backend):
    mirror.execute(HISTORY)
    proxy = mirror.commit_proxy()
    if backend == "rest":
        rest_fronts.hide_transactions(proxy)
    process = mirror.start_streaming()
    twice = proxy.add(
        rest_fronts.send_twice, lambda request: mirror.lake.is_commit(request, "history"), times=1
    )
    proxy.add(faults.error(403), lambda request: twice.hits and not request.is_write)

    mirror.execute("insert into history values (1)")

    assert process.wait() == 1
    proxy.clear()
    mirror.catch_up()


@backends("hadoop", soak=["rest", "glue"])
@pytest.mark.parametrize("arrives", ["before its successor's", "after its successor's"])
def test_a_commit_that_outlives_its_process_doubles_nothing(mirror, arrives):
    def hold_a_commit():
        hold = faults.Hold()
        proxy.add(hold, lambda request: mirror.lake.is_commit(request, "history"), times=1)
        return hold

    mirror.execute(HISTORY)
    proxy = mirror.commit_proxy()
    first = mirror.start_streaming()
    late = hold_a_commit()
    mirror.execute("insert into history values (1)")
    first.wait_until(lambda: late.held, "a commit")
    first.kill()
    following = hold_a_commit()
    second = mirror.start()
    second.wait_until(lambda: following.held, "its successor's commit")

    for hold in (late, following) if arrives.startswith("before") else (following, late):
        hold.release()
        second.wait_until(lambda hold=hold: hold.replies, "the reply")

    mirror.execute("insert into history values (2)")
    mirror.wait_until_equal(second)
    second.stop()
    assert sorted(hold.replies[0].status < 300 for hold in (late, following)) == [False, True]


def keys_under(policy, mirror):
    """Variables with keys that may do only what the policy allows."""
    sts = aws_client("sts", mirror.lake.minio.url)
    role = {"RoleArn": "arn:aws:iam::000000000000:role/any", "RoleSessionName": "walberg"}
    keys = sts.assume_role(Policy=json.dumps(policy), **role)["Credentials"]
    return {
        "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
        "AWS_SESSION_TOKEN": keys["SessionToken"],
    }


def policy_of_the_manual(mirror):
    text = re.search(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    return json.loads(text.replace("my-bucket", mirror.lake.bucket))


@backends("hadoop", soak=["rest", "glue"])
def test_the_manuals_policy_is_enough(mirror):
    mirror.execute(HISTORY, MANY_ROWS, create_accounts())
    keys = keys_under(policy_of_the_manual(mirror), mirror)

    for step in (1, 2):
        process = mirror.once(*SMALL_PARTS, "--log-level", "debug", environment=keys)
        assert not process.records("warn")[1:]  # the first is about the table with no key
        assert not [secret for secret in keys.values() if secret in process.log]
        mirror.assert_equal()
        mirror.execute(transaction(step))
        mirror.delete_cache()


@on_hadoop
@pytest.mark.parametrize("action", ["GetObject", "PutObject", "DeleteObject", "ListBucket"])
def test_a_missing_permission_is_named(mirror, action):
    mirror.execute(create_accounts())
    policy = policy_of_the_manual(mirror)
    for statement in policy["Statement"]:
        statement["Action"] = [each for each in statement["Action"] if each != f"s3:{action}"]
    policy["Statement"] = [each for each in policy["Statement"] if each["Action"]]

    process = mirror.start("--once", environment=keys_under(policy, mirror))

    process.expect_failure(1, "denied", f"s3:{action}")
    mirror.assert_source_untouched()


@backends(soak=["rest", "glue"])
def test_keys_that_cannot_write_leave_nothing_in_the_source(mirror):
    mirror.execute(create_accounts())
    policy = policy_of_the_manual(mirror)
    policy["Statement"][0]["Action"].remove("s3:PutObject")

    process = mirror.start(environment=keys_under(policy, mirror))

    process.expect_failure(1, "denied", "s3:PutObject")
    mirror.assert_source_untouched()
    mirror.catch_up()


@on_hadoop
def test_a_wrong_set_up_is_explained_before_anything_is_made_in_the_source(mirror):
    def expect(cause, cure, *flags, **variables):
        mirror.start(*flags, environment=variables).expect_failure(1, cause, cure)
        mirror.assert_source_untouched()
        s3.clear()

    def forget_condition(request):
        if request.headers.get("if-none-match") == "*":
            return Reply(200, {"etag": '"any"'})
        return None

    mirror.execute(create_accounts())
    s3 = mirror.proxy("s3")

    expect("bucket no-such does not exist", "create it", "--warehouse", "s3://no-such/lake")
    expect("region us-east-1, not eu-west-1", "--region us-east-1", "--region", "eu-west-1")
    expect("signature", "secret", AWS_SECRET_ACCESS_KEY="wrong")
    expect("access key", "access key id", AWS_ACCESS_KEY_ID="wrong")
    expect("credentials", "AWS_ACCESS_KEY_ID", AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="")
    s3.add(faults.error(400, "ExpiredToken"))
    expect("expired", "new keys")
    an_hour_on = {"date": formatdate(time.time() + 3600, usegmt=True)}
    s3.add(faults.error(403, "RequestTimeTooSkewed", headers=an_hour_on))
    expect("clock is 60 minutes behind", "NTP")
    s3.add(faults.intercept(forget_condition))
    expect("ignores the condition", "--catalog rest")
    assert mirror.lake.files() == []
