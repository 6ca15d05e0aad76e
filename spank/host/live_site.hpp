// The real Site of a client: this process, this host, and the controller through libslurm.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

struct LiveSiteSetup {
  Environment environment;
  // Answers for this user, from the user database, and not for the process's real ids.
  std::optional<std::string> user;
  // Where an initialised libslurm is, for dlsym. None: the controller's facts are absent.
  std::optional<void*> libslurm;
};

std::unique_ptr<Site> make_live_site(LiveSiteSetup setup);

}  // namespace spolicy
