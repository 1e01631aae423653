#include "pipeline/course.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"

enum {
    RETRY_FIRST_MS = 250,
    RETRY_MOST_MS = 60000,
    /* A try that fails after all ends the session, and drops the other tables' open round. */
    BLAME_RETRY_MOST_MS = 10 * 60 * 1000,
    RELAPSE_COMMIT_INTERVALS = 2,
    PASSING_FAILURES_MAX = 5, /* for a run that is meant to end */
};

static bool is_passing(const Error *err)
{
    return !err->is_lasting && (err->kind == ERROR_RETRY || err->kind == ERROR_CONFLICT ||
                                err->kind == ERROR_CANCELLED);
}

void course_want_mark(Courses *courses, Course *course)
{
    course->wants_mark = true;
    intake_note_work(courses->intake);
}

int64_t course_next_pause_ms(const Course *course)
{
    return random_backoff_ms(course->setback.count + 1, RETRY_FIRST_MS, RETRY_MOST_MS);
}

static void tell_of(const Course *course, const Error *err, int64_t pause_ms)
{
    Error warning = *err;

    if (is_passing(err) && pause_ms >= 0 && !course->is_failing)
        error_wrap(&warning, "the copy of %s starts over in %.1f s", course->mirror->label,
                   (double)pause_ms / 1000);
    else
        error_wrap(&warning, "%s is behind", course->mirror->label);
    log_error(LOG_WARN, &warning);
}

/* Each try reads the source's whole catalog, so those of many tables should fall together. */
static int64_t next_try_ms(int64_t now_ms, int64_t pause_ms)
{
    int64_t step_ms = 1;

    while (step_ms * 4 <= pause_ms)
        step_ms *= 2;
    return (now_ms + pause_ms + step_ms - 1) / step_ms * step_ms;
}

void course_set_back(Courses *courses, Course *course, const Error *err, int64_t pause_ms)
{
    Setback *setback = &course->setback;
    bool is_new = setback->error == NULL || !text_equal(setback->error->message, err->message);
    /* The messages of a failing table name other files and requests each time. */
    bool is_marked = course->is_failing ? setback->error == NULL : is_new && !is_passing(err);
    int64_t now_ms = clock_monotonic_ms();

    if (setback->error == NULL) {
        setback->error = NEW(Error);
        setback->since_ms = now_ms;
    }
    *setback->error = *err;
    setback->count++;
    setback->is_of_source = false;
    setback->retry_ms = pause_ms < 0 ? 0 : next_try_ms(now_ms, pause_ms);
    setback->is_final = !is_passing(err) || setback->count > PASSING_FAILURES_MAX;
    courses->is_stirred = true;
    if (is_new || pause_ms > RETRY_MOST_MS / 4)
        tell_of(course, err, pause_ms);
    if (!is_marked || course->is_holding)
        return;
    if (!course->is_blocked)
        schema_changes_add_table(&course->notices, SCHEMA_TABLE_BLOCKED, course->position,
                                 err->message);
    course->is_blocked = true;
    course_want_mark(courses, course);
}

void course_clear_setback(Course *course)
{
    free(course->setback.error);
    course->setback = (Setback){0};
}

void course_note_opened(Course *course)
{
    const Stored *stored = &course->mirror->stored;
    const Mirror *log = mirror_log(course->mirror);

    course->is_open = true;
    course->has_position = stored->has_position;
    course->is_blocked |= stored->is_blocked;
    course->state = stored->state;
    layout_put(&course->layout, layout_hold(stored->layout));
    layout_put(&course->log_layout, layout_hold(log != NULL ? log->stored.layout : NULL));
    course->copied_seq = 0;
    text_replace(&course->copied_at, stored->copied_at);
}

static void take_up_trouble(Courses *courses, Course *course, const Trouble *trouble)
{
    int64_t pause_ms = random_backoff_ms(trouble->count, RETRY_FIRST_MS, BLAME_RETRY_MOST_MS);

    course->has_relapsed = trouble->count > 1;
    if (course->has_relapsed)
        pause_ms += courses->session->config->commit_interval_ms * RELAPSE_COMMIT_INTERVALS;
    course_set_back(courses, course, &trouble->error, pause_ms);
    course->setback.is_final = course->has_relapsed;
}

