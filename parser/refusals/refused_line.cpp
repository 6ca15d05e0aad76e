#include "parser/refusals/refused_line.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "parser/lints/lint_helpers.hpp"
#include "parser/lints/pasted_characters.hpp"
#include "parser/options/option_table.hpp"
#include "parser/refusals/guesses.hpp"
#include "parser/script/directives.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/quoting.hpp"

namespace spolicy {
namespace {

// Some words of a directive or of the command line, with a space between each two.
struct TypedWords {
  Origin place;
  std::string text;
};

// "<hours>", "{{ nodes }}", "@NODES@", "%%NODES%%" or "__NODES__".
bool is_placeholder(std::string_view text) {
  return text.find_first_of("<{") != std::string_view::npos || has_part(text, "%%") ||
         has_part(text, "__") || std::ranges::count(text, '@') > 1;
}

class LineExplainer {
 public:
  using Kind = Refusal::Kind;

  LineExplainer(const Refusal& refusal, const Invocation& invocation, std::optional<Script> script,
                const TrialHost& host)
      : refusal_(refusal),
        invocation_(invocation),
        host_(host),
        blamed_(refusal.blamed.front()),
        is_directive_(blamed_.origin.kind == Origin::Kind::directive),
        line_{.message = refusal.reason,
              .origins = {blamed_.origin},
              .typed = {.command = invocation.command,
                        .release = invocation.release,
                        .argv = invocation.argv,
                        .script = std::move(script)}} {}

  std::optional<RefusedLine> explain() && {
    if (refusal_.kind == Kind::value)
      line_.message = describe_bad_value(blamed_.name, blamed_.text.value_or(""));
    if (refusal_.kind == Kind::script) {
      explain_script();
    } else if (refusal_.kind == Kind::conflict) {
      explain_conflict();
    } else if (blamed_.origin.dialect != Dialect::sbatch) {
      explain_other_dialect();
    } else if (refusal_.kind == Kind::quote) {
      explain_quote();
    } else if (blamed_.origin.kind == Origin::Kind::environment) {
      explain_variable();
    } else if (refusal_.kind != Kind::other && was_typed_for_slurm(blamed_.origin)) {
      explain_words();
    }
    // Slurm itself says that it cannot open the script.
    if (refusal_.kind == Kind::unopened && line_.hint.empty()) return std::nullopt;
    return std::move(line_);
  }

 private:
  [[nodiscard]] TrialResult tried(const TextEdit& edit) const {
    return try_edit(edit, refusal_, invocation_, line_.typed.script, host_);
  }

  // Takes the hint if the edit mends the mistake, and says whether it does.
  bool offer(const TextEdit& edit, std::string hint, std::vector<OptionChange> fix = {}) {
    const auto [mends, next] = tried(edit);
    if (!mends) return false;
    line_.hint = std::move(hint);
    if (!next) line_.fix = std::move(fix);
    if (next && next->kind != Kind::unopened)
      line_.hint += " Slurm will then find another mistake.";
    return true;
  }

  void explain_script() {
    const std::string& text = line_.typed.script.value().text;
    const auto offer_text = [&](std::string mended, std::string hint) {
      return offer({{Origin::Kind::directive, 0, text.size()}, std::move(mended)}, std::move(hint));
    };
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      line_.message = "the script is saved as UTF-16";
      line_.hint = "Save it as UTF-8, with Unix line ends.";
    } else if (text.starts_with("\177ELF")) {
      line_.message = "this is a program, and sbatch takes a script";
      line_.hint = "Give the command to --wrap.";
    } else if (text.starts_with("\uFEFF")) {
      line_.message = "the script has an invisible byte order mark before its #!";
      line_.origins[0].length = 3;
      offer_text(text.substr(3), "Save it as UTF-8 without a byte order mark, as dos2unix does.");
    } else if (trim(text).starts_with("#!") && !text.starts_with("#!")) {
      offer_text(text.substr(text.find('#')), "Remove the blank lines and spaces before the #!.");
    } else if (!text.starts_with("#!") && !trim(text).empty()) {
      offer_text("#!/bin/bash\n" + text, R"(Make "#!/bin/bash" its first line.)");
    } else if (text.starts_with("#!") && text[blamed_.origin.start] == '\r') {
      std::string unix_text = text;
      std::erase(unix_text, '\r');
      offer_text(unix_text, "Save it with Unix line ends, as dos2unix does.");
    }
  }

  void explain_conflict() {
    line_.origins.clear();
    std::vector<std::string> ways;
    for (const GivenOption& given : refusal_.blamed) {
      const Origin& origin = given.origin;
      line_.origins.push_back(origin);
      const auto [mends, next] = tried({origin});
      if (!mends) continue;
      const bool is_variable = origin.kind == Origin::Kind::environment;
      if (!next && line_.fix.empty())
        line_.fix = {change_to(is_variable ? "env." + origin.name : given.name, {})};
      ways.push_back(
          is_variable ? fmt::format("run \"unset {}\"", origin.name)
                      : fmt::format("remove --{} ({})", given.name, to_text(origin, line_.typed)));
    }
    if (!ways.empty()) line_.hint = "R" + join(ways, ", or ").substr(1) + ".";
  }

