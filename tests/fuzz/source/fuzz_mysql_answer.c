/* The input is all that a server sends in answer to a statement, before it hangs up. */
#include <sys/socket.h>
#include <unistd.h>

#include "source/mysql/connection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    int ends[2];
    MyRows rows;
    Error err;

    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    CHECK(write(ends[1], data, size) >= 0 && shutdown(ends[1], SHUT_WR) == 0);
    MyConnection *connection = my_connection_over(ends[0]);

    if (my_query(connection, &arena, 0, &rows, &err, "SELECT 1"))
        for (size_t i = 0; i < rows.count * rows.width; i++)
            CHECK(rows.cells[i].data == NULL || rows.cells[i].data[rows.cells[i].size] == '\0');
    my_close(connection);
    close(ends[0]);
    close(ends[1]);
    arena_free(&arena);
    return 0;
}
