// Finds the rules that need something that the commands of an ordinary user cannot learn. Root sees
// more than they do, so this goes by slurm.conf and does not ask the controller.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "parser/values/text.hpp"
#include "spank/cli/doctor/doctor.hpp"
#include "spank/host/slurm/controller_source.hpp"
#include "spank/host/system/built_for.hpp"
#include "spank/host/system/policy_files.hpp"
#include "spank/policy/facts/fact_names.hpp"
#include "spank/policy/facts/job.hpp"
#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {
namespace {

using IsHidden = bool (*)(Question);

bool needs_node_kinds(Question question) {
  using enum Question;
  return domain_of(question) == Domain::cluster_records && question != user_accounts &&
         question != user_qos && question != user_partitions && question != qos_max_time;
}

bool needs_submit_node(Question question) { return domain_of(question) == Domain::submit_node; }

bool needs_partition_list(Question question) {
  return question == Question::default_partition || is_of_partition(question) ||
         question == Question::user_partitions || needs_node_kinds(question);
}

bool needs_node_list(Question question) {
  return question == Question::cpus_per_node || question == Question::mem_per_node ||
         needs_submit_node(question) || needs_node_kinds(question);
}

// The gate has the size of the nodes from slurm.conf, and the partitions from Slurm.
bool gate_needs_node_kinds(Question question) {
  return needs_node_kinds(question) && !is_of_largest_node(question);
}

bool needs_reservations(Question question) {
  using enum Question;
  return question == time_until_maintenance || question == maintenance_start ||
         question == in_maintenance_until;
}

bool needs_accounting(Question question) { return domain_of(question) == Domain::accounting; }

// A kind of job to try each rule's facts on.
struct SampleJob {
  std::vector<GivenOption> options;
  bool has_default_memory = true;
};

Site site_that_hides(IsHidden is_hidden, const SampleJob& sample) {
  Site site;
  site.add_function([is_hidden, &sample](Question question, std::string_view) -> Answer {
    if (is_hidden(question)) return Unknown{};
    if (question == Question::cpus_per_node) return Value{Count{1}};
    const bool has_memory = question == Question::def_mem_per_node && sample.has_default_memory;
    return has_memory ? Answer(Mebibytes::of(1)) : Absent{};
  });
  return site;
}

// With those that the values of its rewrites read.
std::vector<Fact> facts_needed(const Policy& policy, const Rule& rule) {
  std::vector<Fact> facts;
  for (const Fact* fact : facts_read(rule)) facts.push_back(*fact);
  for (const Edit& edit : rule.edits) {
    for (const Fact* fact : facts_read(edit)) facts.push_back(*fact);
    if (std::holds_alternative<FirstFit>(edit.value))
      facts.push_back(fact_of_row(*find_fact_row("can_run")));
    // An added partition joins the default one.
    if (edit.verb == Edit::Verb::add && edit.option == "partition") {
      facts.push_back(find_fact(policy, edit.option).value());
    }
  }
  return facts;
}

// The job as the checks see it, with the options that the policy requires or always sets.
Component with_sure_options(const Policy& policy, Component component) {
  for (const char* option : {"partition", "time", "mem", "mem-per-cpu", "account", "qos"}) {
    if (is_always_given(policy, option)) component.set({option, "1"});
  }
  return component;
}

std::set<const Rule*> rules_that_need(IsHidden is_hidden, const Policy& policy, PolicyCache& cache,
                                      const SampleJob& sample) {
  const Submission submission{
      .command = Command::sbatch, .release = built_for, .components = {{sample.options}}};
  const Component& typed = submission.components.front();
  const Component rewritten = with_sure_options(policy, typed);
  Site site = site_that_hides(is_hidden, sample);
  LuaSandbox lua(policy);
  const DecideOptions options{.cache = &cache};
  Evaluation evaluation(policy, submission, site, options, lua);
  const JobVariant variant;
  Job before(evaluation, 0, typed, variant);
  Job after(evaluation, 0, rewritten, variant);
  std::set<const Rule*> rules;
  for (const Rule& rule : policy.rules) {
    Job& job = rule.kind == Rule::Kind::rewrite ? before : after;
    for (const Fact& fact : facts_needed(policy, rule)) {
      if (fact.site() != nullptr) continue;  // What it is worked out from is listed too.
      if (evaluation.resolve([&] { return job.compute(fact); }).unknown != nullptr) {
        rules.insert(&rule);
      }
    }
  }
  return rules;
}

std::string rule_names(const std::set<const Rule*>& rules) {
  constexpr std::size_t most_named = 10;
  List names;
  for (const Rule* rule : rules) {
    if (names.size() < most_named) names.push_back(fmt::format("\"{}\"", rule->name));
  }
  const std::size_t more = rules.size() - names.size();
  return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
}

class HiddenFactsCheck {
 public:
  HiddenFactsCheck(const Installation& installation, DoctorReport& report)
      : installation_(installation), report_(report) {}

