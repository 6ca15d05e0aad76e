"""Both gates judge the same generated submissions, and must name the same rules.

The plugin's copy of the policy has its checks as warnings, so each job is rewritten, is told what
it breaks, and goes on to the controller, whose copy refuses it. No job is kept.
"""

import json
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import CHECKOUT, USER, Client, Cluster, built, plugin_line, slurm_release
from support.gated import gated_cluster, rules_in
from support.gated_requests import PROBES, generate

RECIPES = CHECKOUT / "conf/recipes"
PASSED = "passed the controller"
KEEP_NO_JOB = f"""
function slurm_job_submit(job_desc, part_list, uid)
  local verdict = site_policy.submit(job_desc, part_list, uid)
  if verdict == slurm.SUCCESS then slurm.user_msg("{PASSED}") end
  return slurm.ESLURM_ACCESS_DENIED
end
site_policy.on_error = "reject"
site_policy.policy = "policy.d"
"""
ONE_PROBE_AT_A_TIME = f"""
{KEEP_NO_JOB}
function slurm_job_submit(job_desc, part_list, uid)
  for probe = 1, {PROBES.count("[[rule]]")} do
    job_desc.wckey = tostring(probe)
    site_policy.submit(job_desc, part_list, uid)
  end
  return slurm.ESLURM_ACCESS_DENIED
end
"""
CONF = [
    "DefMemPerCPU=1500",
    "NodeName=s[1-2] NodeAddr=127.0.3.[1-2] State=CLOUD CPUs=8 RealMemory=16000 Gres=gpu:a100:2",
    "PartitionName=mixed Nodes=s[1-2],g[1-2] DefCpuPerGPU=6 DefMemPerGPU=9000",
]
# What generated requests seldom hit.
AWKWARD = [
    "sbatch -n1 -N2 --ntasks-per-gpu=2 --gres=gpu:a100:2 --wrap true",
    "sbatch -n24 -N2 --ntasks-per-gpu=2 --gres=gpu --wrap true",
    "sbatch -N2-4 -G v100:2 --gpus-per-socket=a100:2 --sockets-per-node=2 --wrap true",
    *(
        f"{command} --hint={hint} {shape} -G8 {last}"
        for command, last in [("sbatch", "--wrap true"), ("salloc", "true"), ("srun", "true")]
        for hint in ["nomultithread", "compute_bound", "memory_bound", "multithread"]
        for shape in ["-w g1", "-w g1 --ntasks-per-core=1", "-N2 --gpus-per-task=1"]
    ),
    "sbatch -G8 --cpus-per-gpu=3 --wrap true",
    "srun -N1 -p long --gpus-per-socket=a100:2 --sockets-per-node=2 true",
    "salloc -N1 -p long --gpus-per-socket=a100:2 --sockets-per-node=2 true",
]
REWRITES = {"unset", "set", "default", "cap", "add"}


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(own_lua=KEEP_NO_JOB, conf=CONF) as cluster:
        yield cluster


def as_warnings(policy: str) -> str:
    rules = iter(tomllib.loads(policy).get("rule", []))

    def demote(header: re.Match[str]) -> str:
        keeps_level = next(rules).keys() & {"level", "exempt", *REWRITES}
        return header[0] if keeps_level else f'{header[0]}\nlevel = "warn"'

    return re.sub(r"(?m)^\[\[rule\]\]", demote, policy).replace("must_hold = true", "")


def install(cluster: Cluster, files: dict[str, str]) -> Client:
    """Puts the policy in the controller, and gives a client that only warns by it."""
    for old in (cluster.server.etc / "policy.d").glob("*"):
        old.unlink()
    client = cluster.client()
    client.write_plugstack(plugin_line(f"policy={client.etc}/policy.d", "on_error=reject"))
    for name, text in files.items():
        cluster.server.write_etc(f"policy.d/{name}", text)
        client.write_etc(f"policy.d/{name}", as_warnings(text) if ".toml" in name else text)
    return client


