// A job from sacct may have been written in dozens of ways. A rule reads only a few options, so it
// need not be tried on two ways that differ only in others.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "spank/cli/sacct/past_request.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy {

// The options that a fact's value may depend on. `same` are those that have the same value whether
// they were typed or are the default.
OptionSet options_to_vary(const Fact& fact, const OptionSet& same);
// PastRequest::same_by_default, less the defaults that this policy does not look up.
OptionSet same_under(const Policy& policy, const PastRequest& request);

class NeededWays {
 public:
  explicit NeededWays(const Policy& policy) : policy_(policy) {}

  [[nodiscard]] const Policy& policy() const { return policy_; }
  void start(const PastRequest& request);
  // Whether some rule has not yet been tried with what these ways give it. It then counts as tried.
  bool take(const std::vector<std::size_t>& ways);

 private:
  const std::vector<OptionSet>& reads_of_rules(const OptionSet& same);

  struct Group {
    std::vector<std::size_t> alternatives;  // Those that some rule reads together.
    std::vector<bool> tried;
  };

  const Policy& policy_;
  const PastRequest* request_ = nullptr;
  std::vector<std::pair<OptionSet, std::vector<OptionSet>>> reads_by_same_;
  std::vector<Group> groups_;
};

}  // namespace spolicy
