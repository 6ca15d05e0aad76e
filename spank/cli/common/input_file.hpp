// A file or standard input, whose start can be looked at before it is read.
#pragma once

#include <cstdint>
#include <optional>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

namespace spolicy {

// It throws CannotRun, also for a file that is compressed or in UTF-16.
class InputFile final : public std::streambuf {
 public:
  // "-" is standard input.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<std::uintmax_t> size() const { return size_; }
  // Its first 64 KiB, without a byte order mark. Call it before any other reading.
  [[nodiscard]] std::string_view start() const { return {gptr(), egptr()}; }

  enum class Line : std::uint8_t { read, too_long, end };
  // Without the line's end. A line of more than 1 MiB is skipped.
  Line read_line(std::string& line);

 protected:
  int_type underflow() override;

 private:
  std::string name_;
  int descriptor_;
  std::optional<std::uintmax_t> size_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16);
};

}  // namespace spolicy
