/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The profile as gprof-report embeds it (see ../document.c), and how to load it. */

/** The index of nothing, and a count that is not known. */
export const NONE = -1;

/**
 * @typedef {object} TimeChange
 * @property {number} before
 * @property {number} after
 * @property {boolean} significant  Larger than sampling noise.
 */

/**
 * @typedef {object} Change
 * @property {"" | "new" | "vanished"} status
 * @property {TimeChange} self
 * @property {TimeChange} total
 * @property {{before: number, after: number}} calls  Those that both sides counted alike.
 */

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} [short]  The name to show, where it differs.
 * @property {string} [bare]  Without template arguments and parameters, where that differs.
 * @property {string} [linked]  The linker's name, demangled, where it is not the author's.
 * @property {string} [unit]  The file that tells it from a namesake.
 * @property {number} module
 * @property {number} source
 * @property {number} line
 * @property {boolean} counted  All its calls were counted, so zero is an answer.
 * @property {boolean} [partial]  Some of its callers were not counted.
 * @property {boolean} [recursive]  Its count includes the calls made inside a recursion.
 * @property {boolean} [listed]  It has a row even without time or calls.
 * @property {Change} [change]
 */

/**
 * @typedef {object} Source
 * @property {string} path
 * @property {Record<number, string>} lines  Those near the code that ran, by number.
 */

/**
 * The calling-context tree in depth-first order. A node's place is given as its rank among the
 * places seen so far under its parent's place; a rank not yet used takes the next of `fresh`.
 * @typedef {object} PackedNodes
 * @property {number[]} climb  Levels from the previous node up to this one's parent.
 * @property {number[]} rank
 * @property {number[]} fresh
 */

/** @typedef {{text: string, caution: boolean}} HeaderLine */

/**
 * Elapsed seconds, from time mode. The last four are of single calls.
 * @typedef {Record<"caller" | "callee" | "total" | "self" | "min" | "median" | "p99" | "max",
 *     number>} CallTime
 */

/**
 * What gprof-report found about the whole profile, or about a part (see ../scopes.c).
 * @typedef {object} Scope
 * @property {HeaderLine[]} header  How far to trust it.
 * @property {{costliest: number, direct: number, caller: number, path: number[]}} [answer]
 *     What the summary opens on, as model/overview/overview.h defines it. Of very many
 *     parts, only the costliest have one.
 * @property {CallTime[]} functionTimes
 * @property {CallTime[]} arcTimes
 */

/**
 * A process, a thread, the threads of one name, or a phase. `key` stands for it in a link.
 * @typedef {Scope & {key: string, label: string, amount: number, owners: number[]}} Part
 */

/**
 * Long tables are stored by column.
 * @typedef {object} Profile
 * @property {string} title
 * @property {Scope & {warnings: HeaderLine[]}} whole
 * @property {{title: string, count: number, parts: Part[]}[]} headings  Of the selector. Only the
 *     costliest parts are listed if `count` is very large.
 * @property {string} clock
 * @property {string} unit
 * @property {boolean} sampled  False if the only time is what no sample saw.
 * @property {{name: string, amount: number} | null} base  What --diff compares with.
 * @property {{byCalls: boolean, inverted: boolean, sources: boolean, top: number}} options
 * @property {{name: string, executable: boolean}[]} modules
 * @property {Source[]} sources
 * @property {Func[]} functions
 * @property {number} owners  How many there are. Each is one thread in one phase.
 * @property {{func: number[], source: number[], line: number[]}} places
 * @property {PackedNodes} nodes
 * @property {{step: number[], owner: number[], amount: number[], waiting: number[],
 *     kernel?: number[]}} samples  `step` is the distance from the previous sample's node.
 *     `kernel` is missing where the run could not tell that time apart.
 * @property {{place: number[], callee: number[], owner: number[], count: number[]}} calls
 * @property {[number, number][]} partialArcs  Callers and callees with only some calls counted.
 * @property {Estimate | null} estimate  Present when there are no stacks to measure from.
 */

/**
 * @typedef {object} Estimate
 * @property {number[]} totals  For each function.
 * @property {{caller: number, callee: number, total: number}[]} arcs
 */

/**
 * @param {string} base64
 * @returns {Promise<string>}
 */
function inflate(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).text();
}

/**
 * @param {HTMLElement} holder
 * @returns {Promise<Profile>}
 */
export async function loadProfile(holder) {
    const text = holder.textContent ?? "";
    return JSON.parse(holder.dataset.encoding === "deflate" ? await inflate(text) : text);
}
