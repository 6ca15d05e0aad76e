"""The recipes pass their own tests, alone and together, and the starter policy changes nothing."""

import shutil
from pathlib import Path

import pytest
from harness import CHECKOUT, USER, Client, Cluster, built, plugin_line, slurm_release
from support.gated import gated_cluster

FOLDER = CHECKOUT / "conf" / "recipes"
NEEDS = {"30-submit-host-extra.toml": (23, 2)}
RECIPES = sorted(
    path.name for path in FOLDER.glob("*.toml") if slurm_release() >= NEEDS.get(path.name, (0, 0))
)


def policy_folder(client: Client, recipes: list[str]) -> Path:
    folder = client.etc / "policy"
    folder.mkdir()
    for name in [*recipes, *(path.name for path in FOLDER.iterdir() if path.suffix != ".toml")]:
        shutil.copy(FOLDER / name, folder)
    return folder


def assert_sound(client: Client, policy: Path) -> None:
    result = client.run([built("spolicy"), "check", policy])
    said = result.stdout + result.stderr
    assert result.returncode == 0 and "warning" not in said, said


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_passes_alone(bare: Client, recipe: str) -> None:
    assert "[[test]]" in (FOLDER / recipe).read_text()
    assert_sound(bare, policy_folder(bare, [recipe]))


def test_the_recipes_pass_together(bare: Client) -> None:
    folder = policy_folder(bare, RECIPES)
    shutil.copy(FOLDER.parent / "site-policy.toml", folder)
    assert_sound(bare, folder)


def test_a_real_job_goes_through_all_the_recipes(bare: Client, cluster: Cluster) -> None:
    policy = policy_folder(bare, [name for name in RECIPES if "audit" not in name])
    bare.write_plugstack(plugin_line(f"policy={policy}", "on_error=reject"))
    line = "sbatch -H -t 5 -q normal --site-project=ab1234 --gres=gpu:v100:1 -c 2 --mem=8G"
    record = cluster.job(bare.run(f"{line} --wrap true", user=USER).job_id)
    assert record["Partition"] == "gpu"
    assert record["Features"] == "centos79"
    assert record["MinMemoryCPU"] == "4G"


def test_the_starter_policy_changes_no_job(client: Client, bare: Client, cluster: Cluster) -> None:
    client.write_policy((FOLDER.parent / "site-policy.toml").read_text())
    results = [each.run("sbatch -H -D /tmp --wrap true") for each in (client, bare)]
    assert [result.stderr for result in results] == ["", ""]
    ours, theirs = (cluster.job(result.job_id) for result in results)
    fields = ["Partition", "TimeLimit", "Features", "NumCPUs", "MinMemoryNode"]
    assert [ours[field] for field in fields] == [theirs[field] for field in fields]


def test_the_update_recipe_keeps_a_job_in_its_partition() -> None:
    with gated_cluster((FOLDER / "50-scontrol-update.toml").read_text()) as cluster:
        job_id = cluster.admin.run("sbatch -H --wrap true", user=USER).job_id
        update = f"scontrol update JobId={job_id}"
        assert cluster.admin.run(f"{update} Partition=long", user=USER).returncode == 1
        assert cluster.admin.run(f"{update} Comment=kept", user=USER).returncode == 0
        record = cluster.job(job_id)
        assert (record["Partition"], record["Comment"]) == ("cpu", "kept")
