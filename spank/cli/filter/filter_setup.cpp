// What this release's slurmctld gives every job_submit.lua, whatever the job.
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "parser/model/release_differences.hpp"
#include "parser/values/text.hpp"
#include "spank/cli/filter/lua_value.hpp"
#include "spank/host/system/built_for.hpp"

namespace spolicy {
namespace {

struct NamedNumber {
  const char* name;
  double value;
};
#define CONSTANT(name) \
  NamedNumber { #name, static_cast < double>(name) }

// clang-format off
constexpr NamedNumber slurm_constants[] = {  // NOLINT(modernize-avoid-c-arrays): it has #if in it.
  {"ERROR", SLURM_ERROR}, {"FAILURE", SLURM_ERROR}, {"SUCCESS", SLURM_SUCCESS},
  {"MAIL_JOB_TIME890", MAIL_JOB_TIME90},  // Slurm spells it so.
  CONSTANT(ALLOC_SID_ADMIN_HOLD), CONSTANT(ALLOC_SID_USER_HOLD), CONSTANT(GRES_DISABLE_BIND),
  CONSTANT(GRES_ENFORCE_BIND), CONSTANT(INFINITE), CONSTANT(INFINITE64), CONSTANT(JOB_SHARED_MCS),
  CONSTANT(JOB_SHARED_NONE), CONSTANT(JOB_SHARED_OK), CONSTANT(JOB_SHARED_USER), CONSTANT(KILL_INV_DEP),
  CONSTANT(MAIL_INVALID_DEPEND), CONSTANT(MAIL_JOB_BEGIN), CONSTANT(MAIL_JOB_END), CONSTANT(MAIL_JOB_FAIL),
  CONSTANT(MAIL_JOB_REQUEUE), CONSTANT(MAIL_JOB_STAGE_OUT), CONSTANT(MAIL_JOB_TIME100),
  CONSTANT(MAIL_JOB_TIME50), CONSTANT(MAIL_JOB_TIME80), CONSTANT(MEM_PER_CPU), CONSTANT(NICE_OFFSET),
  CONSTANT(NO_KILL_INV_DEP), CONSTANT(NO_VAL), CONSTANT(NO_VAL16), CONSTANT(NO_VAL64), CONSTANT(NO_VAL8),
  CONSTANT(SHARED_FORCE), CONSTANT(SPREAD_JOB), CONSTANT(USE_MIN_NODES),
#if !SLURM_LUA_NAMES_EVERY_ERROR
  CONSTANT(ESLURM_ACCESS_DENIED), CONSTANT(ESLURM_ACCOUNTING_POLICY), CONSTANT(ESLURM_INVALID_ACCOUNT),
  CONSTANT(ESLURM_INVALID_LICENSES), CONSTANT(ESLURM_INVALID_NODE_COUNT), CONSTANT(ESLURM_INVALID_TIME_LIMIT),
  CONSTANT(ESLURM_JOB_MISSING_SIZE_SPECIFICATION), CONSTANT(ESLURM_MISSING_TIME_LIMIT),
#else
  CONSTANT(SLURM_SUCCESS), CONSTANT(SLURM_ERROR), CONSTANT(EINPROGRESS),
#include <slurm_errors.inc>
#endif
#if SLURM_LUA_HAS_GRES_SHARING
  CONSTANT(GRES_ALLOW_TASK_SHARING), CONSTANT(GRES_MULT_TASKS_PER_SHARING), CONSTANT(GRES_ONE_TASK_PER_SHARING),
#endif
#if SLURM_LUA_HAS_STEPMGR
  CONSTANT(STEPMGR_ENABLED),
#endif
#if SLURM_LUA_HAS_SEGMENTS
  CONSTANT(CONSOLIDATE_SEGMENTS), CONSTANT(EXPEDITED_REQUEUE), CONSTANT(SPREAD_SEGMENTS),
#endif
};
// clang-format on
#undef CONSTANT

void fill_fields(LuaFields& fields, std::string_view names, const LuaField& value) {
  for (const std::string_view name : split(names, ' ')) fields[std::string(name)] = value;
}

// The fields that are not nil in a job with no options.
LuaFields blank_job() {
  LuaFields fields{{"cron_job", false}};
  fill_fields(fields,
              "argc begin_time boards_per_node contiguous end_time immediate mail_type "
              "ntasks_per_board sockets_per_board spank_job_env_size",
              0.0);
  fill_fields(fields,
              "cores_per_socket cpus_per_task ntasks_per_core ntasks_per_node ntasks_per_socket "
              "ntasks_per_tres pn_min_cpus reboot requeue shared sockets_per_node threads_per_core",
              double{NO_VAL16});
  fill_fields(fields,
              "cpu_freq_gov cpu_freq_max cpu_freq_min delay_boot het_job_offset max_cpus max_nodes "
              "min_nodes nice num_tasks pn_min_tmp_disk priority req_switch site_factor time_limit "
              "time_min wait4switch",
              double{NO_VAL});
  if (by_release::lua_has_power_flags(built_for)) fields["power_flags"] = 0.0;
  if (by_release::lua_has_segment_size(built_for)) fields["segment_size"] = 0.0;
  return fields;
}

LuaFields writable_fields() {
  const std::string text = "s";
  const std::string number = "n";
  LuaFields fields;
  fill_fields(fields,
              "account acctg_freq admin_comment array_inx batch_features burst_buffer clusters "
              "comment container cpus_per_tres dependency exc_nodes extra features licenses "
              "mail_user mem_per_tres name partition prefer qos req_nodes reservation script "
              "selinux_context std_err std_in std_out tres_bind tres_freq tres_per_job "
              "tres_per_node tres_per_socket tres_per_task wckey work_dir",
              text);
  fill_fields(fields,
              "begin_time bitflags contiguous cores_per_socket cpu_freq_gov cpu_freq_max "
              "cpu_freq_min cpus_per_task delay_boot end_time immediate mail_type max_cpus "
              "max_nodes min_cpus min_mem_per_cpu min_mem_per_node min_nodes nice ntasks_per_node "
              "ntasks_per_socket ntasks_per_tres num_tasks pn_min_cpus pn_min_memory "
              "pn_min_tmp_disk priority reboot req_switch requeue shared site_factor "
              "sockets_per_node threads_per_core time_limit time_min wait4switch",
              number);
  if (by_release::lua_has_power_flags(built_for)) fields["power_flags"] = number;
  if (by_release::lua_has_mcs_label(built_for)) fields["mcs_label"] = text;
  if (by_release::lua_has_segment_size(built_for)) fields["segment_size"] = number;
  if (by_release::lua_has_core_spec(built_for))
    fill_fields(fields, "core_spec thread_spec", number);
  return fields;
}

// A partition with nothing but a name in slurm.conf.
LuaFields usual_partition() {
  LuaFields fields{{"default_time", double{NO_VAL}}, {"state_up", double{PARTITION_UP}}};
  fill_fields(fields, "max_cpus_per_node max_nodes max_nodes_orig max_time", double{INFINITE});
  fill_fields(fields,
              "def_mem_per_node max_mem_per_node min_nodes min_nodes_orig total_cpus total_nodes",
              0.0);
  fill_fields(fields, "max_oversubscribe max_share priority_job_factor priority_tier", 1.0);
  return fields;
}

LuaFields lua_fields_of(const Tres& numbers) {
  LuaFields fields;
  for (const auto& [name, number] : numbers) fields[name] = static_cast<double>(number);
  return fields;
}

LuaFieldsByName lua_fields_of(const std::vector<LuaRecord>& records) {
  LuaFieldsByName all;
  for (const LuaRecord& record : records) {
    all[record.name] = lua_fields_of(record.numbers);
    all[record.name].insert(record.texts.begin(), record.texts.end());
  }
  return all;
}

}  // namespace

FilterSetup filter_setup(const std::string& cluster_name, const LuaRecords& cluster) {
  LuaFields constants{{"CLUSTER_NAME", cluster_name}};
  for (const auto& [name, value] : slurm_constants) constants[name] = value;
  return {std::move(constants),
          blank_job(),
          writable_fields(),
          usual_partition(),
          lua_fields_of(cluster.qos_priorities),
          lua_fields_of(cluster.partitions),
          lua_fields_of(cluster.reservations)};
}

}  // namespace spolicy
