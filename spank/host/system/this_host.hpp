// This host's name and operating system, the working directory, and the date.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "spank/policy/model/site.hpp"

namespace spolicy {

Answer short_host_name();
// "rocky9", from the text of os-release.
std::optional<std::string> os_name(std::string_view os_release);
Answer host_os();
Answer current_directory();
Answer local_date();

}  // namespace spolicy
