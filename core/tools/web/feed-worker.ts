import type { Untyped } from "../fetch-page/download.ts";
import { serveJobs } from "../workers/serve.ts";
import { readFeedDate } from "./feed-dates.ts";
import { MAX_TITLE, type NoFeed, type ParsedFeed, withFeed } from "./feed-parsing.ts";
import { excerptOf, webLink } from "./snippets.ts";

export type FeedJob = Untyped & { since: Date | undefined };

export interface Feed {
  title: string;
  total: number;
  /** Those since the time asked for, and the `undated` ones. */
  matching: number;
  undated: number;
  /** `date` is in ISO 8601. */
  items: { date: string | null; title: string; link: string | null; summary: string }[];
}

export type FeedReading = Feed | NoFeed;

const MAX_ITEMS = 200;
const MAX_SUMMARY = 200;

function readFeed({ title, entries }: ParsedFeed, { url, since }: FeedJob): Feed {
  const matching = entries
    .map((entry) => ({ ...entry, at: entry.dates.map(readFeedDate).find(Boolean) }))
    .filter(({ at }) => !at || !since || at >= since)
    .sort((a, b) => (b.at?.getTime() ?? -Number.MAX_VALUE) - (a.at?.getTime() ?? -Number.MAX_VALUE));
  return {
    title: excerptOf(title, MAX_TITLE),
    total: entries.length,
    matching: matching.length,
    undated: matching.filter(({ at }) => !at).length,
    items: matching.slice(0, MAX_ITEMS).map(({ at, title, link, base = "", summary }) => ({
      date: at?.toISOString() ?? null,
      title: excerptOf(title, MAX_TITLE),
      link: webLink(link, URL.parse(base, url)?.href),
      summary: excerptOf(summary, MAX_SUMMARY),
    })),
  };
}

// A date that names no zone is read in the process's own.
process.env.TZ = "UTC";
serveJobs(async (job: FeedJob): Promise<FeedReading> => withFeed(job, (feed) => readFeed(feed, job)));
