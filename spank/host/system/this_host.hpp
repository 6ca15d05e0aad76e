// This host's name and operating system, the working directory, and the date.
#pragma once

#include <ctime>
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
// "2030-01-31 14:20".
std::string local_time_text(std::time_t time);

}  // namespace spolicy
