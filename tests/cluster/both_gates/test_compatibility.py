"""Files that a site kept from an earlier version still work.

Each folder in tests/compatibility is named for a commit, and must never be edited. It holds:

    policy/         a policy, with its list files and Lua file
    job_submit.lua  that commit's shim
    snapshot        what its `spolicy snapshot` wrote, if it had that command
    audit.log       what both gates of that commit logged under the policy, through rsyslogd
    *.json          what that commit's spolicy printed for check, report and replay
"""

import json
from typing import Any

import pytest
from harness import CHECKOUT, USER, Client, Cluster, built, plugin_line
from support.gated import refused_by
from support.spolicy_tools import spolicy_json, with_dev_log

SAMPLES = CHECKOUT / "tests/compatibility"
pytestmark = pytest.mark.parametrize(
    "commit", sorted(each.name for each in SAMPLES.iterdir() if each.is_dir())
)


def changed_keys(now: Any, stored: Any, path: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    """The path to each value that differs. A later version may add keys to its JSON."""
    if not isinstance(now, dict) or not isinstance(stored, dict):
        return [] if now == stored else [path]
    return [
        each for key in stored for each in changed_keys(now.get(key), stored[key], (*path, key))
    ]


@pytest.mark.parametrize(
    ("words", "status"),
    [("check policy", 0), ("report audit.log", 0), ("replay --policy policy audit.log", 1)],
)
def test_spolicy_gives_the_same_results(bare: Client, commit: str, words: str, status: int) -> None:
    stored = json.loads((SAMPLES / commit / f"{words.split()[0]}.json").read_text())
    now = spolicy_json(bare, words, status, cwd=SAMPLES / commit)
    judged_now = set()
    if "unjudged" in stored:  # A later version may be able to judge more of the rules.
        assert now["unjudged"].items() <= stored["unjudged"].items()
        judged_now = stored.pop("unjudged").keys() - now["unjudged"].keys()
        assert set(now["missing_facts"]) <= set(stored.pop("missing_facts"))
    assert [path for path in changed_keys(now, stored) if judged_now.isdisjoint(path)] == []


def test_the_plugin_enforces_the_policy(cluster: Cluster, commit: str) -> None:
    client = cluster.client(plugin_line(f"policy={SAMPLES / commit}/policy", "on_error=reject"))
    sbatch = [*with_dev_log(client, None), "sbatch", "-H", "-t5", "-qnormal", "--wrap=true"]
    refused = client.run([*sbatch, "--site-project=zz0000", "-Jsecret"])
    assert refused_by(refused) == {"project-code", "reserved-names"}
    job = cluster.job(client.run([*sbatch, "--site-project=ab1234", "--gres=gpu:v100:1"]).job_id)
    assert (job["Partition"], job["Features"], job["MinMemoryCPU"]) == ("gpu", "centos79", "2G")


def test_the_shim_loads_todays_module(commit: str) -> None:
    module = built("site_policy_controller.so")
    shim = (SAMPLES / commit / "job_submit.lua").read_text()
    files = {"job_submit.lua": shim.replace(f"/usr/lib/slurm/{module.name}", str(module))}
    for name in ["50-gpu-partition.toml", "50-scontrol-update.toml"]:
        files[f"policy/{name}"] = (SAMPLES / commit / "policy" / name).read_text()
    files["job_submit.lua"] += 'site_policy.policy = "policy"\n'
    with Cluster(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False) as cluster:
        run = cluster.admin.run
        assert refused_by(run("sbatch -H -p gpu --wrap true", user=USER)) == {"gpu-partition"}
        update = f"scontrol update JobId={run('sbatch -H --wrap true', user=USER).job_id}"
        assert "denied" in run(f"{update} Partition=long", user=USER).stderr
        assert run(f"{update} Comment=kept", user=USER).returncode == 0


def test_the_snapshot_answers_for_the_cluster(bare: Client, commit: str) -> None:
    if not (SAMPLES / commit / "snapshot").exists():
        pytest.skip("that commit wrote no snapshot")
    explain = f"explain --policy policy/50-can-run.toml --snapshot snapshot --user {USER} -- salloc"
    for options, cause in [
        ("-A biology", None),
        ("-A art", "biology"),
        ("-p short -t 70", "01:00:00"),
    ]:
        said = spolicy_json(bare, f"{explain} {options}", int(bool(cause)), cwd=SAMPLES / commit)
        assert [cause in each["message"] for each in said["findings"]] == [True] * bool(cause)
