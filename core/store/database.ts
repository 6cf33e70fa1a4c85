import type { Dialect } from "kysely";
import type { ConstructorOptions } from "pg-boss";

/** What the store needs from either database. */
export interface Database {
  dialect: Dialect;
  bossOptions: ConstructorOptions;
  /** Carries hints to and from other processes. Absent when no other process can have the database open. */
  peers?: {
    publish(topics: string[]): Promise<void>;
    subscribe(listener: (topic: string) => void): void;
  };
  /** Regular upkeep that the database does not do by itself. */
  maintain?(): Promise<void>;
  close(): Promise<void>;
}
