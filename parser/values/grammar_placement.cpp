#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "parser/model/release_differences.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/grammars.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// A comma separates keywords unless a number follows it, as in "verbose,map_cpu:0,4".
std::vector<std::string_view> binding_items(std::string_view text) {
  const auto ends_item = [text](std::size_t at) {
    if (text[at] != ',') return text[at] == ';';
    Cursor next{text.substr(at + 1)};
    if (next.at_one_of(decimal_digits)) return false;
    next.take_while(hex_digits);
    return !next.done() && !next.at_one_of(",");
  };
  std::vector<std::string_view> items;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size() && !ends_item(at)) continue;
    items.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return items;
}

// "0,2*4" or "0xf,0xf0*2".
bool is_id_list(std::string_view list, std::string_view digits) {
  return std::ranges::all_of(split(list, ','), [digits](auto element) {
    Cursor cursor{element};
    if (digits == hex_digits) cursor.skip("0x");
    cursor.take_while(digits);
    return cursor.done() || (cursor.skip("*") && made_of(cursor.rest, decimal_digits));
  });
}

// An item such as "map_cpu:LIST" or "mask_mem:LIST".
bool is_map_or_mask(std::string_view item, Keywords kinds) {
  if (!starts_with_keyword(item, kinds)) return false;
  Cursor cursor{item};
  cursor.take_field(":=");
  const auto list = cursor.take_field(":=");
  return !list.empty() &&
         is_id_list(list, starts_with_keyword(item, {"mask"}) ? hex_digits : decimal_digits);
}

// N, N-M or "*", with the suffixes k and m.
bool is_resource_range(std::string_view text) {
  if (text.empty() || text.starts_with('*')) return true;
  Cursor cursor{text};
  const auto skip_bound = [&cursor](Count least) {
    const auto [number, rest] = leading_number(cursor.rest);
    cursor.rest = rest;
    cursor.skip_keyword({"k", "m"});
    return number.value_or(0) >= least && number <= std::numeric_limits<std::int32_t>::max() &&
           (cursor.done() || cursor.at_one_of("-"));
  };
  return skip_bound(0) && (!cursor.skip("-") || skip_bound(1));
}

// NODES[:SOCKETS[:CORES]]
bool is_distribution_method(std::string_view text) {
  const auto levels = split(text, ':');
  if (levels.size() == 1 && is_keyword(levels[0], {"arbitrary", "hostfile", "pack", "nopack"})) {
    return true;
  }
  const auto is_level = [](auto level) {
    return is_keyword(level, {"*", "block", "cyclic", "fcyclic"});
  };
  return !levels.empty() && levels.size() <= 3 && !is_keyword(levels[0], {"fcyclic"}) &&
         std::ranges::all_of(levels, is_level);
}

}  // namespace

bool is_distribution(std::string_view text) {
  Cursor cursor{text};
  if (cursor.skip_keyword({"plane"})) {
    // Without a size, $SLURM_DIST_PLANESIZE gives it.
    if (!has_part(text, "=")) return true;
    cursor.take_field("=");
    return parse_integer(cursor.rest) > 0;
  }
  return is_distribution_method(cursor.take_field(",")) &&
         is_keyword(cursor.rest, {"", "pack", "nopack"});
}

bool is_extra_node_info(std::string_view text) {
  Cursor cursor{text};
  for (int level = 0; level < 3; ++level) {
    if (!is_resource_range(cursor.take_field(":"))) return false;
  }
  return true;
}

bool is_hint(std::string_view text) {
  return std::ranges::all_of(binding_items(text), [](auto hint) {
    return is_keyword(hint, {"compute_bound", "memory_bound", "multithread", "nomultithread"});
  });
}

bool is_cpu_bind(std::string_view text) {
  return std::ranges::all_of(binding_items(text), [](auto item) {
    return is_keyword(item, {"q", "quiet", "v", "verbose", "one_thread", "no", "none", "rank",
                             "rank_ldom", "socket", "sockets", "core", "cores", "thread", "threads",
                             "ldom", "ldoms"}) ||
           is_map_or_mask(item, {"map_cpu", "mapcpu", "mask_cpu", "maskcpu", "map_ldom", "mapldom",
                                 "mask_ldom", "maskldom"});
  });
}

bool is_mem_bind(std::string_view text, Release release) {
  return std::ranges::all_of(binding_items(text), [release](auto item) {
    return is_keyword(item, {"p", "prefer", "q", "quiet", "v", "verbose", "no", "none", "rank",
                             "local"}) ||
           (by_release::mem_bind_takes_sort(release) && is_keyword(item, {"sort", "nosort"})) ||
           is_map_or_mask(item, {"map_mem", "mapmem", "mask_mem", "maskmem"});
  });
}

bool is_gpu_bind(std::string_view text, Release release) {
  // Slurm pastes the value into a --tres-bind list, so text after a list separator is another item.
  Cursor cursor{Cursor{text}.take_field(by_release::gpu_bind_is_tres_bind(release) ? "+" : ";")};
  cursor.skip_keyword({"verbose,"});
  if (cursor.skip_keyword({"map_gpu:"})) return is_id_list(cursor.rest, decimal_digits);
  if (cursor.skip_keyword({"mask_gpu:"})) return is_id_list(cursor.rest, hex_digits);
  if (cursor.skip_keyword({"per_task:", "single:"})) {
    return leading_number(cursor.rest).number.value_or(0) >= 0;
  }
  if (by_release::gpu_bind_takes_initials(release)) return cursor.skip_keyword({"c", "n"});
  return cursor.skip_keyword({"closest", "none"}) ||
         (by_release::gpu_bind_is_tres_bind(release) && cursor.skip_keyword({"map:", "mask:"}));
}

}  // namespace spolicy
