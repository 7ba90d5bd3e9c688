// Finding nodes and papers, whatever the case, accents, punctuation or markup of what is typed or pasted.

const PUNCTUATION = /[^\p{L}\p{N}\s]/gu;
const UNACCENTED = { ø: "o", ł: "l", đ: "d", ß: "ss", æ: "ae", œ: "oe", ı: "i" }; // letters that Unicode does not take apart
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[øłđßæœı]/g, (letter) => UNACCENTED[letter]);

// A text loses its punctuation, and a query is split at it: so "Wi-Fi" is found by wifi, wi-fi and wi fi alike.
function search(model, query) {
  const typed = folded(query).trim();
  const words = typed.replace(/&#?\w+;|<\/?\w{1,3}>/g, " ").replace(PUNCTUATION, " ").match(/\S+/g);
  const matching = (items, name, ...others) => {
    const found = items.filter((item) => {
      item.text ??= folded(joined(item[name], ...others.map((key) => item[key])));
      item.letters ??= item.text.replace(PUNCTUATION, "");
      return words ? words.every((word) => item.letters.includes(word)) : item.text.includes(typed);
    });
    const bare = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
    const closeness = (own) => (own === typed) + (bare(own) === words?.join("")) + own.includes(typed);
    const scored = found.map((item) => [item, closeness(folded(item[name])) + item.text.includes(typed)]);
    return scored.sort(([a, x], [b, y]) => y - x || b.frequency - a.frequency).map(([item]) => item);
  };
  const nodes = matching(model.nodes, "name", "caption");
  return {
    nodes: model.areNodes ? nodes.filter((node) => !node.papers.length) : nodes,
    papers: matching(model.papers, "title", "authors", "doi", "year"),
  };
}
