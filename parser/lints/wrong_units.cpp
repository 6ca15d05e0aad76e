// Times and sizes that Slurm reads in another unit than the user meant.
#include <fmt/core.h>

#include "parser/lints/finders.hpp"
#include "parser/lints/lint_helpers.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// People count minutes in fives and tens, so 10:00, 30:00 and 120:00 usually do mean minutes. They
// count hours in half days.
bool looks_like_hours(Count number) {
  constexpr Count hours_in_two_weeks = 336;
  return number > 0 && number % 12 == 0 && number % 5 != 0 && number <= hours_in_two_weeks;
}

// The time that was probably meant, for "24:00", "23:59", "48" or "86400".
std::optional<Minutes> time_meant(std::string_view text) {
  constexpr Count seconds_in_day = 86'400;
  const auto [number, rest] = leading_number(text);
  if (!number || *number <= 0) return std::nullopt;
  if (rest.empty() && *number % seconds_in_day == 0) return Minutes::of(*number / 60);
  const bool is_whole = rest == ":00" || (rest.empty() && *number % 24 == 0);
  if (is_whole && looks_like_hours(*number)) return Minutes::of(*number * 60);
  if (rest == ":59" && *number < 1000 && looks_like_hours(*number + 1))
    return Minutes::of(*number * 60 + 59);
  return std::nullopt;
}

// Not for --begin, where a few seconds are a common way to start just after another job.
std::optional<MessageAndHint> deadline_in_seconds(const Submission& submission,
                                                  const GivenOption& given) {
  Cursor text{*given.text};
  if (!text.skip_keyword({"now+"}) || !made_of(text.rest, decimal_digits)) return std::nullopt;
  const Count number = parse_integer(text.rest).value_or(0);
  if (number == 0 || number > 48) return std::nullopt;
  return MessageAndHint{
      fmt::format("a number after \"now+\" counts seconds, so --deadline is in {} seconds", number),
      write_instead(submission, given.origin, long_form(given.name, *given.text + "hours"))};
}

// The least MiB that a job of this size may really want.
Count least_plausible_memory(const Component& component, std::string_view option) {
  const bool has_gpus = component.find("gpus") != nullptr ||
                        component.find("gpus-per-node") != nullptr ||
                        has_part(component.text("gres").value_or(""), "gpu");
  if (option == "mem-per-gpu" || (option == "mem" && has_gpus)) return 500;
  const Count cpus = parse_integer(component.text("cpus-per-task").value_or("")).value_or(1);
  return option == "mem" && cpus >= 8 ? 500 : 100;
}

}  // namespace

std::optional<MessageAndHint> check_time_in_wrong_unit(const Submission& submission,
                                                       const Component& /*job*/,
                                                       const GivenOption& given) {
  if (given.origin.dialect != Dialect::sbatch) return std::nullopt;
  if (given.name == "deadline") return deadline_in_seconds(submission, given);
  if (given.name != "time" && given.name != "time-min") return std::nullopt;
  const auto read = parse_time(*given.text);
  const auto meant = read && !read->unlimited ? time_meant(*given.text) : std::nullopt;
  if (!read || !meant) return std::nullopt;
  const bool is_shorter = *read < *meant;
  const auto instead =
      write_instead(submission, given.origin, long_form(given.name, to_text(*meant)));
  return MessageAndHint{
      fmt::format("--{}={} is {} minutes, and is not in {}", given.name, *given.text, read->count,
                  is_shorter ? "hours" : "seconds"),
      fmt::format("{} If you did mean minutes, write {}.", instead, to_text(*read))};
}

std::optional<MessageAndHint> check_memory_without_unit(const Submission& submission,
                                                        const Component& job,
                                                        const GivenOption& given) {
  if (!is_keyword(given.name, {"mem", "mem-per-cpu", "mem-per-gpu", "tmp"}) ||
      !was_typed_for_slurm(given.origin))
    return std::nullopt;
  const Count size = parse_integer(*given.text).value_or(0);
  if (size <= 0 || size >= least_plausible_memory(job, given.name)) return std::nullopt;
  const auto instead =
      write_instead(submission, given.origin, long_form(given.name, fmt::format("{}G", size)));
  return MessageAndHint{fmt::format("--{0}={1} has no unit, so it is {1} MiB", given.name, size),
                        fmt::format("{} If you did mean MiB, write {}M.", instead, size)};
}

// Those who mean a few minutes write "2:00" or "05:00". Few mean 6 to 9 of them.
std::optional<MessageAndHint> check_time_like_a_clock(const Submission& submission,
                                                      const Component& /*job*/,
                                                      const GivenOption& given) {
  if (given.name != "time" || given.origin.dialect != Dialect::sbatch) return std::nullopt;
  const auto [number, rest] = leading_number(*given.text);
  const Count hours = number.value_or(0);
  if (hours < (given.text->starts_with('0') ? 1 : 6) || hours == 5 || hours > 9 ||
      (rest != ":00" && rest != ":30"))
    return std::nullopt;
  return MessageAndHint{
      fmt::format("--time={} is minutes and seconds, and not hours and minutes", *given.text),
      fmt::format("{} If you did mean minutes, write 00:0{}{}.",
                  write_instead(submission, given.origin, long_form("time", *given.text + ":00")),
                  hours, rest)};
}

// A tool that rounds 500M down to whole gigabytes writes "0G". A large job may mean it.
std::optional<MessageAndHint> check_zero_memory(const Submission& submission, const Component& job,
                                                const GivenOption& given) {
  if (!has_word("mem mem-per-cpu", given.name) || !was_typed_for_slurm(given.origin))
    return std::nullopt;
  const auto [number, unit] = leading_number(*given.text);
  const Count cpus = parse_integer(job.text("cpus-per-task").value_or("")).value_or(1);
  if (number != 0 || unit.empty() || cpus > 8 || job.find("exclusive") != nullptr)
    return std::nullopt;
  return MessageAndHint{
      fmt::format("--{}={} asks for all of the memory of a node", given.name, *given.text),
      write_instead(submission, given.origin, long_form(given.name, "1G")) +
          " If you did mean all of it, write 0 with no unit."};
}

}  // namespace spolicy
