#include "spank/plugin/read/site_options.hpp"

#include <algorithm>
#include <utility>

#include "spank/plugin/command/slurm_options.hpp"

namespace spolicy {
namespace {

constexpr std::string_view site_prefix = "site-";

// Slurm copies the texts.
void register_option(spank_t spank, SiteOption option, int number, spank_opt_cb_f callback) {
  std::string name = std::string(site_prefix) + option.name;
  spank_option row{.name = name.data(),
                   .arginfo = option.value_name ? option.value_name->data() : nullptr,
                   .usage = option.help.data(),
                   .has_arg = option.value_name ? required_argument : no_argument,
                   .val = number,
                   .cb = callback};
  spank_option_register(spank, &row);
}

bool any_starts_with(std::span<char* const> words, std::string_view prefix) {
  return std::any_of(words.begin(), words.end(),
                     [prefix](std::string_view word) { return word.starts_with(prefix); });
}

}  // namespace

void SiteOptions::register_built_in(spank_t spank, spank_opt_cb_f callback) {
  callback_ = callback;
  register_option(spank, {"rules", "print this site's rules for jobs"}, rules, callback);
  register_option(spank, {"check", "show what this site's rules make of the job; submit nothing"},
                  check, callback);
}

void SiteOptions::add(spank_t spank, const SiteOption& option) {
  declared_.push_back(option);
  register_option(spank, option, static_cast<int>(first_declared + declared_.size() - 1),
                  callback_);
}

bool SiteOptions::add_guessed(spank_t spank, const TypedOptions& typed) {
  std::vector<std::string> known = {"site-rules", "site-check"};
  for (const SiteOption& option : declared_)
    known.push_back(std::string(site_prefix) + option.name);
  const auto guesses = guess_options(typed, site_prefix, known);
  for (const ExtraOption& guess : guesses) {
    SiteOption option{guess.name.substr(site_prefix.size()), "not checked"};
    if (guess.arity != Arity::none) option.value_name = "VALUE";
    add(spank, option);
  }
  return !guesses.empty();
}

void SiteOptions::record_given(int number, const char* text) {
  const SiteOption& option = declared_.at(static_cast<std::size_t>(number - first_declared));
  GivenOption given{.name = std::string(site_prefix) + option.name};
  if (text != nullptr) given.text = text;
  given_.set(std::move(given));
}

bool may_need_site_options(std::span<char* const> words) {
  return any_starts_with(words, "--site") || any_starts_with(words, "--hel") ||
         any_starts_with(words, "-h");
}

bool asks_for_rules(std::span<char* const> words) {
  if (!any_starts_with(words, "--site-r")) return false;
  const SlurmOptions slurm;
  bool asked = false;
  const int saved_opterr = std::exchange(opterr, 0);
  slurm.parse(words, [&asked](int /*code*/, const option* row, const char* /*text*/) {
    asked = asked || (row != nullptr && long_name(*row) == "site-rules");
  });
  opterr = saved_opterr;
  return asked;
}

}  // namespace spolicy
