import type { Context } from "hono";
import { raw } from "hono/html";
import type { Child, FC } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Actor } from "../../core/operations/actor.ts";

const SECTIONS = {
  Chat: "/chat",
  Automations: "/automations",
  Workflows: "/workflows",
  Agents: "/agents",
  Connections: "/connections",
  Keys: "/keys",
};

const Navigation: FC<{ path: string; name: string }> = ({ path, name }) => (
  <header class="top">
    <a class="brand" href="/">
      Errand
    </a>
    <nav aria-label="Main">
      {Object.entries(SECTIONS).map(([label, href]) => (
        <a href={href} aria-current={path.startsWith(href) ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
    <form method="post" action="/logout">
      <span class="muted who">{name}</span>
      <button type="submit" class="plain">
        Sign out
      </button>
    </form>
  </header>
);

/** A whole page, with the navigation if someone is signed in. */
export function page(
  c: Context,
  title: string,
  body: Child,
  status: ContentfulStatusCode = 200,
): Response | Promise<Response> {
  const actor: Actor | undefined = c.get("actor");
  return c.html(
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{`${title} · Errand`}</title>
          <link rel="icon" href="/assets/icon.svg" />
          <link rel="stylesheet" href="/assets/style.css" />
          <script type="module" src="/assets/app.js" />
        </head>
        <body>
          {actor && <Navigation path={c.req.path} name={actor.person.name} />}
          {body}
        </body>
      </html>
    </>,
    status,
  );
}

export const Notice: FC<{ title: string; children: Child }> = ({ title, children }) => (
  <main class="narrow">
    <h1>{title}</h1>
    {children}
  </main>
);

/** What came of the last request. */
export interface Flashed {
  done?: string;
  failure?: string;
}

export const Flash: FC<Flashed> = ({ done, failure }) => (
  <>
    {done && (
      <p class="flash" role="status">
        {done}
      </p>
    )}
    {failure && (
      <p class="flash error" role="alert">
        {failure}
      </p>
    )}
  </>
);

export const Older: FC<{ cursor: string | null }> = ({ cursor }) =>
  cursor ? (
    <p>
      <a href={`?cursor=${cursor}`}>Older</a>
    </p>
  ) : null;

export const Badge: FC<{ kind: string; children?: Child }> = ({ kind, children }) => (
  <span class={`badge ${kind}`}>{children ?? kind}</span>
);
