"""A rewritten job equals the one that bare Slurm makes of the same options, typed."""

import functools
import json
import random
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

import pytest
from differential.ours import table
from harness import Client, Cluster, plugin_line, slurm_release
from support.plugin_tools import (
    COMMANDS,
    HERE,
    PREFIX,
    job_line,
    skip_if_slurm_lacks,
    wait_until_idle,
)
from support.rewrite_bench import Bench, Job
from support.rewrite_cases import (
    BATCH_ONLY,
    COMMON,
    COMPANIONS,
    OTHER_VALUES,
    SRUN_VARIABLES,
    VALUES,
    VARIABLES,
)
from support.spolicy_tools import spolicy


@pytest.fixture
def bench(cluster: Cluster) -> Bench:
    return Bench(cluster)


@functools.cache
def has_option(client: Client, command: str, option: str) -> bool:
    """An ambiguous abbreviation makes getopt list the options that it could stand for."""
    listed = client.run([command, f"--{option[0]}"]).stderr
    return f"'--{option}'" in listed


def typed(option: str, value: str | None) -> str:
    return shlex.quote(f"--{option}" if value is None else f"--{option}={value}")


def ways_to_give(plain: Job, option: str, value: str | None) -> Iterator[Job]:
    yield replace(plain, options=f"{typed(option, value)} {plain.options}")
    if plain.command == "sbatch":
        yield replace(plain, directives=f"#SBATCH {typed(option, value)}")
    names = VARIABLES | (SRUN_VARIABLES if plain.command == "srun" else {})
    if option in names:
        yield replace(plain, env={PREFIX[plain.command] + names[option]: value or ""})


def compare(bench: Bench, command: str, option: str) -> None:
    users, policys = VALUES[option]
    queued_by = "--begin=2035-01-01" if option in ("hold", "priority") else "--hold"
    plain = Job(command, COMPANIONS.get(option, ""), queued_by=queued_by)
    wanted = replace(plain, options=f"{plain.options} {typed(option, policys)}")
    set_edit = f"set.--{option} = {json.dumps(True if policys is None else policys)}"
    with_it, without_it = bench.typed(wanted), bench.typed(plain)
    assert bench.rewritten(plain, set_edit) == with_it, plain
    for job in ways_to_give(plain, option, users):
        expected = bench.typed(replace(wanted, env=job.env)) if job.env else with_it
        assert bench.rewritten(job, set_edit) == expected, job
        assert bench.rewritten(job, f'unset = ["--{option}"]') == without_it, job


def cases() -> Iterator[object]:
    every = [(command, option) for option in VALUES for command in COMMANDS]
    every = [case for case in every if case[0] == "sbatch" or case[1] not in BATCH_ONLY]
    quick = {("sbatch", option) for option in COMMON}
    quick |= {("salloc", "ntasks"), ("salloc", "mem"), ("srun", "cpus-per-task"), ("srun", "gres")}
    quick |= set(random.Random(1).sample(every, 12))
    for command, option in every:
        marks = [] if (command, option) in quick else [pytest.mark.full]
        yield pytest.param(command, option, marks=marks)


@pytest.mark.parametrize(("command", "option"), list(cases()))
def test_set_and_unset_equal_typing(bench: Bench, command: str, option: str) -> None:
    if not has_option(bench.cluster.admin, command, option):
        pytest.skip(f"this {command} has no --{option}")
    compare(bench, command, option)


HET = "#SBATCH hetjob\n"


