"""The plugin refuses what breaks the policy, and leaves every other job as it was."""

import os
import pty
import re
import subprocess

import pytest
from harness import USER, Client, Cluster, plugin_line, slurm_release
from support.plugin_tools import (
    COMMANDS,
    HERE,
    NEEDS_TIME,
    PREFIX,
    SCRIPT,
    job_line,
    refused_by,
    script_of,
    wait_until_idle,
    without_note,
)

TIME_AND_QOS = """
[site]
help_url = "https://hpc.example.org/policy"

[[rule]]
name = "time-and-qos"
require.--time = true
require.--qos = true
"""

GPU_PARTITION = """
[[rule]]
name = "gpu-partition"
when.partition = "gpu"
require.gpus_per_node = { min = 1, max = 4 }
"""

WARNS = NEEDS_TIME + 'level = "warn"\n'


def test_refuses_for_the_qos_alone(client: Client) -> None:
    client.write_policy(TIME_AND_QOS)
    client.write("job.sh", SCRIPT)
    result = client.run("sbatch -n 4 -t 20:0:0 --mem 2g job.sh")
    assert refused_by(result) == ["time-and-qos"]
    assert "--qos is required" in result.stderr
    assert "--time" not in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("mode", ["required", "optional"])
def test_lists_every_problem_in_one_message(cluster: Cluster, command: str, mode: str) -> None:
    client = cluster.client(plugin_line(mode=mode), policy=TIME_AND_QOS)
    result = client.run(job_line(command, ""), user=USER)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{command}: error: --time is required" in result.stderr
    assert f"{command}: error: --qos is required" in result.stderr
    assert result.stderr.endswith("https://hpc.example.org/policy\n")


@pytest.mark.parametrize(
    ("line", "script", "counts"),
    [
        ("sbatch -H -t5 job.sh", "", True),
        ("sbatch -Ht 5 job.sh", "", True),
        ("env SBATCH_TIMELIMIT=5 sbatch -H job.sh", "", True),
        ("sbatch -H job.sh", "#SBATCH --time=5", True),
        ("sbatch -H job.sh", "#SBATCH --time\n#SBATCH 5", True),
        ("sbatch -H job.sh", "true\n#PBS -l walltime=00:05:00", True),
        ("sbatch -H job.sh --time=5", "", False),
        ("sbatch -H --comment --time=5 job.sh", "", False),
        ("sbatch -H job.sh", "true\n#SBATCH --time=5", False),
        ("sbatch -H job.sh", "##SBATCH --time=5", False),
        ("env SALLOC_TIMELIMIT=5 sbatch -H job.sh", "", False),
        ("srun true --time=5", "", False),
        ("salloc true --time=5", "", False),
    ],
)
def test_time_counts_where_slurm_takes_it(
    client: Client, cluster: Cluster, line: str, script: str, counts: bool
) -> None:
    client.write_policy(NEEDS_TIME)
    client.write("job.sh", f"#!/bin/sh\n{script}\ntrue\n")
    result = client.run(line)
    assert refused_by(result) == ([] if counts else ["needs-time"])
    if counts:
        assert cluster.job(result.job_id)["TimeLimit"] == "00:05:00"


def gpu_spellings(count: str) -> list[str]:
    """`count` is such as "2" or "a100:2"."""
    spellings = [
        f"--gres=gpu:{count}",
        f"-N1 -G {count}",
        f"--gpus-per-node={count}",
        f"-N1 -n1 --gpus-per-task={count}",
        f"--sockets-per-node=1 --gpus-per-socket={count}",
    ]
    if slurm_release() >= (23, 11):
        spellings.append(f"-N1 -n1 --tres-per-task=gres/gpu:{count}")
    return spellings


@pytest.mark.parametrize("command", COMMANDS)
def test_gpu_partition_needs_one_to_four_gpus(client: Client, command: str) -> None:
    client.write_policy(GPU_PARTITION)
    for options in ["", "--gres=gpu:0", "--gres=none", *gpu_spellings("5")]:
        result = client.run(job_line(command, f"-p gpu {options}"))
        assert refused_by(result) == ["gpu-partition"], options
    for options in ["-p cpu", *(f"-p gpu {each}" for each in gpu_spellings("2"))]:
        assert refused_by(client.run(job_line(command, options))) == [], options


