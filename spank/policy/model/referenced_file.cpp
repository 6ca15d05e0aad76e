#include "spank/policy/model/referenced_file.hpp"

#include <fmt/core.h>

#include <utility>

#include "parser/values/text.hpp"

namespace spolicy {

std::string_view trim_list_entry(std::string_view entry) {
  constexpr std::string_view space = "\u00A0";
  entry = trim(entry);
  while (entry.starts_with(space)) entry = trim(entry.substr(space.size()));
  while (entry.ends_with(space)) entry = trim(entry.substr(0, entry.size() - space.size()));
  return entry;
}

ReferencedFile::ReferencedFile(std::string path, Location named_at, FileReader read, FileUse use)
    : path_(std::move(path)), named_at_(std::move(named_at)), read_(std::move(read)), use_(use) {}

FileContent::FileContent(const ReferencedFile& file, FileText text)
    : file_(file), text_(std::move(text)) {
  const auto* bytes = std::get_if<std::string>(&text_);
  if (bytes != nullptr && bytes->find('\0') != std::string::npos) {
    text_ = Failure{"it holds NUL bytes, as UTF-16 does; save it as UTF-8"};
  }
}

std::string_view FileContent::text() const {
  if (const auto* failure = std::get_if<Failure>(&text_)) {
    throw RuleFault({named_at(), fmt::format("cannot read {}: {}", path(), failure->reason)});
  }
  std::string_view whole = std::get<std::string>(text_);
  if (whole.starts_with(byte_order_mark)) whole.remove_prefix(byte_order_mark.size());
  return whole;
}

std::optional<std::size_t> FileContent::size() const {
  const auto* bytes = std::get_if<std::string>(&text_);
  return bytes != nullptr ? std::optional(bytes->size()) : std::nullopt;
}

}  // namespace spolicy
