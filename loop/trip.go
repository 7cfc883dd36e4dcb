package loop

import (
	"encoding/json"
	"slices"
	"time"
)

// The bounds on the trips of a session, and on the calls of a trip.
const (
	maxTrips     = 10
	maxTripCalls = 10
)

// Reset records who cleared a trip, and what they said had changed.
type Reset struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	Note string    `json:"note"`
}

// trip is a loop that was found. It stays, as history, after its reset.
type trip struct {
	Pattern  Pattern   `json:"pattern"`
	Count    int       `json:"count"`
	At       time.Time `json:"at"`
	Evidence []string  `json:"evidence"`
	Subject  string    `json:"subject,omitempty"`
	Calls    []callID  `json:"calls,omitempty"`
	Reset    *Reset    `json:"reset,omitempty"`
}

func (t trip) blocks() bool { return t.Reset == nil && t.Pattern.blocks() }

func (t trip) tools() []string {
	var tools []string
	for _, c := range t.Calls {
		if !slices.Contains(tools, c.Tool) {
			tools = append(tools, c.Tool)
		}
	}
	return tools
}

func (t trip) lists(call callID) bool {
	return slices.ContainsFunc(t.Calls, func(c callID) bool { return c.Digest == call.Digest })
}

func (t trip) refuses(call callID, s Settings) bool {
	return t.blocks() && (t.lists(call) || slices.ContainsFunc(t.Calls, func(c callID) bool { return c.near(call, s) }))
}

// covers reports whether a call that was made anyway belongs to the trip. One
// that is merely close to the evidence and succeeded does not.
func (t trip) covers(call step, s Settings) bool {
	if !call.Failed {
		return t.blocks() && call.Call.known() && t.lists(call.Call)
	}
	sameFault := t.Pattern == SameError && call.Fault != "" && call.subject() == t.Subject
	return t.blocks() && sameFault || call.Call.known() && t.refuses(call.Call, s)
}

// extend adds a further call to the trip. Calls that are merely close to the
// evidence are not listed, or the refusal would creep to ever more distant ones.
func (t *trip) extend(call step) {
	if t.Pattern == Cycle {
		return
	}
	t.Count++
	if len(t.Evidence) < maxEvidence {
		t.Evidence = append(t.Evidence, call.describe())
	}
	if t.Pattern == SameError && call.subject() == t.Subject {
		t.list(call.Call)
	}
}

func (t *trip) list(call callID) {
	if len(t.Calls) < maxTripCalls && !t.lists(call) {
		t.Calls = append(t.Calls, call)
	}
}

// trips holds a session's trips, oldest first.
type trips []trip

// standing returns the latest trip that blocks calls, or nil.
func (ts trips) standing() *Loop {
	for _, t := range slices.Backward(ts) {
		if t.blocks() {
			return t.loop()
		}
	}
	return nil
}

// refusal returns the loop that forbids a call, or nil.
func (ts trips) refusal(tool string, arguments json.RawMessage, s Settings) *Loop {
	if len(ts) == 0 {
		return nil
	}
	call := identify(tool, arguments)
	for _, t := range slices.Backward(ts) {
		if t.refuses(call, s) {
			return t.loop()
		}
	}
	return nil
}

// add records a finding, and reports whether it is news. Advice that is given
// again replaces its earlier record.
func (ts *trips) add(f finding, at time.Time) (trip, bool) {
	t := trip{Pattern: f.pattern, Count: f.count, At: at, Evidence: f.evidence(), Subject: f.subject}
	for _, s := range f.steps {
		if s.Kind == KindCall {
			t.list(s.Call)
		}
	}
	before := len(*ts)
	*ts = slices.DeleteFunc(*ts, func(old trip) bool {
		return old.Reset == nil && old.Pattern == t.Pattern && old.Subject == t.Subject && !old.blocks()
	})
	news := len(*ts) == before
	if len(*ts) >= maxTrips {
		spare := slices.IndexFunc(*ts, func(old trip) bool { return !old.blocks() })
		if spare < 0 && !t.blocks() {
			return t, false // advice never pushes out a trip that blocks
		}
		spare = max(spare, 0)
		*ts = slices.Delete(*ts, spare, spare+1)
	}
	*ts = append(*ts, t)
	return t, news
}
