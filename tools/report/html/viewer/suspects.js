// The lines that are likeliest to be at fault, and what would cure the failure.
import { button, html, panel } from "../common/dom.js";
import { place } from "./source.js";
/** @import { Failure, Suspect } from "./types.js" */

/**
 * @param {Failure} failure
 * @param {(suspect: Suspect) => void} onSelect
 * @returns {HTMLElement | false}
 */
export function suspectsPanel({ suspects, advice }, onSelect) {
  const items = suspects.map((suspect) =>
    html(
      "li",
      {},
      button({ class: "inline" }, () => onSelect(suspect), place(suspect)),
      suspect.step !== undefined && html("span", { class: "muted" }, ` Step ${suspect.step + 1}:`),
      ` ${suspect.why}`,
    ),
  );
  return (
    (items.length > 0 || Boolean(advice)) &&
    panel(
      "Suspects",
      html("ol", { class: "suspects" }, items),
      advice && html("p", { class: "advice" }, advice),
    )
  );
}
