import os

from dask_jobqueue import SLURMCluster
from distributed import Client

on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
cluster = SLURMCluster(n_workers=1, cores=1, memory="1GB", scheduler_options=on_loopback)
with Client(cluster) as client:
    client.wait_for_workers(1, timeout=30)
    print("submitted as", *(job.job_id for job in cluster.workers.values()))
    print("ran in", client.submit(os.getenv, "SLURM_JOB_ID").result())
