#include "spank/host/system/watched_files.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <thread>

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

// A file that has just been written is looked at for every request, so these wait until it is not.
TEST(WatchedFiles, SeesEachWayToReplaceAFileThatHasSettled) {
  namespace fs = std::filesystem;
  const ScratchFolder scratch;
  const fs::path top = fs::path(scratch.write("top", "")).parent_path();
  const std::map<std::string, std::function<void(const fs::path&)>> edits{
      {"in place", [](auto& folder) { std::ofstream(folder / "old/file") << "new"; }},
      {"by a hard link", [](auto& folder) { std::ofstream(folder / "hard") << "new"; }},
      {"the file", [](auto& folder) { fs::rename(folder / "new/file", folder / "old/file"); }},
      {"the link", [](auto& folder) { fs::rename(folder / "next", folder / "current"); }},
      {"the folder", [](auto& folder) {
         fs::rename(folder / "old", folder / "older");
         fs::rename(folder / "new", folder / "old");
       }}};
  for (const auto& [name, edit] : edits) {
    for (const char* version : {"old", "new"}) {
      fs::create_directories(top / name / version);
      std::ofstream(top / name / version / "file") << version;
    }
    fs::create_hard_link(top / name / "old/file", top / name / "hard");
    fs::create_directory_symlink("old", top / name / "current");
    fs::create_directory_symlink("new", top / name / "next");
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  for (const auto& [name, edit] : edits) {
    const std::string path = top / name / "current/file";
    WatchedFiles files;
    List log;
    files.text(path, FileKind::settings);
    EXPECT_THAT(files.refresh(log), IsEmpty());
    edit(top / name);
    EXPECT_THAT(files.refresh(log), ElementsAre(path)) << name;
  }
}

}  // namespace
}  // namespace spolicy
