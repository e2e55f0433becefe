/* gcc -O2 turns these functions into .constprop, .isra, .part and .cold symbols. Their calls belong
 * to the source function's name, once per call, and the neighbours in the address space get none of
 * them.
 * build: cc -O2 -g -pg -fno-optimize-sibling-calls clone_names.c -o clone_names
 * calls: neighbour 1
 * calls: scaled 3000
 * calls: field_sum 5000
 * calls: guarded 7000
 * calls: checked 9000
 * calls: complain 9
 */
#include <stdio.h>

#define BARRIER() __asm__ volatile("" ::: "memory")
struct pair {
    long a, b, unused[6];
};
static volatile long sink, complaints, stride = 1;

/* Always called with the same factor: .constprop */
static __attribute__((noinline)) long scaled(long x, long factor)
{
    sink = x;
    return x * factor;
}

/* Reads two fields through a pointer: .isra */
static __attribute__((noinline)) long field_sum(const struct pair *p)
{
    long s = p->a + p->b;
    sink = s;
    return s;
}

/* A cheap test before a long body: .part. gcc does not split noinline functions, so this one is
 * called only through a volatile pointer; guarded_twice gives it a reason to split, and never runs.
 * Both halves call the hook: the arc from guarded to guarded.part.0 is not a second call. */
#define EIGHT(x) x x x x x x x x
static void guarded(long x)
{
    if (__builtin_expect(x % 7 != 0, 1))
        return;
    EIGHT(EIGHT(sink += stride;))
}
void guarded_twice(long x)
{
    guarded(x);
    guarded(x + stride);
}

/* gcc 12 places this one directly before guarded.part.0, and guarded before the other two clones.
 */
static __attribute__((noinline)) void neighbour(void)
{
    BARRIER();
}
static void (*volatile guarded_pointer)(long) = guarded,
                       (*volatile neighbour_pointer)(void) = neighbour;

__attribute__((noinline, cold)) void complain(void)
{
    complaints++;
}

/* The branch that calls a cold function moves out of line: .cold */
__attribute__((noinline)) long checked(long x)
{
    if (x % 1000 == 0) {
        complain();
        sink = x;
        complaints += 100;
    }
    return x + stride;
}

int main(void)
{
    long sum = 0;
    neighbour_pointer();
    for (long i = 0; i < 3000; i++)
        sum += scaled(i, 3);
    for (long i = 0; i < 5000; i++)
        sum += field_sum(&(struct pair){.a = i, .b = stride});
    for (long i = 0; i < 7000; i++)
        guarded_pointer(i);
    for (long i = 0; i < 9000; i++)
        sum += checked(i);
    if (sum != 66502500 || complaints != 909)
        return printf("FAIL: sum %ld, complaints %ld\n", sum, complaints), 1;
    puts("ok");
    return 0;
}
