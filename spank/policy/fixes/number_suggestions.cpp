// Suggestions that change a number, a time or a size.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "parser/conflicts/exclusive_options.hpp"
#include "parser/options/option_table.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/fixes/suggestions.hpp"
#include "spank/policy/messages/hints.hpp"

namespace spolicy {
namespace {

// The options that multiply, or divide, most counts and sizes.
constexpr std::string_view sizing_options =
    "cpus-per-task cpus-per-gpu ntasks-per-node ntasks nodes gres gpus gpus-per-node gpus-per-task";

struct Move {
  Direction direction;
  std::optional<Count> goal;
};

std::optional<Count> number_of_bound(const std::optional<Bound>& bound) {
  const Value* value = bound ? std::get_if<Value>(&*bound) : nullptr;
  return value != nullptr ? number_of(*value) : std::nullopt;
}

std::vector<Move> moves_to_choices(Job& job, const Matcher& matcher, Count now) {
  constexpr std::size_t most_tried = 4;
  std::vector<Count> goals;
  goals.reserve(matcher.values.size());
  for (const Value& value : matcher.values) goals.push_back(number_of(value).value_or(0));
  for (const Fact& fact : matcher.facts)
    goals.push_back(number_of(job.read(fact).value).value_or(0));
  std::ranges::stable_sort(goals, {}, [now](Count goal) { return std::abs(goal - now); });
  if (goals.size() > most_tried) goals.erase(goals.begin() + most_tried, goals.end());
  std::vector<Move> moves;
  moves.reserve(goals.size());
  for (const Count goal : goals)
    moves.push_back({goal < now ? Direction::lower : Direction::raise, goal});
  return moves;
}

// Out of the range that the entry must not be in.
std::vector<Move> moves_out_of(const Matcher& matcher) {
  std::vector<Move> moves;
  if (matcher.present == false) return {{Direction::raise}};
  if (matcher.min || !matcher.max) {
    const auto least = number_of_bound(matcher.min);
    moves.push_back({Direction::lower, least && !matcher.min_excluded ? *least - 1 : least});
  }
  if (matcher.max || !matcher.min) {
    const auto most = number_of_bound(matcher.max);
    moves.push_back({Direction::raise, most && !matcher.max_excluded ? *most + 1 : most});
  }
  return moves;
}

std::vector<Move> moves_for(Job& job, const FailedEntry& failed) {
  if (failed.entry == nullptr) return {{Direction::lower}, {Direction::raise}};
  const Matcher& matcher = failed.entry->matcher;
  if (!failed.must_hold)
    return matcher.present == true ? std::vector<Move>{} : moves_out_of(matcher);
  const Mismatch& mismatch = failed.mismatch.value();
  const auto bound = number_of(mismatch.bound);
  if (mismatch.kind == Mismatch::Kind::present) return {};
  if (mismatch.kind == Mismatch::Kind::above) {
    return {{Direction::lower, bound && matcher.max_excluded ? *bound - 1 : bound}};
  }
  if (mismatch.kind == Mismatch::Kind::below) {
    return {{Direction::raise, bound && matcher.min_excluded ? *bound + 1 : bound}};
  }
  auto moves = moves_to_choices(job, matcher, number_of(mismatch.value).value_or(0));
  if (!moves.empty()) return moves;
  if (mismatch.kind == Mismatch::Kind::no_choice) return {{Direction::lower}, {Direction::raise}};
  const auto least = number_of_bound(matcher.min);
  const auto most = matcher.max_excluded ? std::nullopt : number_of_bound(matcher.max);
  if (!least) return {{Direction::raise, most}};
  return {{Direction::raise, matcher.min_excluded ? *least + 1 : least}};
}

// The 5 of "1-100:2%5".
OptionNumber throttle_of_array(std::string_view text) {
  const std::string indexes(Cursor{text}.take_field("%"));
  return {array_throttle(text).value_or(0),
          [indexes](Count count) { return fmt::format("{}%{}", indexes, count); }};
}

class NumberSuggestions {
 public:
  NumberSuggestions(Job& job, const Fact& fact, std::optional<Count> now,
                    std::vector<Suggestion>& found)
      : job_(job),
        fact_(fact),
        now_(now),
        typed_(options_given_for(job.given, fact)),
        found_(found) {
    // Only these facts are worked out from several options.
    if (fact.kind != Fact::Kind::row || options_behind(fact).size() < 3) return;
    for (const std::string_view name : split(sizing_options, ' ')) {
      const GivenOption* given = job.given.find(name);
      if (given != nullptr && std::ranges::find(typed_, given) == typed_.end())
        others_.push_back(given);
    }
  }

  void change_typed(const Move& move) {
    for (const GivenOption* given : typed_) change(*given, move.direction, move.goal, true);
  }

  void change_others(const Move& move) {
    for (const GivenOption* given : others_) change(*given, move.direction, move.goal, true);
  }

  // A ratio, such as the memory per CPU, also falls when its divisor rises.
  void change_divisors(const Move& move) {
    const Direction back = move.direction == Direction::lower ? Direction::raise : Direction::lower;
    if (fact_.kind != Fact::Kind::row || !has_part(fact_.name, "_per_")) return;
    for (const auto* list : {&typed_, &others_}) {
      for (const GivenOption* given : *list) change(*given, back, move.goal, false);
    }
  }

