// Judges the submission in an audit line, with the answers that it got.
#include <algorithm>

#include "parser/values/text.hpp"
#include "spank/cli/replay/replayed.hpp"
#include "spank/host/audit/secrets.hpp"
#include "spank/policy/facts/evaluation.hpp"
#include "spank/policy/facts/stated_site.hpp"

namespace spolicy {
namespace {

// Answers a question for some groups, if the line says enough about them.
std::optional<List> recorded_groups(const Memberships& member_of, std::string_view names) {
  bool all_known = !names.empty();
  for (const std::string_view name : split(names, '\n')) {
    const auto found = member_of.find(name);
    if (found != member_of.end() && found->second) return List{found->first};
    all_known = all_known && found != member_of.end();
  }
  return all_known ? std::optional(List{}) : std::nullopt;
}

class RecordedJob final : public AnswerSource {
 public:
  RecordedJob(const Record& record, bool has_snapshot)
      : record_(record),
        has_snapshot_(has_snapshot),
        submission_{.command = command_named(record.stamp->command).value(),
                    .release = record.stamp->release,
                    .argv = {record.stamp->command},
                    .tasks_counted = record.stamp->gate == "controller"} {
    for (const auto& recorded : record.components) {
      auto& options = submission_.components.emplace_back().options;
      options.reserve(recorded.given.size());
      for (const auto& option : recorded.given) {
        options.push_back({option.name, option.text, {.kind = Origin::Kind::job_description}});
        if (option.withheld) withheld_.insert(option.name);
      }
    }
    if (submission_.components.empty() || was_set(0, "job-name")) return;
    submission_.default_name = text_in_answer(fact(0, "name"));
  }

  [[nodiscard]] const Submission& submission() const { return submission_; }

  [[nodiscard]] bool knows(const Fact& fact) const {
    if (fact.details().needs_operands && !submission_.default_name && !was_set(0, "job-name"))
      return false;
    return (fact.kind != Fact::Kind::row || !fact.is_secret()) && !rests_on(fact, withheld_);
  }

  Answer ask(Question question, std::string_view key) override {
    // The recorded answer is for the job as the policy of the day rewrote it.
    if (domain_of(question) == Domain::cluster_records && has_snapshot_) return Unknown{};
    for (std::size_t component = 0; component < record_.components.size(); ++component) {
      Answer answer = recorded(component, question, key);
      if (!std::holds_alternative<Unknown>(answer)) return answer;
    }
    if (question == Question::groups) {
      if (auto groups = recorded_groups(record_.member_of, key)) return Value(*std::move(groups));
    }
    return question == Question::user ? Answer(Value(record_.stamp->user)) : Unknown{};
  }

 private:
  [[nodiscard]] bool was_set(std::size_t component, std::string_view option) const {
    return submission_.components[component].find(option) != nullptr ||
           std::ranges::any_of(record_.rewrites, [&](const RecordedRewrite& each) {
             const Rewrite& rewrite = each.rewrite;
             return rewrite.applied && rewrite.component == component && rewrite.option == option;
           });
  }

  [[nodiscard]] Answer fact(std::size_t component, const std::string& name) const {
    const RecordedComponent& recorded = record_.components[component];
    if (const auto found = recorded.facts.find(name); found != recorded.facts.end()) {
      return found->second;
    }
    if (std::ranges::find(recorded.absent, name) != recorded.absent.end()) return Absent{};
    return Unknown{};
  }

  [[nodiscard]] Answer recorded(std::size_t component, Question question,
                                std::string_view key) const {
    // A recorded fact is the cluster's default only if no option or rewrite set it.
    const auto unless_set = [&](std::string_view option, const std::string& name) {
      return was_set(component, option) ? Unknown{} : fact(component, name);
    };
    if (question == Question::reservation_partition) {
      const bool same = submission_.components[component].text("reservation") == key;
      return same ? unless_set("partition", "partition") : Unknown{};
    }
    if (question == Question::default_partition && was_set(component, "reservation"))
      return Unknown{};
    if (question == Question::workdir) return unless_set("chdir", "workdir");
    // With --clusters, the recorded facts do not describe this cluster.
    if (is_for_controller(question) && was_set(component, "clusters")) return Unknown{};

    const std::string name = fact_that_answers(question, key);
    if (!is_of_partition(question)) return unless_set(name, name);
    return text_in_answer(fact(component, "partition")) == key ? fact(component, name) : Unknown{};
  }

  const Record& record_;
  bool has_snapshot_;
  Submission submission_;
  OptionNames withheld_;
};

}  // namespace

Replayed replay_record(ReplayedPolicy& replayed, const Record& record, const Site& fallback,
                       bool has_snapshot, MissingFacts& missing) {
  const Policy& policy = replayed.policy;
  const bool of_controller = record.stamp->gate == "controller";
  RecordedJob job(record, has_snapshot);
  Site site;
  site.add(job);
  site.add_sources_of(fallback);
  // A command that does not look up the default account and QOS takes them as absent.
  if (!of_controller && !policy.settings.look_up_defaults) {
    site.add_function([](Question question, std::string_view) {
      return domain_of(question) == Domain::accounting ? Answer(Absent{}) : Unknown{};
    });
  }
  note_missing_facts(site, missing);
  const auto knows = [&](const Fact& fact) {
    if (job.knows(fact) && (!of_controller || replayed.visibility.knows(fact, {}))) return true;
    missing.insert(fact.name);
    return false;
  };
  Replayed result{replayed.decide(job.submission(), site, {.knows = knows}, missing)};
  const auto may_reject = [&](const Rule& rule) {
    return result.decision.outcomes[rule.index.value()] == Outcome::unjudged &&
           (rule.kind != Rule::Kind::check || rule.level == Level::reject);
  };
  result.undecided = !result.rejected() && policy.settings.mode == Mode::enforce &&
                     std::ranges::any_of(policy.rules, may_reject);
  return result;
}

}  // namespace spolicy
