#include "spank/policy/facts/templates.hpp"

#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

bool is_empty_list(const Value& value) { return value == Value(List{}); }

}  // namespace

MaybeKnown<std::optional<std::string>> fill_value(Job& job, const Template& text) {
  std::string filled;
  for (const auto& piece : text.pieces) {
    const auto* fact = std::get_if<Fact>(&piece);
    if (fact == nullptr) {
      filled += std::get<std::string>(piece);
      continue;
    }
    const auto& [value, unknown] = job.read(*fact);
    if (unknown != nullptr || !value || is_empty_list(*value)) return {std::nullopt, unknown};
    filled += to_text(*value);
  }
  return {std::move(filled)};
}

std::string fill_message(Job& job, const Template& text) {
  constexpr std::size_t longest_fact = 500;
  std::string filled;
  for (const auto& piece : text.pieces) {
    const auto* fact = std::get_if<Fact>(&piece);
    if (fact == nullptr) {
      filled += std::get<std::string>(piece);
      continue;
    }
    const auto [value, unknown] = job.evaluation.resolve([&] { return job.read(*fact); });
    if (unknown != nullptr || !value || is_empty_list(*value)) {
      filled += "none";
    } else if (value == Value(unlimited_count)) {
      filled += "unlimited";
    } else {
      filled += shortened(to_text(*value), longest_fact);
    }
  }
  return filled;
}

std::optional<std::string> plain_text(const Template& text) {
  std::string written;
  for (const auto& piece : text.pieces) {
    if (std::holds_alternative<Fact>(piece)) return std::nullopt;
    written += std::get<std::string>(piece);
  }
  return written;
}

}  // namespace spolicy
