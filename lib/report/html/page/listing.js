// A table that sorts, grows on request, and is used with the keyboard too.
//
// A listing has:
//   prefix     of its keys in the address, if a page has several
//   items      all its rows; keep(item), if given, selects among them
//   columns    each with an id, a title and cell(item); key(item) if it sorts; optionally a hint, a
//              style, and ascends if a first click sorts it upwards
//   order      the id of the column that it sorts by at first
//   target(item) or details(item)    where a row leads, or what it unfolds
//   describe(matches)                a sentence about the rows

const FIRST_ROWS = 50;
const MORE_ROWS = 500;

// The last order of each array of items, since typing a search must not sort it again.
const lastOrders = new WeakMap();

function sortedIndexes(items, column, ascends) {
	const name = `${column.id} ${ascends}`;
	if (lastOrders.get(items)?.name !== name) {
		const keys = items.map(column.key);
		const sign = ascends ? 1 : -1;
		const indexes = [...keys.keys()].sort((a, b) => sign * ((keys[a] > keys[b]) - (keys[a] < keys[b])));
		lastOrders.set(items, { name, indexes });
	}
	return lastOrders.get(items).indexes;
}

// In the address, "ID" is a column's first direction and "-ID" the other.
function chosenOrder({ prefix = "", columns, order }) {
	const chosen = address[`${prefix}sort`] ?? order;
	const withId = (id) => columns.find((column) => column.key && column.id === id);
	const column = withId(chosen.replace(/^-/, "")) ?? withId(order);
	const isReversed = chosen.startsWith("-");
	return { column, isReversed, ascends: Boolean(column.ascends) !== isReversed };
}

function headerCell({ prefix = "" }, column, order) {
	const cell = element("th", column.style ?? "number");
	const isChosen = column === order.column;
	const sort = isChosen && !order.isReversed ? `-${column.id}` : column.id;
	const title = column.key ? button(column.title, () => go({ [`${prefix}sort`]: sort })) : faint(column.title);
	title.dataset.place = `${prefix}sort-${column.id}`;
	if (isChosen) cell.setAttribute("aria-sort", order.ascends ? "ascending" : "descending");
	if (column.hint) cell.title = column.hint;
	cell.append(title);
	return cell;
}

// The row of one item, and below it its details if they are open.
function itemRows({ prefix = "", items, columns, target, details }, index) {
	const item = items[index];
	const cells = columns.map((column) => element("td", column.style ?? "number", column.cell(item)));
	const row = element("tr", "item", ...cells);
	const isOpen = details && address[`${prefix}open`] === String(index);
	const choose = () => (details ? go({ [`${prefix}open`]: !isOpen && index }, true) : go(target(item)));
	row.dataset.place = `${prefix}row-${index}`;
	row.onclick = (event) => {
		if (getSelection().isCollapsed && !event.target.closest("a")) choose();
	};
	row.onkeydown = (event) => {
		if (event.target !== row || (event.key !== "Enter" && event.key !== " ")) return;
		event.preventDefault();
		choose();
	};
	if (details) row.setAttribute("aria-expanded", isOpen);
	if (!isOpen) return [row];
	const cell = element("td", "", ...details(item));
	cell.colSpan = columns.length;
	return [row, element("tr", "details", cell)];
}

function drawListing(container, listing) {
	const { prefix = "", items, keep, columns, firstRows = FIRST_ROWS } = listing;
	const order = chosenOrder(listing);
	const indexes = sortedIndexes(items, order.column, order.ascends);
	const matches = keep ? indexes.filter((index) => keep(items[index])) : indexes;
	const shown = matches.slice(0, Number(address[`${prefix}rows`]) || firstRows);
	const body = fill(
		element("tbody"),
		shown.flatMap((index) => itemRows(listing, index)),
	);
	moveWithArrows(body, [...body.querySelectorAll(".item")]);
	const header = element("tr", "", ...columns.map((column) => headerCell(listing, column, order)));
	const more = button("Show more", () => go({ [`${prefix}rows`]: shown.length + MORE_ROWS }, true));
	more.dataset.place = `${prefix}more`;
	const isCut = shown.length < matches.length;
	const sentence = listing.describe(matches.map((index) => items[index]));
	const status = element("span", "status", sentence, isCut && ` The first ${formatCount(shown.length)} are shown.`);
	status.setAttribute("role", "status");
	container.replaceChildren(
		shown.length ? element("table", "", element("thead", "", header), body) : "",
		element("p", "note", isCut && more, status),
	);
}
