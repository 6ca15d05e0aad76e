"""The private cluster does what the other tests rely on."""

import re
from pathlib import Path

import pytest
from harness import HOST, SLURM, USER, Client, Cluster, built


def test_runs_a_batch_job_of_an_unprivileged_user(bare: Client, cluster: Cluster) -> None:
    job_id = bare.run("sbatch", input="#!/bin/sh\nid -un\n", user=USER).job_id
    assert cluster.output(job_id) == f"{USER}\n"


@pytest.mark.parametrize("command", ["srun", "salloc"])
def test_runs_an_interactive_gpu_job(bare: Client, command: str) -> None:
    result = bare.run(f"{command} -Q -p gpu --gres=gpu:a100:2 printenv SLURM_JOB_NODELIST")
    assert (result.stdout, result.stderr) == (f"{HOST}\n", "")


def test_holds_a_job_for_nodes_that_exist_on_paper(bare: Client, cluster: Cluster) -> None:
    result = bare.run("sbatch -H -p gpu -N2 --gres=gpu:v100:4 --comment 'a B=c' --wrap true")
    record = cluster.job(result.job_id)
    assert (record["Partition"], record["Comment"], result.stderr) == ("gpu", "a B=c", "")


def test_a_client_has_its_own_cli_filter(cluster: Cluster) -> None:
    client = cluster.client(
        cli_filter="""
        function slurm_cli_setup_defaults() return slurm.SUCCESS end
        function slurm_cli_post_submit() return slurm.SUCCESS end
        function slurm_cli_pre_submit(options) options.time = "7" return slurm.SUCCESS end
        """
    )
    assert cluster.job(client.run("sbatch -H --wrap true").job_id)["TimeLimit"] == "00:07:00"


def test_jobs_survive_a_restart_of_the_controller() -> None:
    with Cluster(slurmd=False) as cluster:
        job_id = cluster.admin.run("sbatch -H --wrap true").job_id
        cluster.stop_controller()
        assert not cluster.controller.alive()
        cluster.start_controller()
        assert cluster.job_ids() == [job_id]
    assert not cluster.folder.exists()


def test_no_program_or_library_is_another_slurms(bare: Client, cluster: Cluster) -> None:
    """On a machine that has Debian's Slurm too, `tests/run --slurm` must use none of it."""
    mapped = [
        Path(f"/proc/{daemon.pid}/maps").read_text()
        for daemon in (cluster.controller, cluster.node)
    ]
    mapped.append(bare.run(f"ldd {built('submit_counts')}", check=True).stdout)
    paths = re.findall(
        r"/\S*(?:/libslurm|/slurm(?:-wlm)?/\w+\.so|/slurm(?:ctl)?d)\S*", "".join(mapped)
    )
    for name in ("sbatch", "salloc", "srun", "scontrol", "sinfo", "sacct", "sacctmgr"):
        paths.append(bare.run(f"sh -c 'command -v {name}'", check=True).stdout.strip())
    # The one that spolicy opens.
    [opened] = re.findall(rb"(/[^\0]*/libslurm\.so[.\d]*)\0", built("spolicy").read_bytes())
    others = {
        path
        for path in [*paths, opened.decode()]
        if not Path(path).resolve().is_relative_to(SLURM.resolve())
    }
    assert len(paths) > 20 and not {
        path for path in others if not path.startswith(str(cluster.folder))
    }
