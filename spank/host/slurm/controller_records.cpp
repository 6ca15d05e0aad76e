#include "spank/host/slurm/controller_records.hpp"

#include <slurm/slurm_errno.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <type_traits>

#include "spank/host/slurm/libslurm.hpp"
#include "spank/host/slurm/private_symbols.hpp"

namespace spolicy {
namespace {

constexpr std::uint16_t include_hidden = SHOW_ALL | SHOW_LOCAL;

// While it lives, libslurm's log prints nothing.
class MutedStderr {
 public:
  MutedStderr() {
    // It stays open, since another thread may be printing to it.
    static std::FILE* const nowhere = fopencookie(nullptr, "w", {});
    if (nowhere != nullptr) stderr = nowhere;
  }
  ~MutedStderr() { stderr = usual_; }
  MutedStderr(const MutedStderr&) = delete;
  MutedStderr& operator=(const MutedStderr&) = delete;

 private:
  std::FILE* usual_ = stderr;
};

// Under PrivateData, slurmctld has no accounting records for a caller whom slurmdbd does not know.
// Some releases say so. The others send an empty answer, which libslurm logs as malformed.
bool means_unknown_caller(int error) {
  return error == ESLURM_USER_ID_MISSING || error == ESLURM_PROTOCOL_INCOMPLETE_PACKET ||
         error == SLURM_ERROR;
}

}  // namespace

void* ControllerRecords::libslurm() try {
  if (has_libslurm()) return std::get<void*>(libslurm_);
  if (failure_) throw LookUpFailed(*failure_);
  return libslurm_.emplace<void*>(std::get<std::function<void*()>>(libslurm_)());
} catch (const LookUpFailed& error) {
  failure_ = error.what();
  throw;
}

// slurmctld logs a security violation for each request for nodes that it refuses, so slurm.conf is
// read first. It does not say who Slurm's operators are, so they count as ordinary users.
bool ControllerRecords::is_private(std::uint16_t kind) {
  if ((refused_kinds_ & kind) != 0) return true;
  const slurm_conf_t& conf = loaded_slurm_conf(libslurm());
  if ((conf.private_data & kind) == 0) return false;
  if (!user_) return getuid() != 0 && getuid() != conf.slurm_user_id;
  return *user_ != "root" && (conf.slurm_user_name == nullptr || *user_ != conf.slurm_user_name);
}

template <class Message, class Load>
std::shared_ptr<Message> ControllerRecords::fetch(std::uint16_t kind, Load load,
                                                  void (*release)(Message*)) {
  if (is_private(kind)) throw NotKnown();
  if (failure_) throw LookUpFailed(*failure_);
  Message* message = nullptr;
  const int status = load(&message);
  const int error = errno;
  if (status == SLURM_SUCCESS && (message != nullptr || std::is_void_v<Message>))
    return {message, release};
  if (status == ESLURM_ACCESS_DENIED || error == ESLURM_ACCESS_DENIED) {
    refused_kinds_ |= kind;
    throw NotKnown();
  }
  failure_ =
      std::string("cannot ask the controller: ") + SLURM_API(libslurm(), slurm_strerror)(error);
  throw LookUpFailed(*failure_);
}

std::span<const partition_info_t> ControllerRecords::partitions() {
  if (!partitions_) {
    auto& load = SLURM_API(libslurm(), slurm_load_partitions);
    partitions_ = fetch(
        PRIVATE_DATA_PARTITIONS,
        [&load](auto** message) { return load(0, message, include_hidden); },
        &SLURM_API(libslurm(), slurm_free_partition_info_msg));
  }
  return {partitions_->partition_array, partitions_->record_count};
}

std::span<const node_info_t> ControllerRecords::nodes() {
  if (!nodes_) {
    auto& load = SLURM_API(libslurm(), slurm_load_node);
    nodes_ = fetch(
        PRIVATE_DATA_NODES,
        [&](auto** message) {
          return load(0, message, static_cast<std::uint16_t>(include_hidden | node_details_));
        },
        &SLURM_API(libslurm(), slurm_free_node_info_msg));
  }
  return {nodes_->node_array, nodes_->record_count};
}

std::size_t ControllerRecords::nodes_to_fetch() {
  if (nodes_) return 0;
  std::int32_t highest = -1;
  for (const partition_info_t& each : partitions()) {
    for (const std::int32_t* index = each.node_inx; index != nullptr && *index >= 0; ++index)
      highest = std::max(highest, *index);
  }
  return static_cast<std::size_t>(highest) + 1;
}

bool ControllerRecords::is_federated() {
  auto& load = SLURM_API(libslurm(), slurm_load_federation);
  // Outside a federation, the answer holds no record.
  return fetch(
             0, [&load](void** message) { return load(message); },
             &SLURM_API(libslurm(), slurm_destroy_federation_rec)) != nullptr;
}

std::span<const reserve_info_t> ControllerRecords::reservations() {
  if (!reservations_) {
    auto& load = SLURM_API(libslurm(), slurm_load_reservations);
    // Under PrivateData, each user still sees the reservations that they may use.
    reservations_ = fetch(
        0, [&load](auto** message) { return load(0, message); },
        &SLURM_API(libslurm(), slurm_free_reservation_info_msg));
  }
  return {reservations_->reservation_array, reservations_->record_count};
}

std::span<const slurm_license_info_t> ControllerRecords::licenses() {
  if (!licenses_) {
    auto& load = SLURM_API(libslurm(), slurm_load_licenses);
    licenses_ = fetch(
        0, [&load](auto** message) { return load(0, message, SHOW_ALL); },
        &SLURM_API(libslurm(), slurm_free_license_info_msg));
  }
  return {licenses_->lic_array, licenses_->num_lic};
}

std::shared_ptr<assoc_mgr_info_msg_t> ControllerRecords::accounting(std::optional<Names> users) {
  if (caller_is_unknown_) throw NotKnown();
  assoc_mgr_info_request_msg_t request{.flags = ASSOC_MGR_INFO_FLAG_QOS};
  if (!users || !users->empty())
    request.flags |= ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_USERS;
  const std::shared_ptr<std::remove_pointer_t<decltype(request.user_list)>> list(
      SLURM_API(libslurm(), slurm_list_create)(nullptr),
      &SLURM_API(libslurm(), slurm_list_destroy));
  if (users && !users->empty()) {
    auto& append = SLURM_API(libslurm(), slurm_list_append);
    for (std::string& name : *users) append(list.get(), name.data());
    request.user_list = list.get();
  }
  auto& load = SLURM_API(libslurm(), slurm_load_assoc_mgr_info);
  const auto load_if_known = [&](auto** message) {
    if (!is_private(PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS)) return load(&request, message);
    const MutedStderr muted;
    const int status = load(&request, message);
    // The status does not tell: libslurm can return success for an answer that it could not read.
    caller_is_unknown_ = *message == nullptr && means_unknown_caller(errno);
    if (caller_is_unknown_) throw NotKnown();
    return status;
  };
  return fetch(0, load_if_known, &SLURM_API(libslurm(), slurm_free_assoc_mgr_info_msg));
}

std::shared_ptr<node_info_msg_t> ControllerRecords::fetch_node(std::string name) {
  auto& load = SLURM_API(libslurm(), slurm_load_node_single);
  auto found = fetch(
      PRIVATE_DATA_NODES,
      [&](auto** message) { return load(message, name.data(), include_hidden); },
      &SLURM_API(libslurm(), slurm_free_node_info_msg));
  return found->record_count > 0 ? found : nullptr;
}

const node_info_t* ControllerRecords::node_of_host(const std::string& host) {
  const auto configured = configured_node_name(libslurm(), host);
  if (!host_node_) host_node_ = fetch_node(configured.value_or(host));
  if (!*host_node_ && configured) throw NotKnown();
  return *host_node_ ? (*host_node_)->node_array : nullptr;
}

}  // namespace spolicy
