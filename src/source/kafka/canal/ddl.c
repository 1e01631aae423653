#include "source/kafka/canal/ddl.h"

#include "base/scan.h"
#include "base/text.h"
#include "source/kafka/canal/ddl_initial.h"
#include "source/mysql_ddl.h"

#define CAUSE_UNKNOWN "walberg does not know what it does"
#define CAUSE_KEY "it changes the primary key"
#define CAUSE_UNSEEN "it adds or removes rows without sending them"
#define CAUSE_INITIAL "it does not tell what the rows that are there get in a new column"

enum {
    QUOTED_BYTES_MAX = 200
};

typedef struct {
    Event *event;
    const Zone *zone;
    DdlStep *steps;
    size_t count;
} Translation;

/* The message has a name as the catalog spells it, and the statement as its author did. */
static Slice respell(const char *name, Slice of_message)
{
    return name == NULL || ascii_spells(of_message, name) ? of_message : slice_of_text(name);
}

static void add_step(Translation *translation, const MysqlStep *from, DdlStep step)
{
    step.space = respell(from->table.space, translation->event->space);
    if (step.kind != DDL_DROP_SPACE)
        step.table = respell(from->table.name, translation->event->table);
    translation->steps[translation->count++] = step;
}

/* This and the next two return why the step cannot be followed, or NULL. */
static const char *translate_column(Translation *translation, const MysqlStep *step)
{
    const MysqlColumn *column = step->column;
    Arena *arena = &translation->event->arena;
    const Datum *initial = NULL;

    /* TiCDC leaves it out of rows. */
    if (column->is_virtual)
        return NULL;
    ShapeField *field = ARENA_NEW(arena, ShapeField);

    *field = canal_field(column->name, &column->type, translation->zone);
    if (step->kind == MYSQL_STEP_ADD_COLUMN && !ddl_column_initial(column, field, arena, &initial))
        return CAUSE_INITIAL;
    add_step(translation, step,
             (DdlStep){step->kind == MYSQL_STEP_CHANGE_COLUMN ? DDL_CHANGE_COLUMN : DDL_ADD_COLUMN,
                       .column = step->name ? step->name : column->name, field, initial});
    return NULL;
}

static const char *translate_rename(Translation *translation, const MysqlStep *step)
{
    Event *event = translation->event;
    Slice space = respell(step->new_table.space, event->space);
    Slice table = respell(step->new_table.name, event->table);
    const char *label = arena_printf(&event->arena, "%s.%s", arena_slice_text(&event->arena, space),
                                     arena_slice_text(&event->arena, table));

    add_step(translation, step, (DdlStep){DDL_RENAME_TABLE, .detail = label});
    return space.size > 0 ? NULL : CAUSE_UNKNOWN;
}

static const char *translate(Translation *translation, const MysqlStep *step)
{
    DdlStep out = {.column = step->name, .detail = step->new_name};

    if (respell(step->table.space, translation->event->space).size == 0)
        return CAUSE_UNKNOWN;
    switch (step->kind) {
    case MYSQL_STEP_UNKNOWN:
    case MYSQL_STEP_UNKNOWN_CLAUSE:
    case MYSQL_STEP_WRITE:
        return CAUSE_UNKNOWN;
    case MYSQL_STEP_MOVE_ROWS:
        return CAUSE_UNSEEN;
    case MYSQL_STEP_CHANGE_PRIMARY_KEY:
        return CAUSE_KEY;
    case MYSQL_STEP_SIFT_ROWS:
    case MYSQL_STEP_ADD_CASCADE:
    case MYSQL_STEP_ADD_UNIQUE:
    case MYSQL_STEP_DROP_INDEX:
    case MYSQL_STEP_DROP_FOREIGN_KEY:
    case MYSQL_STEP_SET_CHARSET:
    case MYSQL_STEP_CONVERT:
    case MYSQL_STEP_SET_ENGINE:
        return NULL;
    case MYSQL_STEP_DEFINE_COLUMN:
    case MYSQL_STEP_ADD_COLUMN:
    case MYSQL_STEP_CHANGE_COLUMN:
        return translate_column(translation, step);
    case MYSQL_STEP_RENAME_TABLE:
        return translate_rename(translation, step);
    case MYSQL_STEP_CREATE_TABLE:
        out.kind = DDL_CREATE_TABLE;
        break;
    case MYSQL_STEP_TRUNCATE:
        out.kind = DDL_TRUNCATE;
        break;
    case MYSQL_STEP_DROP_TABLE:
        out.kind = DDL_DROP_TABLE;
        break;
    case MYSQL_STEP_DROP_SPACE:
        out.kind = DDL_DROP_SPACE;
        break;
    case MYSQL_STEP_DROP_COLUMN:
        out.kind = DDL_DROP_COLUMN;
        break;
    case MYSQL_STEP_RENAME_COLUMN:
        out.kind = DDL_CHANGE_COLUMN;
        break;
    }
    add_step(translation, step, out);
    return NULL;
}

/* `steps` begin with the one at fault. An exchange has a second, for the other table. */
static void mark_unfollowable(Translation *translation, MysqlSteps steps, const char *cause)
{
    Slice sql = translation->event->statement;
    Buffer quoted = {0};

    text_append_printable(&quoted, slice_make(sql.data, MIN_OF(sql.size, QUOTED_BYTES_MAX)));
    DdlStep step = {DDL_UNFOLLOWABLE,
                    .detail = arena_printf(&translation->event->arena, "\"%s%s\" (%s)",
                                           buffer_text(&quoted),
                                           sql.size > QUOTED_BYTES_MAX ? "..." : "", cause)};

    buffer_free(&quoted);
    translation->count = 0;
    for (size_t i = 0; i < steps.count; i++)
        if (i == 0 || steps.items[i].kind == MYSQL_STEP_MOVE_ROWS)
            add_step(translation, &steps.items[i], step);
}

void ddl_read(Event *event, const Zone *zone)
{
    MysqlSteps steps = mysql_ddl_read(mysql_tokens_of_statement(event->statement), &event->arena);
    Translation translation = {event, zone, ARENA_ARRAY(&event->arena, DdlStep, steps.count), 0};

    for (size_t i = 0; i < steps.count; i++) {
        const char *cause = translate(&translation, &steps.items[i]);

        if (cause != NULL) {
            mark_unfollowable(&translation, (MysqlSteps){steps.items + i, steps.count - i}, cause);
            break;
        }
    }
    event->kind = translation.count > 0 ? EVENT_DDL : EVENT_NOTICE;
    event->steps = translation.steps;
    event->step_count = translation.count;
}
