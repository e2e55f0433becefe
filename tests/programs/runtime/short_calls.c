/* Calls each short function in two ways, as often as its argument says, and prints a checksum. */
#include <stdlib.h>

#include "cases/spin.h"
#include "short_functions.h"

#define EACH(use)                                                                                  \
    use(identity) use(clamp) use(early_return) use(forward) use(bit_count) use(pick) use(widen)    \
        use(halve)

KEEP static unsigned long directly(unsigned long sum, long x)
{
#define CALL(function) sum = sum * 31 + (unsigned long)function(x);
    EACH(CALL)
    return sum;
}

KEEP static unsigned long through_pointers(unsigned long sum, long x)
{
    long (*volatile pointer)(long);
#define CALL_POINTER(function)                                                                     \
    pointer = function;                                                                            \
    CALL(pointer)
    EACH(CALL_POINTER)
    return sum;
}

int main(int count, char **arguments)
{
    unsigned long sum = 0;
    for (long i = strtol(arguments[count - 1], NULL, 10); i > 0; i--)
        sum = through_pointers(directly(sum, i % 101 - 50), i % 103 - 50);
    printf("%lu\n", sum);
}
