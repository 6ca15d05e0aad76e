"""`spolicy enable` and `spolicy disable`, for the plugin and for the controller's gate."""

import json
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from harness import CHECKOUT, USER, Client, Cluster, Result, plugin_line
from harness.build import slurm_plugins
from harness.configless import ENABLE_CONFIGLESS, ConfiglessHost
from support.gated import refused_by
from support.installed import installed_prefix

NEEDS_TIME = '[[rule]]\nname = "time"\nrequire.--time = true\n'
DROP_IN = "plugstack.conf.d/zz-site-policy.conf"


def spolicy(client: Client, words: str, status: int = 0, **run: Any) -> Result:
    result = client.run([installed_prefix() / "bin/spolicy", *shlex.split(words)], **run)
    assert result.returncode == status, result
    return result


def plugin() -> Path:
    return installed_prefix() / "lib/slurm/site_policy.so"


def files_of(client: Client) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in client.etc.rglob("*") if path.is_file()}


def refusals(client: Client) -> set[str]:
    return refused_by(client.run("sbatch -H --wrap true", user=USER))


@pytest.fixture
def host(cluster: Cluster) -> Client:
    """It has a policy, and no plugstack.conf."""
    client = cluster.client(policy=NEEDS_TIME)
    (client.etc / "plugstack.conf").unlink()
    return client


def test_one_command_gives_an_explained_refusal(host: Client) -> None:
    host.policy.unlink()
    said = spolicy(host, "enable", umask=0o077).stdout
    assert f"  + required {plugin()} on_error=allow\n" in said
    assert said.endswith("The site policy is now on.\n")
    assert host.policy.read_text() == (CHECKOUT / "conf/site-policy.toml").read_text()
    refused = host.run("sbatch -p cpu --gres=gpu:v100:2 --wrap true", user=USER)
    assert "no node in the cpu partition has a v100 GPU" in refused.stderr
    assert spolicy(host, "doctor").stdout.endswith("0 errors, 0 warnings\n")


def test_each_can_be_run_twice_and_tried_first(host: Client) -> None:
    for command, refused in [("enable", {"time"}), ("disable", set())] * 2:
        before = files_of(host)
        tried = json.loads(spolicy(host, f"{command} --dry-run --json").stdout)
        assert tried["changed"] and "Would change" in spolicy(host, f"{command} --dry-run").stdout
        assert files_of(host) == before
        assert json.loads(spolicy(host, f"{command} --json").stdout) == tried
        assert refusals(host) == refused
        after = files_of(host)
        assert "already" in spolicy(host, command).stdout
        assert files_of(host) == after


@pytest.mark.parametrize(
    "stack",
    [
        "",
        "# Nothing yet, and no line end",
        "include {etc}/plugstack.conf.d/*.conf\n",
        "include\tplugstack.conf.d/*\n",
        "#include {etc}/plugstack.conf.d/*.conf\n",
        "\ufeff# Caf\u00e9\r\n\r\n",
    ],
)
@pytest.mark.parametrize("has_drop_in", [False, True])
def test_slurm_loads_it_once_whatever_was_there(
    host: Client, stack: str, has_drop_in: bool
) -> None:
    path = host.write_etc("plugstack.conf", stack.format(etc=host.etc))
    before = path.read_bytes()
    if has_drop_in:
        host.write_etc(DROP_IN, (installed_prefix() / "etc" / DROP_IN).read_text())
    spolicy(host, "enable")
    assert path.read_bytes().startswith(before)
    assert refusals(host) == {"time"}
    assert "0 errors" in spolicy(host, "doctor").stdout


def test_a_drop_in_that_was_off_stays_off(host: Client) -> None:
    host.write_etc("plugstack.conf.d/old.conf", "required /no/such/plugin.so\n")
    spolicy(host, "enable")
    assert refusals(host) == {"time"}


def test_the_sites_own_line_keeps_its_place_arguments_and_file(host: Client) -> None:
    elsewhere = host.write_etc("other.toml", NEEDS_TIME.replace('"time"', '"other"'))
    line = f"optional {plugin()} policy={elsewhere} on_error=reject # See ticket 7.\n"
    real = host.write_etc(
        "managed/plugstack.conf", line + "include ../plugstack.conf.d/*.conf\n", 0o444
    )
    (host.etc / "plugstack.conf").symlink_to(real)
    shutil.chown(real, "daemon")
    before = real.read_text()
    spolicy(host, "disable")
    assert real.read_text() == "#" + before and not refusals(host)
    spolicy(host, "enable")
    assert (real.read_text(), real.owner(), real.stat().st_mode & 0o777) == (
        before,
        "daemon",
        0o444,
    )
    assert refusals(host) == {"other"}


def test_policy_names_a_folder(host: Client) -> None:
    folder = host.write_etc("policy.d/a.toml", NEEDS_TIME.replace('"time"', '"a"')).parent
    spolicy(host, "enable")
    spolicy(host, f"enable --policy {folder}/")
    assert refusals(host) == {"a"}
    assert "no policy at" in spolicy(host, "enable --policy /no/such.toml", 1).stdout
    assert "has a space" in spolicy(host, "enable --policy 'a b.toml'", 2).stderr


def test_a_line_for_another_build_is_changed_only_if_that_does_not_load(host: Client) -> None:
    host.write_plugstack(plugin_line())
    assert "on already" in spolicy(host, "enable").stdout
    host.write_plugstack("required /opt/gone/site_policy.so on_error=reject")
    spolicy(host, "enable")
    assert (host.etc / "plugstack.conf").read_text() == f"required {plugin()} on_error=reject\n"


