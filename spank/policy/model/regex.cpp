#include "spank/policy/model/regex.hpp"

#include <fmt/core.h>
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <vector>

#include "spank/policy/model/posix_syntax.hpp"
#include "spank/policy/model/time_budget.hpp"

namespace spolicy {
namespace {

PCRE2_SPTR pcre2_text(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Diagnostic compile_error(int code) {
  if (code == PCRE2_ERROR_PATTERN_TOO_LARGE || code == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP) {
    return {.message = "the regular expression repeats or nests too much",
            .hint = "Put a long list in a file: { file = \"list.txt\" }."};
  }
  std::array<PCRE2_UCHAR, 256> reason{};
  pcre2_get_error_message(code, reason.data(), reason.size());
  return {.message = fmt::format("not a regular expression: {}",
                                 reinterpret_cast<const char*>(reason.data()))};
}

// Most matches end before the clock is first read.
struct MatchTime {
  static int on_callout(pcre2_callout_block* /*block*/, void* self) {
    constexpr unsigned callouts_between_checks = 32;
    MatchTime& time = *static_cast<MatchTime*>(self);
    if (++time.callouts % callouts_between_checks != 0) return 0;
    if (!time.running) time.running.emplace(time.budget);
    return time.budget.is_spent() ? PCRE2_ERROR_CALLOUT : 0;
  }

  TimeBudget budget;
  std::optional<TimeBudget::Running> running;
  unsigned callouts = 0;
};

}  // namespace

CompiledRegex::CompiledRegex(const Regex& regex) try : where_(regex.where) {
  // As in glibc, "." matches a newline, and ^ and $ also match beside one.
  constexpr std::uint32_t options = PCRE2_ANCHORED | PCRE2_DOTALL | PCRE2_MULTILINE |
                                    PCRE2_ALT_CIRCUMFLEX | PCRE2_NO_AUTO_POSSESS |
                                    PCRE2_NO_START_OPTIMIZE;
  const std::string whole = "(*LF)(?:" + posix_to_pcre2(regex.pattern) + ")\\z";
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code =
      pcre2_compile(pcre2_text(whole), whole.size(),
                    options | (regex.ignore_case ? PCRE2_CASELESS : 0U), &error, &offset, nullptr);
  if (code == nullptr) throw RuleFault(compile_error(error));
  code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
} catch (RuleFault& fault) {
  fault.diagnostic.where = regex.where;
}

bool CompiledRegex::matches(std::string_view text, std::chrono::milliseconds longest) const {
  constexpr std::chrono::milliseconds time_for_any_text{50};
  constexpr std::size_t bytes_per_millisecond = 8192;
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  if (!data || !context) throw std::bad_alloc();
  const std::chrono::milliseconds time_for_size(text.size() / bytes_per_millisecond);
  MatchTime time{TimeBudget(std::min(longest, time_for_any_text + time_for_size))};
  pcre2_set_callout(context.get(), MatchTime::on_callout, &time);

  // The larger workspace holds more states than there is time for.
  for (const std::size_t size : {std::size_t{1} << 9, std::size_t{1} << 18}) {
    std::vector<int> workspace(size);
    const int result =
        pcre2_dfa_match(static_cast<const pcre2_code*>(code_.get()), pcre2_text(text), text.size(),
                        0, 0, data.get(), context.get(), workspace.data(), size);
    if (result >= PCRE2_ERROR_NOMATCH) return result != PCRE2_ERROR_NOMATCH;
    if (result != PCRE2_ERROR_DFA_WSSIZE) break;
  }
  throw RuleFault({.where = where_,
                   .message = fmt::format(
                       "a value of {} bytes takes a regular expression past its limit of {} ms",
                       text.size(), time.budget.limit().count()),
                   .hint = "Use a shorter value.",
                   .blame = Blame::job});
}

}  // namespace spolicy
