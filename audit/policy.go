package audit

import (
	"slices"
	"strings"

	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/registry"
)

// Policy is a routing policy in its structured form. Its lists hold categories,
// codes, classes of HTTP status such as 5xx, and ids of registry entries.
type Policy struct {
	// RetryOn, unless it is empty, lists the only errors that may be retried.
	RetryOn      []string `json:"retry_on"`
	NeverRetryOn []string `json:"never_retry_on"`
	// EscalateOn lists the errors that may be neither retried nor sent elsewhere.
	EscalateOn []string `json:"escalate_on"`
	// FallbackAfter is the number of retries after which the router must move on.
	FallbackAfter *int `json:"fallback_after"`
}

// readPolicy returns nil for a policy that is absent or says nothing.
func readPolicy(o object) *Policy {
	terms := func(key string) []string {
		list := []string{}
		for _, item := range o.list(key) {
			list = append(list, code(scalar(item)))
		}
		return list
	}
	p := &Policy{RetryOn: terms("retry_on"), NeverRetryOn: terms("never_retry_on"), EscalateOn: terms("escalate_on")}
	if o.number("fallback_after") != nil {
		p.FallbackAfter = new(o.integer("fallback_after"))
	}
	if len(p.RetryOn)+len(p.NeverRetryOn)+len(p.EscalateOn) == 0 && p.FallbackAfter == nil {
		return nil
	}
	return p
}

// rulebook is a Policy with its terms resolved. The zero value forbids nothing.
type rulebook struct {
	retryOn, neverRetryOn, escalateOn terms
	fallbackAfter                     *int
}

// term is one item of a policy's list.
type term struct {
	text string
	// category is set if the term stands for a whole category.
	category registry.Category
}

type terms []term

// compile resolves a policy's terms, and refuses one that contradicts itself or
// has a word that means nothing, which would otherwise silently never apply.
func (p *Policy) compile(snapshot *registry.Snapshot, events []event) (rulebook, error) {
	if p == nil {
		return rulebook{}, nil
	}
	book, c := rulebook{fallbackAfter: p.FallbackAfter}, newClassifier(snapshot)
	for _, list := range []struct {
		field string
		texts []string
		into  *terms
	}{
		{"retry_on", p.RetryOn, &book.retryOn},
		{"never_retry_on", p.NeverRetryOn, &book.neverRetryOn},
		{"escalate_on", p.EscalateOn, &book.escalateOn},
	} {
		for i, text := range list.texts {
			t, ok := resolve(text, c, events)
			if !ok {
				return book, problem.Invalid("routing_policy.%s[%d]: %q is no category and no known code; use one of %s, or write a code of your own in capitals",
					list.field, i, text, categoryList())
			}
			if list.into != &book.retryOn && slices.ContainsFunc(p.RetryOn, func(s string) bool { return strings.EqualFold(s, text) }) {
				return book, problem.Invalid("routing_policy.%s[%d]: %q is also in retry_on; keep it in one list", list.field, i, text)
			}
			*list.into = append(*list.into, t)
		}
	}
	return book, nil
}

// resolve reads a term. Anything with a capital or a digit may be a router's own
// code. A word in lower case that the registry knows stands for its category.
func resolve(text string, c *classifier, events []event) (term, bool) {
	if category := registry.Category(strings.ToLower(text)); slices.Contains(registry.Categories(), category) {
		return term{text, category}, true
	}
	_, isEntry := c.snapshot.Entry(text)
	if isEntry || text != strings.ToLower(text) || strings.ContainsAny(text, "0123456789") {
		return term{text: text}, true
	}
	if found := c.fault(failure{code: text}); found.known() {
		return term{text, found.category()}, true
	}
	return term{text: text}, slices.ContainsFunc(events, func(e event) bool { return term{text: text}.names(&e) })
}

func categoryList() string {
	var names []string
	for _, category := range registry.Categories() {
		names = append(names, string(category))
	}
	return strings.Join(names, ", ")
}

// names reports whether the term is the event's very code, status or entry.
func (t term) names(e *event) bool {
	if strings.EqualFold(t.text, e.code) || strings.EqualFold(t.text, e.status) {
		return true
	}
	if e.fault == nil {
		return false
	}
	for _, found := range e.fault.codes {
		if strings.EqualFold(t.text, found) {
			return true
		}
	}
	return e.fault.entry != nil && t.text == e.fault.entry.ID
}

// covers reports whether the event's error belongs to the term's category or class.
func (t term) covers(e *event) bool {
	category, status := e.fault.category(), e.fault.codes[registry.HTTP]
	if len(t.text) == 3 && strings.EqualFold(t.text[1:], "xx") {
		if status == "" { // A router's own code for a server's fault carries no status.
			return t.text[0] == '5' && (category == registry.Server || category == registry.Overloaded)
		}
		return status[0] == t.text[0]
	}
	return t.category == category || t.category == registry.Server && category == registry.Overloaded
}

// fit says how closely a list speaks of an error.
type fit int

const (
	unlisted fit = iota
	byClass
	byCategory
	byName
)

// find returns the term that fits the event's error most closely.
func (list terms) find(e *event) (string, fit) {
	text, closest := "", unlisted
	for _, t := range list {
		switch {
		case t.category != e.fault.category() && t.names(e):
			return t.text, byName
		case t.category == e.fault.category():
			text, closest = t.text, byCategory
		case closest == unlisted && t.covers(e):
			text, closest = t.text, byClass
		}
	}
	return text, closest
}

// stance is what a policy says of one error.
type stance struct {
	// ban cites the rule against a retry, and is "" if there is none.
	ban string
	// implied marks a ban that follows only from an omission in retry_on.
	implied bool
	// escalate marks a ban on falling back too.
	escalate bool
	// retryable marks an error that retry_on lists.
	retryable bool
}

// stanceOn lets the closest term win, so that a policy can retry 429 and no
// other 4xx. Between equals the ban wins.
func (b *rulebook) stanceOn(e *event) stance {
	_, allowed := b.retryOn.find(e)
	if text, banned := b.escalateOn.find(e); banned != unlisted && banned >= allowed {
		return stance{ban: "routing_policy.escalate_on lists " + text, escalate: true}
	}
	if text, banned := b.neverRetryOn.find(e); banned != unlisted && banned >= allowed {
		return stance{ban: "routing_policy.never_retry_on lists " + text}
	}
	if len(b.retryOn) > 0 && allowed == unlisted && e.fault.known() {
		return stance{ban: "routing_policy.retry_on does not list " + string(e.fault.category()), implied: true}
	}
	return stance{retryable: allowed != unlisted}
}
