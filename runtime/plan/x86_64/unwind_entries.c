/* SPDX-License-Identifier: MIT */
/* Lists a module's functions from .eh_frame, with their landing pads. Context: signal, for all. */
#include "plan/unwind_tables.h"
#include "plan/x86_64/survey.h"
#include "unwind/rule.h"

enum { CFA_NOP = 0x00, CFA_ADVANCE_LOC1 = 0x02, CFA_ADVANCE_LOC4 = 0x04, CFA_DEF_CFA = 0x0c };
enum { CFA_ADVANCE_LOC = 0x40, CFA_OPERAND_MASK = 0x3f };

struct tables {
    struct survey *survey;
    struct unwind_tables unwind;
    uintptr_t plain_common_program; /* one that is known to describe a function just called */
};

static uintptr_t record_of_row(const struct tables *tables, uint32_t row)
{
    const struct eh_index_row *const rows = (const struct eh_index_row *)tables->unwind.index.rows;
    return tables->unwind.index.base + (uintptr_t)(intptr_t)rows[row].entry;
}

static bool is_just_called(const struct rule *rule)
{
    if (rule->cfa.kind != RECOVER_REGISTER || rule->cfa.source != REGISTER_SP ||
        rule->cfa.offset != 8 || rule->count != 1)
        return false;
    const struct recovery *const saved = &rule->saved[0];
    return saved->column == REGISTER_RETURN && saved->kind == RECOVER_AT_CFA && saved->offset == -8;
}

static void judge_first_row(struct tables *tables, const struct eh_entry *entry,
                            struct function *function)
{
    struct cursor program =
        cursor_open(&tables->unwind.memory, entry->program.start, entry->program.size);
    const uint8_t first = cursor_byte(&program);
    /* Most entries take their first row from the common entry unchanged. */
    const bool advances =
        ((first & ~CFA_OPERAND_MASK) == CFA_ADVANCE_LOC && first & CFA_OPERAND_MASK) ||
        (first >= CFA_ADVANCE_LOC1 && first <= CFA_ADVANCE_LOC4);
    const bool inherits = advances || first == CFA_NOP;
    if (inherits && entry->common_program.start == tables->plain_common_program)
        return;

    union rule_storage storage;
    if (!rule_from_entry(&tables->unwind.memory, entry, entry->code.start, &storage.rule))
        function_leave_alone(function, FORMAT_REASON_NOT_DECODED);
    else if (storage.rule.kind != RULE_CALL) /* _start, or a signal trampoline */
        function_leave_alone(function, FORMAT_REASON_NOT_CALLED);
    else if (!is_just_called(&storage.rule))
        function->facts |= FACT_HAS_FRAME;
    else if (inherits)
        tables->plain_common_program = entry->common_program.start;
    else if (first == CFA_DEF_CFA)
        function->facts |= FACT_RESTATES_FRAME;
}

/* Returns whether the entry has a table of exception handlers to read later. */
static bool add_function(struct tables *tables, uintptr_t record, const struct eh_entry *entry)
{
    struct survey *const survey = tables->survey;
    struct function *const last = &survey->functions[survey->function_count];
    const uintptr_t start = entry->code.start, end = start + entry->code.size;
    if (entry->code.size == 0 || entry->code.size > segment_bytes_at(survey->module, start, PF_X))
        return false;
    if (start >= function_end(last)) {
        struct function *const function =
            survey_add_function(survey, start, (uint32_t)(end - start));
        function->record = (uint32_t)record;
        function->record_end = (uint32_t)(entry->program.start + entry->program.size);
        judge_first_row(tables, entry, function);
    } else if (start != last->start || end != function_end(last)) {
        function_leave_alone(last, FORMAT_REASON_NOT_DECODED);
    }
    return entry->handlers_encoding != EH_OMITTED;
}

static void note_landing_pad(struct address_range calls, uintptr_t pad, void *survey)
{
    (void)calls;
    survey_note_landing_pad(survey, pad);
}

static bool parse_row(struct tables *tables, uint32_t row, struct eh_entry *entry)
{
    const uintptr_t record = record_of_row(tables, row);
    return unwind_tables_focus(&tables->unwind, record) &&
           eh_entry_parse(&tables->unwind.memory, record, entry);
}

enum format_reason survey_read_unwind_entries(struct survey *survey)
{
    struct tables tables = {.survey = survey};
    if (!unwind_tables_open(&tables.unwind, survey->module))
        return FORMAT_REASON_NO_TABLES;
    const enum format_reason reason = survey_open(survey, tables.unwind.index.count);
    if (reason != FORMAT_REASON_NONE)
        return reason;

    struct eh_entry entry;
    bool has_handlers = false;
    for (uint32_t row = 0; row < tables.unwind.index.count; row++) {
        if (!parse_row(&tables, row, &entry) ||
            entry.code.start < survey->functions[survey->function_count].start)
            return FORMAT_REASON_NO_TABLES;
        has_handlers |= add_function(&tables, record_of_row(&tables, row), &entry);
    }
    survey_end_functions(survey);

    /* A landing pad can be in another function, so these wait until all are listed. */
    for (uint32_t row = 0; has_handlers && row < tables.unwind.index.count; row++)
        if (parse_row(&tables, row, &entry) &&
            !unwind_tables_visit_pads(&tables.unwind, &entry, note_landing_pad, survey))
            function_leave_alone(survey_function_at(survey, entry.code.start),
                                 FORMAT_REASON_NOT_DECODED);
    return FORMAT_REASON_NONE;
}
