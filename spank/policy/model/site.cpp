#include "spank/policy/model/site.hpp"

#include <algorithm>

namespace spolicy {
namespace {

struct AnswerFunction final : AnswerSource {
  explicit AnswerFunction(std::function<Answer(Question, std::string_view)> its_function)
      : function(std::move(its_function)) {}
  Answer ask(Question question, std::string_view key) override { return function(question, key); }
  std::function<Answer(Question, std::string_view)> function;
};

}  // namespace

std::optional<std::string> text_in_answer(const Answer& answer) {
  const auto* value = std::get_if<Value>(&answer);
  return value != nullptr ? std::optional(to_text(*value)) : std::nullopt;
}

void Site::add_sources_of(const Site& other) {
  sources_.insert(sources_.end(), other.sources_.begin(), other.sources_.end());
}

void Site::add_function(std::function<Answer(Question, std::string_view)> ask) {
  emplace<AnswerFunction>(std::move(ask));
}

Answer Site::ask(Question question, std::string_view key) {
  for (AnswerSource* source : sources_) {
    Answer answer = source->ask(question, key);
    if (!std::holds_alternative<Unknown>(answer)) return answer;
  }
  return Unknown{};
}

bool Site::is_cached(Question question, std::string_view key) const {
  return std::ranges::any_of(sources_, [&](auto* each) { return each->is_cached(question, key); });
}

Cluster* Site::cluster(Question question) {
  const Answer answer = ask(question, {});
  const auto* records = std::get_if<FromRecords>(&answer);
  return records != nullptr ? records->cluster : nullptr;
}

std::optional<PathState> Site::path_state(const std::string& absolute_path) {
  for (AnswerSource* source : sources_) {
    if (auto state = source->path_state(absolute_path)) return state;
  }
  return std::nullopt;
}

void Site::recheck_groups() { std::ranges::for_each(sources_, &AnswerSource::recheck_groups); }

bool Site::recheck_cluster() {
  return std::ranges::count_if(sources_, [](auto* each) { return each->recheck_cluster(); }) > 0;
}

std::optional<std::string> Site::snapshot_problem() const {
  for (const AnswerSource* source : sources_) {
    if (auto problem = source->snapshot_problem()) return problem;
  }
  return std::nullopt;
}

}  // namespace spolicy
