#include <unistd.h>

#include "pipeline/park.h"
#include "support/assertions.h"

static Field members[] = {{.name = "x", .type.kind = TYPE_INT},
                          {.name = "y", .type.kind = TYPE_INT}};
static Schema point = {members, COUNT_OF(members)};
static Field fields[] = {
    {.name = "id", .type = {.kind = TYPE_LONG}, .is_key = true},
    {.name = "tags", .type = {.kind = TYPE_STRING, .is_list = true}},
    {.name = "place", .type = {.kind = TYPE_STRUCT, .members = &point}},
};
static const Schema schema = {fields, COUNT_OF(fields)};

typedef struct {
    char folder[32];
    Park park;
} Scene;

static void park_two_rows(Scene *scene, int64_t id)
{
    ChangeBatch changes;
    Error err;

    changes_init(&changes, &schema);
    Column *tags = &changes.rows.columns[1];

    changes_mark(&changes, slice_of_text("0/1"), (ChangeCommit){7, 8});
    column_append_int64(&changes.rows.columns[0], id);
    column_append_bytes(tags->elements, slice_of_text("red"));
    column_append_absent(tags->elements, VALUE_NULL);
    column_end_value(tags);
    column_append_int32(&changes.rows.columns[2].members[1], 5);
    column_end_struct(&changes.rows.columns[2]);
    changes_end_row(&changes, CHANGE_INSERT);

    changes_mark(&changes, slice_of_text("0/2"), (ChangeCommit){9, id});
    column_append_int64(&changes.rows.columns[0], id);
    column_append_absent(tags, VALUE_UNCHANGED);
    column_append_absent(&changes.rows.columns[2], VALUE_NULL);
    changes_end_row(&changes, CHANGE_UPDATE);

    assert_true(park_append(&scene->park, scene->folder, &changes, &err));
    changes_free(&changes);
}

/* The folder is gone again before anything is read, as when someone deletes the cache. */
static int set_up(void **state)
{
    Scene *scene = NEW(Scene);

    *scene = (Scene){.folder = "/tmp/walberg-park-XXXXXX"};
    assert_non_null(mkdtemp(scene->folder));
    park_two_rows(scene, 7);
    park_two_rows(scene, 8);
    *state = scene;
    return rmdir(scene->folder);
}

static int tear_down(void **state)
{
    park_close(&((Scene *)*state)->park);
    free(*state);
    return 0;
}

static void batches_come_back_whole_and_in_order(void **state)
{
    Park *park = &((Scene *)*state)->park;
    Error err;

    for (int64_t id = 7; id <= 8; id++) {
        ChangeBatch changes;

        changes_init(&changes, &schema);
        assert_true(park_has_more(park));
        assert_true(park_read(park, &changes, &err));
        const Column *tags = &changes.rows.columns[1];

        assert_int_equal(changes.rows.count, 2);
        assert_int_equal(column_int64(&changes.rows.columns[0], 1), id);
        assert_int_equal(changes_kind(&changes, 1), CHANGE_UPDATE);
        assert_true(slice_is(changes_mark_of(&changes, 1), "0/2"));
        assert_int_equal(changes_commit(&changes, 1).id, 9);
        assert_int_equal(changes_commit(&changes, 1).time_us, id);
        assert_int_equal(column_state(tags, 1), VALUE_UNCHANGED);
        assert_int_equal(tags->absent_count, 1);
        assert_int_equal(tags->elements->count, 2);
        assert_int_equal(tags->elements->absent_count, 1);
        assert_true(slice_is(column_bytes(tags->elements, 0), "red"));
        const Column *place = &changes.rows.columns[2];

        assert_true(place->absent_count == 1 && place->members[0].absent_count == 2);
        assert_true(place->members[1].count == 2 && column_int32(&place->members[1], 0) == 5);
        changes_free(&changes);
    }
    assert_false(park_has_more(park));
}

static bool reads_to_the_end(Park park)
{
    bool ok = true;
    Error err;

    while (ok && park_has_more(&park)) {
        ChangeBatch changes;

        changes_init(&changes, &schema);
        ok = park_read(&park, &changes, &err);
        changes_free(&changes);
    }
    return ok;
}

