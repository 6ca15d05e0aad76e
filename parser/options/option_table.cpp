#include "parser/options/option_table.hpp"

#include <algorithm>
#include <array>

namespace spolicy {
namespace {

constexpr ValueType type_of(Arity arity, Grammar grammar) {
  switch (grammar) {
    case Grammar::positive:
    case Grammar::natural:
    case Grammar::short_number:
    case Grammar::zero_or_one:
    case Grammar::nice:
    case Grammar::priority:
      return ValueType::integer;
    case Grammar::time:
      return ValueType::time;
    case Grammar::memory:
      return ValueType::memory;
    case Grammar::nodes:
      return ValueType::node_range;
    default:
      return arity == Arity::none ? ValueType::flag : ValueType::text;
  }
}

namespace option_rows {

using enum Arity;
using enum Scope;
using in::all, in::salloc, in::sbatch, in::srun;

constexpr Option row(std::string_view name, Arity arity, Grammar grammar, Scope scope,
                     Availability availability, std::optional<char> letter = std::nullopt) {
  return {name, arity, type_of(arity, grammar), grammar, scope, availability, letter};
}

constexpr auto options = std::to_array<Option>({
    row("accel-bind", required, Grammar::accel_bind, component, srun),
    row("account", required, Grammar::any, job, all, 'A'),
    row("acctg-freq", required, Grammar::acctg_freq, job, all),
    row("array", required, Grammar::any, job, sbatch, 'a'),
    row("async", none, Grammar::any, job, srun.since(v26_05)),
    row("autocomplete", required, Grammar::any, job, all.since(v23_02)),
    row("batch", required, Grammar::any, job, sbatch),
    row("bb", required, Grammar::any, component, all),
    row("bbf", required, Grammar::any, job, all),
    row("bcast", optional, Grammar::any, component, srun),
    row("bcast-exclude", required, Grammar::any, component, srun),
    row("begin", required, Grammar::date, job, all, 'b'),
    row("bell", none, Grammar::any, job, salloc),
    row("chdir", required, Grammar::any, job, all, 'D'),
    row("cluster-constraint", required, Grammar::any, job, all),
    row("clusters", required, Grammar::any, job, all, 'M'),
    row("comment", required, Grammar::any, job, all),
    row("compress", optional, Grammar::any, component, srun),
    row("consolidate-segments", none, Grammar::any, component, all.since(v25_11)),
    row("constraint", required, Grammar::any, component, all, 'C'),
    row("container", required, Grammar::any, job, all),
    row("container-id", required, Grammar::any, job, all.since(v23_02)),
    row("container-type", required, Grammar::any, job, all.since(v26_05).before(v26_11)),
    row("context", required, Grammar::any, job, all),
    row("contiguous", none, Grammar::any, component, all),
    row("core-spec", required, Grammar::natural, component, all, 'S'),
    row("cores-per-socket", required, Grammar::positive, component, all),
    row("cpu-bind", required, Grammar::any, component, srun),
    row("cpu-freq", required, Grammar::cpu_freq, component, all),
    row("cpus-per-gpu", required, Grammar::positive, component, all),
    row("cpus-per-task", required, Grammar::positive, component, all, 'c'),
    row("deadline", required, Grammar::date, job, all),
    row("debugger-test", none, Grammar::any, job, srun),
    row("delay-boot", required, Grammar::time, job, all),
    row("dependency", required, Grammar::any, job, all, 'd'),
    row("disable-status", none, Grammar::any, job, srun, 'X'),
    row("distribution", required, Grammar::distribution, component, all, 'm'),
    row("epilog", required, Grammar::any, job, srun),
    row("error", required, Grammar::any, job, sbatch | srun, 'e'),
    row("exact", none, Grammar::any, job, srun),
    row("exclude", required, Grammar::any, job, all, 'x'),
    row("exclusive", optional, Grammar::exclusive, component, all),
    row("export", required, Grammar::any, job, sbatch | srun),
    row("export-file", required, Grammar::any, job, sbatch.before(v23_11)),
    row("external", none, Grammar::any, component, sbatch.since(v25_05)),
    row("external-launcher", optional, Grammar::any, job, srun.since(v23_11)),
    row("extra", required, Grammar::any, job, all.since(v23_02)),
    row("extra-node-info", required, Grammar::extra_node_info, component, all, 'B'),
    row("get-user-env", optional, Grammar::get_user_env, job, sbatch),
    row("gid", required, Grammar::any, job, sbatch),
    row("gpu-bind", required, Grammar::gpu_bind, component, all),
    row("gpu-freq", required, Grammar::gpu_freq, component, all),
    row("gpus", required, Grammar::any, component, all, 'G'),
    row("gpus-per-node", required, Grammar::any, component, all),
    row("gpus-per-socket", required, Grammar::any, component, all),
    row("gpus-per-task", required, Grammar::any, component, all),
    row("gres", required, Grammar::any, component, all),
    row("gres-flags", required, Grammar::gres_flags, component, all),
    row("help", none, Grammar::any, job, all, 'h'),
    row("het-group", required, Grammar::any, job, srun),
    row("hint", required, Grammar::any, component, all),
    row("hold", none, Grammar::any, job, all, 'H'),
    row("ignore-pbs", none, Grammar::any, job, sbatch),
    row("ignore-signals", required, Grammar::signal_names, component, srun.since(v26_05)),
    row("immediate", optional, Grammar::natural, job, salloc | srun, 'I'),
    row("input", required, Grammar::any, job, sbatch | srun, 'i'),
    row("interactive", none, Grammar::any, job, srun),
    row("job-name", required, Grammar::any, job, all, 'J'),
    row("jobid", required, Grammar::any, job, srun),
    row("kill-command", optional, Grammar::signal_name, job, salloc, 'K'),
    row("kill-on-bad-exit", optional, Grammar::natural, job, srun, 'K'),
    row("kill-on-invalid-dep", required, Grammar::yes_or_no, job, sbatch),
    row("label", none, Grammar::any, job, srun, 'l'),
    row("licenses", required, Grammar::any, component, all, 'L'),
    row("mail-type", required, Grammar::mail_type, component, all),
    row("mail-user", required, Grammar::any, component, all),
    row("mcs-label", required, Grammar::any, job, all),
    row("mem", required, Grammar::memory, job, all),
    row("mem-bind", required, Grammar::mem_bind, component, all),
    row("mem-per-cpu", required, Grammar::memory, component, all),
    row("mem-per-gpu", required, Grammar::memory, component, all),
    row("mem-update", required, Grammar::mem_update, job, all.since(v26_05)),
    row("mincpus", required, Grammar::positive, component, all),
    row("mpi", required, Grammar::any, job, srun),
    row("msg-timeout", required, Grammar::positive, job, srun),
    row("multi-prog", none, Grammar::any, job, srun),
    row("network", required, Grammar::any, component, all),
    row("nice", optional, Grammar::nice, job, all),
    row("no-allocate", none, Grammar::any, job, srun, 'Z'),
    row("no-bell", none, Grammar::any, job, salloc),
    row("no-kill", optional, Grammar::no_kill, job, all, 'k'),
    row("no-requeue", none, Grammar::any, job, sbatch),
    row("no-shell", none, Grammar::any, job, salloc),
    row("nodefile", required, Grammar::any, component, all, 'F'),
    row("nodelist", required, Grammar::any, component, all, 'w'),
    row("nodes", required, Grammar::nodes, component, all, 'N'),
    row("ntasks", required, Grammar::positive, component, all, 'n'),
    row("ntasks-per-core", required, Grammar::positive, component, all),
    row("ntasks-per-gpu", required, Grammar::positive, component, all),
    row("ntasks-per-node", required, Grammar::positive, component, all),
    row("ntasks-per-socket", required, Grammar::positive, component, all),
    row("ntasks-per-tres", required, Grammar::positive, component, all),
    row("oom-kill-step", optional, Grammar::zero_or_one, job, all.since(v24_11)),
    row("open-mode", required, Grammar::open_mode, job, sbatch | srun),
    row("output", required, Grammar::any, job, sbatch | srun, 'o'),
    row("overcommit", none, Grammar::any, component, all, 'O'),
    row("overlap", optional, Grammar::any, job, srun),
    row("oversubscribe", none, Grammar::any, component, all, 's'),
    row("parsable", none, Grammar::any, job, sbatch),
    row("partition", required, Grammar::any, component, all, 'p'),
    row("power", required, Grammar::any, component, all.before(v24_05)),
    row("prefer", required, Grammar::any, job, all),
    row("preserve-env", none, Grammar::any, job, srun, 'E'),
    row("priority", required, Grammar::priority, job, all),
    row("profile", required, Grammar::profile, job, all),
    row("prolog", required, Grammar::any, job, srun),
    row("propagate", optional, Grammar::any, job, sbatch | srun),
    row("pty", optional, Grammar::any, job, srun),
    row("qos", required, Grammar::any, job, all, 'q'),
    row("quiet", none, Grammar::any, job, all, 'Q'),
    row("quit-on-interrupt", none, Grammar::any, job, srun),
    row("reboot", none, Grammar::any, job, all),
    row("relative", required, Grammar::natural, component, srun, 'r'),
    row("requeue", none, Grammar::any, job, sbatch),
    row("reservation", required, Grammar::any, job, all),
    row("resources", required, Grammar::any, component, all.since(v25_11)),
    row("resv-ports", optional, Grammar::natural, component, all.since(v24_05)),
    row("runtime", required, Grammar::any, job, all.since(v26_11)),
    row("segment", required, Grammar::short_number, component, all.since(v24_05)),
    row("send-libs", optional, Grammar::send_libs, component, srun),
    row("signal", required, Grammar::signal, job, all),
    row("slurmd-debug", required, Grammar::any, job, srun),
    row("sockets-per-node", required, Grammar::positive, component, all),
    row("spread-job", none, Grammar::any, component, all),
    row("spread-segments", none, Grammar::any, component, all.since(v25_11)),
    row("stepmgr", none, Grammar::any, job, all.since(v24_05)),
    row("switches", required, Grammar::switches, component, all),
    row("task-epilog", required, Grammar::any, job, srun),
    row("task-prolog", required, Grammar::any, job, srun),
    row("test-only", none, Grammar::any, job, sbatch | srun),
    row("thread-spec", required, Grammar::positive, component, all),
    row("threads", required, Grammar::positive, job, srun, 'T'),
    row("threads-per-core", required, Grammar::positive, component, all),
    row("time", required, Grammar::time, job, all, 't'),
    row("time-min", required, Grammar::time, job, all),
    row("tmp", required, Grammar::memory, component, all),
    row("treewidth", required, Grammar::treewidth, job, srun.since(v23_11)),
    row("tres-bind", required, Grammar::any, component, all.since(v23_11)),
    row("tres-per-task", required, Grammar::any, component, all.since(v23_02)),
    row("uid", required, Grammar::any, job, sbatch),
    row("unbuffered", none, Grammar::any, job, srun, 'u'),
    row("usage", none, Grammar::any, job, all),
    row("use-min-nodes", none, Grammar::any, component, all),
    row("verbose", none, Grammar::any, job, all, 'v'),
    row("version", none, Grammar::any, job, all, 'V'),
    row("wait", none, Grammar::any, job, sbatch, 'W'),
    row("wait-all-nodes", required, Grammar::zero_or_one, job, sbatch | salloc),
    row("wait-for-children", none, Grammar::any, job, srun.since(v25_05)),
    row("wckey", required, Grammar::any, job, all),
    row("whole", none, Grammar::any, job, srun),
    row("wrap", required, Grammar::any, job, sbatch),
    row("x11", optional, Grammar::any, job, salloc | srun),
});
static_assert(std::ranges::is_sorted(options, {}, &Option::name));

// The commands and releases in which an option differs from its row above.
struct TraitsOverride {
  std::string_view option;
  OptionTraits traits;
  Availability availability;
};

constexpr auto traits_overrides = std::to_array<TraitsOverride>({
    {"export-file", {required, Grammar::any, job}, sbatch.since(v24_05)},
    {"external", {none, Grammar::any, job}, sbatch.since(v25_05).before(v26_05)},
    {"external-launcher", {none, Grammar::any, job}, srun.since(v23_11).before(v24_05)},
    {"get-user-env", {none, Grammar::any, job}, sbatch.since(v25_05)},
    {"get-user-env", {optional, Grammar::get_user_env, job}, salloc.before(v24_11)},
    {"gid", {required, Grammar::any, job}, all.before(v23_02)},
    {"jobid", {required, Grammar::positive, job}, srun.before(v23_02)},
    {"parsable", {none, Grammar::any, job}, srun.since(v26_05)},
    {"pty", {none, Grammar::any, job}, srun.before(v23_02)},
    {"requeue", {optional, Grammar::requeue, job}, sbatch.since(v25_11)},
    {"resv-ports", {optional, Grammar::natural, component}, srun},
    {"stepmgr", {none, Grammar::any, component}, srun.since(v24_05)},
    {"uid", {required, Grammar::any, job}, all.before(v23_02)},
    {"wait", {required, Grammar::natural, job}, srun},
});

constexpr auto aliases = std::to_array<Alias>({
    {"cluster", "clusters"},
    {"cpu_bind", "cpu-bind"},
    {"pack-group", "het-group"},
    {"tasks-per-node", "ntasks-per-node"},
});

}  // namespace option_rows
}  // namespace

std::span<const Option> all_options() { return option_rows::options; }

std::span<const Alias> all_aliases() { return option_rows::aliases; }

const Option* find_option(std::string_view name) {
  const auto options = all_options();
  const auto found = std::ranges::lower_bound(options, name, {}, &Option::name);
  if (found != options.end() && found->name == name) return &*found;
  const auto aliases = all_aliases();
  const auto alias = std::ranges::find(aliases, name, &Alias::name);
  return alias == aliases.end() ? nullptr : find_option(alias->option);
}

const Option* find_letter(char letter, Command command, Release release) {
  for (const Option& option : all_options()) {
    if (option.letter == letter && exists_in(option, command, release)) return &option;
  }
  return nullptr;
}

std::optional<OptionTraits> traits_of(const Option& option, Command command, Release release) {
  for (const auto& exception : option_rows::traits_overrides) {
    if (exception.option == option.name && exception.availability.holds(command, release)) {
      return exception.traits;
    }
  }
  if (!option.availability.holds(command, release)) return std::nullopt;
  return OptionTraits{option.arity, option.grammar, option.scope};
}

bool exists_in(const Option& option, Command command, Release release) {
  return traits_of(option, command, release).has_value();
}

bool accepts(const Option& option, std::optional<std::string_view> text, Command command,
             Release release) {
  const auto traits = traits_of(option, command, release);
  if (!traits) return false;
  if (!text) return traits->arity != Arity::required;
  if (traits->arity == Arity::optional && text->empty()) return true;
  return traits->arity != Arity::none && matches(traits->grammar, *text, command, release);
}

}  // namespace spolicy
