#include "spank/host/slurm/job_origin.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <slurm/slurmdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <type_traits>

#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/load_job.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {
namespace {

const char* submit_line_in(const auto& job) {
  if constexpr (requires { job.submit_line; }) return job.submit_line;
  return nullptr;
}

}  // namespace

std::optional<std::string> load_batch_script(void* libslurm, std::uint32_t id) {
  auto& load = SLURM_API(libslurm, slurm_job_batch_script);
  char* bytes = nullptr;
  std::size_t size = 0;
  std::FILE* stream = open_memstream(&bytes, &size);
  if (stream == nullptr) return std::nullopt;
  const int status = load(stream, JobIdArgument{id});
  const bool is_whole = std::fclose(stream) == 0 && status == SLURM_SUCCESS;
  const std::unique_ptr<char, void (*)(void*)> owned(bytes, std::free);
  return is_whole ? std::optional(std::string(bytes, size)) : std::nullopt;
}

const char* listed_submit_line(const slurm_job_info_t& job) { return submit_line_in(job); }

StoredLines load_submit_lines(void* libslurm, const std::set<std::uint32_t>& ids) {
  using SlurmList = std::remove_pointer_t<decltype(slurmdb_job_cond_t::step_list)>;
  const auto owned = [libslurm](SlurmList* list) {
    return std::unique_ptr<SlurmList, void (*)(SlurmList*)>(
        list, &SLURM_API(libslurm, slurm_list_destroy));
  };
  const auto steps = owned(SLURM_API(libslurm, slurm_list_create)(nullptr));
  const auto clusters = owned(SLURM_API(libslurm, slurm_list_create)(nullptr));
  auto& append = SLURM_API(libslurm, slurm_list_append);
  std::deque<slurm_selected_step_t> whole_jobs;
  for (const std::uint32_t id : ids) {
    whole_jobs.push_back(
        {.array_task_id = NO_VAL, .het_job_offset = NO_VAL, .step_id = JobIdArgument{id}});
    append(steps.get(), &whole_jobs.back());
  }
  append(clusters.get(), loaded_slurm_conf(libslurm).cluster_name);
  slurmdb_job_cond_t condition{.cluster_list = clusters.get(),
                               .db_flags = SLURMDB_JOB_FLAG_NOTSET,
                               .flags = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC,
                               .step_list = steps.get()};

  // Older releases leave Nagle's algorithm on, which holds the request back for 40 ms. The
  // connection's record is private, but its socket gets the lowest free descriptor.
  const int socket = dup(STDOUT_FILENO);
  close(socket);
  errno = 0;
  void* database = SLURM_API(libslurm, slurmdb_connection_get)(nullptr);
  const bool is_connected = errno == 0;
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const auto found =
      owned(is_connected ? SLURM_API(libslurm, slurmdb_jobs_get)(database, &condition) : nullptr);
  SLURM_API(libslurm, slurmdb_connection_close)(&database);
  if (!found) throw LookUpFailed("slurmdbd does not answer");
  StoredLines lines;
  for (const std::uint32_t id : ids) lines[id];
  for (const auto* each : items_of<slurmdb_job_rec_t>(libslurm, found.get())) {
    if (each->submit_line == nullptr) continue;
    for (const std::uint32_t id : {each->jobid, each->array_job_id, each->het_job_id}) {
      if (ids.contains(id) && each->submit > lines[id].submitted)
        lines[id] = {each->submit, each->submit_line};
    }
  }
  return lines;
}

}  // namespace spolicy
