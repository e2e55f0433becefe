/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The collapsible call tree: by time or by calls, top down or inverted. */
import { Branch, calleeTree, callerTree, hottestPathTo } from "./branches.js";
import { amountColumn, callsColumn, functionLabel } from "./cells.js";
import { countedPathTo, countedTree } from "./counted_tree.js";
import { NONE } from "./data.js";
import { Inputs, byId, element, explainAbsence } from "./dom.js";
import { whyNoStacks } from "./flame_graph.js";
import { Grid } from "./grid.js";

/** @import { Column } from "./grid.js" */
/** @import { Session } from "./session.js" */

const INDENT = 12;
/** Of the column of names. */
const MOST_INDENTED_SHARE = 0.45;
const ROWS_OPEN_AT_FIRST = 60;
const SHARE_OPEN_AT_FIRST = 0.1;

export class CallTree {
    #treeInputs = new Inputs();
    #selection = new Inputs();
    #root = new Branch(NONE, null);
    /** @type {Set<Branch>} */
    #open = new Set();
    /** The level that is not indented, and the pixels for each level below it. */
    #indentation = { from: 1, step: INDENT };

    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        this.pane = byId("tree");
        /** @type {Grid<Branch>} */
        this.grid = new Grid(this.pane, "treegrid", {
            pick: ({ func }) => session.select(func),
            visit: ({ func }) => session.select(func, "replace"),
            press: (branch, key) => this.#onKey(branch, key),
            prepare: (branches) => this.#fitIndentation(branches),
            decorate: (branch, line) => this.#decorate(branch, line),
        });
        session.watch(() => this.#render());
    }

    #render() {
        const { measurement, state } = this.session;
        if (state.view !== "tree") return;
        if (this.#treeInputs.changed(measurement, state.direction, state.by)) this.#plant();
        const reselected = this.#selection.changed(state.selected, this.#root);
        const atCursor = this.grid.rows[this.grid.cursor]?.func;
        if (reselected && state.selected !== NONE && state.selected !== atCursor) this.#reveal();
        this.grid.paint();
        byId("caption").textContent = "Calls are for all stacks";
    }

