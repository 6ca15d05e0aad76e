"""Facts from the controller and the host, and Lua, as the plugin meets them."""

import json
import re
import socket
import threading
from collections.abc import Iterator

import pytest
from harness import HOST, USER, Client, Cluster, plugin_line
from support.plugin_tools import COMMANDS, HERE, NEEDS_TIME, job_line, refused_by


def shown(client: Client, facts: str, options: str = "", user: str | None = None) -> str:
    """`facts` as a rule's message fills them in."""
    client.write_policy(f'[[rule]]\nname = "show"\nwhen.uid = {{ min = 0 }}\nmessage = "<{facts}>"')
    result = client.run(job_line("sbatch", options), user=user, env={"USER": "somebody-else"})
    assert refused_by(result) == ["show"]
    return re.findall("<(.*)>", result.stderr)[0]


def last_job(cluster: Cluster) -> dict[str, str]:
    return cluster.job(cluster.job_ids()[-1])


@pytest.mark.parametrize(
    ("options", "facts", "expected"),
    [
        ("", "{partition} {time} {partition_info.max_nodes}", "cpu UNLIMITED none"),
        ("-p short", "{time} {partition_info.max_time}", "00:10:00 01:00:00"),
        ("-p short -c2", "{mem} {partition_info.max_nodes}", "2000M 2"),
        ("-p long", "{time} {mem} {partition_info.def_mem_per_cpu}", "7-00:00:00 4000M none"),
        ("-p gpu", "{partition_info.cpus_per_node} {partition_info.mem_per_node}", "32 125G"),
        ("-p nowhere", "{partition_info.max_time}", "none"),
        ("-M elsewhere -p short", "{partition_info.max_time}", "none"),
        ("", "{host} {submit_node.features}", f"{HOST} intel,centos79,el9,ib"),
    ],
)
def test_the_controllers_facts(client: Client, options: str, facts: str, expected: str) -> None:
    assert shown(client, facts, options) == expected


def test_facts_that_need_another_configuration() -> None:
    conf = [
        "DefMemPerGPU=3000",
        "NodeName=small NodeAddr=127.0.3.1 State=CLOUD CPUs=4 RealMemory=8000",
        f"PartitionName=odd Nodes={HOST},small Hidden=YES DefCpuPerGPU=3",
    ]
    with Cluster(conf=conf, slurmd=False) as cluster:
        create = "scontrol create reservation ReservationName=class StartTime=now+1hour"
        cluster.admin.run(f"{create} Duration=5 Users=root Nodes=ALL Partition=short", check=True)
        client = cluster.client(plugin_line())
        assert shown(client, "{partition}", "--reservation=class") == "short"
        facts = "{partition_info.cpus_per_node} {cpus} {mem}"
        assert shown(client, facts, "-p odd --gres=gpu:2", USER) == "4 6 6000M"


def test_the_user_comes_from_the_real_ids(client: Client) -> None:
    assert shown(client, "{user} {uid} {groups}", user=USER) == "nobody 65534 nogroup"


@pytest.fixture
def node_extra(cluster: Cluster) -> Iterator[None]:
    update = ["scontrol", "update", f"NodeName={HOST}"]
    cluster.admin.run([*update, "Extra=" + json.dumps({"os": "el9", "rack": 7})], check=True)
    yield
    cluster.admin.run([*update, "Extra="], check=True)


@pytest.mark.usefixtures("node_extra")
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("option", "field", "prefix"),
    [
        ("constraint", "Features", ""),
        pytest.param("extra", "Extra", "os=", marks=pytest.mark.since(23, 2)),
    ],
)
def test_a_default_from_the_submitting_host(
    client: Client, cluster: Cluster, command: str, option: str, field: str, prefix: str
) -> None:
    value = prefix + "{submit_node.extra.os}"
    client.write_policy(f'[[rule]]\nname = "os"\ndefault.--{option} = "{value}"')
    client.run(job_line(command, ""), check=True)
    assert last_job(cluster)[field] == prefix + "el9"
    client.run(job_line(command, f"--{option}=intel"), check=True)
    assert last_job(cluster)[field] == "intel"


@pytest.mark.usefixtures("node_extra")
def test_keys_of_the_nodes_extra(client: Client) -> None:
    assert shown(client, "{submit_node.extra.rack} {submit_node.extra.room}") == "7 none"


