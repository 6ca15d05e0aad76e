// The user and the cluster, as both the filter and the policy are to see them.
#pragma once

#include <map>
#include <memory>

#include "spank/cli/common/arguments.hpp"
#include "spank/cli/compare/generated_job.hpp"
#include "spank/cli/compare/mentions.hpp"
#include "spank/cli/filter/lua_value.hpp"
#include "spank/cluster/model/cluster.hpp"
#include "spank/policy/model/policy.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

// It takes the cluster from --snapshot, the policy's snapshot or the controller. With none of them,
// every partition that is named exists and has no limits.
class UserAndCluster {
 public:
  UserAndCluster(const Arguments& arguments, Policy& policy);
  UserAndCluster(const UserAndCluster&) = delete;
  UserAndCluster& operator=(const UserAndCluster&) = delete;

  // The later answers are for this job.
  void select(const GeneratedJob& job) { job_ = {.user = job.user, .folder = job.folder}; }
  Site& answers() { return site_; }

  [[nodiscard]] bool has_cluster() const { return cluster_ != nullptr; }
  [[nodiscard]] FilterSetup setup_for_filter();
  [[nodiscard]] Count user_id();
  // True if no cluster is known.
  bool could_run(const Submission& submission, const Component& component);
  // Adds the cluster's own names to those that are mentioned.
  void add_names(Mentions& mentions);
  // Gives a job with a made-up list of nodes as many from its partition, if that has so many.
  GeneratedJob with_real_hosts(GeneratedJob job);
  // Adds the user, their associations and their partitions.
  void complete(FilterJob& job);
  // Without a cluster, these then exist.
  void name_partitions(const List& names);
  std::optional<std::string> text_answer(Question question, std::string_view key = {}) {
    return text_in_answer(site_.ask(question, key));
  }
  // Null if the cluster has no accounting, or does not know the user.
  const UserAccounts* accounts();
  [[nodiscard]] bool has_accounting();

 private:
  Answer ask_of_user(Question question, std::string_view key);
  bool is_in_any(const Names& groups);
  Names hosts_in(const std::string& name);
  bool may_use(const std::string& name, bool is_root);

  std::unique_ptr<AnswerSource> source_;
  Site site_;
  Cluster* cluster_ = nullptr;
  List partitions_;
  GeneratedJob job_;
  std::map<std::tuple<std::string, Question, std::string>, Answer> of_users_;
  std::map<std::string, Count> group_ids_;
};

}  // namespace spolicy
