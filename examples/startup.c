/* A small interpreter starts up, runs one line and quits.
 *
 * Lesson: `gprof-report --order` is a tour of a program that you have never read: each function,
 * in the order of its first call, and who made that call. Here it shows that the table of primes
 * is filled before the first line is read, though that line never needs it.
 *
 * $ ./startup
 * $ gprof-report --order
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>

enum { PRIMES = 2000 };

static long primes[PRIMES];
static const char *next;

static bool is_prime(long number, int known)
{
    for (int i = 0; i < known && primes[i] * primes[i] <= number; i++)
        if (number % primes[i] == 0)
            return false;
    return true;
}

static void fill_primes(void)
{
    int known = 0;
    for (long number = 2; known < PRIMES; number++)
        if (is_prime(number, known))
            primes[known++] = number;
}

static void load_builtins(void)
{
    fill_primes();
}

static long parse_number(void)
{
    long value = 0;
    while (isdigit((unsigned char)*next))
        value = 10 * value + (*next++ - '0');
    return value;
}

/* "p10" is the prime with that index. */
static long parse_prime(void)
{
    next++;
    return primes[parse_number() % PRIMES];
}

static long parse_product(void)
{
    long product = 1;
    do
        product *= *next == 'p' ? parse_prime() : parse_number();
    while (*next == '*' && next++);
    return product;
}

static long evaluate(const char *line)
{
    long sum = 0;
    next = line;
    do
        sum += parse_product();
    while (*next == '+' && next++);
    return sum;
}

int main(int argc, char **argv)
{
    load_builtins();
    printf("%ld\n", evaluate(argc > 1 ? argv[1] : "2*3+4*9"));
    return 0;
}