static void set_aside(Courses *courses, Course *course)
{
    const Mirror *mirror = course->mirror;

    course->is_failing = true;
    course->is_holding = mirror->is_holding;
    course->is_behind = !mirror->is_holding;
    course->has_position = true; /* for all that we know */
    if (!course_has_park(course))
        return;
    intake_resume_parking(courses->intake, mirror->index, mirror->parked.ticket.bytes);
    intake_set_floor(courses->intake, mirror->index, mirror->parked.until);
}

static void resume(Courses *courses, Course *course)
{
    const Mirror *mirror = course->mirror;

    intake_set_floor(courses->intake, mirror->index, mirror->standing.position);
    for (; mirror != NULL; mirror = mirror->companion) {
        if (mirror->floor != NULL)
            intake_await(courses->intake, mirror->floor);
        course->has_work |= mirror->stored.cause != NULL; /* a mark to take off */
    }
    if (course->has_work)
        intake_note_work(courses->intake);
}

Course *course_create(Courses *courses, Mirror *mirror)
{
    Course *course = NEW(Course);
    const Trouble *trouble = troubles_find(courses->session->troubles, mirror->name);

    course->mirror = mirror;
    course->status = TABLE_IS_STALE;
    course->is_behind = !mirror->resumes;
    course->is_blocked = mirror->is_blocked;
    course->has_name = mirror->table != NULL || mirror->is_aside;
    if (mirror->table != NULL)
        course_note_opened(course);
    if (mirror->resumes)
        resume(courses, course);
    if (mirror->is_aside)
        set_aside(courses, course);
    if (trouble != NULL && course->has_name)
        take_up_trouble(courses, course, trouble);
    return course;
}

void course_free(Course *course)
{
    source_table_release(course->version);
    layout_release(course->layout);
    layout_release(course->log_layout);
    course_clear_setback(course);
    schema_changes_free(&course->changes);
    schema_changes_free(&course->notices);
    free(course->position);
    free(course->cause);
    free(course->doubt);
    free(course->copied_at);
    free(course->due_after);
    free(course->report);
    free(course);
}

void course_cancel_order(Courses *courses, Course *course)
{
    if (course->order == NULL)
        return;
    atomic_store(&course->order->is_void, true);
    course->order = NULL;
    courses->order_count--;
}

void course_let_go(Courses *courses, Course *course)
{
    course_cancel_order(courses, course);
    intake_drop(courses->intake, course->mirror->index);
    course->mirror->parked = (ParkRecord){0};
    course->is_behind = true;
    course->has_work = false;
    course->has_copy = false;
    course->has_parts = false;
    course->is_holding = false;
    course->due_cause = NULL;
    course->growing_ms = 0;
    text_replace(&course->report, NULL);
}

void course_start_over(Courses *courses, Course *course, const char *cause)
{
    source_copy_anew(courses->session->source, course->mirror->index, cause);
    course_let_go(courses, course);
    course->status = TABLE_IS_STALE;
    course->is_behind = !courses->session->traits.has_only_log;
}

void course_copy_after(Courses *courses, Course *course, const char *position, const char *cause)
{
    if (!course_follows(course) || mirror_log(course->mirror) == NULL ||
        courses->session->traits.has_only_log) {
        source_copy_anew(courses->session->source, course->mirror->index, cause);
        return;
    }
    course->due_cause = cause;
    text_replace(&course->due_after, position);
    courses->is_stirred = true;
}

void course_request_copy(Courses *courses, Course *course, const char *position, const char *cause)
{
    course->is_requested = true;
    atomic_store(&course->mirror->awaits_copy, true);
    course_clear_setback(course);
    if (course->is_holding && !courses->session->traits.has_only_log)
        course_let_go(courses, course);
    course_copy_after(courses, course, position, cause);
}

void course_retire(Courses *courses, Course *course)
{
    course->state = MIRROR_RETIRED;
    log_warn("the lake table that mirrored %s is not kept current any more, as %s",
             course->mirror->label, course->cause);
    schema_changes_add_table(&course->notices, SCHEMA_TABLE_RETIRED, course->position,
                             course->cause);
    course_want_mark(courses, course);
}
