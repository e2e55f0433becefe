/* SPDX-License-Identifier: MIT */
/* Changes code that other threads may be running. Context: signal, unless stated. */
#include "patch/rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "base/checked_copy.h"
#include "base/mappings.h"
#include "base/text.h"
#include "modules/modules.h"
#include "record/recording.h"
#include "state/process.h"
#include "state/thread.h"

/* How long the runtime remembers whether a debugger is attached. Asking the kernel costs as much as
 * rewriting a call. */
#define DEBUGGER_ANSWER_NS (NS_PER_SECOND / 20)

static bool refused;

bool rewrite_is_possible(void)
{
    return !LOAD(refused);
}

static bool is_traced(void)
{
    char status[1024];
    if (!system_read_file("/proc/thread-self/status", status, sizeof status))
        return false;
    for (const char *line = status; *(line = text_find(line, '\n')) != '\0';) {
        const char *const tracer = text_after(++line, "TracerPid:\t");
        if (tracer != NULL)
            return *tracer != '0';
    }
    return false;
}

bool rewrite_debugger_is_attached(void)
{
    static uint64_t asked_ns;
    static bool attached;
    const uint64_t now_ns = system_clock_ns(CLOCK_MONOTONIC);
    if (now_ns - asked_ns >= DEBUGGER_ANSWER_NS) {
        asked_ns = now_ns;
        attached = is_traced();
    }
    if (attached)
        recording_set_flag(FORMAT_FLAG_PATCH_DEBUGGER);
    return attached;
}

bool rewrite_set_writable(uintptr_t address, size_t size, bool writable)
{
    const uintptr_t first_page = address - address % system_page_size;
    const long result = SYSTEM(mprotect, first_page, address + size - first_page,
                               PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0));
    if (result == -EACCES || result == -EPERM) {
        STORE(refused, true);
        recording_set_flag(FORMAT_FLAG_PATCH_REFUSED);
    }
    return result == 0;
}

/* With our signals blocked, nothing else can be running the code. */
static bool is_only_thread(void)
{
    return __libc_single_threaded && process->threads == thread_current &&
           thread_current->next == NULL;
}

/* To test a page without changing it, this has the kernel "or" a word with zero by a futex
 * operation, which fails if the page is read-only. */
static bool is_writable(uintptr_t address)
{
    const uintptr_t word = address - address % sizeof(uint32_t);
    return SYSTEM(futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                  FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

void rewrite_include(struct rewrite *rewrite, uintptr_t address, size_t size)
{
    const uintptr_t start = address & -system_page_size;
    const uintptr_t end = (address + size + system_page_size - 1) & -system_page_size;
    if (rewrite->end == 0 || start < rewrite->start)
        rewrite->start = start;
    if (end > rewrite->end)
        rewrite->end = end;
}

bool rewrite_is_writable(const struct rewrite *rewrite)
{
    for (uintptr_t page = rewrite->start; page < rewrite->end; page += system_page_size)
        if (is_writable(page))
            return true;
    return false;
}

/* The file that a module's code comes from. */
struct code_file {
    uintptr_t module_start, page;
    uint64_t generation; /* of the modules */
    uint64_t inode;      /* 0 for none */
    uint64_t origin;     /* the address that offset 0 would have */
    char path[PATH_MAX];
};

static bool take_if_holds_page(const struct mapping *mapping, void *pointer)
{
    struct code_file *const file = pointer;
    if (mapping->end <= file->page)
        return false;
    file->inode = mapping->inode;
    file->origin = mapping->start - mapping->offset;
    text_format(file->path, sizeof file->path, "%s", mapping->path);
    return true;
}

/* Reading the list of mappings is slow, so a few modules' answers are kept. */
static const struct code_file *find_code_file(uintptr_t page)
{
    static struct code_file known[16] LARGE;
    const struct load *const load = modules_find(page);
    if (load == NULL)
        return NULL;
    struct code_file *const file = &known[load->module % LENGTH_OF(known)];
    if (file->module_start != load->start || file->generation != modules_generation()) {
        file->module_start = load->start;
        file->generation = modules_generation();
        file->page = page;
        file->inode = 0;
        mappings_visit(take_if_holds_page, file);
    }
    return file->inode != 0 ? file : NULL;
}

/* Writable pages to take the place of those at `start`. They map the same part of the same file, if
 * that can still be opened, since debuggers and crash handlers name code by /proc/PID/maps. */
static long map_replacement(uintptr_t start, size_t size)
{
    const int protection = PROT_READ | PROT_WRITE;
    const struct code_file *const file = find_code_file(start);
    const long fd = file != NULL
                        ? SYSTEM(openat, AT_FDCWD, file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                        : -ENOENT;
    long copy = -ENOENT;
    if (fd >= 0) {
        struct stat status = {0};
        const uint64_t offset = start - file->origin;
        if (SYSTEM(fstat, fd, &status) == 0 && status.st_ino == file->inode &&
            offset + size < (uint64_t)status.st_size + system_page_size)
            copy = SYSTEM(mmap, NULL, size, protection, MAP_PRIVATE, fd, offset);
        SYSTEM(close, fd);
    }
    if (!system_failed(copy))
        return copy;
    return SYSTEM(mmap, NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Never stores into code that another core may be fetching. It changes a copy of the pages, and
 * mremap puts that in their place; a thread that comes between waits in a page fault.
 * docs/patching.md has the processors' rules. */
bool rewrite_begin(struct rewrite *rewrite, bool running)
{
    const size_t size = rewrite->end - rewrite->start;
    if (size == 0)
        return true;
    if (!running || is_only_thread())
        return rewrite_set_writable(rewrite->start, size, true);
    const long copy = map_replacement(rewrite->start, size);
    if (system_failed(copy))
        return false;
    rewrite->copy = (uintptr_t)copy;
    if (checked_copy((void *)copy, rewrite->start, size))
        return true;
    SYSTEM(munmap, copy, size);
    return false;
}

void rewrite_store(const struct rewrite *rewrite, uintptr_t address, const void *bytes, size_t size)
{
    memcpy((void *)(rewrite->copy != 0 ? rewrite->copy + (address - rewrite->start) : address),
           bytes, size);
}

bool rewrite_finish(const struct rewrite *rewrite)
{
    const size_t size = rewrite->end - rewrite->start;
    if (size == 0)
        return true;
    /* On aarch64, instruction fetches do not see stores until the caches are cleaned. */
    char *const changed = (char *)(rewrite->copy != 0 ? rewrite->copy : rewrite->start);
    __builtin___clear_cache(changed, changed + size);
    if (rewrite->copy == 0) {
        rewrite_set_writable(rewrite->start, size, false);
    } else if (!rewrite_set_writable(rewrite->copy, size, false) ||
               system_failed(SYSTEM(mremap, rewrite->copy, size, size,
                                    MREMAP_MAYMOVE | MREMAP_FIXED, rewrite->start))) {
        SYSTEM(munmap, rewrite->copy, size);
        return false;
    }
    recording_set_flag(FORMAT_FLAG_PATCHED);
    return true;
}
