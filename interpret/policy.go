package interpret

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/recourse-svc/recourse/breaker"
	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/loop"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/sanitize"
)

// The rules, as named in rules_applied. Those that escalate are also an incident's reason.
const (
	ruleSensitiveData = escalation.ReasonSensitiveData
	ruleHighSeverity  = escalation.ReasonHighSeverity
	ruleBenign        = "benign"
	ruleRetryCap      = escalation.ReasonRetryCap
	ruleLoop          = escalation.ReasonLoop
	ruleModelInvalid  = escalation.ReasonModelInvalid
	ruleUnknownError  = escalation.ReasonUnknownError
	ruleCorrectable   = "correctable"
)

// state is what is stored about a report's operation, circuit and session. The
// zero value is no history.
type state struct {
	operation operation
	circuit   breaker.Status
	// blocked reports whether another tool's circuit refuses calls; nil if none does.
	blocked func(tool string) bool
	// loop is the one that the call is part of, if any.
	loop *loop.Loop
}

// decision is policy's answer, before it is worded as a verdict.
type decision struct {
	action  registry.Action
	attempt int
	rules   []string
	// decidedBy is the last rule or guard that set the action, and why is its
	// explanation. Both are empty if the advice stands.
	decidedBy string
	why       string

	review         bool
	proposed       registry.Action
	requiresChange bool
	fallback       string

	retryKind string
	delay     time.Duration
	timeout   time.Duration
}

// decide is the policy: a pure function of the report and the stored state.
func decide(an *analysis, st state) decision {
	d := decision{attempt: st.operation.failures + 1}
	if an.Attempt != nil {
		d.attempt = max(d.attempt, *an.Attempt)
	}
	d.applyRules(an, st)
	d.applyGuards(an, st)
	return d
}

// applyRules lets the first rule that applies pick the action.
func (d *decision) applyRules(an *analysis, st state) {
	switch entry := an.entry(); {
	case an.sensitive:
		d.set(ruleSensitiveData, registry.Escalate, exposure(an.found.Sanitized))
	case entry.Severity == registry.High:
		d.set(ruleHighSeverity, registry.Escalate, "This error has high severity, so it goes straight to a person.")
	case entry.Action == registry.Ignore:
		d.set(ruleBenign, registry.Ignore, "The registry lists this as no real failure, so there is nothing to do.")
	case d.attempt > an.tool.MaxRetries:
		d.set(ruleRetryCap, registry.Escalate,
			fmt.Sprintf("This is failure %d of the operation, and its cap of %d retries is spent.", d.attempt, an.tool.MaxRetries))
	case st.loop != nil && st.loop.Blocking:
		d.leaveLoop(an, st)
	case an.answer.Failure == model.Invalid && !an.registryOnInvalid:
		d.askForReview(ruleModelInvalid, "The model gave no valid reply in two tries, so a person must decide.")
	case an.found.Entry == nil && an.advice == nil:
		d.askForReview(ruleUnknownError, "No registry entry matches this error and no model advised on it, so a person must decide.")
	case entry.Correctable && an.CanModify:
		d.set(ruleCorrectable, registry.Retry, "The same call will fail again, but a changed one can succeed.")
		d.requiresChange = true
	case an.advice != nil:
		d.action = an.advice.Action
	default:
		d.action = entry.Action
	}
}

// leaveLoop sends a looping session elsewhere. A tool of the same provider, or
// of an unknown one, would most likely fail in the same way.
func (d *decision) leaveLoop(an *analysis, st state) {
	why := fmt.Sprintf("The session is looping on this call (%s, %d times)", st.loop.Pattern, st.loop.Count)
	provider := cmp.Or(an.Provider, an.tool.ProviderName())
	for _, name := range an.usableFallbacks(st) {
		other, _ := an.snapshot.Tool(name)
		if provider != "" && other.Provider != nil && !strings.EqualFold(*other.Provider, provider) {
			d.set(ruleLoop, registry.Fallback, why+".")
			d.fallback = name
			return
		}
	}
	d.set(ruleLoop, registry.Escalate, why+", and no approved fallback is known to have another provider.")
}

func (d *decision) set(rule string, action registry.Action, why string) {
	d.rules = append(d.rules, rule)
	d.action, d.decidedBy, d.why = action, rule, why
}

func (d *decision) askForReview(rule, why string) {
	d.set(rule, registry.Escalate, why)
	d.review = true
}

func exposure(text sanitize.Result) string {
	if text.Has(sanitize.Secret) {
		return "The error held a secret. It was removed here, but a person must check where else it went and replace it."
	}
	return "The error held personal data. It was removed here, but a person must check where else it went."
}
