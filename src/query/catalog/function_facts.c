/* The rows of pg_proc: what a query may call, and the functions that pg_type names. */
#include <ctype.h>

#include "base/text.h"
#include "query/catalog/facts.h"
#include "query/catalog/system.h"
#include "query/catalog/type_traits.h"
#include "query/sql/builtin.h"

#define REPEATS "..."

enum {
    OID_FIRST_BUILTIN = 14000
};

/* Types as builtin.h spells them, turned into oids and into words. */
typedef struct {
    Buffer oids;
    Buffer words;
    int64_t count;
    uint32_t last_oid;
} Signature;

static const BaseType *find_base(const char *name)
{
    const BaseType *base = type_own_named(name);

    return base != NULL ? base : type_own_named("any");
}

static void add_type(Signature *signature, const char *spelling)
{
    char *name = text_format("%.*s", (int)strcspn(spelling, ",[."), spelling);
    const BaseType *base = find_base(spelling[0] == '(' ? "record" : name);
    bool is_array = spelling[0] != '(' && spelling[strlen(name)] == '[';
    bool is_first = signature->count++ == 0;

    signature->last_oid = is_array && base->array_oid != 0 ? base->array_oid : base->oid;
    buffer_printf(&signature->oids, "%s%u", is_first ? "" : " ", signature->last_oid);
    buffer_printf(&signature->words, "%s%s%s%s", is_first ? "" : ", ",
                  text_starts_with(spelling + strlen(name), REPEATS) ? "VARIADIC " : "",
                  base->sql_name, is_array ? "[]" : "");
    free(name);
}

static void signature_free(Signature *signature)
{
    buffer_free(&signature->oids);
    buffer_free(&signature->words);
}

/* As in pg_proc.prokind. */
static char kind_letter(BuiltinKind kind)
{
    if (kind == BUILTIN_AGGREGATE || kind == BUILTIN_ORDERED)
        return 'a';
    return kind == BUILTIN_WINDOW ? 'w' : 'f';
}

static void fill_function(uint32_t oid, const Builtin *row, Sheet *sheet)
{
    Signature arguments = {0};
    Signature result = {0};

    for (const char *next = row->arguments; *next != '\0'; next += *next == ',') {
        add_type(&arguments, next);
        next += strcspn(next, ",");
    }
    if (row->kind == BUILTIN_SET)
        buffer_append_text(&result.words, "SETOF ");
    add_type(&result, row->result);
    sheet_number(sheet, oid);
    sheet_text(sheet, row->name);
    sheet_letter(sheet, kind_letter(row->kind));
    sheet_flag(sheet, row->kind == BUILTIN_SET);
    sheet_flag(sheet, row->kind == BUILTIN_VOLATILE);
    sheet_number(sheet, arguments.count);
    sheet_text(sheet, buffer_text(&arguments.oids));
    sheet_text(sheet, buffer_text(&arguments.words));
    sheet_number(sheet, result.last_oid);
    sheet_text(sheet, buffer_text(&result.words));
    signature_free(&arguments);
    signature_free(&result);
}

typedef struct {
    void (*fill)(uint32_t oid, const Builtin *row, Sheet *sheet);
    Sheet *sheet;
} Filler;

static void visit_type_function(void *context, uint32_t oid, const char *name)
{
    const Filler *filler = context;

    filler->fill(oid, &(Builtin){.name = name, .arguments = "internal", .result = "internal"},
                 filler->sheet);
}

static void fill_each(Filler filler)
{
    size_t count;
    const Builtin *const *rows = builtin_all(&count);

    type_visit_functions(visit_type_function, &filler);
    /* That leaves out the operators, and the helpers whose names start with an underscore. */
    for (size_t at = 0; at < count; at++)
        if (isalpha((unsigned char)rows[at]->name[0]))
            filler.fill(OID_FIRST_BUILTIN + (uint32_t)at, rows[at], filler.sheet);
}

static void fill_functions(const FactSource *source, Sheet *sheet)
{
    (void)source;
    fill_each((Filler){fill_function, sheet});
}

static void fill_spelling(uint32_t oid, const Builtin *row, Sheet *sheet)
{
    fact_fill_spellings((CensusName){PG_CATALOG, row->name, true}, oid, sheet);
}

static void fill_spellings(const FactSource *source, Sheet *sheet)
{
    (void)source;
    fill_each((Filler){fill_spelling, sheet});
}

static const FactView facts[] = {
    {"functions",
     "oid oid; name; kind char; is_set bool; is_volatile bool; width int2; argument_oids text; "
     "arguments text; result_oid oid; result text",
     false, fill_functions},
    {"function_spellings", SPELLING_COLUMNS, false, fill_spellings},
};

const FactGroup function_facts = {facts, COUNT_OF(facts)};
