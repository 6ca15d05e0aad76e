#include "spank/controller/quick_request.hpp"

#include <slurm/slurm.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "parser/cursor.hpp"
#include "parser/resources.hpp"
#include "spank/controller/api_cpus.hpp"
#include "spank/controller/description.hpp"
#include "spank/controller/field_values.hpp"

namespace spolicy {
namespace {

// As job_count_in() and short_count_in() read them, but nothing for 0.
std::optional<Count> positive(std::uint32_t field) {
  if (field == 0 || field == NO_VAL) return std::nullopt;
  return std::min<Count>(field, largest_option_count);
}

std::optional<Count> positive(std::uint16_t field) {
  if (field == 0 || field >= NO_VAL16) return std::nullopt;
  return field;
}

// And with no empty element, so that it can be walked as it is.
bool is_short_list(const char* field) {
  constexpr std::size_t longest = 256;
  const std::string_view list = text_of(field);
  return list.size() <= longest && !list.starts_with(',') && !has_part(list, ",,");
}

// For these, describe_submission() has to tell which numbers a command has worked out.
bool has_rare_shape(const JobMessage& message) {
  return message.min_nodes == 0 || message.num_tasks == 0 || message.ntasks_per_tres < NO_VAL16 ||
         message.sockets_per_node < NO_VAL16;
}

void add_nodes(const JobMessage& message, Quantities& asked) {
  const std::string_view nodelist = text_of(message.req_nodes);
  if (!nodelist.empty()) asked.listed_hosts = hosts_listed(nodelist);
  const auto least = positive(message.min_nodes);
  const auto most = positive(message.max_nodes);
  if (!most && (!least || least == implied_nodes(nodelist, asked.tasks, asked.tasks_per_node))) {
    return;
  }
  asked.nodes = {least.value_or(1), std::max(least.value_or(1), most.value_or(0))};
}

// False for a size that the description would round, as Lua's numbers do.
bool add_memory(std::uint64_t field, Quantities& asked) {
  if (field == NO_VAL64) return true;
  const auto count = static_cast<Count>(field & ~MEM_PER_CPU);
  auto& size = (field & MEM_PER_CPU) != 0 ? asked.mem_per_cpu : asked.mem_per_node;
  size = count == 0 ? Mebibytes::everything() : Mebibytes::of(count);
  return count >> std::numeric_limits<double>::digits == 0;
}

// As demands() does. False for a long list, or one that names GPUs in an unusual way.
bool add_gpus(const char* list, Count Demand::*way, Release release, std::vector<Demand>& gpus) {
  if (list == nullptr) return true;
  if (!is_short_list(list)) return false;
  const bool as_gres = way == &Demand::per_node;
  for (Cursor elements{list}; !elements.done();) {
    const std::string_view element = elements.take_field(",");
    const auto part = tres_element(element, as_gres ? Encoding::gres : Encoding::gpus, release);
    if (!part && has_part(element, "gpu")) return false;
    if (!part || part->empty()) continue;
    Resource resource = as_gres ? gres_element(*part) : gpus_element(*part);
    if (resource.name != "gpu" || resource.count == 0) continue;
    auto same = std::ranges::find(gpus, resource.type, &Demand::type);
    if (same == gpus.end()) same = gpus.insert(same, {.type = std::move(resource.type)});
    (*same).*way = resource.count;
  }
  return true;
}

bool read_straight_from_message(QuickRequest& request) {
  const JobMessage& message = request.message;
  if (has_rare_shape(message)) return false;
  Quantities& asked = request.asked;
  // Fewer jobs have these, so they are read as their options are.
  if (message.cpus_per_tres != nullptr || message.mem_per_tres != nullptr ||
      message.shared != NO_VAL16) {
    asked = quantities_of(request.options({"cpus-per-gpu", "mem-per-gpu", "exclusive"}));
  }
  if (message.time_limit != NO_VAL) asked.time = time_asked(message.time_limit);
  asked.tasks = positive(message.num_tasks);
  asked.tasks_per_node = positive(message.ntasks_per_node);
  asked.cpus_per_task = positive(message.cpus_per_task);
  asked.least_cpus_per_node = positive(message.pn_min_cpus);
  asked.overcommit = message.overcommit == 1;
  add_nodes(message, asked);
  return add_memory(message.pn_min_memory, asked) &&
         add_gpus(message.tres_per_job, &Demand::per_job, request.release, asked.gpus) &&
         add_gpus(message.tres_per_node, &Demand::per_node, request.release, asked.gpus) &&
         add_gpus(message.tres_per_socket, &Demand::per_socket, request.release, asked.gpus) &&
         add_gpus(message.tres_per_task, &Demand::per_task, request.release, asked.gpus) &&
         !only_api_asks_for(positive(message.min_cpus), asked, request.release);
}

}  // namespace

Component QuickRequest::options(std::initializer_list<std::string_view> names) const {
  if (described) return *described;
  Component sent;
  for (const auto name : names) {
    const bool only_implied = name == "nodes" && !asked.nodes;
    if (!only_implied) add_option_sent(job_desc, *find_option_field(name), release, sent);
  }
  return sent;
}

std::optional<QuickRequest> quick_request(const LuaTable& job_desc, const Sight& sight,
                                          Release release) {
  const JobMessage* message = message_behind(job_desc);
  if (message == nullptr || has_part(text_of(message->qos), ",") ||
      !is_short_list(message->partition)) {
    return std::nullopt;
  }
  QuickRequest request{job_desc, *message, release};
  if (message->std_in == nullptr && !is_batch_job(job_desc)) {
    request.command = interactive_commands(job_desc, release).front();
  }
  if (!read_straight_from_message(request)) {
    Description description = describe_submission(job_desc, sight, release);
    request.described = std::move(description.candidates.front().submission.components.front());
    request.asked = quantities_of(*request.described);
  }
  return request;
}

}  // namespace spolicy
