// The coverage pages' tables: folders, files, functions, changes, and the results of a search.

const MOST_PLACES = 12;
const FAULT_REMARKS = { missing: "source missing", changed: "source changed", newer: "newer than the build" };

function listingOf(listing) {
	const container = element("div");
	drawListing(container, { firstRows: 100, order: "missed", ...listing });
	return container;
}

// A result of a search, and a function, open as a whole source, whichever view listed them.
function placeOf(entry, line) {
	const view = address.q || currentView() === "functions" ? hasChanges && "all" : address.view;
	return { ...NOWHERE, view, [entry.isFolder ? "folder" : "file"]: entry.path, line };
}

// The files of the current folder, and the sum of each folder in it.
function folderEntries(chosenFiles) {
	const folders = new Map();
	const entries = [];
	for (const file of chosenFiles) {
		const slash = file.path.indexOf("/", address.folder?.length);
		const path = file.path.slice(0, slash + 1);
		if (slash < 0) entries.push(file);
		else if (folders.has(path)) folders.get(path).push(file);
		else folders.set(path, [file]);
	}
	for (const inside of folders.values()) {
		const totals = sumTotals(inside.map((file) => file.totals));
		entries.push({ path: commonFolder(inside), isFolder: true, size: inside.length, totals });
	}
	return entries;
}

function rowLink(changes, ...children) {
	const anchor = link(changes, ...children);
	anchor.tabIndex = -1; // Its row takes the focus.
	return anchor;
}

function pathColumn(search) {
	const cell = (entry) => {
		const name = search ? entry.path : entry.path.slice(address.folder?.length);
		const anchor = rowLink(placeOf(entry), ...markFound(name, search));
		anchor.classList.toggle("folder", Boolean(entry.isFolder));
		const remark = entry.isFolder ? plural(entry.size, "file") : FAULT_REMARKS[entry.fault];
		return element("div", "code", anchor, remark && faint(`  ${remark}`));
	};
	return { id: "name", title: "Name", style: "name", cell, key: (entry) => entry.path, ascends: true };
}

// Its bars compare the rows, so that the most unrun code stands out.
function missedColumn(items, ratioOf) {
	const key = (item) => missedOf(ratioOf(item));
	const most = items.reduce((largest, item) => Math.max(largest, key(item)), 0);
	const cell = (item) => element("div", "missed", bar(key(item), most), key(item) ? formatCount(key(item)) : faint("0"));
	return { id: "missed", title: "Missed lines", cell, key };
}

function ratioColumn(measure, ratioOf, columnStyle) {
	const cell = (item) => {
		const ratio = ratioOf(item);
		if (!ratio.total) return faint("\u2013");
		const style = `${ratingOf(ratio)} ${measure === "lines" ? "share" : "gauge"}`;
		const node = element("div", style, formatShare(ratio.covered, ratio.total), bar(ratio.covered, ratio.total));
		node.title = `${formatCount(ratio.covered)} of ${formatCount(ratio.total)}`;
		return node;
	};
	const key = (item) => (ratioOf(item).total ? ratioOf(item).covered / ratioOf(item).total : 2);
	return { id: measure, title: titleOf(measure), style: columnStyle, cell, key, ascends: true };
}

function lineColumns(items, ratioOf) {
	const total = (item) => ratioOf(item).total;
	return [
		missedColumn(items, ratioOf),
		{ id: "size", title: "Of", style: "number optional faint", cell: (item) => formatCount(total(item)), key: total },
		ratioColumn("lines", ratioOf),
	];
}

function fileList(entries, search) {
	const others = measures.filter((name) => name !== "lines");
	const style = (name) => `number optional ${name === "functions" || name === "branches" ? "" : "wide-only"}`;
	return listingOf({
		items: entries,
		keep: search && ((entry) => search.matches(entry.path)),
		columns: [
			pathColumn(search),
			...lineColumns(entries, (entry) => entry.totals.lines),
			...others.map((name) => ratioColumn(name, (entry) => entry.totals[name], style(name))),
		],
		firstRows: search ? 10 : 100,
		target: placeOf,
		describe: (matches) => {
			const count = matches.reduce((sum, entry) => sum + (entry.size ?? 1), 0);
			return count ? `${plural(count, "file")}.` : "No file matches.";
		},
	});
}

