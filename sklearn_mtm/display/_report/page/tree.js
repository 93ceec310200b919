// The tree of the topics, as groups that open into finer ones.

const FINER_GROUPS = 4; // what a group opens into, unless it has few enough topics to list
const LISTED_TOPICS = 7;

/** Return the root. Nodes are numbered in the order of their merges, the topics first. */
function growTree() {
  const nodes = report.topics.map((_, number) => {
    const topic = topicsByNumber.get(number);
    return { number, topic, size: topic.size, count: 1, leading: [topic] };
  });
  for (const [left, right, name, isLinked] of report.branches) {
    const sides = [nodes[left], nodes[right]];
    const leading = sides.flatMap((side) => side.leading).sort((one, other) => other.size - one.size).slice(0, 3);
    const firstWords = new Set(leading.map((topic) => (topic.isNamed ? topic.name : topic.name.split(", ")[0])));
    nodes.push({
      number: nodes.length, sides, leading,
      name: reading === report.reading ? name : [...firstWords].join(", "),
      size: sides[0].size + sides[1].size,
      count: sides[0].count + sides[1].count,
      isMixed: (!isLinked && sides.every((side) => side.size)) || sides.some((side) => side.isMixed),
    });
  }
  return nodes.at(-1);
}

/** Undo a node's last merges until it is in so many groups, and return the largest first. */
function cutTree(node, count) {
  const groups = [node]; // by number
  while (groups.length < count) {
    groups.push(...groups.pop().sides);
    groups.sort((one, other) => one.number - other.number);
  }
  return groups.sort((one, other) => other.size - one.size);
}

/** Return a topic, or a group that is filled when it is first opened. A full bar is `most`. */
function treeItem(node, most) {
  const size = make("span.size", bar(node.size / most), percent(node.size));
  if (node.topic) return make("li.row", make("span", topicLink(node.topic), " ", verdictTag(node.topic)), size);
  const list = make("ul");
  function fill() {
    if (list.childElementCount) return;
    const count = node.count > LISTED_TOPICS ? FINER_GROUPS : node.count;
    list.append(...cutTree(node, count).map((one) => treeItem(one, most)));
  }
  const label = make("span", make("b", make("bdi", node.name)), " ", make("small", counted(node.count, "topic")),
    " ", node.isMixed && make("span.tag", "Joins languages that are not linked"));
  return make("li", make("details", { ontoggle: fill }, make("summary.row", label, size), list));
}

function buildTree(section) {
  const root = growTree();
  const [list, readout] = [make("ul.tree.card"), make("span", { "aria-hidden": "true" })];
  function show(count) {
    const groups = cutTree(root, count);
    readout.textContent = `${count} of ${root.count}`;
    list.replaceChildren(...groups.map((one) => treeItem(one, groups[0].size)));
  }
  const first = Math.min(Math.ceil(Math.sqrt(root.count)), 12);
  section.append(make("label.level", "Groups", make("input", {
    type: "range", min: 2, max: root.count, value: first,
    oninput: (event) => show(event.target.valueAsNumber),
  }), readout), list);
  show(first);
}
