// A submission and its Site, rebuilt from an audit line.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "spank/host/audit/record.hpp"
#include "spank/host/audit/secrets.hpp"

namespace spolicy {

// Answers from the audit line where it can, and otherwise asks `fallback`.
class RecordedJob final : public Site {
 public:
  // The Record must outlive it, and have a stamp that names sbatch, salloc or srun.
  RecordedJob(const Record& record, Site& fallback);

  [[nodiscard]] const Submission& submission() const { return submission_; }
  [[nodiscard]] bool knows(const Fact& fact) const;
  Answer ask(Question question, std::string_view key) override;
  Cluster* cluster(Question question) override { return fallback_.cluster(question); }

 private:
  [[nodiscard]] bool was_set(std::size_t component, std::string_view option) const;
  [[nodiscard]] Answer fact(std::size_t component, const std::string& name) const;
  [[nodiscard]] Answer recorded(std::size_t component, Question question,
                                std::string_view key) const;

  const Record& record_;
  Site& fallback_;
  Submission submission_;
  OptionNames withheld_;
};

}  // namespace spolicy
