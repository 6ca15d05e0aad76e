"""Runs one input through one interface of the product, and gives what that costs."""

import os
import random
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Container
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness import HOST, USER, Client, Cluster, built, plugin_line, wait_for
from support.gated import gated_cluster
from support.installed import installed_prefix
from support.known_cluster import CAN_RUN

from .contenders import HERE
from .scaling_inputs import DROPPED, NODES_IN_PARTITION, Input, site_conf

_CONF = ["SelectTypeParameters=CR_Core_Memory", "ResumeTimeout=30000"]
_TIMING = """
local function timed(gate)
  return function(...)
    local started = os.clock()
    local verdict = gate(...)
    local samples = io.open("SAMPLES", "a")
    samples:write(os.clock() - started, "\\n")
    samples:close()
    return verdict
  end
end
slurm_job_submit, slurm_job_modify = timed(site_policy.submit), timed(site_policy.modify)
"""
_FILTER = """
function slurm_job_submit(job)
  if job.time_limit ~= slurm.NO_VAL and job.time_limit > 1440 then return slurm.ERROR end
  return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""
# What each component adds, to break some rules or to fit no node.
AGAINST_RULES, AGAINST_NODES = "-t 22-0 --mem=520G", "-c 100"


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    mebibytes: float
    milliseconds_of_slurm: float = 0


class Sites(ExitStack):
    """Starts each cluster when the first case needs it."""

    def __init__(self, rounds: int) -> None:
        super().__init__()
        self.rounds = rounds
        self._clusters: dict[tuple[int, int, bool], Cluster] = {}

    def cluster(self, given: Input, gated: bool = False) -> Cluster:
        key = (given.nodes, given.queue, gated)
        if key not in self._clusters:
            conf = [*_CONF, *site_conf(given.nodes)]
            if gated:
                cluster = gated_cluster(own_lua=_TIMING, conf=conf)
                script = cluster.server.etc / "job_submit.lua"
                script.write_text(
                    script.read_text().replace("SAMPLES", f"{cluster.folder}/samples")
                )
            else:
                cluster = Cluster(conf=conf, slurmd=key == (Input.nodes, 0, False))
            self._clusters[key] = self.enter_context(cluster)
            snapshot = [built("spolicy"), "snapshot", "--to", cluster.folder / "snapshot"]
            cluster.server.run(snapshot, check=True)
            if given.queue:
                _fill_queue(cluster, given)
        return self._clusters[key]

    def login(self, given: Input, more_rules: str = "") -> Client:
        """Its slurm.conf is as short at every site, since Slurm's time for that is not ours."""
        cluster = self.cluster(given)
        client = cluster.client(plugin_line("on_error=reject"))
        large = set(site_conf(given.nodes))
        lines = client.slurm_conf.read_text().splitlines()
        client.slurm_conf.write_text("".join(f"{line}\n" for line in lines if line not in large))
        _write_policy(cluster, client, given, more_rules)
        client.write("job.sh", given.script)
        client.env |= given.env
        return client

    def cost(self, client: Client, words: list[str], ends: Container[int], says: str = "") -> Cost:
        """The least CPU time of some runs, since a busy machine only ever adds to it."""
        costs = []
        for _ in range(self.rounds):
            # A child of Python's would start from Python's own peak.
            timed = ["/usr/bin/time", "-f", "\n%M", *words]
            with client.start(timed, stderr=subprocess.STDOUT) as process:
                assert process.stdout
                output = process.stdout.read().decode()
                _, status, usage = os.wait4(process.pid, 0)
            assert os.waitstatus_to_exitcode(status) in ends and says in output, output[-2000:]
            seconds = usage.ru_utime + usage.ru_stime
            costs.append(Cost(seconds * 1000, int(output.split()[-1]) / 1024))
            if seconds > 1:
                break
        return min(costs, key=lambda each: each.milliseconds)

    def beside_slurm(
        self, client: Client, words: list[str], ends: Container[int], says: str = ""
    ) -> Cost:
        """Slurm's own time grows with the square of the number of variables."""
        cost = self.cost(client, words, ends, says)
        client.write_plugstack()
        if words[0] == "sbatch":
            client.env = {name: text for name, text in client.env.items() if DROPPED not in name}
        return replace(cost, milliseconds_of_slurm=self.cost(client, words, ends).milliseconds)


Interface = Callable[[Sites, Input], Cost]


def _write_policy(cluster: Cluster, client: Client, given: Input, more_rules: str) -> None:
    policy = f'site.snapshot = "{cluster.folder}/snapshot"\n{given.policy}{more_rules}'
    for name, text in {"site-policy.toml": policy, **given.files}.items():
        # Both gates wait for a file that has only just been written.
        os.utime(client.write_etc(name, text), (0, 0))


