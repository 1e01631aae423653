#include "pipeline/course.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "pipeline/aside.h"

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

static void want_mark(Courses *courses, Course *course)
{
    course->wants_mark = true;
    intake_note_work(courses->intake);
}

static void want_rows(Courses *courses, Course *course)
{
    course->has_work = true;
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
    want_mark(courses, course);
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
    free(course->copied_at);
    free(course->due_after);
    free(course->report);
    free(course);
}

static void cancel_order(Courses *courses, Course *course)
{
    if (course->order == NULL)
        return;
    atomic_store(&course->order->is_void, true);
    course->order = NULL;
    courses->order_count--;
}

void course_let_go(Courses *courses, Course *course)
{
    cancel_order(courses, course);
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

/* A change log that is ahead by some columns has values in them already, so they get their fields
 * back as the stream comes to them again. */
static const Layout *find_log_model(const Courses *courses, const Course *course, const Mirror *log,
                                    const Layout *last)
{
    bool is_ahead = log->floor != NULL && log->stored.layout->identity == NULL &&
                    source_covers(courses->session->source, log->floor, course->position);

    return is_ahead ? log->stored.layout : last;
}

bool course_evolve_layouts(Courses *courses, Course *course, const Layout **layout,
                           const Layout **log_layout)
{
    const Selection *selection = &courses->session->config->selection;
    const Mirror *log = mirror_log(course->mirror);
    const char *cause = NULL;

    if (log != NULL)
        layout_put(log_layout, layout_follow_log(find_log_model(courses, course, log, *log_layout),
                                                 course->version, log->table, selection));
    layout_put(layout, log == course->mirror
                           ? layout_hold(*log_layout)
                           : layout_evolve(*layout, course->version, course->mirror->table,
                                           selection, &cause));
    if (*layout == NULL)
        course_start_over(courses, course, cause);
    return *layout != NULL;
}

/* Parked changes are all of one layout. */
static void take_layouts(Courses *courses, Course *course, const Layout *layout,
                         const Layout *log_layout, bool is_first)
{
    Mirror *mirror = course->mirror;
    bool is_parking = intake_flow(courses->intake, mirror->index) == FLOW_PARK;

    if (is_parking && !schema_equal(&layout->schema, &course->layout->schema)) {
        course_start_over(courses, course, "its columns changed while it was behind");
        return;
    }
    if (log_layout != NULL && !layout_equal(course->log_layout, log_layout))
        want_rows(courses, course);
    if (!layout_equal(course->layout, layout)) {
        layout_list_changes(course->layout, layout, course->position, &course->changes);
        layout_announce(course->layout, layout, mirror->label);
        want_rows(courses, course);
    }
    intake_direct(courses->intake, mirror->index, is_parking ? FLOW_PARK : FLOW_APPLY,
                  course->version);
    if (!is_parking && (is_first || course->has_work))
        encoder_evolve(courses->encoder, intake_round(courses->intake), mirror->index, layout,
                       log_layout, is_first ? NULL : course->position,
                       course_is_complete(courses, course));
    layout_put(&course->layout, layout_hold(layout));
    layout_put(&course->log_layout, layout_hold(log_layout));
}

static void take_version(Courses *courses, Course *course, bool is_first)
{
    const Layout *layout = layout_hold(course->layout);
    const Layout *log_layout = layout_hold(course->log_layout);

    if (course_evolve_layouts(courses, course, &layout, &log_layout))
        take_layouts(courses, course, layout, log_layout, is_first);
    layout_release(layout);
    layout_release(log_layout);
}

static void take_version_aside(Courses *courses, Course *course)
{
    if (course_has_new_parts(course))
        course_start_over(courses, course, "it got new partitions while it was behind");
    else if (!course_has_park(course) || !aside_takes(course->mirror, course->version))
        course_start_over(courses, course, "its columns changed while it was behind");
    else
        intake_direct(courses->intake, course->mirror->index, FLOW_PARK, course->version);
}

static void grow(Courses *courses, Course *course, bool is_new_request)
{
    size_t index = course->mirror->index;

    if (course->growing_ms == 0)
        course->growing_ms = clock_monotonic_ms();
    if (course->status == TABLE_GROWS || is_new_request)
        cancel_order(courses, course);
    if (course->status == TABLE_WANTS_PARTS)
        intake_direct(courses->intake, index, FLOW_PARK, course->version);
}

static void fall_behind(Courses *courses, Course *course, TableStatus before)
{
    bool was_behind = before == TABLE_IS_STALE || before == TABLE_WANTS_COPY;

    course_let_go(courses, course);
    if (course->has_position && (!was_behind || course->state != MIRROR_BEHIND)) {
        log_info("%s is to be copied again, as %s", course->mirror->label, course->cause);
        want_mark(courses, course);
    }
    if (course->has_position)
        course->state = MIRROR_BEHIND;
    if (course->status == TABLE_WANTS_COPY && course->setback.retry_ms <= clock_monotonic_ms()) {
        course->setback.retry_ms = 0;
        intake_direct(courses->intake, course->mirror->index, FLOW_PARK, course->version);
    }
}

void course_retire(Courses *courses, Course *course)
{
    course->state = MIRROR_RETIRED;
    log_warn("the lake table that mirrored %s is not kept current any more, as %s",
             course->mirror->label, course->cause);
    schema_changes_add_table(&course->notices, SCHEMA_TABLE_RETIRED, course->position,
                             course->cause);
    want_mark(courses, course);
}

static void end(Courses *courses, Course *course)
{
    if (course->status == TABLE_IS_GONE || course->is_failing)
        course_let_go(courses, course);
    if (!course->is_failing)
        course_clear_setback(course);
}

static void end_replay(Courses *courses, Course *course)
{
    course->is_requested = false;
    course->growing_ms = 0;
    free(course->report);
    course->report = text_format("rebuilt %s from its log", course->mirror->label);
    courses->has_copy = true;
    want_rows(courses, course);
}

void course_take_news(Courses *courses, Course *course, const TableNews *news)
{
    TableStatus before = course->status;
    bool is_first = course->version == NULL;
    bool is_new_request = news->request != course->request;
    bool was_over = course_is_over(course);

    /* What has failed for the table as it was may now succeed. */
    if (!is_first && !course->is_failing && course->setback.retry_ms != 0 &&
        !text_equal(news->table->description.columns, course->version->description.columns))
        course->setback.retry_ms = clock_monotonic_ms();
    if (is_new_request && course->setback.is_of_source) {
        course->setback.retry_ms = 0;
        course->setback.is_final = false;
    }
    course->status = news->status;
    course->request = news->request;
    course->is_doubted = news->is_doubted;
    source_table_replace(&course->version, news->table);
    text_replace(&course->cause, news->cause);
    if (news->status != TABLE_WANTS_COPY || is_new_request)
        text_replace(&course->position, news->position);
    courses->is_stirred = true;

    bool takes_changes = news->status == TABLE_FOLLOWS || news->status == TABLE_DRAINS ||
                         news->status == TABLE_REPLAYS || course_has_new_parts(course);

    if (news->starts_empty)
        return; /* see order_restart */
    /* The next session will hear the same. Any other news voids what is being held. */
    if (course->is_holding &&
        (takes_changes || news->is_drained || news->status == TABLE_HAS_ENDED))
        return;
    if (takes_changes && course->is_failing)
        take_version_aside(courses, course);
    else if (takes_changes)
        take_version(courses, course, is_first);
    if (before == TABLE_REPLAYS && course->status == TABLE_FOLLOWS)
        end_replay(courses, course);
    if (news->status == TABLE_IS_HALTED)
        course->is_behind = false;
    if (course_has_new_parts(course))
        grow(courses, course, is_new_request);
    if (before == TABLE_DRAINS && news->is_drained) {
        (void)intake_flush(courses->intake, course->mirror->index);
        course->is_drained = true;
    }
    if (news->status == TABLE_IS_STALE || (news->status == TABLE_WANTS_COPY && is_new_request))
        fall_behind(courses, course, before);
    if (course_is_over(course) && !was_over)
        end(courses, course);
    if (news->obstacle == NULL)
        return;
    course_set_back(courses, course, news->obstacle,
                    news->status == TABLE_IS_STALE ? course_next_pause_ms(course) : -1);
    course->setback.is_of_source = true;
}
