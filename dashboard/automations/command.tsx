import { type Context, Hono } from "hono";
import type { FC } from "hono/jsx";
import type { Automation } from "../../core/automations/automations.ts";
import { DEFAULT_LIMITS } from "../../core/automations/definition.ts";
import { triggerAsTyped } from "../../core/automations/triggers.ts";
import { NOTIFY_WORDS } from "../../core/conversation/cards.ts";
import { addressOf } from "../../core/operations/destination-names.ts";
import { checkNotDeleted, createAutomation, editAutomation } from "../../core/operations/editing.ts";
import { getAutomation } from "../../core/operations/finding.ts";
import { whyNoCommands } from "../../core/operations/tasking.ts";
import { describeSchedule } from "../../core/schedule/index.ts";
import { orRefusal, Refusal } from "../../core/store/refusal.ts";
import { committed, formOf, type SignedIn, STATUS_OF } from "../context.ts";
import { CHANGED_MEANWHILE, Field, type FieldProps, SaveOrCancel, withPlainBreaks } from "../pages/field.tsx";
import { Flash, page } from "../pages/layout.tsx";

type Typed = Record<string, string>;

const FIELDS: FieldProps[] = [
  { name: "title", label: "Title" },
  {
    name: "command",
    label: "Command",
    rows: 5,
    class: "code",
    hint: "It runs on Errand's machine, without Errand's secrets. Events come on standard input, one JSON object a line.",
  },
  { name: "when", label: "When", optional: true, hint: "Such as “every day at 3am”." },
  {
    name: "on",
    label: "On",
    optional: true,
    rows: 2,
    hint: "One trigger a line, such as “webhook” or “folder /srv/in”.",
  },
  { name: "to", label: "To", hint: "Such as “web, slack:#ops”." },
  { name: "notify", label: "Notify", choices: Object.entries(NOTIFY_WORDS) },
  { name: "maxSeconds", label: "Max seconds", hint: "Then the command is ended, with everything that it started." },
];

const BLANK: Typed = { to: "web", notify: "on_failure", maxSeconds: String(DEFAULT_LIMITS.maxSeconds) };

const typedFor = ({ definition: { title, task, schedule, triggers = [], ...rest } }: Automation): Typed => ({
  title,
  command: task.kind === "command" ? task.command : "",
  when: schedule ? describeSchedule(schedule) : "",
  on: triggers.map(triggerAsTyped).join("\n"),
  to: rest.destinations.map(addressOf).join(", "),
  notify: rest.notify,
  maxSeconds: String(rest.limits.maxSeconds),
});

interface FormProps {
  automation?: Automation;
  typed: Typed;
  refusal?: Refusal;
}

const CommandForm: FC<FormProps> = ({ automation, typed, refusal }) => {
  const own = `/automations/${automation?.id}`;
  return (
    <main>
      <h1>{automation ? `Edit ${automation.definition.title}` : "New shell command"}</h1>
      {!FIELDS.some(({ name }) => name === refusal?.field) && <Flash failure={refusal?.message} />}
      <form method="post" action={automation ? `${own}/command` : "/automations/new/command"} class="panel fields">
        <input type="hidden" name="version" value={automation?.version} />
        {FIELDS.map((field) => (
          <Field {...field} value={typed[field.name]} refusal={refusal} />
        ))}
        <SaveOrCancel isNew={!automation} back={automation ? own : "/automations"} />
      </form>
    </main>
  );
};

/** Undefined for a new one. */
async function editedIn(c: Context<SignedIn>, id: string): Promise<Automation | undefined> {
  const problem = whyNoCommands(c.var.actor);
  if (problem) throw new Refusal("forbidden", problem);
  if (id === "new") return undefined;
  const automation = checkNotDeleted(await getAutomation(c.var.actor, id, "edit"));
  if (automation.definition.task.kind === "command") return automation;
  throw new Refusal("conflict", "That automation is no shell command. Change it in the chat.");
}

/** Only what differs, so that a schedule is not read again from its description. */
function changesIn(typed: Typed, before: Typed): object {
  const changed = FIELDS.filter(({ name }) => (typed[name] ?? "") !== before[name]);
  return Object.fromEntries(
    changed.map(({ name }) => [name, name === "when" ? typed.when?.trim() || null : (typed[name] ?? "")]),
  );
}

const show = (c: Context<SignedIn>, props: FormProps): Response | Promise<Response> =>
  page(c, "Shell command", <CommandForm {...props} />, props.refusal && STATUS_OF[props.refusal.code]);

export const commandRoutes = new Hono<SignedIn>()
  .get("/:id/command", async (c) => {
    const automation = await editedIn(c, c.req.param("id"));
    return show(c, { automation, typed: automation ? typedFor(automation) : BLANK });
  })
  .post("/:id/command", async (c) => {
    const { actor } = c.var;
    const automation = await editedIn(c, c.req.param("id"));
    const typed = withPlainBreaks(await formOf(c));
    const saved = await orRefusal(() => {
      if (!automation) return committed(c, createAutomation(actor, changesIn(typed, {}), "active"));
      if (Number(typed.version) !== automation.version) throw new Refusal("conflict", CHANGED_MEANWHILE);
      return committed(
        c,
        editAutomation(actor, automation.id, changesIn(typed, typedFor(automation)), automation.version),
      );
    });
    return saved instanceof Refusal
      ? show(c, { automation, typed, refusal: saved })
      : c.redirect(`/automations/${saved.id}`, 303);
  });
