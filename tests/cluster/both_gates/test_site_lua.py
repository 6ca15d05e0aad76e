"""A rule that calls a function of site.lua, in a real sbatch and a real slurmctld."""

from harness import USER, Client
from support.gated import gated_cluster, refused_by
from support.spolicy_tools import spolicy, spolicy_json

SITE_LUA = """
function gpus(j) return j.gres.gpu end
function is_short() return job.time <= 60 end
function has_token() return job.env.TOKEN ~= nil end
"""


def policy(*checks: str) -> str:
    rules = (f'[[rule]]\nname = "r{at}"\n{check}\n' for at, check in enumerate(checks))
    return '[site]\nlua = "site.lua"\n' + "".join(rules)


def test_the_gate_counts_a_gres_under_any_variable() -> None:
    text = policy('forbid.lua = "(gpus(job) or 0) > 1"')
    with gated_cluster(text, files={"site.lua": SITE_LUA}) as cluster:
        for gres, rules in [("--gres=gpu:2", {"r0"}), ("--gres=gpu:1", set()), ("", set())]:
            result = cluster.admin.run(f"sbatch -H -p gpu {gres} --wrap true", user=USER)
            assert refused_by(result) == rules


def test_the_plugin_explains_by_what_the_function_reads(client: Client) -> None:
    client.write_etc("site.lua", SITE_LUA)
    client.write_policy(policy('require.lua = "is_short()"'))
    assert "--time=01:00:00" in client.run("sbatch -H -t 90 --wrap true").stderr
    page = " ".join(client.run("sbatch --site-rules").stdout.split())
    assert "the site's condition on --time" in page


def test_only_the_function_that_reads_a_variable_cannot_hold(client: Client) -> None:
    client.write_etc("site.lua", SITE_LUA)
    client.write_policy(policy('require.lua = "is_short()"', 'require.lua = "has_token()"'))
    result = spolicy(client, "check --controller")
    assert "r1: it reads env.TOKEN" in result.stdout and "r0:" not in result.stdout


def test_check_and_install_find_a_misspelt_method(client: Client) -> None:
    client.write_etc("site.lua", SITE_LUA)
    client.write_policy(policy("require.--time = true"))
    installed = client.policy.read_text()
    new = client.write_etc("new.toml", policy("""forbid.lua = 'job.user:startswith("x")'"""))
    for command in ["check", "install"]:
        [error] = spolicy_json(client, f"{command} {new}", 1)["errors"]
        assert "startswith" in error["message"]
    assert client.policy.read_text() == installed
