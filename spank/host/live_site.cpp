#include "spank/host/live_site.hpp"

#include <utility>

#include "spank/host/slurm/cluster_answers.hpp"
#include "spank/host/system/submitting_user.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {
namespace {

class LiveSite final : public Site {
 public:
  explicit LiveSite(LiveSiteSetup setup) : setup_(std::move(setup)), user_(setup_.user) {
    if (setup_.libslurm) controller_.emplace(*setup_.libslurm, setup_.user);
  }

  Answer ask(Question question, std::string_view key) override {
    switch (question) {
      case Question::user:
        return user_.name();
      case Question::uid:
        return user_.uid();
      case Question::groups:
        return user_.groups(key);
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

  void recheck_groups() override { user_.be_thorough(); }

 private:
  LiveSiteSetup setup_;
  SubmittingUser user_;
  std::optional<ControllerRecords> controller_;
};

}  // namespace

std::unique_ptr<Site> make_live_site(LiveSiteSetup setup) {
  return std::make_unique<LiveSite>(std::move(setup));
}

}  // namespace spolicy
