// One component, as a rule sees it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/cluster/request.hpp"
#include "spank/policy/facts/evaluation.hpp"

namespace spolicy {

// One of the ways that a job with several partitions or QOS, or a range of nodes, may run.
struct JobVariant {
  std::optional<std::string> partition;
  std::optional<std::string> qos;
  RangeEnd end = RangeEnd::least;
  friend bool operator==(const JobVariant&, const JobVariant&) = default;
};

// Each partition with each QOS. Throws RuleFault past the limit on their number.
std::vector<JobVariant> choices_of(const Component& component);
// Those, at each end of a range of nodes.
std::vector<JobVariant> choices_at_each_end(const Component& component);
bool has_node_range(const Component& component);

class Job {
 public:
  // `now` is the component after the rewrites so far. It must not change while facts are read.
  Job(Evaluation& in, std::size_t number, const Component& now, const JobVariant& chosen);
  // The same for the job as it was before an update.
  Job(Evaluation& in, std::size_t number, const Component& typed, const Component& now,
      const JobVariant& chosen);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Each fact is worked out once. Only a gap is tried again, and that replaces its reading.
  const MaybeValue& read(const Fact& fact);

  // For the table of facts. A gap gives nothing here, and is reported by read().
  std::optional<Value> ask(Question question, std::string_view key = {});
  std::optional<Value> ask_of_partition(Question question);
  std::optional<Value> partition();
  [[nodiscard]] std::optional<Value> option(std::string_view name) const;
  const Request& request();

  Evaluation& evaluation;
  const std::size_t index;
  const Component& given;
  const Component& current;
  const JobVariant& choice;

 private:
  [[nodiscard]] std::optional<Value> option_in(const Component& component,
                                               std::string_view name) const;
  std::optional<Value> value_of(const Fact& fact);
  std::optional<Value> noting_gap(MaybeValue reading);
  bool is_for_another_cluster();

  Amounts asked_;
  std::optional<Request> request_;
  GapPtr gap_;
  std::map<std::string, MaybeValue> readings_;
};

// How a policy compares one of Slurm's options.
Type type_of(const Option& option);
// Its value as a fact. A list of partitions or QOS stays whole.
std::optional<Value> option_value(const GivenOption& given, RangeEnd end);

}  // namespace spolicy
