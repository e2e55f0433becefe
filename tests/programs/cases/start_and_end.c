/* Calls from IFUNC resolvers, constructors, callbacks, exit handlers and the last destructors, in
 * the executable and in a library.
 * build: cc -O2 -g -pg -fPIC -fno-plt -shared -DLIBRARY start_and_end.c -o libstart.so
 * build: cc -O2 -g -pg start_and_end.c -o start_and_end -L. -lstart -Wl,-rpath,$ORIGIN
 * calls: main 1
 * calls: chosen 1
 * calls: compare 1
 * calls: in_library 4
 * calls: in_program 5
 */
#include "check.h"
#include "spin.h"

#define AROUND_MAIN(leaf)                                                                          \
    static KEEP void leaf(void)                                                                    \
    {                                                                                              \
        NO_TAIL_CALL();                                                                            \
    }                                                                                              \
    __attribute__((constructor(101), destructor(101))) static void outermost(void)                 \
    {                                                                                              \
        leaf();                                                                                    \
    }                                                                                              \
    __attribute__((constructor, destructor)) static void ordinary(void)                            \
    {                                                                                              \
        leaf();                                                                                    \
    }

int library_is_used(void);

#ifdef LIBRARY
AROUND_MAIN(in_library)

int library_is_used(void)
{
    return 1;
}
#else
AROUND_MAIN(in_program)

static KEEP int chosen(void)
{
    return 7;
}

KEEP int (*resolve(void))(void)
{
    return chosen;
}

int indirect(void) __attribute__((ifunc("resolve")));

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof pair[0], compare);
    CHECK(indirect() == 7 && library_is_used() && atexit(in_program) == 0);
    puts("ok");
}
#endif
