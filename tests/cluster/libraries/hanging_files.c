// Preloaded, it stands for a file server that hangs. The file $HANGING_FILES holds "all" or "open",
// a blank, and a part of a path. For as long as it does, the calls on such paths do not return.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static bool hangs(const char* path, bool is_open) {
  const char* control = getenv("HANGING_FILES");
  const int file = control ? (int)syscall(SYS_openat, AT_FDCWD, control, O_RDONLY) : -1;
  if (file < 0) return false;
  char text[256] = "";
  const ssize_t size = read(file, text, sizeof text - 1);
  syscall(SYS_close, file);
  const char* part = size > 0 ? strchr(text, ' ') : NULL;
  return part && (is_open || text[0] == 'a') && strstr(path, part + 1);
}

static void wait_for(const char* path, bool is_open) {
  const int before = errno;
  while (hangs(path, is_open)) usleep(10000);
  errno = before;
}

int stat(const char* path, struct stat* status) {
  wait_for(path, false);
  return fstatat(AT_FDCWD, path, status, 0);
}

int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  wait_for(path, true);
  return openat(AT_FDCWD, path, flags, mode);
}

DIR* opendir(const char* path) {
  wait_for(path, true);
  return REAL(opendir)(path);
}

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  char link[32];
  char path[512] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0) wait_for(path, false);
  return REAL(pread)(file, bytes, size, offset);
}
