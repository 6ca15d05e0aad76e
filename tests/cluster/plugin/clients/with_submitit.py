import os

import submitit

job = submitit.SlurmExecutor(folder="logs").submit(os.getenv, "SLURM_JOB_ID")
print("submitted as", job.job_id)
print("ran in", job.result())
