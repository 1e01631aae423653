/* The input is the terms of a sort order. What is accepted reads the same when it is spelled out in
 * full, and is a partitioning too only if it has no direction. */
#include "base/text.h"
#include "cmd/terms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *spell(NamedTerms terms, Arena *arena)
{
    Buffer text = {0};

    for (size_t i = 0; i < terms.count; i++) {
        const NamedTerm *term = &terms.items[i];
        TransformKind kind = term->transform.kind;

        CHECK(term->column[0] != '\0' && term->transform.width >= 0);
        CHECK((term->transform.width > 0) ==
              (kind == TRANSFORM_BUCKET || kind == TRANSFORM_TRUNCATE));
        buffer_printf(&text, "%s%s(\"", i == 0 ? "" : ",", transform_name(kind));
        for (const char *next = term->column; *next != '\0'; next++)
            buffer_printf(&text, "%c%s", *next, *next == '"' ? "\"" : "");
        buffer_append_byte(&text, '"');
        if (term->transform.width > 0)
            buffer_printf(&text, ",%d", term->transform.width);
        buffer_printf(&text, ") %s nulls %s", term->descends ? "desc" : "asc",
                      term->puts_nulls_last ? "last" : "first");
    }
    const char *kept = arena_text(arena, terms.count > 0 ? buffer_text(&text) : "none");

    buffer_free(&text);
    return kept;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_slice_text(&arena, slice_make(data, size));
    NamedTerms terms = {0};
    Error err;

    if (terms_parse(&arena, text, TERMS_OF_ORDER, &terms, &err)) {
        const char *spelled = spell(terms, &arena);

        CHECK(terms.count <= TERMS_MAX);
        CHECK(terms_parse(&arena, spelled, TERMS_OF_ORDER, &terms, &err));
        CHECK(text_equal(spell(terms, &arena), spelled));
    } else {
        CHECK(err.kind == ERROR_USAGE && err.hint[0] != '\0');
    }
    if (terms_parse(&arena, text, TERMS_OF_PARTITIONING, &terms, &err))
        for (size_t i = 0; i < terms.count; i++)
            CHECK(!terms.items[i].descends && !terms.items[i].puts_nulls_last);
    arena_free(&arena);
    return 0;
}
