// The page's data, and the pieces that all views are built from. Users' text enters the
// page only as text nodes and attribute values, through `make`.

const report = JSON.parse(document.getElementById("data").textContent);
const topicsByNumber = new Map(report.topics.map((topic) => [topic.number, topic]));

/** Return an element for "tag.class.class", with optional attributes, and children. */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = ["svg", "rect", "line", "title"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  classes.forEach((name) => node.classList.add(name));
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) node[name] = value;
      else if (value != null && value !== false) node.setAttribute(name, value);
    }
  }
  node.append(...children.flat(2).filter((child) => child || child === 0));
  if (tag === "bdi" && !node.dir) node.dir = directionOf(node.textContent);
  return node;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Return the direction of most of a text's letters.
 *
 * With dir="auto" the first would decide, which turns an Arabic text around if it starts with "BBC".
 */
function directionOf(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

/** Return the attributes for a text in one of the report's languages. */
function writtenIn(language, text) {
  return { lang: report.languages[language].code, dir: directionOf(text) };
}

/** Return a document's excerpt, whose pieces are strings, or pairs of a word and its topic. */
function textOf(item) {
  return item.pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");
}

function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share && share < 0.0995 ? 1 : 0)}%`;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function largest(values) {
  return values.reduce((most, value) => Math.max(most, value ?? 0), 0);
}

function bar(part) {
  return make("span.bar", make("span", { style: `width: ${100 * (part || 0)}%` }));
}

function topicLink(topic) {
  return make("a.topic-link", { href: `#topic-${topic.number}` },
    make("span.number", topic.number), " ", make("bdi", topic.name));
}

/** Return the label of a topic that is not reliable, or not in every language. */
function verdictTag(topic) {
  return topic.tag && make("span.tag", topic.tag);
}

/** Return radio buttons for some labels; `onChange` is given the chosen one's place. */
function choice(legend, labels, chosen, onChange) {
  return make("fieldset.choice", make("legend", legend), labels.map((label, place) =>
    make("label",
      make("input", {
        type: "radio", name: legend, checked: place === chosen,
        onchange: () => onChange(place),
      }),
      make("bdi", label))));
}

/** Fill `list` a page at a time, and return the button that adds the next page. */
function paged(list, items, render, pageSize) {
  let shown = 0;
  const button = make("button.more", {
    onclick: () => Object.assign(addPage()[0], { tabIndex: -1 }).focus(),
  });
  function addPage() {
    const added = items.slice(shown, shown + pageSize).map(render);
    list.append(...added);
    shown += added.length;
    button.dataset.pages = Math.ceil(shown / pageSize);
    button.hidden = shown === items.length;
    button.textContent = `Show more (${items.length - shown} left)`;
    return added;
  }
  addPage();
  return button;
}

/** Wrap something wide, so that it scrolls by itself and the page does not. */
function scroller(label, content) {
  return make("div.scroller", { tabindex: 0, role: "region", "aria-label": label }, content);
}
