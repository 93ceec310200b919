// The language in which the reader sees the topics' names and words.

let reading = report.reading; // its place
report.topics.forEach((topic) => { topic.ownName = topic.name; });

/** Return the reader's language, or the topic's own if it has no words in the reader's. */
function shownIn(topic) {
  return topic.isIn[reading] && topic.words[0][reading].length ? reading : topic.language;
}

function readIn(language) {
  reading = language;
  for (const topic of report.topics) {
    topic.name = topic.isNamed || shownIn(topic) === topic.language
      ? topic.ownName : topic.words[1][reading].slice(0, 3).map(([word]) => word).join(", ");
  }
}

/** Return a language's English name, and its own if the browser knows that. */
function bothNames({ code, name }) {
  try {
    const [known] = Intl.DisplayNames.supportedLocalesOf(code);
    const own = known && new Intl.DisplayNames(code, { type: "language", fallback: "none" }).of(code);
    return own && own !== name ? `${name} · ${own}` : name;
  } catch {
    return name; // its code is not a language tag
  }
}

/** Start in the language that was picked before, or else the browser's, and add the picker. */
function offerLanguages(onChange) {
  const offered = [...report.languages.keys()].filter((place) => report.topics.some((topic) => topic.isIn[place]));
  if (offered.length < 2) return;
  const codeOf = (place) => report.languages[place].code;
  const base = (code) => code.toLowerCase().split(/[-_]/)[0];
  readIn([
    offered.find((place) => codeOf(place) === recall("language")),
    ...navigator.languages.map((code) => offered.find((place) => base(codeOf(place)) === base(code))),
  ].find((place) => place !== undefined) ?? reading);
  const picker = make("select", {
    onchange: () => {
      readIn(Number(picker.value));
      remember("language", codeOf(reading));
      onChange();
      picker.focus({ preventScroll: true });
    },
  }, offered.map((place) => make("option", { value: place, selected: place === reading }, bothNames(report.languages[place]))));
  document.querySelector("h1").after(make("label.reading", make("span", "Topics in"), picker));
}
