/* Greets each client of the Unix socket ./socket, until it is killed. */
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

__attribute__((noinline)) static void answer(int client)
{
    dprintf(client, "hello\n");
    close(client);
}

int main(void)
{
    const struct sockaddr_un address = {AF_UNIX, "socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 8) != 0 || chdir("/") != 0)
        return 1;
    puts("listening");
    fflush(stdout);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0;)
        answer(client);
    return 1;
}