    #plant() {
        const { measurement, state } = this.session;
        const inverted = state.direction === "up";
        let absence;
        if (state.by === "calls") {
            this.#root = countedTree(measurement, inverted);
            absence = this.#root.children.length > 0 ? "" : "No calls were counted.";
        } else {
            this.#root = inverted ? callerTree(measurement) : calleeTree(measurement, NONE);
            absence = whyNoStacks(measurement, `tree by ${this.session.numbers.noun}`);
        }
        if (absence) this.#root = new Branch(NONE, null);
        explainAbsence(this.pane, absence);
        this.#open = new Set(inverted ? [] : this.#openAtFirst());
        this.grid.scroller.scrollTo(0, 0);
        this.#fill(null);
    }

    /** @returns {Branch[]} The large branches, until they would fill a few screens. */
    #openAtFirst() {
        const open = [];
        const queue = [...this.#root.children];
        for (const branch of queue) {
            if (queue.length > ROWS_OPEN_AT_FIRST) break;
            if (branch.total < SHARE_OPEN_AT_FIRST * this.#root.total) continue;
            open.push(branch);
            for (const child of branch.children) queue.push(child);
        }
        return open;
    }

    #reveal() {
        const { measurement, state } = this.session;
        const pathTo = state.by === "calls" ? countedPathTo : hottestPathTo;
        const path =
            state.direction === "up" ? [state.selected] : pathTo(measurement, state.selected);
        const branch = this.#root.follow(path);
        if (branch.func !== state.selected) return;
        for (const ancestor of branch.lineage.slice(0, -1)) this.#open.add(ancestor);
        this.#fill(branch);
    }

    /**
     * However deep the tree is, names and figures stay in sight: the levels above the rows in sight
     * give up their indentation first, and then the steps shrink.
     * @param {Branch[]} branches  Those in sight.
     */
    #fitIndentation(branches) {
        const heading = this.grid.head.lastElementChild;
        if (!heading || branches.length === 0) return;
        const depths = branches.map(({ depth }) => depth);
        const [least, most] = [Math.min(...depths), Math.max(...depths)];
        const room = MOST_INDENTED_SHARE * heading.clientWidth;
        const from = Math.max(1, Math.min(least, most - Math.floor(room / INDENT)));
        this.#indentation = { from, step: Math.min(INDENT, room / Math.max(most - from, 1)) };
        heading.textContent = from > 1 ? `Function, from level ${from}` : "Function";
    }

    /** @param {Branch | null} current  Where the cursor goes. */
    #fill(current) {
        const rows = [];
        const pending = this.#root.children.toReversed();
        for (let branch = pending.pop(); branch; branch = pending.pop()) {
            rows.push(branch);
            if (!this.#open.has(branch)) continue;
            for (const child of branch.children.toReversed()) pending.push(child);
        }
        this.grid.show(this.#columns(rows), rows);
        this.grid.moveTo(current ? rows.indexOf(current) : -1, "centre");
    }

    /**
     * @param {Branch[]} rows
     * @returns {Column<Branch>[]}
     */
    #columns(rows) {
        const { session } = this;
        /** @type {Column<Branch>[]} */
        const columns = [];
        if (session.state.by === "time") {
            columns.push(amountColumn(session, "total", "Total", (branch) => branch.total));
            columns.push(amountColumn(session, "self", "Self", (branch) => branch.self));
            if (this.#root.waiting > 0 && session.state.time === "all") {
                columns.push(amountColumn(session, "waiting", "Off CPU", (b) => b.waiting));
            }
        }
        columns.push(
            callsColumn(
                rows,
                (branch) => branch.calls,
                (branch) =>
                    session.measurement.isBranchPartial(branch, session.state.direction === "up"),
            ),
        );
        columns.push({ key: "name", title: "Function", cell: (branch) => this.#label(branch) });
        return columns;
    }

    /**
     * @param {Branch} branch
     * @returns {HTMLElement}
     */
    #label(branch) {
        const twisty = element("span", "twisty");
        const { from, step } = this.#indentation;
        twisty.style.marginLeft = `${Math.max(branch.depth - from, 0) * step}px`;
        twisty.addEventListener("click", (event) => {
            event.stopPropagation();
            this.#toggle(branch);
        });
        const label = functionLabel(this.session, branch.func);
        label.prepend(twisty);
        if (branch.recursive) label.append(element("span", "tag", "recursive"));
        return label;
    }

    /**
     * @param {Branch} branch
     * @param {HTMLTableRowElement} line
     */
    #decorate(branch, line) {
        const { state, matches } = this.session;
        line.ariaLevel = String(branch.depth);
        line.ariaSelected = String(branch.func === state.selected);
        if (branch.children.length > 0) line.ariaExpanded = String(this.#open.has(branch));
        line.classList.toggle("match", matches?.[branch.func] ?? false);
        const change = this.session.changeOf(branch.func)?.total;
        if (change?.significant)
            line.classList.add(change.after > change.before ? "slower" : "faster");
    }

    /** @param {Branch} branch */
    #toggle(branch) {
        if (!this.#open.delete(branch)) this.#open.add(branch);
        this.#fill(branch);
    }

    /**
     * @param {Branch} branch
     * @param {string} key
     * @returns {boolean}
     */
    #onKey(branch, key) {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return false;
        const opening = key === "ArrowRight";
        if (branch.children.length > 0 && this.#open.has(branch) !== opening) {
            this.#toggle(branch);
            return true;
        }
        const next = opening ? branch.children[0] : branch.parent;
        if (next && next !== this.#root) {
            this.grid.moveTo(this.grid.rows.indexOf(next), "nearest");
            this.session.select(next.func, "replace");
        }
        return true;
    }
}
