#include "parser/values/constraint.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "parser/values/constraint_syntax.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

using TermKind = FeatureTerm::Kind;

bool is_name(const FeatureTerm& term) { return term.kind == TermKind::name && !term.count; }
bool is_anded(const FeatureTerm& term) { return term.joined_by == '&'; }
bool is_bracketed(const FeatureTerm& term) { return term.kind == TermKind::brackets; }
bool has_count(const FeatureTerm& term) {
  return term.count || std::ranges::any_of(term.inside, has_count);
}

// The names of a term such as "a" or "(a|b)", which holds if a node has any of them.
std::optional<std::set<std::string_view>> ored_names(const FeatureTerm& term) {
  if (is_name(term)) return std::set{term.name};
  if (term.kind != TermKind::parentheses || has_count(term) ||
      std::any_of(term.inside.begin() + 1, term.inside.end(), is_anded)) {
    return std::nullopt;
  }
  std::set<std::string_view> names;
  for (const auto& name : term.inside) names.insert(name.name);
  return names;
}

// Whether a job may get a node that has every feature except those in `missing`. A term with a
// count never rules a node out, since it applies only to some of the job's nodes.
bool allows_node_without(const FeatureTerms& terms, const std::set<std::string_view>& missing) {
  bool allows = true;
  for (const auto& term : terms) {
    const bool holds = has_count(term) ||
                       (term.kind == TermKind::name ? !missing.contains(term.name)
                                                    : allows_node_without(term.inside, missing));
    allows = is_anded(term) ? allows && holds : allows || holds;
  }
  return allows;
}

// Whether every node that meets `terms` also meets `wanted`. It may miss a complicated case.
bool implies(const FeatureTerms& terms, const FeatureTerm& wanted) {
  if (const auto names = ored_names(wanted)) return !allows_node_without(terms, *names);
  const auto last_or = std::find_if_not(terms.rbegin(), terms.rend(), is_anded);
  return std::find(terms.rbegin(), last_or, wanted) != last_or;
}

// Rewrites "a|b&c" as "(a|b)&c". Once all terms are ANDed, they can be appended one by one to
// another expression.
std::optional<FeatureTerms> as_conjunction(const FeatureTerms& terms) {
  const auto rest = std::find_if_not(terms.rbegin(), terms.rend(), is_anded).base();
  if (rest == terms.begin()) return terms;
  if (!std::all_of(terms.begin(), rest, is_name)) return std::nullopt;
  FeatureTerms conjunction{{.kind = TermKind::parentheses, .inside = {terms.begin(), rest}}};
  conjunction.insert(conjunction.end(), rest, terms.end());
  return conjunction;
}

// In "[a*1&b*2]", Slurm picks the nodes for each count by that term alone. So `wanted` has to go
// into every term: "[(a&x)*1&(b&x)*2]".
bool add_to_counts(FeatureTerms& counts, const FeatureTerm& wanted, Count nodes) {
  for (auto& term : counts) {
    if (!term.count || !is_anded(term)) return false;
    nodes -= std::min(nodes, *term.count);
    FeatureTerms inside = term.inside.empty() ? FeatureTerms{{.name = term.name}} : term.inside;
    if (implies(inside, wanted)) continue;
    if (!is_name(wanted)) return false;
    inside.push_back(wanted);
    term = {.kind = TermKind::parentheses, .inside = std::move(inside), .count = term.count};
  }
  if (nodes > 0) {
    counts.push_back(wanted);
    counts.back().count = nodes;
  }
  return true;
}

bool add_term(FeatureTerms& terms, const FeatureTerm& wanted, Count nodes) {
  // Later releases accept a count only if it is the whole expression, or is inside brackets.
  if (terms.size() == 1 && terms[0].count) {
    terms = {FeatureTerm{.kind = TermKind::brackets, .inside = terms}};
  }
  if (is_bracketed(wanted) && !implies(terms, wanted) && std::ranges::any_of(terms, is_bracketed)) {
    return false;
  }
  for (auto& term : terms) {
    if (has_count(term) && !(is_bracketed(term) && add_to_counts(term.inside, wanted, nodes))) {
      return false;
    }
  }
  if (!implies(terms, wanted)) terms.push_back(wanted);
  return true;
}

std::optional<FeatureTerms> append_terms(FeatureTerms terms, const FeatureTerms& addition,
                                         Count nodes) {
  const auto conjunction = as_conjunction(addition);
  if (!conjunction || std::ranges::any_of(addition, has_count)) return std::nullopt;
  for (const auto& term : *conjunction) {
    if (!add_term(terms, term, nodes)) return std::nullopt;
  }
  return terms;
}

// Whether `terms` is `start` followed by ANDed terms only.
bool extends(const FeatureTerms& terms, const FeatureTerms& start) {
  const auto [rest, unmatched] = std::ranges::mismatch(terms, start);
  return unmatched == start.end() && std::all_of(rest, terms.end(), is_anded);
}

}  // namespace

std::vector<std::string> feature_names(std::string_view constraint) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  while (!constraint.empty()) {
    const auto piece = constraint.substr(0, constraint.find_first_of("&,|()[]"));
    const auto name = piece.substr(0, piece.find('*'));
    if (!name.empty() && seen.insert(name).second) names.emplace_back(name);
    constraint.remove_prefix(piece.size());
    // Slurm 22.05 ignores the "b" of "(a)b", and later releases refuse it.
    const bool closes = constraint.starts_with(')') || constraint.starts_with(']');
    constraint.remove_prefix(
        std::min(closes ? constraint.find_first_of("&,|") : 1, constraint.size()));
  }
  return names;
}

Count nodes_for_features(std::string_view constraint) {
  // This is not a parse, since Slurm also takes stray text after a count or a bracket.
  Count in_brackets = 0;
  Count largest = 0;
  bool is_inside = false;
  for (std::size_t at = 0; at < constraint.size(); ++at) {
    if (constraint[at] == '[' || constraint[at] == ']') is_inside = constraint[at] == '[';
    if (constraint[at] != '*') continue;
    const Count count =
        static_cast<std::uint16_t>(leading_number(constraint.substr(at + 1)).number.value_or(0));
    if (is_inside) in_brackets += count;
    largest = std::max(largest, count);
  }
  return std::max(in_brackets, largest);
}

std::optional<std::string> and_constraint(std::string_view constraint, std::string_view addition,
                                          Count nodes) {
  const auto own = parse_constraint(constraint);
  const auto added = parse_constraint(addition);
  if (!own || !added) return std::nullopt;
  if (own->empty()) return std::string(addition);
  if (extends(*own, *added) && !std::ranges::any_of(*own, has_count)) {
    return std::string(constraint);
  }
  auto both = append_terms(*own, *added, nodes);
  // If the addition cannot be appended, try it in front. That takes quadratic time, hence the
  // limit.
  constexpr std::size_t max_terms_to_move = 256;
  if (!both && own->size() <= max_terms_to_move && !std::ranges::any_of(*added, has_count)) {
    both = append_terms(*added, *own, nodes);
  }
  if (!both) return own == added ? std::optional(std::string(constraint)) : std::nullopt;
  return both == own ? std::string(constraint) : to_text(*both);
}

}  // namespace spolicy
