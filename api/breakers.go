package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/breaker"
)

func (s *server) breakerRoutes(v1 *echo.Group) {
	v1.POST("/admit", s.admit)
	v1.POST("/outcomes", s.postOutcomes)
	v1.GET("/breakers", s.listBreakers)
	v1.GET("/breakers/transitions", s.listTransitions)
	v1.POST("/breakers/overrides", s.forceTarget)
	v1.GET("/breakers/:id", s.getBreaker)
	v1.GET("/breakers/:id/transitions", s.listTransitions)
	v1.PUT("/breakers/:id/override", s.forceBreaker)
	v1.DELETE("/breakers/:id/override", s.releaseBreaker)
}

func (s *server) listBreakers(c echo.Context) error {
	req, err := pageRequest(c)
	if err != nil {
		return err
	}
	list, err := s.Breakers.List(c.Request().Context(), principal(c), breaker.Filter{
		Target: breaker.Target{Tenant: c.QueryParam("tenant"), Tool: c.QueryParam("tool"), Feature: c.QueryParam("feature")},
		State:  breaker.State(c.QueryParam("state")),
	}, req)
	return reply(c, http.StatusOK, list, err)
}

func (s *server) getBreaker(c echo.Context) error {
	found, err := s.Breakers.Get(c.Request().Context(), principal(c), c.Param("id"))
	return reply(c, http.StatusOK, found, err)
}

func (s *server) listTransitions(c echo.Context) error {
	req, err := pageRequest(c)
	if err != nil {
		return err
	}
	list, err := s.Breakers.Transitions(c.Request().Context(), principal(c), c.Param("id"), req)
	return reply(c, http.StatusOK, list, err)
}

func (s *server) forceBreaker(c echo.Context) error {
	var body struct {
		State breaker.State `json:"state"`
		Note  string        `json:"note"`
	}
	if err := decodeBody(c, &body); err != nil {
		return err
	}
	forced, err := s.Breakers.Force(c.Request().Context(), principal(c), c.Param("id"), body.State, body.Note)
	return reply(c, http.StatusOK, forced, err)
}

func (s *server) forceTarget(c echo.Context) error {
	var body struct {
		Tool    string        `json:"tool"`
		Tenant  string        `json:"tenant"`
		Feature string        `json:"feature"`
		State   breaker.State `json:"state"`
		Note    string        `json:"note"`
	}
	if err := decodeBody(c, &body); err != nil {
		return err
	}
	target := breaker.Target{Tenant: body.Tenant, Tool: body.Tool, Feature: body.Feature}
	forced, err := s.Breakers.ForceTarget(c.Request().Context(), principal(c), target, body.State, body.Note)
	return reply(c, http.StatusOK, forced, err)
}

func (s *server) releaseBreaker(c echo.Context) error {
	released, err := s.Breakers.Release(c.Request().Context(), principal(c), c.Param("id"), c.QueryParam("note"))
	return reply(c, http.StatusOK, released, err)
}
