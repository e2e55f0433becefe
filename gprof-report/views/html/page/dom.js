/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Making elements. Strings only ever become text nodes, so the user's text stays text. */

/** @typedef {Node | string} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className = "", ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
    const found = document.getElementById(id);
    if (!found) throw new Error(`the page has no #${id}`);
    return found;
}

/**
 * Shows a pane's content or, in its place, a sentence that says why there is none.
 * @param {HTMLElement} pane
 * @param {string} sentence  Empty if there is content.
 */
export function explainAbsence(pane, sentence) {
    pane.querySelector(":scope > .absence")?.remove();
    if (sentence) pane.append(element("p", "absence", sentence));
}

/** Remembers some values, to tell when work that depends on them must be done again. */
export class Inputs {
    /** @type {unknown[]} */
    #last = [];

    /**
     * @param {unknown[]} values
     * @returns {boolean} Whether any differs from the last time.
     */
    changed(...values) {
        const differs = values.some((value, i) => value !== this.#last[i]);
        this.#last = values;
        return differs;
    }
}
