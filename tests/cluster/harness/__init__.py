"""A private Slurm cluster on loopback, for the tests, the demo and the benchmark.

conftest.py shows how a test uses it, and site.py lists the nodes and partitions.
"""

from .build import CHECKOUT, SHARED, SLURM, built, plugin_line, slurm_program, slurm_release
from .client import USER, Client, Result
from .cluster import Cluster
from .process import Daemon, free_port, wait_for
from .site import HOST

__all__ = [
    "CHECKOUT",
    "HOST",
    "SHARED",
    "SLURM",
    "USER",
    "Client",
    "Cluster",
    "Daemon",
    "Result",
    "built",
    "free_port",
    "plugin_line",
    "slurm_program",
    "slurm_release",
    "wait_for",
]
