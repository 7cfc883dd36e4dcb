package audit

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recourse-svc/recourse/registry"
)

func TestReportSchemaAllowsNoExtraMember(t *testing.T) {
	report := sampleReport()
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
}

// sampleReport has decisions whose optional members are set, and others where they are null.
func sampleReport() *Report {
	failing := event{
		model: "falcon", status: "error", budget: 1, retryCount: 2, decision: Retry, fault: &fault{}, timestamp: new(time.Unix(1e9, 5).UTC()),
		fallbackAvailable: true, pool: []candidate{{id: "wren", available: true}},
	}
	report := grade(&trace{id: "a", events: []event{failing, {model: "wren", status: "ok", budget: 1}, failing}}, &rulebook{})
	report.Source, report.PolicySource, report.Warnings = "trace", "none", []string{}
	return report
}

func TestSealRefusesAFaultInAnyDecision(t *testing.T) {
	for member, spoil := range map[string]func(*Decision){
		"confidence_score":       func(d *Decision) { d.Confidence = 1.2 },
		"justification":          func(d *Decision) { d.Justification = "too short" },
		"evidence":               func(d *Decision) { d.Evidence = []string{} },
		"findings":               func(d *Decision) { d.Findings = nil },
		"retry_count":            func(d *Decision) { d.RetryCount = -1 },
		"actual_decision":        func(d *Decision) { d.Actual = "" },
		"misclassification_type": func(d *Decision) { d.Type = new(Finding("bad_luck")) },
	} {
		for i := range sampleReport().Decisions {
			report := sampleReport()
			spoil(&report.Decisions[i])
			if err := report.seal(); err == nil || !strings.Contains(err.Error(), member) {
				t.Errorf("a wrong %s in decision %d gave %v", member, i, err)
			}
		}
	}
}

// Checking members one by one is as good as checking whole decisions only while these two things hold.
func TestMembersAreCheckedAsTheyAreEncoded(t *testing.T) {
	report := sampleReport()
	var encoded struct{ Decisions []map[string]any }
	if err := errors.Join(report.seal(), json.Unmarshal(report.JSON(), &encoded)); err != nil {
		t.Fatal(err)
	}
	for i, d := range report.Decisions {
		checked := map[string]any{}
		for field, value := range reflect.ValueOf(d).Fields() {
			checked[field.Tag.Get("json")] = asDecoded(value)
		}
		if !reflect.DeepEqual(checked, encoded.Decisions[i]) {
			t.Errorf("checked %v, but encoded %v", checked, encoded.Decisions[i])
		}
	}

	var schema object
	if err := json.Unmarshal([]byte(reportSchemaJSON), &schema); err != nil {
		t.Fatal(err)
	}
	keywords := slices.Sorted(maps.Keys(schema.object("$defs").object("decision")))
	if !slices.Equal(keywords, []string{"additionalProperties", "properties", "required", "type"}) {
		t.Errorf("a decision's schema has %v; a rule across members would be checked for the first decision only", keywords)
	}
}

func TestALongTraceIsClassifiedWholeAndItsRepeatsOnce(t *testing.T) {
	events := make([]event, 2*eventsPerPart+1)
	for i := range events {
		events[i].failure = failure{status: "error", code: []string{"503", "429"}[i%2]}
	}
	snapshot, err := registry.NewSnapshot(1, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := classifyEvents(t.Context(), snapshot, events, time.Time{}); err != nil {
		t.Fatal(err)
	}
	for i, e := range events {
		if e.fault == nil || e.fault.codes[registry.HTTP] != e.failure.code || e.fault != events[i-i%eventsPerPart+i%2].fault {
			t.Fatalf("event %d has %+v", i, e.fault)
		}
	}
}
