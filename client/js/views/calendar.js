// Dates and times in the river's time zone, formatted as on the static pages. Times are Unix seconds.

import { formatCount } from "../util/format.js";

const SECONDS_PER_DAY = 86400;
/** Every UTC offset in use is a multiple of this. */
const OFFSET_STEP_SECONDS = 900;

/** Created on first use, because that is slow. @type {Intl.DateTimeFormat | undefined} */
let longDateFormat;

export const getUnixTime = () => Date.now() / 1000;

/**
 * Throws if the browser does not know `timeZone`.
 * @param {string} timeZone
 */
const createOffsetFormat = (timeZone) => new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });

export class Calendar {
  #offsetFormat;

  /** @param {string} timeZone an IANA name; UTC is used if the browser does not know it */
  constructor(timeZone) {
    try {
      this.#offsetFormat = createOffsetFormat(timeZone);
    } catch {
      this.#offsetFormat = createOffsetFormat("UTC");
    }
  }

  /**
   * Returns `time` plus the zone's UTC offset at that time.
   * @param {number} time
   */
  #toLocalTime(time) {
    const match = /GMT([+-])(\d\d):(\d\d)/.exec(this.#offsetFormat.format(time * 1000));
    if (!match) return time;
    const [, sign, hours, minutes] = match;
    const offset = Number(hours) * 3600 + Number(minutes) * 60;
    return sign === "+" ? time + offset : time - offset;
  }

  /**
   * Returns the local date of `time`, as days since 1970-01-01.
   * @param {number} time
   */
  getDayNumber(time) {
    return Math.floor(this.#toLocalTime(time) / SECONDS_PER_DAY);
  }

  /**
   * Returns the first instant of a local day. Bisects, because a daylight saving change can skip or repeat midnight.
   * @param {number} dayNumber
   */
  getStartOfDay(dayNumber) {
    let low = (dayNumber - 1) * SECONDS_PER_DAY;
    let high = (dayNumber + 1) * SECONDS_PER_DAY;
    while (high - low > OFFSET_STEP_SECONDS) {
      const middle = Math.floor((low + high) / 2 / OFFSET_STEP_SECONDS) * OFFSET_STEP_SECONDS;
      if (this.getDayNumber(middle) >= dayNumber) high = middle;
      else low = middle;
    }
    return high;
  }

  /**
   * Returns the first instant of a local date.
   * @param {string} date such as 2026-03-01
   */
  getStartOfDate(date) {
    return this.getStartOfDay(Date.parse(date) / 1000 / SECONDS_PER_DAY);
  }

  /**
   * Returns a time of day, such as "14:05".
   * @param {number} time
   */
  formatTime(time) {
    return new Date(this.#toLocalTime(time) * 1000).toISOString().slice(11, 16);
  }

  /**
   * Returns a short date, such as "4 Jan 2027".
   * @param {number} time
   */
  formatDate(time) {
    return new Date(this.#toLocalTime(time) * 1000).toUTCString().slice(5, 16).replace(/^0/, "");
  }

  /**
   * Returns "Today", "Yesterday" or a long date, such as "Monday 4 January 2027".
   * @param {number} time
   */
  formatDayHeading(time) {
    const daysAgo = this.getDayNumber(getUnixTime()) - this.getDayNumber(time);
    if (daysAgo === 0) return "Today";
    if (daysAgo === 1) return "Yesterday";
    longDateFormat ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });
    return longDateFormat.format(this.#toLocalTime(time) * 1000).replace(",", "");
  }
}

/**
 * Returns the age of `time`, such as "5 minutes ago".
 * @param {number} time
 */
export function formatRelativeTime(time) {
  const minutes = Math.floor((getUnixTime() - time) / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return "just now";
  if (hours < 2) return `${formatCount(minutes, "minute")} ago`;
  if (hours < 48) return `${formatCount(hours, "hour")} ago`;
  return `${formatCount(Math.floor(hours / 24), "day")} ago`;
}
