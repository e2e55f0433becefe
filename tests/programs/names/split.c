/* gcc -O2 splits walk and guarded into a head and a .part. */
#define EIGHT(x) x x x x x x x x

static volatile long sink, stride = 1;

/* Its head reaches its tail by a jump, so the tail returns straight to main. */
static void guarded(long value)
{
    if (__builtin_expect(value % 7 != 0, 1))
        return;
    EIGHT(EIGHT(sink += stride;))
}

void guarded_twice(long value)
{
    guarded(value);
    guarded(value + stride);
}

static void walk(long depth);
static void (*volatile guarded_pointer)(long) = guarded;
static void (*volatile walk_pointer)(long) = walk;

static void walk(long depth)
{
    if (__builtin_expect(depth <= 0, 1))
        return;
    EIGHT(EIGHT(sink += stride;))
    walk_pointer(depth - 1);
    walk_pointer(depth - 1);
    sink++;
}

void walk_twice(long depth)
{
    walk(depth);
    walk(depth + stride);
}

int main(void)
{
    for (long i = 0; i < 700; i++)
        guarded_pointer(i);
    walk_pointer(4);
    return 0;
}
