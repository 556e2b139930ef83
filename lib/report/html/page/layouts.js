// Lays a tree out as a treemap, in which areas are weights, or as a flame graph that hangs from its
// root, with a row for each level of the stacks.

const TREEMAP = { height: 420, smallestArea: 260, header: 20, margin: 3, smallestGroup: 56 };
const PLAIN_HUE = 214; // Of the boxes that stand for no one group.
const HUES = [28, 152, 272, 350, 186, 48, 96, 318];

// Fills the rectangle with strips along its shorter side. A strip takes parts for as long as that
// brings its worst one closer to a square.
function squarify(parts, { x, y, width, height }) {
	const scale = (width * height) / sumOf(parts);
	const placed = [];
	for (let first = 0, end = 0; first < parts.length; first = end) {
		const side = Math.min(width, height);
		let [area, least, most, best] = [0, Infinity, 0, Infinity];
		for (; end < parts.length; end++) {
			const own = parts[end].weight * scale;
			[least, most] = [Math.min(least, own), Math.max(most, own)];
			const square = ((area + own) / side) ** 2;
			const worst = Math.max(most / square, square / least);
			if (worst > best) break;
			[area, best] = [area + own, worst];
		}
		const thickness = area / side;
		const isColumn = width >= height;
		let offset = 0;
		for (const node of parts.slice(first, end)) {
			const length = (node.weight * scale) / thickness;
			placed.push(
				isColumn
					? { node, x, y: y + offset, width: thickness, height: length }
					: { node, x: x + offset, y, width: length, height: thickness },
			);
			offset += length;
		}
		if (isColumn) [x, width] = [x + thickness, width - thickness];
		else [y, height] = [y + thickness, height - thickness];
	}
	return placed;
}

function scopeTitle(outer, inner) {
	if (outer.endsWith("/")) return outer + inner;
	return outer + (/^[^<(]*[./]/.test(outer) ? ": " : "::") + inner;
}

// A scope with only one thing in it shares that thing's box. A function's own name comes first.
function joinLoneScopes(box) {
	const names = [box.node.name];
	while (box.node.children.length === 1 && !Number(box.node.self) && !box.node.children[0].isRest) {
		box.node = box.node.children[0];
		names.push(box.node.name);
	}
	if (!box.node.children.length && names.length > 1)
		[box.label, box.scope] = [names.pop(), names.reduce(scopeTitle)];
	else box.label = names.reduce(scopeTitle);
}

function placeTreemap(node, area, inheritedHue, boxes) {
	const smallest = (node.weight * TREEMAP.smallestArea) / (area.width * area.height);
	const parts = partsOf(node, smallest);
	if (Number(node.self)) parts.push({ ...newNode(node, `${node.id}.self`, "itself", node.self), isSelf: true });
	parts.sort((a, b) => Boolean(a.isRest) - Boolean(b.isRest) || b.weight - a.weight);
	for (const box of squarify(parts, area)) {
		joinLoneScopes(box);
		// A box that takes most of the map leaves the choice of hues to its parts.
		const dominates = inheritedHue === undefined && box.node.weight > 0.5 * node.weight;
		const isLoose = !box.node.children.length && !box.scope;
		box.hue = inheritedHue ?? (isLoose || dominates ? PLAIN_HUE : HUES[boxes.hues++ % HUES.length]);
		box.isGroup =
			box.node.children.length > 0 &&
			!box.node.isRest &&
			Math.min(box.width, box.height) >= TREEMAP.smallestGroup;
		boxes.list.push(box);
		if (!box.isGroup) continue;
		const { header, margin } = TREEMAP;
		const inside = {
			x: box.x + margin,
			y: box.y + header,
			width: box.width - 2 * margin,
			height: box.height - header - margin,
		};
		placeTreemap(box.node, inside, dominates ? undefined : box.hue, boxes);
	}
}

function layOutTreemap(focus, width) {
	const boxes = { list: [], hues: 0 };
	placeTreemap(focus, { x: 0, y: 0, width, height: TREEMAP.height }, undefined, boxes);
	return { boxes: boxes.list, height: TREEMAP.height };
}

const FLAME = { row: 20, rows: 32, narrowest: 5 };

// A function has one hue wherever it appears.
function hueOf(name) {
	let hash = 0;
	for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
	return HUES[hash % HUES.length];
}

function layOutFlame(focus, width) {
	const boxes = [];
	const place = (node, x, boxWidth, depth) => {
		const label = splitPath(node.name).bare;
		boxes.push({
			node,
			label,
			hue: node.parent ? hueOf(node.name) : PLAIN_HUE,
			x,
			y: depth * FLAME.row,
			width: boxWidth,
			height: FLAME.row,
		});
		if (depth + 1 === FLAME.rows || (node.isRest && depth)) return;
		const parts = partsOf(node, (node.weight * FLAME.narrowest) / boxWidth);
		const scale = boxWidth / Math.max(node.weight, sumOf(parts));
		for (const part of parts) {
			if (part.weight * scale >= 2) place(part, x, part.weight * scale, depth + 1);
			x += part.weight * scale;
		}
	};
	place(focus, 0, width, 0);
	return { boxes, height: boxes.reduce((lowest, box) => Math.max(lowest, box.y), 0) + FLAME.row };
}
