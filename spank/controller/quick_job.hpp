// The facts of a submission in one partition, at one end of its range of nodes.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "spank/controller/quick_request.hpp"
#include "spank/controller/sight.hpp"
#include "spank/policy/request.hpp"

namespace spolicy {

struct QuickFact {
  std::optional<Value> value;
  bool sure = true;  // Otherwise the value means nothing.
};

// A sure fact has the value that Job::read gives, wherever the description leaves it in no doubt.
class QuickJob {
 public:
  using Reader = std::function<std::optional<Value>(QuickJob&)>;
  // Worked out once for each fact of a policy. The fact must outlive its reader.
  static Reader reader_of(const Fact& fact, const Policy& policy);

  // An empty `partition` is none.
  QuickJob(const QuickRequest& sent, const Sight& sight, Site& site, std::string_view partition,
           RangeEnd end);
  QuickJob(const QuickJob&) = delete;
  QuickJob& operator=(const QuickJob&) = delete;

  QuickFact read(const Reader& reader);

 private:
  static Reader reader_of_option(const Fact& fact, const Policy& policy);
  static Reader reader_of_row(const Fact& fact);

  std::optional<Value> unsure();
  std::optional<Value> ask(Question question, std::string_view key = {});
  std::optional<Value> ask_of_partition(Question question);
  std::optional<Value> partition();
  std::optional<Value> text_or_default(const char* text, Question question);
  [[nodiscard]] std::optional<Value> value_in(const Component& component,
                                              std::string_view option) const;

  const QuickRequest& sent_;
  const Sight& sight_;
  Site& site_;
  std::string_view named_partition_;
  std::optional<Value> partition_found_;
  Request request_;
  bool sure_ = true;
};

}  // namespace spolicy
