// The profile page: its data, heading, figures and curve.

const profile = JSON.parse(byId("data").textContent);

// Kinds with `places` list only what they saw: counts of zero are missing, and so are idle functions.
const kind = {
	instr: { title: "LLVM instrumentation profile" },
	gcda: {
		title: "GCC profile",
		naming: "For their names, compile with -ftest-coverage and keep the .gcno files beside the .gcda files.",
	},
	sample: { title: "Sample profile", places: "Lines" },
	memprof: { title: "MemProf heap profile", places: "Contexts", naming: "For their names, give --profiled-binary." },
}[profile.kind];

const NEW_SEARCH = { rows: null, open: null, "context-rows": null, "context-open": null };

const totalWeight = Number(profile.weight);
const shareOfAll = (weight) => formatShare(weight, totalWeight);

function showTip(x, y, ...children) {
	const tip = byId("tip");
	tip.replaceChildren(...children);
	tip.hidden = false;
	tip.style.left = "0"; // Its size depends on the room to its right.
	const { width, height } = tip.getBoundingClientRect();
	tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - width - 24))}px`;
	tip.style.top = `${y + height + 24 < innerHeight ? y + 18 : y - height - 10}px`;
}

function hideTip() {
	byId("tip").hidden = true;
}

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
		const text = `The hottest ${plural(rank, "function")}: ${shareOfAll(held)} of the ${profile.unit}`;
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

// A part, a whole, and what their ratio means.
function headline() {
	const figure = (key) => profile.figures.find((one) => one[0] === key)[2];
	if (profile.kind === "memprof") return [figure("cold_bytes"), totalWeight, "of the bytes are cold"];
	if (profile.kind === "sample")
		return [profile.curve[0]?.[1] ?? 0, totalWeight, "of the samples are in the hottest function"];
	return [profile.ran, profile.functions, "of the functions ran"];
}

function showSummary() {
	document.title = `${profile.title} \u2013 proftool`;
	byId("title").textContent = profile.title;
	const remarks = [`${kind.title}.`];
	if (profile.lacksNames) remarks.push("Functions whose names are not known go by numbers.", kind.naming ?? "");
	if (profile.part)
		remarks.push(`Below the summary are only the names that hold \u201c${profile.part}\u201d.`);
	byId("subtitle").textContent = remarks.join(" ");
	const [part, whole, meaning] = headline();
	byId("headline").append(element("strong", "", formatShare(part, whole)), ` ${meaning}`);
	byId("headline").after(bar(part, whole));
	const figures = [
		["Functions", profile.functions],
		...(kind.places ? [] : [["Functions that ran", profile.ran]]),
		[`Total ${profile.unit}`, profile.weight],
		...profile.figures.map(([, title, count]) => [title, count]),
	];
	byId("figures").append(facts(figures.map(([title, count]) => [title, formatCount(count)])));
	showConcentration();
}

function drawProfile() {
	hideTip();
	const search = profileSearch();
	document.body.classList.toggle("searching", Boolean(search));
	showTable(search);
	drawContexts(search);
	drawCalls();
	drawGraph();
}

function startProfile() {
	showSummary();
	startPage(drawProfile, { Escape: zoomOut }, NEW_SEARCH);
	addEventListener("resize", drawGraph);
}
