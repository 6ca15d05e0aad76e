// The Site of a client command. It answers from this process, this host, and libslurm.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

struct LiveSiteSetup {
  Environment environment;
  // If set, the user's facts come from this user's entry instead of the process's real ids.
  std::optional<std::string> user;
  // The dlsym handle of an initialised libslurm. Without one, the controller's facts are unknown.
  std::optional<void*> libslurm;
};

std::unique_ptr<Site> make_live_site(LiveSiteSetup setup);

}  // namespace spolicy
