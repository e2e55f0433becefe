/* Two ways to get a buffer for each frame of a film.
 *
 * Lesson: any event can be the clock. Both functions draw the same frames, but a fresh mapping
 * costs a page fault for each page that is touched, every time. Counting faults names the caller
 * that causes them.
 *
 * $ ARCPROF_CLOCK=page-faults ./faults
 * $ gprof-report --format=tree --focus=main --hide=libc --threshold=0.1
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FRAMES = 100, FRAME_BYTES = 1 << 20 };

static unsigned draw(unsigned char *pixels, int frame)
{
    memset(pixels, frame, FRAME_BYTES);
    return pixels[frame];
}

static unsigned draw_in_fresh_buffer(int frame)
{
    unsigned char *pixels =
        mmap(NULL, FRAME_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pixels == MAP_FAILED)
        abort();
    const unsigned shade = draw(pixels, frame);
    munmap(pixels, FRAME_BYTES);
    return shade;
}

static unsigned draw_in_kept_buffer(int frame)
{
    static unsigned char pixels[FRAME_BYTES];
    return draw(pixels, frame);
}

int main(void)
{
    unsigned sum = 0;
    for (int frame = 0; frame < FRAMES; frame++)
        sum += draw_in_fresh_buffer(frame) + draw_in_kept_buffer(frame);
    printf("checksum %u\n", sum);
    return 0;
}
