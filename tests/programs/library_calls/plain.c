#include "plain.h"

#include <stdarg.h>

#include "cases/spin.h"

KEEP int plain_next(int value)
{
    NO_TAIL_CALL();
    return value + 1;
}

int plain_twice_next(int value)
{
    value = plain_next(plain_next(value));
    NO_TAIL_CALL();
    return value;
}

static int chosen_version(int value)
{
    return value + 3;
}

__attribute__((no_instrument_function, used)) static int (*choose(void))(int)
{
    return chosen_version;
}

int plain_chosen(int value) __attribute__((ifunc("choose")));

double plain_sum(int count, ...)
{
    va_list numbers;
    va_start(numbers, count);
    double sum = 0;
    while (count-- > 0)
        sum += va_arg(numbers, double);
    va_end(numbers);
    return sum;
}

double plain_mixed(long a, long b, long c, long d, long e, long f, long on_stack, double x, pair y)
{
    return (double)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * on_stack) + x + y[0] + y[1];
}

quad plain_double(quad lanes)
{
    return lanes + lanes;
}

void *plain_caller(void)
{
    return __builtin_return_address(0);
}

int (*plain_address_of_next(void))(int)
{
    return plain_next;
}
