/* The input is tried as each kind of reply, as a header, and as a location. */
#include "base/text.h"
#include "store/s3/reply.h"
#include "store/s3/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_fault(const S3Fault *fault)
{
    CHECK(fault->code != NULL && fault->message != NULL && fault->region != NULL &&
          fault->key != NULL);
}

static void read_body(Slice body, Arena *arena)
{
    S3Fault fault;
    S3Faults faults;
    S3Page page;
    const char *id;
    int readers = s3_reply_fault(body, arena, &fault) + s3_reply_is_completion(body, arena);

    check_fault(&fault);
    if (s3_reply_upload_id(body, arena, &id))
        CHECK(*id != '\0' && readers == 0);
    if (s3_reply_undeleted(body, arena, &faults))
        for (size_t i = 0; i < faults.count; i++)
            check_fault(&faults.items[i]);
    if (s3_reply_page(body, arena, &page)) {
        CHECK(page.next_token == NULL || *page.next_token != '\0');
        for (size_t i = 0; i < page.keys.count; i++)
            CHECK(strlen(page.keys.items[i]) > 0 && page.facts[i].written_ms > 0);
    }
}

static void read_text(const char *text, Arena *arena)
{
    S3Range range;
    S3Location location;
    const char *root;
    Url url;
    Error err;

    if (s3_reply_range(text, arena, &range))
        CHECK(range.first <= range.last && range.last <= INT64_MAX);
    if (s3_location_path(text) != NULL && s3_location_of_warehouse(text, arena, &root, &err))
        CHECK(s3_location_parse(root, arena, &location, &err));

    /* No location can lead a request to another host. */
    if (s3_location_parse(text, arena, &location, &err) &&
        url_parse(s3_settings_url(&(S3Settings){0}, location, NULL, arena), arena, &url, &err))
        CHECK(text_matches("*s3.us-east-1.amazonaws.com", url.host) && *url.query == '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};

    read_body(slice_make(data, size), &arena);
    read_text(arena_slice_text(&arena, slice_make(data, size)), &arena);
    arena_free(&arena);
    return 0;
}
