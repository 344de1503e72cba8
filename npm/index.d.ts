/** A `Page` of Playwright or Puppeteer, in a Chromium browser. */
export type Page = { context(): unknown } | { createCDPSession(): unknown };

export interface Options {
  /** Go here first. Faster and surer than loading the page yourself, because its scripts are then seen from the start. */
  url?: string;
  /** The form of `html`. By default `html`. */
  content?: 'html' | 'clean' | 'markdown' | 'csv';
  /** Only the page's own content. */
  main?: boolean;
  /** Only what this CSS selector matches. */
  select?: string;
  /** Without what this CSS selector matches. */
  drop?: string;
  /** Give the page's main list as `records` too. */
  rows?: boolean;
  /** Which of its lists, counted from 1. */
  list?: number;
  /** Seconds for the whole run, after which what was gathered is returned. By default 60. */
  timeout?: number;
  /** Ends the run early, keeping what was gathered. */
  signal?: AbortSignal;
  /** The text of a recipe file, as the extension exports and the command line stores. */
  recipe?: string;
  /** The command line's caps, under the same names and with the same defaults. */
  limits?: Partial<Record<'max_cycles' | 'max_click_cycles' | 'max_pages' | 'max_scroll_cycles' | 'quiet_ms' | 'host_rate' | 'host_concurrency', number>>;
  /** What to leave alone. It does not make the result partial. */
  skip?: 'all' | Act['kind'] | Act['kind'][];
}

export interface Act {
  kind: 'cookie' | 'popup' | 'age_gate' | 'load_more' | 'accordion' | 'tab' | 'pagination' | 'infinite_scroll';
  cycles: number;
  rows: number;
  target?: { type: 'role' | 'css'; value: string; name?: string; nth?: number; taught?: boolean };
}

export interface Result {
  html: string;
  /** True only when no lead is open. */
  complete: boolean;
  stop_reason:
    | 'exhausted' | 'max_cycles' | 'max_click_cycles' | 'max_pages' | 'max_scroll_cycles' | 'max_memory'
    | 'timeout' | 'load_failed' | 'obstacle' | 'blocked' | 'unverified' | 'stopped';
  /** For a partial result, what was left or what failed. */
  detail: string | null;
  /** Every sign of more content that is left unexplained: what was seen, where, and what you can do. */
  leads: { reason: Result['stop_reason']; seen: string; url: string; selector: string | null; advice: string }[];
  final_url: string;
  status: number;
  title: string;
  lang: string | null;
  description: string | null;
  canonical: string | null;
  published: string | null;
  modified: string | null;
  author: string | null;
  /** The web addresses that the page links to. */
  links: string[];
  /** With `rows`, a record for each row of the list that was taken. */
  records: Record<string, string>[] | null;
  lists: { number: number; heading: string | null; rows: number; columns: string[]; taken: boolean }[];
  acts: Act[];
  /** Rows that the acts gained. */
  rows: number;
  pages: number;
  /** Requests that hung and were given up on. */
  abandoned: string[];
  /** Requests that were not let out, since they might have changed something. `url` has no query. */
  refused: { method: string; url: string; control: string }[];
  elapsed_ms: number;
}

/** Reveals everything on the page, and returns it as one document. Rejects only if there is no page to return. */
export function loadWholePage(page: Page, options?: Options): Promise<Result>;
