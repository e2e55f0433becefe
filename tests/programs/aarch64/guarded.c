/* A library whose branch targets are checked, and a program that uses it. With an argument, the
 * library ends by a call that the check must refuse. */
#ifdef LIBRARY
#include <unistd.h>

__asm__(".text\nno_target: ret");

int in_library(int misbehave)
{
    int sum = 0;
    for (volatile int i = 0; i < 100; i++)
        sum += getppid() >= 0;
    if (misbehave)
        __asm__ volatile("adr x9, no_target; blr x9" : : : "x9", "x30");
    return sum;
}
#else
int in_library(int misbehave);

int main(int argc, char **argv)
{
    (void)argv;
    return in_library(argc > 1) != 100;
}
#endif
