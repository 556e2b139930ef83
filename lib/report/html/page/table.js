// The table of functions, to search and sort.

const FIRST_ROWS = 20;
const MORE_ROWS = 200;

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

const exact = (count) => (typeof count === "string" ? BigInt(count) : count);

const PLACES_COLUMN = { title: kind.places, cell: (f) => [formatCount(f.counts)], key: (f) => f.counts };

const NONZERO_COLUMN = {
	title: "Non-zero",
	hint: "How many of the function's counts are above zero",
	cell: (f) => [`${formatCount(f.nonzero)} of ${formatCount(f.counts)}`],
	key: (f) => f.nonzero / f.counts || 0,
};

// Each has a cell's content, a key to sort by, and the direction of a first click.
const COLUMNS = [
	{ title: "#", style: "number faint", cell: (f) => [formatCount(f.rank)], key: (f) => f.rank, first: 1 },
	{
		title: "Function",
		style: "name",
		cell: (f, pattern) => nameParts(f.name, pattern, f.symbol),
		key: (f) => splitPath(f.name).bare.toLowerCase(),
		first: 1,
	},
	{ title: capitalize(profile.unit), cell: (f) => [formatCount(f.weight)], key: (f) => exact(f.weight) },
	{
		title: "Share",
		cell: (f) => [shareWithBar(f.weight, totalWeight, functions[0].weight)],
		key: (f) => exact(f.weight),
	},
	{
		title: "Largest",
		hint: "The largest single count in the function",
		cell: (f) => [formatCount(f.largest)],
		key: (f) => exact(f.largest),
	},
	kind.places ? PLACES_COLUMN : NONZERO_COLUMN,
].map((column) => ({ style: "number", first: -1, ...column }));

const listing = { column: COLUMNS[2], direction: -1, sorted: functions, limit: FIRST_ROWS };

// It finds the search text in any case. Its group makes split keep what it found.
function searchPattern() {
	const text = byId("search").value.trim();
	return text ? new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : null;
}

function drawRows() {
	const pattern = searchPattern();
	const state = byId("state").value;
	const matches = listing.sorted.filter(
		(f) =>
			(!state || f.ran === Number(state)) &&
			(!pattern || pattern.test(f.name) || pattern.test(f.symbol ?? "")),
	);
	const shown = matches.slice(0, listing.limit);
	byId("rows").replaceChildren(
		...shown.map((f) =>
			tableRow(...COLUMNS.map(({ style, cell }) => element("td", style, ...cell(f, pattern)))),
		),
	);
	const weight = matches.reduce((sum, f) => sum + Number(f.weight), 0);
	byId("more-rows").hidden = shown.length === matches.length;
	byId("table-note").textContent = !matches.length
		? "No function matches."
		: `${plural(matches.length, "function")} with ${formatShare(weight)} of the ${profile.unit}` +
			(shown.length < matches.length ? `; the first ${formatCount(shown.length)} are shown.` : ".");
	for (const column of COLUMNS) column.header.removeAttribute("aria-sort");
	listing.column.header.setAttribute("aria-sort", listing.direction > 0 ? "ascending" : "descending");
}

function sortBy(column) {
	const direction = column === listing.column ? -listing.direction : column.first;
	const keyed = functions.map((f) => [column.key(f), f]);
	keyed.sort(([a], [b]) => direction * ((a > b) - (a < b)));
	Object.assign(listing, { column, direction, sorted: keyed.map(([, f]) => f) });
	drawRows();
}

function showTable() {
	for (const column of COLUMNS) {
		column.header = element(
			"th",
			column.style === "name" ? "" : "number",
			button(column.title, () => sortBy(column)),
		);
		column.header.title = column.hint ?? "";
		byId("columns").append(column.header);
	}
	const drawUpTo = (limit) => {
		listing.limit = limit;
		drawRows();
	};
	byId("search").oninput = byId("state").onchange = () => drawUpTo(FIRST_ROWS);
	byId("more-rows").onclick = () => drawUpTo(listing.limit + MORE_ROWS);
	const { folded, foldedWeight } = profile.table;
	if (folded)
		byId("folded-note").textContent =
			`The cold tail is folded: ${plural(folded, "more function")} with ${formatShare(foldedWeight)} of the ` +
			`${profile.unit}. The table neither lists nor searches them; proftool show --json has them all.`;
	drawRows();
}
