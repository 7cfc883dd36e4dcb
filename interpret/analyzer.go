package interpret

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/interpret/classify"
	"github.com/recourse-svc/recourse/interpret/internal/advise"
	"github.com/recourse-svc/recourse/registry"
	"github.com/recourse-svc/recourse/sanitize"
)

const (
	maxUserRequestBytes = 2 << 10
	maxArgumentsBytes   = 1 << 10
)

// AnalyzerOptions configures the part of the pipeline that needs no database.
type AnalyzerOptions struct {
	// Registry returns the current snapshot.
	Registry func() *registry.Snapshot
	// Model is nil if the registry alone advises.
	Model *model.Client
	// AskOnlyUnknown keeps errors that match an entry from the model.
	AskOnlyUnknown bool
	// RegistryOnInvalid follows the entry, instead of escalating, when the
	// model's replies are invalid.
	RegistryOnInvalid bool
	// OnSensitive holds for tools that do not set their own. Empty means escalate.
	OnSensitive registry.OnSensitive
}

// Analyzer parses, sanitizes and matches a report and asks the model. It holds
// no lock and reads no stored state.
type Analyzer struct {
	opts       AnalyzerOptions
	classifier *classify.Cache
	advisor    *advise.Advisor
}

// NewAnalyzer returns an analyzer that is safe for concurrent use.
func NewAnalyzer(opts AnalyzerOptions) *Analyzer {
	a := &Analyzer{opts: opts, classifier: classify.NewCache()}
	if opts.Model != nil {
		a.advisor = advise.New(opts.Model)
	}
	return a
}

func (a *Analyzer) snapshot() *registry.Snapshot { return a.opts.Registry() }

// analysis is all that policy knows of a report before stored state is loaded.
type analysis struct {
	*report
	found    classify.Result
	snapshot *registry.Snapshot
	tool     registry.Tool

	// operationID is the caller's, or one made for it.
	operationID string
	userRequest string // sanitized
	arguments   string // sanitized
	traceparent string

	// sensitive is true if the error held something that must escalate.
	sensitive bool
	// asked is true if the model was asked; advice is nil if answer is a failure.
	asked             bool
	advice            *advise.Advice
	answer            model.Answer
	registryOnInvalid bool

	// jitter, in [0, 1), spreads out the waits of callers that failed together.
	jitter float64
}

func (a *Analyzer) analyze(ctx context.Context, by keys.Principal, req Request) (*analysis, error) {
	r, err := readReport(by, req.Body)
	if err != nil {
		return nil, err
	}
	snapshot := a.snapshot()
	an := &analysis{
		report: r, snapshot: snapshot, operationID: r.OperationID, traceparent: req.Traceparent,
		found:       a.classifier.Error(snapshot, classify.Input{Error: r.Error, Tool: r.Tool, Provider: r.Provider, Now: time.Now()}),
		userRequest: sanitize.Prose(r.UserRequest, maxUserRequestBytes),
		arguments:   sanitize.Short(string(r.Arguments), maxArgumentsBytes),
		jitter:      rand.Float64(), registryOnInvalid: a.opts.RegistryOnInvalid,
	}
	if an.operationID == "" {
		an.operationID = uuid.Must(uuid.NewV7()).String()
	}
	an.tool, _ = snapshot.Tool(r.Tool)
	an.sensitive = a.mustEscalate(an.tool, an.found.Sanitized)
	if an.asked = a.shouldAsk(an); an.asked {
		an.advice, an.answer = a.advisor.Ask(ctx, an.brief())
	}
	return an, nil
}

func (a *Analyzer) mustEscalate(tool registry.Tool, text sanitize.Result) bool {
	setting := a.opts.OnSensitive
	if tool.OnSensitive != nil {
		setting = *tool.OnSensitive
	}
	switch setting {
	case registry.RedactAll:
		return false
	case registry.RedactPersonal:
		return text.Has(sanitize.Secret)
	default:
		return text.Has(sanitize.Secret) || text.Has(sanitize.Personal)
	}
}

func (a *Analyzer) shouldAsk(an *analysis) bool {
	if a.advisor == nil || an.sensitive || an.severity() == registry.High {
		return false
	}
	return an.found.Entry == nil || !a.opts.AskOnlyUnknown
}

func (an *analysis) brief() advise.Brief {
	brief := advise.Brief{
		Tenant: an.Tenant, Tool: an.Tool, Code: an.found.Code, Entry: an.found.Entry,
		Error: an.found.Sanitized.Text, UserRequest: an.userRequest,
	}
	for _, name := range an.tool.Fallbacks {
		tool, _ := an.snapshot.Tool(name)
		brief.Fallbacks = append(brief.Fallbacks, tool)
	}
	return brief
}

// unmatched stands in for the entry of an error that has none.
var unmatched = registry.Entry{
	Meaning: "The error matches no entry in the registry.", Category: registry.Unknown, Severity: registry.Low,
}

func (an *analysis) entry() *registry.Entry {
	if an.found.Entry == nil {
		return &unmatched
	}
	return an.found.Entry
}

func (an *analysis) severity() registry.Severity { return an.entry().Severity }

// effects is empty if neither the caller nor the tool declared any.
func (an *analysis) effects() registry.SideEffects { return an.tool.Effects(an.SideEffects) }

// unrecorded applies every rule and guard that needs no stored state.
func (an *analysis) unrecorded() Verdict {
	verdict := an.verdict(decide(an, state{}))
	verdict.ID = uuid.Must(uuid.NewV7())
	return verdict
}

// Preview shows each step that a report would go through, as if its operation
// had no history. It records nothing and pages nobody.
func (a *Analyzer) Preview(ctx context.Context, by keys.Principal, req Request) (Record, error) {
	an, err := a.analyze(ctx, by, req)
	if err != nil {
		return Record{}, err
	}
	return an.record(an.unrecorded(), time.Now().UTC()), nil
}
