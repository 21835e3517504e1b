// Types shared by the reader's modules. docs/site-data.md and docs/marks.md specify the data formats.
// A sequence number is an item's index in the catalog. Times are Unix seconds unless a comment says otherwise.

interface Manifest {
  version: number;
  access: "link" | "encrypted" | "public";
  river: string;
  title: string;
  timezone: string;
  assets: string;
  assetFiles: string[];
  lastRun: number | null;
  overdueAt: number | null;
  arrivals: number;
  catalog: (string | null)[];
  search: { first: number; count: number; name: string }[];
  patch: string | null;
  marks: string[];
  /** Names of the data files that hold copies, by the first digit of the item id. */
  copies: Record<string, string>;
  sync: { kind: SyncKind; url: string | null; key: string } | null;
  documents: { title: string; path: string; name: string }[];
  digest: number[];
  feeds: Feed[];
}

type SyncKind = "serve" | "webdav" | "gist";

/** What pairing links and the sync form have given this device. Stored in localStorage under these field names. */
interface Pairing {
  /** Link keys. The first is the one that last decrypted the manifest. */
  keys: string[];
  /** Authorization header values, by sync URL. */
  credentials: Record<string, string>;
  /** Sync URLs, by the key in the same link, so that a link without the key cannot set the URL. */
  addresses: Record<string, string>;
  /** A sync URL entered in the sync form. */
  place?: string;
  /** Compressed marks from a link, kept until the user accepts or declines them. */
  marks?: string;
}

interface Feed {
  number: number;
  id: string;
  key: string;
  title: string;
  folders: string[];
  site: string | null;
  page: string;
  status: string;
  message: string | null;
  advice: string | null;
  lastSuccess: number | null;
}

interface BlockHeader {
  count: number;
  cards: (string | null)[];
  bodies: (string | null)[];
  tags: Record<string, number[]>;
  rules: Record<string, number[]>;
  stories: [row: number, earlierSequence: number][];
  former?: FormerMember[];
}

/** An item that has left a story. */
interface FormerMember {
  /** The sequence number of an item that is still in the story. */
  successor: number;
  id: string;
  /** The feed key. */
  feed: string;
  time: number;
  /** When the site stopped showing the item in the story, in milliseconds. */
  removedAt: number;
  /** The item left because it was pruned or purged, rather than muted or split. */
  deleted: boolean;
}

type PackKind = "cards" | "bodies";

interface Enclosure {
  url: string;
  type?: string;
  duration?: number;
}

/** The fields common to an item in a pack and to the copy of a starred item. */
interface Item {
  title?: string;
  untitled?: boolean;
  url?: string;
  image?: string;
  author?: string;
  excerpt?: string;
  warning?: string;
  rule?: string;
  summary?: string;
  why?: string;
  summaryPending?: boolean;
  enclosures?: Enclosure[];
  content?: string;
  /** When the publisher last changed the title or text. */
  revised?: number;
  /** Earlier versions, newest first. */
  revisions?: Revision[];
}

interface Revision {
  /** When it was replaced. */
  until: number;
  /** The edit only removed the end of the text. */
  truncated?: boolean;
  title: string;
  content: string;
}

interface PackedItem extends Item {
  /** The sequence number. */
  n: number;
  id: string;
}

/** The copy of a starred item that is kept in the marks. */
interface ItemCopy extends Item {
  /** The feed key. */
  feed: string;
  feedTitle: string;
  time: number;
}

type Stamped<T> = [value: T, stamp: string];

/** The serialized form of marks: either a complete set or one change. */
interface MarksData {
  ranges?: Record<string, Record<string, number>>;
  cancelled?: string[];
  read?: Record<string, Stamped<boolean>>;
  stars?: Record<string, Stamped<boolean>>;
  copies?: Record<string, ItemCopy>;
  positions?: Record<string, Stamped<number>>;
  searches?: Record<string, Stamped<boolean>>;
  silenced?: Record<string, Stamped<boolean>>;
}

