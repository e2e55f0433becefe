/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs every line program once for the bounds of its sequences, and keeps the rows and file names
 * only of those that are asked about. */
#include "symbols/line_table.h"

#include <string.h>

#include "support/memory.h"
#include "support/text.h"
#include "symbols/dwarf_entries.h"
#include "symbols/sorted.h"

enum opcode {
    OP_EXTENDED = 0,
    OP_COPY = 1,
    OP_ADVANCE_PC = 2,
    OP_ADVANCE_LINE = 3,
    OP_SET_FILE = 4,
    OP_CONST_ADD_PC = 8,
    OP_FIXED_ADVANCE_PC = 9,
};
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2 };
enum { CONTENT_PATH = 1, CONTENT_DIRECTORY = 2 };

struct line_program {
    uint64_t start;         /* its offset in .debug_line */
    struct dwarf_unit unit; /* at the list of directories */
    const uint8_t *operand_counts;
    uint8_t instruction_size, line_range, first_special;
    int8_t line_base;
    const char *directory;                           /* that it was compiled in, before DWARF 5 */
    uint32_t first_directory, first_file, files_end; /* in `files`; all 0 until they are read */
};

struct line_sequence {
    uint64_t address, end;
    size_t offset;
    uint32_t program;
    uint32_t first_row, row_count;
};

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

struct line_file {
    const char *name;
    uint64_t directory;
    const char *path; /* NULL until it is needed */
};

enum step { STEP_NOTHING, STEP_ROW, STEP_END };

static enum step run_extended(struct cursor *in, struct line_row *row)
{
    const uint64_t size = dwarf_uleb128(in);
    struct cursor operation = *in;
    cursor_bytes(in, size);
    const uint8_t opcode = size > 0 ? cursor_u8(&operation) : 0;
    if (opcode == EXTENDED_SET_ADDRESS && size - 1 <= sizeof row->address)
        row->address = cursor_unsigned(&operation, size - 1);
    return opcode == EXTENDED_END_SEQUENCE ? STEP_END : STEP_NOTHING;
}

static enum step run_opcode(const struct line_program *program, struct cursor *in,
                            struct line_row *row)
{
    const uint8_t opcode = cursor_u8(in);
    if (opcode >= program->first_special || opcode == OP_CONST_ADD_PC) {
        const bool special = opcode >= program->first_special;
        const unsigned advance = (special ? opcode : UINT8_MAX) - program->first_special;
        row->address += (uint64_t)(advance / program->line_range) * program->instruction_size;
        if (!special)
            return STEP_NOTHING;
        row->line += (uint32_t)program->line_base + advance % program->line_range;
        return STEP_ROW;
    }
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended(in, row);
    case OP_COPY:
        return STEP_ROW;
    case OP_ADVANCE_PC:
        row->address += dwarf_uleb128(in) * program->instruction_size;
        break;
    case OP_ADVANCE_LINE:
        row->line += (uint32_t)dwarf_sleb128(in);
        break;
    case OP_SET_FILE:
        row->file = (uint32_t)dwarf_uleb128(in);
        break;
    case OP_FIXED_ADVANCE_PC:
        row->address += cursor_u16(in);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            dwarf_uleb128(in);
    }
    return STEP_NOTHING;
}

/* Finds the sequence's bounds, which are empty if it is cut short, and adds its rows on request. */
static void run_sequence(struct line_table *table, struct line_sequence *sequence,
                         struct cursor *in, bool keep_rows)
{
    const struct line_program *program = &table->programs.items[sequence->program];
    struct line_row row = {.file = 1, .line = 1};
    for (bool started = false; cursor_left(in) > 0;) {
        const enum step step = run_opcode(program, in, &row);
        if (step == STEP_END) {
            sequence->end = row.address;
            return;
        }
        if (step == STEP_ROW && !started)
            sequence->address = row.address;
        if (step == STEP_ROW && keep_rows)
            VECTOR_PUSH(table->rows, row);
        started |= step == STEP_ROW;
    }
}

/* Returns the program's opcodes; none if it is damaged. */
static struct cursor read_header(struct line_program *program)
{
    struct dwarf_unit *unit = &program->unit;
    struct cursor *in = &unit->bytes;
    if (unit->version >= 5)
        cursor_u16(in); /* the sizes of an address and a segment */
    const uint64_t size = cursor_unsigned(in, unit->offset_size);
    struct cursor opcodes = dwarf_seek(*in, size);
    program->instruction_size = cursor_u8(in);
    cursor_bytes(in, unit->version >= 4 ? 2 : 1); /* operations in an instruction; is_stmt */
    program->line_base = (int8_t)cursor_u8(in);
    program->line_range = cursor_u8(in);
    program->first_special = cursor_u8(in);
    program->operand_counts = cursor_bytes(in, (size_t)program->first_special - 1);
    opcodes.overrun |= in->overrun || program->line_range == 0;
    return opcodes;
}

void line_table_read(struct line_table *table, const struct dwarf_sections *sections)
{
    *table = (struct line_table){0};
    for (struct cursor section = sections->lines; cursor_left(&section) > 0;) {
        struct line_program program = {.start = section.offset};
        program.unit = dwarf_next_unit(sections, &section);
        struct cursor in = read_header(&program);
        const uint32_t index = VECTOR_PUSH(table->programs, program);
        table->needs_directories |= program.unit.version < 5;
        while (cursor_left(&in) > 0) {
            struct line_sequence sequence = {.offset = in.offset, .program = index};
            run_sequence(table, &sequence, &in, false);
            /* Linkers leave the lines of code that they dropped, at address 0. */
            if (sequence.address != 0 && sequence.address < sequence.end)
                VECTOR_PUSH(table->sequences, sequence);
        }
    }
    VECTOR_SORT(table->sequences, sorted_compare);
}

