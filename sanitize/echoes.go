package sanitize

import "strings"

const shortestEcho = 5

// findEchoes removes the other mentions of names that a rule has placed, such
// as a table that a hint repeats without its quotes. The words that errors are written
// in are left: a column called "timeout" must not take that word out of the message.
func (s *scanner) findEchoes() {
	var known map[string]label
	for _, sp := range s.spans {
		if sp.end-sp.start > 2*maxWordLen || sp.label == labelStack || sp.label == labelSQL || sp.label == labelPath || sp.label == labelQuery {
			continue
		}
		for name := range strings.SplitSeq(s.text[sp.start:sp.end], ".") {
			if len(name) < shortestEcho || !base64URL.all(name) || !letter.any(name) || isTechnical(name) || letter.all(name) && !s.isEchoedWord(name) {
				continue
			}
			if known == nil {
				known = map[string]label{}
			}
			if known[name] == "" && sp.gravity == 0 {
				known[name] = sp.label
			}
		}
	}
	if known == nil {
		return
	}
	for i := s.skip(0, notWordChar); i < len(s.text); i = s.skip(i, notWordChar) {
		start := i
		i = s.skip(i, base64URL)
		if i-start < shortestEcho || s.isMarked(start, i) {
			continue
		}
		if l := known[s.text[start:i]]; l != "" {
			s.mark(start, i, l)
		}
	}
}

func (s *scanner) isEchoedWord(word string) bool {
	return s.aboutOwnSystem() && hasCoinedWord(word) && !isDiagnostic(word)
}
