/* Something for a compiler to inline, unroll and allocate registers for. It includes nothing. */
static void swap(int *a, int *b)
{
    const int kept = *a;
    *a = *b;
    *b = kept;
}

void sort(int *values, int count)
{
    if (count < 2)
        return;
    int smaller = 0;
    for (int i = 1; i < count; i++)
        if (values[i] < values[0])
            swap(&values[++smaller], &values[i]);
    swap(&values[0], &values[smaller]);
    sort(values, smaller);
    sort(values + smaller + 1, count - smaller - 1);
}

int median(int *values, int count)
{
    sort(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
