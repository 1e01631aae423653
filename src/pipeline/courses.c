#include "pipeline/courses.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/meeting.h"
#include "pipeline/naming.h"
#include "pipeline/order.h"

enum {
    TEND_INTERVAL_MS = 100,
    SOON_MS = 1000,
};

Courses *courses_create(Session *session, Intake *intake, Encoder *encoder, Copier *copier)
{
    Courses *courses = NEW(Courses);

    *courses =
        (Courses){.session = session, .intake = intake, .encoder = encoder, .copier = copier};
    for (size_t i = 0; i < session->mirrors.count; i++)
        LIST_PUSH(&courses->list, course_create(courses, session->mirrors.items[i]));
    if (session_has_stream(session))
        courses->foothold = (Foothold){text_copy(source_position(session->source)),
                                       text_copy(source_evidence(session->source))};
    return courses;
}

void courses_free(Courses *courses)
{
    copy_list_free(&courses->orders);
    copy_list_free(&courses->collected);
    for (size_t i = 0; i < courses->list.count; i++)
        course_free(courses->list.items[i]);
    free(courses->list.items);
    free(courses->position);
    free(courses->foothold.position);
    free(courses->foothold.evidence);
    free(courses);
}

static bool wants(void *context, size_t table, const char *mark)
{
    return intake_wants(((Courses *)context)->intake, table, mark);
}

static ChangeBatch *batch_for(void *context, size_t table, const char *mark, ChangeCommit commit,
                              bool is_of_parts)
{
    return intake_batch_for(((Courses *)context)->intake, table, mark, commit, is_of_parts);
}

static void take_reject(void *context, const Reject *reject)
{
    intake_reject(((Courses *)context)->intake, reject);
}

/* Its name is checked when its copy is ordered. */
static void add_table(Courses *courses, const SourceTable *table)
{
    Session *session = courses->session;
    Arena arena = {0};
    LakeNames names;
    Error err;

    CHECK(table->index == courses->list.count);
    if (!naming_apply_all(session->config, table, &arena, &names, &err))
        log_error(LOG_DEBUG, &err);
    LIST_PUSH(&courses->list,
              course_create(courses, session_add_mirror(session, table->label, names)));
    arena_free(&arena);
}

static bool meet(void *context, const SourceTable *table, StoredTable *out, Error *err)
{
    Courses *courses = context;
    Session *session = courses->session;

    CHECK(table->index == courses->list.count);
    if (!meeting_open(session, table, out, err))
        return false;
    LIST_PUSH(&courses->list, course_create(courses, session->mirrors.items[table->index]));
    return true;
}

static bool misses(void *context, Slice space, Slice name)
{
    return meeting_is_awaited(((Courses *)context)->session, space, name);
}

static void take_news(void *context, const TableNews *news)
{
    Courses *courses = context;

    if (news->table->index >= courses->list.count)
        add_table(courses, news->table);
    Course *course = courses->list.items[news->table->index];

    course_take_news(courses, course, news);
    if (news->starts_empty)
        order_restart(courses, course);
}

ChangeSink courses_sink(Courses *courses)
{
    return (ChangeSink){.meet = meet,
                        .misses = misses,
                        .wants = wants,
                        .batch_for = batch_for,
                        .on_news = take_news,
                        .on_reject = take_reject,
                        .context = courses,
                        .cancel = &courses->session->fault.raised};
}

bool courses_collect(Courses *courses, const char *position)
{
    copier_take(courses->copier, position, &courses->collected);
    return courses->collected.count > 0;
}

static bool is_meant_to_end(const Courses *courses)
{
    return courses->session->config->once || !session_has_stream(courses->session);
}

static bool is_given_up(const Courses *courses, const Course *course)
{
    return is_meant_to_end(courses) && course->setback.is_final && course->order == NULL;
}

/* A copy would not bring back the history, so giving that up is for a person to decide. */
static void stop_for_log(const Courses *courses, const Course *course)
{
    const Error *cause = course->setback.error;
    const char *label = course->mirror->label;
    Error err;

    error_set(&err, ERROR_DECISION,
              "more than --max-held-log has been kept for the change log of %s, which cannot be "
              "written: %s",
              label, cause != NULL ? cause->message : "its new partitions are still being copied");
    error_hint(&err,
               "mend that or raise --max-held-log, and start again: nothing is lost while the "
               "source keeps its log. To give up those changes instead, " CURE_RESYNC,
               label);
    fault_report(&courses->session->fault, &err);
}

