// Long function names on one line, and the search for them.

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

// Gives null for an empty text. A name matches if it holds every word, in any case and order. An
// ellipsis parts words too, so that a name is found as it is displayed.
function searchFor(text, separators = /:?\s+|\u2026/) {
	const words = text.split(separators).filter(Boolean);
	if (!words.length) return null;
	const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
	const patterns = escaped.map((word) => new RegExp(word, "i"));
	return {
		matches: (name, other = "") => patterns.every((word) => word.test(name) || word.test(other)),
		anyWord: new RegExp(`(${escaped.join("|")})`, "i"),
	};
}

function markFound(text, search) {
	if (!search) return [text];
	return text.split(search.anyWord).map((piece, index) => (index % 2 ? element("mark", "", piece) : piece));
}

function briefName(name, search) {
	const { path, bare } = splitPath(name);
	const short = abbreviate(bare);
	const hidesMatch = search?.matches(bare) && !search.matches(short);
	const line = element("div", "brief", ...markFound(hidesMatch ? bare : short, search));
	if (path) line.append(faint("  ", ...markFound(path, search)));
	return line;
}
