// Stands in for posix_spawn on macOS, where its attributes and its file actions are each a pointer to a record.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { SETSIGDEF = 0x4, SETEXEC = 0x40 };
typedef struct { short flags; int disclaimed; uint32_t defaults; } Attributes;

int posix_spawnattr_init(Attributes **attributes) { return !(*attributes = calloc(1, sizeof **attributes)); }
int posix_spawnattr_setflags(Attributes **attributes, short flags) { (*attributes)->flags = flags; return 0; }
int posix_spawnattr_setsigdefault(Attributes **attributes, uint32_t *set) { (*attributes)->defaults = *set; return 0; }
int posix_spawnattr_setsigmask(Attributes **attributes, uint32_t *set) { return 0; }
int posix_spawn_file_actions_init(int **inherited) { return !(*inherited = calloc(1, sizeof **inherited)); }
int posix_spawn_file_actions_addinherit_np(int **inherited, int fd) { **inherited |= 1 << fd; return 0; }
#ifndef CANNOT_DISCLAIM
int responsibility_spawnattrs_setdisclaim(Attributes **attributes, int on) { (*attributes)->disclaimed = on; return 0; }
#endif

int posix_spawn(int *pid, const char *path, int **inherited, Attributes **attributes, char **argv, char **envp) {
  if (!((*attributes)->flags & SETEXEC)) return ENOTSUP;
  for (int fd = 0; fd < 3; fd++) fcntl(fd, F_SETFD, **inherited & 1 << fd ? 0 : FD_CLOEXEC);
  if ((*attributes)->flags & SETSIGDEF && (*attributes)->defaults & 1 << (SIGPIPE - 1)) signal(SIGPIPE, SIG_DFL);
  if ((*attributes)->disclaimed && write(2, "disclaimed\n", 11) < 0) return errno;
  execve(path, argv, envp);
  return errno;
}
