package sanitize

// personalKeys name what describes a person but has no shape to know it by. The key
// alone is too little to page someone on, so the value is removed as any data is.
var personalKeys = words(`firstname lastname fullname surname nickname givenname familyname displayname
	dob birth birthdate birthday street zip zipcode postcode line1 line2 passport cvc cvv cvv2`)

// personalPairs are such keys of two words: for each last word, the ones that may precede it.
var personalPairs = newWordTable(map[string]wordSet{
	"name":    words("first last middle full given family display holder cardholder"),
	"address": words("billing shipping street home postal mailing delivery"),
	"number":  words("passport routing license licence insurance"),
	"code":    words("postal zip post sort"),
})

func isPersonalKey(f *field) bool {
	if owners := personalPairs.get(f.last); owners != (wordSet{}) {
		return owners.has(f.prev)
	}
	return personalKeys.has(f.last)
}

// markPersonalValue leaves a form's validation message, which sits under the same key.
func (s *scanner) markPersonalValue(f *field) int {
	var start, end int
	if quoteMark.has(s.at(f.start)) || opening.has(s.at(f.start)) || !f.assigned && s.startsLine(f.keyStart) {
		start, end = s.wholeValue(f)
	} else {
		start = f.start
		if end = s.skipAtMost(start, inBareValue, maxWordLen); s.at(end) == '=' { // the next field's key
			end = s.skipBack(end, dottedName, end-start)
		}
		end = s.trimEnd(start, end, blank)
	}
	if first := s.wordAt(start); !commonWords.has(first) && !isDiagnostic(s.text[start:min(end, start+maxWordLen)]) {
		s.mark(start, end, labelValue)
	}
	return end
}

var inBareValue = allBut("\n,;&)]}<=\"'")