/* A table with new parts keeps the source's log, since its changes wait uncommitted. */
static void keep_within_limit(Courses *courses, Course *course, const char *position)
{
    const Session *session = courses->session;
    size_t index = course->mirror->index;
    uint64_t bytes = intake_parked_bytes(courses->intake, index);
    Error err;

    if (course_has_new_parts(course) && !course->is_behind)
        bytes = MAX_OF(
            bytes, MIN_OF(source_distance(session->source, courses->foothold.position, position),
                          source_distance(session->source, session->started_at, position)));
    if (bytes > session->config->max_held_bytes && !course->is_behind &&
        mirror_log(course->mirror) != NULL) {
        stop_for_log(courses, course);
        return;
    }
    if (bytes > session->config->max_held_bytes) {
        error_set(&err, ERROR_RETRY, "more than --max-held-log has been kept for it");
        error_hint(&err, "raise --max-held-log if it never catches up");
    } else if (intake_parked_bytes(courses->intake, index) == 0 ||
               encoder_check_park(courses->encoder, index, &err)) {
        return;
    }
    course_start_over(courses, course, "its changes could not all be kept");
    if (course->is_failing) {
        error_wrap(&err, "%s will be copied once it works again", course->mirror->label);
        log_error(LOG_WARN, &err);
    } else {
        course_set_back(courses, course, &err, course_next_pause_ms(course));
    }
}

static void answer_doubt(Courses *courses, Course *course, const char *position)
{
    log_error(LOG_WARN, course->doubt);
    error_replace(&course->doubt, NULL);
    if (courses->session->config->copy != COPY_NEVER)
        course_copy_after(courses, course, position, CAUSE_DOUBT);
}

static void approach_copy(Courses *courses, const Course *course, const char *position,
                          int64_t now_ms)
{
    Source *source = courses->session->source;

    if (courses->position != NULL && source_covers(source, courses->position, course->due_after))
        source_copy_anew(source, course->mirror->index, course->due_cause);
    else if (source_covers(source, position, course->due_after))
        courses->checkpoint_due_ms = now_ms;
}

/* A table that is over is retired, and then closed. After that its name may pass to another, and
 * its table in the lake may be dropped. A start would look for no field ids in one that is retired.
 */
static void wind_down(Courses *courses, Course *course)
{
    if (course->is_open && !course_is_retired(course) && !order_needs_as_model(courses, course))
        course_retire(courses, course);
    if ((course->is_open && !course_is_retired(course)) || course->wants_mark ||
        atomic_load(&course->mirror->users) > 0)
        return;
    mirror_close(course->mirror);
    course->mirror->resumes = false;
    course->is_open = false;
    course->has_name = false;
}

/* If a table that has relapsed does so again, the copies that are under way are lost. */
static bool must_rest(const Courses *courses, const Course *course, int64_t now_ms)
{
    return is_given_up(courses, course) || course->setback.retry_ms > now_ms ||
           (course->has_relapsed && courses_are_copying(courses));
}

/* Takes the next step to what the table needs. Returns false if it can only wait. */
static bool move_on(Courses *courses, Course *course)
{
    Flow flow = intake_flow(courses->intake, course->mirror->index);

    if (flow == FLOW_DROP && course->setback.retry_ms != 0) {
        course->setback.retry_ms = 0;
        source_copy_anew(courses->session->source, course->mirror->index, course->cause);
        return true;
    }
    if (flow != FLOW_PARK || course->order != NULL || course->status == TABLE_GROWS)
        return false;
    course->setback.retry_ms = 0;
    order_place(courses, course);
    return true;
}

static bool holds_too_much(const Courses *courses, const Course *course, const char *position)
{
    const Session *session = courses->session;

    return course->is_holding && !session->traits.has_only_log &&
           source_distance(session->source, courses->foothold.position, position) >
               session->config->max_held_bytes;
}

