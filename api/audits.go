package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/audit"
	"github.com/recourse-svc/recourse/internal/problem"
)

func (s *server) auditRoutes(v1 *echo.Group) {
	v1.POST("/audits", s.createAudit)
	v1.GET("/audits", s.listAudits)
	v1.GET("/audits/summary", s.summarizeAudits)
	v1.GET("/audits/:id", s.getAudit)
}

func (s *server) createAudit(c echo.Context) error {
	body, err := readBody(c, audit.MaxBytes)
	if err != nil {
		return err
	}
	report, err := s.Audits.Run(c.Request().Context(), principal(c), body)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, "/v1/audits/"+report.ID.String())
	return c.JSONBlob(http.StatusCreated, report.JSON())
}

func (s *server) getAudit(c echo.Context) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	report, err := s.Audits.Get(c.Request().Context(), principal(c), id)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, report.JSON())
}

func (s *server) listAudits(c echo.Context) error {
	at, err := pageRequest(c)
	if err != nil {
		return err
	}
	misclassified, err := problem.OneOf("misclassified", c.QueryParam("misclassified"), []string{"true", "false"})
	if err != nil {
		return err
	}
	list, err := s.Audits.List(c.Request().Context(), principal(c), audit.Filter{
		Tenant: c.QueryParam("tenant"), TraceID: c.QueryParam("trace_id"),
		Flag: audit.Flag(c.QueryParam("flag")), Misclassified: misclassified == "true",
	}, at)
	return reply(c, http.StatusOK, list, err)
}

func (s *server) summarizeAudits(c echo.Context) (err error) {
	window := audit.Window{Tenant: c.QueryParam("tenant"), Model: c.QueryParam("model")}
	if window.From, err = queryTime(c, "from"); err != nil {
		return err
	}
	if window.To, err = queryTime(c, "to"); err != nil {
		return err
	}
	summary, err := s.Audits.Summarize(c.Request().Context(), principal(c), window)
	return reply(c, http.StatusOK, summary, err)
}
