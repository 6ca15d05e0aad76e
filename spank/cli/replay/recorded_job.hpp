// A submission, and the answers that it got, rebuilt from an audit line.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "spank/host/audit/record.hpp"
#include "spank/host/audit/secrets.hpp"

namespace spolicy {

class RecordedJob final : public AnswerSource {
 public:
  // The Record must outlive it, and have a stamp that names sbatch, salloc or srun.
  RecordedJob(const Record& record, bool has_snapshot);

  [[nodiscard]] const Submission& submission() const { return submission_; }
  [[nodiscard]] bool knows(const Fact& fact) const;
  Answer ask(Question question, std::string_view key) override;

 private:
  [[nodiscard]] bool was_set(std::size_t component, std::string_view option) const;
  [[nodiscard]] Answer fact(std::size_t component, const std::string& name) const;
  [[nodiscard]] Answer recorded(std::size_t component, Question question,
                                std::string_view key) const;

  const Record& record_;
  bool has_snapshot_;
  Submission submission_;
  OptionNames withheld_;
};

}  // namespace spolicy
