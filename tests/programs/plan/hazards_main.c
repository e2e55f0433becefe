/* SPDX-License-Identifier: MIT */
/* Calls each case of hazards.S with the numbers 1 to 100, and prints the sum of its results. */
#include <stdio.h>

extern long (*const cases[])(long);

int main(void)
{
    for (int i = 0; cases[i] != NULL; i++) {
        unsigned long sum = 0;
        for (long n = 1; n <= 100; n++)
            sum += (unsigned long)cases[i](n);
        printf("%d %lu\n", i, sum);
    }
    return 0;
}
