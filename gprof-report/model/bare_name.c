/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Strips a demangled name by matching its brackets. */
#include "model/bare_name.h"

#include <ctype.h>
#include <string.h>

#include "support/memory.h"
#include "support/text.h"

#define ANONYMOUS "(anonymous namespace)::"

/* From an opening bracket to just past its partner, or to the end. */
static size_t group_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] != '\0' && (length == 0 || depth > 0); length++)
        depth += (strchr("(<[{", text[length]) != NULL) - (strchr(")>]}", text[length]) != NULL);
    return length;
}

/* The brackets and spaces of an operator belong to its name. Returns 0 if none starts here. */
static size_t operator_length(const char *text)
{
    const size_t word = strlen("operator");
    if (!text_starts_with(text, "operator") || isalnum((unsigned char)text[word]) || text[word] == '_')
        return 0;
    if (text_starts_with(text + word, "()") || text_starts_with(text + word, "[]"))
        return word + 2;
    return word +
           (text[word] == ' ' ? strcspn(text + word, "(<") : strspn(text + word, "+-*/%^&|~!=<>,"));
}

char *bare_name(const char *name, bool keep_templates)
{
    char *bare = NEW_ARRAY(char, strlen(name) + 1);
    size_t used = 0;
    for (size_t length; *name != '\0'; name += length) {
        bool keep = true;
        length = operator_length(name);
        if (length == 0 && text_starts_with(name, ANONYMOUS)) {
            length = strlen(ANONYMOUS);
            keep = false;
        } else if (length == 0 && strchr("(<[{", *name) != NULL) {
            length = group_length(name);
            if (*name == '(' && strstr(name + length, "::") == NULL)
                break;
            keep = *name == '{' || (*name == '<' && keep_templates);
        } else if (length == 0) {
            length = 1;
            keep = *name != ' ';
            if (!keep && name[1] != '<' && name[1] != '[' && !text_starts_with(name, " const::"))
                used = 0; /* that was the return type */
        }
        if (keep) {
            memcpy(bare + used, name, length);
            used += length;
        }
    }
    bare[used] = '\0';
    return bare;
}
