// The map. Each topic has a cell of a grid to itself, so that nothing can overlap.

const LONGEST_LINK = 3; // cells; longer lines would only hide the map
const CLEARANCE = 0.7; // cells between a line and any topic that it does not join
const LANDMARK = [160, 75]; // the room, in pixels, that a name gets on the whole map
const narrow = matchMedia("(max-width: 40rem)");

function buildMap(section) {
  const { columns, rows, places, links } = report.map;
  const top = largest(report.topics.map((topic) => topic.size));
  const placed = report.topics.filter((topic) => places[topic.number]);
  const clearLinks = links.filter(([from, to]) => isClear(places[from], places[to], Object.values(places)));
  const readout = make("p.readout", { "aria-hidden": "true" });
  const frame = make("div.map-frame");
  const isLarge = columns > 11;
  const finder = make("input", { type: "text", autocomplete: "off", oninput: draw });
  const tally = make("small", { "aria-live": "polite" });
  let showsNames = !isLarge;

  function draw() {
    const query = finder.value.trim();
    const found = query ? topicsMatching(query, placed) : [];
    // A narrow screen gets the map on its side.
    const turned = (pair) => (narrow.matches ? [pair[1], pair[0]] : pair);
    const [width, height] = turned([columns, rows]);
    const cell = (number) => turned(places[number]);
    const centre = (number) => [cell(number)[0] + 0.5, cell(number)[1] + (showsNames ? 0.27 : 0.5)];
    const lines = clearLinks.map(([from, to]) => {
      const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
      return make("line", { x1, y1, x2, y2 });
    });
    const named = showsNames ? [] : landmarks(query ? found : placed, cell, width, Boolean(query));
    const point = (topic) => () => readout.replaceChildren(topicLink(topic).firstChild, " ",
      make("bdi", topic.name), ` · ${percent(topic.size)}`);
    const spots = placed.map((topic) => {
      const [x, y] = cell(topic.number);
      const label = `Topic ${topic.number}, ${percent(topic.size)}: ${topic.name}`;
      const spot = make("a.spot", {
        href: `#topic-${topic.number}`, title: label, "aria-label": label,
        style: `grid-area: ${y + 1} / ${x + 1}; --size: ${Math.sqrt(topic.size / top)};`
          + `--hue: ${215 + 137.5 * places[topic.number][2]}`,
        onfocus: point(topic), onpointerenter: point(topic),
        onkeydown: (event) => moveFocus(event, [x, y], spots, placed.map((one) => cell(one.number))),
      }, make("span.disc"), make("bdi", topic.name));
      spot.classList.toggle("ringed", named.some((one) => one.topic === topic));
      spot.classList.toggle("match", found.includes(topic));
      spot.classList.toggle("best", topic === found[0]);
      return spot;
    });
    // The spots already serve the keyboard and screen readers.
    const labels = named.map(({ topic, x, y }) => make("a.landmark", {
      href: `#topic-${topic.number}`, tabindex: -1, "aria-hidden": "true", onpointerenter: point(topic),
      style: `left: ${100 * x / width}%; top: ${100 * (y + 0.5) / height}%`,
    }, make("bdi", topic.name)));
    tally.textContent = query && `${counted(found.length, "topic")} marked`;
    readout.replaceChildren("A ringed circle has its name below it. Point at any other to see its name, or tap it to open it.");
    readout.hidden = showsNames;
    frame.classList.toggle("windowed", showsNames && isLarge);
    frame.classList.toggle("searched", Boolean(query));
    frame.replaceChildren(make(showsNames ? "div.map.named" : "div.map",
      { style: `--columns: ${width}; --rows: ${height}` },
      make("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" }, lines),
      spots, labels));
    const first = spots[Math.max(placed.indexOf(found[0]), 0)];
    if (found.length) point(found[0])();
    if (showsNames && first) {
      frame.scrollTo(first.offsetLeft + (first.offsetWidth - frame.clientWidth) / 2,
        first.offsetTop + (first.offsetHeight - frame.clientHeight) / 2);
    }
  }

  finder.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    frame.querySelector(".spot.best")?.focus();
  });
  if (columns > 5) {
    section.append(make("div.controls",
      make("label.finder", "Find a topic", finder, tally),
      columns > 7 && choice("Zoom", ["Whole map", "With names"], Number(showsNames), (place) => {
        showsNames = place === 1;
        draw();
      })));
  }
  section.append(readout, frame);
  narrow.onchange = draw;
  draw();
}

/** Return the topic of that number, then those with all the words in their name, then among their words. */
function topicsMatching(query, topics) {
  const fold = (text) => text.toUpperCase().normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  const wanted = fold(query).split(/[\s,]+/).filter(Boolean);
  const holds = (text) => wanted.every((word) => text.includes(word));
  const words = (topic) => topic.words.flat(2).map(([word]) => word).join(" ");
  return [...new Set([
    ...topics.filter((topic) => String(topic.number) === query || fold(topic.name) === fold(query)),
    ...topics.filter((topic) => holds(fold(topic.name))),
    ...topics.filter((topic) => holds(fold(words(topic)))),
  ])];
}

/** Tell whether a line between two cells is short, and passes no other topic, which it would seem to join. */
function isClear([x1, y1], [x2, y2], cells) {
  const [across, down] = [x2 - x1, y2 - y1];
  const length = Math.hypot(across, down);
  return length <= LONGEST_LINK && cells.every(([x, y]) => {
    const along = ((x - x1) * across + (y - y1) * down) / length ** 2;
    return along <= 0.001 || along >= 0.999 || Math.abs((x - x1) * down - (y - y1) * across) / length >= CLEARANCE;
  });
}

/** Return the first topics that are far enough from each other to be named, and where. */
function landmarks(topics, cell, width, includesEdges) {
  const cellSize = document.querySelector("main").clientWidth / width;
  const [across, down] = LANDMARK.map((pixels) => pixels / cellSize);
  const named = [];
  for (const topic of topics) {
    const [own, y] = cell(topic.number).map((place) => place + 0.5);
    const x = Math.max(across / 2, Math.min(own, width - across / 2));
    if ((x === own || includesEdges) && named.every((other) => Math.abs(other.x - x) >= across || Math.abs(other.y - y) >= down)) {
      named.push({ topic, x, y });
    }
  }
  return named;
}

/** On an arrow key, focus the nearest spot in that direction. */
function moveFocus(event, [x, y], spots, cells) {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const costs = cells.map(([otherX, otherY]) => {
    const ahead = (otherX - x) * step[0] + (otherY - y) * step[1];
    const aside = Math.abs((otherX - x) * step[1] + (otherY - y) * step[0]);
    return ahead > 0 ? ahead + 2 * aside : Infinity;
  });
  const least = Math.min(...costs);
  if (least < Infinity) spots[costs.indexOf(least)].focus();
}
