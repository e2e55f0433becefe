/* SPDX-License-Identifier: MIT */
/* This process's recording. */
#include "record/recording.h"

#include <errno.h>
#include <string.h>

#include "arch.h"
#include "base/text.h"
#include "base/warning.h"
#include "record/image.h"
#include "record/phases.h"
#include "record/run.h"
#include "record/state.h"
#include "state/settings.h"

enum { IDLE_SIZE_LIMIT = 16 * KB };
/* A process is crowded if it waited this long for a core, and for a fifth as long as it ran. */
enum { CROWDED_WAIT_NS = 20 * 1000 * 1000, CROWDED_RUN_PER_WAIT = 5 };

static uint32_t inherited_flags;
static struct {
    enum format_clock clock;
    uint64_t period, ticks_per_second;
} clocks;

void recording_describe_clocks(enum format_clock clock, uint64_t period, uint64_t ticks_per_second)
{
    clocks.clock = clock;
    clocks.period = period;
    clocks.ticks_per_second = ticks_per_second;
}

/* Context: signal. */
static size_t chunk_size(size_t contents_size)
{
    return round_up(sizeof(struct format_chunk) + contents_size, FORMAT_ALIGNMENT);
}

/* One store, so that a reader never sees the size without its check. Context: signal. */
static void set_chunk_size(struct format_chunk *chunk, size_t size)
{
    typedef uint64_t __attribute__((may_alias)) size_and_check;
    STORE(*(size_and_check *)chunk, size | (uint64_t)FORMAT_CHUNK_CHECK(size) << 32);
}

/* Context: signal. The caller holds the lock. */
static struct format_chunk *take_chunk(struct recording *recording, size_t size)
{
    size = chunk_size(size);
    struct format_chunk *const chunk = storage_take(&recording->storage, size);
    if (chunk == NULL)
        return NULL;
    /* The header may not be published yet, but it is always the first thing stored. */
    struct format_header *const header = (void *)recording->storage.segments[0].memory;
    STORE(header->size, recording->storage.disk_size);
    if (recording->storage.disk_size != recording->storage.size)
        __atomic_fetch_or(&header->flags, FORMAT_FLAG_INCOMPLETE, __ATOMIC_SEQ_CST);
    set_chunk_size(chunk, size);
    return chunk;
}

/* Context: signal. */
static void fill_header(struct format_header *header)
{
    header->version = FORMAT_VERSION;
    header->header_size = sizeof *header;
    header->id = process->id;
    header->run_id = run.id;
    header->family_id = run.family_id;
    header->run_start_ns = run.start_ns;
    header->start_ns = process->start_ns;
    header->start_ticks = image_start_ticks();
    header->cpu_start_ns = process->cpu_start_ns;
    header->period = clocks.period;
    header->ticks_per_second = clocks.ticks_per_second;
    header->pid = process->pid;
    header->parent_pid = process->parent_pid;
    header->rank = run.rank;
    header->flags = LOAD(inherited_flags) | (process->forked ? FORMAT_FLAG_FORKED : 0);
    header->clock = clocks.clock;
    header->mode = settings.mode;
    header->machine = ARCH_ELF_MACHINE;
}

/* Context: signal. */
static bool fill_chunk(struct format_chunk *chunk, enum format_kind kind, uint32_t id_or_count,
                       const void *contents, size_t size)
{
    if (chunk == NULL)
        return false;
    memcpy(chunk + 1, contents, size);
    recording_publish(chunk, kind, id_or_count);
    return true;
}

/* Fills the first chunk, if there was room for one, and then makes the header valid.
 * Context: signal. */
static void describe_process(struct format_header *header, struct format_chunk *chunk)
{
    fill_chunk(chunk, FORMAT_PROCESS, image.argument_count, image.description,
               image.description_size);
    FENCE();
    memcpy(header->magic, FORMAT_MAGIC, sizeof header->magic);
}

