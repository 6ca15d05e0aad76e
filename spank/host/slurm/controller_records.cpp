#include "spank/host/slurm/controller_records.hpp"

#include <slurm/slurm_errno.h>

#include <cerrno>
#include <cstdint>
#include <utility>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {
namespace {

constexpr std::uint16_t include_hidden = SHOW_ALL | SHOW_LOCAL;

}  // namespace

template <class Message, class Load>
std::shared_ptr<Message> ControllerRecords::fetch(Load load, void (*release)(Message*)) {
  if (failure_) throw LookUpFailed(*failure_);
  Message* message = nullptr;
  const int status = load(&message);
  const int error = errno;
  if (status == SLURM_SUCCESS && message != nullptr) return {message, release};
  failure_ =
      std::string("cannot ask the controller: ") + SLURM_API(libslurm_, slurm_strerror)(error);
  throw LookUpFailed(*failure_);
}

std::span<const partition_info_t> ControllerRecords::partitions() {
  if (!partitions_) {
    auto& load = SLURM_API(libslurm_, slurm_load_partitions);
    partitions_ = fetch([&load](auto** message) { return load(0, message, include_hidden); },
                        &SLURM_API(libslurm_, slurm_free_partition_info_msg));
  }
  return {partitions_->partition_array, partitions_->record_count};
}

std::span<const node_info_t> ControllerRecords::nodes() {
  if (!nodes_) {
    auto& load = SLURM_API(libslurm_, slurm_load_node);
    nodes_ = fetch([&load](auto** message) { return load(0, message, include_hidden); },
                   &SLURM_API(libslurm_, slurm_free_node_info_msg));
  }
  return {nodes_->node_array, nodes_->record_count};
}

std::span<const reserve_info_t> ControllerRecords::reservations() {
  if (!reservations_) {
    auto& load = SLURM_API(libslurm_, slurm_load_reservations);
    reservations_ = fetch([&load](auto** message) { return load(0, message); },
                          &SLURM_API(libslurm_, slurm_free_reservation_info_msg));
  }
  return {reservations_->reservation_array, reservations_->record_count};
}

std::shared_ptr<node_info_msg_t> ControllerRecords::fetch_node(std::string name) {
  auto& load = SLURM_API(libslurm_, slurm_load_node_single);
  auto found = fetch([&](auto** message) { return load(message, name.data(), include_hidden); },
                     &SLURM_API(libslurm_, slurm_free_node_info_msg));
  return found->record_count > 0 ? found : nullptr;
}

const node_info_t* ControllerRecords::node_of_host(const std::string& host) {
  if (!host_node_) {
    host_node_ = fetch_node(configured_node_name(libslurm_, host).value_or(host));
  }
  return *host_node_ ? (*host_node_)->node_array : nullptr;
}

}  // namespace spolicy
