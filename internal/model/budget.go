package model

import (
	"sync"
	"time"
)

// budget limits one replica's calls. It refuses instead of queueing, because
// the registry's advice is ready at once.
type budget struct {
	slots chan struct{}

	mu     sync.Mutex
	recent []time.Time // a ring of the last calls' times
	oldest int
}

func newBudget(concurrent, perMinute int) *budget {
	return &budget{slots: make(chan struct{}, concurrent), recent: make([]time.Time, perMinute)}
}

func (b *budget) enter() bool {
	select {
	case b.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (b *budget) leave() { <-b.slots }

func (b *budget) spend(now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Sub(b.recent[b.oldest]) < time.Minute {
		return false
	}
	b.recent[b.oldest] = now
	b.oldest = (b.oldest + 1) % len(b.recent)
	return true
}
