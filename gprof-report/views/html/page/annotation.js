/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One function's time and calls, line by line. */
import { entryOf, groupBy, sumAt } from "./collections.js";
import { NONE } from "./data.js";
import { addCounts } from "./measurement.js";
import { childrenOf, nodesOf } from "./stacks.js";

/** @import { Measurement, Neighbour } from "./measurement.js" */

/**
 * @typedef {object} LineCost
 * @property {number} self
 * @property {number} total  With the calls made here; 0 where there are no stacks.
 * @property {Map<number, Neighbour>} callees
 */

/**
 * @param {Measurement} measurement
 * @param {number} func
 * @returns {Map<number, Map<number, LineCost>>} By source, then line.
 */
export function annotate(measurement, func) {
    const { stacks, profile, hasStacks } = measurement;
    const { places, calls } = profile;
    /** @type {Map<number, Map<number, LineCost>>} */
    const sources = new Map();

    /** @type {(place: number) => LineCost} */
    const costAt = (place) =>
        entryOf(
            entryOf(sources, places.source[place], () => new Map()),
            places.line[place],
            () => ({ self: 0, total: 0, callees: new Map() }),
        );

    for (let i = 0; i < calls.place.length; i++) {
        if (places.func[calls.place[i]] !== func || !measurement.included[calls.owner[i]]) continue;
        const callee = calls.callee[i];
        const { callees } = costAt(calls.place[i]);
        const call = entryOf(callees, callee, () => ({ func: callee, calls: 0, total: 0 }));
        call.calls = addCounts(call.calls, calls.count[i]);
    }

    const sampled = nodesOf(stacks, func).filter((node) => measurement.nodeTotal[node] > 0);
    for (const [place, nodes] of groupBy(sampled, (node) => stacks.place[node])) {
        const cost = costAt(place);
        cost.self = sumAt(measurement.nodeSelf, nodes);
        if (!hasStacks) continue;
        cost.total = measurement.amountUnder(nodes);
        for (const [callee, below] of groupBy(childrenOf(stacks, nodes), (n) => stacks.func[n])) {
            const total = measurement.amountUnder(below);
            if (total === 0) continue;
            entryOf(cost.callees, callee, () => ({ func: callee, calls: NONE, total })).total =
                total;
        }
    }
    return sources;
}