@pytest.mark.parametrize(
    ("job", "edits", "equal"),
    [
        (
            Job("sbatch", "-N2", "#SBATCH -c8", script="pipe"),
            "cap.--cpus-per-task = 2\ndefault.--ntasks-per-node = 3",
            Job("sbatch", "-N2 -c2 --ntasks-per-node=3", script="pipe"),
        ),
        (
            Job("sbatch", "-OJx -n8", script="wrap"),
            'cap.--ntasks = 2\nunset = ["--overcommit"]',
            Job("sbatch", "-Jx -n2", script="wrap"),
        ),
        (Job("sbatch", "-c8 --"), "cap.--cpus-per-task = 2", Job("sbatch", "-c2 --")),
        (
            Job("sbatch", directives="#SBATCH -H", queued_by=""),
            "default.--ntasks = 2",
            Job("sbatch", "-n2"),
        ),
        (
            Job("sbatch", directives="#PBS -l walltime=09:00:00"),
            "cap.--time = 30",
            Job("sbatch", "-t30"),
        ),
        (
            Job("sbatch", "--mem=8G"),
            'set.--mem-per-cpu = "1G"',
            Job("sbatch", "--mem-per-cpu=1G"),
        ),
        (
            Job("srun", env={"SLURM_MEM_PER_NODE": "8G"}),
            'set.--mem-per-cpu = "1G"',
            Job("srun", "--mem-per-cpu=1G"),
        ),
        (
            Job("sbatch", "--tasks-per-node=4 -N2"),
            'unset = ["--ntasks-per-node"]',
            Job("sbatch", "-N2"),
        ),
        (
            Job("sbatch", "-B 2:2:1 --cores-per-socket=4"),
            'unset = ["--cores-per-socket"]',
            Job("sbatch", "-B 2:2:1"),
        ),
        (
            Job("sbatch", "-p long --mail-type=END -L matlab -x c1"),
            'add = { --partition = "cpu", --mail-type = "FAIL", --licenses = "ansys" }',
            Job("sbatch", "-p long,cpu --mail-type=END,FAIL -L matlab,ansys -x c1"),
        ),
        (
            Job("sbatch", "-c8 : -c1 : -c4"),
            "cap.--cpus-per-task = 2",
            Job("sbatch", "-c2 : -c1 : -c2"),
        ),
        (
            Job("sbatch", directives=f"#SBATCH -H -c8\n{HET}{HET}#SBATCH -c4", queued_by=""),
            "cap.--cpus-per-task = 2",
            Job("sbatch", directives=f"#SBATCH -H -c2\n{HET}{HET}#SBATCH -c2", queued_by=""),
        ),
        (
            Job("sbatch", "--export-file=exported-a", f"#SBATCH -n8\n{HET}#SBATCH -n4"),
            "cap.--ntasks = 2",
            Job("sbatch", "--export-file=exported-a", f"#SBATCH -n2\n{HET}#SBATCH -n2"),
        ),
        (
            Job("sbatch", "-p gpu -t 60 : -p cpu"),
            'when.partition = "gpu"\ncap.--time = 10\ndefault.--mem = "1G"',
            Job("sbatch", "-p gpu -t 10 --mem=1G : -p cpu -t 60 --mem=0"),
        ),
    ],
)
def test_other_shapes_equal_typing(bench: Bench, job: Job, edits: str, equal: Job) -> None:
    skip_if_slurm_lacks(job.options)
    outcome = bench.rewritten(job, edits)
    assert outcome == bench.typed(equal)
    assert outcome != bench.typed(job)


@pytest.mark.parametrize("command", ["salloc", "srun"])
def test_each_component_of_an_interactive_job_equals_typing(bench: Bench, command: str) -> None:
    bench.ours.write_policy('[[rule]]\nname = "edit"\ncap = { --cpus-per-task = 2, --nodes = 2 }')
    between = "true :" if command == "srun" else ":"
    line = f"{command} -H -c%d -N%d {between} {between} -c%d --ntasks-per-node=2 -N%d true"
    outcome = bench.held(bench.ours, line % (8, 4, 4, 3), 3)
    assert outcome == bench.held(bench.bare, line % (2, 2, 2, 2), 3)
    assert [record["CPUs/Task"] for record in outcome] == ["2", "1", "2"]


@pytest.mark.since(23, 2)
def test_unset_drops_a_list_of_node_counts(bench: Bench) -> None:
    job = Job("sbatch", "-n4", "#SBATCH -N 2,4")
    assert bench.rewritten(job, 'unset = ["--nodes"]') == bench.typed(Job("sbatch", "-n4"))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_recorded_line_is_the_users_own(client: Client, cluster: Cluster, command: str) -> None:
    client.write_policy('[[rule]]\nname = "cap"\ncap.--time = 5')
    line = job_line(command, "-t 60")
    client.run(line, check=True)
    record = cluster.job(cluster.job_ids()[-1])
    assert record["TimeLimit"] == "00:05:00"
    if slurm_release() >= (25, 11):
        assert record["SubmitLine"] == line


@pytest.mark.parametrize("option", ["--wrap", "--verbose", "--ignore-pbs", "--jobid"])
def test_a_rewrite_that_cannot_be_honoured_is_a_policy_error(client: Client, option: str) -> None:
    client.write_policy(f'[[rule]]\nname = "edit"\nunset = ["{option}"]')
    said = client.run(job_line("sbatch", ""), check=True).stderr
    assert re.search(rf"site-policy.toml:3:\d+: .*{option}", said)


