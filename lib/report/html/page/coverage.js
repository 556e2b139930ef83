// The coverage pages: their data, the totals, and the choice of view.
//
// The address has a folder or a file, with a line; a view; and q, a search, which overrides them.

const report = JSON.parse(byId("data").textContent);

const MEASURES = ["lines", "functions", "instantiations", "regions", "branches", "mcdc"];
const titleOf = (measure) => (measure === "mcdc" ? "MC/DC" : capitalize(measure));
const missedOf = ({ covered, total }) => total - covered;

const NO_LISTING = { sort: null, rows: null, "function-sort": null, "function-rows": null };
const NOWHERE = { ...NO_LISTING, q: null, folder: null, file: null, line: null };

// Splits a flat array into arrays of that many values.
function groupsOf(size, values = []) {
	return Array.from({ length: values.length / size }, (_, i) => values.slice(size * i, size * (i + 1)));
}

function totalsFrom(values) {
	const pairs = groupsOf(2, values);
	return Object.fromEntries(MEASURES.map((name, i) => [name, { covered: pairs[i][0], total: pairs[i][1] }]));
}

function sumTotals(all) {
	const sum = totalsFrom(MEASURES.flatMap(() => [0, 0]));
	for (const totals of all)
		for (const name of MEASURES) {
			sum[name].covered += totals[name].covered;
			sum[name].total += totals[name].total;
		}
	return sum;
}

// The deepest folder that holds all these files, with its slash.
function commonFolder(inside) {
	let common = inside[0]?.path.replace(/[^/]*$/, "") ?? "";
	for (const { path } of inside) while (!path.startsWith(common)) common = common.replace(/[^/]*\/$/, "");
	return common;
}

// Paths are shown and addressed from there.
const root = commonFolder(report.files);

const files = report.files.map((file) => ({
	...file,
	path: file.path.slice(root.length),
	totals: totalsFrom(file.totals),
	patch: file.patch && totalsFrom(file.patch),
	missedChanges: groupsOf(2, file.missedChanges),
	lost: groupsOf(2, file.lost),
}));

const wholeTotals = sumTotals(files.map((file) => file.totals));
const hasChanges = report.hasPatch || report.hasBaseline;
const currentView = () => address.view ?? (hasChanges ? "changes" : "all");
const showsChanges = () => hasChanges && currentView() === "changes";

// Only those that the inputs have, and that say something new.
const measures = MEASURES.filter(
	(name) => wholeTotals[name].total > (name === "instantiations" ? wholeTotals.functions.total : 0),
);

function ratingOf({ covered, total }) {
	const percent = (100 * covered) / total;
	return !total ? "" : percent >= report.high ? "good" : percent >= report.low ? "partial" : "bad";
}

// The sources and the list of functions lie in scripts of their own, which call proftoolData.
// A page that is opened from a disk cannot read files in any other way.
const loaded = new Map();
window.proftoolData = (data) => loaded.set(document.currentScript.dataset.name, data);

// Gives the data, or else a notice to show until the page is drawn again.
function load(name) {
	const path = `${report.dataFolder}/${name}.js`;
	if (!loaded.has(name)) {
		loaded.set(name, { notice: element("p", "notice", "Loading\u2026") });
		const script = element("script");
		script.dataset.name = name;
		script.onerror = () => {
			const text = `${path} is missing. Keep that folder beside index.html, and reload.`;
			loaded.set(name, { notice: element("p", "notice bad", text) });
			redraw(true);
		};
		script.onload = () => redraw(true);
		script.src = path;
		document.head.append(script);
	}
	return loaded.get(name);
}

function totalsTile(title, ratio) {
	const { covered, total } = ratio;
	const share = element("strong", "", total ? formatShare(covered, total) : "\u2013");
	const counts = element("span", "", `${formatCount(covered)} of ${formatCount(total)}`);
	const missed = covered < total && element("span", "", `${formatCount(missedOf(ratio))} missed`);
	const heading = element("div", "split", element("h2", "", title), share);
	return element("section", ratingOf(ratio), heading, bar(covered, total), element("p", "note split", counts, missed));
}

