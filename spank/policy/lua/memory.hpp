// All the memory of one Lua state, which can be put back to a snapshot after each job.
//
// What is allocated before the snapshot lies in one arena. The snapshot turns the arena into a
// private mapping of a file in memory, so the kernel copies a page when a job first writes to it,
// and restoring drops those copies. What a job allocates comes from malloc, and restoring frees it.
// So a job pays for the pages that it touches, however large the state is.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>

namespace spolicy {

inline constexpr std::size_t most_lua_mebibytes = 32;

class LuaMemory {
 public:
  LuaMemory() = default;
  LuaMemory(const LuaMemory&) = delete;
  LuaMemory& operator=(const LuaMemory&) = delete;
  ~LuaMemory() { clear(); }

  // Works as a lua_Alloc does. `old_size` is 0 for a new block.
  void* resize(void* block, std::size_t old_size, std::size_t new_size);
  // Frees everything. A policy's Lua has no finalizers, so this does all that lua_close would.
  void clear();

  // Call it before the first allocation, if there is to be a snapshot.
  void open_arena();
  // Does nothing if the system refuses.
  void take_snapshot();
  // False if there is no snapshot.
  bool restore();

 private:
  // It stands before each block that comes from malloc.
  struct alignas(std::max_align_t) HeapLink {
    HeapLink* previous;
    HeapLink* next;
  };

  [[nodiscard]] bool is_in_arena(const void* block) const;
  void* allocate_in_arena(std::size_t size);
  void* resize_on_heap(void* block, std::size_t size);
  void release(void* block, std::size_t size);
  void free_heap();

  std::size_t in_use_ = 0;
  HeapLink heap_{&heap_, &heap_};
  std::span<std::byte> arena_;
  bool arena_is_open_ = false;
  std::size_t arena_used_ = 0;
  // By size. Each free block starts with the address of the next.
  std::map<std::size_t, void*> free_in_arena_;
  std::optional<std::size_t> in_use_at_snapshot_;
};

}  // namespace spolicy
