// Counts of what rules did. Memory grows with the rules, users and days, never with the lines.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "spank/host/audit/record.hpp"

namespace spolicy {

// Each field counts submissions, however many components or findings one has.
struct Effects {
  std::size_t submissions = 0;
  std::size_t rejected = 0;
  std::size_t warned = 0;
  std::size_t audited = 0;  // It would have been rejected, warned or changed, but for "audit".
  std::size_t rewritten = 0;

  void add(const Effects& other, std::size_t times);
};
using EffectsByName = std::map<std::string, Effects, std::less<>>;
using CountsByName = std::map<std::string, std::size_t, std::less<>>;

struct Tally {
  Effects total;
  EffectsByName by_rule;
  EffectsByName by_user;
  EffectsByName by_day;
  std::map<std::string, CountsByName, std::less<>> rejections;  // By user, then by rule.

  // The Record needs its stamp, and no components.
  void add(const Record& record, std::size_t times);
};

// "12 submissions: 3 rejected, 1 warned, 0 audited, 4 rewritten".
std::string to_text(const Effects& total);
std::string rule_table(const Tally& tally);
std::string day_table(const Tally& tally);
// The `most` users with the most rejections, then audit findings, then submissions.
std::string user_table(const Tally& tally, std::size_t most);
// The `most` users with the most rejections, and by which rules.
std::string rejection_table(const Tally& tally, const std::string& heading, std::size_t most);

}  // namespace spolicy
