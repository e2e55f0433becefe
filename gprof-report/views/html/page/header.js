/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The header: the first answer, and how far to trust what the panes show. */
import { shortName } from "./cells.js";
import { NONE } from "./data.js";
import { Inputs, byId, element } from "./dom.js";
import { formatCalls } from "./numbers.js";

/** @import { HeaderLine } from "./data.js" */
/** @import { Session } from "./session.js" */

/** A longer path loses its middle. */
const MOST_PATH_STEPS = 6;

/**
 * @param {HeaderLine} line
 * @returns {HTMLElement}
 */
function headerItem({ text, caution }) {
    return element("li", caution ? "caution" : "", text);
}

/**
 * @param {Session} session
 * @returns {HTMLElement[]} A sentence on what the selectors have chosen, if they narrow anything.
 */
function describeChoice({ part, timeKind, measurement, numbers }) {
    const kind = { all: "", running: "time on the CPU", waiting: "time off the CPU" }[timeKind];
    const chosen = [part?.label, kind].filter(Boolean).join(", ");
    if (chosen === "") return [];
    const amount = numbers.withUnit(measurement.amount);
    return [element("li", "choice", `Only ${chosen}: ${amount}. Shares are of that.`)];
}

/**
 * @param {Session} session
 * @param {number} func
 * @param {string} name
 * @returns {HTMLElement}
 */
function functionLink(session, func, name = shortName(session.profile, func)) {
    const link = element("button", "link", name);
    link.addEventListener("click", () => session.select(func));
    return link;
}

/**
 * @param {Session} session
 * @returns {HTMLElement[]}
 */
function describeCostliest(session) {
    const { measurement, numbers, profile } = session;
    const { costliest = NONE, direct = 0, caller = NONE } = session.answer ?? {};
    if (costliest === NONE) return [];
    const hasLibraryTime = numbers.amount(direct) !== numbers.amount(measurement.self[costliest]);
    const where = hasLibraryTime ? "itself and the library code that it calls" : "itself";
    const line = element("li", "", element("span", "faint", "Costliest own function: "));
    line.append(functionLink(session, costliest), `, ${numbers.describe(direct)} in ${where}`);
    if (measurement.calls[costliest] !== NONE) {
        const recursion = profile.functions[costliest].recursive ? " with recursion" : "";
        const calls = formatCalls(measurement.calls[costliest], measurement.isPartial(costliest));
        line.append(`, ${calls}${recursion}`);
    }
    if (caller !== NONE) line.append("; its heaviest caller is ", functionLink(session, caller));
    line.append(".");
    return [line];
}

/**
 * @param {Session} session
 * @returns {HTMLElement[]}
 */
function describePath(session) {
    const path = session.answer?.path ?? [];
    if (path.length < 2) return [];
    const skipped = path.length - MOST_PATH_STEPS;
    const steps = skipped > 1 ? [...path.slice(0, 2), NONE, ...path.slice(2 + skipped)] : path;
    const line = element("li", "", element("span", "faint", "Hottest path: "));
    steps.forEach((func, i) => {
        line.append(i > 0 ? " › " : "");
        line.append(
            func === NONE
                ? `(${skipped} more)`
                : functionLink(session, func, session.names.bare(func)),
        );
    });
    return [line];
}

/** @param {Session} session */
export function showHeader(session) {
    const { profile } = session;
    const inputs = new Inputs();
    document.title = `${profile.title} · arcprof`;
    byId("title").textContent = byId("title").title = profile.title;
    session.watch(() => {
        const { measurement, numbers, scope, state } = session;
        if (!inputs.changed(measurement, state.unknown)) return;
        byId("answer").replaceChildren(...describeCostliest(session), ...describePath(session));

        const lines = [...scope.header];
        if (profile.base !== null && session.comparing) {
            const { name, amount } = profile.base;
            const text = `The base, ${name}, had ${numbers.withUnit(amount)}.`;
            lines.push({ text, caution: false });
        }
        byId("trust").replaceChildren(...describeChoice(session), ...lines.map(headerItem));

        const warnings = [...profile.whole.warnings];
        if (state.unknown !== "") {
            const text = `The link names ${state.unknown}, which is not in this profile.`;
            warnings.unshift({ text, caution: true });
        }
        byId("warnings").replaceChildren(...warnings.map(headerItem));
    });
}
