#include "spank/policy/fixes/edited_input.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "parser/values/quoting.hpp"
#include "parser/values/text.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {
namespace {

// What takes the place of some words of the command line, or some bytes of the script. The key is
// their start and length, and the length is 0 for an insertion.
using Replacements = std::map<std::pair<std::size_t, std::size_t>, List, std::greater<>>;

class InputEditor {
 public:
  InputEditor(const Invocation& invocation, const Submission& submission, EditPlace place)
      : input_{invocation, submission.script ? submission.script->text : ""},
        submission_(submission),
        may_edit_script_(place == EditPlace::where_typed && submission.script),
        may_edit_environment_(place == EditPlace::where_typed) {}

  void drop(const Component& component, const std::string& option) {
    for (const auto* list : {&component.occurrences, &component.options}) {
      for (const GivenOption& given : *list) {
        if (given.name != option || replace(component, given.origin, {})) continue;
        if (given.origin.kind != Origin::Kind::environment || !may_edit_environment_) continue;
        std::erase_if(input_.invocation.environment.entries, [&](std::string_view entry) {
          return entry.starts_with(given.origin.name + "=");
        });
      }
    }
  }

  void set(std::size_t index, const OptionChange& change) {
    const Component& component = submission_.components.at(index);
    const GivenOption* given = component.find(change.option);
    const std::string word = "--" + change.option + (change.value ? "=" + *change.value : "");
    const std::string quoted = long_form(change.option, change.value);
    if (given != nullptr) {
      const Origin& origin = given->origin;
      const bool in_script = origin.kind == Origin::Kind::directive;
      if (replace(component, origin, {in_script ? quoted : word})) return;
      if (origin.kind == Origin::Kind::command_line) {
        return words_[{origin.start + origin.length, 0}].push_back(word);
      }
    } else if (const auto at = line_for_directive(component)) {
      return bytes_[{*at, 0}].push_back("\n#SBATCH " + quoted);
    }
    words_[{start_of_group(index), 0}].push_back(word);
  }

  EditedInput finish() && {
    std::vector<std::string>& argv = input_.invocation.argv;
    for (const auto& [range, words] : words_) {
      const auto start = argv.begin() + static_cast<std::ptrdiff_t>(range.first);
      const auto rest = argv.erase(start, start + static_cast<std::ptrdiff_t>(range.second));
      argv.insert(rest, words.begin(), words.end());
    }
    for (const auto& [range, parts] : bytes_) {
      input_.script.replace(range.first, range.second, join(parts, ""));
    }
    return std::move(input_);
  }

 private:
  // It cannot where the option shares its word with another, as in -Hc4.
  bool replace(const Component& component, const Origin& origin, List by) {
    const bool in_script = origin.kind == Origin::Kind::directive;
    const bool is_editable = in_script ? may_edit_script_ && origin.dialect == Dialect::sbatch
                                       : origin.kind == Origin::Kind::command_line;
    const auto shares_place = [&origin](const GivenOption& other) {
      return other.origin.kind == origin.kind && other.origin.start == origin.start;
    };
    // sbatch reads its command line twice, so one option may be listed twice.
    const auto first = std::ranges::find_if(component.occurrences, shares_place);
    const auto is_another = [&](const GivenOption& other) {
      return shares_place(other) && other.name != first->name;
    };
    if (!is_editable || std::ranges::any_of(component.occurrences, is_another)) return false;
    (in_script ? bytes_ : words_)[{origin.start, origin.length}] = std::move(by);
    return true;
  }

  // The end of a line after which a directive counts for this component.
  [[nodiscard]] std::optional<std::size_t> line_for_directive(const Component& component) const {
    if (!may_edit_script_) return std::nullopt;
    const auto line_end = [this](std::size_t from) {
      return std::min(input_.script.find('\n', from), input_.script.size());
    };
    if (&component == &submission_.components.front()) return line_end(0);
    for (const GivenOption& given : component.occurrences) {
      const Origin& origin = given.origin;
      if (origin.kind != Origin::Kind::directive || origin.dialect != Dialect::sbatch) continue;
      return line_end(origin.start + origin.length);
    }
    return std::nullopt;
  }

  // The last group of the command line also stands for the script's later components.
  [[nodiscard]] std::size_t start_of_group(std::size_t component) const {
    const auto& argv = submission_.argv;
    const bool has_programs = submission_.command == Command::srun;
    const std::size_t end =
        has_programs ? argv.size() : submission_.first_operand.value_or(argv.size());
    std::size_t start = 1;
    for (std::size_t at = 1, group = 0; at < end && group < component; ++at) {
      if (argv[at] != ":") continue;
      start = at + 1;
      ++group;
    }
    return start;
  }

  EditedInput input_;
  const Submission& submission_;
  bool may_edit_script_;
  bool may_edit_environment_;
  Replacements words_;
  Replacements bytes_;
};

}  // namespace

JobEdits with_changes(JobEdits edits, std::size_t component,
                      const std::vector<OptionChange>& changes) {
  for (const OptionChange& change : changes) edits[{component, change.option}] = change;
  return edits;
}

EditedInput edited_input(const Invocation& invocation, const Submission& submission,
                         const JobEdits& edits, EditPlace place) {
  InputEditor editor(invocation, submission, place);
  for (const auto& [key, change] : edits) {
    if (change.change == Change::unset) {
      editor.drop(submission.components.at(key.first), change.option);
    } else {
      editor.set(key.first, change);
    }
  }
  return std::move(editor).finish();
}

}  // namespace spolicy
