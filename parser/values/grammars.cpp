#include "parser/values/grammars.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

constexpr Count int_limit = std::numeric_limits<std::int32_t>::max();
constexpr Count short_limit = std::numeric_limits<std::uint16_t>::max();

// Slurm reads an empty text as 0.
bool is_within(std::string_view text, Count least, Count most) {
  const auto [number, rest] = leading_number(text);
  return rest.empty() && number.value_or(0) >= least && number.value_or(0) <= most;
}

// For options that ignore any text after the number, and read text without a number as 0.
bool starts_within(std::string_view text, Count least, Count most) {
  const Count number = leading_number(text).number.value_or(0);
  return number >= least && number <= most;
}

bool is_count(std::string_view text, Count least, Release release) {
  return is_within(
      text, least,
      (by_release::counts_fit_an_int(release) ? int_limit : std::numeric_limits<Count>::max()) - 1);
}

bool is_node_count(std::string_view text, Release release) {
  constexpr Count size_list_limit = 16384;
  const auto range = parse_node_range(text);
  if (text.find_first_of(",:") == std::string_view::npos) return range.has_value();
  return range && by_release::nodes_takes_list(release) &&
         (!by_release::node_list_sizes_are_limited(release) || range->most < size_list_limit);
}

bool is_signal_name(std::string_view text, Release release) {
  if (const auto [number, rest] = leading_number(text); number) {
    return *number != 0 && trim(rest).empty();
  }
  Cursor name{trim(text)};
  name.skip_keyword({"sig"});
  return is_keyword(name.rest, {"hup", "int", "quit", "abrt", "kill", "alrm", "term", "usr1",
                                "usr2", "urg", "cont", "stop", "tstp", "ttin", "ttou", "xcpu"}) ||
         (by_release::signal_takes_chld_and_pipe(release) &&
          is_keyword(name.rest, {"chld", "pipe"}));
}

bool are_signal_names(std::string_view text, Release release) {
  static constexpr Count last_signal = 63;
  const auto names = split(text, ',');
  return !names.empty() && std::ranges::all_of(names, [release](auto name) {
    return is_signal_name(name, release) && leading_number(name).number <= last_signal;
  });
}

// [R][B][:]SIGNAL[@SECONDS]
bool is_warning_signal(std::string_view text, Command command, Release release) {
  Cursor cursor{text};
  cursor.skip_keyword({"r"});
  if (command == Command::sbatch || by_release::signal_takes_b_everywhere(release)) {
    cursor.skip_keyword({"b"});
    cursor.skip_keyword({"r"});
  }
  cursor.skip(":");
  return is_signal_name(cursor.take_field("@"), release) && is_within(cursor.rest, 0, short_limit);
}

// Slurm accepts the list if it has one known type, and ignores the unknown ones.
bool is_mail_type(std::string_view text) {
  return std::ranges::any_of(split(text, ','), [](auto type) {
    return is_keyword(
        type, {"none", "array_tasks", "begin", "end", "fail", "invalid_depend", "requeue", "all",
               "stage_out", "time_limit", "time_limit_90", "time_limit_80", "time_limit_50"});
  });
}

bool is_gres_flags(std::string_view text, Command command, Release release) {
  if (!by_release::gres_flags_takes_list(release))
    return is_keyword(text, {"disable-binding", "enforce-binding"});
  const std::string lower = lower_case(text);
  const auto both = [&lower](std::string_view one, std::string_view other) {
    return has_part(lower, one) && has_part(lower, other);
  };
  if (both("disable-", "enforce-") || both("multiple-", "one-")) return false;
  return std::ranges::all_of(split(lower, ','), [command](auto flag) {
    return is_keyword(flag, {"disable-binding", "enforce-binding", "multiple-tasks-per-sharing",
                             "one-task-per-sharing"}) ||
           (command == Command::srun && flag == "allow-task-sharing");
  });
}

bool is_exclusive(std::string_view text, Release release) {
  return is_keyword(text, {"exclusive", "oversubscribe", "user", "mcs"}) ||
         (by_release::exclusive_takes_topo(release) && is_keyword(text, {"topo"})) ||
         (by_release::exclusive_takes_allocation(release) && is_keyword(text, {"allocation"}));
}

