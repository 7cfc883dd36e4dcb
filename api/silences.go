package api

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/escalation"
	"github.com/recourse-svc/recourse/internal/keys"
	"github.com/recourse-svc/recourse/internal/problem"
)

func (s *server) silenceRoutes(v1 *echo.Group) {
	v1.POST("/silences", s.createSilence)
	v1.GET("/silences", s.listSilences)
	v1.GET("/silences/:id", s.getSilence)
	v1.DELETE("/silences/:id", s.endSilence)
}

func (s *server) createSilence(c echo.Context) error {
	var req escalation.SilenceRequest
	if err := cmp.Or(principal(c).Require(keys.OnCall), decodeBody(c, &req)); err != nil {
		return err
	}
	silence, err := s.Incidents.CreateSilence(c.Request().Context(), principal(c), req)
	return reply(c, http.StatusCreated, silence, err)
}

func (s *server) listSilences(c echo.Context) error {
	req, pageErr := pageRequest(c)
	status, statusErr := problem.OneOf("status", c.QueryParam("status"), []string{"active", "all"})
	if err := cmp.Or(pageErr, statusErr); err != nil {
		return err
	}
	list, err := s.Incidents.Silences(c.Request().Context(), principal(c), status == "all", req)
	return reply(c, http.StatusOK, list, err)
}

func (s *server) getSilence(c echo.Context) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	silence, err := s.Incidents.GetSilence(c.Request().Context(), principal(c), id)
	return reply(c, http.StatusOK, silence, err)
}

func (s *server) endSilence(c echo.Context) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	silence, err := s.Incidents.EndSilence(c.Request().Context(), principal(c), id)
	return reply(c, http.StatusOK, silence, err)
}
