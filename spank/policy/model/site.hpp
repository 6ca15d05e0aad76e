// The policy's one way to the outside: the user, the host and the controller.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "spank/policy/model/value.hpp"

namespace spolicy {

// Each line gives the type of the answer, then the question's key if it has one.
enum class Question : std::uint8_t {
  user,                   // text
  uid,                    // count
  groups,                 // list
  host,                   // text, without the domain
  os,                     // text
  workdir,                // text: the current directory
  today,                  // date
  in_job,                 // flag
  env,                    // text; the variable
  cluster,                // text: the local cluster's name
  default_partition,      // text
  reservation_partition,  // text; the reservation
  default_account,        // text
  default_qos,            // text
  max_time,               // time; the partition, as for all down to allow_accounts
  default_time,           // time
  max_nodes,              // count
  def_mem_per_cpu,        // size
  def_mem_per_node,       // size
  def_mem_per_gpu,        // size
  def_cpus_per_gpu,       // count
  cpus_per_node,          // count, of the smallest node
  mem_per_node,           // size, of the smallest node
  allow_qos,              // list; absent if all are allowed
  allow_accounts,         // list; absent if all are allowed
  node_extra,             // text
  node_extra_key,         // text; the key in the node's JSON
  node_features,          // list
};

// Whether its key is a partition.
inline bool is_of_partition(Question question) {
  return question >= Question::max_time && question <= Question::allow_accounts;
}

// There is no such thing: the host is no node, the partition sets no default.
struct Absent {};
// This gate cannot tell. A rule that needs it is left unjudged, which is no fault.
struct Unknown {};
// The look-up failed. A rule that needs it has a fault, and on_error decides.
struct Failure {
  std::string reason;
};
using Answer = std::variant<Absent, Unknown, Failure, Value>;

class Site {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  virtual ~Site() = default;
  // One decision asks each question once at most, and only if its outcome depends on it.
  virtual Answer ask(Question question, std::string_view key) = 0;
  // Whether the answer is known already, so that asking is no look-up.
  [[nodiscard]] virtual bool is_cached(Question /*question*/, std::string_view /*key*/) const {
    return false;
  }
};

}  // namespace spolicy
