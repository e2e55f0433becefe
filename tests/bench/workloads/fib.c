/* One thread in call-heavy code. */
#include <stdio.h>

#include "fib.h"
#include "size.h"

int main(int argc, char **argv)
{
    printf("%ld\n", fib_repeatedly(WORK_SIZE(argc, argv)));
}
