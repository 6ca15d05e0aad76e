// Turns options into what sbatch, salloc and srun send the controller for them.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <string_view>

#include "parser/model/submission.hpp"
#include "spank/job_desc/slurm_record.hpp"

namespace spolicy {

struct SentField {
  Field field;
  SentValue value;

  friend bool operator==(const SentField& one, const SentField& other) {
    return one.value == other.value;
  }
};

using Variables = std::map<std::string, std::string, std::less<>>;

struct SentJob {
  std::map<std::string_view, SentField> fields;  // By name. Those that are not set are left out.
  std::uint64_t flags = 0;
  Variables exported;     // What sbatch adds to the job's environment.
  Variables job_control;  // What its prolog and epilog get.

  [[nodiscard]] SentValue value_of(Field field) const;
};

// What a command knows beside the options.
struct Sender {
  Command command = Command::sbatch;
  Release release{};
  std::string folder;
  std::string default_name;
  std::time_t (*parse_date)(const std::string& text) = nullptr;
  // -B was given. It has no field of its own, and counts the tasks even without --nodes.
  bool has_extra_node_info = false;
};

// It leaves out the options that have no row in the table of fields.
SentJob encode(const Component& component, const Sender& sender);

}  // namespace spolicy
