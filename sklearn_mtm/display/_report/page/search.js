// Search over the topics' names and words, and over the documents in the page.

const QUOTES = "\"“”„«»「」";
const TERM = new RegExp(`[${QUOTES}][^${QUOTES}]*[${QUOTES}]?|[^\\s${QUOTES}]+`, "g");

/** Return a text to search in, or for. Its keys stand between spaces, as whole words match. */
function passage(text, language) {
  const keys = ` ${wordsIn(text, language).map((word) => word.key).join(" ")} `;
  return { text, language, keys, loose: withoutAccents(keys) };
}

/** Return a query's words and quoted phrases, each as every language would read it. */
function termsOf(query) {
  return (query.match(TERM) ?? [])
    .map((text) => ({ isLoose: false, readings: report.languages.map((_, language) => passage(text, language)) }))
    .filter((term) => term.readings.every((reading) => reading.keys.trim()));
}

function holds(one, term, isLoose = term.isLoose) {
  const wanted = term.readings[one.language];
  return isLoose ? one.loose.includes(wanted.loose.trim()) : one.keys.includes(wanted.keys);
}

/** Return a passage's text, with the words that match any term marked. */
function highlighted({ text, language }, terms) {
  const words = wordsIn(text, language);
  const hits = new Set();
  for (const term of terms) {
    const length = term.readings[language].keys.trim().split(" ").length;
    for (let first = 0; first + length <= words.length; first++) {
      const run = words.slice(first, first + length);
      const keys = ` ${run.map((word) => word.key).join(" ")} `;
      if (!holds({ language, keys, loose: withoutAccents(keys) }, term)) continue;
      for (let place = run[0].start; place < run.at(-1).end; place++) hits.add(place);
    }
  }
  const runs = [];
  text.split("").forEach((unit, place) => {
    if (runs.at(-1)?.isHit === hits.has(place)) runs.at(-1).text += unit;
    else runs.push({ isHit: hits.has(place), text: unit });
  });
  return runs.map((run) => (run.isHit ? make("mark.hit", run.text) : run.text));
}

/** Return the entries that hold every term: first those with whole words, and in their names. */
function matching(entries, terms) {
  const has = (entry, term, isLoose) => entry.passages.some((one) => holds(one, term, isLoose));
  const closeness = (entry) => terms.reduce((sum, term) =>
    sum + 2 * has(entry, term, false) + holds(entry.passages[0], term), 0);
  return entries.filter((entry) => terms.length && terms.every((term) => has(entry, term)))
    .map((entry) => [entry, closeness(entry)])
    .sort((one, other) => other[1] - one[1]).map(([entry]) => entry);
}

/** Return what is searched, of "topics" or "documents". An entry's first passage is its name. */
const entriesOf = remembering((kind) => report[kind].map((item) => ({
  item,
  passages: kind === "documents"
    ? [item.title, textOf(item)].map((text) => passage(text, item.language))
    : [passage(item.ownName, item.language), ...report.languages.flatMap((_, language) =>
      [...new Set(item.words.flatMap((lists) => lists[language].map(([word]) => word)))]
        .map((word) => passage(word, language)))],
})));

function buildSearch(section) {
  const box = make("input", {
    type: "search", dir: "auto", "aria-label": "Words to find", oninput: search,
    placeholder: "Words, or a \"phrase\", in any language",
  });
  const status = make("p", { role: "status" });
  const results = make("div");
  let wantsParts = false;

  function search() {
    const terms = termsOf(box.value);
    const [topics, documents] = ["topics", "documents"].map(entriesOf);
    for (const term of terms) {
      term.isLoose = wantsParts || ![...topics, ...documents].some((entry) => entry.passages.some((one) => holds(one, term)));
    }
    const [foundTopics, foundDocuments] = [matching(topics, terms), matching(documents, terms)];
    const among = documents.length
      ? `, and ${foundDocuments.length.toLocaleString("en")} of the ${counted(documents.length, "excerpt")} in this page` : "";
    const isWidened = !wantsParts && terms.some((term) => term.isLoose) && foundTopics.length + foundDocuments.length > 0;
    status.textContent = terms.length ? `Found ${counted(foundTopics.length, "topic")}${among}.` : "";
    if (isWidened) status.append(" There is no exact match, so these match in part, or with other accents.");
    results.replaceChildren(make("div",
      resultList("Topics", make("ul.cards.small"), foundTopics, (found) => topicResult(found, terms)),
      resultList("Documents", make("ul.cards.wide"), foundDocuments, (found) => documentResult(found, terms))));
  }

  section.append(make("div.controls", box, choice("Match", ["Whole words", "Parts too"], 0, (place) => {
    wantsParts = place === 1;
    search();
  })), status, results);
}

function resultList(heading, list, found, render) {
  return found.length > 0 && [make("h3", heading), list, paged(list, found, render, 12)];
}

function topicResult({ item: topic, passages }, terms) {
  const hits = new Map(passages.slice(1).filter((one) => terms.some((term) => holds(one, term))).map((one) => [one.text, one]));
  return make("li.card", topicLink(topic), " ", verdictTag(topic),
    make("p.details", [...hits.values()].slice(0, 8).map((one) => make("bdi", highlighted(one, terms)))));
}

function documentResult({ item, passages: [title, text] }, terms) {
  const href = `#document-${report.documents.indexOf(item)}`;
  return make("li.card.opens",
    item.title && make("h4", writtenIn(item.language, item.title), highlighted(title, terms)),
    make("p.details", make("a.whole", { href }, make("bdi", item.details[0])),
      item.details.slice(1).map((detail) => make("bdi", detail))),
    make("p.text", writtenIn(item.language, text.text), highlighted(text, terms)),
    make("ul.key", item.topics.map(([number, share]) =>
      make("li", make("span", percent(share)), " ", topicLink(topicsByNumber.get(number))))));
}
