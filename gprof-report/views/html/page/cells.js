/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How functions, amounts and changes look, wherever they appear. */
import { NONE } from "./data.js";
import { element } from "./dom.js";
import { formatCount, formatDuration, formatSigned } from "./numbers.js";

/** @import { CallTime, Change, Profile, TimeChange } from "./data.js" */
/** @import { Content } from "./dom.js" */
/** @import { Column } from "./grid.js" */
/** @import { Session } from "./session.js" */

const SHARE_CHARACTERS = "100.0%".length;

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {string}
 */
export function shortName(profile, func) {
    if (func === NONE) return "all";
    const { name, short = name, module } = profile.functions[func];
    /* The page has colours and tags for modules. */
    const suffix = ` [${profile.modules[module]?.name}]`;
    return short.endsWith(suffix) ? short.slice(0, -suffix.length) : short;
}

/**
 * @param {string} name
 * @returns {Record<"outer" | "owner" | "own" | "parameters", string>} Its pieces in order: the
 *     outer namespaces, the class, its own name, and the rest from its parameters on.
 */
export function splitName(name) {
    let [depth, ownerAt, ownAt, parametersAt] = [0, 0, 0, name.length];
    for (const { 0: token, index } of name.matchAll(/\boperator\b|::|[<>(){}]/g)) {
        if (token === "operator" && depth === 0) break;
        if (token === "::" && depth === 0) {
            [ownerAt, ownAt, parametersAt] = [ownAt, index + token.length, name.length];
        }
        /* After a space, a bracket holds what tells the function from its namesakes. */
        if (token === "(" && depth === 0 && index > ownAt) {
            parametersAt = name[index - 1] === " " ? name.length : index;
        }
        if ("<({".includes(token)) depth++;
        if (">)}".includes(token)) depth--;
    }
    return {
        outer: name.slice(0, ownerAt),
        owner: name.slice(ownerAt, ownAt),
        own: name.slice(ownAt, parametersAt),
        parameters: name.slice(parametersAt),
    };
}

/**
 * @param {Profile} profile
 * @param {number} func
 * @returns {string} Its module and, as far as they are known, its file and line.
 */
export function whereabouts(profile, func) {
    const { module, source, line, unit } = profile.functions[func];
    const file = profile.sources[source]?.path.split("/").pop();
    const place = file && line > 0 ? `${file}:${line}` : (file ?? unit);
    return [profile.modules[module]?.name, place].filter(Boolean).join(" · ");
}

/**
 * @param {string} colour
 * @returns {HTMLElement}
 */
export function swatch(colour) {
    const square = element("span", "swatch");
    square.style.background = colour;
    return square;
}

/**
 * @param {Session} session
 * @param {number} func
 * @returns {HTMLElement}
 */
export function functionLabel(session, func) {
    if (func === NONE) return element("span", "faint", "unknown caller");
    const { profile, palette } = session;
    const { name, module } = profile.functions[func];
    const label = element("span", "function", swatch(palette.ofModule(module)));
    const { outer, owner, own, parameters } = splitName(shortName(profile, func));
    const head = element("span", "head", element("span", "own", own));
    if (owner) head.prepend(element("span", "scope", element("bdi", "", outer + owner)));
    label.append(element("span", "name", head, element("span", "", parameters)));
    label.title = `${name}\n${whereabouts(profile, func)}`;
    const library = profile.modules[module]?.executable ? "" : profile.modules[module]?.name;
    for (const tag of [session.changeOf(func)?.status, library]) {
        if (tag) label.append(element("span", "tag", tag));
    }
    return label;
}

/**
 * A column that gives an amount and its share, over a bar.
 * @template Row
 * @param {Session} session
 * @param {string} key
 * @param {string} title
 * @param {(row: Row) => number} amountOf
 * @returns {Column<Row>}
 */
export function amountColumn(session, key, title, amountOf) {
    const { numbers } = session;
    /* A comparison has more columns, and needs the room for names. */
    const showShare = !session.comparing;
    return {
        key,
        title: `${title}, ${numbers.symbol}`,
        characters: Math.max(
            numbers.amount(numbers.whole).length + (showShare ? SHARE_CHARACTERS : 0),
            title.length + numbers.symbol.length + 2,
        ),
        value: amountOf,
        cell: (row) => {
            const amount = amountOf(row);
            if (amount === 0) return "";
            const cell = element("span", "bar", element("span", "amount", numbers.amount(amount)));
            if (showShare) cell.append(element("span", "share", numbers.share(amount)));
            cell.style.setProperty("--share", numbers.share(amount));
            return cell;
        },
    };
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number} callsOf
 * @param {(row: Row) => boolean} isPartial
 * @returns {Column<Row>}
 */
