// The Site of a client command: this process and its host, and then a snapshot or the controller.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "parser/model/environment.hpp"
#include "spank/host/client_cluster.hpp"
#include "spank/policy/model/site.hpp"

namespace spolicy {

struct LiveSiteSetup {
  Environment environment;
  // If set, the user's facts come from this user's entry instead of the process's real ids.
  std::optional<std::string> user;
  std::optional<Libslurm> libslurm;  // Without it, the controller is not asked.
  std::optional<SnapshotSetting> snapshot;
  // Whether can_run can do no more than warn. It then does not ask for the nodes of a large
  // cluster. It is called only where that is in question.
  std::function<bool()> only_warns;
};

Site live_site(LiveSiteSetup setup);

}  // namespace spolicy
