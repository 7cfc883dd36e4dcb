package console

import (
	"cmp"
	"slices"

	"github.com/recourse-svc/recourse/breaker"
	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/model"
	"github.com/recourse-svc/recourse/internal/page"
	"github.com/recourse-svc/recourse/interpret/stats"
	"github.com/recourse-svc/recourse/loop"
)

const overviewRows = 5

type overviewPage struct {
	Verdicts  stats.Summary
	Chart     chart
	Windows   []stats.Window
	Counts    escalation.Counts
	Incidents []escalation.Incident
	// Circuits are those that are not closed.
	Circuits  []breaker.Breaker
	Loops     []loop.Summary
	Model     model.Health
	PublicURL string
}

func (c *Console) showOverview(v *visit) (err error) {
	p := overviewPage{Windows: stats.Windows(), Model: c.opts.Model.Health(), PublicURL: c.opts.PublicURL}
	tenant, window, few := v.Query("tenant"), "1h", page.Request{Limit: overviewRows}
	if c.opts.Demo {
		window = "10m"
	}
	if p.Verdicts, err = c.opts.Stats.Summarize(v.ctx, v.By, tenant, cmp.Or(v.Query("window"), window)); err != nil {
		return err
	}
	unresolved := escalation.Filter{Status: "unresolved", Tenant: tenant}
	if p.Counts, err = c.opts.Incidents.Count(v.ctx, v.By, unresolved); err != nil {
		return err
	}
	incidents, err := c.opts.Incidents.List(v.ctx, v.By, unresolved, few)
	if err != nil {
		return err
	}
	circuits, err := c.opts.Breakers.List(v.ctx, v.By, breaker.Filter{Target: breaker.Target{Tenant: tenant}}, few)
	if err != nil {
		return err
	}
	loops, err := c.opts.Loops.Tripped(v.ctx, v.By, loop.Filter{Tenant: tenant, Blocked: new(true)}, page.Request{Limit: 2})
	if err != nil {
		return err
	}
	p.Chart, p.Incidents, p.Loops = newChart(p.Verdicts), incidents.Items, loops.Items
	p.Circuits = slices.DeleteFunc(circuits.Items, func(b breaker.Breaker) bool { return b.State == breaker.Closed })
	return v.render("overview", "Overview", p)
}
