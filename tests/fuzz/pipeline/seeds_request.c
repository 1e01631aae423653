#include "pipeline/request.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    Arena arena = {0};
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append_text(&bytes,
                       request_format(&(Request){"0/16B3748", {"a", "b"}, "7f"}, "key", &arena));
    seed_file_write(argv[1], "request", &bytes);
    arena_free(&arena);
    return 0;
}
