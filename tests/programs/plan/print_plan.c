/* SPDX-License-Identifier: MIT */
/* Maps an ELF file as the loader would before it relocates, and prints what plan_functions makes of
 * it, in link-time addresses. Build it as a PIE, to leave room for a file at a fixed address. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "plan/plan.h"
#include "unwind/landmarks.h"

enum { PAGE = 4096, HEADERS_MAX = 32 };

struct landmarks unwind_landmarks;

static void need(bool holds, const char *path)
{
    if (!holds) {
        perror(path);
        exit(1);
    }
}

static struct plan_module map_module(const char *path)
{
    static Elf64_Phdr headers[HEADERS_MAX];
    Elf64_Ehdr file;
    const int fd = open(path, O_RDONLY);
    need(read(fd, &file, sizeof file) == sizeof file && file.e_phnum <= HEADERS_MAX, path);
    need(pread(fd, headers, file.e_phnum * sizeof *headers, (off_t)file.e_phoff) > 0, path);
    const uintptr_t bias = file.e_type == ET_EXEC ? 0 : (uintptr_t)1 << 40;
    for (const Elf64_Phdr *header = headers; header < headers + file.e_phnum; header++) {
        if (header->p_type != PT_LOAD)
            continue;
        const size_t slack = header->p_vaddr % PAGE;
        void *const start = (void *)(bias + header->p_vaddr - slack);
        const int flags = MAP_PRIVATE | MAP_FIXED;
        need(mmap(start, slack + header->p_memsz, PROT_READ, flags | MAP_ANONYMOUS, -1, 0) == start,
             path);
        if (header->p_filesz > 0)
            need(mmap(start, slack + header->p_filesz, PROT_READ, flags, fd,
                      (off_t)(header->p_offset - slack)) == start,
                 path);
    }
    close(fd);
    return (struct plan_module){bias, headers, file.e_phnum};
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    const struct plan_module module = map_module(words[1]);
    const uintptr_t bias = module.bias;
    struct plan plan = {0};
    const clock_t start = clock();
    const enum format_reason reason = plan_functions(&module, &plan);
    fprintf(stderr, "%.1f ms\n", (double)(clock() - start) * 1000 / CLOCKS_PER_SEC);

    printf("module %d\n", reason);
    for (size_t i = 0; i < plan.entry_count; i++) {
        const struct plan_entry *const entry = &plan.entries[i];
        printf("entry %lu %d %d %d %lu\n", entry->start - bias, entry->way, entry->kept,
               entry->moved, entry->hop != 0 ? entry->hop - bias : 0);
    }
    for (size_t i = 0; i < plan.detour_count; i++) {
        const struct plan_detour *const detour = &plan.detours[i];
        printf("detour %lu %lu %lu\n", plan.entries[detour->entry].start - bias,
               detour->address - bias, detour->hop != 0 ? detour->hop - bias : 0);
    }
    for (size_t i = 0; i < plan.left_alone_count; i++)
        printf("alone %lu %u\n", plan.left_alone[i].address, plan.left_alone[i].reason);
    plan_free(&plan);
    return 0;
}
