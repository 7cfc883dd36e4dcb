package interpret

import (
	"errors"
	"sync"
	"time"

	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	// With two writers, one batch is applied while the other waits for the disk.
	writers       = 2
	maxBatchItems = 256
	maxBatchBytes = 4 << 20
)

var (
	errOverloaded   = problem.Unavailable("overloaded", time.Second, "too many requests are waiting to be recorded; try again shortly")
	errShuttingDown = problem.Unavailable("shutting_down", time.Second, "this server is stopping; try again")
	errDatabaseDown = problem.Unavailable("database_unavailable", 2*time.Second, "the database is not answering, so nothing was recorded; try again shortly")
	errUnclear      = problem.Unavailable("database_unavailable", 2*time.Second,
		"the database did not confirm the commit, so this may or may not be recorded; repeat it with the same Idempotency-Key")
)

// ticket is one request's place in the queue.
type ticket struct {
	work work
	done chan error
}

// commitFunc runs a batch, and calls committing before its last statements.
type commitFunc func(batch []work, committing func()) error

// batcher lets requests that arrive together share a transaction. It has no
// timer: a writer takes whatever is waiting, so a lone request waits for nothing.
type batcher struct {
	queue  chan ticket
	commit commitFunc
	// turn is held from taking a batch until it has only the disk to wait for.
	// Without it the writers would split every batch, and pay twice for each.
	turn    sync.Mutex
	writers sync.WaitGroup

	mu     sync.RWMutex // keeps close from racing with submit
	closed bool
}

func startBatcher(maxWaiting int, commit commitFunc) *batcher {
	b := &batcher{queue: make(chan ticket, maxWaiting), commit: commit}
	for range writers {
		b.writers.Go(func() {
			for b.takeTurn() {
			}
		})
	}
	return b
}

// takeTurn writes one batch. It returns false once the queue is closed and empty.
func (b *batcher) takeTurn() bool {
	b.turn.Lock()
	endTurn := sync.OnceFunc(b.turn.Unlock)
	defer endTurn()
	first, ok := <-b.queue
	if ok {
		b.write(b.gather(first), endTurn)
	}
	return ok
}

// submit returns once w is committed or has failed. It does not give up when
// its caller leaves: a report that has arrived is recorded.
func (b *batcher) submit(w work) error {
	t := ticket{work: w, done: make(chan error, 1)}
	if err := b.enqueue(t); err != nil {
		return err
	}
	return <-t.done
}

func (b *batcher) enqueue(t ticket) error {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if b.closed {
		return errShuttingDown
	}
	select {
	case b.queue <- t:
		return nil
	default:
		return errOverloaded
	}
}

func (b *batcher) waiting() int { return len(b.queue) }

func (b *batcher) close() {
	b.mu.Lock()
	b.closed = true
	close(b.queue)
	b.mu.Unlock()
	b.writers.Wait()
}

func (b *batcher) next() (ticket, bool) {
	select {
	case t, ok := <-b.queue:
		return t, ok
	default:
		return ticket{}, false
	}
}

func (b *batcher) gather(first ticket) []ticket {
	batch, size := []ticket{first}, first.work.size()
	for len(batch) < maxBatchItems && size < maxBatchBytes {
		t, ok := b.next()
		if !ok {
			break
		}
		batch, size = append(batch, t), size+t.work.size()
	}
	return batch
}

func (b *batcher) write(batch []ticket, endTurn func()) {
	items := make([]work, len(batch))
	for i, t := range batch {
		items[i] = t.work
	}
	err := b.commit(items, endTurn)
	outage := errors.Is(err, errDatabaseDown) || errors.Is(err, errUnclear)
	if err != nil && !outage && len(batch) > 1 {
		// One item's fault must not fail its neighbours.
		for i := range batch {
			b.write(batch[i:i+1], endTurn)
		}
		return
	}
	for _, t := range batch {
		t.done <- err
	}
	if outage {
		b.refuseWaiting()
	}
}

// refuseWaiting spares those in the queue a time-out of their own on top of
// the one they have just waited through.
func (b *batcher) refuseWaiting() {
	for range b.waiting() {
		if t, ok := b.next(); ok {
			t.done <- errDatabaseDown
		}
	}
}
