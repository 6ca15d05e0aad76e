"""Options of recent releases mean the same in both gates."""

from collections.abc import Iterator

import pytest
from harness import USER, Cluster, plugin_line
from support.gated import gated_cluster, refused_by

POLICY = """
[[rule]]
name = "licences"
limit.licenses.matlab = { max = 2 }

[[rule]]
name = "interactive"
when.interactive = true
limit.time = { max = 60 }
"""


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    with gated_cluster(POLICY) as cluster:
        yield cluster


@pytest.mark.since(25, 11)
@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--resources=matlab:2", set()),
        ("--resources=matlab:3", {"licences"}),
        ("--resources=matlab:2 --licenses=matlab:1", {"licences"}),
    ],
)
def test_resources_count_as_licences(gated: Cluster, options: str, rules: set[str]) -> None:
    line = f"sbatch -H {options} --wrap true"
    by_plugin = gated.client(plugin_line(), policy=POLICY).run(line)
    assert refused_by(by_plugin) == refused_by(gated.admin.run(line)) == rules
    assert "denied" not in by_plugin.stderr


@pytest.mark.since(25, 5)
def test_an_external_job_is_a_batch_job(gated: Cluster) -> None:
    client = gated.client(plugin_line(), policy=POLICY)
    job_id = client.run("sbatch -H --external -t 600", user=USER).job_id
    gated.admin.run(f"scontrol update JobId={job_id} TimeLimit=300", user=USER, check=True)
    assert refused_by(gated.admin.run("salloc -H -t 600 true")) == {"interactive"}
