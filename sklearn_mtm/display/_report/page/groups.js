// The views that set all topics side by side: by a column of the table, and by language.

const PERIODS = ["day", "week", "month", "quarter", "year"];
const chosenPeriods = new Map(); // by grouping

/** Return one of the report's groupings, by the period that the reader chose for it. */
function inPeriod(grouping) {
  const other = grouping.others?.find((one) => one.period === chosenPeriods.get(grouping));
  if (!other?.parts) return { ...grouping, ...other };
  const summed = (valueOf) => other.parts.reduce((sums, period, part) => {
    sums[period] += grouping.counts[part] * valueOf(part);
    return sums;
  }, other.labels.map(() => 0));
  const counts = summed(() => 1);
  const shares = grouping.shares.map((own) =>
    summed((part) => own[part]).map((sum, period) => (counts[period] ? sum / counts[period] : null)));
  return { ...grouping, ...other, counts, shares };
}

function periodChoice(grouping, onChange) {
  if (!grouping.others?.length) return null;
  const periods = PERIODS.filter((period) => [grouping, ...grouping.others].some((one) => one.period === period));
  return choice("Period", periods, periods.indexOf(inPeriod(grouping).period), (place) => {
    chosenPeriods.set(grouping, periods[place]);
    onChange();
  });
}

function buildTrends(section) {
  const [periods, results] = [make("div"), make("div")];
  const names = report.groupings.map((one) => one.name);
  let column = 0;
  let byChange = false;

  function draw() {
    const grouping = inPeriod(report.groupings[column]);
    const topics = [...report.topics];
    if (byChange) {
      const spreads = new Map(topics.map((topic) => {
        const shares = steadyShares(grouping, topic);
        return [topic, Math.max(...shares) - Math.min(...shares)];
      }));
      const found = (topic) => isFound(grouping.findings, topic);
      topics.sort((one, other) => found(other) - found(one) || spreads.get(other) - spreads.get(one));
    }
    results.replaceChildren(verdictNotice(grouping.findings), ...(grouping.period ? overTime : byValue)(grouping, topics));
  }

  function showColumn(place) {
    column = place;
    const control = periodChoice(report.groupings[column], draw);
    periods.replaceChildren(control ?? "");
    periods.hidden = !control;
    draw();
  }

  section.append(make("div.controls",
    names.length > 1 && choice("Column", names, column, showColumn),
    periods,
    choice("Order", ["Largest first", "Biggest differences first"], 0, (place) => {
      byChange = place === 1;
      draw();
    })), results);
  showColumn(column);
}

const TESTED = { groups: "Differences", number: "Rises or falls", dates: "Changes over time" };

function verdictNotice({ kind, found }) {
  return make("p.card.findings", kind
    ? [`${TESTED[kind]} are more than chance in ${found.length || "none"} of the ${counted(report.topics.length, "topic")}. `,
      "The test allows for the number of topics, and does not show a cause."]
    : "These figures were not tested against chance. That takes from 2 to 200 groups, with enough documents in each.");
}

function overTime(grouping, topics) {
  const cards = make("ul.cards.small");
  const more = paged(cards, topics, (topic) =>
    make("li.card", topicLink(topic), trendChart(grouping, topic)), 24);
  return [
    make("div.card.volume",
      make("h3", `Documents per ${grouping.period}, by `, make("bdi", `“${grouping.name}”`)),
      periodChart(grouping, grouping.counts, (count) => count.toLocaleString("en"))),
    make("p.help", `Each chart below shows how much of a ${grouping.period}'s text is about a topic. Every chart has a scale of its own. `,
      groupingNote(grouping)),
    cards, more,
  ];
}

function byValue(grouping, topics) {
  const headings = grouping.labels.map((label, group) => [label, groupSize(grouping.counts[group])]);
  return [
    make("p.help", "The documents are grouped by ", make("bdi", `“${grouping.name}”`),
      ". Each percentage says how much of a group's text is about a topic, and below it is how many documents that comes to. ", groupingNote(grouping)),
    ...shareTable(`Topics by ${grouping.name}`, headings, topics, (topic, group) => ({
      share: grouping.shares[topic.number][group], count: grouping.counts[group], few: isFew(grouping.counts[group]),
      remark: verdictMark(grouping.findings, topic, group),
    }), (topic) => verdictLine(grouping.findings, topic)),
  ];
}

function partRemark(topic, language) {
  return topic.failsIn[language] ? make("small.low", "not reliable here") : null;
}

function buildLanguages(section) {
  const headings = report.languages.map((language) => [language.name, language.count ? counted(language.count, "document") : ""]);
  const findings = report.languageFindings;
  section.append(make("h3", "Topics in each language"), findings ? verdictNotice(findings) : "",
    make("p.help", "Each percentage says how much of a language's text is about a topic. ", findings?.note),
    ...shareTable("Topics by language", headings, report.topics, (topic, language) => ({
      share: topic.byLanguage[language], count: report.languages[language].count,
      remark: [findings && verdictMark(findings, topic, language), partRemark(topic, language)],
    })));
}
