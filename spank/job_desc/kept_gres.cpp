#include "spank/job_desc/kept_gres.hpp"

#include <fmt/core.h>
#include <slurm/slurm.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "parser/model/release_differences.hpp"
#include "parser/values/resources.hpp"
#include "parser/values/text.hpp"

namespace spolicy {
namespace {

constexpr std::array gres_fields{&JobMessage::tres_per_job, &JobMessage::tres_per_node,
                                 &JobMessage::tres_per_socket, &JobMessage::tres_per_task};

std::vector<Resource> gres_in(const char* list, Release release) {
  return without_repeats(parse_tres(list != nullptr ? list : "", "gres", release));
}

}  // namespace

std::vector<KeptGres> gres_kept_by_update(const JobMessage& change, const JobMessage& job,
                                          Release release) {
  const bool merges = by_release::update_merges_gres(release);
  const auto leaves_some = [&](auto field) {
    return !gres_in(change.*field != nullptr ? change.*field : job.*field, release).empty();
  };
  // A new list takes the place of the old one, unless it is empty.
  if (!merges && std::ranges::any_of(gres_fields, leaves_some)) return {};

  std::vector<KeptGres> kept;
  for (const auto field : gres_fields) {
    const char* asked = change.*field;
    if (asked == nullptr || (merges && *asked == '\0')) continue;
    std::set<std::pair<std::string, std::optional<std::string>>> named;
    for (const Resource& each : gres_in(asked, release)) named.emplace(each.name, each.type);
    std::vector<std::string> elements;
    for (const Resource& each : gres_in(job.*field, release)) {
      if (named.contains({each.name, each.type})) continue;
      elements.push_back(fmt::format("{}{}{}:{}", gres_element_prefix(release), each.name,
                                     each.type ? ":" + *each.type : "", each.count));
    }
    if (elements.empty()) continue;
    // What it asks of other resources, such as "cpu=2", stays.
    if (!named.empty() || field == &JobMessage::tres_per_task) elements.emplace_back(asked);
    kept.push_back({field, join(elements, ",")});
  }
  return kept;
}

}  // namespace spolicy