/** The part of a mark-all that applies to one feed. */
interface FeedRange {
  stamp: string;
  /** The newest river time that the range covers. */
  endTime: number;
}

/** Matches consecutive terms. */
interface TermsQuery {
  kind: "terms";
  /** Empty to match any text field. */
  field: string;
  terms: string[];
  /** The last term matches as a prefix. */
  isPrefix: boolean;
  /** The last term is at the end of the search box, so the user may still be typing it. */
  isIncomplete: boolean;
}

/** Matches on data in the catalog or the marks. */
interface FilterQuery {
  kind: "filter";
  field: string;
  value: string;
  isPrefix: boolean;
}

type LeafQuery = TermsQuery | FilterQuery;

type Query = LeafQuery | { kind: "and" | "or" | "not"; operands: Query[] };

interface Route {
  view: string;
  /** The feed id, folder, tag, item id or query. */
  name: string;
  /** Search only: the URL fragment of the view in which the search began. */
  from?: string;
  /** Search only: restrict the results to the view in `from`. */
  only?: boolean;
  /** Search only: sort by date instead of relevance. */
  byDate?: boolean;
}

interface StoryRow {
  kind: "story";
  id: string;
  time: number;
  isOpen?: boolean;
}

/** Stands in for many stories that one feed published in a short time. */
interface BurstRow {
  kind: "burst";
  time: number;
  feedTitle: string;
  stories: StoryRow[];
}

type Row = StoryRow | BurstRow | { kind: "day"; time: number };

/** The stories that a route shows. */
interface View {
  /** The sequence numbers of the view's items at the time it was created. */
  sequences: ArrayLike<number> & Iterable<number>;
  rows: Iterator<Row> | AsyncIterator<Row>;
  /** Selects the `ending-NAME` template that is shown when there are no rows. */
  emptyTemplate: string;
  /** Items of a later build can belong to this view. */
  acceptsNewItems?: boolean;
  /** The view has every unread item of its feeds, so mark-all can use a range. */
  coversWholeFeeds?: boolean;
  /** The view has no day headings, so each card shows its date. */
  showsDates?: boolean;
  /** Returns the current count for the header. */
  formatCount?: () => string;
  searchResult?: SearchResult;
}

/** Returns the content of a view that has no stories. */
type PanelRenderer = () => Node[];

interface SearchResult {
  /** Sequence numbers in display order. Includes phrase candidates that `verifyMatch` may reject. */
  candidates: Uint32Array;
  /** The number of candidates that need no verification. */
  certainCount: number;
  isCertain(sequence: number): boolean;
  /** Returns true if the text of `item` matches the query. */
  verifyMatch(sequence: number, item: Item): boolean;
  /** The term queries that are not negated. */
  highlightQueries: TermsQuery[];
  /** The incomplete last term was matched exactly, because too many terms start with it. */
  isCompletionSkipped: boolean;
}

/** A scroll position that stays valid when the rows change. Stored in sessionStorage under these field names. */
interface ScrollState {
  /** The story at the top of the viewport. Absent if the page was not scrolled. */
  top?: { id: string; time: number; index: number; offset: number };
  /** The id of the current story. */
  current?: string;
  /** The current story was open. */
  open?: boolean;
}

/** Stored in localStorage under these field names. */
interface Settings {
  layout: string;
  colours: string;
  typeface: string;
  markOnScroll: boolean;
  offline: boolean;
  /** Keyboard shortcuts are enabled. */
  keys: boolean;
  unreadOnly: boolean;
  /** Whether each folder that the user has toggled is expanded. */
  folders: Record<string, boolean>;
  /** The playback rate of the audio player. */
  speed: string;
  /** When articles were last downloaded for offline use, in milliseconds. */
  articlesSavedAt: number;
  /** This browser has marks, so the pre-rendered cards would be out of date. */
  returning: boolean;
  /** The time of the last successful sync, or 0. */
  syncedAt: number;
  /** The stars made on this device up to this stamp have been synced, exported or sent to another device. */
  starsSafeUpTo: string;
}
