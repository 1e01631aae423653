#include "base/text.h"
#include "query/session/state.h"
#include "query/sql/parse.h"
#include "query/tables/execution.h"
#include "query/values/parameter.h"

#define POSTGRES_EPOCH_US INT64_C(946684800000000)

struct Plan {
    Session *session;
    const Tree *select;
    Arena arena;
    Sight *sight;
    SessionFacts facts;
    ValueStyle style;
    Directory *directory;
    TranslateRequest request;
    Translation translation;
    Execution *execution; /* from the first row to the last */
    bool has_started;
};

static void gather_search_path(Plan *plan)
{
    const char *text = settings_get(plan->session->settings, "search_path")->text;
    TextList given;

    CHECK(split_names(text, &plan->arena, &given));
    const char **names = ARENA_ARRAY(&plan->arena, const char *, given.count);

    for (size_t i = 0; i < given.count; i++)
        names[i] = text_equal(given.items[i], "$user") ? plan->facts.user : given.items[i];
    plan->facts.search_path = names;
    plan->facts.search_path_count = given.count;
}

static Plan *plan_create(Session *session)
{
    const Settings *settings = session->settings;
    Plan *plan = NEW(Plan);

    plan->session = session;
    plan->style = (ValueStyle){
        .time_zone = arena_text(&plan->arena, settings_get(settings, "TimeZone")->text),
        .iso_intervals = text_equal(settings_get(settings, "IntervalStyle")->text, "iso_8601"),
        .extra_float_digits = (int)settings_get(settings, "extra_float_digits")->number,
        .now_us = session->transaction.start_us,
    };
    plan->facts = (SessionFacts){
        .user = session->options.user,
        .database = session->options.database,
        .process_id = session->options.process_id,
        .server_start_us = session->service->start_us,
        .transaction_start_us = session->transaction.start_us,
        .statement_start_us = session->statement_start_us,
    };
    plan->facts.settings = settings_list(settings, &plan->arena, &plan->facts.setting_count);
    gather_search_path(plan);
    plan->sight = transaction_sight(session);
    plan->directory =
        directory_create(plan->sight->moment, session->service->config->views, &plan->facts);
    plan->request.names = directory_names(plan->directory);
    plan->request.session = &plan->facts;
    return plan;
}

static bool translate(Plan *plan, SqlError *err)
{
    return sql_translate(plan->select, &plan->request, &plan->arena, &plan->translation, err);
}

bool plan_make(Session *session, const Tree *select, const Arguments *arguments, Plan **out,
               SqlError *err)
{
    Plan *plan = plan_create(session);

    plan->select = select;
    plan->request.parameters = arguments->parameters;
    plan->request.parameter_count = arguments->parameter_count;
    plan->request.describes = arguments->describes;
    plan->request.binary = arguments->binary;
    plan->request.binary_count = arguments->binary_count;
    if (!translate(plan, err)) {
        plan_close(plan);
        return false;
    }
    *out = plan;
    return true;
}

const Translation *plan_translation(const Plan *plan)
{
    return &plan->translation;
}

size_t plan_bytes(const Plan *plan)
{
    return arena_size(&plan->arena);
}

Shape plan_shape(const Plan *plan, Arena *arena)
{
    size_t count = plan->translation.column_count;
    Shape shape = {true, ARENA_ARRAY(arena, ColumnInfo, count), count};

    for (size_t i = 0; i < count; i++) {
        const ResultColumn *column = &plan->translation.columns[i];

        shape.columns[i] = (ColumnInfo){
            .name = arena_text(arena, column->name),
            .relation_oid = column->relation_oid,
            .column_number = column->column_number,
            .oid = sql_type_oid(column->type),
            .length = (int16_t)(column->type.is_array ? -1 : column->type.base->length),
            .modifier = column->type.modifier,
            .binary = column->binary,
        };
    }
    return shape;
}

bool plan_reformat(Plan *plan, const Shape *shape, SqlError *err)
{
    bool is_same = true;

    CHECK(shape->count == plan->translation.column_count);
    for (size_t i = 0; i < shape->count; i++)
        is_same &= shape->columns[i].binary == plan->translation.columns[i].binary;
    if (is_same)
        return true;
    if (plan->has_started)
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                        "all fetches from a cursor must ask for the same formats");
    bool *binary = ARENA_ARRAY(&plan->arena, bool, shape->count);

    for (size_t i = 0; i < shape->count; i++)
        binary[i] = shape->columns[i].binary;
    plan->request.binary = binary;
    plan->request.binary_count = shape->count;
    return translate(plan, err);
}

static void give_back_worker(Session *session)
{
    if (--session->running_queries > 0)
        atomic_fetch_add(&session->service->spare_queries, 1);
}

static bool claim_worker(Session *session, SqlError *err)
{
    bool has_spare = session->running_queries++ == 0 ||
                     atomic_fetch_sub(&session->service->spare_queries, 1) > 0;

    if (has_spare && session->running_queries <= RUNNING_QUERIES_MAX)
        return true;
    give_back_worker(session);
    if (has_spare)
        sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a session can have at most %d unfinished queries",
                 RUNNING_QUERIES_MAX);
    else
        sql_fail(err, SQLSTATE_INSUFFICIENT_RESOURCES,
                 "the server has too many unfinished queries");
    return sql_hint(err, "close a cursor, or read it to its end");
}

