// The limits of a partition, a QOS and an association that a job is over by itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spank/cluster/fit/node_choice.hpp"

namespace spolicy {

void check_partition_limits(const Placement& placement, const Demand& demand,
                            std::vector<Obstacle>& found);

// For each limit, the first of the partition's QOS, the job's QOS and the association that sets it
// is the one that counts. A flag of the job's QOS swaps the first two.
class AccountingLimits {
 public:
  // Throws as Cluster does.
  AccountingLimits(Cluster& cluster, const Placement& placement);

  [[nodiscard]] std::optional<Count> most_nodes() const;
  // Slurm gives it to a job that has no time limit and no default, even if the partition allows
  // less.
  [[nodiscard]] std::optional<Minutes> max_time() const;
  // `nodes` are those that the job could have, and are empty if that is not known.
  void check(const Demand& demand, const NodeGroups& nodes, const Tres& licenses, Release release,
             std::vector<Obstacle>& found) const;

 private:
  struct Source {
    const JobLimits* limits;
    std::string name;  // "the QOS short".
    bool is_association = false;
  };
  struct Limit {
    Count amount;
    const Source* source;
  };
  [[nodiscard]] std::optional<Limit> find(Tres JobLimits::*kind, const std::string& resource) const;
  [[nodiscard]] const Source* source_of_max_time() const;
  void check_time(const Demand& demand, std::vector<Obstacle>& found) const;
  void check_least_gres(const Demand& demand, std::vector<Obstacle>& found) const;

  std::vector<Source> sources_;
  std::vector<Fix> other_qos_;
  bool counts_memory_;
  bool scales_time_ = false;
  bool scales_limits_ = false;
};

}  // namespace spolicy
