#include "parser/values/resources.hpp"

#include <algorithm>

#include "parser/values/arithmetic.hpp"
#include "parser/values/cursor.hpp"

namespace spolicy {
namespace {

// "4", "4k" and "4KiB" (times 1024), "4kb" (times 1000). A type such as "2080ti" is not a count.
std::optional<Count> resource_count(std::string_view text) {
  auto count = take_count(text);
  if (!count || text.empty()) return count;
  const std::string suffix = lower_case(text);
  const std::size_t power = std::string_view("kmgtp").find(suffix[0]);
  const std::string_view rest = std::string_view(suffix).substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "ib" || rest == "b")) {
    return std::nullopt;
  }
  for (std::size_t step = 0; step <= power; ++step) {
    count = saturating_product(*count, rest == "b" ? 1000 : 1024);
  }
  return count;
}

// NAME[:TYPE][:COUNT], where later releases also take "=COUNT".
Resource read_resource(std::string_view element, std::string_view written) {
  Resource resource{.text = std::string(written)};
  if (const auto last = element.find_last_of(":="); last != std::string_view::npos) {
    if (const auto count = resource_count(element.substr(last + 1))) {
      resource.count = *count;
      element = element.substr(0, last);
    }
  }
  const auto colon = element.find(':');
  resource.name = element.substr(0, colon);
  if (colon != std::string_view::npos && colon + 1 < element.size()) {
    resource.type = element.substr(colon + 1);
  }
  return resource;
}

// What follows "gres/", or "gres:" as it is written up to 23.02.
std::optional<std::string_view> after_kind(std::string_view element, std::string_view kind) {
  Cursor cursor{element};
  if (!cursor.skip_keyword({kind}) || !cursor.skip_keyword({"/", ":"})) return std::nullopt;
  return cursor.rest;
}

}  // namespace

Resource gres_element(std::string_view element) {
  return read_resource(after_kind(element, "gres").value_or(element), element);
}

Resource gpus_element(std::string_view element) {
  return read_resource("gpu:" + std::string(element), element);
}

std::vector<Resource> parse_gres(std::string_view text) {
  std::vector<Resource> resources;
  if (equal_ignoring_case(text, "none")) return resources;
  for (const auto element : split(text, ',')) resources.push_back(gres_element(element));
  return resources;
}

std::vector<Resource> parse_gpus(std::string_view text) {
  std::vector<Resource> resources;
  for (const auto element : split(text, ',')) resources.push_back(gpus_element(element));
  return resources;
}

std::vector<Resource> parse_tres(std::string_view text, std::string_view kind) {
  std::vector<Resource> resources;
  for (const auto element : split(text, ',')) {
    const auto rest = kind == "cpu" ? element : after_kind(element, kind);
    if (!rest) continue;
    Resource resource = read_resource(*rest, element);
    if (kind != "cpu" || equal_ignoring_case(resource.name, kind)) {
      resources.push_back(std::move(resource));
    }
  }
  return resources;
}

std::optional<Count> cpus_in_tres(std::string_view text, Release release) {
  std::optional<Count> cpus;
  for (const Resource& each : parse_tres(text, "cpu")) {
    if (release >= v24_05 || each.text.find(':') != std::string::npos) cpus = each.count;
  }
  return cpus;
}

std::vector<Resource> parse_licenses(std::string_view text) {
  std::vector<Resource> licenses;
  for (Cursor list{text}; !list.done();) {
    // Commas inside parentheses belong to a list of nodes: "power(n[1,3]):2".
    const auto element = list.take_field_outside(",;|", '(', ')');
    if (element.empty()) continue;
    licenses.push_back(read_resource(element, element));
    std::string& name = licenses.back().name;
    name.resize(std::min(name.find('('), name.size()));
  }
  return licenses;
}

}  // namespace spolicy
