#include <gmock/gmock.h>

#include <map>

#include "parser/values/numbers.hpp"
#include "parser/values/text.hpp"
#include "spank/job_desc/decode.hpp"
#include "spank/policy/load/load.hpp"

namespace spolicy {
namespace {

// A job description from words such as "min_nodes=2".
class WrittenJobDesc final : public SlurmRecord {
 public:
  explicit WrittenJobDesc(std::string_view words) {
    for (const auto word : split(words, ' '))
      fields_.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  }

  [[nodiscard]] bool is_true(const char* field) const override { return fields_.contains(field); }

 private:
  [[nodiscard]] std::optional<std::string> text_named(const char* field) const override {
    return is_true(field) ? std::optional(fields_.at(field)) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> number_named(const char* field) const override {
    const auto number = leading_number(text_named(field).value_or("")).number;
    return number ? std::optional(static_cast<double>(*number)) : std::nullopt;
  }

  std::map<std::string, std::string> fields_;
};

DecodedJob decoded_from(std::string_view fields, Release release) {
  static const Policy policy = parse_policy(
      {{"policy.toml", "[[rule]]\nname = 'r'\nlimit.time.max = 60"}}, v24_11, {}, WithTests::no);
  static const ControllerVisibility visibility(policy);
  return decode_submission(WrittenJobDesc(fields), visibility, release);
}

struct DecodeCase {
  std::string_view fields;
  Release release;
  std::string_view options;  // Sorted.
};

void expect_decoded(std::initializer_list<DecodeCase> cases) {
  for (const auto& [fields, release, options] : cases) {
    const DecodedJob job = decoded_from("script=x " + std::string(fields), release);
    List shown;
    for (const GivenOption& given : job.candidates.at(0).submission.components.at(0).options)
      shown.push_back(given.text ? given.name + "=" + *given.text : given.name);
    std::ranges::sort(shown);
    EXPECT_EQ(join(shown, " "), options) << fields << " on " << to_text(release);
  }
}

TEST(DecodeSubmission, ReadsNumbersAndSlurmsMarksForNone) {
  expect_decoded({
      {"time_limit=90 min_mem_per_node=2048", v22_05, "mem=2048 time=90"},
      {"time_limit=4294967294 cpus_per_task=65534", v22_05, ""},
      {"time_limit=4294967295", v22_05, "time=UNLIMITED"},
      {"time_limit=0", v22_05, "time=UNLIMITED"},
      {"shared=0", v22_05, "exclusive"},
      {"shared=2", v22_05, "exclusive=user"},
      {"num_tasks=4294967295", v22_05, "ntasks=2147483647"},
  });
}

TEST(DecodeSubmission, DropsWhatACommandDerivesAndKeepsWhatTheApiAdds) {
  expect_decoded({
      {"min_nodes=2 max_nodes=4", v22_05, "nodes=2-4"},
      {"max_nodes=3", v22_05, "nodes=1-3"},
      {"min_nodes=3 req_nodes=c[1-3]", v22_05, "nodelist=c[1-3]"},
      {"min_nodes=1 req_nodes=c[1-3]", v22_05, "nodelist=c[1-3]"},
      {"min_nodes=1 req_nodes=c[1-3]", v24_11, "no-max-nodes nodelist=c[1-3] nodes=1"},
      {"req_nodes=c1,c1,c1", v22_05, "no-max-nodes nodelist=c1,c1,c1 nodes=3"},
      {"req_nodes=c1,c1,c1", v24_11, "nodelist=c1,c1,c1"},
      {"req_nodes=[x,y[1],c[1-3]", v24_11, "no-max-nodes nodelist=[x,y[1],c[1-3] nodes=3"},
      {"req_nodes=a/b,c[1-3]", v24_11, "no-max-nodes nodelist=a/b,c[1-3] nodes=4"},
      {"min_nodes=2 num_tasks=8 ntasks_per_node=4", v24_11, "ntasks-per-node=4 ntasks=8"},
      {"min_cpus=20", v22_05, "ntasks=20"},
      {"min_cpus=20 num_tasks=2", v22_05, "cpus-per-task=10 ntasks=2"},
      {"min_cpus=20 num_tasks=2", v24_11, "ntasks=2"},
  });
}

TEST(DecodeSubmission, ReadsTresListsAsSlurmctldDoes) {
  expect_decoded({
      {"tres_per_node=gres:gpu:2,gpu:9", v22_05, "gres=gpu:2"},
      {"tres_per_node=gres/gpu:2", v22_05, ""},
      {"tres_per_node=xgresgpu=2", v24_11, "gres=gpu=2"},
      {"tres_per_node=gres/gpu:4,gres:gpu:1", v24_11, "gres=gpu:4"},
      {"tres_per_job=gres/gpu,gres/fpga:4", v24_11, "gpus=1 tres-per-job=gres/fpga:4"},
      {"tres_per_task=cpu=2,gres/gpu=1,gres/gpu=1k", v24_11, "gpus-per-task=1024"},
      {"tres_per_task=license/a=2,gres/gpu:b:c=3", v24_11,
       "tres-per-task=gres/gpu:b:c=3,license/a=2"},
      {"mem_per_tres=gres/gpu:a100:900,gres/gpu:1,gres/gpu:0", v24_11, "mem-per-gpu=900"},
      {"cpus_per_tres=gres:fpga:8", v22_05, "cpus-per-tres=gres:fpga:8"},
  });
}

TEST(DecodeSubmission, GivesEachCommandThatMayHaveSentTheJob) {
  for (const auto& [fields, release, commands] : std::initializer_list<DecodeCase>{
           {"std_in=/dev/null het_job_offset=1", v22_05, "sbatch"},
           {"std_in=/dev/null", v22_05, "salloc"},
           {"argc=0", v22_05, "salloc"},
           {"argc=1", v22_05, "srun"},
           {"argc=1", v24_11, "srun salloc"},
           {"argc=1 name=interactive", v24_11, "salloc srun"},
           {"argc=1 ntasks_per_node=2", v24_11, "salloc"},
       }) {
    List shown;
    for (const Candidate& each : decoded_from(fields, release).candidates)
      shown.emplace_back(to_text(each.submission.command));
    EXPECT_EQ(join(shown, " "), commands) << fields;
  }
}

}  // namespace
}  // namespace spolicy
