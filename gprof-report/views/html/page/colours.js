/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The colour of a box: its module's, or red and blue in a comparison. */
import { NONE } from "./data.js";

/** @import { Session } from "./session.js" */

/** In Oklch, where all hues look equally bright. Executables come first, and get the warm one. */
const MODULE_HUES = [65, 240, 150, 300, 105, 355, 195, 270, 128, 30];
const SLOWER_HUE = 25;
const FASTER_HUE = 255;
const MATCH_HUE = 328;
export const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

/**
 * @param {string} text
 * @returns {number} From -1 to 1, always the same for one text.
 */
function scatter(text) {
    let hash = 0;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
    return hash / 2 ** 31;
}

export class Palette {
    /** @param {Session} session */
    constructor(session) {
        const { modules, functions } = session.profile;
        this.session = session;
        /** For each function: varies the shade, so that neighbours in one module stand apart. */
        this.shades = functions.map((func) => scatter(func.name));

        const weights = modules.map(() => 0);
        functions.forEach(({ module }, func) => {
            if (module !== NONE) weights[module] += session.measurement.self[func];
        });
        /** Modules in the order of the legend. */
        this.order = [...modules.keys()].sort(
            (a, b) =>
                Number(modules[b].executable) - Number(modules[a].executable) ||
                weights[b] - weights[a],
        );
        this.hues = modules.map(() => 0);
        this.order.forEach((module, rank) => {
            this.hues[module] = MODULE_HUES[rank % MODULE_HUES.length];
        });
    }

    /** @returns {boolean} */
    get dark() {
        const { theme } = this.session.state;
        return theme === "auto" ? PREFERS_DARK.matches : theme === "dark";
    }

    /** @returns {string} For what has no module, has not changed or does not match. */
    get neutral() {
        return this.dark ? "#3a404a" : "#dfe2e7";
    }

    /**
     * @param {number} module
     * @param {number} shade  From -1 to 1.
     * @returns {string}
     */
    ofModule(module, shade = 0) {
        if (module === NONE) return this.neutral;
        const hue = this.hues[module] + 12 * shade;
        return this.dark
            ? `oklch(${48 + 3 * shade}% 0.1 ${hue})`
            : `oklch(${83 + 3 * shade}% 0.105 ${hue})`;
    }

    /**
     * @param {number} growth  From -1, all of it gone, to 1, all of it new.
     * @returns {string}
     */
    ofGrowth(growth) {
        const hue = growth > 0 ? SLOWER_HUE : FASTER_HUE;
        const strength = Math.sqrt(Math.abs(growth));
        return this.dark
            ? `oklch(${38 + 12 * strength}% ${0.04 + 0.13 * strength} ${hue})`
            : `oklch(${92 - 19 * strength}% ${0.03 + 0.12 * strength} ${hue})`;
    }

    /**
     * @param {number} func
     * @param {"self" | "total"} measure  The one whose change a comparison shows.
     * @returns {string}
     */
    ofFunction(func, measure) {
        const { matches, comparing, profile } = this.session;
        if (func === NONE) return this.neutral;
        if (matches) {
            if (!matches[func]) return this.neutral;
            return `oklch(${this.dark ? 50 : 80}% 0.17 ${MATCH_HUE})`;
        }
        if (!comparing) return this.ofModule(profile.functions[func].module, this.shades[func]);
        const change = this.session.changeOf(func)?.[measure];
        if (!change?.significant) return this.neutral;
        return this.ofGrowth(
            (change.after - change.before) / Math.max(change.after, change.before),
        );
    }
}