static void tend(Courses *courses, Course *course, const char *position, int64_t now_ms)
{
    if (holds_too_much(courses, course, position)) {
        stop_for_log(courses, course);
    } else if (course->is_holding || (course_is_over(course) && course->is_failing)) {
        if (course->order == NULL && !must_rest(courses, course, now_ms))
            order_place(courses, course);
    } else if (course_is_over(course)) {
        if (course->has_name)
            wind_down(courses, course);
    } else if (course_follows(course)) {
        if (course->due_cause != NULL)
            approach_copy(courses, course, position, now_ms);
        else if (course->doubt != NULL && now_ms >= course->next_copy_ms && !course->has_copy)
            answer_doubt(courses, course, position);
    } else if (must_rest(courses, course, now_ms) || !move_on(courses, course)) {
        keep_within_limit(courses, course, position);
    }
}

static void take_stock(Courses *courses, int64_t now_ms)
{
    courses->is_waiting = false;
    courses->is_at_rest = true;
    for (size_t i = 0; i < courses->list.count; i++) {
        const Course *course = courses->list.items[i];
        int64_t retry_ms = course->setback.retry_ms;

        if ((course_follows(course) && course->due_cause == NULL) || course_is_over(course) ||
            is_given_up(courses, course))
            continue;
        courses->is_at_rest = false;
        courses->is_waiting |=
            course->order == NULL &&
            (course->setback.error == NULL || (retry_ms != 0 && retry_ms < now_ms + SOON_MS));
    }
}

void courses_tend(Courses *courses, const char *position)
{
    int64_t now_ms = clock_monotonic_ms();
    ChangeSink sink = courses_sink(courses);

    for (size_t i = 0; i < courses->collected.count; i++)
        order_receive(courses, courses->collected.items[i], &sink);
    courses->collected.count = 0;
    if (!courses->is_stirred && now_ms - courses->tended_ms < TEND_INTERVAL_MS)
        return;
    courses->is_stirred = false;
    courses->tended_ms = now_ms;
    for (size_t i = 0; i < courses->list.count; i++)
        tend(courses, courses->list.items[i], position, now_ms);
    copier_order(courses->copier, &courses->orders);
    take_stock(courses, now_ms);
}

void courses_limit_parks(Courses *courses)
{
    const Session *session = courses->session;
    uint64_t parked_count = intake_state(courses->intake)->parked_count;

    if (parked_count == courses->parked_count)
        return;
    courses->parked_count = parked_count;
    for (size_t i = 0; i < courses->list.count; i++)
        if (intake_parked_bytes(courses->intake, i) > session->config->max_held_bytes &&
            !course_is_over(courses->list.items[i]))
            keep_within_limit(courses, courses->list.items[i], source_position(session->source));
}

bool courses_are_at_rest(const Courses *courses)
{
    return courses->is_at_rest && !courses->is_stirred && courses->collected.count == 0 &&
           !source_wants_check(courses->session->source);
}

bool courses_check_untroubled(const Courses *courses, Error *err)
{
    const Error *gravest = NULL;

    for (size_t i = 0; i < courses->list.count; i++) {
        const Error *error = courses->list.items[i]->setback.error;

        if (error != NULL && (gravest == NULL || error->kind == ERROR_DECISION))
            gravest = error;
    }
    if (gravest == NULL)
        return true;
    *err = *gravest;
    if (err->kind == ERROR_RETRY || err->kind == ERROR_CONFLICT || err->kind == ERROR_CANCELLED ||
        err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_FATAL;
    return false;
}

bool courses_are_copying(const Courses *courses)
{
    return courses->order_count > 0;
}

bool courses_are_waiting(const Courses *courses)
{
    return courses->is_waiting || courses->is_stirred;
}

bool courses_have_ready(const Courses *courses)
{
    return courses->is_stirred || copier_has_ready(courses->copier);
}

bool courses_have_copy(const Courses *courses)
{
    return courses->has_copy;
}

bool courses_owe_checkpoint(const Courses *courses, int64_t now_ms)
{
    return courses->checkpoint_due_ms != 0 && now_ms >= courses->checkpoint_due_ms;
}
