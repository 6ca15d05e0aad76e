#include "spank/cli/doctor/temporary_conf.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace spolicy {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno(const std::string& problem) {
  throw std::system_error(errno, std::generic_category(), problem);
}

void write_temporary_file(const std::string& path, std::string_view text) {
  if (!(std::ofstream(path) << text << std::flush)) throw_errno("cannot write " + path);
}

}  // namespace

TemporaryConf::~TemporaryConf() {
  close(socket_);
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

TemporaryConf::TemporaryConf(const Installation& installation, const fs::path& plugin,
                             std::string_view policy, std::string_view arguments)
    : TemporaryConf() {
  socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0)
    throw_errno("cannot reserve a port");
  std::string folder = fs::absolute(fs::temp_directory_path()) / "spolicy-doctor-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw_errno("cannot create " + folder);
  folder_ = folder;

  std::string text = fmt::format(
      "ClusterName=spolicy-doctor\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={}\n"
      "MessageTimeout=1\n",
      ntohs(address.sin_port));
  // Only those settings of the site's slurm.conf that a command needs to load its plugins.
  for (const char* key : {"plugindir", "authtype", "authinfo", "credtype"}) {
    const std::string value = installation.setting(key);
    if (!value.empty()) text += fmt::format("{}={}\n", key, value);
  }
  write_temporary_file(slurm_conf(), text);
  write_temporary_file(folder_ + "/plugstack.conf",
                       fmt::format("required {} {}\n", plugin.string(), arguments));
  write_temporary_file(folder_ + "/site-policy.toml", policy);
}

}  // namespace spolicy
