#include "spank/job_desc/field_table.hpp"

#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

namespace spolicy {
namespace {

template <auto member>
MessageValue read_member(const JobMessage& message) {
  const auto value = message.*member;
  if constexpr (std::is_pointer_v<decltype(value)>) {
    return value != nullptr ? MessageValue(std::string_view(value)) : MessageValue();
  } else {
    return static_cast<double>(value);
  }
}

template <auto member>
void write_member(JobMessage& message, const SentValue& value, ReplaceText replace) {
  auto& field = message.*member;
  using Held = std::remove_reference_t<decltype(field)>;
  if constexpr (std::is_pointer_v<Held>) {
    const auto* text = std::get_if<std::string>(&value);
    replace(field, text != nullptr ? text->c_str() : nullptr);
  } else {
    // NO_VAL8, NO_VAL16, NO_VAL and NO_VAL64 are each one below the largest. An unset date is 0.
    constexpr Held not_set = std::is_signed_v<Held> ? 0 : std::numeric_limits<Held>::max() - 1;
    const auto* number = std::get_if<std::uint64_t>(&value);
    field = number != nullptr ? static_cast<Held>(*number) : not_set;
  }
}

// --mem and --mem-per-cpu share a member, whose top bit tells which of them it holds.
template <bool per_cpu>
MessageValue memory_asked(const JobMessage& message) {
  const std::uint64_t size = message.pn_min_memory;
  if (size == NO_VAL64 || ((size & MEM_PER_CPU) != 0) != per_cpu) return {};
  return static_cast<double>(size & ~MEM_PER_CPU);
}

MessageValue overcommits(const JobMessage& message) {
  if (message.overcommit == NO_VAL8) return {};
  return static_cast<double>(message.overcommit);
}

// A field that has the same name in Lua and in the message.
#define MEMBER(name) Field(#name, read_member<&JobMessage::name>, write_member<&JobMessage::name>)

constexpr OtherFields fields_without_option{
    MEMBER(alloc_node), MEMBER(alloc_sid),      MEMBER(bitflags),  MEMBER(end_time),
    MEMBER(group_id),   MEMBER(het_job_offset), MEMBER(max_nodes), MEMBER(min_cpus),
    MEMBER(min_nodes),  MEMBER(pn_min_memory),  MEMBER(std_in),    MEMBER(tres_bind),
    MEMBER(user_id),    MEMBER(work_dir)};

// clang-format off
constexpr auto option_fields = [] {
  using enum Encoding;
  using enum Fidelity;
  constexpr bool always = true;
  // Sorted by option. Of the other_tres rows, the commands have only --tres-per-task.
  return std::to_array<OptionField>({
    {"account", MEMBER(account), "account", text, exact},
    {"acctg-freq", "acctg_freq", nullptr, text, unread},
    {"array", MEMBER(array_inx), nullptr, text, exact, false,
     "and Slurm applies ArrayTaskThrottle from scontrol update before it asks this gate"},
    {"batch", MEMBER(batch_features), "batch_features", text, exact},
    {"bb", "burst_buffer", nullptr, text, unread},
    {"begin", MEMBER(begin_time), nullptr, date, presence},
    {"clusters", "clusters", nullptr, text, unread},
    {"comment", MEMBER(comment), "comment", text, exact},
    {"constraint", MEMBER(features), "features", text, exact, always},
    {"container", MEMBER(container), "container", text, exact},
    {"context", "req_context", nullptr, text, unread},
    {"contiguous", MEMBER(contiguous), nullptr, one, exact},
    {"core-spec", "core_spec", nullptr, count, unread, false, {}, by_release::lua_has_core_spec},
    {"cores-per-socket", MEMBER(cores_per_socket), nullptr, short_count, derived, always},
    {"cpus-per-gpu", MEMBER(cpus_per_tres), "cpus_per_tres", per_gpu, exact, always},
    {"cpus-per-task", MEMBER(cpus_per_task), nullptr, short_count, derived, always},
    {"cpus-per-tres", MEMBER(cpus_per_tres), "cpus_per_tres", other_tres, exact, always},
    {"dependency", MEMBER(dependency), nullptr, text, exact},
    {"error", MEMBER(std_err), "std_err", path, presence, false, "which only sbatch sends"},
    {"exclude", MEMBER(exc_nodes), nullptr, text, presence},
    {"exclusive", MEMBER(shared), nullptr, sharing, exact, always},
    {"extra", MEMBER(extra), nullptr, text, exact},
    {"gpus", MEMBER(tres_per_job), "tres_per_job", gpus, exact, always},
    {"gpus-per-socket", MEMBER(tres_per_socket), "tres_per_socket", gpus, exact, always},
    {"gpus-per-task", MEMBER(tres_per_task), "tres_per_task", gpus, derived, always},
    {"gres", MEMBER(tres_per_node), "tres_per_node", gres, effect, always},
    {"hold", MEMBER(priority), nullptr, zero, exact, false,
     "and scontrol update may always hold or release a job"},
    {"job-name", MEMBER(name), "name", text, derived},
    {"licenses", MEMBER(licenses), "licenses", text, exact, false,
     "and from Slurm 25.11 --resources arrives as a part of it; licenses.NAME holds here"},
    {"mail-type", MEMBER(mail_type), nullptr, mail_events, presence, false, "and NONE arrives as no option at all"},
    {"mail-user", MEMBER(mail_user), nullptr, text, exact},
    {"mcs-label", "mcs_label", nullptr, text, unread, false, {}, by_release::lua_has_mcs_label},
    {"mem", {"min_mem_per_node", memory_asked<false>}, "min_mem_per_node", mebibytes, exact, always},
    {"mem-per-cpu", {"min_mem_per_cpu", memory_asked<true>}, "min_mem_per_cpu", mebibytes, exact, always},
    {"mem-per-gpu", MEMBER(mem_per_tres), "mem_per_tres", per_gpu, exact, always},
    {"mem-per-tres", MEMBER(mem_per_tres), "mem_per_tres", other_tres, exact, always},
    {"mincpus", MEMBER(pn_min_cpus), "pn_min_cpus", short_count, derived, always},
    {"network", MEMBER(network), nullptr, text, exact},
    {"nice", MEMBER(nice), "nice", nice, presence},
    {"no-requeue", MEMBER(requeue), nullptr, zero, exact},
    {"nodelist", MEMBER(req_nodes), nullptr, text, presence, always},
    {"nodes", MEMBER(min_nodes), "min_nodes", node_range, derived, always},
    {"ntasks", MEMBER(num_tasks), nullptr, count, derived, always},
    {"ntasks-per-core", MEMBER(ntasks_per_core), nullptr, short_count, derived},
    {"ntasks-per-gpu", MEMBER(ntasks_per_tres), nullptr, short_count, derived, always},
    {"ntasks-per-node", MEMBER(ntasks_per_node), nullptr, short_count, derived, always},
    {"ntasks-per-socket", MEMBER(ntasks_per_socket), nullptr, short_count, derived, always},
    {"output", MEMBER(std_out), "std_out", path, presence, false, "which only sbatch sends"},
    {"overcommit", {"overcommit", overcommits, write_member<&JobMessage::overcommit>}, nullptr, one, exact, always},
    {"oversubscribe", MEMBER(shared), nullptr, one, exact},
    {"partition", MEMBER(partition), "partition", text, exact, always},
    {"prefer", MEMBER(prefer), nullptr, text, exact},
    {"qos", MEMBER(qos), "qos", text, exact},
    {"reboot", MEMBER(reboot), "reboot", one, exact},
    {"requeue", MEMBER(requeue), nullptr, one, exact},
    {"reservation", MEMBER(reservation), "resv_name", text, exact, always},
    {"segment", "segment_size", nullptr, count, unread, false, {}, by_release::lua_has_segment_size},
    {"sockets-per-node", MEMBER(sockets_per_node), nullptr, short_count, derived, always},
    {"thread-spec", "thread_spec", nullptr, count, unread, false, {}, by_release::lua_has_core_spec},
    {"threads-per-core", MEMBER(threads_per_core), nullptr, short_count, derived, always},
    {"time", MEMBER(time_limit), "time_limit", minutes, exact},
    {"time-min", MEMBER(time_min), "time_min", minutes, exact},
    {"tmp", MEMBER(pn_min_tmp_disk), nullptr, count, exact},
    {"tres-per-job", MEMBER(tres_per_job), "tres_per_job", other_tres, exact, always},
    {"tres-per-socket", MEMBER(tres_per_socket), "tres_per_socket", other_tres, exact, always},
    {"tres-per-task", MEMBER(tres_per_task), "tres_per_task", other_tres, effect, always},
    {"wckey", MEMBER(wckey), "wckey", text, exact},
  });
}();
// clang-format on
#undef MEMBER
static_assert(std::ranges::is_sorted(option_fields, {}, &OptionField::option));

}  // namespace

std::span<const OptionField> all_option_fields() { return option_fields; }

const OptionField* find_option_field(std::string_view option) {
  const auto* found = std::ranges::lower_bound(option_fields, option, {}, &OptionField::option);
  if (found == option_fields.end() || found->option != option) return nullptr;
  return found->fidelity != Fidelity::unread ? found : nullptr;
}

// Slurm's copy of a job's description lacks these, or has a value of its own in them.
bool is_shown_for_queued_job(const OptionField& row) {
  constexpr auto hidden = std::to_array<std::string_view>(
      {"array", "begin", "hold", "mail-user", "no-requeue", "ntasks-per-gpu", "requeue"});
  return std::ranges::find(hidden, row.option) == hidden.end();
}

bool reaches_controller(std::string_view option) {
  return find_option_field(option) != nullptr || option == "gpus-per-node" ||
         option.starts_with("site-");
}

const OptionField* field_of(const Fact& fact) {
  return fact.kind == Fact::Kind::row ? nullptr : find_option_field(fact.key);
}

const OtherFields& other_fields() { return fields_without_option; }

}  // namespace spolicy
