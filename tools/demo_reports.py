"""The demo's reports over pgbench's tables, as psql runs and times them."""

import os
import re
import statistics
import subprocess
from dataclasses import dataclass

from tools.program import RunError

RUNS = 3
REPORTS = {
    "Balances by branch": """
        select bid, count(*), sum(abalance), avg(abalance), min(abalance), max(abalance)
        from pgbench_accounts group by bid order by bid""",
    "Turnover by day": """
        select date_trunc('day', mtime), count(*), sum(abs(delta)), count(distinct aid)
        from pgbench_history group by 1 order by 1""",
    "The busiest accounts": """
        select aid, count(*), sum(delta) from pgbench_history
        group by aid order by 2 desc, aid limit 10""",
    "Payments at another branch, by teller": """
        select h.tid, count(*), sum(h.delta)
        from pgbench_history h join pgbench_accounts a using (aid)
        where a.bid <> h.bid group by h.tid order by h.tid""",
    "Accounts that differ from their history": """
        select count(*) from pgbench_accounts
        left join (select aid, sum(delta) as total from pgbench_history group by aid) h using (aid)
        where abalance <> coalesce(total, 0)""",
}


@dataclass(frozen=True)
class Answer:
    rows: list[str]
    milliseconds: float


def run(psql: str, url: str, sql: str) -> Answer:
    """Gives the rows, and the median of the times."""
    command = [psql, "-XqAt", "--set=ON_ERROR_STOP=1", url, "--command", r"\timing on"]
    result = subprocess.run(
        command + RUNS * ["--command", sql],
        env={**os.environ, "LC_ALL": "C"},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        raise RunError(f"a report failed: {result.stderr}")
    parts = re.split(r"^Time: ([\d.]+) ms.*\n", result.stdout, flags=re.MULTILINE)
    times = map(float, parts[1::2])
    return Answer(parts[0].splitlines(), statistics.median(times))
