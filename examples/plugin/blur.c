/* The plugin: a box blur along the rows and then along the columns. */
#include "filter.h"

enum { WINDOW = 16 };

static void blur_line(unsigned char *line, int length, long step)
{
    for (int i = 0; i + WINDOW <= length; i++) {
        unsigned sum = 0;
        for (int j = i; j < i + WINDOW; j++)
            sum += line[j * step];
        line[i * step] = (unsigned char)(sum / WINDOW);
    }
}

static void blur_rows(unsigned char *pixels, int side)
{
    for (int row = 0; row < side; row++)
        blur_line(pixels + (long)row * side, side, 1);
}

static void blur_columns(unsigned char *pixels, int side)
{
    for (int column = 0; column < side; column++)
        blur_line(pixels + column, side, side);
}

void filter_apply(unsigned char *pixels, int side)
{
    blur_rows(pixels, side);
    blur_columns(pixels, side);
}
