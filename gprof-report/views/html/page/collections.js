/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Grouping and summing. */

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => Value} create
 * @returns {Value} The key's value, which is created if it is missing.
 */
export function entryOf(map, key, create) {
    let value = map.get(key);
    if (value === undefined) {
        value = create();
        map.set(key, value);
    }
    return value;
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 * @returns {Map<Key, Item[]>}
 */
export function groupBy(items, keyOf) {
    /** @type {Map<Key, Item[]>} */
    const groups = new Map();
    for (const item of items) entryOf(groups, keyOf(item), () => []).push(item);
    return groups;
}

/**
 * @param {ArrayLike<number>} values
 * @param {number[]} indexes
 * @returns {number}
 */
export function sumAt(values, indexes) {
    return indexes.reduce((sum, index) => sum + values[index], 0);
}