def _fill_queue(cluster: Cluster, given: Input) -> None:
    """The nodes have no slurmd, so the first jobs hold them and the others wait."""
    draw = random.Random(1)
    lines = (
        f"65534 p{draw.randrange(given.nodes // NODES_IN_PARTITION)} {draw.randrange(10, 20000)} "
        f"{draw.choice([64, 256, 512])} {f'afterok:{number}' if number % 10 == 9 else '-'}\n"
        for number in range(given.queue)
    )
    program = cluster.folder / "fill_queue"
    subprocess.run(["cc", HERE / "fill_queue.c", "-o", program, "-lslurm"], check=True)
    cluster.admin.run([program], input="".join(lines), check=True, timeout=600)
    wait_for(lambda: "None" not in cluster.admin.run("squeue -h -t PD -o %r").stdout, "reasons")


def _sbatch(given: Input, more: str = "-H") -> list[str]:
    components = " : ".join(f"{each} {more}" for each in given.components)
    return shlex.split(f"sbatch {components} job.sh")


def accepted(sites: Sites, given: Input) -> Cost:
    return sites.beside_slurm(sites.login(given, CAN_RUN), _sbatch(given), [0])


def refused(sites: Sites, given: Input) -> Cost:
    return sites.cost(sites.login(given), _sbatch(given, AGAINST_RULES), [1], "with site policy")


def cannot_run(sites: Sites, given: Input) -> Cost:
    words = _sbatch(given, AGAINST_NODES)
    return sites.cost(sites.login(given, CAN_RUN), words, [1], "[would-never-start]")


def explained(sites: Sites, given: Input, mistake: str = AGAINST_NODES) -> Cost:
    return sites.beside_slurm(sites.login(given), _sbatch(given, mistake), [1], "sbatch: note: ")


def site_check(sites: Sites, given: Input) -> Cost:
    words = _sbatch(given, f"--site-check {AGAINST_NODES}")
    return sites.cost(sites.login(given), words, [0], "cannot run on this cluster")


def step(sites: Sites, given: Input) -> Cost:
    cluster, client = sites.cluster(given), sites.login(given)
    job = cluster.admin.run(f"sbatch -w {HOST} --mem=1G --wrap 'sleep 1d'").job_id
    wait_for(lambda: cluster.job(job)["JobState"] == "RUNNING", "a job")
    client.env["SLURM_JOB_ID"] = str(job)
    cost = sites.beside_slurm(client, ["srun", "true"], [0])
    cluster.admin.run(f"scancel {job}")
    return cost


def _in_gate(sites: Sites, given: Input, request: Callable[[Client], Callable[[], None]]) -> Cost:
    """The time in slurmctld's locks, and the peak of a slurmctld that has only just started."""
    cluster = sites.cluster(given, gated=True)
    cluster.stop_controller()
    shutil.rmtree(cluster.folder / "state")
    _write_policy(cluster, cluster.server, given, CAN_RUN)
    cluster.start_controller()
    client = cluster.client()
    client.write("job.sh", given.script)
    client.env |= given.env
    send = request(client)
    samples = cluster.folder / "samples"
    seconds = []
    for _ in range(sites.rounds + 1):  # The first one loads the policy.
        samples.unlink(missing_ok=True)
        send()
        seconds.append(sum(map(float, samples.read_text().split())))
    status = Path(f"/proc/{cluster.controller.pid}/status").read_text()
    return Cost(min(seconds) * 1000, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024)


def gate(sites: Sites, given: Input, mistake: str = "") -> Cost:
    def submit(client: Client) -> None:
        result = client.run(_sbatch(given, f"-H {mistake}"), user=USER)
        assert "with site policy" in result.stderr if mistake else result.job_id, result

    return _in_gate(sites, given, lambda client: partial(submit, client))


def update(sites: Sites, given: Input) -> Cost:
    def lower_time(client: Client) -> Callable[[], None]:
        job = client.run(_sbatch(given), user=USER).job_id
        words = (f"scontrol update JobId={job} TimeLimit={minutes}" for minutes in range(59, 0, -1))
        return lambda: client.run(next(words), user=USER, check=True)

    return _in_gate(sites, given, lower_time)


def spolicy(words: str, *statuses: int) -> Interface:
    """In `words`, SBATCH stands for the job's command line."""

    def run(sites: Sites, given: Input) -> Cost:
        client = sites.login(given)
        client.write("history", given.history)
        client.write("job_submit.lua", _FILTER)
        client.write_etc("new.toml", client.policy.read_text() + "\n")
        program = built("spolicy")
        if words.startswith(("enable", "disable")):
            program = installed_prefix() / "bin/spolicy"
            client.write_plugstack()
            if words.startswith("disable"):
                client.run([program, "enable"], check=True)
        line = words.replace("SBATCH", shlex.join(_sbatch(given, AGAINST_RULES)))
        return sites.cost(client, [str(program), *shlex.split(line)], statuses or (0,))

    return run
