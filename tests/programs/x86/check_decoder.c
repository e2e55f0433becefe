/* SPDX-License-Identifier: MIT */
/* Reads `objdump -dw` and prints each line on which the decoder disagrees, then the number of
 * instructions. The argument is 32 or 64. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "x86/skim.h"

static bool has_word(const char *text, const char *word)
{
    const char *const found = strstr(text, word);
    return found != NULL && (found[-1] == '\t' || found[-1] == ' ') &&
           memchr(text, '<', (size_t)(found - text)) == NULL;
}

static bool flow_agrees(const struct x86_instruction *decoded, const char *text)
{
    const bool indirect = strstr(text, " *") != NULL && strstr(text, "<*ABS*") == NULL;
    if (has_word(text, "call "))
        return decoded->flow == (indirect ? X86_FLOW_CALL_INDIRECT : X86_FLOW_CALL);
    if (has_word(text, "jmp "))
        return decoded->flow == (indirect ? X86_FLOW_JUMP_INDIRECT : X86_FLOW_JUMP);
    if (has_word(text, "j") || has_word(text, "loop"))
        return decoded->flow == X86_FLOW_BRANCH;
    if (has_word(text, "ret"))
        return decoded->flow == (strchr(text, '$') != NULL ? X86_FLOW_OTHER : X86_FLOW_RETURN);
    return decoded->flow == X86_FLOW_NEXT || decoded->flow == X86_FLOW_OTHER;
}

/* objdump ends the line with the target, as "ADDRESS <symbol>". */
static bool target_agrees(const struct x86_instruction *decoded, uint64_t address, const char *text)
{
    if (decoded->base != X86_RIP && decoded->flow != X86_FLOW_CALL &&
        decoded->flow != X86_FLOW_JUMP && decoded->flow != X86_FLOW_BRANCH)
        return strstr(text, "(%rip)") == NULL;
    char target[32];
    snprintf(target, sizeof target, " %lx <", x86_target(decoded, address));
    return strstr(text, target) != NULL;
}

static bool skimming_agrees(const struct x86_skimmer *skimmer, const uint8_t *code,
                            const struct x86_instruction *decoded)
{
    static const enum x86_flow flows[] = {[X86_SKIMMED_PLAIN] = X86_FLOW_NEXT,
                                          [X86_SKIMMED_CALL] = X86_FLOW_CALL,
                                          [X86_SKIMMED_JUMP] = X86_FLOW_JUMP,
                                          [X86_SKIMMED_BRANCH] = X86_FLOW_BRANCH};
    unsigned length;
    const enum x86_skimmed kind = x86_skim(skimmer, code, &length);
    return kind == X86_SKIMMED_NOTHING ||
           (length == decoded->length && flows[kind] == decoded->flow && decoded->base != X86_RIP &&
            (kind == X86_SKIMMED_PLAIN ||
             x86_skimmed_distance(code, length) == decoded->immediate));
}

int main(int count, char **words)
{
    const enum x86_mode mode = count > 1 && strcmp(words[1], "32") == 0 ? X86_MODE_32 : X86_MODE_64;
    struct x86_skimmer skimmer;
    x86_skimmer_prepare(&skimmer);
    long instructions = 0;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        char *at;
        const uint64_t address = strtoull(line, &at, 16);
        const char *const text = strncmp(at, ":\t", 2) == 0 ? strchr(at + 2, '\t') : NULL;
        if (text == NULL)
            continue;
        uint8_t code[X86_LENGTH_MAX + 1] = {0};
        size_t size = 0;
        for (at += 2; at < text && *at != ' ' && size < X86_LENGTH_MAX; at += 3)
            code[size++] = (uint8_t)strtoul(at, NULL, 16);
        /* objdump shows fwait and the x87 instruction after it as one. */
        const size_t skipped = size > 1 && code[0] == 0x9b;
        struct x86_instruction decoded, cut;
        if (!x86_decode(mode, code + skipped, size - skipped, &decoded) ||
            decoded.length != size - skipped ||
            x86_decode(mode, code + skipped, size - skipped - 1, &cut) ||
            (mode == X86_MODE_64 && !skimming_agrees(&skimmer, code + skipped, &decoded)) ||
            !flow_agrees(&decoded, text) || !target_agrees(&decoded, address + skipped, text))
            fputs(line, stdout);
        instructions++;
    }
    free(line);
    printf("%ld\n", instructions);
    return 0;
}