static void flip(const Park *park, uint64_t offset)
{
    uint8_t byte;

    assert_int_equal(pread(park->descriptor, &byte, 1, (off_t)offset), 1);
    byte ^= 0x10;
    assert_int_equal(pwrite(park->descriptor, &byte, 1, (off_t)offset), 1);
}

static void any_damaged_byte_is_noticed(void **state)
{
    const Park *park = &((Scene *)*state)->park;

    for (uint64_t offset = 0; offset < park->written_bytes; offset++) {
        flip(park, offset);
        assert_false(reads_to_the_end(*park));
        flip(park, offset);
    }
    assert_true(reads_to_the_end(*park));
}

static int set_up_named(void **state)
{
    Scene *scene = NEW(Scene);

    *scene = (Scene){.folder = "/tmp/walberg-park-XXXXXX"};
    assert_non_null(mkdtemp(scene->folder));
    park_name(&scene->park);
    park_two_rows(scene, 7);
    *state = scene;
    return 0;
}

static int tear_down_named(void **state)
{
    Scene *scene = *state;

    park_remove_others(scene->folder, NULL, 0);
    return rmdir(scene->folder) | tear_down(state);
}

static bool resume(Scene *scene, ParkTicket ticket)
{
    Error err;

    park_close(&scene->park);
    return park_resume(&scene->park, scene->folder, ticket, &err);
}

static void a_park_resumes_where_its_ticket_was_taken(void **state)
{
    Scene *scene = *state;
    ParkTicket ticket = park_ticket(&scene->park);

    park_two_rows(scene, 99);
    assert_true(resume(scene, ticket));
    park_two_rows(scene, 8);
    assert_true(resume(scene, park_ticket(&scene->park)));
    batches_come_back_whole_and_in_order(state);
}

/* As after a power cut that brings back what an earlier process wrote past its ticket. */
static void other_changes_of_the_same_length_are_refused(void **state)
{
    Scene *scene = *state;
    ParkTicket first = park_ticket(&scene->park);

    park_two_rows(scene, 8);
    ParkTicket second = park_ticket(&scene->park);

    assert_true(resume(scene, first));
    park_two_rows(scene, 9);
    assert_int_equal(scene->park.written_bytes, second.bytes);
    assert_false(resume(scene, second));
    assert_int_equal(park_ticket(&scene->park).token, 0);
}

static void a_park_that_is_damaged_or_short_does_not_resume(void **state)
{
    Scene *scene = *state;
    Park file = scene->park;
    ParkTicket ticket = park_ticket(&file);

    scene->park = (Park){0};
    for (uint64_t offset = 0; offset < ticket.bytes; offset++) {
        flip(&file, offset);
        assert_false(resume(scene, ticket));
        flip(&file, offset);
    }
    assert_true(resume(scene, ticket));
    for (uint64_t size = ticket.bytes; size-- > 0;) {
        assert_int_equal(ftruncate(file.descriptor, (off_t)size), 0);
        assert_false(resume(scene, ticket));
    }
    park_close(&file);
}

static void only_the_parks_that_are_kept_stay(void **state)
{
    Scene *scene = *state;
    ParkTicket tickets[3] = {park_ticket(&scene->park)};

    for (size_t i = 1; i < COUNT_OF(tickets); i++) {
        park_close(&scene->park);
        park_name(&scene->park);
        park_two_rows(scene, 7);
        tickets[i] = park_ticket(&scene->park);
    }
    park_remove_others(scene->folder, &tickets[2].token, 1);
    assert_false(resume(scene, tickets[0]));
    assert_false(resume(scene, tickets[1]));
    assert_true(resume(scene, tickets[2]));
}

#define NAMED(test) cmocka_unit_test_setup_teardown(test, set_up_named, tear_down_named)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(batches_come_back_whole_and_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(any_damaged_byte_is_noticed, set_up, tear_down),
        NAMED(a_park_resumes_where_its_ticket_was_taken),
        NAMED(other_changes_of_the_same_length_are_refused),
        NAMED(a_park_that_is_damaged_or_short_does_not_resume),
        NAMED(only_the_parks_that_are_kept_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
