// Usage: submit_counts NAME [FIELD=VALUE...]
//
// Submits a batch job through libslurm, with counts and lists that no command would send.
#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Whether the word is NAME=NUMBER.
static int gives(const char* word, const char* name, uint32_t* number) {
  const size_t length = strlen(name);
  if (strncmp(word, name, length) != 0 || word[length] != '=') return 0;
  *number = (uint32_t)strtoul(word + length + 1, NULL, 0);
  return 1;
}

// Whether the word is NAME=TEXT.
static int gives_text(char* word, const char* name, char** text) {
  const size_t length = strlen(name);
  if (strncmp(word, name, length) != 0 || word[length] != '=') return 0;
  *text = word + length + 1;
  return 1;
}

static int sets_text_field(char* word, job_desc_msg_t* job) {
  return gives_text(word, "partition", &job->partition) ||
         gives_text(word, "req_nodes", &job->req_nodes) ||
         gives_text(word, "tres_per_job", &job->tres_per_job) ||
         gives_text(word, "tres_per_node", &job->tres_per_node) ||
         gives_text(word, "tres_per_socket", &job->tres_per_socket) ||
         gives_text(word, "tres_per_task", &job->tres_per_task) ||
         gives_text(word, "cpus_per_tres", &job->cpus_per_tres) ||
         gives_text(word, "mem_per_tres", &job->mem_per_tres);
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  slurm_init(NULL);
  char* environment[] = {"A=b"};
  job_desc_msg_t job;
  slurm_init_job_desc_msg(&job);
  job.name = argv[1];
  job.script = "#!/bin/sh\nsleep 60\n";
  job.work_dir = "/";
  job.std_out = "/dev/null";
  job.environment = environment;
  job.env_size = 1;
  job.user_id = getuid();
  job.group_id = getgid();
  for (int at = 2; at < argc; ++at) {
    uint32_t small = 0;
    if (gives(argv[at], "cpus_per_task", &small)) {
      job.cpus_per_task = (uint16_t)small;
    } else if (gives(argv[at], "ntasks_per_node", &small)) {
      job.ntasks_per_node = (uint16_t)small;
    } else if (gives(argv[at], "overcommit", &small)) {
      job.overcommit = (uint8_t)small;
    } else if (gives(argv[at], "sockets_per_node", &small)) {
      job.sockets_per_node = (uint16_t)small;
    } else if (!sets_text_field(argv[at], &job) &&
               !gives(argv[at], "time_limit", &job.time_limit) &&
               !gives(argv[at], "priority", &job.priority) &&
               !gives(argv[at], "min_nodes", &job.min_nodes) &&
               !gives(argv[at], "max_nodes", &job.max_nodes) &&
               !gives(argv[at], "num_tasks", &job.num_tasks) &&
               !gives(argv[at], "min_cpus", &job.min_cpus)) {
      return 2;
    }
  }
  submit_response_msg_t* response = NULL;
  if (slurm_submit_batch_job(&job, &response) != SLURM_SUCCESS) {
    slurm_perror("submit_counts");
    return 1;
  }
  return 0;
}
