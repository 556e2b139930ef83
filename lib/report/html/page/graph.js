// The zoomable graph: its trees, its boxes, and the trail that leads back out.

// The small parts of the zoomed node make several boxes, so that each zoom narrows them down.
const LARGEST_LUMP = 1 / 8;

let zoomed; // The node that fills the graph.

const sumOf = (nodes) => nodes.reduce((sum, node) => sum + node.weight, 0);

// The id names the node in the address.
function newNode(parent, id, name, total, self = 0) {
	return { parent, id: String(id), name, total, self, weight: Number(total), children: [] };
}

// Gives all nodes, the root first. Children come heaviest first, and a last one stands for those
// that the page left out.
function growTree({ nodes, total }) {
	const all = [newNode(null, 0, "All", total)];
	const add = (parent, ...rest) => {
		all.push(newNode(parent, all.length, ...rest));
		parent.children.push(all.at(-1));
		return all.at(-1);
	};
	for (const [parent, name, self, nodeTotal] of nodes) add(all[parent], name, nodeTotal, self);
	for (const node of [...all]) {
		const missing = node.children.reduce(
			(left, child) => left - BigInt(child.total),
			BigInt(node.total) - BigInt(node.self),
		);
		if (missing > 0) add(node, "folded cold tail", missing).isRest = true;
	}
	return all;
}

// One box for several neighbours. Its id is PARENT.FIRST.COUNT.
function lump(children) {
	if (children.length === 1) return children[0];
	const { parent } = children[0];
	const id = `${parent.id}.${parent.children.indexOf(children[0])}.${children.length}`;
	const total = children.reduce((sum, child) => sum + BigInt(child.total), 0n);
	return { ...newNode(parent, id, `${formatCount(children.length)} smaller`, total), children, isRest: true };
}

function findNode(mode, id = "") {
	mode.nodes ??= growTree(mode.tree);
	const [index, first, count] = id.split(".").map(Number);
	const node = mode.nodes[index] ?? mode.nodes[0];
	const children = node.children.slice(first, first + count);
	return children.length ? lump(children) : node;
}

// What to draw inside a node. Children below a weight share a box, which can be zoomed into.
function partsOf(node, smallest) {
	const parts = [];
	let [small, smallWeight] = [[], 0];
	const endLump = () => {
		if (small.length) parts.push(lump(small));
		[small, smallWeight] = [[], 0];
	};
	for (const child of node.children) {
		if (child.weight >= smallest) {
			endLump();
			parts.push(child);
			continue;
		}
		small.push(child);
		smallWeight += child.weight;
		if (node === zoomed && smallWeight >= LARGEST_LUMP * node.weight) endLump();
	}
	endLump();
	return parts;
}

function pathTo(node) {
	const path = [];
	for (; node; node = node.parent) path.push(node);
	return path.reverse();
}

function scopedName(node) {
	const scopes = pathTo(node)
		.slice(1)
		.filter((step) => !step.isRest && !step.isSelf);
	const name = scopes.length ? scopes.map((step) => step.name).reduce(scopeTitle) : "All";
	return scopes.at(-1) === node ? name : `${name}: ${node.name}`;
}

function graphModes() {
	const scopes = {
		id: "scopes",
		title: "Namespaces",
		tree: profile.scopes,
		layOut: layOutTreemap,
		nameOf: scopedName,
		legend: "Each area is the weight of a namespace, source file or function.",
	};
	const stacks = {
		id: "stacks",
		title: profile.kind === "sample" && !profile.hasContexts ? "Inline tree" : "Call stacks",
		tree: profile.stacks,
		layOut: layOutFlame,
		nameOf: (node) => node.name,
		legend: `Callees hang below their callers, ${FLAME.rows} levels at a time.`,
	};
	return [stacks, scopes].filter((mode) => mode.tree?.size);
}

const GRAPH_MODES = graphModes();

function describeNode(mode, node) {
	const own = node.children.length && Number(node.self) ? `; ${formatCount(node.self)} in itself` : "";
	return [
		element("div", "code", mode.nameOf(node)),
		element(
			"div",
			"faint",
			`${formatCount(node.total)} ${profile.unit}, ${shareOfAll(node.total)} of all${own}`,
		),
	];
}

function drawBox(mode, { node, label, scope, hue, isGroup, x, y, width, height }) {
	const box = element("button", "box");
	const canZoom = node.children.length > 0 && node !== zoomed;
	box.classList.toggle("group", Boolean(isGroup));
	box.classList.toggle("rest", Boolean(node.isRest));
	box.dataset.place = `box-${node.id}`;
	if (!canZoom) box.setAttribute("aria-pressed", address.pick === node.id);
	box.style.cssText = `--hue:${hue};left:${x}px;top:${y}px;width:${width - 1}px;height:${height - 1}px`;
	if (width >= 34 && height >= 18) box.append(element("span", "", abbreviate(label)));
	else box.setAttribute("aria-label", label);
	if (!isGroup && width >= 48 && height >= 38)
		box.append(
			element("span", "", shareOfAll(node.total), scope && width >= 96 ? ` \u00b7 ${scope}` : ""),
		);
	box.onpointermove = (event) => showTip(event.clientX, event.clientY, ...describeNode(mode, node));
	box.onclick = () => (canZoom ? zoomTo(node) : go({ pick: address.pick !== node.id && node.id }, true));
	return box;
}

// The box that was pressed is gone, and the keyboard would start over at the top of the page.
function zoomTo(node) {
	go({ zoom: node.parent && node.id, pick: null });
	byId("graph").querySelector(".box")?.focus({ preventScroll: true });
}

function zoomOut() {
	if (zoomed?.parent) zoomTo(zoomed.parent);
}

function drawPicked(mode) {
	byId("picked").hidden = !address.pick;
	if (!address.pick) return;
	const node = findNode(mode, address.pick);
	const isFunction = node.parent && !node.isRest;
	const find = isFunction ? link({ ...NEW_SEARCH, q: mode.nameOf(node) }, "Find it in the table") : "";
	byId("picked").replaceChildren(...describeNode(mode, node), find);
}

function drawGraph() {
	const mode = GRAPH_MODES.find(({ id }) => id === address.graph) ?? GRAPH_MODES[0];
	byId("graph-section").hidden = !mode;
	if (!mode) return;
	const choices = GRAPH_MODES.map((one) => [one.title, { graph: one.id, zoom: null, pick: null }, one === mode]);
	drawTabs(byId("graph-modes"), choices.length > 1 ? choices : []);
	zoomed = findNode(mode, address.zoom);
	const graph = byId("graph");
	const { boxes, height } = mode.layOut(zoomed, graph.clientWidth);
	graph.style.height = `${height}px`;
	fill(graph, boxes.map((box) => drawBox(mode, box)));
	moveWithArrows(graph, [...graph.children]);
	graph.onpointerleave = hideTip;
	const step = (node) => {
		const label = abbreviate(node.name);
		return node === zoomed ? element("span", "", label) : link({ zoom: node.parent && node.id, pick: null }, label);
	};
	fill(byId("trail"), pathTo(zoomed).map(step));
	drawPicked(mode);
	const { size, nodes } = mode.tree;
	const folded =
		size > nodes.length
			? ` The coldest ${formatCount(size - nodes.length)} of ${formatCount(size)} boxes are folded.`
			: "";
	byId("graph-note").textContent = `${mode.legend} Click to zoom in; Esc zooms out.${folded}`;
}
