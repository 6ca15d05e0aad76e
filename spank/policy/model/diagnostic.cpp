#include "spank/policy/model/diagnostic.hpp"

#include <fmt/core.h>

namespace spolicy {

std::string to_text(const Diagnostic& diagnostic) {
  const Location& where = diagnostic.where;
  std::string text;
  if (where.file) {
    text = where.file->path;
    if (where.line > 0) text += fmt::format(":{}:{}", where.line, where.column);
    text += ": ";
  }
  text += diagnostic.message;
  if (!diagnostic.rule.empty()) text += fmt::format(" [{}]", diagnostic.rule);
  if (!diagnostic.hint.empty()) text += fmt::format(" ({})", diagnostic.hint);
  return text;
}

}  // namespace spolicy
