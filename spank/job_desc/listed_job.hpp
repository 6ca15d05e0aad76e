// A job as slurm_load_jobs lists it for any user. That shows less than slurmctld's own record.
#pragma once

#include <slurm/slurm.h>

#include <string>

#include "spank/job_desc/decode.hpp"

namespace spolicy {

using JobInfo = slurm_job_info_t;

// It has the fields of job_rec, so the decoder of queued jobs reads it. `job` must outlive it.
class ListedJob final : public SlurmRecord {
 public:
  // `unset` is a description with no field set.
  ListedJob(const JobInfo& job, const JobMessage& unset);

  [[nodiscard]] const JobMessage& description() const { return description_; }
  // It is equal for two jobs of one user that ask the cluster for the same, and have one reason.
  [[nodiscard]] std::string request_key() const;
  // The options that ask for the job, without those that Slurm has worked out from the others.
  [[nodiscard]] Submission submission(const ControllerVisibility& visibility, Release release,
                                      UncertainFields& uncertain) const;

  [[nodiscard]] List texts_in(const char* field) const override {
    return field == std::string_view("spank_job_env") ? spank_job_env : List{};
  }

  List spank_job_env;  // It is not listed, so it is for the caller to fill in.

 private:
  [[nodiscard]] MessageValue value_named(std::string_view name) const;
  [[nodiscard]] Text text_named(const char* field) const override;
  [[nodiscard]] std::optional<double> number_named(const char* field) const override;

  const JobInfo& job_;
  JobMessage description_;
};

}  // namespace spolicy
