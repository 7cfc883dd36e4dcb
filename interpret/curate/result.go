package curate

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/recourse-svc/recourse/registry"
)

// Replay says which logged errors a change would classify differently.
type Replay struct {
	Examined int `json:"examined"`
	Changed  int `json:"changed"`
	// Transitions counts the changed errors by what they move from and to, most frequent first.
	Transitions []Transition `json:"transitions"`
	// Samples holds the newest errors of each transition, one for each fingerprint.
	Samples []Sample `json:"samples"`
	Extent  Extent   `json:"-"`
}

// Extent says which errors a replay examined.
type Extent struct {
	// Newest counts the errors from the head of the log back to Since, without a gap.
	Newest int
	Since  time.Time
	// OlderUnknown counts those from before then that were logged without an entry.
	OlderUnknown int
	WholeLog     bool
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
