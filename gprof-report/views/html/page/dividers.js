/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The gaps between the cards, which can be dragged or moved by key. */
import { byId } from "./dom.js";

const SMALLEST_PART = 0.1;
const KEY_STEP = 40;

/**
 * @param {string} id
 * @param {string} property  The CSS variable that gives the size of the card before the gap.
 * @param {"x" | "y"} axis
 */
function connectDivider(id, property, axis) {
    const divider = byId(id);
    const cards = byId("cards");

    /** @param {number} position  In the window. */
    const moveTo = (position) => {
        const bounds = cards.getBoundingClientRect();
        const share = (position - bounds[axis]) / (axis === "x" ? bounds.width : bounds.height);
        const percent = 100 * Math.max(SMALLEST_PART, Math.min(share, 1 - SMALLEST_PART));
        cards.style.setProperty(property, `${percent}%`);
        divider.ariaValueNow = percent.toFixed();
    };

    divider.addEventListener("pointerdown", (event) => {
        event.preventDefault();
        divider.setPointerCapture(event.pointerId);
    });
    divider.addEventListener("pointermove", (event) => {
        if (divider.hasPointerCapture(event.pointerId)) moveTo(event[axis]);
    });
    divider.addEventListener("keydown", ({ key }) => {
        if (!key.startsWith("Arrow")) return;
        const step = key === "ArrowLeft" || key === "ArrowUp" ? -KEY_STEP : KEY_STEP;
        moveTo(divider.getBoundingClientRect()[axis] + step);
    });
}

export function connectDividers() {
    connectDivider("divide-across", "--left", "x");
    connectDivider("divide-down", "--upper", "y");
}
