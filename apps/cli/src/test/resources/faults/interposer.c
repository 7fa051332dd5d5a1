/*
 * Preloaded into a server by the fault suite; see Interposer.java. It holds up the C library's calls on the files of one
 * directory, and shifts the wall clock, as a control file says.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

struct control {
    int64_t disk_hangs;
    int64_t clock_offset_seconds;
};

static const struct control no_faults;
static const volatile struct control *control = &no_faults;
static const char *directory;

/* Declares `next`, the C library's function of that name. */
#define NEXT(name) \
    static __typeof__(name) *next; \
    if (!next) next = dlsym(RTLD_NEXT, #name)

__attribute__((constructor)) static void map_control(void) {
    directory = getenv("INTERPOSER_DIRECTORY");
    int fd = open(getenv("INTERPOSER_CONTROL"), O_RDONLY);
    void *mapped = mmap(NULL, sizeof(struct control), PROT_READ, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED) abort();
    close(fd);
    control = mapped;
}

static void await_path(const char *path) {
    while (control->disk_hangs && strncmp(path, directory, strlen(directory)) == 0) usleep(5000);
}

static void await_descriptor(int fd) {
    if (control->disk_hangs) {
        char link[32], path[PATH_MAX] = {0};
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof path - 1) > 0) await_path(path);
    }
}

#define ON_DESCRIPTOR(type, name, parameters, arguments) \
    type name parameters { NEXT(name); await_descriptor(fd); return next arguments; }
#define ON_PATH(name, parameters, arguments) \
    int name parameters { NEXT(name); await_path(path); return next arguments; }

ON_DESCRIPTOR(ssize_t, read, (int fd, void *to, size_t count), (fd, to, count))
ON_DESCRIPTOR(ssize_t, pread64, (int fd, void *to, size_t count, off64_t at), (fd, to, count, at))
ON_DESCRIPTOR(ssize_t, write, (int fd, const void *from, size_t count), (fd, from, count))
ON_DESCRIPTOR(ssize_t, writev, (int fd, const struct iovec *from, int count), (fd, from, count))
ON_DESCRIPTOR(ssize_t, pwrite64, (int fd, const void *from, size_t count, off64_t at), (fd, from, count, at))
ON_DESCRIPTOR(int, ftruncate64, (int fd, off64_t size), (fd, size))
ON_DESCRIPTOR(int, fsync, (int fd), (fd))
ON_DESCRIPTOR(int, fdatasync, (int fd), (fd))
ON_PATH(rename, (const char *path, const char *to), (path, to))
ON_PATH(unlink, (const char *path), (path))

int open64(const char *path, int flags, ...) {
    NEXT(open64);
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    await_path(path);
    return next(path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    NEXT(clock_gettime);
    int result = next(clock, now);
    if (result == 0 && clock == CLOCK_REALTIME) now->tv_sec += control->clock_offset_seconds;
    return result;
}
