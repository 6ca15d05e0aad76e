#include "spank/controller/job_rewriter.hpp"

#include <algorithm>

#include "spank/controller/job_message.hpp"
#include "spank/host/slurm/private_symbols.hpp"
#include "spank/job_desc/as_typed.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/job_desc/field_values.hpp"
#include "spank/job_desc/parent_variables.hpp"
#include "spank/job_desc/plugin_mark.hpp"
#include "spank/policy/decide.hpp"

namespace spolicy {
namespace {

// The edits that no client may escape. A second run of any other might change the job again.
bool is_binding(const Edit& edit) {
  const bool is_fixed = constant_value(edit) || std::holds_alternative<std::monostate>(edit.value);
  return edit.verb == Edit::Verb::cap || edit.verb == Edit::Verb::unset ||
         (edit.verb == Edit::Verb::set && is_fixed);
}

enum class EditsToMake : std::uint8_t { all, binding };

class JobRewriter {
 public:
  explicit JobRewriter(const RewriteRequest& request)
      : request_(request),
        policy_(request.visibility.policy()),
        decoded_(decode_submission(request.job_desc, request.visibility, request.release)),
        mark_(read_plugin_mark(request.job_desc)),
        environment_(environment_of(request.message).value_or(Environment{})) {
    std::erase_if(environment_.entries,
                  [](const std::string& entry) { return !entry.starts_with("SLURM_"); });
  }

  std::optional<RewrittenJob> run() {
    const EditsToMake edits = mark_ ? EditsToMake::binding : EditsToMake::all;
    const TypedJob job = typed(decoded_.candidates.front());
    Decision decision = decide_with(job, edits);
    // salloc and srun may look alike, and a rule may be for only one of them.
    for (const Candidate& other : std::span(decoded_.candidates).subspan(1)) {
      const Decision as_other = decide_with(typed(other), edits);
      const auto is_same = [](const Rewrite& one, const Rewrite& two) {
        return one.rule == two.rule;
      };
      if (!std::ranges::equal(decision.rewrites, as_other.rewrites, is_same)) return std::nullopt;
    }
    const bool has_effect = !decision.rewrites.empty() || !decision.findings.empty();
    if (mark_ && has_effect && follows_from_mark(job)) {
      std::erase_if(decision.rewrites,
                    [](const Rewrite& each) { return !variable_named(each.option); });
      decision.components = job.submission.components;
      decision.findings.clear();
    }
    if (policy_.settings.mode == Mode::enforce && (has_effect || !mark_)) write(job, decision);
    return RewrittenJob{job.submission, std::move(decision)};
  }

 private:
  [[nodiscard]] TypedJob typed(const Candidate& candidate) const {
    return as_typed(candidate.submission, request_.job_desc, request_.visibility, environment_,
                    parse_slurm_date);
  }

  [[nodiscard]] Decision decide_with(const TypedJob& job, EditsToMake edits) const {
    const ControllerVisibility& visibility = request_.visibility;
    const DecideOptions& limits = request_.options;
    const bool is_batch = job.submission.command == Command::sbatch;
    DecideOptions options = limits;
    options.only_rewrites = policy_.settings.mode == Mode::enforce;
    if (options.only_rewrites) options.report = FactReport::none;
    options.runs = [&](const Rule& rule) {
      return visibility.ever_runs(rule) && limits.runs(rule);
    };
    options.knows = [&](const Fact& fact) {
      return visibility.knows(fact, decoded_.uncertain, ControllerVisibility::Stage::rewrites) &&
             limits.knows(fact);
    };
    options.makes_edit = [&](const Edit& edit) {
      const bool may_be_typed = std::ranges::find(job.derived, edit.option) != job.derived.end();
      if (!controller_can_make(edit, is_batch) ||
          (edit.verb == Edit::Verb::set_default && may_be_typed))
        return false;
      return edits == EditsToMake::all || is_binding(edit) || edit.verb == Edit::Verb::set_default;
    };
    return decide(policy_, job.submission, request_.site, options);
  }

  // Whether a user who typed what the mark says would get this very job.
  [[nodiscard]] bool follows_from_mark(const TypedJob& arrived) const {
    TypedJob marked = arrived;
    marked.derived.clear();
    Component& component = marked.submission.components.front();
    for (const OptionChange& change : mark_.value()) {
      component.erase(change.option);
      if (change.change == Change::set) component.set(decoded_option(change.option, change.value));
    }
    const Decision decision = decide_with(marked, EditsToMake::all);
    const SentJob expected = encode(decision.components.front(), arrived.sender);
    const SentJob sent = encode(arrived.submission.components.front(), arrived.sender);
    const auto is_open = [](Outcome outcome) { return outcome == Outcome::faulted; };
    return !refuses(decision, OnError::allow) && std::ranges::none_of(decision.outcomes, is_open) &&
           expected.fields == sent.fields && expected.job_control == sent.job_control;
  }

  void write(const TypedJob& job, const Decision& decision) const {
    JobMessage& message = request_.message;
    const SentJob before = encode(job.submission.components.front(), job.sender);
    const SentJob after = encode(decision.components.front(), job.sender);
    // sbatch has added the job's own variables to those of its parent.
    const auto drop = [&](const std::string& name) {
      const auto own = after.exported.find(name);
      change_variable(message, name,
                      own != after.exported.end() ? std::optional(own->second) : std::nullopt);
    };
    if (!mark_) std::ranges::for_each(parents_variables(decision), drop);
    write_differences(message, before, after);
    for (const Rewrite& rewrite : decision.rewrites) {
      const std::string name(variable_named(rewrite.option).value_or(""));
      if (name.empty() || !rewrite.applied) continue;
      if (rewrite.value) {
        change_variable(message, name, rewrite.value);
      } else if (!mark_ || !name.starts_with("SLURM_")) {
        drop(name);
      }
    }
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
  DecodedJob decoded_;
  std::optional<std::vector<OptionChange>> mark_;
  Environment environment_;  // The job's SLURM_* variables.
};

}  // namespace

std::optional<RewrittenJob> rewrite_job(const RewriteRequest& request) {
  return JobRewriter(request).run();
}

}  // namespace spolicy