/* Context: signal. The caller holds the lock. */
static void create(struct recording *recording)
{
    struct file *const file = &recording->storage.file;
    text_format(file->name, sizeof file->name, "%s.%s.%d.%lx" FORMAT_SUFFIX, image.short_name,
                image.host, process->pid, process->id);
    struct format_header *const header = storage_take(&recording->storage, sizeof *header);
    if (header == NULL)
        return;
    fill_header(header);
    /* Anywhere else, the file's lock tells a reader whether we are running. */
    if (file->is_overlaid)
        header->pid_namespace = image_pid_namespace();
    describe_process(header, take_chunk(recording, image.description_size));
    if (settings.count != NULL) {
        const size_t size = strlen(settings.count) + 1;
        fill_chunk(take_chunk(recording, size), FORMAT_COUNT_REQUEST, 0, settings.count, size);
    }
    STORE(recording->header, header);
}

struct format_header *recording_header(void)
{
    struct recording *const recording = &record_process()->recording;
    if (LOAD(recording->header) == NULL) {
        lock_acquire(&recording->lock);
        if (recording->header == NULL)
            create(recording);
        lock_release(&recording->lock);
    }
    return recording->header;
}

/* Context: signal. */
static struct format_chunk *add_chunk(size_t size, bool measures)
{
    if (recording_header() == NULL)
        return NULL;
    struct recording *const recording = &record_process()->recording;
    lock_acquire(&recording->lock);
    recording->has_measurements |= measures;
    /* Other threads and the last destructors may still make calls after the end is marked. */
    storage_restore_file(&recording->storage);
    struct format_chunk *const chunk = take_chunk(recording, size);
    lock_release(&recording->lock);
    return chunk;
}

struct format_chunk *recording_add_chunk(size_t size)
{
    return add_chunk(size, true);
}

bool recording_describe(enum format_kind kind, uint32_t id, const void *contents, size_t size)
{
    return fill_chunk(add_chunk(size, false), kind, id, contents, size);
}

void recording_publish(struct format_chunk *chunk, enum format_kind kind, uint32_t id_or_count)
{
    const bool optional = kind == FORMAT_TIMINGS || kind == FORMAT_TRACE || kind >= FORMAT_COUNTED;
    chunk->flags = optional ? 0 : FORMAT_CHUNK_REQUIRED;
    chunk->id_or_count = id_or_count;
    STORE(chunk->kind, kind);
}

void recording_visit(enum format_kind kind, void (*visit)(const struct format_chunk *, void *),
                     void *argument)
{
    const struct storage *const storage = &record_process()->recording.storage;
    for (uint32_t i = 0; i < LOAD(storage->segment_count); i++) {
        const struct segment *const segment = &storage->segments[i];
        uint64_t offset = i == 0 ? sizeof(struct format_header) : 0;
        while (offset < segment->size) {
            const struct format_chunk *const chunk = (const void *)(segment->memory + offset);
            const uint32_t size = LOAD(chunk->size);
            if (size == 0 || size > segment->size - offset)
                break;
            if (LOAD(chunk->kind) == kind)
                visit(chunk, argument);
            offset += size;
        }
    }
}

void recording_count_loss(enum format_loss loss, uint64_t count)
{
    struct format_header *const header = LOAD(record_process()->recording.header);
    if (header != NULL)
        FETCH_ADD(header->lost[loss], count);
}

void recording_set_flag(enum format_flag flag)
{
    __atomic_fetch_or(&inherited_flags, flag, __ATOMIC_SEQ_CST);
    struct format_header *const header = LOAD(record_process()->recording.header);
    if (header != NULL)
        __atomic_fetch_or(&header->flags, flag, __ATOMIC_SEQ_CST);
}

void recording_reserve(void)
{
    if (recording_header() == NULL)
        return;
    lock_acquire(&record_process()->recording.lock);
    storage_reserve(&record_process()->recording.storage);
    lock_release(&record_process()->recording.lock);
}

/* A recording that has its header and its descriptions, and no measurement. */
union idle_recording {
    struct format_header header;
    char bytes[IDLE_SIZE_LIMIT];
};

/* Adds an idle recording to the file that all those of this run and host share. Each host has its
 * own file, because appends from several hosts would not be atomic. Context: signal. */
static bool append_idle(const struct file *neighbour, union idle_recording *idle, size_t size)
{
    idle->header.size = size;
    idle->header.flags |= FORMAT_FLAG_IDLE;
    char name[NAME_MAX + 1];
    text_format(name, sizeof name, "idle.%s.0.%lx" FORMAT_SUFFIX, image.host, run.id);
    return file_append(neighbour, name, idle->bytes, size) == 0;
}

