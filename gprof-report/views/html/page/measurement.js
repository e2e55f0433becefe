/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Time and calls for each node, function and arc, within the threads that the user has chosen. */
import { entryOf, groupBy, sumAt } from "./collections.js";
import { NONE } from "./data.js";
import { childrenOf, nodesOf, outermost } from "./stacks.js";

/** @import { CallTime, Part, Profile } from "./data.js" */
/** @import { Stacks } from "./stacks.js" */

/** @typedef {"all" | "running" | "waiting"} TimeKind */

/**
 * The other end of an arc.
 * @typedef {{func: number, calls: number, total: number}} Neighbour
 */

/**
 * @param {number} sum
 * @param {number} count
 * @returns {number} Their sum, which is unknown if either is.
 */
export function addCounts(sum, count) {
    return sum === NONE || count === NONE ? NONE : sum + count;
}

export class Measurement {
    /**
     * @param {Profile} profile
     * @param {Stacks} stacks
     * @param {Part | undefined} part  Nothing for the whole profile.
     * @param {TimeKind} kind
     */
    constructor(profile, stacks, part, kind) {
        const functionCount = profile.functions.length;
        this.profile = profile;
        this.stacks = stacks;
        /** @type {boolean[]} For each owner. */
        this.included = new Array(profile.owners).fill(part === undefined);
        for (const owner of part?.owners ?? []) this.included[owner] = true;
        /** The whole profile, which is what a comparison speaks of. */
        this.complete = kind === "all" && part === undefined;

        this.nodeSelf = new Float64Array(stacks.count);
        this.nodeSelfWaiting = new Float64Array(stacks.count);
        /** For each function, the part of its self time that the kernel spent for it. */
        this.selfKernel = new Float64Array(functionCount);
        this.addSamples(kind);
        this.nodeTotal = this.withDescendants(this.nodeSelf);
        this.nodeWaiting = this.withDescendants(this.nodeSelfWaiting);
        this.amount = this.nodeTotal[0];
        this.hasStacks = profile.estimate === null && profile.sampled && this.amount > 0;

        this.self = new Float64Array(functionCount);
        this.total = new Float64Array(functionCount);
        this.waiting = new Float64Array(functionCount);
        this.addNodes();
        if (profile.estimate) {
            this.total.set(profile.estimate.totals);
            this.waiting.fill(0);
        }

        /** @type {number[]} */
        this.calls = profile.functions.map((func) => (func.counted ? 0 : NONE));
        /** @type {Map<number, Map<number, number>>} By callee, then caller. */
        this.callsInto = new Map();
        /** @type {Map<number, Map<number, number>>} By caller, then callee. */
        this.callsFrom = new Map();
        this.addCalls();
        this.partialArcs = new Set(profile.partialArcs.map((ends) => ends.join(" ")));

        const { functionTimes, arcTimes } = part ?? profile.whole;
        /** @type {Map<number, CallTime>} By function; empty outside time mode. */
        this.elapsed = new Map(functionTimes.map((row) => [row.callee, row]));
        /** @type {Map<string, CallTime>} By caller and callee, with a space between. */
        this.elapsedOnArc = new Map(arcTimes.map((row) => [`${row.caller} ${row.callee}`, row]));
    }

    /**
     * @private
     * @param {TimeKind} kind
     */
    addSamples(kind) {
        const { step, owner, amount, waiting, kernel } = this.profile.samples;
        let node = 0;
        for (let i = 0; i < step.length; i++) {
            node += step[i];
            if (!this.included[owner[i]]) continue;
            if (kind === "waiting") this.nodeSelf[node] += waiting[i];
            else this.nodeSelf[node] += kind === "all" ? amount[i] : amount[i] - waiting[i];
            if (kind !== "running") this.nodeSelfWaiting[node] += waiting[i];
            if (kernel && kind !== "waiting") this.selfKernel[this.stacks.func[node]] += kernel[i];
        }
    }

    /**
     * @private
     * @param {Float64Array} own
     * @returns {Float64Array}
     */
    withDescendants(own) {
        const { count, parent } = this.stacks;
        const sums = own.slice();
        for (let node = count - 1; node > 0; node--) sums[parent[node]] += sums[node];
        return sums;
    }

    /** @private */
    addNodes() {
        const { count, func, end } = this.stacks;
        const coveredUntil = new Int32Array(this.self.length);
        for (let node = 1; node < count; node++) {
            const id = func[node];
            this.self[id] += this.nodeSelf[node];
            if (node < coveredUntil[id]) continue;
            coveredUntil[id] = end[node];
            this.total[id] += this.nodeTotal[node];
            this.waiting[id] += this.nodeWaiting[node];
        }
    }

