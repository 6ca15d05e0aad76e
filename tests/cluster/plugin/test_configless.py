"""With no policy=, a configless host finds the policy in /etc/slurm."""

import json
import shlex
from collections.abc import Iterator, Mapping

import pytest
from harness import Cluster, built, plugin_line
from harness.configless import ENABLE_CONFIGLESS, ConfiglessHost
from support.plugin_tools import HERE, NEEDS_TIME, refused_by


@pytest.fixture
def configless() -> Iterator[Cluster]:
    """A policy that is not found refuses every job. The controller's own copy has no rule."""
    plugstack = [plugin_line("on_error=reject")]
    with Cluster(conf=[ENABLE_CONFIGLESS], plugstack=plugstack, slurmd=False) as cluster:
        yield cluster


@pytest.fixture
def host(configless: Cluster) -> ConfiglessHost:
    host = ConfiglessHost(configless)
    (host.etc / "site-policy.toml").write_text(NEEDS_TIME)
    return host


def assert_policy_applies(host: ConfiglessHost, env: Mapping[str, str] | None = None) -> None:
    assert refused_by(host.run("sbatch -H --wrap true", env=env)) == ["needs-time"]
    accepted = host.run("sbatch -H -t5 --wrap true", env=env)
    assert (accepted.returncode, accepted.stderr) == (0, "")
    checked = json.loads(host.run(f"{built('spolicy')} check --json", env=env).stdout)
    assert (checked["policy"], checked["rules"]) == ("/etc/slurm/site-policy.toml", 1)


def assert_doctor_is_content(host: ConfiglessHost, env: Mapping[str, str] | None = None) -> None:
    result = host.run(f"{built('spolicy')} doctor", env=env)
    assert result.stdout.endswith("0 errors, 0 warnings\n"), result


def test_on_a_node_and_inside_its_jobs(configless: Cluster, host: ConfiglessHost) -> None:
    host.start_slurmd()
    assert_policy_applies(host)
    assert_doctor_is_content(host)

    script = f"""echo "$SLURM_CONF"
        sbatch -H --wrap true
        sbatch -H -t5 --wrap true
        {built("spolicy")} check"""
    job_id = host.run(f"sbatch -t5 {HERE} --wrap {shlex.quote(script)}").job_id
    slurm_conf, _, printed = configless.output(job_id).partition("\n")
    assert slurm_conf == f"{configless.folder}/spool/conf-cache/slurm.conf"
    assert printed.count("[needs-time]") == printed.count("Submitted batch job") == 1, printed
    assert "/etc/slurm/site-policy.toml is sound: 1 rule" in printed

    (host.run_folder / "link").symlink_to(configless.folder / "spool/conf-cache")
    for path in (slurm_conf, "/run/link/slurm.conf", "/var/run//slurm/conf/slurm.conf"):
        assert_policy_applies(host, {"SLURM_CONF": path})


@pytest.mark.since(23, 11)
def test_on_a_login_host_with_sackd(host: ConfiglessHost) -> None:
    folder = host.start_sackd("slurm-private")
    if folder.name == "slurm":
        assert_policy_applies(host)
    folder.rename(host.run_folder / "slurm-private")
    env = {"SLURM_CONF": "/run/slurm-private/conf/slurm.conf"}
    assert_policy_applies(host, env)
    assert_doctor_is_content(host, env)


def test_in_a_command_that_fetches_the_configuration_itself(host: ConfiglessHost) -> None:
    assert_policy_applies(host)
