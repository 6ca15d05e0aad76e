#include "spank/policy/facts/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

constexpr std::size_t most_choices = 4096;

// Each name once; a single "none" if the option is not there.
std::vector<std::optional<std::string>> names_listed(const Component& component,
                                                     std::string_view option) {
  std::vector<std::optional<std::string>> names;
  std::set<std::string_view> seen;
  for (const auto name : split(component.text(option).value_or(""), ',')) {
    if (seen.insert(name).second) names.emplace_back(name);
  }
  if (names.empty()) names.emplace_back();
  return names;
}

std::string chosen_from(std::string_view list, const std::optional<std::string>& chosen) {
  // A list this long is the one that the choice came from; searching it for each is quadratic.
  constexpr std::size_t long_list = 4096;
  if (chosen && list.size() > long_list) return *chosen;
  const auto names = split(list, ',');
  if (chosen && std::find(names.begin(), names.end(), *chosen) != names.end()) return *chosen;
  return std::string(list);
}

std::optional<Value> value_when_bare(const Option* option, std::string_view name) {
  constexpr Count default_niceness = 100;
  if (name == "exclusive") return std::string("node");
  if (name == "nice") return default_niceness;
  if (option != nullptr && type_of(*option) == Type::text) return std::string();
  return true;
}

std::optional<Value> typed_value(const Option& option, std::string_view text, RangeEnd end) {
  switch (option.type) {
    case ValueType::flag:
      return true;
    case ValueType::integer:
      return parse_integer(text);
    case ValueType::time:
      return parse_time(text);
    case ValueType::memory:
      return parse_memory(text);
    case ValueType::node_range: {
      const auto range = parse_node_range(text);
      if (!range) return std::nullopt;
      return end == RangeEnd::least ? range->least : range->most;
    }
    case ValueType::text:
      break;
  }
  return std::string(text);
}

}  // namespace

Type type_of(const Option& option) {
  switch (option.type) {
    case ValueType::flag:
      return Type::flag;
    case ValueType::integer:
    case ValueType::node_range:
      return Type::count;
    case ValueType::time:
      return Type::time;
    case ValueType::memory:
      return Type::size;
    case ValueType::text:
      break;
  }
  return Type::text;
}

std::optional<Value> option_value(const GivenOption& given, RangeEnd end) {
  const Option* known = find_option(given.name);
  if (!given.text) return value_when_bare(known, given.name);
  // Slurm takes "--qos=" and then uses the default, so it must not meet a requirement.
  if (given.text->empty() && (known == nullptr || known->arity == Arity::required)) {
    return std::nullopt;
  }
  if (known == nullptr) return *given.text;
  return typed_value(*known, *given.text, end);
}

std::vector<JobVariant> choices_of(const Component& component) {
  const auto partitions = names_listed(component, "partition");
  const auto qos_names = names_listed(component, "qos");
  if (partitions.size() * qos_names.size() > most_choices) {
    throw RuleFault({.message = fmt::format("the job lists more than {} pairs of partition and QOS",
                                            most_choices)});
  }
  std::vector<JobVariant> choices;
  for (const auto& partition : partitions) {
    for (const auto& qos : qos_names) choices.push_back({partition, qos});
  }
  return choices;
}

bool has_node_range(const Component& component) {
  const auto text = component.text("nodes");
  const auto range = text ? parse_node_range(*text) : std::nullopt;
  return range && range->least != range->most;
}

std::vector<JobVariant> choices_at_each_end(const Component& component) {
  auto choices = choices_of(component);
  if (!has_node_range(component)) return choices;
  for (std::size_t at = 0, count = choices.size(); at < count; ++at) {
    choices.push_back({choices[at].partition, choices[at].qos, RangeEnd::most});
  }
  return choices;
}

Job::Job(Evaluation& in, std::size_t number, const Component& now, const JobVariant& chosen)
    : Job(in, number, in.submission.components.at(number), now, chosen) {}

