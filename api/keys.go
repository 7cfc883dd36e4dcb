package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/keys"
)

func (s *server) keyRoutes(v1 *echo.Group) {
	v1.POST("/keys", s.createKey)
	v1.GET("/keys", s.listKeys)
	v1.DELETE("/keys/:id", s.revokeKey)
	v1.POST("/secret-key/reseal", s.reseal)
}

func (s *server) createKey(c echo.Context) error {
	var req keys.Request
	if err := decodeBody(c, &req); err != nil {
		return err
	}
	created, err := s.Keys.Create(c.Request().Context(), principal(c), req)
	c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return reply(c, http.StatusCreated, created, err)
}

func (s *server) listKeys(c echo.Context) error {
	req, err := pageRequest(c)
	if err != nil {
		return err
	}
	list, err := s.Keys.List(c.Request().Context(), principal(c), req)
	return reply(c, http.StatusOK, list, err)
}

func (s *server) revokeKey(c echo.Context) error {
	id, err := pathID(c, "id")
	if err != nil {
		return err
	}
	record, err := s.Keys.Revoke(c.Request().Context(), principal(c), id)
	return reply(c, http.StatusOK, record, err)
}

func (s *server) reseal(c echo.Context) error {
	step, err := s.Rotation.Step(c.Request().Context(), principal(c), c.QueryParam("cursor"))
	return reply(c, http.StatusOK, step, err)
}
