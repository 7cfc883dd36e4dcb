package loop

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Options configures a Service. Metrics may be nil.
type Options struct {
	Pool     *pgxpool.Pool
	Settings Settings
	Metrics  prometheus.Registerer
}

// Service keeps sessions in Postgres. It is safe for concurrent use.
type Service struct {
	pool     *pgxpool.Pool
	settings Settings
	trips    *prometheus.CounterVec
	refusals prometheus.Counter
	resets   prometheus.Counter
}

// New returns a Service.
func New(o Options) *Service {
	metrics := promauto.With(o.Metrics)
	s := &Service{
		pool: o.Pool, settings: o.Settings,
		trips: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "recourse_loop_trips_total", Help: "Loops found, by pattern.",
		}, []string{"pattern"}),
		refusals: metrics.NewCounter(prometheus.CounterOpts{
			Name: "recourse_loop_refusals_total", Help: "Admissions refused because the session is looping on the call.",
		}),
		resets: metrics.NewCounter(prometheus.CounterOpts{
			Name: "recourse_loop_resets_total", Help: "Sessions reset with a note.",
		}),
	}
	for pattern := range counsel {
		s.trips.WithLabelValues(string(pattern))
	}
	return s
}

// pruneBatch keeps each deletion's locks brief.
const pruneBatch = 5000

const pruneSessions = `
	DELETE FROM sessions WHERE (id, tenant) IN (
		SELECT id, tenant FROM sessions WHERE updated_at < recourse_now() - $1::interval
		LIMIT $2 FOR UPDATE SKIP LOCKED)`

const pruneSightings = `
	DELETE FROM loop_sightings WHERE (signature, tenant) IN (
		SELECT signature, tenant FROM loop_sightings WHERE updated_at < recourse_now() - $1::interval
		LIMIT $2 FOR UPDATE SKIP LOCKED)`

// Prune deletes the sessions that have been idle for longer than keep, trips
// included, and the sightings that can no longer add up to a recurrence.
func (s *Service) Prune(ctx context.Context, keep time.Duration) error {
	for statement, age := range map[string]time.Duration{pruneSessions: keep, pruneSightings: s.settings.RecurringWindow} {
		for deleted := int64(pruneBatch); deleted == pruneBatch; {
			tag, err := s.pool.Exec(ctx, statement, age, pruneBatch)
			if err != nil {
				return fmt.Errorf("prune sessions: %w", err)
			}
			deleted = tag.RowsAffected()
		}
	}
	return nil
}
