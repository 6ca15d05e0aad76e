#include "spank/cli/replay/current_groups_and_partitions.hpp"

#include "spank/cli/common/open_libslurm.hpp"
#include "spank/cli/common/terminal.hpp"
#include "spank/host/live_site.hpp"

namespace spolicy {

CurrentGroupsAndPartitions::CurrentGroupsAndPartitions(const std::optional<std::string>& slurm_conf)
    : cluster_(libslurm_on_demand(slurm_conf)) {}

Answer CurrentGroupsAndPartitions::look_up(Question question, const std::string& key) {
  if (question == Question::groups || question == Question::group) {
    Answer groups = live_site({.user = key}).ask(question, {});
    return std::holds_alternative<Value>(groups) ? groups : Unknown{};
  }
  if (has_failed_) return Unknown{};
  Answer answer = cluster_.ask(question, key);
  const auto* failure = std::get_if<Failure>(&answer);
  if (failure == nullptr) return answer;
  print_message("warning", failure->reason);
  has_failed_ = true;
  return Unknown{};
}

Answer CurrentGroupsAndPartitions::ask(const std::string& user, Question question,
                                       std::string_view key) {
  if (question == Question::listed_groups) question = Question::groups;
  const bool is_of_user = question == Question::groups || question == Question::group;
  if (!is_of_user && question != Question::cluster && question != Question::default_partition &&
      !is_of_partition(question) && !is_of_largest_node(question)) {
    return Unknown{};
  }
  const std::string subject = is_of_user ? user : std::string(key);
  const auto [entry, is_new] = answers_.try_emplace({question, subject});
  if (is_new) entry->second = look_up(question, subject);
  return entry->second;
}

}  // namespace spolicy
