/* SPDX-License-Identifier: MIT */
/* Finds the addresses of code that data holds: jump tables, tables of labels, and pointers to
 * functions. A stray number may be taken for one, which at worst leaves a function alone.
 * Context: signal, for all. */
#include "plan/x86_64/survey.h"

/* The jump table of position-independent code holds distances from its own start. Its length is
 * not known, so it is taken to go on while they lead to instructions. */
static void follow_table(struct survey *survey, uintptr_t address, uintptr_t table)
{
    struct function *const from = survey_function_at(survey, address);
    const int32_t *const distances = (const int32_t *)table;
    const size_t limit = segment_bytes_at(survey->module, table, 0) / sizeof *distances;
    for (size_t i = 0; i < limit; i++) {
        const uintptr_t target = table + (uintptr_t)(intptr_t)distances[i];
        if (distances[i] == 0 || !survey_is_instruction(survey, target))
            break;
        from->facts |= FACT_HAS_JUMP_TABLE;
        /* clang points unreachable cases at the function's end, but a cold part may start there. */
        if (target != function_end(from) || target == from[1].start)
            survey_note_table_jump(survey, from, address, target);
    }
}

/* A pointer to an entry may be a label too. It is taken for one if it stands in a table next to a
 * label of the same function, so each pointer is compared with the one before it. */
struct neighbours {
    struct survey *survey;
    uintptr_t word;
    struct function *function;
    bool is_entry;
};

static void note_entry_beside_label(struct survey *survey, struct function *entered,
                                    struct function *labelled)
{
    if (function_is_listed_behind(entered, labelled) && !(entered->facts & FACT_CALLED))
        entered->facts |=
            FACT_MAY_BE_PART |
            (function_is_placed_as_part_of(entered, labelled) ? FACT_IS_PLACED_AS_PART : 0);
    else if (entered == labelled || entered == &survey->functions[labelled->visitor])
        function_leave_alone(entered, FORMAT_REASON_LOOP);
}

static void note_word(uintptr_t word, uintptr_t target, void *argument)
{
    struct neighbours *const last = argument;
    struct survey *const survey = last->survey;
    if (!survey_spans(survey, target))
        return;
    survey_note_pointer(survey, NULL, target);
    struct function *const function = survey_function_at(survey, target);
    if (function == survey->functions)
        return;
    const bool is_entry = function_is_entry(function, target);
    if (word == last->word + sizeof word && last->function != NULL && is_entry != last->is_entry)
        note_entry_beside_label(survey, is_entry ? function : last->function,
                                is_entry ? last->function : function);
    *last = (struct neighbours){survey, word, function, is_entry};
}

/* A module at a fixed address has no relocations to say which words are pointers. */
static void scan_segment(struct neighbours *neighbours, const Elf64_Phdr *segment)
{
    const struct survey *const survey = neighbours->survey;
    const size_t size = segment->p_filesz < segment->p_memsz ? segment->p_filesz : segment->p_memsz;
    const uintptr_t end = segment->p_vaddr + size;
    for (uintptr_t word = (segment->p_vaddr + 7) & -8UL; word + 8 <= end; word += 8) {
        const uintptr_t value = *(const uintptr_t *)word;
        if (survey_is_instruction(survey, value))
            note_word(word, value, neighbours);
    }
}

void survey_follow_pointers(struct survey *survey)
{
    /* Following a table adds references, which can move the list. */
    for (size_t i = 0; i < survey->reference_count; i++) {
        const struct reference reference = survey->references[i];
        if (reference.kind == REFERENCE_TABLE)
            follow_table(survey, reference.from, reference.to);
        else if (reference.kind == REFERENCE_NUMBER && survey_is_instruction(survey, reference.to))
            survey_note_pointer(survey, survey_function_at(survey, reference.from), reference.to);
    }

    struct neighbours neighbours = {.survey = survey};
    dynamic_visit_pointers(&survey->dynamic, note_word, &neighbours);
    const struct plan_module *const module = survey->module;
    for (size_t i = 0; module->bias == 0 && i < module->header_count; i++)
        if (module->headers[i].p_type == PT_LOAD && module->headers[i].p_flags & PF_R)
            scan_segment(&neighbours, &module->headers[i]);
}
