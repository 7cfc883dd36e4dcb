package curate

import (
	"reflect"
	"strconv"

	"github.com/recourse-svc/recourse/registry"
)

// maxSieveEntries is where a sieve starts to cost more than the matching it saves.
const maxSieveEntries = 200

// comparison classifies errors on both sides of a change.
type comparison struct {
	before, after *registry.Snapshot
	// sieve holds only the entries that differ, in both their forms. An error
	// that none of them fits cannot move, which spares it two full matches.
	// It is nil for a large change.
	sieve *registry.Snapshot
}

func newComparison(before, after *registry.Snapshot) (c comparison, err error) {
	c = comparison{before: before, after: after}
	differing := append(entriesNotIn(before, after), entriesNotIn(after, before)...)
	if len(differing) > maxSieveEntries {
		return c, nil
	}
	for i := range differing {
		// Matching holds back entries that would silence an error or lower its severity; these do neither.
		e := &differing[i]
		e.ID, e.Action, e.Severity = strconv.Itoa(i), registry.Escalate, registry.High
	}
	c.sieve, err = registry.NewSnapshot(0, differing, before.Tools())
	return c, err
}

func entriesNotIn(s, other *registry.Snapshot) []registry.Entry {
	var entries []registry.Entry
	for _, e := range s.Entries() {
		if same, _ := other.Entry(e.ID); !reflect.DeepEqual(e, same) {
			entries = append(entries, e)
		}
	}
	return entries
}

// move returns how an error's classification changes, if it does.
func (c comparison) move(q question) (m move, moves bool) {
	if c.sieve != nil && q.provider(c.before) == q.provider(c.after) && q.match(c.sieve) == nil {
		return move{}, false
	}
	m = move{classificationOf(q.match(c.before)), classificationOf(q.match(c.after))}
	return m, m.before != m.after
}
