#include "spank/cli/common/named_snapshot.hpp"

#include <ctime>

#include "spank/host/slurm/cluster_answers.hpp"

namespace spolicy {

NamedSnapshot::NamedSnapshot(const std::string& path)
    : file_(path), cluster_(file_, std::time(nullptr)) {
  file_.verify();
}

Answer NamedSnapshot::ask(Question question, std::string_view key) {
  return ask_cluster(cluster_, question, key);
}

std::unique_ptr<NamedSnapshot> use_named_snapshot(const Arguments& arguments, Policy& policy) {
  const auto path = arguments.value("snapshot");
  if (!path) return nullptr;
  policy.settings.snapshot_path = path;
  policy.settings.snapshot_max_age = Minutes::everything();
  return std::make_unique<NamedSnapshot>(*path);
}

}  // namespace spolicy
