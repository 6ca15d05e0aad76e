#include "spank/policy/facts/templates.hpp"

#include "spank/policy/model/printable.hpp"

namespace spolicy {
namespace {

bool has_no_text(const std::optional<Value>& value) {
  return !value || (std::holds_alternative<List>(*value) && !is_there(value));
}

}  // namespace

Known<std::optional<std::string>> fill_value(Job& job, const Template& text) {
  std::string filled;
  for (const auto& piece : text.pieces) {
    const auto* fact = std::get_if<Fact>(&piece);
    const auto reading = fact != nullptr ? job.read(*fact) : MaybeValue{std::get<0>(piece)};
    if (reading.gap || !reading.value || has_no_text(reading.value)) {
      return {std::nullopt, reading.gap};
    }
    filled += to_text(*reading.value);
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
    const auto reading = job.evaluation.settle([&] { return job.read(*fact); });
    if (reading.gap || !reading.value || has_no_text(reading.value)) {
      filled += "none";
    } else {
      filled += shortened(to_text(*reading.value), longest_fact);
    }
  }
  return filled;
}

std::string unfilled(const Template& text) {
  std::string written;
  for (const auto& piece : text.pieces) {
    const auto* fact = std::get_if<Fact>(&piece);
    written += fact != nullptr ? "{" + fact->name + "}" : std::get<std::string>(piece);
  }
  return written;
}

}  // namespace spolicy
