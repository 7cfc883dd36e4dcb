package sanitize

// An outline is what one reading of a text notes for all the rules, so that
// they go from word to word or from sign to sign and do not each read every byte.
type outline struct {
	runs       []run
	separators []int32 // the offsets of fieldMark
	quotes     []int32 // the offsets of quoteStart
	holds      traits  // of the whole text
}

// A run is a stretch of letters and digits.
type run struct {
	from, to int32
	holds    traits
	next     byte // what follows the run, or 0
}

// after returns the part of the run from offset i on. There is none if start >= end.
func (r run) after(i int) (start, end int) { return max(int(r.from), i), int(r.to) }

// Traits are the kinds of byte that some text holds.
type traits uint16

const (
	aLower traits = 1 << iota
	anUpper
	aDigit
	aSeparator
	aQuote
	aParenthesis
	aSlash
	aHyphen
	anAtSign
	aPercentSign
	aTab

	anAlnum = aLower | anUpper | aDigit
)

func (t traits) any(of traits) bool { return t&of != 0 }

var byteTraits = func() (table [256]traits) {
	for trait, set := range map[traits]*charset{
		aLower: lower, anUpper: upper, aDigit: digit, aSeparator: fieldMark, aQuote: quoteStart,
		aParenthesis: chars("("), aSlash: slash, aHyphen: dashes, anAtSign: chars("@"), aPercentSign: percentSign, aTab: chars("\t"),
	} {
		for b, member := range set {
			if member {
				table[b] |= trait
			}
		}
	}
	return table
}()

// read replaces the outline with that of text, reusing its memory.
func (o *outline) read(text string) {
	o.runs, o.separators, o.quotes = o.runs[:0], o.separators[:0], o.quotes[:0]
	var all traits
	for i := 0; i < len(text); i++ {
		t := byteTraits[text[i]]
		if t.any(anAlnum) {
			start, holds := i, t
			for i++; i < len(text); i++ {
				if t = byteTraits[text[i]]; !t.any(anAlnum) {
					break
				}
				holds |= t
			}
			var next byte
			if i < len(text) {
				next = text[i]
			}
			o.runs = append(o.runs, run{int32(start), int32(i), holds, next})
			all |= holds
		}
		if all |= t; t.any(aSeparator) {
			o.separators = append(o.separators, int32(i))
		} else if t.any(aQuote) {
			o.quotes = append(o.quotes, int32(i))
		}
	}
	o.holds = all
}
