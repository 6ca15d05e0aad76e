// Compares a queued job with its submit line and its script, under today's policy.
#pragma once

#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spank/cli/why/inquiry.hpp"
#include "spank/host/slurm/job_origin.hpp"
#include "spank/job_desc/encode.hpp"
#include "spank/policy/model/decision.hpp"

namespace spolicy {

struct SiteChange {
  Rewrite rewrite;
  std::optional<GivenOption> typed;
};

class SubmittedJobs {
 public:
  // Each job's script costs the controller a request, so it looks up no more than `most`.
  SubmittedJobs(Inquiry& inquiry, std::size_t most) : inquiry_(inquiry), most_(most) {}

  // Asks slurmdbd for these jobs' submit lines in one request, and does not wait for the answer.
  void prefetch(const Jobs& jobs);
  // Whether the job is known to have the values that it was submitted with, for these options.
  bool still_has(const JobInfo& job, const std::vector<std::string_view>& options);
  // The rewrites whose result is in the job's record.
  std::vector<SiteChange> changes_by_site(const JobInfo& job);
  // As NAME=VALUE. The controller lists them to nobody.
  List site_options(const JobInfo& job);

 private:
  struct Submitted {
    Submission typed;
    Decision decision;
    bool is_whole = false;  // Both the line and the script are known.
  };
  struct Comparison;

  std::optional<std::string> submit_line_of(const JobInfo& job, std::uint32_t number);
  std::optional<Comparison> compare(const JobInfo& job);
  std::optional<Submitted> look_up(const JobInfo& job, std::uint32_t number);

  Inquiry& inquiry_;
  std::size_t most_;
  bool has_database_ = inquiry_.cluster.settings().has_accounting;
  std::future<StoredLines> coming_;
  StoredLines lines_;
  std::map<std::uint32_t, std::optional<Submitted>> jobs_;
};

// The fields that a command would send for the component.
SentJob fields_of(const Component& component, const JobInfo& job);

}  // namespace spolicy
