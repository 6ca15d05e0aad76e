#include "spank/policy/facts/policy_cache.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "tests/unit/policy/trial.hpp"

namespace spolicy {
namespace {

constexpr const char* policy_with_every_cache = R"toml(
  site.lua = "s.lua"
  table.t = { key = "comment", columns = { most = "count" }, file = "t.csv" }
  [[rule]]
  name = "r"
  when.partition = "gpu"
  require.comment = { file = "list.txt" }
  require.--qos = { regex = "q[0-9]+" }
  limit.ntasks = { max = "{t.most}" }
  require.lua = "is_even(job.ntasks)"
)toml";

class SharedPolicy : public testing::Test {
 protected:
  bool accepts(const std::string& arguments, PolicyCache& cache) const {
    Trial own("");
    const Decision decision = decide(policy_, own.read("sbatch -q q1 --comment=a " + arguments),
                                     own.site, {.cache = &cache});
    return !refuses(decision, OnError::reject);
  }

  std::atomic<int> reads_ = 0;
  const Policy policy_ = parse_policy(
      {{"p.toml", policy_with_every_cache}}, trial_release,
      [this](const std::string& path) -> FileText {
        ++reads_;
        if (path == "s.lua") return "function is_even(n) return n % 2 == 0 end";
        return path == "t.csv" ? "comment,most\na,4\n" : "a\n";
      },
      WithTests::no);
};

TEST_F(SharedPolicy, ACacheReadsAFileOnceAndOnlyWhenAJobNeedsIt) {
  PolicyCache cache;
  reads_ = 0;
  EXPECT_TRUE(accepts("-p cpu -n 5", cache));
  EXPECT_EQ(reads_, 0);
  for (int job = 0; job < 3; ++job) EXPECT_TRUE(accepts("-p gpu -n 4", cache));
  EXPECT_EQ(reads_, 3);
}

TEST_F(SharedPolicy, ANewFileInOneCacheChangesNoOther) {
  PolicyCache one;
  PolicyCache other;
  EXPECT_FALSE(accepts("-p gpu -n 6", one));
  one.replace(*policy_.tables.at(0)->file, "comment,most\na,8\n");
  EXPECT_TRUE(accepts("-p gpu -n 6", one));
  EXPECT_FALSE(accepts("-p gpu -n 6", other));
}

TEST_F(SharedPolicy, ThreadsDecideUnderItSideBySide) {
  const auto count_accepted = [this] {
    PolicyCache cache;
    int accepted = 0;
    for (int job = 0; job < 120; ++job) {
      if (accepts("-p gpu -n " + std::to_string(job % 6 + 1), cache)) ++accepted;
    }
    return accepted;
  };
  auto other = std::async(std::launch::async, count_accepted);
  EXPECT_EQ(count_accepted(), 40);
  EXPECT_EQ(other.get(), 40);
}

}  // namespace
}  // namespace spolicy
