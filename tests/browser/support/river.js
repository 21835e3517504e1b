// A river in a temporary directory, driven through the `riverlet` binary.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { startPublisher, startStaticHost } from "./servers.js";

export const BINARY_PATH = resolve(
  process.env.RIVERLET_BIN ?? join(import.meta.dirname, "../../../target/debug/riverlet"),
);
const DEFAULT_ENV = { ...process.env, CI: undefined, RIVERLET_SECRET: "a secret for the browser tests" };
const START_TIME_MS = Math.floor(Date.now() / 1000) * 1000;

/** Returns a JSON Feed item that was published `ageMinutes` before the test process started. */
export function createPost(title, ageMinutes, overrides = {}) {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  return {
    id,
    title,
    url: `https://posts.example/${id}`,
    content_html: `<p>The text of ${title}.</p>`,
    date_published: new Date(START_TIME_MS - ageMinutes * 60_000).toISOString(),
    ...overrides,
  };
}

/** Formats a TOML table. The values are strings, numbers, booleans and arrays, which JSON and TOML write alike. */
function formatTable(header, table) {
  const lines = Object.entries(table).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `${header}\n${lines.join("")}`;
}

export class River {
  #servers = [];

  /**
   * Creates a river, runs it once, and hosts its site under a sub-path.
   *
   * - `feeds` maps a feed id to its `items` and its keys in feeds.toml, or is a function from the publisher to that
   *   map. The URL of a feed without `items` responds with 404.
   * - `rules`, `site`, `summaries` and `sync` are the configuration tables of those names.
   * - `env` adds environment variables, `files` maps paths to contents, and `now` is passed as `--now`.
   */
  static async start({ feeds, rules = [], site = {}, summaries, sync, env, files = {}, now }) {
    const river = new River();
    river.directory = await mkdtemp(join(tmpdir(), "riverlet-"));
    river.publisher = await startPublisher();
    river.host = await startStaticHost(river.directory, "/some/sub-path");
    river.feeds = typeof feeds === "function" ? feeds(river.publisher) : feeds;
    river.site = site;
    river.summaries = summaries;
    river.sync = sync;
    river.env = { ...DEFAULT_ENV, ...env };
    try {
      await river.writeFile("rules.toml", rules.map((rule) => formatTable("[[rule]]", rule)).join("\n"));
      for (const [path, text] of Object.entries(files)) await river.writeFile(path, text);
      await river.publishAndRun(...(now ? ["--now", now] : []));
    } catch (error) {
      await river.stop();
      throw error;
    }
    return river;
  }

  /** Runs `riverlet` with `args`. Returns its stdout, parsed if `args` includes `--json`. */
  async runCommand(...args) {
    const { stdout } = await promisify(execFile)(BINARY_PATH, ["-C", this.directory, ...args], {
      env: this.env,
      maxBuffer: 2 ** 28,
    });
    return args.includes("--json") ? JSON.parse(stdout) : stdout;
  }

  /** Publishes `this.feeds`, rewrites feeds.toml, and runs `riverlet run` with `args`. Returns the run's report. */
  async publishAndRun(...args) {
    const tables = [formatTable("[site]", this.site), formatTable("[fetch]", { host_gap: "0s" })];
    for (const [id, { items, ...feedKeys }] of Object.entries(this.feeds)) {
      if (items) this.#publishFeed(id, items);
      tables.push(formatTable("[[feed]]", { id, url: `${this.publisher.origin}/${id}.json`, ...feedKeys }));
    }
    if (this.summaries) tables.push(formatTable("[summaries]", this.summaries));
    if (this.sync) tables.push(formatTable("[sync]", this.sync));
    if (this.webhook) tables.push(formatTable("[[webhook]]", this.webhook));
    await this.writeFile("feeds.toml", tables.join("\n"));

    const report = await this.runCommand("run", "--force", "--json", ...args);
    this.host.root = resolve(this.directory, report.site);
    return report;
  }

  #publishFeed(id, items) {
    const body = JSON.stringify({
      version: "https://jsonfeed.org/version/1.1",
      title: id,
      home_page_url: "https://posts.example/",
      items,
    });
    this.publisher.files.set(`/${id}.json`, { type: "application/feed+json", body });
  }

  /** Returns the fragment of the URL that `riverlet link` prints, with its `#`, or "" if it has none. */
  async getPairingFragment() {
    const { url } = await this.runCommand("link", "--json");
    return url.replace(/^[^#]*/, "");
  }

  /** Starts a server command on a free port. It runs until its `stop` is called or the river stops. */
  async startServer(command = ["serve"]) {
    const child = spawn(BINARY_PATH, ["-C", this.directory, ...command, "--port", "0"], { env: this.env });
    const exited = once(child, "exit");
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const server = {
      stop() {
        child.kill();
        return exited;
      },
    };
    this.#servers.push(server);
    const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited.then(() => [])]);
    if (!url) throw new Error(`riverlet ${command[0]} exited before printing its URL: ${stderr}`);
    return { ...server, url };
  }

  listItems(...query) {
    return this.runCommand("items", "--json", ...query);
  }

  async getItemId(title) {
    const items = await this.listItems();
    return items.find((item) => item.title === title).id;
  }

  readFile(path) {
    return readFile(join(this.directory, path), "utf8");
  }

  async writeFile(path, text) {
    const absolutePath = join(this.directory, path);
    await mkdir(dirname(absolutePath), { recursive: true });
    await writeFile(absolutePath, text);
  }

  removePath(path) {
    return rm(join(this.directory, path), { recursive: true, force: true });
  }

  /** Returns the bytes of every file under `site/`, by relative path. */
  async readSiteFiles() {
    const siteDirectory = join(this.directory, "site");
    const files = new Map();
    for (const entry of await readdir(siteDirectory, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const path = join(entry.parentPath, entry.name);
      // A running server can delete a stale file after it was listed.
      const bytes = await readFile(path).catch(() => null);
      if (bytes) files.set(relative(siteDirectory, path), bytes);
    }
    return files;
  }

  async stop() {
    // Stop the servers first: one that is in the middle of a build would recreate the directory.
    await Promise.all(this.#servers.map((server) => server.stop()));
    this.publisher.close();
    this.host.close();
    await this.removePath("");
  }
}
