import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startDovecot } from "../../../test/support/dovecot.ts";
import { PROGRAMS } from "../../../test/support/programs.ts";
import { connectionWith } from "../../../test/support/tools.ts";
import { mailboxKinds } from "../mailbox/index.ts";
import { watcherOf } from "./test-watcher.ts";

describe.skipIf(!PROGRAMS.dovecot.path)("with Dovecot", () => {
  let dovecot;
  beforeAll(async () => {
    dovecot = await startDovecot();
  });
  afterAll(() => dovecot?.close());

  const raw = (subject, date = new Date()) =>
    `From: sam@example.com\r\nDate: ${date.toUTCString()}\r\nSubject: ${subject}\r\n\r\nHi\r\n`;
  const fill = (folder, messages) =>
    dovecot.asOwner(async (imap) => {
      await imap.mailboxCreate(folder);
      for (const message of messages) await imap.append(folder, message);
    });

  async function watching(filters = {}, messages = []) {
    const folder = randomUUID();
    await fill(folder, messages);
    const server = `127.0.0.1:${dovecot.port}`;
    const typed = { address: dovecot.user, password: dovecot.password, imap: server, smtp: server };
    const connection = connectionWith(mailboxKinds({ allowedHosts: [] })[0], typed);
    const watcher = watcherOf(
      { kind: "email", folder, ...filters },
      { ownAddress: "Errand <Errand@example.com>" },
      { connection },
    );
    expect(await watcher.news()).toEqual([]);
    return { folder, watcher, add: (message) => dovecot.add(message, folder) };
  }

  it("reports new mail once, with its id, and leaves it unread", async () => {
    const { folder, watcher, add } = await watching({}, [raw("Old")]);
    await add({ from: "errand@example.com", subject: "Own", text: "x" });
    const id = await add({ subject: "Grüße", html: "<p>Schöne <b>Ferien</b></p>" });
    const { noticed } = await watcher.look();
    expect(noticed).toEqual([
      {
        summary: "Email from sam@example.com: Grüße",
        detail: expect.stringMatching(new RegExp(`^Id: ${id}\n.*Schöne Ferien$`, "s")),
      },
    ]);
    expect(await watcher.look()).toEqual({ noticed: [] });
    expect((await dovecot.messagesIn(folder)).flatMap(({ flags }) => flags)).toEqual([]);
    expect(await watcher.sample(1)).toEqual(noticed);
  });

  it.each([
    ["iso-8859-1", "quoted-printable", "Gr=FC=DFe", "Grüße"],
    ["windows-1252", "8bit", "5 \x80", "5 €"],
    ["koi8-r", "base64", "8NLJ18XU", "Привет"],
    ["shift_jis", "base64", "k/qWew==", "日本"],
    ["iso-2022-jp", "7bit", "\x1b$BF|K\\\x1b(B", "日本"],
  ])("reads %s in %s", async (charset, encoding, body, text) => {
    const { watcher, add } = await watching({ words: text });
    const headers = `Subject: =?iso-8859-1?Q?K=F6ln?=\r\nContent-Type: text/plain; charset=${charset}\r\nContent-Transfer-Encoding: ${encoding}`;
    await add(Buffer.from(`From: sam@example.com\r\n${headers}\r\n\r\n${body}\r\n`, "latin1"));
    expect((await watcher.look()).noticed).toEqual([
      { summary: expect.stringMatching(/Köln$/), detail: expect.stringContaining(text) },
    ]);
  });

  it("filters by sender and words", async () => {
    const { watcher, add } = await watching({ from: "Sam@example.com", words: "invoice due" });
    await add({ from: '"sam@example.com" <other@example.com>', subject: "Invoice due", text: "x" });
    await add({ subject: "Invoice", text: "paid" });
    await add({ subject: "INVOICE 7", text: "Due today" });
    expect(await watcher.news()).toEqual(["Email from sam@example.com: INVOICE 7"]);
  });

  it.each([2, 210])("neither replays %i messages nor loses a new one when they are renumbered", async (length) => {
    const old = Array.from({ length }, (_, n) => raw(`Old ${n}`, new Date("2020-01-01")));
    const { folder, watcher, add } = await watching({}, old);
    await dovecot.asOwner((imap) => imap.mailboxDelete(folder));
    await fill(folder, [...old.slice(1), raw("Newer")]);
    expect([...(await watcher.news()), ...(await watcher.news())]).toEqual(["Email from sam@example.com: Newer"]);
    await add(old[0]);
    await add(raw("Newest"));
    expect(await watcher.news()).toEqual(["Email from sam@example.com: Newest"]);
  });

  it("sets a new baseline for another account", async () => {
    const [first, second] = [await watching(), await watching({}, [raw("Old")])];
    second.watcher.stored = first.watcher.stored;
    expect(await second.watcher.news()).toEqual([]);
  });
});
