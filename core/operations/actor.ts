import type { Surfaces } from "../delivery/surface.ts";
import type { ModelGateway } from "../models/gateway.ts";
import { identitiesOf, type Person } from "../people/people.ts";
import { circleOf, circlesByRole } from "../people/permissions.ts";
import { audit } from "../store/audit.ts";
import type { Store, Tx } from "../store/store.ts";
import type { FillHolidays } from "../tools/calendar/holiday-calendar.ts";
import type { Tool } from "../tools/tool.ts";

/** The running product, as `scripts/` wires it. */
export interface Core {
  store: Store;
  surfaces: Surfaces;
  models: ModelGateway | null;
  tools: Tool[];
  fillHolidays: FillHolidays;
  publicUrl: string;
  /** Scheduled model runs for each person. */
  dailyRuns: number;
  shortestSeconds: { agent: number; message: number };
}

/** A group chat that the request came from. `inTheOpen` means that its members will read the answer. */
export interface Room {
  surface: string;
  id: string;
  inTheOpen: boolean;
}

/**
 * A person making one request. Every operation takes one and checks permission itself. An operation that writes does
 * its checks and lookups first and returns a `Change`, so that the caller can commit it with its own reply.
 */
export interface Actor {
  core: Core;
  person: Person;
  /** For the audit log: "slack", "web", "api", "dashboard". */
  via: string;
  /** The surface whose chats a bare name refers to. */
  surface: string;
  room: Room | undefined;
  /** The circles that the person is in. May call a platform, once. */
  circles(): Promise<string[]>;
}

async function lookUpCircles({ store, surfaces }: Core, person: Person): Promise<string[]> {
  const identities = await identitiesOf(store.db, person.id);
  const memberships = identities.map(async ({ surface, userId }) => {
    // While a platform is down, people keep what is their own and nothing more.
    const ids = await surfaces
      .get(surface)
      ?.chatsOf(userId)
      .catch(() => []);
    return (ids ?? []).map((id) => circleOf({ surface, id }));
  });
  return [...circlesByRole(person), ...(await Promise.all(memberships)).flat()];
}

export function actAs(core: Core, person: Person, from: Pick<Actor, "via" | "surface"> & { room?: Room }): Actor {
  let circles: Promise<string[]> | undefined;
  return { core, person, room: undefined, ...from, circles: () => (circles ??= lookUpCircles(core, person)) };
}

export const record = (
  tx: Tx,
  actor: Actor,
  action: string,
  subject: string,
  detail?: Record<string, string | number>,
): Promise<void> => audit(tx, { personId: actor.person.id, via: actor.via, action, subject, detail });
