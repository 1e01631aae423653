#include "query/wire/secret.h"
#include "support/seed_file.h"

int main(int argc, char **argv)
{
    ScramSecret secret = secret_from_password("secret");
    Buffer bytes = {0};

    CHECK(argc == 2);
    buffer_append_text(&bytes, "\xEF\xBB\xBF# staff\r\n\nann:");
    secret_print(&secret, &bytes);
    buffer_append_text(&bytes, "\r\n bob : ");
    secret_print(&secret, &bytes);
    buffer_append_text(&bytes, " # pasted");
    seed_file_write(argv[1], "two", &bytes);
    return 0;
}
