package registry

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recourse-svc/recourse/internal/problem"
	"github.com/recourse-svc/recourse/runbooks"
)

// Change is something to do to the newest version, whichever that is when its
// turn comes. Store.Apply does it and Store.Preview tries it.
type Change struct {
	source Source
	// summary is the note of a version whose author gave none.
	summary string
	// kind and name are set if the change is to one item.
	kind Kind
	name string
	edit func(ctx context.Context, db querier, draft *Contents) error
}

// PutEntry adds an entry, or replaces the one with its id.
func PutEntry(e Entry) Change {
	return itemChange("Put", KindEntry, e.ID, func(draft *Contents) error {
		return draft.put(Document{Entries: []Entry{e}}, nil).Err()
	})
}

// PutTool registers a tool, or replaces the one with its name.
func PutTool(t Tool) Change {
	return itemChange("Put", KindTool, t.Name, func(draft *Contents) error {
		return draft.put(Document{Tools: []Tool{t}}, nil).Err()
	})
}

// DeleteEntry removes an entry. Catalog upgrades do not bring it back.
func DeleteEntry(id string) Change {
	return itemChange("Delete", KindEntry, id, func(draft *Contents) error {
		_, err := draft.Entry(id)
		delete(draft.entries, id)
		return err
	})
}

// DeleteTool unregisters a tool, unless it is another's fallback.
func DeleteTool(name string) Change {
	return itemChange("Delete", KindTool, name, func(draft *Contents) error {
		if _, err := draft.Tool(name); err != nil {
			return err
		}
		var users []string
		for _, tool := range draft.Tools() {
			if slices.Contains(tool.Fallbacks, name) {
				users = append(users, strconv.Quote(tool.Name))
			}
		}
		if more := len(users) - faultsShown; more > 0 {
			users = append(users[:faultsShown], fmt.Sprintf("and %d more", more))
		}
		if len(users) > 0 {
			return problem.Conflict("tool %q is a fallback of %s; take it out of their fallbacks first",
				name, strings.Join(users, ", "))
		}
		delete(draft.tools, name)
		return nil
	})
}

// Rollback restores the entries and tools of an earlier version.
func Rollback(version int) Change {
	return Change{
		source:  FromRollback,
		summary: fmt.Sprintf("Roll back to version %d", version),
		edit: func(ctx context.Context, db querier, draft *Contents) error {
			old, err := contentsAt(ctx, db, version, draft.version.Number)
			if err != nil {
				return err
			}
			draft.entries, draft.tools = old.entries, old.tools
			return nil
		},
	}
}

func itemChange(verb string, kind Kind, name string, edit func(draft *Contents) error) Change {
	return Change{
		source: FromEdit, summary: fmt.Sprintf("%s %s %s", verb, kind, name), kind: kind, name: name,
		edit: func(_ context.Context, _ querier, draft *Contents) error { return edit(draft) },
	}
}

// put checks the document's items and sets them in the draft. An entry that is
// the same in trusted is not checked again: an export must import even after a
// release has made the checks stricter.
func (c *Contents) put(doc Document, trusted map[string]Entry) Faults {
	var faults Faults
	for _, entry := range doc.Entries {
		if same, ok := trusted[entry.ID]; ok && sameItem(entry, same) {
			c.entries[entry.ID] = same
		} else if checked, err := checkWritten(entry); err != nil {
			faults = append(faults, faultOf(KindEntry, entry.ID, err))
		} else {
			c.entries[checked.ID] = checked
		}
	}
	for _, tool := range doc.Tools {
		checked, err := checkTool(tool)
		if err != nil {
			faults = append(faults, faultOf(KindTool, tool.Name, err))
			// It still counts as registered, so that tools which fall back to it are not blamed too.
			checked = DefaultTool(tool.Name)
		}
		c.tools[tool.Name] = checked
	}
	return append(faults, c.unregisteredFallbacks()...)
}

// checkWritten is CheckEntry, and makes sure that an incident's link will lead somewhere.
func checkWritten(e Entry) (Entry, error) {
	e, err := CheckEntry(e)
	if err == nil && runbookNameShape.MatchString(e.Runbook) && !slices.Contains(runbooks.Names(), e.Runbook) {
		err = fieldFault("runbook", "%q is no built-in runbook; give a URL or one of %s", e.Runbook, strings.Join(runbooks.Names(), ", "))
	}
	return e, err
}

func (c *Contents) unregisteredFallbacks() Faults {
	var faults Faults
	for _, tool := range c.Tools() {
		for _, name := range tool.Fallbacks {
			if !c.has(KindTool, name) {
				faults = append(faults, Fault{
					Kind: KindTool, Name: tool.Name, Field: "fallbacks",
					Message: fmt.Sprintf("%q is not a registered tool; register it too, if only with its defaults", name),
				})
			}
		}
	}
	return faults
}
