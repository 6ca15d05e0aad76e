// A name service for glibc, which stands for a directory server. Preloaded, it comes after "files".
//
// It has the groups g70000 to g70299, and the user "nobody" is in the first 200. The file
// $DIRECTORY_STATE holds a state, and the gid of one more group that the user is in. Each look-up
// adds a line to $DIRECTORY_LOG.
#define _GNU_SOURCE
#include <errno.h>
#include <grp.h>
#include <nss.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { first_gid = 70000, usual_groups = 200, all_groups = 300 };

__attribute__((constructor)) static void install(void) {
  __nss_configure_lookup("group", "files directory");
}

struct State {
  char line[64];
  gid_t extra_gid;
};

static struct State read_state(void) {
  struct State state = {"", 0};
  FILE* file = fopen(getenv("DIRECTORY_STATE"), "re");
  if (file == NULL) return state;
  if (fgets(state.line, sizeof state.line, file) != NULL) {
    state.extra_gid = (gid_t)strtoul(state.line + strcspn(state.line, " "), NULL, 10);
  }
  (void)fclose(file);
  return state;
}

static int is(const char* state) {
  const struct State now = read_state();
  return strncmp(now.line, state, strlen(state)) == 0;
}

// The three ways in which real services report that their server is down.
static enum nss_status status(int* error) {
  if (is("silent")) return NSS_STATUS_NOTFOUND;
  if (is("busy")) return *error = EAGAIN, NSS_STATUS_TRYAGAIN;
  if (is("unavailable")) return *error = ENOENT, NSS_STATUS_UNAVAIL;
  return NSS_STATUS_SUCCESS;
}

static enum nss_status group_status(const char* call, int* error) {
  FILE* log = fopen(getenv("DIRECTORY_LOG"), "ae");
  if (log != NULL) {
    (void)fputs(call, log);
    (void)fclose(log);
  }
  while (is("hung")) usleep(5000);
  return status(error);
}

enum nss_status _nss_directory_getgrgid_r(gid_t gid, struct group* entry, char* buffer, size_t size,
                                          int* error) {
  static char* members[] = {"nobody", NULL};
  const enum nss_status result = group_status("group\n", error);
  if (result != NSS_STATUS_SUCCESS) return result;
  if (gid < first_gid || gid >= first_gid + all_groups) return NSS_STATUS_NOTFOUND;
  const int has_members = gid < first_gid + usual_groups || gid == read_state().extra_gid;
  (void)snprintf(buffer, size, "g%u", gid);
  *entry = (struct group){buffer, "x", gid, has_members ? members : members + 1};
  return NSS_STATUS_SUCCESS;
}

enum nss_status _nss_directory_getgrnam_r(const char* name, struct group* entry, char* buffer,
                                          size_t size, int* error) {
  const gid_t gid = name[0] == 'g' ? (gid_t)strtoul(name + 1, NULL, 10) : 0;
  return _nss_directory_getgrgid_r(gid, entry, buffer, size, error);
}

// NOLINTNEXTLINE(readability-non-const-parameter): glibc sets the types.
enum nss_status _nss_directory_initgroups_dyn(const char* user, gid_t primary, long* used,
                                              long* room, gid_t** gids, long limit, int* error) {
  (void)primary, (void)limit;
  if (strcmp(user, "nobody") != 0) return NSS_STATUS_NOTFOUND;
  const enum nss_status result = group_status("initgroups\n", error);
  if (result != NSS_STATUS_SUCCESS) return result;
  if (is("short")) return NSS_STATUS_UNAVAIL;
  gid_t* larger = realloc(*gids, (size_t)(*room + all_groups) * sizeof(gid_t));
  if (larger == NULL) return NSS_STATUS_UNAVAIL;
  *gids = larger;
  *room += all_groups;
  for (gid_t index = 0; index < usual_groups; ++index) larger[(*used)++] = first_gid + index;
  const gid_t extra_gid = read_state().extra_gid;
  if (extra_gid != 0) larger[(*used)++] = extra_gid;
  return NSS_STATUS_SUCCESS;
}