function allFunctions(data) {
	data.all ??= files.flatMap((file, index) =>
		data.byFile[index].map(([line, name, count, covered, total]) => ({
			file,
			line,
			name,
			count,
			lines: { covered, total },
		})),
	);
	return data.all;
}

function functionList(chosenFiles, search) {
	const data = load(report.functions);
	if (data.notice) return [data.notice];
	const chosen = new Set(chosenFiles);
	const items = chosen.size === files.length ? allFunctions(data) : allFunctions(data).filter((f) => chosen.has(f.file));
	const target = (f) => placeOf(f.file, f.line);
	const name = (f) => {
		const place = faint(`  ${f.file.path.replace(/.*\//, "")}:${f.line}`);
		const line = element("div", "brief", rowLink(target(f), ...briefName(f.name, search).childNodes), place);
		line.title = `${f.name}\n${f.file.path}`;
		return line;
	};
	const calls = (f) => (f.count ? formatCount(f.count) : element("span", "bad ink", "never"));
	const listing = listingOf({
		prefix: "function-",
		items,
		keep: search && ((f) => search.anyWord.test(f.name) && search.matches(f.name, f.file.path)),
		columns: [
			{ id: "name", title: "Function", style: "name", cell: name, key: (f) => f.name.toLowerCase(), ascends: true },
			...lineColumns(items, (f) => f.lines),
			{ id: "calls", title: "Calls", style: "number optional", cell: calls, key: (f) => exact(f.count), ascends: true },
		],
		target,
		describe: ({ length }) => (length ? `${plural(length, "function")}.` : "No function matches."),
	});
	return [listing];
}

function searchResults(search) {
	const functions = wholeTotals.functions.total ? [element("h2", "", "Functions"), ...functionList(files, search)] : [];
	return [element("h2", "", "Files"), fileList(files, search), ...functions];
}

const sizeOfRanges = (ranges) => ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);

function placeLinks(file, title, ranges) {
	if (!ranges.length) return null;
	const links = ranges
		.slice(0, MOST_PLACES)
		.map(([first, last]) => rowLink(placeOf(file, first), first === last ? `${first}` : `${first}\u2013${last}`));
	const rest = ranges.length > MOST_PLACES && faint(`and ${formatCount(ranges.length - MOST_PLACES)} more`);
	return element("div", "places", faint(`${title}: `), ...links, rest);
}

// In percentage points.
function moveOf({ baseline, totals: { lines } }) {
	return baseline?.[1] && lines.total ? 100 * (lines.covered / lines.total - baseline[0] / baseline[1]) : 0;
}

function moveCell(file) {
	const move = moveOf(file);
	if (!move) return faint(file.baseline ? "\u2013" : "new");
	return element("span", move < 0 ? "bad ink" : "good ink", `${move < 0 ? "\u2212" : "+"}${Math.abs(move).toFixed(2)}`);
}

function changeList(chosenFiles) {
	const items = chosenFiles.filter(
		(file) => file.isChanged || file.lost.length || moveOf(file) || (report.hasBaseline && !file.baseline),
	);
	const path = pathColumn();
	const places = (file) => [placeLinks(file, "changed, not run", file.missedChanges), placeLinks(file, "lost", file.lost)];
	const lost = (file) => sizeOfRanges(file.lost);
	const baselineColumns = [
		{ id: "lost", title: "Lost lines", cell: (file) => formatCount(lost(file)), key: lost },
		{ id: "move", title: "Change (points)", style: "number optional", cell: moveCell, key: moveOf, ascends: true },
	];
	const listing = listingOf({
		items,
		columns: [
			{ ...path, cell: (file) => element("div", "", path.cell(file), ...places(file)) },
			...lineColumns(items, (file) => (file.patch ?? file.totals).lines),
			...(report.hasBaseline ? baselineColumns : []),
		],
		order: report.hasPatch ? "missed" : "lost",
		target: (file) => placeOf(file, (file.missedChanges[0] ?? file.lost[0])?.[0]),
		describe: ({ length }) =>
			length
				? `${plural(length, "file")}.${report.hasPatch ? " The figures count the patch's lines alone." : ""}`
				: "No code here has changed, and none has lost coverage.",
	});
	return [listing];
}
