"""The reference workload's table, its changes, and the check that the lake equals it."""

from pathlib import Path

from tools import duckdb_reader
from tools.postgres_server import PostgresServer
from tools.program import RunError

INSERTS, UPDATES, DELETES = 30, 60, 10

SCHEMA = f"""
create table orders(id bigint primary key, customer_id int, status text, amount numeric(12,2),
                    note text, created_at timestamptz, uid uuid, paid bool);

create function new_orders(first bigint, last bigint) returns setof orders language sql as $$
    select id,
           hashint8(id) & 1048575,
           (array['new', 'paid', 'shipped', 'returned'])[1 + id % 4],
           (hashint8(id + 1) & 16777215) / 100.0,
           md5(id::text) || md5((-id)::text),
           timestamptz '2026-01-01 00:00+00' + id * interval '1.5 seconds',
           md5('uid' || id)::uuid,
           id % 3 = 0
    from generate_series(first, last) id
$$;

-- Twice as many keys are drawn as are wanted, since some have been deleted.
create function random_keys(wanted int, highest bigint) returns bigint[] language sql as $$
    select array(
        select id from orders
        where id = any(array(select 1 + floor(random() * highest)::bigint
                             from generate_series(1, 2 * wanted)))
        order by random() limit wanted)
$$;

create function change_orders(highest bigint) returns void language plpgsql as $$
declare
    keys bigint[];
begin
    insert into orders select * from new_orders(highest + 1, highest + {INSERTS});
    keys := random_keys({UPDATES}, highest);
    update orders set status = 'paid', amount = amount + 1, paid = true where id = any(keys);
    keys := random_keys({DELETES}, highest);
    delete from orders where id = any(keys);
end
$$;
"""

# A sum of a hash of every value of every row, in the dialect of each engine.
ROW_HASH = "substr(md5(concat_ws('|', id, customer_id, status, amount, note, {})), 1, 8)"
POSTGRES_HASH = ROW_HASH.format("(extract(epoch from created_at) * 1e6)::bigint, uid, paid::int")
POSTGRES_TOTALS = f"count(*), sum(amount), sum(('x' || {POSTGRES_HASH})::bit(32)::bigint)"


def create(server: PostgresServer, rows: int) -> None:
    """Leaves the rows frozen and in shared buffers, so that the first reader pays no extra."""
    server.psql(f"""{SCHEMA}
        insert into orders select * from new_orders(1, {rows});
        vacuum (freeze, analyze) orders;
        checkpoint;""")


def write_backlog(server: PostgresServer, rows: int, transactions: int) -> None:
    """Commits the same mixed transactions in every run of the benchmark."""
    server.psql(f"""
        select setseed(0);
        do $$ begin
            for n in 0..{transactions - 1} loop
                perform change_orders({rows} + n * {INSERTS});
                commit;
            end loop;
        end $$;
        checkpoint;""")


def update_every_row(server: PostgresServer) -> None:
    server.psql("update orders set amount = amount + 1, note = reverse(note); checkpoint;")


def source_totals(server: PostgresServer) -> str:
    return server.psql(f"select {POSTGRES_TOTALS} from orders")


def check_lake(
    metadata: str | Path, expected: str, minio_url: str | None = None, uid: str = "uid"
) -> None:
    """`uid` is DuckDB's expression for that column as the source has hashed it."""
    row_hash = ROW_HASH.format(f"epoch_us(created_at), {uid}, paid::int")
    sums = f"count(*), sum(amount), sum(('0x' || {row_hash})::bigint)"
    scan = duckdb_reader.scan_metadata(metadata)
    with duckdb_reader.connect() as duckdb:
        if minio_url:
            duckdb_reader.use_minio(duckdb, minio_url)
        [totals] = duckdb.execute(f"select {sums} from {scan}").fetchall()
    found = "|".join(str(total) for total in totals)
    if found != expected:
        raise RunError(f"The lake is wrong. Its rows|amount|hash is {found}, not {expected}.")
