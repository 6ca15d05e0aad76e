"""Each of doctor's findings, caused on a private host with the real sbatch."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import CHECKOUT, USER, Client, Cluster, built, plugin_line, slurm_release
from support.gated import THREE_RULES, gated_cluster
from support.plugin_tools import COMMANDS
from support.spolicy_tools import spolicy, spolicy_json, with_dev_log

LISTED = '[[rule]]\nname = "listed"\nrequire.user = { file = "lists/users.txt" }\n'


def problems(client: Client, status: int = 1, **run: Any) -> dict[str, str]:
    """Message and hint, by "LEVEL CHECK"."""
    return {
        f"{each['level']} {each['check']}": f"{each['message']} {each['hint']}"
        for each in spolicy_json(client, "doctor", status, **run)["findings"]
        if each["level"] != "ok"
    }


def test_a_sound_installation_has_no_finding(client: Client) -> None:
    assert problems(client, 0) == {}
    result = spolicy(client, "doctor", user=USER)
    assert result.returncode == 0
    assert "ok: sbatch, salloc and srun load it" in result.stdout
    assert "ok: a trial rewrite works in sbatch, salloc and srun" in result.stdout


def test_cannot_run_without_a_slurm_conf(client: Client) -> None:
    client.slurm_conf.unlink()
    result = spolicy(client, "doctor")
    assert result.returncode == 2
    assert "SLURM_CONF" in result.stderr


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({}, 'add the line "required '),
        ({"plugstack.conf": "#LINE"}, "is not active"),
        ({"plugstack.conf.d/zz.conf": "LINE"}, 'Add "include '),
        (
            {"plugstack.conf": "include plugstack.conf.d/*.conf", "plugstack.conf.d/zz": "LINE"},
            "ends in .conf",
        ),
        ({"plugstack.conf": "LINE on_error=allow\r"}, "carriage return"),
        ({"plugstack.conf": "LINE\nLINE"}, "a second time"),
    ],
)
def test_finds_a_missing_or_misplaced_line(
    bare: Client, files: dict[str, str], advice: str
) -> None:
    for name, text in files.items():
        bare.write_etc(name, text.replace("LINE", plugin_line()) + "\n")
    assert advice in problems(bare)["error plugstack"]


def test_follows_includes_to_the_plugstack_conf_that_slurm_reads(client: Client) -> None:
    other = client.write_etc("other.conf", "")
    client.write_etc("more.conf", f"plugstackconfig = {other} # moved\n")
    client.write_etc("slurm.conf", client.slurm_conf.read_text() + "Include more.conf\n")
    assert f"Slurm reads {other}" in problems(client)["error plugstack"]
    client.write_etc("other.conf", "include plugstack.conf\n")
    assert problems(client, 0) == {}


def test_finds_a_misspelt_argument(client: Client) -> None:
    client.write_plugstack(plugin_line("onerror=reject"))
    assert "onerror=reject" in problems(client)["error arguments"]


@pytest.mark.parametrize("mode", ["required", "optional"])
def test_finds_a_plugin_built_for_another_release(client: Client, mode: str) -> None:
    plugin = shutil.copy(built("other_release.so"), client.etc / "site_policy.so")
    client.write_plugstack(f"{mode} {plugin}")
    found = problems(client)
    wanted = "built for Slurm 20.11, and this is Slurm {}.{:02}".format(*slurm_release())
    assert wanted in found.pop("error release")
    assert list(found) == (["error optional"] if mode == "optional" else [])


def test_finds_what_optional_hides(client: Client) -> None:
    client.write_plugstack(f"optional {client.etc}/site_policy.so")
    assert client.run("sbatch -H --wrap true").job_id
    found = problems(client)
    assert "there is no" in found["error load"]
    assert "unchecked" in found["error optional"]
    client.write_etc("site_policy.so", "not a library")
    assert "Slurm does not load the plugin" in problems(client)["error load"]
    client.write_plugstack(plugin_line(mode="optional"))
    assert list(problems(client, 0)) == ["warning optional"]


@pytest.mark.parametrize("name", ["absent.so", "other_release.so"])
def test_names_the_broken_line_of_another_plugin(client: Client, name: str) -> None:
    plugin = built(name) if name == "other_release.so" else client.etc / name
    for mode, level, status in [("optional", "warning", 0), ("required", "error", 1)]:
        client.write_plugstack(f"{mode} {built('neighbour.so')}", f"{mode} {plugin}", plugin_line())
        found = problems(client, status)
        assert list(found) == [f"{level} other-plugin"]
        assert f"plugstack.conf:2 names {plugin}" in found[f"{level} other-plugin"]
        assert client.run("sbatch -H --wrap true").returncode == status


def test_names_a_line_that_slurm_ignores(client: Client) -> None:
    client.write_plugstack(f"requird {built('neighbour.so')}", plugin_line())
    assert "plugstack.conf:1: Invalid line" in problems(client, 0)["warning other-plugin"]


def test_finds_an_exemption_for_nobody(client: Client) -> None:
    exemption = '[[rule]]\nname = "e"\nexempt = true\nwhen.user = '
    client.write_policy(exemption + '"no-such-user"')
    assert 'no user "no-such-user"' in problems(client, 0)["warning exemption"]
    client.write_policy(exemption + '"root"\nwhen.groups = "no-such-group"')
    said = spolicy(client, "doctor").stdout
    assert said.count("no-such-group") == said.count("Mend the name") == 1, said
    client.write_policy(exemption + '"root"\nwhen.today.max = 2020-01-31')
    assert "has ended" in problems(client, 0)["warning exemption"]


def test_says_when_it_cannot_run_slurm(client: Client) -> None:
    assert "cannot run sbatch" in problems(client, env={"PATH": str(client.work)})["error load"]


def failed_rewrites(client: Client, **run: Any) -> list[str]:
    """The commands in which the trial rewrite fails. Nothing else may be wrong."""
    findings = spolicy_json(client, "doctor", 1, **run)["findings"]
    failed = [each for each in findings if each["level"] != "ok"]
    assert {(each["level"], each["check"]) for each in failed} == {("error", "rewrite")}
    return [
        each["message"].removeprefix("a trial rewrite fails in ").split(":")[0] for each in failed
    ]


@pytest.mark.parametrize("change", ["no-callback", "no-effect"])
def test_finds_a_slurm_in_which_rewrites_are_broken(client: Client, change: str) -> None:
    env = {"LD_PRELOAD": str(built("changed_slurm.so")), "CHANGED_SLURM": change}
    assert failed_rewrites(client, env=env) == COMMANDS


def test_the_trial_rewrite_reaches_no_controller_even_with_a_broken_plugin() -> None:
    """job_submit.lua sees every request for a job, also one that slurmctld goes on to refuse."""
    log_requests = """
        function slurm_job_submit() slurm.log_info("a job was requested") return slurm.SUCCESS end
        function slurm_job_modify() return slurm.SUCCESS end
    """
    files = {"job_submit.lua": log_requests}
    with Cluster(conf=["JobSubmitPlugins=lua"], files=files, slurmd=False) as cluster:
        client = cluster.client()
        plugin = shutil.copy(built("inert_policy.so"), client.etc / "site_policy.so")
        client.write_plugstack(f"required {plugin}")
        assert failed_rewrites(client) == COMMANDS
        assert "a job was requested" not in cluster.controller.output()
        client.run("sbatch --site-check -p no-such-partition --wrap true")
        assert "a job was requested" in cluster.controller.output()


def test_the_trial_rewrite_ignores_slurms_variables_and_leaves_no_file(client: Client) -> None:
    env = {"SLURM_JOB_ID": "1", "SBATCH_TIMELIMIT": "never", "TMPDIR": str(client.work)}
    assert problems(client, 0, env=env) == {}
    assert list(client.work.iterdir()) == []


def test_warns_when_it_cannot_try_a_rewrite(client: Client, cluster: Cluster) -> None:
    found = problems(client, 0, env={"TMPDIR": str(client.work / "missing")})
    assert "TMPDIR" in found["warning rewrite"]

    before = cluster.job_ids()
    real = shutil.which("sbatch", path=client.env["PATH"])
    client.write("sbatch", f'#!/bin/sh\nSLURM_CONF={client.slurm_conf} exec {real} "$@"\n')
    found = problems(client, 0, env={"PATH": f"{client.work}:{client.env['PATH']}"})
    assert "sbatch ignores SLURM_CONF" in found["warning rewrite"]
    assert cluster.job_ids() == before


def test_finds_a_clash_with_a_plugin_on_either_side(client: Client) -> None:
    rival = plugin_line(name="rival_option.so")
    client.write_plugstack(rival, plugin_line())
    assert problems(client, 0) == {}
    client.write_policy('[option.project]\nhelp = "ours"\n')
    assert '"site-project" provided by both' in problems(client)["error clash"]
    client.write_plugstack(plugin_line(), rival)
    assert set(problems(client)) == {"error clash", "warning order"}


def test_finds_a_missing_broken_or_failing_policy(client: Client) -> None:
    client.policy.unlink()
    assert "spolicy install" in problems(client)["error policy"]
    client.write_policy('[[rule]]\nname = "slip"\nrequire.--tmie = true\n')
    assert f"{client.policy}:3:" in problems(client)["error policy"]
    client.write_policy(LISTED)
    assert "users.txt" in problems(client)["error policy"]
    client.write_policy('[[test]]\nrun = "srun -t 0 --no-such-option true"\nrejected_by = []\n')
    assert "1 of 1 test failed" in problems(client)["error policy"]


@pytest.mark.parametrize(
    ("name", "mode", "check"),
    [
        ("site-policy.toml", 0o640, "readable"),
        ("lists/users.txt", 0o600, "readable"),
        ("lists", 0o750, "readable"),
        ("plugstack.conf", 0o600, "readable"),
        ("site-policy.toml", 0o666, "writable"),
        ("lists/users.txt", 0o646, "writable"),
        ("lists", 0o777, "writable"),
    ],
)
def test_finds_files_that_users_cannot_read_or_can_write(
    client: Client, name: str, mode: int, check: str
) -> None:
    client.write_policy(LISTED)
    client.write_etc("lists/users.txt", "ada\n")
    (client.etc / name).chmod(mode)
    access = client.run(["test", f"-{check[0]}", client.etc / name], user=USER).returncode == 0
    assert access == (check == "writable")
    found = problems(client)
    assert list(found) == [f"error {check}"]
    assert f"{client.etc / name} Run" in found[f"error {check}"]


def test_warns_of_a_policy_that_a_user_or_a_group_can_change(client: Client) -> None:
    shutil.chown(client.policy, USER)
    assert "chown root" in problems(client, 0)["warning writable"]
    os.chown(client.policy, 0, 100)
    client.policy.chmod(0o664)
    assert "group 100" in problems(client, 0)["warning writable"]


def test_warns_of_audit_mode_and_of_a_missing_syslog(client: Client) -> None:
    client.write_policy('[site]\nmode = "audit"\n')
    result = client.run([*with_dev_log(client, None), built("spolicy"), "doctor", "--json"])
    findings = json.loads(result.stdout)["findings"]
    assert [each["check"] for each in findings if each["level"] != "ok"] == ["mode", "syslog"]


def with_gate(client: Client, module: Path, settings: str = "") -> None:
    shim = (CHECKOUT / "conf/job_submit.lua").read_text()
    shim = shim.replace("/usr/lib/slurm/site_policy_controller.so", str(module))
    loaded = client.write_etc("shim.lua", shim)
    client.write_etc("job_submit.lua", f'dofile("{loaded}")\n{settings}')


def test_finds_a_gate_that_is_half_set_up(cluster: Cluster, client: Client) -> None:
    module = built("site_policy_controller.so")
    with_gate(client, module)
    assert "JobSubmitPlugins=lua" in problems(client)["error controller"]

    client = cluster.client(plugin_line(), conf=["JobSubmitPlugins=lua"])
    with_gate(client, module)
    assert problems(client, 0) == {}
    with_gate(client, client.etc / module.name)
    assert "there is no" in problems(client)["error controller"]
    with_gate(client, module, 'site_policy.policy = "other.toml"\n')
    found = problems(client)
    assert "other.toml" in found["warning controller"]
    assert "other.toml" in found["error policy"]


def test_finds_that_slurmctld_runs_a_module_that_was_replaced(tmp_path: Path) -> None:
    def advice() -> str:
        found = spolicy(cluster.server, "doctor --json").stdout
        return " ".join(each["hint"] for each in json.loads(found)["findings"])

    def load_module() -> None:
        assert "[time-and-qos]" in cluster.admin.run("sbatch -H --wrap true").stderr

    module = Path(shutil.copy(built("site_policy_controller.so"), tmp_path))
    with gated_cluster(THREE_RULES, module=module) as cluster:
        load_module()
        assert "Restart slurmctld" not in advice()
        Path(shutil.copy(module, tmp_path / "new")).rename(module)
        assert "Restart slurmctld" in advice()
        cluster.stop_controller()
        cluster.start_controller()
        load_module()
        assert "Restart slurmctld" not in advice()


def test_finds_an_exemption_that_the_controller_cannot_tell(cluster: Cluster) -> None:
    policy = """
        [[rule]]
        name = "old-hosts"
        when.os = "centos7"
        exempt = true
        [[rule]]
        name = "time"
        require.--time = true
    """
    client = cluster.client(plugin_line(), conf=["JobSubmitPlugins=lua"], policy=policy)
    with_gate(client, built("site_policy_controller.so"))
    assert '"old-hosts"' in problems(client)["error controller"]
    assert spolicy_json(client, "check", 0)["sound"]
    result = spolicy_json(client, "check --controller", 1)
    assert list(result["client_only"]) == ["old-hosts"]
    assert [each["rule"] for each in result["errors"]] == ["old-hosts"]
