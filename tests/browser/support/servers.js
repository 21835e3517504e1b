// Loopback HTTP servers: a feed publisher, and a static host for the built site.

import { hash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { gzipSync } from "node:zlib";

const CONTENT_TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".webmanifest": "application/manifest+json",
};

/** Starts a server on a free loopback port. Returns its `origin` and a `close` function. */
export async function startHttpServer(handleRequest) {
  const server = createServer(handleRequest).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Serves `files`, a map from path to `{ type, body }`, and logs each request in `requests`. */
export async function startPublisher() {
  const files = new Map();
  const requests = [];
  const server = await startHttpServer((request, response) => {
    requests.push({ path: request.url, referrer: request.headers.referer });
    const file = files.get(request.url);
    if (!file) return response.writeHead(404).end();

    const body = Buffer.from(file.body);
    const headers = { "content-type": file.type, "accept-ranges": "bytes" };
    // Chromium needs range requests to seek in audio.
    const range = /bytes=(\d+)-/.exec(request.headers.range);
    if (!range) return response.writeHead(200, headers).end(body);
    const offset = Number(range[1]);
    headers["content-range"] = `bytes ${offset}-${body.length - 1}/${body.length}`;
    return response.writeHead(206, headers).end(body.subarray(offset));
  });
  return { ...server, files, requests };
}

/**
 * Serves the directory `host.root` under `pathPrefix`, with gzip, ETags and `no-cache`. `host.responses` logs the size
 * of each body. The connection is dropped if `host.shouldDropRequest(path)` returns true.
 */
export async function startStaticHost(root, pathPrefix = "") {
  const host = { root, responses: [], shouldDropRequest: () => false };
  const server = await startHttpServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    const path = pathname.replace(/\/$/, "/index.html");
    if (host.shouldDropRequest(path)) return request.socket.destroy();
    if (!path.startsWith(`${pathPrefix}/`)) return response.writeHead(404).end();
    const file = await readFile(join(host.root, path.slice(pathPrefix.length))).catch(() => null);
    if (!file) return response.writeHead(404).end();

    const contentType = CONTENT_TYPES[extname(path)];
    const shouldCompress = contentType && contentType !== "image/png";
    const headers = {
      "content-type": contentType ?? "application/octet-stream",
      "cache-control": "no-cache",
      etag: `"${hash("sha1", file)}"`,
    };
    if (shouldCompress) headers["content-encoding"] = "gzip";

    if (request.headers["if-none-match"] === headers.etag) {
      host.responses.push({ path, byteCount: 0 });
      return response.writeHead(304, headers).end();
    }
    const body = shouldCompress ? gzipSync(file) : file;
    host.responses.push({ path, byteCount: body.length });
    return response.writeHead(200, headers).end(body);
  });
  return Object.assign(host, server, { url: `${server.origin}${pathPrefix}/` });
}
