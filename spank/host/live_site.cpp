#include "spank/host/live_site.hpp"

#include <utility>

#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {

LiveSite::LiveSite(LiveSiteSetup setup)
    : setup_(std::move(setup)),
      user_(setup_.user),
      cluster_(setup_.libslurm ? &controller_.emplace(*setup_.libslurm, setup_.user) : nullptr,
               setup_.snapshot) {}

Answer LiveSite::ask(Question question, std::string_view key) {
  switch (question) {
    case Question::user:
      return user_.name();
    case Question::uid:
      return user_.uid();
    case Question::group:
      return user_.primary_group();
    case Question::groups:
      return user_.groups(key);
    case Question::listed_groups:
      return listed_groups(key);
    case Question::host:
      return short_host_name();
    case Question::os:
      return host_os();
    case Question::workdir:
      return current_directory();
    case Question::today:
      return local_date();
    case Question::in_job:
      return Value{setup_.environment.get("SLURM_JOB_ID").has_value()};
    case Question::env:
      if (const auto text = setup_.environment.get(key)) return Value{std::string(*text)};
      return Absent{};
    case Question::env_names:
      return Value{setup_.environment.names()};
    default:
      break;
  }
  if (source_of(question) != AnswerSource::submit_node) {
    return ask_cluster(cluster_.cluster(), question, key);
  }
  return controller_ ? ask_submit_node(*controller_, question, key) : Unknown{};
}

Answer LiveSite::listed_groups(std::string_view names) {
  Answer name = user_.name();
  const auto* text = std::get_if<Value>(&name);
  return text != nullptr ? SubmittingUser(to_text(*text)).groups(names) : name;
}

bool LiveSite::is_cached(Question question, std::string_view /*key*/) const {
  if (question == Question::cluster || source_of(question) == AnswerSource::accounting) {
    return controller_.has_value();
  }
  const bool needs_nodes =
      question == Question::cpus_per_node || question == Question::mem_per_node;
  const bool in_partition_list =
      question == Question::default_partition || is_of_partition(question);
  return in_partition_list && !needs_nodes && cluster_.has_partitions();
}

}  // namespace spolicy
