// The manual names all that the tables in the code hold. project/test_manual.py runs its examples.
#include <gtest/gtest.h>

#include "parser/lints/lints.hpp"
#include "spank/cli/commands.hpp"
#include "spank/cli/common/installation.hpp"
#include "spank/policy/facts/fact_table.hpp"
#include "spank/policy/load/keys.hpp"
#include "spank/policy/model/fact.hpp"

namespace spolicy {
namespace {

std::string manual_page(const std::string& name) {
  return file_text(std::string(MANUAL_DIR) + "/" + name + ".md").value();
}

// From the heading to the next one of its level or above.
std::string manual_section(const std::string& page, const std::string& heading) {
  const auto start = page.find("\n" + heading + "\n");
  if (start == std::string::npos) return {};
  const std::string level = heading.substr(0, heading.find(' ') + 1);
  const auto end = std::min(page.find("\n## ", start + 1), page.find("\n" + level, start + 1));
  return page.substr(start, end - start);
}

// As code, alone or at the start of a longer spelling: `set.--OPTION`, `--top N`, `[[rule]]`.
bool shows(const std::string& text, std::string_view name) {
  for (const char* before : {"`", "`[", "`[[", "{ ", ", ", "\n"}) {
    for (const char* after : {"`", ".", " ", "]"}) {
      const bool in_table = before[0] != '`';
      const char* end = in_table ? " =" : name.ends_with('.') ? "" : after;
      if (text.find(before + std::string(name) + end) != std::string::npos) return true;
    }
  }
  return false;
}

TEST(Manual, HasEveryFactAndLint) {
  const std::string page = manual_page("site-policy.toml.5");
  const std::string facts = manual_section(page, "## FACTS");
  for (const auto& row : all_facts()) EXPECT_TRUE(shows(facts, row.name)) << row.name;
  for (const auto& lint : all_lints()) EXPECT_TRUE(shows(page, lint.name)) << lint.name;
  EXPECT_FALSE(shows(facts, "gpu"));
}

TEST(Manual, HasEveryKey) {
  const std::string page = manual_page("site-policy.toml.5");
  using Keys = std::span<const std::string_view>;
  for (const Keys table : {Keys(keys::top), Keys(keys::site), Keys(keys::option), Keys(keys::rule),
                           Keys(keys::matcher), Keys(keys::test)}) {
    for (const auto key : table) EXPECT_TRUE(shows(page, key)) << key;
  }
}

TEST(Manual, HasEveryCommandWithItsFlags) {
  const std::string page = manual_page("spolicy.1");
  for (const auto& command : all_subcommands()) {
    const std::string section = manual_section(page, "### " + command.name);
    EXPECT_FALSE(section.empty()) << command.name;
    for (const auto& flag : command.flags) {
      EXPECT_TRUE(shows(flag.name == "json" ? page : section, "--" + flag.name))
          << command.name << " --" << flag.name;
    }
  }
}

}  // namespace
}  // namespace spolicy
