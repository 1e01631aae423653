#include "pipeline/order.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/naming.h"

/* Copies that may have to be made again and again take a small part of the time. */
enum {
    REST_PER_COPY_TIME = 10,
    REST_COMMIT_INTERVALS = 6,
};

/* A whole copy is asked for afresh each time, so nothing is parked until then. */
static void fail(Courses *courses, Course *course, const Error *err, int64_t least_pause_ms)
{
    if (course->status == TABLE_WANTS_COPY && !course->is_holding)
        course_let_go(courses, course);
    course_set_back(courses, course, err, MAX_OF(course_next_pause_ms(course), least_pause_ms));
}

/* The course that has one of the names that `head` needs, or NULL. Sets `*wanted` to the table that
 * needs it. */
static const Course *find_holder(const Courses *courses, const Mirror *head, const Mirror **wanted)
{
    for (*wanted = head; *wanted != NULL; *wanted = (*wanted)->companion) {
        for (size_t i = 0; i < courses->list.count; i++) {
            const Course *other = courses->list.items[i];

            if (other->has_name && mirror_named(other->mirror, (*wanted)->name) != NULL)
                return other;
        }
    }
    return NULL;
}

/* `holder` and `wanted` are as find_holder gives them. */
static bool check_name(const Courses *courses, const Course *course, const Course *holder,
                       const Mirror *wanted, Error *err)
{
    Arena arena = {0};
    bool ok =
        naming_apply_all(courses->session->config, course->version, &arena, &(LakeNames){0}, err) &&
        (holder == NULL ||
         naming_refuse_both(mirror_named(holder->mirror, wanted->name), wanted, err));

    arena_free(&arena);
    return ok;
}

/* The name of a table that is on its way out is worth waiting for. */
static bool claim_name(Courses *courses, Course *course)
{
    const Mirror *wanted;
    const Course *holder = find_holder(courses, course->mirror, &wanted);
    Error err;

    if (holder != NULL && (course_is_over(holder) ||
                           text_equal(holder->version->identity, course->version->identity)))
        return false;
    course->has_name = check_name(courses, course, holder, wanted, &err);
    if (!course->has_name) {
        fail(courses, course, &err, 0);
    } else if (session_has_stream(courses->session)) {
        course->enrolled_by = courses->round_count + 1;
        courses->checkpoint_due_ms = clock_monotonic_ms();
    }
    return course->has_name;
}

/* The table that had the source table under its former name, or NULL. */
static const Course *find_forerunner(const Courses *courses, const Course *course)
{
    for (size_t i = courses->list.count; i > 0; i--) {
        const Course *other = courses->list.items[i - 1];

        if (other != course && other->layout != NULL &&
            text_equal(other->layout->identity, course->version->identity))
            return other;
    }
    return NULL;
}

bool order_needs_as_model(const Courses *courses, const Course *course)
{
    for (size_t i = 0; i < courses->list.count; i++) {
        const Course *heir = courses->list.items[i];

        if (!heir->is_open && !course_is_over(heir) && heir->setback.error == NULL &&
            text_equal(heir->version->identity, course->version->identity) &&
            naming_compare(heir->mirror->name, course->mirror->name) != 0)
            return true;
    }
    return false;
}

static void refuse_copy(Courses *courses, Course *course)
{
    Error err;

    error_set(&err, ERROR_DECISION, "%s needs a copy, as %s, and --copy never rules that out",
              course->mirror->label, course->cause);
    error_hint(&err, CURE_RESYNC ", or leave out --copy never", course->mirror->label);
    course_let_go(courses, course);
    course_set_back(courses, course, &err, -1);
}

static CopyScope scope_of(const Course *course)
{
    if (course->is_holding)
        return SCOPE_NONE;
    if (course->status == TABLE_WANTS_COPY)
        return SCOPE_WHOLE;
    return course->status == TABLE_WANTS_PARTS ? SCOPE_PARTS : SCOPE_NONE;
}

