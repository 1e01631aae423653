#include "query/sql/builtin.h"
#include "support/seed_texts.h"

static const char *const seeds[][2] = {
    {"numbers",
     "select -1, d * 1.5 / n, round(d, 1), i % 2, d::numeric(5,-1), $2 + 1, b'01' from t"},
    {"groups",
     "select n, sum(d) filter (where m > 'sad'), grouping(n), count(distinct x) from t "
     "group by rollup(n, (i, 1)) having max(z) > now() order by 2 desc limit 1 offset $3"},
    {"joins",
     "select t.*, q from t full join v using (i) left join lateral (values (t.i, 'a')) q(k) "
     "on true, unnest(a, a) with ordinality u natural join generate_series(1, 2) g"},
    {"sets", "with recursive r(k) as (select 1 union select k + 1 from r), w as (table loop) "
             "select distinct on (k) k from r except all select d from t order by 1"},
    {"tests", "select from t where x like $1 escape '!' and (i, d) > (1, 2) and i = any(a) or "
              "(i, n) not in (select i, s from v) and z between '2026-01-01' and current_date"},
    {"windows", "select avg(d) over (w range between 1 preceding and current row exclude ties), "
                "percentile_cont(0.5) within group (order by i) from t window w as (order by d)"},
    {"parts", "select a[1:2], (row(i, x)).*, array[m]::text[], j['a'], case i when 1 then d else 0 "
              "end, coalesce(n, 1), greatest(m, 'sad'), nullif(x, ''), interval '1' day from t"},
    {"session", "select current_setting('x.y'), set_config('a', $1, true), current_schemas(true), "
                "user, extract(year from z), date_trunc('day', z), to_json(t), x ~ 'a' from t"},
};

/* A call of every builtin with arguments of its own types, as far as those are plain. */
static void write_call(const char *folder, size_t index, const Builtin *builtin)
{
    bool is_operator =
        builtin->name[0] != '_' && (builtin->name[0] < 'a' || builtin->name[0] > 'z');
    const char *at = builtin->arguments;
    Buffer name = {0};
    Buffer sql = {0};

    buffer_printf(&sql, "select %s(", is_operator && strchr(at, ',') ? "" : builtin->name);
    while (*at != '\0' && *at != '.') {
        int size = (int)strcspn(at, ",.");

        if (strncmp(at, "any", strlen("any")) == 0)
            buffer_append_text(&sql, strncmp(at, "anyarray", strlen("anyarray")) == 0 ? "a" : "i");
        else
            buffer_printf(&sql, "'1'::%.*s", size, at);
        at += size;
        if (*at == ',')
            buffer_printf(&sql, " %s ", is_operator ? builtin->name : ",");
        at += *at == ',';
    }
    buffer_printf(&sql, ")%s from t", builtin->kind == BUILTIN_WINDOW ? " over ()" : "");
    buffer_printf(&name, "builtin-%zu", index);
    seed_file_write(folder, buffer_text(&name), &sql);
    buffer_free(&name);
}

int main(int argc, char **argv)
{
    size_t count;
    const Builtin *const *builtins = builtin_all(&count);

    CHECK(argc == 2);
    for (size_t i = 0; i < count; i++)
        write_call(argv[1], i, builtins[i]);
    return seed_texts_write(argc, argv, seeds, COUNT_OF(seeds));
}