export function callsColumn(rows, callsOf, isPartial) {
    const most = rows.reduce((largest, row) => Math.max(largest, callsOf(row)), 0);
    return {
        key: "calls",
        title: "Calls",
        characters: Math.max(formatCount(most).length + Number(rows.some(isPartial)), 6),
        value: callsOf,
        cell: (row) => {
            if (callsOf(row) === NONE) return notCounted();
            return isPartial(row) ? partlyCounted(callsOf(row)) : formatCount(callsOf(row));
        },
    };
}

/**
 * @param {number} count
 * @returns {HTMLElement}
 */
function partlyCounted(count) {
    const label = element("span", "", `${formatCount(count)}+`);
    label.title = "At least this many, since some calls could not be counted";
    return label;
}

/** @returns {HTMLElement} A blank cell would be read as zero. */
function notCounted() {
    const label = element("span", "unknown", formatCount(NONE));
    label.title = "Not counted";
    return label;
}

/**
 * A column of time mode's.
 * @template Row
 * @param {"total" | "median" | "p99"} measure
 * @param {(row: Row) => CallTime | undefined} timeOf
 * @returns {Column<Row>}
 */
export function elapsedColumn(measure, timeOf) {
    return {
        key: `elapsed-${measure}`,
        title: { total: "Elapsed", median: "Median", p99: "p99" }[measure],
        characters: 8,
        value: (row) => timeOf(row)?.[measure] ?? -1,
        cell: (row) => {
            const time = timeOf(row);
            return time ? formatDuration(time[measure]) : "";
        },
    };
}

/**
 * @param {Session} session
 * @param {number} func
 * @returns {[string, string][]} What time mode measured of it, if anything.
 */
function elapsedFacts({ measurement }, func) {
    const time = measurement.elapsed.get(func);
    if (!time) return [];
    const { total, self, min, median, p99, max } = time;
    const facts = { Elapsed: total, "In itself": self, Min: min, Median: median, p99, Max: max };
    return Object.entries(facts).map(([name, seconds]) => [name, formatDuration(seconds)]);
}

/**
 * @param {Session} session
 * @param {TimeChange} change
 * @returns {HTMLElement} Red or blue, or faint if sampling noise would explain it.
 */
export function timeChangeLabel({ numbers }, { before, after, significant }) {
    const text = formatSigned(after - before, (size) => numbers.amount(size));
    const direction = after > before ? "slower" : "faster";
    const label = element("span", significant ? direction : "faint");
    label.append(significant || text === "" ? text : `~ ${text}`);
    label.title = `${numbers.withUnit(before)} before${significant ? "" : "; within sampling noise"}`;
    return label;
}

/**
 * @param {Change} change
 * @returns {number} 0 if either count is unknown.
 */
export function callsDifference({ calls: { before, after } }) {
    return before === NONE || after === NONE ? 0 : after - before;
}

/**
 * @param {Change} change
 * @returns {HTMLElement}
 */
export function callsChangeLabel(change) {
    if (change.calls.before === NONE || change.calls.after === NONE) return notCounted();
    const difference = callsDifference(change);
    const text = formatSigned(difference, formatCount);
    return element("span", difference > 0 ? "slower" : "faster", text);
}

/**
 * @param {Session} session
 * @param {number} func
 * @returns {[string, ...Content[]][]} A name and a value for each known fact, over all stacks.
 */
export function functionFacts(session, func) {
    const { measurement, numbers } = session;
    const [total, calls] = [measurement.total[func], measurement.calls[func]];
    const kernel = measurement.selfKernel[func];
    const change = session.changeOf(func);
    const recursion = session.profile.functions[func].recursive ? ", with recursion" : "";
    const perCall = numbers.perCall(total, measurement.wholeCalls(func));
    const remark = measurement.isPartial(func) ? "+, partly counted" : recursion;
    /** @type {(measure: "self" | "total") => Content} */
    const since = (measure) => (change ? timeChangeLabel(session, change[measure]) : "");
    /** @type {[string, ...Content[]][]} */
    const facts = [
        ["Total", numbers.describe(total), since("total")],
        ["Self", numbers.describe(measurement.self[func]), since("self")],
        ["In kernel", kernel > 0 ? numbers.describe(kernel) : ""],
        [
            "Off CPU",
            measurement.waiting[func] > 0 ? numbers.describe(measurement.waiting[func]) : "",
        ],
        [
            "Calls",
            calls === NONE ? "not counted" : formatCount(calls) + remark,
            change && calls !== NONE ? callsChangeLabel(change) : "",
        ],
        ["Per call", perCall && !numbers.isTime ? `${perCall} ${numbers.symbol}` : perCall],
        ...elapsedFacts(session, func),
    ];
    return facts.filter(([, value]) => value !== "");
}

/**
 * @param {[string, ...Content[]][]} facts
 * @returns {HTMLElement}
 */
export function factList(facts) {
    const pairs = facts.map(([name, ...value]) =>
        element("div", "", element("dt", "", name), element("dd", "", ...value)),
    );
    return element("dl", "facts", ...pairs);
}