/* Context: signal. */
static void move_to_idle_file(struct storage *storage)
{
    const struct segment *const segment = &storage->segments[0];
    union idle_recording copy;
    if (storage->segment_count != 1 || storage->reserve != NULL || segment->used > sizeof copy)
        return;
    memcpy(copy.bytes, segment->memory, segment->used);
    if (append_idle(&storage->file, &copy, segment->used))
        storage_remove_file(storage);
}

/* Context: signal. */
static void set_state(struct format_header *header, enum format_state state, int status)
{
    const bool ends = state != FORMAT_STATE_OPEN;
    header->exit_status = status & 0xff;
    header->end_ns = ends ? system_clock_ns(CLOCK_REALTIME) : 0;
    const uint64_t cpu_ns = system_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    header->cpu_end_ns = ends ? cpu_ns : 0;
    header->cpu_paused_ns = phases_paused_cpu_ns(cpu_ns);
    STORE(header->state, state);
}

/* A forked child has no recording until it has something to record. One that exits before then
 * still gets its row and its CPU time. Context: signal. */
static void add_idle_child(int status)
{
    union idle_recording child = {.bytes = {0}};
    const size_t size = chunk_size(image.description_size);
    if (size > sizeof child - sizeof child.header)
        return;
    struct format_chunk *const chunk = (void *)(child.bytes + sizeof child.header);
    set_chunk_size(chunk, size);
    fill_header(&child.header);
    describe_process(&child.header, chunk);
    set_state(&child.header, FORMAT_STATE_EXIT, status);
    if (!append_idle(&(struct file){0}, &child, sizeof child.header + size))
        append_idle(&(struct file){.user = (uid_t)SYSTEM(geteuid)}, &child,
                    sizeof child.header + size);
}

/* Writes out a recording that its file does not hold. Context: signal. */
static void rescue(const struct recording *recording, enum storage_state state)
{
    struct format_header complete = *recording->header;
    complete.size = recording->storage.size;
    complete.flags &= ~(uint32_t)FORMAT_FLAG_INCOMPLETE;
    if (recording->has_measurements)
        file_restore_directory();
    const long result = storage_rescue(&recording->storage, &complete, sizeof complete);
    if (result < 0 && (recording->has_measurements || !run.inherited))
        warning_about_storage(run.data_directory, result, "the recording is lost");
    else if (result == 0 && state == STORAGE_DELETED)
        warning_about_storage(run.data_directory, -ENOENT, "writing the deleted recording again");
}

/* The kernel gives the main thread's nanoseconds on a core, and then those in the queue for one.
 * Context: signal. */
static bool was_crowded(void)
{
    char text[64];
    const char *at = text;
    uint64_t ran_ns, waited_ns;
    return system_read_file("/proc/self/schedstat", text, sizeof text) > 0 &&
           text_read_number(&at, 10, &ran_ns) && *at++ == ' ' &&
           text_read_number(&at, 10, &waited_ns) && waited_ns >= CROWDED_WAIT_NS &&
           waited_ns >= ran_ns / CROWDED_RUN_PER_WAIT;
}

void recording_mark(enum format_state state, int status)
{
    struct recording *const recording = &record_process()->recording;
    struct format_header *const header = LOAD(recording->header);
    if (header == NULL) {
        if (state == FORMAT_STATE_EXIT && process->forked)
            add_idle_child(status);
        return;
    }
    const bool ends = state != FORMAT_STATE_OPEN;
    lock_acquire(&recording->lock);
    const enum storage_state stored = ends && !recording->storage.file_removed
                                          ? storage_settle(&recording->storage)
                                          : STORAGE_WHOLE;
    set_state(header, state, status);
    /* A very short process has too few samples to matter, and should not pay for the reading. */
    if (state == FORMAT_STATE_EXIT && recording->has_measurements &&
        header->cpu_end_ns >= CROWDED_WAIT_NS && was_crowded())
        __atomic_fetch_or(&header->flags, FORMAT_FLAG_CROWDED, __ATOMIC_SEQ_CST);
    if (!ends)
        storage_restore_file(&recording->storage);
    else if (stored != STORAGE_WHOLE)
        rescue(recording, stored);
    else if (!recording->has_measurements && (run.inherited || process->forked))
        move_to_idle_file(&recording->storage);
    lock_release(&recording->lock);
}