  void add_options(const Move& move) {
    std::vector<OptionChange> flags;
    for (const GivenOption* given : typed_) {
      if (!number_for(*given, move.direction)) flags.push_back({given->name, Change::unset});
    }
    for (const std::string_view option : addable_options(move.direction)) {
      const auto text = text_for(option, move.goal.value_or(0) > 0 ? *move.goal : usual_value());
      if (!text || (job_.given.find(option) != nullptr && option != "gres" && option != "licenses"))
        continue;
      auto changes = changes_to_set(job_, option, text);
      found_.emplace_back(FixedChanges{changes, FixedChanges::Kind::first_step});
      if (flags.empty()) continue;
      changes.insert(changes.end(), flags.begin(), flags.end());
      found_.emplace_back(FixedChanges{std::move(changes)});
    }
  }

  void set_each_to_one() {
    for (const auto* list : {&typed_, &others_}) {
      for (const GivenOption* given : *list) {
        const auto number = number_for(*given, Direction::lower);
        if (number) add_step_to_one(*given, *number, found_);
      }
    }
  }

 private:
  [[nodiscard]] std::optional<OptionNumber> number_for(const GivenOption& given,
                                                       Direction direction) const {
    if (given.name == "array" && has_part(fact_.details().usage, "%"))
      return throttle_of_array(given.text.value_or(""));
    const bool is_for_cpus = given.name == "tres-per-task" && !fact_.details().counts_gpus;
    return number_in(given, is_for_cpus ? "cpu" : element_counted(fact_), direction,
                     job_.evaluation.submission.release);
  }

  void change(const GivenOption& given, Direction direction, std::optional<Count> goal,
              bool is_proportional) {
    auto number = number_for(given, direction);
    if (!number) return;
    number->value = std::min(number->value, largest_option_number);
    std::optional<Count> guess = goal;
    if (goal && now_ > 0 && now_ < largest_option_number && number->value < largest_option_number) {
      const double ratio = static_cast<double>(*goal) / static_cast<double>(*now_);
      const double exact =
          static_cast<double>(number->value) * (is_proportional ? ratio : 1 / ratio);
      const double rounded =
          direction == Direction::lower ? std::floor(exact + 1e-6) : std::ceil(exact - 1e-6);
      guess = static_cast<Count>(std::clamp<double>(rounded, 1, largest_option_number));
    }
    found_.emplace_back(NumberChange{given.name, *std::move(number), direction, guess, goal});
  }

  // Adding an option lowers a fact only where it takes the place of a default.
  [[nodiscard]] std::vector<std::string_view> addable_options(Direction direction) const {
    std::vector<std::string_view> options = options_behind(fact_);
    if (options.empty()) return options;
    const std::string_view first = options.front();
    const auto alternatives = alternative_options(first);
    std::erase_if(options, [&](std::string_view option) {
      const bool is_alternative = std::ranges::find(alternatives, option) != alternatives.end();
      const bool adds_tasks =
          direction == Direction::raise && (option == "ntasks" || option == "nodes");
      return option != first && !is_alternative && (!adds_tasks || fact_.details().counts_gpus);
    });
    return options;
  }

  // For a rule that asks for an option, and for no value.
  [[nodiscard]] Count usual_value() const {
    return fact_.type == Type::time ? 60 : fact_.type == Type::size ? 1024 : 1;
  }

  [[nodiscard]] std::optional<std::string> text_for(std::string_view name, Count value) const {
    const Option* option = find_option(name);
    const Submission& submission = job_.evaluation.submission;
    if (option == nullptr || !exists_in(*option, submission.command, submission.release)) return {};
    if (name == "gres" || name == "licenses")
      return fmt::format("{}:{}", element_counted(fact_), value);
    if (option->type == ValueType::time) return to_text(Minutes::of(value));
    if (option->type == ValueType::memory) return to_text(Mebibytes::of(value));
    if (option->type == ValueType::text && !name.starts_with("gpus")) return std::nullopt;
    return std::to_string(value);
  }

  Job& job_;
  const Fact& fact_;
  std::optional<Count> now_;
  std::vector<const GivenOption*> typed_;
  std::vector<const GivenOption*> others_;
  std::vector<Suggestion>& found_;
};

}  // namespace

std::optional<Count> number_of(const std::optional<Value>& value) {
  if (!value) return std::nullopt;
  const auto of = [](auto amount) {
    return amount.unlimited ? largest_option_number : amount.count;
  };
  if (const auto* time = std::get_if<Minutes>(&*value)) return of(*time);
  if (const auto* size = std::get_if<Mebibytes>(&*value)) return of(*size);
  const auto* count = std::get_if<Count>(&*value);
  // No fix asks for more, and a larger number could overflow.
  constexpr Count largest = Count{1} << 40;
  return count != nullptr ? std::optional(std::clamp(*count, -largest, largest)) : std::nullopt;
}

void add_step_to_one(const GivenOption& given, const OptionNumber& number,
                     std::vector<Suggestion>& found) {
  if (number.value <= 1 || find_option(given.name)->type == ValueType::memory) return;
  found.emplace_back(
      FixedChanges{{{given.name, Change::set, number.with(1)}}, FixedChanges::Kind::first_step});
}

void add_number_suggestions(Job& job, const FailedEntry& failed, const Fact& fact,
                            std::vector<Suggestion>& found) {
  const auto moves = moves_for(job, failed);
  NumberSuggestions suggestions(
      job, fact, failed.mismatch ? number_of(failed.mismatch->value) : std::nullopt, found);
  for (const auto add : {&NumberSuggestions::change_typed, &NumberSuggestions::change_others,
                         &NumberSuggestions::add_options, &NumberSuggestions::change_divisors}) {
    for (const Move& move : moves) (suggestions.*add)(move);
  }
  if (!moves.empty()) suggestions.set_each_to_one();
}

}  // namespace spolicy
