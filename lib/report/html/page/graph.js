// The zoomable graph: its trees, its boxes, and the trail that leads back out.

// The small parts of the zoomed node make several boxes, so that each zoom narrows them down.
const LARGEST_LUMP = 1 / 8;

const sumOf = (nodes) => nodes.reduce((sum, node) => sum + node.weight, 0);

function newNode(parent, name, total, self = 0) {
	return { parent, name, total, self, weight: Number(total), children: [] };
}

// Children come heaviest first. A last one stands for those that the page left out.
function growTree({ nodes, total }) {
	const all = [newNode(null, "All", total)];
	for (const [parent, name, self, nodeTotal] of nodes) {
		all.push(newNode(all[parent], name, nodeTotal, self));
		all[parent].children.push(all.at(-1));
	}
	for (const node of all) {
		const missing = node.children.reduce(
			(left, child) => left - BigInt(child.total),
			BigInt(node.total) - BigInt(node.self),
		);
		if (missing > 0) node.children.push({ ...newNode(node, "folded cold tail", missing), isRest: true });
	}
	return all[0];
}

function lump(parent, children) {
	if (children.length === 1) return children[0];
	const total = children.reduce((sum, child) => sum + BigInt(child.total), 0n);
	return { ...newNode(parent, `${formatCount(children.length)} smaller`, total), children, isRest: true };
}

// What to draw inside a node. Children below a weight share a box, which can be zoomed into.
function partsOf(node, smallest) {
	const parts = [];
	let [small, smallWeight] = [[], 0];
	const endLump = () => {
		if (small.length) parts.push(lump(node, small));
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
		if (node.isFocus && smallWeight >= LARGEST_LUMP * node.weight) endLump();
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
		title: "Namespaces",
		tree: profile.scopes,
		layOut: layOutTreemap,
		nameOf: scopedName,
		legend: "Each area is the weight of a namespace, source file or function.",
	};
	const stacks = {
		title: profile.kind === "sample" && !profile.hasContexts ? "Inline tree" : "Call stacks",
		tree: profile.stacks,
		layOut: layOutFlame,
		nameOf: (node) => node.name,
		legend: `Callees hang below their callers, ${FLAME.rows} levels at a time.`,
	};
	return profile.stacks ? [stacks, scopes] : [scopes];
}

function describeNode(mode, node) {
	const own = node.children.length && Number(node.self) ? `; ${formatCount(node.self)} in itself` : "";
	return [
		element("div", "code", mode.nameOf(node)),
		element(
			"div",
			"faint",
			`${formatCount(node.total)} ${profile.unit}, ${formatShare(node.total)} of all${own}`,
		),
	];
}

function drawBox(mode, { node, label, scope, hue, isGroup, x, y, width, height }) {
	const box = element("button", "box");
	const canZoom = node.children.length > 0 && !node.isFocus;
	box.classList.toggle("group", Boolean(isGroup));
	box.classList.toggle("rest", Boolean(node.isRest));
	box.classList.toggle("end", !canZoom);
	box.style.cssText = `--hue:${hue};left:${x}px;top:${y}px;width:${width - 1}px;height:${height - 1}px`;
	if (width >= 34 && height >= 18) box.append(element("span", "", abbreviate(label)));
	else box.tabIndex = -1;
	if (!isGroup && width >= 48 && height >= 38)
		box.append(
			element("span", "", formatShare(node.total), scope && width >= 96 ? ` \u00b7 ${scope}` : ""),
		);
	box.onpointermove = (event) => showTip(event.clientX, event.clientY, ...describeNode(mode, node));
	if (canZoom) box.onclick = () => zoomAndFocus(mode, node);
	return box;
}

function zoomTo(mode, node) {
	if (mode.focus) mode.focus.isFocus = false;
	mode.focus = node;
	node.isFocus = true;
	hideTip();
	const graph = byId("graph");
	const { boxes, height } = mode.layOut(node, graph.clientWidth);
	graph.style.height = `${height}px`;
	graph.replaceChildren(...boxes.map((box) => drawBox(mode, box)));
	const trail = pathTo(node).map((step) => button(step.name, () => zoomAndFocus(mode, step)));
	trail.at(-1).disabled = true;
	byId("trail").replaceChildren(...trail);
}

// The button that was pressed is gone, and the keyboard would start over at the top of the page.
function zoomAndFocus(mode, node) {
	zoomTo(mode, node);
	byId("graph").focus({ preventScroll: true });
}

function showGraph() {
	byId("graph-section").hidden = !profile.scopes.size && !profile.stacks;
	if (byId("graph-section").hidden) return;
	const modes = graphModes().filter((mode) => mode.tree.size);
	let current;
	const choose = (mode) => {
		current = mode;
		for (const other of modes) other.button.setAttribute("aria-pressed", other === mode);
		const { size, nodes } = mode.tree;
		const folded =
			size > nodes.length
				? ` The coldest ${formatCount(size - nodes.length)} of ${formatCount(size)} boxes are folded.`
				: "";
		byId("graph-note").textContent = `${mode.legend} Click to zoom in; Esc zooms out.${folded}`;
		zoomTo(mode, mode.focus ?? growTree(mode.tree));
	};
	for (const mode of modes) mode.button = button(mode.title, () => choose(mode));
	if (modes.length > 1) byId("graph-modes").append(...modes.map((mode) => mode.button));
	choose(modes[0]);
	byId("graph").onpointerleave = hideTip;
	addEventListener("resize", () => choose(current));
	addEventListener("keydown", (event) => {
		if (event.key === "Escape" && event.target !== byId("search") && current.focus.parent)
			zoomTo(current, current.focus.parent);
	});
}
