#include "spank/plugin/output/refused_values.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "parser/values/constraint.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/cluster/fit/wording.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/policy/fixes/option_numbers.hpp"

namespace spolicy {
namespace {

std::optional<Count> scheduler_parameter(std::string_view name) {
  const std::string all = lower_case(text_of(loaded_slurm_conf(RTLD_DEFAULT).sched_params));
  const auto at = all.find(name);
  return at == std::string::npos ? std::nullopt
                                 : leading_number(all.substr(at + name.size())).number;
}

Count highest_index_of(std::string_view array) {
  Count highest = 0;
  for (const std::string_view range : split(array, ',')) {
    for (const std::string_view end : split(Cursor{range}.take_field(":%"), '-'))
      highest = std::max(highest, leading_number(end).number.value_or(0));
  }
  return highest;
}

// The ids of the jobs that must end in a certain way. Slurm takes any id for the other types.
struct Dependencies {
  std::optional<Cause> mistake;
  Names must_exist;
};

// "afterok:1:2_3+10", which is one of the parts of --dependency.
void read_dependency(const Component& component, std::string_view part, Dependencies& found) {
  static const Names types{"after",      "afterany", "afterburstbuffer", "aftercorr",
                           "afternotok", "afterok",  "expand",           "singleton"};
  const std::string whole(component.text("dependency").value_or(""));
  const auto fail = [&](const std::string& message, std::string_view wrong,
                        const std::optional<std::string>& right, std::string hint = {}) {
    std::vector<Fix> fixes;
    const auto at = whole.find(wrong);
    if (right)
      fixes = {{change_to("dependency", std::string(whole).replace(at, wrong.size(), *right))}};
    found.mistake = value_cause(component, "dependency", message, fixes, std::move(hint));
  };
  Cursor rest{part};
  // A bare id stands for afterany.
  const std::string_view written =
      rest.at_one_of(decimal_digits) ? "afterany" : rest.take_field(":");
  const std::string type = lower_case(written);
  if (type == "singleton") return;
  if (std::ranges::count(types, type) == 0) {
    return fail(fmt::format("{} is no type of dependency; Slurm has {}", quoted_name(written),
                            each_of(types)),
                written, nearest(type, types));
  }
  do {
    const std::string_view id = rest.take_field(":");
    if (id.empty() || part.ends_with(':')) {
      return fail(fmt::format("{} lacks a job id, as when a variable is empty", quoted_name(part)),
                  part, {}, "Give the id, or leave --dependency out.");
    }
    const auto [number, after] = leading_number(id);
    if (number <= 0 || !(after.empty() || Cursor{after}.at_one_of("_+("))) {
      // What sbatch prints is "Submitted batch job 12", or "12;cluster".
      const std::string_view digits =
          Cursor{id.substr(std::min(id.find_first_of("123456789"), id.size()))}.take_while(
              decimal_digits);
      const bool is_printed =
          !digits.empty() && (has_part(id, "batch job ") || after.starts_with(';'));
      return fail(quoted_name(id) + " is not a job id", id,
                  is_printed ? std::optional<std::string>(digits) : std::nullopt,
                  id.starts_with("Submitted") ? "\"sbatch --parsable\" prints the id alone." : "");
    }
    if (type == "afterok" || type == "afternotok")
      found.must_exist.push_back(std::to_string(number.value()));
  } while (!rest.done());
}

}  // namespace

Cause value_cause(const Component& component, const std::string& option, const std::string& message,
                  std::vector<Fix> fixes, std::string hint) {
  const GivenOption* given = component.find(option);
  return {message, std::move(hint), given != nullptr ? std::optional(given->origin) : std::nullopt,
          Obstacle{Check::option_value, option, message, option, std::move(fixes)}};
}

std::optional<Cause> refused_array(const FitContext& context, const Component& component) {
  const GivenOption* given = component.find("array");
  if (given == nullptr) return std::nullopt;
  const std::string text = given->text.value_or("");
  const Count end = loaded_slurm_conf(RTLD_DEFAULT).max_array_sz;
  if (end == 0 || context.submission.components.size() > 1) {
    return value_cause(
        component, "array",
        end == 0 ? "this cluster has no job arrays" : "a heterogeneous job cannot be an array",
        {{change_to("array", std::nullopt)}});
  }
  const auto size = array_size(text);
  if (!size)
    return value_cause(component, "array", "--array takes indexes such as 1-10, 1,3,5 or 0-99:2%5");
  const Count most_tasks = scheduler_parameter("max_array_tasks=").value_or(end);
  const Count highest = highest_index_of(text);
  if (highest < end && size <= most_tasks) return std::nullopt;
  Cause cause = value_cause(
      component, "array",
      highest >= end
          ? fmt::format("an array's highest index is {} on this cluster, and the job's is {}",
                        end - 1, highest)
          : fmt::format("an array may have {} on this cluster, and the job's has {}",
                        count_of(most_tasks, "task"), *size));
  // An array that starts beyond the end is moved to 0.
  const Count first = leading_number(text).number.value_or(0);
  const Count offset = first >= end ? first : 0;
  const auto tasks = number_in(*given, "", Direction::lower, context.submission.release);
  if (!tasks || highest == first) return cause;
  const Count step = *size > 1 ? highest_index_of(tasks->with(2)) - first : 1;
  const Count kept = std::min({*size, most_tasks, (end - 1 - first + offset) / step + 1});
  const GivenOption moved{
      "array", fmt::format("{}-{}{}", first - offset, highest - offset,
                           text.substr(std::min(text.find_first_of(":%"), text.size())))};
  cause.obstacle.value().suggestions = {{change_to(
      "array",
      number_in(moved, "", Direction::lower, context.submission.release).value().with(kept))}};
  if (offset > 0) cause.hint = fmt::format("Add {} to the index in the script.", offset);
  if (kept < size)
    cause.hint +=
        std::string(offset > 0 ? " " : "") + "The other tasks need an array of their own.";
  return cause;
}

std::optional<Cause> refused_dependency(const FitContext& /*context*/, const Component& component) {
  Dependencies found;
  for (Cursor rest{component.text("dependency").value_or("")}; !rest.done() && !found.mistake;)
    read_dependency(component, rest.take_field(",?"), found);
  if (found.mistake) return found.mistake;
  // Slurm has the same error for a job that must start at once, and has to wait for anything.
  if (component.find("immediate") != nullptr) {
    for (const char* option : {"hold", "begin", "dependency"}) {
      if (component.find(option) == nullptr) continue;
      return value_cause(component, "immediate",
                         fmt::format("--{} keeps the job from starting at once", option),
                         {{change_to("immediate", std::nullopt)}});
    }
  }
  if (found.must_exist.empty()) return std::nullopt;
  sort_unique(found.must_exist);
  const bool is_one = found.must_exist.size() == 1;
  return value_cause(
      component, "dependency",
      fmt::format("the controller has no record of {} {}; it forgets a job {} s after its end",
                  is_one ? "the job" : "one of the jobs", names_listed(found.must_exist),
                  loaded_slurm_conf(RTLD_DEFAULT).min_job_age),
      {}, "See with sacct how that job ended, and leave it out of --dependency.");
}

std::optional<Cause> refused_length(const FitContext& context, const Component& component) {
  static constexpr auto limits = std::to_array<std::pair<std::size_t, std::string_view>>({
      {1024,
       "account cluster-constraint comment constraint job-name licenses mail-user mcs-label "
       "network partition prefer qos reservation wckey extra " GRES_OPTIONS},
      {PATH_MAX, "array chdir error input output"},
      {8 * 1024, "bb"},
      {128 * 1024, "cpu-bind dependency mem-bind"},
  });
  for (const auto& [most, options] : limits) {
    for (const std::string_view option : split(options, ' ')) {
      const std::size_t size = component.text(option).value_or("").size();
      if (size <= most) continue;
      return value_cause(
          component, std::string(option),
          fmt::format("Slurm takes {} bytes in --{}, and the job has {}", most, option, size), {},
          fmt::format("Shorten --{} by {}.", option,
                      count_of(static_cast<Count>(size - most), "byte")));
    }
  }
  const auto& script = context.submission.script;
  const Count most = scheduler_parameter("max_script_size=").value_or(4 << 20);
  if (!script || std::ssize(script->text) <= most) return std::nullopt;
  return value_cause(component, "",
                     fmt::format("Slurm takes a script of {} bytes, and this one has {}", most,
                                 script->text.size()),
                     {}, "Move the script's data to a file of its own.");
}

std::optional<Cause> refused_time(const FitContext& context, const Component& component) {
  const auto time = parse_time(component.text("time").value_or(""));
  const auto least = parse_time(component.text("time-min").value_or(""));
  if (time && least > time && !least.value().unlimited) {
    return value_cause(component, "time-min", "--time-min is more than --time",
                       {{change_to("time-min", to_text(*time))}});
  }
  if (const auto deadline = component.text("deadline")) {
    const std::time_t start =
        std::max(context.cluster.now(),
                 parse_slurm_date(std::string(component.text("begin").value_or("now"))));
    const Minutes left = Minutes::of((parse_slurm_date(std::string(*deadline)) - start) / 60);
    if (left.count < 1) {
      return value_cause(component, "deadline", "--deadline is before the job can start",
                         {{change_to("deadline", std::nullopt)}});
    }
    if ((least ? least : time) > left) {
      // The time that is left only shrinks, so no value of --time would hold.
      return value_cause(component, "deadline",
                         fmt::format("--deadline leaves {}, and the job asks for {}", to_text(left),
                                     to_text((least ? least : time).value())),
                         {{change_to("deadline", std::nullopt)}}, "Or give a later one.");
    }
  }
  for (const std::string& name : time ? Names{} : partitions_of(context, component)) {
    const Partition* partition = context.cluster.partition(name);
    if (partition == nullptr || partition->default_time != Minutes::of(0)) continue;
    return value_cause(
        component, "time", fmt::format("the {} partition takes no job without --time", name),
        {{change_to("time", to_text(std::min(Minutes::of(60), partition->max_time)))}},
        "Give as much as the job needs.");
  }
  return std::nullopt;
}

std::optional<Cause> refused_gres(const FitContext& context, const Component& component) {
  const Names known = names_of(loaded_slurm_conf(RTLD_DEFAULT).gres_plugins);
  const std::string text(component.text("gres").value_or(""));
  for (const Resource& each : parse_gres(text, context.submission.release)) {
    if (std::ranges::count(known, each.name) > 0) continue;
    const auto meant = nearest(lower_case(each.name), known);
    const auto mended = meant ? with_word_replaced(text, each.name, *meant) : std::nullopt;
    return value_cause(
        component, "gres",
        fmt::format("there is no GRES {}; the cluster has {}", quoted_name(each.name),
                    known.empty() ? "none" : names_listed(known)),
        mended ? std::vector<Fix>{{change_to("gres", mended)}} : std::vector<Fix>{});
  }
  return std::nullopt;
}

std::optional<Cause> refused_gpu_types(const FitContext& context, const Component& component) {
  std::string untyped;  // The option.
  Count count = 0;
  std::optional<std::string> type;
  for (const std::string_view option : split(gres_options, ' ')) {
    const std::string_view text = component.text(option).value_or("");
    for (const Resource& each : gres_in_option(option, text, context.submission.release)) {
      if (each.name != "gpu") continue;
      if (each.type) {
        type = each.type;
      } else {
        untyped = option;
        count = each.count;
      }
    }
  }
  if (untyped.empty() || !type) return std::nullopt;
  std::vector<Fix> fixes;
  if (!has_part(component.text(untyped).value_or(""), ",") && untyped != "tres-per-task")
    fixes = {{change_to(untyped,
                        fmt::format("{}{}:{}", untyped == "gres" ? "gpu:" : "", *type, count))}};
  return value_cause(component, untyped, "the job asks for GPUs both with a type and without one",
                     std::move(fixes));
}

std::optional<Cause> refused_no_nodes(const FitContext& /*context*/, const Component& component) {
  if (component.text("nodes") != "0") return std::nullopt;
  return value_cause(component, "nodes", "a job needs at least 1 node",
                     {{change_to("nodes", "1")}});
}

std::optional<Cause> refused_licenses(const FitContext& /*context*/, const Component& component) {
  for (Cursor list{component.text("licenses").value_or("")}; !list.done();) {
    Cursor element{list.take_field(",;|")};
    element.take_field(":=*");
    if (!made_of(element.rest, decimal_digits))
      return value_cause(component, "licenses",
                         quoted_name(element.rest) + " is not a number of licences");
  }
  return std::nullopt;
}

std::optional<Cause> refused_constraint(const FitContext& /*context*/, const Component& component) {
  const auto text = component.text("constraint");
  if (!text || parse_constraint(*text)) return std::nullopt;
  return value_cause(component, "constraint",
                     "--constraint is not an expression such as a&b, (a|b)&c or [a*2&b*1]");
}

std::optional<Cause> refused_hosts(const FitContext& context, const Component& component) {
  const auto wanted = hosts_in(context, component.text("nodelist").value_or(""));
  const auto unwanted = hosts_in(context, component.text("exclude").value_or(""));
  for (const std::string& host : wanted&& unwanted ? *wanted : HostSet{}) {
    if (!unwanted.value().contains(host)) continue;
    return value_cause(component, "exclude",
                       quoted_name(host) + " is in both --nodelist and --exclude",
                       {{change_to("exclude", std::nullopt)}});
  }
  return std::nullopt;
}

std::optional<Cause> refused_tasks_per_node(const FitContext& context, const Component& component) {
  const auto tasks = positive_option(component, "ntasks");
  const auto per_node = positive_option(component, "ntasks-per-node");
  if (!tasks || per_node <= tasks) return std::nullopt;
  Component full{component.options};
  full.erase("ntasks");
  const auto cause = why_it_was_refused(context, full, [](const Obstacle& each) {
    return each.check == Check::cpus_on_node || each.check == Check::memory_on_node;
  });
  if (!cause) return std::nullopt;
  return value_cause(
      component, "ntasks-per-node",
      fmt::format("Slurm wants room for {} tasks on a node although the job has {}, and {}",
                  per_node.value(), *tasks, cause->message),
      {{change_to("ntasks-per-node", std::to_string(*tasks))}});
}

std::optional<Cause> refused_partition_list(const FitContext& /*context*/,
                                            const Component& component) {
  std::vector<Fix> fixes;
  for (const std::string_view name : split(component.text("partition").value_or(""), ','))
    fixes.push_back({change_to("partition", std::string(name))});
  if (fixes.size() < 2) return std::nullopt;
  return value_cause(component, "partition",
                     "your account is set up for each partition, so a job can name only one",
                     std::move(fixes));
}

std::optional<Cause> refused_closed_partition(const FitContext& context,
                                              const Component& component) {
  const Names names = partitions_of(context, component);
  const Partition* partition =
      names.size() == 1 ? context.cluster.partition(names.front()) : nullptr;
  if (partition == nullptr || partition->is_up) return std::nullopt;
  return value_cause(component, "partition",
                     fmt::format("the {} partition takes no jobs until its administrators open it",
                                 partition->name));
}

std::optional<Cause> refused_root(const FitContext& /*context*/, const Component& component) {
  if (getuid() != 0 || component.find("uid") != nullptr) return std::nullopt;
  return value_cause(component, "", "the job's partition takes no jobs of root's", {},
                     "Submit it as another user.");
}

}  // namespace spolicy