  [[nodiscard]] bool snapshot_shows_private() const {
    return policy_.settings.snapshot_path && policy_.settings.snapshot_shows_private;
  }

  // `kind` is the word in PrivateData.
  void check_left_out_of_snapshot(std::string_view kind, IsHidden is_hidden) {
    if (!policy_.settings.snapshot_path || snapshot_shows_private() || !is_private(kind)) return;
    auto rules = rules_that_need(is_hidden, policy_, cache_, {});
    need_left_out_.insert(rules.begin(), rules.end());
    if (rules.empty() || gate_ == GateState::off) return;
    const std::string message = fmt::format(
        "the snapshot leaves out what PrivateData={} hides, so the controller's gate cannot judge "
        "{}",
        kind, rule_names(rules));
    const std::string hint =
        "Set site.snapshot_shows_private = true, if every user may read that, and write a new one.";
    const bool must_hold = std::ranges::any_of(rules, &Rule::must_hold);
    report_.add(
        {must_hold ? DoctorLevel::error : DoctorLevel::warning, "private-data", message, hint});
  }

  void check_private_data(std::string_view kind, IsHidden is_hidden) {
    if (!is_private(kind)) return;
    auto rules = rules_that_need(is_hidden, policy_, cache_, {});
    drop_rules_of_gate(rules);
    const bool hits_plain_job = !rules.empty();
    const SampleJob demanding{{{"exclusive"}, {"gpus", "1"}},
                              !installation_.setting("defmempercpu").empty() ||
                                  !installation_.setting("defmempernode").empty()};
    rules.merge(rules_that_need(is_hidden, policy_, cache_, demanding));
    drop_rules_of_gate(rules);
    if (rules.empty()) return;
    const std::string message = fmt::format(
        "PrivateData={} hides from ordinary users what the plugin needs to judge {} by {}", kind,
        hits_plain_job ? "their jobs" : "some of their jobs, such as those with --exclusive,",
        rule_names(rules));
    const std::string hint = remedies(kind, is_hidden, rules);
    const bool may_be_judged =
        gate_ == GateState::perhaps_on &&
        std::ranges::all_of(rules, [this](const Rule* rule) { return is_judged_by_gate(*rule); });
    report_.add({hits_plain_job && !may_be_judged ? DoctorLevel::error : DoctorLevel::warning,
                 "private-data", message, hint});
  }

  // If job_submit.lua turns out to be the site's own, nothing judges these rules.
  void check_user_defaults() {
    if (gate_ != GateState::perhaps_on || policy_.settings.look_up_defaults ||
        !uses_slurmdbd(installation_.setting("accountingstoragetype"))) {
      return;
    }
    auto rules = rules_that_need(needs_accounting, policy_, cache_, {});
    std::erase_if(rules, [this](const Rule* rule) { return !is_judged_by_gate(*rule); });
    if (rules.empty()) return;
    report_.warning(
        "user-defaults",
        fmt::format(
            "for a job with no --account or --qos, the plugin leaves {} to the controller's "
            "gate, and this host does not show whether that is on",
            rule_names(rules)),
        "Copy the controller's job_submit.lua beside slurm.conf on this host.");
  }

