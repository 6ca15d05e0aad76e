// job.gres is text, and job.gres.NAME is a count.
#include "tests/unit/policy/lua/lua_trial.hpp"

namespace spolicy {
namespace {

constexpr const char* ways_to_a_member = R"(
function of(j) return j.gres.fpga end
function named(j, name) return j.gres[name] end
function kept() local gres = job.gres return job.user ~= 'x' and gres.tmp ~= 9 and gres.fpga or nil end
function stored() local all = { it = job } return all.it['gres'].fpga end
)";
constexpr std::array counts_of_fpgas{"job.gres.fpga", "job.gres['fpga']",   "job['gres.fpga']",
                                     "of(job)",       "named(job, 'fpga')", "kept()",
                                     "stored()"};

bool is_not_the_text_of_gres(const Fact& fact) { return fact.name != "gres"; }

TEST(LuaMembers, AreThereUnderAnyVariable) {
  for (const bool knows_text : {true, false}) {
    for (const std::string count : counts_of_fpgas) {
      LuaTrial trial("(" + count + " or 0) <= 1", ways_to_a_member);
      if (!knows_text) trial.options.knows = is_not_the_text_of_gres;
      EXPECT_EQ(trial.outcome("--gres=fpga:4"), "false") << count;
      EXPECT_EQ(trial.outcome("--gres=tmp:4,fpga:2"), "false") << count;
      for (const char* within : {"--gres=fpga:1", "--gres=tmp:4", ""}) {
        EXPECT_EQ(trial.outcome(within), "true") << count << within;
      }
    }
  }
}

TEST(LuaMembers, AreThereWhereTheTextIsAbsent) {
  LuaTrial trial(
      "job.gres == nil and job.licenses.gpu == 0 and job.gres.gpu == 2 and "
      "job.submit_node.extra.gpu == nil and job.licenses.gpu == 0");
  EXPECT_EQ(trial.outcome("--gpus-per-node=2"), "true");
}

TEST(LuaMembers, LeaveTheTextAsItIs) {
  LuaTrial trial(
      "job.gres:find('fpga') and #job.gres == 6 and job.gres.fpga == 4 and "
      "job.licenses:upper() == 'A:3' and job.licenses.a == 3 and "
      "job.licenses.fpga == 0 and ('other').fpga == nil");
  EXPECT_EQ(trial.outcome("--gres=fpga:4 -L a:3"), "true");
}

TEST(LuaMembers, TextThatIsNotKnownDecidesNothing) {
  for (const std::string lua :
       {"job.gres == 'fpga:4'", "job.gres:find('fpga')", "#job.gres > 0 and job.gres.fpga",
        "job.gres.fpga and job.gres > 1"}) {
    LuaTrial trial(lua);
    trial.options.knows = is_not_the_text_of_gres;
    EXPECT_EQ(trial.outcome("--gres=fpga:4"), "true") << lua;
  }
}

}  // namespace
}  // namespace spolicy
