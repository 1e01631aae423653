"""Writes rows to a table of any shape, as an application would that follows its own migrations.

The functions read the catalog as they go, so they work between the statements of one transaction.
A row is numbered by `id`, or else the first column. Other values come from one sequence, so one in
the wrong row or column shows. A column stored EXTERNAL gets a large value, which no update touches.
"""

FUNCTIONS = r"""
create schema any_rows;
create sequence any_rows.numbers;

create function any_rows.value(kind oid) returns text language plpgsql as $$
declare
    t pg_type := (select pg_type from pg_type where oid = kind);
    n int := nextval('any_rows.numbers');
begin
    if t.typtype = 'd' then
        return any_rows.value(t.typbasetype);
    elsif t.typcategory = 'A' then
        return array[any_rows.value(t.typelem), null, any_rows.value(t.typelem)]::text;
    elsif t.typtype = 'e' then
        return (select enumlabel from pg_enum where enumtypid = kind
                order by md5(n || '/' || enumsortorder) limit 1);
    elsif t.typtype = 'r' then
        return (select format('[%s,)', any_rows.value(rngsubtype)) from pg_range
                where rngtypid = kind);
    elsif t.typtype = 'c' then
        return (select format('(%s)', string_agg(any_rows.value(atttypid), ',' order by attnum))
                from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped);
    end if;
    case
        when t.typname = 'bool' then return n % 3 = 0;
        when t.typname = 'int2' then return n % 30000;
        when t.typname = 'int4' then return -n;
        when t.typname in ('int8', 'oid') then return n + (1::bigint << 31);
        when t.typcategory = 'N' then return n % 10000 + 0.1;
        when t.typcategory = 'D' then return '2020-01-01'::timestamp + n * interval '99.7654 s';
        when t.typcategory = 'I' then return '10.0.0.0'::inet + n;
        when t.typname in ('json', 'jsonb') then return format('{"b":%s,  "a":0}', n);
        when t.typcategory = 'S' or t.typname = 'bytea' then return n;
    end case;
end $$;

create function any_rows.columns(t regclass)
returns table (number int2, name text, literal text, is_large bool) language sql as $$
    select attnum, quote_ident(attname), quote_literal(
               case when attstorage = 'e' and atttypid = 'text'::regtype
                    then repeat(md5(any_rows.value(atttypid)), 66)
                    else any_rows.value(atttypid) end),
           attstorage = 'e'
    from pg_attribute
    where attrelid = t and attnum > 0 and not attisdropped and attgenerated = ''
    order by attnum
$$;

create function any_rows.numbering(t regclass) returns text language sql as $$
    select quote_ident(attname) from pg_attribute
    where attrelid = t and attnum > 0 and not attisdropped order by attname <> 'id', attnum limit 1
$$;

create function any_rows.has_identity(t regclass) returns bool language sql as $$
    select bool_and(relreplident = 'f' or pg_get_replica_identity_index(oid) is not null)
    from pg_class
    where relkind = 'r' and (oid = t or oid in (select relid from pg_partition_tree(t)))
$$;

create function any_rows.insert(t regclass, ids int[]) returns void language plpgsql as $$
declare
    id int;
    numbering text := any_rows.numbering(t);
begin
    foreach id in array ids loop
        begin
            execute (select format('insert into %s (%s) values (%s)', t, string_agg(name, ','),
                                   string_agg(case name when numbering then quote_literal(id)
                                              else literal end, ','))
                     from any_rows.columns(t));
        exception when unique_violation or check_violation then
            null; -- The row exists, or no partition takes it.
        end;
    end loop;
end $$;

-- Of several rows with one number, one is changed. A table with no identity is left alone.
create function any_rows.change(t regclass, ids int[], action text) returns void
language plpgsql as $$
declare
    id int;
    numbering text := any_rows.numbering(t);
    statement text := format('delete from %s', t);
begin
    if any_rows.has_identity(t) is not true then
        return;
    end if;
    foreach id in array ids loop
        if action = 'update' then
            statement := (
                select format('update %s set %s', t, string_agg(
                    name || '=' || case name when numbering then name else literal end, ','))
                from any_rows.columns(t) where not is_large);
        end if;
        begin
            execute format('%s where (tableoid, ctid) = (select tableoid, ctid from %s where %s=%L '
                           'limit 1)', statement, t, numbering, id);
        exception when unique_violation then
            null;
        end;
    end loop;
end $$
"""


def _array(ids):
    return f"array{list(ids)}::int[]"


def insert(table, ids):
    return f"select any_rows.insert('{table}', {_array(ids)})"


def update(table, ids):
    return f"select any_rows.change('{table}', {_array(ids)}, 'update')"


def delete(table, ids):
    return f"select any_rows.change('{table}', {_array(ids)}, 'delete')"
