// What all parts share. Text from the profile enters the page only as text nodes.

const byId = (id) => document.getElementById(id);
const profile = JSON.parse(byId("data").textContent);

// Kinds with `places` list only what they saw: counts of zero are missing, and so are idle functions.
const kind = {
	instr: { title: "LLVM instrumentation profile", ran: "of the functions ran" },
	gcda: { title: "GCC profile", ran: "of the functions ran" },
	sample: {
		title: "Sample profile",
		ran: "of its functions were sampled",
		places: "Lines",
	},
	memprof: {
		title: "MemProf heap profile",
		ran: "of its functions allocated",
		places: "Contexts",
	},
}[profile.kind];

// A count is a number, or a string where a number would round it.
const totalWeight = Number(profile.weight);
const formatCount = (count) => BigInt(count).toLocaleString("en-US");
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);

// It never rounds to nothing or to all.
function formatShare(part, whole = totalWeight) {
	const percent = (100 * Number(part)) / Number(whole);
	if (!percent) return "0%";
	if (percent >= 100) return "100%";
	if (percent < 0.01) return "<0.01%";
	if (percent > 99.9) return ">99.9%";
	return `${percent.toFixed(percent < 0.995 ? 2 : 1)}%`;
}

function element(tag, className, ...children) {
	const node = document.createElement(tag);
	if (className) node.className = className;
	node.append(...children);
	return node;
}

function button(label, onClick) {
	const node = element("button", "", label);
	node.addEventListener("click", onClick);
	return node;
}

function bar(part, whole) {
	const fill = element("div");
	fill.style.width = `${(100 * Number(part)) / Number(whole) || 0}%`;
	return element("div", "bar", fill);
}

function shareWithBar(part, whole, fullBar = whole) {
	return element("div", "share", formatShare(part, whole), bar(part, fullBar));
}

// A static function's name starts with its source path, which would push the name out of sight.
function splitPath(name) {
	const match = /^((?:[A-Z]:)?[^;:<([]+)(?:;|:(?!:))(.+)$/s.exec(name);
	return match?.[1].includes(".") ? { path: match[1], bare: match[2] } : { path: "", bare: name };
}

const SHORT_NAME = 84;

// Leaves out what lies in more than that many brackets. Rust's leading "<Type as Trait>" is not one.
function elide(name, deepest) {
	let [text, depth] = ["", name.startsWith("<") ? -1 : 0];
	for (const token of name.match(/operator(?:<=>|<<?|>>?|\(\))|->|\(anonymous namespace\)|\(\)|./gsu) ??
		[]) {
		if (token === ">" || token === ")") depth--;
		if (depth <= deepest) text += token;
		if ((token === "<" || token === "(") && depth++ === deepest) text += "\u2026";
	}
	return text;
}

// Long lists of types would hide which function it is.
function abbreviate(name) {
	let short = name;
	for (let deepest = 2; short.length > SHORT_NAME && deepest >= 0; deepest--) short = elide(name, deepest);
	return short;
}

// A name on one line, and in full for when its row is open. It marks what the pattern finds.
function nameParts(name, pattern, symbol) {
	const mark = (text) =>
		pattern
			? text.split(pattern).map((piece, index) => (index % 2 ? element("mark", "", piece) : piece))
			: [text];
	const { path, bare } = splitPath(name);
	const short = abbreviate(bare);
	const line = element("div", "brief", ...mark(pattern?.test(bare) && !pattern.test(short) ? bare : short));
	if (path) line.append(element("span", "faint", "  ", ...mark(path)));
	const full = element("div", "full", ...mark(name));
	if (symbol) full.append(element("div", "faint", ...mark(symbol)));
	return [line, full];
}

// A click unfolds the names that a row has cut.
function tableRow(...cells) {
	const row = element("tr", "", ...cells);
	row.addEventListener("click", () => {
		if (getSelection().isCollapsed) row.classList.toggle("open");
	});
	return row;
}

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
