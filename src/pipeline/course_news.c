/* What the source's news of a table does to its course. */
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/course.h"

static void want_rows(Courses *courses, Course *course)
{
    course->has_work = true;
    intake_note_work(courses->intake);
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
    else if (course->doubt != NULL) /* which a park does not keep */
        course_start_over(courses, course, CAUSE_DOUBT);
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
        course_cancel_order(courses, course);
    if (course->status == TABLE_WANTS_PARTS)
        intake_direct(courses->intake, index, FLOW_PARK, course->version);
}

static void fall_behind(Courses *courses, Course *course, TableStatus before)
{
    bool was_behind = before == TABLE_IS_STALE || before == TABLE_WANTS_COPY;

    course_let_go(courses, course);
    if (course->has_position && (!was_behind || course->state != MIRROR_BEHIND)) {
        log_info("%s is to be copied again, as %s", course->mirror->label, course->cause);
        course_want_mark(courses, course);
    }
    if (course->has_position)
        course->state = MIRROR_BEHIND;
    if (course->status == TABLE_WANTS_COPY && course->setback.retry_ms <= clock_monotonic_ms()) {
        course->setback.retry_ms = 0;
        intake_direct(courses->intake, course->mirror->index, FLOW_PARK, course->version);
    }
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
    error_replace(&course->doubt, news->doubt);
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
    if ((before == TABLE_DRAINS || before == TABLE_HAS_ENDED) && news->is_drained) {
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
