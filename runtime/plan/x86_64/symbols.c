/* SPDX-License-Identifier: MIT */
/* What a module's headers and dynamic symbols tell: whether it may be patched at all, where other
 * modules enter it, and where its -pg hooks are. Context: signal, for all. */
#include <string.h>

#include "base/system.h"
#include "plan/x86_64/survey.h"

/* A module that defines one of these depends on its code being as it was built. */
static const char *const own_code_marks[] = {
    /* Go and OCaml run code on small stacks of their own, and look up where it was interrupted. */
    "_cgo_topofstack",
    "caml_start_program",
    /* .NET copies and rewrites its write barriers. */
    "coreclr_initialize",
    /* These FIPS modules take a checksum of their code in memory. */
    "BORINGSSL_integrity_test",
    "FIPS_incore_fingerprint",
    "wolfCrypt_GetCoreHash_fips",
    NULL,
};

static const char *const pg_hooks[] = {"mcount", "_mcount", "__fentry__", NULL};
static const char *const instrumenting_hooks[] = {"__cyg_profile_func_enter", NULL};

static bool is_one_of(const char *name, const char *const *names)
{
    for (; *names != NULL; names++)
        if (name[0] == (*names)[0] && strcmp(name, *names) == 0)
            return true;
    return false;
}

static bool has_go_note(const struct plan_module *module, const Elf64_Phdr *header)
{
    uintptr_t at = module->bias + header->p_vaddr;
    if (at % 4 != 0 || header->p_memsz > segment_bytes_at(module, at, 0))
        return false;
    const size_t alignment = header->p_align == 8 ? 8 : 4;
    for (const uintptr_t end = at + header->p_memsz; at + sizeof(Elf64_Nhdr) + 4 <= end;) {
        const Elf64_Nhdr *const note = (const Elf64_Nhdr *)at;
        if (memcmp(note + 1, "Go", sizeof "Go") == 0)
            return true;
        at += round_up(sizeof *note + note->n_namesz, alignment) +
              round_up(note->n_descsz, alignment);
    }
    return false;
}

static bool headers_forbid_patching(const struct survey *survey)
{
    const struct plan_module *const module = survey->module;
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *const header = &module->headers[i];
        if (header->p_type == PT_LOAD && header->p_flags & PF_X && header->p_flags & PF_W)
            return true;
        if (header->p_type == PT_NOTE && has_go_note(module, header))
            return true;
    }
    /* The loader would write over the patches. */
    const struct dynamic *const dynamic = &survey->dynamic;
    for (size_t i = 0; i < dynamic->tag_count && dynamic->tags[i].d_tag != DT_NULL; i++)
        if (dynamic->tags[i].d_tag == DT_TEXTREL)
            return true;
    return dynamic_number(dynamic, DT_FLAGS) & DF_TEXTREL;
}

static const uint32_t *open_hash_table(const struct dynamic *dynamic, int64_t tag, size_t *words)
{
    const uintptr_t table = dynamic_address(dynamic, tag);
    *words = table != 0 && table % 4 == 0 ? segment_bytes_at(&dynamic->module, table, 0) / 4 : 0;
    return (const uint32_t *)table;
}

/* Only the hash tables tell. In GNU's, the last symbol ends the chain that starts last. */
static size_t count_symbols(const struct dynamic *dynamic)
{
    size_t words;
    const uint32_t *table = open_hash_table(dynamic, DT_HASH, &words);
    if (words >= 2)
        return table[1];
    table = open_hash_table(dynamic, DT_GNU_HASH, &words);
    if (words < 4)
        return 0;
    const size_t first_hashed = table[1], buckets = 4 + 2 * (size_t)table[2];
    const size_t chains = buckets + table[0];
    size_t last = 0;
    for (size_t i = buckets; i < chains && i < words; i++)
        last = table[i] > last ? table[i] : last;
    if (last < first_hashed)
        return 0;
    while (chains + last - first_hashed < words && !(table[chains + last - first_hashed] & 1))
        last++;
    return last + 1;
}

static void add_hook(struct survey *survey, uintptr_t address)
{
    if (survey->hook_count < SURVEY_HOOKS_MAX)
        survey->hooks[survey->hook_count++] = address;
}

static void find_hook_slots(struct survey *survey, struct dynamic_relocations relocations)
{
    const struct dynamic *const dynamic = &survey->dynamic;
    for (size_t i = 0; i < relocations.count; i++) {
        const Elf64_Rela *const relocation = &relocations.items[i];
        if (is_one_of(dynamic_name(dynamic, dynamic_symbol(dynamic, relocation)), pg_hooks))
            add_hook(survey, survey->module->bias + relocation->r_offset);
    }
}

enum format_reason survey_read_symbols(struct survey *survey)
{
    const struct dynamic *const dynamic = &survey->dynamic;
    if (dynamic_imports(dynamic, instrumenting_hooks))
        return FORMAT_REASON_INSTRUMENTED;
    if (headers_forbid_patching(survey))
        return FORMAT_REASON_OWN_CODE;
    find_hook_slots(survey, dynamic->plt);
    find_hook_slots(survey, dynamic->other);

    const size_t count = count_symbols(dynamic);
    for (size_t i = 1; i < count && i < dynamic->symbol_limit; i++) {
        const Elf64_Sym *const symbol = &dynamic->symbols[i];
        const uintptr_t address = survey->module->bias + symbol->st_value;
        const unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || type == STT_TLS ||
            !survey_spans(survey, address))
            continue;
        const char *const name = dynamic_name(dynamic, symbol);
        if (is_one_of(name, own_code_marks))
            return FORMAT_REASON_OWN_CODE;
        if (is_one_of(name, pg_hooks)) {
            add_hook(survey, address);
            function_leave_alone(survey_function_at(survey, address), FORMAT_REASON_NOT_CALLED);
        }
        if (type == STT_OBJECT)
            survey_note_access(survey, address);
        else
            survey_note_call(survey, address);
    }
    return FORMAT_REASON_NONE;
}
