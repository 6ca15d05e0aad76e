#include "spank/policy/rewrite/variables.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <set>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "spank/policy/rewrite/edit.hpp"

namespace spolicy {
namespace {

// What --export says.
struct Exports {
  bool all = true;
  std::map<std::string, std::optional<std::string>, std::less<>>
      listed;  // None: as in the command.
  // With --export-file, these take the place of the command's variables.
  std::optional<std::map<std::string, std::string, std::less<>>> from_file;
};

Exports exports_of(const Component& component) {
  const auto text = component.text("export");
  Exports exports{.all = !text && component.find("export-file") == nullptr};
  for (const std::string_view item : split(text.value_or(""), ',')) {
    const std::size_t equals = item.find('=');
    if (is_keyword(item, {"all"})) {
      exports.all = true;
    } else if (equals != std::string_view::npos) {
      exports.listed[std::string(item.substr(0, equals))] = item.substr(equals + 1);
    } else if (!is_keyword(item, {"none", "nil"})) {
      exports.listed.try_emplace(std::string(item));
    }
  }
  return exports;
}

Exports exports_with_file(const Job& job, Edit::Verb verb) {
  Exports exports = exports_of(job.current);
  const auto name = job.current.text("export-file");
  const auto& read = job.evaluation.options.read_export_file;
  if (!name || !read) return exports;
  exports.from_file.emplace();
  const auto text = job.current.text("export");
  const bool is_lost = text ? is_keyword(*text, {"none", "nil"})
                            : by_release::loses_export_file(job.evaluation.submission.release);
  if (is_lost && verb != Edit::Verb::unset) return exports;
  const std::string bytes = read(std::string(*name));
  for (const std::string_view entry : export_file_entries(bytes)) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    (*exports.from_file)[std::string(entry.substr(0, equals))] = entry.substr(equals + 1);
  }
  return exports;
}

// Slurm passes on its own variables whatever --export says.
MaybeValue value_in_job(Job& job, const Exports& exports, std::string_view name,
                        const auto& in_process) {
  const auto& changed = job.current.variables;
  if (const auto found = changed.find(name); found != changed.end()) return {found->second};
  const auto listed = exports.listed.find(name);
  if (listed != exports.listed.end() && listed->second) return {*listed->second};
  if (exports.from_file) {
    const auto found = exports.from_file->find(name);
    return found != exports.from_file->end() ? MaybeValue{found->second} : MaybeValue{};
  }
  const bool is_passed =
      exports.all || listed != exports.listed.end() || name.starts_with("SLURM_");
  return is_passed ? in_process() : MaybeValue{};
}

// srun reads some variables as options. If it did not lose those too, it would hand them on.
MaybeKnown<std::vector<OptionChange>> variables_dropped(Job& job, const Exports& exports,
                                                        const std::string& glob) {
  const auto& [own, unknown] = job.evaluation.ask(Question::env_names, {});
  if (unknown != nullptr) return {{}, unknown};
  std::set<std::string> names;
  const auto consider = [&](const std::string& name) {
    // Without it, the job's own commands would not find the cluster.
    if (name != "SLURM_CONF" && fnmatch(glob.c_str(), name.c_str(), 0) == 0) names.insert(name);
  };
  if (own) std::ranges::for_each(std::get<List>(*own), consider);
  const std::set<std::string_view> in_command(names.begin(), names.end());
  for (const auto& [name, value] : exports.listed) consider(name);
  if (exports.from_file) {
    for (const auto& [name, value] : *exports.from_file) consider(name);
  }
  for (const auto& [name, value] : job.current.variables) consider(name);

  constexpr std::size_t most_dropped = 25'000;
  if (names.size() > most_dropped) {
    return {{},
            job.evaluation.fault(
                {.message = fmt::format("it has {} variables like {}, above the limit of {}",
                                        names.size(), glob, most_dropped),
                 .blame = Blame::job})};
  }
  std::vector<OptionChange> changes;
  for (const std::string& name : names) {
    // Asking for each value would take a pass over the environment.
    const auto in_process = [&] {
      return in_command.contains(name) ? MaybeValue{true} : MaybeValue{};
    };
    if (!value_in_job(job, exports, name, in_process).value) continue;
    changes.push_back({std::string(variable_prefix) + name, Change::unset});
    for (const GivenOption& given : job.current.options) {
      const bool is_its_option =
          given.origin.kind == Origin::Kind::environment && given.origin.name == name;
      if (is_its_option && !why_not_rewritable(given.name))
        changes.push_back({given.name, Change::unset});
    }
  }
  return {std::move(changes)};
}

}  // namespace

MaybeKnown<std::vector<OptionChange>> changes_to_variables(
    Job& job, const Edit& edit, const std::optional<std::string>& operand) {
  const std::string name(variable_named(edit.option).value());
  const Exports exports = exports_with_file(job, edit.verb);
  if (edit.verb == Edit::Verb::unset) return variables_dropped(job, exports, name);
  const auto [present, unknown] =
      value_in_job(job, exports, name, [&] { return job.evaluation.ask(Question::env, name); });
  const std::string value = operand.value_or("1");
  const bool stays =
      present && (edit.verb == Edit::Verb::set_default || to_text(*present) == value);
  if (unknown != nullptr || stays) return {{}, unknown};
  return {{{edit.option, Change::set, value}}};
}

// sbatch stops at an empty entry, and skips a last one that no NUL ends.
std::vector<std::string_view> export_file_entries(std::string_view bytes) {
  std::vector<std::string_view> entries;
  for (auto end = bytes.find('\0'); end != 0 && end != std::string_view::npos;
       end = bytes.find('\0')) {
    entries.push_back(bytes.substr(0, end));
    bytes.remove_prefix(end + 1);
  }
  return entries;
}

bool is_assigned_by_export(const Component& component, std::string_view name) {
  const Exports exports = exports_of(component);
  const auto listed = exports.listed.find(name);
  return listed != exports.listed.end() && listed->second;
}

bool inherits_environment(const Component& component) {
  const Exports exports = exports_of(component);
  return exports.all && exports.listed.empty() && component.find("export-file") == nullptr &&
         component.find("get-user-env") == nullptr;
}

}  // namespace spolicy
