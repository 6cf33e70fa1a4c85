/** What a surface tells core, and what core answers on the spot. */

interface EventBase {
  surface: string;
  /** The same for every delivery of one thing that a person did, and for nothing else. */
  key: string;
  userId: string;
  chat: string;
  /** The chat is between this person and Errand alone. */
  direct: boolean;
  /** The id of the message whose thread this happened in. */
  thread?: string;
  /** Lets core answer so that only the sender sees it. Commands and presses in group chats must have one. */
  privateHandle?: string;
}

export interface MessageEvent extends EventBase {
  type: "message";
  messageId: string;
  /** As the person typed it: no platform markup, no mention of Errand, links as URLs, channels as "#name" or "#id". */
  text: string;
  /** Whom the message speaks to. Everything in a direct chat speaks to Errand. */
  addressed: "errand" | "someone_else" | "nobody";
}

export interface CommandEvent extends EventBase {
  type: "command";
  /** What follows "/errand". */
  text: string;
}

export interface PressEvent extends EventBase {
  type: "press";
  action: string;
  /** The message that holds the button. Absent when that message is a private reply. */
  messageId?: string;
  /** Set when the press opened a form and the person submitted it: what they typed, by field name. */
  values?: Record<string, string>;
}

export type InboundEvent = MessageEvent | CommandEvent | PressEvent;

export interface FormField {
  name: string;
  label: string;
  value: string;
  maxLength: number;
  multiline?: boolean;
  optional?: boolean;
  hint?: string;
}

export interface Form {
  /** At most 24 characters. */
  title: string;
  /** The action of the press that submits the form. */
  action: string;
  fields: FormField[];
}

/** Core's side of the port. */
export interface Inbox {
  /** Resolves once the event is stored or known to be of no interest. Acknowledge it to the platform only then. */
  receive(event: InboundEvent): Promise<void>;

  /** Answers the press of a button that has `opensForm`. With null, core has told the person why there is no form. */
  openForm(event: PressEvent): Promise<Form | null>;

  /** Stores a filled form like `receive`, or returns what is wrong by field name so that the form can stay open. */
  submitForm(event: PressEvent): Promise<Record<string, string> | null>;
}
