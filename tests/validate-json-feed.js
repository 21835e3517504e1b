// Usage: node validate-json-feed.js FILE
// Exits with status 1 and prints the schema errors unless FILE is a valid JSON Feed 1.1.

import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import schema from "jsonfeed-schema";

const validator = addFormats(new Ajv({ strict: false }));
const feed = JSON.parse(readFileSync(process.argv[2], "utf8"));

if (!validator.validate(schema, feed)) {
  console.error(validator.errorsText());
  process.exit(1);
}
