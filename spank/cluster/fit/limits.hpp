// The limits of a partition, a QOS and an association that stand in a job's way.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spank/cluster/fit/tres_usage.hpp"

namespace spolicy {

void check_partition_limits(const Placement& placement, const Demand& demand,
                            std::vector<Obstacle>& found);
Obstacle time_obstacle(Check check, const Demand& demand, std::string_view holder, Minutes most);

// The jobs that a limit is for: one job, one of its nodes, or those of a user, account or group.
using LimitScope = Tres JobLimits::*;

// One of Slurm's limits on the number of submitted jobs.
struct QueueLimit {
  bool is_of_qos;
  LimitScope scope;
};

// For a job that Slurm has refused by such a limit. From the controller it needs the user's
// records, and the partitions only if those leave more than one answer. Throws as Cluster does.
std::optional<Obstacle> why_queue_is_full(const FitContext& context, const Component& component,
                                          QueueLimit kind);

// For each limit, the first of the partition's QOS and the job's QOS that sets it is the only one
// that counts. A flag of the job's QOS swaps the two. If neither sets it, those of the association
// and of the accounts above it all count.
class AccountingLimits {
 public:
  // Throws as Cluster does.
  AccountingLimits(const FitContext& context, const Placement& placement);

  [[nodiscard]] std::optional<Count> most_nodes() const;
  // Slurm gives it to a job that has no time limit and no default, even if the partition allows
  // less.
  [[nodiscard]] std::optional<Minutes> max_time() const;
  // `nodes` are those that the job could have, and are empty if that is not known.
  void check(const Component& component, const Demand& demand, const NodeGroups& nodes,
             const Tres& licenses, std::vector<Obstacle>& found) const;
  // Adds each such limit on submitted jobs that `jobs` more would pass, or may if its use is not
  // known.
  void check_queue(QueueLimit kind, Count jobs, std::vector<Obstacle>& found) const;

 private:
  struct Owner {
    const JobLimits* limits;
    std::string name;         // "the QOS short".
    std::string_view option;  // The one by which a job comes under these limits.
    // How much of each limit is in use. Null where that is not known.
    const Tres* by_user = nullptr;
    const Tres* by_account = nullptr;
    const Tres* in_all = nullptr;

    [[nodiscard]] bool is_qos() const { return option != "account"; }
  };
  struct Limit {
    const Owner* owner;
    LimitScope scope;
    std::string_view key;
    Count amount;

    [[nodiscard]] std::optional<Count> in_use(std::string_view of_key) const;
    // "the QOS fair allows 8 CPUs for each user".
    [[nodiscard]] std::string text() const;
    [[nodiscard]] Obstacle too_many(Count jobs) const;
    [[nodiscard]] Obstacle full(Count used, Count needed) const;
  };

  void add_qos(const Qos& qos, bool is_of_job);
  [[nodiscard]] std::vector<Limit> find(LimitScope scope, std::string_view key) const;
  [[nodiscard]] const Owner* owner_of_max_time() const;
  void check_job_counts(const Component& component, std::vector<Obstacle>& found) const;
  void check_amount(const Usage& usage, const Demand& demand, std::vector<Obstacle>& found) const;
  void check_minutes(const Usage& usage, const Demand& demand, bool has_sure_time,
                     std::vector<Obstacle>& found) const;
  void check_least(const Limit& least, const Usage& usage, const Demand& demand,
                   const NodeGroups& nodes, std::vector<Obstacle>& found) const;

  const FitContext& context_;
  Placement placement_;
  std::vector<Owner> owners_;
  bool scales_time_ = false;
  bool scales_limits_ = false;
  bool fits_time_to_limits_ = false;  // Slurm does, for a job that has no time limit.
};

}  // namespace spolicy
