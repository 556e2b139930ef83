// What the profile page and the coverage pages share. Text from their inputs enters a page only as
// text nodes.

const byId = (id) => document.getElementById(id);

// A count is a number, or a string where a number would round it.
const exact = (count) => (typeof count === "string" ? BigInt(count) : count);
const formatCount = (count) => BigInt(count).toLocaleString("en-US");
const plural = (count, one, many = `${one}s`) => `${formatCount(count)} ${count === 1 ? one : many}`;
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);

// It never rounds to nothing or to all.
function formatShare(part, whole) {
	const percent = (100 * Number(part)) / Number(whole);
	if (!percent) return "0%";
	if (percent >= 100) return "100%";
	if (percent < 0.01) return "<0.01%";
	if (percent > 99.9) return ">99.9%";
	return `${percent.toFixed(percent < 0.995 ? 2 : 1)}%`;
}

// Children that are no text or node, such as false and 0, are left out.
function element(tag, className, ...children) {
	const node = document.createElement(tag);
	if (className) node.className = className;
	node.append(...children.filter(Boolean));
	return node;
}

// For more children than a call may have arguments.
function fill(node, children) {
	node.replaceChildren();
	for (const child of children) node.append(child);
	return node;
}

const faint = (...children) => element("span", "faint", ...children);

function button(label, onClick) {
	const node = element("button", "", label);
	node.onclick = onClick;
	return node;
}

function bar(part, whole) {
	const filled = element("div");
	filled.style.width = `${(100 * Number(part)) / Number(whole) || 0}%`;
	return element("div", "bar", filled);
}

// Pairs of a term and its value.
function facts(pairs) {
	const rows = pairs.map(([term, value]) => element("div", "", element("dt", "", term), element("dd", "", value)));
	return element("dl", "facts", ...rows);
}

// The address holds all that the reader has chosen, and a page is drawn from it alone. So Back,
// reload and a link sent to someone else all give the same view.

const address = {};
let drawPage;

function addressWith(changes) {
	const encode = (value) => encodeURIComponent(value).replaceAll("%2F", "/");
	const pairs = Object.entries({ ...address, ...changes }).filter(([, value]) => value || value === 0);
	return `#${pairs.map(([key, value]) => `${key}=${encode(value)}`).join("&")}`;
}

// Drawing replaces the element that had the focus. Its successor has the same data-place.
function redraw(isNewStep) {
	for (const key of Object.keys(address)) delete address[key];
	Object.assign(address, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
	if (byId("search").value !== (address.q ?? "")) byId("search").value = address.q ?? "";
	const { place } = document.activeElement.dataset;
	drawPage(isNewStep);
	if (place && document.activeElement === document.body)
		document.querySelector(`[data-place="${place}"]`)?.focus({ preventScroll: true });
}

function visit(hash, replacesStep) {
	if (replacesStep || hash === (location.hash || "#")) history.replaceState(null, "", hash);
	else history.pushState(null, "", hash);
	redraw(true);
}

const go = (changes, replacesStep) => visit(addressWith(changes), replacesStep);

function link(changes, ...children) {
	const node = element("a", "", ...children);
	node.href = addressWith(changes);
	return node;
}

// A row of choices, as [label, changes to the address, whether it is the current one].
function drawTabs(container, choices) {
	const tabs = choices.map(([label, changes, isCurrent], index) => {
		const tab = link(changes, label);
		tab.dataset.place = `${container.id}-${index}`;
		if (isCurrent) tab.setAttribute("aria-current", "true");
		return tab;
	});
	container.replaceChildren(...tabs);
}

// Makes the items one stop for Tab. The arrow keys move among them.
function moveWithArrows(container, items) {
	for (const item of items) item.tabIndex = item === items[0] ? 0 : -1;
	container.onkeydown = (event) => {
		const at = items.indexOf(event.target);
		const steps = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1 };
		const next = items[{ ...steps, Home: 0, End: items.length - 1 }[event.key]];
		if (at < 0 || !next || event.altKey || event.metaKey) return;
		event.preventDefault();
		[event.target.tabIndex, next.tabIndex] = [-1, 0];
		next.focus();
	};
}

// shortcuts has a function for each key. searchResets holds the changes that go with a new search.
function startPage(draw, shortcuts, searchResets) {
	drawPage = draw;
	const search = byId("search");
	search.oninput = () => go({ ...searchResets, q: search.value }, Boolean(address.q));
	search.onkeydown = (event) => {
		if (event.key !== "Enter" && event.key !== "ArrowDown") return;
		event.preventDefault();
		[...document.querySelectorAll("tr[tabindex]")].find((row) => row.offsetParent)?.focus();
	};
	addEventListener("keydown", (event) => {
		const action = { ...shortcuts, "/": () => search.select() }[event.key];
		if (!action || event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
		event.preventDefault();
		action();
	});
	addEventListener("click", (event) => {
		const anchor = event.target.closest("a");
		if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
		event.preventDefault();
		visit(anchor.getAttribute("href"));
	});
	addEventListener("popstate", () => redraw(false));
	redraw(true);
}
