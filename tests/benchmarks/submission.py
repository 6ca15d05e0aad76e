"""What 50 rules add to a good job: no plugin, this plugin, and the same rules as cli_filter.lua."""

import re
from pathlib import Path

from harness import Client, Cluster, built, plugin_line, wait_for

from .measure import Contender, Figure, peaks, report, times
from .rules import DEFAULTED, DEFAULTS, GOOD_JOB, as_lua, as_policy, rules

SUBMIT = "sbatch -H job.sh"


def make_clients(cluster: Cluster, with_defaults: bool, settings: str = "") -> dict[str, Client]:
    policy = settings + (DEFAULTS if with_defaults else "") + as_policy(rules())
    lua = f"{as_lua(rules())}local with_defaults = {str(with_defaults).lower()}\n"
    lua += Path(__file__).with_name("cli_filter.lua").read_text()
    clients = {
        "bare": cluster.client(),
        "plugin": cluster.client(plugin_line("on_error=reject"), policy=policy),
        "lua": cluster.client(cli_filter=lua),
    }
    for name, client in clients.items():
        leaves_out = with_defaults and name != "bare"
        client.write("job.sh", GOOD_JOB.format(defaulted="" if leaves_out else DEFAULTED))
    return clients


def make_snapshot_clients(cluster: Cluster) -> dict[str, Client]:
    """The job leaves its partition and its nodes to Slurm, so the rules need the snapshot."""
    clients = make_clients(cluster, False, 'site.snapshot = "snapshot"\n')
    for client in clients.values():
        script = (client.work / "job.sh").read_text()
        client.write("job.sh", re.sub(r"#SBATCH --(partition|nodes)=.*\n", "", script))
    clients["plugin"].run([built("spolicy"), "snapshot"], check=True)
    return clients


def check_same_work(cluster: Cluster, clients: dict[str, Client]) -> None:
    """Both filters name the same rules for a job that breaks each, and all three make one job."""
    for rule in rules():
        plugin, lua = (
            re.findall(
                r"\[([a-z-]+-\d+)\]", clients[name].run(f"sbatch -H {rule.broken_by} job.sh").stderr
            )
            for name in ("plugin", "lua")
        )
        assert rule.name in plugin and plugin == lua, (rule, plugin, lua)
    records = [cluster.job(client.run(SUBMIT).job_id) for client in clients.values()]
    assert {(job["TimeLimit"], job["Features"]) for job in records} == {("04:00:00", "el9")}, (
        records
    )


def report_ratios(title: str, ms: dict[str, Figure], most: float | None) -> None:
    print(f"\n{title}")
    ratio = ms["plugin"] / ms["bare"]
    report("no plugin, ms", f"{ms['bare']:.2f}")
    if most:
        report("this plugin", f"x{ratio:.3f}", f"x{most:.2f}", ratio.median <= most)
    else:
        report("this plugin", f"x{ratio:.3f}")
    report("cli_filter.lua", f"x{ms['lua'] / ms['bare']:.3f}")


def report_share(title: str, ms: dict[str, Figure]) -> None:
    report_ratios(title, ms, None)
    share = (ms["plugin"] - ms["bare"]) / (ms["lua"] - ms["bare"])
    report("added time, as a share of Lua's", f"{share:.2f}", "0.50", share.median <= 0.5)


def measure_job(cluster: Cluster, rounds: int, with_defaults: bool) -> None:
    clients = make_clients(cluster, with_defaults)
    check_same_work(cluster, clients)
    contenders = {name: Contender(client, SUBMIT) for name, client in clients.items()}
    ms, mib = times(contenders, rounds), peaks(contenders)
    title = "The same, with three defaults that apply"
    report_share(title if with_defaults else "An accepted job, 50 rules", ms)
    added = mib["plugin"] - mib["bare"]
    report("added peak memory, MiB", f"{added:.2f}", "2", added.median < 2)
    report("the same for Lua", f"{mib['lua'] - mib['bare']:.2f}")


def measure_step(rounds: int) -> None:
    """Each contender has its own cluster, since a step also loads the plugin on the node."""
    policy = {"site-policy.toml": as_policy(rules())}
    with Cluster() as without, Cluster(plugstack=[plugin_line()], files=policy) as with_plugin:
        contenders = {}
        for name, cluster in [("bare", without), ("plugin", with_plugin), ("lua", without)]:
            job_id = cluster.admin.run("sbatch -n 4 --wrap 'sleep 1d'").job_id
            wait_for(lambda c=cluster, j=job_id: c.job(j)["JobState"] == "RUNNING", "a job")
            client = make_clients(cluster, with_defaults=False)[name]
            contenders[name] = Contender(client, "srun -n 1 true", {"SLURM_JOB_ID": str(job_id)})
        report_ratios("An srun step inside a job", times(contenders, rounds), 1.05)


def run(rounds: int) -> None:
    for with_defaults in (False, True):
        with Cluster(slurmd=False) as cluster:
            measure_job(cluster, rounds, with_defaults)
    measure_step(max(rounds // 3, 10))
