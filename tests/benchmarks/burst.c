// Usage: burst COUNT COMMENT GRES ACCOUNTS MINUTES FIRST_UID
//
// Submits the benchmark's job COUNT times, held, and far faster than sbatch can start. The requests
// go round ACCOUNTS different accounts. Unless FIRST_UID is 0, each is for the next user, from
// that one on. It prints how many were accepted, and the seconds taken.
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  slurm_init(NULL);
  char account[32];
  char* environment[] = {"A=b"};
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.name = "train-7";
  job.partition = "gpu";
  job.account = account;
  job.qos = "normal";
  job.features = "el9";
  job.comment = argv[2];
  job.tres_per_node = argv[3];
  job.min_nodes = job.max_nodes = 1;
  job.num_tasks = 4;
  job.cpus_per_task = 2;
  job.min_cpus = 8;
  job.pn_min_memory = 16384;
  job.time_limit = (uint32_t)atoi(argv[5]);
  job.priority = 0;
  job.script = "#!/bin/sh\ntrue\n";
  job.std_in = "/dev/null";
  job.work_dir = "/";
  job.environment = environment;
  job.env_size = 1;
  job.user_id = getuid();
  job.group_id = getgid();
  int accepted = 0;
  const double started = now();
  for (int sent = 0; sent < atoi(argv[1]); ++sent) {
    snprintf(account, sizeof account, "ab%d", 1000 + sent % atoi(argv[4]));
    if (atoi(argv[6]) != 0) job.user_id = (uid_t)(atoi(argv[6]) + sent);
    submit_response_msg_t* response = NULL;
    if (slurm_submit_batch_job(&job, &response) != SLURM_SUCCESS) continue;
    ++accepted;
    slurm_free_submit_response_response_msg(response);
  }
  printf("%d %f\n", accepted, now() - started);
  return 0;
}
