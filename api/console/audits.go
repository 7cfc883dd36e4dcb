package console

import (
	"encoding/json"
	"strconv"

	"github.com/recourse-svc/recourse/audit"
	"github.com/recourse-svc/recourse/internal/page"
)

const decisionsShown = 100

func (c *Console) auditRoutes(r routes) {
	r.get("/audits", c.listAudits)
	r.post("/audits", form(c.runAudit, c.listAudits))
	r.get("/audits/:id", c.showAudit)
}

type auditsPage struct {
	page.List[audit.Overview]
	Summary *audit.Summary
	Flags   []audit.Flag
}

func (c *Console) listAudits(v *visit) (err error) {
	p := auditsPage{Flags: audit.Flags()}
	filter := audit.Filter{Tenant: v.Query("tenant"), TraceID: v.Query("trace_id"), Flag: audit.Flag(v.Query("flag")), Misclassified: v.Filtered("misclassified")}
	if p.List, err = c.opts.Audits.List(v.ctx, v.By, filter, v.page()); err != nil {
		return err
	}
	if p.Summary, err = c.opts.Audits.Summarize(v.ctx, v.By, audit.Window{Tenant: filter.Tenant}); err != nil {
		return err
	}
	p.Summary.ByModel = p.Summary.ByModel[:min(len(p.Summary.ByModel), 10)]
	return v.render("audits", "Audits", p)
}

// runAudit grades a pasted trace, or one of Recourse's own operations.
func (c *Console) runAudit(v *visit) error {
	request := []byte(v.Typed("trace"))
	if operation := v.Typed("operation_id"); operation != "" {
		// Strings always encode.
		request, _ = json.Marshal(struct {
			OperationID string `json:"operation_id"`
			Tenant      string `json:"tenant,omitempty"`
		}{operation, v.Typed("tenant")})
	}
	report, err := c.opts.Audits.Run(v.ctx, v.By, request)
	if err != nil {
		return err
	}
	return v.done("/audits/"+report.ID.String(), "audited", nil)
}

type auditPage struct {
	*audit.Report
	Shown page.List[numberedDecision]
}

type numberedDecision struct {
	audit.Decision
	Number int
}

// showAudit pages through the decisions. Its cursor is the number of the last one shown.
func (c *Console) showAudit(v *visit) error {
	id, err := v.id()
	if err != nil {
		return err
	}
	report, err := c.opts.Audits.Get(v.ctx, v.By, id)
	if err != nil {
		return err
	}
	after, _ := strconv.Atoi(v.Query("cursor")) // anything else is the start
	var decisions []numberedDecision
	for i, d := range report.Decisions {
		if i >= after && (d.Graded && d.Score != audit.Appropriate || !v.Filtered("faults")) {
			decisions = append(decisions, numberedDecision{d, i + 1})
		}
	}
	shown := page.Of(page.Request{Limit: decisionsShown}, decisions, func(d numberedDecision) string { return strconv.Itoa(d.Number) })
	return v.render("audit", "Audit of "+report.TraceID, auditPage{report, shown})
}
