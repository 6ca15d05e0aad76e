#include "spank/job_desc/plugin_mark.hpp"

#include <set>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/job_desc/field_table.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/policy/shell_words.hpp"

namespace spolicy {
namespace {

constexpr std::size_t longest_mark = 4096;

std::set<std::string> options_to_mark(const Component& typed, const Component& rewritten) {
  std::set<std::string> names;
  const auto add_changed = [&names](const Component& one, const Component& other) {
    for (const GivenOption& given : one.options) {
      const GivenOption* twin = other.find(given.name);
      if (reaches_controller(given.name) && (twin == nullptr || twin->text != given.text))
        names.insert(given.name);
    }
  };
  add_changed(typed, rewritten);
  add_changed(rewritten, typed);
  // The controller cannot tell these spellings apart.
  if (typed.find("gres") != nullptr || typed.find("gpus-per-node") != nullptr)
    names.insert({"gres", "gpus-per-node"});
  if (typed.find("tres-per-task") != nullptr)
    names.insert({"tres-per-task", "cpus-per-task", "gpus-per-task"});
  // Nor that these were given, if the value is Slurm's default.
  for (const char* option : {"job-name", "mail-type"}) {
    if (typed.find(option) != nullptr) names.insert(option);
  }
  return names;
}

// The words of the variable after the session id, if that is the job's own.
std::optional<List> words_from_plugin(const SlurmRecord& job_desc, const char* name) {
  const std::string start = std::string(name) + "=";
  for (const std::string& variable : job_desc.texts_in("spank_job_env")) {
    if (!variable.starts_with(start) || variable.size() > start.size() + longest_mark) continue;
    const auto split_mark = shell_words(std::string_view(variable).substr(start.size()));
    const auto* words = std::get_if<List>(&split_mark);
    const auto session = count_in(job_desc, other_fields().alloc_sid);
    if (words != nullptr && !words->empty() && session &&
        words->front() == std::to_string(*session))
      return List(words->begin() + 1, words->end());
  }
  return std::nullopt;
}

}  // namespace

// As in "4711 time=3-0 -mem hold": the user gave --time and --hold, and no --mem.
std::string plugin_mark(Count session, const Component& typed, const Component& rewritten) {
  List words{std::to_string(session)};
  std::size_t length = words.front().size();
  for (const std::string& name : options_to_mark(typed, rewritten)) {
    const GivenOption* given = typed.find(name);
    std::string word = given == nullptr
                           ? "-" + name
                           : name + (given->text ? "=" + shell_quoted(*given->text) : "");
    // An option that is left out counts as typed in the form in which it arrives.
    if (length + 1 + word.size() > longest_mark) continue;
    length += 1 + word.size();
    words.push_back(std::move(word));
  }
  return join(words, " ");
}

std::optional<std::vector<OptionChange>> read_plugin_mark(const SlurmRecord& job_desc) {
  const auto words = words_from_plugin(job_desc, plugin_mark_variable);
  if (!words) return std::nullopt;
  std::vector<OptionChange> changes;
  for (const std::string& word : *words) {
    const bool is_absent = word.starts_with('-');
    const std::size_t equals = word.find('=');
    OptionChange change{word.substr(0, equals).substr(is_absent ? 1 : 0),
                        is_absent ? Change::unset : Change::set};
    if (equals != std::string::npos) change.value = word.substr(equals + 1);
    if (reaches_controller(change.option)) changes.push_back(std::move(change));
  }
  return changes;
}

std::string read_audit_id(const SlurmRecord& job_desc) {
  return join(words_from_plugin(job_desc, audit_id_variable).value_or(List{}), " ");
}

}  // namespace spolicy
