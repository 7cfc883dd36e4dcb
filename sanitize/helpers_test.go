package sanitize

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// A rewrite is an error and what is left of it. An empty want means that nothing changes.
type rewrite struct{ in, want string }

// checkRewrites also holds each case to the kinds that it may find, and to idempotence.
func checkRewrites(t *testing.T, gravest Kind, cases []rewrite) {
	t.Helper()
	for _, c := range cases {
		want := c.want
		if want == "" {
			want = c.in
		}
		got := Text(c.in)
		if got.Text != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", c.in, got.Text, want)
		}
		if c.want != "" && (len(got.Findings) == 0 || got.Findings[0].Kind != gravest) {
			t.Errorf("Text(%q) found %v, want the gravest to be %s", c.in, got.Findings, gravest)
		}
		if again := Text(got.Text); again.Text != got.Text || len(again.Findings) > 0 {
			t.Errorf("Text(%q) changed again, to %q with %v", got.Text, again.Text, again.Findings)
		}
	}
}

const (
	base62   = lowerBytes + upperBytes + digitBytes
	hexBytes = digitBytes + "abcdef"
)

// noise makes the body of a credential, so that none is committed. It is the same on every run.
func noise(alphabet string, n int) string {
	source := rand.New(rand.NewPCG(uint64(n), uint64(len(alphabet))))
	var out strings.Builder
	for range n {
		out.WriteByte(alphabet[source.IntN(len(alphabet))])
	}
	return out.String()
}
