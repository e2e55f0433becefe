/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The trees that the flame graph, the callee map and the call tree show. A branch works out its
 * children when first asked, so the cost follows what is on the screen and not the profile. */
import { groupBy, sumAt } from "./collections.js";
import { NONE } from "./data.js";
import { childrenOf, nodesOf, outermost } from "./stacks.js";

/** @import { Measurement } from "./measurement.js" */

export class Branch {
    total = 0;
    self = 0;
    waiting = 0;
    /** Calls along the arc to the parent, over all stacks. */
    calls = NONE;
    /** It repeats an ancestor, and so is not followed further. */
    recursive = false;
    /** @type {() => Branch[]} */
    grow = () => [];
    /** @type {Branch[] | null} */
    #children = null;

    /**
     * @param {number} func  NONE for the root of everything.
     * @param {Branch | null} parent
     */
    constructor(func, parent) {
        this.func = func;
        this.parent = parent;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
    }

    /** @returns {Branch[]} The largest first. */
    get children() {
        this.#children ??= this.grow().sort((a, b) => b.total - a.total || b.calls - a.calls);
        return this.#children;
    }

    /** @returns {Branch[]} From the root down to this one. */
    get lineage() {
        const branches = [];
        for (let at = /** @type {Branch | null} */ (this); at; at = at.parent) branches.push(at);
        return branches.reverse();
    }

    /**
     * @param {number[]} path  Functions, outermost first.
     * @returns {Branch} As far along the path as the tree goes.
     */
    follow(path) {
        let at = /** @type {Branch} */ (this);
        for (const func of path) {
            const next = at.children.find((child) => child.func === func);
            if (!next) break;
            at = next;
        }
        return at;
    }
}

/**
 * @param {Measurement} measurement
 * @param {Branch} branch
 * @param {number[]} nodes  Those that the branch stands for.
 * @returns {Branch}
 */
function growDown(measurement, branch, nodes) {
    const { stacks, nodeTotal } = measurement;
    branch.total = sumAt(nodeTotal, nodes);
    branch.self = sumAt(measurement.nodeSelf, nodes);
    branch.waiting = sumAt(measurement.nodeWaiting, nodes);
    branch.grow = () => {
        const sampled = childrenOf(stacks, nodes).filter((node) => nodeTotal[node] > 0);
        return [...groupBy(sampled, (node) => stacks.func[node])].map(([func, group]) => {
            const child = growDown(measurement, new Branch(func, branch), group);
            child.calls = measurement.arcCalls(branch.func, func);
            return child;
        });
    };
    return branch;
}

/**
 * @param {Measurement} measurement
 * @param {number} func  The root: a function, merged over all its callers, or NONE.
 * @returns {Branch}
 */
export function calleeTree(measurement, func) {
    const { stacks } = measurement;
    const nodes = func === NONE ? [0] : outermost(stacks, nodesOf(stacks, func));
    return growDown(measurement, new Branch(func, null), nodes);
}

/**
 * @param {Measurement} measurement
 * @param {Branch} branch
 * @param {number[]} leaves  The nodes that hold the branch's samples.
 * @param {number[]} next  For each leaf, the node that a child would stand for.
 * @returns {Branch}
 */
function growUp(measurement, branch, leaves, next) {
    const { stacks } = measurement;
    branch.total = sumAt(measurement.nodeSelf, leaves);
    branch.self = branch.depth === 1 ? branch.total : 0;
    branch.waiting = sumAt(measurement.nodeSelfWaiting, leaves);
    branch.grow = () => {
        const groups = groupBy(next.keys(), (i) => stacks.func[next[i]]);
        groups.delete(NONE);
        return [...groups].map(([func, group]) => {
            const child = new Branch(func, branch);
            const isLeaf = branch.func === NONE;
            child.calls = isLeaf
                ? measurement.calls[func]
                : measurement.arcCalls(func, branch.func);
            const callers = group.map((i) => stacks.parent[next[i]]);
            const kept = group.map((i) => leaves[i]);
            return growUp(measurement, child, kept, callers);
        });
    };
    return branch;
}

/**
 * @param {Measurement} measurement
 * @returns {Branch} The functions that were running, then their callers.
 */
export function callerTree(measurement) {
    const leaves = [];
    for (let node = 1; node < measurement.stacks.count; node++) {
        if (measurement.nodeSelf[node] > 0) leaves.push(node);
    }
    return growUp(measurement, new Branch(NONE, null), leaves, leaves);
}

/**
 * @param {Measurement} measurement
 * @param {number} func
 * @returns {number[]} The functions on the way to its costliest node, outermost first.
 */
export function hottestPathTo(measurement, func) {
    const { stacks, nodeTotal } = measurement;
    const path = [];
    let node = nodesOf(stacks, func).reduce(
        (best, other) => (best === 0 || nodeTotal[other] > nodeTotal[best] ? other : best),
        0,
    );
    for (; node > 0; node = stacks.parent[node]) path.push(stacks.func[node]);
    return path.reverse();
}
