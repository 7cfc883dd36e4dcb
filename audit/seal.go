package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

const decisionsPerPiece = 250

// seal encodes the report and checks it against its schema. That is the larger
// part of an audit's work, and a decoded report is many times its size, so it
// is done in pieces: each a whole report with some of the decisions.
func (r *Report) seal() error {
	const tail = "]}"
	empty := *r
	empty.Decisions = []Decision{}
	head, err := json.Marshal(&empty)
	if err != nil {
		return fmt.Errorf("encode audit: %w", err)
	}
	head = bytes.TrimSuffix(head, []byte(tail))

	pieces := slices.Collect(slices.Chunk(r.Decisions, decisionsPerPiece))
	parts := make([][]byte, len(pieces))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, decisions := range pieces {
		workers.Go(func() error {
			piece := empty
			piece.Decisions = decisions
			data, err := encodeChecked(&piece)
			if err == nil {
				parts[i] = data[len(head) : len(data)-len(tail)]
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return fmt.Errorf("audit breaks its own schema: %w", err)
	}
	r.encoded = slices.Concat(head, bytes.Join(parts, []byte(",")), []byte(tail))
	return nil
}

func encodeChecked(r *Report) ([]byte, error) {
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	var doc any
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, err
	}
	return data, reportSchema().Validate(doc)
}
