// sacct does not say how a job was asked for, so it may have dozens of spellings. A rule reads only
// a few options, so it is enough to judge one spelling of each group that the rule treats alike.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// Whether it changes the partition or the account, which gives the job other defaults.
bool moves_job(const Edit& edit);
// The options that a fact's value may depend on. `same` are those that have the same value whether
// they were typed or are the default.
OptionSet options_to_vary(const Fact& fact, const OptionSet& same);
// PastRequest::same_by_default, less the defaults that this policy does not look up.
OptionSet options_same_as_default(const Policy& policy, const PastRequest& request);

class PossibleSpellings {
 public:
  explicit PossibleSpellings(const Policy& policy) : policy_(policy) {}

  void start(const PastRequest& request);
  // Whether this choice of spellings is the first of its group for some rule, and so must be
  // judged. The group then counts as judged.
  bool needs_judging(const std::vector<std::size_t>& spellings);

 private:
  const std::vector<OptionSet>& options_read_by_rules(const OptionSet& same);

  struct Group {
    std::vector<std::size_t> alternatives;  // Those that some rule reads together.
    std::vector<bool> is_judged;
  };

  const Policy& policy_;
  const PastRequest* request_ = nullptr;
  std::vector<std::pair<OptionSet, std::vector<OptionSet>>> options_read_cache_;
  std::vector<Group> groups_;
};

}  // namespace spolicy
