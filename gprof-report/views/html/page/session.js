/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds the one state that all panes share, with what follows from it, and tells them of changes. */
import { Palette } from "./colours.js";
import { NONE } from "./data.js";
import { Measurement } from "./measurement.js";
import { Numbers } from "./numbers.js";
import { findScopes } from "./scopes.js";
import { unpackStacks } from "./stacks.js";
import { Fragment } from "./state.js";

/** @import { Change, Profile } from "./data.js" */
/** @import { State } from "./state.js" */

export class Session {
    /** @type {(() => void)[]} */
    #listeners = [];

    /** @param {Profile} profile */
    constructor(profile) {
        this.profile = profile;
        this.stacks = unpackStacks(profile);
        /* An estimate exists only for the profile as a whole. */
        this.scopes = findScopes(profile.estimate ? { ...profile, owners: [] } : profile);
        this.fragment = new Fragment(profile);
        this.state = this.fragment.decode(location.hash);
        this.measurement = this.#measure();
        this.hottest = this.#findHottest();
        this.matches = this.#match();
        this.numbers = new Numbers(profile.unit, this.measurement.amount);
        this.palette = new Palette(this);
        addEventListener("popstate", () => this.#adopt(this.fragment.decode(location.hash)));
    }

    /** @param {() => void} listener  Called now, and after each change. */
    watch(listener) {
        this.#listeners.push(listener);
        listener();
    }

    /**
     * @param {Partial<State>} changes
     * @param {"push" | "replace"} step  Whether the browser's Back button undoes just this.
     */
    update(changes, step = "push") {
        this.#adopt({ ...this.state, ...changes });
        const hash = this.fragment.encode(this.state);
        if (hash === (location.hash || "#")) return;
        if (step === "push") history.pushState(null, "", hash);
        else history.replaceState(null, "", hash);
    }

    /**
     * @param {number} func
     * @param {"push" | "replace"} step
     */
    select(func, step = "push") {
        this.update({ selected: func, mapRoot: func }, step);
    }

    /** @returns {number} The selected function, else the likeliest to be of interest, or NONE. */
    get subject() {
        return this.state.selected !== NONE ? this.state.selected : this.hottest;
    }

    /** @returns {number} The function with most self time, among the user's own if any. */
    #findHottest() {
        const { functions } = this.profile;
        const { self, calls } = this.measurement;
        const present = [...functions.keys()].filter((func) => this.measurement.isPresent(func));
        const instrumented = present.filter((func) => functions[func].counted);
        const real = present.filter((func) => functions[func].module !== NONE);
        const candidates = instrumented.length > 0 ? instrumented : real;
        return candidates.reduce(
            (best, func) =>
                (self[func] - self[best] || calls[func] - calls[best]) > 0 ? func : best,
            candidates[0] ?? NONE,
        );
    }

    /** @returns {boolean} A comparison says nothing about a part of the profile. */
    get comparing() {
        return this.profile.base !== null && this.measurement.complete;
    }

    /**
     * @param {number} func
     * @returns {Change | undefined}
     */
    changeOf(func) {
        return this.comparing ? this.profile.functions[func]?.change : undefined;
    }

    /** @param {State} state */
    #adopt(state) {
        const before = this.state;
        this.state = state;
        if (state.scope !== before.scope || state.time !== before.time) {
            this.measurement = this.#measure();
            this.hottest = this.#findHottest();
            this.numbers = new Numbers(this.profile.unit, this.measurement.amount);
        }
        if (state.search !== before.search) this.matches = this.#match();
        for (const listener of this.#listeners) listener();
    }

    /** @returns {Measurement} */
    #measure() {
        const { profile, state } = this;
        const scope = [...this.scopes.values()].flat().find(({ key }) => key === state.scope);
        const included = profile.owners.map(() => scope === undefined);
        for (const owner of scope?.owners ?? []) included[owner] = true;
        const kind = profile.clock === "wall" && !profile.estimate ? state.time : "all";
        return new Measurement(profile, this.stacks, included, kind);
    }

    /** @returns {boolean[] | null} For each function, whether the search finds it. */
    #match() {
        const wanted = this.state.search.trim().toLowerCase();
        if (wanted === "") return null;
        const { functions, modules } = this.profile;
        /* The executable's name is often part of a function's, and would match every row. */
        const libraries = modules.map(
            (m) => !m.executable && m.name.toLowerCase().includes(wanted),
        );
        return functions.map((f) => libraries[f.module] || f.name.toLowerCase().includes(wanted));
    }
}
