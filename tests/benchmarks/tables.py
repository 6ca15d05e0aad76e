"""What a table's file of 20,000 rows adds to sbatch, beside the same policy with one row."""

from harness import Cluster, plugin_line

from .measure import Contender, report, times
from .rules import DEFAULTED, GOOD_JOB

_POLICY = """
[table.bank]
key = "account"
columns = { hours_left = "count", time = "time" }
file = "balances.csv"

[[rule]]
name = "budget"
require.bank.hours_left = { min = 1 }
limit.time = { max = "{bank.time}" }
"""
_ROWS = 20_000


def _file(rows: int, quote: str = "") -> str:
    """The job's account is in the last row."""
    accounts = [*(f"project{number}" for number in range(rows - 1)), "ab1234"]
    lines = [["Account", "Owner", "Hours left", "Time"]]
    lines += [[account, "A research group", "250000", "7-00:00:00"] for account in accounts]
    return "".join(",".join(f"{quote}{cell}{quote}" for cell in line) + "\r\n" for line in lines)


def run(rounds: int) -> None:
    files = {"one row": _file(1), "plain": _file(_ROWS), "quoted": _file(_ROWS, '"')}
    with Cluster(slurmd=False) as cluster:
        contenders = {}
        for name, text in files.items():
            client = cluster.client(plugin_line("on_error=reject"), policy=_POLICY)
            client.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
            client.write_etc("balances.csv", text)
            contenders[name] = Contender(client, "sbatch -H job.sh")
        figures = times(contenders, rounds)
    print(f"\nA table of {_ROWS:,} rows")
    report("ms with one row", f"{figures['one row']:.2f}")
    for name in ("plain", "quoted"):
        added = figures[name] - figures["one row"]
        report(f"added ms, {name} cells", f"{added:.2f}", "2", added.median <= 2)
        report("against one row", f"x{figures[name] / figures['one row']:.2f}")