static Copy *create_copy(Course *course, CopyScope scope)
{
    Copy *copy = copy_create(course->mirror, course->version, scope);

    copy->layout = layout_hold(course->is_open ? course->layout : NULL);
    copy->log.layout = layout_hold(course->is_open ? course->log_layout : NULL);
    atomic_store(&copy->log.next_seq, course->is_open ? course->copied_seq : 0);
    return copy;
}

void order_place(Courses *courses, Course *course)
{
    CopyScope scope = scope_of(course);
    bool never = courses->session->config->copy == COPY_NEVER && !course->is_requested;

    if (never && scope == SCOPE_WHOLE && course->has_position && !course->is_failing) {
        refuse_copy(courses, course);
        return;
    }
    if ((!course->has_name && !claim_name(courses, course)) ||
        atomic_load(&courses->session->round_count) < course->enrolled_by)
        return;
    Copy *copy = create_copy(course, scope);
    const Course *forerunner = course->is_open ? NULL : find_forerunner(courses, course);

    copy->is_empty = never || scope == SCOPE_NONE;
    copy->position = never && scope != SCOPE_NONE ? text_copy(course->position) : NULL;
    copy->tries_table = course->is_failing || (course->is_open && course->setback.is_final);
    copy->is_impatient = copy->tries_table && course->setback.error != NULL;
    copy->model = layout_hold(forerunner ? forerunner->layout : NULL);
    if (forerunner != NULL && !course->has_position) {
        free(course->cause);
        course->cause = text_format("it was renamed from %s", forerunner->mirror->label);
    }
    course->order = copy;
    courses->order_count++;
    LIST_PUSH(&courses->orders, copy);
}

static void record_whole(const Courses *courses, Course *course, const Copy *copy)
{
    const Session *session = courses->session;
    bool is_first_start = !session->is_resuming && course->mirror->index < session->first_count;

    if (course->has_position) {
        layout_list_changes(course->layout, copy->layout, copy->position, &course->changes);
        schema_changes_add_table(&course->changes, SCHEMA_TABLE_COPIED, copy->position,
                                 course->cause);
    } else if (!is_first_start) {
        schema_changes_add_table(&course->changes, SCHEMA_TABLE_ADDED, copy->position,
                                 course->cause);
    }
}

static void cut_log(Course *course, Copy *copy)
{
    copy->log.keeps_changes = course->is_drained;
    course->is_drained = false;
    if (copy->log.block != 0 && !copy->is_empty)
        log_warn("the change log of %s is cut at _seq %" PRId64 ", as %s. Of any changes between "
                 "its last row and %s, it gets only the result",
                 course->mirror->label, copy->log.block, course->cause, copy->position);
}

/* A source may have fixed the position of its snapshots when it was opened. */
static void record_copy(const Session *session, Mirror *mirror, const Copy *copy)
{
    CopyRecord record = {copy->position, copy->view, session->opened_ms, clock_wall_us() / 1000};

    mirror->copy = copy_record_keep(&record, &mirror->arena);
}

static void take_whole(Courses *courses, Course *course, Copy *copy)
{
    const Session *session = courses->session;
    int64_t now_ms = clock_monotonic_ms();
    int64_t rest_ms = MAX_OF((now_ms - copy->ordered_ms) * REST_PER_COPY_TIME,
                             session->config->commit_interval_ms * REST_COMMIT_INTERVALS);

    if (session_has_stream(session))
        record_whole(courses, course, copy);
    else
        record_copy(session, course->mirror, copy);
    cut_log(course, copy);
    course->state = session_has_stream(session) ? MIRROR_STREAMING : MIRROR_COPIED;
    if (copy->is_empty && !session->traits.has_only_log)
        course->state = MIRROR_PARTIAL;
    course->has_copy = true;
    course->is_requested = false;
    course->next_copy_ms = session->config->once ? INT64_MAX : now_ms + rest_ms;
    text_replace(&course->copied_at, copy->position);
}

