#include "codec/parquet/graft.h"

static GraftRows elements_of(const Column *out, const Column *spine, GraftRows rows)
{
    size_t first = column_start(spine, rows.first);

    return (GraftRows){first, column_start(spine, rows.first + rows.count) - first,
                       column_start(out, rows.base)};
}

/* Appends what a list or a struct has of its own: the rows' states, and where lists end. */
static bool append_shape(Column *out, const Column *spine, GraftRows rows, Error *err)
{
    if (out->elements != NULL) {
        GraftRows inner = elements_of(out, spine, rows);

        if (inner.base + inner.count > COLUMN_BYTES_MAX)
            return error_set(err, ERROR_FATAL, "the rows are too large to read at once");
        for (size_t i = 0; i < rows.count; i++) {
            uint32_t end = (uint32_t)(column_end(spine, rows.first + i) - inner.first + inner.base);

            buffer_append(&out->ends, &end, sizeof end);
        }
    }
    buffer_append(&out->states, spine->states.data + rows.first, rows.count);
    for (size_t i = 0; spine->absent_count > 0 && i < rows.count; i++)
        out->absent_count += column_state(spine, rows.first + i) != VALUE_PRESENT;
    out->count += rows.count;
    return true;
}

static bool check_shape(const Column *out, const Column *spine, GraftRows rows, Error *err)
{
    bool same =
        memcmp(out->states.data + rows.base, spine->states.data + rows.first, rows.count) == 0;

    if (out->elements != NULL) {
        GraftRows inner = elements_of(out, spine, rows);

        for (size_t i = 0; i < rows.count; i++)
            same &= column_end(out, rows.base + i) - inner.base ==
                    column_end(spine, rows.first + i) - inner.first;
    }
    return same || error_set(err, ERROR_FATAL, "the levels of its members contradict each other");
}

bool graft_leaf(Column *out, const Leaf *leaf, const Column *spine, GraftRows rows, Error *err)
{
    for (size_t depth = 0; depth < leaf->depth && rows.count > 0; depth++) {
        bool is_first = out->count == rows.base;

        if (!(is_first ? append_shape(out, spine, rows, err) : check_shape(out, spine, rows, err)))
            return false;
        if (out->elements != NULL) {
            rows = elements_of(out, spine, rows);
            out = out->elements;
            spine = spine->elements;
        } else {
            out = &out->members[leaf->steps[depth].member];
            spine = spine->members;
        }
    }
    if (rows.count > 0 && out->width == 0 &&
        elements_of(out, spine, rows).count > COLUMN_BYTES_MAX - out->values.size)
        return error_set(err, ERROR_FATAL, "the rows are too large to read at once");
    column_append_span(out, spine, rows.first, rows.count);
    return true;
}

void graft_finish(Column *out)
{
    if (out->elements != NULL)
        graft_finish(out->elements);
    for (size_t i = 0; i < out->member_count; i++) {
        graft_finish(&out->members[i]);
        while (out->members[i].count < out->count)
            column_append_absent(&out->members[i], VALUE_NULL);
    }
}
