// Tells, through inotify, whether a program on this host is still writing a file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spolicy {

class WriteEvents {
 public:
  // A name in a watched folder.
  struct Place {
    int folder;
    std::string name;
    friend bool operator==(const Place&, const Place&) = default;
  };
  enum class Kind : std::uint8_t { written, closed, renamed_to };
  struct Event {
    Place place;
    Kind kind;
  };

  WriteEvents();
  WriteEvents(const WriteEvents&) = delete;
  WriteEvents& operator=(const WriteEvents&) = delete;
  ~WriteEvents();

  // It watches the folder, since the file itself may be replaced. Nothing if it cannot.
  [[nodiscard]] std::optional<Place> watch(const std::string& path) const;
  // The events since the last call. Nothing if the kernel has dropped some.
  [[nodiscard]] std::optional<std::vector<Event>> take() const;

 private:
  int descriptor_;
};

}  // namespace spolicy
