"""A bug in a command's plugin or in slurmctld's module leaves a report that fails a test."""

from pathlib import Path

import pytest
from harness import USER, Cluster, built, plugin_line, sanitizers, wait_for

pytestmark = [
    pytest.mark.sanitizers,
    pytest.mark.parametrize("bug", ["use_after_free", "signed_overflow"]),
]


def assert_reported(folder: Path, program: str, function: str) -> None:
    with pytest.raises(AssertionError, match=rf"(?s)report\.{program}\..* in {function} "):
        sanitizers.assert_no_report(folder)


def test_a_bug_in_a_command(cluster: Cluster, sanitizer_reports: Path, bug: str) -> None:
    client = cluster.client(plugin_line(name="deliberate_bugs.so"))
    client.run("sbatch -H --wrap true", env={"BUG": bug}, user=USER)
    assert_reported(sanitizer_reports, "sbatch", bug)


def test_a_bug_in_the_controller(sanitizer_reports: Path, bug: str) -> None:
    script = f"""
        function slurm_job_submit() package.loadlib("{built("deliberate_bugs.so")}", "{bug}")() end
        function slurm_job_modify() end
    """
    files = {"job_submit.lua": script}
    with Cluster(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False) as cluster:
        cluster.admin.run("sbatch -H --wrap true")
        wait_for(lambda: not cluster.controller.alive(), "slurmctld to stop")
    assert_reported(sanitizer_reports, "slurmctld", bug)
