/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads symbols from text, as nm or /proc/kallsyms gives it: ADDRESS [SIZE] CLASS NAME. */
#include <ctype.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"
#include "symbols/readers.h"

#define BLANKS " \t\r"

/* A lone letter is a class, even where it could be a hexadecimal digit. */
static bool take_number(char **line, uint64_t *value)
{
    const size_t length = strcspn(*line, BLANKS);
    char *end;
    const uint64_t number = strtoull(*line, &end, 16);
    if (end != *line + length || !isxdigit((unsigned char)**line) ||
        (length == 1 && isalpha((unsigned char)**line)))
        return false;
    *value = number;
    *line = end + strspn(end, BLANKS);
    return true;
}

static void read_line(struct symbol_table *table, char *line)
{
    struct symbol symbol = {0};
    line += strspn(line, BLANKS);
    if (!take_number(&line, &symbol.address))
        return; /* an undefined symbol, or a heading */
    take_number(&line, &symbol.size);
    const char class = line[0];
    if (class == '\0' || strchr("TtWwi", class) == NULL || strspn(line + 1, BLANKS) == 0)
        return;
    char *name = line + 1 + strspn(line + 1, BLANKS);
    size_t length = strcspn(name, "\t\r");
    while (length > 0 && name[length - 1] == ' ')
        length--;
    name[length] = '\0';
    symbol.name = string_pool_add(&table->strings, name);
    symbol.flags = class == 't' ? SYMBOL_LOCAL : class == 'T' ? 0 : SYMBOL_WEAK;
    if (length > 0 && name[0] != '$')
        VECTOR_PUSH(table->symbols, symbol);
}

void read_nm_symbols(struct symbol_table *table, const char *text, uint64_t end)
{
    char *copy = string_copy(text + text_mark_length(text));
    for (char *rest = copy; rest != NULL;)
        read_line(table, strsep(&rest, "\r\n"));
    free(copy);
    symbol_table_order(table);
    for (uint32_t i = table->symbols.count; i-- > 0;) {
        struct symbol *symbol = &table->symbols.items[i];
        if (symbol->size == 0 && symbol->address < end)
            symbol->size = end - symbol->address;
        end = symbol->address;
    }
}
