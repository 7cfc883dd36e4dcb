package interpret

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/registry"
)

// The guards, as named in rules_applied.
const (
	guardIrreversible = escalation.ReasonIrreversible
	guardVerifyFirst  = escalation.ReasonVerifyFirst
	guardBreakerOpen  = "breaker_open"
	guardServerVeto   = "server_veto"
	guardDelayTooLong = "delay_too_long"
	guardNoFallback   = escalation.ReasonNoFallback
)

// applyGuards keeps the action that the rules picked from doing harm. Each
// step sees what the one before left.
func (d *decision) applyGuards(an *analysis, st state) {
	d.guardSideEffects(an)
	if d.action == registry.Retry {
		d.guardRetry(an, st)
	}
	if d.action == registry.Fallback && d.fallback == "" {
		d.pickFallback(an, st)
	}
	if d.action == registry.Retry {
		d.planRetry(an)
	}
}

func (d *decision) guardSideEffects(an *analysis) {
	effects, entry, proposed := an.effects(), an.entry(), d.action
	if effects != registry.Write && effects != registry.Irreversible {
		return
	}
	repeats := proposed == registry.Retry || proposed == registry.Fallback
	mayHaveHappened := !an.found.Facts.NeverSent && !entry.Rejected
	switch {
	case repeats && effects == registry.Irreversible:
		d.askForReview(guardIrreversible, "The call cannot be undone, so only a person may repeat or reroute it.")
	case repeats && mayHaveHappened:
		d.askForReview(guardVerifyFirst, "The write may have taken effect, so a person must check before it is sent again.")
	case proposed == registry.Ignore && entry.Category == registry.Cancelled && mayHaveHappened:
		d.askForReview(guardVerifyFirst, "The call was cancelled, but may have taken effect first, so a person must check.")
	default:
		return
	}
	d.proposed = proposed
}

func (d *decision) guardRetry(an *analysis, st state) {
	facts := an.found.Facts
	switch {
	case st.circuit.Blocking:
		d.set(guardBreakerOpen, registry.Fallback, "The tool's circuit is not closed, so the call is not repeated.")
	// A veto is about the request that was sent. Servers put one on every bad
	// request, so it says nothing against a corrected one.
	case facts.Veto && !d.requiresChange:
		d.set(guardServerVeto, registry.Fallback, "The server said not to retry.")
	case facts.DelayHint != nil && *facts.DelayHint > an.longestWait():
		d.set(guardDelayTooLong, registry.Fallback, fmt.Sprintf("The server asked for a wait of %s, and the caller can wait %s at most.",
			facts.DelayHint.Round(time.Millisecond), an.longestWait().Round(time.Millisecond)))
	}
}

func (an *analysis) longestWait() time.Duration {
	longest := time.Duration(an.tool.MaxDelaySeconds) * time.Second
	if an.DeadlineMS != nil {
		longest = min(longest, fromMillis(*an.DeadlineMS))
	}
	return longest
}

func (d *decision) pickFallback(an *analysis, st state) {
	if usable := an.usableFallbacks(st); len(usable) > 0 {
		d.fallback = usable[0]
		return
	}
	why := "Repeating this call will not help."
	if d.why != "" {
		why = d.why
	}
	d.set(guardNoFallback, registry.Escalate, strings.TrimSuffix(why, ".")+", and no approved fallback is left to try.")
}

// usableFallbacks lists where the operation can still go, best first: the
// model's pick for this error, its pick for the outage, this tool's fallbacks,
// then those of the tools it came from. Tools that it has tried, and those whose
// circuits refuse calls, are left out.
func (an *analysis) usableFallbacks(st state) []string {
	op := st.operation
	var names []string
	if an.advice != nil && an.advice.Fallback != "" {
		names = append(names, an.advice.Fallback)
	}
	if slices.Contains(an.tool.Fallbacks, st.circuit.Fallback) {
		names = append(names, st.circuit.Fallback)
	}
	names = append(names, an.tool.Fallbacks...)
	for _, earlier := range op.tried {
		if earlier != an.Tool {
			tool, _ := an.snapshot.Tool(earlier)
			names = append(names, tool.Fallbacks...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return name == an.Tool || slices.Contains(op.tried, name) || st.blocked != nil && st.blocked(name)
	})
}
