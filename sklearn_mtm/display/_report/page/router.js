// Shows the view that the address names, and keeps the focus where a reader expects it.

const builders = new Map(Object.entries({
  tree: buildTree, map: buildMap, trends: buildTrends, languages: buildLanguages, search: buildSearch,
}));
const sections = new Map([...document.querySelectorAll("main > section")].map((one) => [one.id, one]));
const reportTitle = document.title;
const visits = new Map(); // the scroll position and focus that each history entry was left with
let visit = null;

function showView() {
  const isFirst = visit === null;
  if (!isFirst) visits.set(visit, { top: scrollY, focused: document.activeElement });
  visit = history.state ?? Math.random();
  history.replaceState(visit, "");

  const wanted = location.hash.slice(1);
  const topic = topicsByNumber.get(Number(wanted.match(/^topic-(\d+)$/)?.[1]));
  const name = topic ? "topic" : (wanted !== "topic" && sections.has(wanted) && wanted) || "overview";
  const section = sections.get(name);
  if (topic) buildTopic(section, topic);
  builders.get(name)?.(section);
  builders.delete(name);
  sections.forEach((one) => { one.hidden = one !== section; });
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  const heading = section.querySelector("h2");
  document.title = name === "overview" ? reportTitle : `${heading.textContent} · ${reportTitle}`;
  if (isFirst) return;

  const { top = 0, focused = null } = visits.get(visit) ?? {};
  const target = section.contains(focused) ? focused : section.querySelector("[type=search]") ?? heading;
  target.focus({ preventScroll: true });
  scrollTo(0, top);
}

// The ids serve a reader with no scripts. Here they would make the browser scroll.
document.querySelectorAll("main [id]").forEach((one) => one.removeAttribute("id"));
document.querySelectorAll("[data-needs-script]").forEach((one) => { one.hidden = false; });
document.querySelector(".without-script").remove();
history.scrollRestoration = "manual";
addEventListener("hashchange", showView);
showView();
