package breaker

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/registry"
)

// Reason says why a circuit moved.
type Reason string

// The reasons for a transition. The first three are trips.
const (
	ReasonRun            Reason = "consecutive_failures"
	ReasonRate           Reason = "failure_rate"
	ReasonKindRate       Reason = "kind_rate"
	ReasonCooldownOver   Reason = "cooldown_over"
	ReasonProbeFailed    Reason = "probe_failed"
	ReasonProbeSucceeded Reason = "probe_succeeded"
	ReasonQuiet          Reason = "quiet"
	ReasonSwitchedOff    Reason = "switched_off"
	ReasonForced         Reason = "forced"
	ReasonReleased       Reason = "released"
)

func (r Reason) trips() bool { return r == ReasonRun || r == ReasonRate || r == ReasonKindRate }

// Transition is one entry of the log of a circuit's moves.
type Transition struct {
	ID      uuid.UUID `json:"id"`
	Circuit string    `json:"breaker_id"`
	Target
	At     time.Time `json:"at"`
	From   State     `json:"from"`
	To     State     `json:"to"`
	Reason Reason    `json:"reason"`
	// Kind is the kind of failure whose rate tripped the circuit.
	Kind      Kind   `json:"kind,omitempty"`
	Rationale string `json:"rationale"`
	// Enforced is false in mode observe, where the move blocked nothing.
	Enforced bool `json:"enforced"`
	// CooldownSeconds is the circuit's own; Review says if a model changed it.
	CooldownSeconds int                      `json:"cooldown_seconds"`
	Counts          Counts                   `json:"counts"`
	LastFailures    []Failure                `json:"last_failures"`
	Settings        registry.BreakerSettings `json:"settings"`
	Probe           *Probe                   `json:"probe"`
	By              string                   `json:"by,omitempty"`
	Note            string                   `json:"note,omitempty"`
	// Review and Fallback are added to a trip as they become known.
	Review   *Review        `json:"review"`
	Fallback *FallbackTrial `json:"fallback"`

	// seq is the transition's place in the log.
	seq int64
}

// Probe says how the call that decided a half-open circuit went.
type Probe struct {
	Result    Kind   `json:"result"`
	Code      string `json:"code"`
	LatencyMS int64  `json:"latency_ms"`
	// First is true for the first probe to pass or fail since the trip.
	First bool `json:"first"`
	// Granted is the number of leases given out since the cooldown ended.
	Granted int `json:"leases_granted"`
}

// FallbackTrial is the first result from one of a tool's fallbacks after its trip.
type FallbackTrial struct {
	Tool      string `json:"tool"`
	Succeeded bool   `json:"succeeded"`
}

// transition describes a move from the circuit as it stands.
func (c *circuit) transition(tool registry.Tool, to State, reason Reason, at time.Time) Transition {
	s := tool.Breaker
	return Transition{
		Target: Target{Tool: tool.Name},
		At:     at, From: c.State, To: to, Reason: reason,
		Enforced:     s.Mode != modeObserve || reason == ReasonForced || reason == ReasonReleased,
		Counts:       c.window.counts(seconds(s.WindowSeconds), at),
		LastFailures: append([]Failure{}, c.window.Recent...),
		Settings:     s,
	}
}

// explain says why the circuit moved, from its counts and thresholds.
func (t Transition) explain() string {
	s, n := t.Settings, t.Counts
	switch t.Reason {
	case ReasonRun:
		return fmt.Sprintf("The run of failed calls reached %d within %d s; the threshold is %d.",
			n.Run, s.WindowSeconds, s.FailureThreshold)
	case ReasonRate:
		return fmt.Sprintf("%d of %d calls (%s%%) failed within %d s; the threshold is %s%%.",
			n.Failures, n.Calls, percent(n.share(n.Failures)), s.WindowSeconds, percent(s.FailureRate))
	case ReasonKindRate:
		return fmt.Sprintf("%d of %d calls (%s%%) ended as %s within %d s; the threshold for that kind is %s%%.",
			n.Kinds[t.Kind], n.Calls, percent(n.share(n.Kinds[t.Kind])), t.Kind, s.WindowSeconds, percent(s.KindRates[string(t.Kind)]))
	case ReasonCooldownOver:
		return "The cooldown is over; a probe decides whether the tool is back."
	case ReasonProbeFailed:
		return fmt.Sprintf("%s; the cooldown is now %d s.", t.Probe.fault(s), t.CooldownSeconds)
	case ReasonProbeSucceeded:
		return "The probe was healthy; the counts start afresh."
	case ReasonQuiet:
		return fmt.Sprintf("No failure was reported for %.0f minutes after the cooldown, and this circuit's callers post no outcomes.",
			quietPeriod.Minutes())
	case ReasonSwitchedOff:
		return "The tool's breaker was switched off."
	case ReasonForced:
		return forcedRationale(t.To)
	default:
		return "The override was released; the counts start afresh."
	}
}

// forcedRationale leaves out who and why, because callers read it.
func forcedRationale(state State) string {
	if state == Closed {
		return "On-call holds this circuit closed."
	}
	return "On-call holds this circuit open."
}

func (p *Probe) fault(s registry.BreakerSettings) string {
	if p.Result == Slow && s.SlowCallMS != nil {
		return fmt.Sprintf("The probe took %d ms against a ceiling of %d ms", p.LatencyMS, *s.SlowCallMS)
	}
	return fmt.Sprintf("The probe failed (%s)", p.Result)
}

func (c Counts) share(n int) float64 { return float64(n) / float64(max(c.Calls, 1)) }

// percent renders a fraction with at most one decimal.
func percent(fraction float64) string {
	return strconv.FormatFloat(math.Round(fraction*1000)/10, 'f', -1, 64)
}
