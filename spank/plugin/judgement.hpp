// A submission held against the policy, and what the user and syslog are told of it.
#pragma once

#include <memory>
#include <vector>

#include "spank/policy/decide.hpp"

namespace spolicy {

class Judgement {
 public:
  // The policy and the submission must outlive the judgement.
  Judgement(const Policy& policy, const Submission& submission, Environment environment,
            OnError on_error);

  void judge();
  // In place of `judge`, or after it, for a job that could not be read.
  void give_up(Diagnostic fault);
  void add_fault(Diagnostic fault) { decision_.faults.push_back(std::move(fault)); }

  [[nodiscard]] const Decision& decision() const { return decision_; }
  [[nodiscard]] bool refuses() const { return spolicy::refuses(decision_, on_error_); }

  // Prints and records. A refusal ends the command.
  void deliver();
  // For --site-check.
  [[noreturn]] void explain() const;

 private:
  [[nodiscard]] bool wants_notices() const;

  const Policy& policy_;
  const Submission& submission_;
  OnError on_error_;
  std::unique_ptr<Site> site_;
  Decision decision_;
};

}  // namespace spolicy
