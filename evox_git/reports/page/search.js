"use strict";
// Gene text is inserted only as text nodes, never as markup.
const PAGE_SIZE = 25;
const FIELD_LABELS = {
  avoid: "Avoid", fix: "Fix", error: "Error", context: "Context",
  signals: "Signals", pool: "Pool", id: "Id",
};
const getElement = (id) => document.getElementById(id);
const normalizeText = (text) => text.normalize("NFKC").toLowerCase();
const genes = JSON.parse(getElement("data").textContent);
const searchTextCache = new Map();
let visibleCount = PAGE_SIZE;

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function matchesWord(gene, word) {
  if (!searchTextCache.has(gene)) {
    const { id, created, hits, negations, ...text } = gene;
    searchTextCache.set(gene, normalizeText(Object.values(text).flat().join("\n")));
  }
  return searchTextCache.get(gene).includes(word) || (word.length >= 6 && gene.id.startsWith(word));
}

function renderGene(gene) {
  const formatCount = (count, noun) => (count ? `${count} ${noun}${count > 1 ? "s" : ""}` : "");
  const metadata = [
    gene.tool,
    gene.created.slice(0, 10),
    formatCount(gene.hits, "hit"),
    formatCount(gene.negations, "negation"),
  ];
  const note = createElement("span", "note", metadata.filter(Boolean).join(" · "));
  const title = createElement("span", "title", gene.summary, note);
  const details = Object.entries(FIELD_LABELS)
    .filter(([name]) => gene[name]?.length)
    .flatMap(([name, label]) => [
      createElement("dt", "", label),
      createElement("dd", name, [gene[name]].flat().join(", ")),
    ]);
  const badge = createElement("span", `state ${gene.state}`, gene.state);
  const summary = createElement("summary", "", title, badge);
  return createElement("details", "gene", summary, createElement("dl", "", ...details));
}

function renderList() {
  const words = normalizeText(getElement("search").value).split(/\s+/).filter(Boolean);
  const [state, order] = [getElement("state").value, getElement("order").value];
  const matches = genes
    .filter((gene) => !state || gene.state === state)
    .filter((gene) => words.every((word) => matchesWord(gene, word)))
    .sort((a, b) => (a[order] < b[order]) - (a[order] > b[order]));
  const rows = matches.slice(0, visibleCount).map(renderGene);
  if (rows.length === 1) rows[0].open = true;
  getElement("genes").replaceChildren(...rows);
  getElement("match-count").textContent =
    `${matches.length.toLocaleString("en")} of ${genes.length.toLocaleString("en")}`;
  getElement("no-matches").hidden = matches.length > 0;
  getElement("more").hidden = matches.length <= visibleCount;
}

for (const state of [...new Set(genes.map((gene) => gene.state))].sort()) {
  getElement("state").append(new Option(state));
}
for (const id of ["search", "state", "order"]) {
  getElement(id).addEventListener("input", () => {
    visibleCount = PAGE_SIZE;
    renderList();
  });
}
getElement("more").addEventListener("click", () => {
  visibleCount += 4 * PAGE_SIZE;
  renderList();
});
for (const link of document.querySelectorAll("[data-gene]")) {
  link.addEventListener("click", () => {
    getElement("search").value = link.dataset.gene.slice(0, 12);
    getElement("state").value = "";
    renderList();
  });
}
renderList();