bool is_profile(std::string_view text) {
  const std::string lower = lower_case(text);
  return std::ranges::any_of(Keywords{"none", "all", "energy", "task", "lustre", "network"},
                             [&lower](auto kind) { return has_part(lower, kind); });
}

// MARGIN@DELAY
bool is_mem_update(std::string_view text) {
  Cursor cursor{text};
  if (!is_within(cursor.take_field("@"), 1, short_limit)) return false;
  const auto delay = parse_time(cursor.rest);
  return delay && *delay <= Minutes::of(short_limit);
}

// TIMEOUT[S|L]
bool is_get_user_env(std::string_view text) {
  const auto mode = leading_number(text).rest;
  return mode.empty() || starts_with_keyword(mode, {"s", "l"});
}

}  // namespace

bool are_rlimits(std::string_view text) {
  if (text == "ALL" || text == "NONE") return true;
  Cursor names{text};
  while (!names.done()) {
    Cursor name{names.take_field(", \t\n")};
    name.skip("RLIMIT_");
    const Keywords known{"",        "AS",     "CORE",  "CPU", "DATA", "FSIZE",
                         "MEMLOCK", "NOFILE", "NPROC", "RSS", "STACK"};
    if (std::ranges::find(known, name.rest) == known.end()) return false;
  }
  return true;
}

bool matches(Grammar grammar, std::string_view text, Command command, Release release) {
  // clang-format off
  switch (grammar) {
    case Grammar::any: return true;
    case Grammar::positive: return is_count(text, 1, release);
    case Grammar::natural: return is_count(text, 0, release);
    case Grammar::short_number: return is_within(text, 0, short_limit - 2);
    case Grammar::zero_or_one: return is_within(text, 0, 1);
    case Grammar::time: return parse_time(text).has_value();
    case Grammar::memory: return parse_memory(text).has_value();
    case Grammar::nodes: return is_node_count(text, release);
    case Grammar::date: return is_date(text, release);
    case Grammar::accel_bind: return text.find_first_of("vgn") != std::string_view::npos;
    case Grammar::acctg_freq: return is_acctg_freq(text);
    case Grammar::cpu_freq: return is_cpu_freq(text, release);
    case Grammar::distribution: return is_distribution(text);
    case Grammar::exclusive: return is_exclusive(text, release);
    case Grammar::extra_node_info: return is_extra_node_info(text);
    case Grammar::get_user_env: return is_get_user_env(text);
    case Grammar::gpu_bind: return is_gpu_bind(text, release);
    case Grammar::gpu_freq: return is_gpu_freq(text);
    case Grammar::gres_flags: return is_gres_flags(text, command, release);
    case Grammar::mail_type: return is_mail_type(text);
    case Grammar::mem_bind: return is_mem_bind(text, release);
    case Grammar::mem_update: return is_mem_update(text);
    case Grammar::nice: return starts_within(text, 2 - int_limit, int_limit - 2);
    case Grammar::no_kill: return is_keyword(text, {"set", "off", "no"});
    case Grammar::open_mode: return starts_with_keyword(text, {"a", "t"});
    case Grammar::priority: return starts_within(text, 0, 2 * int_limit - 1);
    case Grammar::profile: return is_profile(text);
    case Grammar::requeue: return !by_release::requeue_checks_value(release) || is_keyword(text, {"expedite"});
    case Grammar::send_libs: return is_keyword(text, {"yes", "y", "no", "n"});
    case Grammar::signal: return is_warning_signal(text, command, release);
    case Grammar::signal_name: return is_signal_name(text, release);
    case Grammar::signal_names: return are_signal_names(text, release);
    case Grammar::switches: return is_count(Cursor{text}.take_field("@"), 1, release);
    case Grammar::treewidth: return is_keyword(text, {"off"}) || is_within(text, 0, short_limit - 2);
    case Grammar::yes_or_no: return is_keyword(text, {"yes", "no"});
  }
  // clang-format on
  return true;
}

}  // namespace spolicy
