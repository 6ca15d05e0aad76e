#include "spank/plugin/read/component_cursor.hpp"

namespace spolicy {

void ComponentCursor::set_end_of_options(int optind) {
  end_ = start_ + static_cast<std::size_t>(optind);
}

bool ComponentCursor::is_colon(std::size_t position) const {
  return position < words_.size() && std::string_view(words_[position]) == ":";
}

// In srun, a program may stand between the options and the colon. In the others, nothing may.
std::optional<std::size_t> ComponentCursor::next_colon() const {
  const std::size_t limit = command_ == Command::srun ? words_.size() : end_ + 1;
  for (std::size_t position = end_; position < limit; ++position) {
    if (is_colon(position)) return position;
  }
  return std::nullopt;
}

// After the last colon, sbatch parses the same words again for each later component of the script.
void ComponentCursor::advance() {
  ++index_;
  start_ = next_colon().value_or(start_);
}

bool ComponentCursor::is_last(const ParseResult& parsed) const {
  if (const auto* submission = std::get_if<Submission>(&parsed)) {
    return index_ + 1 >= submission->components.size();
  }
  return !std::holds_alternative<Refusal>(parsed);
}

std::optional<std::string> ComponentCursor::disagreement(const ParseResult& parsed) const {
  if (const auto* submission = std::get_if<Submission>(&parsed)) {
    return disagreement_with(*submission);
  }
  if (const auto* too_hard = std::get_if<TooHard>(&parsed)) return too_hard->reason;
  if (const auto* refusal = std::get_if<Refusal>(&parsed)) {
    if (index_ < refusal->component) return std::nullopt;
    return "Slurm accepts what the plugin took for an error (" + refusal->reason + ")";
  }
  if (command_ == Command::srun) return std::nullopt;
  return "Slurm asks for a job where the plugin saw none (" + std::get<NoJob>(parsed).reason + ")";
}

std::optional<std::string> ComponentCursor::disagreement_with(const Submission& submission) const {
  const std::size_t count = submission.components.size();
  const bool continues = next_colon().has_value();
  const bool script_may_continue = submission.script.has_value();
  if (index_ >= count || (continues && index_ + 1 == count) ||
      (!continues && !script_may_continue && index_ + 1 < count)) {
    return "Slurm and the plugin count the job's components differently";
  }
  const bool at_operand = !is_colon(end_) && (command_ == Command::sbatch || index_ == 0);
  if (at_operand && end_ != submission.first_operand.value_or(words_.size())) {
    return "Slurm and the plugin end the options at different words";
  }
  return std::nullopt;
}

}  // namespace spolicy
