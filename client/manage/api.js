// The client of the management API. URLs are relative, so each includes the river's path token.

/** A failed request. The message is for the user. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {ScrapeField} [field] the field whose selector is invalid
   */
  constructor(message, field) {
    super(message);
    this.field = field;
  }
}

/**
 * Returns the parsed JSON response. Throws `ApiError` on any failure.
 * @param {string} path relative to `api/`
 * @param {object} [body] sent as JSON in a POST; without it the request is a GET
 * @returns {Promise<any>}
 */
export async function callApi(path, body) {
  /** @type {RequestInit} */
  const options = { cache: "no-store" };
  if (body) {
    options.method = "POST";
    options.headers = { "content-type": "application/json" };
    options.body = JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new ApiError("Riverlet does not respond. Is `riverlet serve` still running?");
  });
  const json = await response.json().catch(() => null);
  if (response.ok && json) return json;
  throw new ApiError(json?.error ?? `Riverlet responded with status ${response.status}.`, json?.field);
}
