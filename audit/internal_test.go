package audit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/registry"
)

func TestReportSchemaRefusesWhatIsOutOfBounds(t *testing.T) {
	report := grade(&trace{id: "a", events: []event{{model: "falcon", status: "ok", budget: 1}}}, &rulebook{})
	report.ID, report.Source, report.PolicySource, report.Warnings = uuid.New(), "trace", "none", []string{}
	if err := report.seal(); err != nil {
		t.Fatal(err)
	}
	for _, member := range []string{`"id":`, `"decision_id":`} {
		var doc any
		if err := json.Unmarshal([]byte(strings.Replace(string(report.JSON()), member, `"mood":1,`+member, 1)), &doc); err != nil {
			t.Fatal(err)
		}
		if reportSchema().Validate(doc) == nil {
			t.Errorf("an extra member beside %s passed", member)
		}
	}
	report.Decisions[0].Confidence = 1.2
	if err := report.seal(); err == nil || !strings.Contains(err.Error(), "confidence_score") {
		t.Errorf("a confidence of 1.2 gave %v", err)
	}
}

func TestSealJoinsItsPiecesIntoTheWholeReport(t *testing.T) {
	events := slices.Repeat([]event{{model: "falcon", status: "ok", budget: 1}}, 2*decisionsPerPiece+1)
	report := grade(&trace{id: `"decisions":[]}`, events: events}, &rulebook{})
	report.Source, report.PolicySource, report.Warnings = "trace", "none", []string{}
	whole, _ := json.Marshal(report)
	if err := report.seal(); err != nil || !bytes.Equal(whole, report.JSON()) {
		t.Errorf("got %d bytes and %v, want %d bytes", len(report.JSON()), err, len(whole))
	}
	report.Decisions[len(events)-1].Justification = "too short"
	if report.seal() == nil {
		t.Error("the last piece was not checked")
	}
}

func TestEachDistinctErrorIsClassifiedOnce(t *testing.T) {
	events := make([]event, 100)
	for i := range events {
		events[i].failure = failure{status: "error", code: []string{"503", "429"}[i%2]}
	}
	snapshot, err := registry.NewSnapshot(1, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	c := newClassifier(snapshot, time.Time{})
	if err := c.classifyEvents(t.Context(), events); err != nil {
		t.Fatal(err)
	}
	if len(c.faults) != 2 || events[0].fault != events[98].fault || events[0].fault == events[1].fault {
		t.Errorf("two errors gave %d classifications", len(c.faults))
	}
}
