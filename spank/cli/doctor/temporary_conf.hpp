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
                std::string_view policy, std::string_view arguments = "on_error=reject");
  TemporaryConf(const TemporaryConf&) = delete;
  TemporaryConf& operator=(const TemporaryConf&) = delete;
  ~TemporaryConf();

  [[nodiscard]] std::string slurm_conf() const { return folder_ + "/slurm.conf"; }

 private:
  // The other constructor delegates to this one, so that the destructor runs if it throws.
  TemporaryConf() = default;

  int socket_ = -1;  // It is bound and never listened on, so its port refuses every connection.
  std::string folder_;
};

}  // namespace spolicy