@pytest.mark.parametrize("command", COMMANDS)
def test_gpu_partition_is_known_in_every_spelling(client: Client, command: str) -> None:
    client.write_policy(GPU_PARTITION)
    for options in ["-pgpu", "--part gpu", "-p cpu,gpu", "-p cpu -p gpu"]:
        assert refused_by(client.run(job_line(command, options))) == ["gpu-partition"], options
    from_variable = client.run(job_line(command, ""), env={f"{PREFIX[command]}PARTITION": "gpu"})
    assert refused_by(from_variable) == ["gpu-partition"]
    client.write_policy(GPU_PARTITION.replace('"gpu"', '"cpu"'))
    assert refused_by(client.run(job_line(command, ""))) == ["gpu-partition"]


@pytest.mark.parametrize("command", COMMANDS)
def test_gpus_must_name_a_type(client: Client, command: str) -> None:
    client.write_policy('[[rule]]\nname = "typed"\nforbid.untyped_gpus = true')
    for options in ["--gres=gpu", *gpu_spellings("2")]:
        assert refused_by(client.run(job_line(command, options))) == ["typed"], options
    for options in ["--gres=gpu:a100", *gpu_spellings("a100:2")]:
        assert refused_by(client.run(job_line(command, options))) == [], options


def test_a_refused_job_leaves_no_record_and_uses_no_id(client: Client, cluster: Cluster) -> None:
    client.write_policy(NEEDS_TIME)
    first = client.run(job_line("sbatch", "-t 5")).job_id
    for command in COMMANDS:
        assert refused_by(client.run(job_line(command, ""))) == ["needs-time"]
    assert cluster.job_ids()[-1] == first
    assert client.run(job_line("sbatch", "-t 5")).job_id == first + 1


@pytest.mark.parametrize("command", COMMANDS)
def test_a_later_component_is_judged_on_its_own(client: Client, command: str) -> None:
    client.write_policy(GPU_PARTITION)
    assert refused_by(client.run(job_line(command, "-p cpu : -p gpu"))) == ["gpu-partition"]


@pytest.mark.parametrize(
    "line",
    [
        "sbatch -H -t5 --wrap true",
        "sbatch -H -t5 --parsable --wrap true",
        "sbatch -H -t5 -N2 -n1 --wrap true",
        "sbatch -H -t5 : -n2 --wrap true",
        "salloc -t5 echo hello",
        "srun -t5 echo hello",
        "sbatch --version",
        "sbatch --usage",
    ],
)
def test_an_accepted_line_prints_what_it_would_without_the_plugin(
    client: Client, bare: Client, cluster: Cluster, line: str
) -> None:
    def printed(host: Client) -> str:
        wait_until_idle(cluster)
        # Whether salloc hears of the end of its allocation before it exits is a race.
        said = re.sub(
            r"salloc: Job allocation \d+ has been revoked.\\n", "", repr(host.run(line, check=True))
        )
        return re.sub(r"\d+", "N", said)

    client.write_policy(NEEDS_TIME)
    assert printed(client) == printed(bare)


@pytest.mark.parametrize(
    "shell",
    [
        "sbatch -H job.sh",
        "sbatch -H < job.sh",
        "cat job.sh | sbatch -H",
        "cat job.sh | sbatch -H /dev/stdin",
        "sbatch -H /dev/stdin < job.sh",
        "sbatch -H <(cat job.sh)",
        "mkfifo fifo; cat job.sh > fifo & sbatch -H fifo",
        "{ echo skipped; cat job.sh; } > both; { read -r _; sbatch -H; } < both",
    ],
)
def test_the_script_is_read_and_arrives_byte_for_byte(client: Client, shell: str) -> None:
    client.write_policy(NEEDS_TIME)
    body = "# caf\u00e9 \t%s\n" * 20000 + "echo no newline at the end"
    client.write("job.sh", f"#!/bin/sh\n{body}")
    assert refused_by(client.run(["bash", "-c", shell])) == ["needs-time"]
    client.write("job.sh", f"#!/bin/sh\n#SBATCH -t 5\n{body}")
    job_id = client.run(["bash", "-c", f"rm -f fifo; {shell}"]).job_id
    assert script_of(client, job_id) == f"#!/bin/sh\n#SBATCH -t 5\n{body}"


