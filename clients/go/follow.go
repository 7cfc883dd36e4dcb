package recourse

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxRetries is the server's cap, kept here too so that no reply can make a
// call go on for ever.
const maxRetries = 3

// followRefusal moves to the way on that a refused admission names.
func (op *operation) followRefusal(a admission) error {
	if a.Loop != nil {
		stop := op.stop(ErrLoopDetected, "was not called.")
		stop.Loop = a.Loop
		return stop
	}
	if a.FallbackTool != "" && !slices.Contains(op.visited, a.FallbackTool) && op.current.SideEffects != Irreversible {
		return op.switchTo(a.FallbackTool, a.StaticResponse)
	}
	stop := op.stop(ErrCircuitOpen, "is failing and was not called.")
	if stop.RetryAfter = milliseconds(a.RetryAfterMS); stop.RetryAfter > 0 {
		stop.what += fmt.Sprintf(" Try again in %s.", stop.RetryAfter.Round(time.Second))
	}
	return stop
}

// followVerdict returns nil once the operation is ready for its next try, or finished.
func (op *operation) followVerdict(ctx context.Context) error {
	v := op.verdict
	failed := "failed: " + v.Summary
	switch {
	case v.Action == ActionIgnore:
		return op.stop(ErrIgnored, "gave no result, which is no failure: "+v.Summary)
	case v.Loop != nil && v.Loop.Blocking && !v.HumanReviewRequired && v.Action != ActionFallback:
		return op.stop(ErrLoopDetected, failed)
	case v.Action == ActionEscalate:
		stop := op.stop(ErrEscalated, fmt.Sprintf("%s %s Do not repeat the call.", failed, v.Rationale))
		if v.IncidentID != "" {
			stop.what += fmt.Sprintf(" Incident %s is open.", v.IncidentID)
		}
		return stop
	case v.Retry.RequiresChange:
		return op.stop(ErrChangeRequired, strings.TrimSpace(failed+" Change the call before you try again. "+v.Retry.Modifications))
	}
	delay := milliseconds(v.Retry.DelayMS)
	if obstacle := op.obstacle(ctx, delay); obstacle != "" {
		stop := op.stop(ErrAbandoned, fmt.Sprintf("%s It was not tried again: %s.", failed, obstacle))
		stop.RetryAfter = delay
		return stop
	}
	if v.Action == ActionFallback {
		return op.switchTo(v.FallbackTool, v.StaticResponse)
	}
	op.current.Timeout = max(op.current.Timeout, milliseconds(v.Retry.TimeoutMS))
	if sleep(ctx, delay) != nil {
		return op.cancelled(ctx)
	}
	return nil
}

// obstacle says why the call cannot be made again, whatever the verdict, or returns "".
func (op *operation) obstacle(ctx context.Context, delay time.Duration) string {
	deadline, bounded := ctx.Deadline()
	_, haveFallback := op.untried(op.verdict.FallbackTool)
	switch {
	case op.current.SideEffects == Irreversible:
		return "it cannot be undone"
	case op.failures > maxRetries:
		return "its retries are spent"
	case op.verdict.Action == ActionFallback && !haveFallback:
		return "" // nothing more will run
	case op.oneShot:
		return "its request body cannot be read twice"
	case bounded && delay >= time.Until(deadline):
		return "its deadline is too near"
	}
	return ""
}

func (op *operation) switchTo(name string, static json.RawMessage) error {
	if fallback, ok := op.untried(name); ok {
		op.current, op.visited = fallback, append(op.visited, name)
		return nil
	}
	if op.finished = len(static) > 0 && string(static) != "null" && op.useStatic(name, static); op.finished {
		return nil
	}
	stop := op.stop(ErrFallbackRequired, fmt.Sprintf("cannot serve this call. Use %s.", name))
	stop.FallbackTool = name
	return stop
}

func (op *operation) untried(name string) (tool, bool) {
	i := slices.IndexFunc(op.fallbacks, func(t tool) bool { return t.Tool == name })
	if i < 0 || slices.Contains(op.visited, name) {
		return tool{}, false
	}
	return op.fallbacks[i], true
}

func (op *operation) stop(reason error, what string) *Error {
	stop := &Error{Reason: reason, Tool: op.current.Tool, Verdict: op.verdict, Err: op.err, what: what}
	if op.verdict != nil {
		stop.IncidentID, stop.Loop = op.verdict.IncidentID, op.verdict.Loop
	}
	return stop
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }
