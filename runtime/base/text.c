/* SPDX-License-Identifier: MIT */
/* Builds and parses strings without stdio. Context: signal, for all. */
#include "base/text.h"

#include <string.h>

#include "base/system.h"

enum { NUMBER_CAPACITY = 24 };

static const char *spell(char digits[NUMBER_CAPACITY], uint64_t number, unsigned base,
                         bool negative)
{
    char *first = digits + NUMBER_CAPACITY;
    *--first = '\0';
    do
        *--first = "0123456789abcdef"[number % base];
    while ((number /= base) != 0);
    if (negative)
        *--first = '-';
    return first;
}

bool text_format_list(char *to, size_t capacity, const char *format, va_list arguments)
{
    size_t length = 0;
    for (; *format != '\0'; format++) {
        char buffer[NUMBER_CAPACITY] = {*format};
        const char *piece = buffer;
        if (*format == '%' && *++format == 's') {
            piece = va_arg(arguments, const char *);
        } else if (buffer[0] == '%' && *format == 'd') {
            const int64_t number = va_arg(arguments, int);
            piece = spell(buffer, (uint64_t)(number < 0 ? -number : number), 10, number < 0);
        } else if (buffer[0] == '%') {
            piece = spell(buffer, va_arg(arguments, uint64_t), *++format == 'x' ? 16 : 10, false);
        }
        for (; *piece != '\0'; piece++, length++)
            if (length < capacity)
                to[length] = *piece;
    }
    to[length < capacity ? length : capacity - 1] = '\0';
    return length < capacity;
}

bool text_format(char *to, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const bool whole = text_format_list(to, capacity, format, arguments);
    va_end(arguments);
    return whole;
}

static unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a') + 10 : 16;
}

bool text_read_number(const char **text, unsigned base, uint64_t *number)
{
    const char *const first = *text;
    for (*number = 0; digit_value(**text) < base; ++*text)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(**text), number))
            return false;
    return *text != first;
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix != '\0'; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

const char *text_find(const char *text, char wanted)
{
    while (*text != '\0' && *text != wanted)
        text++;
    return text;
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (; *path != '\0'; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

char *text_keep(const char *text)
{
    const size_t size = strlen(text) + 1;
    char *const copy = system_keep(size);
    return copy != NULL ? memcpy(copy, text, size) : NULL;
}

uint64_t text_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}
