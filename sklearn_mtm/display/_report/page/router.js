// Shows the view that the address names, as the reader left it.

const builders = {
  overview: buildOverview, tree: buildTree, map: buildMap, trends: buildTrends, languages: buildLanguages,
  search: buildSearch, topic: buildTopic, document: buildDocument,
};
const sections = new Map([...document.querySelectorAll("main > section")].map((one) => [one.id, one]));
const reportTitle = document.title;
let current = null; // the view's name, and its entry in the history

/** Return the name of the view that the address asks for, and its topic or document. */
function wantedView() {
  const [, name, number] = location.hash.match(/^#([a-z]+)(?:-(\d+))?$/) ?? [];
  if (name !== "topic" && name !== "document") return [sections.has(name) ? name : "overview"];
  const subject = name === "topic" ? topicsByNumber.get(Number(number)) : report.documents[number];
  return subject ? [name, subject] : ["overview"];
}

function leaveView() {
  const place = placeIn(sections.get(current.name));
  remember(current.visit, place);
  if (!current.subject) remember(current.name, place);
}

function showView() {
  const isFirst = current === null;
  if (!isFirst) leaveView();
  const [name, subject] = wantedView();
  current = { name, subject, visit: history.state ?? Math.random() };
  history.replaceState(current.visit, "");

  const section = sections.get(name);
  sections.forEach((one) => { one.hidden = one !== section; });
  section.replaceChildren(...unbuilt.get(section).cloneNode(true).childNodes);
  builders[name]?.(section, subject);
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  const heading = section.querySelector("h2");
  document.title = name === "overview" ? reportTitle : `${heading.textContent} · ${reportTitle}`;

  // A new visit to a view starts at its top, with the choices of the last one.
  const place = recall(current.visit);
  setControls(section, place ?? recall(name));
  const start = isFirst ? null : (name === "search" && section.querySelector("[type=search]")) || heading;
  (unfolded(section, FOCUSABLE)[place?.focused] ?? start)?.focus({ preventScroll: true });
  scrollTo(0, place?.top ?? 0);
}

// The ids serve a reader with no scripts. Here they would make the browser scroll.
document.querySelectorAll("main [id]").forEach((one) => one.removeAttribute("id"));
document.querySelectorAll("[data-needs-script]").forEach((one) => { one.hidden = false; });
document.querySelector(".without-script").remove();
const unbuilt = new Map([...sections.values()].map((one) => [one, one.cloneNode(true)]));
offerLanguages(showView);
history.scrollRestoration = "manual";
addEventListener("hashchange", showView);
addEventListener("pagehide", leaveView);
showView();
