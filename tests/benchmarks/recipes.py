"""What a folder of recipes adds to a good job, with every lint and `can_run`."""

from harness import CHECKOUT, Client, Cluster, built, plugin_line
from support.gated import refused_by

from .measure import Contender, report, times
from .rules import DEFAULTED, GOOD_JOB
from .submission import SUBMIT

RECIPES = [
    "10-exemptions",
    "20-route-by-size",
    "30-defaults",
    "40-clean-nested-jobs",
    "40-interactive-limits",
    "50-bounds",
    "50-can-run",
    "50-forbidden-options",
    "50-gpu-partition",
    "50-partition-limits",
    "50-per-gpu",
    "50-typed-gpus",
]


def recipes_client(cluster: Cluster, with_snapshot: bool) -> Client:
    client = cluster.client(plugin_line("on_error=reject"))
    client.policy.unlink()
    for name in RECIPES:
        recipe = CHECKOUT / f"conf/recipes/{name}.toml"
        client.write_etc(f"{client.policy.name}/{recipe.name}", recipe.read_text())
    setting = 'site.snapshot = "../snapshot"\n' if with_snapshot else ""
    lints = '[[rule]]\nname = "mistakes"\nlint = true\n'
    client.write_etc(f"{client.policy.name}/site.toml", setting + lints)
    if with_snapshot:
        client.run([built("spolicy"), "snapshot"], check=True)
    client.write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
    assert refused_by(client.run("sbatch -H -C el9&rare job.sh")) == {"would-never-start"}
    return client


def run(rounds: int) -> None:
    with Cluster(slurmd=False) as cluster:
        clients = {
            "bare": cluster.client(),
            "asking the controller": recipes_client(cluster, with_snapshot=False),
            "with a snapshot": recipes_client(cluster, with_snapshot=True),
        }
        clients["bare"].write("job.sh", GOOD_JOB.format(defaulted=DEFAULTED))
        ms = times({name: Contender(client, SUBMIT) for name, client in clients.items()}, rounds)
    print(f"\nAn accepted job, {len(RECIPES)} recipes with the lints and can_run")
    bare = ms.pop("bare")
    report("no plugin, ms", f"{bare:.2f}")
    for name, figure in ms.items():
        ratio = figure / bare
        report(name, f"x{ratio:.3f}", "x1.35", ratio.median <= 1.35)
