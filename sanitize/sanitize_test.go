package sanitize

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFindingsCountEachTypeGravestFirst(t *testing.T) {
	got := Text("10.0.0.1 and 10.0.0.2 refused " + "sk-" + strings.Repeat("a1B", 12) + " of mira@fernhill.org")
	want := Result{
		Text:     "[IP] and [IP] refused [API_KEY] of [EMAIL]",
		Findings: []Finding{{Secret, "API_KEY", 1}, {Personal, "EMAIL", 1}, {Internal, "IP", 2}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
