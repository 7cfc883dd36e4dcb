package curate

import "math"

// depth is how much of the log one request reads.
type depth struct {
	// A replay reads the newest errors, and then older ones that matched no entry. Those
	// are what most new entries are for, and a short replay of a busy log would miss them.
	newest, olderUnknown allowance
	// unknownGroups is how many fingerprints are matched again for a page of unknown errors.
	unknownGroups int
}

// allowance bounds one pass over the log. Matching costs by the byte, too.
type allowance struct{ errors, bytes int }

var (
	fullDepth  = depth{newest: allowance{100_000, math.MaxInt}, unknownGroups: math.MaxInt}
	quickDepth = depth{newest: allowance{2000, 512 << 10}, olderUnknown: allowance{1000, 256 << 10}, unknownGroups: 400}
)

// Quick returns s, reading little enough for a web page. A replay's Extent says what it covered.
func (s *Service) Quick() *Service {
	quick := *s
	quick.depth = quickDepth
	return &quick
}
