/* SPDX-License-Identifier: MIT */
/* The memory that a recording lives in. Context: signal, for all. */
#include "record/storage.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "base/text.h"
#include "base/warning.h"
#include "record/run.h"

#define SMALLEST_SEGMENT (16 * KB)
#define RESERVE_SIZE (64 * MB)

/* A copy of the list of segments. The process's state is wiped in a forked child, but this copy is
 * not, so the child can find where its parent's file was mapped. */
static struct segment mapped[SEGMENT_LIMIT];

void storage_cover_parent(void)
{
    /* On a kernel that cannot wipe memory at a fork, the child still has its parent's file mapped
     * at these addresses, so that mapping must be replaced. */
    const int placement = system_wipes_on_fork ? MAP_FIXED_NOREPLACE : MAP_FIXED;
    for (struct segment *segment = mapped; segment < mapped + SEGMENT_LIMIT; segment++) {
        if (segment->on_disk)
            SYSTEM(mmap, segment->memory, segment->size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
        segment->on_disk = false;
    }
}

static long extend_into_reserve(const struct storage *storage, uint64_t size)
{
    if (storage->disk_size + size > storage->reserve_end)
        return -ENOSPC;
    char *const memory = storage->reserve + (storage->disk_size - storage->reserve_offset);
    /* The reserve is sparse, so a store to it would raise SIGBUS if the disk were full. Populating
     * the pages first gives an error instead. */
    const long result = SYSTEM(madvise, memory, size, MADV_POPULATE_WRITE);
    return result < 0 ? result : (long)memory;
}

/* Grows the recording when the process has no free descriptor. The file is lengthened by its name.
 * To map the new part without opening the file, this calls mremap with an old size of 0, which
 * makes a second mapping of the same file. That mapping starts at the last page already mapped, and
 * may be longer than the first, so the new room begins one page into it. */
static long extend_without_descriptor(const struct storage *storage, uint64_t size)
{
    const struct segment *last = storage->segments + storage->segment_count - 1;
    while (!last->on_disk)
        last--;
    long result = file_lengthen_by_name(&storage->file, size, storage->disk_size + size);
    if (result == 0)
        result = SYSTEM(mremap, last->memory + last->size - system_page_size, 0,
                        system_page_size + size, MREMAP_MAYMOVE);
    if (system_failed(result))
        return result;
    char *const start = (char *)result;
    if (SYSTEM(madvise, start + system_page_size, size, MADV_POPULATE_WRITE) == 0)
        return (long)(start + system_page_size);
    system_unmap(start, system_page_size + size);
    return -EMFILE;
}

/* Readers take a locked file for a running process. A mapping of the file keeps the lock after the
 * descriptor is closed, so it is held until the image ends. */
static void mark_as_running(long fd)
{
    SYSTEM(flock, fd, LOCK_EX | LOCK_NB);
}

static long extend_file(struct storage *storage, uint64_t size)
{
    const bool first = storage->size == 0;
    const long fd = first ? file_create(&storage->file) : file_reopen(&storage->file);
    if (!first && (fd == -EMFILE || fd == -ENFILE))
        return extend_without_descriptor(storage, size);
    if (fd < 0)
        return fd;
    if (first)
        mark_as_running(fd);
    long result = file_allocate((int)fd, storage->disk_size, size);
    if (result >= 0)
        result = file_map((int)fd, NULL, storage->disk_size, size);
    SYSTEM(close, fd);
    /* Most short processes touch one page, and the kernel would fill the others along with it. */
    if (first && !system_failed(result))
        SYSTEM(madvise, result, size, MADV_RANDOM);
    if (first && system_failed(result)) {
        file_remove(&storage->file);
        storage->file.inode = 0;
    }
    return result;
}

/* The address of `size` more bytes of the file, or NULL. */
static char *extend_on_disk(struct storage *storage, uint64_t size)
{
    if (storage->size != 0 && storage->disk_size == 0)
        return NULL;
    long result = extend_into_reserve(storage, size);
    if (system_failed(result))
        result = extend_file(storage, size);
    if (!system_failed(result) && result > 0) {
        storage->disk_size += size;
        return (char *)result;
    }
    /* If the run's directory was removed, every later descendant would warn of it here. They keep
     * quiet, and only one that has measurements to save warns, at its exit. */
    if (result != -ENOENT || storage->size != 0 || run.makes_directory)
        warning_about_storage(run.data_directory, result,
                              "keeping the profile in memory, to try again at exit");
    return NULL;
}

static struct segment *add_segment(struct storage *storage, uint64_t needed)
{
    if (storage->segment_count == SEGMENT_LIMIT)
        return NULL;
    const uint64_t wanted = storage->size / 4 > needed ? storage->size / 4 : needed;
    const uint64_t size = round_up(round_up(wanted, SMALLEST_SEGMENT), system_page_size);
    struct segment segment = {.memory = extend_on_disk(storage, size), .size = size};
    segment.on_disk = segment.memory != NULL;
    if (!segment.on_disk && (segment.memory = system_map(size)) == NULL)
        return NULL;
    storage->size += size;
    storage->segments[storage->segment_count] = mapped[storage->segment_count] = segment;
    STORE(storage->segment_count, storage->segment_count + 1);
    return &storage->segments[storage->segment_count - 1];
}

void *storage_take(struct storage *storage, size_t size)
{
    struct segment *last =
        storage->segment_count != 0 ? &storage->segments[storage->segment_count - 1] : NULL;
    if ((last == NULL || last->size - last->used < size) &&
        (last = add_segment(storage, size)) == NULL)
        return NULL;
    last->used += size;
    return last->memory + last->used - size;
}

void storage_reserve(struct storage *storage)
{
    if (storage->disk_size == 0 || storage->reserve_end > storage->disk_size + RESERVE_SIZE / 2)
        return;
    const long fd = file_reopen(&storage->file);
    if (fd < 0)
        return;
    const uint64_t end = storage->disk_size + RESERVE_SIZE;
    if (file_check_room((int)fd, RESERVE_SIZE, end) == 0 && SYSTEM(ftruncate, fd, end) == 0) {
        const long memory = file_map((int)fd, NULL, storage->disk_size, RESERVE_SIZE);
        if (!system_failed(memory)) {
            storage->reserve = (char *)memory;
            storage->reserve_offset = storage->disk_size;
            storage->reserve_end = end;
        }
    }
    SYSTEM(close, fd);
}

enum storage_state storage_settle(struct storage *storage)
{
    const long fd = storage->disk_size != 0 ? file_reopen(&storage->file) : -ENOENT;
    if (fd >= 0) {
        if (storage->reserve_end > storage->disk_size)
            SYSTEM(ftruncate, fd, storage->disk_size);
        storage->reserve_end = 0;
        SYSTEM(close, fd);
    }
    /* A process with a reserve may have called chroot. It then cannot find its file, although the
     * file still exists. */
    const bool gone = (fd == -ENOENT || fd == -ERROR_FILE_REPLACED) && storage->reserve == NULL;
    if (gone && storage->disk_size != 0)
        return STORAGE_DELETED;
    return storage->disk_size == storage->size ? STORAGE_WHOLE : STORAGE_PARTIAL;
}

static long write_segments(int fd, const struct storage *storage, const void *start,
                           size_t start_size)
{
    long result = file_check_room(fd, storage->size, storage->size);
    if (result == 0)
        result = system_write(fd, start, start_size);
    for (uint32_t i = 0; result == 0 && i < storage->segment_count; i++) {
        const struct segment *const segment = &storage->segments[i];
        const size_t skipped = i == 0 ? start_size : 0;
        result = system_write(fd, segment->memory + skipped, segment->size - skipped);
    }
    return result;
}

void storage_remove_file(struct storage *storage)
{
    file_remove(&storage->file);
    storage->file_removed = true;
}

void storage_restore_file(struct storage *storage)
{
    if (!EXCHANGE(storage->file_removed, false))
        return;
    /* After a failure the recording counts as deleted, and is tried again at exit. */
    const long fd = file_create(&storage->file);
    if (fd < 0)
        return;
    mark_as_running(fd);
    const struct segment *const segment = &storage->segments[0];
    if (write_segments((int)fd, storage, NULL, 0) < 0 ||
        system_failed(file_map((int)fd, segment->memory, 0, segment->size)))
        file_remove(&storage->file);
    SYSTEM(close, fd);
}

long storage_rescue(const struct storage *storage, const void *start, size_t start_size)
{
    struct file temporary = {0};
    text_format(temporary.name, sizeof temporary.name, ".%s.new", storage->file.name);
    const long fd = file_create(&temporary);
    if (fd < 0)
        return fd;
    long result = write_segments((int)fd, storage, start, start_size);
    const long closed = SYSTEM(close, fd);
    if (result == 0)
        result = closed < 0 ? closed : file_rename(&temporary, &storage->file);
    if (result < 0)
        file_remove(&temporary);
    return result;
}
