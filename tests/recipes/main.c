/* Calls total_area 10 times. */
#include "shapes.h"

int main(void)
{
    long sum = 0;
    for (int i = 0; i < 10; i++)
        sum += total_area(500);
    return sum == 0;
}
