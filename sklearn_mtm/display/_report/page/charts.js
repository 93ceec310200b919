// Charts of a topic's share in groups of documents: periods, or the values of a column.

const isFew = (count) => count < report.few;

/** Return the shares of the groups that are large enough, or of all if none is. */
function steadyShares(grouping, topic) {
  const shares = grouping.shares[topic.number];
  const steady = shares.filter((_, group) => !isFew(grouping.counts[group]));
  return steady.length ? steady : shares.filter((_, group) => grouping.counts[group]);
}

function groupSize(count) {
  return counted(count, "document") + (count && isFew(count) ? " (few)" : "");
}

/** Return a column for each period. Those with few documents are hollow. */
function periodChart(grouping, values, top, format) {
  const { labels, counts } = grouping;
  const describe = (period) => format === percent
    ? `${labels[period]}: ${percent(values[period])} of the text of ${groupSize(counts[period])}`
    : `${labels[period]}: ${groupSize(counts[period])}`;
  const columns = values.map((value, period) => {
    if (!counts[period]) return null;
    const height = Math.max(1.5, 100 * Math.min(value / (top || 1), 1.1));
    return make(isFew(counts[period]) ? "rect.few" : "rect",
      { x: period + 0.12, y: 100 - height, width: 0.76, height },
      make("title", describe(period)));
  });
  const last = labels.length - 1;
  const peak = values.findIndex((value, period) => counts[period] && value === top);
  if (peak < 0) return make("p.help", "There are no documents to show.");
  return make("div.periods",
    make("span.top", `Peak: ${format(top)} (${labels[peak]})`),
    make("svg", {
      viewBox: `0 0 ${labels.length} 100`, preserveAspectRatio: "none", role: "img",
      "aria-label": `A chart whose peak is ${describe(peak)}`,
    }, columns),
    make("div.axis", make("span", labels[0]),
      last > 3 && last % 2 === 0 && make("span.middle", labels[last / 2]),
      last > 0 && make("span", labels[last])));
}

function trendChart(grouping, topic) {
  const top = largest(steadyShares(grouping, topic));
  return make("div", verdictLine(grouping.findings, topic),
    periodChart(grouping, grouping.shares[topic.number], top, percent));
}

/** Tell whether a topic has any difference or trend that is more than chance. */
const isFound = (findings, topic) => findings.found.includes(topic.number);

/** Return the verdict on a topic's trend, or on its slope by a number. */
function verdictLine(findings, topic) {
  if (!findings.lines) return null;
  const line = findings.lines[topic.number] || `No ${findings.kind === "dates" ? "trend" : "rise or fall"} beyond chance`;
  return make(isFound(findings, topic) ? "small.verdict.found" : "small.verdict", line);
}

const MARKS = { "+": "▲ higher", "-": "▼ lower", "?": "may be language" };

/** Return the verdict on a topic in a group, unless that is chance. */
function verdictMark(findings, topic, group) {
  const mark = findings.marks?.[topic.number][group];
  return MARKS[mark] && make(mark === "?" ? "small.verdict" : "small.verdict.found", MARKS[mark]);
}

/** Return a table with a bar for each group. */
function groupBars(grouping, topic) {
  const shares = grouping.shares[topic.number];
  const top = largest(shares);
  const line = !grouping.period && verdictLine(grouping.findings, topic);
  return make("table.bars", line && make("caption", line), make("tbody", grouping.labels.map((label, group) => {
    const count = grouping.counts[group];
    if (grouping.period && !count) return null;
    return make(isFew(count) ? "tr.few" : "tr",
      make("th", { scope: "row" }, make("bdi", label), make("small", groupSize(count))),
      make("td", bar(shares[group] / top)),
      make("td.figure", count ? percent(shares[group]) : "–",
        verdictMark(grouping.findings, topic, group)));
  })));
}

/** Return the sentences that say what a grouping leaves out or cannot show well. */
function groupingNote(grouping) {
  const few = grouping.counts.some((count) => count && isFew(count));
  return [
    few && (grouping.period
      ? `Hollow columns rest on fewer than ${report.few} documents, so they are rough, and tall ones are cut off.`
      : `Groups marked “few” have fewer than ${report.few} documents, so their shares are rough.`),
    grouping.period && grouping.counts.includes(0) && "A gap is a period with no documents.",
    grouping.note,
    grouping.findings.note,
  ].filter(Boolean).join(" ");
}

/** Return a table of topics by groups. `cellOf` gives a cell's share and remark. */
function shareTable(label, headings, topics, cellOf, remarkOn = () => null) {
  const cells = new Map(topics.map((topic) =>
    [topic, headings.map((_, group) => cellOf(topic, group))]));
  const top = largest([...cells.values()].flat().map((cell) => (cell.few ? 0 : cell.share)));
  const body = make("tbody");
  const more = paged(body, topics, (topic) => make("tr",
    make("th", { scope: "row" }, topicLink(topic), remarkOn(topic)),
    cells.get(topic).map(({ share, few, remark }) => make(few ? "td.few" : "td",
      { style: `--heat: ${few ? 0 : share / (top || 1)}` },
      share == null ? "–" : percent(share), remark))), 50);
  const head = make("tr", make("th", { scope: "col" }, "Topic"),
    headings.map(([name, size]) =>
      make("th", { scope: "col" }, make("bdi", name), make("small", size))));
  return [scroller(label, make("table.shares", make("thead", head), body)), more];
}
