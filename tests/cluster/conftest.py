"""Fixtures for tests against real Slurm daemons. tests/run builds, then runs them.

    def test_refuses_a_job_without_a_time(client: Client, cluster: Cluster) -> None:
        client.write_policy('[[rule]]\\nname = "time"\\nrequire.--time = true')
        assert "--time is required" in client.run("sbatch --wrap true").stderr
        job_id = client.run("sbatch -H -t 5 --wrap true", user=USER).job_id
        assert cluster.job(job_id)["TimeLimit"] == "00:05:00"

Most tests share `cluster`, and vary the submitting side with `cluster.client(...)`. A test that
changes or stops the daemons starts its own, in a second or two: `with Cluster(...) as cluster:`.

SITE_POLICY_BUILD names the build folder. A test marked `full` runs only under --full, and the
`full` fixture lets a test choose its size. One marked `since(23, 2)` skips on an earlier Slurm.
"""

import signal
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import pytest
from harness import SLURM, Client, Cluster, plugin_line, sanitizers, slurm_program, slurm_release
from harness.build import BUILD


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run the long tests, at full size")
    parser.addoption("--clients", action="store_true", help="run the tests with real clients")
    parser.addoption("--sanitizers", action="store_true", help="the build has ASan and UBSan")


def pytest_configure() -> None:
    # A shell's background job ignores SIGINT, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_report_header() -> str:
    return "Slurm {}.{:02} under {}, build {}".format(*slurm_release(), SLURM, BUILD)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("full") and not item.config.getoption("--full"):
        pytest.skip("a long test: pass --full")
    if item.get_closest_marker("clients") and not item.config.getoption("--clients"):
        pytest.skip("needs real clients: use tests/run --clients")
    if item.get_closest_marker("sanitizers") and not item.config.getoption("--sanitizers"):
        pytest.skip("needs a build with ASan and UBSan: use .ci/run sanitizers")
    for marker in item.iter_markers("program"):
        slurm_program(*marker.args)
    for marker in item.iter_markers("since"):
        if slurm_release() < marker.args:
            pytest.skip("needs Slurm {}.{:02} or later".format(*marker.args))


@pytest.fixture(scope="session", autouse=True)
def sanitizer_reports(pytestconfig: pytest.Config) -> Iterator[Path | None]:
    """The folder of reports, under --sanitizers."""
    with (
        sanitizers.enabled() if pytestconfig.getoption("--sanitizers") else nullcontext() as folder
    ):
        yield folder


@pytest.fixture(autouse=True)
def no_sanitizer_report(sanitizer_reports: Path | None) -> Iterator[None]:
    """A report from any daemon or command fails the test, even if its assertions held."""
    yield
    if sanitizer_reports:
        sanitizers.assert_no_report(sanitizer_reports)


@pytest.fixture(scope="session")
def full(pytestconfig: pytest.Config) -> bool:
    return bool(pytestconfig.getoption("--full"))


@pytest.fixture(scope="session")
def shared_cluster() -> Iterator[Cluster]:
    """`cluster`, for fixtures of a wider scope. Its slurmd loads the plugin, if that is built."""
    plugstack = [plugin_line()] if (BUILD / "site_policy.so").exists() else []
    with Cluster(plugstack=plugstack) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster: Cluster) -> Iterator[Cluster]:
    """The session's cluster. The jobs that a test leaves are cancelled, and their records stay."""
    yield shared_cluster
    shared_cluster.cancel_jobs()


@pytest.fixture
def client(cluster: Cluster) -> Client:
    """A new submitting host with the plugin and an empty policy."""
    return cluster.client(plugin_line())


@pytest.fixture
def bare(cluster: Cluster) -> Client:
    """A new submitting host with no plugin."""
    return cluster.client()