static void swap_in(Courses *courses, Course *course, Copy *copy)
{
    Mirror *mirror = course->mirror;
    Trouble *trouble = troubles_find(courses->session->troubles, mirror->name);
    CopyScope scope = copy->scope;

    layout_announce(course->has_position ? course->layout : NULL, copy->layout, mirror->label);
    if (scope == SCOPE_WHOLE)
        take_whole(courses, course, copy);
    if (scope == SCOPE_PARTS)
        schema_changes_add_table(&course->changes, SCHEMA_PARTS_COPIED, copy->position,
                                 course->cause);
    if (scope == SCOPE_NONE && course->is_blocked)
        schema_changes_add_table(&course->changes, SCHEMA_TABLE_CAUGHT_UP,
                                 source_position(courses->session->source), NULL);
    if (scope == SCOPE_NONE)
        layout_list_changes(course->layout, copy->layout, course->position, &course->changes);
    if (!copy->is_empty && course->report == NULL)
        course->report = text_format("copied %s%s: %" PRIu64 " rows",
                                     scope == SCOPE_PARTS ? "new partitions of " : "",
                                     mirror->label, copy->row_count);
    if (scope == SCOPE_NONE)
        course->report = text_format("%s has caught up", mirror->label);
    if (trouble != NULL)
        trouble->is_open = false;
    course_clear_setback(course);
    mirror->parked = (ParkRecord){0};
    course->has_relapsed = false;
    course->has_work = true;
    course->has_parts |= scope == SCOPE_PARTS;
    course->growing_ms = 0;
    course->copied_seq = atomic_load(&copy->log.next_seq);
    courses->has_copy = true;
    layout_put(&course->layout, layout_hold(copy->layout));
    layout_put(&course->log_layout, layout_hold(copy->log.layout));
    intake_direct(courses->intake, mirror->index, FLOW_APPLY, course->version);
    encoder_swap(courses->encoder, intake_round(courses->intake), copy,
                 course_is_complete(courses, course));
}

static void take_copy(Courses *courses, Course *course, Copy *copy, const ChangeSink *sink)
{
    size_t index = course->mirror->index;
    CopyScope scope = copy->scope;

    if (scope == SCOPE_WHOLE)
        intake_set_floor(courses->intake, index, copy->position);
    swap_in(courses, course, copy);
    if (scope != SCOPE_NONE)
        source_note_copied(courses->session->source, index, sink);
}

/* For a table that has passed its trial. Returns whether its park is to be swapped in. It may have
 * some of those changes already, from a commit that was made after all. */
static bool come_back(Courses *courses, Course *course, Copy *copy)
{
    Mirror *mirror = course->mirror;

    course->is_failing = false;
    course->has_position &= course->is_open;
    course_clear_setback(course);
    if (course_is_over(course))
        return false;
    if (!course->is_open || !aside_fits(courses->session, mirror)) {
        course_start_over(courses, course,
                          "the changes that were kept for it do not fit its table");
        return false;
    }
    text_replace(&copy->position, table_stamp(mirror->table).position);
    layout_put(&copy->layout, layout_hold(course->layout));
    char *floor = intake_position(courses->intake, mirror->index, copy->position);

    intake_set_floor(courses->intake, mirror->index, floor);
    free(floor);
    return true;
}

/* For a table that holds, and has passed its trial. The source sends its changes again only to a
 * new session. */
static void end_hold(const Courses *courses, const Course *course)
{
    Session *session = courses->session;
    Trouble *trouble = troubles_find(session->troubles, course->mirror->name);
    Error err;

    if (trouble != NULL)
        trouble->is_open = false;
    error_set(&err, ERROR_RETRY, "%s can be written again, and is to catch up",
              course->mirror->label);
    fault_report(&session->fault, &err);
}

