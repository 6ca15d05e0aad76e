"""When srun inside a job is refused, the plugin says what the step asked for and the job has."""

import re
import shlex
import signal
from collections.abc import Iterator

import pytest
from harness import HOST, Client, Cluster, Result, plugin_line, slurm_release, wait_for
from support.known_cluster import requests_sent
from support.stalled_controller import ENDINGS, run_until_controller_stalls


@pytest.fixture(scope="module")
def with_memory() -> Iterator[Cluster]:
    with Cluster(conf=["SelectTypeParameters=CR_Core_Memory", "DefMemPerCPU=500"]) as cluster:
        yield cluster


@pytest.fixture
def login(with_memory: Cluster) -> Client:
    return with_memory.client(plugin_line())


def step_in(host: Client, job: str, step: str) -> Result:
    return host.run(["salloc", "-Q", "-w", HOST, *shlex.split(job), "srun", *shlex.split(step)])


SMALL = "-n1 -c4 --mem=2G"
GPUS = "-n2 --gres=gpu:2"

# The job, the step, what the step asks for, what the job has, and the option that mends the step.
CASES = [
    ("-n4", "-n16", "16 tasks", "4 CPUs", "--ntasks=4"),
    ("-n4", "-n3 -c2", "3 tasks of 2 CPUs", "4 CPUs", "--ntasks=2"),
    ("-n4", "-c2", "4 tasks of 2 CPUs", "4 CPUs", "--cpus-per-task=1"),
    (SMALL, "-c8", "8 CPUs for each task", "4 CPUs", "--cpus-per-task=4"),
    (
        "-N1 --mincpus=4",
        "--ntasks-per-node=8",
        "8 tasks on each node",
        "4 CPUs",
        "--ntasks-per-node=4",
    ),
    (SMALL, "--mem=9G", "9G of memory for each node", "2G", "--mem=2G"),
    ("-n4", "--mem=9G", "9G of memory for each node", "2000M", "--mem=2000M"),
    ("-n4", "--mem-per-cpu=1G", "1G of memory for each CPU", "500M for each", "--mem-per-cpu=500M"),
    (f"{GPUS} --mem-per-gpu=1G", "--mem=3G", "3G of memory for each node", "2G", "--mem=2G"),
    (SMALL, "--gres=gpu:1", "1 GPU", "none", None),
    (GPUS, "--gres=gpu:3", "3 GPUs", "2 GPUs", "--gres=gpu:2"),
    (GPUS, "--gpus=4", "4 GPUs", "2 GPUs", "--gpus=2"),
    (GPUS, "--gpus-per-task=2", "2 GPUs for each of 2 tasks", "2 GPUs", "--gpus-per-task=1"),
    (GPUS, "--gres=gpu:v100:1", "1 v100 GPU", "only 2 a100 GPUs", None),
    ("-n4", "-N2", "2 nodes", f"1 node: {HOST}", "--nodes=1"),
    ("-n4", "-w c1", 'the node "c1"', f"1 node: {HOST}", None),
]


@pytest.mark.parametrize(("job", "step", "asks", "has", "fix"), CASES)
def test_a_step_that_is_larger_than_its_job_is_explained(
    with_memory: Cluster, login: Client, job: str, step: str, asks: str, has: str, fix: str | None
) -> None:
    bare = step_in(with_memory.admin, job, f"--immediate {step} true")
    if slurm_release() >= (24, 5) and "nodes are busy" in bare.stderr:
        pytest.skip("this Slurm does not refuse the step, but lets it wait for ever")
    result = step_in(login, job, f"{step} true")
    before, _, note = re.sub(r"job \d+", "job N", result.stderr).partition("srun: note: ")
    assert result.returncode == bare.returncode != 0
    assert (result.stdout, before) == (bare.stdout, re.sub(r"job \d+", "job N", bare.stderr))
    assert note.startswith(f"the step asks for {asks}, and job N has {has}\n"), result.stderr
    assert re.findall(r"hint: Use (\S+)", note) == ([fix] if fix else [])
    if fix:
        assert step_in(login, job, f"{step} {fix} true").returncode == 0


def test_a_step_in_a_batch_script_is_explained(with_memory: Cluster, login: Client) -> None:
    step = f"SLURM_CONF={login.slurm_conf} srun -n1 --mem=9G true"
    job = login.run(f"sbatch -w {HOST} {SMALL} --wrap '{step}'").job_id
    assert f"and job {job} has 2G\n" in with_memory.output(job)


def test_a_line_that_srun_refuses_in_a_job_is_explained(login: Client) -> None:
    assert "srun: note: " in step_in(login, "-n1", "-n\N{EN DASH}1 true").stderr


@pytest.mark.parametrize(("program", "status"), [("true", 0), ("false", 1)])
def test_a_step_that_starts_costs_no_request_and_gets_no_note(
    with_memory: Cluster, login: Client, program: str, status: int
) -> None:
    with requests_sent(with_memory) as sent:
        result = step_in(login, "-n2", f"-x c1 {program}")
    assert (result.returncode, "note" in result.stderr) == (status, False)
    assert "JOB_INFO_SINGLE" not in sent


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_slow_controller_does_not_hold_a_refused_step(
    with_memory: Cluster, ending: signal.Signals | None
) -> None:
    job = with_memory.admin.run(f"sbatch -w {HOST} {SMALL} --wrap 'sleep 100'").job_id
    wait_for(lambda: with_memory.job(job)["JobState"] == "RUNNING", "the start of the job")
    # srun itself asks for the allocation, and then for the step.
    status, errors = run_until_controller_stalls(
        with_memory, "srun --mem=9G true", ending, answers=2, env={"SLURM_JOB_ID": str(job)}
    )
    with_memory.cancel_jobs()
    assert "Unable to create step" in errors and "note" not in errors
    assert status == (-ending if ending else 1)


def test_the_site_can_turn_the_notes_off(login: Client) -> None:
    login.write_policy("site.explain_refusals = false")
    result = step_in(login, "-n4", "-n16 true")
    assert result.returncode != 0
    assert "note" not in result.stderr
