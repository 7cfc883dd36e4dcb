package loop

import (
	"slices"
	"strings"
)

// history is the steps that patterns look at, oldest first. The last is the
// one that just happened; each pattern asks whether that step completes it.
type history []step

func (h history) last() step { return h[len(h)-1] }

// finding is a pattern that has reached its threshold.
type finding struct {
	pattern Pattern
	count   int
	// steps is the evidence, oldest first. notes stand in for it where the
	// steps do not speak for themselves.
	steps []step
	notes []string
	// subject tells this loop from others of its pattern, in any session.
	// Without one, recurrence cannot be judged.
	subject string
}

// found returns a finding if the steps, given newest first, reach the threshold.
func found(pattern Pattern, newestFirst []step, threshold int, subject string) *finding {
	if threshold == 0 || len(newestFirst) < threshold {
		return nil
	}
	slices.Reverse(newestFirst)
	return &finding{pattern: pattern, count: len(newestFirst), steps: newestFirst, subject: subject}
}

func (s step) counts() bool { return s.Kind == KindCall && s.Excuse == "" }

// subject is what makes a repeated call the same loop in another session: its
// fault if it has one, since arguments differ from one user to the next.
func (s step) subject() string {
	if s.Fault != "" {
		return digest(s.Tool, s.Fault)
	}
	return s.Call.Digest
}

// callLoop returns the blocking pattern that the last call completes, if any.
func (h history) callLoop(s Settings) *finding {
	if !h.last().counts() {
		return nil
	}
	round := h.round(s)
	if len(round.steps) > 0 {
		// Each call of a cycle repeats before its last round is over. The cycle
		// is the better diagnosis, so the other patterns wait for it.
		if round.count < s.Cycle {
			return nil
		}
		return &round
	}
	if f := h.sameCall(s); f != nil {
		return f
	}
	if f := h.sameError(s); f != nil {
		return f
	}
	return found(SmallVariations, h.variations(s), s.SmallVariations, h.last().subject())
}

func (h history) sameCall(s Settings) *finding {
	last := h.last()
	var same []step
	for _, earlier := range slices.Backward(h) {
		if earlier.Call.same(last.Call) && earlier.Result != last.Result {
			break
		}
		if earlier.repeats(last) {
			if earlier.counts() {
				same = append(same, earlier)
			}
		} else if !last.Failed && (earlier.Progress || earlier.Excuse == Polling) {
			// A check that passes after each new piece of work is routine, as is
			// a pause between polls.
			break
		}
	}
	return found(SameCall, same, s.SameCall, last.subject())
}

func (h history) sameError(s Settings) *finding {
	last := h.last()
	if last.Fault == "" {
		return nil
	}
	var alike []step
	failures, successes, changed := 0, 0, false
	for _, earlier := range slices.Backward(h) {
		if !earlier.counts() || earlier.Tool != last.Tool || earlier.Turn != last.Turn {
			continue
		}
		if earlier.Progress {
			successes++
		} else if earlier.Fault == last.Fault {
			failures++
		}
		// Fingerprints ignore numbers, but "5 failed" and then "2 failed" from
		// one call is progress.
		changed = changed || slices.ContainsFunc(alike, func(later step) bool {
			return later.Call.same(earlier.Call) && later.Result != earlier.Result
		})
		if !changed && earlier.Fault == last.Fault && !slices.ContainsFunc(alike, earlier.overlaps) {
			alike = append(alike, earlier)
		}
	}
	if successes > failures {
		return nil // batch work
	}
	return found(SameError, alike, s.SameError, last.subject())
}

// variations returns, newest first, the run of failing calls that ends with the
// last, each a little different from the others, with no progress in between.
func (h history) variations(s Settings) []step {
	last := h.last()
	if !last.counts() || !last.Failed || last.Transient || !last.Call.known() {
		return nil
	}
	run := []step{last}
	for _, earlier := range slices.Backward(h[:len(h)-1]) {
		if earlier.Progress {
			break
		}
		if !earlier.counts() || earlier.Tool != last.Tool || earlier.Transient {
			continue
		}
		if !earlier.Failed || !slices.ContainsFunc(run, func(r step) bool { return r.Call.near(earlier.Call, s) }) {
			break
		}
		if !slices.ContainsFunc(run, func(r step) bool { return r.Call.same(earlier.Call) || r.overlaps(earlier) }) {
			run = append(run, earlier)
		}
	}
	siblings := 0
	for _, earlier := range h {
		if earlier.Progress && earlier.Call.near(last.Call, s) {
			siblings++
		}
	}
	if siblings > len(run) {
		return nil // batch work
	}
	return run
}

// round returns the cycle that the last calls follow, once its final round has
// begun. Its count is the number of whole rounds.
func (h history) round(s Settings) finding {
	if s.Cycle == 0 {
		return finding{}
	}
	var calls []step // newest first
	for _, earlier := range slices.Backward(h) {
		if earlier.Excuse == Polling {
			break
		}
		if earlier.counts() {
			calls = append(calls, earlier)
		}
	}
	for length := 2; length <= s.CycleLength && length < len(calls); length++ {
		covered := length
		for covered < len(calls) && calls[covered].repeats(calls[covered-length]) {
			covered++
		}
		varied := slices.ContainsFunc(calls[1:length], func(c step) bool { return !c.repeats(calls[0]) })
		// With only two rounds asked for, one repeated call is no sign of a cycle yet.
		if varied && covered >= max(length*(s.Cycle-1)+1, 2*length) {
			steps := slices.Clone(calls[:length])
			slices.Reverse(steps)
			return finding{pattern: Cycle, count: covered / length, steps: steps, subject: cycleSubject(steps)}
		}
	}
	return finding{}
}

// cycleSubject is the same wherever in the cycle a session entered it.
func cycleSubject(round []step) string {
	subjects := make([]string, len(round))
	for i, s := range round {
		subjects[i] = s.subject()
	}
	slices.Sort(subjects)
	return digest(strings.Join(subjects, " "))
}
