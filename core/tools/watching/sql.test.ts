import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { query, startPostgres } from "../../../test/support/postgres.ts";
import { PROGRAMS } from "../../../test/support/programs.ts";
import { watcherOf } from "./test-watcher.ts";

describe.skipIf(!PROGRAMS.postgres.path)("with PostgreSQL", () => {
  let server;
  const admin = (sql) => query(server.url, sql);
  const watching = (sql, given = {}) =>
    watcherOf(
      { kind: "sql", query: sql },
      {},
      Object.assign(given, { connection: { values: { url: server.url.replace("errand@", "reader:pw@") } } }),
    );

  beforeAll(async () => {
    server = await startPostgres(["fsync=off"]);
    await admin(`create table orders (id int, state text); insert into orders values (1, 'new'), (2, 'new');
      create role reader login; grant select on orders to reader`);
  });
  afterAll(() => server?.stop());

  it("reports new and changed rows as one entry, in any order", async () => {
    const [rows, total] = [
      watching("select * from orders order by random();"),
      watching("select count(*) from orders"),
    ];
    expect([await rows.news(), await total.news(), await rows.look()]).toEqual([[], [], { noticed: [] }]);
    await admin("update orders set state = 'paid' where id = 1; insert into orders values (2, 'new')");
    const [{ summary, detail }, ...more] = (await rows.look()).noticed;
    expect([summary, detail.split("\n").sort(), more]).toEqual([
      expect.stringMatching(/^2 new or changed rows/),
      ["1 | paid", "2 | new", "id | state"],
      [],
    ]);
    expect(await total.news()).toEqual(["count changed: 2 → 3"]);
    await admin("delete from orders where id = 1");
    expect(await rows.news()).toEqual([]);
    await admin("insert into orders values (1, 'paid')");
    expect(await rows.news()).toEqual(["1 new or changed row: id 1, state paid"]);
  });

  it("sees no change in a change of zone", async () => {
    const given = { zone: "Asia/Tokyo" };
    const watcher = watching("select timestamptz '2027-01-01 00:00Z'", given);
    await watcher.look();
    given.zone = "UTC";
    expect(await watcher.news()).toEqual([]);
  });

  it("refuses to write, and to compare part of a result", async () => {
    await expect(watching("delete from orders").look()).rejects.toThrow("Send one SELECT");
    await expect(watching("select generate_series(1, 1001)").look()).rejects.toThrow("more than 1,000 rows");
  });
});