  void explain_other_dialect() {
    const char* keyword = blamed_.origin.dialect == Dialect::pbs ? "#PBS" : "#BSUB";
    line_.message =
        fmt::format("sbatch reads {} lines too, and in this one {}", keyword, line_.message);
    offer({{.start = 1}, "--ignore-pbs"},
          fmt::format("If the {} lines are not meant for Slurm, add --ignore-pbs.", keyword),
          {{"ignore-pbs"}});
  }

  void explain_quote() {
    std::string typed(as_typed(line_.typed, blamed_.origin));
    if (typed == ":") {
      offer({blamed_.origin}, R"(Remove it. The line "#SBATCH hetjob" starts another component.)");
      return;
    }
    // It is a quote where a value starts, and an apostrophe elsewhere.
    const std::size_t at = typed.find_first_of("\"'");
    typed =
        at == 0 || typed[at - 1] == '=' ? std::string(trim(typed)) + typed[at] : typed.erase(at, 1);
    offer({blamed_.origin, typed}, write_instead(line_.typed, blamed_.origin, typed));
  }

  void explain_variable() {
    const std::string& name = blamed_.origin.name;
    for (const MeantOption& meant : meant_values(blamed_.name, blamed_.text.value_or(""))) {
      const auto hint = fmt::format("Run \"export {}={}\".", name, shell_quoted(*meant.value));
      if (!offer({blamed_.origin, meant.value}, hint, {change_to("env." + name, meant.value)}))
        continue;
      line_.message = meant.cause;
      return;
    }
    offer({blamed_.origin}, fmt::format("Run \"unset {}\".", name), {change_to("env." + name, {})});
  }

  // The words of the blamed directive's line, or of the command line.
  [[nodiscard]] std::vector<Word> neighbours() const {
    std::vector<Word> words;
    for (std::size_t at = 1; !is_directive_ && at < invocation_.argv.size(); ++at)
      words.push_back({invocation_.argv[at], at, 1});
    if (!is_directive_) return words;
    for (const auto& component :
         sbatch_directives(line_.typed.script.value().text, invocation_.release)) {
      std::ranges::copy_if(component.words, std::back_inserter(words),
                           [this](const Word& word) { return word.line == blamed_.origin.line; });
    }
    return words;
  }

  // The ways to cut out the blamed word with the option that it belongs to. In a directive that is
  // everything up to the next option. On the command line, the script or the program may follow.
  [[nodiscard]] std::vector<TypedWords> phrases() const {
    constexpr std::size_t longest = 1024;
    const auto words = neighbours();
    const auto is_option = [](const Word& word) {
      return in_plain_characters(word.text.substr(0, 3)).starts_with('-');
    };
    const auto blamed = std::ranges::find(words, blamed_.origin.start, &Word::start);
    auto first = blamed;
    while (first != words.begin() && !is_option(*first)) --first;
    const bool takes_all = is_directive_ || first->text.starts_with("--wr");
    std::vector<TypedWords> found;
    for (const auto start : {first, blamed}) {
      TypedWords phrase{blamed_.origin};
      phrase.place.start = start->start;
      for (auto word = start;
           word != words.end() && phrase.text.size() + word->text.size() < longest; ++word) {
        phrase.text += (word == start ? "" : " ") + word->text;
        phrase.place.length = word->start + word->length - start->start;
        const bool is_last = word + 1 == words.end() || (word >= blamed && is_option(word[1]) &&
                                                         (is_directive_ || !takes_all));
        if (word >= blamed && (is_last || !takes_all)) found.push_back(phrase);
        if (is_last || (!takes_all && word - blamed == 2)) break;
      }
      if (first == blamed) break;
    }
    return found;
  }

  bool explain_pasted(const TypedWords& phrase) {
    const auto cause = describe_pasted_character(phrase.text);
    const std::string plain =
        in_plain_characters(is_directive_ ? as_typed(line_.typed, phrase.place) : phrase.text);
    if (!cause || (!is_directive_ && phrase.place.length > 1)) return false;
    if (!offer({phrase.place, plain}, write_instead(line_.typed, phrase.place, plain)))
      return false;
    line_.message = *cause;
    return true;
  }

  // Text that something should have replaced before Slurm read it.
  bool explain_unexpanded(const TypedWords& phrase) {
    const auto expansion = first_expansion(phrase.text);
    // In "-o $HOME/my log", it is the space that Slurm refuses.
    if (expansion && !has_part(*expansion, " ") && !has_part(*blamed_.text, "$")) return false;
    if (expansion || has_part(phrase.text, "`")) {
      line_.message = fmt::format(
          "{} is not expanded {}", expansion ? in_quotes(*expansion) : "a command in backquotes",
          is_directive_ ? "in a directive" : "here, since no shell has read it");
      line_.hint = "Write the value out.";
      if (is_directive_)
        offer({phrase.place},
              fmt::format("Write the value out, or move the option to the command line: {}.",
                          in_quotes(fmt::format("sbatch {} {}", as_typed(line_.typed, phrase.place),
                                                line_.typed.script->name))));
    } else if (is_placeholder(phrase.text)) {
      line_.message =
          fmt::format("{} has a placeholder that was not filled in", in_quotes(phrase.text));
      line_.hint = "Put a value in its place.";
    } else {
      return false;
    }
    line_.origins = {phrase.place};
    return true;
  }

  bool explain_retyped(const TypedWords& phrase) {
    const Retyped retyped = retype(phrase.text, is_directive_, invocation_);
    const auto edit_for = [&](const MeantOption& meant) -> TextEdit {
      const std::string word = "--" + meant.name + (meant.value ? "=" + *meant.value : "");
      return {phrase.place, is_directive_ ? long_form(meant.name, meant.value) : word};
    };
    for (const MeantOption& meant : retyped.options) {
      // A trial reads the whole script, so spare those that cannot work.
      const Option* known = find_option(meant.name);
      if (known != nullptr &&
          !accepts(*known, meant.value, invocation_.command, invocation_.release))
        continue;
      std::vector<OptionChange> fix{{meant.name, Change::set, meant.value}};
      const bool is_renamed = refusal_.kind == Kind::value && meant.name != blamed_.name;
      if (is_renamed || !retyped.unknown_name.empty())
        fix.insert(fix.begin(), change_to(is_renamed ? blamed_.name : retyped.unknown_name, {}));
      // The sentence's full stop must not look like a part of a path.
      const std::string option = long_form(meant.name, meant.value);
      const bool needs_quotes = option.ends_with('.') || option.ends_with('/');
      if (!offer(edit_for(meant), fmt::format("Use {}.", needs_quotes ? in_quotes(option) : option),
                 fix))
        continue;
      line_.message = meant.cause;
      line_.origins = {phrase.place};
      return true;
    }
    return false;
  }

  void explain_words() {
    const GivenOption& option = refusal_.blamed.back();
    const std::string value = option.name.empty() ? "" : option.text.value_or("");
    const bool is_next_word = is_directive_
                                  ? as_typed(line_.typed, option.origin).ends_with(" " + value)
                                  : option.origin.length == 2;
    if (is_next_word && value.starts_with('-') && value.find_first_of(decimal_digits) != 1) {
      line_.message = fmt::format("--{} has no value, so it takes the next option, {}, for one",
                                  option.name, in_quotes(value));
      line_.hint = fmt::format("Give --{} a value, or remove it.", option.name);
      line_.origins = {option.origin};
      return;
    }
    const auto all = phrases();
    if (all.empty()) return;
    const auto any_phrase = [&](auto method) {
      return std::ranges::any_of(all,
                                 [&](const TypedWords& phrase) { return (this->*method)(phrase); });
    };
    const bool is_of_value =
        refusal_.kind == Kind::value || (refusal_.kind == Kind::operand && is_directive_);
    const TypedWords own{blamed_.origin, blamed_.text.value_or("")};
    if (any_phrase(&LineExplainer::explain_pasted) ||
        (is_of_value && explain_unexpanded(is_directive_ ? all[0] : own)) ||
        any_phrase(&LineExplainer::explain_retyped)) {
      return;
    }
    if (refusal_.kind == Kind::value && value.empty()) {
      offer({blamed_.origin}, "Give it one, or remove it.");
    } else if (refusal_.kind == Kind::option) {
      explain_unknown_option(all);
    } else if (refusal_.kind == Kind::operand && is_directive_) {
      line_.message =
          fmt::format("{} is neither an option nor the value of one", in_quotes(*blamed_.text));
      line_.origins = {all.back().place};
      offer({all.back().place}, R"(Remove it, or put "#" before it if it is a comment.)");
    }
  }

  void explain_unknown_option(std::span<const TypedWords> all) {
    const Retyped retyped = retype(all[0].text, is_directive_, invocation_);
    if (retyped.cause.empty()) return;
    line_.message = retyped.cause;
    if (!retyped.options.empty() || !refusal_.reason.ends_with("is not an option")) return;
    for (const TypedWords& phrase : all) {
      if (offer({phrase.place}, "Remove it.", {change_to(retyped.unknown_name, {})})) return;
    }
  }

  const Refusal& refusal_;
  const Invocation& invocation_;
  const TrialHost& host_;
  const GivenOption& blamed_;
  bool is_directive_;
  RefusedLine line_;
};

}  // namespace

std::optional<RefusedLine> explain_line(const Refusal& refusal, const Invocation& invocation,
                                        std::optional<Script> script, const TrialHost& host) {
  if (refusal.blamed.empty()) return std::nullopt;
  return LineExplainer(refusal, invocation, std::move(script), host).explain();
}

}  // namespace spolicy
