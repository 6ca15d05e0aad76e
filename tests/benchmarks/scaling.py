"""How CPU time and peak memory grow when one input grows tenfold, in each interface.

A case also runs with one of whatever it varies. That fixed cost is taken off, since it would hide
the growth of the rest.
"""

from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import partial

from . import scaling_inputs as inputs
from . import scaling_interfaces as through
from .scaling_interfaces import AGAINST_NODES, AGAINST_RULES, Interface, Sites, spolicy

# What is varied: its usual size, the most that the product or the site takes, and its input.
VARIED: dict[str, tuple[int, int | None, Callable[[int], inputs.Input]]] = {
    "rules": (50, None, inputs.many_rules),
    "caps": (200, None, inputs.many_caps),
    "tests": (50, None, inputs.many_tests),
    "components": (3, 128, inputs.many_components),
    # The search for fixes reaches its limit of 1 s here.
    "most-components": (12, 128, inputs.many_components),
    "partitions": (20, 200, inputs.many_partitions),
    "hosts": (400, 4900, inputs.many_hosts),
    "nodes": (500, 50_000, inputs.many_nodes),
    "variables": (500, 50_000, inputs.many_variables),
    "rows": (10_000, 200_000, inputs.many_rows),
    "lines": (10_000, 100_000, inputs.many_lines),
    "directives": (1000, 100_000, inputs.many_directives),
    "audit-lines": (1000, None, inputs.many_audit_lines),
    "sacct-rows": (200, None, inputs.many_sacct_rows),
    "rules-for-history": (50, None, inputs.many_rules_for_history),
    "jobs": (200, None, inputs.many_queued_jobs),
}
_OF_A_JOB = "rules components partitions hosts variables rows"

# Each interface, and what is varied in it.
CASES: dict[str, tuple[Interface, str]] = {
    "accepted": (through.accepted, f"{_OF_A_JOB} nodes lines directives"),
    "refused": (through.refused, f"{_OF_A_JOB} most-components lines directives"),
    "cannot-run": (through.cannot_run, "rules components partitions hosts nodes"),
    "explained": (through.explained, f"{_OF_A_JOB} nodes"),
    "misspelt": (partial(through.explained, mistake="-p gpuu"), "nodes"),
    "site-check": (through.site_check, "rules components most-components partitions"),
    "step": (through.step, "rules variables"),
    "gate": (through.gate, _OF_A_JOB),
    "gate-refused": (partial(through.gate, mistake=AGAINST_RULES), "rules partitions rows"),
    "gate-cannot-run": (partial(through.gate, mistake=AGAINST_NODES), "partitions hosts"),
    "update": (through.update, "rules partitions hosts rows"),
    "check": (spolicy("check --controller"), "rules caps tests rows"),
    "explain": (spolicy("explain -- SBATCH", 1), _OF_A_JOB),
    "replay": (spolicy("replay history", 0, 1), "audit-lines sacct-rows rules-for-history"),
    "report": (spolicy("report history"), "audit-lines"),
    "compare": (
        spolicy("compare --lua job_submit.lua history", 0, 1),
        "sacct-rows rules-for-history",
    ),
    "rules": (spolicy("rules --private"), "rules rows"),
    "schema": (spolicy("schema"), "rules"),
    "install": (spolicy("install --dry-run ../etc/new.toml"), "rules rows"),
    "enable": (spolicy("enable --dry-run"), "rules"),
    "disable": (spolicy("disable --dry-run"), "rules"),
    "doctor": (spolicy("doctor"), "rules rows"),
    "snapshot": (spolicy("snapshot --to snapshot"), "nodes"),
    "why": (spolicy("why --all"), "jobs"),
}
# Sorting and the processor's caches add a little to ten.
MOST_GROWTH = 13
# The peaks of two equal runs differ by up to this much.
NOISE_IN_MEBIBYTES = 1


def growth(sizes: list[int], costs: list[float], noise: float) -> float:
    """For ten times the input. The usual size is taken to add at least `noise`."""
    fixed, usual, large = costs
    added = max(usual - fixed, noise)
    return 10 * (max(large - fixed, 0) / (sizes[2] - 1)) / (added / (sizes[1] - 1))


def chosen(pattern: str) -> Iterator[tuple[str, str]]:
    for interface, (_, varied) in CASES.items():
        for each in varied.split():
            if fnmatch(f"{interface}/{each}", pattern):
                yield interface, each


def run(rounds: int, pattern: str = "*", scale: int = 1) -> None:
    print(f"\nThe cost with 1, the usual number and ten times that; target x{MOST_GROWTH}")
    print(f"  {'':<28}{'usual':>7}{'CPU ms':>27}{'growth':>8}{'peak MiB':>21}{'growth':>8}")
    with Sites(min(max(rounds // 200, 2), 50)) as sites:
        for interface, varied in chosen(pattern):
            usual, most, make = VARIED[varied]
            large = min(usual * scale * 10, most or usual * scale * 10)
            sizes = [1, large // 10, large]
            costs = [CASES[interface][0](sites, make(size)) for size in sizes]
            ms = [each.milliseconds - each.milliseconds_of_slurm for each in costs]
            mib = [each.mebibytes for each in costs]
            of_time = growth(sizes, ms, costs[1].milliseconds / 4)
            of_memory = growth(sizes, mib, NOISE_IN_MEBIBYTES)
            print(
                f"  {f'{interface}/{varied}':<28}{sizes[1]:>7}"
                + "".join(f"{each:>9.2f}" for each in ms)
                + f"{f'x{of_time:.1f}':>8}"
                + "".join(f"{each:>7.1f}" for each in mib)
                + f"{f'x{of_memory:.1f}':>8}"
                + ("  met" if max(of_time, of_memory) <= MOST_GROWTH else "  MISSED"),
                flush=True,
            )
