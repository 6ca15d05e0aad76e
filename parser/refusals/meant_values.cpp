#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "parser/lints/lint_helpers.hpp"
#include "parser/options/option_table.hpp"
#include "parser/refusals/guesses.hpp"
#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

constexpr std::string_view word_letters = variable_letters.substr(decimal_digits.size());

// Options, and what they take. The words of that text are also what a typo is compared with.
constexpr auto expected_values = std::to_array<std::array<std::string_view, 2>>({
    {"time time-min delay-boot", "minutes, HH:MM:SS or DAYS-HH:MM:SS"},
    {"mem mem-per-cpu mem-per-gpu tmp", "a whole number with the unit K, M, G or T"},
    {"nodes", "a whole number, or a rising range such as 2-4"},
    {"begin deadline", "a time such as 16:00, tomorrow, now+2hours or 2030-01-31T16:00"},
    {"mail-type", "a list of BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ARRAY_TASKS, ALL or NONE"},
    {"signal", "a signal such as TERM, INT or USR1, and then up to 65535 seconds: USR1@60"},
    {"kill-command ignore-signals", "a signal such as TERM, INT or USR1"},
    {"exclusive", "no value, user or mcs"},
    {"distribution", "block, cyclic, arbitrary or plane=SIZE, or levels such as block:cyclic"},
    {"hint", "compute_bound, memory_bound, multithread or nomultithread"},
    {"cpu-bind", "none, threads, cores, sockets, ldoms, verbose, map_cpu:LIST or mask_cpu:LIST"},
    {"mem-bind", "none, local, rank, prefer, verbose, map_mem:LIST or mask_mem:LIST"},
    {"gpu-bind", "none, closest, single:N, per_task:N, map_gpu:LIST or mask_gpu:LIST"},
    {"gres-flags", "enforce-binding or disable-binding"},
    {"cpu-freq gpu-freq", "low, medium, high or a number"},
    {"open-mode", "append or truncate"},
    {"profile", "all, none, energy, task, lustre or network"},
    {"propagate", "ALL, NONE, or limits such as CORE, MEMLOCK, NOFILE and STACK"},
    {"kill-on-invalid-dep send-libs", "yes or no"},
    {"wait-all-nodes oom-kill-step", "0 or 1"},
    {"nodelist", "host names, such as n[01-04],gpu1"},
    {"extra-node-info", "SOCKETS:CORES:THREADS"},
    {"switches", "COUNT or COUNT@TIME"},
});

std::string_view expected_value(const Option& option) {
  for (const auto& [names, text] : expected_values) {
    if (has_word(names, option.name)) return text;
  }
  if (option.grammar == Grammar::positive) return "a whole number above 0";
  return option.grammar == Grammar::natural ? "a whole number from 0" : "";
}

// "1.5", "1,5" or "16,000", and the letters after it.
struct Quantity {
  double number = 0;
  std::string unit;
};

std::optional<Quantity> take_quantity(Cursor& text) {
  constexpr double largest = 1e9;
  const auto number_of = [](std::string_view digits) {
    return static_cast<double>(take_count(digits).value_or(0));
  };
  const std::size_t size = text.rest.size();
  double number = number_of(text.take_while(decimal_digits));
  if (const bool is_comma = text.skip(","); is_comma || text.skip(".")) {
    const std::string_view digits = text.take_while(decimal_digits);
    if (digits.empty() || digits.size() > 18) return std::nullopt;
    number += number_of(digits) / std::pow(10, digits.size());
    if (is_comma && digits.size() == 3) number *= 1000;
  }
  if (text.rest.size() == size || number > largest * largest) return std::nullopt;
  text.take_while(" ");
  return Quantity{number, lower_case(text.take_while(word_letters))};
}

// A little is taken off, since 0.1 * 10 may be just above 1.
std::optional<Count> rounded_up(double number) {
  if (number <= 0 || number > 1e9) return std::nullopt;
  return static_cast<Count>(std::ceil(number * (1 - 1e-12)));
}

std::optional<std::string> meant_size(Cursor text) {
  const auto size = take_quantity(text);
  if (!size || !text.done()) return std::nullopt;
  // Nobody asks for a fraction of a few MiB.
  const std::string unit = !size->unit.empty() ? size->unit : size->number < 100 ? "g" : "m";
  const auto power = std::string_view("bkmgt").find(unit[0]);
  const bool is_known =
      is_keyword(unit.substr(1), {"", "b", "i", "ib", "o", "ig", "igs", "eg", "egs"}) ||
      unit.ends_with("bytes");
  if (power == std::string_view::npos || !is_known) return std::nullopt;
  const auto mebibytes = rounded_up(size->number * std::pow(1024, static_cast<int>(power) - 2));
  return mebibytes ? std::optional(to_text(Mebibytes::of(*mebibytes))) : std::nullopt;
}

