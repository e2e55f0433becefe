/* SPDX-License-Identifier: MIT */
/* Private copies of the string functions that we and the compiler call. libc's may use vector
 * registers, and the program may replace them with instrumented ones. Context: hook. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

__asm__(".hidden memcpy, memmove, memset, memcmp, bcmp, strlen, strcmp");

typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;

/* Keeps the compiler from turning a loop into a call to the function that holds it. */
#define OPAQUE(value) __asm__("" : "+r"(value))

void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(any_word) <= size; i += sizeof(any_word)) {
        *(any_word *)((char *)to + i) = *(const any_word *)((const char *)from + i);
        OPAQUE(i);
    }
    for (; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
        OPAQUE(i);
    }
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    const bool backwards = (uintptr_t)to > (uintptr_t)from;
    for (size_t i = 0; i < size; i++) {
        const size_t at = backwards ? size - 1 - i : i;
        ((char *)to)[at] = ((const char *)from)[at];
        OPAQUE(i);
    }
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    const uint64_t word = (uint8_t)byte * UINT64_C(0x0101010101010101);
    size_t i = 0;
    for (; i + sizeof word <= size; i += sizeof word) {
        *(any_word *)((char *)to + i) = word;
        OPAQUE(i);
    }
    for (; i < size; i++) {
        ((char *)to)[i] = (char)byte;
        OPAQUE(i);
    }
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const uint8_t *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

/* What clang makes of a memcmp whose sign is not used. */
int bcmp(const void *left, const void *right, size_t size) __attribute__((alias("memcmp")));

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0') {
        length++;
        OPAQUE(length);
    }
    return length;
}

int strcmp(const char *left, const char *right)
{
    while (*left != '\0' && *left == *right)
        left++, right++;
    return (uint8_t)*left - (uint8_t)*right;
}
