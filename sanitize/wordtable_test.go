package sanitize

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWordTableAgreesWithAMap(t *testing.T) {
	// Few letters make many words with the same ends, which the hash cannot tell apart.
	word := rapid.StringMatching(`[ab]{1,12}`)
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.MapOf(word, rapid.IntRange(1, 9)).Draw(t, "entries")
		table := newWordTable(entries)
		sieve := sieveOf(table)
		for word, want := range entries {
			if got := table.get(word); got != want || !sieve.mayHold(strings.ToUpper(word)) {
				t.Fatalf("%q gives %d, want %d, or does not pass the sieve", word, got, want)
			}
		}
		if other := word.Draw(t, "other"); table.get(other) != entries[other] || table.get("") != 0 {
			t.Fatalf("%q or the empty word gives a value that is not its own", other)
		}
	})
}

func TestLowerInPlaceChangesOnlyCapitals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "text")
		want := lowerASCII(string(text))
		if lowerInPlace(text); string(text) != want {
			t.Fatalf("got %q, want %q", text, want)
		}
	})
}
