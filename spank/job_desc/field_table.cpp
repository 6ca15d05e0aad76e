#include "spank/job_desc/field_table.hpp"

#include <algorithm>
#include <array>

namespace spolicy {
namespace {

constexpr auto option_fields = [] {
  using enum Encoding;
  using enum Fidelity;
  constexpr bool sizes = true;
  // Sorted by option.
  return std::to_array<OptionField>({
      {"account", "account", "account", text, exact},
      {"array", "array_inx", nullptr, text, exact},
      {"batch", "batch_features", "batch_features", text, exact},
      {"begin", "begin_time", nullptr, nonzero, presence},
      {"comment", "comment", "comment", text, exact},
      {"constraint", "features", "features", text, exact},
      {"container", "container", "container", text, exact},
      {"contiguous", "contiguous", nullptr, one, exact},
      {"cores-per-socket", "cores_per_socket", nullptr, short_count, derived, sizes},
      {"cpus-per-gpu", "cpus_per_tres", "cpus_per_tres", per_gpu, exact, sizes},
      {"cpus-per-task", "cpus_per_task", nullptr, short_count, derived, sizes},
      {"dependency", "dependency", nullptr, text, exact},
      {"error", "std_err", "std_err", text, presence},
      {"exclude", "exc_nodes", nullptr, text, presence},
      {"exclusive", "shared", nullptr, sharing, exact, sizes},
      {"extra", "extra", nullptr, text, exact},
      {"gpus", "tres_per_job", "tres_per_job", gpus, exact, sizes},
      {"gpus-per-socket", "tres_per_socket", "tres_per_socket", gpus, exact, sizes},
      {"gpus-per-task", "tres_per_task", "tres_per_task", gpus, derived, sizes},
      {"gres", "tres_per_node", "tres_per_node", gres, effect, sizes},
      {"hold", "priority", nullptr, zero, exact},
      {"job-name", "name", "name", text, derived},
      {"licenses", "licenses", "licenses", text, exact},
      {"mail-type", "mail_type", nullptr, nonzero, presence},
      {"mail-user", "mail_user", nullptr, text, exact},
      {"mem", "min_mem_per_node", "min_mem_per_node", mebibytes, exact, sizes},
      {"mem-per-cpu", "min_mem_per_cpu", "min_mem_per_cpu", mebibytes, exact, sizes},
      {"mem-per-gpu", "mem_per_tres", "mem_per_tres", per_gpu, exact, sizes},
      {"mincpus", "pn_min_cpus", "pn_min_cpus", short_count, derived, sizes},
      {"network", "network", nullptr, text, exact},
      {"nice", "nice", "nice", nice, presence},
      {"no-requeue", "requeue", nullptr, zero, exact},
      {"nodelist", "req_nodes", nullptr, text, presence, sizes},
      {"nodes", "min_nodes", "min_nodes", node_range, derived, sizes},
      {"ntasks", "num_tasks", nullptr, count, derived, sizes},
      {"ntasks-per-core", "ntasks_per_core", nullptr, short_count, derived},
      {"ntasks-per-gpu", "ntasks_per_tres", nullptr, short_count, derived, sizes},
      {"ntasks-per-node", "ntasks_per_node", nullptr, short_count, derived, sizes},
      {"ntasks-per-socket", "ntasks_per_socket", nullptr, short_count, derived, sizes},
      {"output", "std_out", "std_out", text, presence},
      {"overcommit", "overcommit", nullptr, one, exact, sizes},
      {"oversubscribe", "shared", nullptr, one, exact},
      {"partition", "partition", "partition", text, exact, sizes},
      {"prefer", "prefer", nullptr, text, exact},
      {"qos", "qos", "qos", text, exact},
      {"reboot", "reboot", "reboot", one, exact},
      {"requeue", "requeue", nullptr, one, exact},
      {"reservation", "reservation", "resv_name", text, exact, sizes},
      {"sockets-per-node", "sockets_per_node", nullptr, short_count, derived, sizes},
      {"threads-per-core", "threads_per_core", nullptr, short_count, derived, sizes},
      {"time", "time_limit", "time_limit", minutes, exact},
      {"time-min", "time_min", "time_min", minutes, exact},
      {"tmp", "pn_min_tmp_disk", nullptr, count, exact},
      {"tres-per-task", "tres_per_task", "tres_per_task", other_per_task, effect, sizes},
      {"wckey", "wckey", "wckey", text, exact},
  });
}();
static_assert(std::ranges::is_sorted(option_fields, {}, &OptionField::option));

}  // namespace

std::span<const OptionField> all_option_fields() { return option_fields; }

const OptionField* find_option_field(std::string_view option) {
  const auto* found = std::ranges::lower_bound(option_fields, option, {}, &OptionField::option);
  return found != option_fields.end() && found->option == option ? found : nullptr;
}

bool has_fidelity(const Fact& fact, Fidelity fidelity) {
  if (fact.kind == Fact::Kind::row) return false;
  const OptionField* field = find_option_field(fact.key);
  return field != nullptr && field->fidelity == fidelity;
}

}  // namespace spolicy
