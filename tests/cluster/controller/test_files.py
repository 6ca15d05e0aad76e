"""Tables, regular expressions and the file system, under a running slurmctld."""

import contextlib
import os
import random
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Cluster, built, sanitizers
from harness.process import wait_for
from support.gated import gate_log, gated_cluster, verdict
from support.spolicy_tools import spolicy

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


LISTED = '[[rule]]\nname = "listed"\nrequire.comment = { file = "far/names.txt" }\n'
TIME = '[[rule]]\nname = "time"\nrequire.--time = true\n'


def cluster_that_can_hang(policy: str = "") -> Cluster:
    cluster = gated_cluster(policy)
    preload = [*sanitizers.environment.get("LD_PRELOAD", "").split(), built("hanging_files.so")]
    cluster.controller_prefix = [
        "env",
        "LD_PRELOAD=" + ":".join(map(str, preload)),
        f"HANGING_FILES={cluster.folder}/hanging",
    ]
    return cluster


@pytest.fixture(scope="module")
def far() -> Iterator[Cluster]:
    with cluster_that_can_hang() as cluster:
        yield cluster


@contextlib.contextmanager
def hanging(cluster: Cluster, part_of_path: str, calls: str = "all") -> Iterator[None]:
    """A request that waited for such a file would never be answered."""
    control = cluster.folder / "hanging"
    control.write_text(f"{calls} {part_of_path}")
    control.chmod(0o644)
    try:
        yield
    finally:
        control.unlink()


def reaches(cluster: Cluster, options: str, rules: set[str]) -> None:
    wait_for(lambda: verdict(cluster, options) == rules, f"the verdict {rules}", 10)


@pytest.mark.parametrize("calls", ["all", "open"])
def test_the_last_policy_stays_while_its_file_hangs(far: Cluster, calls: str) -> None:
    far.server.write_policy(TIME)
    assert verdict(far) == {"time"}
    logged = len(gate_log(far))
    with hanging(far, "site-policy.toml", calls):
        far.server.write_policy("# No rules.")
        assert (verdict(far), verdict(far), verdict(far, "-t 5")) == ({"time"}, {"time"}, set())
        [line] = gate_log(far)[logged:]
        assert "site-policy.toml does not answer" in line
    reaches(far, "", set())


def test_a_list_that_hangs_keeps_no_other_file_from_being_read(far: Cluster) -> None:
    far.server.write_etc("far/names.txt", "a\n")
    far.server.write_policy(LISTED)
    assert verdict(far, "--comment=b") == {"listed"}
    with hanging(far, "/far/"):
        far.server.write_etc("far/names.txt", "b\n")
        far.server.write_policy(LISTED + TIME)
        assert verdict(far, "--comment=b") == {"listed", "time"}
        assert verdict(far, "--comment=a -t 5") == set()
    reaches(far, "--comment=b -t 5", set())


def test_a_policy_that_hangs_from_the_start_is_in_force_once_it_answers() -> None:
    cluster = cluster_that_can_hang(TIME)
    with cluster:
        with hanging(cluster, "site-policy.toml"):
            assert verdict(cluster) == set()
            assert "does not answer" in gate_log(cluster)[0]
        reaches(cluster, "", {"time"})


@pytest.mark.parametrize("name", ["cluster.snapshot", "slurm.conf"])
def test_the_cluster_stays_known_while_its_file_hangs(far: Cluster, name: str) -> None:
    far.server.write_policy(
        'site.snapshot = "cluster.snapshot"\n'
        '[[rule]]\nname = "fits"\nrequire.can_run = true\n'
        '[[rule]]\nname = "nodes"\nlimit.nodes = { max = 2 }\n'
    )
    assert spolicy(far.server, "snapshot").returncode == 0
    assert verdict(far, "-p cpu -n 100") == {"nodes"}
    with hanging(far, name):
        assert verdict(far, "-p cpu -n 100") == {"nodes"}
        # No request has needed this partition's records before.
        assert verdict(far, "-p gpu --gres=gpu:99") == {"fits"}