static bool note_directory(void *context, const struct dwarf_entry *entry)
{
    struct line_table *table = context;
    const uint32_t rank = SORTED_RANK(table->programs, entry->line_table);
    if (rank > 0 && table->programs.items[rank - 1].start == entry->line_table)
        table->programs.items[rank - 1].directory = entry->directory;
    return false;
}

void line_table_read_directories(struct line_table *table, const struct dwarf_sections *sections)
{
    dwarf_walk(sections, note_directory, table);
}

/* Before DWARF 5, the entries of a list are numbered from 1, and an empty name ends it. */
static void read_old_list(struct line_table *table, struct cursor *in, const char *first,
                          bool files)
{
    VECTOR_PUSH(table->files, {.name = first});
    for (const char *name = cursor_string(in); name && name[0] != '\0'; name = cursor_string(in)) {
        VECTOR_PUSH(table->files, {.name = name, .directory = files ? dwarf_uleb128(in) : 0});
        for (int i = 0; files && i < 2; i++) /* its time and size */
            dwarf_uleb128(in);
    }
}

static void read_list(struct line_table *table, struct dwarf_unit *unit)
{
    const uint8_t field_count = cursor_u8(&unit->bytes);
    const struct cursor first_field = unit->bytes;
    for (unsigned i = 0; i < 2U * field_count; i++)
        dwarf_uleb128(&unit->bytes);
    const uint64_t count = dwarf_uleb128(&unit->bytes);
    for (uint64_t i = 0; i < count && count - i <= cursor_left(&unit->bytes); i++) {
        struct line_file file = {0};
        struct cursor fields = first_field;
        for (unsigned j = 0; j < field_count; j++) {
            const uint64_t content = dwarf_uleb128(&fields);
            const uint64_t form = dwarf_uleb128(&fields);
            if (content == CONTENT_PATH)
                file.name = dwarf_text(unit, form);
            else if (content == CONTENT_DIRECTORY)
                file.directory = dwarf_number(unit, form);
            else
                dwarf_number(unit, form);
        }
        VECTOR_PUSH(table->files, file);
    }
}

static void read_files(struct line_table *table, struct line_program *program)
{
    struct dwarf_unit unit = program->unit;
    program->first_directory = table->files.count;
    if (unit.version >= 5)
        read_list(table, &unit);
    else
        read_old_list(table, &unit.bytes, program->directory, false);
    program->first_file = table->files.count;
    if (unit.version >= 5)
        read_list(table, &unit);
    else
        read_old_list(table, &unit.bytes, NULL, true);
    program->files_end = table->files.count;
}

const char *line_table_path(struct line_table *table, const char *path)
{
    if (path == NULL)
        return NULL;
    /* libbfd gives a relative directory of compilation twice: ./dir/./dir/file.c */
    const char *again = text_starts_with(path, "./") ? strstr(path, "/./") : NULL;
    if (again != NULL && strncmp(path, again + 1, (size_t)(again + 1 - path)) == 0)
        path = again + 1;
    char *clean = string_copy(path);
    for (char *dot = strstr(clean, "/./"); dot != NULL; dot = strstr(dot, "/./"))
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    const char *pooled = string_pool_add(&table->paths, clean);
    free(clean);
    return pooled;
}

/* Puts the directory before a relative path, which it frees. */
static char *under(const struct line_table *table, const struct line_program *program,
                   uint64_t directory, char *path)
{
    if (path[0] == '/' || directory >= program->first_file - program->first_directory)
        return path;
    const char *name = table->files.items[program->first_directory + directory].name;
    char *joined = name != NULL ? string_format("%s/%s", name, path) : string_copy(path);
    free(path);
    return joined;
}

static const char *file_path(struct line_table *table, struct line_program *program, uint32_t index)
{
    if (program->files_end == 0)
        read_files(table, program);
    if (index >= program->files_end - program->first_file)
        return NULL;
    struct line_file *file = &table->files.items[program->first_file + index];
    if (file->path == NULL && file->name != NULL) {
        char *path = under(table, program, file->directory, string_copy(file->name));
        if (file->directory != 0)
            path = under(table, program, 0, path);
        file->path = line_table_path(table, path);
        free(path);
    }
    return file->path;
}

struct source_line line_table_find(struct line_table *table, uint64_t address, bool first)
{
    const uint32_t rank = SORTED_RANK(table->sequences, address);
    if (rank == 0 || address >= table->sequences.items[rank - 1].end)
        return (struct source_line){0};
    struct line_sequence *sequence = &table->sequences.items[rank - 1];
    struct line_program *program = &table->programs.items[sequence->program];
    if (sequence->row_count == 0) {
        struct cursor in = program->unit.bytes;
        in.offset = sequence->offset;
        sequence->first_row = table->rows.count;
        run_sequence(table, sequence, &in, true);
        sequence->row_count = table->rows.count - sequence->first_row;
    }
    const struct line_row *rows = table->rows.items + sequence->first_row;
    uint32_t index = sorted_rank(rows, sequence->row_count, sizeof *rows, address);
    if (index-- == 0)
        return (struct source_line){0};
    while (first && index > 0 && rows[index - 1].address == address)
        index--;
    return (struct source_line){file_path(table, program, rows[index].file), rows[index].line};
}

void line_table_free(struct line_table *table)
{
    VECTOR_FREE(table->programs);
    VECTOR_FREE(table->sequences);
    VECTOR_FREE(table->rows);
    VECTOR_FREE(table->files);
    string_pool_free(&table->paths);
}
