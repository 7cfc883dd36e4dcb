package recourse

import "testing"

func TestTheOutboxIsBoundedAndItsBatchesFit(t *testing.T) {
	for size, room := range map[int]int{1: maxLetters, 200_000: maxOutboxBytes / 200_000} {
		began, release := make(chan struct{}), make(chan struct{})
		delivered := 0
		box := newOutbox(func(batch []letter) {
			if delivered == 0 {
				close(began)
				<-release
			}
			if delivered += len(batch); len(batch) > 500 || len(batch)*(size+1) >= 1<<20 {
				t.Errorf("a batch of %d letters of %d bytes is more than the server takes", len(batch), size)
			}
		})
		box.add(letter{})
		<-began
		accepted, full := 0, letter{body: make([]byte, size), topics: []topic{{session: "s"}}}
		for range room + 5 {
			if box.add(full) {
				accepted++
			}
		}
		close(release)
		if err := box.flush(t.Context()); err != nil || accepted != room || delivered != room+1 || box.lastOn(full.topics) != 0 {
			t.Errorf("size %d: accepted %d and delivered %d, with room for %d (%v)", size, accepted, delivered, room, err)
		}
	}
}
