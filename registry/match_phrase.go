package registry

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// maxPatternSteps bounds what a pattern costs for each byte of an error.
const maxPatternSteps = 5000

func parsePattern(pattern string) (*syntax.Regexp, error) {
	re, err := syntax.Parse(pattern, syntax.Perl|syntax.FoldCase)
	if err != nil {
		return nil, err
	}
	if patternSteps(re) > maxPatternSteps {
		return nil, errors.New("its repeats expand too far; lower the counts in braces")
	}
	if matchesEmpty(re) {
		return nil, errors.New("it matches the empty text, and so every error")
	}
	return re, nil
}

func patternSteps(re *syntax.Regexp) int {
	steps := 1
	if re.Op == syntax.OpLiteral {
		steps = len(re.Rune)
	}
	for _, sub := range re.Sub {
		steps += patternSteps(sub)
	}
	if re.Op == syntax.OpRepeat {
		steps *= max(re.Min, re.Max, 1)
	}
	return steps
}

// matchesEmpty is false for anchors, since ^$ picks out the errors without text.
func matchesEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpRepeat:
		return re.Min == 0 || matchesEmpty(re.Sub[0])
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, matchesEmpty)
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !matchesEmpty(sub) })
	}
	return false
}

// phrase is a pattern split at its top-level alternatives, so that only those
// whose literals are in the text cost anything.
type phrase []branch

type branch struct {
	// needs lists the literals that a match contains: one of each list.
	needs [][]int32
	// compiled is nil if the literals alone prove a match. Few branches ever
	// run, so each is compiled on first use.
	compiled   func() *regexp.Regexp
	withinLine bool
}

func newPhrase(pattern string, f *finder) (phrase, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := parsePattern(pattern)
	if err != nil {
		return nil, err
	}
	choices := []*syntax.Regexp{re}
	if re.Op == syntax.OpAlternate {
		choices = re.Sub
	}
	p := make(phrase, len(choices))
	for i, choice := range choices {
		p[i] = newBranch(choice, f)
	}
	return p, nil
}

func newBranch(re *syntax.Regexp, f *finder) branch {
	b := branch{withinLine: staysWithinLine(re)}
	known := literalsOf(re)
	needs := known.required()
	slices.SortStableFunc(needs, func(a, b []string) int { return shortest(b) - shortest(a) })
	for _, anyOf := range needs {
		numbers := make([]int32, len(anyOf))
		for i, literal := range anyOf {
			numbers[i] = f.add(literal)
		}
		b.needs = append(b.needs, numbers)
	}
	if known.spellings == nil || known.loose || len(needs) == 0 {
		b.compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(re.String()) })
	}
	return b
}

func (b branch) possible(found literalSet) bool {
	for _, anyOf := range b.needs {
		if !slices.ContainsFunc(anyOf, found.has) {
			return false
		}
	}
	return true
}

func (p phrase) matches(t *scannedText) bool {
	for _, b := range p {
		if b.compiled == nil && b.possible(t.found) {
			return true
		}
	}
	for _, b := range p {
		if b.compiled != nil && b.possible(t.found) && b.run(t) {
			return true
		}
	}
	return false
}

// run spares the pattern the lines of a long text that lack its literals.
func (b branch) run(t *scannedText) bool {
	if !b.withinLine || len(b.needs) == 0 || len(t.text) < longTextBytes {
		return b.compiled().MatchString(t.text)
	}
	return slices.ContainsFunc(t.linesWithLiterals(), func(line scannedLine) bool {
		return b.possibleAmong(line.literals) && b.compiled().MatchString(line.text)
	})
}

func (b branch) possibleAmong(literals []int32) bool {
	for _, anyOf := range b.needs {
		if !slices.ContainsFunc(anyOf, func(literal int32) bool { return slices.Contains(literals, literal) }) {
			return false
		}
	}
	return true
}

// staysWithinLine reports whether a pattern matches a text exactly when it
// matches one of its lines.
func staysWithinLine(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return false
	case syntax.OpLiteral:
		return !slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !staysWithinLine(sub) })
}

// longTextBytes is about where a second scan, by line, starts to pay.
const longTextBytes = 512

// scannedText is an error's text with the literals found in it.
type scannedText struct {
	text   string
	finder *finder
	found  literalSet
	lines  []scannedLine // filled on first use
}

type scannedLine struct {
	text     string
	literals []int32
}

func scanText(text string, f *finder) scannedText {
	t := scannedText{text: text, finder: f, found: f.newSet()}
	f.find(foldCase(text), &t.found)
	return t
}

func (t *scannedText) linesWithLiterals() []scannedLine {
	if t.lines != nil {
		return t.lines
	}
	t.lines = []scannedLine{}
	found := t.finder.newSet()
	for line := range strings.SplitSeq(t.text, "\n") {
		if t.finder.find(foldCase(line), &found); len(found.list) > 0 {
			t.lines = append(t.lines, scannedLine{line, slices.Clone(found.list)})
			found.reset()
		}
	}
	return t.lines
}
