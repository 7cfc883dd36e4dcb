// Package breaker stops calls to a tool that is known to be down, for every
// agent and replica at once.
//
// A circuit is a pure state machine. A Set loads the circuits of a batch from
// Postgres, applies results and admissions to them in memory, and writes them
// back. The Service adds what happens around a batch: overrides, the model's
// review of a trip, listings and upkeep.
package breaker

import (
	"time"

	"github.com/recourse-svc/recourse/registry"
)

// State says whether a circuit lets calls through.
type State string

// The states of a circuit.
const (
	Closed   State = "CLOSED"
	Open     State = "OPEN"
	HalfOpen State = "HALF_OPEN"
)

// States lists every state.
func States() []State { return []State{Closed, Open, HalfOpen} }

// Risk says how much harm an open circuit does to the people who depend on it.
type Risk string

// The risks, from least to most harmful.
const (
	LowRisk    Risk = "LOW"
	MediumRisk Risk = "MEDIUM"
	HighRisk   Risk = "HIGH"
)

// The values of registry.BreakerSettings.Mode that need telling apart; "on" is what remains.
const (
	modeAuto    = "auto"
	modeOff     = "off"
	modeObserve = "observe"
)

// Override records that a person holds a circuit open or closed.
type Override struct {
	State State     `json:"state"`
	By    string    `json:"by"`
	Note  string    `json:"note"`
	At    time.Time `json:"at"`
}

// circuit is the state machine. Its exported members are stored as one small
// JSON value, which is all that an admission reads; the window is stored apart.
type circuit struct {
	State State `json:"state"`
	// Watched and Rated record that the circuit has seen an admission or an
	// outcome, and an outcome: mode auto waits for them.
	Watched bool      `json:"watched,omitempty"`
	Rated   bool      `json:"rated,omitempty"`
	Forced  *Override `json:"forced,omitempty"`
	// OpenedAt outlives the outage, so that its stragglers are still ignored.
	OpenedAt time.Time `json:"opened_at,omitzero"`
	Outage   outage    `json:"outage,omitzero"`

	window window
	// transitions and firstProbeSuccesses hold what happened since it was loaded.
	transitions         []Transition
	firstProbeSuccesses int
}

// outage is what a circuit remembers from a trip until it closes.
type outage struct {
	CooldownSeconds int    `json:"cooldown_seconds"`
	Rationale       string `json:"rationale"`
	Risk            Risk   `json:"risk"`
	// Fallback is the one that the model's review put first.
	Fallback string  `json:"fallback,omitempty"`
	Leases   []lease `json:"leases,omitempty"`
	// Probed is set once a probe has passed or failed.
	Probed bool `json:"probed,omitempty"`
	// Granted and Successes count probes since the last cooldown ended.
	Granted   int `json:"granted,omitempty"`
	Successes int `json:"successes,omitempty"`
}

func newCircuit() circuit { return circuit{State: Closed} }

// counting reports whether results move the circuit.
func (c *circuit) counting(s registry.BreakerSettings) bool {
	return c.Forced == nil && s.Mode != modeOff && (s.Mode != modeAuto || c.Watched)
}

// blocking reports whether the circuit refuses ordinary calls. An override
// holds in every mode.
func (c *circuit) blocking(s registry.BreakerSettings) bool {
	return c.State != Closed && (c.Forced != nil || s.Mode != modeObserve)
}

func (c *circuit) cooldownEnd() time.Time {
	return c.OpenedAt.Add(seconds(c.Outage.CooldownSeconds))
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// roundUp returns d in whole units, never less than d and never negative.
func roundUp(d, unit time.Duration) int { return int((max(d, 0) + unit - 1) / unit) }
