// The first screen: the topics in the reader's language, and those that change most.

const LISTED_CHANGES = 4;

function buildOverview(section) {
  section.querySelectorAll(".topics > li").forEach((row, place) => {
    const topic = report.topics[place];
    const language = shownIn(topic);
    const words = topic.words[0][language].slice(0, 7).map(([word]) => word).join(", ");
    const typical = report.documents[topic.documents[language][0]?.[0]];
    const quoted = typical && textOf(typical);
    row.querySelector(".topic-link").replaceWith(topicLink(topic));
    row.querySelector(".gist").replaceChildren(make("p",
      language !== reading && make("small", "In ", make("bdi", report.languages[language].name), ": "),
      make("bdi", writtenIn(language, words), words)));
    if (quoted) row.querySelector(".gist").append(make("p.quote", writtenIn(language, quoted), quoted));
  });
  const groupings = [...report.groupings].sort((one, other) => Boolean(other.period) - Boolean(one.period));
  section.querySelector(".changes")?.append(...groupings.map(changesBy));
}

/** Return the runs of groups, as [first, last], in which a topic's finding could lie. */
function* runsOf({ period, counts, findings }, topic) {
  for (let first = 0; first < counts.length; first++) {
    if (!period && "+-".includes(findings.marks?.[topic.number][first])) yield [first, first];
    for (let last = first; period && counts[first] && last < counts.length; last++) {
      if (counts[last]) yield [first, last];
    }
  }
}

/** Return the run that differs most from the other documents, allowing for its size. */
function sharpestRun(grouping, topic) {
  const [counts, amounts] = [[0], [0]]; // running totals
  grouping.counts.forEach((count, group) => {
    counts.push(counts[group] + count);
    amounts.push(amounts[group] + count * (grouping.shares[topic.number][group] ?? 0));
  });
  let best = { contrast: 0 };
  for (const [first, last] of runsOf(grouping, topic)) {
    const [count, amount] = [counts, amounts].map((totals) => totals[last + 1] - totals[first]);
    const nOthers = counts.at(-1) - count;
    const [share, rest] = [amount / count, Math.max(amounts.at(-1) - amount, 0) / nOthers];
    // A run and the rest can differ equally, and then the higher one is told.
    const contrast = Math.abs(share - rest) * Math.sqrt(count * nOthers) * (share > rest ? 1.001 : 1);
    if (nOthers && contrast > best.contrast) best = { contrast, first, last, count, share, rest };
  }
  return best;
}

/** Return a topic's share in each period, with a run of them picked out. */
function sparkline(grouping, topic, { first, last, share }) {
  const shares = grouping.shares[topic.number];
  const top = Math.max(share, largest(shares.filter((_, period) => !isRough(grouping, period))));
  return make("svg.spark", { viewBox: `0 0 ${shares.length} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    shares.map((value, period) => {
      const height = Math.max(3, 100 * Math.min(value / top, 1));
      const isInRun = period >= first && period <= last;
      return grouping.counts[period] > 0 && (isInRun || !grouping.stubs?.includes(period)) && make(isInRun ? "rect.run" : "rect",
        { x: period + 0.1, y: 100 - height, width: 0.8, height });
    }));
}

function changeItem(grouping, topic, run) {
  const line = grouping.findings.lines?.[topic.number].replace(/^More than chance: /, "");
  const label = (group) => make("bdi", grouping.labels[group]);
  // The word describes the run and not the slope, which falls after an early peak.
  const verdict = run.count ? MARKS[run.share > run.rest ? "+" : "-"] : line;
  return make("li",
    make("div", topicLink(topic), " ", verdictTag(topic)),
    make("p", verdict && [make("b", verdict), run.count > 0 && ": "], run.count > 0 && [
      `${percent(run.share)} of the ${counted(run.count, "document")} `,
      run.first === run.last ? ["in ", label(run.first)] : ["from ", label(run.first), " to ", label(run.last)],
      `, against ${percent(run.rest)} of the rest`].flat()),
    grouping.period && run.count > 0 && sparkline(grouping, topic, run));
}

function changesBy(grouping) {
  const { kind, found } = grouping.findings;
  const changes = found.map((number) => topicsByNumber.get(number))
    .map((topic) => ({ topic, run: sharpestRun(grouping, topic) }))
    .sort((one, other) => other.topic.isReliable - one.topic.isReliable || other.run.contrast - one.run.contrast);
  const [verb, verbs] = grouping.period ? ["change", "changes"] : ["differ", "differs"];
  const total = counted(report.topics.length, "topic");
  const isSeveral = report.groupings.filter((one) => one.period).length > 1;
  return make("div",
    make("h3", grouping.period ? "What is changing" : "What differs",
      (isSeveral || !grouping.period) && [" by ", make("bdi", grouping.name)]),
    make("div.card",
      found.length > 0 && make("ul", changes.slice(0, LISTED_CHANGES).map(({ topic, run }) => changeItem(grouping, topic, run))),
      make("p.help", !kind ? "This could not be tested against chance. "
        : found.length ? `${found.length} of the ${total} ${found.length > 1 ? verb : verbs} by more than chance. `
          : `No topic ${verbs} by more than chance. `,
      make("a", { href: "#trends" }, "See all"))));
}
