/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the user has chosen, and its spelling in the URL's fragment. */
import { NONE } from "./data.js";

/** @import { Profile } from "./data.js" */
/** @import { TimeKind } from "./measurement.js" */

/**
 * @typedef {object} State
 * @property {number} selected  A function, or NONE.
 * @property {number} mapRoot  The function that the callee map shows, or NONE for all.
 * @property {number[]} zoom  The functions on the way to the flame graph's widest box.
 * @property {"flame" | "map" | "tree"} view
 * @property {"down" | "up"} direction
 * @property {"time" | "calls"} by
 * @property {string} search
 * @property {string} sort  A column's key, after a "-" for the reverse of its usual order.
 * @property {string} scope  A scope's key, or "" for everything.
 * @property {TimeKind} time
 * @property {"auto" | "light" | "dark"} theme
 */

const CHOICES = {
    view: ["flame", "map", "tree"],
    direction: ["down", "up"],
    by: ["time", "calls"],
    time: ["all", "running", "waiting"],
    theme: ["auto", "light", "dark"],
};

export class Fragment {
    /** @param {Profile} profile */
    constructor(profile) {
        const { byCalls, inverted } = profile.options;
        const hasStacks = profile.estimate === null && profile.sampled;
        /** @type {State} */
        this.defaults = {
            selected: NONE,
            mapRoot: NONE,
            zoom: [],
            view: hasStacks && !byCalls ? "flame" : "tree",
            direction: inverted ? "up" : "down",
            by: hasStacks && !byCalls ? "time" : "calls",
            search: "",
            sort: profile.base === null ? "self" : "self-change",
            scope: "",
            time: "all",
            theme: "auto",
        };

        /* Functions go by name, so that the selection outlives a new report to the same file. */
        /** @type {Map<string, number>} */
        this.functionByKey = new Map();
        this.keys = profile.functions.map(({ name, unit, module }, func) => {
            let key = name;
            if (this.functionByKey.has(key)) key += `@${unit ?? profile.modules[module]?.name}`;
            if (this.functionByKey.has(key)) key += `@${func}`;
            this.functionByKey.set(key, func);
            return key;
        });
    }

    /**
     * @param {State} state
     * @returns {string} With its "#".
     */
    encode(state) {
        const { selected, mapRoot, zoom, ...words } = state;
        const fields = new URLSearchParams();
        if (selected !== NONE) fields.set("function", this.keys[selected]);
        if (mapRoot !== selected) fields.set("map", this.keys[mapRoot] ?? "");
        if (zoom.length > 0) fields.set("zoom", zoom.join("."));
        for (const [name, value] of Object.entries(words)) {
            if (value !== Reflect.get(this.defaults, name)) fields.set(name, value);
        }
        return `#${fields}`;
    }

    /**
     * @param {string} hash  With its "#". Whatever makes no sense in it is ignored.
     * @returns {State}
     */
    decode(hash) {
        const fields = new URLSearchParams(hash.slice(1));
        const state = { ...this.defaults };
        const selectedKey = fields.get("function") ?? "";
        state.selected = this.functionByKey.get(selectedKey) ?? NONE;
        state.mapRoot = this.functionByKey.get(fields.get("map") ?? selectedKey) ?? NONE;
        state.zoom = fields.get("zoom")?.split(".").map(Number) ?? [];
        state.search = fields.get("search") ?? state.search;
        state.sort = fields.get("sort") ?? state.sort;
        state.scope = fields.get("scope") ?? state.scope;
        for (const [name, allowed] of Object.entries(CHOICES)) {
            const value = fields.get(name) ?? "";
            if (allowed.includes(value)) Reflect.set(state, name, value);
        }
        return state;
    }
}
