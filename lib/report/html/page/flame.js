// Lays a tree out as a flame graph that hangs from its root: a row for each level of the stacks.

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
