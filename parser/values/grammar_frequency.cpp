#include <algorithm>
#include <cstdint>
#include <limits>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/grammars.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

bool is_governor(std::string_view text) {
  return starts_with_keyword(text, {"co", "perf", "pow", "user", "onde", "sche"});
}

// A number that orders frequencies as Slurm does: the named ones come after all numeric ones.
std::optional<Count> frequency_rank(std::string_view text, Release release) {
  constexpr Count named = std::numeric_limits<std::int32_t>::max();
  if (starts_with_keyword(text, {"lo"})) return named + 1;
  if (starts_with_keyword(text, {"med"})) return named + 2;
  if (starts_with_keyword(text, {"him1", "highm1"})) return named + 4;
  if (starts_with_keyword(text, {"hi"})) return named + 3;
  const auto [number, rest] = leading_number(text);
  if (number == 0 || (by_release::cpu_freq_is_strict(release) && !rest.empty()))
    return std::nullopt;
  return number;
}

bool is_gpu_frequency(std::string_view text) {
  return text == "low" || text == "medium" || text == "high" || text == "highm1" ||
         (!text.empty() && made_of(text, decimal_digits));
}

}  // namespace

// GOVERNOR, or MIN[-MAX][:GOVERNOR]
bool is_cpu_freq(std::string_view text, Release release) {
  Cursor cursor{text};
  const auto range = cursor.take_field(":");
  const bool has_governor = has_part(text, ":");
  if (is_governor(range)) return !has_governor && !has_part(range, "-");
  if (has_governor && !is_governor(cursor.rest)) return false;
  const bool userspace =
      by_release::cpu_freq_is_strict(release) && starts_with_keyword(cursor.rest, {"user"});
  Cursor bounds{range};
  const auto least = frequency_rank(bounds.take_field("-"), release);
  if (!least) return false;
  if (!has_part(range, "-")) return !has_governor || userspace;
  return !userspace && frequency_rank(bounds.rest, release) >= least;
}

bool is_gpu_freq(std::string_view text) {
  const auto settings = Cursor{text}.take_field(";");
  return !settings.empty() && std::ranges::all_of(split(settings, ','), [](auto setting) {
    Cursor cursor{setting};
    cursor.skip("memory=");
    return setting == "verbose" || is_gpu_frequency(cursor.rest);
  });
}

bool is_acctg_freq(std::string_view text) {
  const std::string lower = lower_case(text);
  return std::ranges::all_of(split(lower, ','), [](std::string_view setting) {
    return std::ranges::any_of(
        Keywords{"", "task=", "energy=", "filesystem=", "network="}, [setting](auto kind) {
          const auto at = setting.find(kind);
          return at != std::string_view::npos &&
                 leading_number(setting.substr(at + kind.size())).number.value_or(-1) != -1;
        });
  });
}

}  // namespace spolicy
