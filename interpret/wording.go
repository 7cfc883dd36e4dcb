package interpret

import (
	"cmp"
	"fmt"
	"time"

	"github.com/recourse-svc/recourse/interpret/internal/advise"
	"github.com/recourse-svc/recourse/registry"
)

// usualCause explains a category when no model has explained the error.
var usualCause = map[registry.Category]string{
	registry.RateLimit:       "Calls are arriving faster than the service allows.",
	registry.Quota:           "An allowance or a balance is used up.",
	registry.Overloaded:      "The service has more work than it can take just now.",
	registry.Timeout:         "The service, or the way to it, was too slow.",
	registry.Network:         "The connection could not be made or kept.",
	registry.Server:          "Something went wrong on the service's side.",
	registry.Auth:            "The credentials are missing, wrong or expired.",
	registry.Permission:      "The caller is known but may not do this.",
	registry.InvalidRequest:  "Something in the request is not acceptable to the service.",
	registry.ContextLength:   "The input is longer than the model can take.",
	registry.ContentPolicy:   "A content filter refused the input or the output.",
	registry.NotFound:        "The call names something that is missing or hidden from the caller.",
	registry.Conflict:        "The call clashes with the present state or with another call.",
	registry.Cancelled:       "The call was stopped before it finished.",
	registry.MalformedOutput: "The reply was not in the form that the caller expects.",
	registry.Benign:          "Nothing went wrong.",
	registry.Unknown:         "The cause is unclear.",
}

// verdict words a decision. Its ID and IncidentID are left for the caller.
func (an *analysis) verdict(d decision) Verdict {
	entry := an.entry()
	v := Verdict{
		OperationID: an.operationID, Attempt: d.attempt, Action: d.action, Code: an.found.Code,
		Summary: entry.Meaning, Cause: usualCause[entry.Category], Rationale: an.rationale(d),
		HumanReviewRequired: d.review, ProposedAction: orNull(d.proposed),
		Classification: an.classification(), AdvisedBy: an.advisedBy(), RegistryVersion: an.snapshot.Version(),
		RulesApplied: append([]string{}, d.rules...), Degraded: []string{}, Warnings: []string{},
	}
	if an.advice != nil {
		v.Summary, v.Cause = an.advice.Summary, an.advice.Cause
	}
	if an.asked {
		v.PromptVersion = new(advise.PromptVersion)
	}
	if an.answer.Failure != "" {
		v.Degraded = append(v.Degraded, string(an.answer.Failure))
	}
	if !an.sensitive {
		v.UserMessage = orNull(entry.UserMessage)
	}
	switch d.action {
	case registry.Retry:
		v.Retry, v.Warnings = an.retryStrategy(d), an.warnings()
	case registry.Fallback:
		tool, _ := an.snapshot.Tool(d.fallback)
		v.FallbackTool, v.StaticResponse = &d.fallback, tool.StaticResponse
	case registry.Escalate:
		v.EscalationReason = new(v.Rationale)
		if d.decidedBy == "" && an.advice != nil {
			v.EscalationReason = new(an.advice.EscalationReason)
		}
	}
	return v
}

func (an *analysis) rationale(d decision) string {
	switch {
	case d.why != "" && d.action == registry.Fallback:
		return fmt.Sprintf("%s Use the approved fallback %s.", d.why, d.fallback)
	case d.why != "":
		return d.why
	case an.advice != nil && an.advice.Fallback == d.fallback:
		return an.advice.Rationale
	}
	id := cmp.Or(an.entry().ID, an.found.Code)
	switch d.action {
	case registry.Retry:
		return fmt.Sprintf("The registry lists %s as a passing fault, so the same call may succeed after a wait.", id)
	case registry.Fallback:
		return fmt.Sprintf("Repeating the call will not get past %s. Use the approved fallback %s.", id, d.fallback)
	default:
		return fmt.Sprintf("The registry lists %s as needing a person.", id)
	}
}

func (an *analysis) advisedBy() string {
	switch {
	case an.advice != nil && an.answer.Cached:
		return "model_cache"
	case an.advice != nil:
		return "model"
	case an.found.Entry != nil:
		return "registry"
	default:
		return "none"
	}
}

func (an *analysis) classification() Classification {
	entry, facts := an.entry(), an.found.Facts
	c := Classification{Entry: orNull(entry.ID), Category: entry.Category, Severity: entry.Severity, Codes: facts.Codes}
	if c.Codes == nil {
		c.Codes = map[registry.Protocol]string{}
	}
	if facts.DelayHint != nil {
		c.DelayHintMS = new(roundUp(*facts.DelayHint, time.Millisecond))
	}
	return c
}

func (an *analysis) retryStrategy(d decision) RetryStrategy {
	s := RetryStrategy{
		ShouldRetry: true, Kind: &d.retryKind, MaxRetries: an.tool.MaxRetries, RetriesLeft: an.tool.MaxRetries - d.attempt,
		DelayMS: roundUp(d.delay, time.Millisecond), DelaySeconds: roundUp(d.delay, time.Second), RequiresChange: d.requiresChange,
	}
	if d.timeout > 0 {
		s.TimeoutMS = new(roundUp(d.timeout, time.Millisecond))
	}
	if d.requiresChange {
		// An agent obeys this text, so it never comes from the model.
		s.Modifications = new(cmp.Or(an.entry().Remedy, "Change the call to address the error."))
	}
	return s
}

func (an *analysis) warnings() []string {
	warnings := []string{}
	if an.OperationID == "" && an.Attempt == nil {
		warnings = append(warnings, "No operation_id or attempt was sent, so retries are not counted. Send this verdict's operation_id with the next failure.")
	}
	if an.effects() == "" {
		warnings = append(warnings, "side_effects is undeclared, so the call was taken to be safe to repeat.")
	}
	return warnings
}
