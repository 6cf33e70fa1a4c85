import type { Migration } from "kysely/migration";
import { up as spine } from "./0001-spine.ts";

export const migrations: Record<string, Migration> = { "0001-spine": { up: spine } };