// "1h30m", "2 days" or "1d-12:00:00".
std::optional<Count> meant_minutes(Cursor text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> units{
      {{"w week weeks", 7 * 24 * 60},
       {"d day days", 24 * 60},
       {"h hr hrs hour hours", 60},
       {"m min mins minute minutes", 1},
       {"s sec secs second seconds", 1.0 / 60}}};
  double minutes = 0;
  for (; !text.done(); text.take_while(" -:")) {
    const auto clock =
        std::ranges::count(text.rest, ':') == 2 ? parse_time(text.rest) : std::nullopt;
    if (clock) return rounded_up(minutes + static_cast<double>(clock->count));
    const auto part = take_quantity(text);
    const auto* unit = std::ranges::find_if(
        units, [&](auto& row) { return part && has_word(row.first, part->unit); });
    if (unit == units.end()) return std::nullopt;
    minutes += part->number * unit->second;
  }
  return rounded_up(minutes);
}

std::string with_replaced(std::string text, std::string_view letters, char by) {
  std::ranges::replace_if(
      text,
      [letters](char each) {
        return has_part(letters, {&each, 1});
      },
      by);
  return text;
}

std::optional<std::string> meant_time(const std::string& value) {
  if (const auto minutes = meant_minutes(Cursor{value})) return to_text(Minutes::of(*minutes));
  std::string time = with_replaced(value, ".;-", ':');
  const auto colons = std::ranges::count(time, ':');
  if (colons == 3) time[time.find(':')] = '-';
  // Of "1-12.30" and "1.5", it is not clear what the fields are.
  return colons == 3 || (colons == 2 && std::ranges::count(value, '-') != 1) ? std::optional(time)
                                                                             : std::nullopt;
}

std::string meant_date(const std::string& value) {
  Cursor delay{value};
  delay.skip_keyword({"now"});
  delay.take_while("+ ");
  const auto minutes = meant_minutes(delay);
  if (!minutes) return with_replaced(with_replaced(value, "/", '-'), " _", 'T');
  return *minutes % 60 == 0 ? fmt::format("now+{}hours", *minutes / 60)
                            : fmt::format("now+{}minutes", *minutes);
}

std::string with_keywords(Cursor value, std::string_view expected) {
  const std::string keywords = with_replaced(std::string(expected), ",:=@", ' ');
  std::string mended;
  while (!value.done()) {
    std::string_view word = value.take(value.rest.find_first_of(",:=@;|/ "));
    for (const auto keyword : split(keywords, ' ')) {
      if (!is_typo_of(word, keyword)) continue;
      word = keyword;
      break;
    }
    mended.append(word) += with_replaced(std::string(value.take(1)), ";|/ ", ',');
  }
  return mended;
}

}  // namespace

std::string describe_bad_value(const std::string& name, std::string_view value) {
  const Option* option = find_option(name);
  const std::string_view expected = option != nullptr ? expected_value(*option) : "";
  if (value.empty()) return fmt::format("--{} has no value", name);
  if (expected.empty() || (value.size() >= 10 && made_of(value, decimal_digits)))
    return fmt::format("Slurm does not take {} for --{}", in_quotes(value), name);
  return fmt::format("--{} takes {}, and not {}", name, expected, in_quotes(value));
}

std::vector<MeantOption> meant_values(const std::string& name, const std::string& value) {
  const Option* option = find_option(name);
  if (option == nullptr) return {};
  std::vector<MeantOption> meant;
  const auto add = [&](std::optional<std::string> text, const std::string& cause = {}) {
    if (text && !text->empty() && text != value)
      meant.push_back(
          {name, std::move(text), cause.empty() ? describe_bad_value(name, value) : cause});
  };
  std::string bare = value.substr(0, value.find_last_not_of(",;:.\\ ") + 1);
  std::erase_if(bare,
                [](char each) { return each < ' ' || each > '~' || each == '"' || each == '\''; });
  add(bare);
  if (option->type == ValueType::memory) {
    add(meant_size(Cursor{bare}), has_part(bare, ".") ? "Slurm takes no fraction in a size" : "");
  } else if (option->type == ValueType::time) {
    add(meant_time(bare));
  } else if (option->grammar == Grammar::date) {
    add(lower_case(bare));
    add(meant_date(bare));
  } else if (option->type == ValueType::text) {
    add(with_keywords(Cursor{bare}, expected_value(*option)));
  } else if (const auto [number, rest] = leading_number(bare);
             number && rest.starts_with('.') && made_of(rest, ".0")) {
    add(std::to_string(*number));
  }
  if (name == "mail-type" && has_part(value, "@"))
    meant.push_back({"mail-user", value, describe_bad_value(name, value)});
  return meant;
}

}  // namespace spolicy
