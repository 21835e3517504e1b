// Options for a river whose items cover every kind of article content.

import { readFileSync } from "node:fs";
import { createPost } from "./river.js";

const HOSTILE_HTML = `"><img src=x onerror="window.ran=1"><script>window.ran=1</script>`;

/** Returns a silent WAV file: PCM, mono, 8 bits a sample. */
export function createSilentWav(durationSeconds) {
  const SAMPLE_RATE = 8000;
  const HEADER_BYTES = 44;
  const sampleCount = durationSeconds * SAMPLE_RATE;
  const wav = Buffer.alloc(HEADER_BYTES + sampleCount, 128);
  wav.write("RIFF", 0);
  wav.writeUInt32LE(wav.length - 8, 4);
  wav.write("WAVEfmt ", 8);
  wav.writeUInt32LE(16, 16); // Format chunk size
  wav.writeUInt16LE(1, 20); // PCM
  wav.writeUInt16LE(1, 22); // Channel count
  wav.writeUInt32LE(SAMPLE_RATE, 24);
  wav.writeUInt32LE(SAMPLE_RATE, 28); // Bytes a second
  wav.writeUInt16LE(1, 32); // Bytes a sample
  wav.writeUInt16LE(8, 34); // Bits a sample
  wav.write("data", 36);
  wav.writeUInt32LE(sampleCount, 40);
  return wav;
}

/** Publishes the media files on the publisher, and returns the feeds that refer to them. */
function createFeeds({ origin, files }) {
  const image = {
    type: "image/png",
    body: readFileSync(new URL("../../../themes/river/static/icons/icon-512.png", import.meta.url)),
  };
  files
    .set("/picture.png", image)
    .set("/spoiler.png", image)
    .set("/episode.wav", { type: "audio/wav", body: createSilentWav(120) });
  const renderRow = (tag) => `<tr>${`<${tag}>Uncommonly wide</${tag}>`.repeat(9)}</tr>`;
  const richContent = `<h1>A heading</h1><p>Prose with a note.<sup><a href="#note">1</a></sup> ${"Unbreakable".repeat(20)}</p>
    <h4>A skipped level</h4><pre><code>${"let wide = code; ".repeat(20)}</code></pre><table>${renderRow("th")}${renderRow("td")}</table>
    <p><a href="https://posts.example/large"><img src="${origin}/picture.png" width="2000" height="2000"></a></p>
    <blockquote><p>A quotation.</p></blockquote>${"<p>More.</p>".repeat(30)}<p id="note">The note.</p>`;
  const hostileContent = `<p onclick="window.ran=1" style="position:fixed">Harmless.</p>${HOSTILE_HTML}<a href="javascript:window.ran=1">Click</a>
    <iframe srcdoc="<script>parent.ran=1</script>"></iframe><svg onload="window.ran=1"></svg><base href="${origin}/taken/"></div></article>
    <style>body{display:none}</style><form action="${origin}/taken"><button>Go</button></form><meta http-equiv="refresh" content="0;url=${origin}/taken">`;
  const contentWithWarning = `<p><strong>Content warning:</strong> the ending</p><hr><p>The butler did it.</p><img src="${origin}/spoiler.png">`;
  return {
    sampler: {
      folder: "Samples",
      note: "A **note** on this feed.",
      items: [
        createPost("Everything", 1, {
          content_html: richContent,
          authors: [{ name: "An Author With A Rather Long Name" }],
        }),
        createPost("Episode", 2, {
          attachments: [{ url: `${origin}/episode.wav`, mime_type: "audio/wav", duration_in_seconds: 120 }],
        }),
        createPost("Film", 3, { url: "https://www.youtube.com/watch?v=abcdefghijk" }),
        createPost("Embedded film", 4, {
          content_html: '<p>Watch:</p><iframe src="https://www.youtube.com/embed/ABCDEFGHIJK"></iframe>',
        }),
        createPost("مرحبا بالعالم", 5, {
          id: "arabic",
          url: "https://posts.example/arabic",
          content_html: "<p>هذا نص عربي.</p>",
        }),
        createPost("Warned", 6, { title: undefined, content_html: contentWithWarning }),
      ],
    },
    hostile: {
      title: `Feed ${HOSTILE_HTML}`,
      folder: `<img src=x onerror="window.ran=1">`,
      items: [
        createPost("Attack", 7, {
          title: `Attack ${HOSTILE_HTML}`,
          url: "javascript:window.ran=1",
          authors: [{ name: HOSTILE_HTML }],
          content_html: hostileContent,
        }),
      ],
    },
    lost: {},
  };
}

export const SAMPLE_RIVER = {
  feeds: createFeeds,
  rules: [{ name: "films", when: "title:film", action: "tag", tag: "film" }],
  files: { "pages/about.md": "# About\n\nWritten in *Markdown*.\n" },
};
