// A decision as other programs read it: the JSON of `spolicy explain`, and an audit line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/model/decision.hpp"

namespace spolicy {

inline constexpr Count audit_format = 1;

enum class Verdict : std::uint8_t { accept, reject, invalid };
std::string_view to_text(Verdict verdict);

struct RecordedOption {
  std::string name;  // Without dashes.
  std::optional<std::string> text;
  std::string from;
  bool withheld = false;  // It had a text, which is secret or too long for the line.
};

struct RecordedComponent {
  std::vector<RecordedOption> given;
  FactValues facts;
  // In an audit line: facts from outside that are known not to be there. Any other is unknown.
  List absent;
};

struct RecordedRewrite {
  Rewrite rewrite;
  bool withheld = false;
};

// A random number that the plugin draws for a job and sends with it, so that the lines of both
// gates show that they are of one job. It is written in hexadecimal.
using AuditId = std::uint64_t;
std::optional<AuditId> parse_audit_id(std::string_view text);

// What an audit line has beyond the decision.
struct Stamp {
  std::string time;  // UTC, as 2030-01-31T23:59:59Z.
  std::string user;
  std::string host;
  std::string command;  // Or "update".
  std::string gate;     // "plugin" or "controller".
  Release release{};
  std::size_t faults = 0;
  bool truncated = false;  // Components, and perhaps findings and rewrites, did not fit.
  std::optional<AuditId> id;

  [[nodiscard]] bool is_of_plugin() const { return gate != "controller"; }
};

// Why Slurm itself refuses the line. Only `spolicy explain` has one.
struct RecordedRefusal {
  std::string message;
  std::string hint;
  std::string from;
  std::vector<OptionChange> fix;
};

struct Record {
  std::optional<Stamp> stamp;
  Verdict verdict = Verdict::accept;
  std::vector<RecordedComponent> components;
  std::vector<Finding> findings;
  std::vector<RecordedRewrite> rewrites;
  Memberships member_of;              // In an audit line.
  std::vector<std::string> unjudged;  // The names of rules. Only `spolicy explain` lists them.
  std::optional<RecordedRefusal> refusal;
};

// The record still holds any secrets.
Record make_record(Decision decision, const Submission& submission, OnError on_error);

// One line of ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Record& record);
// The JSON of an audit line, so the Record has a stamp. Keys that it does not know are skipped, and
// so are origins and the facts that only repeat an option.
std::variant<Record, Failure> parse_record(std::string_view json);

}  // namespace spolicy
