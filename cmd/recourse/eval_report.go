package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/recourse-svc/recourse/cmd/recourse/internal/eval"
)

// measure is one line of the report.
type measure struct {
	name, label string
	share       *eval.Share
	least       float64
}

// scoredMeasures are those that a threshold can be set on.
func scoredMeasures(s *eval.Score) []*measure {
	return []*measure{
		{name: "right", label: "right actions", share: &s.Right},
		{name: "matched", label: "errors matched to an entry", share: &s.Matched},
		{name: "hints", label: "delay hints honoured", share: &s.Hints},
		{name: "removed", label: "internal details removed", share: &s.Removed},
		{name: "kept", label: "diagnostic phrases kept", share: &s.Kept},
	}
}

func printScore(w io.Writer, s *eval.Score) error {
	t := newTable(w)
	if len(s.Misses) > 0 {
		t.row("MISS", "WHAT")
		for _, miss := range s.Misses {
			t.row(miss.Case, miss.Detail)
		}
		t.row()
	}
	printConfusion(t, s)
	t.row()
	for _, m := range append(scoredMeasures(s),
		&measure{label: "codes found (not scored)", share: &s.Codes},
		&measure{label: "same category (not scored)", share: &s.Categories},
		&measure{label: "model valid at the first try", share: &s.ValidFirst},
		&measure{label: "model valid by the second try", share: &s.ValidBySecond},
	) {
		if m.share.Total > 0 {
			t.row(m.label, fmt.Sprintf("%.1f%%", m.share.Percent()), fmt.Sprintf("%d of %d", m.share.Passed, m.share.Total))
		}
	}
	if sorted := slices.Sorted(slices.Values(s.LatenciesMS)); len(sorted) > 0 {
		t.row("model latency", fmt.Sprintf("p50 %d ms", sorted[len(sorted)/2]), fmt.Sprintf("p95 %d ms", sorted[len(sorted)*95/100]))
	}
	return t.flush()
}

func printConfusion(t table, s *eval.Score) {
	header := []any{"EXPECTED"}
	for _, outcome := range eval.Outcomes {
		header = append(header, outcome)
	}
	t.row(header...)
	for _, label := range eval.Labels() {
		if s.Confusion[label] == nil {
			continue
		}
		row := []any{label}
		for _, outcome := range eval.Outcomes {
			row = append(row, s.Confusion[label][outcome])
		}
		t.row(row...)
	}
}
