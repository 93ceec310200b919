// Charts of a topic's share in groups of documents: periods, or the values of a column.

const TALLEST = 3; // times the peak, above which a rough column is cut off

const isFew = (count) => count < report.few;

/** Tell whether a group has few documents, or is a period that the dates only partly cover. */
const isRough = (grouping, group) => isFew(grouping.counts[group]) || Boolean(grouping.stubs?.includes(group));

/** Return the shares of the groups that are not rough, or of all if every one is. */
function steadyShares(grouping, topic) {
  const shares = grouping.shares[topic.number];
  const steady = shares.filter((_, group) => !isRough(grouping, group));
  return steady.length ? steady : shares.filter((_, group) => grouping.counts[group]);
}

function groupSize(count) {
  return counted(count, "document") + (count && isFew(count) ? " (few)" : "");
}

function sizeOf(grouping, group) {
  return groupSize(grouping.counts[group]) + (grouping.stubs?.includes(group) ? `, part of a ${grouping.period}` : "");
}

/** Return how many of some documents a share comes to. */
function shareCount(share, count) {
  const part = share * count;
  return `${part > 0 && part < 0.5 ? "<1" : `≈${Math.round(part).toLocaleString("en")}`} of ${count.toLocaleString("en")}`;
}

/** Return a column for each period, under a line that names the highest.
 *
 * A rough period is hollow, and its share is never the peak. If it is higher, that is said too.
 */
function periodChart(grouping, values, format) {
  const { labels, counts, period: unit } = grouping;
  const isShare = format === percent;
  const filled = [...labels.keys()].filter((period) => counts[period]);
  if (!filled.length) return make("p.help", "There are no documents to show.");
  const highestOf = (periods) => periods.reduce((best, one) => (values[one] > values[best] ? one : best), periods[0]);
  const highest = highestOf(filled);
  const steady = highestOf(filled.filter((period) => !isShare || !isRough(grouping, period)));
  const peak = values[steady] === values[highest] ? steady : highest;
  const figure = (period) => `${format(values[period])} (${labels[period]})`;
  const lines = peak === steady ? [`Peak: ${figure(peak)}`] : [
    steady != null && `Peak of the solid columns: ${figure(steady)}`,
    `${steady == null ? "Highest" : "Higher"}, but rough: ${figure(highest)}, from ${sizeOf(grouping, highest).replace(" (few)", "")}`,
  ].filter(Boolean);

  const top = Math.min(values[highest], TALLEST * values[steady] || Infinity) || 1;
  const columns = filled.map((period) => {
    const height = Math.max(1.5, 100 * Math.min(values[period] / top, 1));
    return make(`rect${isRough(grouping, period) ? ".few" : ""}${values[period] > top ? ".cut" : ""}`,
      { x: period + 0.12, y: 100 - height, width: 0.76, height },
      make("title", `${labels[period]}: `, isShare && `${percent(values[period])} of the text of `, sizeOf(grouping, period)));
  });
  const level = 100 - 100 * values[steady ?? highest] / top;
  const last = labels.length - 1;
  const axisLabel = (period) => labels[period].split(/(?=\d{4}-)/).map((part) => make("bdi", part));
  return make("div.periods",
    lines.map((line) => make("span.top", line)),
    make("svg", {
      viewBox: `0 0 ${labels.length} 100`, preserveAspectRatio: "none", role: "img",
      "aria-label": `A chart by ${unit}. ${lines.join(". ")}`,
    }, make("line", { x1: 0, x2: labels.length, y1: level, y2: level }), columns),
    make("div.axis", make("span", axisLabel(0)),
      last > 3 && last % 2 === 0 && make("span.middle", labels[last / 2]),
      last > 0 && make("span", axisLabel(last))));
}

function trendChart(grouping, topic) {
  return make("div", verdictLine(grouping.findings, topic),
    periodChart(grouping, grouping.shares[topic.number], percent));
}

