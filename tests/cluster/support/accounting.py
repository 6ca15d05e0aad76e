"""A real slurmdbd, on a private MariaDB that the tests of one run share."""

import atexit
import contextlib
import functools
import itertools
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import HOST, Cluster, Daemon, free_port, slurm_program
from harness.build import public_folder, slurm_plugins
from harness.process import PATH

_numbers = itertools.count()


@functools.cache
def _database() -> tuple[int, Path]:
    """Its port and its data folder."""
    port, folder = free_port(), public_folder("spolicy-db-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    data = folder / "data"
    options = ["--no-defaults", f"--datadir={data}", "--user=root", "--debug-no-sync"]
    options += ["--innodb-log-file-size=8M", "--innodb-flush-method=nosync"]
    install = ["mariadb-install-db", *options, "--skip-test-db"]
    subprocess.run(install, check=True, capture_output=True, env={"PATH": PATH})
    options += ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={data}/socket"]
    server = Daemon(["mariadbd", *options, "--skip-grant-tables"], folder / "log", {})
    atexit.register(server.kill)
    server.wait_for_port(port)
    return port, data


def _start_slurmdbd(cluster: Cluster, port: int) -> None:
    slurm_plugins("accounting_storage_mysql.so")
    database_port, data = _database()
    name = f"accounts{next(_numbers)}"
    (data / name).mkdir()  # Debian 13's slurmdbd fails if it has to create it.
    settings = f"""\
        AuthInfo=socket={cluster.munge_socket}
        DbdHost={HOST}
        DbdAddr=127.0.0.1
        DbdPort={port}
        SlurmUser=root
        PidFile={cluster.folder}/slurmdbd.pid
        StorageType=accounting_storage/mysql
        StorageHost=127.0.0.1
        StoragePort={database_port}
        StorageLoc={name}
        StorageUser=root
        """
    cluster.server.write_etc("slurmdbd.conf", re.sub(r"(?m)^ +", "", settings), 0o600)
    cluster.start_munge()
    cluster.start_daemon(slurm_program("slurmdbd"), "-D").wait_for_port(port)


@contextlib.contextmanager
def accounted(cluster: Cluster, enforce: str, accounts: str) -> Iterator[Cluster]:
    """Starts the cluster with a new database. `accounts` has a command of sacctmgr on each line."""
    port = free_port()
    cluster.add_conf(
        "AccountingStorageType=accounting_storage/slurmdbd",
        "AccountingStorageHost=127.0.0.1",
        f"AccountingStoragePort={port}",
        f"AccountingStoragePass={cluster.munge_socket}",
        *([f"AccountingStorageEnforce={enforce}"] if enforce else []),
    )
    with contextlib.ExitStack() as stack:
        stack.callback(cluster.remove)
        _start_slurmdbd(cluster, port)
        for line in ["add cluster private", *accounts.splitlines()]:
            if line == "start":
                # Only slurmctld adds GPUs to the database's trackable resources.
                cluster.start_controller()
                cluster.stop_controller()
            else:
                cluster.admin.run(f"sacctmgr -i {line}", check=True)
        yield stack.enter_context(cluster)
