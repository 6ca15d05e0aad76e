// The controller's partitions, nodes and reservations, each fetched once and only when asked for.
#pragma once

#include <slurm/slurm.h>

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace spolicy {

struct LookUpFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Every method throws LookUpFailed or MissingSymbol if it cannot answer.
class ControllerRecords {
 public:
  explicit ControllerRecords(void* libslurm) : libslurm_(libslurm) {}
  [[nodiscard]] void* libslurm() const { return libslurm_; }

  [[nodiscard]] bool has_partitions() const { return partitions_ != nullptr; }
  std::span<const partition_info_t> partitions();
  std::span<const node_info_t> nodes();
  std::span<const reserve_info_t> reservations();
  // Null if `host` is not a node.
  const node_info_t* node_of_host(const std::string& host);

 private:
  template <class Message, class Load>
  std::shared_ptr<Message> fetch(Load load, void (*release)(Message*));
  std::shared_ptr<node_info_msg_t> fetch_node(std::string name);

  void* libslurm_;
  // A request to a controller that is down takes about ten seconds to fail, so none follows it.
  std::optional<std::string> failure_;
  std::shared_ptr<partition_info_msg_t> partitions_;
  std::shared_ptr<node_info_msg_t> nodes_;
  std::shared_ptr<reserve_info_msg_t> reservations_;
  std::optional<std::shared_ptr<node_info_msg_t>> host_node_;
};

}  // namespace spolicy
