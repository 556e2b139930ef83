// A source with its counts, and the way from gap to gap.
//
// A long source is cut into chunks. Each is plain text, which the browser can still search, until it
// comes near the window.

const CHUNK_LINES = 250;
const EAGER_CHUNKS = 6;
const RAIL_STEPS = 400;

const SIGNS = { bad: "\u2717", partial: "\u25d0" };
const STATE_NAMES = { bad: "never ran", partial: "ran in part" };
const shortCounts = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

let source; // The one that was last shown.

function lineStyles(line) {
	const oneSided = line.count ? (line.branches ?? []).filter((branch) => isMissed(branch) && branch.column) : [];
	return [
		...(source.tokenPattern ? tokensOf(line, source.tokenPattern).tokens : []),
		...oneSided.map((branch) => [...conditionAt(line, branch), "one-sided"]),
		...(line.unrun ?? []).map((part) => [...part, "unrun"]),
	];
}

function countCell({ count }) {
	if (count === undefined) return element("span", "count");
	const cell = element("span", "count ink", count < 10000 ? String(count) : shortCounts.format(count));
	cell.title = `Ran ${times(count)}`;
	return cell;
}

function lineRow(line) {
	const opensExclusion = line.isExcluded && !source.lines[line.index - 1]?.isExcluded;
	const remark = opensExclusion ? "excluded" : remarkOn(line);
	const sign = element("span", "sign ink", SIGNS[line.state] ?? (line.isExcluded && "\u2013"));
	sign.title = STATE_NAMES[line.state] ?? (line.isExcluded ? "excluded" : "");
	const change = element("span", "change", line.isChanged ? "+" : line.isLost && "\u2193");
	const text = fill(element("span", "text"), styledText(line.text, lineStyles(line)));
	if (remark) text.append(element("span", "remark", remark));
	const number = rowLink({ line: line.number }, String(line.number));
	const row = element("div", `line ${line.state}`, change, number, countCell(line), sign, text);
	row.classList.toggle("changed", line.isChanged || line.isLost);
	row.classList.toggle("excluded", line.isExcluded);
	row.onclick = (event) => {
		if (!getSelection().isCollapsed || event.target === number) return;
		go({ line: source.chosen !== line && line.number }, true);
	};
	return (line.row = row);
}

function fillChunk(chunk) {
	if (!chunk?.node.classList.contains("plain")) return;
	source.watcher.unobserve(chunk.node);
	chunk.node.classList.remove("plain");
	fill(chunk.node, chunk.lines.map(lineRow));
}

function chunkOf(lines) {
	const node = element("div", "chunk plain", lines.map((line) => `${line.text}\n`).join(""));
	node.style.containIntrinsicHeight = `${20 * lines.length}px`;
	return { node, lines };
}

function noticeOf(file, data) {
	const notices = {
		missing: `The source cannot be shown: ${data.reason}. These are its counts alone.`,
		changed: `This source has changed since the build: ${data.reason}. Counts may stand beside the wrong lines.`,
		newer: "This source is newer than the build. If it has changed since, counts may stand beside the wrong lines.",
	};
	return file.fault && element("p", "notice partial", notices[file.fault]);
}

function legend() {
	const parts = ["\u2717 never ran", "\u25d0 ran in part", "\u2013 excluded"];
	if (hasChanges) parts.push("+ changed", "\u2193 lost coverage");
	parts.push("Click a line for its details and its address", "n, p: next and previous gap", "u: up");
	return element("p", "note", parts.join(" \u2002\u00b7\u2002 "));
}

function buildSource(file, data) {
	source?.watcher.disconnect();
	const lines = linesOf(data);
	const chunks = [];
	for (let at = 0; at < lines.length; at += CHUNK_LINES) chunks.push(chunkOf(lines.slice(at, at + CHUNK_LINES)));
	const onApproach = (entries) => {
		for (const { isIntersecting, target } of entries)
			if (isIntersecting) fillChunk(chunks.find(({ node }) => node === target));
	};
	const listing = fill(element("div", "source"), chunks.map(({ node }) => node));
	listing.style.tabSize = report.tabSize;
	source = {
		file,
		lines,
		chunks,
		tokenPattern: tokenPatternFor(root + file.path),
		node: element("div", "", noticeOf(file, data), listing, legend()),
		watcher: new IntersectionObserver(onApproach, { rootMargin: "1500px" }),
	};
	if (source.tokenPattern) findBlockComments(lines, source.tokenPattern);
	for (const chunk of chunks) source.watcher.observe(chunk.node);
	chunks.slice(0, chunks.length > EAGER_CHUNKS ? 1 : EAGER_CHUNKS).forEach(fillChunk);
}

function sourceView(file) {
	const data = load(file.data);
	if (data.notice) return [data.notice];
	if (source?.file !== file || source.view !== address.view) buildSource(file, data);
	source.view = address.view;
	return [source.node];
}

function chooseLine(line) {
	source.chosen?.row.classList.remove("chosen");
	source.explanation?.remove();
	source.chosen = line;
	if (!line) return;
	const at = Math.floor(line.index / CHUNK_LINES);
	for (const near of [at - 1, at, at + 1]) fillChunk(source.chunks[near]);
	line.row.classList.add("chosen");
	source.explanation = explanationOf(line);
	if (source.explanation) line.row.after(source.explanation);
	const { top } = line.row.getBoundingClientRect();
	const { bottom } = (source.explanation ?? line.row).getBoundingClientRect();
	if (top < byId("toolbar").offsetHeight || bottom > innerHeight - 40) scrollBy(0, top - innerHeight / 3);
}

// Marks beside the scroll bar show where the gaps are.
function drawRail(gaps) {
	const marks = new Map();
	for (const { first, last } of gaps) {
		const step = Math.floor((RAIL_STEPS * first.index) / source.lines.length);
		if (marks.get(step)?.className === "bad") continue;
		const mark = rowLink({ line: first.number });
		mark.className = first.state;
		mark.title = `Line ${first.number}`;
		mark.style.top = `${(100 * step) / RAIL_STEPS}%`;
		mark.style.height = `${(100 * (last.index - first.index + 1)) / source.lines.length}%`;
		marks.set(step, mark);
	}
	fill(byId("rail"), marks.values());
}

function drawGaps() {
	byId("gaps").hidden = byId("rail").hidden = !source?.node.isConnected;
	if (byId("gaps").hidden) return;
	if (!source.gaps) drawRail((source.gaps = gapsOf(source.lines, showsChanges())));
	const { gaps, lines } = source;
	const number = Number(address.line);
	chooseLine(lines.find((line) => line.number === number));
	const at = gaps.findIndex(({ first, last }) => first.number <= number && number <= last.number);
	const count = at < 0 ? plural(gaps.length, "gap") : `Gap ${formatCount(at + 1)} of ${formatCount(gaps.length)}`;
	byId("gap-note").textContent = (gaps.length ? count : "No gaps") + (showsChanges() ? " in the changes" : "");
	byId("previous-gap").hidden = byId("next-gap").hidden = !gaps.length;
}

// Past the last gap comes the first.
function stepToGap(direction) {
	if (!source?.node.isConnected) return;
	const { gaps } = source;
	const number = source.chosen?.number ?? 0;
	const gap =
		direction > 0
			? (gaps.find(({ first }) => first.number > number) ?? gaps[0])
			: (gaps.findLast(({ last }) => last.number < number) ?? gaps.at(-1));
	if (gap) go({ line: gap.first.number }, true);
}