    /** @private */
    addCalls() {
        const { place, callee, owner, count } = this.profile.calls;
        for (let i = 0; i < place.length; i++) {
            if (!this.included[owner[i]]) continue;
            const caller = place[i] === NONE ? NONE : this.profile.places.func[place[i]];
            const into = entryOf(this.callsInto, callee[i], () => new Map());
            const sum = addCounts(into.get(caller) ?? 0, count[i]);
            into.set(caller, sum);
            entryOf(this.callsFrom, caller, () => new Map()).set(callee[i], sum);
        }
        for (const [func, into] of this.callsInto) {
            const { counted, partial } = this.profile.functions[func];
            const sum = [...into.values()].reduce(addCounts);
            if (counted || (partial && sum > 0)) this.calls[func] = sum;
        }
    }

    /**
     * @param {number} func
     * @returns {boolean} Whether its count is only the least that it can be.
     */
    isPartial(func) {
        return this.profile.functions[func]?.partial === true;
    }

    /**
     * @param {number} caller
     * @param {number} callee
     * @returns {boolean} The same for an arc.
     */
    isArcPartial(caller, callee) {
        return this.partialArcs.has(`${caller} ${callee}`);
    }

    /**
     * @param {{func: number, parent: {func: number} | null}} branch
     * @param {boolean} inverted
     * @returns {boolean} The same for a row of a tree.
     */
    isBranchPartial({ func, parent }, inverted) {
        const above = parent?.func ?? NONE;
        if (!inverted) return this.isArcPartial(above, func);
        return above === NONE ? this.isPartial(func) : this.isArcPartial(func, above);
    }

    /**
     * @param {number} func
     * @returns {number} The count to divide its time by, which a partial one is not.
     */
    wholeCalls(func) {
        return this.isPartial(func) ? NONE : this.calls[func];
    }

    /**
     * @param {number} func
     * @returns {boolean} Whether it has time, calls or an arc.
     */
    isPresent(func) {
        return this.total[func] > 0 || this.callsInto.has(func) || this.callsFrom.has(func);
    }

    /**
     * @param {number} caller
     * @param {number} callee
     * @returns {number} For an arc that only samples saw, 0 if a hook would have counted it.
     */
    arcCalls(caller, callee) {
        const hooked = caller !== NONE && this.profile.functions[callee].counted;
        return this.callsInto.get(callee)?.get(caller) ?? (hooked ? 0 : NONE);
    }

    /**
     * @param {number[]} nodes  In order.
     * @returns {number} The amount of the samples that lie under any of them.
     */
    amountUnder(nodes) {
        return sumAt(this.nodeTotal, outermost(this.stacks, nodes));
    }

    /**
     * @param {boolean[]} wanted  For each function.
     * @returns {number} The amount of the samples that have a wanted function on their stack.
     */
    amountWith(wanted) {
        const { count, func, end } = this.stacks;
        let amount = 0;
        for (let node = 1; node < count;) {
            if (wanted[func[node]]) amount += this.nodeTotal[node];
            node = wanted[func[node]] ? end[node] : node + 1;
        }
        return amount;
    }

    /**
     * @param {number} func
     * @returns {Neighbour[]}
     */
    callers(func) {
        const { stacks } = this;
        const estimated = this.profile.estimate?.arcs.filter((arc) => arc.callee === func);
        const times = estimated
            ? new Map(estimated.map((arc) => [arc.caller, arc.total]))
            : this.amountsBy(nodesOf(stacks, func), (node) => stacks.func[stacks.parent[node]]);
        /* A stack's first frame need not be where the calls from an unknown caller went. */
        if (!estimated) times.delete(NONE);
        return joinNeighbours(times, this.callsInto.get(func), (other) =>
            this.arcCalls(other, func),
        );
    }

    /**
     * @param {number} func
     * @returns {Neighbour[]}
     */
    callees(func) {
        const { stacks } = this;
        const estimated = this.profile.estimate?.arcs.filter((arc) => arc.caller === func);
        const times = estimated
            ? new Map(estimated.map((arc) => [arc.callee, arc.total]))
            : this.amountsBy(childrenOf(stacks, nodesOf(stacks, func)), (n) => stacks.func[n]);
        return joinNeighbours(times, this.callsFrom.get(func), (other) =>
            this.arcCalls(func, other),
        );
    }

    /**
     * @private
     * @param {number[]} nodes  In order.
     * @param {(node: number) => number} keyOf
     * @returns {Map<number, number>}
     */
    amountsBy(nodes, keyOf) {
        const groups = [...groupBy(nodes, keyOf)];
        return new Map(groups.map(([key, group]) => [key, this.amountUnder(group)]));
    }
}

/**
 * @param {Map<number, number>} times
 * @param {Map<number, number> | undefined} counts
 * @param {(func: number) => number} callsOf
 * @returns {Neighbour[]} The costliest first.
 */
function joinNeighbours(times, counts, callsOf) {
    return [...new Set([...times.keys(), ...(counts?.keys() ?? [])])]
        .map((func) => ({ func, calls: callsOf(func), total: times.get(func) ?? 0 }))
        .filter(({ func, total }) => counts?.has(func) || total > 0)
        .sort((a, b) => b.total - a.total || b.calls - a.calls);
}
