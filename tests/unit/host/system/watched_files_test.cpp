#include "spank/host/system/watched_files.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "tests/unit/scratch_folder.hpp"

namespace spolicy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class WatchedList : public testing::Test {
 protected:
  void SetUp() override { files_.text(path_, FileKind::list); }

  std::string in_force() {
    files_.refresh(log_);
    return std::get<std::string>(files_.text(path_, FileKind::list));
  }

  void let_pass(std::chrono::seconds time) const {
    std::filesystem::last_write_time(path_, std::filesystem::last_write_time(path_) - time);
    // Setting the time counts as a write, which only a close ends.
    std::ofstream(path_, std::ios::app).close();
  }

  ScratchFolder folder_;
  std::string path_ = folder_.write("users.txt", "ada\nbob\n");
  WatchedFiles files_;
  List log_;
};

TEST_F(WatchedList, KeepsItsContentsUntilTheWriterClosesIt) {
  std::ofstream writer(path_);
  EXPECT_EQ(in_force(), "ada\nbob\n");
  writer << "a much longer name\n" << std::flush;
  EXPECT_EQ(in_force(), "ada\nbob\n");
  writer.close();
  EXPECT_EQ(in_force(), "a much longer name\n");
  EXPECT_THAT(log_, ElementsAre(HasSubstr("users.txt is empty")));
}

TEST_F(WatchedList, KeepsItsContentsWhileItIsAppendedLineByLine) {
  folder_.write("users.txt", "");
  std::ofstream(path_, std::ios::app) << "ada\n";
  EXPECT_EQ(in_force(), "ada\nbob\n");
  let_pass(changing_file_settles);
  EXPECT_EQ(in_force(), "ada\n");
}

TEST_F(WatchedList, TakesEffectIfItStaysEmpty) {
  folder_.write("users.txt", "");
  let_pass(changing_file_settles);
  EXPECT_EQ(in_force(), "ada\nbob\n");
  let_pass(empty_file_settles);
  EXPECT_EQ(in_force(), "");
  EXPECT_THAT(log_, ElementsAre(HasSubstr("is empty"), HasSubstr("has stayed empty")));
}

TEST_F(WatchedList, TakesAFinishedEditOrARenameAtOnce) {
  folder_.write("users.txt", "ada\n");
  EXPECT_EQ(in_force(), "ada\n");
  std::filesystem::rename(folder_.write("new", ""), path_);
  EXPECT_EQ(in_force(), "");
  EXPECT_THAT(log_, IsEmpty());
}

TEST_F(WatchedList, KeepsItsContentsWhenItIsRemovedAndWrittenAnew) {
  std::filesystem::remove(path_);
  std::ofstream writer(path_);
  EXPECT_EQ(in_force(), "ada\nbob\n");
  writer << "bob\n" << std::flush;
  EXPECT_EQ(in_force(), "ada\nbob\n");
}

TEST_F(WatchedList, HasNotChangedIfItsTextIsTheSame) {
  std::filesystem::rename(folder_.write("new", "ada\nbob\n"), path_);
  EXPECT_THAT(files_.refresh(log_), IsEmpty());
  folder_.write("users.txt", "ada\nbob\ncy\n");
  EXPECT_THAT(files_.refresh(log_), ElementsAre(path_));
  EXPECT_THAT(files_.refresh(log_), IsEmpty());
}

}  // namespace
}  // namespace spolicy