Job::Job(Evaluation& in, std::size_t number, const Component& typed, const Component& now,
         const JobVariant& chosen)
    : evaluation(in), index(number), given(typed), current(now), choice(chosen) {}

const Request& Job::request() {
  if (request_) return *request_;
  asked_ = amounts_of(current);
  const Submission& submission = evaluation.submission;
  return request_.emplace(
      Request{asked_, submission.command, submission.release, choice.end,
              [this](Question question) { return ask_of_partition(question); }});
}

const MaybeValue& Job::read(const Fact& fact) {
  const DecideOptions& gate = evaluation.gate;
  const auto [entry, is_new] = readings_.try_emplace(fact.name);
  MaybeValue& reading = entry->second;
  if (is_new || reading.gap) {
    if (gate.knows && !gate.knows(fact)) {
      if (is_new) reading.gap = gap_of(Gap::Kind::unknown);
      return reading;
    }
    reading.value = value_of(fact);
    reading.gap = std::exchange(gap_, nullptr);
  }
  if (gate.before != nullptr) evaluation.facts_seen.push_back(fact.name);
  return reading;
}

std::optional<Value> Job::value_of(const Fact& fact) {
  if (fact.kind == Fact::Kind::given) return option_in(given, fact.key);
  if (fact.kind == Fact::Kind::option) {
    if (auto value = option(fact.key)) return value;
    if (fact.key == "cpus-per-task") return request().asked.cpus_in_tres_per_task;
    const SiteOption* declared = find_site_option(evaluation.policy, fact.key);
    return declared != nullptr ? declared->default_value : std::nullopt;
  }
  const auto& source = fact.row->source;
  if (const auto* compute = std::get_if<ComputeFact>(&source)) return (*compute)(request());
  if (const auto* reader = std::get_if<ReadFact>(&source)) return (*reader)(*this, fact.key);
  const Question question = std::get<Question>(source);
  return is_of_partition(question) ? ask_of_partition(question) : ask(question, fact.key);
}

std::optional<Value> Job::option(std::string_view name) const { return option_in(current, name); }

std::optional<Value> Job::option_in(const Component& component, std::string_view name) const {
  const GivenOption* found = component.find(name);
  if (found == nullptr) return std::nullopt;
  auto value = option_value(*found, choice.end);
  if (!value || !found->text) return value;
  if (name == "partition") return chosen_from(*found->text, choice.partition);
  if (name == "qos") return chosen_from(*found->text, choice.qos);
  return value;
}

std::optional<Value> Job::noting_gap(MaybeValue reading) {
  if (!gap_) gap_ = std::move(reading.gap);
  return std::move(reading.value);
}

bool Job::is_for_another_cluster() {
  const auto clusters = split(current.text("clusters").value_or(""), ',');
  if (clusters.empty()) return false;
  const auto local = noting_gap(evaluation.ask(Question::cluster, {}));
  return !local || std::any_of(clusters.begin(), clusters.end(), [&local](std::string_view name) {
    return !equal_ignoring_case(name, to_text(*local));
  });
}

std::optional<Value> Job::ask(Question question, std::string_view key) {
  if (is_for_controller(question) && is_for_another_cluster()) return std::nullopt;
  const auto& stated = evaluation.policy.settings.default_partition;
  if (question == Question::default_partition && stated) return *stated;
  return noting_gap(evaluation.ask(question, key));
}

std::optional<Value> Job::partition() {
  if (auto named = option("partition")) return named;
  if (const auto reservation = option("reservation")) {
    if (auto reserved = ask(Question::reservation_partition, to_text(*reservation))) {
      return reserved;
    }
  }
  return ask(Question::default_partition);
}

std::optional<Value> Job::ask_of_partition(Question question) {
  // With no name, a Site of stated facts still answers, and a real one knows no such partition.
  const auto name = partition();
  if (gap_) return std::nullopt;
  return ask(question, name ? to_text(*name) : std::string());
}

}  // namespace spolicy
