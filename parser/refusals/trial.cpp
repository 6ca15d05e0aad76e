#include "parser/refusals/trial.hpp"

#include <algorithm>

#include "parser/read.hpp"

namespace spolicy {
namespace {

void apply_edit(const TextEdit& edit, Invocation& invocation, std::optional<Script>& script) {
  const Origin& place = edit.place;
  if (place.kind == Origin::Kind::directive) {
    script.value().text.replace(place.start, place.length, edit.text.value_or(""));
  } else if (place.kind == Origin::Kind::command_line) {
    auto& argv = invocation.argv;
    const auto first = argv.begin() + static_cast<std::ptrdiff_t>(place.start);
    const auto next = argv.erase(first, first + static_cast<std::ptrdiff_t>(place.length));
    if (edit.text) argv.insert(next, *edit.text);
  } else if (place.kind == Origin::Kind::environment) {
    auto& entries = invocation.environment.entries;
    std::erase_if(entries,
                  [&](const std::string& each) { return each.starts_with(place.name + "="); });
    if (edit.text) entries.push_back(place.name + "=" + *edit.text);
  }
}

bool is_in_edit(const Origin& origin, const TextEdit& edit) {
  const Origin& place = edit.place;
  if (origin.kind != place.kind || origin.name != place.name) return false;
  const std::size_t length = !edit.text                              ? 0
                             : place.kind == Origin::Kind::directive ? edit.text->size()
                                                                     : 1;
  return origin.start < place.start + length &&
         place.start < origin.start + std::max<std::size_t>(origin.length, 1);
}

}  // namespace

TrialResult try_edit(const TextEdit& edit, const Refusal& refusal, Invocation invocation,
                     std::optional<Script> script, const TrialHost& host) {
  using Kind = Refusal::Kind;
  apply_edit(edit, invocation, script);
  const auto read_script = [&](const ScriptRequest& request) -> ScriptText {
    if (script && script->name == request.operand.value_or("stdin")) return script->text;
    if (!request.operand && refusal.kind == Kind::unopened) return Refusal{};
    return host.read_script(request);
  };
  const ParseResult result = host.look_up_names(read_submission(invocation, read_script));
  const auto* next = std::get_if<Refusal>(&result);
  if (next == nullptr) return {std::holds_alternative<Submission>(result)};
  if (next->blamed.empty()) return {};
  if (refusal.kind == Kind::script) return {next->reason != refusal.reason, *next};
  // Such a word is more likely the rest of the option than another mistake.
  if (next->kind == Kind::unopened)
    return {refusal.kind != Kind::unopened &&
                next->blamed[0].origin.start + 1 == invocation.argv.size(),
            *next};
  if (refusal.kind == Kind::unopened && next->kind == Kind::script) return {};
  const auto is_edited = [&](const GivenOption& given) { return is_in_edit(given.origin, edit); };
  const bool is_same =
      next->kind == Kind::conflict
          ? next->reason == refusal.reason || std::ranges::any_of(next->blamed, is_edited)
          : is_edited(next->blamed[0]);
  return {!is_same, *next};
}

}  // namespace spolicy
