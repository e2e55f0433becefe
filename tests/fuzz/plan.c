/* Maps the input as an x86-64 ELF file, runs both planners, and checks what a plan promises. */
/* Sources: runtime/plan/?*.c runtime/plan/x86_64/?*.c runtime/x86/?*.c runtime/base/system.c */
/* Sources: runtime/base/checked_copy.c runtime/unwind/[celmr]*.c runtime/unwind/path.c */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>

#include "plan/dynamic.h"
#include "x86/decoder.h"

/* Where GNU ld puts a program that has a fixed address. */
enum { IMAGE = 0x400000, IMAGE_SIZE = 1 << 16, HEADERS_MAX = 16 };
enum { LONG_JUMP = 5, SHORT_JUMP = 2 };

static bool written[IMAGE_SIZE];

/* Only the readable segments are unpoisoned, so ASan sees any read that strays from them. */
static bool load(const uint8_t *data, size_t size, Elf64_Phdr *headers, struct plan_module *module)
{
    Elf64_Ehdr file;
    if (size < sizeof file + HEADERS_MAX * sizeof *headers)
        return false;
    memcpy(&file, data, sizeof file);
    memcpy(headers, data + sizeof file, HEADERS_MAX * sizeof *headers);
    *module = (struct plan_module){file.e_type == ET_EXEC ? 0 : IMAGE, headers,
                                   file.e_phnum % (HEADERS_MAX + 1)};
    ASAN_POISON_MEMORY_REGION((void *)IMAGE, IMAGE_SIZE);
    size_t end = 0;
    for (const Elf64_Phdr *header = headers; header < headers + module->header_count; header++) {
        const size_t offset = module->bias + header->p_vaddr - IMAGE;
        if (header->p_type != PT_LOAD)
            continue;
        if (offset < end || offset > IMAGE_SIZE || header->p_memsz > IMAGE_SIZE - offset ||
            header->p_filesz > header->p_memsz || header->p_offset > size ||
            header->p_filesz > size - header->p_offset)
            return false;
        end = offset + header->p_memsz;
        if (header->p_flags & PF_R) {
            void *const start = (void *)(IMAGE + offset);
            ASAN_UNPOISON_MEMORY_REGION(start, header->p_memsz);
            memset(start, 0, header->p_memsz);
            memcpy(start, data + header->p_offset, header->p_filesz);
        }
    }
    return true;
}

static struct x86_instruction decode(const struct plan_module *module, uintptr_t address)
{
    struct x86_instruction instruction;
    const bool decoded = x86_decode(X86_MODE_64, (const uint8_t *)address,
                                    segment_bytes_at(module, address, PF_X), &instruction);
    assert(decoded);
    return instruction;
}

static void write_once(const struct plan_module *module, uintptr_t address, size_t size)
{
    assert(size <= segment_bytes_at(module, address, PF_X));
    for (size_t i = address - IMAGE; i < address - IMAGE + size; i++) {
        assert(!written[i]);
        written[i] = true;
    }
}

static void check_hop(const struct plan_module *module, uintptr_t from, uintptr_t hop)
{
    assert(hop - from + 128 < 256);
    write_once(module, hop, LONG_JUMP);
}

static void check_moved(const struct plan_module *module, const struct plan_entry *entry)
{
    uintptr_t address = entry->start + entry->kept;
    const uintptr_t end = address + entry->moved;
    while (address < end) {
        const struct x86_instruction instruction = decode(module, address);
        assert(instruction.flow != X86_FLOW_CALL && instruction.flow != X86_FLOW_CALL_INDIRECT &&
               instruction.flow != X86_FLOW_OTHER);
        address += instruction.length;
    }
    assert(address == end && entry->moved > 0 && entry->moved <= ENTRY_MOVED_LIMIT);
}

static void check_function(const struct plan_module *module, const struct plan_entry *entry)
{
    const uintptr_t first = entry->start + entry->kept;
    assert(entry->slot == 0 && entry->way != ENTRY_BY_DETOUR);
    if (entry->way == ENTRY_BY_CALL)
        assert(decode(module, first).flow == X86_FLOW_CALL && entry->moved == 0);
    else
        check_moved(module, entry);
    write_once(module, first, entry->way == ENTRY_BY_HOP ? SHORT_JUMP : LONG_JUMP);
    if (entry->way == ENTRY_BY_HOP)
        check_hop(module, first + SHORT_JUMP, entry->hop);
}

static void check_loop(const struct plan_module *module, const struct plan_detour *detour,
                       const struct plan_entry *entry)
{
    const struct x86_instruction jump = decode(module, detour->address);
    const uintptr_t target = x86_target(&jump, detour->address);
    assert(detour->kind == DETOUR_LOOP);
    assert(jump.flow == X86_FLOW_JUMP || jump.flow == X86_FLOW_BRANCH);
    assert(target == entry->start || target == entry->start + entry->kept);
    assert(jump.immediate_size == (detour->hop != 0 ? 1 : 4));
    write_once(module, detour->address, jump.length);
    if (detour->hop != 0)
        check_hop(module, detour->address + jump.length, detour->hop);
}

static void check_functions(const struct plan_module *module)
{
    struct plan plan = {0};
    if (plan_functions(module, &plan) != FORMAT_REASON_NONE)
        assert(plan.entry_count + plan.detour_count + plan.left_alone_count == 0);
    memset(written, 0, sizeof written);
    for (size_t i = 0; i < plan.entry_count; i++) {
        assert(i == 0 || plan.entries[i - 1].start < plan.entries[i].start);
        check_function(module, &plan.entries[i]);
    }
    for (size_t i = 0; i < plan.detour_count; i++) {
        assert(plan.detours[i].entry < plan.entry_count);
        check_loop(module, &plan.detours[i], &plan.entries[plan.detours[i].entry]);
    }
    for (size_t i = 0; i < plan.left_alone_count; i++)
        assert(plan.left_alone[i].reason >= FORMAT_REASON_NO_ROOM);
    plan_free(&plan);
}

static void check_library_calls(const struct plan_module *module)
{
    struct plan plan = {0};
    if (plan_library_calls(module, &plan) != FORMAT_REASON_NONE)
        assert(plan.entry_count + plan.detour_count == 0);
    for (size_t i = 0; i < plan.entry_count; i++) {
        const struct plan_entry *const entry = &plan.entries[i];
        assert(segment_bytes_at(module, entry->slot, 0) >= sizeof(uintptr_t));
        if (entry->way == ENTRY_BY_DETOUR)
            continue;
        assert(entry->way == ENTRY_BY_JUMP && entry->moved >= LONG_JUMP);
        check_moved(module, entry);
    }
    for (size_t i = 0; i < plan.detour_count; i++) {
        const struct plan_detour *const detour = &plan.detours[i];
        const struct x86_instruction use = decode(module, detour->address);
        assert(detour->entry < plan.entry_count && use.base == X86_RIP);
        assert(x86_target(&use, detour->address) == plan.entries[detour->entry].slot);
    }
    plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void *image;
    if (image == NULL)
        image = mmap((void *)IMAGE, IMAGE_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert(image == (void *)IMAGE);

    Elf64_Phdr headers[HEADERS_MAX];
    struct plan_module module;
    if (load(data, size, headers, &module)) {
        check_functions(&module);
        check_library_calls(&module);
    }
    return 0;
}
