#include "parser/values/constraint_syntax.hpp"

#include <algorithm>
#include <utility>

#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// `within` is the innermost open bracket or parenthesis, if any. The recursion is at most three
// levels deep, since only parentheses may stand inside brackets.
std::optional<FeatureTerms> take_terms(Cursor& text, std::optional<FeatureTerm::Kind> within);

std::optional<FeatureTerm> take_term(Cursor& text, std::optional<FeatureTerm::Kind> within) {
  using Kind = FeatureTerm::Kind;
  FeatureTerm term;
  if (!within && text.skip("[")) {
    term.kind = Kind::brackets;
  } else if (within != Kind::parentheses && text.skip("(")) {
    term.kind = Kind::parentheses;
  }
  if (term.kind == Kind::name) {
    term.name = text.take(text.rest.find_first_of("&,|()[]*"));
    if (term.name.empty()) return std::nullopt;
  } else {
    auto inside = take_terms(text, term.kind);
    if (!inside || !text.skip(term.kind == Kind::brackets ? "]" : ")")) return std::nullopt;
    term.inside = std::move(*inside);
  }
  if (within != Kind::parentheses && term.kind != Kind::brackets && text.skip("*")) {
    // Slurm checks the count as an int, and keeps 16 bits of it.
    const auto [number, rest] = leading_number(text.rest);
    if (static_cast<std::int32_t>(number.value_or(0)) <= 0) return std::nullopt;
    if (const auto count = static_cast<std::uint16_t>(*number); count > 0) term.count = count;
    text.rest = rest;
  }
  return term;
}

std::optional<FeatureTerms> take_terms(Cursor& text, std::optional<FeatureTerm::Kind> within) {
  FeatureTerms terms;
  // Slurm lets an expression end in an operator.
  for (char joined_by = '&'; within || !text.done();) {
    auto term = take_term(text, within);
    if (!term) return std::nullopt;
    term->joined_by = joined_by;
    terms.push_back(std::move(*term));
    joined_by = text.skip("|") ? '|' : '&';
    if (joined_by == '&' && !text.skip("&") && !text.skip(",")) break;
  }
  return terms;
}

}  // namespace

bool FeatureTerm::operator==(const FeatureTerm& other) const = default;

std::optional<FeatureTerms> parse_constraint(std::string_view text) {
  if (std::count(text.begin(), text.end(), '[') > 1) return std::nullopt;
  Cursor unread{text};
  auto terms = take_terms(unread, std::nullopt);
  return unread.done() ? terms : std::nullopt;
}

std::string to_text(const FeatureTerms& terms) {
  std::string text;
  for (const auto& term : terms) {
    if (!text.empty()) text += term.joined_by;
    text += term.name;
    if (term.kind != FeatureTerm::Kind::name) {
      const std::string_view pair = term.kind == FeatureTerm::Kind::brackets ? "[]" : "()";
      text.append(1, pair[0]).append(to_text(term.inside)).append(1, pair[1]);
    }
    if (term.count) text.append("*").append(std::to_string(*term.count));
  }
  return text;
}

}  // namespace spolicy
