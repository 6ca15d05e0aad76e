// Reads a policy file as it will be read once it is in place. It writes nothing.
#pragma once

#include <filesystem>
#include <string>

#include "spank/cli/check/check.hpp"

namespace spolicy {

std::filesystem::path absolute_without_slash(const std::filesystem::path& path);

// A policy is checked under another path, but messages must name the file to be edited.
void point_to_source(CheckResult& result, const std::string& checked, const std::string& source);

class PolicyAtDestination {
 public:
  // `target` may be a folder to put it in. Throws CannotRun.
  // `installed` is where the plugin reads its policy.
  PolicyAtDestination(std::filesystem::path source, std::filesystem::path target,
                      const std::filesystem::path& installed);
  // Adds the problems of the move to those of the policy.
  void finish(CheckResult& result) const;

  PolicyFile file;
  Policy policy;  // With the other files of the installed policy's folder, if it goes there.

 private:
  std::filesystem::path source_;
};

}  // namespace spolicy