void order_receive(Courses *courses, Copy *copy, const ChangeSink *sink)
{
    Course *course = courses->list.items[copy->mirror->index];
    bool is_wanted = copy == course->order;

    courses->is_stirred = true;
    if (copy->has_table && !course->is_open && !course->is_holding) {
        course_note_opened(course);
        course->is_failing = false;
    }
    if (is_wanted) {
        course->order = NULL;
        courses->order_count--;
    }
    /* A table that turns out to have rows must not be emptied. */
    if (is_wanted && copy->is_empty && copy->scope == SCOPE_WHOLE && copy->has_table &&
        (course->has_position || mirror_holds_taken_rows(course->mirror))) {
        refuse_copy(courses, course);
    } else if (is_wanted && copy->failure != NULL) {
        bool is_lasting = copy->failure->is_lasting || (copy->failure->kind != ERROR_RETRY &&
                                                        copy->failure->kind != ERROR_CONFLICT);

        fail(courses, course, copy->failure,
             is_lasting && copy->row_count > 0 ? clock_monotonic_ms() - copy->ordered_ms : 0);
    } else if (is_wanted && course->is_holding) {
        end_hold(courses, course);
    } else if (is_wanted && (copy->scope != SCOPE_NONE || come_back(courses, course, copy)) &&
               course_evolve_layouts(courses, course, &copy->layout, &copy->log.layout)) {
        take_copy(courses, course, copy, sink);
        return;
    }
    copy_free(copy);
}

/* The source has judged the table by what it had when we closed it. */
static bool check_unmoved(const Course *course, Error *err)
{
    const Mirror *head = course->mirror;

    return course->is_open || !head->stored.has_position ||
           text_equal(table_stamp(head->table).position, head->left_at) ||
           error_set(err, ERROR_RETRY, "another process has just written to the table of %s",
                     head->label);
}

static bool take_name(const Courses *courses, Course *course, Error *err)
{
    const Mirror *wanted;
    const Course *holder = find_holder(courses, course->mirror, &wanted);

    course->has_name = check_name(courses, course, holder, wanted, err);
    return course->has_name;
}

static bool make_empty(Courses *courses, Course *course, Error *err)
{
    Copy *copy = create_copy(course, SCOPE_WHOLE);

    copy->is_empty = true;
    copy->position = text_copy(course->position);
    if (!copier_prepare(courses->copier, copy, err) || !check_unmoved(course, err)) {
        copy_free(copy);
        return false;
    }
    if (!course->is_open)
        course_note_opened(course);
    course->is_failing = false;
    swap_in(courses, course, copy);
    return true;
}

/* A replay gives a change log again what it loses here. A table that was dropped and made again
 * gets no replay, so its log keeps the changes that it has. One that holds would only fail again,
 * and the session after its trial will hear the same. */
void order_restart(Courses *courses, Course *course)
{
    Session *session = courses->session;
    size_t index = course->mirror->index;
    Error err;

    if (course->is_holding && !course->is_requested)
        return;
    if (course->mirror->companion != NULL)
        course->mirror->companion->floor = NULL;
    course->is_drained =
        course->status == TABLE_FOLLOWS && intake_flow(courses->intake, index) == FLOW_APPLY;
    if (course->is_drained)
        (void)intake_flush(courses->intake, index);
    course_let_go(courses, course);
    if (!course->has_name && !take_name(courses, course, &err)) {
        fault_report(&session->fault, &err);
        return;
    }
    if (!make_empty(courses, course, &err)) {
        if (err.kind == ERROR_USAGE)
            fault_report(&session->fault, &err);
        else
            session_blame_commit(session, course->mirror, &err);
        return;
    }
    course->is_behind = false;
    if (course->status == TABLE_REPLAYS)
        course->growing_ms = clock_monotonic_ms();
    else
        courses->has_copy = false; /* its first rows are worth waiting for */
    intake_note_work(courses->intake);
}
