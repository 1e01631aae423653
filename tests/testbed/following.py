"""What a test of schema changes asks of a walberg and of its lake."""

import re
from collections import defaultdict

COPY_LINE = re.compile(r"copying (new partitions of )?(\S+)$")


def copies(process):
    """From a table's label to the copies begun for it, each "whole" or "partitions"."""
    made = defaultdict(list)
    for record in process.records():
        if match := COPY_LINE.match(record.message):
            made[match[2]].append("partitions" if match[1] else "whole")
    return made


def field_ids(table):
    return {field["name"]: field["id"] for field in table.schema["fields"]}


def was_dropped(table):
    return table.properties.get("walberg.cause") == "it was dropped"


def pass_a_round(mirror, process):
    """Return once a checkpoint covers all that is committed. Makes the table `beat` for that."""

    def checkpoint_position():
        table = mirror.lake.system_table("checkpoints")
        has_one = table and "walberg.walberg.position" in table.properties
        return table.position_of("walberg") if has_one else 0

    mirror.execute("create table if not exists public.beat (at timestamptz)")
    position = mirror.database.wal_position()

    def is_covered():
        if checkpoint_position() > position:
            return True
        mirror.execute("insert into public.beat values (now())")
        return False

    process.wait_until(is_covered, "a checkpoint")


def unsettled(mirror, but=()):
    """The source's tables that are not current, and the others that are not retired."""
    states = {name: table.state for name, table in mirror.lake.mirrors().items()}
    wanted = dict.fromkeys(states, "retired") | dict.fromkeys(mirror.database.tables(), "streaming")
    return {n: states.get(n) for n in wanted if states.get(n) != wanted[n] and n[1] not in but}


def settle(mirror, process, but=()):
    """Return once walberg has seen all that is committed, and has made the copies that it needs."""
    pass_a_round(mirror, process)
    try:
        process.wait_until(lambda: not unsettled(mirror, but), "the copies")
    except TimeoutError:
        assert unsettled(mirror, but) == {}
    # A copy is swapped in at its own position, and the changes since then follow.
    pass_a_round(mirror, process)
    mirror.wait_until_equal(process, "beat")


def wait_for_state(mirror, process, name, state):
    """Return the table once it has that state."""

    def in_state():
        table = mirror.lake.mirrors().get(("public", name))
        return table if table and table.state == state else None

    return process.wait_until(in_state, f"{name} to be {state}")
