#include "spank/cli/replay/current_cluster_site.hpp"

#include "spank/cli/common/terminal.hpp"

namespace spolicy {

CurrentClusterSite::CurrentClusterSite(const std::optional<std::string>& slurm_conf)
    : cluster_({}, slurm_conf), can_ask_cluster_(slurm_conf.has_value()) {}

Answer CurrentClusterSite::look_up(Question question, const std::string& key) {
  if (question == Question::groups || question == Question::group) {
    Answer groups = LiveSite({.user = key}).ask(question, {});
    return std::holds_alternative<Value>(groups) ? groups : Unknown{};
  }
  if (!can_ask_cluster_) return Unknown{};
  Answer answer = cluster_.ask(question, key);
  const auto* failure = std::get_if<Failure>(&answer);
  if (failure == nullptr) return answer;
  print_message("warning", failure->reason);
  can_ask_cluster_ = false;
  return Unknown{};
}

Answer CurrentClusterSite::ask(const std::string& user, Question question, std::string_view key) {
  const bool is_of_user = question == Question::groups || question == Question::group;
  if (!is_of_user && question != Question::cluster && question != Question::default_partition &&
      !is_of_partition(question)) {
    return Unknown{};
  }
  const std::string subject = is_of_user ? user : std::string(key);
  const auto [entry, is_new] = answers_.try_emplace({question, subject});
  if (is_new) entry->second = look_up(question, subject);
  return entry->second;
}

}  // namespace spolicy