def test_an_accepted_job_runs_and_its_steps_are_not_judged(
    client: Client, cluster: Cluster
) -> None:
    client.write_policy(NEEDS_TIME)
    script = "#!/bin/sh\nsrun echo step\nid=$SLURM_JOB_ID\nunset SLURM_JOB_ID SLURM_JOBID\n"
    script += 'srun --jobid="$id" echo by id\n'
    assert cluster.output(client.run(f"sbatch -t 5 {HERE}", input=script).job_id) == "step\nby id\n"


@pytest.mark.parametrize(
    "line",
    [
        "sbatch --no-such-option job.sh",
        "sbatch --time=soon job.sh",
        "sbatch --mem=1G --mem-per-cpu=1G job.sh",
        "sbatch --m job.sh",
        "sbatch -N",
        "sbatch missing.sh",
        "sbatch .",
        "sbatch",
        "sbatch --wrap true job.sh",
        "sbatch bad-directive.sh",
        "sbatch bad-second.sh",
        "sbatch no-shebang.sh",
        "sbatch dos.sh",
        "sbatch -n1 : --mem=lots job.sh",
        "salloc --mem=lots true",
        "salloc -n1 : --mem=lots true",
        "salloc -n1 : -N 3-2 true",
        "srun",
        "srun -n1 true : --no-such-option true",
        "srun -n1 : -N 3-2 true",
    ],
)
def test_what_slurm_refuses_gets_slurms_own_message(cluster: Cluster, line: str) -> None:
    policy = NEEDS_TIME + '[[rule]]\nname = "comment"\ndefault.--comment = "x"'
    client = cluster.client(plugin_line("on_error=reject"), policy=policy)
    client.write("job.sh", SCRIPT)
    client.write("bad-directive.sh", "#!/bin/sh\n#SBATCH --nodes=many\n")
    client.write("bad-second.sh", "#!/bin/sh\n#SBATCH -n1\n#SBATCH hetjob\n#SBATCH --mem=lots\n")
    client.write("no-shebang.sh", "true\n")
    client.write("dos.sh", "#!/bin/sh\r\ntrue\r\n")
    theirs = cluster.admin.run(line, cwd=client.work)
    assert theirs.returncode != 0
    assert without_note(client.run(line)) == theirs


@pytest.mark.parametrize("option", ["--help", "--usage", "--version", "--site-rules", "--bad"])
def test_some_lines_never_wait_for_input(client: Client, option: str) -> None:
    with client.start(["sbatch", option], stdin=subprocess.PIPE) as process:
        assert (process.wait(20) == 0) == (option != "--bad")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_refusal_honours_slurm_exit_error(client: Client, command: str) -> None:
    client.write_policy(NEEDS_TIME)
    assert client.run(job_line(command, ""), env={"SLURM_EXIT_ERROR": "42"}).returncode == 42


def test_a_renamed_command_is_still_judged(client: Client) -> None:
    client.write_policy(NEEDS_TIME)
    renamed = ["bash", "-c", "exec -a sbatch.real sbatch --wrap true"]
    assert refused_by(client.run(renamed)) == ["needs-time"]


@pytest.mark.parametrize(
    ("notices", "shell", "shown"),
    [
        ("auto", "", True),
        ("auto", "2>&1", False),
        ("auto", "--quiet", False),
        ("always", "2>&1", True),
        ("never", "", False),
    ],
)
def test_warnings_stay_out_of_a_tools_way(
    client: Client, notices: str, shell: str, shown: bool
) -> None:
    client.write_policy(f'site.notices = "{notices}"\n{WARNS}')
    result = client.run(["sh", "-c", f"sbatch -H --wrap true {shell}"], check=True)
    assert ("[needs-time]" in result.stdout + result.stderr) == shown


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_a_terminal(client: Client, env: dict[str, str], coloured: bool) -> None:
    client.write_policy(WARNS)
    screen, terminal = pty.openpty()
    client.run(job_line("sbatch", ""), env=env, stdout=terminal, stderr=terminal, check=True)
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert b"needs-time" in shown
    assert (b"\x1b[" in shown) == coloured
