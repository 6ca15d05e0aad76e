#include "spank/host/slurm/job_origin.hpp"

#include <slurm/slurmdb.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <type_traits>

#include "spank/cluster/model/cluster.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/load_job.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {
namespace {

const char* listed_submit_line(const auto& job) {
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

std::optional<std::string> load_submit_line(void* libslurm, const slurm_job_info_t& job,
                                            std::uint32_t id, bool asks_slurmdbd) {
  if (const char* line = listed_submit_line(job)) return line;
  if (!asks_slurmdbd) return std::nullopt;

  using SlurmList = std::remove_pointer_t<decltype(slurmdb_job_cond_t::step_list)>;
  const auto owned = [libslurm](SlurmList* list) {
    return std::unique_ptr<SlurmList, void (*)(SlurmList*)>(
        list, &SLURM_API(libslurm, slurm_list_destroy));
  };
  const auto list_of = [&](void* item) {
    auto list = owned(SLURM_API(libslurm, slurm_list_create)(nullptr));
    SLURM_API(libslurm, slurm_list_append)(list.get(), item);
    return list;
  };
  slurm_selected_step_t whole_job{
      .array_task_id = NO_VAL, .het_job_offset = NO_VAL, .step_id = JobIdArgument{id}};
  const auto steps = list_of(&whole_job);
  const auto clusters = list_of(loaded_slurm_conf(libslurm).cluster_name);
  slurmdb_job_cond_t condition{.cluster_list = clusters.get(),
                               .db_flags = SLURMDB_JOB_FLAG_NOTSET,
                               .flags = JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC,
                               .step_list = steps.get()};

  errno = 0;
  void* database = SLURM_API(libslurm, slurmdb_connection_get)(nullptr);
  const auto found =
      owned(errno == 0 ? SLURM_API(libslurm, slurmdb_jobs_get)(database, &condition) : nullptr);
  SLURM_API(libslurm, slurmdb_connection_close)(&database);
  if (!found) throw LookUpFailed("slurmdbd does not answer");
  for (const auto* each : items_of<slurmdb_job_rec_t>(libslurm, found.get())) {
    // An older job may have had the same id.
    if (each->submit >= job.submit_time - 1 && each->submit_line != nullptr)
      return each->submit_line;
  }
  return std::nullopt;
}

}  // namespace spolicy
