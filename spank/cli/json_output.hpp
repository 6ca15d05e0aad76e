// What --json prints: one object and a newline. Keys are only ever added.
#pragma once

#include <string>

namespace spolicy {

struct CheckResult;
struct Diagnosis;
struct InstallResult;
struct LineCounts;
struct ReplayResult;
struct Tally;

std::string to_json(const CheckResult& result);
std::string to_json(const InstallResult& result);
std::string to_json(const Diagnosis& diagnosis);
std::string to_json(const Tally& tally, const LineCounts& lines);
std::string to_json(const ReplayResult& result, const LineCounts& lines);

}  // namespace spolicy
