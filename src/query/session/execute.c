/* PREPARE, EXECUTE and DEALLOCATE. */
#include "query/session/commands.h"

bool run_prepare(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const Tree *types = tree_get(body, "argtypes");
    Parameter *parameters = ARENA_ARRAY(&portal->arena, Parameter, tree_count(types));
    Arguments arguments = {parameters, tree_count(types), .describes = true};

    if (tree_count(types) > PARAMETERS_MAX)
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a statement can have at most %d parameters",
                        PARAMETERS_MAX);
    for (size_t i = 0; i < tree_count(types); i++)
        if (!resolve_type(session, tree_body(tree_item(types, i)), &parameters[i].oid, err))
            return false;
    Portal *described = portal_create(tree_get(body, "query"), (Slice){0}, &arguments);
    bool ok = portal_open(session, described, err) &&
              prepared_add(session, tree_text(body, "name"), portal->source, true, described, err);

    portal_release(described);
    return ok;
}

/* A type of the source's own has no cast here, and its value goes through text. */
static Tree *cast_to(Tree *value, uint32_t oid)
{
    SqlType type;

    if (!sql_type_find(oid, &type))
        return json_incref(value);
    Tree *name =
        memory_require(json_pack("{s:[{s:{s:s}}, {s:{s:s}}], s:i}", "names", "String", "sval",
                                 "pg_catalog", "String", "sval", type.base->name, "typemod", -1));

    if (type.is_array)
        json_object_set_new(name, "arrayBounds", json_pack("[{s:{}}]", "Integer"));
    return memory_require(json_pack("{s:{s:O, s:o}}", "TypeCast", "arg", value, "typeName", name));
}

static bool evaluate_values(Session *session, Portal *portal, const Prepared *prepared,
                            const Tree *values, Parameter *out, SqlError *err)
{
    Arguments given = {portal->arguments.parameters, portal->arguments.parameter_count,
                       .describes = false};
    Tree *casts = memory_require(json_array());
    Slice row = {0};
    Slice value;

    for (size_t i = 0; i < prepared->parameter_count; i++)
        json_array_append_new(casts, cast_to(tree_item(values, i), prepared->parameters[i].oid));
    Tree *select = select_of(casts, NULL);
    bool ok = prepared->parameter_count == 0 ||
              evaluate_row(session, select, &given, &portal->arena, &row, err);
    Reader reader = row_reader(row);

    json_decref(select);
    for (size_t i = 0; ok && i < prepared->parameter_count; i++) {
        out[i].oid = prepared->parameters[i].oid;
        if (row_value(&reader, &value))
            out[i].value = arena_slice_text(&portal->arena, value);
    }
    return ok;
}

bool open_prepared_plan(Session *session, Portal *portal, const Tree *execute, SqlError *err)
{
    const Tree *values = tree_get(execute, "params");
    const Prepared *prepared;

    if (!prepared_find(session, tree_text(execute, "name"), &prepared, err))
        return false;
    if (tree_count(values) != prepared->parameter_count)
        return sql_fail(err, SQLSTATE_SYNTAX_ERROR,
                        "wrong number of parameters for prepared statement \"%s\"", prepared->name);
    if (portal->arguments.describes) {
        portal->shape = shape_copy(&prepared->shape, &portal->arguments, &portal->arena);
        return true;
    }
    Parameter *parameters = ARENA_ARRAY(&portal->arena, Parameter, prepared->parameter_count);

    if (!evaluate_values(session, portal, prepared, values, parameters, err) ||
        !prepared_parse(prepared, &portal->made, err))
        return false;
    portal->arguments.parameters = parameters;
    portal->arguments.parameter_count = prepared->parameter_count;
    if (!open_plan(session, portal, portal->made, err)) {
        err->position = 0;
        return false;
    }
    portal->shape = plan_shape(portal->plan, &portal->arena);
    return prepared_check_shape(prepared, &portal->shape, err);
}

bool open_execute(Session *session, Portal *portal, SqlError *err)
{
    return open_prepared_plan(session, portal, tree_body(portal->statement), err);
}

bool run_deallocate(Session *session, Portal *portal, SqlError *err)
{
    const char *name = tree_text(tree_body(portal->statement), "name");
    const Prepared *prepared;

    if (name == NULL) {
        portal->tag = "DEALLOCATE ALL";
        prepared_remove_named(session);
        return true;
    }
    if (!prepared_find(session, name, &prepared, err))
        return false;
    prepared_remove(session, name);
    return true;
}
