// The facts of one variant of one component, as a rule reads them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "spank/cluster/model/cluster.hpp"
#include "spank/cluster/request/request.hpp"
#include "spank/policy/facts/evaluation.hpp"
#include "spank/policy/facts/job_variants.hpp"

namespace spolicy {

class Job {
 public:
  // `now` is the component after the rewrites so far. It must not change while facts are read.
  Job(Evaluation& in, std::size_t number, const Component& now, const JobVariant& its_variant);
  // With `typed` in place of the submission's component, for a job as it was before an update.
  Job(Evaluation& in, std::size_t number, const Component& typed, const Component& now,
      const JobVariant& its_variant);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // For a fact of one of the policy's rules. It is computed once, or again while it is unknown.
  const MaybeValue& read(const Fact& fact) {
    const auto& cached = cache_[fact.number.value()];
    return cached && cached->unknown == nullptr ? *cached : refresh(fact);
  }
  // For any fact, without the cache.
  MaybeValue compute(const Fact& fact);
  // For a fact that is unknown: its values with the fewest nodes and with the most, if only the
  // size of the nodes is lacking. The real value lies between them.
  std::optional<std::array<Value, 2>> ends_of(const Fact& fact);

  // For the table of facts. These give nothing for an unknown answer, and compute() then reports
  // the whole fact as unknown.
  std::optional<Value> ask(Question question, std::string_view key = {});
  using ReadCluster = std::function<std::optional<Value>(Job&, Cluster&)>;
  // What `read` makes of the cluster's records, unless the Site states the answer.
  std::optional<Value> from_cluster(Question question, const ReadCluster& read);
  // The user's default account or QOS. `look_up` is not used with look_up_defaults = false.
  std::optional<Value> user_default(Question question, const ReadCluster& look_up);
  // For code other than the table's that calls these.
  template <class Read>
  MaybeValue compute_with(const Read& read) {
    auto value = read();
    return {std::move(value), std::exchange(unknown_, nullptr)};
  }
  std::optional<Value> partition();
  [[nodiscard]] std::optional<Value> option(std::string_view name) const;
  const Request& request();

  Evaluation& evaluation;
  const std::size_t index;
  const Component& given;
  const Component& current;
  const JobVariant& variant;

 private:
  // How much a node is taken to hold, for a job that leaves its number of nodes to Slurm.
  enum class NodeHolds : std::uint8_t { whole_job, one_task, as_largest };

  const MaybeValue& refresh(const Fact& fact);
  MaybeValue compute_as_known(const Fact& fact);
  MaybeValue value_where(NodeHolds holds, const Fact& fact);
  MaybeValue value_on_largest_nodes(const Fact& fact, std::optional<Value> on_fewest);
  std::optional<Value> value_of(const Fact& fact);
  std::optional<Value> value_for_any_hosts(const Fact& fact);
  void note_unknown(const UnknownCause* cause);
  [[nodiscard]] std::optional<Value> option_in(const Component& component,
                                               std::string_view name) const;
  std::optional<Value> ask_site(Question question, std::string_view key);
  std::optional<Value> ask_of_partition(Question question);
  std::optional<SettingValue> partition_setting(PartitionSetting setting);
  using ReadPartition = std::optional<SettingValue> (*)(Cluster&, const Partition&);
  std::optional<SettingValue> from_partition_record(ReadPartition read_setting);
  std::optional<SettingValue> most_on_node(PartitionSetting setting);
  bool is_for_another_cluster();

  std::vector<std::unique_ptr<MaybeValue>> cache_;  // By Fact::number.
  // The facts that rest on what one rule has assumed, and so are not kept for the next.
  std::map<std::size_t, MaybeValue> assumed_;
  std::map<PartitionSetting, std::optional<Value>> settings_;  // Many facts need the same few.
  Amounts asked_;
  NodeHolds node_holds_ = NodeHolds::whole_job;
  std::array<std::optional<Request>, 3> requests_;  // By NodeHolds.
  bool may_spread_ = false;                         // The number of nodes may depend on their size.
  bool read_request_ = false;              // The fact that is being computed has called request().
  const UnknownCause* unknown_ = nullptr;  // The first that the fact being computed has met.
};

}  // namespace spolicy
