// Package jobs sets up River, which runs the work that follows a commit.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

const (
	// Timeout bounds one run of a job.
	Timeout = 25 * time.Second
	// rescueAfter is when a job whose process died is run again.
	rescueAfter = 30 * time.Second
	// periodicQueue keeps upkeep going while deliveries hang.
	periodicQueue = "periodic"
)

// Queue is a River client with its workers. Add workers and periodic tasks
// before Client.Start.
type Queue struct {
	Client  *river.Client[pgx.Tx]
	Workers *river.Workers
	tasks   map[string]func(context.Context) error
}

// New returns a queue that is not yet started.
func New(pool *pgxpool.Pool, logger *slog.Logger) (*Queue, error) {
	q := &Queue{Workers: river.NewWorkers(), tasks: map[string]func(context.Context) error{}}
	river.AddWorker(q.Workers, river.WorkFunc(q.runTask))
	var err error
	q.Client, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: q.Workers,
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: 64},
			periodicQueue:      {MaxWorkers: 4},
		},
		JobTimeout:                  Timeout,
		RescueStuckJobsAfter:        rescueAfter,
		CompletedJobRetentionPeriod: time.Hour,
		Logger:                      slog.New(warningsOnly{logger.Handler()}),
	})
	if err != nil {
		return nil, fmt.Errorf("set up jobs: %w", err)
	}
	return q, nil
}

type taskArgs struct {
	Name string `json:"name"`
}

func (taskArgs) Kind() string { return "periodic_task" }

// Every runs task on one replica at each interval. A failed run is not
// repeated before the next is due.
func (q *Queue) Every(name string, interval time.Duration, task func(context.Context) error) {
	q.tasks[name] = task
	opts := &river.InsertOpts{Queue: periodicQueue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{
		ByArgs: true,
		ByState: []rivertype.JobState{
			rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
		},
	}}
	q.Client.PeriodicJobs().Add(river.NewPeriodicJob(river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return taskArgs{Name: name}, opts },
		&river.PeriodicJobOpts{RunOnStart: true}))
}

func (q *Queue) runTask(ctx context.Context, job *river.Job[taskArgs]) error {
	task, ok := q.tasks[job.Args.Name]
	if !ok {
		return fmt.Errorf("this release has no periodic task %q", job.Args.Name)
	}
	return task(ctx)
}

// warningsOnly drops River's routine chatter.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
