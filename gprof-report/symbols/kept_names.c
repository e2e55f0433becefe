/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads and replaces the files of kept names. */
#include "symbols/kept_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "support/file.h"
#include "support/memory.h"

enum { CHECKSUM_SIZE = 4, SIZE_LIMIT = 256 << 20 };

/* False, with nothing to free, if there is no such file. */
static bool read_kept(struct file *file, const char *path)
{
    struct stat status;
    struct error ignored;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= SIZE_LIMIT &&
           file_read_start(file, path, (size_t)status.st_size, &ignored);
}

/* Leaves the binary's table empty if it fails, with `offset` at the fault. */
static bool decode(struct binary *binary, const struct file *file, const char *key, size_t *offset)
{
    *offset = file->size < CHECKSUM_SIZE ? 0 : file->size - CHECKSUM_SIZE;
    struct cursor in = {.data = file->data, .size = *offset};
    struct cursor end = {.data = file->data, .size = file->size, .offset = *offset};
    if (cursor_u32(&end) != crc32_z(0, in.data, in.size))
        return false;
    if (kept_names_decode(binary, key, &in))
        return true;
    *offset = in.offset;
    symbol_table_free(&binary->table);
    return false;
}

bool kept_names_load(struct binary *binary, const char *data_directory, const char *key)
{
    char *path = string_format("%s/" KEPT_NAMES_DIRECTORY "/%s", data_directory, key);
    struct file file;
    bool loaded = false;
    if (read_kept(&file, path)) {
        size_t offset;
        loaded = decode(binary, &file, key, &offset);
        if (!loaded)
            warning("%s: not used: the kept names fail their check at offset %zu", path, offset);
        file_free(&file);
    }
    free(path);
    return loaded;
}

/* Asks again what earlier reports asked, so that the new file answers for their runs too. */
static void ask_again(struct binary *binary, const struct binary *earlier)
{
    VECTOR_EACH (old, earlier->table.symbols) {
        const uint32_t symbol = binary_symbol_starting(binary, old->address);
        if (symbol != NONE && (old->flags & SYMBOL_SCANNED))
            binary_scan(binary, symbol);
        if (symbol != NONE && binary_symbol(binary, symbol)->source == NULL)
            binary_symbol(binary, symbol)->source =
                string_pool_add(&binary->table.strings, old->source);
    }
    VECTOR_EACH (address, earlier->table.signal_returns)
        binary_is_signal_return(binary, *address);
}

/* The caller frees the result, which is NULL if memory ran out. */
static char *encode(const struct binary *binary, const char *key, size_t *size)
{
    char *data = NULL;
    FILE *out = open_memstream(&data, size);
    if (out == NULL)
        return NULL;
    kept_names_encode(binary, key, out);
    fflush(out);
    const uint32_t checksum = htole32((uint32_t)crc32_z(0, (const Bytef *)data, *size));
    fwrite(&checksum, sizeof checksum, 1, out);
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return data;
    free(data);
    return NULL;
}

/* The directory may be shared, so no symbolic link is followed. */
static int open_directory(const char *data_directory, bool create)
{
    char *path = string_format("%s/" KEPT_NAMES_DIRECTORY, data_directory);
    if (create)
        mkdir(path, ACCESSPERMS);
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    return directory;
}

void kept_names_remove(const char *data_directory, const char *key)
{
    const int directory = open_directory(data_directory, false);
    if (directory < 0)
        return;
    unlinkat(directory, key, 0);
    close(directory);
}

static void replace_file(const char *data_directory, const char *key, const char *data, size_t size)
{
    struct rlimit limit;
    if (size > SIZE_LIMIT || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur))
        return;
    const int directory = open_directory(data_directory, true);
    if (directory < 0)
        return;
    char *draft = string_format("%s.%d", key, (int)getpid());
    const int file = openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (file >= 0) {
        const bool written = write(file, data, size) == (ssize_t)size;
        if (close(file) != 0 || !written || renameat(directory, draft, directory, key) != 0)
            unlinkat(directory, draft, 0);
    }
    free(draft);
    close(directory);
}

void kept_names_save(struct binary *binary, const char *data_directory, const char *key,
                     bool everything)
{
    if (access(data_directory, W_OK) != 0)
        return;
    char *path = string_format("%s/" KEPT_NAMES_DIRECTORY "/%s", data_directory, key);
    struct file old = {0};
    struct binary earlier = {0};
    size_t offset;
    const bool had = read_kept(&old, path) && decode(&earlier, &old, key, &offset);
    const bool knew_more = had && binary->stripped && !earlier.stripped;
    if (!knew_more) {
        ask_again(binary, &earlier);
        for (uint32_t i = 0; everything && i < binary->table.named_count; i++)
            binary_symbol(binary, i)->flags |= SYMBOL_USED;
        size_t size;
        char *data = encode(binary, key, &size);
        if (data != NULL && !(had && size == old.size && memcmp(data, old.data, size) == 0))
            replace_file(data_directory, key, data, size);
        free(data);
    }
    binary_free(&earlier);
    file_free(&old);
    free(path);
}
