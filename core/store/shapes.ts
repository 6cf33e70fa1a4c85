/** Shapes that several layers share and the tables hold as JSON. */

/** A chat on a surface. */
export interface Chat {
  surface: string;
  /** The platform's id. */
  id: string;
  /** `direct` is one person with Errand, `private` is a closed group, `public` is open to the whole workspace. */
  kind: "direct" | "private" | "public";
  /** How people know it, such as "#sales". */
  name: string;
}

/** Where a message goes. */
export interface Place {
  surface: string;
  chat: string;
  /** The id of the message whose thread this goes in. */
  thread?: string;
  /** The id of an earlier message of ours that this one replaces. */
  replaces?: string;
  /** From the event being answered. With it, only the event's sender sees the message. */
  privateHandle?: string;
}
