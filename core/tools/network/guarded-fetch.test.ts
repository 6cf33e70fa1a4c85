import { expect, it } from "vitest";
import { parseAllowedHosts } from "./allowed-hosts.ts";
import { explainFetchError } from "./fetch-failure.ts";
import { createGuardedFetch } from "./guarded-fetch.ts";
import { startTestServer } from "./test-server.ts";

const get = (setting, url) =>
  createGuardedFetch(parseAllowedHosts(setting))(new URL(url), {
    accept: "*/*",
    signal: AbortSignal.timeout(4000),
  }).then(
    (response) => response.text(),
    (error) => explainFetchError(error, "host"),
  );
const startTarget = () => startTestServer((_, response) => response.end("reached"));
const startRedirect = (location) => startTestServer((_, response) => response.writeHead(302, { location }).end());

it.each(["http://127.0.0.1", "https://127.0.0.1", "http://localhost", "https://localhost", "http://[::1]"])(
  "refuses %s before connecting",
  async (origin) => {
    const target = await startTarget();
    const url = new URL(`${origin}:${target.port}`);
    const answer = await get("", url);
    expect(answer).toContain(`Refused: ${url.host}`);
    expect(answer).toContain("ERRAND_ALLOW_HOSTS");
    expect(target.connections).toBe(0);
  },
);

it.each(["localhost", "127.0.0.1", "127.0.0.0/8"])("reaches localhost when %s is listed", async (setting) => {
  const target = await startTarget();
  expect(await get(setting, `http://localhost:${target.port}`)).toBe("reached");
});

it("connects only to the listed addresses of a name", async () => {
  const target = await startTarget();
  await get("::1", `http://localhost:${target.port}`);
  expect(target.connections).toBe(0);
});

it("checks each redirect hop", async () => {
  const target = await startTarget();
  const redirect = await startRedirect(target.url);
  expect(await get(redirect.host, redirect.url)).toContain(`Refused: ${target.host}`);
  expect(target.connections).toBe(0);
  expect(await get(`${redirect.host} ${target.host}`, redirect.url)).toBe("reached");
});

it("follows five redirects but not six", async () => {
  const server = await startTestServer((request, response) => {
    const left = Number(request.url.slice(1));
    response.writeHead(left ? 307 : 200, { location: `/${left - 1}` }).end("reached");
  });
  expect(await get(server.host, `${server.url}/5`)).toBe("reached");
  expect(await get(server.host, `${server.url}/6`)).toContain("redirected more than 5 times");
});

it("refuses credentials and other schemes, also after a redirect", async () => {
  const target = await startTarget();
  for (const url of [`http://ann:secret@${target.host}`, "data:text/plain,reached"]) {
    const redirect = await startRedirect(url);
    for (const start of [url, redirect.url]) {
      const answer = await get("127.0.0.1", start);
      expect(answer).toMatch(/^Refused/);
      expect(answer).not.toContain("secret");
    }
  }
  expect(target.connections).toBe(0);
});
