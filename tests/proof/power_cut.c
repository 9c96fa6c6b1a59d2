/* For LD_PRELOAD. It keeps in the folder $SHADOW what a power cut would leave: office.db and its log, each as of
   its last sync. Removing the log takes effect at once. Whoever reads $SHADOW must hold the flock of $SHADOW/lock.
   With NOSYNC=1 the product's own sync, the one on a read-only descriptor, does nothing: that is the control. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static char *in_shadow(char *path, const char *name) {
  snprintf(path, PATH_MAX, "%s%s", getenv("SHADOW"), name);
  return path;
}

static int lock_shadow(void) {
  char path[PATH_MAX];
  int lock = open(in_shadow(path, "/lock"), O_RDWR | O_CREAT, 0600);
  flock(lock, LOCK_EX);
  return lock;
}

static int keep(int fd) {
  char link[64], path[PATH_MAX] = {0}, copy_path[PATH_MAX], block[1 << 14];
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  const char *name = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
  if (!name || (strcmp(name, "/office.db") && strcmp(name, "/office.db-wal"))) return 0;
  if (getenv("NOSYNC") && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY) return 0;

  int lock = lock_shadow(), copy = open(in_shadow(copy_path, name), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  ssize_t size;
  for (off_t at = 0; (size = pread(fd, block, sizeof block, at)) > 0; at += size)
    if (write(copy, block, size) != size) abort();
  close(copy);
  close(lock);
  return 0;
}

int fdatasync(int fd) { return keep(fd); }

int fsync(int fd) { return keep(fd); }

int unlink(const char *path) {
  int (*real)(const char *) = dlsym(RTLD_NEXT, "unlink");
  const char *name = strrchr(path, '/');
  if (name && !strcmp(name, "/office.db-wal")) {
    char copy_path[PATH_MAX];
    int lock = lock_shadow();
    real(in_shadow(copy_path, name));
    close(lock);
  }
  return real(path);
}
