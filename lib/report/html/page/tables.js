// The profile page's tables: functions, allocation contexts and indirect calls.

const functions = profile.table.rows.map(([name, weight, largest, nonzero, counts, ran, symbol], index) => ({
	rank: index + 1,
	name,
	weight,
	largest,
	nonzero,
	counts,
	ran,
	symbol,
}));

// Names that occur only inside the stacks of other functions. A search finds them too.
const innerFunctions = profile.inner.map(([name, weight]) => ({ name, weight, largest: 0, counts: 0, isInner: true }));
const allFunctions = functions.concat(innerFunctions);
const INNER_TAG = profile.kind === "memprof" ? "caller" : "inlined";

const frames = profile.contexts.frames.map(([name, offset, column, isInlined, file, line]) => ({
	name,
	place: file ? `${file}:${line}:${column}` : `+${offset}:${column}`,
	isInlined,
}));
const contexts = profile.contexts.rows.map(([bytes, allocations, lifetime, isCold, stack]) => ({
	bytes,
	allocations,
	lifetime,
	isCold,
	stack: stack.map((index) => frames[index]),
}));

// The treemap leaves out template arguments, so where nothing else matches, scopes count as words.
function profileSearch() {
	const search = searchFor(address.q ?? "");
	if (!search || allFunctions.some((f) => search.matches(f.name, f.symbol))) return search;
	return searchFor(address.q, /:?\s+|\u2026|::/);
}

function shareWithBar(part, whole, fullBar = whole) {
	return element("div", "share", formatShare(part, whole), bar(part, fullBar));
}

function countColumn(id, title, style, hint) {
	return { id, title, style, hint, key: (item) => exact(item[id]), cell: (item) => formatCount(item[id]) };
}

const OPTIONAL = "number optional";

const NONZERO_COLUMN = {
	id: "nonzero",
	title: "Non-zero",
	style: OPTIONAL,
	hint: "How many of the function's counts are above zero",
	cell: (f) => `${formatCount(f.nonzero)} of ${formatCount(f.counts)}`,
	key: (f) => f.nonzero / f.counts || 0,
};

const FIGURE_COLUMNS = [
	countColumn("weight", `Total ${profile.unit}`, OPTIONAL, `The sum of the function's ${profile.unit}`),
	{
		id: "share",
		title: "Share",
		cell: (f) => shareWithBar(f.weight, totalWeight, profile.curve[0]?.[1]),
		key: (f) => exact(f.weight),
	},
	...[
		countColumn("largest", "Largest", OPTIONAL, "The largest single count in the function"),
		kind.places ? countColumn("counts", kind.places, OPTIONAL) : NONZERO_COLUMN,
	].map((column) => ({ ...column, cell: (f) => !f.isInner && column.cell(f) })),
];

function functionColumns(search) {
	const name = (f) => {
		const line = briefName(f.name, search);
		if (f.isInner) line.prepend(element("span", "tag", INNER_TAG), " ");
		return line;
	};
	const bareName = (f) => splitPath(f.name).bare.toLowerCase();
	const rank = (f) => f.rank && formatCount(f.rank);
	return [
		{ id: "rank", title: "#", style: "number faint", cell: rank, key: (f) => f.rank ?? Infinity, ascends: true },
		{ id: "name", title: "Function", style: "name", cell: name, key: bareName, ascends: true },
		...FIGURE_COLUMNS,
	];
}

function functionDetails(f, search) {
	const figures = FIGURE_COLUMNS.filter((column) => column.style && column.cell(f));
	return [
		element("div", "code", ...markFound(f.name, search)),
		f.symbol && element("div", "code faint", ...markFound(f.symbol, search)),
		facts(figures.map((column) => [column.title, column.cell(f)])),
	];
}

function describeFunctions(matches) {
	if (!matches.length) return "No function matches.";
	const own = matches.filter((f) => !f.isInner);
	const weight = own.reduce((sum, f) => sum + Number(f.weight), 0);
	const inner = matches.length - own.length;
	const sentences = [
		own.length && `${plural(own.length, "function")} with ${shareOfAll(weight)} of the ${profile.unit}.`,
		inner && `${plural(inner, "function")} only in the stacks of others, whose ${profile.unit} include theirs.`,
	];
	return sentences.filter(Boolean).join(" ");
}

