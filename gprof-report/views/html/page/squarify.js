/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Divides a rectangle into parts that are close to square: the squarified treemap of Bruls,
 * Huizing and van Wijk. */

/** @import { Rectangle } from "./box_canvas.js" */

/**
 * @param {number[]} areas  The largest first.
 * @param {number} start
 * @param {number} side  The length of the strip.
 * @returns {number[]} The areas from `start` on that make the squarest strip.
 */
function bestStrip(areas, start, side) {
    let [end, sum, best] = [start, 0, Infinity];
    for (; end < areas.length; end++) {
        sum += areas[end];
        const square = (sum / side) ** 2;
        const worst = Math.max(areas[start] / square, square / areas[end]);
        if (worst > best) break;
        best = worst;
    }
    return areas.slice(start, end);
}

/**
 * @param {number[]} shares  Of the rectangle, the largest first. What they leave stays empty.
 * @param {Rectangle} rectangle
 * @returns {Rectangle[]} One for each share.
 */
export function squarify(shares, { x, y, width, height }) {
    const areas = shares.map((share) => share * width * height);
    /** @type {Rectangle[]} */
    const parts = [];
    while (parts.length < areas.length) {
        const upright = width >= height;
        const side = upright ? height : width;
        const strip = bestStrip(areas, parts.length, side);
        const thickness = strip.reduce((sum, area) => sum + area) / side;
        let offset = 0;
        for (const area of strip) {
            const length = area / thickness;
            if (upright) parts.push({ x, y: y + offset, width: thickness, height: length });
            else parts.push({ x: x + offset, y, width: length, height: thickness });
            offset += length;
        }
        if (upright) [x, width] = [x + thickness, width - thickness];
        else [y, height] = [y + thickness, height - thickness];
    }
    return parts;
}
