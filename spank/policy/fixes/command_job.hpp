// A submission in a command, with all that it takes to decide it again.
#pragma once

#include "parser/model/parse_result.hpp"
#include "spank/policy/decide.hpp"
#include "spank/policy/lua/sandbox.hpp"

namespace spolicy {

struct CommandJob {
  const Policy& policy;
  const Invocation& invocation;
  const Submission& submission;  // As it was read from `invocation`.
  Site& site;
  DecideOptions options;
  // For all the searches for fixes of one command. Unset: each has a limit of its own.
  TimeBudget* fix_time = nullptr;
};

// Reads the facts of whole components, outside any decision.
class JobFacts {
 public:
  JobFacts(const CommandJob& job, const Submission& submission)
      : lua_(job.policy), evaluation_(job.policy, submission, job.site, job.options, lua_) {}
  Job of(std::size_t index, const Component& now) { return {evaluation_, index, now, whole_job_}; }

 private:
  LuaSandbox lua_;
  Evaluation evaluation_;
  JobVariant whole_job_;
};

}  // namespace spolicy
