// The heading, the figures and the curve.

function addShape(tag, attributes, text = "") {
	const svg = byId("curve");
	const shape = document.createElementNS(svg.namespaceURI, tag);
	for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
	shape.textContent = text;
	svg.append(shape);
}

function curveScales() {
	const { width, height } = byId("curve").getBoundingClientRect();
	const [left, right, top, bottom] = [38, width - 24, 12, height - 20];
	const lastRank = Math.max(profile.curve.at(-1)[0], 2);
	return {
		lastRank,
		x: (rank) => left + ((right - left) * Math.log(rank)) / Math.log(lastRank),
		y: (share) => bottom - (bottom - top) * share,
	};
}

function drawAxes({ lastRank, x, y }) {
	for (const share of [0, 0.25, 0.5, 0.75, 1]) {
		addShape("line", { class: "grid", x1: x(1), x2: x(lastRank), y1: y(share), y2: y(share) });
		addShape("text", { x: x(1) - 7, y: y(share) + 4, "text-anchor": "end" }, `${100 * share}%`);
	}
	const ranks = [lastRank];
	for (let power = 1; power < lastRank; power *= 10)
		for (const step of lastRank > 300 ? [1] : [1, 2, 5])
			if (x(step * power) < x(lastRank) - 44) ranks.push(step * power);
	for (const rank of ranks)
		addShape("text", { x: x(rank), y: y(0) + 16, "text-anchor": "middle" }, formatCount(rank));
}

function drawCurve() {
	const svg = byId("curve");
	svg.replaceChildren();
	const scales = curveScales();
	const { lastRank, x, y } = scales;
	drawAxes(scales);
	const points = profile.curve.map(([rank, held]) => `${x(rank)},${y(Number(held) / totalWeight)}`);
	const line = `M${points.join("L")}H${x(lastRank)}`;
	addShape("path", { class: "area", d: `${line}V${y(0)}H${x(1)}Z` });
	addShape("path", { class: "stroke", d: line });
	for (const [, wanted] of profile.milestones) {
		const [rank, held] = profile.curve.find((point) => point[0] >= wanted);
		addShape("circle", { cx: x(rank), cy: y(Number(held) / totalWeight), r: 3.5 });
	}
	svg.onpointerleave = hideTip;
	svg.onpointermove = (event) => {
		const at = event.clientX - svg.getBoundingClientRect().left;
		const distance = (point) => Math.abs(x(point[0]) - at);
		const [rank, held] = profile.curve.reduce((a, b) => (distance(b) < distance(a) ? b : a));
		const text = `The hottest ${plural(rank, "function")}: ${formatShare(held)} of the ${profile.unit}`;
		showTip(event.clientX, event.clientY, text);
	};
}

function showConcentration() {
	if (!totalWeight) {
		byId("curve-note").textContent = `The profile has no ${profile.unit}.`;
		return;
	}
	const [[firstPercent, firstRank], ...others] = profile.milestones;
	const rest = others.map(([percent, rank]) => `${percent}% in ${formatCount(rank)}`);
	byId("curve-note").textContent =
		`${firstPercent}% of the ${profile.unit} lie in ${plural(firstRank, "function")}, ${rest.join(" and ")}.`;
	drawCurve();
	addEventListener("resize", drawCurve);
}

function showSummary() {
	document.title = `${profile.title} \u2013 proftool`;
	byId("title").textContent = profile.title;
	const remarks = [`${kind.title}.`];
	if (profile.lacksNames) remarks.push("Functions whose names are not known go by numbers.");
	if (profile.part)
		remarks.push(`Below the summary are only the names that hold \u201c${profile.part}\u201d.`);
	byId("subtitle").textContent = remarks.join(" ");
	byId("ran-share").textContent = formatShare(profile.ran, profile.functions);
	byId("ran-text").textContent = kind.ran;
	byId("ran-bar").append(bar(profile.ran, profile.functions));
	const figures = [
		["Functions", profile.functions],
		["Functions that ran", profile.ran],
		[`Total ${profile.unit}`, profile.weight],
		...profile.figures,
	];
	for (const [title, count] of figures)
		byId("figures").append(
			element("div", "", element("dt", "", title), element("dd", "", formatCount(count))),
		);
	showConcentration();
}
