// What `spolicy compare` has found and what it has not tried, as text or as JSON.
#pragma once

#include "spank/cli/compare/tally.hpp"

namespace spolicy {

struct ComparisonSummary {
  const Tally& tally;
  GeneratedJob plain;
  std::string lua_version;
  std::vector<DifferenceGroup> groups;
  std::vector<std::pair<std::string, std::string>> unreached;  // "FILE:LINE", and its text.
  List unfired;
  List places_for_steps;
  bool was_cut_short = false;
};

std::string comparison_text(const ComparisonSummary& summary);
std::string comparison_json(const ComparisonSummary& summary);

}  // namespace spolicy