def test_a_failed_check_changes_nothing(host: Client) -> None:
    def assert_refused(program: Path, why: str) -> None:
        before = files_of(host)
        result = host.run([program, "enable"])
        assert result.returncode == 1 and why in result.stdout, result
        assert files_of(host) == before

    broken = shutil.copytree(installed_prefix(), host.work / "broken")
    (broken / "lib/slurm/site_policy.so").write_text("Not a library.")
    assert_refused(broken / "bin/spolicy", "Slurm does not load the plugin")
    host.policy.chmod(0o600)
    assert_refused(installed_prefix() / "bin/spolicy", "users cannot read")
    host.write_policy("[[rule]]\nname = 'a'\nlimit.tme = { max = 5 }")
    assert_refused(installed_prefix() / "bin/spolicy", "tme")


def test_a_user_who_cannot_write_is_told_so(host: Client) -> None:
    before = files_of(host)
    assert "Permission denied" in spolicy(host, "enable", 2, user=USER).stderr
    assert files_of(host) == before


def test_removal_finds_each_place_where_it_was_turned_on(host: Client, cluster: Cluster) -> None:
    other = cluster.client(plugin_line(), policy=NEEDS_TIME)
    spolicy(host, "enable")
    spolicy(other, "disable --before-removal")
    assert (refusals(host), refusals(other)) == (set(), {"time"})


def test_a_configless_host_needs_the_controllers_include() -> None:
    with Cluster(conf=[ENABLE_CONFIGLESS], slurmd=False) as cluster:
        host = ConfiglessHost(cluster)
        host.start_slurmd()
        enable = f"{installed_prefix()}/bin/spolicy enable"
        for words, why in [("", "on the controller first"), ("--controller", "only a copy")]:
            result = host.run(f"{enable} {words}", user="root")
            assert result.returncode == 1 and why in result.stdout, result
        assert not list(host.etc.iterdir())
        with (host.run_folder / "slurm/conf/plugstack.conf").open("a") as cached:
            cached.write("include /etc/slurm/plugstack.conf.d/*.conf\n")
        (host.etc / "site-policy.toml").write_text(NEEDS_TIME)
        assert host.run(enable, user="root").returncode == 0
        assert refused_by(host.run("sbatch -H --wrap true")) == {"time"}


@pytest.fixture
def controller() -> Iterator[Cluster]:
    slurm_plugins("job_submit_lua.so")
    with Cluster(slurmd=False, files={"site-policy.toml": NEEDS_TIME}) as cluster:
        yield cluster


def restart(cluster: Cluster) -> None:
    cluster.stop_controller()
    cluster.start_controller()


@pytest.mark.parametrize("setting", ["", "jobsubmitplugins = all_partitions  # Ours.\r\n"])
def test_the_gate_goes_on_and_off(controller: Cluster, setting: str) -> None:
    server = controller.server
    conf = server.write_etc("slurm.conf", server.slurm_conf.read_text() + setting)
    before = files_of(server)
    assert "Would write" in spolicy(server, "enable --controller --dry-run").stdout
    assert files_of(server) == before
    assert "restart slurmctld" in spolicy(server, "enable --controller").stdout
    assert "on already" in spolicy(server, "enable --controller").stdout
    assert ("all_partitions,lua # Ours." in conf.read_text()) == bool(setting)
    restart(controller)
    assert refusals(controller.admin) == {"time"}

    script = server.etc / "job_submit.lua"
    edited = script.read_text().replace('on_error = "allow"', 'on_error = "reject"')
    script.write_text(edited)
    spolicy(server, "disable --controller")
    assert "off already" in spolicy(server, "disable --controller").stdout
    assert not refusals(controller.admin) and "lua" not in conf.read_text()
    restart(controller)
    assert not refusals(controller.admin)

    spolicy(server, "enable --controller")
    assert script.read_text() == edited and not list(server.etc.glob("*.disabled"))
    restart(controller)
    assert refusals(controller.admin) == {"time"}


def test_the_gate_reads_the_plugins_policy(controller: Cluster) -> None:
    server = controller.server
    other = server.write_etc("o'ther.toml", NEEDS_TIME.replace('"time"', '"other"'))
    spolicy(server, f"enable --policy {shlex.quote(str(other))}")
    spolicy(server, "enable --controller")
    restart(controller)
    assert refusals(controller.admin) == {"other"}
    assert "has a quote" in spolicy(server, "enable --controller --policy 'a\".toml'", 2).stderr


@pytest.mark.parametrize("calls_the_shim", [False, True])
def test_a_sites_own_script_is_never_overwritten(bare: Client, calls_the_shim: bool) -> None:
    slurm_plugins("job_submit_lua.so")
    shim = (installed_prefix() / "share/spank-site-policy/job_submit.lua").read_text()
    own = "function slurm_job_submit() return slurm.SUCCESS end\n"
    script = bare.write_etc("job_submit.lua", (shim if calls_the_shim else "") + own)
    before = script.read_text()
    said = spolicy(bare, "enable --controller", 0 if calls_the_shim else 1).stdout
    assert ("JobSubmitPlugins=lua" in bare.slurm_conf.read_text()) == calls_the_shim
    said += spolicy(bare, "disable --controller", 1 if calls_the_shim else 0).stdout
    assert "is the site's own, and is left alone" in said and script.read_text() == before


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("PluginDir=/no/such", "no job_submit_lua.so"),
        ("Include more.conf", "not on a line of its own"),
    ],
)
def test_the_gate_stays_off_where_it_cannot_be_set_up(bare: Client, line: str, why: str) -> None:
    bare.write_etc("more.conf", "JobSubmitPlugins=all_partitions\n")
    bare.write_etc("slurm.conf", bare.slurm_conf.read_text() + line + "\n")
    before = files_of(bare)
    assert why in spolicy(bare, "enable --controller", 1).stdout
    assert files_of(bare) == before