function drawTotals(chosenFiles) {
	const ofPatch = report.hasPatch && showsChanges();
	const totals = sumTotals(chosenFiles.map((file) => (ofPatch ? file.patch : file.totals)));
	const title = (name) => (ofPatch && name === "lines" ? "Changed lines" : titleOf(name));
	fill(byId("totals"), measures.map((name) => totalsTile(title(name), totals[name])));
}

function drawTrail(path) {
	const names = path.match(/[^/]*\/|[^/]+/g) ?? [];
	const steps = ["All files", ...names].map((name, depth) => {
		const label = name.replace(/(?<=.)\/$/, "");
		const folder = names.slice(0, depth).join("");
		return depth === names.length && !address.q ? element("span", "", label) : link({ ...NOWHERE, folder }, label);
	});
	fill(byId("trail"), steps);
}

function drawViews(file) {
	const views = [
		...(hasChanges ? [["changes", "Changes"]] : []),
		["all", file ? "Source" : "Folders"],
		...(file ? [] : [["files", "Files"]]),
		...(wholeTotals.functions.total ? [["functions", "Functions"]] : []),
	];
	const current = views.some(([view]) => view === currentView()) ? currentView() : "all";
	const choice = ([view, label]) => [label, { ...NO_LISTING, view }, view === current];
	drawTabs(byId("views"), address.q ? [] : views.map(choice));
}

function contentOf(search, file, chosenFiles) {
	if (search) return searchResults(search);
	if (!chosenFiles.length) return [element("p", "notice bad", "This report has no such file or folder.")];
	if (currentView() === "functions") return functionList(chosenFiles);
	if (file) return sourceView(file);
	if (showsChanges()) return changeList(chosenFiles);
	return [fileList(currentView() === "files" ? chosenFiles : folderEntries(chosenFiles))];
}

let lastPlace;

function drawCoverage(isNewStep) {
	const search = searchFor(address.q ?? "");
	const path = search ? "" : (address.file ?? address.folder ?? "");
	const file = !search && files.find((one) => one.path === address.file);
	const chosenFiles = file ? [file] : files.filter((one) => one.path.startsWith(path) && (search || !address.file));
	document.title = [path, report.title].filter(Boolean).join(" \u2013 ");
	drawTotals(chosenFiles);
	drawTrail(path);
	drawViews(file);
	const content = contentOf(search, file, chosenFiles);
	if (content[0] !== byId("content").firstChild) fill(byId("content"), content);
	const place = `${currentView()} ${path}`;
	if (isNewStep && lastPlace && place !== lastPlace) {
		scrollTo(0, 0);
		if (document.activeElement === document.body)
			byId("content").querySelector("tr[tabindex]")?.focus({ preventScroll: true });
	}
	lastPlace = place;
	drawGaps();
}

// It passes over folders that hold only one folder, as the way down does.
function goUp() {
	const parentOf = (path) => path.replace(/[^/]*\/?$/, "");
	const isPassage = (folder) => commonFolder(files.filter(({ path }) => path.startsWith(folder))) !== folder;
	let folder = parentOf(address.file ?? address.folder ?? "");
	while (folder && isPassage(folder)) folder = parentOf(folder);
	go(address.q ? { q: null } : { ...NOWHERE, folder });
}

function startCoverage() {
	byId("title").replaceChildren(link({}, report.title));
	const [now, before] = [wholeTotals.lines, totalsFrom(report.baseline).lines];
	const share = ({ covered, total }) => formatShare(covered, total);
	byId("subtitle").textContent =
		plural(files.length, "file") +
		(root && ` in ${root}`) +
		(hasChanges ? ` \u00b7 ${share(now)} of all lines ran` : "") +
		(report.hasBaseline ? `, and ${share(before)} in the baseline` : "");
	const [previous, next] = [() => stepToGap(-1), () => stepToGap(1)];
	byId("previous-gap").onclick = previous;
	byId("next-gap").onclick = next;
	startPage(drawCoverage, { n: next, j: next, p: previous, k: previous, u: goUp }, NO_LISTING);
}