/** Tell whether a topic has any difference or trend that is more than chance. */
const isFound = (findings, topic) => findings.found.includes(topic.number);

/** Return the verdict on a topic's trend, or on its slope by a number. */
function verdictLine(findings, topic) {
  if (!findings.lines) return null;
  const line = findings.lines[topic.number] || `No ${findings.kind === "dates" ? "gradual trend" : "rise or fall"} beyond chance`;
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
    return make(isRough(grouping, group) ? "tr.few" : "tr",
      make("th", { scope: "row" }, make("bdi", label), make("small", sizeOf(grouping, group))),
      make("td", bar(shares[group] / top)),
      make("td.figure", count ? percent(shares[group]) : "–",
        verdictMark(grouping.findings, topic, group)));
  })));
}

/** Return the sentences that say what a grouping leaves out or cannot show well. */
function groupingNote(grouping) {
  const few = grouping.counts.some((count) => count && isFew(count));
  const causes = [
    few && `rest on fewer than ${report.few} documents`,
    grouping.stubs?.length && `cover only part of a ${grouping.period}`,
  ].filter(Boolean).join(" or ");
  return [
    causes && (grouping.period
      ? `Hollow columns are rough: they ${causes}. Dashed ones are too tall to draw.`
      : `Groups marked “few” ${causes}, so their shares are rough.`),
    grouping.period && grouping.counts.includes(0) && "A gap is a period with no documents.",
    grouping.note,
    grouping.findings.note,
  ].filter(Boolean).join(" ");
}

/** Return a table of topics by groups. `cellOf` gives a cell's share, its documents and a remark. */
function shareTable(label, headings, topics, cellOf, remarkOn = () => null) {
  const cells = new Map(topics.map((topic) =>
    [topic, headings.map((_, group) => cellOf(topic, group))]));
  const top = largest([...cells.values()].flat().map((cell) => (cell.few ? 0 : cell.share)));
  const body = make("tbody");
  const more = paged(body, topics, (topic) => make("tr",
    make("th", { scope: "row" }, topicLink(topic), remarkOn(topic)),
    cells.get(topic).map(({ share, count, few, remark }) => make(few ? "td.few" : "td",
      { style: `--heat: ${few ? 0 : share / (top || 1)}` },
      share == null ? "–" : [percent(share), count > 0 && make("small.count", shareCount(share, count))], remark))), 50);
  const head = make("tr", make("th", { scope: "col" }, "Topic"),
    headings.map(([name, size]) =>
      make("th", { scope: "col" }, make("bdi", name), make("small", size))));
  const frame = scroller(label, make("table.shares", make("thead", head), body));
  return [sidewaysSign(frame, head), frame, more];
}

/** Return buttons that count a table's columns out of sight on each side, and bring them in. */
function sidewaysSign(frame, head) {
  const [corner, ...columns] = head.children;
  const box = (node) => node.getBoundingClientRect();
  const hiddenOn = () => [
    columns.filter((one) => box(one).left < box(corner).right - 4),
    columns.filter((one) => box(one).right > box(frame).right + 4),
  ];
  const [back, on] = [
    () => box(hiddenOn()[0].at(-1)).right - box(frame).right,
    () => box(hiddenOn()[1][0]).left - box(corner).right,
  ].map((distance) => make("button", { onclick: () => frame.scrollBy(distance(), 0) }));
  const sign = make("div.sideways", { hidden: "" }, back, on);
  function update() {
    const [before, after] = hiddenOn().map((some) => some.length);
    Object.assign(back, { textContent: `← ${counted(before, "column")}`, disabled: !before });
    Object.assign(on, { textContent: `${counted(after, "more column")} →`, disabled: !after });
    sign.hidden = !before && !after;
  }
  frame.addEventListener("scroll", update);
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  [frame, head].forEach((one) => observer.observe(one));
  return sign;
}
