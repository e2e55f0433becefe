/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of functions. */
import {
    amountColumn,
    callsChangeLabel,
    callsColumn,
    callsDifference,
    elapsedColumn,
    functionLabel,
    shortName,
    timeChangeLabel,
} from "./cells.js";
import { Inputs, byId, element, explainAbsence } from "./dom.js";
import { Grid } from "./grid.js";
import { formatCount } from "./numbers.js";

/** @import { Change } from "./data.js" */
/** @import { Column } from "./grid.js" */
/** @import { Session } from "./session.js" */

export class FlatTable {
    #inputs = new Inputs();

    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        this.pane = byId("functions");
        /** @type {Grid<number>} */
        this.grid = new Grid(this.pane, "grid", {
            pick: (func) => session.select(func),
            visit: (func) => session.select(func, "replace"),
            decorate: (func, line) => (line.ariaSelected = String(func === this.subject)),
            decorateHeading: (column, heading) => this.#makeSortable(column, heading),
        });
        this.subject = session.subject;
        session.watch(() => this.#render());
    }

    #render() {
        const { measurement, matches, state } = this.session;
        const reordered = this.#inputs.changed(measurement, matches, state.sort);
        const reselected = this.subject !== this.session.subject;
        const isFirst = this.grid.columns.length === 0;
        this.subject = this.session.subject;
        if (reordered) this.#fill();
        const index = this.grid.rows.indexOf(this.subject);
        if (reselected || (isFirst && state.selected === this.subject)) {
            this.grid.moveTo(index, "centre");
        } else {
            this.grid.cursor = index;
            this.grid.paint();
        }
    }

    #fill() {
        const { profile, measurement, matches, comparing } = this.session;
        const present = [...profile.functions.keys()].filter((func) => {
            const { listed, change } = profile.functions[func];
            return (
                measurement.isPresent(func) ||
                (listed && measurement.complete) ||
                (change && comparing)
            );
        });
        const columns = this.#columns(present);
        const found = matches ? present.filter((func) => matches[func]) : present;
        const rows = this.#sorted(columns, found).slice(0, profile.options.top || found.length);
        this.grid.scroller.scrollTop = 0;
        this.grid.show(columns, rows);

        const of = rows.length < present.length ? `${formatCount(rows.length)} of ` : "";
        byId("function-count").textContent = of + formatCount(present.length);
        const absence = matches ? "No function matches the search." : "Nothing was recorded.";
        explainAbsence(this.pane, rows.length === 0 ? absence : "");
    }

    /**
     * @param {number[]} rows
     * @returns {Column<number>[]}
     */
    #columns(rows) {
        const { session } = this;
        const { measurement } = session;
        const { self, total, waiting, calls, nodeWaiting, hasStacks, elapsed, selfKernel } =
            measurement;
        /** @type {Column<number>} */
        const name = {
            key: "name",
            title: "Function",
            value: (func) => shortName(session.profile, func).toLowerCase(),
            cell: (func) => functionLabel(session, func),
        };
        /** @type {Column<number>} */
        const perCall = {
            key: "per-call",
            title: "Per call",
            characters: 8,
            value: (func) => (measurement.wholeCalls(func) > 0 ? total[func] / calls[func] : -1),
            cell: (func) => session.numbers.perCall(total[func], measurement.wholeCalls(func)),
        };
        /** @type {("total" | "median" | "p99")[]} */
        const timed = elapsed.size > 0 ? ["total", "median", "p99"] : [];
        const showWaiting = hasStacks && nodeWaiting[0] > 0 && session.state.time === "all";
        return [
            name,
            amountColumn(session, "self", "Self", (func) => self[func]),
            ...this.#timeChangeColumn("self"),
            amountColumn(session, "total", "Total", (func) => total[func]),
            ...this.#timeChangeColumn("total"),
            ...(showWaiting
                ? [
                      amountColumn(
                          session,
                          "waiting",
                          "Off CPU",
                          (/** @type {number} */ f) => waiting[f],
                      ),
                  ]
                : []),
            callsColumn(
                rows,
                (func) => calls[func],
                (func) => measurement.isPartial(func),
            ),
            ...this.#changeColumn("calls", callsDifference, callsChangeLabel),
            perCall,
            ...(selfKernel.some((amount) => amount > 0)
                ? [
                      amountColumn(
                          session,
                          "kernel",
                          "Kernel",
                          (/** @type {number} */ f) => selfKernel[f],
                      ),
                  ]
                : []),
            ...timed.map((measure) =>
                elapsedColumn(measure, (/** @type {number} */ func) => elapsed.get(func)),
            ),
        ];
    }

    /**
     * @param {"self" | "total"} measure
     * @returns {Column<number>[]}
     */
    #timeChangeColumn(measure) {
        return this.#changeColumn(
            measure,
            (change) => change[measure].after - change[measure].before,
            (change) => timeChangeLabel(this.session, change[measure]),
        );
    }

    /**
     * @param {string} measure
     * @param {(change: Change) => number} differenceOf
     * @param {(change: Change) => HTMLElement} labelOf
     * @returns {Column<number>[]} None outside a comparison.
     */
    #changeColumn(measure, differenceOf, labelOf) {
        if (!this.session.comparing) return [];
        const changes = this.session.profile.functions.map((func) => func.change);
        const sizes = changes.map((change) => (change ? Math.abs(differenceOf(change)) : 0));
        /** @type {Column<number>["cell"]} */
        const cell = (func) => (changes[func] ? labelOf(changes[func]) : "");
        const largest = changes[sizes.indexOf(sizes.reduce((a, b) => Math.max(a, b), 0))];
        const characters = Math.max(8, (largest ? labelOf(largest).innerText.length : 0) + 1);
        const key = `${measure}-change`;
        return [{ key, title: `Δ ${measure}`, characters, value: (func) => sizes[func], cell }];
    }

    /**
     * @param {Column<number>[]} columns
     * @param {number[]} rows
     * @returns {number[]} Names run upward and numbers downward, unless reversed.
     */
    #sorted(columns, rows) {
        const { state, measurement } = this.session;
        const { total } = measurement;
        const reversed = state.sort.startsWith("-");
        const key = state.sort.slice(reversed ? 1 : 0);
        const column = columns.find((candidate) => candidate.key === key) ?? columns[1];
        const sign = reversed === (column.key === "name") ? -1 : 1;
        this.order = { key: column.key, reversed, ascending: sign > 0 };
        return rows
            .map((func) => ({ func, value: column.value?.(func) ?? 0 }))
            .sort((a, b) => {
                if (a.value !== b.value) return a.value > b.value ? sign : -sign;
                /* Of the rows with no time, the program's own come before the libraries'. */
                const byCalls = measurement.wholeCalls(b.func) - measurement.wholeCalls(a.func);
                return total[b.func] - total[a.func] || byCalls;
            })
            .map(({ func }) => func);
    }

    /**
     * @param {Column<number>} column
     * @param {HTMLTableCellElement} heading
     */
    #makeSortable({ key, title }, heading) {
        const order = this.order?.key === key ? this.order : null;
        const button = element("button", "", title);
        button.addEventListener("click", () => {
            this.session.update({ sort: order && !order.reversed ? `-${key}` : key });
        });
        if (order) heading.ariaSort = order.ascending ? "ascending" : "descending";
        heading.replaceChildren(button);
    }
}
