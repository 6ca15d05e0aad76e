// What keeps a job off the nodes that could run it: their state, reservations and other jobs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "spank/cli/why/queue.hpp"
#include "spank/cluster/fit/obstacles.hpp"
#include "spank/host/slurm/controller_records.hpp"

namespace spolicy {

struct NodeWait {
  std::string message;
  std::optional<Minutes> time_that_fits;  // With it, the job would end before a reservation.
};

// Its methods throw as Cluster does.
class NodesNow {
 public:
  explicit NodesNow(ControllerRecords& records) : records_(records) {}

  // Nodes that the job cannot do without, and that are out of service or reserved.
  std::optional<NodeWait> unavailable(const FitContext& context, const Component& component,
                                      const std::vector<Prospect>& prospects, const JobInfo& job);
  // What is too little free in the prospect's partition. Empty if no single thing is.
  std::string shortage(const FitContext& context, const Component& component,
                       const Prospect& prospect);

 private:
  struct Node {
    const node_info_t* record;
    std::string_view trouble;  // "down" or "drained". Empty if it is in service.
    NodeKind free;             // With all of its GRES,
    NodeKind used;             // of which these are in use.
    bool is_idle;
    std::vector<const reserve_info_t*> reservations;
  };
  using Nodes = std::vector<const Node*>;

  void load();
  Nodes nodes_for(const FitContext& context, const Component& component, const Prospect& prospect);

  ControllerRecords& records_;
  std::unordered_map<std::string_view, Node> nodes_;
  std::unordered_map<const Names*, Nodes> by_kind_;  // By a partition's hosts of one kind.
};

}  // namespace spolicy
