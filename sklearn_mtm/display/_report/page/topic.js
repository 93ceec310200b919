// The views of one topic, with its words, groups and documents, and of one document.

const RANKINGS = {
  "Most used": "These are the words that this topic uses most. Some may be common in other topics too.",
  "Most distinctive": "These are the words that set this topic apart from the others.",
};
let ranking = 0; // kept from one topic to the next

function buildTopic(section, topic) {
  const place = report.topics.indexOf(topic);
  const step = (other, text) => other && make("a", { href: `#topic-${other.number}` }, text);
  section.replaceChildren(make("div",
    make("nav.steps", { "aria-label": "Other topics" },
      make("a", { href: "#overview" }, "All topics"),
      step(report.topics[place - 1], "← Previous"), step(report.topics[place + 1], "Next →")),
    make("h2", { tabindex: -1 }, make("span.number", topic.number), " ", make("bdi", topic.name)),
    make("p.help", `This topic holds ${percent(topic.size)} of all the text`,
      topic.nMain != null && `, and is the main topic of ${counted(topic.nMain, "document")}`, "."),
    make(topic.tag ? "p.notice" : "p.help", topic.verdict),
    wordsOf(topic),
    report.groupings.length > 0 && [
      make("h3", "Where it appears"),
      make("p.help", "A percentage says how much of a group's text is about this topic."),
      make("div.cards.wide", report.groupings.map((grouping) => groupCard(grouping, topic)))],
    documentsOf(topic),
    topic.similar.length > 0 && [
      make("h3", "Similar topics"),
      make("ul.links", topic.similar.map((number) => make("li", topicLink(topicsByNumber.get(number)))))]));
}

/** Return the languages' places, with the reader's first and those that hardly use the topic last. */
function languagesOf(topic) {
  return [...report.languages.keys()].sort((one, other) => topic.isIn[other] - topic.isIn[one]
    || (other === reading) - (one === reading));
}

function languageHeading(topic, place) {
  return report.languages.length > 1 && make("h4", make("bdi", report.languages[place].name),
    !topic.isIn[place] && [" ", make("span.tag", "Hardly uses this topic")]);
}

function wordsOf(topic) {
  const cards = make("div.cards.small");
  const help = make("p.help");
  function draw(chosen) {
    ranking = chosen;
    help.textContent = `${Object.values(RANKINGS)[ranking]} A bar shows how often the topic uses a word.`;
    cards.replaceChildren(...languagesOf(topic).map((place) => {
      const words = topic.words[ranking][place];
      const top = largest(words.map(([, weight]) => weight));
      return make("div.card", languageHeading(topic, place),
        report.languages.length > 1 && make("p.standing",
          make("small", topic.byLanguage[place] != null && `${percent(topic.byLanguage[place])} of its text`), partRemark(topic, place)),
        words.length
          ? make("ol.words", writtenIn(place, words.map(([word]) => word).join()), words.map(([word, weight]) =>
            make("li", { style: `--part: ${100 * weight / (top || 1)}%` }, make("bdi", word))))
          : make("p.help", "No words in this language."));
    }));
  }
  draw(ranking);
  return [
    make("div.controls", make("h3", "Words"), choice("Show", Object.keys(RANKINGS), ranking, draw)), help, cards,
  ];
}

function groupCard(given, topic) {
  const grouping = inPeriod(given);
  const isLong = Boolean(grouping.period) || grouping.labels.length > 8;
  const figures = groupBars(grouping, topic);
  return make("div.card", make("h4", "By ", make("bdi", grouping.name)),
    grouping.period && trendChart(grouping, topic),
    isLong ? make("details", make("summary", `Figures for each ${grouping.period ?? "value"}`), figures) : figures,
    make("small", groupingNote(grouping)));
}

function documentsOf(topic) {
  if (!report.documents.length) return null;
  const lists = languagesOf(topic).map((place) => {
    if (!topic.documents[place].length) return null;
    const list = make("div");
    const more = paged(list, topic.documents[place], ([index, share]) =>
      documentCard(report.documents[index], topic, share), 3);
    return make("div", languageHeading(topic, place), list, more);
  });
  const isMarked = topic.documents.flat().some(([index]) => report.documents[index].pieces.some(Array.isArray));
  return [
    make("h3", "Typical documents"),
    make("p.help", lists.some(Boolean)
      ? ["Of the documents whose main topic this is, these have most of it. Their largest topics are listed below them.",
        isMarked && " Highlighted words belong to this topic, and underlined words to the others."]
      : topic.nMain === 0 ? "This is the main topic of no document." : "This page includes no document of this topic."),
    make("div.cards.wide", lists),
  ];
}

function buildDocument(section, item) {
  const [[number, share]] = item.topics;
  section.append(make("h2", { tabindex: -1 }, item.details[0]),
    make("p.help", report.languages.length > 1 && ["It is in ", make("bdi", report.languages[item.language].name), ". "],
      "Highlighted words belong to its main topic, and underlined words to the others."),
    documentCard(item, topicsByNumber.get(number), share, "h3"));
}

function documentCard(item, topic, share, heading = report.languages.length > 1 ? "h5" : "h4") {
  const others = item.topics.filter(([number]) => number !== topic.number);
  const key = [[topic.number, share], ...others.slice(0, 3)];
  const marked = (text, number) => {
    const style = key.findIndex(([one]) => one === number);
    if (style < 0) return text;
    return make(`mark.style-${style}`, { title: `Topic ${number}: ${topicsByNumber.get(number).name}` }, text);
  };
  const text = item.pieces.map((piece) => (Array.isArray(piece) ? marked(...piece) : piece));
  return make("article.card",
    item.title && make(heading, writtenIn(item.language, item.title), item.title),
    make("p.details", item.details.map((detail) => make("bdi", detail))),
    text.length > 0 && make("p.text", writtenIn(item.language, textOf(item)), text),
    make("ul.key", key.map(([number, part], style) => make("li",
      make(`mark.style-${style}`, percent(part)), " ", topicLink(topicsByNumber.get(number))))));
}