function showTable(search) {
	const { folded, foldedWeight, byLargest } = profile.table;
	const states = [["All"], ["Ran", "yes"], ["Never ran", "no"]];
	if (!kind.places)
		drawTabs(
			byId("states"),
			states.map(([label, ran]) => [label, { ...NEW_SEARCH, ran }, address.ran === ran]),
		);
	drawListing(byId("function-list"), {
		items: allFunctions,
		keep: (f) =>
			(!address.ran || Boolean(f.ran) === (address.ran === "yes")) &&
			(search ? search.matches(f.name, f.symbol) : !f.isInner),
		columns: functionColumns(search),
		order: byLargest ? "largest" : "weight",
		firstRows: 20,
		details: (f) => functionDetails(f, search),
		describe: describeFunctions,
	});
	const measure = byLargest ? "their largest count" : `their total ${profile.unit}`;
	byId("function-title").textContent = `Functions, ranked by ${measure}`;
	byId("folded-note").textContent = folded
		? `Left out: ${plural(folded, "more function")} with ${shareOfAll(foldedWeight)} of the ${profile.unit}. ` +
			"proftool show --json has them all."
		: "";
}

function contextDetails(context, search) {
	const frameLine = ({ name, place, isInlined }) =>
		element("li", "code", ...markFound(name, search), faint(` ${place}`, isInlined && ", inlined"));
	return [
		fill(element("ol", "stack"), context.stack.map(frameLine)),
		facts([
			["Allocations", formatCount(context.allocations)],
			["Mean lifetime", `${formatCount(context.lifetime)} ms`],
		]),
	];
}

function describeContexts(matches) {
	if (!matches.length) return "No context matches.";
	const bytes = matches.reduce((sum, context) => sum + Number(context.bytes), 0);
	const { folded } = profile.contexts;
	const rest = folded ? ` ${formatCount(folded)} smaller ones are left out.` : "";
	return `${plural(matches.length, "context")} with ${shareOfAll(bytes)} of the bytes.${rest}`;
}

function drawContexts(search) {
	byId("contexts").hidden = !contexts.length;
	const stackText = ({ stack }) => stack.map(({ name, line }) => `${abbreviate(name)} +${line}`).join(" \u2190 ");
	const stack = (context) => element("div", "brief", ...markFound(stackText(context), search));
	const hotness = ({ isCold }) => element("span", isCold ? "tag cold" : "tag", isCold ? "cold" : "not cold");
	drawListing(byId("context-list"), {
		prefix: "context-",
		items: contexts,
		keep: search && ((context) => search.matches(context.stack.map(({ name }) => name).join("\n"))),
		columns: [
			{ id: "stack", title: "Call stack", style: "name", cell: stack },
			{ id: "cold", title: "Hotness", cell: hotness, key: (context) => context.isCold },
			countColumn("bytes", "Bytes"),
			countColumn("allocations", "Allocations", OPTIONAL),
			countColumn("lifetime", "Mean lifetime (ms)", OPTIONAL),
		],
		order: "bytes",
		firstRows: 20,
		details: (context) => contextDetails(context, search),
		describe: describeContexts,
	});
}

function targetLines({ total, size, targets }, nameOf) {
	const line = (count, name) => element("div", "target", shareWithBar(count, total), name);
	const lines = targets.map(([name, count]) => line(count, name ? nameOf(name) : faint("not in the profile")));
	const rest = targets.reduce((left, [, count]) => left - Number(count), Number(total));
	if (size > targets.length) lines.push(line(Math.max(rest, 0), faint(plural(size - targets.length, "other"))));
	return element("div", "", ...lines);
}

function drawCalls() {
	const { size, sites } = profile.calls;
	const fullName = (name) => element("div", "code", name);
	byId("calls").hidden = !size;
	drawListing(byId("call-list"), {
		prefix: "call-",
		items: sites,
		columns: [
			{ id: "caller", title: "Caller", style: "name", cell: (site) => briefName(site.caller) },
			countColumn("total", "Calls"),
			{ id: "targets", title: "Targets", style: "name optional", cell: (site) => targetLines(site, briefName) },
		],
		order: "total",
		firstRows: 10,
		details: (site) => [fullName(site.caller), targetLines(site, fullName)],
		describe: () =>
			(sites.length < size ? `The hottest ${sites.length} of ` : "") +
			plural(size, "call site") +
			(profile.kind === "sample" ? " with more than one target." : "."),
	});
}
