"""A job that is submitted from inside another runs under rewrites, if it runs with no policy."""

import itertools
import json
import random
from collections.abc import Iterator, Sequence

import pytest
from differential.ours import table
from harness import CHECKOUT, SLURM, Client, Cluster, plugin_line, wait_for
from support.plugin_tools import COMMANDS, HERE, variables
from support.rewrite_cases import BATCH_ONLY, COMPANIONS, VALUES

# Each ends in a step that runs {program}. srun asks for a new job only without SLURM_JOB_ID.
SUBMITTERS = [
    f"sbatch {{options}} --wrap '{SLURM}/bin/srun {{program}}'",
    "salloc {options} srun {program}",
    f"sbatch --export=NONE {{options}} --wrap '{SLURM}/bin/srun {{program}}'",
    "env -u SLURM_JOB_ID srun {options} {program}",
]

# The partitions short and long have a default for memory, per CPU and per node.
MEMORY = ["", "--mem=300M", "--mem-per-cpu=1G", "-G1 --mem-per-gpu=1G", "-p short"]
CPUS = ["", "-c1", "-G1 --cpus-per-gpu=2", "-n2", "--mincpus=2"]
GPUS = ["", "--gres=gpu:1", "-n1 --gpus-per-task=1", "-G1 --ntasks-per-gpu=2", "-p long"]
THREADS = ["", "--hint=multithread", "--threads-per-core=1", "--ntasks-per-core=1"]

IN_PARENT = 'when.job_name = "parent"\n'
IN_CHILD = 'when.job_name = "child"\n'


def rule(body: str) -> str:
    return f'[[rule]]\nname = "edit"\n{body}\n'


# A policy, and the options to try under it in both jobs.
POLICIES = {
    "mem": (rule('default.--mem = "200M"'), MEMORY),
    "recipe": ((CHECKOUT / "conf/recipes/30-defaults.toml").read_text(), MEMORY),
    "mem-per-gpu": (rule('when.gpus = true\ndefault.--mem-per-gpu = "1G"'), MEMORY),
    "set-mem": (rule(IN_CHILD + 'set.--mem-per-cpu = "1G"'), MEMORY),
    "partition": (rule('default.--partition = "long"'), MEMORY),
    "cpus": (rule("default.--cpus-per-task = 2"), CPUS),
    "cpus-of-parent": (rule(IN_PARENT + "default.--cpus-per-task = 4"), CPUS),
    "cpus-per-gpu": (rule("when.gpus = true\ndefault.--cpus-per-gpu = 2"), CPUS),
    "tasks-of-parent": (rule(IN_PARENT + "default.--ntasks = 4"), CPUS),
    "unset-tasks": (rule(IN_CHILD + 'unset = ["--ntasks"]'), CPUS),
    "cpus-beside-gpus": (rule("default.--cpus-per-task = 2"), GPUS),
    "gpus": (rule('when.partition = "cpu"\ndefault.--gpus = 2'), GPUS),
    "gpus-per-node": (rule(IN_PARENT + "default.--gpus-per-node = 2"), GPUS),
    "tasks-per-node": (rule("default.--ntasks-per-node = 1"), GPUS),
    "tasks-of-child": (
        rule(IN_CHILD + "unless.--ntasks-per-gpu = true\ndefault.--ntasks = 2"),
        GPUS,
    ),
    "hint": (rule('default.--hint = "nomultithread"'), THREADS),
    "threads": (rule("default.--threads-per-core = 1"), THREADS),
}

# The policy, the parent's command and options, and the options of its children.
QUICK = [
    ("mem", "sbatch", "--mem-per-cpu=1G", [""]),
    ("recipe", "salloc", "--mem=300M", [""]),
    ("recipe", "srun", "", ["--mem=300M"]),
    ("partition", "sbatch", "", ["--mem-per-cpu=1G"]),
    ("tasks-of-parent", "salloc", "", [""]),
    ("tasks-of-parent", "srun", "-G1 --cpus-per-gpu=2", [""]),
    ("gpus", "sbatch", "", ["-p long"]),
    ("tasks-per-node", "salloc", "", ["-G1 --ntasks-per-gpu=2"]),
    ("cpus-beside-gpus", "srun", "", ["-G1 --ntasks-per-gpu=2"]),
]


