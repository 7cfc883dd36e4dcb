package curate

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recourse-svc/recourse/registry"
)

const (
	// replayLimit is how many of the newest logged errors a dry run examines.
	replayLimit = 100_000
	replayBatch = 256
	// maxReplayWorkers leaves a large machine's other cores to verdicts.
	maxReplayWorkers = 4
)

// replay matches recent errors against both snapshots. It does not compare with
// the logged verdict, which would blame this change for all those before it.
func (s *Service) replay(ctx context.Context, before, after *registry.Snapshot) (Replay, error) {
	sides, err := newComparison(before, after)
	if err != nil {
		return Replay{}, err
	}
	var (
		mu    sync.Mutex
		tally = tally{}
	)
	compare := func(batch []logRow) error {
		for _, row := range batch {
			q, err := row.question()
			if err != nil {
				return err
			}
			if m, moves := sides.move(q); moves {
				mu.Lock()
				tally.add(m, row.LoggedError)
				mu.Unlock()
			}
		}
		return nil
	}
	var examined int
	err = s.scan(ctx, func(ctx context.Context) (err error) {
		examined, err = s.eachRecent(ctx, compare)
		return err
	})
	if err != nil {
		return Replay{}, fmt.Errorf("replay the log: %w", err)
	}
	return tally.replay(examined), nil
}

// eachRecent streams the newest errors to concurrent calls of visit, and counts them.
func (s *Service) eachRecent(ctx context.Context, visit func([]logRow) error) (count int, err error) {
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxReplayWorkers))
	var batch []logRow
	flush := func() {
		full := batch
		batch = make([]logRow, 0, replayBatch)
		workers.Go(func() error { return visit(full) })
	}

	rows, _ := s.pool.Query(ctx, `SELECT `+logColumns+` FROM interpretations ORDER BY id DESC LIMIT $1`, replayLimit)
	defer rows.Close()
	for ; rows.Next(); count++ {
		row, err := scanLogRow(rows)
		if err != nil {
			break // a failed scan is also what rows.Err returns
		}
		if batch = append(batch, row); len(batch) == replayBatch {
			flush()
		}
	}
	flush()
	if err := workers.Wait(); err != nil {
		return 0, err
	}
	return count, rows.Err()
}
