// The one way in which a file is written.
#include "support/error.h"
#include "support/files.h"
#include "support/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 // as in the kernel
};

// What a name leads to.
struct target {
    char path[PATH_MAX]; // past every symbolic link
    char folder[PATH_MAX];
    struct stat status;
    bool exists;
    bool is_stream; // a device, a FIFO or a file that is already open, none of which can be replaced
};

static bool is_same_node(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && is_same_node(&first, &second);
}

// Like the other static functions here, it leaves the cause of a failure in errno.
static bool find_target(const char *path, struct target *target)
{
    target->exists = stat(path, &target->status) == 0;
    if (!target->exists && (errno != ENOENT || !*path))
        return false;
    if (target->exists ? S_ISDIR(target->status.st_mode) : g_str_has_suffix(path, "/")) {
        errno = EISDIR;
        return false;
    }
    target->is_stream = target->exists && !S_ISREG(target->status.st_mode);
    g_strlcpy(target->path, path, PATH_MAX);
    for (int count = 0; count < MOST_LINKS; count++) {
        g_autofree char *folder = g_path_get_dirname(target->path);
        g_autofree char *link = g_file_read_link(target->path, NULL);
        g_strlcpy(target->folder, folder, PATH_MAX);
        struct statfs system; // /dev/stdout and /dev/fd/N lead to links in /proc that stand for descriptors
        target->is_stream |= link && statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        if (!link || target->is_stream)
            return (!target->exists || access(path, W_OK) == 0) &&
                   (target->is_stream || access(folder, W_OK | X_OK) == 0);
        g_autofree char *next = g_build_filename(g_path_is_absolute(link) ? "/" : folder, link, NULL);
        if (g_strlcpy(target->path, next, PATH_MAX) >= PATH_MAX)
            break;
    }
    errno = ELOOP;
    return false;
}

bool file_check_output(const char *path, const char *const *inputs, GError **error)
{
    for (; inputs && *inputs; inputs++)
        if (file_is_same(path, *inputs))
            return bad_input(error, "cannot write %s: it is also the input %s; choose another --out", path,
                             *inputs);
    struct target target;
    return find_target(path, &target) || bad_input(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool write_all(int descriptor, const char *contents, size_t size)
{
    while (size > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, contents, size));
        if (count < 0)
            return false;
        contents += count;
        size -= (size_t)count;
    }
    return true;
}

static bool close_after(int descriptor, bool succeeded)
{
    int cause = errno;
    if (close(descriptor) != 0 && succeeded)
        return false;
    errno = cause;
    return succeeded;
}

static bool write_stream(const struct target *target, const void *contents, size_t size)
{
    // Opened again, standard output would have two positions, and one text would overwrite the other.
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) == 0 && is_same_node(&output, &target->status))
        return fflush(stdout) == 0 && write_all(STDOUT_FILENO, contents, size);
    int append = S_ISREG(target->status.st_mode) ? O_APPEND : 0;
    int descriptor = open(target->path, O_WRONLY | O_NOCTTY | O_CLOEXEC | append);
    return descriptor >= 0 && close_after(descriptor, write_all(descriptor, contents, size));
}

// Only root may give a file away. What one group was allowed is never granted to another.
static void copy_permissions(int descriptor, const struct stat *old)
{
    bool has_group =
        fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(descriptor, old->st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

static bool replace_file(const struct target *target, const void *contents, size_t size)
{
    g_autofree char *draft = g_build_filename(target->folder, ".dispatchbench-XXXXXX", NULL);
    int descriptor = temporary_file(draft, target->exists ? 0600 : 0666);
    if (descriptor < 0)
        return false;
    if (target->exists)
        copy_permissions(descriptor, &target->status);
    bool written = write_all(descriptor, contents, size) && (!target->exists || fsync(descriptor) == 0);
    written = close_after(descriptor, written) && rename(draft, target->path) == 0;
    temporary_remove(draft);
    return written;
}

bool file_write(const char *path, const void *contents, size_t size, GError **error)
{
    struct target target;
    bool written = find_target(path, &target) && (target.is_stream ? write_stream(&target, contents, size)
                                                                   : replace_file(&target, contents, size));
    return written || failure(error, "cannot write %s: %s", path, g_strerror(errno));
}
