#include "spank/host/system/script_file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "parser/model/limits.hpp"

namespace spolicy {
namespace {

class ScriptFiles : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string write(const std::string& name, const std::string& text) {
    const auto path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    return path;
  }

  std::string folder = testing::TempDir() + "script-XXXXXX";
};

TEST_F(ScriptFiles, AreSoughtUnderChdirAndThenAlongPath) {
  const Environment environment{{"PATH=/nowhere::" + folder + "/bin"}};
  const auto on_path = write("bin/job.sh", "");
  EXPECT_EQ(find_script({"job.sh", folder}, environment).path, on_path);
  const auto under_chdir = write("job.sh", "");
  EXPECT_EQ(find_script({"job.sh", folder}, environment).path, under_chdir);
  EXPECT_EQ(find_script({"./job.sh", folder}, environment).path, "./job.sh");
}

TEST_F(ScriptFiles, AreReadByteForByte) {
  const std::string text = std::string("#!\0\xff\r\n", 6) + std::string(100'000, 'x');
  EXPECT_EQ(std::get<std::string>(read_script_file({write("job.sh", text)}, {})), text);
}

TEST_F(ScriptFiles, APipeIsFoundWithoutBeingOpened) {
  ASSERT_EQ(mkfifo((folder + "/pipe").c_str(), 0600), 0);
  EXPECT_FALSE(find_script({folder + "/pipe"}, {}).regular);
  EXPECT_TRUE(find_script({write("job.sh", "")}, {}).regular);
}

TEST_F(ScriptFiles, StandardInputKeepsItsOffset) {
  const int saved = dup(STDIN_FILENO);
  const int file = open(write("job.sh", "skip#!/bin/sh").c_str(), O_RDONLY);
  lseek(file, 4, SEEK_SET);
  dup2(file, STDIN_FILENO);
  EXPECT_EQ(std::get<std::string>(read_script_file({}, {})), "#!/bin/sh");
  EXPECT_EQ(lseek(STDIN_FILENO, 0, SEEK_CUR), 4);
  dup2(saved, STDIN_FILENO);
  close(saved);
  close(file);
}

TEST_F(ScriptFiles, AMissingOneIsRefusedAndAHugeOneIsTooHard) {
  EXPECT_TRUE(std::holds_alternative<Refusal>(read_script_file({folder + "/none"}, {})));
  const auto path = write("job.sh", "#!/bin/sh");
  std::filesystem::resize_file(path, max_script_bytes + 1);
  EXPECT_TRUE(std::holds_alternative<TooHard>(read_script_file({path}, {})));
}

}  // namespace
}  // namespace spolicy
