package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// cachedModel fills the cache from a stand-in that follows the registry's entry.
func (l *lab) cachedModel(ctx context.Context) error {
	var calls atomic.Int64
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		advise(w, r)
	}))
	defer fake.Close()
	var warmed int64
	flags := []string{"--model", "stand-in", "--model-base-url", fake.URL, "--model-calls-per-minute", "100000"}
	err := l.againstPlain(ctx, "Cached model advice, against no model", 0.9, flags, l.usual, func(s *server) error {
		for i := range tools * len(l.errors) {
			body := fmt.Sprintf(`{"tool":"tool_%d","error":%s}`, i%tools, l.errors[i/tools])
			if err := s.send(ctx, http.MethodPost, "/v1/interpret/preview", body); err != nil {
				return err
			}
		}
		warmed = calls.Load()
		return nil
	})
	if late := calls.Load() - warmed; err == nil && (warmed == 0 || late > 0) {
		return fmt.Errorf("the advice was not all cached: %d calls to warm up, %d under load", warmed, late)
	}
	return err
}

func advise(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content string } }
	var brief struct {
		Code    string                  `json:"error_code"`
		Entry   struct{ Action string } `json:"registry_entry"`
		Allowed []string                `json:"allowed_actions"`
	}
	if json.NewDecoder(r.Body).Decode(&request) == nil && len(request.Messages) > 1 {
		_, context, _ := strings.Cut(request.Messages[1].Content, "<context>")
		_ = json.NewDecoder(strings.NewReader(context)).Decode(&brief) // a failure makes the reply invalid, which the caller notices
	}
	action := cmp.Or(brief.Entry.Action, "ESCALATE")
	if !slices.Contains(brief.Allowed, action) {
		action = "ESCALATE"
	}
	reply := fmt.Sprintf(`{"error_summary": "The call failed before it could finish.", "error_code_identified": %q,
		"likely_cause": %q, "recommended_action": %q, "action_rationale": "This follows the registry's entry for the error.",
		"user_facing_message": "I could not finish that just now.", "escalation_reason": "A person should look.", "fallback_tool": null,
		"retry_strategy": {"should_retry": true, "max_retries": 3, "retry_delay_seconds": 2, "retry_modifications": null}}`,
		brief.Code, "The service answered "+brief.Code+".", action)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": %q}}]}`, reply)
}
