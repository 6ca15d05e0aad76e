#include "spank/host/live_site.hpp"

#include <unistd.h>

#include <utility>

#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/system/this_host.hpp"
#include "spank/host/system/users.hpp"

namespace spolicy {
namespace {

Answer about_named_user(const std::string& name, Question question) {
  if (question == Question::user) return Value{name};
  const UserLookup entry = find_user(name);
  if (const auto* failure = std::get_if<Failure>(&entry)) return *failure;
  const auto* user = std::get_if<User>(&entry);
  if (user == nullptr) return Unknown{};
  return question == Question::uid ? Value{Count{user->uid}} : groups_of(*user);
}

Answer about_process_user(Question question) {
  if (question == Question::user) return user_name(getuid());
  return question == Question::uid ? Value{Count{getuid()}} : process_groups();
}

class LiveSite final : public Site {
 public:
  explicit LiveSite(LiveSiteSetup setup) : setup_(std::move(setup)) {
    if (setup_.libslurm) controller_.emplace(*setup_.libslurm, setup_.user);
  }

  Answer ask(Question question, std::string_view key) override {
    switch (question) {
      case Question::user:
      case Question::uid:
      case Question::groups:
        return setup_.user ? about_named_user(*setup_.user, question)
                           : about_process_user(question);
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
      default:
        return controller_ ? ask_cluster(*controller_, question, key) : Unknown{};
    }
  }

  [[nodiscard]] bool is_cached(Question question, std::string_view /*key*/) const override {
    return controller_ && needs_no_request(*controller_, question);
  }

 private:
  LiveSiteSetup setup_;
  std::optional<ControllerRecords> controller_;
};

}  // namespace

std::unique_ptr<Site> make_live_site(LiveSiteSetup setup) {
  return std::make_unique<LiveSite>(std::move(setup));
}

}  // namespace spolicy
