#include "spank/cli/common/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "spank/cli/common/arguments.hpp"
#include "spank/policy/model/referenced_file.hpp"

namespace spolicy {
namespace {

CannotRun unreadable_input(const std::string& name) {
  return CannotRun{fmt::format("cannot read {}: {}", name, std::strerror(errno))};
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw unreadable_input(name_);
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
  underflow();
  if (start().starts_with("\x1f\x8b"))
    throw CannotRun(name_ + " is compressed; pipe it through zcat, and name \"-\"");
  if (start().starts_with("\xff\xfe") || start().starts_with("\xfe\xff"))
    throw CannotRun(name_ + " is UTF-16; save it as UTF-8");
  if (start().starts_with(byte_order_mark)) gbump(byte_order_mark.size());
}

InputFile::~InputFile() { close(descriptor_); }

InputFile::int_type InputFile::underflow() {
  std::size_t filled = 0;
  while (filled < buffer_.size()) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(descriptor_, &buffer_[filled], buffer_.size() - filled));
    if (got < 0) throw unreadable_input(name_);
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  setg(buffer_.data(), buffer_.data(), buffer_.data() + filled);
  return filled > 0 ? traits_type::to_int_type(buffer_.front()) : traits_type::eof();
}

InputFile::Line InputFile::read_line(std::string& line) {
  constexpr std::size_t longest_line = std::size_t{1} << 20;
  line.clear();
  if (sgetc() == traits_type::eof()) return Line::end;
  for (bool has_ended = false; !has_ended && sgetc() != traits_type::eof();) {
    const std::string_view rest(gptr(), egptr());
    const std::string_view part = rest.substr(0, rest.find('\n'));
    has_ended = part.size() < rest.size();
    if (line.size() < longest_line) line.append(part);
    gbump(static_cast<int>(part.size()) + (has_ended ? 1 : 0));
  }
  if (line.size() >= longest_line) return Line::too_long;
  if (line.ends_with('\r')) line.pop_back();
  return Line::read;
}

}  // namespace spolicy
