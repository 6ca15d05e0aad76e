// The counts in a request's options, before anything is derived from them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "spank/policy/request.hpp"

namespace spolicy {

// What is asked of one type of one generic resource, in each of Slurm's four ways.
struct Demand {
  std::optional<std::string> type;
  Count per_job = 0;
  Count per_node = 0;
  Count per_socket = 0;
  Count per_task = 0;
};

// In the order written. A count of 0 asks for nothing.
std::vector<Demand> demands(const Component& component, std::string_view resource);

// The option's value, if it is a number above 0.
std::optional<Count> positive_option(const Component& component, std::string_view option);

template <class Answer>
std::optional<Answer> ask_partition(const Request& request, Question question) {
  const auto value = request.partition ? request.partition(question) : std::nullopt;
  const Answer* answer = value ? std::get_if<Answer>(&*value) : nullptr;
  return answer == nullptr ? std::nullopt : std::optional(*answer);
}

}  // namespace spolicy
