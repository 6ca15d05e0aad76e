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

void write_temporary_file(const std::string& path, std::string_view text) {
  if (std::ofstream(path) << text << std::flush) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace

TemporaryConf::ClosedPort::ClosedPort()
    : descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(descriptor, generic, size) != 0 || getsockname(descriptor, generic, &size) != 0) {
    const int error = errno;
    close(descriptor);
    throw std::system_error(error, std::generic_category(), "cannot reserve a port");
  }
  number = ntohs(address.sin_port);
}

TemporaryConf::ClosedPort::~ClosedPort() { close(descriptor); }

TemporaryConf::TemporaryFolder::TemporaryFolder()
    : path(fs::absolute(fs::temp_directory_path()) / "spolicy-doctor-XXXXXX") {
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + path);
  }
}

TemporaryConf::TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

TemporaryConf::TemporaryConf(const Installation& installation, const fs::path& plugin,
                             std::string_view policy) {
  std::string text = fmt::format(
      "ClusterName=spolicy-doctor\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={}\n"
      "MessageTimeout=1\n",
      port_.number);
  // Only those settings of the site's slurm.conf that a command needs to load its plugins.
  for (const char* key : {"plugindir", "authtype", "authinfo", "credtype"}) {
    const std::string value = installation.setting(key);
    if (!value.empty()) text += fmt::format("{}={}\n", key, value);
  }
  write_temporary_file(slurm_conf(), text);
  write_temporary_file(folder_.path + "/plugstack.conf",
                       fmt::format("required {} on_error=reject\n", plugin.string()));
  write_temporary_file(folder_.path + "/site-policy.toml", policy);
}

}  // namespace spolicy
