package console

import (
	"net/url"
	"strings"

	"github.com/recourse-svc/recourse/breaker"
	"github.com/recourse-svc/recourse/internal/page"
)

func (c *Console) breakerRoutes(r routes) {
	r.get("/breakers", c.listBreakers)
	r.post("/breakers", form(c.holdOpen, c.listBreakers))
	r.get("/breakers/:id", c.showBreaker)
	r.post("/breakers/:id", form(c.overrideBreaker, c.showBreaker))
}

func (c *Console) listBreakers(v *visit) error {
	list, err := c.opts.Breakers.List(v.ctx, v.By, breaker.Filter{
		Target: breaker.Target{Tenant: v.Query("tenant"), Tool: v.Query("tool")}, State: breaker.State(v.Query("state")),
	}, v.page())
	if err != nil {
		return err
	}
	return v.render("breakers", "Breakers", list)
}

type breakerPage struct {
	breaker.Breaker
	History page.List[breaker.Transition]
}

func (c *Console) showBreaker(v *visit) (err error) {
	var p breakerPage
	if p.Breaker, err = c.opts.Breakers.Get(v.ctx, v.By, v.web.Param("id")); err != nil {
		return err
	}
	if p.History, err = c.opts.Breakers.Transitions(v.ctx, v.By, p.ID, page.Request{Cursor: v.Query("cursor"), Limit: 20}); err != nil {
		return err
	}
	owner := p.Tool
	if p.Provider != nil {
		owner = "all tools of " + *p.Provider
	}
	return v.render("breaker", "Circuit of "+owner, p)
}

func breakerPath(id string) string { return "/breakers/" + url.PathEscape(id) }

func (c *Console) overrideBreaker(v *visit) error {
	id, step, note := v.web.Param("id"), v.Typed("step"), v.Typed("note")
	if step == "release" {
		_, err := c.opts.Breakers.Release(v.ctx, v.By, id, note)
		return v.done(breakerPath(id), "released", err)
	}
	_, err := c.opts.Breakers.Force(v.ctx, v.By, id, breaker.State(step), note)
	return v.done(breakerPath(id), "overridden", err)
}

// holdOpen forces a circuit that need not exist yet, as before planned work on a tool.
func (c *Console) holdOpen(v *visit) error {
	target := breaker.Target{
		Tenant: strings.TrimSpace(v.Typed("tenant")), Tool: strings.TrimSpace(v.Typed("tool")), Feature: strings.TrimSpace(v.Typed("feature")),
	}
	circuit, err := c.opts.Breakers.ForceTarget(v.ctx, v.By, target, breaker.Open, v.Typed("note"))
	return v.done(breakerPath(circuit.ID), "overridden", err)
}
