// What Slurm's accounting database holds of a job's request.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "spank/policy/model/value.hpp"

namespace spolicy {

// For the whole job.
struct SacctResources {
  std::optional<Count> nodes;
  std::optional<Count> cpus;
  std::optional<Count> memory;          // In MiB.
  std::optional<Count> gpus;            // 0 also where the site does not track them.
  std::optional<std::string> gpu_type;  // If all of them have this one.
};

// A member has no value if the file lacks its column, or does not show where its cell ends.
struct SacctJob {
  enum class Kind : std::uint8_t { unknown, single, array, heterogeneous };
  Kind kind = Kind::unknown;
  Count id = 0;  // An array's tasks share one, and so do the components of a heterogeneous job.
  std::string user;
  std::optional<Count> uid;
  std::optional<Date> day;
  std::optional<std::string> submitted;  // The date and time, in a form that sorts.
  std::optional<std::string> group, name, partition, account, qos, constraints, reservation, folder,
      comment, submit_line;
  // As the job asked for them, and empty if it did not. Only later releases record these.
  std::optional<std::string> requested_qos, requested_reservation;
  // In minutes, or "UNLIMITED". It is empty for a job that has not been given one yet.
  std::optional<std::string> time_limit;
  SacctResources requested;
  SacctResources allocated;
  std::optional<bool> memory_is_per_cpu;
  std::string_view warning;  // About a cell that could not be read. It follows the file's name.
};

using VisitSacctJob = std::function<void(const SacctJob&)>;

// Notes one element of a list of trackable resources, such as "gres/gpu:a100" and 2.
inline void add_resource(SacctResources& resources, std::string_view name, Count count) {
  constexpr std::string_view typed_gpu = "gres/gpu:";
  if (name == "node") resources.nodes = count;
  if (name == "cpu") resources.cpus = count;
  if (name == "mem") resources.memory = count;
  const bool is_typed = name.starts_with(typed_gpu);
  if (!is_typed && name != "gres/gpu") return;
  if (count > resources.gpus) resources.gpu_type.reset();
  if (count >= resources.gpus) resources.gpus = count;
  if (is_typed && count == resources.gpus) resources.gpu_type = name.substr(typed_gpu.size());
}

// Of a job that ends within seconds, slurmdbd may have heard only that. Its empty cells are
// unknown.
inline SacctJob without_blank_cells(const SacctJob& job) {
  const bool is_blank = !job.requested.cpus && job.submit_line.value_or("").empty() &&
                        job.partition.value_or("").empty();
  return is_blank ? SacctJob{.id = job.id, .user = job.user, .day = job.day} : job;
}

}  // namespace spolicy
