"""What tests/demo shows: the product, installed in a temporary folder, on a private cluster."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import USER, Client, Cluster, Result, wait_for
from harness.build import BUILD, public_folder

POLICY = Path(__file__).with_name("site-policy.toml").read_text()
JOB = """\
#!/bin/sh
#SBATCH --partition=gpu
#SBATCH -t 3-0
echo "Job $SLURM_JOB_ID ran for project $SITE_PROJECT."
"""


@contextlib.contextmanager
def demo_cluster() -> Iterator[Cluster]:
    prefix = public_folder("spolicy-demo-")
    try:
        subprocess.check_output(["cmake", "--install", BUILD, "--prefix", prefix], umask=0o022)
        shim = (prefix / "share/spank-site-policy/job_submit.lua").read_text()
        with Cluster(
            conf=["JobSubmitPlugins=lua"],
            plugstack=[f"required {prefix}/lib/slurm/site_policy.so"],
            files={"site-policy.toml": POLICY, "job_submit.lua": shim},
        ) as cluster:
            cluster.server.env["PATH"] = f"{prefix}/bin:{cluster.server.env['PATH']}"
            cluster.server.write("job.sh", JOB)
            yield cluster
    finally:
        shutil.rmtree(prefix)


def say(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n{text}")


def show(client: Client, line: str, refused: bool = False) -> Result:
    print(f"$ {line}")
    result = client.run(["sh", "-c", line], user=USER)
    print(result.stderr + result.stdout, end="", flush=True)
    if (result.returncode != 0) != refused:
        sys.exit(f"demo: that should have {'failed' if refused else 'worked'}")
    return result


def tour(cluster: Cluster) -> None:
    login = cluster.server
    say("The whole policy is one file beside slurm.conf.")
    show(login, f"cat {login.policy}")
    say("The administrator runs its test cases, with no cluster.")
    show(login, f"spolicy check {login.policy}")
    say("Users find the site's options in --help.")
    show(login, "sbatch --help | grep -e --site-")
    say("A job that breaks the policy is refused, with every problem and its fix.")
    show(login, "cat job.sh")
    show(login, "sbatch job.sh", refused=True)
    say("Mended, it runs, with the feature that the policy adds.")
    job_id = show(login, "sbatch -t 10 --gres=gpu:1 --site-project=ab1234 job.sh").job_id
    cluster.wait(job_id)
    show(login, f"cat slurm-{job_id}.out")
    show(login, f"scontrol show job {job_id} | grep -o 'Features=[^ ]*'")
    say("When Slurm itself refuses a job, the plugin says why. That needs no rule.")
    show(login, "sbatch -t 10 --mem=500G --wrap true", refused=True)
    say("A slurm.conf of one's own goes round the plugin, but not round the controller's gate.")
    show(login, f"SLURM_CONF={cluster.admin.slurm_conf} sbatch job.sh", refused=True)
    say("Nor does a change to a job that is already queued.")
    job_id = show(login, "sbatch --hold -t 10 --wrap true").job_id
    show(login, f"scontrol update job={job_id} partition=gpu", refused=True)
    say("Slurm accepts some jobs that can never start. Any user can ask why, and what to do.")
    job_id = show(login, "sbatch -p short -t 2:00:00 --wrap true").job_id
    wait_for(lambda: cluster.job(job_id)["Reason"] != "None", "Slurm's reason")
    mend = show(login, f"spolicy why {job_id}").stdout.splitlines()[1].strip()
    print(f"$ {mend}")
    # With no accounting, Slurm 26.05 now and then fails a change of partition with a stale errno.
    wait_for(lambda: login.run(["sh", "-c", mend], user=USER).returncode == 0, "the update", 10)
    cluster.wait(job_id)
    show(login, f"spolicy why {job_id}")

    say("To try it yourself: tests/demo --shell")


def shell(cluster: Cluster) -> None:
    login = cluster.server
    say("This shell is on a private cluster, which ends when you leave it.")
    print(
        "Edit $POLICY, which is live at once, and try:\n\n"
        "  sbatch job.sh\n  sbatch --site-check job.sh\n  sbatch --site-rules\n"
        "  spolicy why\n  spolicy check $POLICY\n  man site-policy.toml\n",
        flush=True,
    )
    kept = {name: os.environ[name] for name in ("TERM", "EDITOR") if name in os.environ}
    env = {**login.env, **kept, "POLICY": str(login.policy), "PS1": r"demo\$ "}
    subprocess.run(["bash", "--norc"], cwd=login.work, env=env, check=False)


for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, lambda received, _: sys.exit(128 + received))
with demo_cluster() as running:
    {"tour": tour, "shell": shell}[sys.argv[1]](running)
