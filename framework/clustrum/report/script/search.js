// Finding names and papers, whatever the case, accents, punctuation or markup of what is typed or pasted.

import { joined } from "./dom.js";

const PUNCTUATION = /[^\p{L}\p{N}\s]/gu;
/** Letters that Unicode does not take apart. @type {Record<string, string>} */
const UNACCENTED = { ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", œ: "oe", ı: "i" };
/** @type {WeakMap<object, {text: string, letters: string}>} */
const searched = new WeakMap();

/** @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[øłđßæœı]/g, (letter) => UNACCENTED[letter]);

/** @param {string} text */
const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Return the items that have every word of a query, the closest first and else in their order.
 * A text loses its punctuation, and a query is split at it: so "Wi-Fi" is found by wifi, wi-fi and wi fi alike.
 * @template {object} Item
 * @param {string} query
 * @param {Item[]} items
 * @param {(item: Item) => string[]} namesOf its name and any other spellings
 * @param {(item: Item) => unknown[]} [detailsOf]
 */
export function search(query, items, namesOf, detailsOf = () => []) {
  const typed = folded(query).trim();
  const words = typed
    .replace(/&#?\w+;|<\/?\w{1,3}>/g, " ")
    .replace(PUNCTUATION, " ")
    .match(/\S+/g);
  /** @param {Item} item */
  const textOf = (item) => {
    const known = searched.get(item);
    if (known) return known;
    const text = folded(joined(...namesOf(item), ...detailsOf(item)));
    const made = { text, letters: text.replace(PUNCTUATION, "") };
    searched.set(item, made);
    return made;
  };
  /** @param {string} name */
  const closeness = (name) =>
    +(name === typed) + +(bare(name) === words?.join("")) + +name.includes(typed) + +name.includes(`(${typed})`);
  return items
    .filter((item) =>
      words ? words.every((word) => textOf(item).letters.includes(word)) : textOf(item).text.includes(typed),
    )
    .map((item) => ({
      item,
      score: Math.max(...namesOf(item).map(folded).map(closeness)) + +textOf(item).text.includes(typed),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
