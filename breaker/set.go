package breaker

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/registry"
)

// Set holds the circuits of one transaction, with those of their fallbacks.
// Its methods touch no database. Use it in this order: Service.Lock, send the
// batch, Record and Admit, raise its Escalations, Service.Follow, Save, send
// that batch, commit, Committed.
type Set struct {
	service *Service
	tools   *toolIndex
	rows    map[string]*row
	members map[Target]member
	// logged holds the transitions made so far, in order.
	logged []Transition
	// trials holds the first telling result from each tool that is another's fallback.
	trials map[Target]bool
	// fallbackSuccesses is filled in by Save's statement.
	fallbackSuccesses int
}

// row is a circuit as it is stored.
type row struct {
	circuit
	id  string
	key key
	// tool is the last one to change the circuit.
	tool string
	// wanted asks for a lock, and create for a row if there is none. A row that
	// is not locked is a copy for reading, and is never written.
	wanted, create, locked bool
	// asked is true once a statement has been queued for the row.
	asked   bool
	changed bool
}

// member is a tool with the circuit that its calls belong to.
type member struct {
	*row
	tool registry.Tool
}

func (s *Service) newSet(tools *registry.Snapshot) *Set {
	return &Set{service: s, tools: s.indexOf(tools), rows: map[string]*row{}, members: map[Target]member{}}
}

// member returns a target's circuit: closed and blank, unless one was loaded.
func (s *Set) member(t Target) member {
	m, ok := s.members[t]
	if ok {
		return m
	}
	m.tool, _ = s.tools.Tool(t.Tool)
	key := s.tools.keyOf(t, m.tool)
	id := key.id()
	if m.row, ok = s.rows[id]; !ok {
		m.row = &row{circuit: newCircuit(), id: id, key: key, tool: t.Tool}
		s.rows[id] = m.row
	}
	s.members[t] = m
	return m
}

// apply settles a circuit, runs change on it, and notes what is to be saved.
func (s *Set) apply(m member, now time.Time, change func() (changed bool)) {
	m.settle(m.tool, now)
	if changed := change(); !changed && len(m.transitions) == 0 {
		return
	}
	m.changed, m.row.tool = true, m.tool.Name
	if m.locked {
		for _, t := range m.transitions {
			t.ID, t.Circuit, t.Tenant, t.Feature = uuid.Must(uuid.NewV7()), m.id, m.key.tenant, m.key.feature
			s.logged = append(s.logged, t)
		}
	}
	m.transitions = nil
}

// Record applies the end of a call, and returns its circuit's status after it.
func (s *Set) Record(t Target, r Result, now time.Time) Status {
	m := s.member(t)
	s.apply(m, now, func() bool { return m.record(m.tool, r, now) })
	s.noteTrial(t, m.tool.Breaker, r)
	return m.status(m.id, m.tool.Breaker, now)
}

func (s *Set) noteTrial(t Target, settings registry.BreakerSettings, r Result) {
	if _, noted := s.trials[t]; noted || r.Kind == Neutral || !s.tools.isFallback[t.Tool] {
		return
	}
	if s.trials == nil {
		s.trials = map[Target]bool{}
	}
	s.trials[t] = healthy(r.judged(settings), settings)
}

// Peek returns a target's status, and changes nothing: looking at a fallback
// is no reason to write its circuit.
func (s *Set) Peek(t Target, now time.Time) Status {
	m := s.member(t)
	settled := m.circuit
	settled.settle(m.tool, now)
	return settled.status(m.id, m.tool.Breaker, now)
}

// fallbacks returns the target's approved fallbacks whose own circuits let
// calls through: the one that a review of the trip chose, then the rest in order.
func (s *Set) fallbacks(t Target, now time.Time) []string {
	m := s.member(t)
	var usable []string
	for _, name := range m.tool.Fallbacks {
		switch {
		case s.Peek(t.Using(name), now).Blocking:
		case name == m.Outage.Fallback:
			usable = slices.Insert(usable, 0, name)
		default:
			usable = append(usable, name)
		}
	}
	return usable
}

// Admission is the answer to a call that asks to begin.
type Admission struct {
	Allowed bool
	Status  Status
	// ProbeID is set if the call is a probe. Its result must carry the id.
	ProbeID string
	// RetryAfter is how long a refused caller should stay away from the tool.
	RetryAfter time.Duration
	// Fallbacks are a refused caller's other ways on, best first.
	Fallbacks []string
}

// Admit decides whether a call may begin; timeout is the call's, or zero.
//
// On a Set from Service.Read, final is false if the answer would change the
// circuit. Discard it then, and ask a Set from Service.Lock.
func (s *Set) Admit(t Target, timeout time.Duration, now time.Time) (a Admission, final bool) {
	m := s.member(t)
	var answer ticket
	s.apply(m, now, func() bool {
		answer = m.admit(m.tool.Breaker, timeout, uuid.NewString, now)
		return answer.changed
	})
	a = Admission{
		Allowed: answer.allowed, Status: m.status(m.id, m.tool.Breaker, now), ProbeID: answer.probeID, RetryAfter: answer.wait,
	}
	if !a.Allowed {
		a.Fallbacks = s.fallbacks(t, now)
	}
	return a, m.locked || !m.changed
}

// Committed counts and logs what the set did. Call it once its transaction has committed.
func (s *Set) Committed() {
	m := s.service.metrics
	m.fallbackSuccesses.Add(float64(s.fallbackSuccesses))
	for _, r := range s.rows {
		if r.locked && r.firstProbeSuccesses > 0 {
			m.firstProbeSuccesses.Add(float64(r.firstProbeSuccesses))
		}
	}
	for _, t := range s.logged {
		m.countTransition(t)
		s.service.opts.Logger.Info("a circuit changed state", "breaker_id", t.Circuit, "tenant", t.Tenant, "tool", t.Tool,
			"feature", t.Feature, "from", t.From, "to", t.To, "reason", t.Reason, "enforced", t.Enforced)
	}
}
