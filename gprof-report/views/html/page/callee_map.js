/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The callee map: a function as a rectangle, with what it calls inside it. */
import { BoxCanvas, LABEL_HEIGHT } from "./box_canvas.js";
import { Branch, calleeTree } from "./branches.js";
import { shortName } from "./cells.js";
import { NONE } from "./data.js";
import { Inputs, byId, explainAbsence } from "./dom.js";
import { squarify } from "./squarify.js";

/** @import { Box, Rectangle } from "./box_canvas.js" */
/** @import { Session } from "./session.js" */

const MAP_BORDER = 3;
const SMALLEST_AREA = 24;
const DEEPEST_NESTING = 200;
/** A callee with this share of its caller fills it. */
const FILLING_SHARE = 0.9;

export class CalleeMap {
    #treeInputs = new Inputs();
    #root = new Branch(NONE, null);

    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        this.pane = byId("map");
        this.canvas = new BoxCanvas(session, this.pane, {
            layOut: (width) => this.#layOut(width),
            pick: ({ func }) => session.update({ selected: func }),
            enter: ({ func }) => session.select(func),
            isInverted: () => false,
        });
        session.watch(() => this.#render());
    }

    #render() {
        const { measurement, state, profile, numbers } = this.session;
        if (state.view !== "map") return;
        /* Without stacks every function is a root, so the whole tree is a map of self time. */
        const func = measurement.hasStacks ? state.mapRoot : NONE;
        if (this.#treeInputs.changed(measurement, func)) this.#root = calleeTree(measurement, func);

        const name = shortName(profile, func);
        const none = func === NONE ? "There are no samples" : `No sample fell under ${name}`;
        explainAbsence(this.pane, this.#root.total > 0 ? "" : `${none}, so there is no map.`);
        let caption = func === NONE ? "" : `Under ${name}: ${numbers.describe(this.#root.total)}`;
        if (profile.estimate) caption = `Self ${numbers.noun} only: callers' is estimated`;
        byId("caption").textContent = caption;
        this.canvas.draw();
    }

    /**
     * @param {number} width
     * @returns {Box[]}
     */
    #layOut(width) {
        if (this.#root.total === 0) return [];
        const height = this.canvas.scroller.clientHeight;
        const boxes = [this.#box(this.#root, { x: 0, y: 0, width, height })];
        for (const box of boxes) {
            if (box.branch.depth === DEEPEST_NESTING) break;
            const inside = interior(box);
            const area = inside.width * inside.height;
            if (inside.width < MAP_BORDER || inside.height < MAP_BORDER) continue;
            const { children, total } = box.branch;
            const shown = children.filter((child) => (area * child.total) / total >= SMALLEST_AREA);
            const shares = shown.map((child) => child.total / total);
            squarify(shares, inside).forEach((part, i) => boxes.push(this.#box(shown[i], part)));
        }
        return boxes;
    }

    /**
     * @param {Branch} branch
     * @param {Rectangle} rectangle
     * @returns {Box}
     */
    #box(branch, rectangle) {
        const { palette, profile, numbers } = this.session;
        const labelled = !isLink(branch) && (hasHeading(rectangle) || branch.children.length === 0);
        return {
            ...rectangle,
            branch,
            colour: palette.ofFunction(branch.func, "total"),
            label: labelled ? shortName(profile, branch.func) : "",
            detail: labelled ? numbers.share(branch.total) : "",
        };
    }
}

/**
 * @param {Rectangle} rectangle
 * @returns {boolean} Whether it has room for a label above its callees.
 */
function hasHeading({ width, height }) {
    return width > 2.5 * LABEL_HEIGHT && height > 2.5 * LABEL_HEIGHT;
}

/**
 * @param {Branch} branch
 * @returns {boolean} Whether it lies within a chain of calls that only pass their time on. Labels
 *     and frames for all of them would leave no room for where the time goes.
 */
function isLink({ parent, total, children }) {
    if (!parent || children.length === 0) return false;
    return total > FILLING_SHARE * parent.total && children[0].total > FILLING_SHARE * total;
}

/**
 * @param {Box} box
 * @returns {Rectangle} The room for its callees.
 */
function interior({ branch, x, y, width, height, label }) {
    const border = isLink(branch) ? 0 : MAP_BORDER;
    const top = label === "" ? border : LABEL_HEIGHT;
    return { x: x + border, y: y + top, width: width - 2 * border, height: height - top - border };
}
