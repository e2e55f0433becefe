/* SPDX-License-Identifier: MIT */
/* The runtime's strings, against libc's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

static void formats_as_snprintf_at_every_capacity(void **state)
{
    (void)state;
#define EXAMPLE                                                                                    \
    "%s|%d %d %d|%lu %lx %lx%s.", "a%sé", INT_MIN, 0, INT_MAX, ULONG_MAX, 0xabcUL, 0UL, ""
    for (size_t capacity = 1; capacity < 80; capacity++) {
        char ours[80] = "", theirs[80] = "";
        ours[capacity] = theirs[capacity] = '#';
        const int length = snprintf(theirs, capacity, EXAMPLE);
        assert_int_equal(text_format(ours, capacity, EXAMPLE), (size_t)length < capacity);
        assert_memory_equal(ours, theirs, sizeof ours);
    }
}

static void assert_number(const char *text, unsigned base, uint64_t expected, const char *rest)
{
    uint64_t number = 1;
    assert_true(text_read_number(&text, base, &number));
    assert_int_equal(number, expected);
    assert_string_equal(text, rest);
}

static void assert_no_number(const char *text, unsigned base)
{
    assert_false(text_read_number(&text, base, &(uint64_t){0}));
}

static void reads_numbers_that_fit(void **state)
{
    (void)state;
    assert_number("0", 10, 0, "");
    assert_number("12ab", 10, 12, "ab");
    assert_number("12afg", 16, 0x12af, "g");
    assert_number("18446744073709551615:", 10, UINT64_MAX, ":");
    assert_no_number("18446744073709551616", 10);
    assert_no_number("10000000000000000", 16);
    assert_no_number("", 10);
    assert_no_number("-1", 10);
}

static void finds_parts(void **state)
{
    (void)state;
    assert_string_equal(text_after("NAME=1", "NAME"), "=1");
    assert_null(text_after("NAM", "NAME"));
    assert_string_equal(text_find("a/b/c", '/'), "/b/c");
    assert_string_equal(text_find("abc", '/'), "");
    assert_string_equal(text_base_name("/a/b.so"), "b.so");
    assert_string_equal(text_base_name("plain"), "plain");
    assert_string_equal(text_base_name("a/"), "");
}

static void keeps_copies_beyond_its_first_store(void **state)
{
    (void)state;
    char text[32];
    const char *const first = text_keep("first");
    for (int i = 0; i < 9000; i++) {
        snprintf(text, sizeof text, "%030d", i);
        assert_string_equal(text_keep(text), text);
    }
    assert_string_equal(first, "first");
}

/* The value is one of FNV's published test vectors. */
static void hashes_in_pieces(void **state)
{
    (void)state;
    assert_int_equal(text_hash(text_hash(TEXT_HASH_START, "foo", 3), "bar", 3),
                     UINT64_C(0x85944171f73967e8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_as_snprintf_at_every_capacity),
        cmocka_unit_test(reads_numbers_that_fit),
        cmocka_unit_test(finds_parts),
        cmocka_unit_test(keeps_copies_beyond_its_first_store),
        cmocka_unit_test(hashes_in_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
