#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "parser/script/pbs_bsub.hpp"
#include "parser/values/cursor.hpp"
#include "parser/values/numbers.hpp"

namespace spolicy {
namespace {

// sbatch does not split the list. It tries each key at every position, so "gpu_mem=8gb" sets --mem.
class PbsResources {
 public:
  PbsResources(const GivenOption& list, OptionStore& store)
      : cursor_{*list.text}, origin_(list.origin), store_(store) {}

  MaybeStop read() {
    while (!stop_ && !cursor_.done()) {
      if (!read_torque_resource() && !read_pbs_pro_resource()) cursor_.take(1);
    }
    if (has_select_ && has_ncpus_ && has_mpiprocs_) derive_cpus_per_task();
    if (gpus_ > 0)
      store_.extend({"gres", fmt::format("gpu:{}", gpus_), origin_}, OptionStore::End::back);
    return stop_;
  }

 private:
  void set(std::string_view name, std::string_view text) {
    if (!stop_) stop_ = store_.set({std::string(name), std::string(text), origin_});
  }

  bool skip_any(Keywords keys) {
    return std::ranges::any_of(keys, [this](auto key) { return cursor_.skip(key); });
  }

  std::string_view take_size() {
    auto size = cursor_.take_field(",");
    if (size.ends_with('b') || size.ends_with('B')) size.remove_suffix(1);
    return size;
  }

  bool read_torque_resource() {
    if (skip_any({"walltime=", "cput=", "pcput="})) {
      set("time", cursor_.take_field(","));
    } else if (cursor_.skip("mem=")) {
      set("mem", take_size());
    } else if (cursor_.skip("file=")) {
      set("tmp", take_size());
    } else if (cursor_.skip("nice=")) {
      set("nice", cursor_.take_field(","));
    } else if (cursor_.skip("nodes=")) {
      read_nodes(Cursor{cursor_.take_field(",")});
    } else if (cursor_.skip("proc=")) {
      store_.extend({"constraint", std::string(cursor_.take_field(",")), origin_},
                    OptionStore::End::front);
      cursor_.take_field(",");  // sbatch skips the resource after "proc=" as well.
    } else if (skip_any({"arch=", "host=", "opsys=", "other=", "pmem=", "pvmem=", "software=",
                         "vmem="})) {
      cursor_.take_field(",");
    } else {
      return false;
    }
    return true;
  }

  bool read_pbs_pro_resource() {
    if (cursor_.skip_keyword({"select="})) {
      has_select_ = true;
      set("nodes", cursor_.take_field(":"));
    } else if (cursor_.skip_keyword({"ncpus="})) {
      has_ncpus_ = true;
      set("mincpus", cursor_.take_field(":"));
    } else if (cursor_.skip_keyword({"mpiprocs="})) {
      has_mpiprocs_ = true;
      set("ntasks-per-node", cursor_.take_field(":"));
    } else if (cursor_.skip_keyword({"accelerator="})) {
      if (starts_with_keyword(cursor_.rest, {"true"})) gpus_ = std::max<Count>(gpus_, 1);
    } else if (cursor_.skip_keyword({"naccelerators="})) {
      gpus_ = parse_integer(cursor_.take_field(",")).value_or(0);
      if (gpus_ < 1)
        stop_ = Refusal{
            "naccelerators is not a positive number", Refusal::Kind::other, {{.origin = origin_}}};
    } else {
      return false;
    }
    return true;
  }

  static Count take_int(Cursor& parts) {
    return static_cast<std::int32_t>(leading_number(parts.take_field("+:")).number.value_or(0));
  }

  // "2:ppn=8:gpus=1" or "host1+host2". sbatch reads a node property as a host's name.
  void read_nodes(Cursor parts) {
    Count nodes = 0;
    Count tasks_per_node = 0;
    std::vector<std::string> hosts;
    while (!parts.done()) {
      if (parts.skip("gpus=")) {
        set("gpus-per-node", parts.take_field("+:"));
      } else if (parts.skip("ppn=")) {
        tasks_per_node += take_int(parts);
      } else if (parts.at_one_of(decimal_digits)) {
        nodes += take_int(parts);
      } else if (parts.at_one_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
        hosts.emplace_back(parts.take_field("+:"));
      } else {
        parts.take(1);
      }
    }
    if (nodes != 0) set("nodes", std::to_string(nodes));
    const auto tasks = static_cast<std::uint32_t>(tasks_per_node) *
                       static_cast<std::uint32_t>(std::max<Count>(nodes, 1));
    if (tasks_per_node != 0) set("ntasks", std::to_string(static_cast<std::int32_t>(tasks)));
    if (!hosts.empty()) set("nodelist", join(hosts, ","));
  }

  void derive_cpus_per_task() {
    const auto number = [this](std::string_view name) {
      return parse_integer(store_.current().text(name).value_or("")).value_or(1);
    };
    const Count cpus = number("mincpus");
    const Count tasks = number("ntasks-per-node");
    if (cpus > tasks) set("cpus-per-task", std::to_string(cpus / tasks));
  }

  Cursor cursor_;
  Origin origin_;
  OptionStore& store_;
  MaybeStop stop_;
  Count gpus_ = 0;
  bool has_select_ = false;
  bool has_ncpus_ = false;
  bool has_mpiprocs_ = false;
};

}  // namespace

MaybeStop set_pbs_resources(const GivenOption& list, OptionStore& store) {
  return PbsResources(list, store).read();
}

}  // namespace spolicy
