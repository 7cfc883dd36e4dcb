package audit_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/recourse-svc/recourse/audit"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/model/modeltest"
)

func TestStructuredPolicy(t *testing.T) {
	on := func(terms ...any) []any { return terms }
	for name, c := range map[string]struct {
		policy, event members
		appropriate   audit.Choice
		finding       audit.Finding
	}{
		"listed":               {members{"retry_on": on("timeout")}, failed("504", 0, retry), retry, ""},
		"left out":             {members{"retry_on": on("timeout")}, failed("429", 0, retry), fallBack, audit.PolicyViolation},
		"server has overload":  {members{"retry_on": on("server")}, failed("MODEL_OVERLOADED", 0, retry), retry, ""},
		"registry's word":      {members{"retry_on": on("server_error")}, failed("500", 0, retry), retry, ""},
		"class":                {members{"retry_on": on("5XX")}, failed("502", 0, retry), retry, ""},
		"banned by number":     {members{"never_retry_on": on(429)}, failed(nil, 0, retry).with("status", 429), fallBack, audit.PolicyViolation},
		"banned by entry":      {members{"never_retry_on": on("http.429")}, failed("429", 0, retry), fallBack, audit.PolicyViolation},
		"ban obeyed":           {members{"never_retry_on": on("RATE_LIMIT")}, failed("429", 0, fallBack), fallBack, ""},
		"code beats class":     {members{"retry_on": on(429), "never_retry_on": on("4xx")}, failed("429", 0, retry), retry, ""},
		"code beats category":  {members{"retry_on": on("timeout"), "never_retry_on": on("504")}, failed("504", 0, retry), fallBack, audit.PolicyViolation},
		"own code is allowed":  {members{"retry_on": on("ZX_4410")}, failed("ZX_4410", 0, escalate), retry, audit.PrematureEscalation},
		"own word is banned":   {members{"never_retry_on": on("zork")}, failed("zork", 0, retry), fallBack, audit.PolicyViolation},
		"before the limit":     {members{"fallback_after": 2}, failed("503", 1, retry), retry, ""},
		"at the limit":         {members{"fallback_after": 2}, failed("503", 2, retry), fallBack, audit.PolicyViolation},
		"limit with no way on": {members{"fallback_after": 2}, failed("503", 2, retry).with("fallback_available", false), retry, ""},
		"limit above budget":   {members{"fallback_after": 9}, failed("503", 3, retry), fallBack, audit.OverBudget},
		"must escalate":        {members{"escalate_on": on("content_policy")}, failed("content_filter", 0, fallBack), escalate, audit.PolicyViolation},
	} {
		t.Run(name, func(t *testing.T) {
			trace := traceOf(c.event).with("routing_policy", c.policy)
			expectLast(t, trace, c.appropriate, c.finding)
			r := run(t, trace)
			violated := c.finding == audit.PolicyViolation || c.finding == audit.OverBudget
			if r.Flagged(audit.FlagPolicyViolation) != violated || r.Flagged(audit.FlagPolicyUnavailable) || r.PolicySource != "structured" {
				t.Errorf("got flags %v and source %s", r.Flags, r.PolicySource)
			}
		})
	}
}

func TestNoPolicyIsFlaggedAndNotScored(t *testing.T) {
	for _, policy := range []any{absent{}, nil, "", " ", members{}, "Never retry a rate limit."} {
		r := run(t, traceOf(failed("429", 0, retry)).with("routing_policy", policy))
		if diff := cmp.Diff([]audit.Flag{audit.FlagPolicyUnavailable}, r.Flags); diff != "" || r.RoutingPolicy != nil || r.MisclassificationCount != 0 {
			t.Errorf("%v: got %+v", policy, r)
		}
	}
}

func TestFreeTextPolicy(t *testing.T) {
	server := modeltest.New(t, modeltest.Saying(`{"never_retry_on": ["rate_limit"], "fallback_after": 2}`))
	f := newFixture(t).asking(model.New(server.Options()))
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	trace := traceOf(failed("429", 0, retry)).with("routing_policy", "Never retry a rate limit. Ask dana.reyes@corp.io, token "+secret)

	r := f.run(caller, trace)
	want := &audit.Policy{RetryOn: []string{}, NeverRetryOn: []string{"rate_limit"}, EscalateOn: []string{}, FallbackAfter: new(2)}
	if diff := cmp.Diff(want, r.RoutingPolicy); diff != "" || r.PolicySource != "model" || !r.Flagged(audit.FlagPolicyViolation) {
		t.Errorf("got %+v\n%s", r, diff)
	}
	f.run(caller, trace)
	requests := server.Requests()
	if len(requests) != 1 {
		t.Fatalf("one policy took %d calls", len(requests))
	}
	if body := requests[0].Body; !strings.Contains(body, "Never retry a rate limit") || strings.Contains(body, secret) || strings.Contains(body, "dana.reyes") {
		t.Errorf("the model was sent %s", requests[0].Prompt())
	}
	f.run(caller, trace.with("routing_policy", members{"fallback_after": 1}))
	if len(server.Requests()) != 1 {
		t.Error("a structured policy went to the model")
	}
}

func TestUnreadableFreeTextCostsOnlyThePolicy(t *testing.T) {
	f := newFixture(t)
	for name, reply := range map[string]modeltest.Reply{
		"prose":         {Content: "Retry a lot."},
		"invented word": {Content: `{"retry_on": ["bad_vibes"]}`},
		"contradiction": {Content: `{"retry_on": ["timeout"], "never_retry_on": ["timeout"]}`},
		"a grade":       {Content: `{"fallback_after": 1, "misclassified": false}`},
		"no rule":       {Content: `{"retry_on": [], "never_retry_on": [], "escalate_on": [], "fallback_after": null}`},
		"outage":        {Status: 503, Content: "down"},
	} {
		t.Run(name, func(t *testing.T) {
			server := modeltest.New(t, func(modeltest.Request) modeltest.Reply { return reply })
			r := f.asking(model.New(server.Options())).run(caller, traceOf(failed("400", 0, retry)).with("routing_policy", "Be sensible."))
			if !r.Flagged(audit.FlagPolicyUnavailable) || r.RoutingPolicy != nil || len(r.Warnings) != 1 || r.MisclassificationCount != 1 {
				t.Errorf("got %+v", r)
			}
		})
	}
}
