/* SPDX-License-Identifier: MIT */
/* Changes code that other threads may be running. Context: signal, unless stated. */
#include "rewrite.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "base/text.h"
#include "process.h"
#include "thread.h"

/* Another core sees one store whole only inside such a block. */
enum { FETCH_BLOCK = 32 };

/* How long an answer about a debugger stands. Asking costs as much as rewriting a call. */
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

static bool in_one_block(uintptr_t address, size_t size)
{
    return address / FETCH_BLOCK == (address + size - 1) / FETCH_BLOCK;
}

/* With our signals blocked, nothing else can be running the code. */
static bool is_only_thread(void)
{
    return __libc_single_threaded && process->threads == thread_current &&
           thread_current->next == NULL;
}

/* A program that made its code writable changes it itself, and would not expect us to protect it
 * again. Any kernel will "or" a word with zero for a futex, unless its page is read-only. */
static bool is_writable(uintptr_t address)
{
    const uintptr_t word = address - address % sizeof(uint32_t);
    return SYSTEM(futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                  FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

bool rewrite_is_safe(uintptr_t address, size_t size)
{
    if (is_writable(address))
        return false;
    return in_one_block(address, size) || (is_only_thread() && !is_writable(address + size - 1));
}

static void store_at_once(uintptr_t address, const void *bytes, size_t size)
{
    const uintptr_t last_word = address - address % FETCH_BLOCK + FETCH_BLOCK - sizeof(uint64_t);
    const uintptr_t start = address < last_word ? address : last_word;
    uint64_t word;
    memcpy(&word, (const void *)start, sizeof word);
    memcpy((char *)&word + (address - start), bytes, size);
    __asm__ volatile("xchg %0, (%1)" : "+r"(word) : "r"(start) : "memory");
}

bool rewrite_instruction(uintptr_t address, const void *bytes, size_t size)
{
    if (!rewrite_set_writable(address, size, true))
        return false;
    if (in_one_block(address, size))
        store_at_once(address, bytes, size);
    else
        memcpy((void *)address, bytes, size);
    rewrite_set_writable(address, size, false);
    recording_set_flag(FORMAT_FLAG_PATCHED);
    return true;
}
