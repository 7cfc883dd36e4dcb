package breaker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"

	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/jobs"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/registry"
)

// Options configures a Service. Model and Metrics may be nil.
type Options struct {
	Pool      *pgxpool.Pool
	Registry  *registry.Store
	Incidents *escalation.Service
	// Jobs must not have been started: New adds a worker and a periodic task.
	Jobs    *jobs.Queue
	Model   *model.Client
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Service keeps circuits in Postgres. It is safe for concurrent use.
type Service struct {
	opts      Options
	metrics   metrics
	fallbacks atomic.Pointer[fallbackIndex]
}

// New returns a Service.
func New(o Options) *Service {
	s := &Service{opts: o}
	s.metrics = newMetrics(o.Metrics, s)
	river.AddWorker(o.Jobs.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[reviewArgs]) error {
		return s.review(ctx, job.Args.Transition)
	}))
	o.Jobs.Every("settle_circuits", sweepInterval, s.sweep)
	return s
}

// fallbackIndex names the tools that are some tool's fallback in one snapshot.
type fallbackIndex struct {
	of    *registry.Snapshot
	names map[string]bool
}

func (s *Service) isFallback(tools *registry.Snapshot, name string) bool {
	index := s.fallbacks.Load()
	if index == nil || index.of != tools {
		index = &fallbackIndex{of: tools, names: map[string]bool{}}
		for _, tool := range tools.Tools() {
			for _, fallback := range tool.Fallbacks {
				index.names[fallback] = true
			}
		}
		s.fallbacks.Store(index)
	}
	return index.names[name]
}

// Escalations returns one escalation for each time that a circuit opened by
// itself.
func (s *Set) Escalations() []escalation.Escalation {
	var raised []escalation.Escalation
	for _, t := range s.logged {
		if t.To != Open || !t.Enforced || t.Reason == ReasonForced {
			continue
		}
		raised = append(raised, escalation.Escalation{
			Tenant: t.Tenant, Tool: t.Tool, Circuit: t.Circuit, Fingerprint: t.Circuit[:16],
			Reason: escalation.ReasonCircuitOpen, Severity: registry.Medium, Category: t.category(), Runbook: "circuit_open",
			Explanation:    fmt.Sprintf("The circuit of %s is open. %s", s.rows[t.Circuit].key.describe(), t.Rationale),
			SanitizedError: t.failureLines(),
		})
	}
	return raised
}

func (k key) describe() string {
	name := k.tool
	if k.provider != "" {
		name = "provider " + k.provider
	}
	if k.feature != "" {
		name += " for feature " + k.feature
	}
	return name
}

// category is that of the last failure, for routes that match on one.
func (t Transition) category() registry.Category {
	if len(t.LastFailures) == 0 {
		return registry.Server
	}
	switch kind := t.LastFailures[len(t.LastFailures)-1].Kind; kind {
	case Slow:
		return registry.Timeout
	case Malformed:
		return registry.MalformedOutput
	case BusinessFailure:
		return registry.Unknown
	default:
		return registry.Category(kind)
	}
}

func (t Transition) failureLines() string {
	lines := make([]string, len(t.LastFailures))
	for i, f := range t.LastFailures {
		lines[i] = strings.TrimSpace(fmt.Sprintf("%s %s %s", f.At.UTC().Format(time.RFC3339), f.Kind, f.Code))
	}
	return strings.Join(lines, "\n")
}

// Follow commits a set's transitions together with their consequences: the
// model's review of a trip, and word to the incident of a circuit that closed.
// Call it after raising the set's Escalations. It is free without transitions.
func (s *Service) Follow(ctx context.Context, tx pgx.Tx, set *Set, now time.Time) error {
	for i, t := range set.logged {
		reopened := slices.ContainsFunc(set.logged[i+1:], func(later Transition) bool { return later.Circuit == t.Circuit && later.To == Open })
		switch {
		case t.tripped() && s.opts.Model != nil:
			if _, err := s.opts.Jobs.Client.InsertTx(ctx, tx, reviewArgs{Transition: t.ID}, nil); err != nil {
				return fmt.Errorf("queue the review of a trip: %w", err)
			}
		case t.To == Closed && t.From != Closed && !reopened:
			if err := s.opts.Incidents.CircuitClosed(ctx, tx, now, t.Circuit); err != nil {
				return err
			}
		}
	}
	return nil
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

// edit changes one circuit in a transaction of its own. The circuit is settled
// first. change may queue further writes, and returns what is to be escalated.
func (s *Service) edit(ctx context.Context, at located, change func(m member, now time.Time, writes *pgx.Batch) ([]escalation.Escalation, error)) error {
	set := s.newSet(s.opts.Registry.Snapshot())
	m := member{row: &row{circuit: newCircuit(), id: at.key.id(), key: at.key, tool: at.tool, wanted: true, create: true}}
	m.tool = settingsFor(set.tools, at)
	set.rows[m.id] = m.row
	err := pgx.BeginFunc(ctx, s.opts.Pool, func(tx pgx.Tx) error {
		var now time.Time
		var reads, writes pgx.Batch
		reads.Queue(`SELECT recourse_now()`).QueryRow(func(row pgx.Row) error { return row.Scan(&now) })
		set.queueLock(&reads)
		if err := tx.SendBatch(ctx, &reads).Close(); err != nil {
			return err
		}
		var raised []escalation.Escalation
		var err error
		set.apply(m, now, func() bool {
			raised, err = change(m, now, &writes)
			return true
		})
		if err != nil {
			return err
		}
		set.Save(&writes)
		if err := tx.SendBatch(ctx, &writes).Close(); err != nil {
			return err
		}
		if len(raised) > 0 {
			if _, err := s.opts.Incidents.Raise(ctx, tx, now, raised); err != nil {
				return err
			}
		}
		return s.Follow(ctx, tx, set, now)
	})
	if err == nil {
		set.Committed()
	}
	return err
}

// located is a stored circuit's key, with a tool whose settings it follows.
type located struct {
	key  key
	tool string
}

func locate(tenant, tool, provider, feature string) located {
	at := located{key: key{tenant: tenant, provider: provider, feature: feature}, tool: tool}
	if provider == "" {
		at.key.tool = tool
	}
	return at
}

// settingsFor returns the tool behind a stored circuit. If its scope or
// provider has changed since, no call reaches this circuit any more, so it is
// treated as switched off and does not stay open for ever.
func settingsFor(tools *registry.Snapshot, at located) registry.Tool {
	tool, _ := tools.Tool(at.tool)
	if keyOf(Target{Tenant: at.key.tenant, Tool: at.tool, Feature: at.key.feature}, tool) != at.key {
		tool.Breaker.Mode = modeOff
	}
	return tool
}
