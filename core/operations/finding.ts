import { type Expression, type SqlBool, sql } from "kysely";
import { type Automation, findAutomation, selectAutomations } from "../automations/automations.ts";
import { circleOf, may, type Permission } from "../people/permissions.ts";
import { Refusal } from "../store/refusal.ts";
import { shorten, storable } from "../store/text.ts";
import type { Actor } from "./actor.ts";
import { type Page, Paging, pageOf, parseInput } from "./input.ts";

/** The same for what does not exist and what is someone else's. */
export const noSuchAutomation = (): Refusal =>
  new Refusal("not_found", "That automation does not exist, or is not yours to see.");

/** The automation, if the actor has this permission on it. Only its owner sees a deleted one. */
export async function getAutomation(actor: Actor, id: string, permission: Permission = "see"): Promise<Automation> {
  const { core, person, circles } = actor;
  const automation = await findAutomation(core.store.db, storable(id));
  if (!automation || (automation.deletedAt && automation.ownerId !== person.id)) throw noSuchAutomation();
  if (await may(person, permission, automation, circles)) return automation;
  if (!(await may(person, "see", automation, circles))) throw noSuchAutomation();
  throw new Refusal("forbidden", `Only the owner of “${automation.definition.title}” can do that. Ask them.`);
}

/** Where others read the answer, only what already belongs to that chat is in view. */
async function inView({ person, room, circles }: Actor): Promise<Expression<SqlBool>> {
  if (!room?.inTheOpen) return sql`(a.owner_id = ${person.id} or a.shared_with && ${await circles()}::text[])`;
  return sql`(a.shared_with && ${[circleOf(room)]}::text[]
    or (a.owner_id = ${person.id} and a.origin->>'surface' = ${room.surface} and a.origin->>'id' = ${room.id}))`;
}

/** Newest first. */
export async function listAutomations(actor: Actor, paging: unknown): Promise<Page<Automation>> {
  const { cursor, limit } = parseInput(Paging, paging);
  const rows = await selectAutomations(actor.core.store.db)
    .where(await inView(actor))
    .where("a.deleted_at", "is", null)
    .$if(cursor !== undefined, (query) =>
      query.where(sql<SqlBool>`(a.created_at, a.id) < (select created_at, id from automations where id = ${cursor})`),
    )
    .orderBy("a.created_at", "desc")
    .orderBy("a.id", "desc")
    .limit(limit + 1)
    .execute();
  return pageOf(rows, limit);
}

/** What still runs or can, before what has finished. Returns one more than `limit` when there are more. */
export async function listCurrent(actor: Actor, limit: number): Promise<Automation[]> {
  return selectAutomations(actor.core.store.db)
    .where(await inView(actor))
    .where("a.deleted_at", "is", null)
    .orderBy(sql`a.state = 'finished'`)
    .orderBy("a.next_run_at", (order) => order.asc().nullsLast())
    .orderBy("a.created_at", "desc")
    .limit(limit + 1)
    .execute();
}

const FILLER = new Set(["the", "my", "our", "automation", "reminder", "please"]);
const MOST_CANDIDATES = 8;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];

/** By id, by whole title, or by words that each begin a word of only one title. */
export async function findByName(actor: Actor, name: string, { deleted = false } = {}): Promise<Automation> {
  const typed = wordsOf(name.slice(0, 300));
  const telling = typed.filter((word) => !FILLER.has(word));
  const words = telling.length > 0 ? telling : typed;
  // Scripts that are written without spaces have no word beginnings to anchor on.
  const patterns = words.map((word) => (/^[\p{sc=Latin}\d]/u.test(word) ? `(^|[^[:alnum:]])${word}` : word));
  const matches = await selectAutomations(actor.core.store.db)
    .where(await inView(actor))
    .where("a.deleted_at", deleted ? "is not" : "is", null)
    .where(sql<SqlBool>`(a.id = ${typed.join("")} or (${words.length > 0} and a.title ~* all (${patterns}::text[])))`)
    .orderBy(sql`a.state = 'finished'`)
    .orderBy(sql`length(a.title)`)
    .limit(MOST_CANDIDATES)
    .execute();

  const current = matches.filter(({ state }) => state !== "finished");
  const isTitle = ({ definition }: Automation): boolean =>
    [typed, words].some((w) => wordsOf(definition.title).join() === w.join());
  const candidates =
    [current.filter(isTitle), matches.filter(isTitle), current, matches].find((some) => some.length > 0) ?? [];
  const [only, another] = candidates;
  if (!only) {
    const where = actor.room?.inTheOpen
      ? "here. For a private one, use /errand or write to me directly"
      : "of yours. Say “list” to see them";
    throw new Refusal("not_found", `“${shorten(name, 80)}” matches no automation ${where}.`);
  }
  if (!another) return only;
  const choices = candidates.map(({ id, definition }) => `${definition.title} (${id})`).join(", ");
  throw new Refusal("ambiguous", `“${shorten(name, 80)}” could be: ${choices}. Use the id in brackets.`);
}
