/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The calling-context tree as flat arrays. Node 0 is the root, and stands for no function. The
 * order is depth first, so the nodes under `node` are those from node + 1 up to end[node]. */
import { NONE } from "./data.js";

/** @import { Profile } from "./data.js" */

/**
 * @typedef {object} Stacks
 * @property {number} count
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} place
 * @property {Int32Array} func
 */

/**
 * @param {Profile} profile
 * @returns {Stacks}
 */
export function unpackStacks(profile) {
    const { climb, rank, fresh } = profile.nodes;
    const count = climb.length + 1;
    const parent = new Int32Array(count).fill(NONE);
    const place = new Int32Array(count).fill(NONE);
    const func = new Int32Array(count).fill(NONE);
    const end = new Int32Array(count).fill(count);
    /** @type {number[][]} Indexed by the parent's place + 1. */
    const seenUnder = Array.from({ length: profile.places.func.length + 1 }, () => []);
    let nextFresh = 0;

    for (let node = 1; node < count; node++) {
        let above = node - 1;
        for (let level = climb[node - 1]; level > 0; level--) {
            end[above] = node;
            above = parent[above];
        }
        const seen = seenUnder[place[above] + 1];
        if (rank[node - 1] === seen.length) seen.push(fresh[nextFresh++]);
        parent[node] = above;
        place[node] = seen[rank[node - 1]];
        func[node] = profile.places.func[place[node]];
    }
    return { count, parent, end, place, func };
}

/**
 * @param {Stacks} stacks
 * @param {number} func
 * @returns {number[]} The function's nodes, in order.
 */
export function nodesOf(stacks, func) {
    const nodes = [];
    for (let node = 1; node < stacks.count; node++) {
        if (stacks.func[node] === func) nodes.push(node);
    }
    return nodes;
}

/**
 * Leaves out the nodes that lie under another one, so that recursion counts a sample once.
 * @param {Stacks} stacks
 * @param {number[]} nodes  In order.
 * @returns {number[]}
 */
export function outermost(stacks, nodes) {
    let coveredUntil = 0;
    return nodes.filter((node) => {
        if (node < coveredUntil) return false;
        coveredUntil = stacks.end[node];
        return true;
    });
}

/**
 * @param {Stacks} stacks
 * @param {number[]} nodes
 * @returns {number[]} Their children, in order.
 */
export function childrenOf(stacks, nodes) {
    const children = [];
    for (const node of nodes) {
        for (let child = node + 1; child < stacks.end[node]; child = stacks.end[child]) {
            children.push(child);
        }
    }
    return children.sort((a, b) => a - b);
}
