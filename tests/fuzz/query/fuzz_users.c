/* Every user that is read can be found, and has a secret that survives being written. An error
 * never shows a secret. */
#include "base/text.h"
#include "query/wire/users.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    UserList users;
    Error err;
    bool ok = user_list_parse(slice_make(data, size), &users, &err);

    CHECK(ok || (text_starts_with(err.message, "line") && strchr(err.message, '=') == NULL));
    for (size_t i = 0; ok && i < users.list.count; i++) {
        const User *user = &users.list.items[i];
        Buffer text = {0};
        ScramSecret again;

        CHECK(user_list_find(&users, user->name) == user);
        secret_print(&user->secret, &text);
        CHECK(secret_parse(buffer_text(&text), &again));
        CHECK(slice_equal(slice_make(again.salt, again.salt_size),
                          slice_make(user->secret.salt, user->secret.salt_size)));
        CHECK(slice_equal(sha256_slice(&again.server_key), sha256_slice(&user->secret.server_key)));
        buffer_free(&text);
    }
    user_list_free(&users);
    return 0;
}
