package curate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/recourse-svc/recourse/registry"
)

const (
	maxTransitions = 100
	maxSamples     = 20
	// samplesPerMove keeps one flood from being the only thing shown.
	samplesPerMove = 5
)

// Replay says which logged errors a change would classify differently.
type Replay struct {
	Examined int `json:"examined"`
	Changed  int `json:"changed"`
	// Transitions counts the changed errors by what they move from and to, most frequent first.
	Transitions []Transition `json:"transitions"`
	// Samples holds the newest errors of each transition, one for each fingerprint.
	Samples []Sample `json:"samples"`
}

// Classification is the part of an entry that decides a verdict's action.
type Classification struct {
	// Entry is empty, and null in JSON, if nothing matches.
	Entry       EntryID           `json:"entry"`
	Category    registry.Category `json:"category"`
	Action      registry.Action   `json:"action"`
	Severity    registry.Severity `json:"severity"`
	Correctable bool              `json:"correctable"`
	Rejected    bool              `json:"rejected"`
}

// EntryID is an entry's id, or empty for none.
type EntryID string

// MarshalJSON writes null for none, as a verdict does.
func (id EntryID) MarshalJSON() ([]byte, error) {
	if id == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(id))
}

// String reads like "http.429 (RETRY, rate_limit, low)".
func (c Classification) String() string {
	if c.Entry == "" {
		return "unknown"
	}
	traits := fmt.Sprintf("%s, %s, %s", c.Action, c.Category, c.Severity)
	if c.Correctable {
		traits += ", correctable"
	}
	if c.Rejected {
		traits += ", rejected"
	}
	return fmt.Sprintf("%s (%s)", c.Entry, traits)
}

func classificationOf(e *registry.Entry) Classification {
	if e == nil {
		return Classification{Category: registry.Unknown, Action: registry.Escalate, Severity: registry.Low}
	}
	return Classification{EntryID(e.ID), e.Category, e.Action, e.Severity, e.Correctable, e.Rejected}
}

// Transition is a number of errors that move in the same way.
type Transition struct {
	Before Classification `json:"before"`
	After  Classification `json:"after"`
	Count  int            `json:"count"`
}

// Sample is one error that moves.
type Sample struct {
	LoggedError
	Before Classification `json:"before"`
	After  Classification `json:"after"`
}

type move struct{ before, after Classification }

type moved struct {
	count int
	// newest is sorted, newest first.
	newest []LoggedError
}

// tally gives the same result in whatever order errors are added.
type tally map[move]*moved

func (t tally) add(m move, e LoggedError) {
	if t[m] == nil {
		t[m] = &moved{}
	}
	t[m].count++
	kept := t[m].newest
	if i := slices.IndexFunc(kept, func(k LoggedError) bool { return k.Fingerprint == e.Fingerprint }); i < 0 {
		kept = append(kept, e)
	} else if newerFirst(e, kept[i]) < 0 {
		kept[i] = e
	}
	slices.SortFunc(kept, newerFirst)
	t[m].newest = kept[:min(len(kept), samplesPerMove)]
}

func newerFirst(a, b LoggedError) int {
	return bytes.Compare(b.InterpretationID[:], a.InterpretationID[:])
}

func (t tally) replay(examined int) Replay {
	moves := slices.SortedFunc(maps.Keys(t), func(a, b move) int {
		return cmp.Or(t[b].count-t[a].count, newerFirst(t[a].newest[0], t[b].newest[0]))
	})
	r := Replay{Examined: examined, Transitions: []Transition{}, Samples: []Sample{}}
	for _, m := range moves {
		r.Changed += t[m].count
		if len(r.Transitions) < maxTransitions {
			r.Transitions = append(r.Transitions, Transition{m.before, m.after, t[m].count})
		}
	}
	// Every transition gets a sample before any gets its second.
	for round := range samplesPerMove {
		for _, m := range moves {
			if round < len(t[m].newest) && len(r.Samples) < maxSamples {
				r.Samples = append(r.Samples, Sample{t[m].newest[round], m.before, m.after})
			}
		}
	}
	return r
}