def reach(cluster: Cluster, files: dict[str, str]) -> tuple[set[str], set[str]]:
    """The rules that refuse in the controller: always, and only where it can tell."""
    policy = cluster.server.etc / "policy.d"
    said = cluster.admin.run([built("spolicy"), "check", "--controller", "--json", policy])
    listed = json.loads(said.stdout)
    client_only = set(listed["client_only"])
    partly = {rule for rule, why in listed["partly_judged"].items() if "scontrol update" not in why}
    rules = [
        rule
        for name, text in files.items()
        if name.endswith(".toml")
        for rule in tomllib.loads(text).get("rule", [])
    ]
    checks = {
        rule["name"]: rule for rule in rules if not rule.keys() & {"level", "exempt", *REWRITES}
    }
    # Where the gate cannot repeat the plugin's rewrites, it takes the job that arrived as typed.
    rewritten = {key for rule in rules for verb in REWRITES for key in rule.get(verb, [])}
    partly |= {
        name
        for name, rule in checks.items()
        if rewritten & set(re.findall(r"'(--[\w-]+)':", str(rule)))
    }
    return checks.keys() - client_only - partly, partly


def verdicts(client: Client, line: str) -> tuple[set[str], set[str]] | None:
    """The rules that the plugin and the controller name; nothing if the request was never sent."""
    said = client.run(line, user=USER).stderr
    if "denied" not in said:
        return None
    warnings = "\n".join(re.findall(r"(?m)^s\w+: warning: .*", said))
    errors = "\n".join(re.findall(r"(?m)^s\w+: error: (?!warning|note).*", said))
    assert (PASSED in said) != bool(rules_in(errors)), (line, said)
    return rules_in(warnings), rules_in(errors)


def compare(cluster: Cluster, files: dict[str, str], lines: list[str]) -> Counter[str]:
    """Gives how often each rule refused, with the jobs that passed under PASSED."""
    client = install(cluster, files)
    always, partly = reach(cluster, files)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda line: verdicts(client, line), lines))
    tally: Counter[str] = Counter()
    differences = []
    for line, result in zip(lines, results, strict=True):
        if result is None:
            continue
        plugin, controller = result
        tally.update(controller or [PASSED])
        missed, invented = (plugin & always) - controller, controller - (plugin & (always | partly))
        if missed or invented:
            differences.append(f"{line}: missed {sorted(missed)}, invented {sorted(invented)}")
    assert not differences, f"{len(differences)} differ:\n" + "\n".join(differences[:30])
    assert results.count(None) < len(lines) / 2
    print(f"{len(lines) - results.count(None)} of {len(lines)} reached the controller")
    return tally


def test_both_gates_agree_on_every_fact(gated: Cluster, full: bool) -> None:
    lines = generate(random.Random(1), 3000 if full else 250)
    tally = compare(gated, {"probes.toml": PROBES}, lines)
    if full:
        always_judged, _ = reach(gated, {"probes.toml": PROBES})
        assert len(always_judged) > 100 and always_judged - set(tally) == set()


def test_both_gates_agree_on_each_fact_alone(full: bool) -> None:
    """The gate reads only the fields that its policy needs, so each probe is tried alone too."""
    with gated_cluster(own_lua=ONE_PROBE_AT_A_TIME, conf=CONF) as cluster:
        lines = AWKWARD + generate(random.Random(4), 1500 if full else 120)
        assert len(compare(cluster, {"probes.toml": PROBES}, lines)) > 100


def recipes(*paths: Path) -> dict[str, str]:
    named = [path for path in RECIPES.iterdir() if path.suffix != ".toml"]
    return {path.name: path.read_text() for path in [*paths, *named]}


def with_projects(lines: list[str]) -> list[str]:
    codes = random.Random(2).choices(["ab1234", "none", None], [8, 1, 1], k=len(lines))
    return [
        line.replace(" ", f" --site-project={code} ", 1) if code else line
        for line, code in zip(lines, codes, strict=True)
    ]


def usable_recipes() -> list[Path]:
    paths = sorted(RECIPES.glob("*.toml"))
    return [path for path in paths if slurm_release() >= (23, 2) or "extra" not in path.name]


def test_both_gates_agree_under_all_the_recipes_together(gated: Cluster, full: bool) -> None:
    lines = with_projects(generate(random.Random(3), 2000 if full else 120))
    tally = compare(gated, recipes(*usable_recipes()), lines)
    assert min(tally[name] for name in (PASSED, "project-code", "gpu-partition", "typed-gpus")) > 0


@pytest.mark.full
@pytest.mark.parametrize("recipe", usable_recipes(), ids=lambda path: path.stem)
def test_both_gates_agree_under_each_recipe(gated: Cluster, recipe: Path) -> None:
    lines = generate(random.Random(recipe.name), 100)
    files = recipes(recipe)
    assert compare(
        gated, files, with_projects(lines) if "[option." in files[recipe.name] else lines
    )
