// Colours for comments, strings and keywords. One rough rule serves all languages in C's family.

const LONGEST_COLOURED_LINE = 1000;
const C_FAMILY = /\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|inc|inl|ipp|tcc|def|m|mm|rs|go|java|kt|swift|cs|d|[jt]sx?)$|\/[^./]*$/i;
const C_ITSELF = /\.([ch](c|h|pp|xx)?|cu|inc|inl|ipp|tcc|def|mm?)$|\/[^./]*$/i;

const KEYWORDS = `auto bool break case catch char class const constexpr continue default delete do double else enum
	extern false float for goto if inline int long namespace new nullptr operator private protected public return
	short signed sizeof static struct switch template this throw true try typedef typename union unsigned using
	virtual void volatile while`;
// In C and C++ these are ordinary names.
const OTHER_KEYWORDS = "as fn function impl in let loop match mod mut pub self trait unsafe use where";

// Null for a source that gets no colours.
function tokenPatternFor(path) {
	if (!C_FAMILY.test(path)) return null;
	const words = C_ITSELF.test(path) ? KEYWORDS : `${KEYWORDS} ${OTHER_KEYWORDS}`;
	const patterns = [
		/(\/\/.*|\/\*.*?(?:\*\/|$))/.source,
		/("(?:\\.|[^"\\])*"|'(?:\\[^']+|\\'|[^'\\])')/.source,
		`^\\s*#\\s*[a-z]+|\\b(?:${words.split(/\s+/).join("|")})\\b`,
	];
	return new RegExp(patterns.join("|"), "g");
}

// Gives the line's [start, end, class], and whether it ends inside a comment.
function tokensOf({ text, startsInComment }, pattern) {
	if (text.length > LONGEST_COLOURED_LINE) return { tokens: [], endsInComment: false };
	const lead = startsInComment ? "/*" : "";
	const found = [...(lead + text).matchAll(pattern)];
	const tokens = found.map(({ 0: token, 1: comment, 2: string, index }) => [
		Math.max(index - lead.length, 0),
		index - lead.length + token.length,
		comment ? "comment" : string ? "string" : "keyword",
	]);
	return { tokens, endsInComment: /^\/\*(?!.*\*\/$)/.test(found.at(-1)?.[1] ?? "") };
}

function findBlockComments(lines, pattern) {
	let isInside = false;
	for (const line of lines) {
		line.startsInComment = isInside;
		if (isInside || line.text.includes("/*")) isInside = tokensOf(line, pattern).endsInComment;
	}
}

// Cuts the text wherever one of the [start, end, class] begins or ends. They may overlap.
function styledText(text, styles) {
	const cuts = [...new Set([0, text.length, ...styles.flatMap(([start, end]) => [start, end])])].sort((a, b) => a - b);
	return cuts.slice(1).map((end, index) => {
		const piece = text.slice(cuts[index], end);
		const classes = styles.filter((style) => style[0] < end && end <= style[1]).map((style) => style[2]);
		return classes.length ? element("span", classes.join(" "), piece) : piece;
	});
}
