// The row of one rule, with its switch.

import { cloneTemplate, findElement } from "../theme/js/ui/dom.js";

/**
 * @param {import("../action-queue.js").ActionQueue} actions
 * @param {string} name
 * @returns {import("./keyed-list.js").KeyedRow<ManagedRule>}
 */
export function createRuleRow(actions, name) {
  const element = cloneTemplate("rule");
  const toggle = /** @type {HTMLInputElement} */ (findElement("input", element));
  toggle.onchange = () => actions.sendAction({ action: "rule", name, enabled: toggle.checked }, `Switching ${name}`);
  findElement("b", element).textContent = name;
  return {
    element,
    renderValue({ when, action, enabled }) {
      findElement("code", element).textContent = when;
      findElement(".label", element).textContent = action;
      toggle.checked = enabled;
    },
  };
}
