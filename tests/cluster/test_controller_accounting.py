"""Rules on the default account and QOS, with a real slurmdbd on a private MariaDB."""

import re
from collections.abc import Iterator

import pytest
from gated import gated_cluster, refused_by
from harness import HOST, Cluster, free_port

POLICY = """
[[rule]]
name = "gpu-qos"
when.partition = "gpu"
require.qos = "high"

[[rule]]
name = "long-account"
when.partition = "long"
require.account = "Physics"

[[rule]]
name = "short-qos"
when.partition = "short"
require.qos = "low"
"""

# Not "nobody", for whom Slurm 26.05 finds no association.
STUDENT, PHYSICIST, OPERATOR = "mail", "daemon", "bin"
# A user's first account is the default.
ACCOUNTING = f"""\
add cluster private
add qos high
add qos low
add account guests QOS=low
add user games Account=guests
add account teaching QOS=normal,high
add account physics QOS=normal,high DefaultQOS=high
add user {STUDENT} Account=teaching
add user {STUDENT} Account=physics
add user {STUDENT} Account=guests
add user {PHYSICIST} Account=physics
add user {PHYSICIST} Account=teaching
add user {OPERATOR} Account=teaching AdminLevel=Operator
add user sys Account=teaching Partition=gpu QOS=normal,high DefaultQOS=high
"""


def start_database(cluster: Cluster) -> int:
    """Gives its port."""
    port, data = free_port(), cluster.folder / "mariadb"
    options = ["--no-defaults", f"--datadir={data}", "--user=root", "--debug-no-sync"]
    options += ["--innodb-log-file-size=8M", "--innodb-flush-method=nosync"]
    cluster.admin.run(["mariadb-install-db", *options, "--skip-test-db"], check=True)
    (data / "slurm_acct_db").mkdir()  # Debian 13's slurmdbd fails if it has to create it.
    options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={data}/socket"]
    cluster.start_daemon("mariadbd", *options, "--skip-grant-tables").wait_for_port(port)
    return port


def start_slurmdbd(cluster: Cluster, port: int) -> None:
    settings = f"""\
        AuthInfo=socket={cluster.munge_socket}
        DbdHost={HOST}
        DbdAddr=127.0.0.1
        DbdPort={port}
        SlurmUser=root
        PidFile={cluster.folder}/slurmdbd.pid
        StorageType=accounting_storage/mysql
        StorageHost=127.0.0.1
        StoragePort={start_database(cluster)}
        StorageUser=root
        """
    cluster.server.write_etc("slurmdbd.conf", re.sub(r"(?m)^ +", "", settings), 0o600)
    cluster.start_munge()
    cluster.start_daemon("slurmdbd", "-D").wait_for_port(port)


@pytest.fixture(scope="module")
def gated() -> Iterator[Cluster]:
    port = free_port()
    cluster = gated_cluster(
        POLICY,
        conf=[
            "AccountingStorageType=accounting_storage/slurmdbd",
            "AccountingStorageHost=127.0.0.1",
            f"AccountingStoragePort={port}",
            "AccountingStorageEnforce=associations,qos",
        ],
    )
    for client in (cluster.server, cluster.admin):
        with client.slurm_conf.open("a") as conf:
            conf.write(f"AccountingStoragePass={cluster.munge_socket}\n")
    start_slurmdbd(cluster, port)
    for line in ACCOUNTING.splitlines():
        cluster.admin.run(f"sacctmgr -i {line}", check=True)
    with cluster:
        yield cluster


@pytest.mark.parametrize(
    ("user", "options", "rules", "gets"),
    [
        (STUDENT, "-p gpu", {"gpu-qos"}, None),
        (STUDENT, "-p gpu -q high", set(), ("teaching", "high")),
        (STUDENT, "-p gpu -A physics", set(), ("physics", "high")),
        (PHYSICIST, "-p gpu", set(), ("physics", "high")),
        (PHYSICIST, "-p gpu -A teaching", {"gpu-qos"}, None),
        ("sys", "-p gpu,gpu", set(), ("teaching", "high")),
        (STUDENT, "-p cpu,gpu", {"gpu-qos"}, None),
        # Looking up the default QOS for "gpu" frees job_desc's partition list, with "cpu" unread.
        (PHYSICIST, "-p gpu,cpu", set(), ("physics", "high")),
        (STUDENT, "-p long", {"long-account"}, None),
        (PHYSICIST, "-p long", set(), ("physics", "high")),
        (STUDENT, "", set(), ("teaching", "normal")),
        # An association's only QOS is its default.
        ("games", "-p short", set(), ("guests", "low")),
        ("games", "-p gpu", {"gpu-qos"}, None),
        (STUDENT, "-p short -A guests", set(), ("guests", "low")),
        (STUDENT, "-p short", {"short-qos"}, None),
    ],
)
def test_rules_hold_on_the_defaults_that_slurm_gives(
    gated: Cluster, user: str, options: str, rules: set[str], gets: tuple[str, str] | None
) -> None:
    result = gated.admin.run(f"sbatch -H {options} --wrap true", user=user)
    assert refused_by(result) == rules
    if gets:
        job = gated.job(result.job_id)
        assert (job["Account"], job["QOS"]) == gets


@pytest.mark.parametrize(
    ("user", "options", "change", "works"),
    [
        (STUDENT, "-p gpu -q high", "QOS=normal", False),
        (STUDENT, "-p gpu -q high", "QOS=", False),
        (PHYSICIST, "-p gpu -q high -A teaching", "QOS=", False),
        (STUDENT, "", "Partition=gpu", False),
        (STUDENT, "", "Partition=gpu QOS=high", True),
        (PHYSICIST, "-p long", "Account=teaching", False),
        (OPERATOR, "-p gpu -q high", "QOS=normal", True),
    ],
)
def test_an_update_keeps_to_the_rules_on_account_and_qos(
    gated: Cluster, user: str, options: str, change: str, works: bool
) -> None:
    job_id = gated.admin.run(f"sbatch -H {options} --wrap true", user=user).job_id
    result = gated.admin.run(f"scontrol update JobId={job_id} {change}", user=user)
    assert (result.returncode == 0, "denied" in result.stderr) == (works, not works), result


def test_going_back_to_a_default_qos_that_passes_is_left_to_slurm(gated: Cluster) -> None:
    """22.05 takes an empty QOS for the default, and 24.11 refuses it."""
    job_id = gated.admin.run("sbatch -H -p gpu -q high -A physics --wrap true", user=STUDENT).job_id
    result = gated.admin.run(f"scontrol update JobId={job_id} QOS=", user=STUDENT)
    assert result.returncode == 0 or result.stderr.startswith("Invalid qos"), result
