#include "short_functions.h"

#include "cases/spin.h"

KEEP static long scramble(long x)
{
    return x * 37 ^ 5;
}

long identity(long x)
{
    return x;
}

long clamp(long x)
{
    if (x < -20)
        return -20;
    NO_TAIL_CALL();
    return x > 30 ? 30 : x;
}

long early_return(long x)
{
    if (x % 4 == 0)
        return 7;
    return scramble(x) + x;
}

long forward(long x)
{
    return scramble(x + 1);
}

long bit_count(long x)
{
    long count = 0;
    for (unsigned bits = x & 15; bits != 0; bits >>= 1) {
        count += bits & 1;
        NO_TAIL_CALL();
    }
    return count;
}

long pick(long x)
{
    if (x & 1)
        return scramble(x) - 1;
    if (x & 2)
        return x >> 1;
    NO_TAIL_CALL();
    if ((unsigned long)x > 40)
        return -x;
    return scramble(-x) + 1;
}

long widen(long x)
{
    return (unsigned char)x + (short)(x * 1000) + (x == 3);
}

long halve(long x)
{
    return x / 2;
}
