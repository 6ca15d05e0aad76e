// Generates submissions, with values that the commands send and values that only the API can.
#pragma once

#include <fmt/core.h>
#include <rapidcheck.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "parser/release.hpp"
#include "tests/unit/controller/sent_job.hpp"

namespace spolicy {

// Draws from one seed, which is far quicker than a generator for each field.
class Dice {
 public:
  Dice() : random_(*rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>())) {}
  bool one_in(std::uint64_t times) { return random_.next() % times == 0; }
  template <class Items>
  auto pick(const Items& items) {
    return std::data(items)[random_.next() % std::size(items)];
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return pick<std::initializer_list<Item>>(items);
  }

 private:
  rc::Random random_;
};

struct AnyJob {
  explicit AnyJob(Dice& dice) : release(dice.pick<Release>({{22, 5}, {24, 11}, {26, 5}})) {
    const auto number = [&]<class Field>(Field& field, const char* name, std::uint64_t rarity,
                                         std::initializer_list<std::type_identity_t<Field>> some) {
      if (!dice.one_in(rarity)) return;
      field = dice.pick(some);
      shown += fmt::format("{}={} ", name, field);
    };
    const auto text = [&](char*& field, const char* name, std::uint64_t rarity,
                          std::initializer_list<const char*> some) {
      if (!dice.one_in(rarity)) return;
      field = message_text(dice.pick(some));
      shown += fmt::format("{}='{}' ", name, field);
    };
    JobMessage& job = message;
    number(job.time_limit, "time", 2, {0, 5, 60, 61, 35'791'394, 71'582'790, INFINITE});
    number(job.min_nodes, "min_nodes", 2, {1, 1, 2, 2, 4, 0, 3'000'000'000, INFINITE});
    number(job.max_nodes, "max_nodes", 2, {1, 2, 4, 0, 3'000'000'000, INFINITE});
    number(job.num_tasks, "tasks", 2, {1, 2, 4, 8, 8, 0, 3'000'000'000, INFINITE});
    number(job.min_cpus, "min_cpus", 3, {0, 1, 4, 20, INFINITE});
    number(job.ntasks_per_node, "per_node", 4, {2, 4, 0, INFINITE16});
    number(job.ntasks_per_tres, "per_gpu", 12, {2, 0, INFINITE16});
    number(job.cpus_per_task, "per_task", 3, {1, 4, 0, INFINITE16});
    number(job.pn_min_cpus, "mincpus", 4, {1, 12, 0, INFINITE16});
    number(job.sockets_per_node, "sockets", 12, {2, 0, INFINITE16});
    number(job.cores_per_socket, "cores", 8, {4, 0});
    number(job.threads_per_core, "threads", 8, {1, 2});
    number(job.shared, "shared", 4, {0, 1, 2, 3, 4, 9, INFINITE16});
    number(job.overcommit, "overcommit", 6, {0, 1, 2});
    number(job.bitflags, "flags", 2, {JOB_NTASKS_SET});
    number(job.pn_min_memory, "mem", 2,
           {0, 4096, 4097, MEM_PER_CPU, MEM_PER_CPU | 2000, (1ULL << 53) + 1, INFINITE64});
    text(job.partition, "partition", 2, {"cpu", "gpu", "gpu", "cpu,gpu", "gpu,", "", "hidden"});
    text(job.reservation, "reservation", 6, {"course", "other", ""});
    text(job.qos, "qos", 2, {"low", "HIGH", "normal", ""});
    text(job.account, "account", 2, {"ab1234", "AB1234", "root", ""});
    text(job.name, "name", 2, {"train-7", "wrap", "interactive", "ab1234", ""});
    text(job.features, "features", 3, {"el9", "[a*2&el9]|b", ""});
    text(job.array_inx, "array", 5, {"0-9%2", "1,5", "9-1", ""});
    text(job.req_nodes, "nodelist", 4, {"c1", "c[1-2]", "c[1-4]", "./hosts", ""});
    text(job.cpus_per_tres, "cpus_per_gpu", 8,
         {"gres:gpu:4", "gres/gpu:4", "gres:gpu:0", "gres:gpu:8g"});
    text(job.mem_per_tres, "mem_per_gpu", 8, {"gres:gpu:9000", "gres/gpu=9000", "junk"});
    const std::initializer_list<const char*> lists{
        "gres:gpu",        "gres:gpu:2",      "gres:gpu:a100:2",
        "gres/gpu:4",      "gres/gpu:a100=1", "gres:gpu:a100:1,gres:gpu:v100:2,gres:gpu:a100:4",
        "gres:gpu:0",      "gres:gpu:",       "gres:fpga:2,gres:gpu:1,",
        "gres:gres:gpu:3", "GRES:gpu:2",      "cpu=4,license/matlab=1",
        "gpu:2",           ",gres:gpu:1k",    ""};
    text(job.tres_per_node, "gres", 2, lists);
    text(job.tres_per_job, "gpus", 5, lists);
    text(job.tres_per_socket, "per_socket", 10, lists);
    text(job.tres_per_task, "per_task", 5, lists);

    if (dice.one_in(3)) job.std_in = nullptr;
    fields = fmt::format("user_id = 0, work_dir = '/tmp/./a', alloc_node = 'login2', argc = {}, ",
                         dice.pick({0, 1}));
    for (const char* field :
         {"default_account = 'physics', default_qos = 'low', ", "comment = 'ab1234', ",
          "licenses = 'matlab:2', ", "priority = 0, ", "mail_type = 2, ",
          "spank_job_env = {'SITE_TIER=gold', 'SITE_URGENT=1'}, ",
          "environment = {SLURM_SITE_TIER = 'basic'}, "}) {
      if (dice.one_in(3)) fields += field;
    }
    shown += fmt::format("{} batch={} {}", fields, job.std_in != nullptr, to_text(release));
  }

  Release release;
  JobMessage message = bare_message();
  std::string fields;
  std::string shown;  // For a failure's report.
};

inline constexpr const char* options_of_any_job = R"(
  option.tier = { value = "TIER", help = "tier", default = "basic" }
  option.urgent = { help = "urgent" }
)";

}  // namespace spolicy
