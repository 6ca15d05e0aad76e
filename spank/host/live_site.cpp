#include "spank/host/live_site.hpp"

#include <utility>

#include "spank/host/system/path_probe.hpp"
#include "spank/host/system/submitting_user.hpp"
#include "spank/host/system/this_host.hpp"

namespace spolicy {
namespace {

class ThisProcess final : public AnswerSource {
 public:
  ThisProcess(Environment environment, const std::optional<std::string>& user)
      : environment_(std::move(environment)), user_(user), is_own_user_(!user) {}

  Answer ask(Question question, std::string_view key) override {
    // clang-format off
    switch (question) {
      case Question::user: return user_.name();
      case Question::uid: return user_.uid();
      case Question::group: return user_.primary_group();
      case Question::groups: return user_.groups(key);
      case Question::listed_groups: return listed_groups(key);
      case Question::host: return short_host_name();
      case Question::os: return host_os();
      case Question::workdir: return current_directory();
      case Question::today: return local_date();
      case Question::in_job: return Value{environment_.get("SLURM_JOB_ID").has_value()};
      case Question::env: return variable(key);
      case Question::env_names: return Value{environment_.names()};
      default: return Unknown{};
    }
    // clang-format on
  }

  // This process cannot tell what another user may do.
  std::optional<PathState> path_state(const std::string& path) override {
    return is_own_user_ ? paths_.state_of(path) : std::nullopt;
  }
  void recheck_groups() override { user_.be_thorough(); }

 private:
  Answer listed_groups(std::string_view names) {
    Answer name = user_.name();
    const auto text = text_in_answer(name);
    return text ? SubmittingUser(text).groups(names) : name;
  }

  [[nodiscard]] Answer variable(std::string_view name) const {
    const auto text = environment_.get(name);
    return text ? Answer(Value{std::string(*text)}) : Absent{};
  }

  Environment environment_;
  SubmittingUser user_;
  bool is_own_user_;
  PathProbe paths_;
};

}  // namespace

Site live_site(LiveSiteSetup setup) {
  Site site;
  site.emplace<ThisProcess>(std::move(setup.environment), setup.user);
  site.emplace<ClientCluster>(std::move(setup.libslurm), setup.user, std::move(setup.snapshot),
                              std::move(setup.only_warns));
  return site;
}

}  // namespace spolicy
