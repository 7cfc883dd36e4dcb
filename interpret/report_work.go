package interpret

import (
	"cmp"
	"net/http"
	"time"

	"github.com/recourse-svc/recourse/breaker"
	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/loop"
	"github.com/recourse-svc/recourse/registry"
)

// modelTool is the tool that incidents about the model itself are filed under.
const modelTool = "recourse.model"

var errKeyReused = problem.New(http.StatusUnprocessableEntity, "idempotency_key_reused",
	"this Idempotency-Key was first sent with another body; use a new key for each report")

// reportWork is a report's part in a transaction.
type reportWork struct {
	*analysis
	received time.Time
	event    loop.Event // only with a session
	sealed   []byte
	row      logRow
	key      *idempotentRequest // nil without an Idempotency-Key

	// outcome may repeat an earlier verdict. It is void if there is a refusal.
	outcome  *Verdict
	repeated bool
	refusal  error
}

// newReportWork does all that can be done before the locks are taken.
func newReportWork(an *analysis, req Request, sealer *keys.Sealer, received time.Time) (*reportWork, error) {
	key, err := newIdempotentRequest(req.IdempotencyKey, an.report)
	if err != nil {
		return nil, err
	}
	row, err := newLogRow(an)
	w := &reportWork{analysis: an, received: received, sealed: sealer.Seal(req.Body), row: row, key: key}
	if an.SessionID != "" {
		w.event = an.callEvent()
	}
	return w, err
}

func (w *reportWork) size() int { return len(w.sealed) + len(w.found.Sanitized.Text) }

func (w *reportWork) operationKey() operationKey {
	return operationKey{id: w.operationID, tenant: w.Tenant}
}

func (w *reportWork) claim(t *transaction) {
	if w.key != nil {
		t.idempotency.claim(w.key)
	}
	var ifFirst operation
	ifFirst.count(w.Tool, decide(w.analysis, state{}))
	t.operations.claim(w.operationKey(), ifFirst)
	t.claims.circuits = append(t.claims.circuits, breaker.Use{Target: w.target()})
	t.claims.failing = append(t.claims.failing, failingCall{target: w.target(), operation: t.operations[w.operationKey()]})
	if w.SessionID != "" {
		t.claims.sessions = append(t.claims.sessions, w.session())
	}
}

func (w *reportWork) apply(t *transaction) {
	w.outcome, w.repeated, w.refusal = nil, false, nil
	if first, sameBody := t.idempotency.first(w.key); first != nil {
		if w.outcome, w.repeated = first, true; !sameBody {
			w.refusal = errKeyReused
		}
		return
	}
	op := t.operations[w.operationKey()]
	st := w.observe(t, op.operation)
	d := decide(w.analysis, st)
	op.count(w.Tool, d)

	w.outcome = new(w.verdict(d))
	w.outcome.ID = logID(t.now, len(t.log))
	if w.outcome.Loop = st.loop; st.circuit.Active {
		w.outcome.Breaker = &st.circuit
	}
	t.log = append(t.log, w)
	t.idempotency.remember(w.key, w.outcome)
	if d.action == registry.Escalate {
		t.escalate(w.escalation(d, st), &w.outcome.IncidentID)
	}
	if w.answer.Tripped {
		t.escalate(w.modelFailure(), nil)
	}
}

func (w *reportWork) escalation(d decision, st state) escalation.Escalation {
	entry, v := w.entry(), w.outcome
	e := escalation.Escalation{
		Tenant: w.Tenant, Tool: w.Tool, Entry: entry.ID, Fingerprint: w.found.Fingerprint,
		Reason: cmp.Or(d.decidedBy, escalation.ReasonAdvised), Severity: entry.Severity, Category: entry.Category,
		UserRequest: w.userRequest, SanitizedError: w.found.Sanitized.Text,
		Explanation: v.Summary + " " + v.Cause + " " + *v.EscalationReason,
		Runbook:     runbookFor(d, entry), OperationID: w.operationID, InterpretationID: v.ID, SealedRaw: w.sealed,
	}
	if w.advice != nil {
		e.DraftUserMessage = w.advice.DraftUserMessage
	}
	if w.joinsOutage(d, st) {
		e.Circuit, e.Runbook = st.circuit.ID, "circuit_open"
	}
	return e
}

// runbookFor prefers the runbook of what the person has to do over that of the error's kind.
func runbookFor(d decision, entry *registry.Entry) string {
	switch d.decidedBy {
	case ruleSensitiveData:
		return "sensitive_data"
	case ruleModelInvalid:
		return "model_failure"
	case guardIrreversible, guardVerifyFirst:
		return "verify_first"
	case ruleLoop:
		return "five_whys"
	case ruleRetryCap:
		return cmp.Or(entry.Runbook, "retry_cap")
	default:
		return cmp.Or(entry.Runbook, string(entry.Category))
	}
}

// modelFailure is the incident of the model's own breaker. An outage belongs
// to no tenant; invalid replies belong to the one whose errors drew them.
func (w *reportWork) modelFailure() escalation.Escalation {
	answer := w.answer
	e := escalation.Escalation{
		Tool: modelTool, Entry: "model.unavailable", Reason: escalation.ReasonModelFailure,
		Severity: registry.Medium, Category: registry.Server, Runbook: "model_failure",
		SanitizedError: answer.Exchanges[len(answer.Exchanges)-1].Fault,
		Explanation:    "The model keeps failing, so it is being left alone. Known errors follow the registry, and unknown ones escalate.",
	}
	if answer.Failure == model.Invalid {
		e.Tenant, e.Entry, e.Category = w.Tenant, "model.invalid", registry.MalformedOutput
	}
	return e
}