def test_a_host_that_is_no_node_has_no_node_facts(client: Client) -> None:
    client.write_policy('[[rule]]\nname = "login"\nrequire.submit_node.features = true')
    renamed = ["unshare", "--uts", "sh", "-c", "hostname login1 && sbatch -H --wrap true"]
    result = client.run(renamed)
    assert refused_by(result) == ["login"]
    assert len(re.findall("^sbatch:", result.stderr, re.MULTILINE)) == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_old_nodes_unless_asked(client: Client, cluster: Cluster, command: str) -> None:
    client.write_policy(
        '[[rule]]\nname = "os"\nunless.features = "el9"\nadd.--constraint = "centos79"'
    )
    cases = {
        "": "centos79",
        "el9": "el9",
        "centos79": "centos79",
        "intel|amd": "intel|amd&centos79",
        "(intel|amd)&ib": "(intel|amd)&ib&centos79",
        "[intel|amd]": "[intel|amd]&centos79",
    }
    for asked, expected in (
        cases | ({"el90": "el90&centos79"} if command == "sbatch" else {})
    ).items():
        client.run(job_line(command, f"-C '{asked}'" if asked else ""), check=True)
        assert last_job(cluster)["Features"] == expected


class DeadController:
    """A port that counts connections and hangs up on each."""

    def __init__(self) -> None:
        self.server = socket.create_server(("127.0.0.1", 0))
        self.connections = 0
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while True:
            connection, _ = self.server.accept()
            self.connections += 1
            connection.close()


THREE_LOOK_UPS = """
[[rule]]
name = "partition"
when.--comment = "ask"
limit.partition = "cpu"

[[rule]]
name = "node"
when.--comment = "ask"
require.submit_node.features = "ib"

[[rule]]
name = "limit"
when.--comment = "ask"
limit.time = { max = 60 }
"""


def test_asks_only_when_it_matters_and_once_if_that_fails(cluster: Cluster) -> None:
    dead = DeadController()
    conf = [f"SlurmctldPort={dead.server.getsockname()[1]}"]
    client = cluster.client(plugin_line(), conf=conf, policy=THREE_LOOK_UPS + NEEDS_TIME)
    assert refused_by(client.run(job_line("sbatch", ""))) == ["needs-time"]
    assert dead.connections == 0
    result = client.run(job_line("sbatch", "--comment=ask"))
    assert "--time is required" in result.stderr
    assert "cannot ask the controller" in result.stderr
    assert dead.connections == 1


@pytest.mark.parametrize("on_error", ["allow", "reject"])
def test_on_error_decides_when_the_controller_is_down(cluster: Cluster, on_error: str) -> None:
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        conf = [f"SlurmctldPort={unused.getsockname()[1]}", "MessageTimeout=1"]
        line = plugin_line(f"on_error={on_error}")
        client = cluster.client(line, conf=conf, policy=THREE_LOOK_UPS)
        said = client.run(job_line("sbatch", "--comment=ask")).stderr
    assert "cannot ask the controller" in said
    went_on = "Batch job submission failed: Unable to contact slurm controller" in said
    assert went_on == (on_error == "allow")


@pytest.mark.parametrize(
    "expression",
    [
        "(function() while true do end end)()",
        "(function() local s = 'x' while true do s = s .. s end end)()",
        "io.open('/etc/passwd')",
    ],
)
@pytest.mark.parametrize("command", COMMANDS)
def test_runaway_lua_is_a_located_error_and_other_rules_hold(
    client: Client, command: str, expression: str
) -> None:
    client.write_policy(
        f'[[rule]]\nname = "lua"\nwhen.lua = "{expression}"\nmessage = "no"\n{NEEDS_TIME}'
    )
    assert "site-policy.toml:3:" in client.run(job_line(command, "-t5"), check=True).stderr
    assert "needs-time" in refused_by(client.run(job_line(command, "")))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_users_text_stays_text(client: Client, cluster: Cluster, command: str) -> None:
    client.write_policy("""
        [[rule]]
        name = "copy"
        set.--comment = "name={job_name}"
        message = "named {job_name}"
    """)
    text = "'a' \"b\" {user} %s%n $(c)\nd"
    words = ["--wrap", "true", "-H"] if command == "sbatch" else [HERE, "true"]
    said = client.run([command, "-J", text, *words], check=True).stderr
    assert "named " + text.replace("\n", "\\n") in said
    listed = cluster.admin.run(f"squeue -h -t all -o %k -j {cluster.job_ids()[-1]}").stdout
    assert listed == f"name={text}\n"
