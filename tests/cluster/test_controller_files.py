"""Tables, regular expressions and the file system, under a running slurmctld."""

import os
import random
from collections.abc import Iterator
from pathlib import Path

import pytest
from gated import gate_log, gated_cluster, refused_by
from harness import USER, Cluster, sanitizers

BUDGET = """
[table.bank]
key = "comment"
columns = { minutes = "count" }
file = "bank.csv"

[[rule]]
name = "budget"
require.bank.minutes = { min = 10 }
"""


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster() as cluster:
        yield cluster


def verdict(cluster: Cluster, options: str = "") -> set[str]:
    return refused_by(cluster.admin.run(f"sbatch -H {options} --wrap true", user=USER))


def test_a_bad_row_leaves_the_other_rows_and_later_edits_in_force(gated: Cluster) -> None:
    def refused() -> set[str]:
        return {name for name in ("bio", "chem", "math") if verdict(gated, f"--comment={name}")}

    logged = len(gate_log(gated))
    gated.server.write_etc("bank.csv", "comment,minutes\nchem,lots\nbio,9.5\nm*,10.5\n")
    gated.server.write_policy(BUDGET)
    assert refused() == {"bio"}
    assert "bank.csv:2" in gate_log(gated)[logged] and "other rows" in gate_log(gated)[logged + 1]
    gated.server.write_etc("bank.csv", "comment,minutes\nchem,lots\nbio,10.5\nm*,9.99\n")
    assert refused() == {"math"}
    gated.server.write_policy(BUDGET.replace("min = 10", "min = 11"))
    assert refused() == {"bio", "math"}
    gated.server.write_etc("bank.csv", "no header, in a file that is not any shorter than it was\n")
    assert refused() == {"bio", "math"}


def resident_mebibytes(cluster: Cluster) -> int:
    pages = int(Path(f"/proc/{cluster.controller.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") >> 20


def test_a_regular_expression_leaves_no_memory_behind(gated: Cluster) -> None:
    gated.server.write_policy("[[rule]]\nname = 'deep'\nrequire.workdir = { regex = '.*/.{24}' }")
    assert verdict(gated, "-D /tmp") == {"deep"}
    before = resident_mebibytes(gated)
    letters = random.Random(1)
    for _ in range(20):
        path = "/a" + "".join(letters.choices(["a", "/a"], k=2600))
        assert verdict(gated, f"-D {path}") == (set() if path[-25] == "/" else {"deep"})
    if not sanitizers.environment:  # ASan holds on to what is freed.
        assert resident_mebibytes(gated) < before + 20
