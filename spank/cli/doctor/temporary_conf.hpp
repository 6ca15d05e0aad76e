// A temporary slurm.conf under which Slurm's commands load one plugin and reach no controller.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "spank/cli/common/installation.hpp"

namespace spolicy {

class TemporaryConf {
 public:
  // Throws std::system_error.
  TemporaryConf(const Installation& installation, const std::filesystem::path& plugin,
                std::string_view policy);

  [[nodiscard]] std::string slurm_conf() const { return folder_.path + "/slurm.conf"; }

 private:
  // A loopback port that is bound and never listened on, so it refuses every connection.
  struct ClosedPort {
    ClosedPort();
    ClosedPort(const ClosedPort&) = delete;
    ClosedPort& operator=(const ClosedPort&) = delete;
    ~ClosedPort();

    int descriptor;
    int number = 0;
  };

  struct TemporaryFolder {
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::string path;
  };

  ClosedPort port_;
  TemporaryFolder folder_;
};

}  // namespace spolicy
