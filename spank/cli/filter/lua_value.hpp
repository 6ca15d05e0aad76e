// The values that slurmctld hands to a job_submit.lua, or a command to a cli_filter.lua.
#pragma once

#include <map>
#include <string>
#include <variant>

#include "spank/cluster/model/records.hpp"

namespace spolicy {

// std::monostate is nil.
using LuaField = std::variant<std::monostate, double, std::string, bool>;
using LuaFields = std::map<std::string, LuaField, std::less<>>;
using LuaFieldsByName = std::map<std::string, LuaFields, std::less<>>;

template <class Held>
const Held* field_in(const LuaFields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found != fields.end() ? std::get_if<Held>(&found->second) : nullptr;
}

// What is the same for every job.
struct FilterSetup {
  LuaFields constants;  // Of the table `slurm`.
  LuaFields blank_job;
  LuaFields writable;  // The fields of job_desc that a filter may set, each with "n" or "s".
  LuaFields usual_partition;
  LuaFields qos_priorities;
  LuaFieldsByName partitions;
  LuaFieldsByName reservations;
};

struct FilterJob {
  double user_id = 0;
  // Those that differ from the blank job's. For a cli_filter, the options as they were typed.
  LuaFields fields;
  LuaFields environment;
  LuaFields argv;  // By position, as is the next.
  LuaFields spank_environment;
  LuaFieldsByName associations;  // By "ACCOUNT", or "ACCOUNT PARTITION".
  LuaFields partitions;          // Those that the user may use, with 1 for the default.
  LuaFields queued;              // For an update: the job as it is.
  bool overcommits = false;      // Lua cannot see that field.
};

FilterSetup filter_setup(const std::string& cluster_name, const LuaRecords& cluster);

}  // namespace spolicy
