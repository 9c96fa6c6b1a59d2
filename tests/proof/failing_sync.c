/* For LD_PRELOAD. While the file $FAIL_SYNC exists, the product's own sync of the log fails with EIO.
   That is the one on a read-only descriptor: SQLite's are open for writing. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int fdatasync(int fd) {
  if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY && access(getenv("FAIL_SYNC"), F_OK) == 0) {
    errno = EIO;
    return -1;
  }
  int (*real)(int) = dlsym(RTLD_NEXT, "fdatasync");
  return real(fd);
}