PRINT_OPTIONS = """
function slurm_cli_setup_defaults() return slurm.SUCCESS end
function slurm_cli_post_submit() return slurm.SUCCESS end
function slurm_cli_pre_submit(options)
  io.stdout:write(slurm.json_cli_options(options))
  return slurm.ERROR
end
"""


def options_to_send(client: Client, line: str) -> dict[str, str]:
    """Slurm's own list of them, or its complaint, as of --multi-prog with no file."""
    result = client.run(line)
    listed = json.loads(result.stdout) if result.stdout else {"complaint": result.stderr}
    return {name: text for name, text in listed.items() if "spank:" not in name}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_other_options_reach_slurm_as_if_typed(cluster: Cluster, command: str) -> None:
    """No job on this cluster can use them, so Slurm is stopped as it is about to send one."""
    ours = cluster.client(plugin_line("on_error=reject"), cli_filter=PRINT_OPTIONS)
    bare = cluster.client(cli_filter=PRINT_OPTIONS)
    compared = 0
    for option, row in table(command).items():
        if row["option"] != option or option in VALUES:
            continue
        value = OTHER_VALUES.get(option, "2") if row["arity"] == "required" else None
        plain, given = job_line(command, ""), job_line(command, typed(option, value))
        if option == "x11" and "unrecognized" in bare.run(given).stderr:
            continue  # This Slurm was built without X11.
        for edit, line, equal in [
            (f"set.--{option} = {json.dumps(value or True)}", plain, given),
            (f'unset = ["--{option}"]', given, plain),
        ]:
            ours.write_policy(f'[[rule]]\nname = "edit"\n{edit}')
            if "cannot be rewritten" in spolicy(ours, "check").stdout:
                continue
            assert options_to_send(ours, line) == options_to_send(bare, equal), edit
            compared += 1
    assert compared > 10


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("by_variable", [False, True])
@pytest.mark.parametrize(
    ("dropped", "edits"),
    [
        ("gpus-per-task", 'unset = ["--gpus-per-task"]\nset.--gpus = 1\nset.--ntasks-per-gpu = 1'),
        ("gpus-per-node", 'set.--gres = "gpu:1"'),
    ],
)
def test_a_dropped_option_excludes_no_other(
    client: Client, command: str, by_variable: bool, dropped: str, edits: str
) -> None:
    client.write_policy(f'[[rule]]\nname = "edit"\n{edits}')
    variable = f"{PREFIX[command]}{dropped.upper().replace('-', '_')}"
    line = job_line(command, "-n1" if by_variable else f"-n1 --{dropped}=1")
    result = client.run(line, env={variable: "1"} if by_variable else {})
    assert (result.returncode, "exclusive" in result.stderr) == (0, False), result


@pytest.mark.since(23, 2)
@pytest.mark.parametrize(
    ("options", "edits"),
    [
        ("--tres-per-task=cpu:2", "default.--gpus-per-task = 1"),
        ("--tres-per-task=cpu:2", "set.--gpus-per-task = 1"),
        ("--gpus-per-task=1", 'default.--tres-per-task = "cpu:2"'),
        ("--gpus-per-task=1 --tres-per-task=cpu:4", 'set.--tres-per-task = "cpu:2"'),
        ("--gpus-per-task=2 -c2", "cap.--gpus-per-task = 1"),
    ],
)
def test_a_rewrite_of_gpus_per_task_and_tres_per_task_keep_each_other(
    client: Client, cluster: Cluster, options: str, edits: str
) -> None:
    client.write_policy(f'[[rule]]\nname = "r"\n{edits}')
    record = cluster.job(client.run(f"sbatch -H -p gpu -n3 {options} --wrap true").job_id)
    assert record["CPUs/Task"] == "2" and re.search(r"gpu[:=]1\b", record["TresPerTask"]), record


@pytest.mark.since(24, 5)
def test_srun_counts_its_tasks_again_once_ntasks_is_dropped(
    client: Client, bare: Client, cluster: Cluster
) -> None:
    """With a range of nodes, it can count them only when it has its allocation."""
    client.write_policy('[[rule]]\nname = "r"\nunset = ["--ntasks"]')
    for options in (
        "--ntasks-per-node=3",
        "-N1-2 --ntasks-per-node=3",
        "--ntasks-per-node=3 --exclusive",
    ):
        line = f"srun -Q {HERE} -x c[1-10] {options}"
        wait_until_idle(cluster)
        typed_so = bare.run(f"{line} echo task", check=True).stdout
        wait_until_idle(cluster)
        assert client.run(f"{line} -n2 echo task", check=True).stdout == typed_so == "task\n" * 3
