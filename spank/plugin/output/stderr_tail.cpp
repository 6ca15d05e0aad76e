#include "spank/plugin/output/stderr_tail.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string_view>

#include "spank/plugin/command/memory_file.hpp"

namespace spolicy {
namespace {

// A ring buffer. The stream's own lock guards it.
struct Tail {
  std::array<char, 2048> bytes;
  std::size_t written;
};

Tail& kept_tail() {
  static Tail tail{};
  return tail;
}

ssize_t write_and_keep(void* /*cookie*/, const char* data, std::size_t size) {
  Tail& tail = kept_tail();
  for (const char byte : std::string_view(data, size)) {
    tail.bytes[tail.written++ % tail.bytes.size()] = byte;
  }
  return write_all(STDERR_FILENO, {data, size}) ? static_cast<ssize_t>(size) : 0;
}

}  // namespace

bool start_keeping_stderr_tail() noexcept {
  std::FILE* stream = fopencookie(nullptr, "w", {.write = write_and_keep});
  if (stream == nullptr) return false;
  // Slurm polls a stream's descriptor before each message, and prints nothing to one without any.
  stream->_fileno = STDERR_FILENO;
  if (fileno(stream) != STDERR_FILENO || std::setvbuf(stream, nullptr, _IONBF, 0) != 0) {
    static_cast<void>(std::fclose(stream));
    return false;
  }
  static_cast<void>(std::fflush(stderr));
  stderr = stream;
  return true;
}

std::string stderr_tail() {
  flockfile(stderr);
  Tail tail = kept_tail();
  funlockfile(stderr);
  const std::size_t size = tail.bytes.size();
  if (tail.written > size) {
    std::rotate(tail.bytes.begin(), &tail.bytes[tail.written % size], tail.bytes.end());
  }
  return {tail.bytes.data(), std::min(tail.written, size)};
}

}  // namespace spolicy
