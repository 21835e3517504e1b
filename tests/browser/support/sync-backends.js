// Sync backends: a real WebDAV server, and a mock of GitHub's gist API.
// Each has `config` (the `[sync]` table that selects it), and `readSyncFile` and `writeSyncFile`.

import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { startHttpServer } from "./servers.js";
import { waitUntil } from "./wait.js";

export const SYNC_USER = "ada";
export const SYNC_SECRET = "canary-credential-7f3a";
const SYNC_FILE_NAME = "riverlet-sync.json";

const APACHE_BINARY = process.env.APACHE ?? "/usr/sbin/apache2";
const APACHE_MODULE_DIRECTORY = process.env.APACHE_MODULES ?? "/usr/lib/apache2/modules";
const APACHE_MODULES =
  "mpm_event alias auth_basic authn_core authn_file authz_core authz_user dav dav_fs deflate headers".split(" ");

/** Returns an httpd.conf that includes the `apache` block of docs/sync.md, so that the documented setup is tested. */
async function buildApacheConfig({ directory, listenAddress, siteOrigin }) {
  const manual = await readFile(new URL("../../../docs/sync.md", import.meta.url), "utf8");
  const documentedConfig = /```apache\n(.*?)```/s.exec(manual)[1];
  return [
    ...APACHE_MODULES.map((name) => `LoadModule ${name}_module ${APACHE_MODULE_DIRECTORY}/mod_${name}.so`),
    "ServerName 127.0.0.1",
    `Listen ${listenAddress}`,
    "User #65534",
    "Group #65534",
    "StartServers 1",
    "PidFile pid",
    "ErrorLog errors",
    "DefaultRuntimeDir .",
    "DocumentRoot files",
    // Compression changes Apache's ETags, which the client has to handle.
    "SetOutputFilter DEFLATE",
    'CustomLog requests "%m %>s %{If-Match}i %{Referer}i"',
    documentedConfig.replaceAll("/srv/dav", directory).replace("https://me.github.io", siteOrigin),
  ].join("\n");
}

/** Starts Apache with WebDAV, and with CORS for pages at `siteOrigin`. */
export async function startWebdav(t, siteOrigin) {
  const directory = await mkdtemp(join(tmpdir(), "riverlet-dav-"));
  const documentRoot = join(directory, "files");
  await mkdir(documentRoot);
  // When root starts Apache, its workers run as `nobody`.
  await chmod(directory, 0o777);
  await chmod(documentRoot, 0o777);

  const portProbe = await startHttpServer();
  portProbe.close();
  const listenAddress = new URL(portProbe.origin).host;
  await writeFile(join(directory, "httpd.conf"), await buildApacheConfig({ directory, listenAddress, siteOrigin }));
  await writeFile(join(directory, "users"), `${SYNC_USER}:{SHA}${hash("sha1", SYNC_SECRET, "base64")}\n`);

  // Detached, because Apache signals its whole process group when it stops.
  const server = spawn(APACHE_BINARY, ["-d", directory, "-f", "httpd.conf", "-DFOREGROUND"], {
    detached: true,
    stdio: "inherit",
  });
  await once(server, "spawn");
  const exited = once(server, "exit");
  t.after(async () => {
    server.kill();
    await exited;
    await rm(directory, { recursive: true });
  });

  const url = `${portProbe.origin}/dav/${SYNC_FILE_NAME}`;
  await waitUntil(async () => (await fetch(url)).status, 401);
  const syncFilePath = join(documentRoot, SYNC_FILE_NAME);
  return {
    config: { url, user: SYNC_USER, password: "${SYNC_SECRET}" },
    readSyncFile: () => readFile(syncFilePath, "utf8"),
    writeSyncFile: (text) => writeFile(syncFilePath, text),
    readAccessLog: async () => (await readFile(join(directory, "requests"), "utf8")).trim().split("\n"),
  };
}

/** The headers in GitHub's "Using CORS and JSONP to make cross-origin requests". The browser enforces them. */
const GITHUB_CORS_HEADERS = {
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "ETag, Link, x-ratelimit-limit, x-ratelimit-remaining, x-ratelimit-reset",
};
const GITHUB_PREFLIGHT_HEADERS = {
  "access-control-allow-headers":
    "Authorization, Content-Type, If-Match, If-Modified-Since, If-None-Match, If-Unmodified-Since, X-Requested-With",
  "access-control-allow-methods": "GET, POST, PATCH, PUT, DELETE",
};
const GIST_ID = "5e1f";
const MAX_GIST_FILE_BYTES = 2 ** 20;

/**
 * Starts a mock API with one gist. Like GitHub, it allows caching for 60 seconds, truncates files at 1 MiB, and
 * rejects conditional writes.
 */
export async function startGist(t) {
  const gist = { files: { "notes.md": "Kept" }, requests: [], isRateLimited: false };
  const server = await startHttpServer(async (request, response) => {
    const { method, url, headers } = request;
    gist.requests.push({ method, url, headers });
    const sendJson = (status, body, extraHeaders) =>
      response
        .writeHead(status, { ...GITHUB_CORS_HEADERS, "content-type": "application/json", ...extraHeaders })
        .end(JSON.stringify(body));

    if (method === "OPTIONS") return sendJson(204, undefined, GITHUB_PREFLIGHT_HEADERS);
    if (!headers["user-agent"]) return sendJson(403, { message: "A User-Agent is required" });
    if (gist.isRateLimited) return sendJson(403, { message: "You have exceeded a secondary rate limit." });
    if (headers.authorization && headers.authorization !== `Bearer ${SYNC_SECRET}`) {
      return sendJson(401, { message: "Bad credentials" });
    }
    const isAllowed = method === "GET" || (method === "PATCH" && headers.authorization);
    if (url !== `/gists/${GIST_ID}` || !isAllowed) return sendJson(404, { message: "Not Found" });

    if (method === "PATCH") {
      if (headers["if-match"]) return sendJson(400, { message: "Conditional writes are not supported" });
      const update = await readJson(request);
      for (const [name, { content }] of Object.entries(update.files)) gist.files[name] = content;
    }

    const files = {};
    for (const [filename, content] of Object.entries(gist.files)) {
      files[filename] = {
        filename,
        size: content.length,
        truncated: content.length > MAX_GIST_FILE_BYTES,
        content: content.slice(0, MAX_GIST_FILE_BYTES),
      };
    }
    const etag = `W/"${hash("sha1", JSON.stringify(files))}"`;
    const cacheHeaders = { etag, "cache-control": "private, max-age=60, s-maxage=60" };
    if (method === "GET" && headers["if-none-match"] === etag) return sendJson(304, undefined, cacheHeaders);
    return sendJson(200, { id: GIST_ID, files }, cacheHeaders);
  });
  t.after(server.close);
  return Object.assign(gist, {
    config: { kind: "gist", url: `${server.origin}/gists/${GIST_ID}`, token: "${SYNC_SECRET}" },
    readSyncFile: () => gist.files[SYNC_FILE_NAME],
    writeSyncFile(text) {
      gist.files[SYNC_FILE_NAME] = text;
    },
  });
}
