// The hottest indirect calls, and where they went.

const FIRST_CALLS = 10;

function targetLine(count, total, ...name) {
	return element("div", "target", shareWithBar(count, total), element("div", "name", ...name));
}

function callRow({ caller, total, size, targets }) {
	const lines = targets.map(([name, count]) =>
		targetLine(
			count,
			total,
			...(name ? nameParts(name) : [element("span", "faint", "not in the profile")]),
		),
	);
	if (size > targets.length) {
		const rest = targets.reduce((left, [, count]) => left - Number(count), Number(total));
		lines.push(
			targetLine(
				Math.max(rest, 0),
				total,
				element("span", "faint", plural(size - targets.length, "other")),
			),
		);
	}
	return tableRow(
		element("td", "name", ...nameParts(caller)),
		element("td", "number", formatCount(total)),
		element("td", "", ...lines),
	);
}

function showCalls() {
	const { size, sites } = profile.calls;
	const drawUpTo = (limit) => {
		const shown = sites.slice(0, limit);
		byId("call-rows").replaceChildren(...shown.map(callRow));
		byId("more-calls").hidden = shown.length === sites.length;
		byId("calls-note").textContent =
			(shown.length < size ? `The hottest ${shown.length} of ` : "") +
			plural(size, "call site") +
			(profile.kind === "sample" ? " with more than one target." : ".");
	};
	byId("calls").hidden = !size;
	byId("more-calls").onclick = () => drawUpTo(sites.length);
	drawUpTo(FIRST_CALLS);
}
