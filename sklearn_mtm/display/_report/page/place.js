// Notes where a reader is in a view, and takes them there again. It reads and works the
// view's own controls, so a view needs no code for this.

/** Return the session's note of a name. Where the browser keeps none, they last until a reload. */
const remembered = new Map();
function recall(name) {
  try {
    return remembered.get(name) ?? JSON.parse(sessionStorage.getItem(`${location.pathname} ${name}`));
  } catch {
    return null;
  }
}

function remember(name, value) {
  remembered.set(name, value);
  try {
    sessionStorage.setItem(`${location.pathname} ${name}`, JSON.stringify(value));
  } catch {
    // It is switched off, or full.
  }
}

const isTicked = (input) => ["radio", "checkbox"].includes(input.type);

// For each kind of control: its selector, how to read it, and how to set it. One kind can
// bring those after it into being.
const CONTROLS = [
  ["input, select", (input) => (isTicked(input) ? input.checked : input.value), (input, value) => {
    if (isTicked(input)) return (value || input.type === "checkbox") && input.click();
    input.value = value;
    ["input", "change"].forEach((type) => input.dispatchEvent(new Event(type, { bubbles: true })));
  }],
  ["button.more", (button) => Number(button.dataset.pages), (button, pages) => {
    while (!button.hidden && Number(button.dataset.pages) < pages) button.click();
  }],
  ["details", (details) => details.open, (details, open) => {
    details.open = open;
    details.dispatchEvent(new Event("toggle"));
  }],
  [".scroller, .map-frame", (frame) => `${frame.scrollLeft} ${frame.scrollTop}`, (frame, place) => {
    frame.scrollTo(...place.split(" ").map(Number));
  }],
];
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

/** Return a view's elements, without those that are folded away and may not be built yet. */
function unfolded(section, selector) {
  return [...section.querySelectorAll(selector)].filter((one) => !one.closest("details:not([open]) > :not(summary)"));
}

function placeIn(section) {
  return {
    controls: CONTROLS.map(([selector, read]) => unfolded(section, selector).map(read)),
    focused: unfolded(section, FOCUSABLE).indexOf(document.activeElement),
    top: scrollY,
  };
}

function setControls(section, place) {
  CONTROLS.forEach(([selector, read, set], kind) => {
    let controls = unfolded(section, selector);
    place?.controls[kind].forEach((value, index) => {
      if (!controls[index] || read(controls[index]) === value) return;
      set(controls[index], value);
      controls = unfolded(section, selector);
    });
  });
}
