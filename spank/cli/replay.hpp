// Runs recorded submissions through a policy.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "spank/cli/present_day.hpp"
#include "spank/cli/tally.hpp"

namespace spolicy {

// How the verdicts differ from an older policy's.
struct Changes {
  Tally newly_rejected;
  Tally newly_accepted;  // With what the older policy did to them.
  std::size_t rewritten_differently = 0;
  std::size_t not_compared = 0;  // A rule that could not be judged leaves one verdict open.
};

struct ReplayResult {
  Tally tally;
  std::size_t open = 0;     // Not rejected, but with a rule that could not be judged.
  std::size_t skipped = 0;  // Lines of `scontrol update`, and truncated ones.
  CountsByName unjudged;    // By rule.
  CountsByName faulted;     // By rule.
  std::set<std::string> missing_facts;
  std::optional<Changes> changes;
};

struct ReplaySetup {
  Policy policy;
  std::optional<Policy> older;
  FactValues stated;                          // For what a line lacks.
  std::unique_ptr<CurrentClusterSite> today;  // For what is not stated either.
};

class Replay {
 public:
  explicit Replay(ReplaySetup setup);
  void add(const Record& record, std::size_t times);
  [[nodiscard]] const ReplayResult& result() const { return result_; }

 private:
  struct Judgement;
  Judgement judge(const Policy& policy, const Record& record);
  void count_gaps(const Judgement& judgement, std::size_t times);
  void compare(const Judgement& before, const Judgement& after, std::size_t times);

  ReplaySetup setup_;
  ReplayResult result_;
};

std::string to_text(const ReplayResult& result, std::size_t most_users);

}  // namespace spolicy
