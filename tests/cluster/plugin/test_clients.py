"""Real tools that call sbatch or srun and read what they print, with the plugin on."""

import re
import shutil
from pathlib import Path

import pytest
from harness import Client, Cluster, Result

pytestmark = pytest.mark.clients

PROGRAMS = Path(__file__).with_name("clients")

# The digits are there to be mistaken for a job id.
ACCEPTING = {
    "silent": "limit.nodes = { max = 100 }",
    "warns": 'require.--reservation = true\nlevel = "warn"\nmessage = "9001 days to go until 2099"',
    "rewrites": 'set.--licenses = "matlab:1"\nlevel = "warn"\nmessage = "9001 became 9002"',
}
REFUSAL = "Jobs need a project code"
REFUSING = f'require.--reservation = true\nmessage = "{REFUSAL}"'

SNAKEMAKE = f"snakemake --snakefile {PROGRAMS}/Snakefile --jobs 1"
# Each tool's command, and where it shows the id that it read.
TOOLS = {
    "snakemake-cluster": (f"{SNAKEMAKE} --cluster 'sbatch --parsable'", r"external jobid '(.*)'"),
    "snakemake-slurm": (f"{SNAKEMAKE} --slurm", r"with SLURM jobid (\S+)"),
    "submitit": (f"PYTHON {PROGRAMS}/with_submitit.py", r"submitted as (.*)"),
    "dask-jobqueue": (f"PYTHON {PROGRAMS}/with_dask.py", r"submitted as (.*)"),
    "parsl": (f"PYTHON {PROGRAMS}/with_parsl.py", r"submitted as (.*)"),
    "qsub": ("qsub job.sh", r"\A(.*)"),
}


def run_tool(client: Client, tool: str, rule: str) -> Result:
    client.write_policy(f'[[rule]]\nname = "the-rule"\n{rule}\n')
    client.write("job.sh", "#!/bin/sh\n#PBS -l walltime=5:00\necho ran in $SLURM_JOB_ID\n")
    dask = shutil.which("dask")
    assert dask, "tests/run --clients puts the Python libraries' environment on PATH"
    command = TOOLS[tool][0].replace("PYTHON", str(Path(dask).with_name("python")))
    # Snakemake polls more often under CI.
    return client.run(command, env={"USER": "root", "CI": "true"}, timeout=180)


@pytest.mark.parametrize("rule", ACCEPTING)
@pytest.mark.parametrize("tool", TOOLS)
def test_accepted_job_runs_and_its_id_is_read(
    client: Client, cluster: Cluster, tool: str, rule: str
) -> None:
    result = run_tool(client, tool, ACCEPTING[rule])
    assert result.returncode == 0, result.stderr
    job_id = cluster.job_ids()[-1]
    assert re.findall(TOOLS[tool][1], result.stdout + result.stderr) == [str(job_id)]
    assert f"ran in {job_id}\n" in (cluster.output(job_id) if tool == "qsub" else result.stdout)
    assert ("matlab" in cluster.job(job_id)["Licenses"]) == (rule == "rewrites")


@pytest.mark.parametrize("tool", TOOLS)
def test_refusal_reaches_the_user(client: Client, cluster: Cluster, tool: str) -> None:
    before = cluster.job_ids()
    result = run_tool(client, tool, REFUSING)
    assert result.returncode != 0
    assert f"{REFUSAL} [the-rule]" in result.stdout + result.stderr
    assert cluster.job_ids() == before


def test_mpirun_starts_a_step_that_no_rule_judges(client: Client, cluster: Cluster) -> None:
    client.write_policy('[[rule]]\nname = "sbatch-only"\nrequire.command = "sbatch"\n')
    launch = "mpirun.mpich -launcher slurm printenv SLURM_STEP_ID"
    assert cluster.output(client.run(["sbatch", "-n2", "--wrap", launch]).job_id) == "0\n0\n"