def run_as_parent(cluster: Cluster, client: Client, line: str, lines: Sequence[str]) -> None:
    """Runs the lines in a job, and waits for it and for all but held jobs to end."""
    # In a batch job, slurmd points SLURM_CONF at its own file, which has another policy beside it.
    text = "".join(f"{each}\n" for each in [f"export SLURM_CONF={client.slurm_conf}", *lines])
    script = client.write(
        "parent", f'#!/bin/sh\n[ "${{SLURM_PROCID:-0}}" = 0 ] || exit 0\n{text}true\n'
    )
    command, _, options = line.partition(" ")
    client.run(f"{command} -J parent {HERE} {options} {script}", check=True, timeout=300)

    def is_done() -> bool:
        return set(cluster.admin.run("squeue -h -o %j").stdout.split()) <= {"held"}

    wait_for(is_done, "the jobs to end", 300)


def children_that_run(
    cluster: Cluster, client: Client, parent: str, children: Sequence[str]
) -> set[str]:
    """The lines, out of `children`, whose step ran."""
    marks = {child: client.work / f"ran{number}" for number, child in enumerate(children)}
    lines = [child.format(program=f"/bin/touch {mark}") for child, mark in marks.items()]
    run_as_parent(cluster, client, parent, [f"{line} >> log 2>&1" for line in lines])
    return {child for child, mark in marks.items() if mark.exists()}


def nested_cases() -> Iterator[object]:
    for case in QUICK:
        yield pytest.param(*case, id="-".join(case[:3]))
    for name, (_, options) in POLICIES.items():
        for parent, command in zip(options, itertools.cycle(COMMANDS), strict=False):
            yield pytest.param(
                name,
                command,
                parent,
                options,
                marks=pytest.mark.full,
                id=f"all-{name}-{command}-{parent}",
            )


@pytest.fixture(scope="module")
def without_policy() -> dict[tuple[str, ...], set[str]]:
    """Several policies share the same jobs, which need to run only once without one."""
    return {}


@pytest.mark.parametrize(("policy", "command", "parent", "options"), list(nested_cases()))
def test_a_nested_job_that_runs_with_no_policy_runs_under_rewrites(
    cluster: Cluster,
    without_policy: dict[tuple[str, ...], set[str]],
    policy: str,
    command: str,
    parent: str,
    options: list[str],
) -> None:
    line = f"{command} {parent}"
    children = [
        submitter.replace("{options}", f"-J child {HERE} {each}")
        for each in options
        for submitter in SUBMITTERS
    ]
    key = (line, *children)
    if key not in without_policy:
        without_policy[key] = children_that_run(cluster, cluster.client(), line, children)
    good = without_policy[key]
    assert good
    ours = cluster.client(plugin_line("on_error=reject"), policy=POLICIES[policy][0])
    broken = good - children_that_run(cluster, ours, line, sorted(good))
    assert not broken, [log.read_text() for log in [ours.work / "log", *ours.work.glob("*.out")]]


def inherited_options(
    cluster: Cluster, client: Client, parent: str, before: str = ""
) -> dict[str, str]:
    """The variables that a held child of that job has, and that a command reads as an option."""
    submit = f"{SLURM}/bin/sbatch -H -J held -D /tmp --wrap true"
    run_as_parent(cluster, client, parent, [before, f"{submit} > {client.work}/child"])
    job_id = (client.work / "child").read_text().split()[-1]
    [saved] = cluster.folder.glob(f"state/hash.*/job.{job_id}/environment")
    found = variables(saved.read_bytes()[4:].decode().replace("\0", "\n"))
    read = {name for each in COMMANDS for row in table(each).values() for name in row["variables"]}
    # Slurm sets these anew in every job.
    read -= {"SLURM_JOB_ID", "SLURM_JOB_NAME", "SLURM_JOB_NUM_NODES", "SLURMD_DEBUG"}
    return {name: text for name, text in found.items() if name in read}


