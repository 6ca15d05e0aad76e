#include "spank/controller/screen.hpp"

#include <slurm/slurm.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "parser/cursor.hpp"

namespace spolicy {
namespace {

enum class Holds : std::uint8_t { no, yes, unsure };

Holds holds_if(bool truth) { return truth ? Holds::yes : Holds::no; }

// An accepted job hears nothing from this gate, so a warning matters only if it is recorded, or
// if its rule is at fault.
bool is_idle_warning(const Policy& policy, const Rule& check) {
  return check.level == Level::warn && policy.settings.mode != Mode::audit &&
         std::ranges::none_of(clauses_of(check), [](const Clause* clause) {
           return clause->lua || std::ranges::any_of(clause->entries, [](const Entry& entry) {
                    return !entry.matcher.regexes.empty();
                  });
         });
}

std::vector<const Rule*> checks_that_matter(const Sight& sight,
                                            const std::vector<Rule>& of_options) {
  std::vector<const Rule*> checks;
  for (const auto* rules : {&of_options, &sight.policy().rules}) {
    for (const Rule& rule : *rules) {
      if (rule.kind != Rule::Kind::check || !sight.runs(rule)) continue;
      if (!is_idle_warning(sight.policy(), rule)) checks.push_back(&rule);
    }
  }
  return checks;
}

}  // namespace

// The table, held against one job. It must agree with match.cpp wherever it is sure.
class Screen::Pass {
 public:
  Pass(Screen& screen, QuickJob& job) : table_(screen.table_), slots_(screen.slots_), job_(job) {
    for (Slot& slot : slots_) slot.reading.reset();
  }

  bool no_check_fires() {
    CheckTable::Index next = table_.start;
    while (next < CheckTable::one_may_fire) {
      const Test& test = table_.tests[next];
      next = holds(test) == holds_if(test.wanted) ? test.if_so : test.otherwise;
    }
    return next == CheckTable::no_check_fires;
  }

 private:
  using Test = CheckTable::Test;
  using Operand = CheckTable::Operand;
  using Bounded = CheckTable::Bounded;

  const QuickFact& read(CheckTable::Index fact) {
    Slot& slot = slots_[fact];
    if (!slot.reading) slot.reading.emplace(job_.read(slot.reader));
    return *slot.reading;
  }

  Holds holds(const Test& test) {
    const auto& [value, sure] = read(test.fact);
    if (!sure) return Holds::unsure;
    if (!value && test.use == Use::limit) return Holds::yes;
    if (test.present) return holds_if(is_there(value) == *test.present);
    if (!value) return Holds::no;
    const auto* list = std::get_if<List>(&*value);
    if (list == nullptr) return holds_for(test, *value);
    // One bad element decides a limit, and one good element anything else.
    const Holds result = holds_if(test.use == Use::limit);
    for (const std::string& element : *list) {
      const Holds of_element = holds_for(test, element);
      if (of_element != result) return of_element;
    }
    return result;
  }

  Holds holds_for(const Test& test, const Value& value) {
    const Operand* operand = table_.operands.data() + test.first_operand;
    for (const bool lower : {true, false}) {
      const Bounded bounded = lower ? test.below : test.above;
      if (bounded == Bounded::no) continue;
      const Holds within = against(test, *operand++, [&](const Value& limit) {
        const auto order = value <=> limit;
        return order == 0 ? bounded == Bounded::including : (order > 0) == lower;
      });
      if (within != Holds::yes) return within;
    }
    const std::span choices(operand, table_.operands.data() + test.operands_end);
    return choices.empty() && test.patterns == nullptr ? Holds::yes
                                                       : is_a_choice(test, value, choices);
  }

  Holds is_a_choice(const Test& test, const Value& value, std::span<const Operand> choices) {
    const Fact& fact = *table_.facts[test.fact];
    const auto equals = [&](const Value& choice) { return equals_choice(fact, value, choice); };
    for (const Operand& choice : choices) {
      const Holds chosen = against(test, choice, [&](const Value& other) {
        const auto* list = std::get_if<List>(&other);
        return list != nullptr ? std::ranges::any_of(*list, equals) : equals(other);
      });
      if (chosen != Holds::no) return chosen;
    }
    if (test.patterns == nullptr) return Holds::no;
    return holds_if(matches_pattern(fact, *test.patterns, value, longest_text_for_regex));
  }

  // An absent fact never counts against the job.
  template <class Compare>
  Holds against(const Test& test, const Operand& operand, const Compare& compare) {
    const Value* value = std::get_if<Value>(&operand);
    if (value == nullptr) {
      const QuickFact& other = read(std::get<CheckTable::Index>(operand));
      if (!other.sure) return Holds::unsure;
      if (!other.value) return holds_if(test.use != Use::condition);
      value = &*other.value;
    }
    return holds_if(compare(*value));
  }

  const CheckTable& table_;
  std::span<Slot> slots_;
  QuickJob& job_;
};

Screen::Screen(const Sight& sight)
    : sight_(sight),
      may_clear_(sight.policy().errors.empty() && !sight.policy().settings.audit),
      checks_of_options_(checks_of_site_options(sight.policy())),
      table_(check_table(checks_that_matter(sight, checks_of_options_))) {
  for (const Fact* fact : table_.facts) {
    slots_.push_back({QuickJob::reader_of(*fact, sight.policy())});
  }
}

bool Screen::clears(const LuaTable& job_desc, Site& site, Release release) try {
  const auto sent = may_clear_ ? quick_request(job_desc, sight_, release) : std::nullopt;
  if (!sent) return false;
  const auto clears_at = [&](std::string_view partition, RangeEnd end) {
    QuickJob job(*sent, sight_, site, partition, end);
    return Pass(*this, job).no_check_fires();
  };
  const auto& nodes = sent->asked.nodes;
  const bool has_range = nodes && nodes->least != nodes->most;
  Cursor partitions{text_of(sent->message.partition)};
  do {
    const std::string_view partition = partitions.take_field(",");
    if (!clears_at(partition, RangeEnd::least)) return false;
    if (has_range && !clears_at(partition, RangeEnd::most)) return false;
  } while (!partitions.done());
  return true;
} catch (const RuleFault&) {
  return false;
}

}  // namespace spolicy
