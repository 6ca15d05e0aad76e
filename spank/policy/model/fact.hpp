// The names that a policy may use for what it knows of a job.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/model/site.hpp"
#include "spank/policy/model/value.hpp"

namespace spolicy {

class Job;
struct Request;

// A fact that rests on the numbers asked and the partition alone.
using ComputeFact = std::optional<Value> (*)(const Request& request);
using ReadFact = std::optional<Value> (*)(Job& job, std::string_view key);

// One row of the table of facts.
struct FactRow {
  std::string_view name;  // A family ends in a dot: "gres.".
  Type type;
  std::string_view meaning;
  // The options that bear on it, separated by spaces, the one to suggest first.
  std::string_view options;
  std::variant<Question, ComputeFact, ReadFact> source;

  // For a fact that comes straight from the Site.
  [[nodiscard]] std::optional<Question> question() const {
    const auto* asked = std::get_if<Question>(&source);
    return asked != nullptr ? std::optional(*asked) : std::nullopt;
  }
};
std::span<const FactRow> all_facts();

// A name, resolved.
struct Fact {
  enum class Kind : std::uint8_t {
    given,   // "--time": the option as the user gave it.
    option,  // "comment": the option after the rewrites.
    row,     // "gpus", "gres.fpga": a row of the table.
  };
  std::string name;
  Kind kind = Kind::row;
  Type type = Type::text;
  std::string key;  // The option's long name without dashes, or the member of a family.
  const FactRow* row = nullptr;
};

// "job_name" for the option "job-name".
std::string bare_name(std::string_view option);
// Accounts, QOS and mail types compare without case.
bool ignores_case(const Fact& fact);
// The options that bear on it, the one to suggest first.
std::vector<std::string_view> options_behind(const Fact& fact);

using FactValues = std::map<std::string, Value, std::less<>>;

}  // namespace spolicy