def option_cases() -> Iterator[object]:
    options = sorted(VALUES.keys() - BATCH_ONLY - {"array", "job-name", "nodefile", "nodelist"})
    every = [(command, option) for option in options for command in COMMANDS]
    quick = {("sbatch", "hint"), ("salloc", "distribution"), ("srun", "gpus-per-task")}
    quick |= set(random.Random(1).sample(every, 3))
    for case in every:
        yield pytest.param(*case, marks=[] if case in quick else [pytest.mark.full])


@pytest.fixture(scope="module")
def inherited_without_policy() -> dict[str, dict[str, str]]:
    return {}


@pytest.mark.parametrize(("command", "option"), list(option_cases()))
def test_no_variable_from_the_parents_rewrite_reaches_the_child(
    cluster: Cluster, inherited_without_policy: dict[str, dict[str, str]], command: str, option: str
) -> None:
    if option not in table(command):
        pytest.skip(f"this {command} has no --{option}")
    parent = f"{command} {COMPANIONS.get(option, '')}"
    if parent not in inherited_without_policy:
        inherited_without_policy[parent] = inherited_options(cluster, cluster.client(), parent)
    edit = f"set.--{option} = {json.dumps(VALUES[option][1] or True)}"
    ours = cluster.client(plugin_line("on_error=reject"), policy=rule(IN_PARENT + edit))
    ours.write("exported-b", "B=2\0")
    inherited = inherited_options(cluster, ours, parent)
    if option != "distribution":
        # srun exports the layout that Slurm chose for its step, which any job's steps can have.
        inherited.pop("SLURM_DISTRIBUTION", None)
    assert dict(inherited.items() - inherited_without_policy[parent].items()) == {}


@pytest.mark.parametrize(
    "policy",
    [
        rule("default.--time = 5"),
        rule('default.--mem = "200M"\nlevel = "audit"'),
        '[site]\nmode = "audit"\n' + rule("default.--cpus-per-task = 1"),
        rule(IN_CHILD + 'default = { --export = "NONE", --hint = "nomultithread" }'),
    ],
)
def test_a_child_inherits_what_no_rewrite_bears_on(cluster: Cluster, policy: str) -> None:
    parent = "salloc -n2 --mem-per-cpu=1G -m cyclic"
    own = "export SLURM_EXPORT_ENV=ALL SLURM_CPU_BIND=none SLURM_HINT=multithread"
    ours = cluster.client(plugin_line("on_error=reject"), policy=policy)
    inherited = inherited_options(cluster, ours, parent, own)
    # A hint can make Slurm count the tasks.
    assert inherited.get("SLURM_NTASKS") == (None if "--hint" in policy else "2")
    assert inherited["SLURM_MEM_PER_CPU"] == "1024"
    assert inherited["SLURM_DISTRIBUTION"] == "cyclic"
    for assignment in own.split()[1:]:
        name, text = assignment.split("=")
        assert inherited[name] == text


@pytest.mark.parametrize("variable", ["SLURM_MEM_PER_CPU", "SLURM_MEM_PER_CPU_HET_GROUP_0"])
def test_a_variable_that_every_step_would_refuse_is_dropped(client: Client, variable: str) -> None:
    client.write_policy(rule('default.--mem = "200M"'))
    env = {variable: "100", "SLURM_LABELIO": "1"}
    if "HET" in variable:
        env["SLURM_JOB_ID"] = "1"
    assert client.run(f"salloc {HERE} srun echo ran", env=env, check=True).stdout == "0: ran\n"
