package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/recourse-svc/recourse/internal/postgres"
)

// serveBaseline is the least that a durable service could do with a report:
// decode it and make one INSERT. Its pool is the same size as Recourse's.
func serveBaseline(ctx context.Context, databaseURL string) error {
	pool, err := postgres.Open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Exec(ctx, `CREATE TABLE reports (
		id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz DEFAULT now(), tool text, operation_id text, error json)`)
	if err != nil {
		return err
	}
	e := echo.New()
	e.POST("/v1/interpret", func(c echo.Context) error {
		var r report
		if err := json.NewDecoder(c.Request().Body).Decode(&r); err != nil {
			return err
		}
		var answer struct {
			ID int64 `json:"id"`
		}
		err := pool.QueryRow(c.Request().Context(), `INSERT INTO reports (tool, operation_id, error) VALUES ($1, $2, $3) RETURNING id`,
			r.Tool, r.OperationID, r.Error).Scan(&answer.ID)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, answer)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("The baseline is serving at http://%s\n", listener.Addr())
	context.AfterFunc(ctx, func() { listener.Close() })
	if err := http.Serve(listener, e); ctx.Err() == nil {
		return err
	}
	return nil
}
