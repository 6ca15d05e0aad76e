// The fuzz targets, and what they share. Besides crashes, each looks for broken promises.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <string>
#include <string_view>
#include <vector>

#include "parser/read.hpp"
#include "spank/policy/model/policy.hpp"

namespace spolicy::fuzz {

// The provider takes numbers from the end of the input, so the rest stays plain text.
using Input = FuzzedDataProvider;

void words(Input& input);
void directives(Input& input);
void values(Input& input);
void constraints(Input& input);
void policy(Input& input);
void audit(Input& input);

// Aborts, which libFuzzer reports with the input.
void expect(bool holds, std::string_view promise);

Release any_release(Input& input);
Command any_command(Input& input);
// The rest of the input, cut at each NUL.
std::vector<std::string> remaining_words(Input& input);

ParseResult read_with_script(const Invocation& invocation, const std::string& script);
Policy policy_of(std::string text, Release release);
// Decides, words the decision in every way, and records it.
void judge(const Policy& policy, const Submission& submission);
void expect_printable(std::string_view text);

}  // namespace spolicy::fuzz
