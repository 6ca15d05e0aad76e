// Submits a job for each line of its input, far faster than sbatch can start.
// A line is: UID PARTITION MINUTES TASKS DEPENDENCY, with "-" for no dependency.
#include <slurm/slurm.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  slurm_init(NULL);
  char partition[32];
  char dependency[32];
  char* environment[] = {"A=b"};
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.name = "train";
  job.partition = partition;
  job.script = "#!/bin/sh\ntrue\n";
  job.work_dir = "/";
  job.environment = environment;
  job.env_size = 1;
  job.group_id = 65534;
  while (scanf("%u %31s %u %u %31s", &job.user_id, partition, &job.time_limit, &job.num_tasks,
               dependency) == 5) {
    job.min_cpus = job.num_tasks;
    job.dependency = strcmp(dependency, "-") == 0 ? NULL : dependency;
    submit_response_msg_t* response = NULL;
    if (slurm_submit_batch_job(&job, &response) != SLURM_SUCCESS) {
      slurm_perror("fill_queue");
      return 1;
    }
    slurm_free_submit_response_response_msg(response);
  }
  return 0;
}
