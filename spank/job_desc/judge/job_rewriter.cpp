#include "spank/job_desc/judge/job_rewriter.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "spank/job_desc/as_typed.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/job_desc/judge/job_message.hpp"
#include "spank/job_desc/parent_variables.hpp"
#include "spank/job_desc/plugin_mark.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {
namespace {

using Mark = std::vector<OptionChange>;

class JobRewriter {
 public:
  JobRewriter(const RewriteRequest& request, const DecodedJob& arrived)
      : request_(request),
        policy_(request.visibility.policy()),
        decoded_(arrived),
        mark_(read_plugin_mark(request.job_desc)),
        environment_(slurm_variables_of(request.message)) {}

  RewrittenJob run() {
    const ControllerVisibility& visibility = request_.visibility;
    const TypedJob job = typed(decoded_.candidates.front());
    RewrittenJob result{job.submission, decide_for_any_command(job)};
    const bool has_effect = !result.decision.rewrites.empty() || !result.decision.findings.empty();
    if (mark_ && (has_effect || (visibility.checks_need_mark() && !mark_->empty()))) {
      weigh_mark(job, result);
    }
    if (policy_.settings.mode == Mode::enforce && visibility.writes_rewrites() &&
        (has_effect || !mark_)) {
      write(job, result.decision);
    }
    return result;
  }

 private:
  [[nodiscard]] TypedJob typed(const Candidate& candidate) const {
    return as_typed(candidate.submission, request_.job_desc, request_.visibility, environment_,
                    request_.tools.parse_date);
  }

  [[nodiscard]] Decision decide_with(const TypedJob& job) const {
    const ControllerVisibility& visibility = request_.visibility;
    const bool is_batch = job.submission.command == Command::sbatch;
    DecideOptions options = request_.options;
    options.only_rewrites = policy_.settings.mode == Mode::enforce;
    if (options.only_rewrites) options.report = FactReport::none;
    options.runs = [&](const Rule& rule) {
      return visibility.runs(rule) && !left_out_.contains(rule.name);
    };
    options.makes_edit = [&](const Edit& edit) {
      const bool may_be_typed = std::ranges::find(job.derived, edit.option) != job.derived.end();
      return controller_can_make(edit, is_batch) &&
             (edit.verb != Edit::Verb::set_default || !may_be_typed);
    };
    return decide(policy_, job.submission, request_.site, options);
  }

  // salloc and srun may look alike. A rule that is for only one of them is then left out.
  Decision decide_for_any_command(const TypedJob& job) {
    Decision decision = decide_with(job);
    const auto rules_of = [](const Decision& each) {
      std::set<std::string> names;
      for (const Rewrite& rewrite : each.rewrites) names.insert(rewrite.rule);
      return names;
    };
    std::set<std::string> differing;
    for (const Candidate& other : std::span(decoded_.candidates).subspan(1)) {
      std::ranges::set_symmetric_difference(rules_of(decision), rules_of(decide_with(typed(other))),
                                            std::inserter(differing, differing.end()));
    }
    std::erase_if(differing,
                  [&](const std::string& name) { return find_rule(policy_, name)->must_hold; });
    if (differing.empty()) return decision;
    left_out_ = std::move(differing);
    return decide_with(job);
  }

  // A mark that does not fit changes nothing, so the job that arrived counts as typed. The gate
  // cannot repeat every rewrite of the plugin's, so it tries again without those options.
  void weigh_mark(const TypedJob& arrived, RewrittenJob& result) const {
    Mark confirmable;
    for (const OptionChange& change : *mark_) {
      (request_.visibility.trusts_mark_for(change.option) ? result.as_marked : confirmable)
          .push_back(change);
    }
    auto decision = decision_if_it_fits(arrived, *mark_);
    if (!decision && !result.as_marked.empty())
      decision = decision_if_it_fits(arrived, confirmable);
    if (!decision) return;
    result.as_marked = *mark_;
    result.decision = *std::move(decision);
    std::erase_if(result.decision.rewrites,
                  [](const Rewrite& each) { return !variable_named(each.option); });
    result.decision.components = arrived.submission.components;
    result.decision.findings.clear();
  }

  // Nothing unless a user who typed what the mark says would get this very job.
  [[nodiscard]] std::optional<Decision> decision_if_it_fits(const TypedJob& arrived,
                                                            const Mark& mark) const {
    TypedJob marked = arrived;
    marked.derived.clear();
    apply_mark(mark, marked.submission.components.front());
    Decision decision = decide_with(marked);
    if (refuses(decision, OnError::allow) || decision.faults.size() > policy_.errors.size())
      return std::nullopt;
    const SentJob expected = encode(decision.components.front(), arrived.sender);
    const SentJob sent = encode(arrived.submission.components.front(), arrived.sender);
    if (expected.fields != sent.fields || expected.job_control != sent.job_control)
      return std::nullopt;
    return decision;
  }

  void write(const TypedJob& job, const Decision& decision) const {
    const SentJob before = encode(job.submission.components.front(), job.sender);
    const SentJob after = encode(decision.components.front(), job.sender);
    // sbatch has added the job's own variables to those of its parent.
    const auto own_value = [&](const std::string& name) {
      const auto own = after.exported.find(name);
      return own != after.exported.end() ? std::optional(own->second) : std::nullopt;
    };
    VariableChanges changes;
    if (!mark_) {
      for (const std::string& name : parents_variables(decision)) changes[name] = own_value(name);
    }
    change_variables(request_.message, std::exchange(changes, {}), request_.tools);
    write_differences(request_.message, before, after, request_.tools);
    for (const Rewrite& rewrite : decision.rewrites) {
      const std::string name(variable_named(rewrite.option).value_or(""));
      if (name.empty() || !rewrite.applied) continue;
      if (rewrite.value) {
        changes[name] = rewrite.value;
      } else if (!mark_ || !name.starts_with("SLURM_")) {
        changes[name] = own_value(name);
      }
    }
    change_variables(request_.message, changes, request_.tools);
  }

  [[nodiscard]] List parents_variables(const Decision& decision) const {
    if (!has_parent_job(environment_)) return {};
    const NewJob job{Command::sbatch, request_.release, environment_};
    List names = variables_against_rewrites(decision, job);
    const auto is_made = [this](const Edit& edit) {
      return request_.visibility.edits(edit.option) && controller_can_make(edit, true);
    };
    for (std::string& name : variables_from_rewrites(policy_, job, is_made))
      names.push_back(std::move(name));
    // Those of a component may be this job's own.
    std::erase_if(
        names, [](const std::string& name) { return name.find("_GROUP_") != std::string::npos; });
    return names;
  }

  const RewriteRequest& request_;
  const Policy& policy_;
  const DecodedJob& decoded_;
  std::optional<Mark> mark_;
  std::set<std::string> left_out_;  // The names of rules.
  Environment environment_;         // The job's SLURM_* variables.
};

}  // namespace

RewrittenJob rewrite_job(const RewriteRequest& request, const DecodedJob& arrived) {
  return JobRewriter(request, arrived).run();
}

void apply_mark(const Mark& mark, Component& component) {
  for (const OptionChange& change : mark) {
    component.erase(change.option);
    if (change.change == Change::set) component.set(decoded_option(change.option, change.value));
  }
}

}  // namespace spolicy
