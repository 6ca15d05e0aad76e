// The controller's answers as libslurm gives them, each fetched once and only when asked for.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>

#include "spank/cluster/model/cluster.hpp"

namespace spolicy {

// The dlsym handle of an initialised libslurm, or a function that gives one when it is first
// needed.
using Libslurm = std::variant<void*, std::function<void*()>>;

// Every method throws LookUpFailed, NotKnown or MissingSymbol if it cannot answer.
class ControllerRecords {
 public:
  // With `user`, it shows no more than PrivateData lets that user see.
  ControllerRecords(Libslurm libslurm, std::optional<std::string> user)
      : libslurm_(std::move(libslurm)), user_(std::move(user)) {}
  void* libslurm();
  [[nodiscard]] bool has_libslurm() const { return std::holds_alternative<void*>(libslurm_); }

  // Whether that flag of PrivateData is set, and holds for this user.
  bool is_private(std::uint16_t kind);
  std::span<const partition_info_t> partitions();
  std::span<const node_info_t> nodes();
  // Makes nodes() list the GRES in use too, which costs the controller more.
  void load_node_details() { node_details_ = SHOW_DETAIL; }
  // How many records nodes() would have to fetch, as the partitions show.
  std::size_t nodes_to_fetch();
  bool is_federated();
  std::span<const reserve_info_t> reservations();
  std::span<const slurm_license_info_t> licenses();
  // Every QOS, and the associations of these users, or with nothing, of all. This one is not kept.
  std::shared_ptr<assoc_mgr_info_msg_t> accounting(std::optional<Names> users);
  // Null if `host` is not a node.
  const node_info_t* node_of_host(const std::string& host);

 private:
  // `kind` is the flag of PrivateData under which the controller refuses the request, or 0.
  template <class Message, class Load>
  std::shared_ptr<Message> fetch(std::uint16_t kind, Load load, void (*release)(Message*));
  std::shared_ptr<node_info_msg_t> fetch_node(std::string name);

  Libslurm libslurm_;
  std::optional<std::string> user_;
  std::uint16_t refused_kinds_ = 0;
  bool caller_is_unknown_ = false;  // To slurmdbd.
  std::uint16_t node_details_ = 0;
  // A request to a controller that is down takes about ten seconds to fail, so none follows it.
  std::optional<std::string> failure_;
  std::shared_ptr<partition_info_msg_t> partitions_;
  std::shared_ptr<node_info_msg_t> nodes_;
  std::shared_ptr<reserve_info_msg_t> reservations_;
  std::shared_ptr<license_info_msg_t> licenses_;
  std::optional<std::shared_ptr<node_info_msg_t>> host_node_;
};

}  // namespace spolicy