 private:
  // Slurm looks for each word, without its plural, anywhere in the value.
  [[nodiscard]] bool is_private(std::string_view kind) const {
    const std::string value = lower_case(installation_.setting("privatedata"));
    return value.find(kind.substr(0, kind.size() - 1)) != std::string::npos ||
           value.find("all") != std::string::npos;
  }

  // An exemption matters only through the rules that it lifts.
  [[nodiscard]] bool is_judged_by_gate(const Rule& rule) const {
    if (need_left_out_.contains(&rule)) return false;
    if (rule.kind != Rule::Kind::exemption) return gate_would_judge_(rule);
    return std::ranges::all_of(policy_.rules, [&](const Rule& other) {
      return other.kind == Rule::Kind::exemption || !lifts(rule, other) || gate_would_judge_(other);
    });
  }

  void drop_rules_of_gate(std::set<const Rule*>& rules) const {
    if (gate_ != GateState::on) return;
    std::erase_if(rules, [this](const Rule* rule) { return is_judged_by_gate(*rule); });
  }

  [[nodiscard]] std::string remedies(std::string_view kind, IsHidden is_hidden,
                                     const std::set<const Rule*>& rules) {
    std::string text;
    if (is_hidden(Question::default_partition)) {
      const auto others = rules_that_need(is_of_partition, policy_, cache_, {});
      const auto all = rules_that_need(is_hidden, policy_, cache_, {});
      const auto is_mended = [&](const Rule* rule) {
        return all.contains(rule) && !others.contains(rule);
      };
      if (std::ranges::any_of(rules, is_mended)) {
        text = "Set site.default_partition in the policy, for the rules that need only that name. ";
      }
    }
    if (std::ranges::any_of(rules, [this](const Rule* rule) { return is_judged_by_gate(*rule); })) {
      text +=
          gate_ == GateState::off
              ? "Turn on the controller's gate, which can judge the checks. "
              : "If the controller's gate is on, it judges the checks: run doctor on its host. ";
    }
    if (!snapshot_shows_private()) {
      text +=
          "A snapshot can show every user all but submit_node.*: set site.snapshot and "
          "site.snapshot_shows_private. ";
    }
    return text + fmt::format("{} \"{}\" out of PrivateData in slurm.conf.",
                              text.empty() ? "Take" : "Or take", kind);
  }

  const Installation& installation_;
  DoctorReport& report_;
  Policy policy_ = load_policy(installation_.policy());
  PolicyCache cache_;
  std::set<const Rule*> need_left_out_;  // They need what the snapshot leaves out.
  GateState gate_ = installation_.gate();
  std::function<bool(const Rule&)> gate_would_judge_ =
      rules_of_controller(policy_, [] { return GateState::on; });
};

}  // namespace

void check_hidden_facts(const Installation& installation, DoctorReport& report) {
  HiddenFactsCheck check(installation, report);
  check.check_left_out_of_snapshot("partitions", gate_needs_node_kinds);
  check.check_left_out_of_snapshot("nodes", gate_needs_node_kinds);
  check.check_left_out_of_snapshot("reservations", needs_reservations);
  if (installation.our_line() == nullptr) return;
  if (check.snapshot_shows_private()) {
    check.check_private_data("nodes", needs_submit_node);
  } else {
    check.check_private_data("partitions", needs_partition_list);
    check.check_private_data("nodes", needs_node_list);
    check.check_private_data("reservations", needs_reservations);
  }
  check.check_user_defaults();
}

}  // namespace spolicy
