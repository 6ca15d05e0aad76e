#include "spank/host/system/this_host.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <ctime>
#include <utility>

#include "parser/values/text.hpp"
#include "spank/host/system/policy_files.hpp"

namespace spolicy {
namespace {

std::optional<std::string_view> os_release_field(std::string_view text, std::string_view prefix) {
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(prefix)) continue;
    const std::string_view value = trim(line.substr(prefix.size()));
    const bool quoted = value.size() >= 2 && (value.front() == '"' || value.front() == '\'');
    return quoted ? value.substr(1, value.size() - 2) : value;
  }
  return std::nullopt;
}

}  // namespace

Answer short_host_name() {
  std::array<char, HOST_NAME_MAX + 1> buffer{};
  if (gethostname(buffer.data(), buffer.size()) != 0) return Absent{};
  const std::string_view name = buffer.data();
  return Value{std::string(name.substr(0, name.find('.')))};
}

std::optional<std::string> os_name(std::string_view os_release) {
  const auto name = os_release_field(os_release, "ID=");
  if (!name) return std::nullopt;
  const std::string_view version = os_release_field(os_release, "VERSION_ID=").value_or("");
  return fmt::format("{}{}", *name, version.substr(0, version.find('.')));
}

Answer host_os() {
  for (const char* path : {"/etc/os-release", "/usr/lib/os-release"}) {
    const FileText text = read_regular_file(path);
    if (!std::holds_alternative<std::string>(text)) continue;
    if (auto name = os_name(std::get<std::string>(text))) return Value{std::move(*name)};
  }
  return Absent{};
}

Answer current_directory() {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return Absent{};
  return Value{std::string(buffer.data())};
}

Answer local_date() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  if (localtime_r(&now, &local) == nullptr) return Absent{};
  return Value{Date{local.tm_year + 1900, local.tm_mon + 1, local.tm_mday}};
}

std::string local_time_text(std::time_t time) {
  std::tm local{};
  localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M", &local)};
}

}  // namespace spolicy
