"""The schema under taplo, and the manual's Ansible task under ansible-core."""

import re
import shutil
from pathlib import Path

import pytest
from harness import CHECKOUT, Client, Result
from support.installed import installed_prefix
from support.spolicy_tools import spolicy, spolicy_json

NEEDS_TAPLO = pytest.mark.skipif(not shutil.which("taplo"), reason="needs taplo: use .ci/run")
LISTED = '[[rule]]\nname = "known"\nrequire.user = { file = "users.txt" }\n'
RULE = '[[rule]]\nname = "r"\n'


def taplo(client: Client, *files: Path, schema_of: str = "") -> Result:
    schema = client.write("schema.json", spolicy(client, f"schema {schema_of}").stdout)
    return client.run(["taplo", "lint", "--no-auto-config", f"--schema=file://{schema}", *files])


@NEEDS_TAPLO
def test_taplo_accepts_every_recipe_and_example(client: Client) -> None:
    pages = "".join(page.read_text() for page in CHECKOUT.glob("man/*.md"))
    blocks = re.findall(r"^```toml\n(.*?)^```$", pages, re.MULTILINE | re.DOTALL)
    examples = [client.write(f"example{n}.toml", block) for n, block in enumerate(blocks)]
    files = [*CHECKOUT.glob("conf/**/*.toml"), *examples]
    result = taplo(client, *files)
    assert result.returncode == 0, result.stderr
    assert f"total={len(files)}" in result.stderr


@NEEDS_TAPLO
@pytest.mark.parametrize(
    "text",
    [
        "[sight]",
        "site.mdoe = 'audit'",
        "site.mode = 'audti'",
        RULE + "requier.gpus = true",
        RULE + "when.partiton = 'gpu'",
        RULE + "when = [{ gpus = true }, { qso = 'a' }]",
        RULE + "limit.time = { mx = 5 }",
        RULE + "limit.largest_node.cpu = { max = 5 }",
        RULE + "require.--tiem = true",
        RULE + "default.--tiem = 5",
        RULE + "default.--qos = { frist_fit = ['a'] }",
        RULE + "lint = ['no-such-lint']",
        "[[test]]\nrun = 'sbatch'\nrejected_by = []\nsyas = 'x'",
    ],
)
def test_taplo_refuses_a_misspelt_key_as_check_does(client: Client, text: str) -> None:
    path = client.write("policy.toml", text + "\n")
    assert spolicy(client, f"check {path}").returncode == 1
    result = taplo(client, path)
    assert result.returncode == 1
    assert "policy.toml:" in result.stderr


@NEEDS_TAPLO
def test_the_schema_of_a_policy_has_its_own_facts(client: Client) -> None:
    own = "fact.cost = { type = 'count', lua = '1' }\n" + RULE
    good = client.write("good.toml", own + "limit.cost = { max = 5 }\n")
    bad = client.write("bad.toml", own + "limit.cots = { max = 5 }\n")
    assert taplo(client, good, schema_of=str(good)).returncode == 0
    assert taplo(client, bad, schema_of=str(good)).returncode == 1


def test_every_key_and_fact_has_a_description(client: Client) -> None:
    schema = spolicy_json(client, "schema", 0)
    tables = [schema, *schema["definitions"].values()]
    keys = {key: each for table in tables for key, each in table.get("properties", {}).items()}
    assert {"rule", "gpus_per_node", "--time", "first_fit", "snapshot"} <= keys.keys()
    assert [key for key, each in keys.items() if not each.get("description")] == []


def test_strict_fails_on_a_warning(client: Client) -> None:
    client.write_policy(RULE + 'limit.time = { max = "10:00" }')
    assert spolicy_json(client, "check", 0)["warnings"]
    assert not spolicy_json(client, "check --strict", 1)["sound"]
    client.write_policy(RULE + 'limit.time = { max = "10:00:00" }')
    assert spolicy_json(client, "check --strict", 0)["sound"]


def test_a_copy_is_checked_as_it_would_be_read_and_nothing_is_written(client: Client) -> None:
    client.write("copy", LISTED)
    place = f"--as {client.policy} copy"
    [error] = spolicy_json(client, f"check {place}", 1)["errors"]
    assert error["file"] == "copy"
    assert f"{client.etc}/users.txt" in error["message"]
    assert not spolicy_json(client, "install --dry-run copy", 1)["changed"]

    client.write_etc("users.txt", "ada\n")
    before = {path: path.read_bytes() for path in client.etc.iterdir()}
    assert spolicy_json(client, "check copy", 1)["errors"]
    assert spolicy_json(client, f"check {place}", 0, user="nobody")["rules"] == 1
    assert spolicy_json(client, "install --dry-run copy", 0, user="nobody")["changed"]
    assert {path: path.read_bytes() for path in client.etc.iterdir()} == before


def test_the_manuals_ansible_task_installs_only_a_sound_policy(client: Client) -> None:
    page = (CHECKOUT / "man/spank-site-policy-guide.7.md").read_text()
    [task] = re.findall(r"^```yaml\n(- name:[^`]*ansible\.builtin[^`]*)```", page, re.MULTILINE)
    client.write("tasks.yml", task.replace("/etc/slurm", str(client.etc)))
    client.write(
        "play.yml", "- hosts: all\n  gather_facts: false\n  tasks:\n  - import_tasks: tasks.yml\n"
    )
    client.write_etc("users.txt", "ada\n")
    path = {"PATH": f"{installed_prefix()}/bin:{client.env['PATH']}"}
    client.write_plugstack()

    def play(policy: str) -> Result:
        client.write("site-policy.toml", policy)
        local = "-i localhost, -c local -e ansible_python_interpreter=/usr/bin/python3"
        return client.run(f"ansible-playbook {local} play.yml", env=path, timeout=180)

    assert "changed=2" in play(LISTED).stdout
    assert "--site-rules" in client.run("sbatch --help").stdout
    assert "changed=0" in play(LISTED).stdout
    refused = play(LISTED.replace("users.txt", "missing.txt"))
    assert refused.returncode != 0
    assert "missing.txt" in refused.stdout
    assert client.policy.read_text() == LISTED
