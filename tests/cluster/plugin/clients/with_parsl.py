import os
import sys
from pathlib import Path

import parsl
from parsl.executors import HighThroughputExecutor
from parsl.providers import SlurmProvider

# Parsl finds its helper programs by name.
os.environ["PATH"] += f":{Path(sys.executable).parent}"
provider = SlurmProvider(init_blocks=1, max_blocks=1)
executor = HighThroughputExecutor(provider=provider, address="127.0.0.1", max_workers_per_node=1)
with parsl.load(parsl.Config(executors=[executor], strategy_period=0.5)):
    print("ran in", parsl.python_app(lambda: __import__("os").getenv("SLURM_JOB_ID"))().result())
    print("submitted as", *provider.resources)
