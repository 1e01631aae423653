/* The input is the note of sync's options. */
#include "cmd/remembered.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Loader loader = {.host = &host_empty};
    Settings settings = {0};
    const char *stored = arena_slice_text(&loader.arena, slice_make(data, size));
    const char *given;
    Error err;

    CHECK(remembered_format(&loader, &(Given){0}, &given, &err));
    if (remembered_apply(stored, given, DISAGREEMENT_FAILS, &loader.arena, &settings, &err))
        CHECK(settings.pipeline.slot == NULL || strpbrk(settings.pipeline.slot, "'\"") == NULL);
    else
        CHECK(err.hint[0] != '\0');
    arena_free(&loader.arena);
    return 0;
}