static void stop(Plan *plan)
{
    if (plan->execution == NULL)
        return;
    execution_close(plan->execution);
    plan->execution = NULL;
    give_back_worker(plan->session);
}

static bool apply_changes(const Plan *plan, SqlError *err)
{
    for (size_t i = 0; i < plan->translation.change_count; i++) {
        const SettingChange *change = &plan->translation.changes[i];

        if (!settings_set(plan->session->settings, change->name, change->value,
                          change->is_local ? SCOPE_TRANSACTION : SCOPE_SESSION, err))
            return false;
    }
    return true;
}

static bool start(Plan *plan, Slice *row, SqlError *err)
{
    Session *session = plan->session;
    Execution *execution;

    plan->has_started = true;
    if (!claim_worker(session, err))
        return false;
    if (!execution_start(session->service->engine, plan->sight->moment, &plan->translation,
                         &plan->style, &session->interrupt, &execution, err)) {
        give_back_worker(session);
        return false;
    }
    plan->execution = execution;
    return plan_next(plan, row, err) && (row->size == 0 || apply_changes(plan, err));
}

bool plan_next(Plan *plan, Slice *row, SqlError *err)
{
    if (UNLIKELY(plan->execution == NULL)) {
        *row = (Slice){0};
        return plan->has_started || start(plan, row, err);
    }
    bool ok = execution_next(plan->execution, &plan->session->interrupt, row, err);

    if (UNLIKELY(!ok || row->size == 0))
        stop(plan);
    return ok;
}

bool plan_explain(Plan *plan, Buffer *out, SqlError *err)
{
    return execution_explain(plan->session->service->engine, plan->sight->moment,
                             &plan->translation, &plan->style, &plan->session->interrupt, out, err);
}

void plan_close(Plan *plan)
{
    if (plan == NULL)
        return;
    stop(plan);
    directory_free(plan->directory);
    sight_release(plan->sight);
    arena_free(&plan->arena);
    free(plan);
}

bool resolve_type(Session *session, const Tree *type_name, uint32_t *oid, SqlError *err)
{
    Plan *plan = plan_create(session);
    bool ok = sql_resolve_type(type_name, &plan->request, oid, err);

    plan_close(plan);
    return ok;
}

bool decode_parameter(Session *session, uint32_t oid, Slice binary, Buffer *out, SqlError *err)
{
    if (oid < OID_FIRST_USER)
        return parameter_to_text(oid, binary, out, err);
    Plan *plan = plan_create(session);
    const Names *names = plan->request.names;
    const BaseType *base = NULL;
    bool ok = names->find_type(names->context, NULL, NULL, oid, &base, err);

    if (ok && base != NULL)
        ok = parameter_of_type_to_text((SqlType){.base = base, .is_array = base->oid != oid},
                                       binary, out, err);
    else if (ok)
        ok = parameter_to_text(oid, binary, out, err);
    plan_close(plan);
    return ok;
}

bool evaluate_row(Session *session, const Tree *select, const Arguments *arguments, Arena *arena,
                  Slice *out, SqlError *err)
{
    Plan *plan;
    Slice row;

    if (!plan_make(session, select, arguments, &plan, err))
        return false;
    plan->style.extra_float_digits = 1;
    bool ok = plan_next(plan, &row, err);
    if (ok)
        *out = arena_slice(arena, row);
    /* Reading on to the end spares the worker. */
    ok = ok && plan_next(plan, &row, err);
    if (ok && (out->size == 0 || row.size > 0))
        ok = sql_fail(err, SQLSTATE_NOT_SUPPORTED, "set-returning functions are not allowed here");
    plan_close(plan);
    return ok;
}

bool evaluate_time(Session *session, const char *text, Arena *arena, const char **printed,
                   int64_t *time_us, SqlError *err)
{
    static const bool binary[] = {false, true};
    Parameter parameter = {.oid = OID_TIMESTAMPTZ, .value = text};
    Arguments arguments = {&parameter, 1, .binary = binary, .binary_count = COUNT_OF(binary)};
    Script script;
    Slice row;
    Slice value;
    bool ok = script_parse("select $1::timestamptz, $1::timestamptz", &script, err) &&
              evaluate_row(session, script_statement(&script, 0), &arguments, arena, &row, err);

    script_free(&script);
    if (!ok) {
        err->position = 0;
        return false;
    }
    Reader reader = row_reader(row);

    CHECK(row_value(&reader, &value));
    *printed = arena_slice_text(arena, value);
    CHECK(row_value(&reader, &value));
    reader = reader_over(value);
    if (__builtin_add_overflow((int64_t)reader_u64_be(&reader), POSTGRES_EPOCH_US, time_us))
        *time_us = INT64_MAX;
    return true;
}

Tree *select_of(Tree *expressions, Tree *relation)
{
    Tree *targets = memory_require(json_array());
    Tree *body = memory_require(json_pack("{s:o, s:s, s:s}", "targetList", targets, "limitOption",
                                          "LIMIT_OPTION_DEFAULT", "op", "SETOP_NONE"));

    for (size_t i = 0; i < tree_count(expressions); i++)
        json_array_append_new(
            targets, json_pack("{s:{s:O}}", "ResTarget", "val", tree_item(expressions, i)));
    json_decref(expressions);
    if (relation != NULL)
        json_object_set_new(body, "fromClause", json_pack("[{s:O}]", "RangeVar", relation));
    return memory_require(json_pack("{s:o}", "SelectStmt", body));
}
