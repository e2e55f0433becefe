/* A library whose calls survive every optimizer. */
#include "shapes.h"

static volatile long scale = 1;

__attribute__((noinline)) static long area(long side)
{
    return side * side * scale;
}

__attribute__((noinline)) long total_area(int count)
{
    long sum = 0;
    for (int side = 0; side < count; side++)
        sum += area(side);
    return sum;
}
