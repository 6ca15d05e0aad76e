// A function for Lua, which prints how many bytes its process has allocated and not freed.
#include <malloc.h>
#include <stdio.h>

int note_heap(void* lua_state) {
  (void)lua_state;
  const struct mallinfo2 heap = mallinfo2();
  (void)fprintf(stderr, "heap in use: %zu\n", heap.uordblks + heap.hblkhd);
  return 0;
}
