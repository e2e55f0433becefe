/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The call tree made from counted arcs alone, which needs no samples. */
import { Branch } from "./branches.js";
import { NONE } from "./data.js";

/** @import { Measurement } from "./measurement.js" */

/** @typedef {Map<number, Map<number, number>>} Arcs  Counts, by one end and then the other. */

/**
 * Walks breadth first, and notes how each new function was reached.
 * @param {Arcs} arcs
 * @param {number[]} starts
 * @param {Map<number, number>} reachedFrom
 */
function reach(arcs, starts, reachedFrom) {
    const queue = [...starts];
    for (const func of starts) reachedFrom.set(func, NONE);
    for (const func of queue) {
        for (const next of arcs.get(func)?.keys() ?? []) {
            if (reachedFrom.has(next)) continue;
            reachedFrom.set(next, func);
            queue.push(next);
        }
    }
}

/**
 * The roots are the functions with an unknown caller or none, and one of each cycle left over.
 * @param {Measurement} measurement
 * @returns {Map<number, number>} For each function, its caller on a shortest way from a root.
 */
function shortestCallers({ callsFrom, callsInto }) {
    const callers = [...callsFrom.keys()].filter((func) => func !== NONE);
    const uncalled = callers.filter((func) => !callsInto.has(func));
    /** @type {Map<number, number>} */
    const reachedFrom = new Map();
    reach(callsFrom, [...(callsFrom.get(NONE)?.keys() ?? []), ...uncalled], reachedFrom);
    for (const func of callers) {
        if (!reachedFrom.has(func)) reach(callsFrom, [func], reachedFrom);
    }
    return reachedFrom;
}

/**
 * @param {Arcs} arcs
 * @param {Branch} parent
 * @param {[number, number][]} counts  For each child, its function and its calls.
 * @returns {Branch[]}
 */
function growCounted(arcs, parent, counts) {
    const ancestors = new Set(parent.lineage.map((branch) => branch.func));
    return counts
        .filter(([func]) => func !== NONE)
        .map(([func, calls]) => {
            const branch = new Branch(func, parent);
            branch.calls = calls;
            branch.recursive = ancestors.has(func);
            if (!branch.recursive) {
                branch.grow = () => growCounted(arcs, branch, [...(arcs.get(func) ?? [])]);
            }
            return branch;
        });
}

/**
 * @param {Measurement} measurement
 * @param {boolean} inverted
 * @returns {Branch}
 */
export function countedTree(measurement, inverted) {
    const root = new Branch(NONE, null);
    /** @type {[number, number][]} */
    const tops = inverted
        ? [...measurement.callsInto.keys()].map((func) => [func, measurement.calls[func]])
        : [...shortestCallers(measurement)]
              .filter(([, caller]) => caller === NONE)
              .map(([func]) => [func, measurement.arcCalls(NONE, func)]);
    root.grow = () =>
        growCounted(inverted ? measurement.callsInto : measurement.callsFrom, root, tops);
    return root;
}

/**
 * @param {Measurement} measurement
 * @param {number} func
 * @returns {number[]} The functions on a shortest way to it, outermost first.
 */
export function countedPathTo(measurement, func) {
    const callers = shortestCallers(measurement);
    const path = [];
    for (let at = func; at !== NONE; at = callers.get(at) ?? NONE) path.push(at);
    return path.reverse();
}
