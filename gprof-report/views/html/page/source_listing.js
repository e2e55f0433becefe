/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The selected function's source, with the time of each line and the calls made on it. */
import { annotate } from "./annotation.js";
import { amountColumn, functionLabel } from "./cells.js";
import { NONE } from "./data.js";
import { Inputs, byId, element, explainAbsence } from "./dom.js";
import { Grid } from "./grid.js";
import { formatCalls } from "./numbers.js";

/** @import { LineCost } from "./annotation.js" */
/** @import { Source } from "./data.js" */
/** @import { Content } from "./dom.js" */
/** @import { Column } from "./grid.js" */
/** @import { Neighbour } from "./measurement.js" */
/** @import { Session } from "./session.js" */

/**
 * @typedef {object} ListingRow
 * @property {"file" | "gap" | "line" | "call"} kind
 * @property {string} text  For a call, the indentation of its line.
 * @property {string} [file]  The heading of the file that it belongs to.
 * @property {number} [line]
 * @property {LineCost} [cost]
 * @property {Neighbour} [call]
 */

const CONTEXT_LINES = 3;
/** ../excerpts.c keeps enough around each line to fill a gap of this size. */
const LONGEST_FILLED_GAP = 32;
/** A function with less of its time in itself is read for its calls. */
const LEAST_OWN_SHARE = 0.1;

/**
 * @param {Source} source
 * @param {number[]} known  Lines that must be shown, in order.
 * @returns {number[]} Those with their context, as far as the page holds it.
 */
function withContext(source, known) {
    /** @type {number[]} */
    const lines = [];
    let next = 1;
    known.forEach((line, i) => {
        const joinsNext = known[i + 1] - line <= LONGEST_FILLED_GAP;
        const last = joinsNext ? known[i + 1] - 1 : line + CONTEXT_LINES;
        for (next = Math.max(next, line - CONTEXT_LINES); next <= last; next++) {
            if (next === line || next in source.lines) lines.push(next);
        }
    });
    return lines;
}

/**
 * @param {Source} source
 * @param {Map<number, LineCost>} costs
 * @param {number} definition  The function's first line, or 0 if it lies in another file.
 * @returns {ListingRow[]}
 */
function listFile(source, costs, definition) {
    const known = [...new Set([definition, ...costs.keys()])].filter((line) => line > 0);
    if (known.length === 0) return [];
    const found = known.some((line) => line in source.lines);
    /* The name comes first, since a long path would push it out of sight. */
    const slash = source.path.lastIndexOf("/");
    const folder = slash > 0 ? ` in ${source.path.slice(0, slash)}` : "";
    const file = source.path.slice(slash + 1) + (found ? "" : " (could not be read)") + folder;
    /** @type {ListingRow[]} */
    const rows = [{ kind: "file", text: file }];
    const lines = withContext(
        source,
        known.sort((a, b) => a - b),
    );
    lines.forEach((line, i) => {
        const [text, cost] = [source.lines[line] ?? "", costs.get(line)];
        if (found && i > 0 && line > lines[i - 1] + 1) rows.push({ kind: "gap", text: "⋯" });
        rows.push({ kind: "line", text, line, cost });
        const indentation = text.slice(0, text.length - text.trimStart().length);
        const calls = [...(cost?.callees.values() ?? [])].sort((a, b) => b.total - a.total);
        for (const call of calls) rows.push({ kind: "call", text: indentation, call });
    });
    return rows.map((row) => ({ ...row, file }));
}

export class SourceListing {
    #inputs = new Inputs();
    /** @type {Map<ListingRow, number>} From 0 to 1, for the hottest line. */
    #heat = new Map();

    /** @param {Session} session */
    constructor(session) {
        this.session = session;
        this.pane = byId("source");
        /** @type {Grid<ListingRow>} */
        this.grid = new Grid(this.pane, "grid", {
            pick: ({ call }) => call && session.select(call.func),
            decorate: (row, line) => {
                line.classList.add(row.kind);
                line.style.setProperty("--heat", String(this.#heat.get(row) ?? 0));
            },
            prepare: ([top]) => {
                const heading = this.grid.head.lastElementChild;
                if (heading) heading.textContent = top?.file ?? "Source";
            },
        });
        session.watch(() => this.#render());
    }

    #render() {
        const { measurement, subject, profile } = this.session;
        if (!this.#inputs.changed(measurement, subject)) {
            this.grid.paint();
            return;
        }
        /* The heading names the first file. */
        const rows = subject === NONE ? [] : this.#list(subject).slice(1);
        const bySelf = measurement.self[subject] >= LEAST_OWN_SHARE * measurement.total[subject];
        const weights = rows.map(
            ({ cost }) => (bySelf ? cost?.self : cost?.total || cost?.self) ?? 0,
        );
        const most = weights.reduce((a, b) => Math.max(a, b), 0);
        this.#heat = new Map(rows.map((row, i) => [row, most > 0 ? weights[i] / most : 0]));
        this.grid.scroller.scrollTo(0, 0);
        this.grid.show(this.#columns(), rows);
        this.grid.moveTo(weights.indexOf(most), "centre");

        const absence = profile.options.sources
            ? "No source lines are known for this function. They come from compiling with -g."
            : "Sources were left out of this page (--no-source).";
        explainAbsence(this.pane, rows.length === 0 ? absence : "");
    }

    /**
     * @param {number} func
     * @returns {ListingRow[]} Its own file first, then those of code inlined into it.
     */
    #list(func) {
        const { functions, sources } = this.session.profile;
        const { source: home, line } = functions[func];
        const costs = annotate(this.session.measurement, func);
        return [...new Set([home, ...costs.keys()])]
            .filter((source) => source !== NONE)
            .flatMap((source) =>
                listFile(
                    sources[source],
                    costs.get(source) ?? new Map(),
                    source === home ? line : 0,
                ),
            );
    }

    /** @returns {Column<ListingRow>[]} */
    #columns() {
        return [
            amountColumn(this.session, "self", "Self", (row) => row.cost?.self ?? 0),
            { key: "line", title: "Line", characters: 4, cell: (row) => String(row.line ?? "") },
            { key: "text", title: "Source", cell: (row) => this.#text(row) },
        ];
    }

    /**
     * @param {ListingRow} row
     * @returns {Content}
     */
    #text({ text, call }) {
        if (!call) return text;
        const { numbers, measurement, subject } = this.session;
        const figures = [
            call.total > 0 ? numbers.describe(call.total) : "",
            formatCalls(call.calls, measurement.isArcPartial(subject, call.func)),
        ];
        const summary = element("span", "figures", figures.filter(Boolean).join(" · "));
        const note = element("span", "note", summary, functionLabel(this.session, call.func));
        return element("span", "", text, note);
    }
}
