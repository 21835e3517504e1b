// The requests and responses of the server's management API.

interface ManagedFeed {
  id: string;
  url: string;
  title: string;
  folders: string[];
  status: Feed["status"];
  unread: number;
  total: number;
  next_fetch: string | null;
  /** The fetch interval, or null if it is adaptive. */
  every: string | null;
  notify: boolean;
  scraped: boolean;
  /** The number of held items. */
  held: number;
  message: string | null;
  advice: string | null;
  /** The URL of the feed's output feed. */
  mirror: string | null;
}

interface ManagedRule {
  name: string;
  when: string;
  action: string;
  enabled: boolean;
}

interface PendingSummary {
  id: string;
  title: string;
}

/** The response of `api/state`. */
interface ManagedRiver {
  title: string;
  feeds: ManagedFeed[];
  rules: ManagedRule[];
  /** Null if summaries are disabled. */
  pending_summaries: PendingSummary[] | null;
  /** Feeds to suggest for an empty river. */
  starters: { title: string; url: string }[];
}

/** The body of a request to `api/do`. */
type ActionRequest = { action: string } & Record<string, unknown>;

type ScrapeField = "item" | "title" | "link" | "date" | "author" | "summary" | "image";

/** The CSS selectors of each field, in the order in which they are tried. All but `item` apply within an item. */
type Selectors = Record<ScrapeField, string[]>;

/** The response of `api/repair/FEED`. */
interface RepairState {
  title: string;
  url: string;
  /** Why the feed is held, or null if it is not. */
  reason: string | null;
  selectors: Selectors;
  proposal: Selectors | null;
  /** Newest first. `good` means that extraction worked. */
  snapshots: { time: string; good: boolean }[];
}

interface PreviewRequest {
  /** An index into `RepairState.snapshots`. */
  snapshot: number;
  selectors: Selectors;
}

interface PreviewItem {
  title: string;
  url: string | null;
  published: string | null;
  author: string | null;
  excerpt: string | null;
  /** The feed already has this item. */
  known: boolean;
}
