// What is known of each line of a source, and how it is put into words.

// These are the bits of enum coverage_branch_flag.
const BRANCH = { exception: 1, fallThrough: 2, ignored: 4, unreached: 8, ifTrue: 16, ifFalse: 32, inMacro: 64 };

const isMissed = (record) => !record.count && !record.isIgnored;

// Compilers count columns in bytes, from 1. A byte that is not UTF-8 has become one U+FFFD.
function offsetOf(text, column) {
	let [offset, bytes] = [0, 1];
	for (const character of text) {
		if (bytes >= column) break;
		const code = character.codePointAt(0);
		bytes += code < 0x80 || code === 0xfffd ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
		offset += character.length;
	}
	return offset;
}

// Only a condition's start is recorded. It is taken to end at the next operator of its own depth.
// For one in a macro, the macro's name stands.
function conditionAt({ text }, { column, isInMacro }) {
	const start = offsetOf(text, column);
	const rest = text.slice(start);
	if (isInMacro) return [start, start + /^\S?\w*/.exec(rest)[0].length];
	let [depth, size] = [0, rest.length];
	for (const { 0: token, index } of rest.matchAll(/"(?:\\.|[^"\\])*"|'\\?.'|::|&&|\|\||\/[/*]|[()[\]?:;{},]/g)) {
		if (token === "(" || token === "[") depth++;
		else if (token === ")" || token === "]" ? !depth-- : !depth && !/^(["']|::)/.test(token)) {
			size = index;
			break;
		}
	}
	return [start, start + rest.slice(0, size).trimEnd().length];
}

function addUnrunParts(lines, [first, column, last, endColumn]) {
	for (const line of lines.slice(Math.max(first - 1, 0), last)) {
		const start = line.number === first ? offsetOf(line.text, column) : 0;
		const part = line.text.slice(start, line.number === last ? offsetOf(line.text, endColumn) : undefined);
		const indent = part.length - part.trimStart().length;
		if (line.count && part.trim()) (line.unrun ??= []).push([start + indent, start + part.trimEnd().length]);
	}
}

function markRanges(lines, ranges, property) {
	let next = 0;
	for (const line of lines) {
		while (next < ranges.length && ranges[next + 1] < line.number) next += 2;
		line[property] = ranges[next] <= line.number;
	}
}

function stateOf(line) {
	if (line.count === 0) return "bad";
	const isPartial = line.unrun || [line.branches, line.conditions, line.functions].some((list) => list?.some(isMissed));
	return isPartial ? "partial" : line.count ? "good" : "";
}

// One for each line of the text, and then for each line past its end that has a record.
function linesOf(data) {
	const lines = data.text.map((text, index) => ({ number: index + 1, text }));
	const beyond = new Map();
	const lineAt = (number) => {
		if (number && !lines[number - 1] && !beyond.has(number)) beyond.set(number, { number, text: "" });
		return lines[number - 1] ?? beyond.get(number) ?? {};
	};
	const add = (number, list, record) => (lineAt(number)[list] ??= []).push(record);
	for (const [number, count] of groupsOf(2, data.lines)) lineAt(number).count = count;
	for (const [number, name, count] of data.functions) add(number, "functions", { name, count });
	for (const [number, column, flags, count, label] of data.branches)
		add(number, "branches", { column, flags, count, label, isIgnored: flags & BRANCH.ignored, isInMacro: flags & BRANCH.inMacro });
	for (const [number, columnLine, column, index, outcome, isIgnored, count, label] of data.conditions) {
		const line = lines[(columnLine || number) - 1] ?? { text: "" };
		const isInMacro = line.branches?.find((branch) => branch.column === column)?.isInMacro;
		add(number, "conditions", { line, column, index, outcome, isIgnored, isInMacro, count, label });
	}
	for (const stretch of groupsOf(4, data.unrun)) addUnrunParts(lines, stretch);
	const all = lines.concat([...beyond.values()].sort((a, b) => a.number - b.number));
	markRanges(all, data.excluded, "isExcluded");
	markRanges(all, data.changed, "isChanged");
	markRanges(all, data.lost, "isLost");
	for (const [index, line] of all.entries()) Object.assign(line, { index, state: stateOf(line) });
	return all;
}

// Unrun lines with no other code between them are one gap. Each line that ran in part is one too.
function gapsOf(lines, onlyChanges) {
	const gaps = [];
	let open = null;
	for (const line of lines.filter(({ state }) => state)) {
		const isGap = line.state !== "good" && (!onlyChanges || line.isChanged || line.isLost);
		if (isGap && open && line.state === "bad" && !line.functions) open.last = line;
		else if (isGap) gaps.push({ first: line, last: line });
		open = isGap && line.state === "bad" ? gaps.at(-1) : null;
	}
	return gaps;
}

function sideOf({ flags }) {
	return flags & BRANCH.ifTrue ? "true" : flags & BRANCH.ifFalse ? "false" : "";
}

// A few words on what the line lacks.
function remarkOn({ count, isLost, unrun, functions = [], branches = [], conditions = [] }) {
	const share = (list, noun) => {
		const counted = list.filter((record) => !record.isIgnored);
		return list.some(isMissed) && `${list.filter(isMissed).length} of ${counted.length} ${noun} missed`;
	};
	const [missed, ...moreMissed] = branches.filter(isMissed);
	const isPlain = missed && !moreMissed.length && sideOf(missed) && !missed.isInMacro;
	const where = missed?.isInMacro && moreMissed.every((branch) => branch.isInMacro) ? " in a macro" : "";
	const remarks = [
		isLost && "ran in the baseline",
		functions.length && functions.every(isMissed) ? "never called" : share(functions, "instantiations"),
		count !== 0 && missed && (isPlain ? `never ${sideOf(missed)}` : share(branches, "branches") + where),
		count !== 0 && conditions.some(isMissed) && "MC/DC incomplete",
	];
	return remarks.filter(Boolean).join(" \u00b7 ") || (unrun ? "ran in part" : "");
}

const times = (count) => (count === 1 ? "once" : `${formatCount(count)} times`);

function conditionText(line, record) {
	const text = record.label ?? (record.column ? line.text.slice(...conditionAt(line, record)) : "");
	return text && record.isInMacro ? `inside ${text}` : text;
}

function branchOutcome(line, branch, index) {
	const name = conditionText(line, branch) || `branch ${index + 1}`;
	const sort = branch.flags & BRANCH.exception ? " (exception)" : branch.flags & BRANCH.fallThrough ? " (falls through)" : "";
	const side = sideOf(branch) || "taken";
	return [branch, name + sort, branch.count ? `${side} ${times(branch.count)}` : `never ${side}`];
}

// A condition's two outcomes follow each other. They share a row if they fared alike.
function conditionOutcomes(line) {
	const isTwin = (a, b) => a && b && a.outcome > b.outcome && a.index === b.index && isMissed(a) === isMissed(b);
	return line.conditions?.flatMap((condition, at, all) => {
		if (isTwin(all[at - 1], condition)) return [];
		const name = `C${condition.index + 1} ${conditionText(condition.line, condition)}`;
		const when = isTwin(condition, all[at + 1]) ? "by itself" : `when ${Boolean(condition.outcome)}`;
		return [[condition, name, `${condition.count ? "decided" : "never decided"} the result ${when}`]];
	});
}

// Each outcome is a record, its name, and what became of it.
function outcomeList(title, outcomes) {
	if (!outcomes?.length) return [];
	const cells = outcomes.flatMap(([record, name, text]) => {
		const [ink, sign] = record.isIgnored ? ["ink", "\u2013"] : record.count ? ["good ink", "\u2713"] : ["bad ink", "\u2717"];
		const verdict = element("span", isMissed(record) ? ink : "faint", text, record.isIgnored && " (excluded)");
		return [element("span", ink, sign), element("span", "", name), verdict];
	});
	return [element("h3", "", title), fill(element("div", "outcomes"), cells)];
}

// Null if there is nothing to add to the line's count.
function explanationOf(line) {
	const functions = line.functions?.map((f) => [f, f.name, f.count ? `called ${times(f.count)}` : "never called"]);
	const parts = [
		...outcomeList(functions?.length > 1 ? "Instantiations" : "Function", functions),
		...outcomeList("Parts of the line", line.unrun?.map((part) => [{}, line.text.slice(...part), "never ran"])),
		...outcomeList("Branches", line.branches?.map((branch, index) => branchOutcome(line, branch, index))),
		...outcomeList("MC/DC", conditionOutcomes(line)),
	];
	return parts.length ? element("div", "explanation", ...parts) : null;
}
