/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of a profile that the selector offers: processes, threads and phases. */
import { groupBy, sumAt } from "./collections.js";
import { NONE } from "./data.js";

/** @import { Profile } from "./data.js" */

/**
 * @typedef {object} Scope
 * @property {string} key  Stands for it in the URL.
 * @property {string} label
 * @property {number[]} owners
 * @property {number} amount
 */

/**
 * @param {Profile} profile
 * @param {number} index
 * @returns {string}
 */
function processLabel(profile, index) {
    const { name, pid, rank } = profile.processes[index];
    return rank === NONE ? `${name} (pid ${pid})` : `${name} (rank ${rank}, pid ${pid})`;
}

/**
 * @param {Profile} profile
 * @param {number} index
 * @returns {string}
 */
function threadLabel(profile, index) {
    const { name, tid, process } = profile.threads[index];
    const of = profile.processes.length > 1 ? ` of pid ${profile.processes[process].pid}` : "";
    return `${name} (thread ${tid}${of})`;
}

/**
 * @param {Profile} profile
 * @returns {Map<string, Scope[]>} By heading, the costliest first. No heading offers just one.
 */
export function findScopes(profile) {
    const { owners, samples, threads } = profile;
    const amounts = new Float64Array(owners.length);
    samples.owner.forEach((owner, i) => (amounts[owner] += samples.amount[i]));

    /**
     * @template {string | number} Key
     * @param {string} prefix
     * @param {(owner: Profile["owners"][0]) => Key | null} keyOf
     * @param {(key: Key, owners: number[]) => string} labelOf
     * @returns {Scope[]}
     */
    const split = (prefix, keyOf, labelOf) =>
        [...groupBy(owners.keys(), (owner) => keyOf(owners[owner]))]
            .flatMap(([key, members]) => {
                if (key === null || key === NONE) return [];
                const [label, amount] = [labelOf(key, members), sumAt(amounts, members)];
                return [{ key: `${prefix}-${key}`, label, owners: members, amount }];
            })
            .sort((a, b) => b.amount - a.amount);

    /** @type {(members: number[]) => number} */
    const threadCount = (members) => new Set(members.map((owner) => owners[owner].thread)).size;
    const processes = split(
        "process",
        (o) => o.process,
        (i) => processLabel(profile, i),
    );
    const single = split(
        "thread",
        (o) => o.thread,
        (i) => threadLabel(profile, i),
    );
    const pools = split(
        "name",
        (o) => threads[o.thread]?.name ?? null,
        (name, members) => `${name} (${threadCount(members)} threads)`,
    );

    /** @type {[string, Scope[]][]} */
    const headings = [
        [
            "Phases",
            split(
                "phase",
                (o) => o.phase,
                (name) => name,
            ),
        ],
        ["Processes", processes.length > 1 ? processes : []],
        ["Threads by name", pools.length > 1 ? pools.filter((s) => threadCount(s.owners) > 1) : []],
        ["Threads", single.length > 1 ? single : []],
    ];
    return new Map(headings.filter(([, scopes]) => scopes.length > 0));
}
