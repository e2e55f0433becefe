/* Tail calls into a library and back. Each shape runs a different number of times. */
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline, used))
#define TIMES(count) for (volatile int i = 0; i < (count); i++)

void library_apply(void (*callback)(void));

static volatile int sink;
static void *volatile nothing;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the pointer that is freed again and again is null */

KEEP void release(void *block)
{
    free(block);
}

KEEP void forget(void *block)
{
    sink++;
    release(block);
}

KEEP void release_if(int wanted, void *block)
{
    if (wanted)
        free(block);
}

KEEP void left(void)
{
    sink += 2;
    free(nothing);
}

KEEP void right(void)
{
    sink += 3;
    free(nothing);
}

/* Two chains lead from here to free, and the counts tell them apart. */
KEEP void diamond(int value)
{
    if (value % 3 == 0)
        left();
    else
        right();
}

KEEP void seldom(int value)
{
    if (value % 4 == 0)
        srand((unsigned)value);
}

KEEP void rarely(int value)
{
    if (value % 4 == 1)
        srand((unsigned)value + 1);
}

/* Here they do not. */
KEEP void unclear(int value)
{
    if (value & 1)
        rarely(value);
    else
        seldom(value);
}

KEEP int compare(const void *first, const void *second)
{
    sink++;
    return strcmp(first, second);
}

KEEP void called_back(void)
{
    sink ^= 5;
}

KEEP void target(void)
{
    sink ^= 6;
}

KEEP void detour(void)
{
    sink ^= 7;
    target();
}

static void (*volatile steps[])(void) = {target, detour, detour};
static void (*volatile destroy)(void *) = release;

int main(void)
{
    char words[2][2] = {"b", "a"};
    TIMES(10) forget(nothing);
    TIMES(22) release_if(i & 1, nothing);
    TIMES(36) diamond(i);
    TIMES(40) unclear(i);
    TIMES(50) qsort(words, 2, sizeof *words, compare);
    TIMES(60) library_apply(called_back);
    TIMES(70) destroy(nothing);
    TIMES(90) steps[i % 3]();
    return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
