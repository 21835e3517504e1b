// Buttons for picking an ancestor of the clicked element, because a click always targets the innermost one.

import { createElement, findElement } from "../theme/js/ui/dom.js";

const MAX_BREADCRUMBS = 6;

/**
 * Returns the tag name and the first class, such as `div.post`.
 * @param {Element} element
 */
const formatElementName = ({ localName, classList }) => (classList.length ? `${localName}.${classList[0]}` : localName);

export function hideBreadcrumbs() {
  findElement("#trail").hidden = true;
}

/**
 * @param {Element} clickedElement
 * @param {(element: Element) => void} onPick
 */
export function showBreadcrumbs(clickedElement, onPick) {
  const elements = [clickedElement];
  while (elements.length < MAX_BREADCRUMBS && elements[0].parentElement?.matches("body *")) {
    elements.unshift(elements[0].parentElement);
  }
  const buttons = elements.map((element) => {
    const attributes = { class: "chip", "aria-pressed": String(element === clickedElement) };
    const button = createElement("button", attributes, formatElementName(element));
    button.onclick = () => {
      for (const otherButton of buttons) otherButton.ariaPressed = String(otherButton === button);
      onPick(element);
    };
    return button;
  });
  findElement("#trail").replaceChildren(createElement("small", {}, "Picked"), ...buttons);
  findElement("#trail").hidden = false;
}
