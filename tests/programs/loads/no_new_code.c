/* Runs a command as systemd's MemoryDenyWriteExecute would. */
#include <sys/prctl.h>
#include <unistd.h>

enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1, UNSUPPORTED = 77 };

int main(int count, char **words)
{
    if (count < 2 || prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
        return UNSUPPORTED;
    execvp(words[1], words + 1);
    return 127;
}
