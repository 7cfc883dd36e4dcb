// Package audit grades the retry, fallback and escalate decisions in a trace,
// from any router or from Recourse's own log. Rules do the grading; a model is
// asked only to put a free-text policy into the structured form.
package audit

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/registry"
)

// A large audit keeps cores busy and holds tens of megabytes, so only a few run at once
// and live reports keep their share.
const (
	maxRunning = 4
	maxWait    = 10 * time.Second
)

// Options configures a Service. Model, Logger and Metrics may be nil.
type Options struct {
	Pool     *pgxpool.Pool
	Registry *registry.Store
	Model    *model.Client
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Service runs audits and keeps them. Its methods enforce role and tenant.
type Service struct {
	opts      Options
	running   chan struct{}
	decisions *prometheus.CounterVec
}

// New returns a Service.
func New(opts Options) *Service {
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	return &Service{
		opts:    opts,
		running: make(chan struct{}, maxRunning),
		decisions: promauto.With(opts.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "recourse_audit_decisions_total",
			Help: "Decisions graded by audits, by their gravest finding.",
		}, []string{"finding"}),
	}
}

// Run audits the trace or the operation that a JSON request describes, and stores the report.
func (s *Service) Run(ctx context.Context, p keys.Principal, request []byte) (*Report, error) {
	if err := p.Require(keys.Caller); err != nil {
		return nil, err
	}
	if err := s.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer func() { <-s.running }()

	t, err := decode(request)
	if err != nil {
		return nil, err
	}
	if t.tenant, err = p.ActAs(t.tenant); err != nil {
		return nil, err
	}
	var now time.Time
	if err := s.opts.Pool.QueryRow(ctx, `SELECT recourse_now()`).Scan(&now); err != nil {
		return nil, err
	}
	snapshot := s.opts.Registry.Snapshot()
	if t.operationID != "" {
		err = s.loadOperation(ctx, t, snapshot)
	} else {
		err = classifyEvents(ctx, snapshot, t.events, now)
	}
	if err != nil {
		return nil, err
	}
	report, err := complete(ctx, t, snapshot, s.opts.Model, now)
	if err != nil {
		return nil, err
	}
	if err := s.store(ctx, t, report); err != nil {
		return nil, err
	}
	s.observe(report)
	return report, nil
}

// Offline audits a trace against a snapshot, with no model, and stores nothing.
func Offline(ctx context.Context, snapshot *registry.Snapshot, request []byte, now time.Time) (*Report, error) {
	t, err := decode(request)
	if err != nil {
		return nil, err
	}
	if t.operationID != "" {
		return nil, problem.Invalid("operation_id: only the server has the log of operations; send this audit there")
	}
	t.tenant = name(t.tenant)
	if err := classifyEvents(ctx, snapshot, t.events, now); err != nil {
		return nil, err
	}
	return complete(ctx, t, snapshot, nil, now)
}

// complete settles the policy of a classified trace, grades it and seals the report.
func complete(ctx context.Context, t *trace, snapshot *registry.Snapshot, reader *model.Client, now time.Time) (*Report, error) {
	policySource := settlePolicy(ctx, t, snapshot, reader)
	book, err := t.policy.compile(snapshot, t.events)
	if err != nil {
		return nil, err
	}
	report := grade(t, &book)
	report.ID, report.CreatedAt, report.Tenant = uuid.Must(uuid.NewV7()), now.UTC(), t.tenant
	report.Source, report.RegistryVersion = "trace", snapshot.Version()
	if t.operationID != "" {
		report.Source = "operation"
	}
	report.PolicySource, report.RoutingPolicy = policySource, t.policy
	report.Warnings = append([]string{}, t.warnings...)
	for i := range report.Decisions {
		report.Decisions[i].DecisionID = uuid.New()
	}
	if err := report.seal(); err != nil {
		return nil, err
	}
	return report, nil
}

func (s *Service) takeTurn(ctx context.Context) error {
	select {
	case s.running <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(maxWait):
		return problem.Unavailable("overloaded", maxWait, "%d audits are already running; send this one again shortly", maxRunning)
	}
}

func (s *Service) observe(r *Report) {
	for i := range r.Decisions {
		switch d := &r.Decisions[i]; {
		case !d.Graded:
		case d.Type == nil:
			s.decisions.WithLabelValues("none").Inc()
		default:
			s.decisions.WithLabelValues(string(*d.Type)).Inc()
		}
	}
	s.opts.Logger.Debug("audited", "id", r.ID, "events", r.EventCount, "misclassified", r.MisclassificationCount)
}
