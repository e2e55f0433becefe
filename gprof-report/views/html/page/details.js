/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The selected function's figures, callers and callees. */
import {
    amountColumn,
    callsColumn,
    elapsedColumn,
    factList,
    functionFacts,
    functionLabel,
    shortName,
    whereabouts,
} from "./cells.js";
import { NONE } from "./data.js";
import { Inputs, byId, explainAbsence } from "./dom.js";
import { Grid } from "./grid.js";

/** @import { Neighbour } from "./measurement.js" */
/** @import { Session } from "./session.js" */

/**
 * @param {Session} session
 * @param {"callers" | "callees"} side
 */
function showNeighbours(session, side) {
    const pane = byId(side);
    const inputs = new Inputs();
    /** @type {Grid<Neighbour>} */
    const grid = new Grid(pane, "grid", {
        pick: ({ func }) => func !== NONE && session.select(func),
    });
    session.watch(() => {
        const { measurement, subject, profile } = session;
        if (!inputs.changed(measurement, subject)) {
            grid.paint();
            return;
        }
        const rows = subject === NONE ? [] : measurement[side](subject);
        /** @type {(row: Neighbour) => string} */
        const arcOf = ({ func }) =>
            side === "callers" ? `${func} ${subject}` : `${subject} ${func}`;
        /** @type {("total" | "median")[]} */
        const timed = measurement.elapsed.size > 0 ? ["total", "median"] : [];
        grid.scroller.scrollTop = 0;
        grid.show(
            [
                {
                    key: "name",
                    title: pane.ariaLabel ?? "",
                    cell: ({ func }) => functionLabel(session, func),
                },
                amountColumn(
                    session,
                    "total",
                    profile.estimate ? "Estimated" : "Total",
                    (r) => r.total,
                ),
                callsColumn(
                    rows,
                    (row) => row.calls,
                    (row) => measurement.partialArcs.has(arcOf(row)),
                ),
                ...timed.map((measure) =>
                    elapsedColumn(measure, (/** @type {Neighbour} */ row) =>
                        measurement.elapsedOnArc.get(arcOf(row)),
                    ),
                ),
            ],
            rows,
        );
        explainAbsence(pane, rows.length === 0 ? "None seen." : "");
    });
}

/** @param {Session} session */
export function showDetails(session) {
    showNeighbours(session, "callers");
    showNeighbours(session, "callees");
    session.watch(() => {
        const { subject, profile } = session;
        const name = byId("subject-name");
        name.textContent = subject === NONE ? "No function" : shortName(profile, subject);
        name.title = profile.functions[subject]?.name ?? "";
        byId("subject-place").textContent = subject === NONE ? "" : whereabouts(profile, subject);
        const facts = subject === NONE ? [] : functionFacts(session, subject);
        byId("subject-facts").replaceChildren(factList(facts));
    });
}
