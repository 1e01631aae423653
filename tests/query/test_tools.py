"""Questions of the kinds that BI tools, editors and other drivers put to the catalog."""

import pytest

from testbed import shop
from testbed.query_server import ask

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG

OURS = "('public', 'sales')"

GRAFANA_PATH = """(
    select case when trim(s[i]) = '"$user"' then user else trim(s[i]) end
    from string_to_array(current_setting('search_path'), ',') s,
         generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                         array_upper(string_to_array(current_setting('search_path'), ','), 1)) i)"""

QUESTIONS = {
    "grafana": [
        "select current_setting('server_version_num')::int / 100 as version",
        "select extversion from pg_extension where extname = 'timescaledb'",
        f"""select case when quote_ident(table_schema) in {GRAFANA_PATH}
                   then quote_ident(table_name)
                   else quote_ident(table_schema) || '.' || quote_ident(table_name) end as "table"
            from information_schema.tables where table_schema in {OURS} order by 1""",
        f"""select quote_ident(column_name), data_type from information_schema.columns
            where case when array_length(parse_ident('sales.lines'), 1) = 2
                  then quote_ident(table_schema) = (parse_ident('sales.lines'))[1]
                       and quote_ident(table_name) = (parse_ident('sales.lines'))[2]
                  else quote_ident(table_schema) in {GRAFANA_PATH} end order by 1""",
    ],
    "metabase": [
        f"""select n.nspname, c.relname, case c.relkind when 'r' then 'TABLE' else 'VIEW' end,
                   d.description, stat.relid is not null
            from pg_catalog.pg_class c join pg_catalog.pg_namespace n on c.relnamespace = n.oid
            left join pg_catalog.pg_description d
                   on c.oid = d.objoid and d.objsubid = 0 and d.classoid = 'pg_class'::regclass
            left join pg_stat_user_tables stat
                   on n.nspname = stat.schemaname and c.relname = stat.relname
            where c.relkind in ('r', 'p', 'v', 'f', 'm') and n.nspname in {OURS} order by 1, 2""",
        f"""select c.table_schema, c.table_name, c.column_name, c.ordinal_position - 1,
                   case when c.udt_schema in ('public', 'pg_catalog') then format('%s', c.udt_name)
                        else format('"%s"."%s"', c.udt_schema, c.udt_name) end,
                   pk.column_name is not null, c.column_default like '%nextval%',
                   col_description(format('%I.%I', c.table_schema, c.table_name)::regclass::oid,
                                   c.ordinal_position)
            from information_schema.columns c
            left join (select tc.table_schema, tc.table_name, kc.column_name
                       from information_schema.table_constraints tc
                       join information_schema.key_column_usage kc
                            using (constraint_name, table_schema, table_name)
                       where tc.constraint_type = 'PRIMARY KEY') pk
                 using (table_schema, table_name, column_name)
            where c.table_schema in {OURS} order by 1, 2, 4""",
        """select fk.relname, a.attname from pg_constraint c
           join pg_class fk on c.conrelid = fk.oid
           join pg_attribute a on c.conrelid = a.attrelid
           where c.contype = 'f'::char and a.attnum = any(c.conkey)""",
        """select nspname, typname from pg_type t join pg_namespace n on n.oid = t.typnamespace
           where t.oid in (select distinct enumtypid from pg_enum) order by 1""",
        f"""select t.schemaname, t.name,
                   has_any_column_privilege(user, format('%I.%I', schemaname, name), 'select')
            from (select schemaname, tablename as name from pg_tables
                  union select schemaname, viewname from pg_views
                  union select schemaname, matviewname from pg_matviews) t
            where schemaname in {OURS} and has_schema_privilege(current_user, schemaname, 'usage')
            order by 1, 2""",
        """select ci.relname, (i.keys).n, pg_get_indexdef(ci.oid, (i.keys).n, false)
           from (select indexrelid, indrelid, information_schema._pg_expandarray(indkey) as keys
                 from pg_index where pg_get_expr(indpred, indrelid) is null) i
           join pg_class ci on ci.oid = i.indexrelid
           where indrelid = 'sales.lines'::regclass order by 2""",
    ],
    "superset": [
        "select datname from pg_database where not datistemplate and datname = current_database()",
        "select nspname from pg_namespace where nspname not like 'pg_%' and oid = 2200",
        "select pid from pg_stat_activity where pid = -1",
    ],
    "dbeaver": [
        "select current_schema(), session_user",
        """select n.nspname, d.description from pg_catalog.pg_namespace n
            left outer join pg_catalog.pg_description d
                 on d.objoid = n.oid and d.objsubid = 0 and d.classoid = 'pg_namespace'::regclass
            where nspname = 'sales'""",
        """select c.relname, pg_catalog.pg_get_expr(c.relpartbound, c.oid),
                  pg_catalog.pg_get_partkeydef(c.oid), c.relacl, c.reloptions
           from pg_catalog.pg_class c
           where c.relnamespace = 2200 and c.relkind not in ('i', 'I', 'c') order by 1""",
        """select c.relname, a.attname, pg_catalog.pg_get_expr(ad.adbin, ad.adrelid, true), objid
           from pg_catalog.pg_attribute a join pg_catalog.pg_class c on a.attrelid = c.oid
           left join pg_catalog.pg_attrdef ad on a.attrelid = ad.adrelid and a.attnum = ad.adnum
           left join pg_depend dep on dep.refobjid = a.attrelid and dep.deptype = 'i'
                and dep.refobjsubid = a.attnum and dep.classid = dep.refclassid
           where not a.attisdropped and a.attnum > 0 and c.relname = 'kinds' order by a.attnum""",
        """select t.typname, c.relkind, format_type(nullif(t.typbasetype, 0), t.typtypmod)
           from pg_catalog.pg_type t left join pg_catalog.pg_type et on et.oid = t.typelem
           left join pg_catalog.pg_class c on c.oid = t.typrelid
           where t.typname in ('mood', '_mood', 'int4') and (et.typcategory is null
                 or et.typcategory <> 'C') order by 1""",
        """select i.indkey as keys, c.relname, am.amname, pg_catalog.pg_get_expr(indexprs, indrelid)
           from pg_catalog.pg_index i join pg_catalog.pg_class c on c.oid = i.indexrelid
           join pg_am am on am.oid = c.relam where c.relnamespace = 2200""",
    ],
    "npgsql": [
        """select ns.nspname, t.typname, t.kind, t.typnotnull, element.typname
           from (select y.oid, typnamespace, typname, typnotnull,
                        case when p.proname = 'array_recv' then 'a' else y.typtype end as kind,
                        case when p.proname = 'array_recv' then y.typelem
                             when y.typtype = 'r' then rngsubtype
                             when y.typtype = 'm' then
                                  (select rngtypid from pg_range where rngmultitypid = y.oid)
                             when y.typtype = 'd' then y.typbasetype end as element_oid
                 from pg_type y left join pg_class c on c.oid = y.typrelid
                 left join pg_proc p on p.oid = y.typreceive
                 left join pg_range on rngtypid = y.oid) t
           left join pg_type element on element.oid = element_oid
           join pg_namespace ns on ns.oid = t.typnamespace
           where t.typname ~ '^_?(int4.*|mood|record|void|point)$' order by 2""",
        """select typname, enumlabel from pg_enum join pg_type on pg_type.oid = enumtypid
           order by 1, enumsortorder""",
    ],
    "dbt": [
        f"""select tablename as name, schemaname, 'table' as type from pg_tables
            where schemaname ilike 'SALES'
            union all select viewname, schemaname, 'view' from pg_views where schemaname in {OURS}
            order by 1, 2""",
    ],
}


@pytest.mark.parametrize("tool", QUESTIONS)
def test_the_same_answers_as_from_the_source(twins, tool):
    twins.assert_same(*QUESTIONS[tool])


@pytest.mark.parametrize("binary", [False, True])
def test_whole_rows_of_the_catalog_can_be_sent(twins, binary):
    """Postgres itself has no binary form of a privilege, but all of these are NULL."""
    for name in "pg_class", "pg_type", "pg_index", "pg_constraint", "pg_proc", "pg_database":
        answer = ask(twins.walberg, f"select * from {name}", binary=binary)
        assert (name, answer.message) == (name, "")
        assert answer.rows
