// Prints, as JSON, what node-postgres gets from the database whose URL is given.
const pg = require("pg");
const Cursor = require("pg-cursor");

function summary({ command, rowCount, fields, rows }) {
  const columns = fields.map((field) => [field.name, field.dataTypeModifier, field.columnID]);
  return { command, rowCount, columns, rows };
}

async function prepared(client) {
  const text = "select id, total from orders where id = any($1) and placed > $2 order by 1";
  const runs = [];
  for (const id of [1, 2, 3]) {
    const values = [[id, 10 * id], new Date("2026-01-01T00:02:00Z")];
    runs.push((await client.query({ name: "by-id", text, values })).rows);
  }
  return runs;
}

async function inBatches(client) {
  const cursor = client.query(new Cursor("select id from orders where id > $1 order by 1", [200]));
  const batches = [await cursor.read(20), await cursor.read(20), await cursor.read(20)];
  await cursor.close();
  return batches;
}

async function failure(client) {
  const error = await client.query("select id, absent from orders").catch((caught) => caught);
  return [error.severity, error.code, error.position, (await client.query("select 1 a")).rows];
}

async function main(connectionString) {
  const client = new pg.Client({ connectionString, options: "-c timezone=UTC" });
  await client.connect();
  const tour = {
    orders: summary(await client.query("select * from orders order by id")),
    kinds: summary(await client.query("select * from kinds")),
    several: (await client.query("begin; select 1 as a; commit")).map(summary),
    prepared: await prepared(client),
    cursor: await inBatches(client),
    failure: await failure(client),
  };
  await client.end();
  console.log(JSON.stringify(tour));
}

main(process.argv[2]);
