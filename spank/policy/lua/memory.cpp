#include "spank/policy/lua/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

namespace spolicy {
namespace {

constexpr std::size_t most_lua_bytes = most_lua_mebibytes << 20U;

std::size_t rounded_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

// There are few sizes, so that a freed block is soon used again.
std::size_t size_in_arena(std::size_t size) {
  constexpr std::size_t largest_small = 256;
  return size > largest_small ? std::bit_ceil(size) : rounded_up(size, alignof(std::max_align_t));
}

// Replaces the pages with a private mapping of a copy of them.
bool map_copy_on_write(std::span<std::byte> pages) {
  // Writing past `ulimit -f` would kill the process, even for a file in memory.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < pages.size()) return false;
  const int file = memfd_create("site-policy-lua", MFD_CLOEXEC);
  if (file < 0) return false;
  const bool mapped = write(file, pages.data(), pages.size()) == std::ssize(pages) &&
                      mmap(pages.data(), pages.size(), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
  close(file);
  return mapped;
}

}  // namespace

void* LuaMemory::resize(void* block, std::size_t old_size, std::size_t new_size) {
  const std::size_t others = in_use_ - old_size;
  if (new_size > most_lua_bytes - others) return nullptr;
  void* resized = nullptr;
  if (new_size == 0) {
    release(block, old_size);
  } else if (block != nullptr && !is_in_arena(block)) {
    resized = resize_on_heap(block, new_size);
  } else {
    resized = allocate_in_arena(new_size);
    if (resized == nullptr) resized = resize_on_heap(nullptr, new_size);
    if (resized != nullptr && block != nullptr) {
      std::memcpy(resized, block, std::min(old_size, new_size));
      release(block, old_size);
    }
  }
  if (resized != nullptr || new_size == 0) in_use_ = others + new_size;
  return resized;
}

bool LuaMemory::is_in_arena(const void* block) const {
  const std::less<const void*> before;  // NOLINT(modernize-use-transparent-functors)
  return !before(block, arena_.data()) && before(block, arena_.data() + arena_.size());
}

void* LuaMemory::allocate_in_arena(std::size_t size) {
  if (!arena_is_open_) return nullptr;
  size = size_in_arena(size);
  if (void*& freed = free_in_arena_[size]; freed != nullptr) {
    return std::exchange(freed, *static_cast<void**>(freed));
  }
  if (size > arena_.size() - arena_used_) return nullptr;
  return &arena_[std::exchange(arena_used_, arena_used_ + size)];
}

void* LuaMemory::resize_on_heap(void* block, std::size_t size) {
  HeapLink* old_link = block != nullptr ? static_cast<HeapLink*>(block) - 1 : nullptr;
  auto* link = static_cast<HeapLink*>(std::realloc(old_link, sizeof(HeapLink) + size));
  if (link == nullptr) return nullptr;
  if (block == nullptr) *link = {&heap_, heap_.next};
  link->previous->next = link;
  link->next->previous = link;
  return link + 1;
}

void LuaMemory::release(void* block, std::size_t size) {
  if (block == nullptr) return;
  if (!is_in_arena(block)) {
    HeapLink* link = static_cast<HeapLink*>(block) - 1;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    std::free(link);
  } else if (arena_is_open_) {
    *static_cast<void**>(block) = std::exchange(free_in_arena_[size_in_arena(size)], block);
  }
}

void LuaMemory::free_heap() {
  for (HeapLink* link = heap_.next; link != &heap_;) std::free(std::exchange(link, link->next));
  heap_ = {&heap_, &heap_};
}

void LuaMemory::clear() {
  free_heap();
  if (!arena_.empty()) munmap(arena_.data(), arena_.size());
  arena_ = {};
  arena_is_open_ = false;
  arena_used_ = 0;
  free_in_arena_.clear();
  in_use_ = 0;
  in_use_at_snapshot_.reset();
}

void LuaMemory::open_arena() {
  // A freed block serves only its own size, so the arena is larger than the limit. Its untouched
  // pages cost nothing.
  constexpr std::size_t size = 8 * most_lua_bytes;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  arena_is_open_ = start != MAP_FAILED;
  if (arena_is_open_) arena_ = {static_cast<std::byte*>(start), size};
}

void LuaMemory::take_snapshot() {
  if (!std::exchange(arena_is_open_, false)) return;
  const std::size_t size = rounded_up(arena_used_, static_cast<std::size_t>(getpagesize()));
  munmap(arena_.data() + size, arena_.size() - size);
  arena_ = arena_.first(size);
  const bool all_in_arena = heap_.next == &heap_;
  if (all_in_arena && map_copy_on_write(arena_)) in_use_at_snapshot_ = in_use_;
}

bool LuaMemory::restore() {
  if (!in_use_at_snapshot_ || madvise(arena_.data(), arena_.size(), MADV_DONTNEED) != 0) {
    return false;
  }
  free_heap();
  in_use_ = *in_use_at_snapshot_;
  return true;
}

}  // namespace spolicy
