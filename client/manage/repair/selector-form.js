// The selector inputs, and the choice of the field that a click in the snapshot fills.

import { formatSentence } from "../format.js";
import { cloneTemplate, createElement, findElement, renderInlineCode } from "../theme/js/ui/dom.js";

/** @type {ScrapeField[]} */
const FIELDS = ["item", "title", "link", "date", "author", "summary", "image"];
/** Fields that stay empty without a selector. The others are detected automatically. */
const UNDETECTED_FIELDS = ["author", "summary"];

/** @param {(field: ScrapeField) => string[]} getFieldSelectors */
function createSelectors(getFieldSelectors) {
  return /** @type {Selectors} */ (Object.fromEntries(FIELDS.map((field) => [field, getFieldSelectors(field)])));
}

export const EMPTY_SELECTORS = createSelectors(() => []);

/**
 * @param {Selectors} a
 * @param {Selectors} b
 */
export const areSelectorsEqual = (a, b) => FIELDS.every((field) => a[field].join("\n") === b[field].join("\n"));

/** @param {ScrapeField} field */
const findTextArea = (field) => /** @type {HTMLTextAreaElement} */ (findElement(`#selector-${field}`));

/** @param {ScrapeField} field */
const findRadioButton = (field) => /** @type {HTMLInputElement} */ (findElement(`#picking [value=${field}]`));

/**
 * Adds the text area and the radio button of `field` to the page.
 * @param {ScrapeField} field
 */
function appendFieldControls(field) {
  const label = field[0].toUpperCase() + field.slice(1);
  const row = cloneTemplate("selector");
  Object.assign(findElement("label", row), { htmlFor: `selector-${field}`, textContent: label });
  const textArea = /** @type {HTMLTextAreaElement} */ (findElement("textarea", row));
  textArea.id = `selector-${field}`;
  textArea.placeholder = UNDETECTED_FIELDS.includes(field) ? "none" : "detect";
  textArea.setAttribute("aria-describedby", `matches-${field} fault-${field}`);
  findElement("small", row).id = `matches-${field}`;
  findElement(".fault", row).id = `fault-${field}`;
  findElement("#fields").append(row);
  const radioButton = createElement("input", { type: "radio", name: "field", value: field });
  findElement("#picking div").append(createElement("label", {}, radioButton, label));
}

export class SelectorForm {
  /** @type {ScrapeField} */
  activeField = "item";
  #onFieldChange;

  /** @param {{onInput: () => void, onFieldChange: () => void}} listeners */
  constructor({ onInput, onFieldChange }) {
    this.#onFieldChange = onFieldChange;
    for (const field of FIELDS) {
      appendFieldControls(field);
      findTextArea(field).oninput = onInput;
      findTextArea(field).onfocus = () => this.#activateField(field);
      findRadioButton(field).onchange = () => this.#activateField(field);
    }
    this.#renderActiveField();
  }

  /** The non-empty lines of each text area, trimmed. */
  get selectors() {
    return createSelectors((field) => {
      const lines = findTextArea(field).value.split("\n");
      return lines.map((line) => line.trim()).filter(Boolean);
    });
  }

  set selectors(selectors) {
    for (const field of FIELDS) findTextArea(field).value = selectors[field].join("\n");
  }

  /** @param {import("./matches.js").Matches} matches */
  showMatchCounts(matches) {
    const { selectors } = this;
    const itemCount = matches.item.length;
    for (const field of FIELDS) {
      const matchCount = matches[field].length;
      let text = "";
      if (selectors[field].length > 0) {
        if (field === "item") text = String(matchCount);
        else if (itemCount > 0) text = `${matchCount} of ${itemCount}`;
      }
      const countElement = findElement(`#matches-${field}`);
      countElement.textContent = text;
      countElement.classList.toggle("none", matchCount === 0);
    }
  }

  /**
   * Shows `error` at its field, and clears the errors of all other fields.
   * @param {import("../api.js").ApiError} [error]
   */
  showFieldError(error) {
    for (const field of FIELDS) {
      const message = error?.field === field ? error.message : "";
      const children = message ? renderInlineCode(formatSentence(message)) : [];
      findTextArea(field).ariaInvalid = String(Boolean(message));
      findElement(`#fault-${field}`).replaceChildren(...children);
    }
  }

  /** @param {ScrapeField} field */
  #activateField(field) {
    if (field === this.activeField) return;
    this.activeField = field;
    this.#renderActiveField();
    this.#onFieldChange();
  }

  #renderActiveField() {
    findRadioButton(this.activeField).checked = true;
    for (const field of FIELDS)
      findTextArea(field).parentElement?.classList.toggle("chosen", field === this.activeField);
  }
}
