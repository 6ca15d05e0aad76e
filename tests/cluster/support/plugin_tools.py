"""What the plugin's tests share."""

import re
import shlex

import pytest
from harness import HOST, Client, Cluster, Result, slurm_release, wait_for

COMMANDS = ["sbatch", "salloc", "srun"]

SCRIPT = "#!/bin/sh\ntrue\n"

# While the real node is still completing one job, Slurm would send the next to a node on paper.
HERE = f"--nodelist={HOST}"

PREFIX = {"sbatch": "SBATCH_", "salloc": "SALLOC_", "srun": "SLURM_"}

NEEDS_TIME = """
[[rule]]
name = "needs-time"
require.--time = true
"""


def skip_if_slurm_lacks(options: str) -> None:
    if "--export-file" in options and slurm_release() == (23, 11):
        pytest.skip("Slurm 23.11 has no --export-file")


def job_line(command: str, options: str, program: str = "true") -> str:
    """A batch job is held; the other two run their program."""
    if command == "sbatch":
        return f"sbatch -H {options} --wrap {shlex.quote(program)}"
    return f"{command} {options} {HERE} sh -c {shlex.quote(program)}"


def wait_until_idle(cluster: Cluster) -> None:
    """For a job that cannot take HERE, or must not be told to wait."""
    wait_for(lambda: not cluster.admin.run("squeue -h -t R,CG").stdout, "an idle cluster")


def rules_named(result: Result) -> list[str]:
    """The rules that a command's messages name, in order."""
    return re.findall(r"^\w+: (?:error|warning): .* \[([\w-]+)\]$", result.stderr, re.MULTILINE)


def refused_by(result: Result) -> list[str]:
    """The rules that refused a job. A failure for any other reason fails the test."""
    assert (result.returncode != 0) == ("with site policy" in result.stderr), result
    return rules_named(result) if result.returncode else []


def variables(printed: str) -> dict[str, str]:
    """Reads the output of `env`."""
    return dict(line.split("=", 1) for line in printed.splitlines() if "=" in line)


def script_of(client: Client, job_id: int) -> str:
    return client.run(f"scontrol write batch_script {job_id} -", check=True).stdout


def without_note(result: Result) -> Result:
    """What is left of a refusal by Slurm when the plugin's explanation is taken off its end."""
    stderr = re.split(r"^(?:sbatch|salloc|srun): note: ", result.stderr, flags=re.MULTILINE)[0]
    return Result(result.returncode, result.stdout, stderr)
