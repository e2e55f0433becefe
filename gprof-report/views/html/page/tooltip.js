/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tooltip of a box in the flame graph or the callee map. */
import { factList, functionFacts, shortName, whereabouts } from "./cells.js";
import { NONE } from "./data.js";
import { byId, element } from "./dom.js";
import { formatCalls } from "./numbers.js";

/** @import { Branch } from "./branches.js" */
/** @import { Session } from "./session.js" */

const POINTER_GAP = 14;

/**
 * @param {Session} session
 * @param {Branch} branch
 * @param {boolean} inverted
 * @returns {HTMLElement[]}
 */
function describeBranch(session, branch, inverted) {
    const { profile, numbers } = session;
    const { func, parent } = branch;
    /** @type {[string, string][]} */
    const here = [["This box", numbers.describe(branch.total)]];
    if (branch.waiting > 0) here.push(["Off CPU", numbers.describe(branch.waiting)]);
    if (func === NONE) return [element("div", "name", "all"), factList(here)];

    const [short, { name }] = [shortName(profile, func), profile.functions[func]];
    const overall = functionFacts(session, func);
    if (parent && parent.func !== NONE && branch.calls !== NONE) {
        const other = `${inverted ? "to" : "from"} ${shortName(profile, parent.func)}`;
        const partial = session.measurement.isBranchPartial(branch, inverted);
        overall.push(["This arc", `${formatCalls(branch.calls, partial)} ${other}`]);
    }
    return [
        element("div", "name", short),
        element("div", "faint full-name", name === short ? "" : name),
        element("div", "faint", whereabouts(profile, func)),
        factList(here),
        element("div", "faint divider", "In all stacks"),
        factList(overall),
    ];
}

/**
 * @param {Session} session
 * @param {Branch} branch
 * @param {boolean} inverted
 * @param {{x: number, y: number}} at  In the window.
 */
export function showTooltip(session, branch, inverted, { x, y }) {
    const tooltip = byId("tooltip");
    tooltip.replaceChildren(...describeBranch(session, branch, inverted));
    tooltip.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const left = Math.min(x + POINTER_GAP, innerWidth - width - POINTER_GAP);
    const fitsBelow = y + POINTER_GAP + height < innerHeight;
    const top = fitsBelow ? y + POINTER_GAP : y - POINTER_GAP - height;
    tooltip.style.translate = `${Math.max(0, left)}px ${Math.max(0, top)}px`;
}

export function hideTooltip() {
    byId("tooltip").hidden = true;
}
