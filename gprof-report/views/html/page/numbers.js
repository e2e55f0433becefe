/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Numbers as the page prints them, the same in every locale. */
import { NONE } from "./data.js";

/** @type {[number, string][]} */
const TIME_SCALES = [
    [1, "s"],
    [1e-3, "ms"],
    [1e-6, "µs"],
    [1e-9, "ns"],
];
const THREE_DIGITS = new Intl.NumberFormat("en-US", {
    minimumSignificantDigits: 3,
    maximumSignificantDigits: 3,
});
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * @param {number} count
 * @returns {string} Marked if a double cannot hold it exactly.
 */
export function formatCount(count) {
    if (count === NONE) return "n/a";
    return (count > Number.MAX_SAFE_INTEGER ? "≈" : "") + WHOLE.format(count);
}

/**
 * @param {number} count
 * @param {boolean} partial
 * @returns {string} "1 call", "2 calls", "2+ calls", or blank.
 */
export function formatCalls(count, partial) {
    if (partial && count !== NONE) return `${formatCount(count)}+ calls`;
    return count === NONE ? "" : `${formatCount(count)} ${count === 1 ? "call" : "calls"}`;
}

/**
 * @param {number} seconds
 * @returns {string} Three digits, in a unit that suits them.
 */
export function formatDuration(seconds) {
    const [size, name] = TIME_SCALES.find(([s]) => seconds >= s * 0.9995) ?? TIME_SCALES[3];
    return `${THREE_DIGITS.format(seconds / size)} ${name}`;
}

/**
 * @param {number} difference
 * @param {(size: number) => string} format
 * @returns {string}
 */
export function formatSigned(difference, format) {
    if (difference === 0) return "";
    return (difference > 0 ? "+" : "−") + format(Math.abs(difference));
}

export class Numbers {
    /**
     * @param {string} unit
     * @param {number} whole  What shares are shares of. It also picks one scale for all amounts.
     */
    constructor(unit, whole) {
        this.whole = whole;
        this.isTime = unit === "seconds";
        /** What amounts are amounts of, for a sentence. */
        this.noun = this.isTime ? "time" : unit;

        const inMilliseconds = this.isTime && whole < 10;
        const decimals = this.isTime && (whole < 0.1 || !inMilliseconds) ? 2 : 0;
        this.scale = inMilliseconds ? 1000 : 1;
        this.symbol = this.isTime ? (inMilliseconds ? "ms" : "s") : unit;
        this.smallest = 10 ** -decimals;
        this.format = new Intl.NumberFormat("en-US", {
            minimumFractionDigits: decimals,
            maximumFractionDigits: decimals,
        });
    }

    /**
     * @param {number} value
     * @returns {string} For a column, whose heading names the unit.
     */
    amount(value) {
        const scaled = value * this.scale;
        const tiny = scaled > 0 && scaled < this.smallest / 2;
        return tiny ? `<${this.smallest}` : this.format.format(scaled);
    }

    /**
     * @param {number} value
     * @returns {string}
     */
    share(value) {
        return this.whole > 0 ? `${((100 * value) / this.whole).toFixed(1)}%` : "";
    }

    /**
     * @param {number} value
     * @returns {string}
     */
    withUnit(value) {
        return `${this.amount(value)} ${this.symbol}`;
    }

    /**
     * @param {number} value
     * @returns {string} Such as "380 ms (25.0%)".
     */
    describe(value) {
        const amount = this.withUnit(value);
        return this.whole > 0 ? `${amount} (${this.share(value)})` : amount;
    }

    /**
     * @param {number} total
     * @param {number} calls
     * @returns {string} Blank without calls, or without a sample. An event is not named.
     */
    perCall(total, calls) {
        if (calls <= 0 || total === 0) return "";
        const each = total / calls;
        if (!this.isTime) return (each < 100 ? THREE_DIGITS : WHOLE).format(each);
        return formatDuration(each);
    }
}
