import type { Core } from "../operations/actor.ts";
import { type Account, accountsOf, admit, findAdmission } from "../people/admission.ts";
import { type Person, WEB } from "../people/people.ts";
import { resolveZone } from "../schedule/index.ts";
import { MINUTE } from "../store/clock.ts";
import { oneLine, shorten, storable } from "../store/text.ts";
import { followZone } from "./zone-offers.ts";

/** How long a profile is trusted. People travel, and a full member can be made a guest. */
const PROFILE_MS = 10 * MINUTE;

export const MEMBERS_ONLY = "Sorry, I only work for full members of this workspace.";

/** The person behind a platform account, or null for one that is not let in. Closed by default. */
export async function identify({ store, surfaces }: Core, account: Account): Promise<string | null> {
  if (account.surface === WEB) return account.userId;
  const surface = surfaces.get(account.surface);
  const known = await findAdmission(store.db, account);
  const admitted = known?.directChat ? known.personId : null;
  const isFresh = known && admitted && store.clock.now().getTime() - known.checkedAt.getTime() < PROFILE_MS;
  if (!surface || isFresh) return admitted;

  const profile = await surface.profile(account.userId).catch((error: unknown) => {
    if (!known) throw error;
  });
  if (!profile) return admitted;
  if (!profile.fullMember) return null;
  const member = {
    name: shorten(oneLine(storable(profile.name)), 80),
    zone: profile.zone && resolveZone(profile.zone),
    directChat: known?.directChat ?? (await surface.directChat(account.userId)),
  };
  return store.transact(async (tx) => {
    const personId = await admit(tx, account, member);
    // A zone that the person chose stands until their profile itself changes.
    if (member.zone && member.zone !== known?.profileZone) await followZone(tx, personId, account.surface, member.zone);
    return personId;
  });
}

/** For a dashboard session, which can outlast a membership: someone who has been deactivated sends no event. */
export async function isStillAdmitted(core: Core, person: Person): Promise<boolean> {
  if (person.role === "owner") return true;
  const accounts = await accountsOf(core.store.db, person.id);
  return (await Promise.all(accounts.map((account) => identify(core, account)))).includes(person.id);
}
